"""Arrays and DataFrames as a Table, whether a reader or the user made them."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle, widened
from perceptron_tui.data.features import IndexedNames, is_worth_it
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
    if cells.dtype.kind == "f":  # One of pandas' own types, which mark a missing value as NA.
        return Column(name, cells.to_numpy(f"f{cells.dtype.itemsize}", na_value=np.nan))
    if cells.dtype.kind in "iu" and not cells.hasnans:
        return Column(name, cells.to_numpy(f"{cells.dtype.kind}8"))
    # Beside a missing value, whole numbers that a float would round are kept as text.
    if cells.dtype.kind in "iu" and cells.astype("Float64").abs().lt(2**53).all():
        return Column(name, cells.to_numpy(np.float64, na_value=np.nan))
    places, distinct = cells.factorize()
    texts = [_text(cell) for cell in distinct.tolist()]
    present = np.array([text not in missing for text in texts] + [False])
    if not present[:-1].all():
        places = np.where(present, present.cumsum() - 1, -1)[places]
        texts = [text for text in texts if text not in missing]
    column = Column(name, places, texts, style=style or NumberStyle())
    if cells.dtype.name == "category":
        return replace(column, declared="category")
    return replace(column, declared="date") if cells.dtype.kind in "mM" else column


def _text(cell: object) -> str:
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()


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
    name: str,
    matrix: Any,
    labels: Column,
    names: Sequence[str] | None = None,
    label: int = 0,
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
    X, index = _as_pandas(X), None
    if hasattr(X, "iloc"):
        index = Column("", np.arange(len(X)), _Spelled(X.index))
        if names is None and X.ndim == 2 and list(X.columns) != list(range(X.shape[1])):
            names = list(X.columns)
    is_frame = hasattr(X, "iloc") and X.ndim == 2
    cells = _frame(X) if is_frame or not (numbers_only or hasattr(X, "tocsr")) else _matrix(X)
    height, width = cells.shape
    if names is not None and len(names) != width:
        raise PerceptronError(f"X has {width} features, but there are {len(names)} feature_names.")
    labels = Column("", np.full(height, np.nan)) if y is None else _labels(y, height)
    if hasattr(cells, "iloc"):
        frame = cells if names is None else cells.set_axis(list(names), axis=1)
        table = table_of_frame("X", frame.copy(), named=names is not None)
        table.columns = [*table.columns, labels]
    else:
        headings = None if names is None else [str(name) for name in names]
        table = Table("X", MatrixColumns(cells, headings, labels, width), np.arange(1, height + 1))
    return replace(table, label=table.width - 1, features_only=True, index=index)


class _Spelled(Sequence[str]):
    """An index as text. Only the few names that are shown are ever spelled out."""

    def __init__(self, index: Any) -> None:
        self._index = index

    def __len__(self) -> int:
        return len(self._index)

    def __getitem__(self, place: Any) -> Any:
        return str(self._index[place])


def _as_pandas(X: Any) -> Any:
    """polars and Arrow frames, a column at a time, since polars' own way needs pyarrow."""
    names = getattr(X, "column_names", None) or getattr(X, "columns", None)
    if hasattr(X, "iloc") or names is None:
        return X
    import pandas as pd

    if hasattr(X, "column_names"):
        return X.to_pandas()
    kinds = dict(zip(names, map(str, X.dtypes), strict=True))
    frame = pd.DataFrame({name: _polars_cells(X[name]) for name in names})
    return frame.astype({n: "category" for n in names if kinds[n].startswith(("Categ", "Enum"))})


def _polars_cells(series: Any) -> Any:
    cells = series.to_numpy()
    return list(cells) if cells.ndim > 1 else cells


def _frame(X: Any) -> Any:
    import pandas as pd

    try:
        frame = pd.DataFrame(X).infer_objects()
    except ValueError as error:
        raise PerceptronError(f"X must be a table: {error}.") from error
    if frame.empty:
        raise PerceptronError(f"X must have rows and features, not the shape {frame.shape}.")
    return frame


def _matrix(X: Any) -> Any:
    if np.ma.is_masked(X) or getattr(getattr(X, "dtype", None), "kind", "") == "c":
        raise PerceptronError("X has masked or complex values. Drop or fill them first.")
    if hasattr(X, "tocsr") and X.ndim == 2:
        values = _compressed_rows("X", X.copy())
    else:
        if len(shape := getattr(X, "shape", ())) == 2:
            check_shape("X", *shape)
        narrow = getattr(X, "dtype", None) in (np.float32, np.float16)
        try:
            values = widened(np.asarray(X)) if narrow else np.array(X, np.float64, order="C")
        except (TypeError, ValueError, OverflowError) as error:
            message = f"X must be a table of numbers, or a DataFrame: {error}."
            raise PerceptronError(message) from error
        values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or 0 in values.shape:
        raise PerceptronError(f"X must have rows and features, not the shape {values.shape}.")
    _check_values(values)
    return values


def _check_values(values: Any) -> None:
    cells = values.ravel() if isinstance(values, np.ndarray) else values.data
    if cells.min(initial=0) >= -MAX_VALUE and cells.max(initial=0) <= MAX_VALUE:
        return
    place = int(np.argmin(np.abs(cells) <= MAX_VALUE))
    index, column = divmod(place, values.shape[1])
    if not isinstance(values, np.ndarray):
        index, column = np.searchsorted(values.indptr, place, "right") - 1, values.indices[place]
    raise PerceptronError(
        f"X has {cells[place]} in row {index + 1}, feature {column + 1}. "
        f"Values must be numbers no larger than {MAX_VALUE:g}; drop or fill that row."
    )


def _labels(y: Any, rows: int) -> Column:
    labels = np.array(y)
    if labels.shape not in ((rows,), (rows, 1)):
        raise PerceptronError(f"y needs one label for each of X's {rows} rows, not {labels.shape}.")
    column = column_of("", labels.ravel(), missing={"", "nan", "<NA>"})
    absent = column.missing | np.isinf(column.numbers)
    if absent.any():
        raise PerceptronError(f"y has no label for row {absent.argmax() + 1}. Drop that row.")
    return replace(column, declared="category") if labels.dtype.kind in "US" else column
