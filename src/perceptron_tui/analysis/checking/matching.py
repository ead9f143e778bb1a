"""Walking printed weights and the right run side by side, and guessing the options used."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product

import numpy as np

from perceptron_tui.analysis.checking.printout import Printed
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.engine.history import History
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.options import CHOICES, Limits, Rule
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run

# Rounding can hide a real update, but not this many in a row.
_MOST_HIDDEN = 50
_ROWS_TRIED_AS_FIRST = 4


@dataclass(frozen=True, eq=False)
class Walk:
    """How far printed weights follow the run under one rule."""

    problem: Problem
    printed: Printed
    matched: int
    """Updates of the right run that the printout agrees with."""
    used: int
    """Printed lines that they account for."""
    weights: Floats
    """The loop's weights after the matched updates."""
    upcoming: int | None
    """The index of the row that causes the next right update, if there is one."""
    summary: str = ""
    """What was printed, if it is less than every update."""

    @property
    def complete(self) -> bool:
        return self.used == len(self.printed.weights) and (
            self.matched > 0 or self.upcoming is None
        )


def update_by(problem: Problem, indices: Ints) -> Log:
    """The log that these rows would leave if each were wrong."""
    return Log(indices, indices, problem.dataset.labels[indices])


def moves(problem: Problem, indices: Ints) -> Floats:
    """What each of these rows would add to the weights, bias first."""
    return problem.units.floats(problem.matrix.moves(update_by(problem, indices)))


def _agreement(problem: Problem, printed: Printed) -> Callable[[Floats, int], Mask]:
    """Tells, for rows of our weights, whether each is what was printed from a line on."""
    # A start taken from the printout was rounded too.
    slack = printed.tolerance * (1 if problem.rule.start is None else 2)

    def agree(ours: Floats, first: int) -> Mask:
        part = slice(first, first + len(ours))
        misses = np.abs(ours[: len(printed.weights) - first] - printed.weights[part])
        return np.asarray((misses <= slack[part]).all(axis=1))

    return agree


