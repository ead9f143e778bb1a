"""JSON and JSON Lines: records, rows, columns, or an array of rows with one of labels.

Every layout comes down to some containers, each with one entry for each row. A column is found
by a path to a container, and a path within each entry. `json_saving` follows the same paths.
"""

import json
import re
from array import array
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import count, islice
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.cells import is_number
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.readers.named_arrays import LABEL_NAME, arrays_table, wanted_names
from perceptron_tui.readers.source import InputFile
from perceptron_tui.readers.typed import declare, origins, table_of_columns
from perceptron_tui.text import clipped, counted

# A table's first heading may be in brackets too: [mm], or [1].
_OPENING = re.compile(
    r"""\s*(\{\s*["'}]|\[\s*([\[{\]"]|(-?\d[\d.eE+-]*|true|false|null|NaN)\s*,))"""
).match
# Lines that are left around JSON copied from Markdown or from code.
_REMARK = re.compile(r"^(```|//|# ).*", re.MULTILINE)
_NEXT_VALUE = re.compile(r"[^\s\ufeff]").search

Path = tuple[str | int, ...]
"""Keys to follow. A path to a container begins at the list of the file's top-level values."""


class Layout(NamedTuple):
    columns: list[tuple[Path, Path]]
    """For each column, its container and its place within an entry."""
    row_names: Path | None = None
    """A list of the rows' names, which gains and loses entries as the others do."""
    header_rows: int = 0


def recognises(file: InputFile) -> bool:
    return bool(_OPENING(_REMARK.sub("", "\n".join(line[:1000] for line in file.head))))


def read(file: InputFile) -> Table:
    limits.check_json(file.name, file.utf8.blocks())
    values, lines, line, last = [], array("q"), 1, 0
    try:
        for value, start, _ in top_values(file, json.JSONDecoder()):
            line, last = line + file.text.count("\n", last, start), start
            values.append(value)
            lines.append(line)
        table = _document_table(file, values) if len(values) == 1 else _rows_table(file, values, ())
    except (RecursionError, OverflowError) as error:
        raise PerceptronError(
            f"{file.name} is nested too deeply, or holds too large a number. Save it as CSV."
        ) from error
    table.format = table.format or "JSON"
    if len(values) > 1:
        table.format, table.lines = "JSON Lines", np.array(lines[-table.height :])
    return table


def top_values(file: InputFile, decoder: json.JSONDecoder) -> Iterator[tuple[Any, int, int]]:
    """Each top-level value, with its start and end. Python's own decoder accepts NaN."""
    text, end = _REMARK.sub(lambda remark: " " * len(remark[0]), file.text), 0
    for number in count():
        if not (found := _NEXT_VALUE(text, end)):
            return
        if number % 50_000 == 0:
            file.progress(0.1 + 0.6 * end / len(text))
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise PerceptronError(
                f"{file.name}, line {error.lineno}, character {error.colno}: not valid JSON "
                f"({error.msg}). Fix it there."
            ) from error
        except ValueError as error:  # A whole number of thousands of digits.
            raise OverflowError from error
        yield value, found.start(), end


def _document_table(file: InputFile, values: list[Any]) -> Table:
    match document := values[0]:
        case [[list(), *_], [_, *_] as labels] if _is_flat(labels):
            return _lists_table(file, values, {"rows": (0, 0), "labels": (0, 1)})
        case list():
            return _rows_table(file, document, (0,))
    parts = document.values()
    if parts and all(isinstance(part, dict) and part and _is_flat(part.values()) for part in parts):
        return _keyed_table(file, document)
    paths = {_name(path): (0, *path) for path in _lists(document)}
    if not paths:
        return _rows_table(file, values, ())
    table = _lists_table(file, values, paths)
    if fields := declared_fields(document):
        key = document["schema"].get("primaryKey")
        index = dict.fromkeys(map(str, key if isinstance(key, list) else [key]), "index")
        kinds = {name: "category" for name, field in fields.items() if declared_categories(field)}
        kinds |= {name: "date" for name, field in fields.items() if field.get("type") == "datetime"}
        declare(table, [(kinds | index).get(column.name) for column in table.columns])
    return table


