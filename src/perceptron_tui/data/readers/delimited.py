"""Tables with a row to a line. pandas splits and converts the cells, in blocks and threads."""

import csv
import io
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from perceptron_tui.data.cells import MISSING, NumberStyle, choose_style
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Ints
from perceptron_tui.data.limits import MAX_FEATURES, check_shape
from perceptron_tui.data.readers.dialect import (
    SEPARATORS,
    Dialect,
    choose_dialect,
    opening,
)
from perceptron_tui.data.readers.layout import find_layout
from perceptron_tui.data.source import Block
from perceptron_tui.data.table import COUNTS, Table, TableBuilder
from perceptron_tui.data.text import counted, listed

Parsed = tuple[pd.DataFrame, Ints]

_THREADS = min(4, os.cpu_count() or 1)
# As numbers these would lose their leading zeros or last digits, which matters in an id.
_SPELLED_OUT = re.compile(r"0\d+|\d{16,}").fullmatch


def read_table(name: str, blocks: Iterator[Block], decimal: NumberStyle | None) -> Table:
    first = next(blocks)
    head = opening(first)
    for line in head.text.split("\n"):
        # Decimal commas or padding can double the count, so only a surely wider file stops here.
        if (separators := max(len(line.split()) - 1, *map(line.count, ",;|"))) > 2 * MAX_FEATURES:
            check_shape(name, 1, separators)
    dialect, records, width = choose_dialect(name, head)
    layout = find_layout(name, head, dialect, records, width)
    if layout.counts:
        check_shape(name, layout.counts[0], (layout.counts[1:] or [width - 1])[0])
    rows = [cells for line, cells in records if line >= layout.first_line]
    style = choose_style(name, chain.from_iterable(rows), dialect.separator, decimal)
    spelled = {c for cells in rows for c, cell in enumerate(cells[:width]) if _SPELLED_OUT(cell)}
    padded = not any("".join(cells[width - 1 :]).strip() for cells in rows)
    padded &= not (layout.header and layout.header[-1])
    parser = RowParser(name, dialect, width, style, frozenset(spelled), width - padded)

    table = parser.read(chain([from_line(first, layout.first_line)], blocks), layout.header)
    table.other_lines |= {
        "counts": layout.counts_lines,
        "titles": layout.titles,
        "header": layout.header_lines,
    }
    if layout.counts:
        _check_counts(table, layout.counts, width - padded)
    else:
        table.dialect = dialect
    table.format = f"{SEPARATORS[dialect.separator]}-separated"
    table.format += ", decimal commas" * (style.mark == ",") + ", header" * bool(layout.header)
    if len(layout.counts) == 2 and dialect.separator == " " and not layout.header:
        table.format, table.label = COUNTS, width - 1
    if style.mark == "," and dialect.separator == " " and not decimal:
        table.notes.append("Commas were read as decimal marks, and spaces as separators.")
    if _may_be_miscounted(table, dialect):
        table.notes.append("The first line was read as a row. If it holds counts, they are wrong.")
    if layout.header and layout.header[:2] == ["0", "1"]:
        table.notes.append(
            f"Line {layout.header_lines[0]} was read as column names. If it is a row, put a "
            "header above it."
        )
    if layout.titles:
        lines = listed(layout.titles, len(layout.titles))
        table.notes.append(f"Passed over line{'s' * (len(layout.titles) > 1)} {lines} as a title.")
    return table


def _may_be_miscounted(table: Table, dialect: Dialect) -> bool:
    """With one feature, the counts `5 1` look just like a row."""
    if table.width != 2 or table.header or dialect.separator != " " or table.label is not None:
        return False
    rows, features = table.numbers[0]
    return bool(features == 1 and rows % 1 == 0 and 0 < abs(rows - table.height + 1) <= 2 < rows)


def _check_counts(table: Table, counts: list[int], width: int) -> None:
    rows, features = [*counts, width - 1][:2]
    if rows != table.height or features != width - 1 or len(counts) > 3:
        raise PerceptronError(
            f"{table.name}: the numbers above the rows declare {counted(rows, 'row')} of "
            f"{counted(features, 'feature')}, but there are {counted(table.height, 'row')} of "
            f"{width - 1}. Correct those counts; or, if that line is a row, it has too few cells."
        )


