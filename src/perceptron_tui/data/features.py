"""A matrix of features, and its exact form in whole numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Matrix = NDArray[np.floating[Any]]

EXACT_RANGE = 2**53
"""float64 holds every whole number below this."""

# A decimal of up to 15 digits can be recovered from its float; 10**22 is the last exact power.
_RECOVERABLE = 1e15
_MOST_PLACES = 22
_CACHE_CELLS = 1 << 16


@dataclass(frozen=True, eq=False)
class Features:
    """`values` are the user's numbers. `integers / scale`, if there are any, is them exactly."""

    values: Floats
    names: Sequence[str]
    largest: Floats
    """No magnitude in a column is larger than this."""
    integers: Matrix | None = None
    scale: int = 1
    is_sparse: ClassVar[bool] = False

    @staticmethod
    def from_values(values: Any, names: Sequence[str], decimal: bool = True) -> "Features":
        """With `decimal`, a value means the short decimal that it is the nearest float to."""
        largest = largest_by_column(values)
        integers, scale = to_integers(values, float(largest.max())) if decimal else (None, 1)
        # The loop needs its matrix in one piece. Beside `integers`, a view of a table will do.
        values = np.ascontiguousarray(values) if integers is None else values
        return Features(values, tuple(names), largest, integers, scale)

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def stored(self) -> Matrix:
        """The numbers that training uses: each is exactly `scale` times the feature."""
        return self.values if self.integers is None else self.integers

    def weight_name(self, column: int) -> str:
        """The feature's own name, if it has one."""
        return re.sub(r"^x(?=\d+$)", "w", self.names[column])

    def rows(self, indices: Ints | slice = slice(None)) -> Floats:
        return self.values[indices]

    def stored_rows(self, indices: Ints | slice = slice(None)) -> Floats:
        return self.stored[indices].astype(np.float64)

    @cached_property
    def centred(self) -> tuple[Floats, Floats, Floats]:
        """The mean row, the rows less that, and their squared lengths: distances lose no digits."""
        centre = self.rows().mean(axis=0)
        rows = self.rows() - centre
        return centre, rows, np.einsum("ij,ij->i", rows, rows)

    def row(self, index: int) -> Floats:
        return np.asarray(self.values[index])

    def column(self, column: int) -> Floats:
        return self.values[:, column].copy()

    def times(self, weights: Floats) -> Floats:
        """Each row's product with the weights."""
        return self.values @ weights

    def stored_times(self, weights: Floats) -> Floats:
        """The same for the stored numbers, in float64."""
        products = np.empty((len(self), *weights.shape[1:]))
        for part in slices(len(self), self.count):
            products[part] = self.stored[part] @ weights
        return products

    def cells(self, index: int) -> tuple[Ints, Floats]:
        """A row's columns that are not zero, and their values."""
        columns = np.flatnonzero(self.values[index])
        return columns, self.values[index, columns]

    def stored_cells(self, index: int) -> tuple[Ints, Matrix]:
        columns = np.flatnonzero(self.stored[index])
        return columns, self.stored[index, columns]

    def used_columns(self) -> Ints:
        return np.flatnonzero(self.largest)

    @property
    def size(self) -> int:
        """How many cells are stored."""
        return int(self.values.size)

    @property
    def terms(self) -> int:
        """The most products in a row's score."""
        return self.count

    def reach(self, sizes: Floats) -> Any:
        """For weights of these magnitudes, no row's Σ |weight × value| is larger than this."""
        return sizes @ self.largest

    def products(self, other: "Features", stored: bool = False) -> Floats:
        """Each row's product with each of the other's."""
        if other.is_sparse:
            return other.products(self, stored).T
        if stored:
            return self.stored_rows() @ other.stored_rows().T
        return self.rows() @ other.rows().T

    def alike(self, columns: Ints) -> tuple[Ints, Ints]:
        """Groups of rows that agree in these columns: one row of each, and each row's group."""
        _, firsts, groups = np.unique(
            self.stored[:, columns], return_index=True, return_inverse=True, axis=0
        )
        return firsts, groups.ravel()

    def exact(self, index: int, column: int) -> Fraction:
        return Fraction(float(self.stored[index, column])) / self.scale

    def exact_row(self, index: int) -> list[Fraction]:
        row = [Fraction(0)] * self.count
        columns, values = self.stored_cells(index)
        for column, value in zip(columns.tolist(), values.tolist(), strict=True):
            row[column] = Fraction(value) / self.scale
        return row

    @cached_property
    def squared_lengths(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.values, self.values))

    @cached_property
    def squared_radius(self) -> Fraction:
        """The largest ‖x‖², exactly where the features are exact."""
        longest = float(self.squared_lengths.max(initial=0))
        if self.integers is None or not longest:
            return Fraction(longest)
        # Rounding may have put the longest row a little behind, by far less than this.
        near = self.squared_lengths >= longest * (1 - 1e-9)
        return Fraction(self._exact_squared_length(near), self.scale**2)

    def _exact_squared_length(self, rows: Mask) -> int:
        """Of the longest of these rows, as stored."""
        close: NDArray[Any] = self.stored[rows].astype(np.int64)
        if self.squared_lengths.max() * self.scale**2 >= 2**62:
            close = np.unique(close, axis=0).astype(object)
        return int((close * close).sum(axis=1).max())

    def constant_name(self) -> str | None:
        """The first feature that has one value in every row, other than 0."""
        first = self.row(0)
        alike = np.flatnonzero((self.rows(slice(100)) == first).all(axis=0) & (first != 0)).tolist()
        return next((self.names[c] for c in alike if (self.column(c) == first[c]).all()), None)

    def first_not_binary(self) -> str | None:
        other = ((self.values != 0) & (self.values != 1)).any(axis=0)
        return self.names[other.argmax()] if other.any() else None

    def variance(self) -> float:
        """Of all the cells together."""
        return float(self.values.var()) if len(self) else 0.0

    def as_floats(self) -> Self:
        return replace(self, values=np.ascontiguousarray(self.values), integers=None, scale=1)

    def take(self, indices: Ints | slice) -> Self:
        integers = None if self.integers is None else self.integers[indices]
        return replace(self, values=self.values[indices], integers=integers)

    def select(self, columns: Ints) -> "Features":
        integers = None if self.integers is None else self.integers[:, columns]
        names = tuple(self.names[column] for column in columns.tolist())
        values, largest = self.values[:, columns], self.largest[columns]
        return replace(self, values=values, names=names, largest=largest, integers=integers)

    def with_cells(self, changes: Mapping[tuple[int, int], float]) -> "Features":
        values = self.values.copy()
        if changes:
            indices, columns = zip(*changes, strict=True)
            values[indices, columns] = list(changes.values())
        return self.from_values(values, self.names)

    def with_rows(self, rows: Floats) -> "Features":
        return Features.from_values(np.vstack([self.values, rows]), self.names)