def declared_fields(document: Any) -> dict[str, Any]:
    """The columns by name, if the document describes them as pandas' orient="table" does."""
    match document:
        case {"schema": {"fields": list(fields)}}:
            return {str(field.get("name")): field for field in fields if isinstance(field, dict)}
    return {}


def declared_categories(field: Any) -> list[Any]:
    match field:
        case {"constraints": {"enum": list(categories)}}:
            return categories
    return []


def _keyed_table(file: InputFile, document: dict[str, Any]) -> Table:
    """An object of objects: columns that hold named rows, or named rows that hold columns."""
    inner = list(dict.fromkeys(key for part in document.values() for key in part))
    limits.check_cells(file.name, len(document) * len(inner))
    if _is_by_column(file, document, inner):
        columns = (_objects([part.get(row) for row in inner]) for part in document.values())
        table, rows = table_of_columns(file, columns, list(document)), inner
        if all(list(part) == inner for part in document.values()):
            table.layout = Layout([((0, name), ()) for name in document])
    else:
        table, rows = _rows_table(file, list(document.values()), (0,)), list(document)
    table.index = column_of("", _objects(rows))
    return table


def _is_by_column(file: InputFile, document: dict[str, Any], inner: list[str]) -> bool:
    """pandas writes both layouts. The first clue that fits only one of them decides."""
    if file.options.sheet in ("columns", "rows"):
        return file.options.sheet == "columns"
    outer, parts = list(document), document.values()

    def clues(names: list[str], rows: list[str], columns: Iterator[Any]) -> tuple[bool, ...]:
        types = {frozenset(map(type, cells)) - {type(None)} for cells in columns}
        return (
            bool(set(names) & set(file.expected)),
            all(len(each) < 2 or each == {int, float} for each in types),
            bool(LABEL_NAME(names[-1])),
            all(len(each) < 2 for each in types),
            all(map(str.isdecimal, rows)) and len(rows) >= len(names),
        )

    by_column = clues(outer, inner, (part.values() for part in parts))
    by_row = clues(inner, outer, ([part.get(name) for part in parts] for name in inner))
    if by_column != by_row:
        return by_column > by_row
    first = clipped(outer[0])
    raise Question(
        f"{file.name}: is '{first}' the name of a column, or of a row?",
        "Give --sheet columns or --sheet rows.",
        [Choice(f"'{first}' is a {side}", {"sheet": f"{side}s"}) for side in ("column", "row")],
        [
            ["", *inner[:6]],
            *([n, *(str(document[n].get(k)) for k in inner[:6])] for n in outer[:4]),
        ],
    )


def _lists(document: dict[str, Any]) -> Iterator[Path]:
    for name, value in document.items():
        if isinstance(value, dict) and name != "schema":
            yield from ((name, *path) for path in _lists(value))
        elif isinstance(value, list) and value:
            yield (name,)


def _lists_table(file: InputFile, values: list[Any], paths: dict[str, Path]) -> Table:
    every = {name: value_at(values, path) for name, path in paths.items()}
    lists = {name: every[name] for name in wanted_names(file, list(every))}
    records = [name for name, cells in lists.items() if isinstance(cells[0], dict)]
    if len(records) > 1:
        raise PerceptronError(
            f"{file.name} holds several lists of records. Name one, as in "
            f"--sheet {clipped(records[0])}."
        )
    if records:
        rows = lists.pop(records[0])
        # Labels beside the records would be lost without a word.
        beside = {name: cells for name, cells in lists.items() if len(cells) == len(rows)}
        table = _rows_table(file, rows, paths[records[0]], [(paths[n], beside[n]) for n in beside])
        used = {*records, *beside}
    else:
        for name, cells in lists.items():
            if isinstance(cells[0], list):
                _check_rows(f"{file.name}, '{clipped(name)}'", cells)
        arrays = {name: np.array(cells, object) for name, cells in lists.items()}
        table, reading = arrays_table(file, arrays, "JSON")
        places = [
            (paths[name], at) for name in reading.names for at in np.ndindex(arrays[name].shape[1:])
        ]
        has_index = "index" not in reading.names and len(every.get("index", ())) == table.height
        if all(len(every[name]) == table.height for name in reading.names):
            table.layout = _layout(table, places)._replace(
                row_names=paths["index"] if has_index else None
            )
        used = {*reading.names, reading.header or "", "index"}
    # Another list may or may not belong to the rows, so a row cannot safely be added or removed.
    if any(len(cells) == table.height for name, cells in every.items() if name not in used):
        table.layout = None
    return table


