"""What every classifier offers, and when a row is wrong."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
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


class Criterion(NamedTuple):
    """When a row is wrong. Every part of the product asks this."""

    threshold: Fraction = Fraction(0)
    margin: Fraction = Fraction(0)
    tie: str = "mistake"
    slack: Fraction = Fraction(0)
    """A margin this close below the margin has reached it."""

    def limit(self, label: int) -> Fraction:
        """A row is wrong when label × score is below this."""
        if not (self.margin or self.threshold):  # Sums of fractions would show in a small run.
            return self.margin
        return self.margin - self.slack + (self.threshold if label > 0 else -self.threshold)

    def tie_is_wrong(self, label: int) -> bool:
        """Whether a row exactly at its limit is wrong too."""
        return self.tie == "mistake" or (self.tie == "positive") == (label < 0)

    def label_against(self, own: Any, best_other: Any) -> Any:
        """Of two classes among many, the later one acts as the positive one in a tie."""
        return 2 * (own > best_other) - 1

    def standing(self, label: int, score: Fraction) -> Standing:
        gap, margin = label * score - self.limit(label), label * (score - self.threshold)
        if gap > 0 or (gap == 0 and not self.tie_is_wrong(label)):
            return Standing.RIGHT
        return Standing.when_wrong(margin)


class Judgement(NamedTuple):
    """One row, exactly."""

    score: Fraction
    """With many classes, its own class's score less its best other class's."""
    best_other: int
    standing: Standing


class Scores(ABC):
    """Every row's score: as floats to show, and compared exactly to decide."""

    values: Floats
    """With many classes, a column for each."""
    criterion: Criterion

    @cached_property
    def predicted(self) -> Ints:
        """Class codes."""
        sides = self.sides(self.criterion.threshold)
        return (sides >= 0 if self.criterion.tie == "positive" else sides > 0).view(np.int8)

    def wrong(self, codes: Ints) -> Mask:
        """The rows that the rule would update on."""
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
        """The class that scores highest but for each row's own."""
        return 1 - codes

    def tidy(self, indices: slice = slice(None)) -> Floats:
        """The scores without the digits that are only rounding. Of many classes, the highest."""
        return self.values[indices]

    @abstractmethod
    def sides(self, cut: Fraction) -> Signs:
        """For each row -1, 0 or +1: the exact sign of its score minus `cut`. For two classes."""


class Classifier(ABC):
    criterion: Criterion

    @abstractmethod
    def scores(self, features: Features) -> Scores: ...

    @abstractmethod
    def judge(self, dataset: Dataset, index: int) -> Judgement: ...

    def preparing(self, features: Features) -> Iterator[float]:
        """Slow work ahead of `scores`. It yields the share done, and can be dropped."""
        return iter(())

    def errors(self, dataset: Dataset) -> int:
        """How many rows are predicted to be of another class."""
        return int(np.count_nonzero(self.scores(dataset.features).predicted != dataset.codes))

    def _of_two(self, dataset: Dataset, index: int, score: Fraction) -> Judgement:
        code = int(dataset.codes[index])
        return Judgement(score, 1 - code, self.criterion.standing(2 * code - 1, score))


def without_rounding(values: Floats, error_bounds: Any) -> Floats:
    """Cut each value to the places that its error bound leaves sure: 0.3, not 0.300000000004."""
    places = -np.ceil(np.log10(2 * error_bounds))
    scales = 10.0 ** np.clip(places, 0, 22)
    return np.asarray(np.where(places <= 22, np.rint(values * scales) / scales, values) + 0.0)
