"""Weka's ARFF: declared attributes, then rows, dense or sparse.

As in Weka, every cell becomes a number, and that of a word is its place among the attribute's
values. So a cell that a sparse row leaves out is 0 in any attribute.
"""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle
from perceptron_tui.data.features import Floats, Ints, is_worth_it
from perceptron_tui.data.frames import table_of_sparse
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.limits import check_shape, check_sparse
from perceptron_tui.data.table import Column, Table, no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.lines import Cells, LineKinds, Patch, patched, row_patches
from perceptron_tui.readers.parsing import only_lines, plain_lines, read_csv
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import clipped, counted, plain_number
from perceptron_tui.writing import is_formula

_START = re.compile(r"(?:\s++|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
# A comment, a quoted value, a bare value, or one mark: a comma, a brace or an unclosed quote.
_TOKEN = re.compile(r"""%.*|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}%'"][^\s,{}%]*|\S""")
_MARKS = (",", "{", "}")
_QUOTES = ("'", '"')
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3]?[0-7]{1,2}|.)")
_needs_tokens = re.compile(r"""[\s{}%'"]""").search
_CSV = {"na_values": ["?", ""], "quotechar": "'", "skipinitialspace": True}
_STYLE = NumberStyle(certain=True)

Spans = dict[int, tuple[int, int]]
"""For each attribute that a row gives, where its cell starts and ends in the line."""


@dataclass
class _Attribute:
    name: str
    declared: list[str]
    """The values of a nominal attribute."""
    is_numeric: bool

    def __post_init__(self) -> None:
        values = dict.fromkeys(self.declared or ["0"])
        self._places = {value: place for place, value in enumerate(values)}

    def number(self, cell: str, place: str = "") -> float:
        if cell in MISSING and (cell in ("?", "") or cell not in self.declared):
            return math.nan
        if not self.is_numeric:
            return self._places.setdefault(cell, len(self._places))
        if math.isnan(number := _STYLE.number(cell)) and cell != "None":
            raise PerceptronError(
                f"{place}: '{clipped(cell)}' is not a number. Correct it, or write ? if it is "
                "missing."
            )
        return number

    def numbers(self, name: str, cells: Any, lines: Ints) -> Any:
        """The `number` of each cell in a column that pandas has read."""
        if cells.dtype.kind in "fiu":
            return cells.to_numpy()
        places, distinct = cells.factorize()
        first_lines = lines[np.maximum.accumulate(places).searchsorted(range(len(distinct)))]
        found = zip(distinct, first_lines, strict=True)
        numbers = [self.number(str(cell).strip(), f"{name}, line {line}") for cell, line in found]
        return np.append(numbers, np.nan)[places]

    def column(self, numbers: Floats) -> Column:
        if self.is_numeric:
            return Column(self.name, numbers)
        import pandas as pd

        places, used = pd.factorize(numbers, sort=True)
        values = list(self._places)
        texts = [values[int(place)] for place in used]
        is_category = self.declared and set(self.declared) != {"0", "1"}
        return Column(self.name, places, texts, "category" if is_category else None, _STYLE)


def recognises(file: InputFile) -> bool:
    return bool(_START.match("\n".join(file.head)))


