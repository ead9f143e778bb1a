"""JSON and JSON Lines: records, rows, columns, or an array of rows with one of labels."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.parsing.cells import is_number
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.readers.frames import frame_table
from perceptron_tui.data.readers.named_arrays import arrays_table, wanted_names
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.data.text import clipped, counted

# A table's first heading may be in brackets too: [mm], or [1].
_OPENING = re.compile(
    r"""\s*(\{\s*["'}]|\[\s*([\[{\]"]|(-?\d[\d.eE+-]*|true|false|null|NaN)\s*,))"""
).match
# Lines that are left around JSON copied from Markdown or from code.
_REMARK = re.compile(r"^(```|//|# ).*", re.MULTILINE)
_NEXT_VALUE = re.compile(r"[^\s]").search


def recognises(file: InputFile) -> bool:
    return bool(_OPENING(_REMARK.sub("", file.first_block.text[:10_000])))


def read(file: InputFile) -> Table:
    if file.summary.size > limits.MAX_JSON_BYTES:
        raise PerceptronError(
            f"{file.name} is past the limit of {limits.MAX_JSON_BYTES / 1e9:g} GB for JSON. "
            "Save it as CSV."
        )
    try:
        lines, values = zip(*_values(file), strict=True)
        if len(values) == 1:
            return _document_table(file, values[0])
        table = _rows_table(file, list(values), "JSON Lines")
    except (RecursionError, OverflowError) as error:
        raise PerceptronError(
            f"{file.name} is nested too deeply, or holds too large a number. Save it as CSV."
        ) from error
    table.lines = np.array(lines[-table.height :])
    return table


def _values(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Each value with its line. The standard decoder takes the NaN that Python writes."""
    text = "".join(_REMARK.sub("", block.text) for block in file.blocks())
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _NEXT_VALUE(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise PerceptronError(
                f"{file.name}, line {error.lineno}, character {error.colno}: not valid JSON "
                f"({error.msg}). Mend it there."
            ) from error
        except ValueError as error:  # A whole number of thousands of digits.
            raise OverflowError from error
        yield line, value


def _document_table(file: InputFile, document: Any) -> Table:
    if isinstance(document, list):
        if _is_rows_then_labels(document):
            return _lists_table(file, {"rows": document[0], "labels": document[1]})
        return _rows_table(file, document, "JSON")
    parts = list(document.values())
    if parts and all(isinstance(part, dict) and _is_flat(part.values()) for part in parts):
        # pandas writes columns by their rows' numbers, or rows by their numbers.
        if all(key.isdecimal() for key in parts[0]):
            parts = [{name: cells.get(row) for name, cells in document.items()} for row in parts[0]]
        return _rows_table(file, parts, "JSON")
    lists = dict(_lists(document))
    if not lists:
        return _rows_table(file, [document], "JSON")
    return _lists_table(file, {name: lists[name] for name in wanted_names(file, list(lists))})


def _is_flat(cells: Any) -> bool:
    return not any(isinstance(cell, list | dict) for cell in cells)


def _is_rows_then_labels(document: list[Any]) -> bool:
    if len(document) != 2 or not all(isinstance(part, list) and part for part in document):
        return False
    return isinstance(document[0][0], list) and _is_flat(document[1])


def _lists(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in document.items():
        if isinstance(value, dict) and name != "schema":
            yield from _lists(value, f"{prefix}{name}.")
        elif isinstance(value, list) and value:
            yield prefix + name, value


def _lists_table(file: InputFile, lists: dict[str, list[Any]]) -> Table:
    records = [name for name, cells in lists.items() if isinstance(cells[0], dict)]
    if len(records) > 1:
        raise PerceptronError(
            f"{file.name} holds several lists of records. Name one, as in "
            f"--sheet {clipped(records[0])}."
        )
    if records:
        rows = lists[records[0]]
        # Labels beside the records would be lost without a word.
        if beside := [
            n for n, cells in lists.items() if cells is not rows and len(cells) == len(rows)
        ]:
            rows = [
                {**row, **{name: lists[name][place] for name in beside}}
                for place, row in enumerate(_checked(file.name, rows))
            ]
        return _rows_table(file, rows, "JSON")
    arrays = {}
    for name, cells in lists.items():
        if isinstance(cells[0], list):
            _checked(f"{file.name}, '{clipped(name)}'", cells)
        arrays[name] = np.array(cells, object)
    return arrays_table(file, arrays, "JSON")


def _checked(name: str, rows: list[Any]) -> list[Any]:
    """pandas would pad a short row in silence."""
    first = rows[0]
    for number, row in enumerate(rows, 1):
        if isinstance(first, list | dict) and type(row) is not type(first):
            raise PerceptronError(f"{name}, row {number} is unlike the first. Mend or remove it.")
        if isinstance(first, list) and len(row) != len(first):
            raise PerceptronError(
                f"{name}, row {number}: {counted(len(row), 'cell')}, where the first has "
                f"{len(first)}. Mend or remove it; write null for a missing value."
            )
    return rows


def _rows_table(file: InputFile, rows: list[Any], kind: str) -> Table:
    import pandas as pd

    if not rows:
        raise no_rows(file.name)
    first = _checked(file.name, rows)[0]
    if isinstance(first, dict):
        rows = [row if _is_flat(row.values()) else dict(_fields(row)) for row in rows]
        limits.check_shape(file.name, len(rows), len(set().union(*rows)) - 1)
        table = frame_table(file, pd.DataFrame(rows), named=True)
    elif isinstance(first, list) and _is_header(first, rows[1:]):
        table = frame_table(file, pd.DataFrame(rows[1:], columns=first), named=True)
    else:
        cells = rows if isinstance(first, list) else {0: rows}
        table = frame_table(file, pd.DataFrame(cells), named=False)
    table.format = kind
    return table


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _is_header(first: list[Any], rows: list[list[Any]]) -> bool:
    return all(
        isinstance(cell, str) and not is_number(cell) and all(row[column] != cell for row in rows)
        for column, cell in enumerate(first)
    )
