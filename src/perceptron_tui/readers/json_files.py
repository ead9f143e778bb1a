"""JSON and JSON Lines: records, rows, columns, or an array of rows with one of labels.

Every layout comes down to some containers, each with one entry for each row. A column is found
by a path to its container, and a path within each entry. Edits are saved along the same paths.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import count, islice, product
from operator import getitem
from typing import Any

import numpy as np
import orjson

from perceptron_tui.data import limits
from perceptron_tui.data.cells import TRUTH, is_number
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.readers.arrays import LABEL_NAME, arrays_table, wanted_arrays
from perceptron_tui.readers.source import InputFile
from perceptron_tui.readers.typed import declare, kept_rows, origins, table_of_columns
from perceptron_tui.text import clipped, counted, plain_number

# A text table's first heading may be in brackets too: [mm], or [1].
_OPENING = re.compile(
    r"""\s*(\{\s*["'}]|\[\s*([\[{\]"]|(-?\d[\d.eE+-]*|true|false|null|NaN)\s*,))"""
)
# Lines that are left around JSON copied from Markdown or from code.
_COMMENT = re.compile(r"^(```|//|# ).*", re.MULTILINE)
_NEXT_VALUE = re.compile(r"[^\s\ufeff]").search

Path = tuple[str | int, ...]
"""Keys to follow. A path to a container begins at the list of the file's top-level values."""
Field = tuple[Path, Path]
"""The path to a container, and the path within each of its entries."""


def recognises(file: InputFile) -> bool:
    return bool(_OPENING.match(_COMMENT.sub("", "\n".join(line[:1000] for line in file.head))))


def read(file: InputFile) -> Table:
    limits.check_json(file.name, file.as_utf8().blocks())
    try:
        values, lines, _ = _parse(file, json.JSONDecoder())
        if len(values) > 1:
            table = _rows_table(file, values, ())
            table.format, table.lines = "JSON Lines", np.array(lines[-table.height :])
        else:
            table = _document_table(file, values)
            table.format = table.format or "JSON"
    except (RecursionError, OverflowError) as error:
        raise PerceptronError(
            f"{file.name} is nested too deeply, or holds too large a number. Save it as CSV."
        ) from error
    return table


