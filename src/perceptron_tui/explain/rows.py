"""Rows as the user knows them: by their cells, as pictures, and in a sorted list."""

from functools import lru_cache
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints
from perceptron_tui.data.table import Column, Table
from perceptron_tui.text import clipped, listed, plain_number
from perceptron_tui.writing import escape_formula

IDENTIFYING_HEADER = ("row", "id", "line", "class")
_MOST_CELLS = 30
_MOST_CHARACTERS = 400
_LEAST_WORDS = 2
_SAMPLE = 200
_CLEARLY = 0.15


def lists_its_cells(dataset: Dataset) -> bool:
    """Whether a row is best shown as a list of its few cells that are not 0."""
    return dataset.columns.is_sparse and not has_text(dataset)


def has_text(dataset: Dataset) -> bool:
    """Whether any field is a category or words."""
    return bool(dataset.preprocessor.flags)


def text_name(dataset: Dataset) -> str | None:
    """What the file calls the text that it keeps beside its vectors, if it keeps any."""
    if (column := _text_column(dataset)) is not None:
        return dataset.table.name_of(column)
    texts = _text_array(dataset)
    return texts.name if texts else None


def own_text(dataset: Dataset, index: int) -> str:
    """The text that a row's vector stands for, such as a message. It is empty if there is none."""
    at = int(dataset.rows[index]) - 1
    if (column := _text_column(dataset)) is not None:
        return clipped(dataset.table.cell(at, column), _MOST_CHARACTERS)
    texts = _text_array(dataset)
    return clipped(texts.cell(at), _MOST_CHARACTERS) if texts and at < dataset.table.height else ""


def has_separate_ids(dataset: Dataset) -> bool:
    """Whether the rows have ids other than their own text, which would be shown twice."""
    if dataset.roles.id is not None:
        return dataset.roles.id != _text_column(dataset)
    return dataset.has_ids and _text_array(dataset) is None


def _text_column(dataset: Dataset) -> int | None:
    """Of the columns of text beside a column of vectors, the one with the most words."""
    table, roles = dataset.table, dataset.roles
    if not table.vectors:
        return None
    words = {
        column: _mean_words(table.columns[column])
        for column in (*roles.left_out, *roles.kinds)
        if roles.left_out.get(column) not in ("date", "constant")
        and roles.kinds.get(column) != "category"
    }
    # A one-word id does not say what a vector stands for.
    texts = [c for c in words if words[c] >= _LEAST_WORDS or roles.left_out.get(c) == "text"]
    return max(texts, key=words.__getitem__, default=None)


def _text_array(dataset: Dataset) -> Column | None:
    """An npz file's array of text is the table's index, and is the only index with a name."""
    index = dataset.table.index
    return index if index and index.name and _mean_words(index) >= _LEAST_WORDS else None


def _mean_words(column: Column) -> float:
    sample = (column.texts or ())[:_SAMPLE]
    return sum(len(text.split()) for text in sample) / max(1, len(sample))


def cells_text(dataset: Dataset, index: int) -> str:
    """The first of a row's cells that are not 0."""
    columns, values = (part[:_MOST_CELLS].tolist() for part in dataset.columns.cells(index))
    pairs = zip(columns, values, strict=True)
    return ", ".join(f"{dataset.columns.names[c]} {plain_number(value)}" for c, value in pairs)


def with_own_value(dataset: Dataset, index: int, feature: int, between: str = " ") -> str:
    """A feature's name with the value that it had before it was standardized."""
    columns, name = dataset.columns, dataset.features.names[feature]
    if feature >= columns.count:  # A product of features is not in the user's file.
        return name
    value = float(columns.exact(index, feature))
    fields = dataset.fields if has_text(dataset) else ()
    if any(field.kind != "number" and feature in field.places for field in fields):
        return name if value else f"not {name}"
    return f"{name}{between}{value:.7g}"


def identifying_cells(data: Dataset, index: int) -> list[object]:
    """The CSV cells by which a user finds the row in their own file."""
    row = int(data.rows[index])
    name = escape_formula(data.classes[data.codes[index]])
    return [row, escape_formula(data.id_of(row)), data.line_of(row) or "", name]


