"""Rows as the user knows them: by their cells, as pictures, and in a sorted list."""

from functools import lru_cache
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints
from perceptron_tui.data.table import Table
from perceptron_tui.text import clipped, listed, plain_number
from perceptron_tui.writing import escape_formula

_MOST_LISTED = 30
IDENTIFYING_HEADER = ("row", "id", "line", "class")
_MOST_COLUMNS = 30
_SIDES = range(8, 65)
_SAMPLE = 200
_CLEARLY = 0.15


def lists_its_cells(dataset: Dataset) -> bool:
    """Whether a row is best shown as a list of its few cells that are not 0."""
    return dataset.columns.is_sparse and not has_text(dataset)


def has_text(dataset: Dataset) -> bool:
    """Whether any field is a category or words."""
    return bool(dataset.preprocessor.flags)


def cells_text(dataset: Dataset, index: int) -> str:
    """The first of a row's cells that are not 0."""
    columns, values = (part[:_MOST_LISTED].tolist() for part in dataset.columns.cells(index))
    pairs = zip(columns, values, strict=True)
    return ", ".join(f"{dataset.columns.names[c]} {plain_number(value)}" for c, value in pairs)


def with_own_value(dataset: Dataset, index: int, feature: int, between: str = " ") -> str:
    """A feature's name with the value that it had before it was standardized."""
    columns, name = dataset.columns, dataset.features.names[feature]
    if feature >= columns.count:  # A product of features is not in the user's file.
        return name
    value = float(columns.exact(index, feature))
    if not has_text(dataset) or _kind_of(dataset, feature) == "number":
        return f"{name}{between}{value:.7g}"
    return name if value else f"not {name}"


def _kind_of(dataset: Dataset, column: int) -> str:
    return next(field.kind for field in dataset.fields if column in field.places)


def identifying_cells(data: Dataset, index: int) -> list[object]:
    """The CSV cells by which a user finds the row in their own file."""
    row = int(data.rows[index])
    return [
        row,
        escape_formula(data.id_of(row)),
        data.line_of(row) or "",
        escape_formula(data.classes[data.codes[index]]),
    ]


def file_row(dataset: Dataset, index: int) -> str:
    """A row as the user has it: with its edits, and with the columns that training left out.

    The class and a numeric id are left out, since they are shown beside the row already.
    """
    table, roles, at = dataset.table, dataset.roles, int(dataset.rows[index]) - 1
    if dataset.raw_table and set(table.changes.get(at) or ()) <= {roles.label}:
        return _cells(dataset.raw_table, at, list(range(dataset.raw_table.width - 1)))
    if lists_its_cells(dataset):
        return cells_text(dataset, index)
    shown = [
        roles.label,
        roles.id if roles.id is not None and not table.columns[roles.id].is_text else None,
    ]
    return _cells(table, at, [column for column in range(table.width) if column not in shown])


def used_cells(dataset: Dataset, index: int) -> str:
    """A row's id, and only the cells that it is trained on."""
    if dataset.raw_table or lists_its_cells(dataset):
        return file_row(dataset, index)
    row = int(dataset.rows[index])
    cells = _cells(dataset.table, row - 1, list(dataset.roles.features))
    return f"{clipped(dataset.id_of(row), 20)}: {cells}" if dataset.id_of(row) else cells


def _cells(table: Table, index: int, columns: list[int]) -> str:
    """As in `Sex=male, Age 80`."""
    if len(columns) == 1 and table.columns[columns[0]].is_text and not table.has_header:
        return clipped(table.cell(index, columns[0]), 400)
    cells = (
        table.name_of(column)
        + ("=" if table.columns[column].is_text else " ")
        + clipped(table.cell(index, column) or "?", 400)
        for column in columns
    )
    return listed(cells, len(columns), _MOST_COLUMNS)


@lru_cache(1)
def picture_side(dataset: Dataset) -> int | None:
    """The width in pixels, if the rows are square pictures stored one line after another.

    In a picture, a pixel is more like the one below it than like one half a line along. That
    tells it from a spectrum, or any other table with a square number of columns.
    """
    columns = dataset.columns
    side = isqrt(columns.count)
    if side not in _SIDES or side**2 != columns.count or has_text(dataset) or len(dataset) < 2:
        return None
    rows = columns.rows(slice(0, None, 1 + len(dataset) // _SAMPLE))
    rows = rows - rows.mean(axis=0)
    itself, below, along = (
        float(np.sum(rows[:, lag:] * rows[:, : columns.count - lag]))
        for lag in (0, side, side // 2)
    )
    return side if below - max(along, 0) > _CLEARLY * itself else None


class Ranking:
    """Rows by ascending key, with ties in row order.

    A list shows only a few rows at a time, so they are found in one pass, without sorting all.
    """

    def __init__(self, count: int, among: Ints | None, keys: NDArray[Any] | None) -> None:
        """`among` lists the indices to rank, in ascending order. None means all `count`."""
        self._among = among
        self._keys = keys if keys is None or among is None else keys[among]
        self._count = count if among is None else len(among)

    def __len__(self) -> int:
        return self._count

    def window(self, start: int, stop: int) -> list[int]:
        """The indices at these ranks."""
        stop, keys = min(stop, self._count), self._keys
        places = np.arange(start, max(start, stop))
        if keys is not None and len(places):
            tail = np.partition(keys, start)[start:]
            low, high = tail[0], np.partition(tail, stop - start - 1)[stop - start - 1]
            skipped = start - np.count_nonzero(keys < low)
            between = np.flatnonzero((keys > low) & (keys < high))
            parts = [
                np.flatnonzero(keys == low)[skipped:],
                between[np.argsort(keys[between], kind="stable")],
                np.flatnonzero(keys == high) if high > low else between[:0],
            ]
            places = np.concatenate([part[: stop - start] for part in parts])[: stop - start]
        return list((places if self._among is None else self._among[places]).tolist())

    def rank(self, index: int) -> int | None:
        """Where this index stands, if it is ranked at all."""
        place, keys = index, self._keys
        if self._among is not None:
            place = int(np.searchsorted(self._among, index))
            if place == self._count or self._among[place] != index:
                return None
        if keys is None:
            return place
        return int(
            np.count_nonzero(keys < keys[place]) + np.count_nonzero(keys[:place] == keys[place])
        )