def _parse(file: InputFile, decoder: json.JSONDecoder) -> tuple[list[Any], list[int], list[str]]:
    """The top-level values, the line that each begins on, and the text of each."""
    text = _COMMENT.sub("", file.data.decode(file.encoding))
    values, lines, texts, line, start, end = [], [], [], 1, 0, 0
    while found := _NEXT_VALUE(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise PerceptronError(
                f"{file.name}, line {error.lineno}, character {error.colno}: not valid JSON "
                f"({error.msg}). Fix it there."
            ) from error
        except ValueError as error:  # A whole number has thousands of digits.
            raise OverflowError from error
        values.append(value)
        lines.append(line)
        texts.append(text[start:end])
        if len(values) % 50_000 == 0:
            file.progress(0.1 + 0.6 * end / len(text))
    return values, lines, texts


def _document_table(file: InputFile, values: list[Any]) -> Table:
    """The table in a file that holds a single value."""
    match document := values[0]:
        case [[list(), *_], [_, *_] as labels] if _is_flat(labels):
            return _lists_table(file, values, {"rows": (0, 0), "labels": (0, 1)})
        case list():
            return _rows_table(file, document, (0,))
    parts = document.values()
    if parts and all(isinstance(part, dict) and part and _is_flat(part.values()) for part in parts):
        return _keyed_table(file, document)
    paths = {
        _name(path): (0, *path)
        for path in _paths([document])
        if path[0] != "schema" and isinstance(cells := _at(document, path), list) and cells
    }
    if not paths:
        return _rows_table(file, values, ())
    table, schema = _lists_table(file, values, paths), _schema(document)
    if schema:
        key = document["schema"].get("primaryKey")
        kinds = {name: "category" for name, field in schema.items() if _categories(field)}
        kinds |= {name: "date" for name, field in schema.items() if field.get("type") == "datetime"}
        kinds |= {str(name): "index" for name in (key if isinstance(key, list) else [key])}
        declare(table, [kinds.get(column.name) for column in table.columns])
    return table


def _schema(document: Any) -> dict[str, Any]:
    """The columns by name, if the document describes them as pandas' orient="table" does."""
    match document:
        case {"schema": {"fields": list(fields)}}:
            return {str(field.get("name")): field for field in fields if isinstance(field, dict)}
    return {}


def _categories(field: Any) -> list[Any]:
    match field:
        case {"constraints": {"enum": list(categories)}}:
            return categories
    return []


def _keyed_table(file: InputFile, document: dict[str, Any]) -> Table:
    """An object of objects: columns that hold named rows, or named rows that hold columns."""
    outer, parts = list(document), list(document.values())
    inner = list(dict.fromkeys(key for part in parts for key in part))
    limits.check_cells(file.name, len(outer) * len(inner))

    def clues(names: list[str], rows: list[str], columns: Iterable[Any]) -> tuple[bool, ...]:
        """Signs that these are the columns, with the strongest first."""
        types = {frozenset(map(type, cells)) - {type(None)} for cells in columns}
        return (
            file.options.sheet == ("columns" if names is outer else "rows"),
            bool(set(names) & set(file.expected)),
            all(len(each) < 2 or each == {int, float} for each in types),
            bool(LABEL_NAME(names[-1])),
            all(len(each) < 2 for each in types),
            all(map(str.isdecimal, rows)) and len(rows) >= len(names),
        )

    by_column = clues(outer, inner, (part.values() for part in parts))
    by_row = clues(inner, outer, ([part.get(name) for part in parts] for name in inner))
    if by_column == by_row:
        first = clipped(outer[0])
        preview = [[name, *(str(document[name].get(k)) for k in inner[:6])] for name in outer[:4]]
        raise Question(
            f"{file.name}: is '{first}' the name of a column, or of a row?",
            "Give --sheet columns or --sheet rows.",
            [Choice(f"'{first}' is a {side}", {"sheet": f"{side}s"}) for side in ("column", "row")],
            [["", *inner[:6]], *preview],
        )
    if by_column > by_row:
        table = table_of_columns(file, (_objects(map(part.get, inner)) for part in parts), outer)
        if all(list(part) == inner for part in parts):
            _allow_saving(table, [((0, name), ()) for name in outer])
    else:
        table = _rows_table(file, parts, (0,))
    table.index = column_of("", _objects(inner if by_column > by_row else outer))
    return table


def _lists_table(file: InputFile, values: list[Any], paths: dict[str, Path]) -> Table:
    """The table in some named lists: one of records, or else arrays such as an npz file has."""
    every = {name: _at(values, path) for name, path in paths.items()}
    lists = wanted_arrays(file, every)
    records = [name for name, cells in lists.items() if isinstance(cells[0], dict)]
    if len(records) > 1:
        raise PerceptronError(
            f"{file.name} holds several lists of records. Name one, as in "
            f"--sheet {clipped(records[0])}."
        )
    if records:
        rows, header = lists[records[0]], None
        # Labels beside the records would be lost without a word.
        used = [name for name, cells in lists.items() if len(cells) == len(rows)]
        beside = {paths[name]: lists[name] for name in used if name not in records}
        table = _rows_table(file, rows, paths[records[0]], beside)
    else:
        for name, cells in lists.items():
            _check_rows(f"{file.name}, '{clipped(name)}'", cells)
        arrays = {name: np.array(cells, object) for name, cells in lists.items()}
        table, used, header = arrays_table(file, arrays, "JSON")
        fields = [(paths[name], at) for name in used for at in np.ndindex(arrays[name].shape[1:])]
        if len(every.get("index", ())) == table.height:
            used, fields = [*used, "index"], [*fields, (paths["index"], ())]
        _allow_saving(table, fields)
    # Rows can be added and removed only if these lists alone have an entry for each.
    if {name for name in every if len(every[name]) == table.height} - {header} != set(used):
        table.layout = None
    return table


def _rows_table(
    file: InputFile, rows: list[Any], path: Path, beside: dict[Path, list[Any]] | None = None
) -> Table:
    """The table of some records, lists or bare values. `beside` has more columns for records."""
    if not rows:
        raise no_rows(file.name)
    _check_rows(file.name, rows)
    beside, names, skipped = beside or {}, None, 0
    keys: list[Path] = [()]
    if isinstance(rows[0], dict):
        keys = _paths(rows)
        names = [*map(_name, keys), *(_name(other[1:]) for other in beside)]
    elif isinstance(rows[0], list):
        keys = [(index,) for index in range(len(rows[0]))]
        if _has_header(rows, set(file.expected)):
            names, rows, skipped = rows[0], rows[1:], 1
    limits.check_shape(file.name, len(rows), len(keys) - 1)
    columns = [*(_cells(rows, key) for key in keys), *beside.values()]
    table = table_of_columns(file, map(_objects, columns), names)
    # A field that is a value in one record and an object in another has no room for both.
    parents = {key[:depth] for key in keys for depth in range(1, len(key))}
    if all(cell is None for key in parents.intersection(keys) for cell in _cells(rows, key)):
        _allow_saving(table, [(path, key) for key in keys] + [(p, ()) for p in beside], skipped)
    return table


def _check_rows(name: str, rows: list[Any]) -> None:
    first = rows[0]
    for number, row in enumerate(rows if isinstance(first, list | dict) else (), 1):
        if type(row) is not type(first):
            raise PerceptronError(f"{name}, row {number} is unlike row 1. Fix or remove it.")
        if isinstance(first, list) and len(row) != len(first):
            raise PerceptronError(
                f"{name}, row {number}: {counted(len(row), 'cell')}, where the first has "
                f"{len(first)}. Fix or remove it; write null for a missing value."
            )


def _has_header(rows: list[list[Any]], expected: set[str]) -> bool:
    """Whether the first row is words that are expected, or that never come again below."""
    if not all(isinstance(cell, str) and not is_number(cell) for cell in rows[0]):
        return False
    if expected and (len(rows) == 1 or expected <= set(rows[0])):
        return expected <= set(rows[0])
    return all(row[c] != cell for row in islice(rows, 1, None) for c, cell in enumerate(rows[0]))


def _paths(records: list[dict[str, Any]]) -> list[Path]:
    """The path to every field that is not an object, in the order of first appearance."""
    found: dict[Any, None] = {}
    for record in records:
        if dict not in map(type, record.values()):  # This usual case is several times as quick.
            found |= dict.fromkeys(record)
            continue
        for name, value in record.items():
            is_nested = isinstance(value, dict)
            found |= dict.fromkeys([(name, *p) for p in _paths([value])] if is_nested else [name])
    return [key if isinstance(key, tuple) else (key,) for key in found]


def _cells(entries: list[Any], path: Path) -> list[Any]:
    """What each entry has at the path, or None. An object there has columns of its own."""
    for key in path:
        if isinstance(key, int):
            entries = [entry[key] for entry in entries]
        else:
            entries = [entry.get(key) if type(entry) is dict else None for entry in entries]
    if path and isinstance(path[-1], str) and dict in map(type, entries):
        return [None if type(entry) is dict else entry for entry in entries]
    return entries


def _objects(cells: Iterable[Any]) -> Any:
    return np.fromiter(cells, object)


def _at(value: Any, path: Path) -> Any:
    return reduce(getitem, path, value)


def _name(path: Path) -> str:
    return ".".join(map(str, path))


def _is_flat(cells: Iterable[Any]) -> bool:
    return not any(isinstance(cell, list | dict) for cell in cells)


def _allow_saving(table: Table, fields: Sequence[Field], skipped: int = 0) -> None:
    """Note where each column is. A spare field names the rows. `skipped` counts header rows."""
    columns = [(path, key + index) for (path, key), index in origins(table, fields)]
    table.layout = ".json" if columns[0][0] else ".jsonl", partial(_write, columns, skipped)


def _write(columns: list[Field], skipped: int, file: InputFile, table: Table) -> Iterator[bytes]:
    """The file in UTF-8. In JSON Lines, a row that is not edited keeps its text."""
    # Numbers are held as the bytes that spell them, so that none is rounded or changes its type.
    spelled = dict.fromkeys(("parse_float", "parse_int", "parse_constant"), str.encode)
    values, _, texts = _parse(file, json.JSONDecoder(**spelled))  # type: ignore[arg-type]
    changes, schema, kept = table.changes, _schema(values[0]), kept_rows(table)
    added = len(kept) - table.height
    keys = {path: _add_rows(_at(values, path), skipped, added) for path in dict(columns)}
    for column, (path, within) in enumerate(columns):
        container = _at(values, path)
        edits = {row: cells[column] for row, cells in changes.items() if cells and column in cells}
        if edits:
            present = keys[path][int(table.columns[column].missing.argmin())]
            example = _cells([container[present]], within)[0]
        for row, cell in edits.items():
            _put(container, (keys[path][row], *within), _like(example, cell))
        if field := column < table.width and schema.get(table.heading(column)):
            rows = [container[keys[path][row]] for row in changes if kept[row]]
            _widen(field, _cells(rows, within))

    line_end = b"\r\n" if b"\r\n" in file.start else b"\n"
    indent = orjson.OPT_INDENT_2 if "\n" in texts[0] else 0

    def written(value: Any) -> bytes:
        try:
            return (orjson.dumps(value, orjson.Fragment, indent) + b"\n").replace(b"\n", line_end)
        except orjson.JSONEncodeError as error:
            raise PerceptronError(f"{file.name} cannot be written as JSON: {error}.") from error

    if () in keys:  # In JSON Lines, the top-level values are the rows.
        for row, value in enumerate(values, -skipped):
            if row < 0 or kept[row]:
                yield written(value) if row in changes else texts[row + skipped].encode() + line_end
    else:
        for path, row in product(keys, np.flatnonzero(~kept)[::-1]):
            del _at(values, path)[keys[path][row]]
        yield written(values[0])


def _add_rows(container: Any, skipped: int, number: int) -> Sequence[Any]:
    """Give the container so many blank entries more. Returns the key of each row's entry."""

    def blank(entry: Any) -> Any:
        if isinstance(entry, dict):
            return {name: blank(value) for name, value in entry.items()}
        return [blank(value) for value in entry] if isinstance(entry, list) else None

    if isinstance(container, list):
        container += [blank(container[skipped]) for _ in range(number)]
        return range(skipped, len(container))
    names = (name for name in map(str, count(len(container))) if name not in container)
    container |= {name: blank(next(iter(container.values()))) for name in islice(names, number)}
    return list(container)


def _put(parent: Any, path: Path, value: Any) -> None:
    for key in path[:-1]:
        if isinstance(parent, dict) and parent.get(key) is None:
            parent[key] = {}
        parent = parent[key]
    parent[path[-1]] = value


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
    if categories := _categories(field):
        categories += [cell for cell in dict.fromkeys(present) if cell not in categories]
    elif field.get("type") in ("integer", "boolean"):
        if any(isinstance(cell, bytes) and not cell.lstrip(b"-").isdigit() for cell in present):
            field["type"] = "number"
            field.pop("extDtype", None)
        elif None in cells:
            field.setdefault("extDtype", "Int64" if field["type"] == "integer" else "boolean")
