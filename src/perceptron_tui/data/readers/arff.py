"""Weka's ARFF: declared attributes, then rows, dense or sparse.

Each row is rewritten as a line of CSV, and read like any other table's, unless the file is a
large sparse matrix of numbers with a label.
"""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Set
from itertools import chain
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.guessing.labels import LABEL_NAMES
from perceptron_tui.data.limits import check_shape, check_sparse
from perceptron_tui.data.parsing.cells import MISSING, NumberStyle
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.parsing.dialect import Dialect
from perceptron_tui.data.readers.delimited.rows import RowParser
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.sparse.building import sparse_table
from perceptron_tui.data.sparse.names import is_worth_it
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped

_START = re.compile(r"(?:\s++|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
# A comment, a quoted value, a bare value, or one mark: a comma, a brace or an unclosed quote.
_TOKEN = re.compile(r"""%.*|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}%'"][^\s,{}%]*|\S""")
_MARKS = (",", "{", "}")
_QUOTES = ("'", '"')
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3]?[0-7]{1,2}|.)")
_SIMPLE_VALUE = r"""(?:[^\s,{}%'"]++|'[^'"\\]*+'|"[^'"\\]*+")"""
_is_simple_row = re.compile(rf"{_SIMPLE_VALUE}(?:, *+{_SIMPLE_VALUE})*+").fullmatch


class _Attribute(NamedTuple):
    name: str
    values: list[str]
    """Those that a nominal attribute declares."""
    is_numeric: bool

    @property
    def zero(self) -> str:
        """What a sparse row means by leaving it out."""
        return self.values[0] if self.values else "0"


def recognises(file: InputFile) -> bool:
    return bool(_START.match(file.first_block.text))


def read(file: InputFile) -> Table:
    name, blocks = file.name, file.blocks()
    attributes, body = _read_header(name, blocks)
    header = [attribute.name for attribute in attributes]
    zeros = [_csv_cell(attribute.zero) for attribute in attributes]
    declared = {value for attribute in attributes for value in attribute.values} - {"?", ""}
    label = _label_of_a_matrix(attributes)
    if label is not None:
        if not body.text.strip():
            body = next(blocks, body)
        # The first rows tell how full the rest are.
        sampled, rows = body.text.count("{"), file.summary.lines - body.first_line + 1
        stored = (body.text.count(",") + sampled) * rows // max(1, sampled)
        if sampled and is_worth_it(rows, len(header) - 1, stored):
            return _read_matrix(name, attributes, label, chain([body], blocks), MISSING - declared)
    dialect, style = Dialect(",", comment="%"), NumberStyle(certain=True)
    parser = RowParser(name, dialect, len(header), style, missing=MISSING - declared)
    table = parser.read((_as_csv(name, block, zeros) for block in chain([body], blocks)), header)
    table.format = "ARFF"
    if attributes[-1].values and not any(heading.casefold() in LABEL_NAMES for heading in header):
        table.label = len(header) - 1
    return table


def _label_of_a_matrix(attributes: list[_Attribute]) -> int | None:
    """The label's place, if that is clear and every other attribute is a number."""
    places = range(len(attributes))
    others = [place for place in places if not attributes[place].is_numeric]
    named = [place for place in places if attributes[place].name.casefold() in LABEL_NAMES]
    nominal = [place for place in places if attributes[place].values]
    found = named or ([places[-1]] if attributes[-1].values else nominal)
    return found[0] if len(found) == 1 and others in ([], found) else None


def _read_matrix(
    name: str, attributes: list[_Attribute], label: int, blocks: Iterable[Block], missing: Set[str]
) -> Table:
    from scipy.sparse import csr_array

    header, unsaid = [each.name for each in attributes], attributes[label].zero
    values, columns, starts, lines, labels = array("d"), array("i"), array("i", [0]), [], []
    for block in blocks:
        for line, text in enumerate(block.text.split("\n"), block.first_line):
            place = f"{name}, line {line}"
            if (cells := _stored_cells(place, text, len(header))) is None:
                continue
            labels.append(cells.pop(label, unsaid))
            lines.append(line)
            columns.extend(column - (column > label) for column in cells)
            values.extend(_number(place, cell) for cell in cells.values())
            starts.append(len(values))
        check_sparse(name, len(header) - 1, len(values))
    parts = np.asarray(values), np.asarray(columns), np.asarray(starts)
    matrix = csr_array(parts, shape=(len(lines), len(header) - 1))
    return sparse_table(
        name, labels, matrix, "ARFF", np.array(lines), header=header, label=label, missing=missing
    )


def _stored_cells(place: str, text: str, width: int) -> dict[int, str] | None:
    """None if the line holds no row."""
    tokens = _row_tokens(place, text)
    if tokens[:1] == ["{"]:
        return _sparse_cells(place, tokens, width)
    values = [_value(token) for token in tokens if token != ","]
    if values and len(values) != width:
        raise PerceptronError(
            f"{place}: the row has {len(values):,} values for {width:,} attributes. Give it one "
            "for each, or write it as {index value, ...}."
        )
    return dict(enumerate(values)) or None