def read(file: InputFile) -> Table:
    """pandas reads the plain rows. The others, and so all sparse rows, are read one by one."""
    attributes, data_line = _read_header(file)
    name, width = file.name, len(attributes)
    plain, empty = plain_lines(file, ",", width, "'", '{}%"\\\t')
    plain[:data_line] = False
    unread = np.flatnonzero(~(plain | empty)[data_line:]) + data_line + 1
    matrix, others = _read_rows(file, attributes, unread.tolist())
    plain_rows = np.flatnonzero(plain) + 1
    lines = np.sort(np.append(plain_rows, np.array(others, int)))
    if not len(lines):
        raise no_rows(name)
    label = None if plain.any() else _label_of_a_matrix(attributes)
    stored = matrix.nnz
    matrix.eliminate_zeros()
    if label is not None and is_worth_it(len(lines), width - 1, stored):
        rest = [index for index in range(width) if index != label]
        labels = attributes[label].column(matrix[:, [label]].toarray().ravel())
        names = tuple(attributes[index].name for index in rest)
        table = table_of_sparse(name, matrix[:, rest], labels, names, label)
    else:
        check_shape(name, len(lines), width - 1)
        dense, is_plain = np.empty((width, len(lines))), plain[lines - 1]
        dense[:, ~is_plain] = matrix.toarray().T
        if plain.any():
            words = {index: "category" for index, a in enumerate(attributes) if not a.is_numeric}
            rows, skipped = only_lines(file, plain, empty, {})
            frame = read_csv(rows, skiprows=skipped, dtype=words, **_CSV)
            if frame.shape != (len(plain_rows), width):
                raise PerceptronError(f"{name} cannot be split into rows. Check its quotes.")
            for index, attribute in enumerate(attributes):
                dense[index][is_plain] = attribute.numbers(name, frame[index], plain_rows)
        named = any(attribute.name.casefold() in LABEL_NAMES for attribute in attributes)
        label = width - 1 if attributes[-1].declared and not named else None
        table = Table(name, list(map(_Attribute.column, attributes, dense)), lines, label=label)
    table = replace(table, lines=lines, format="ARFF", decimal="point", layout=data_line)
    table.line_kinds = LineKinds.of(file, len(plain), lines)
    return table


def _read_rows(
    file: InputFile, attributes: list[_Attribute], lines: list[int]
) -> tuple[Any, list[int]]:
    """The rows on these lines as a sparse matrix, and which of the lines held a row."""
    from scipy.sparse import csr_array

    quick: list[Callable[[str], float]] = [float if a.is_numeric else a.number for a in attributes]
    values, indices, starts, rows = array("d"), array("i"), array("i", [0]), []
    for line in lines:
        if line % 2000 == 0:
            file.progress(0.1 + 0.8 * line / lines[-1])
            check_sparse(file.name, len(attributes) - 1, len(values))
        place, text = f"{file.name}, line {line}", file.lines[line - 1]
        if (spans := _spans(place, text, len(attributes))) is None:
            continue
        cells = {index: _value(text[start:end]) for index, (start, end) in spans.items()}
        try:
            values.fromlist([quick[index](cell) for index, cell in cells.items()])
        except ValueError:
            values.fromlist([attributes[i].number(cell, place) for i, cell in cells.items()])
        indices.fromlist(list(cells))
        starts.append(len(values))
        rows.append(line)
    matrix = csr_array((np.asarray(values), indices, starts), shape=(len(rows), len(attributes)))
    matrix.sort_indices()
    return matrix, rows


def write(file: InputFile, table: Table) -> Iterator[bytes]:
    attributes, _ = _read_header(file)

    def spelled(index: int, cell: str | float) -> str:
        if not isinstance(cell, str):
            return str(plain_number(cell))
        # Weka refuses a nominal value that is not spelled as it was declared.
        if is_formula(cell) and cell not in attributes[index].declared:
            cell = "'" + cell
        if cell and not _needs_tokens(cell) and "," not in cell:
            return cell
        return "'" + re.sub(r"['\\]", r"\\\g<0>", cell).replace("\n", "\\n") + "'"

    def edit(line: int, cells: Cells) -> Iterator[Patch]:
        text = file.lines[line - 1]
        spans = _spans(f"{file.name}, line {line}", text, table.width) or {}
        comma = ", " if spans else ""
        for index, cell in sorted(cells.items()):
            if index in spans:
                yield Patch(line, *spans[index], spelled(index, cell))
                continue
            # A sparse row lists its cells in order.
            pair = f"{index} {spelled(index, cell)}"
            before = [end for other, (_, end) in spans.items() if other < index]
            at = max(before, default=text.index("{") + 1)
            yield Patch(line, at, at, pair + comma if spans and not before else comma + pair)
            comma = ", "

    def spell(cells: Cells) -> str:
        return ",".join(spelled(index, cells.get(index, "?")) for index in range(table.width))

    return patched(file, row_patches(file, table, edit, spell))


