"""What every model offers, and when a row counts as wrong."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, Mask

Signs = NDArray[np.int8]


def rounding_bound(terms: int, size: Any) -> Any:
    """The most that a float64 sum of products can be off, in any order of summation.

    `size` is at least the sum of the products' magnitudes. The last term covers underflow.
    """
    return (terms + 8) * 2.0**-52 * size + 1e-300


def without_rounding(values: Floats, error_bounds: Any) -> Floats:
    """Cut each value to the places that its error bound leaves sure: 0.3, not 0.300000000004."""
    places = -np.ceil(np.log10(2 * error_bounds + 1e-300))
    scales = 10.0 ** np.clip(places, 0, 22)
    return np.asarray(np.where(places <= 22, np.rint(values * scales) / scales, values) + 0.0)


class Standing(IntEnum):
    """Whether a row is wrong, and in which way."""

    RIGHT = 0
    MISCLASSIFIED = 1
    ON_THE_LINE = 2
    INSIDE_THE_MARGIN = 3

    @classmethod
    def when_wrong(cls, margin: Fraction | int) -> "Standing":
        if margin == 0:
            return cls.ON_THE_LINE
        return cls.MISCLASSIFIED if margin < 0 else cls.INSIDE_THE_MARGIN

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


class Judgement(NamedTuple):
    """The exact verdict on one row."""

    score: Fraction
    """With many classes, this is its own class's score minus that of its best other class."""
    best_other: int
    standing: Standing


class Criterion(NamedTuple):
    """When a row is wrong. In a tie among many classes, the later one acts as the positive one."""

    threshold: Fraction = Fraction(0)
    margin: Fraction = Fraction(0)
    tie: str = "mistake"
    slack: Fraction = Fraction(0)
    """A row that falls short of the margin by no more than this has reached it."""

    def limit(self, label: int) -> Fraction:
        """A row is wrong when label × score is below this."""
        if not (self.margin or self.threshold):  # Adding fractions would slow a small run down.
            return self.margin
        return self.margin - self.slack + label * self.threshold

    def tie_is_wrong(self, label: Any) -> Any:
        """Whether a row exactly at its limit is wrong too. It takes one label or an array."""
        return (self.tie == "mistake") | ((self.tie == "positive") == (label < 0))

    def standing(self, label: int, score: Fraction) -> Standing:
        gap = label * score - self.limit(label)
        if gap > 0 or (gap == 0 and not self.tie_is_wrong(label)):
            return Standing.RIGHT
        return Standing.when_wrong(label * (score - self.threshold))

    def best_classes(self, scores: NDArray[Any]) -> Ints:
        """The class that wins in each row of scores. With few classes, this beats `argmax`."""
        later_wins, last = self.tie == "positive", scores.shape[1] - 1
        ranks = np.arange(last + 1, dtype=np.min_scalar_type(last))[:: 1 if later_wins else -1]
        best = ((scores == scores.max(axis=1, keepdims=True)) * ranks).max(axis=1).astype(np.int64)
        return np.asarray(best if later_wins else last - best)

    def compare(self, scores: NDArray[Any], codes: Any) -> tuple[Ints, NDArray[Any]]:
        """Each row's best other class and its margin over that, from floats or from fractions."""
        rows, others = np.arange(len(scores)), scores.copy("F")
        others[rows, codes] = -np.inf
        best = self.best_classes(others)
        return best, scores[rows, codes] - others.max(axis=1)

    def judge(self, scores: Sequence[Fraction], own: int) -> Judgement:
        """Judge a row of the class `own` by its one score, or by a score for each class."""
        if len(scores) == 1:
            return Judgement(scores[0], 1 - own, self.standing(2 * own - 1, scores[0]))
        (other,), (margin,) = self.compare(np.array([scores]), [own])
        label = 1 if own > other else -1
        return Judgement(margin, int(other), self.standing(label, label * margin))


class Scores:
    """Every row's score, for two classes.

    The scores are floats, which are trusted where they are further than `error_bound` from a
    limit. A model that can do better settles the other rows exactly.
    """

    def __init__(self, values: Floats, criterion: Criterion, error_bound: float = 0.0) -> None:
        self.values, self.criterion, self._error_bound = values, criterion, error_bound
        self._sides: dict[Fraction, Signs] = {}

    def sides(self, cut: Fraction) -> Signs:
        """The exact sign of each row's score minus `cut`: -1, 0 or +1."""
        if cut not in self._sides:
            near = float(cut)
            bound = self._error_bound + rounding_bound(0, abs(near))
            above, below = self.values > near + bound, self.values < near - bound
            sides = above.view(np.int8) - below.view(np.int8)
            if len(doubtful := np.flatnonzero(above == below)):
                sides[doubtful] = self._settle(doubtful, cut)
                self.values[doubtful[sides[doubtful] == 0]] = near
            self._sides[cut] = sides
        return self._sides[cut]

    def _settle(self, indices: Ints, cut: Fraction) -> Any:
        """The signs of the rows that are very near the cut. By default the floats decide."""
        return np.sign(self.values[indices] - float(cut))

    @cached_property
    def predicted(self) -> Ints:
        """The code of each row's predicted class."""
        sides = self.sides(self.criterion.threshold)
        return (sides >= 0 if self.criterion.tie == "positive" else sides > 0).view(np.int8)

    def wrong(self, codes: Ints) -> Mask:
        """Which rows the rule would update on."""
        wrong = np.zeros(len(codes), bool)
        for code, label in enumerate((-1, 1)):
            sides = self.sides(label * self.criterion.limit(label))
            short = sides != label if self.criterion.tie_is_wrong(label) else sides == -label
            wrong |= short & (codes == code)
        return wrong

    def margins(self, codes: Ints) -> Floats:
        """How far each row is on its own class's side."""
        return np.asarray((self.values - float(self.criterion.threshold)) * (2 * codes - 1))

    def best_others(self, codes: Ints) -> Ints:
        """The class that scores highest, apart from each row's own."""
        return 1 - codes

    def tidy(self, indices: slice = slice(None)) -> Floats:
        """The scores without the digits that are only rounding."""
        return without_rounding(self.values[indices], self._error_bound)


class Classifier(ABC):
    criterion: Criterion

    @abstractmethod
    def scores(self, features: Features) -> Scores: ...

    @abstractmethod
    def exact_scores(self, features: Features, index: int) -> list[Fraction]:
        """One row's only score, or its score for each of many classes."""

    def judge(self, dataset: Dataset, index: int) -> Judgement:
        scores = self.exact_scores(dataset.features, index)
        return self.criterion.judge(scores, int(dataset.codes[index]))

    def preparing(self, features: Features) -> Iterator[float]:
        """Do any slow work ahead of `scores`. It yields the share done, and can be abandoned."""
        return iter(())

    def errors(self, dataset: Dataset) -> int:
        """How many rows are predicted to be of another class."""
        return int(np.count_nonzero(self.scores(dataset.features).predicted != dataset.codes))
