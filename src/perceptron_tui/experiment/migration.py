"""Saved state of versions 1 and 2, which held only the options that the user gave.

Their columns and classes were guessed at every opening, and their edits followed those guesses.
This module makes the guesses of their time once more, so that the record can name the result.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.labels import named_labels
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.roles import assign_roles, numbers_the_rows, unused_columns
from perceptron_tui.data.table import Column, MatrixColumns, Table
from perceptron_tui.experiment.edits import Edit, Rows, Value, names_in_class, new_cells
from perceptron_tui.experiment.settings import Settings

_ID_NAME = re.compile(r"(?i:id|.*[_ .-]id|unnamed: 0(\.\d)?)|.*[a-z]I[dD]").fullmatch
_SIGNS = {-1, 1}
_KINDS: dict[str, Any] = {"flip": "relabel", "change": "set", "write": "set"}


@dataclass(frozen=True)
class OldEdit:
    """An edit as versions 1 and 2 saved it. It named features, and never the label's column."""

    kind: Literal["flip", "leave_out", "change", "write", "add", "move"]
    rows: Rows
    feature: str = ""
    value: float = 0.0
    checksum: int = 0
    point: dict[str, float] = field(default_factory=dict)
    text: str = ""


@dataclass(frozen=True)
class OldRecord:
    """What an older version saved. It can be migrated only once its file has been read."""

    version: int
    settings: Settings
    edits: tuple[OldEdit, ...]


def as_it_was_read(table: Table, old: OldRecord) -> Dataset:
    """The rows with the label, the features and the classes that the old version chose."""
    options = old.settings.data
    if options.missing == "ask":
        options = replace(options, missing="skip")
    if not (options.positive or options.negative or options.classes):
        options = replace(options, classes=("all",))
    if isinstance(table.columns, MatrixColumns):
        return Dataset.of(table, options)
    # What a format declared was not looked at.
    table = replace(table, columns=[replace(each, declared=None) for each in table.columns])
    if options.label is None and table.label is None:
        options = replace(options, label=str(_label(table, options, old.version) + 1))
    if old.version > 1:
        return Dataset.of(table, options)
    label = assign_roles(table, options).label
    numbers = [c for c in _columns_in_use(table, 1) if c != label and not table.columns[c].is_text]
    options = replace(options, features=options.features or tuple(str(c + 1) for c in numbers))
    dataset = Dataset.of(table, options)
    if options.classes and dataset.positive < dataset.negative == dataset.positive[:-1] + "-":
        return Dataset.of(table, replace(options, classes=None, positive=dataset.negative))
    return dataset


def _columns_in_use(table: Table, version: int) -> list[int]:
    """Those that were not set aside as empty, as ids or, from version 2, as dates."""
    aside = unused_columns(table, None)
    if version > 1:
        return [column for column in range(table.width) if column not in aside]
    columns = [column for column in range(table.width) if not table.columns[column].is_empty]

    def was_an_id(column: int) -> bool:
        counts_rows = column == columns[0] and len(columns) > 2 and numbers_the_rows(table, column)
        is_a_name = table.columns[column].is_text and aside.get(column) == "id"
        return bool(_ID_NAME(table.heading(column))) or counts_rows or is_a_name

    return [column for column in columns if not was_an_id(column)]


def _label(table: Table, options: DataOptions, version: int) -> int:
    """The old versions asked when in doubt, and saved the answer, so no doubt is left here."""
    named = [*(options.features or ()), *(options.categories or ()), *(options.words or ())]
    features = {table.find_column(name, "--features") for name in named}
    columns = [c for c in _columns_in_use(table, version) if c not in features] or [0]
    if by_name := named_labels(table, columns):
        return by_name[0]
    values = {column: _few_values(table.columns[column]) for column in columns}
    first, last = columns[0], columns[-1]
    texts = [c for c in columns if table.columns[c].is_text and values[c]]
    texts = [column for column in texts if len(values[column]) != 1] or texts
    if values[last] == _SIGNS:
        return last
    rest_are_flags = all(values[c] in ({0}, {1}, {0, 1}) for c in columns[1:])
    if values[first] == _SIGNS and len(columns) > 2 and rest_are_flags:
        return first
    if not texts and all(0 < len(each) <= 2 for each in values.values()):
        return last
    if values[first] == _SIGNS and len(values[last]) != 2 and last not in texts:
        return first
    if texts or table.columns[last].is_text:
        return texts[0] if texts else last
    only_first_varies = len(values[first]) > 1 and len(values[last]) < 2
    return first if only_first_varies and table.height >= 20 else last


def _few_values(column: Column) -> set[float | str]:
    """The column's values, if they could be classes."""
    values: set[float | str] = {text.casefold() for text in column.texts or ()}
    if not column.is_text:
        numbers = np.unique(column.numbers[np.isfinite(column.numbers)])
        if len(numbers) > 10 or (len(numbers) > 2 and (numbers % 1).any()):
            return set()
        values = set(numbers.tolist())
    few = len(values) <= 2 or (len(values) <= 10 and 2 * len(values) <= len(column.values))
    return values if few else set()


def migrated_edits(dataset: Dataset, old_edits: tuple[OldEdit, ...]) -> tuple[Edit, ...]:
    """The edits with their columns named. One that had no effect has no column, and is dropped."""
    indices = {each.name: at for at, each in enumerate(dataset.fields)} if old_edits else {}
    codes = {row: dataset.find(row) for edit in old_edits for row in edit.rows}
    codes = {row: None if at is None else int(dataset.codes[at]) for row, at in codes.items()}
    edits = []
    for old in old_edits:
        cell: Value = old.text if old.kind == "write" else old.value
        named = {old.feature: cell} if old.kind in ("change", "write") else old.point
        values = {indices[name]: value for name, value in named.items() if name in indices}
        label = None
        if old.kind in ("flip", "add"):
            now = codes[old.rows[0]]
            if old.text in dataset.classes:
                code = dataset.classes.index(old.text)
            elif old.text or now is None or dataset.is_multiclass:
                continue
            else:
                code = 1 - now
            codes |= dict.fromkeys(old.rows, code)
            label = names_in_class(dataset, code)[0]
        cells = new_cells(dataset, values, label)
        if cells or old.kind == "leave_out":
            edits.append(Edit(_KINDS.get(old.kind, old.kind), old.rows, cells, old.checksum))
    return tuple(edits)
