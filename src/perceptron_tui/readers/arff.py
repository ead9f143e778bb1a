"""Weka's ARFF: declared attributes, then rows, which may be dense or sparse."""

import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle
from perceptron_tui.data.features import Ints
from perceptron_tui.data.frames import column_of, table_of_sparse
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.limits import check_sparse
from perceptron_tui.data.table import Column, Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.lines import Cells, LineKinds, Patch, write_edits
from perceptron_tui.readers.rows import Syntax, find_rows
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import clipped, counted, plain_number
from perceptron_tui.writing import is_formula

_START = re.compile(r"(?:\s++|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
# A comment, a quoted value, a bare value, or one mark: a comma, a brace or an unclosed quote.
_TOKEN = re.compile(r"""%.*|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}%'"][^\s,{}%]*|\S""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3]?[0-7]{1,2}|[abfnrtv])|\\(.)")
_SYNTAX = Syntax(",", "'", [b"{", b"}", b"%", b'"', b"\\", b"\t"])
_STYLE = NumberStyle(certain=True)


class _Attribute(NamedTuple):
    name: str
    declared: list[str]
    """The values of a nominal attribute."""
    is_numeric: bool

    @property
    def zero(self) -> str:
        """The value of a cell that a sparse row leaves out."""
        return self.declared[0] if self.declared else "0"

    def column(self, file: InputFile, cells: Any, lines: Ints) -> Column:
        column = column_of(self.name, cells, _STYLE, MISSING - {*self.declared} | {"?", ""})
        if not self.is_numeric:
            is_category = self.declared and set(self.declared) != {"0", "1"}
            return replace(column, declared="category" if is_category else None)
        for index in np.flatnonzero(column.words).tolist():
            _number(f"{file.name}, line {lines[index]}", column.cell(index))
        return Column(self.name, column.numbers)


def recognises(file: InputFile) -> bool:
    return bool(_START.match("\n".join(file.head)))


def read(file: InputFile) -> Table:
    attributes, first_line, is_sparse = _read_header(file)
    width = len(attributes)
    named = [index for index in range(width) if attributes[index].name.casefold() in LABEL_NAMES]
    nominal = [index for index in range(width) if attributes[index].declared]
    labels = named or ([width - 1] if attributes[-1].declared else nominal)
    words = [index for index in range(width) if not attributes[index].is_numeric]

    def cells_at(line: int) -> list[str]:
        if (cells := _cells(file, line, width)) is None:
            return []
        return [cells.get(index, attribute.zero) for index, attribute in enumerate(attributes)]

    if is_sparse and len(labels) == 1 and words in ([], labels):
        table = _read_sparse(file, attributes, first_line, labels[0])
        table.line_kinds = LineKinds(file, len(file.lines), table.lines)
    else:
        rows, kinds = find_rows(file, first_line, width, cells_at, _SYNTAX)
        frame = rows.frame(dtype=dict.fromkeys(words, "category"), na_values=["?"], quotechar="'")
        columns = [each.column(file, frame[c], rows.lines) for c, each in enumerate(attributes)]
        label = width - 1 if attributes[-1].declared and not named else None
        table = Table(file.name, columns, rows.lines, label=label, line_kinds=kinds)
    return replace(table, format="ARFF", decimal="point", layout=(".arff", _write))


def _read_sparse(file: InputFile, attributes: list[_Attribute], first: int, label: int) -> Table:
    """Read rows of numbers and one label, without ever storing their zeros."""
    from scipy.sparse import csr_array

    values, indices, starts, labels, lines = array("d"), array("i"), array("i", [0]), [], []
    names = tuple(attribute.name for index, attribute in enumerate(attributes) if index != label)
    for line in range(first, len(file.lines) + 1):
        if line % 2000 == 0:
            file.progress(0.1 + 0.8 * line / len(file.lines))
            check_sparse(file.name, len(names), len(values))
        if (cells := _cells(file, line, len(attributes))) is not None:
            place = f"{file.name}, line {line}"
            labels.append(cells.pop(label, attributes[label].zero))
            values.fromlist([_number(place, cell) for cell in cells.values()])
            indices.fromlist([index - (index > label) for index in cells])
            starts.append(len(values))
            lines.append(line)
    matrix = csr_array((np.asarray(values), indices, starts), shape=(len(lines), len(names)))
    matrix.sort_indices()
    matrix.eliminate_zeros()
    column = attributes[label].column(file, np.array(labels, object), np.array(lines))
    return replace(table_of_sparse(file.name, matrix, column, names, label), lines=np.array(lines))


def _number(place: str, cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        number = _STYLE.number(cell)
    if math.isnan(number) and cell not in MISSING and cell != "None":
        raise PerceptronError(
            f"{place}: '{clipped(cell)}' is not a number. Correct it, or write ? if it is missing."
        )
    return number


def _read_header(file: InputFile) -> tuple[list[_Attribute], int, bool]:
    """The attributes, the line of the first row, and whether that row is sparse."""
    declarations: list[tuple[str, list[str]]] = []
    in_data = False
    for line, text in enumerate(file.each_line(), 1):
        place = f"{file.name}, line {line}"
        tokens = [token[0] for token in _TOKEN.finditer(text) if not token[0].startswith("%")]
        keyword = tokens[0].casefold() if tokens else ""
        if in_data and tokens and len(declarations) > 1:
            return [_attribute(*each) for each in declarations], line, keyword == "{"
        if keyword == "@data" and len(tokens) > 1:
            raise PerceptronError(f"{place}: put the first row below @data.")
        in_data |= keyword == "@data"
        if keyword == "@attribute":
            declarations.append((place, tokens[1:]))
            check_sparse(file.name, len(declarations) - 1, 0)
        elif declarations and not keyword.startswith("@"):
            declarations[-1][1].extend(tokens)  # A declaration may go on over several lines.
    raise PerceptronError(
        f"{file.name}: an ARFF file needs two or more @attribute lines, then @data and its rows."
    )


def _attribute(place: str, tokens: list[str]) -> _Attribute:
    if len(tokens) < 2 or "'" in tokens or '"' in tokens:
        raise PerceptronError(f"{place}: @attribute needs a name and a type, with quotes closed.")
    name, kind, *rest = tokens
    if kind.casefold() == "relational":
        raise PerceptronError(
            f"{place}: a relational attribute holds a table in each row, which cannot be "
            "trained on. Flatten it first."
        )
    values = [_value(token) for token in rest if token not in (",", "}")] if kind == "{" else []
    is_numeric = values == ["0", "1"] or kind.casefold() in ("numeric", "real", "integer")
    return _Attribute(_value(name), values, is_numeric)


def _cells(file: InputFile, line: int, width: int) -> dict[int, str] | None:
    """The cells that a line gives, by their attributes' indices, or None if it is no row."""
    if (spans := _spans(file, line, width)) is None:
        return None
    text = file.lines[line - 1]
    return {index: _value(text[start:end]) for index, (start, end) in spans.items()}


def _spans(file: InputFile, line: int, width: int) -> dict[int, tuple[int, int]] | None:
    """Where each of those cells starts and ends in the line."""
    place = f"{file.name}, line {line}"
    found = [token for token in _TOKEN.finditer(file.lines[line - 1]) if token[0][0] != "%"]
    tokens = [token[0] for token in found]
    if "'" in tokens or '"' in tokens:
        raise PerceptronError(f"{place}: a quote is never closed. Write \\ before one in a cell.")
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        raise PerceptronError(
            f"{place}: the row has a weight in braces, but training counts every row the same. "
            "Remove the row weights."
        )
    # To Weka, commas, tabs and spaces are all alike.
    values = [token for token in found if token[0] != ","]
    if not values:
        return None
    if tokens[0] == "{":
        pairs = zip(values[1:-1:2], values[2:-1:2], strict=False)
        spans = {int(at[0][:20]): value.span() for at, value in pairs if at[0].isdecimal()}
        if tokens[-1] != "}" or 2 * len(spans) + 2 != len(values) or max(spans, default=0) >= width:
            raise PerceptronError(
                f"{place}: a sparse row is {{index value, ...}}, with indices from 0 to "
                f"{width - 1}, each at most once."
            )
        return spans
    if len(values) == width:
        return {index: value.span() for index, value in enumerate(values)}
    if tokens.count(",") != width - 1:
        raise PerceptronError(
            f"{place}: {counted(len(values), 'cell')}, where there are {width:,} attributes. "
            "Fix or remove the line; write ? for a missing value."
        )
    # Other programs write empty cells, and spaces without quotes. Then only commas separate.
    commas = [token.start() for token in found if token[0] == ","]
    starts = [found[0].start(), *(comma + 1 for comma in commas)]
    return dict(enumerate(zip(starts, [*commas, found[-1].end()], strict=True)))


def _value(token: str) -> str:
    """A cell without its quotes and escapes. Line breaks and the like become spaces."""

    def unescaped(escape: re.Match[str]) -> str:
        character = escape[2] or escape[0].encode().decode("unicode_escape")
        return character if character.isprintable() else " "

    token = token.strip()
    return _ESCAPE.sub(unescaped, token[1:-1]).strip() if token.startswith(("'", '"')) else token


def _write(file: InputFile, table: Table) -> Iterator[bytes]:
    attributes = _read_header(file)[0]

    def spelled(column: int, cell: str | float) -> str:
        if not isinstance(cell, str):
            return str(plain_number(cell))
        # Weka refuses a nominal value that is not spelled as it was declared.
        if is_formula(cell) and cell not in attributes[column].declared:
            cell = "'" + cell
        if re.fullmatch(r"""[^\s{}%'",]+""", cell):
            return cell
        return "'" + re.sub(r"['\\]", r"\\\g<0>", cell).replace("\n", "\\n") + "'"

    def edit(index: int, cells: Cells) -> Iterator[Patch]:
        line = int(table.lines[index])
        spans = _spans(file, line, table.width) or {}
        comma = ", " if spans else ""
        for column, cell in sorted(cells.items()):
            if column in spans:
                yield Patch(line, *spans[column], spelled(column, cell))
                continue
            # A sparse row lists its cells in order.
            pair = f"{column} {spelled(column, cell)}"
            before = [end for other, (_, end) in spans.items() if other < column]
            at = max(before, default=file.lines[line - 1].index("{") + 1)
            yield Patch(line, at, at, pair + comma if spans and not before else comma + pair)
            comma = ", "

    def spell(cells: Cells) -> str:
        return ",".join(spelled(column, cells.get(column, "?")) for column in range(table.width))

    return write_edits(file, table, edit, spell)