def _label_of_a_matrix(attributes: list[_Attribute]) -> int | None:
    """The label's place, if that is clear and every other attribute is a number."""
    places = range(len(attributes))
    others = [place for place in places if not attributes[place].is_numeric]
    named = [place for place in places if attributes[place].name.casefold() in LABEL_NAMES]
    nominal = [place for place in places if attributes[place].declared]
    found = named or ([places[-1]] if attributes[-1].declared else nominal)
    return found[0] if len(found) == 1 and others in ([], found) else None


def _read_header(file: InputFile) -> tuple[list[_Attribute], int]:
    """The attributes, and the line that says @data."""
    name = file.name
    declarations: list[tuple[int, list[str]]] = []
    for line, text in enumerate(file.each_line(), 1):
        tokens = [token[0] for token in _tokens(text)]
        keyword = tokens[0].casefold() if tokens else ""
        if keyword == "@attribute":
            declarations.append((line, tokens[1:]))
            check_sparse(name, len(declarations) - 1, 0)
        elif keyword == "@data" and len(declarations) >= 2:
            if len(tokens) > 1:
                raise PerceptronError(f"{name}, line {line}: put the first row below @data.")
            return [_attribute(f"{name}, line {at}", rest) for at, rest in declarations], line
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


def _spans(place: str, text: str, width: int) -> Spans | None:
    found = _tokens(text)
    tokens = [token[0] for token in found]
    _check_quotes(place, tokens)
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
        return _sparse_spans(place, values, width)
    if len(values) == width:
        return {index: value.span() for index, value in enumerate(values)}
    if tokens.count(",") != width - 1:
        raise PerceptronError(
            f"{place}: {counted(len(values), 'cell')}, where there are {width:,} attributes. "
            "Fix or remove the line; write ? for a missing value."
        )
    # Other programs write empty cells, and spaces without quotes. Then only commas separate.
    spans = [(found[0].start(), found[0].start())]
    for token in found:
        if token[0] == ",":
            spans.append((token.end(), token.end()))
        else:
            start, end = spans[-1]
            spans[-1] = (start if start < end else token.start(), token.end())
    return dict(enumerate(spans))


def _sparse_spans(place: str, tokens: list[re.Match[str]], width: int) -> Spans:
    inside = tokens[1:-1]
    spans = {
        int(index[0]): value.span()
        for index, value in zip(inside[::2], inside[1::2], strict=False)
        if index[0].isdecimal() and len(index[0]) < 9 and value[0] not in _MARKS
    }
    if tokens[-1][0] != "}" or 2 * len(spans) != len(inside) or max(spans, default=0) >= width:
        raise PerceptronError(
            f"{place}: a sparse row is {{index value, ...}}, with indices from 0 to "
            f"{width - 1}, each at most once."
        )
    return spans


def _tokens(line: str) -> list[re.Match[str]]:
    tokens = list(_TOKEN.finditer(line))
    return tokens[:-1] if tokens and tokens[-1][0].startswith("%") else tokens


def _check_quotes(place: str, tokens: list[str]) -> None:
    if any(quote in tokens for quote in _QUOTES):
        raise PerceptronError(
            f"{place}: a quote is never closed. Inside quotes, write \\ before a quote."
        )


def _value(token: str) -> str:
    return _ESCAPE.sub(_unescaped, token[1:-1]).strip() if token.startswith(_QUOTES) else token


def _unescaped(escape: re.Match[str]) -> str:
    """Line breaks and the like become spaces."""
    code = escape.group(1)
    if code[0] in "01234567":
        character = chr(int(code, 8))
    elif len(code) > 1:
        character = chr(int(code[1:], 16))
    else:
        return " " if code in "abfnrtv" else code
    return character if character.isprintable() else " "
