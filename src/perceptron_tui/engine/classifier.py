"""Exact weights, and which side of them every row is on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset, Labels
from perceptron_tui.data.features import EXACT_RANGE, Features, Floats, Ints, Mask, slices
from perceptron_tui.engine.options import Rule

Signs = NDArray[np.int8]


def rounding_bound(terms: int, size: float) -> float:
    """The most that a float64 sum of products can be off, in any order of summation.

    `size` is at least the sum of the products' magnitudes. The last term covers underflow.
    """
    return (terms + 8) * 2.0**-52 * size + 1e-300


@dataclass(frozen=True)
class Line:
    """The weights as exact numbers. The score of x is `bias + weights·x`."""

    bias: Fraction
    weights: tuple[Fraction, ...]

    @cached_property
    def floats(self) -> Floats:
        """Bias first."""
        return np.array([float(number) for number in (self.bias, *self.weights)])

    def score(self, row: Sequence[Fraction]) -> Fraction:
        return sum((w * x for w, x in zip(self.weights, row, strict=True) if x), self.bias)


class Scores:
    """Every row's score under a line: as floats to show, and compared exactly to decide."""

    def __init__(self, line: Line, features: Features) -> None:
        self._line = line
        self._features = features
        bias, weights = line.floats[0], line.floats[1:]
        self.values: Floats = features.values @ weights
        self.values += bias
        self._size = float(np.abs(weights) @ features.largest + abs(bias))
        self._sides: dict[Fraction, Signs] = {}

    def sides(self, cut: Fraction) -> Signs:
        """For each row -1, 0 or +1: the exact sign of its score minus `cut`."""
        if cut not in self._sides:
            near = float(cut)
            doubt = rounding_bound(self._features.count, self._size + abs(near))
            above, below = self.values > near + doubt, self.values < near - doubt
            sides = above.view(np.int8) - below.view(np.int8)
            doubtful = np.flatnonzero(above == below)
            if len(doubtful):
                sides[doubtful] = self._settle(doubtful, cut)
                self.values[doubtful[sides[doubtful] == 0]] = near
            self._sides[cut] = sides
        return self._sides[cut]

    def _settle(self, indices: Ints, cut: Fraction) -> Signs:
        line, features = self._line, self._features
        used = [column for column, weight in enumerate(line.weights) if weight]
        if not used:
            return np.full(len(indices), (line.bias > cut) - (line.bias < cut), np.int8)
        terms = [(line.bias - cut) * features.scale, *(line.weights[column] for column in used)]
        common = lcm(*(term.denominator for term in terms))
        offset, *weights = (int(term * common) for term in terms)
        stored = features.stored[indices[:, None], used].astype(np.float64)
        largest = abs(offset) + sum(map(abs, weights)) * (int(np.abs(stored).max()) + 1)
        if features.integers is not None and largest < EXACT_RANGE:
            return np.asarray(np.sign(stored @ np.array(weights, float) + offset), np.int8)
        distinct, places = np.unique(stored, axis=0, return_inverse=True)
        gaps = [
            sum((w * Fraction(x) for w, x in zip(weights, row, strict=True) if x), Fraction(offset))
            for row in distinct.tolist()
        ]
        return np.array([(gap > 0) - (gap < 0) for gap in gaps], np.int8)[places.ravel()]

    def tidy(self, indices: slice = slice(None)) -> Floats:
        """The scores without the digits that are only rounding: 0.3, not 0.30000000000000004."""
        rows, tidied = self._features.values[indices], self.values[indices] + 0.0
        sizes = np.abs(self._line.floats)
        for part in slices(*rows.shape):
            # Each row has a bound of its own, or one large row would round all the others.
            unit = rounding_bound(self._features.count, 1.0)
            doubts = unit * (np.abs(rows[part]) @ sizes[1:] + sizes[0]) + 1e-300
            places = -np.ceil(np.log10(2 * doubts))
            scales = 10.0 ** places.clip(0, 22)
            rounded = np.rint(tidied[part] * scales) / scales
            tidied[part] = np.where(places <= 22, rounded, tidied[part]) + 0.0
        return tidied

    def predicted(self, threshold: Fraction, tie: str) -> Labels:
        sides = self.sides(threshold)
        positive = sides >= 0 if tie == "positive" else sides > 0
        return np.asarray(positive.view(np.int8) * 2 - 1, np.int8)

    def wrong(self, labels: Labels, rule: Rule) -> Mask:
        """The rows that the rule would update on."""
        wrong = np.zeros(len(labels), bool)
        for label in (-1, 1):
            sides = self.sides(label * rule.limit(label))
            short = sides != label if rule.tie_is_wrong(label) else sides == -label
            wrong |= short & (labels == label)
        return wrong


class Standing(IntEnum):
    """Whether a row is wrong, and in which way."""

    RIGHT = 0
    MISCLASSIFIED = 1
    ON_THE_LINE = 2
    INSIDE_THE_MARGIN = 3

    @classmethod
    def of(cls, wrong: bool, lead: Fraction | int) -> "Standing":
        """`lead` has the sign of label × (score − threshold)."""
        if not wrong:
            return cls.RIGHT
        if lead == 0:
            return cls.ON_THE_LINE
        return cls.MISCLASSIFIED if lead < 0 else cls.INSIDE_THE_MARGIN

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


def count_errors(line: Line, dataset: Dataset, rule: Rule) -> int:
    """How many rows are predicted to be of the other class."""
    predicted = Scores(line, dataset.features).predicted(rule.threshold, rule.tie)
    return int(np.count_nonzero(predicted != dataset.labels))