def from_line(block: Block, line: int) -> Block:
    skipped = line - block.first_line
    return Block(line, block.text.split("\n", skipped)[-1], block.lines - skipped, block.expected)


@dataclass(frozen=True)
class RowParser:
    name: str
    dialect: Dialect
    width: int
    style: NumberStyle
    verbatim: frozenset[int] = frozenset()
    least_width: int = 0
    """Rows may leave out a last column that is only a trailing separator."""
    missing: tuple[str, ...] = MISSING
    """The spellings of a missing value."""

    def read(self, blocks: Iterable[Block], header: list[str] | None) -> Table:
        builder = TableBuilder(self.name, self.width, self.style, self.verbatim, self.missing)
        pending: deque[Future[Parsed]] = deque()
        continued: list[int] = []
        with ThreadPoolExecutor(_THREADS) as pool:
            for block in self._with_quotes_closed(blocks):
                builder.expected = block.expected
                pending.append(pool.submit(self._parse, block, continued))
                if len(pending) > _THREADS:
                    builder.add(*pending.popleft().result())
            for parsed in pending:
                builder.add(*parsed.result())
        table = builder.finish(header)
        table.other_lines["continued"] = continued
        if self.style.certain:
            table.decimal = "comma" if self.style.mark == "," else "point"
        return table

    def _with_quotes_closed(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Join blocks that were cut inside a quoted cell."""
        quote, held, quotes = self.dialect.quote, [], 0
        for block in blocks:
            held.append(block)
            quotes += block.text.count(quote) if quote in block.text else 0
            if quotes % 2 == 0:
                yield _joined(held)
                held = []
        if held:
            yield _joined(held)

    def _parse(self, block: Block, continued: list[int]) -> Parsed:
        """Adds to `continued` the lines that go on with a quoted cell."""
        frame = self._parse_regular(block)
        if frame is not None:
            return frame, np.arange(block.first_line, block.first_line + block.lines)
        # pandas pads short rows in silence and knows no line numbers, so check row by row.
        lines, text = [], io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        quoted = self.dialect.quote in block.text
        for record in self.dialect.records(self.name, block):
            line, cells = record
            if quoted:
                continued.extend(record.lines[1:])
            if len(cells) != self.width:
                cells = self._fitted(line, cells)
            lines.append(line)
            writer.writerow(cells)
        if not lines:
            return pd.DataFrame(np.empty((0, self.width))), np.empty(0, np.int64)
        return self._convert(text.getvalue(), "\t", '"'), np.array(lines)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if len(cells) < (self.least_width or self.width) or "".join(cells[self.width :]).strip():
            raise PerceptronError(
                f"{self.name}, line {line}: {counted(len(cells), 'cell')}, where other rows have "
                f"{self.width}. Mend or remove the line; write ? for a missing value."
            )
        return [*cells, ""][: self.width]

    def _parse_regular(self, block: Block) -> pd.DataFrame | None:
        """The quick way, for a block in which every line is one whole row."""
        text, separator, quote = block.text, self.dialect.separator, self.dialect.quote
        if self.dialect.may_have_comments(text):
            return None
        try:
            frame = self._convert(text, separator, quote)
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            return None
        if frame.shape != (block.lines, self.width):
            return None
        gaps = frame.iloc[:, -1].isna()
        if gaps.any():
            counted_right = separator != " " and quote not in text
            if not counted_right or text.count(separator) != block.lines * (self.width - 1):
                return None
            if frame[gaps].isna().all(axis=1).any():
                return None
        return frame

    def _convert(self, text: str, separator: str, quote: str) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(text.encode(errors="replace")),
            sep=r"\s+" if separator == " " else separator,
            quotechar=quote,
            decimal=self.style.mark if self.style.mark != separator else "\0",
            header=None,
            dtype=dict.fromkeys(self.verbatim, "str") or None,
            na_values=self.missing,
            keep_default_na=False,
            skipinitialspace=" " in text,  # It slows the parser by a third.
            skip_blank_lines=False,
            low_memory=False,
        )


def _joined(blocks: list[Block]) -> Block:
    text = "".join(block.text for block in blocks)
    return Block(
        blocks[0].first_line, text, sum(block.lines for block in blocks), blocks[-1].expected
    )