def walk(problem: Problem, printed: Printed) -> Walk:
    """For a printout with a line to each update or visit."""
    agree, run = _agreement(problem, printed), Run(problem, Limits(epochs=10**10))
    used, hidden = int(agree(problem.units.floats(problem.units.start[None]), 0)[0]), 0
    parting = None
    while not run.latest.stop:
        batch = run.advance(min(1 + 2 * run.latest.updates, 2**20 // problem.width + 1))
        trail = problem.replay(batch.before, batch.log)
        ours, done = problem.units.floats(trail[1:]), 0
        while done < len(ours):
            fits = agree(ours[done:], used)
            if count := len(fits) if fits.all() else int(fits.argmin()):
                used, done, hidden, parting = used + count, done + count, 0, None
                continue
            # This update may be too small to show. That is believed only if the rest fits.
            index = int(batch.log.indices[done])
            parting = parting or Walk(
                problem, printed, batch.first + done, used, trail[done], index
            )
            if not (used and hidden < _MOST_HIDDEN and agree(ours[done][None], used - 1)[0]):
                return parting
            done, hidden = done + 1, hidden + 1
    return Walk(problem, printed, run.latest.updates, used, run.latest.weights, None)


def walk_summary(problem: Problem, limits: Limits, printed: Printed) -> Walk | None:
    """For a printout of each epoch's last weights, or of the final ones. None unless all fit."""
    agree, history = _agreement(problem, printed), History(problem, limits)
    used, lines = (
        int(agree(problem.units.floats(problem.units.start[None]), 0)[0]),
        len(printed.weights),
    )
    final_only, matched, end = lines - used == 1, 0, 0
    while used < lines:
        end = 2**62 if final_only else end + problem.rows
        while history.visit < end and not history.stops:
            history.extend(problem.batch)
        before, matched = matched, history.updates_before(end)
        ours = problem.units.floats(history.weights(matched)[None])
        if matched > before and agree(ours, used)[0]:
            used += 1
        elif matched == before or not (used and agree(ours, used - 1)[0]):
            return None
    while history.updates == matched and not history.stops:
        history.extend(1)
    upcoming = history.index_of(matched + 1) if history.updates > matched else None
    summary = "only the final weights" if final_only else "the weights once an epoch"
    found = Walk(problem, printed, matched, used, history.weights(matched), upcoming, summary)
    return found if matched else None


def summary_variations(
    dataset: Dataset, rule: Rule, limits: Limits, printed: Printed
) -> Iterator[Problem]:
    """From a zero start the rate is a factor, which the first line that is not zero gives away."""
    moved = printed.weights[printed.weights.any(axis=1)]
    if (
        (printed.layout.bias == "absent") == rule.has_bias
        or not len(moved)
        or not np.isfinite(moved).all()
    ):
        return
    for tie in dict.fromkeys([rule.tie, *CHOICES["tie"]]):
        problem = Problem(dataset, replace(rule, tie=tie))
        yield problem
        first = Run(problem, limits if len(moved) == 1 else Limits(epochs=1)).finish()
        ours = first.line.floats
        if rule.start is None and 1e-20 < (ratio := moved[0] @ ours / (ours @ ours or 1)) < 1e20:
            yield Problem(
                dataset, replace(rule, tie=tie, rate=Fraction(f"{ratio * rule.rate:.2g}"))
            )


def variations(dataset: Dataset, rule: Rule, printed: Printed) -> Iterator[tuple[float, Problem]]:
    """Rules that might have made the printout, each with how far-fetched it is."""
    head = printed.weights[:2]
    if not np.isfinite(head).all():
        return
    absent = printed.layout.bias == "absent"
    biases = ["none"] if absent else ["one", "radius"]
    if not absent and rule.start is None and not printed.weights[:, 0].any():
        biases.append("none")  # It prints a bias, but may never update it.
    orders = [rule.order] if rule.order == "shuffle" else ["file", "restart"]
    for bias in biases:
        given = rule.start if rule.has_bias != absent else None
        base = replace(rule, bias=bias, start=given)
        problem = Problem(dataset, base)
        for rate in _rates(problem, printed):
            starts = [given, *_starts(problem, rate, printed)]
            for (inferred, start), tie, order in product(enumerate(starts), CHOICES["tie"], orders):
                cost = (
                    (tie != rule.tie) * 0.5
                    + (order != rule.order) * 0.7
                    + (bias != rule.bias) * 1.4
                    + (rate != rule.rate) * 1.2
                    + min(inferred, 2) * 0.5
                    + bool(inferred) * 2
                )
                try:
                    variant = replace(base, rate=rate, start=start, tie=tie, order=order)
                except PerceptronError:  # The printout's numbers are out of any rule's range.
                    continue
                yield cost, Problem(dataset, variant)


def _rates(problem: Problem, printed: Printed) -> list[Fraction]:
    """The given rate, and those that make one of the first steps a multiple of some row."""
    states = np.vstack([problem.units.floats(problem.units.start), printed.weights[:2]])
    noise = 2 * float(printed.tolerance[:2].max())
    rows = moves(problem, np.arange(min(problem.rows, 10_000))) / float(problem.rule.rate)
    lengths = np.maximum(np.einsum("ij,ij->i", rows, rows), 1e-300)
    rates = [problem.rule.rate]
    for step in np.diff(states, axis=0):
        ratios = rows @ step / lengths
        misses = np.abs(rows * ratios[:, None] - step).max(axis=1)
        for index in np.flatnonzero((ratios > 1e-30) & (misses <= 2 * noise))[:2]:
            # The simplest decimal that fits, and the simplest fraction: 0.12 may be 1/8.
            decimals = (Fraction(f"{ratios[index]:.{digits}g}") for digits in range(1, 13))
            for guesses in (decimals, [Fraction(1, max(1, round(1 / ratios[index])))]):
                fitting = (
                    r for r in guesses if np.abs(rows[index] * float(r) - step).max() <= noise
                )
                rates += islice(fitting, 1)
    return list(dict.fromkeys(rates))


def _starts(problem: Problem, rate: Fraction, printed: Printed) -> Iterator[tuple[Fraction, ...]]:
    """The first printed line itself, or what it was before an early row's update."""
    # With steps no larger than the rounding, some start would fit any printout.
    blurred = rate * problem.dataset.features.largest.max() < 4 * printed.tolerance[0].max()
    if len(printed.weights) < 3 or blurred:
        return
    dataset, skip = problem.dataset, int(not problem.rule.has_bias)
    noise = 1e-10 * np.abs(printed.weights[0]).max()
    first = [Fraction(f"{w:.12g}" if abs(w) > noise else 0) for w in printed.weights[0].tolist()]
    yield tuple(first[skip:])
    for visit in range(min(problem.rows, _ROWS_TRIED_AS_FIRST)):
        index = problem.order.index_at(visit)
        step = [problem.rule.bias_gain(dataset.features), *dataset.features.exact_row(index)]
        push = rate * int(dataset.labels[index])
        yield tuple(w - push * x for w, x in zip(first, step, strict=True))[skip:]
