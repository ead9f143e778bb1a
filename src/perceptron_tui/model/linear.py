"""One vector of exact weights, for two classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import floor, lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import EXACT_RANGE, Features, Floats, Ints, slices
from perceptron_tui.model.base import (
    Classifier,
    Criterion,
    Judgement,
    Scores,
    Signs,
    rounding_bound,
    without_rounding,
)


@dataclass(frozen=True, eq=False)
class Linear(Classifier):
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
        columns, values = features.stored_cells(index)
        pairs = zip(self.counts[1:][columns].tolist(), values.tolist(), strict=True)
        total = sum(_exact(count) * _exact(value) for count, value in pairs if count)
        return self.bias + total * self.weight_unit / features.scale

    def scores(self, features: Features) -> "LinearScores":
        return LinearScores(self, features)

    def judge(self, dataset: Dataset, index: int) -> Judgement:
        return self._of_two(dataset, index, self.score(dataset.features, index))


def _exact(number: float) -> int | Fraction:
    """Whole numbers multiply twenty times as quickly as fractions."""
    return int(number) if number % 1 == 0 else Fraction(number)


def floats_if_exact(counts: NDArray[Any]) -> NDArray[Any]:
    return counts.astype(np.float64) if np.abs(counts).max() < EXACT_RANGE else counts


def in_units(counts: Floats, bias_unit: Fraction, weight_unit: Fraction) -> Floats:
    """Vectors of counts, bias first, as the floats nearest to what they stand for."""
    floats = counts * float(weight_unit.numerator)
    floats /= float(weight_unit.denominator)
    floats[..., 0] = counts[..., 0] * float(bias_unit.numerator) / float(bias_unit.denominator)
    return floats


class LinearScores(Scores):
    def __init__(self, classifier: Linear, features: Features) -> None:
        self._classifier = classifier
        self._features = features
        self.criterion = classifier.criterion
        bias, weights = classifier.floats[0], classifier.floats[1:]
        self.values = features.times(weights)
        self.values += bias
        self._size = float(features.reach(np.abs(weights)) + abs(bias))
        self._sides: dict[Fraction, Signs] = {}

    def sides(self, cut: Fraction) -> Signs:
        if cut not in self._sides:
            near = float(cut)
            error_bound = rounding_bound(self._features.terms, self._size + abs(near))
            above, below = self.values > near + error_bound, self.values < near - error_bound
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
        rows = features.take(indices)
        whole = features.integers is not None and not (counts % 1).any()
        if not len(used) or (whole and features.reach(np.abs(counts)) < 2**52 / features.scale):
            # These products are whole and exact, so one fraction decides for all of them.
            level = (cut - classifier.bias) / classifier.weight_unit * features.scale
            below = max(-(2.0**60), min(2.0**60, floor(level)))
            products = rows.stored_times(counts.astype(np.float64))
            return np.sign(products - below - (0 if level == below else 0.5)).astype(np.int8)
        firsts, places = rows.alike(used)
        scores = [classifier.score(features, index) for index in indices[firsts].tolist()]
        return np.array([(s > cut) - (s < cut) for s in scores], np.int8)[places]

    def tidy(self, indices: slice = slice(None)) -> Floats:
        rows, tidied = self._features.values[indices], self.values[indices] + 0.0
        sizes = np.abs(self._classifier.floats)
        for part in slices(len(tidied), self._features.terms):
            # Each row has a bound of its own, or one large row would round all the others.
            error_bounds = rounding_bound(
                self._features.terms + 1, abs(rows[part]) @ sizes[1:] + sizes[0]
            )
            tidied[part] = without_rounding(tidied[part], error_bounds)
        return tidied
