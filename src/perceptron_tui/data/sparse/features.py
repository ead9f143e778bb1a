"""Features that store only the cells that are not zero."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features, Floats, Ints, Mask, Matrix, slices, to_integers
from perceptron_tui.data.limits import MAX_CELLS


class SparseFeatures(Features):
    """`values` and `integers` are SciPy's compressed rows, with no zero stored."""

    values: Any
    integers: Any
    is_sparse = True

    @staticmethod
    def from_values(values: Any, names: Sequence[str], decimal: bool = True) -> Features:
        from scipy.sparse import csr_array

        values = csr_array(values, dtype=np.float64)
        values.sum_duplicates()
        values.eliminate_zeros()
        values.indices = values.indices.astype(np.int32, copy=False)
        values.indptr = values.indptr.astype(np.int32, copy=False)
        largest = np.zeros(values.shape[1])
        for part in slices(values.nnz, 1, 1 << 20):
            np.maximum.at(largest, values.indices[part], np.abs(values.data[part]))
        whole, scale = (
            to_integers(values.data[:, None], float(largest.max())) if decimal else (None, 1)
        )
        integers = None if whole is None else _like(values, whole[:, 0])
        return SparseFeatures(values, names, largest, integers, scale)

    def rows(self, indices: Ints | slice = slice(None)) -> Floats:
        return self._dense(self.values[indices])

    def stored_rows(self, indices: Ints | slice = slice(None)) -> Floats:
        return self._dense(self.stored[indices]).astype(np.float64)

    def _dense(self, rows: Any) -> Floats:
        if rows.shape[0] * self.count > MAX_CELLS:
            raise PerceptronError(
                f"This needs all {rows.shape[0] * self.count:,} cells written out, zeros too, and "
                f"the limit is {MAX_CELLS:,}. Use fewer rows or features."
            )
        return np.asarray(rows.toarray())

    def row(self, index: int) -> Floats:
        row, (columns, values) = np.zeros(self.count), self.cells(index)
        row[columns] = values
        return row

    def column(self, column: int) -> Floats:
        return np.asarray(self.values[:, [column]].toarray().ravel())

    def cells(self, index: int) -> tuple[Ints, Floats]:
        return _cells_of(self.values, index)

    def stored_cells(self, index: int) -> tuple[Ints, Matrix]:
        return _cells_of(self.stored, index)

    def stored_times(self, weights: Floats) -> Floats:
        return np.asarray(self.stored @ weights)

    @cached_property
    def terms(self) -> int:
        return int(np.diff(self.values.indptr).max(initial=1))

    @cached_property
    def _heaviest_row(self) -> float:
        return float(self._row_sums(np.abs(self.values.data)).max(initial=0)) * (1 + 1e-9)

    def _row_sums(self, cells: Any) -> Floats:
        return np.asarray(_like(self.values, cells).sum(axis=1))

    def reach(self, sizes: Floats) -> Any:
        return sizes.max(axis=-1, initial=0) * self._heaviest_row

    def products(self, other: Features, stored: bool = False) -> Floats:
        mine: Any = self.stored if stored else self.values
        theirs = other.stored if stored else other.values
        if not other.is_sparse:
            return np.asarray(mine @ theirs.T.astype(np.float64))
        return np.asarray((theirs @ mine.T.astype(np.float64)).toarray().T)

    def alike(self, columns: Ints) -> tuple[Ints, Ints]:
        # Only the rows with nothing in these columns are grouped; the others are few.
        filled = np.diff(self.values[:, columns].indptr) > 0
        keys = np.where(filled, np.arange(len(self)), -1)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        return firsts, groups

    @cached_property
    def squared_lengths(self) -> Floats:
        return self._row_sums(self.values.data**2)

    def _exact_squared_length(self, rows: Mask) -> int:
        close = self.integers[np.flatnonzero(rows)]
        squares = close.data.astype(np.int64).astype(object) ** 2
        return int(np.add.reduceat(squares, close.indptr[:-1]).max())

    def constant_name(self) -> str | None:
        full = np.flatnonzero(np.bincount(self.values.indices) == len(self)).tolist()
        return next((self.names[c] for c in full if not np.ptp(self.column(c))), None)

    def first_not_binary(self) -> str | None:
        other = self.values.indices[self.values.data != 1]
        return self.names[other.min()] if len(other) else None

    def variance(self) -> float:
        cells, stored = max(1, len(self) * self.count), self.values.data
        return float(stored @ stored / cells - (stored.sum() / cells) ** 2)

    def as_floats(self) -> Self:
        return replace(self, integers=None, scale=1)

    def with_rows(self, rows: Floats) -> Features:
        from scipy.sparse import csr_array, vstack

        return self.from_values(vstack([self.values, csr_array(rows)]), self.names)

    def with_cells(self, changes: Mapping[tuple[int, int], float]) -> Features:
        with warnings.catch_warnings(action="ignore"):  # SciPy warns that a new cell is slow.
            return super().with_cells(changes)


def _like(matrix: Any, cells: Any) -> Any:
    """Other numbers in the same places."""
    return type(matrix)((cells, matrix.indices, matrix.indptr), matrix.shape)


def _cells_of(matrix: Any, index: int) -> tuple[Ints, Any]:
    part = slice(matrix.indptr[index], matrix.indptr[index + 1])
    return matrix.indices[part], matrix.data[part]


def features_from(values: Any, names: Sequence[str], decimal: bool = True) -> Features:
    """From an array or a SciPy matrix, which becomes the features' own."""
    kind = Features if isinstance(values, np.ndarray) else SparseFeatures
    return kind.from_values(values, names, decimal)
