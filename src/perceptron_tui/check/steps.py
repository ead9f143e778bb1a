"""Testing a run one step at a time: is each step the rule's update on a misclassified row?"""

from collections import Counter

import numpy as np

from perceptron_tui.check.bugs import RIGHT, Imitation, Variant
from perceptron_tui.check.replay import Fit, Trial, UserRun
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.problem import Problem

_MOST_CELLS = 20_000_000


def can_follow_steps(problem: Problem) -> bool:
    kind = problem.update_rule
    one_row_at_a_time = kind.textbook or (kind.has_squared_loss and not kind.sums_an_epoch)
    known = one_row_at_a_time and not (problem.rule.decay or problem.rule.balance)
    return known and problem.rows * problem.width <= _MOST_CELLS


def inputs_of(dataset: Dataset, most_cells: int = _MOST_CELLS) -> Floats:
    """The first rows, each with a 1 in front for the bias."""
    rows = dataset.features.rows(slice(1 + most_cells // dataset.features.count))
    return np.column_stack([np.ones(len(rows)), rows])


def multiples(inputs: Floats, change: Floats, error: Floats) -> tuple[Ints, Floats]:
    """The rows of which the change is a multiple, and each one's factor."""
    squares = np.maximum(np.square(inputs).sum(axis=1), 1e-300)  # A row may be all zeros.
    factors, bounds = inputs @ change / squares, np.abs(inputs) @ error / squares
    misses = np.abs(change - factors[:, None] * inputs) - bounds[:, None] * np.abs(inputs)
    rows = np.flatnonzero((misses <= error + 1e-12).all(axis=1) & (np.abs(factors) > 1e-12))
    return rows, factors[rows]


def first_steps(run: UserRun, size: int, most: int = 24) -> list[tuple[Floats, Floats]]:
    """The first changes and their errors. Of many classes, it takes the one that moved most."""
    changes = np.diff(run.weights[: most + 1], axis=0)
    steps = []
    for change, error in zip(changes, 2 * run.tolerance(slice(1, most + 1)), strict=True):
        start = np.abs(change).argmax() // size * size
        steps.append((change[start : start + size], error[start : start + size]))
    return steps


def share_at_one_rate(run: UserRun, inputs: Floats) -> float:
    """How many of the first steps add or subtract a row at one rate, whatever the bias does."""
    steps = [(step, error) for step, error in first_steps(run, inputs.shape[1]) if step[1:].any()]
    rates = Counter[str]()
    for step, error in steps:
        factors = multiples(inputs[:, 1:], step[1:], error[1:])[1]
        rates.update({f"{abs(factor):.1g}" for factor in factors[:50]})
    return max(rates.values(), default=0) / (len(steps) + 1)  # A few steps may fit by chance.


@np.errstate(all="ignore")
def likeness_to_updates(run: UserRun, inputs: Floats) -> float:
    """The share of the first steps that are multiples of rows, or 0 unless most of them are.

    It is halved if only the weights follow the rows, as when the bias has a bug.
    """
    steps, first = first_steps(run, inputs.shape[1]), int(not run.has_bias)
    # Any single number is a multiple of any other.
    if steps and inputs.shape[1] - first > 1:
        found = [multiples(inputs[:, first:], s[first:], error[first:])[0] for s, error in steps]
        if (share := sum(len(rows) > 0 for rows in found) / len(steps)) > 0.6:
            return round(share, 1)
    share = share_at_one_rate(run, inputs)
    return round(share / 2, 1) if share > 0.6 else 0


def follow_steps(trial: Trial, inputs: Floats, variant: Variant = RIGHT) -> Fit:
    """Follow their updates in whatever order they took the rows."""
    theirs, program = trial.run.weights, Imitation(trial.problem, variant)
    fit = Fit(trial, "updates", trial.first, trial.start, variant=variant, any_order=True)
    is_fixed = variant is RIGHT and trial.problem.update_rule.fixed_steps
    bounds = _score_errors(trial, inputs) * is_fixed
    last_steps = program.rates[-1] * trial.problem.dataset.labels * inputs[:, -1]

    def updates(rows: Ints, sign: int) -> tuple[Ints, Floats]:
        """With a sign of -1 a score that is nearly 0 counts as wrong, and with +1 as right."""
        doubt = sign * bounds[rows] * fit.before.any()
        return _updates_on(rows, trial.problem, program, inputs, fit.before, doubt)

    while not fit.complete:
        rows, error = np.arange(len(inputs)), trial.tolerance(fit.used)
        if is_fixed and not trial.problem.dataset.is_multiclass:
            # One column rules out most rows, which saves scoring them.
            rows = rows[np.abs(fit.before[-1] + last_steps - theirs[fit.used, -1]) <= error[-1]]
        wrong, results = updates(rows, -1)
        misses = np.abs(results - theirs[fit.used])
        if not len(agreeing := np.flatnonzero((misses <= error).all(axis=1))):
            break
        best = agreeing[misses[agreeing].sum(axis=1).argmin()]
        fit.rows.append(wrong[best])
        fit.before, fit.used, fit.matched = results[best].copy(), fit.used + 1, fit.matched + 1
        trial.progress(fit.used / len(theirs))
    if variant is RIGHT:
        _find_the_next_update(fit, inputs, *updates(np.arange(len(inputs)), 2 * fit.complete - 1))
    return fit


def _find_the_next_update(fit: Fit, inputs: Floats, wrong: Ints, results: Floats) -> None:
    """It is on the row that they seem to have used, or else on the next misclassified row."""
    trial, fit.far_enough = fit.trial, not len(wrong)
    if len(wrong):
        following = ((wrong - (fit.rows or [-1])[-1] - 1) % len(inputs)).argmin()
        fit.row, fit.after = int(wrong[following]), results[following]
    if fit.complete or trial.problem.dataset.is_multiclass:
        return
    change, error = trial.run.weights[fit.used] - fit.before, trial.tolerance(fit.used)
    used, factors = multiples(inputs[:, 1:], change[1:], error[1:])
    used = used[np.isclose(np.abs(factors), float(trial.problem.rule.rate), rtol=0.05)]
    if len(both := np.flatnonzero(np.isin(wrong, used))):
        fit.row, fit.after = int(wrong[both[0]]), results[both[0]]
    elif len(used):
        fit.row, fit.after = int(used[0]), fit.before


def _score_errors(trial: Trial, inputs: Floats) -> Floats:
    """How far their scores may be from ours. Halves and quarters are exact in floating point."""
    inexact = (trial.run.weights[:20] * 1024 % 1).any() or (inputs[:200] * 1024 % 1).any()
    error = trial.run.rounding(0) * ("start" in trial.changes) + 1e-8 * inexact
    return np.asarray(np.abs(inputs) @ error.reshape(-1, inputs.shape[1]).sum(axis=0))


def _updates_on(
    rows: Ints, problem: Problem, program: Imitation, inputs: Floats, w: Floats, doubt: Floats
) -> tuple[Ints, Floats]:
    """Those of the rows that cause an update, and the weights after each."""
    x = inputs[rows]
    if not problem.dataset.is_multiclass:
        y = problem.dataset.labels[rows].astype(float)
        steps = program.step(y, program.variant.score(w, x) + y * doubt)
        return rows[steps != 0], program.after(w, x[steps != 0], steps[steps != 0, None])
    vectors, codes = w.reshape(problem.units.vectors, -1), problem.dataset.codes[rows]
    margins, others = problem.margins(np.round(x @ vectors.T, 10), codes)
    # Against the best other class a row is like one of two classes, where the later is positive.
    y = np.where(codes > others, 1.0, -1.0)
    wrong = np.flatnonzero(program.step(y, y * (margins + doubt)))
    results, each = np.tile(vectors, (len(wrong), 1, 1)), np.arange(len(wrong))
    results[each, codes[wrong]] += program.rates * x[wrong]
    results[each, others[wrong]] -= program.rates * x[wrong]
    return rows[wrong], results.reshape(len(wrong), len(w))
