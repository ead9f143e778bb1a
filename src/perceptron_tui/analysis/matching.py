"""Walking printed weights and the right run side by side, and guessing the options used."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from perceptron_tui.analysis.printout import Printed
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats
from perceptron_tui.training.fitting import Run
from perceptron_tui.training.problem import Problem
from perceptron_tui.training.rule import CHOICES, Limits, Rule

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
    last_visit: int
    upcoming: tuple[int, int] | None
    """The visit and the index of the next right update, if there is one."""

    @property
    def complete(self) -> bool:
        return self.used == len(self.printed.weights) and (self.matched > 0 or not self.upcoming)


def walk(problem: Problem, printed: Printed) -> Walk:
    theirs, slack = printed.weights, printed.tolerance
    if problem.rule.start is not None:
        slack = slack * 2  # A start taken from the printout was rounded too.

    def agree(ours: Floats, first: int) -> Any:
        part = slice(first, first + len(ours))
        return (np.abs(ours - theirs[part]) <= slack[part]).all(axis=1)

    run = Run(problem, Limits(epochs=10**10))
    used = int(agree(problem.floats(problem.start)[None], 0)[0])
    matched, hidden, last_visit = 0, 0, -1
    while not run.latest.stop:
        stretch = run.advance(min(1 + 2 * matched, 2**20 // problem.width + 1))
        trail = problem.replay(stretch.before, stretch.indices)
        ours, done = problem.floats(trail[1:]), 0
        while done < len(ours):
            fits = agree(ours[done : done + len(theirs) - used], used)
            count = len(fits) if fits.all() else int(fits.argmin())
            used, hidden = used + count, 0 if count else hidden + 1
            if not count:
                if not (used and hidden <= _MOST_HIDDEN and agree(ours[done][None], used - 1)[0]):
                    upcoming = int(stretch.visits[done]), int(stretch.indices[done])
                    return Walk(problem, printed, matched, used, trail[done], last_visit, upcoming)
                count = 1
            matched, done = matched + count, done + count
            last_visit = int(stretch.visits[done - 1])
    return Walk(problem, printed, matched, used, run.latest.weights, last_visit, None)


def variations(dataset: Dataset, rule: Rule, printed: Printed) -> Iterator[tuple[float, Problem]]:
    """Rules that might have made the printout, each with how far-fetched it is."""
    head = printed.weights[:2]
    if not np.isfinite(head).all():
        return
    rule = replace(rule, keep="last")
    absent = printed.layout.bias == "absent"
    biases = ["none"] if absent else ["one", "radius"]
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
    states = np.vstack([problem.floats(problem.start), printed.weights[:2]])
    noise = 2 * float(printed.tolerance[:2].max())
    values = problem.dataset.features.values[:10_000]
    rows = np.column_stack([np.full(len(values), float(problem.bias_gain)), values])
    rows *= problem.dataset.labels[: len(rows), None]
    lengths = np.maximum(np.einsum("ij,ij->i", rows, rows), 1e-300)
    rates = [problem.rule.rate]
    for step in np.diff(states, axis=0):
        ratios = rows @ step / lengths
        misses = np.abs(rows * ratios[:, None] - step).max(axis=1)
        for index in np.flatnonzero((ratios > 0) & (misses <= 2 * noise))[:2]:
            for digits in range(1, 13):
                rate = f"{ratios[index]:.{digits}g}"
                if np.abs(rows[index] * float(rate) - step).max() <= noise:
                    rates.append(Fraction(rate))
                    break
    return list(dict.fromkeys(rates))


def _starts(problem: Problem, rate: Fraction, printed: Printed) -> Iterator[tuple[Fraction, ...]]:
    """The first printed line itself, or what it was before an early row's update."""
    if len(printed.weights) < 3:
        return
    dataset, skip = problem.dataset, int(not problem.rule.has_bias)
    noise = 1e-10 * np.abs(printed.weights[0]).max()
    first = [Fraction(f"{w:.12g}" if abs(w) > noise else 0) for w in printed.weights[0].tolist()]
    yield tuple(first[skip:])
    for visit in range(min(problem.rows, _ROWS_TRIED_AS_FIRST)):
        index = problem.index_at(visit)
        step = [problem.bias_gain, *dataset.features.exact_row(index)]
        push = rate * int(dataset.labels[index])
        yield tuple(w - push * x for w, x in zip(first, step, strict=True))[skip:]
