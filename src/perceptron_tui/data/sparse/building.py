"""From labels and a SciPy matrix to a table, which stays sparse where that pays."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.data.features import Ints
from perceptron_tui.data.limits import check_sparse
from perceptron_tui.data.parsing.cells import MISSING, NumberStyle
from perceptron_tui.data.sparse.names import IndexedNames, is_worth_it
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.data.table_builder import TableBuilder


def sparse_table(
    name: str,
    labels: ArrayLike,
    matrix: Any,
    format: str,
    lines: Ints | None = None,
    *,
    first_index: int = 1,
    header: Sequence[str] | None = None,
    label: int = 0,
    missing: Set[str] = MISSING,
) -> Table:
    """There is a label, a number or a word, for each row of the matrix.

    Without a `header` the label comes first, and the features are numbered from `first_index`.
    """
    from scipy.sparse import csr_array

    height, count = matrix.shape
    if not height:
        raise no_rows(name)
    check_sparse(name, count, matrix.nnz)
    matrix = csr_array(matrix, dtype=np.float64)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    lines = np.arange(1, height + 1) if lines is None else lines
    column = _label_column(name, np.ravel(labels), lines, missing)
    table = SparseTable(
        name,
        None,
        column.numbers,
        {label: column.words[0]} if column.words else {},
        lines,
        format,
        features_only=True,
        label=label,
        label_name=header[label] if header else "label",
        matrix=matrix,
        names=(*header[:label], *header[label + 1 :])
        if header
        else IndexedNames(count, first=first_index),
        first_index=None if header else first_index,
    )
    return table if is_worth_it(height, count, matrix.nnz) else table.dense()


def _label_column(name: str, labels: Any, lines: Ints, missing: Set[str]) -> Table:
    if labels.dtype.kind in "fiu":
        return Table(name, None, labels.astype(np.float64)[:, None], {}, lines)
    import pandas as pd

    builder = TableBuilder(name, 1, NumberStyle(certain=True), {0}, missing)
    builder.add(pd.DataFrame({0: labels.astype(str)}), lines)
    return builder.finish(None)
