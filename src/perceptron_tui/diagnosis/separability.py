"""Whether a line can get a set of rows right. Each answer is checked against the data."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.diagnosis.nearest import nearest_mix
from perceptron_tui.diagnosis.solver import Clock, Undecided, check_room, widest_in_a_box
from perceptron_tui.model.base import Criterion
from perceptron_tui.model.linear import Linear
from perceptron_tui.rules.options import Rule

SAMPLE = 5000
_NO_ROOM = 1e-9
# Exact elimination takes about a second at this many rows, and grows with their fifth power.
_MOST_EXACT = 70
# From this width least squares is so much quicker than the programme that it repays its import.
_WIDE = 100


@dataclass(frozen=True)
class Attempt:
    """Weights that get the rows right; or rows that conflict, with a last guess at weights."""

    weights: Floats
    conflict: Ints | None


class Inequalities:
    """Each row as a vector z that needs z·w > 0, with the columns scaled for the solver.

    The first entry stands for the bias. Without one, a threshold takes its place: that entry's
    weight is then the common factor of threshold and margin, which must not be negative.
    """

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self.dataset, self._rule = dataset, rule
        self._features, self._labels = dataset.features, dataset.labels
        sample = self._features.rows(slice(None, None, max(1, len(dataset) // SAMPLE)))
        self._centre = np.median(sample, axis=0) if rule.has_bias else np.zeros(sample.shape[1])
        spread = np.abs(sample - self._centre).mean(axis=0)
        spread = np.where(spread > 0, spread, dataset.features.largest)
        self._spread = np.where(spread > 1e-300, spread, 1)
        self._thresholded = not rule.has_bias and rule.threshold != 0
        self._firsts = {y: Fraction(y if rule.has_bias else 0) for y in (-1, 1)}
        if self._thresholded:
            size = abs(rule.criterion.threshold) + rule.margin
            self._firsts = {y: -rule.criterion.limit(y) / size for y in (-1, 1)}
        self.width = dataset.features.count + 1

    def _first(self, labels: Ints) -> Floats:
        return np.where(labels > 0, float(self._firsts[1]), float(self._firsts[-1]))

    def vectors(self, indices: Ints) -> Floats:
        check_room(self._features, len(indices))
        labels = self._labels[indices]
        scaled = (self._features.rows(indices) - self._centre) / self._spread * labels[:, None]
        return np.column_stack([self._first(labels), scaled])

    def _with_factor(self, vectors: Floats) -> Floats:
        """With one more inequality, if a threshold's factor must be kept from going negative."""
        return np.vstack([vectors, np.eye(1, self.width)]) if self._thresholded else vectors

    def slack(self, weights: Floats) -> Floats:
        """z·w for every row."""
        unscaled = weights[1:] / self._spread
        slack = self._features.times(unscaled)
        slack -= self._centre @ unscaled
        slack *= self._labels
        if self._thresholded:
            slack += weights[0] * self._first(self._labels)
        elif self._rule.has_bias:
            slack += weights[0] * self._labels
        return np.asarray(slack)

    def attempt(self, working: Ints, kept: Mask | None, clock: Clock) -> Attempt:
        """Solve on a few rows, and add the worst of the other kept rows until none is wrong."""
        while True:
            vectors = self.vectors(working)
            vectors /= np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-300)
            weights, room, multipliers = widest_in_a_box(self._with_factor(vectors), clock)
            if room <= _NO_ROOM:
                return Attempt(weights, working[multipliers[: len(working)] > 1e-13])
            slack = self.slack(weights)
            slack[working] = np.inf
            wrong = slack <= room / 1000
            worst = lowest(slack, wrong if kept is None else wrong & kept, 5 * self.width + 50)
            if not len(worst):
                return Attempt(weights, None)
            working = np.concatenate([working, worst])

    def decide(self, clock: Clock) -> Ints | None:
        """None if the rows are separable, else a minimal set of them that is not."""
        working = spread_out(len(self.dataset), 2 * self.width + 300)
        if self.width > _WIDE:
            # Should least squares fail, the programme may still decide.
            with suppress(Undecided):
                if self._plainly_separable(working, clock):
                    return None
        attempt = self.attempt(working, None, clock)
        if attempt.conflict is not None:
            conflict = self._proven(self._pruned(attempt.conflict, clock))
            if conflict is not None:
                return conflict
        if self.right(attempt.weights).all():
            return None
        raise Undecided("the classes come closer than the solver's precision")

    def _plainly_separable(self, working: Ints, clock: Clock) -> bool:
        """Whether the shortest mix of the rows, taken as weights, gets them all right."""
        while True:
            vectors = self.vectors(working)
            weights = nearest_mix(vectors, clock) @ vectors
            slack = self.slack(weights)
            room = slack[working].min()
            if room <= _NO_ROOM:
                return False
            if slack.min() > 0:
                return bool(self.right(weights).all())
            working = np.concatenate([working, lowest(slack, slack < room, len(working))])

    def _pruned(self, conflict: Ints, clock: Clock) -> Ints:
        """The solver's conflict is minimal, unless a threshold can stand in for one of its rows."""
        if not self._thresholded:
            return conflict
        nothing_else = np.zeros(len(self.dataset), bool)
        for index in conflict.tolist():
            rest = conflict[conflict != index]
            if self.attempt(rest, nothing_else, clock).conflict is not None:
                conflict = rest
        return conflict

    def right(self, weights: Floats) -> Mask:
        """Exactly which rows these weights get right."""
        unscaled = weights[1:] / self._spread
        pairs = zip(unscaled.tolist(), self._centre.tolist(), strict=True)
        shift = sum(Fraction(weight) * Fraction(centre) for weight, centre in pairs)
        line = Linear(np.append(1, unscaled), Fraction(-shift), Fraction(1), Criterion())
        scores = line.scores(self._features)
        right = np.zeros(len(self.dataset), bool)
        if weights[0] >= 0 or not self._thresholded:
            for y, first in self._firsts.items():
                sides = scores.sides(-y * first * Fraction(weights[0]))
                right |= (sides == y) & (self._labels == y)
        return right

    def _proven(self, indices: Ints) -> Ints | None:
        """The rows of which one positive mix sums to zero, if these hold exactly one such mix.

        No weights can make every z·w positive then. As there is no other mix, any smaller set
        is independent, and so is separable.
        """
        if len(indices) > _MOST_EXACT:
            mix = _float_dependency(self._with_factor(self.vectors(indices)))
        else:
            rows = [
                [self._firsts[y], *(y * x for x in self.dataset.features.exact_row(index))]
                for index, y in zip(indices.tolist(), self._labels[indices].tolist(), strict=True)
            ]
            if self._thresholded:
                rows.append([Fraction(1)] + [Fraction(0)] * (self.width - 1))
            mix = _exact_dependency(rows)
        if mix is None or (mix < 0).any():
            return None
        return np.sort(indices[mix[: len(indices)] > 0])


