"""A vector for each of many classes. The highest score wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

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
    later_wins, last = criterion.tie == "positive", scores.shape[1] - 1
    best = np.empty(len(scores), np.int64)
    for part in slices(*scores.shape):
        rest = scores[part].copy()
        if but is not None:
            rest[np.arange(len(rest)), but[part]] = -np.inf
        best[part] = last - rest[:, ::-1].argmax(axis=1) if later_wins else rest.argmax(axis=1)
    return best


class MulticlassScores(Scores):
    def __init__(self, classifier: MulticlassLinear, features: Features) -> None:
        self._classifier = classifier
        self._features = features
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
            self._unit = unit / bias_input.denominator
            self._error_bound = 0.0
            self._raw = features.stored_times(counts[:, 1:].T)
            self._raw *= bias_input.denominator
            self._raw += counts[:, 0] * float(bias_input.numerator)
        else:
            floats = np.array([vector.floats for vector in classifier.vectors])
            size = float((features.reach(np.abs(floats[:, 1:])) + np.abs(floats[:, 0])).max())
            self._unit, self._error_bound = Fraction(1), 2 * rounding_bound(features.terms, size)
            self._raw = features.times(floats[:, 1:].T) + floats[:, 0]

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return self._raw * float(self._unit.numerator) / float(self._unit.denominator)

    def _highest(self, but: Ints | None = None) -> Ints:
        return highest_class(self._raw, self.criterion, but)

    def _gaps(self, first: Ints, second: Ints) -> Floats:
        rows = np.arange(len(self._raw))
        return np.asarray(self._raw[rows, first] - self._raw[rows, second])

    @cached_property
    def predicted(self) -> Ints:
        best, classifier = self._highest(), self._classifier
        if self._error_bound:
            for index in np.flatnonzero(
                self._gaps(best, self._highest(best)) <= self._error_bound
            ).tolist():
                best[index] = classifier.best(classifier.exact_scores(self._features, index))
        return best

    def best_others(self, codes: Ints) -> Ints:
        return self._highest(but=codes)

    def margins(self, codes: Ints) -> Floats:
        return self._gaps(codes, self.best_others(codes)) * float(self._unit)

    def wrong(self, codes: Ints) -> Mask:
        best_others, criterion, classifier = (
            self.best_others(codes),
            self.criterion,
            self._classifier,
        )
        gaps = self._gaps(codes, best_others) - float(criterion.limit(1) / self._unit)
        later = criterion.label_against(codes, best_others) > 0
        on_a_tie = np.where(later, criterion.tie_is_wrong(1), criterion.tie_is_wrong(-1))
        wrong = (gaps < 0) | ((gaps == 0) & on_a_tie)
        for index in (
            np.flatnonzero(np.abs(gaps) <= self._error_bound).tolist() if self._error_bound else ()
        ):
            scores = classifier.exact_scores(self._features, index)
            wrong[index] = bool(classifier.judge_scores(scores, int(codes[index])).standing)
        return np.asarray(wrong)

    def tidy(self, indices: slice = slice(None)) -> Floats:
        highest = self.values[indices].max(axis=1)
        return without_rounding(highest, self._error_bound) if self._error_bound else highest + 0.0

    def sides(self, cut: Fraction) -> Signs:
        raise TypeError("Many classes have no two sides.")
