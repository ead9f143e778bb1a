"""A matrix of features, dense or sparse, and its exact form in whole numbers."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.limits import MAX_FEATURES, check_cells

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Matrix = NDArray[np.floating[Any]]

EXACT_RANGE = 2**53
"""float64 holds every whole number below this."""

# A decimal of up to 15 digits can be recovered from its float; 10**22 is the last exact power.
_RECOVERABLE = 1e15
_MOST_PLACES = 22
_LEAST_SPARSE_CELLS = 1_000_000  # Fewer than this do not repay importing SciPy.


def is_worth_it(rows: int, width: int, stored: int) -> bool:
    """Whether to store only the cells that are not zero."""
    return width > MAX_FEATURES or rows * width > max(_LEAST_SPARSE_CELLS, 3 * stored)


@dataclass(frozen=True)
class IndexedNames(Sequence[str]):
    """The names x1, x2 and so on, each made when it is asked for.

    >>> IndexedNames(10**7)[-1], IndexedNames(5, first=0).index("x3")
    ('x10000000', 3)
    """

    length: int
    first: int = 1

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        found = range(self.first, self.first + self.length)[index]
        return tuple(f"x{n}" for n in found) if isinstance(found, range) else f"x{found}"

    def __contains__(self, name: object) -> bool:
        found = re.fullmatch("x(0|[1-9][0-9]{0,10})", str(name))
        return found is not None and 0 <= int(found[1]) - self.first < self.length

    def index(self, name: Any, *_: Any, **__: Any) -> int:
        if name not in self:
            raise ValueError(f"{name!r} is not a feature")
        return int(name[1:]) - self.first


@dataclass(frozen=True, eq=False)
class Features:
    """`values` are the user's numbers. If they are short decimals, they equal `integers / scale`.

    Both are NumPy arrays, or both are SciPy's compressed rows with no zero stored.
    """

    values: Any
    names: Sequence[str]
    largest: Floats
    """No magnitude in a column is larger than this."""
    integers: Any = None
    scale: int = 1

    @staticmethod
    def from_values(values: Any, names: Sequence[str], decimal: bool = True) -> "Features":
        """With `decimal`, a value means the short decimal that it is the nearest float to."""
        if isinstance(values, np.ndarray):
            values = np.ascontiguousarray(values)
            largest = largest_by_column(values)
        else:
            from scipy.sparse import csr_array

            values = csr_array(values, dtype=np.float64)
            values.sum_duplicates()
            values.eliminate_zeros()
            values.indices = values.indices.astype(np.int32, copy=False)
            values.indptr = values.indptr.astype(np.int32, copy=False)
            largest = np.zeros(values.shape[1])
            np.maximum.at(largest, values.indices, np.abs(values.data))
        integers, scale = _to_integers(values, float(largest.max())) if decimal else (None, 1)
        return Features(values, names, largest, integers, scale)

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def size(self) -> int:
        """How many cells are stored."""
        return int(self.values.size)

    @property
    def stored(self) -> Any:
        """The numbers that training uses: each is exactly `scale` times the feature."""
        return self.values if self.integers is None else self.integers

    def weight_name(self, column: int) -> str:
        """The feature's own name, if it has one that cannot be mistaken for the bias."""
        name = self.names[column]
        return f"w({name})" if name in ("b", "bias") else re.sub(r"^x(?=\d+$)", "w", name)

    def rows(self, indices: Ints | slice = slice(None)) -> Floats:
        return _dense(self.values[indices])

    def stored_rows(self, indices: Ints | slice = slice(None)) -> Floats:
        return _dense(self.stored[indices]).astype(np.float64)

    def row(self, index: int) -> Floats:
        row, (columns, values) = np.zeros(self.count), self.cells(index)
        row[columns] = values
        return row

    def column(self, column: int) -> Floats:
        return _dense(self.values[:, [column]]).ravel()

    def cells(self, index: int) -> tuple[Ints, Floats]:
        """A row's columns that are not zero, and their values."""
        return _nonzero(self.values, index)

    def stored_cells(self, index: int) -> tuple[Ints, Matrix]:
        return _nonzero(self.stored, index)

    def exact(self, index: int, column: int) -> Fraction:
        return Fraction(float(self.stored[index, column])) / self.scale

    def exact_row(self, index: int) -> list[Fraction]:
        row = [Fraction(0)] * self.count
        columns, values = self.stored_cells(index)
        for column, value in zip(columns.tolist(), values.tolist(), strict=True):
            row[column] = Fraction(value) / self.scale
        return row

    def times(self, weights: Floats) -> Floats:
        """Each row's product with the weights."""
        return np.asarray(self.values @ weights)

    def stored_times(self, weights: Floats) -> Floats:
        """The same for the stored numbers, in float64."""
        if self.is_sparse:
            return np.asarray(self.stored @ weights)
        products = np.empty((len(self), *weights.shape[1:]))
        for part in slices(len(self), self.count):
            products[part] = self.stored[part] @ weights
        return products

    def products(self, other: "Features", stored: bool = False) -> Floats:
        """Each row's product with each of the other's."""
        mine, theirs = (self.stored, other.stored) if stored else (self.values, other.values)
        # SciPy converts the matrix on the right, and this one usually has the fewer rows.
        return np.ascontiguousarray(_dense(theirs @ mine.T.astype(np.float64)).T)

    def used_columns(self) -> Ints:
        return np.flatnonzero(self.largest)

    @cached_property
    def terms(self) -> int:
        """The largest number of products that are added up in a row's score."""
        return int(np.diff(self.values.indptr).max(initial=1)) if self.is_sparse else self.count

    def reach(self, sizes: Floats) -> Any:
        """For weights of these magnitudes, no row's Σ |weight × value| is larger than this."""
        if self.is_sparse:
            return sizes.max(axis=-1, initial=0) * self._heaviest_row
        return sizes @ self.largest

    @cached_property
    def _heaviest_row(self) -> float:
        return float(abs(self.values).sum(axis=1).max(initial=0)) * (1 + 1e-9)

    def alike(self, columns: Ints) -> tuple[Ints, Ints]:
        """Groups of rows that agree in these columns: one row of each, and each row's group."""
        keys = self.stored[:, columns]
        if self.is_sparse:  # Only the rows with nothing in them are grouped; the others are few.
            keys = np.where(np.diff(keys.indptr) > 0, np.arange(len(self)), -1)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True, axis=0)
        return firsts, groups.ravel()

    @cached_property
    def centred(self) -> tuple[Floats, Floats, Floats]:
        """The mean row, the rows minus it, and their squared lengths, for accurate distances."""
        centre = self.rows().mean(axis=0)
        rows = self.rows() - centre
        return centre, rows, np.einsum("ij,ij->i", rows, rows)

    @cached_property
    def squared_lengths(self) -> Floats:
        if self.is_sparse:
            return np.asarray(self.values.power(2).sum(axis=1))
        return np.asarray(np.einsum("ij,ij->i", self.values, self.values))

    @cached_property
    def squared_radius(self) -> Fraction:
        """The largest ‖x‖², exactly where the features are exact."""
        longest = float(self.squared_lengths.max(initial=0))
        if self.integers is None or not longest:
            return Fraction(longest)
        # Rounding may have put the longest row a little behind, by far less than this.
        near = self.integers[np.flatnonzero(self.squared_lengths >= longest * (1 - 1e-9))]
        cells = (near.data if self.is_sparse else near.ravel()).astype(np.int64)
        if longest * self.scale**2 >= 2**62:
            cells = cells.astype(object)
        starts = near.indptr[:-1] if self.is_sparse else np.arange(0, near.size, self.count)
        return Fraction(int(np.add.reduceat(cells * cells, starts).max()), self.scale**2)

    def row_hashes(self) -> Ints:
        """A number for each row. Equal rows get equal numbers, whether dense or sparse."""
        factors = np.random.default_rng(0).integers(1, 2**63, self.count, np.uint64) * 2 + 1
        hashes = np.empty(len(self), np.uint64)
        for part in slices(len(self), self.terms):
            rows = self.values[part]
            bits = ((rows.data if self.is_sparse else rows) + 0.0).view(np.uint64)
            bits ^= bits >> np.uint64(32)
            if self.is_sparse:
                bits = type(rows)((bits, rows.indices, rows.indptr), rows.shape)
            hashes[part] = bits @ factors
        return hashes

    def constant_name(self) -> str | None:
        """The first feature that has one value in every row, other than 0."""
        columns, values = self.cells(0)
        alike = (_dense(self.values[:100][:, columns]) == values).all(axis=0)
        return next((self.names[c] for c in columns[alike] if not np.ptp(self.column(c))), None)

    def first_not_binary(self) -> str | None:
        others = np.flatnonzero(((self.values != 0) != (self.values == 1)).sum(axis=0))
        return self.names[others[0]] if len(others) else None

    def variance(self) -> float:
        """The variance of all the cells together."""
        if not self.is_sparse:
            return float(self.values.var()) if len(self) else 0.0
        cells, stored = max(1, len(self) * self.count), self.values.data
        return float(stored @ stored / cells - (stored.sum() / cells) ** 2)

    def as_floats(self) -> "Features":
        return replace(self, integers=None, scale=1)

    def take(self, indices: Ints | slice) -> "Features":
        integers = None if self.integers is None else self.integers[indices]
        return replace(self, values=self.values[indices], integers=integers)

    def select(self, columns: Ints) -> "Features":
        integers = None if self.integers is None else self.integers[:, columns]
        names = tuple(self.names[column] for column in columns.tolist())
        values, largest = self.values[:, columns], self.largest[columns]
        return replace(self, values=values, names=names, largest=largest, integers=integers)

    def edited(self, cells: Mapping[tuple[int, int], float], new_rows: int) -> "Features":
        """A copy with `new_rows` rows of zeros added at the end, and then these cells set."""
        if self.is_sparse:
            values = self.values.copy()
            values.resize((len(self) + new_rows, self.count))
        else:
            values = np.vstack([self.values, np.zeros((new_rows, self.count))])
        with warnings.catch_warnings(action="ignore"):  # SciPy warns that a new cell is slow.
            values[tuple(zip(*cells, strict=True))] = list(cells.values())
        return Features.from_values(values, self.names)


