"""Blocks of rows to a Table. pandas splits and converts the cells, in several threads."""

import csv
import io
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui import threads
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Ints
from perceptron_tui.data.parsing.cells import MISSING, NumberStyle
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.parsing.dialect import Dialect
from perceptron_tui.data.table import Table
from perceptron_tui.data.table_builder import TableBuilder
from perceptron_tui.data.text import counted

if TYPE_CHECKING:
    import pandas as pd

Parsed = tuple["pd.DataFrame", Ints] | None

# One more than the cores, since each spends a while waiting for its turn in Python.
_THREADS = 1 + min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class RowParser:
    name: str
    dialect: Dialect
    width: int
    style: NumberStyle
    verbatim: frozenset[int] = frozenset()
    least_width: int = 0
    """Rows may leave out a last column that is only a trailing separator."""
    missing: frozenset[str] = MISSING
    """The spellings of a missing value."""

    def read(self, blocks: Iterable[Block], header: list[str] | None) -> Table:
        # Once glibc has freed a block this large, it keeps smaller ones for use again. Otherwise
        # pandas's buffers are new pages for every block, which can double the time.
        bytes(31 << 20)
        builder = TableBuilder(self.name, self.width, self.style, self.verbatim, self.missing)
        pending: deque[Future[Parsed]] = deque()
        continued: list[int] = []
        try:
            for block in self._with_quotes_closed(blocks):
                builder.expected = block.expected
                if len(pending) >= _THREADS:
                    wait([pending[-_THREADS]])
                pending.append(threads.start(partial(self._parse, block, continued)))
                if len(pending) > _THREADS and (parsed := pending.popleft().result()):
                    builder.add(*parsed)
            for parsed in filter(None, map(Future.result, pending)):
                builder.add(*parsed)
        finally:
            wait(pending)  # After an error, the program must not end with pandas still at work.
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
        return (self._convert(text.getvalue(), "\t", '"'), np.array(lines)) if lines else None

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if len(cells) < (self.least_width or self.width) or "".join(cells[self.width :]).strip():
            raise PerceptronError(
                f"{self.name}, line {line}: {counted(len(cells), 'cell')}, where other rows have "
                f"{self.width}. Mend or remove the line; write ? for a missing value."
            )
        return [*cells, ""][: self.width]

    def _parse_regular(self, block: Block) -> "pd.DataFrame | None":
        """The quick way, for a block in which every line is one whole row."""
        text, separator, quote = block.text, self.dialect.separator, self.dialect.quote
        if self.dialect.may_have_comments(text):
            return None
        try:
            frame = self._convert(text, separator, quote)
        except ValueError:  # Rows of several widths, or none.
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

    def _convert(self, text: str, separator: str, quote: str) -> "pd.DataFrame":
        import pandas as pd  # Late, so that the app's first frame does not wait for it.

        return pd.read_csv(
            io.BytesIO(text.encode(errors="replace")),
            sep=r"\s+" if separator == " " else separator,
            quotechar=quote,
            decimal=self.style.mark if self.style.mark != separator else "\0",
            header=None,
            dtype=dict.fromkeys(self.verbatim, "str") or None,
            na_values=sorted(self.missing),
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
