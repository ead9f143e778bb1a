"""Applying edits: to the rows that are trained on, and to the cells of the user's table."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from perceptron_tui.data.classes import Codes, Split
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.encoding.columns import feature_names
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.rewriting import Changes
from perceptron_tui.data.table import Table
from perceptron_tui.debugger.edits import Edit


def checksum(table: Table, rows: Sequence[int]) -> int:
    """Added rows come after the file's own. If the file grows over them, this changes."""
    indices = np.array([row - 1 for row in rows if row <= table.height], np.int64)
    if not len(indices):
        return -1
    words = [table.cell(index, column) for index in indices for column in sorted(table.words)]
    return zlib.crc32(repr((table.header, words)).encode() + table.row_bytes(indices))


def apply_edits(dataset: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Edit untransformed data. Rows, features or classes that are not in use are passed over."""
    if not edits:
        return dataset
    was_empty = not len(dataset)
    dataset = _with_added(dataset, [edit for edit in edits if _can_add(edit, dataset)])
    codes, kept = dataset.codes.copy(), np.ones(len(dataset), bool)
    cells: dict[tuple[int, int], float] = {}
    for edit in edits:
        indices = [index for row in edit.rows if (index := dataset.find(row)) is not None]
        if edit.kind == "flip":
            codes[indices] = _relabelled(codes[indices], edit, dataset.classes)
        elif edit.kind == "leave_out":
            kept[indices] = False
        else:
            values = _new_values(dataset, edit).items()
            cells |= {(index, column): value for index in indices for column, value in values}
    if not (kept.any() or was_empty):
        raise PerceptronError("That would leave no row to train on.")
    columns = dataset.columns.with_cells(cells) if cells else dataset.columns
    if not kept.all():
        columns = columns.take(np.flatnonzero(kept))
    return replace(
        dataset, columns=columns, features=columns, codes=codes[kept], rows=dataset.rows[kept]
    )


def _new_values(dataset: Dataset, edit: Edit) -> dict[int, float]:
    """By their columns."""
    names = dataset.columns.names
    if edit.kind != "write":
        return {names.index(name): value for name, value in edit.values.items() if name in names}
    for each in dataset.fields:
        if each.name == edit.feature:
            with suppress(PerceptronError):  # The column may no longer have that value.
                return dict(zip(each.places, each.encode(edit.text).values(), strict=True))
    return {}


def _relabelled(codes: Codes, flip: Edit, classes: tuple[str, ...]) -> Codes:
    """A flip that names no class in use, or has no one other class to go to, changes nothing."""
    if flip.text in classes:
        return np.full_like(codes, classes.index(flip.text))
    return codes if flip.text or len(classes) > 2 else 1 - codes


def _can_add(edit: Edit, dataset: Dataset) -> bool:
    fits = edit.kind == "add" and edit.text in dataset.classes
    return fits and all(name in edit.point for name in dataset.columns.names)


def _with_added(dataset: Dataset, added: Sequence[Edit]) -> Dataset:
    """With room for the new rows. They have no line in the file, and no id."""
    if not added:
        return dataset
    first, line_of, id_of = added[0].rows[0], dataset.line_of, dataset.id_of
    codes = np.array([dataset.classes.index(edit.text) for edit in added], np.int16)
    return replace(
        dataset,
        columns=dataset.columns.with_rows(np.zeros((len(added), dataset.columns.count))),
        codes=np.append(dataset.codes, codes),
        rows=np.append(dataset.rows, [edit.rows[0] for edit in added]),
        line_of=line_of and (lambda row: line_of(row) if row < first else 0),
        id_of=id_of and (lambda row: id_of(row) if row < first else ""),
    )


def cell_changes(reading: LabelledTable, split: Split, edits: Sequence[Edit]) -> Changes:
    """What the edits do to the file's own cells."""
    table, roles = reading.table, reading.roles
    columns = dict(zip(feature_names(table, roles.features), roles.features, strict=True))
    before = np.full(max([table.height, *(max(edit.rows) for edit in edits)]), -1, np.int16)
    before[: table.height][reading.usable] = split.codes(reading.classes)
    codes, classes = before.copy(), split.classes
    cells: dict[int, dict[int, str | float]] = defaultdict(dict)
    removed: set[int] = set()
    for edit in edits:
        if edit.kind == "add" and edit.text in classes and edit.point.keys() >= columns.keys():
            codes[edit.rows[0] - 1] = classes.index(edit.text)
        indices = [row - 1 for row in edit.rows if codes[row - 1] >= 0]
        if edit.kind == "leave_out":
            removed.update(indices)
        elif edit.kind == "flip":
            codes[indices] = _relabelled(codes[indices], edit, classes)
        written = {edit.feature: edit.text} if edit.kind == "write" else edit.values
        for name in written.keys() & columns.keys():
            for index in indices:
                cells[index][columns[name]] = written[name]
    for index in np.flatnonzero(codes != before).tolist():
        cells[index][roles.label] = classes[codes[index]]
    return {**cells, **dict.fromkeys(removed)}
