"""Exact weights, the scores they give, and which rows are wrong under them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from math import floor, lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset, Labels
from perceptron_tui.data.features import EXACT_RANGE, Features, Floats, Ints, Mask, slices

Signs = NDArray[np.int8]


def rounding_bound(terms: int, size: Any) -> Any:
    """The most that a float64 sum of products can be off, in any order of summation.

    `size` is at least the sum of the products' magnitudes. The last term covers underflow.
    """
    return (terms + 8) * 2.0**-52 * size + 1e-300


class Standing(IntEnum):
    """Whether a row is wrong, and in which way."""

    RIGHT = 0
    MISCLASSIFIED = 1
    ON_THE_LINE = 2
    INSIDE_THE_MARGIN = 3

    @classmethod
    def when_wrong(cls, lead: Fraction | int) -> "Standing":
        if lead == 0:
            return cls.ON_THE_LINE
        return cls.MISCLASSIFIED if lead < 0 else cls.INSIDE_THE_MARGIN

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


class Criterion(NamedTuple):
    """When a row is wrong. Every part of the product asks this."""

    threshold: Fraction = Fraction(0)
    margin: Fraction = Fraction(0)
    tie: str = "mistake"

    def limit(self, label: int) -> Fraction:
        """A row is wrong when label × score is below this."""
        return self.margin + self.threshold if label > 0 else self.margin - self.threshold

    def tie_is_wrong(self, label: int) -> bool:
        """Whether a row exactly at its limit is wrong too."""
        return self.tie == "mistake" or (self.tie == "positive") == (label < 0)

    def standing(self, label: int, score: Fraction) -> Standing:
        gap, lead = label * score - self.limit(label), label * (score - self.threshold)
        if gap > 0 or (gap == 0 and not self.tie_is_wrong(label)):
            return Standing.RIGHT
        return Standing.when_wrong(lead)


@dataclass(frozen=True, eq=False)
class Linear:
    """The score of x is `bias + weights·x`. Each of those is exactly a count times a unit."""

    counts: NDArray[Any]
    """Bias first. Floats; or Python's own numbers, where floats would round them."""
    bias_unit: Fraction
    weight_unit: Fraction
    criterion: Criterion

    @staticmethod
    def of(numbers: Sequence[Fraction], criterion: Criterion) -> "Linear":
        common = lcm(*(number.denominator for number in numbers))
        counts = np.array([int(number * common) for number in numbers], object)
        return Linear(floats_if_exact(counts), Fraction(1, common), Fraction(1, common), criterion)

    def parameter(self, place: int) -> Fraction:
        """The bias, at place 0, or a weight."""
        return Fraction(self.counts[place]) * (self.weight_unit if place else self.bias_unit)

    @property
    def bias(self) -> Fraction:
        return self.parameter(0)

    @property
    def weights(self) -> tuple[Fraction, ...]:
        return tuple(map(self.parameter, range(1, len(self.counts))))

    @cached_property
    def floats(self) -> Floats:
        """Bias first."""
        finest = max(self.bias_unit.denominator, self.weight_unit.denominator)
        if self.counts.dtype.hasobject or finest >= EXACT_RANGE:
            return np.array([float(number) for number in (self.bias, *self.weights)])
        return in_units(self.counts, self.bias_unit, self.weight_unit)

    def score(self, features: Features, index: int) -> Fraction:
        """One row's exact score."""
        row = features.stored[index]
        used = np.flatnonzero((row != 0) & (self.counts[1:] != 0))
        pairs = zip(self.counts[1:][used].tolist(), row[used].tolist(), strict=True)
        total = sum(_exact(count) * _exact(value) for count, value in pairs)
        return self.bias + total * self.weight_unit / features.scale

    def standing(self, dataset: Dataset, index: int) -> Standing:
        label = int(dataset.labels[index])
        return self.criterion.standing(label, self.score(dataset.features, index))

    def errors(self, dataset: Dataset) -> int:
        """How many rows are predicted to be of the other class."""
        return int(np.count_nonzero(Scores(self, dataset.features).predicted != dataset.labels))


def _exact(number: float) -> int | Fraction:
    """Whole numbers multiply twenty times as quickly as fractions."""
    return int(number) if number % 1 == 0 else Fraction(number)


def floats_if_exact(counts: NDArray[Any]) -> NDArray[Any]:
    return counts.astype(np.float64) if np.abs(counts).max() < EXACT_RANGE else counts


def in_units(counts: Floats, bias_unit: Fraction, weight_unit: Fraction) -> Floats:
    """Rows of counts, bias first, as the floats nearest to what they stand for."""
    floats = counts * float(weight_unit.numerator)
    floats /= float(weight_unit.denominator)
    floats[..., 0] = counts[..., 0] * float(bias_unit.numerator) / float(bias_unit.denominator)
    return floats


class Scores:
    """Every row's score: as floats to show, and compared exactly to decide."""

    def __init__(self, classifier: Linear, features: Features) -> None:
        self._classifier, self._features = classifier, features
        bias, weights = classifier.floats[0], classifier.floats[1:]
        self.values = features.times(weights)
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
        classifier, features = self._classifier, self._features
        counts = classifier.counts[1:]
        used = np.flatnonzero(counts)
        stored = features.stored[indices[:, None], used].astype(np.float64)
        whole = features.integers is not None and not (counts % 1).any()
        if not len(used) or (whole and np.abs(counts) @ features.largest < 2**52 / features.scale):
            # These products are whole and exact, so one fraction decides for all of them.
            level = (cut - classifier.bias) / classifier.weight_unit * features.scale
            below = max(-(2.0**60), min(2.0**60, floor(level)))
            products = stored @ counts[used].astype(np.float64)
            return np.sign(products - below - (0 if level == below else 0.5)).astype(np.int8)
        _, firsts, places = np.unique(stored, axis=0, return_index=True, return_inverse=True)
        scores = [classifier.score(features, index) for index in indices[firsts].tolist()]
        return np.array([(s > cut) - (s < cut) for s in scores], np.int8)[places.ravel()]

    def tidy(self, indices: slice = slice(None)) -> Floats:
        """The scores without the digits that are only rounding: 0.3, not 0.30000000000000004."""
        rows, tidied = self._features.rows(indices), self.values[indices] + 0.0
        sizes = np.abs(self._classifier.floats)
        for part in slices(*rows.shape):
            # Each row has a bound of its own, or one large row would round all the others.
            doubts = rounding_bound(len(sizes), np.abs(rows[part]) @ sizes[1:] + sizes[0])
            places = -np.ceil(np.log10(2 * doubts))
            scales = 10.0 ** places.clip(0, 22)
            rounded = np.rint(tidied[part] * scales) / scales
            tidied[part] = np.where(places <= 22, rounded, tidied[part]) + 0.0
        return tidied

    @cached_property
    def predicted(self) -> Labels:
        criterion = self._classifier.criterion
        sides = self.sides(criterion.threshold)
        positive = sides >= 0 if criterion.tie == "positive" else sides > 0
        return np.asarray(positive.view(np.int8) * 2 - 1, np.int8)

    def wrong(self, labels: Labels) -> Mask:
        """The rows that the rule would update on."""
        criterion, wrong = self._classifier.criterion, np.zeros(len(labels), bool)
        for label in (-1, 1):
            sides = self.sides(label * criterion.limit(label))
            short = sides != label if criterion.tie_is_wrong(label) else sides == -label
            wrong |= short & (labels == label)
        return wrong