def file_row(dataset: Dataset, index: int) -> str:
    """A row as the user has it: with its edits, and with the columns that training left out.

    The class and a numeric id are left out, since they are shown beside the row already.
    The row's own text stands in for its vectors.
    """
    table, roles, at = dataset.table, dataset.roles, int(dataset.rows[index]) - 1
    if dataset.raw_table and set(table.changes.get(at) or ()) <= {roles.label}:
        return _cells(dataset.raw_table, at, list(range(dataset.raw_table.width - 1)))
    text = own_text(dataset, index)
    if text and not table.vectors:  # The whole row is one vector.
        return text
    if lists_its_cells(dataset) and not text:
        return cells_text(dataset, index)
    shown: set[int | None] = {roles.label}
    if roles.id is not None and not table.columns[roles.id].is_text:
        shown.add(roles.id)
    if text:
        shown.update([_text_column(dataset)], *table.vectors)
    rest = [column for column in range(table.width) if column not in shown]
    cells = _cells(table, at, rest)
    return f"{text} ({cells})" if text and cells else text or cells


def used_cells(dataset: Dataset, index: int) -> str:
    """A row's own text, or else its id and only the cells that it is trained on."""
    if text := own_text(dataset, index):
        return text
    if dataset.raw_table or lists_its_cells(dataset):
        return file_row(dataset, index)
    row = int(dataset.rows[index])
    cells = _cells(dataset.table, row - 1, list(dataset.roles.features))
    return f"{clipped(dataset.id_of(row), 20)}: {cells}" if dataset.id_of(row) else cells


def _cells(table: Table, index: int, columns: list[int]) -> str:
    """As in `Sex=male, Age 80`."""
    if len(columns) == 1 and table.columns[columns[0]].is_text and not table.has_header:
        return clipped(table.cell(index, columns[0]), _MOST_CHARACTERS)
    cells = (
        table.name_of(column)
        + ("=" if table.columns[column].is_text else " ")
        + clipped(table.cell(index, column) or "?", _MOST_CHARACTERS)
        for column in columns
    )
    return listed(cells, len(columns), _MOST_CELLS)


@lru_cache(1)
def picture_side(dataset: Dataset) -> int | None:
    """The width in pixels, if the rows are square pictures stored one line after another.

    In a picture, a pixel is more like the one below it than like one half a line along. That
    tells it from a spectrum, or any other table with a square number of columns.
    """
    columns = dataset.columns
    side = isqrt(columns.count)
    if not 8 <= side <= 64 or side**2 != columns.count or has_text(dataset) or len(dataset) < 2:
        return None
    rows = columns.rows(slice(0, None, 1 + len(dataset) // _SAMPLE))
    rows = rows - rows.mean(axis=0)
    itself, below, along = (
        np.sum(rows[:, lag:] * rows[:, : side**2 - lag]) for lag in (0, side, side // 2)
    )
    return side if below - max(along, 0) > _CLEARLY * itself else None


class Ranking:
    """Rows by ascending key, with ties in row order.

    A list shows only a few rows at a time, so the rows after those are never sorted.
    """

    def __init__(self, count: int, among: Ints | None, keys: NDArray[Any] | None) -> None:
        """`among` lists the indices to rank, in ascending order. None means all `count`."""
        self._indices = np.arange(count) if among is None else among
        self._keys = keys if keys is None or among is None else keys[among]

    def __len__(self) -> int:
        return len(self._indices)

    def window(self, start: int, stop: int) -> list[int]:
        """The indices at these ranks."""
        indices, keys, stop = self._indices, self._keys, min(stop, len(self))
        if keys is not None and start < stop:
            last = np.partition(keys, stop - 1)[stop - 1]
            lower, tied = np.flatnonzero(keys < last), np.flatnonzero(keys == last)[:stop]
            indices = indices[np.append(lower[keys[lower].argsort(kind="stable")], tied)]
        return list(indices[start:stop].tolist())

    def rank(self, index: int) -> int | None:
        """Where this index stands, if it is ranked at all."""
        at, keys = int(self._indices.searchsorted(index)), self._keys
        if index not in self._indices[at : at + 1]:
            return None
        if keys is None:
            return at
        return int(np.count_nonzero(keys < keys[at]) + np.count_nonzero(keys[:at] == keys[at]))
