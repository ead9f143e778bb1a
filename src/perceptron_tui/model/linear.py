"""One vector of exact weights, for two classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import EXACT_RANGE, Features, Floats, Ints, slices
from perceptron_tui.model.base import (
    Classifier,
    Criterion,
    Scores,
    rounding_bound,
    without_rounding,
)


@dataclass(frozen=True, eq=False)
class Linear(Classifier):
    """The score of x is `bias + weights·x`. Each of those is exactly a count times a unit."""

    counts: NDArray[Any]
    """The bias comes first. They are floats, or Python's own numbers if floats would round them."""
    bias_unit: Fraction
    weight_unit: Fraction
    criterion: Criterion

    @staticmethod
    def of(numbers: Sequence[Fraction], criterion: Criterion) -> "Linear":
        unit = Fraction(1, lcm(*(number.denominator for number in numbers)))
        counts = np.array([int(number / unit) for number in numbers], object)
        return Linear(floats_if_exact(counts), unit, unit, criterion)

    def parameter(self, index: int) -> Fraction:
        """The bias, at index 0, or a weight."""
        return Fraction(self.counts[index]) * (self.weight_unit if index else self.bias_unit)

    @property
    def bias(self) -> Fraction:
        return self.parameter(0)

    @property
    def weights(self) -> tuple[Fraction, ...]:
        return tuple(map(self.parameter, range(1, len(self.counts))))

    @cached_property
    def floats(self) -> Floats:
        """The bias and then the weights, each as the nearest float."""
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

    def exact_scores(self, features: Features, index: int) -> list[Fraction]:
        return [self.score(features, index)]

    def scores(self, features: Features) -> Scores:
        return _LinearScores(self, features)

    def is_whole_on(self, features: Features) -> bool:
        """Whether each count, and its product with each stored cell, is a whole number."""
        if features.integers is None:
            return not self.counts.any()
        return not (self.counts % 1).any()


def _exact(number: float) -> int | Fraction:
    """Whole numbers multiply twenty times as quickly as fractions."""
    return int(number) if number % 1 == 0 else Fraction(number)


def floats_if_exact(counts: NDArray[Any]) -> NDArray[Any]:
    return counts.astype(np.float64) if np.abs(counts).max() < EXACT_RANGE else counts


def as_integers(counts: NDArray[Any]) -> NDArray[Any]:
    """Turn whole floats into Python's own integers, which cannot overflow."""
    if np.abs(counts).max(initial=0) < 2**63:
        return counts.astype(np.int64).astype(object)
    return np.asarray(np.frompyfunc(int, 1, 1)(counts))


def in_units(counts: Floats, bias_unit: Fraction, weight_unit: Fraction) -> Floats:
    """Turn vectors of counts, bias first, into the floats nearest to what they stand for."""
    floats = counts * float(weight_unit.numerator)
    floats /= float(weight_unit.denominator)
    floats[..., 0] = counts[..., 0] * float(bias_unit.numerator) / float(bias_unit.denominator)
    return floats


def score_error_bounds(floats: Floats, features: Features) -> Any:
    """For each vector of floats, bias first, the most that any row's score can be off."""
    sizes = np.abs(floats)
    return rounding_bound(features.terms, features.reach(sizes[..., 1:]) + sizes[..., 0])


class _LinearScores(Scores):
    def __init__(self, model: Linear, features: Features) -> None:
        self._model, self._features = model, features
        values = features.times(model.floats[1:])
        values += model.floats[0]
        super().__init__(values, model.criterion, score_error_bounds(model.floats, features))

    def _settle(self, indices: Ints, cut: Fraction) -> Any:
        """Fractions are slow, so one row is scored for each group of rows with the same score."""
        model, features = self._model, self._features
        spacing = float(model.weight_unit / features.scale)
        if model.is_whole_on(features) and spacing > 16 * self._error_bound:
            # Scores differ by whole multiples of the spacing, so rows this close have one score.
            firsts, groups = np.zeros(1, int), np.zeros(len(indices), int)
        else:
            firsts, groups = features.take(indices).alike(np.flatnonzero(model.counts[1:]))
        scores = [model.score(features, index) for index in indices[firsts].tolist()]
        return np.array([(score > cut) - (score < cut) for score in scores])[groups]

    def tidy(self, indices: slice = slice(None)) -> Floats:
        """Each row has an error bound of its own, or one large row would round all the others."""
        rows, tidied = self._features.values[indices], self.values[indices].copy()
        sizes, terms = np.abs(self._model.floats), self._features.terms
        for part in slices(len(tidied), terms):
            bounds = rounding_bound(terms + 1, abs(rows[part]) @ sizes[1:] + sizes[0])
            tidied[part] = without_rounding(tidied[part], bounds)
        return tidied