def spread_out(rows: int, count: int) -> Ints:
    """The indices of up to `count` of so many rows, evenly spaced."""
    return np.unique(np.linspace(0, rows - 1, min(rows, count)).astype(np.int64))


def lowest(values: Floats, among: Mask, count: int) -> Ints:
    """The indices of the lowest few values."""
    indices = np.flatnonzero(among)
    if len(indices) <= count:
        return indices
    return indices[np.argpartition(values[indices], count)[:count]]


def _exact_dependency(vectors: list[list[Fraction]]) -> Ints | None:
    """The signs of the one mix of these vectors that is zero, by Bareiss's elimination."""
    equations = []
    for entries in zip(*vectors, strict=True):
        common = lcm(*(entry.denominator for entry in entries))
        equations.append([int(entry * common) for entry in entries])
    matrix = np.array(equations, object)
    pivots: list[int] = []
    divisor = 1
    for column in range(len(vectors)):
        rank = len(pivots)
        found = np.flatnonzero(matrix[rank:, column])
        if len(found):
            matrix[[rank, rank + found[0]]] = matrix[[rank + found[0], rank]]
            row = matrix[rank].copy()
            matrix = (matrix * row[column] - np.outer(matrix[:, column], row)) // divisor
            matrix[rank], divisor = row, row[column]
            pivots.append(column)
    free = sorted(set(range(len(vectors))).difference(pivots))
    if len(free) != 1:
        return None
    signs = np.ones(len(vectors), np.int64)
    products = (-entry * divisor for entry in matrix[: len(pivots), free[0]])
    signs[pivots] = [(product > 0) - (product < 0) for product in products]
    return signs


def _float_dependency(vectors: Floats) -> Ints | None:
    """The same in float64, believed only if every share stands clear of the rounding."""
    mixes, sizes, _ = np.linalg.svd(vectors)
    sizes = np.pad(sizes, (0, len(vectors) - len(sizes)))
    rounding = 64 * np.finfo(float).eps * sizes[0]
    mix = mixes[:, -1] * np.sign(mixes[:, -1].sum())
    if sizes[-1] > rounding or np.abs(mix).min() * sizes[-2] < rounding:
        return None
    return np.asarray(np.sign(mix), np.int64)