def stored_in(matrix: Any) -> Any:
    """The cells that a dense or sparse matrix stores, as one flat array."""
    return matrix.ravel("K") if isinstance(matrix, np.ndarray) else matrix.data


def _dense(rows: Any) -> Floats:
    if isinstance(rows, np.ndarray):
        return rows
    check_cells("The table, written out with its zeros", rows.shape[0] * rows.shape[1])
    return np.asarray(rows.toarray())


def _nonzero(matrix: Any, index: int) -> tuple[Ints, Any]:
    if isinstance(matrix, np.ndarray):
        columns = np.flatnonzero(matrix[index])
        return columns, matrix[index, columns]
    part = slice(matrix.indptr[index], matrix.indptr[index + 1])
    return matrix.indices[part], matrix.data[part]


def slices(rows: int, columns: int, cells: int = 2**16) -> Iterator[slice]:
    """Runs of rows small enough that temporary arrays stay in the processor's cache."""
    height = max(1, cells // max(1, columns))
    return (slice(start, min(rows, start + height)) for start in range(0, rows, height))


def largest_by_column(values: Floats) -> Floats:
    """The largest magnitude in each column, found without a copy of the whole matrix."""
    largest = np.zeros(values.shape[1])
    for part in slices(*values.shape):
        # Over narrow rows, NumPy is many times as quick if each column lies together in memory.
        sizes = np.abs(values[part], order="F" if len(largest) < 64 else "C")
        np.maximum(largest, sizes.max(axis=0), out=largest)
    return largest


def _to_integers(matrix: Any, largest: float) -> tuple[Any, int]:
    """Scale by the least power of ten that makes every value whole, if there is one."""
    cells = stored_in(matrix)
    parts = list(slices(len(cells), 1))
    for places in range(_MOST_PLACES + 1):
        scale = 10.0**places
        if not largest * scale < _RECOVERABLE:
            break
        # Half the bytes make training quicker, and float32 is exact on small whole numbers.
        whole = np.empty(len(cells), np.float32 if largest * scale < 2**24 else np.float64)
        for index, part in enumerate(parts):
            rounded = cells[part] * scale
            whole[part] = np.rint(rounded, out=rounded)
            if not np.array_equal(np.divide(rounded, scale, out=rounded), cells[part]):
                parts.insert(0, parts.pop(index))  # It is the likeliest to fail again.
                break
        else:
            if isinstance(matrix, np.ndarray):
                return whole.reshape(matrix.shape), 10**places
            return type(matrix)((whole, matrix.indices, matrix.indptr), matrix.shape), 10**places
    return None, 1
