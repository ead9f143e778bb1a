"""The terms of a search, such as Age>60: how they are written, and the cells that they compare."""

import re

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.data.fields import MISSING_VALUE

_QUOTED = r'"(?:[^"]|"")*"'
_TERM = re.compile(rf"(?:(?<![^\s,<>=]){_QUOTED}|[^,])+")
_CONDITION = re.compile(rf"({_QUOTED}|.+?)\s*(<=|>=|!=|=|<|>)\s*(.+)", re.DOTALL)


def written(name: str, sign: str, value: str) -> str:
    """A comparison, with quotation marks where the search would otherwise misread it.

    >>> print(written("Age", ">", "60"), written("city", "=", "Paris, Texas"))
    Age>60 city="Paris, Texas"
    """
    return _quoted(name) + sign + _quoted(value)


def _quoted(text: str) -> str:
    is_plain = text == text.strip() and not re.search(r'[,"<>=]|!$', text)
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, text) else text


def terms_of(text: str) -> list[str]:
    """The parts of a search, between the commas that are not in quotation marks."""
    return [term.strip() for term in _TERM.findall(text) if term.strip()]


def comparison_in(term: str) -> tuple[str, str, str] | None:
    """A term's name, sign and value, if it is a comparison."""
    found = None if re.fullmatch(_QUOTED, term) else _CONDITION.fullmatch(term)
    return (unquoted(found[1]), found[2], unquoted(found[3])) if found else None


def missing_in(data: Dataset, at: int) -> Mask:
    """The rows with no value in the field at this index, even if one was filled in."""
    if data.preprocessor.is_plain:
        return np.zeros(len(data), bool)
    column = data.roles.features[at]
    return _as_edited(data, column, data.table.columns[column].missing, blank=True)


def _as_edited(data: Dataset, column: int, by_line: Mask, blank: bool) -> Mask:
    """A fact about the file's cells, for the rows in use. Edits count only if `blank` and empty."""
    found = np.pad(by_line, (0, max(0, int(data.rows.max(initial=0)) - len(by_line))))
    for index, cells in data.table.changes.items():
        if cells and column in cells and index < len(found):
            found[index] = blank and cells[column] in ("", MISSING_VALUE)
    return np.asarray(found[data.rows - 1])


def numbers_in(data: Dataset, at: int) -> Floats:
    """A field of numbers in the user's own units, with NaN where the value is missing."""
    return np.where(missing_in(data, at), np.nan, data.columns.column(data.fields[at].start))


def categories_in(data: Dataset, at: int) -> Ints:
    """Each row's index among a category's values, or -1 if training never saw its value."""
    field, column = data.fields[at], data.roles.features[at]
    flags = data.columns.values[:, field.start : field.places.stop]
    indices = np.asarray(flags @ np.arange(1.0, len(field.places) + 1)).astype(np.int32)
    if len(field.places) == len(field.values):
        return indices - 1
    # Of two values, the first has no feature, so it looks the same as a value never seen.
    unknown = field.unknown(data.table.columns[column], np.arange(data.table.height))
    return np.where(_as_edited(data, column, unknown, blank=False), -1, indices)


def varying_fields(data: Dataset, share: float) -> list[int]:
    """The indices of the fields. A sparse file's must be other than 0 in this share of rows."""
    if not (data.columns.is_sparse and data.preprocessor.is_plain):
        return list(range(len(data.fields)))
    used, counts = np.unique(data.columns.values.indices, return_counts=True)
    return [int(at) for at in used[counts >= share * len(data)]]
