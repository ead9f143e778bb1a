"""A vector of weights for each of many classes. The highest score wins."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from perceptron_tui.data.features import Features, Floats, Ints, Mask
from perceptron_tui.model.base import Classifier, Criterion, Scores, without_rounding
from perceptron_tui.model.linear import Linear, score_error_bounds


@dataclass(frozen=True, eq=False)
class MulticlassLinear(Classifier):
    flat: Linear
    """The vectors, one after another, in the same units."""
    classes: int

    @property
    def criterion(self) -> Criterion:  # type: ignore[override]
        return self.flat.criterion

    @cached_property
    def vectors(self) -> list[Linear]:
        rows = self.flat.counts.reshape(self.classes, -1)
        return [replace(self.flat, counts=row) for row in rows]

    def between(self, own: int, other: int) -> Linear:
        """The model that scores above zero where the first class beats the second."""
        return replace(self.flat, counts=self.vectors[own].counts - self.vectors[other].counts)

    def exact_scores(self, features: Features, index: int) -> list[Fraction]:
        return [vector.score(features, index) for vector in self.vectors]

    def scores(self, features: Features) -> Scores:
        flat, floats = self.flat, np.array([vector.floats for vector in self.vectors])
        values = np.asfortranarray((floats[:, 1:] @ features.values.T).T)  # By class is quickest.
        values += floats[:, 0]
        error_bound = 2 * score_error_bounds(floats, features).max()
        unit = flat.weight_unit / features.scale
        unit /= (flat.bias_unit / unit).denominator
        if not (flat.is_whole_on(features) and float(unit) > 2 * error_bound):
            return MulticlassScores(self, features, values, error_bound)
        # Every score is a whole number of units, so rounding to those leaves none in doubt.
        values /= float(unit)
        return MulticlassScores(self, features, np.rint(values, out=values), unit=unit)


class MulticlassScores(Scores):
    """A column of scores for each class. Rows near a tie are settled by their exact scores."""

    def __init__(
        self,
        model: Classifier,
        features: Features,
        counts: Floats,
        error_bound: float = 0.0,
        unit: Fraction = Fraction(1),
    ) -> None:
        """The scores are `counts` times the unit. The error bound is for a difference of two."""
        self._model, self._features, self._counts, self._unit = model, features, counts, unit
        self.criterion, self._error_bound = model.criterion, error_bound
        self._compared: tuple[Ints, Ints, Floats] | None = None

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return self._counts * float(self._unit.numerator) / float(self._unit.denominator)

    def _compare(self, codes: Ints) -> tuple[Ints, Floats]:
        """Each row's best other class, and its margin in units. They are found only once."""
        if self._compared is None or self._compared[0] is not codes:
            self._compared = codes, *self.criterion.compare(self._counts, codes)
        return self._compared[1:]

    @cached_property
    def predicted(self) -> Ints:
        best = self.criterion.best_classes(self._counts)
        for index in self._doubtful(self._compare(best)[1]) if self._error_bound else ():
            scores = self._model.exact_scores(self._features, index)
            best[index] = self.criterion.best_classes(np.array([scores]))[0]
        return best

    def wrong(self, codes: Ints) -> Mask:
        criterion, (others, margins) = self.criterion, self._compare(codes)
        gaps = margins - float(criterion.limit(1) / self._unit)
        wrong = (gaps < 0) | ((gaps == 0) & criterion.tie_is_wrong(codes - others))
        for index in self._doubtful(gaps):
            scores = self._model.exact_scores(self._features, index)
            wrong[index] = criterion.judge(scores, int(codes[index])).standing
        return np.asarray(wrong)

    def _doubtful(self, gaps: Floats) -> list[int]:
        return np.flatnonzero(np.abs(gaps) < self._error_bound).tolist()

    def best_others(self, codes: Ints) -> Ints:
        return self._compare(codes)[0]

    def margins(self, codes: Ints) -> Floats:
        return self._compare(codes)[1] * float(self._unit)

    def tidy(self, indices: slice = slice(None)) -> Floats:
        """Each row's highest score."""
        return without_rounding(self.values[indices].max(axis=1), self._error_bound)
