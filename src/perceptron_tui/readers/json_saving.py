"""Writing edits back into JSON and JSON Lines, in the layout that the file had."""

import json
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any

import orjson

from perceptron_tui.data.cells import TRUTH
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.json_files import (
    Layout,
    Path,
    cells_at,
    declared_categories,
    declared_fields,
    top_values,
    value_at,
)
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import plain_number


def ending(_file: InputFile, table: Table) -> str:
    return ".json" if table.layout.columns[0][0] else ".jsonl"


def write(file: InputFile, table: Table) -> Iterator[bytes]:
    """UTF-8. Numbers keep their spelling, and in JSON Lines the other lines are copied."""
    layout: Layout = table.layout
    # Numbers are held as the bytes that spell them, so that none is rounded or changes its type.
    decoder = json.JSONDecoder(
        parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode
    )
    values, spans = [], array("q")
    for value, start, end in top_values(file, decoder):
        values.append(value)
        spans.extend((start, end))
    text, is_lines = file.text, not layout.columns[0][0]
    newline = "\r\n" if "\r\n" in text else "\n"
    keys = _add_rows(values, table)
    _set_cells(values, table, keys)
    if not is_lines:
        _remove_rows(values, table, keys)
    done = 0
    for number in sorted(row + layout.header_rows for row in table.changes) if is_lines else [0]:
        is_new = 2 * number >= len(spans)
        start, end = (max(done, spans[-1]),) * 2 if is_new else spans[2 * number : 2 * number + 2]
        before, done = text[done:start], end
        if is_lines and table.changes[number - layout.header_rows] is None:
            # The line break before it goes too. The first line has none, so it takes the next.
            yield before.rstrip().encode()
            continue
        indent = orjson.OPT_INDENT_2 if text.find("\n", start, end) >= 0 else 0
        try:
            spelled = orjson.dumps(values[number], default=orjson.Fragment, option=indent)
        except orjson.JSONEncodeError as error:
            raise PerceptronError(f"{file.name} cannot be written as JSON: {error}.") from error
        yield (before + newline * is_new).encode() + spelled.replace(b"\n", newline.encode())
    yield text[done:].encode()


def _add_rows(values: list[Any], table: Table) -> dict[Path, Sequence[Any]]:
    """Give every container a blank entry for each new row. Returns each row's key in each."""
    layout: Layout = table.layout
    skip = layout.header_rows
    height = max(table.height, max(table.changes, default=0) + 1)
    keys: dict[Path, Sequence[Any]] = {}
    for path in {path for path, _ in layout.columns} | (
        {layout.row_names} if layout.row_names else set()
    ):
        container = value_at(values, path)
        if isinstance(container, list):
            container += [_blank(container[skip]) for _ in range(table.height, height)]
        else:
            names = (str(number) for number in count(table.height) if str(number) not in container)
            for name in islice(names, height - table.height):
                container[name] = _blank(next(iter(container.values())))
        keys[path] = range(skip, len(container)) if isinstance(container, list) else list(container)
    return keys


def _remove_rows(values: list[Any], table: Table, keys: dict[Path, Sequence[Any]]) -> None:
    for path, names in keys.items():
        gone = {row for row, cells in table.changes.items() if cells is None}
        gone |= {row for row in range(table.height, len(names)) if row not in table.changes}
        for row in sorted(gone, reverse=True):
            del value_at(values, path)[names[row]]


def _set_cells(values: list[Any], table: Table, keys: dict[Path, Sequence[Any]]) -> None:
    fields = declared_fields(values[0])
    layout: Layout = table.layout
    for column, (path, within) in enumerate(layout.columns):
        edits = {row: new[column] for row, new in table.changes.items() if new and column in new}
        container, example = value_at(values, path), None
        if edits and not (missing := table.columns[column].missing).all():
            example = value_at(container, (keys[path][int(missing.argmin())], *within))
        for row, value in edits.items():
            *steps, last = [keys[path][row], *within]
            parent = container
            for step in steps:
                if isinstance(parent, dict) and parent.get(step) is None:
                    parent[step] = {}
                parent = parent[step]
            parent[last] = _like(example, value)
        if field := fields.get(table.heading(column)):
            rows = [row for row, cells in table.changes.items() if cells is not None]
            _widen(field, cells_at([container[keys[path][row]] for row in rows], within))


def _blank(entry: Any) -> Any:
    """An entry of the same shape, with every cell missing."""
    if isinstance(entry, dict):
        return {name: _blank(value) for name, value in entry.items()}
    return [_blank(value) for value in entry] if isinstance(entry, list) else None


def _like(example: Any, value: str | float) -> Any:
    """An edited cell in the type of the column's other cells, if it fits that type."""
    text = value if isinstance(value, str) else str(plain_number(value))
    if isinstance(example, bool) and TRUTH.get(text.casefold(), value) in (0, 1):
        return bool(TRUTH.get(text.casefold(), value))
    is_numeral = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?", text)
    if isinstance(example, str) or not is_numeral:
        return text
    has_point = isinstance(example, bytes) and b"." in example
    return (repr(value) if has_point and isinstance(value, float) else text).encode()


def _widen(field: dict[str, Any], cells: list[Any]) -> None:
    """pandas casts each cell to its declared type, so the declaration must allow the new cells."""
    present = [cell for cell in cells if cell is not None]
    if categories := declared_categories(field):
        categories += [cell for cell in dict.fromkeys(present) if cell not in categories]
    elif field.get("type") in ("integer", "boolean"):
        if any(isinstance(cell, bytes) and not cell.lstrip(b"-").isdigit() for cell in present):
            field["type"] = "number"
            field.pop("extDtype", None)
        elif None in cells:
            field.setdefault("extDtype", "Int64" if field["type"] == "integer" else "boolean")
