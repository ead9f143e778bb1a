"""CSV and its kin: any text that no other format claims."""

import re
from collections.abc import Iterator
from itertools import chain

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.limits import MAX_FEATURES, check_shape
from perceptron_tui.data.parsing.cells import NumberStyle, choose_style
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.parsing.dialect import Dialect
from perceptron_tui.data.readers.delimited import counts
from perceptron_tui.data.readers.delimited.preamble import Preamble, find_preamble
from perceptron_tui.data.readers.delimited.rows import RowParser
from perceptron_tui.data.readers.delimited.separator import (
    SEPARATORS,
    choose_dialect,
    opening,
    separator_meant,
)
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import counted, listed

# As numbers these would lose their leading zeros or last digits, which matters in an id.
_SPELLED_OUT = re.compile(r"0\d+|\d{16,}").fullmatch


def read(file: InputFile) -> Table:
    separator = separator_meant(file.options.separator)
    table = read_blocks(file.name, file.blocks(), file.decimal, separator)
    table.notes += counts.doubts(file)
    return table


def read_blocks(
    name: str, blocks: Iterator[Block], decimal: NumberStyle | None, separator: str | None = None
) -> Table:
    first = next(blocks)
    head = opening(first)
    for line in head.text.split("\n"):
        # Decimal commas or padding can double the count, so only a surely wider file stops here.
        if (separators := max(len(line.split()) - 1, *map(line.count, ",;|"))) > 2 * MAX_FEATURES:
            check_shape(name, 1, separators)
    dialect, records, width = choose_dialect(name, head, separator)
    preamble = find_preamble(name, head, dialect, records, width)
    if preamble.counts:
        check_shape(name, *_declared_shape(preamble.counts, width))
    rows = [cells for line, cells in records if line >= preamble.first_line]
    style = choose_style(name, chain.from_iterable(rows), dialect.separator, decimal)
    spelled = {c for cells in rows for c, cell in enumerate(cells[:width]) if _SPELLED_OUT(cell)}
    # A separator at the end of every line makes a last column that is not really there.
    last_is_named = preamble.header and preamble.header[-1]
    last_is_filled = any("".join(cells[width - 1 :]).strip() for cells in rows)
    real_width = width if last_is_named or last_is_filled else width - 1
    parser = RowParser(name, dialect, width, style, frozenset(spelled), real_width)

    table = parser.read(chain([first.from_line(preamble.first_line)], blocks), preamble.header)
    table.other_lines |= preamble.lines
    if preamble.counts:
        _check_counts(table, preamble.counts, real_width)
    else:
        table.dialect = dialect
    if len(preamble.counts) == 2 and dialect.separator == " " and not preamble.header:
        table.format, table.label, table.features_only = counts.NAME, width - 1, True
    else:
        table.format = _description(dialect, style, preamble)
    if style.mark == "," and dialect.separator == " " and not decimal:
        table.notes.append("Commas were read as decimal marks, and spaces as separators.")
    table.notes += _notes_on_the_top(table, dialect, preamble)
    return table


def _description(dialect: Dialect, style: NumberStyle, preamble: Preamble) -> str:
    parts = [f"{SEPARATORS.get(dialect.separator, repr(dialect.separator))}-separated"]
    if style.mark == ",":
        parts.append("decimal commas")
    if preamble.header:
        parts.append("header")
    return ", ".join(parts)


def _notes_on_the_top(table: Table, dialect: Dialect, preamble: Preamble) -> Iterator[str]:
    if _may_be_miscounted(table, dialect):
        yield "The first line was read as a row. If it holds counts, they are wrong."
    if preamble.header and preamble.header[:2] == ["0", "1"]:
        yield (
            f"Line {preamble.lines['header'][0]} was read as column names. If it is a row, put a "
            "header above it."
        )
    if titles := preamble.lines["titles"]:
        noun = "line" if len(titles) == 1 else "lines"
        yield f"Passed over {noun} {listed(titles, len(titles))} as a title."


def _may_be_miscounted(table: Table, dialect: Dialect) -> bool:
    """With one feature, the counts `5 1` look just like a row."""
    if table.width != 2 or table.header or dialect.separator != " " or table.label is not None:
        return False
    rows, features = table.numbers[0]
    off_by = abs(rows - (table.height - 1))
    return bool(features == 1 and rows > 2 and off_by in (1, 2))


def _declared_shape(declared: list[int], width: int) -> tuple[int, int]:
    """The rows and features. A file may declare its rows alone."""
    return declared[0], declared[1] if len(declared) > 1 else width - 1


def _check_counts(table: Table, declared: list[int], width: int) -> None:
    rows, features = _declared_shape(declared, width)
    if rows != table.height or features != width - 1 or len(declared) > 3:
        raise PerceptronError(
            f"{table.name}: the numbers above the rows declare {counted(rows, 'row')} of "
            f"{counted(features, 'feature')}, but there are {counted(table.height, 'row')} of "
            f"{width - 1}. Correct those counts; or, if that line is a row, it has too few cells."
        )