def _number(place: str, cell: str) -> float:
    try:
        return math.nan if cell in MISSING else float(cell)
    except ValueError:
        raise PerceptronError(
            f"{place}: '{clipped(cell)}' is not a number. Correct it, or write ? if it is missing."
        ) from None


def _read_header(name: str, blocks: Iterator[Block]) -> tuple[list[_Attribute], Block]:
    """The attributes, and what is left of the block in which they end."""
    declarations: list[tuple[int, list[str]]] = []
    for block in blocks:
        for line, text in enumerate(block.text.split("\n"), block.first_line):
            tokens = _tokens(text)
            keyword = tokens[0].casefold() if tokens else ""
            if keyword == "@attribute":
                declarations.append((line, tokens[1:]))
                check_sparse(name, len(declarations) - 1, 0)
            elif keyword == "@data" and len(declarations) >= 2:
                attributes = [_attribute(f"{name}, line {at}", rest) for at, rest in declarations]
                if len(tokens) == 1:
                    return attributes, block.from_line(line + 1)
                body = block.from_line(line)
                # Weka lets the first row share this line.
                return attributes, body._replace(text=body.text.lstrip()[len(keyword) :])
            elif declarations and not keyword.startswith("@"):
                declarations[-1][1].extend(tokens)
    raise PerceptronError(
        f"{name}: an ARFF file needs two or more @attribute lines, then @data and its rows."
    )


def _attribute(place: str, tokens: list[str]) -> _Attribute:
    _check_quotes(place, tokens)
    if not tokens:
        raise PerceptronError(f"{place}: @attribute needs a name and a type.")
    name, *kind = tokens
    if kind and kind[0].casefold() == "relational":
        raise PerceptronError(
            f"{place}: a relational attribute holds a table in each row, which cannot be "
            "trained on. Flatten it first."
        )
    values = [_value(token) for token in kind if token not in _MARKS] if kind[:1] == ["{"] else []
    numeric = values == ["0", "1"] or "".join(kind[:1]).casefold() in ("numeric", "real", "integer")
    return _Attribute(_value(name), values, numeric)


def _as_csv(name: str, block: Block, zeros: list[str]) -> Block:
    if not any(mark in block.text for mark in "%'\"{ \t"):
        return block
    if "{" in block.text:
        check_shape(name, block.lines, len(zeros) - 1)
    lines = [
        text.replace("'", '"') if _is_simple_row(text) else _row(f"{name}, line {n}", text, zeros)
        for n, text in enumerate(block.text.split("\n"), block.first_line)
    ]
    return block._replace(text="\n".join(lines))


def _row_tokens(place: str, text: str) -> list[str]:
    tokens = _tokens(text)
    _check_quotes(place, tokens)
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        raise PerceptronError(
            f"{place}: the row has a weight in braces, but training counts every row the same. "
            "Remove the row weights."
        )
    return tokens


def _row(place: str, text: str, zeros: list[str]) -> str:
    tokens = _row_tokens(place, text)
    if tokens[:1] == ["{"]:
        filled = zeros.copy()
        for index, value in _sparse_cells(place, tokens, len(zeros)).items():
            filled[index] = _csv_cell(value)
        return ",".join(filled)
    # To Weka, commas, tabs and spaces are all alike.
    values = [token for token in tokens if token != ","]
    if len(values) == len(zeros) or tokens.count(",") != len(zeros) - 1:
        return ",".join(_csv_cell(_value(token)) for token in values)
    # Other programs write empty cells, and spaces without quotes. Then only commas separate.
    cells: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            cells.append([])
        else:
            cells[-1].append(_value(token))
    return ",".join(_csv_cell(" ".join(words)) for words in cells)


def _sparse_cells(place: str, tokens: list[str], width: int) -> dict[int, str]:
    inside = [token for token in tokens[1:-1] if token != ","]
    values = {
        int(index): _value(value)
        for index, value in zip(inside[::2], inside[1::2], strict=False)
        if index.isdecimal() and len(index) < 9 and value not in _MARKS
    }
    if tokens[-1] != "}" or 2 * len(values) != len(inside) or max(values, default=0) >= width:
        raise PerceptronError(
            f"{place}: a sparse row is {{index value, ...}}, with indices from 0 to "
            f"{width - 1}, each at most once."
        )
    return values


def _tokens(line: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _check_quotes(place: str, tokens: list[str]) -> None:
    if any(quote in tokens for quote in _QUOTES):
        raise PerceptronError(
            f"{place}: a quote is never closed. Inside quotes, write \\ before a quote."
        )


def _value(token: str) -> str:
    return _ESCAPE.sub(_unescaped, token[1:-1]) if token.startswith(_QUOTES) else token


def _unescaped(escape: re.Match[str]) -> str:
    """Line breaks and the like become spaces, so that a row stays on its line."""
    code = escape.group(1)
    if code[0] in "01234567":
        character = chr(int(code, 8))
    elif len(code) > 1:
        character = chr(int(code[1:], 16))
    else:
        return " " if code in "abfnrtv" else code
    return character if character.isprintable() else " "


def _csv_cell(value: str) -> str:
    if "," in value or '"' in value or "%" in value or "#" in value:
        return '"' + value.replace('"', '""') + '"'
    return value
