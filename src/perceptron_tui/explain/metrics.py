"""How good a model is: its confusion matrix, and how it compares with guessing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.data.features import Ints
from perceptron_tui.text import clipped, counted, listed


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion matrix: which classes a model takes for which.

    >>> found = Confusion.of([0, 0, 1], [0, 0, 0], ["no", "yes"])
    >>> found.counts.tolist(), found.recall
    ([[2, 0], [1, 0]], [1.0, 0.0])
    """

    counts: Ints
    """A row for each true class, and a column for each predicted one."""
    classes: tuple[str, ...]

    @staticmethod
    def of(codes: ArrayLike, predicted: ArrayLike, classes: Sequence[str]) -> "Confusion":
        """From each row's true and predicted indices in `classes`."""
        size = len(classes)
        cells = np.asarray(codes, np.int64) * size + np.asarray(predicted, np.int64)
        counts = np.bincount(cells, minlength=size * size).reshape(size, size)
        return Confusion(counts, tuple(classes))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def wrong(self) -> int:
        return int(self.counts.sum() - self.counts.trace())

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
        return int(self.counts.sum() - self.counts[code].sum())

    def _right_among(self, totals: Ints) -> list[float | None]:
        pairs = zip(self.counts.diagonal().tolist(), totals.tolist(), strict=True)
        return [right / total if total else None for right, total in pairs]


def against_guessing(
    training: Confusion, test: Confusion | None = None, balanced: bool = False
) -> str:
    """Compare a model with always guessing the largest training class.

    If there are test rows, only they are counted, since a model can learn its training rows by
    heart. A `balanced` model accepts more mistakes to find the smallest class, so we say that.

    >>> against_guessing(Confusion.of([0, 0, 1], [0, 1, 1], ["no", "yes"]))
    'On the training rows the model is no better than always guessing no: 1 mistake against 1.'
    """
    confusion = test or training
    where = f"On the {'test' if test else 'training'} rows"
    ours, guessed = confusion.wrong, confusion.wrong_by_guessing(training.largest)
    guessing = f"always guessing {clipped(confusion.classes[training.largest], 20)}"
    sizes = confusion.counts.sum(axis=1)
    if balanced:
        smallest = int(np.where(sizes, sizes, np.inf).argmin())
        cost = f"at the cost of {counted(ours, 'mistake')}; {guessing} makes {guessed:,}"
        return f"{where} the model {_finds(confusion, smallest)}, {cost}."
    verdict = "better" if ours < guessed else "no better" if ours == guessed else "worse"
    # A handful of rows in hundreds must not read as a success.
    if 0.9 * guessed < ours < guessed:
        verdict = "barely better"
    mistakes = f"{counted(ours, 'mistake')} against {guessed:,}"
    text = f"{where} the model is {verdict} than {guessing}: {mistakes}."
    never = np.flatnonzero((sizes > 0) & ~confusion.counts.any(axis=0)).tolist()
    if never:
        names = listed((clipped(confusion.classes[code], 20) for code in never), len(never), 3)
        text += f" It never predicts {names}."
    code = neglected_class(confusion)
    return text if code is None or code in never else f"{text} It {_finds(confusion, code)}."


def _finds(confusion: Confusion, code: int) -> str:
    found, rows = confusion.counts[code, code], counted(confusion.counts[code].sum(), "row")
    return f"finds {found:,} of the {rows} of {clipped(confusion.classes[code], 20)}"


def neglected_class(confusion: Confusion) -> int | None:
    """The rare class with the lowest recall, if that is below a half.

    A class is rare if it has under half as many rows as the largest.
    """
    sizes = confusion.counts.sum(axis=1)
    recall = confusion.counts.diagonal() / np.maximum(1, sizes)
    recall[(sizes == 0) | (2 * sizes >= sizes.max())] = 1
    return int(recall.argmin()) if recall.min() < 0.5 else None
