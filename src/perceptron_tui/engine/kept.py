"""The weights reported in place of the last ones: the pocket's and the average."""

from bisect import bisect_right
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints, slices
from perceptron_tui.engine.classifier import Line
from perceptron_tui.engine.generator import Stretch
from perceptron_tui.engine.problem import Problem


class Record(NamedTuple):
    update: int
    wrong: int
    weights: Floats


class Pocket:
    """Notes every update that leaves fewer rows wrong than any before it."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        wrong = int(problem.wrong_counts(problem.start[None])[0])
        self._records = [Record(0, wrong, problem.start)]

    def add(self, stretch: Stretch) -> None:
        trail = self._problem.replay(stretch.before, stretch.indices)[1:]
        counts = self._problem.wrong_counts(trail)
        for place in np.flatnonzero(counts < self._records[-1].wrong).tolist():
            if counts[place] < self._records[-1].wrong:
                update = stretch.first + place + 1
                self._records.append(Record(update, int(counts[place]), trail[place].copy()))

    def best(self, update: int) -> Record:
        """What the pocket held after this update."""
        return self._records[bisect_right(self._records, update, key=lambda r: r.update) - 1]


class Average:
    """The mean of the weights over every visit, at no cost per visit.

    An update made after t of T visits is missing from t of the T terms. So the mean is the last
    weights minus Σ t × update / T, and only each row's sum of t needs keeping.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._waits = np.zeros(problem.rows, np.int64)
        self._pending = 0
        self._missing = [Fraction(0)] * (problem.width + 1)
        self._skipped = 0
        """Visits that never happened, because an update restarted the epoch."""

    def add(self, visits: Ints, indices: Ints, direction: int = 1) -> None:
        """Count the next updates; or, with a direction of -1, take back the latest ones."""
        if not len(visits):
            return
        waits = visits
        if self._problem.rule.order == "restart":
            skips = self._problem.rows - 1 - visits % self._problem.rows
            before = self._skipped - (int(skips.sum()) if direction < 0 else 0)
            waits = visits - (before + np.cumsum(skips) - skips)
            self._skipped += direction * int(skips.sum())
        size = int(visits[-1]) * len(visits)
        if self._pending + size >= 2**62:
            self._fold()
        self._pending += size
        np.add.at(self._waits, indices, waits if direction > 0 else -waits)

    def line(self, weights: Floats, visit: int) -> Line:
        """The mean, given the weights after `visit` visits and all updates up to there."""
        problem, visits = self._problem, visit - self._skipped
        last = problem.line(weights)
        if not visits:
            return last
        self._fold()
        bias_move = Fraction(problem.bias_step) * problem.bias_unit / visits
        weight_move = Fraction(problem.step) * problem.weight_unit / visits
        pairs = zip(last.weights, self._missing[1:], strict=True)
        return Line(
            last.bias - self._missing[0] * bias_move,
            tuple(weight - missing * weight_move for weight, missing in pairs),
        )

    def _fold(self) -> None:
        """Move the rows' sums into Python's unbounded numbers."""
        problem = self._problem
        indices = np.flatnonzero(self._waits)
        signed = self._waits[indices] * problem.dataset.labels[indices]
        sums = [Fraction(int(signed.sum())), *self._weighted_sum(indices, signed)]
        self._missing = [old + new for old, new in zip(self._missing, sums, strict=True)]
        self._waits[indices] = self._pending = 0

    def _weighted_sum(self, indices: Ints, counts: Ints) -> list[Fraction]:
        problem = self._problem
        sums = [Fraction(0)] * problem.width
        # Split the counts into digits so short that float64 adds their products exactly.
        spare = 52 - int(problem.reach[1:].max() * len(indices)).bit_length()
        if problem.whole and spare < 4:
            rows = problem.matrix[indices].astype(np.int64).astype(object)
            return [Fraction(total) for total in counts.astype(object) @ rows]
        bits = spare if problem.whole else 62
        shifts = np.arange(0, int(np.abs(counts).max(initial=1)).bit_length(), bits)
        totals = np.zeros((len(shifts), problem.width))
        for part in slices(len(indices), problem.width):
            digits = (np.abs(counts[part]) >> shifts[:, None]) & ((1 << bits) - 1)
            signed = (digits * np.sign(counts[part])).astype(np.float64)
            totals += signed @ problem.matrix.take(indices[part], axis=0)
        for shift, row in zip(shifts.tolist(), totals.tolist(), strict=True):
            sums = [old + Fraction(new) * 2**shift for old, new in zip(sums, row, strict=True)]
        return sums
