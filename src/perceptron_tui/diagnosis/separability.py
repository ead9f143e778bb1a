"""Whether a line can separate two classes. Each answer is checked against the data."""

from contextlib import suppress
from fractions import Fraction
from math import lcm
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.diagnosis.solvers import (
    Clock,
    Undecided,
    can_be_dense,
    evenly_spaced,
    lowest,
    maximize_margin,
    shortest_combination,
)
from perceptron_tui.model.base import Criterion
from perceptron_tui.model.linear import Linear
from perceptron_tui.rules.options import Rule

SAMPLE = 5000
_NO_MARGIN = 1e-9
# Exact elimination takes about a second at this many rows, and grows with their fifth power.
_MOST_EXACT = 70
# From this width least squares is so much quicker than the program that it repays its import.
_WIDE = 100


class Attempt(NamedTuple):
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
        if not can_be_dense(self._features, len(indices)):
            raise Undecided("too many sparse rows would have to be written out with their zeros")
        labels = self._labels[indices]
        scaled = (self._features.rows(indices) - self._centre) / self._spread * labels[:, None]
        return np.column_stack([self._first(labels), scaled])

    def _with_factor(self, vectors: Floats) -> Floats:
        """Add the inequality that keeps a threshold's factor from being negative."""
        return np.vstack([vectors, np.eye(1, self.width)]) if self._thresholded else vectors

    def margins(self, weights: Floats) -> Floats:
        """Return z·w for every row."""
        unscaled = weights[1:] / self._spread
        margins = self._features.times(unscaled)
        margins -= self._centre @ unscaled
        margins *= self._labels
        if self._thresholded:
            margins += weights[0] * self._first(self._labels)
        elif self._rule.has_bias:
            margins += weights[0] * self._labels
        return np.asarray(margins)

    def attempt(self, working: Ints, kept: Mask | None, clock: Clock) -> Attempt:
        """Solve on a few rows, and add the worst of the other kept rows until none is wrong."""
        while True:
            vectors = self.vectors(working)
            vectors /= np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-300)
            weights, margin, multipliers = maximize_margin(self._with_factor(vectors), clock)
            if margin <= _NO_MARGIN:
                return Attempt(weights, working[multipliers[: len(working)] > 1e-13])
            margins = self.margins(weights)
            margins[working] = np.inf
            wrong = margins <= margin / 1000
            worst = lowest(margins, wrong if kept is None else wrong & kept, 5 * self.width + 50)
            if not len(worst):
                return Attempt(weights, None)
            working = np.concatenate([working, worst])

    def decide(self, clock: Clock) -> Ints | None:
        """Return None if the rows are separable, or else a minimal set of them that is not."""
        working = evenly_spaced(len(self.dataset), 2 * self.width + 300)
        if self.width > _WIDE:
            # Should least squares fail, the program may still decide.
            with suppress(Undecided):
                if self._separable_by_least_squares(working, clock):
                    return None
        attempt = self.attempt(working, None, clock)
        if attempt.conflict is not None:
            conflict = self._proven(self._pruned(attempt.conflict, clock))
            if conflict is not None:
                return conflict
        if self.right(attempt.weights).all():
            return None
        raise Undecided("the classes come closer than the solver's precision")

    def _separable_by_least_squares(self, working: Ints, clock: Clock) -> bool:
        """Whether the rows' shortest convex combination, used as weights, gets them all right."""
        while True:
            vectors = self.vectors(working)
            weights = shortest_combination(vectors, clock) @ vectors
            margins = self.margins(weights)
            margin = margins[working].min()
            if margin <= _NO_MARGIN:
                return False
            if margins.min() > 0:
                return bool(self.right(weights).all())
            working = np.concatenate([working, lowest(margins, margins < margin, len(working))])

    def _pruned(self, conflict: Ints, clock: Clock) -> Ints:
        """Make a conflict minimal. It already is, unless the threshold can replace a row."""
        if not self._thresholded:
            return conflict
        nothing_else = np.zeros(len(self.dataset), bool)
        for index in conflict.tolist():
            rest = conflict[conflict != index]
            if self.attempt(rest, nothing_else, clock).conflict is not None:
                conflict = rest
        return conflict

    def right(self, weights: Floats) -> Mask:
        """Find which rows these weights get right, in exact arithmetic."""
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
        """Return the rows whose convex combination is zero, if there is exactly one such.

        No weights can then make every z·w positive. As no other combination is zero, any smaller
        set is independent, and so is separable.
        """
        if len(indices) > _MOST_EXACT:
            coefficients = _float_dependency(self._with_factor(self.vectors(indices)))
        else:
            rows = [
                [self._firsts[y], *(y * x for x in self.dataset.features.exact_row(index))]
                for index, y in zip(indices.tolist(), self._labels[indices].tolist(), strict=True)
            ]
            if self._thresholded:
                rows.append([Fraction(1)] + [Fraction(0)] * (self.width - 1))
            coefficients = _exact_dependency(rows)
        if coefficients is None or (coefficients < 0).any():
            return None
        return np.sort(indices[coefficients[: len(indices)] > 0])


def _exact_dependency(vectors: list[list[Fraction]]) -> Ints | None:
    """Find the signs of the vectors' only combination that is zero, by Bareiss's elimination."""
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
    """Do the same in float64, if every coefficient is larger than its error bound."""
    combinations, sizes, _ = np.linalg.svd(vectors)
    sizes = np.pad(sizes, (0, len(vectors) - len(sizes)))
    rounding = 64 * np.finfo(float).eps * sizes[0]
    coefficients = combinations[:, -1] * np.sign(combinations[:, -1].sum())
    if sizes[-1] > rounding or np.abs(coefficients).min() * sizes[-2] < rounding:
        return None
    return np.asarray(np.sign(coefficients), np.int64)
