"""A table of a label and many features, most of them zero."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.data.limits import MAX_CELLS, MAX_FEATURES, check_shape
from perceptron_tui.data.table import Table

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(eq=False, kw_only=True)
class SparseTable(Table):
    """`numbers` and `words` hold the label alone, and past the dense limit `header` is None."""

    label: int
    label_name: str
    matrix: "csr_array"
    """Every column but the label's."""
    names: Sequence[str]
    """Of the matrix's columns."""
    first_index: int | None = None
    """The first feature's number, if the features are numbered and not named."""

    def __post_init__(self) -> None:
        listed = len(self.names) <= MAX_FEATURES
        self.header = [self.heading(column) for column in range(self.width)] if listed else None

    @property
    def width(self) -> int:
        return len(self.names) + 1

    def heading(self, column: int) -> str:
        return self.label_name if column == self.label else self.names[self.feature_at(column)]

    def feature_at(self, column: int) -> int:
        return column - (column > self.label)

    def column_of(self, feature: int) -> int:
        return feature + (feature >= self.label)

    def find_column(self, wanted: str, option: str) -> int:
        name = wanted.strip()
        if name == self.label_name and not name.isdecimal():
            return self.label
        if name in self.names and not name.isdecimal():
            return self.column_of(self.names.index(name))
        return super().find_column(wanted, option)

    def number(self, index: int, column: int) -> float:
        if column == self.label:
            return float(self.numbers[index, 0])
        return float(self.matrix[index, self.feature_at(column)])

    def column(self, column: int) -> Floats:
        if column == self.label:
            return self.numbers[:, 0]
        return np.asarray(self.matrix[:, [self.feature_at(column)]].toarray()[:, 0])

    def row_bytes(self, indices: Ints) -> bytes:
        part = self.matrix[indices]
        if self.header and len(indices) * len(self.names) <= MAX_CELLS:
            # Saved edits must still fit a file that was read as dense when they were made.
            rows = np.insert(part.toarray(), self.label, self.numbers[indices, 0], axis=1)
            return bytes(np.nan_to_num(rows, nan=np.inf).tobytes())
        cells = self.numbers[indices, 0], part.indptr, part.indices, part.data
        return bytes(np.nan_to_num(np.concatenate(cells), nan=np.inf).tobytes())

    @cached_property
    def unconverted(self) -> Ints:
        gaps = self.matrix.indices[np.isnan(self.matrix.data)]
        counts = np.bincount(gaps, minlength=len(self.names))
        return np.insert(counts, self.label, np.isnan(self.numbers).sum())

    def dense(self) -> Table:
        """Refused past the limits of a dense table."""
        check_shape(f"{self.name}, written out with its zeros", *self.matrix.shape)
        numbers = np.insert(self.matrix.toarray(), self.label, self.numbers[:, 0], axis=1)
        same = {each.name: getattr(self, each.name) for each in fields(Table)}
        return Table(**same | {"numbers": numbers})

    def features(self, columns: Sequence[int]) -> "csr_array":
        """These columns of the table, as a matrix."""
        if isinstance(columns, range) and len(columns) == len(self.names):
            return self.matrix
        return self.matrix[:, [self.feature_at(column) for column in columns]]

    def complete_rows(self, columns: Sequence[int] | None = None) -> Mask:
        """The rows with no gap among these features, or among all."""
        matrix = self.matrix if columns is None else self.features(columns)
        gaps = np.flatnonzero(np.isnan(matrix.data))
        complete = np.ones(self.height, bool)
        complete[matrix.indptr.searchsorted(gaps, "right") - 1] = False
        return complete