def slices(rows: int, columns: int, cells: int = _CACHE_CELLS) -> Iterator[slice]:
    """Runs of rows small enough that temporary arrays stay in the processor's cache."""
    height = max(1, cells // max(1, columns))
    return (slice(start, min(rows, start + height)) for start in range(0, rows, height))


def largest_by_column(values: Floats) -> Floats:
    rows, columns = values.shape
    # NumPy reduces long rows far quicker than short ones, so fold many rows into one.
    fold = max(1, 512 // columns)
    body = rows - rows % fold
    found = np.zeros(fold * columns)
    for part in slices(body // fold, fold * columns):
        sizes = np.abs(values[part.start * fold : part.stop * fold], order="C")
        np.maximum(found, sizes.reshape(-1, fold * columns).max(axis=0), out=found)
    return np.asarray(np.vstack([found.reshape(fold, columns), np.abs(values[body:])]).max(axis=0))


def to_integers(values: Floats, largest: float) -> tuple[Matrix | None, int]:
    """Scale by the least power of ten that makes every value whole, if there is one."""
    parts = list(slices(*values.shape))
    for places in range(_MOST_PLACES + 1):
        scale = 10.0**places
        if not largest * scale < _RECOVERABLE:
            break
        # Half the bytes make the loop quicker, and float32 is exact on small whole numbers.
        whole = np.empty(values.shape, np.float32 if largest * scale < 2**24 else np.float64)
        for place, part in enumerate(parts):
            given = np.ascontiguousarray(values[part])
            rounded = given * scale
            whole[part] = np.rint(rounded, out=rounded)
            rounded /= scale
            if not np.array_equal(rounded, given):
                parts.insert(0, parts.pop(place))  # It is the likeliest to fail again.
                break
        else:
            return whole, 10**places
    return None, 1
