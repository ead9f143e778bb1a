"""The rows on one scale, and their distances to a bounded set of reference rows."""

from typing import Any

import numpy as np

from perceptron_tui.data.features import Features, Floats, Ints, slices

# Sparse rows that use no more columns than this are treated as an ordinary table.
_MOST_FILLED_IN = 200


class Space:
    """Standardized rows; or, where centring would fill in a sparse table, rows of length 1."""

    def __init__(self, columns: Features) -> None:
        used = columns.used_columns() if columns.is_sparse else slice(None)
        self._values: Any = columns.values[:, used]
        self._largest = np.where(columns.largest[used] > 0, columns.largest[used], 1)
        self._is_sparse = columns.is_sparse
        self._stays_sparse = columns.is_sparse and len(self._largest) > _MOST_FILLED_IN
        if not self._stays_sparse:
            count = len(columns)
            parts = list(slices(count, len(self._largest) + 1))
            self._mean = sum(self._filled_in(part).sum(axis=0) for part in parts) / count
            squares = sum(((self._filled_in(part) - self._mean) ** 2).sum(axis=0) for part in parts)
            spread = np.sqrt(squares / count)
            # What is left of a constant column is only rounding.
            self._spread = np.where(spread > 1e-13, spread, np.inf)

    def _filled_in(self, indices: Ints | slice) -> Floats:
        """At most 1 in size, so that no square overflows."""
        rows = self._values[indices]
        return np.asarray((rows.toarray() if self._is_sparse else rows) / self._largest)

    def rows(self, indices: Ints) -> Any:
        if not self._stays_sparse:
            return (self._filled_in(indices) - self._mean) / self._spread
        from scipy.sparse import diags_array

        rows = self._values[indices] @ diags_array(1 / self._largest)
        lengths = np.sqrt(squared_lengths(rows))
        return (diags_array(1 / np.where(lengths > 0, lengths, 1)) @ rows).tocsr()


def squared_lengths(rows: Any) -> Floats:
    return np.asarray((rows * rows).sum(axis=1))


def squared_distances(rows: Any, references: Any) -> Any:
    """In single precision, which is twice as quick and ample for a ranking."""
    products = rows.astype(np.float32) @ (-2 * references).astype(np.float32).T
    distances = products if isinstance(products, np.ndarray) else products.toarray()
    distances += squared_lengths(rows).astype(np.float32)[:, None]
    distances += squared_lengths(references).astype(np.float32)
    return distances
