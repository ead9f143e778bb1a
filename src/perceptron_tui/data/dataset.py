"""Rows of features in classes: what everything else works on."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.data.arrays import class_values, read_arrays
from perceptron_tui.data.classes import Codes, Labels
from perceptron_tui.data.encoding.encoders import Encoding
from perceptron_tui.data.encoding.fields import Field, fields_of
from perceptron_tui.data.encoding.fitting import Encode
from perceptron_tui.data.errors import PerceptronError, check_flag
from perceptron_tui.data.features import Features, Ints
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.transform import Transform, fit_transform


def ids_of(X: Any) -> Callable[[int], str] | None:
    """A DataFrame's index gives its rows' ids."""
    if not hasattr(X, "iloc"):
        return None
    return partial(_id_in, X.index)


def _id_in(ids: Any, row: int) -> str:
    return str(ids[row - 1])


@dataclass(frozen=True, eq=False)
class Dataset:
    """An `index` counts the rows held here from 0; a `row` is the number that users see."""

    name: str
    columns: Features = field(repr=False)
    """The features as the user gave them."""
    features: Features = field(repr=False)
    """The features to train on: `columns` after `transform`."""
    codes: Codes = field(repr=False)
    """Each row's place in `classes`."""
    rows: Ints = field(repr=False)
    classes: tuple[str, ...] = ("-1", "1")
    """The negative, then the positive; or more than two, in sorted order."""
    transform: Transform = field(default=Transform(), repr=False)
    line_of: Callable[[int], int] | None = field(default=None, repr=False)
    """A row's line in its file."""
    id_of: Callable[[int], str] | None = field(default=None, repr=False)
    """A row's cell in the file's id column."""
    notices: tuple[str, ...] = ()
    """What of the file was left out or skipped."""
    encoding: Encoding = field(default=Encoding(), repr=False)
    """How the user's categories, words and gaps became `columns`."""
    class_values: tuple[Any, ...] = field(default=(), repr=False)
    """`classes` as y gave them, if the rows came from arrays."""
    cells_of: Callable[[int], str] | None = field(default=None, repr=False)
    """A row as the user has it, where a pipeline of theirs made `columns`."""
    encoded_from: Encode | None = field(default=None, repr=False)
    """Encodes them afresh, learning from only some rows."""
    filled: Callable[[], "Dataset"] | None = field(default=None, repr=False)
    """Reads the rows again under missing="fill", unless the user chose what becomes of gaps."""

    @staticmethod
    def from_arrays(
        X: ArrayLike,
        y: ArrayLike,
        *,
        feature_names: Sequence[str] | None = None,
        positive: Any = None,
        negative: Any = None,
        classes: str | Sequence[Any] | None = None,
        categories: str | Sequence[Any] | None = None,
        words: str | Sequence[Any] | None = None,
        missing: str = "ask",
    ) -> "Dataset":
        """Copy arrays, lists, a SciPy sparse matrix or a DataFrame, whose index gives the ids.

        Classes, and a DataFrame's text and gaps, are treated as they are in a file.

        >>> Dataset.from_arrays([[0, 0], [1, 1]], ["no", "yes"]).labels.tolist()
        [-1, 1]
        """
        options = DataOptions.of(
            positive=positive,
            negative=negative,
            classes=classes,
            categories=categories,
            words=words,
            missing=missing,
        )
        return Dataset._of_arrays(X, y, feature_names, options)

    @staticmethod
    def _of_arrays(
        X: Any, y: ArrayLike, names: Sequence[str] | None, options: DataOptions
    ) -> "Dataset":
        read, filled = read_arrays(X, y, names, options), None
        if options.missing == "ask" and read.encode and len(read.rows) < len(X):
            filling = replace(options, missing="fill")
            filled = partial(Dataset._of_arrays, copy(X), np.array(y), names, filling)
        return Dataset(
            "arrays",
            columns=read.features,
            features=read.features,
            codes=read.codes,
            rows=read.rows,
            classes=read.split.classes,
            id_of=ids_of(X),
            class_values=class_values(y, read.split.classes),
            notices=tuple(read.notices),
            encoding=read.encoding,
            encoded_from=read.encode,
            filled=filled,
        )

    def __len__(self) -> int:
        return len(self.codes)

    def transformed(self, *, degree: int | None = None, standardize: bool | None = None) -> Self:
        """The same rows with polynomial or standardized features. What is not given stays."""
        degree = self.transform.degree if degree is None else degree
        standardize = self.transform.means is not None if standardize is None else standardize
        check_flag("standardize", standardize)
        transform, features = fit_transform(self.columns, degree, standardize, self.encoding.flags)
        return replace(self, features=features, transform=transform)

    def transformed_like(self, training: "Dataset") -> Self:
        """Held-out rows, scaled by what the training rows alone decided."""
        features = training.transform.apply(self.columns)
        return replace(self, features=features, transform=training.transform)

    @cached_property
    def fields(self) -> Sequence[Field]:
        """The user's own columns. A category or a text stands for several of `columns`."""
        return fields_of(self.encoding, self.columns.names)

    @property
    def column_names(self) -> Sequence[str]:
        """The names of the `fields`."""
        return [encoder.name for encoder in self.encoding.encoders] or self.columns.names

    @property
    def many(self) -> bool:
        """Whether there are more than two classes."""
        return len(self.classes) > 2

    @property
    def negative(self) -> str:
        return self.classes[0]

    @property
    def positive(self) -> str:
        return self.classes[1]

    @cached_property
    def labels(self) -> Labels:
        """+1 or -1 for each row. Like `positive` and `negative`, it is for two classes only."""
        return np.where(self.codes > 0, np.int8(1), np.int8(-1))

    def find(self, row: int) -> int | None:
        """The index of a row, if it is in use."""
        if not (len(self) and 1 <= row <= self.rows[-1]):
            return None
        index = int(np.searchsorted(self.rows, row))
        return index if self.rows[index] == row else None

    def index_of(self, row: int) -> int:
        index = self.find(row)
        if index is None:
            raise PerceptronError(
                f"Row {row} is not in use. The rows run from {self.rows[0]} to {self.rows[-1]}."
            )
        return index
