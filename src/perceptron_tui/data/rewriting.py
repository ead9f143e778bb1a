"""The user's own table written out again, with only some cells changed and rows removed."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np

from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.features import slices
from perceptron_tui.data.parsing.cells import cell_text
from perceptron_tui.data.parsing.decoding import Block, DecodedText
from perceptron_tui.data.parsing.dialect import Dialect
from perceptron_tui.data.source import Source, summarize
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import plain_number
from perceptron_tui.data.writing import csv_text, inert, is_formula

Changes = Mapping[int, Mapping[int, str | float] | None]
"""By a row's index: its new cells by their columns, or None to remove it.

Indices past the table's end are new rows.
"""


def rewritten(
    table: Table, source: Source | None, changes: Changes, progress: Progress = unwatched
) -> Iterator[str]:
    """A text table keeps its own form. Any other becomes CSV, with every row and column."""
    if source and table.dialect and (source.path is None or source.path.is_file()):
        summary = summarize(source)
        if summary.fingerprint == table.fingerprint:
            blocks = DecodedText(source, summary, table.encoding, progress).blocks()
            return chain(
                _in_its_own_form(table, blocks, changes), _added(table, changes, table.dialect)
            )
    table = table.dense()
    return chain(_as_csv(table, changes, progress), _added(table, changes, None))


def _added(table: Table, changes: Changes, dialect: Dialect | None) -> Iterator[str]:
    mark = "," if dialect and table.decimal == "comma" else "."
    for index, cells in sorted(changes.items()):
        if index >= table.height and cells:
            yield _line([_spelled(cells.get(c, "NA"), mark) for c in range(table.width)], dialect)


def _line(cells: list[str], dialect: Dialect | None) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=dialect.separator if dialect else ",", lineterminator="\n")
    writer.writerow("'" + cell if is_formula(cell) else cell for cell in cells)
    return text.getvalue()


def _as_csv(table: Table, changes: Changes, progress: Progress) -> Iterator[str]:
    if table.header or table.label is not None:
        names = ["label" if c == table.label else f"x{c + 1}" for c in range(table.width)]
        yield csv_text([map(inert, table.header or names)])
    for part in slices(table.height, table.width):
        progress(part.start / table.height)
        yield csv_text(
            [inert(_spelled(cells.get(c, table.cell(index, c)), ".")) for c in range(table.width)]
            for index in range(part.start, part.stop)
            if (cells := changes.get(index, {})) is not None
        )


def _in_its_own_form(table: Table, blocks: Iterable[Block], changes: Changes) -> Iterator[str]:
    dialect, mark = table.dialect, "," if table.decimal == "comma" else "."
    assert dialect
    lines = chain.from_iterable(io.StringIO(block.text, newline="\n") for block in blocks)
    edited = {
        int(table.lines[index]): cells for index, cells in changes.items() if index < table.height
    }
    edited = {line: {} for line in _lines_with_formulas(table)} | edited
    header_is_formula = any(map(is_formula, table.header or ()))
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if number not in edited and not (header_is_formula and number < table.lines[0]):
            yield line
            continue
        # A quoted cell may go on over more lines.
        while True:
            record = next(dialect.records(table.name, Block(number, line, 1), strict=False), None)
            more = next(numbered, None) if record and record.cells[-1].endswith("\n") else None
            if more is None:
                break
            line += more[1]
        if record is None:
            yield line
        elif (cells := edited.get(number, {})) is not None:
            row = [_spelled(cells.get(c, cell), mark) for c, cell in enumerate(record.cells)]
            yield _line(row, dialect)


def _lines_with_formulas(table: Table) -> Iterator[int]:
    for words in table.words.values():
        codes = [code for code, text in enumerate(words.texts) if is_formula(text)]
        yield from table.lines[np.isin(words.codes, codes)].tolist()


def _spelled(cell: str | float, mark: str) -> str:
    if isinstance(cell, str):
        return cell
    return cell_text(cell, mark) if mark == "," else str(plain_number(cell))
