"""Arrays and DataFrames as a Table, whether a reader or the user made them."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle, widened
from perceptron_tui.data.features import IndexedNames, is_worth_it, stored_in
from perceptron_tui.data.limits import MAX_VALUE, check_shape, check_sparse
from perceptron_tui.data.table import Column, MatrixColumns, Table, no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import clipped


def column_of(
    name: str, cells: Any, style: NumberStyle | None = None, missing: Set[str] = MISSING
) -> Column:
    """A Column from a pandas Series or an array. Numbers keep their type, and the rest is text."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiu":
        return Column(name, np.asarray(cells))
    import pandas as pd

    cells = pd.Series(cells, dtype=cells.dtype if cells.dtype.kind == "O" else None, copy=False)
    kind = cells.dtype.kind
    if kind in "iu" and not cells.hasnans:
        return Column(name, cells.to_numpy(f"{kind}8"))
    # Beside a missing value, whole numbers that a float would round are kept as text.
    if kind == "f" or (kind in "iu" and cells.astype("Float64").abs().lt(2**53).all()):
        size = cells.dtype.itemsize if kind == "f" else 8
        return Column(name, cells.to_numpy(f"f{size}", na_value=np.nan))
    codes, distinct = cells.factorize()
    texts = [
        (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()
        for cell in distinct.tolist()
    ]
    if not missing.isdisjoint(texts):
        present = np.array([text not in missing for text in texts] + [False])
        codes = np.where(present, present.cumsum() - 1, -1)[codes]
        texts = [text for text in texts if text not in missing]
    column = Column(name, codes, texts, style=style or NumberStyle())
    if cells.dtype.name == "category":
        return replace(column, declared="category")
    return replace(column, declared="date") if kind in "mM" else column


def table_of_frame(
    name: str, frame: Any, *, named: bool = True, style: NumberStyle | None = None
) -> Table:
    """The columns of a pandas DataFrame, without its index.

    `named` says whether the columns' names are the user's. A column `x` of lists becomes the
    columns x1, x2 and so on.
    """
    if frame.empty:
        raise no_rows(name)
    check_shape(name, len(frame), frame.shape[1] - 1)
    columns: list[Column] = []
    vectors = []
    for heading, cells in frame.items():
        heading = " ".join(str(heading).split()) if named else ""
        if cells.dtype.kind == "c":
            raise PerceptronError(f"{name} has complex numbers. Give their parts as two columns.")
        if cells.dtype == np.object_ and any(map(_is_nested, cells)):
            spread = _spread(name, heading, cells)
            vectors.append(range(len(columns), len(columns) + len(spread)))
            columns += spread
        else:
            columns.append(column_of(heading, cells, style))
    return Table(name, columns, np.arange(1, len(frame) + 1), vectors=vectors)


def _spread(name: str, heading: str, cells: Any) -> list[Column]:
    import pandas as pd

    sizes = {len(cell) if isinstance(cell, list | np.ndarray) else 0 for cell in cells}
    if len(sizes) > 1 or 0 in sizes or any(map(_is_nested, cells.iloc[0])):
        raise PerceptronError(
            f"{name}: '{clipped(heading)}' is nested, or holds lists of several lengths. Give each "
            "row one value there, or a flat list of one length."
        )
    check_shape(name, len(cells), sizes.pop())
    rows = cells.tolist()
    inner = pd.DataFrame(np.array(rows) if isinstance(rows[0], np.ndarray) else rows)
    parts = table_of_frame(name, inner, named=False).columns
    return [replace(part, name=heading and f"{heading}{n}") for n, part in enumerate(parts, 1)]


def _is_nested(cell: object) -> bool:
    return isinstance(cell, list | dict | np.ndarray)


def table_of_sparse(
    name: str, matrix: Any, labels: Column, names: Sequence[str] | None = None, label: int = 0
) -> Table:
    """A file's SciPy matrix and its labels. It stays sparse only where that saves time or memory.

    Without `names`, the features are x1, x2 and so on.
    """
    height, count = matrix.shape
    if not height:
        raise no_rows(name)
    matrix = _compressed_rows(name, matrix)
    matrix = matrix if is_worth_it(height, count, matrix.nnz) else matrix.toarray()
    columns = MatrixColumns(matrix, names or IndexedNames(count), labels, label)
    return Table(name, columns, np.arange(1, height + 1), label=label, features_only=not names)


def _compressed_rows(name: str, matrix: Any) -> Any:
    from scipy.sparse import csr_array

    check_sparse(name, matrix.shape[1], matrix.nnz)
    matrix = csr_array(matrix)
    matrix.data = widened(matrix.data)
    return matrix


def table_of_arrays(
    X: Any, y: Any = None, names: Sequence[str] | None = None, *, numbers_only: bool = False
) -> Table:
    """A copy of the user's X, with y as its last column. Without y, every label is missing.

    X is an array, a list of rows, a SciPy matrix, or a frame of pandas, polars or Arrow. Text and
    missing values are allowed in a frame, and elsewhere too unless `numbers_only`.
    """
    X = _as_pandas(X)
    index = Column("", X.index) if hasattr(X, "iloc") else None
    is_frame = index is not None and X.ndim == 2
    if is_frame and names is None and list(X.columns) != list(range(X.shape[1])):
        names = list(X.columns)
    as_frame = is_frame or not (numbers_only or hasattr(X, "tocsr"))
    try:
        cells = _frame(X) if as_frame else _matrix(X)
    except PerceptronError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise PerceptronError(f"X must be a table of numbers, or a DataFrame: {error}.") from error
    if cells.ndim != 2 or 0 in cells.shape:
        raise PerceptronError(f"X must have rows and features, not the shape {cells.shape}.")
    height, width = cells.shape
    if names is not None and len(names) != width:
        raise PerceptronError(f"X has {width} features, but there are {len(names)} feature_names.")
    labels = Column("", np.full(height, np.nan)) if y is None else _labels(y, height)
    if as_frame:
        frame = cells if names is None else cells.set_axis(list(names), axis=1)
        table = table_of_frame("X", frame.copy(), named=names is not None)
        table.columns = [*table.columns, labels]
    else:
        _check_values(cells)
        headings = None if names is None else [str(name) for name in names]
        table = Table("X", MatrixColumns(cells, headings, labels, width), np.arange(1, height + 1))
    return replace(table, label=table.width - 1, features_only=True, index=index)


def _as_pandas(X: Any) -> Any:
    """An Arrow or polars frame as a DataFrame. Anything else is returned as it is."""
    if hasattr(X, "column_names"):
        return X.to_pandas()
    if not hasattr(X, "get_columns"):
        return X
    import pandas as pd

    columns = {}
    for series in X.get_columns():  # polars' own to_pandas would need pyarrow.
        cells, is_category = series.to_numpy(), str(series.dtype).startswith(("Categ", "Enum"))
        cells = list(cells) if cells.ndim > 1 else cells
        columns[series.name] = pd.Categorical(cells) if is_category else cells
    return pd.DataFrame(columns)


def _frame(X: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(X).infer_objects()


def _matrix(X: Any) -> Any:
    if np.ma.is_masked(X) or getattr(getattr(X, "dtype", None), "kind", "") == "c":
        raise PerceptronError("X has masked or complex values. Drop or fill them first.")
    if len(shape := getattr(X, "shape", ())) == 2:
        if hasattr(X, "tocsr"):
            return _compressed_rows("X", X.copy())
        check_shape("X", *shape)
    narrow = getattr(X, "dtype", None) in (np.float32, np.float16)
    values = widened(np.asarray(X)) if narrow else np.array(X, np.float64, order="C")
    return values[:, None] if values.ndim == 1 else values


def _check_values(matrix: Any) -> None:
    cells = stored_in(matrix)
    if not -MAX_VALUE <= cells.min(initial=0) <= cells.max(initial=0) <= MAX_VALUE:
        rows, columns = ((matrix != matrix) + (abs(matrix) > MAX_VALUE)).nonzero()
        raise PerceptronError(
            f"X has {matrix[rows[0], columns[0]]} in row {rows[0] + 1}, feature {columns[0] + 1}. "
            f"Values must be numbers no larger than {MAX_VALUE:g}; drop or fill that row."
        )


def _labels(y: Any, rows: int) -> Column:
    labels = np.array(y)
    if labels.shape not in ((rows,), (rows, 1)):
        raise PerceptronError(f"y needs one label for each of X's {rows} rows, not {labels.shape}.")
    column = column_of("", labels.ravel(), missing={"", "nan", "<NA>"})
    if (absent := column.missing | np.isinf(column.numbers)).any():
        raise PerceptronError(f"y has no label for row {absent.argmax() + 1}. Drop that row.")
    return replace(column, declared="category") if labels.dtype.kind in "US" else column
