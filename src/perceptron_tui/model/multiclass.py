"""A vector for each of many classes. The highest score wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, Mask, slices
from perceptron_tui.model.base import (
    Classifier,
    Criterion,
    Judgement,
    Scores,
    Signs,
    rounding_bound,
    without_rounding,
)
from perceptron_tui.model.linear import Linear


@dataclass(frozen=True, eq=False)
class MulticlassLinear(Classifier):
    flat: Linear
    """The vectors, one after another, in the same units."""
    classes: int

    @property
    def criterion(self) -> Criterion:  # type: ignore[override]
        return self.flat.criterion

    @staticmethod
    def of(numbers: Sequence[Fraction], classes: int, criterion: Criterion) -> "MulticlassLinear":
        return MulticlassLinear(Linear.of(numbers, criterion), classes)

    @cached_property
    def vectors(self) -> list[Linear]:
        flat = self.flat
        rows = flat.counts.reshape(self.classes, -1)
        return [Linear(row, flat.bias_unit, flat.weight_unit, flat.criterion) for row in rows]

    def between(self, own: int, best_other: int) -> Linear:
        """Scores above zero where the first class beats the second."""
        flat, counts = self.flat, self.vectors[own].counts - self.vectors[best_other].counts
        return Linear(counts, flat.bias_unit, flat.weight_unit, flat.criterion)

    def scores(self, features: Features) -> "MulticlassScores":
        return MulticlassScores(self, features)

    def exact_scores(self, features: Features, index: int) -> list[Fraction]:
        return [vector.score(features, index) for vector in self.vectors]

    def best(self, scores: Sequence[Fraction], but: int = -1) -> int:
        order = range(self.classes)[:: -1 if self.criterion.tie == "positive" else 1]
        return max((code for code in order if code != but), key=scores.__getitem__)

    def judge(self, dataset: Dataset, index: int) -> Judgement:
        return self.judge_scores(
            self.exact_scores(dataset.features, index), int(dataset.codes[index])
        )

    def judge_scores(self, scores: Sequence[Fraction], own: int) -> Judgement:
        best_other = self.best(scores, but=own)
        margin, label = (
            scores[own] - scores[best_other],
            self.criterion.label_against(own, best_other),
        )
        return Judgement(margin, best_other, self.criterion.standing(label, label * margin))


def highest_class(scores: Floats, criterion: Criterion, but: Ints | None = None) -> Ints:
    """For each row of the classes' scores, the class that wins, leaving out the row's `but`."""
    return _winners(scores.T, criterion, but)[0]


def _winners(by_class: Floats, criterion: Criterion, but: Ints | None) -> tuple[Ints, Floats]:
    """Each row's winning class and its score, from an array with a line of scores for each class.

    NumPy compares a few long lines many times as quickly as it searches many short ones.
    """
    classes, rows = by_class.shape
    later_wins = criterion.tie == "positive"
    priorities = np.arange(classes, dtype=np.min_scalar_type(classes))[:: 1 if later_wins else -1]
    best, highest = np.empty(rows, np.int64), np.empty(rows)
    for part in slices(rows, classes):
        scores = by_class[:, part].copy()
        if but is not None:
            scores[but[part], np.arange(scores.shape[1])] = -np.inf
        highest[part] = scores.max(axis=0)
        best[part] = ((scores == highest[part]) * priorities[:, None]).max(axis=0)
    return best if later_wins else classes - 1 - best, highest


def _scores_by_class(rows: Any, weights: Floats, biases: Floats) -> Floats:
    """A line of scores for each class. `rows` is a NumPy array or a sparse matrix."""
    if not isinstance(rows, np.ndarray):
        return np.asarray(np.add((rows @ weights.T).T, biases[:, None], order="C"))
    scores = np.empty((len(weights), len(rows)))
    for part in slices(len(rows), max(weights.shape)):
        np.add(weights @ rows[part].astype(float, copy=False).T, biases[:, None], scores[:, part])
    return scores


class MulticlassScores(Scores):
    def __init__(self, classifier: MulticlassLinear, features: Features) -> None:
        self._classifier = classifier
        self._features = features
        self._compared: tuple[Ints, Ints, Floats] | None = None
        self.criterion = classifier.criterion
        flat = classifier.flat
        counts = flat.counts.reshape(classifier.classes, -1)
        unit = flat.weight_unit / features.scale
        bias_input = flat.bias_unit / unit
        size = features.reach(np.abs(counts[:, 1:])) * features.scale * bias_input.denominator
        size = float((size + np.abs(counts[:, 0]) * bias_input.numerator).max())
        whole = features.integers is not None and not (counts % 1).any() and size < 2**51
        if whole or not size:  # Every score is a whole number of units, so none is in doubt.
            counts = counts.astype(float)
            self._unit, self._error_bound = unit / bias_input.denominator, 0.0
            weights = counts[:, 1:] * float(bias_input.denominator)
            biases = counts[:, 0] * float(bias_input.numerator)
            self._by_class = _scores_by_class(features.stored, weights, biases)
        else:
            floats = np.array([vector.floats for vector in classifier.vectors])
            size = float((features.reach(np.abs(floats[:, 1:])) + np.abs(floats[:, 0])).max())
            self._unit, self._error_bound = Fraction(1), 2 * rounding_bound(features.terms, size)
            self._by_class = _scores_by_class(features.values, floats[:, 1:], floats[:, 0])

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return self._scaled(self._by_class.T)

    def _scaled(self, units: Floats) -> Floats:
        return units * float(self._unit.numerator) / float(self._unit.denominator)

    def _compare(self, codes: Ints) -> tuple[Ints, Floats]:
        """Each row's best other class, and its margin in units. They are found only once."""
        if self._compared is None or self._compared[0] is not codes:
            others, highest = _winners(self._by_class, self.criterion, codes)
            self._compared = codes, others, self._by_class[codes, np.arange(len(codes))] - highest
        return self._compared[1:]

    @cached_property
    def predicted(self) -> Ints:
        classifier = self._classifier
        best, highest = _winners(self._by_class, self.criterion, None)
        if self._error_bound:
            close = (self._by_class >= highest - self._error_bound).sum(axis=0, dtype=np.uint16)
            for index in np.flatnonzero(close > 1).tolist():
                best[index] = classifier.best(classifier.exact_scores(self._features, index))
        return best

    def best_others(self, codes: Ints) -> Ints:
        return self._compare(codes)[0]

    def margins(self, codes: Ints) -> Floats:
        return self._compare(codes)[1] * float(self._unit)

    def wrong(self, codes: Ints) -> Mask:
        criterion, classifier = self.criterion, self._classifier
        best_others, margins = self._compare(codes)
        gaps = margins - float(criterion.limit(1) / self._unit)
        wrong, ties = gaps < 0, np.flatnonzero(gaps == 0)
        later = criterion.label_against(codes[ties], best_others[ties]) > 0
        wrong[ties] = np.where(later, criterion.tie_is_wrong(1), criterion.tie_is_wrong(-1))
        if self._error_bound:
            for index in np.flatnonzero(np.abs(gaps) <= self._error_bound).tolist():
                scores = classifier.exact_scores(self._features, index)
                wrong[index] = bool(classifier.judge_scores(scores, int(codes[index])).standing)
        return wrong

    def tidy(self, indices: slice = slice(None)) -> Floats:
        highest = self._scaled(self._by_class[:, indices].max(axis=0))
        return without_rounding(highest, self._error_bound) if self._error_bound else highest + 0.0

    def sides(self, cut: Fraction) -> Signs:
        raise TypeError("Many classes have no two sides.")
