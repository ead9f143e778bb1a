"""What-if changes to the data. They are made in memory; the user's file is never written."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from perceptron_tui.data.classes import Split
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features
from perceptron_tui.data.labelled import LabelledTable, feature_names
from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.data.rewriting import Changes
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, plain_number, rows_text

_Value = Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)]


@dataclass(frozen=True)
class Edit:
    kind: Literal["flip", "leave_out", "change", "add", "move"]
    rows: Annotated[tuple[Annotated[int, Meta(gt=0)], ...], Meta(min_length=1)]
    feature: str = ""
    value: _Value = 0.0
    checksum: int = 0
    """Of the rows as the file had them, to tell whether they are still the same rows."""
    point: dict[str, _Value] = field(default_factory=dict)
    """Where a row is added or moved to, by the features' names."""
    text: str = ""
    """The class of an added row."""

    @property
    def values(self) -> dict[str, float]:
        return {self.feature: self.value} if self.kind == "change" else self.point

    @property
    def words(self) -> str:
        rows = rows_text(list(self.rows), 5)
        point = ", ".join(str(plain_number(value)) for value in self.point.values())
        return {
            "flip": f"flipped the label of {rows}",
            "leave_out": f"left out {rows}",
            "change": f"set {clipped(self.feature)} of {rows} to {plain_number(self.value)}",
            "add": f"added {rows} at ({point}), of class {clipped(self.text)}",
            "move": f"moved {rows} to ({point})",
        }[self.kind]


def checksum(table: Table, rows: Sequence[int]) -> int:
    """Added rows come after the file's own. If the file grows over them, this changes."""
    indices = np.array([row - 1 for row in rows if row <= table.height], np.int64)
    if not len(indices):
        return -1
    words = [table.cell(index, column) for index in indices for column in sorted(table.words)]
    numbers = np.nan_to_num(table.numbers[indices], nan=np.inf).tobytes()
    return zlib.crc32(repr((table.header, words)).encode() + numbers)


def apply_edits(dataset: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Edit untransformed data. Rows, features or classes that are not in use are passed over."""
    if not edits:
        return dataset
    columns, was_empty = dataset.columns, not len(dataset)
    dataset = _with_added(dataset, [edit for edit in edits if _can_add(edit, dataset)])
    labels, kept, values = (
        dataset.labels.copy(),
        np.ones(len(dataset), bool),
        dataset.columns.values,
    )
    for edit in edits:
        indices = [index for row in edit.rows if (index := dataset.find(row)) is not None]
        if edit.kind == "flip":
            labels[indices] *= -1
        elif edit.kind == "leave_out":
            kept[indices] = False
        for name in edit.values.keys() & set(columns.names) if indices else ():
            values = values.copy() if values is columns.values else values
            values[indices, columns.names.index(name)] = edit.values[name]
    if not (kept.any() or was_empty):
        raise PerceptronError("That would leave no row to train on.")
    if not kept.all():
        values = values[kept]
    if values is not columns.values:
        columns = Features.from_values(values, columns.names)
    return replace(
        dataset, columns=columns, features=columns, labels=labels[kept], rows=dataset.rows[kept]
    )


def _can_add(edit: Edit, dataset: Dataset) -> bool:
    fits = edit.kind == "add" and edit.text in dataset.classes
    return fits and edit.point.keys() >= set(dataset.columns.names)


def _with_added(dataset: Dataset, added: Sequence[Edit]) -> Dataset:
    """With room for the new rows. They have no line in the file, and no id."""
    if not added:
        return dataset
    first, line_of, id_of = added[0].rows[0], dataset.line_of, dataset.id_of
    values = np.vstack([dataset.columns.values, np.zeros((len(added), dataset.columns.count))])
    labels = np.array([1 if edit.text == dataset.positive else -1 for edit in added], np.int8)
    return replace(
        dataset,
        columns=replace(dataset.columns, values=values),
        labels=np.append(dataset.labels, labels),
        rows=np.append(dataset.rows, [edit.rows[0] for edit in added]),
        line_of=line_of and (lambda row: line_of(row) if row < first else 0),
        id_of=id_of and (lambda row: id_of(row) if row < first else ""),
    )


def cell_changes(reading: LabelledTable, split: Split, edits: Sequence[Edit]) -> Changes:
    """What the edits do to the file's own cells."""
    table, roles = reading.table, reading.roles
    columns = dict(zip(feature_names(table, roles.features), roles.features, strict=True))
    labels = np.zeros(max([table.height, *(max(edit.rows) for edit in edits)]), np.int8)
    labels[: table.height][reading.usable] = split.labels(reading.classes)
    cells: dict[int, dict[int, str | float]] = defaultdict(dict)
    removed: set[int] = set()
    added: set[int] = set()
    for edit in edits:
        if edit.kind == "add" and edit.text in split.names and edit.point.keys() >= columns.keys():
            added.add(edit.rows[0] - 1)
            labels[edit.rows[0] - 1] = 1 if edit.text == split.names[0] else -1
        for index in (row - 1 for row in edit.rows if labels[row - 1]):
            if edit.kind == "leave_out":
                removed.add(index)
            elif edit.kind == "flip" and cells[index].pop(roles.label, None) is None:
                cells[index][roles.label] = split.names[int(labels[index] > 0)]
            for name in edit.values.keys() & columns.keys():
                cells[index][columns[name]] = edit.values[name]
    for index in added:
        cells[index].setdefault(roles.label, split.names[int(labels[index] < 0)])
    return {**cells, **dict.fromkeys(removed)}
