"""Testing a run one step at a time: is each step the rule's update on a row that was wrong?"""

import numpy as np

from perceptron_tui.check.bugs import Imitation, Variant
from perceptron_tui.check.replay import Fit, Trial
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import Progress

MOST_CELLS = 20_000_000
_RIGHT = Variant()


def can_follow_steps(problem: Problem) -> bool:
    rule = problem.rule
    kind = problem.update_rule
    one_row_at_a_time = kind.textbook or (kind.has_squared_loss and not kind.sums_an_epoch)
    known = one_row_at_a_time and not (rule.decay or rule.balance)
    return known and problem.rows * problem.width <= MOST_CELLS


def inputs_of(dataset: Dataset, most_cells: int = MOST_CELLS) -> Floats:
    """The first rows, each with a 1 in front for the bias."""
    rows = dataset.features.rows(slice(1 + most_cells // dataset.features.count))
    return np.column_stack([np.ones(len(rows)), rows])


def multiples(inputs: Floats, change: Floats, error: Floats) -> tuple[Ints, Floats]:
    """The rows of which the change is a multiple, and each one's factor."""
    squares = np.maximum(np.square(inputs).sum(axis=1), 1e-300)  # A row may be all zeros.
    factors, doubt = inputs @ change / squares, np.abs(inputs) @ error / squares
    misses = np.abs(change - factors[:, None] * inputs) - doubt[:, None] * np.abs(inputs)
    rows = np.flatnonzero((misses <= error + 1e-12).all(axis=1) & (np.abs(factors) > 1e-12))
    return rows, factors[rows]


def follow_steps(
    trial: Trial, inputs: Floats, progress: Progress, variant: Variant = _RIGHT
) -> Fit:
    """Follow their updates in whatever order they took the rows."""
    problem, weights = trial.problem, trial.run.weights
    rule = (_ManyClasses if problem.dataset.is_multiclass else _TwoClasses)(trial, inputs, variant)
    fit = Fit(trial, "updates", trial.first, trial.start, any_order=True)
    found = [-1]
    while not fit.complete:
        rows, results = rule.updates(fit.before, weights[fit.used], trial.tolerance(fit.used))
        agreeing = np.flatnonzero(trial.agrees(results, fit.used))
        if not len(agreeing):
            break
        best = agreeing[np.abs(results[agreeing] - weights[fit.used]).sum(axis=1).argmin()]
        found.append(int(rows[best]))
        fit.before, fit.used, fit.matched = results[best], fit.used + 1, fit.matched + 1
        progress(fit.used / len(weights))
    fit.rows.append(np.array(found[1:], np.int64))
    if variant is _RIGHT:
        _find_the_next_update(fit, rule, inputs, found[-1])
    return fit


def _find_the_next_update(
    fit: Fit, rule: "_TwoClasses | _ManyClasses", inputs: Floats, last_row: int
) -> None:
    """It is on the row that they seem to have used, or else on the next wrong row."""
    rows, results = rule.updates(fit.before, surely=fit.complete)
    if len(rows):
        following = ((rows - last_row - 1) % len(inputs)).argmin()
        fit.row, fit.after = int(rows[following]), results[following]
    fit.far_enough = not len(rows)
    if fit.complete or fit.trial.problem.dataset.is_multiclass:
        return
    change, error = fit.trial.run.weights[fit.used] - fit.before, fit.trial.tolerance(fit.used)
    used, factors = multiples(inputs[:, 1:], change[1:], error[1:])
    used = used[np.isclose(np.abs(factors), float(fit.trial.problem.rule.rate), rtol=0.05)]
    if len(wrong := np.flatnonzero(np.isin(rows, used))):
        fit.row, fit.after = int(rows[wrong[0]]), results[wrong[0]]
    elif len(used):
        fit.row, fit.after = int(used[0]), fit.before


def _score_error(trial: Trial, inputs: Floats) -> Floats:
    """How far their scores may be from ours. Halves and quarters are exact in floating point."""
    early = trial.run.weights[:20]
    inexact = (early * 1024 % 1).any() or (inputs[:200] * 1024 % 1).any()
    error = trial.run.rounding(0) * ("start" in trial.changes) + 1e-8 * inexact
    return np.asarray(np.abs(inputs) @ error.reshape(-1, inputs.shape[1]).sum(axis=0))


class _TwoClasses:
    def __init__(self, trial: Trial, inputs: Floats, variant: Variant) -> None:
        self._inputs, self._labels = inputs, trial.problem.dataset.labels.astype(float)
        self._program = Imitation(trial.problem, variant)
        fixed = variant is _RIGHT and trial.problem.update_rule.fixed_steps
        self._fixed, self._error = fixed, _score_error(trial, inputs) * fixed

    def updates(
        self,
        w: Floats,
        near: Floats | None = None,
        error: Floats | None = None,
        surely: bool = False,
    ) -> tuple[Ints, Floats]:
        """The rows that may cause an update, or surely do, and the weights after each."""
        program, rows = self._program, np.arange(len(self._inputs))
        if self._fixed and near is not None and error is not None:
            # One column rules out most rows, which saves scoring them.
            last = w[-1] + program.rates[-1] * self._labels * self._inputs[:, -1]
            rows = np.flatnonzero(np.abs(last - near[-1]) <= error[-1])
        x, y = self._inputs[rows], self._labels[rows]
        benefit = y * self._error[rows] * (1 if surely else -1) * w.any()
        steps = program.step(y, program.variant.score(w, x) + benefit)
        moving = steps != 0
        return rows[moving], program.after(w, x[moving], steps[moving, None])


class _ManyClasses:
    def __init__(self, trial: Trial, inputs: Floats, variant: Variant) -> None:
        problem = self._problem = trial.problem
        self._inputs, self._error = inputs, _score_error(trial, inputs)
        self._rates = Imitation(problem, variant).rates

    def updates(
        self,
        w: Floats,
        near: Floats | None = None,
        error: Floats | None = None,
        surely: bool = False,
    ) -> tuple[Ints, Floats]:
        """As for two classes. The row is added to its class and taken from the best other one."""
        problem, codes = self._problem, self._problem.dataset.codes
        vectors, criterion = w.reshape(problem.units.vectors, -1), problem.rule.criterion
        margins, others = problem.margins(np.round(self._inputs @ vectors.T, 10), codes)
        gaps = margins - float(criterion.margin) + self._error * (1 if surely else -1) * w.any()
        loses_ties = (criterion.tie == "mistake") | (
            (criterion.tie == "positive") == (codes < others)
        )
        rows = np.flatnonzero((gaps < 0) | ((gaps == 0) & loses_ties))
        results, each = np.tile(vectors, (len(rows), 1, 1)), np.arange(len(rows))
        results[each, codes[rows]] += self._rates * self._inputs[rows]
        results[each, others[rows]] -= self._rates * self._inputs[rows]
        return rows, results.reshape(len(rows), len(w))
