"""What-if changes to the data. They are made in memory, and the user's file is never written."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.limits import MAX_FEATURES, MAX_VALUE
from perceptron_tui.data.table import Changes, MatrixColumns, Table
from perceptron_tui.text import clipped, plain_number, rows_text

Value = str | Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)]
Rows = Annotated[tuple[Annotated[int, Meta(gt=0)], ...], Meta(min_length=1)]


@dataclass(frozen=True)
class NewCell:
    column: Annotated[int, Meta(ge=0)]
    name: str
    value: Value

    def __str__(self) -> str:
        return clipped(self.value) if isinstance(self.value, str) else str(plain_number(self.value))


@dataclass(frozen=True)
class Edit:
    """An edit names its columns, so it stays on them whichever columns are used later."""

    kind: Literal["relabel", "set", "move", "add", "leave_out"]
    rows: Rows
    cells: tuple[NewCell, ...] = ()
    """The label comes last, if it is among them."""
    checksum: int = 0
    """A checksum of the rows as the file had them, to tell whether they are still the same."""

    @property
    def words(self) -> str:
        rows, texts = rows_text(list(self.rows), 5), list(map(str, self.cells))
        if self.kind == "leave_out":
            return f"left out {rows}"
        if self.kind == "relabel":
            return f"relabelled {rows} as {''.join(texts)}"
        if self.kind == "add":
            return f"added {rows} at ({', '.join(texts[:-1])}), of class {''.join(texts[-1:])}"
        if self.kind == "move":
            return f"moved {rows} to ({', '.join(texts)})"
        return f"set {', '.join(f'{clipped(c.name)} of {rows} to {c}' for c in self.cells)}"


def names_in_class(dataset: Dataset, code: int) -> list[str]:
    """The file's labels that belong to a class. One that stands for "the rest" has several."""
    mapping = dataset.preprocessor.classes
    if mapping.many or (mapping.negative, mapping.positive)[code] is not None:
        return [dataset.classes[code]]
    return [n for n in dataset.preprocessor.file_classes or () if n != dataset.classes[1 - code]]


def new_cells(
    dataset: Dataset, values: Mapping[int, Value], label: str | None = None
) -> tuple[NewCell, ...]:
    """The cells for an edit. The keys of `values` are indices into `dataset.fields`."""
    pairs = [(dataset.fields[index], value) for index, value in values.items()]
    pairs += [] if label is None else [(dataset.preprocessor.label, label)]
    return tuple(NewCell(field.column, field.name, value) for field, value in pairs)


def cell_changes(table: Table, edits: Sequence[Edit]) -> Changes:
    """The net effect of the edits. Training, saving and `debug` all use this one result."""
    changes: dict[int, dict[int, str | float] | None] = {}
    for edit in edits:
        cells = {c.column: _typed(table, c) for c in edit.cells if c.column < table.width}
        for row in edit.rows:
            if row <= table.height or edit.kind == "add" or row - 1 in changes:
                before = changes.get(row - 1, {})
                is_gone = edit.kind == "leave_out" or before is None
                changes[row - 1] = None if is_gone else (before or {}) | cells
    return changes


def _typed(table: Table, cell: NewCell) -> str | float:
    """The name of a class or a category is text, even in a column of numbers."""
    if isinstance(cell.value, str) and table.columns[cell.column].texts is None:
        return NumberStyle().number(cell.value)
    return cell.value


def without_effect(edited: Dataset, edits: Sequence[Edit]) -> Iterator[Edit]:
    """The edits that training does not see, since their row or their column is not in use."""

    def is_used(cell: NewCell) -> bool:
        if cell.column not in edited.roles.features:
            return cell.column == edited.roles.label
        return edited.field_of(cell.column).features_of(cell.value) is not None

    for edit in edits:
        kept = [row for row in edit.rows if edited.table.changes.get(row - 1) is not None]
        if kept and (edited.find(kept[0]) is None or not all(map(is_used, edit.cells))):
            yield edit


def checksum(table: Table, rows: Sequence[int]) -> int:
    """A checksum of these rows. For an added row, it changes if the file grows to that row."""
    indices = np.array([row - 1 for row in rows if row <= table.height], np.int64)
    if not len(indices):
        return -1
    cells, header = table.columns, None
    if table.has_header and table.width <= MAX_FEATURES + 1:
        header = [table.heading(column) for column in range(table.width)]
    if isinstance(cells, MatrixColumns):
        texts, part, labels = [cells.labels], cells.matrix[indices], cells.labels.numbers[indices]
        if isinstance(part, np.ndarray) or header:
            part = part if isinstance(part, np.ndarray) else part.toarray()
            numbers = np.insert(part, cells.label, labels, axis=1)
        else:
            numbers = np.concatenate([labels, part.indptr, part.indices, part.data])
    else:
        texts, numbers = list(cells), np.column_stack([each.numbers[indices] for each in cells])
    words = [each.cell(index) for index in indices for each in texts if each.texts is not None]
    return zlib.crc32(repr((header, words)).encode() + np.nan_to_num(numbers, nan=np.inf).tobytes())


class Change(NamedTuple):
    """An edit, as `debug` returns it."""

    at: Any
    """The row's label in the DataFrame's index, or its position from 0. None for a new row."""
    kind: Literal["relabel", "leave_out", "set", "add"]
    column: str | None = None
    value: Any = None
    """The new class or cell. For a new row, its features by name and its class."""


def changes_of(dataset: Dataset, edits: Sequence[Edit], index: Any = None) -> list[Change]:
    """The net change to each row, so a label that was flipped twice is not listed."""
    edited = dataset.edited(cell_changes(dataset.table, edits))
    classes, changes = dataset.class_values or dataset.classes, []
    for row_index, cells in sorted(edited.table.changes.items()):
        before, after = dataset.find(row_index + 1), edited.find(row_index + 1)
        values = {
            dataset.field_of(column).name: cell
            for column, cell in (cells or {}).items()
            if column in dataset.roles.features
        }
        if before is None:
            if after is not None:
                changes.append(Change(None, "add", None, (values, classes[edited.codes[after]])))
            continue
        at = row_index if index is None else index[row_index : row_index + 1].tolist()[0]
        if after is None:
            changes.append(Change(at, "leave_out"))
            continue
        if edited.codes[after] != dataset.codes[before]:
            changes.append(Change(at, "relabel", None, classes[edited.codes[after]]))
        changes += [Change(at, "set", name, value) for name, value in values.items()]
    return changes
