"""What-if changes to the data. They are made in memory; the user's file is never written."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.features import Features, slices
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, plain_number, rows_text
from perceptron_tui.data.writing import csv_text, inert

KINDS = ("flip", "leave_out", "change")


@dataclass(frozen=True)
class Edit:
    kind: str
    rows: tuple[int, ...]
    feature: str = ""
    value: float = 0.0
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


def data_as_csv(dataset: Dataset, progress: Progress = unwatched) -> Iterator[str]:
    """The rows in use, as a file that reads back the same."""
    id_of, columns = dataset.id_of, dataset.columns
    names = {label: inert(dataset.class_of(label)) for label in (-1, 1)}
    yield csv_text([["id"] * bool(id_of) + [*map(inert, columns.names), "label"]])
    for part in slices(*columns.values.shape):
        progress(part.start / len(dataset))
        rows = zip(
            dataset.rows[part].tolist(),
            columns.values[part].tolist(),
            dataset.labels[part].tolist(),
            strict=True,
        )
        yield csv_text(
            [*([inert(id_of(row))] if id_of else []), *map(plain_number, values), names[label]]
            for row, values, label in rows
        )