def _rows_table(
    file: InputFile, rows: list[Any], path: Path, beside: Sequence[tuple[Path, list[Any]]] = ()
) -> Table:
    """Records, lists or bare values. `beside` holds further columns for records."""
    if not rows:
        raise no_rows(file.name)
    _check_rows(file.name, rows)
    first, header_rows = rows[0], 0
    keys: list[Path] = [()]
    names: list[Any] | None = None
    if isinstance(first, dict):
        keys = _fields(rows)
        names = [*map(_name, keys), *(_name(other[1:]) for other, _ in beside)]
    elif isinstance(first, list):
        keys = [(place,) for place in range(len(first))]
        if _is_header(file, rows):
            names, rows, header_rows = first, rows[1:], 1
    limits.check_shape(file.name, len(rows), len(keys) - 1)
    sources = [
        *((path, rows, key) for key in keys),
        *((other, cells, ()) for other, cells in beside),
    ]
    table = table_of_columns(
        file, (_objects(cells_at(each, key)) for _, each, key in sources), names
    )
    places = [(container, key) for container, _, key in sources]
    layout = _layout(table, places)._replace(header_rows=header_rows)
    # A field that is a value in one record and an object in another has no room for both.
    parents = {key[:depth] for key in keys for depth in range(1, len(key))}
    columns = zip(table.columns, layout.columns, strict=True)
    if all(column.is_empty for column, (_, key) in columns if key in parents):
        table.layout = layout
    return table


def _layout(table: Table, places: list[tuple[Path, Path]]) -> Layout:
    found = origins(table, places)
    return Layout([(path, key if at is None else (*key, at)) for (path, key), at in found])


def _check_rows(name: str, rows: list[Any]) -> None:
    first = rows[0]
    for number, row in enumerate(rows, 1):
        if isinstance(first, list | dict) and type(row) is not type(first):
            raise PerceptronError(
                f"{name}, row {number} differs in form from row 1. Fix or remove it."
            )
        if isinstance(first, list) and len(row) != len(first):
            raise PerceptronError(
                f"{name}, row {number}: {counted(len(row), 'cell')}, where the first has "
                f"{len(first)}. Fix or remove it; write null for a missing value."
            )


def _is_header(file: InputFile, rows: list[list[Any]]) -> bool:
    if not all(isinstance(cell, str) and not is_number(cell) for cell in rows[0]):
        return False
    if file.expected and (len(rows) == 1 or set(file.expected) <= set(rows[0])):
        return set(file.expected) <= set(rows[0])
    return all(row[n] != cell for row in islice(rows, 1, None) for n, cell in enumerate(rows[0]))


def _fields(records: list[dict[str, Any]]) -> list[Path]:
    """The path to every field, in the order of first appearance."""
    found: dict[Any, None] = {}
    for record in records:
        if dict not in map(type, record.values()):
            found |= dict.fromkeys(record)
            continue
        for name, value in record.items():
            inner = _fields([value]) if isinstance(value, dict) else None
            found |= dict.fromkeys([name] if inner is None else [(name, *path) for path in inner])
    return [key if isinstance(key, tuple) else (key,) for key in found]


def cells_at(entries: list[Any], path: Path) -> list[Any]:
    """What each entry has at the path, or None. An object there has columns of its own."""
    for key in path:
        if isinstance(key, int):
            entries = [entry[key] for entry in entries]
        else:
            entries = [entry.get(key) if type(entry) is dict else None for entry in entries]
    if path and isinstance(path[-1], str) and dict in map(type, entries):
        return [None if type(entry) is dict else entry for entry in entries]
    return entries


def _objects(cells: list[Any]) -> Any:
    return np.fromiter(cells, object, len(cells))


def value_at(value: Any, path: Path) -> Any:
    return reduce(getitem, path, value)


def _name(path: Path) -> str:
    return ".".join(map(str, path))


def _is_flat(cells: Any) -> bool:
    return not any(isinstance(cell, list | dict) for cell in cells)
