"""Which classes a model takes for which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.data.features import Ints


@dataclass(frozen=True, eq=False)
class Confusion:
    """
    >>> found = Confusion.of([0, 0, 1], [0, 0, 0], ["no", "yes"])
    >>> found.counts.tolist(), found.recall, found.never_predicted
    ([[2, 0], [1, 0]], [1.0, 0.0], ['yes'])
    """

    counts: Ints
    """A row for each true class, and a column for each predicted one."""
    classes: tuple[str, ...]

    @staticmethod
    def of(codes: ArrayLike, predicted: ArrayLike, classes: Sequence[str]) -> "Confusion":
        """From each row's true and predicted places in `classes`."""
        size = len(classes)
        cells = np.asarray(codes, np.int64) * size + np.asarray(predicted, np.int64)
        counts = np.bincount(cells, minlength=size * size).reshape(size, size)
        return Confusion(counts, tuple(classes))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def wrong(self) -> int:
        return self.rows - int(self.counts.trace())

    @property
    def precision(self) -> list[float | None]:
        """For each class, the share of its predictions that are right. None if there are none."""
        return self._right_among(self.counts.sum(axis=0))

    @property
    def recall(self) -> list[float | None]:
        """For each class, the share of its rows that are found. None if it has no row."""
        return self._right_among(self.counts.sum(axis=1))

    @property
    def largest(self) -> int:
        """The code of the class with the most rows."""
        return int(self.counts.sum(axis=1).argmax())

    def wrong_by_guessing(self, code: int) -> int:
        """How many mistakes it makes to give every row this class."""
        return self.rows - int(self.counts[code].sum())

    @property
    def never_predicted(self) -> list[str]:
        """The classes that have rows, and are given to none."""
        missed = self.counts.any(axis=1) & ~self.counts.any(axis=0)
        return [self.classes[code] for code in np.flatnonzero(missed)]

    def _right_among(self, totals: Ints) -> list[float | None]:
        pairs = zip(self.counts.diagonal().tolist(), totals.tolist(), strict=True)
        return [right / total if total else None for right, total in pairs]
