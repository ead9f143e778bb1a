"""Whether a line can separate two classes. Each answer is checked against the data."""

from fractions import Fraction
from math import lcm

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.diagnosis.solvers import (
    Clock,
    LinearProgram,
    Undecided,
    can_be_dense,
    evenly_spaced,
    lowest,
)
from perceptron_tui.model.base import Criterion
from perceptron_tui.model.linear import Linear
from perceptron_tui.rules.options import Rule

TOO_CLOSE = "the classes come closer than the solver's precision"
_SAMPLE = 5000
# Exact elimination takes about a second at this many rows, and grows with their fifth power.
_MOST_EXACT = 70


class Inequalities:
    """Each row as a vector z that needs z·w > 0, with the columns scaled for the solver.

    The first entry stands for the bias. Without one, a threshold takes its place: that entry's
    weight is then the common factor of threshold and margin, which must not be negative.
    """

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self.dataset, self._features, self._labels = dataset, dataset.features, dataset.labels
        self._check_size(min(len(dataset), 2 * _SAMPLE))
        sample = self._features.rows(slice(None, None, max(1, len(dataset) // _SAMPLE)))
        self._centre = np.median(sample, axis=0) if rule.has_bias else np.zeros(sample.shape[1])
        spread = np.abs(sample - self._centre).mean(axis=0)
        spread = np.where(spread > 0, spread, dataset.features.largest)
        self._spread = np.where(spread > 1e-300, spread, 1)
        self._thresholded = not rule.has_bias and rule.threshold != 0
        self._firsts = {y: Fraction(y if rule.has_bias else 0) for y in (-1, 1)}
        if self._thresholded:
            size = abs(rule.criterion.threshold) + rule.margin
            self._firsts = {y: -rule.criterion.limit(y) / size for y in (-1, 1)}
        self._every_first = np.where(self._labels > 0, *(float(self._firsts[y]) for y in (1, -1)))
        self.width = dataset.features.count + 1

    def _check_size(self, rows: int) -> None:
        if not can_be_dense(self._features, rows):
            raise Undecided("there are too many features in use for the solver")

    def vectors(self, indices: Ints) -> Floats:
        self._check_size(len(indices))
        scaled = (self._features.rows(indices) - self._centre) / self._spread
        return np.column_stack([self._every_first[indices], scaled * self._labels[indices, None]])

    def _with_factor(self, vectors: Floats) -> Floats:
        """Add the inequality that keeps a threshold's factor from being negative."""
        return np.vstack([vectors, np.eye(1, self.width)]) if self._thresholded else vectors

    def margins(self, weights: Floats) -> Floats:
        """Return z·w for every row."""
        unscaled = weights[1:] / self._spread
        scores = self._features.values @ unscaled - self._centre @ unscaled
        return np.asarray(scores * self._labels + weights[0] * self._every_first)

    def attempt(self, working: Ints, kept: Mask, clock: Clock) -> tuple[Floats, Ints | None]:
        """Solve on a few rows, and add the worst of the other kept rows until none is wrong.

        Returns the last weights, and rows that cannot all be right if it came upon any.
        """
        while True:
            vectors = self.vectors(working)
            vectors /= np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-300)
            # Maximize a margin t, with z·w - t ≥ 0 for each row and each weight within ±1.
            matrix = np.insert(self._with_factor(vectors), self.width, -1, axis=1)
            gains = np.append(np.zeros(self.width), 1)
            bounds = np.append(np.ones(self.width), np.inf)
            best, multipliers = LinearProgram(gains, matrix, np.inf).solve(-bounds, bounds, clock)
            weights, margin = best[:-1], best[-1]
            if margin <= 1e-9:
                return weights, working[multipliers[: len(working)] > 1e-13]
            margins = self.margins(weights)
            margins[working] = np.inf
            worst = lowest(margins, (margins <= margin / 1000) & kept, 5 * self.width + 50)
            if not len(worst):
                return weights, None
            working = np.concatenate([working, worst])

    def decide(self, clock: Clock) -> Ints | None:
        """Return None if the rows are separable, or else a minimal set of them that is not."""
        every_row = np.ones(len(self.dataset), bool)
        working = evenly_spaced(len(self.dataset), 2 * self.width + 300)
        weights, conflict = self.attempt(working, every_row, clock)
        if conflict is not None:
            # The conflict is minimal already, unless the threshold can take the place of a row.
            for index in conflict.tolist() if self._thresholded else ():
                if self.attempt(conflict[conflict != index], ~every_row, clock)[1] is not None:
                    conflict = conflict[conflict != index]
            if (proven := self._proven(conflict)) is not None:
                return proven
        if not self.right(weights).all():
            raise Undecided(TOO_CLOSE)
        return None

    def right(self, weights: Floats) -> Mask:
        """Find which rows these weights get right, in exact arithmetic."""
        unscaled = weights[1:] / self._spread
        pairs = zip(unscaled.tolist(), self._centre.tolist(), strict=True)
        shift = sum(Fraction(weight) * Fraction(centre) for weight, centre in pairs)
        model = Linear(np.append(1, unscaled), Fraction(-shift), Fraction(1), Criterion())
        scores = model.scores(self._features)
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
