"""What-if changes to the data. They are made in memory; the user's file is never written."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Edit:
    kind: Literal["flip", "leave_out", "change"]
    rows: Annotated[tuple[Annotated[int, Meta(gt=0)], ...], Meta(min_length=1)]
    feature: str = ""
    value: Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)] = 0.0
    checksum: int = 0
    """Of the rows as the file had them, to tell whether they are still the same rows."""

    @property
    def words(self) -> str:
        rows = rows_text(list(self.rows), 5)
        if self.kind == "change":
            return f"set {clipped(self.feature)} of {rows} to {plain_number(self.value)}"
        return f"flipped the label of {rows}" if self.kind == "flip" else f"left out {rows}"


def checksum(table: Table, rows: Sequence[int]) -> int:
    if max(rows) > table.height:
        return -1
    indices = np.array(rows) - 1
    words = [table.cell(index, column) for index in indices for column in sorted(table.words)]
    numbers = np.nan_to_num(table.numbers[indices], nan=np.inf).tobytes()
    return zlib.crc32(repr((table.header, words)).encode() + numbers)


def apply_edits(dataset: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Edit untransformed data. Rows or features that are not in use are passed over."""
    if not edits:
        return dataset
    columns, labels, kept = dataset.columns, dataset.labels.copy(), np.ones(len(dataset), bool)
    values = columns.values
    for edit in edits:
        indices = [index for row in edit.rows if (index := dataset.find(row)) is not None]
        if edit.kind == "flip":
            labels[indices] *= -1
        elif edit.kind == "leave_out":
            kept[indices] = False
        elif edit.feature in columns.names:
            values = values.copy() if values is columns.values else values
            values[indices, columns.names.index(edit.feature)] = edit.value
    if not kept.any():
        raise PerceptronError("That would leave no row to train on.")
    if not kept.all():
        values = values[kept]
    if values is not columns.values:
        columns = Features.from_values(values, columns.names)
    return replace(
        dataset, columns=columns, features=columns, labels=labels[kept], rows=dataset.rows[kept]
    )


def cell_changes(reading: LabelledTable, split: Split, edits: Sequence[Edit]) -> Changes:
    """What the edits do to the file's own cells."""
    table, roles = reading.table, reading.roles
    columns = dict(zip(feature_names(table, roles.features), roles.features, strict=True))
    labels = np.zeros(table.height, np.int8)
    labels[reading.usable] = split.labels(reading.classes)
    cells: dict[int, dict[int, str | float]] = defaultdict(dict)
    removed: set[int] = set()
    for edit in edits:
        for index in (row - 1 for row in edit.rows if labels[row - 1]):
            if edit.kind == "leave_out":
                removed.add(index)
            elif edit.kind == "change" and edit.feature in columns:
                cells[index][columns[edit.feature]] = edit.value
            elif edit.kind == "flip" and cells[index].pop(roles.label, None) is None:
                cells[index][roles.label] = split.names[int(labels[index] > 0)]
    return {**cells, **dict.fromkeys(removed)}
