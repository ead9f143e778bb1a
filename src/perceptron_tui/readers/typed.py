"""What the formats with typed cells share: JSON, Arrow, workbooks and files of arrays."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_tui.data.features import Mask
from perceptron_tui.data.frames import table_of_frame
from perceptron_tui.data.table import MatrixColumns, Table
from perceptron_tui.errors import Cancelled, PerceptronError
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import counted

Origin = tuple[Any, tuple[int, ...]]
"""The field that a column came from, and its index there if the field holds lists."""


@contextmanager
def read_by_library(name: str, kind: str) -> Iterator[None]:
    """The libraries document no set of errors for a damaged file, and raise many kinds."""
    try:
        yield
    except (PerceptronError, Cancelled):
        raise
    except Exception as error:
        raise PerceptronError(
            f"{name} cannot be read as {kind}: it is damaged, encrypted or too large. "
            "Copy it again, or save the table as CSV."
        ) from error


def table_of_columns(file: InputFile, columns: Iterable[Any], names: Sequence[Any] | None) -> Table:
    """A Table from arrays of one length. An array of objects may hold any of JSON's values."""
    import pandas as pd

    frame = pd.DataFrame(dict(enumerate(map(_narrowed, columns))), copy=False)
    frame = frame if names is None else frame.set_axis(list(names), axis=1)
    return table_of_frame(file.name, frame, named=names is not None, style=file.decimal)


def _narrowed(cells: Any) -> Any:
    """Python's numbers as NumPy's, unless that would round a whole number, such as a long id."""
    from pandas.api.types import infer_dtype

    kind = infer_dtype(cells) if cells.dtype == object else ""
    if kind not in ("floating", "integer", "integer-na", "mixed-integer-float", "empty"):
        return cells
    floats = cells.astype(np.float64)
    if not any(isinstance(cell, int) for cell in cells[np.abs(floats) >= 2**53]):
        return floats
    return cells.astype(np.int64) if kind == "integer" and np.abs(floats).max() < 2**63 else cells


def with_labels(table: Table, labels: Table) -> Table:
    """The table with a column of labels, which were kept apart from its rows."""
    if labels.height != table.height:
        raise PerceptronError(
            f"{table.name} has {counted(table.height, 'row')}, but {labels.name} has "
            f"{counted(labels.height, 'label')}. Give one label for each row, in the rows' order."
        )
    column = labels.columns[0]
    if isinstance(table.columns, MatrixColumns) and table.columns.labels.is_empty:
        column = replace(column, name=table.columns.labels.name)  # A matrix keeps a column free.
        return replace(table, columns=replace(table.columns, labels=column))
    column = replace(column, name=(column.name or "label") if table.has_header else "")
    return replace(table, columns=[*table.columns, column], label=table.width)


def kept_rows(table: Table) -> Mask:
    """For each row, old or new, whether the table's changes keep it."""
    kept = np.arange(max(table.height, max(table.changes, default=0) + 1)) < table.height
    kept[list(table.changes)] = [cells is not None for cells in table.changes.values()]
    return kept


def origins(table: Table, fields: Iterable[Any]) -> list[Origin]:
    """Where each column came from. A field of lists gave several columns."""
    lengths = {vector.start: len(vector) for vector in table.vectors}
    found: list[Origin] = []
    for field in fields:
        length = lengths.get(len(found))
        found += [(field, (index,)) for index in range(length)] if length else [(field, ())]
    return found


def declare(table: Table, kinds: Sequence[Any]) -> None:
    """Record what the format says that each column is. None says nothing."""
    pairs = zip(table.columns, kinds, strict=True)
    table.columns = [replace(column, declared=kind or column.declared) for column, kind in pairs]
