"""How the lines of a text table are split into cells, and which of them are comments."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.parsing.cells import ERROR_CELLS, is_missing, is_number
from perceptron_tui.data.parsing.decoding import Block

# A spreadsheet's error values start with # too, and are cells.
_ERRORS = "|".join(re.escape(cell[1:]) for cell in ERROR_CELLS if cell.startswith("#"))
HASH_COMMENT = rf"#(?!(?i:{_ERRORS})(?!\w))"
SURE_COMMENT = r"#\s"
_FENCE = "```"  # Left around a table that was copied from Markdown.
_REMARK = re.compile(r"(?<=[ \t])# ")


class SplitLine(NamedTuple):
    line: int
    cells: list[str]

    @property
    def lines(self) -> range:
        """More than one where a quoted cell holds a line break."""
        return range(self.line, self.line + 1 + "".join(self.cells).count("\n"))


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    comment: str = HASH_COMMENT
    """A pattern for how a comment line starts."""
    numeric: tuple[bool, ...] = ()
    """For each column, whether it holds numbers. This tells a # in a row from a comment."""

    @property
    def _csv_options(self) -> dict[str, Any]:
        return {"delimiter": self.separator, "quotechar": self.quote, "skipinitialspace": True}

    def may_have_comments(self, text: str) -> bool:
        if "#" in text and _REMARK.search(text):
            return True
        starts = rf"^[ \t]*(?:{self.comment})"
        return self.comment[0] in text and bool(re.search(starts, text, re.MULTILINE))

    def records(self, name: str, block: Block, strict: bool = True) -> Iterator[SplitLine]:
        """The block's rows with their line numbers. Comments and blank rows are passed over."""
        comment = re.compile(rf"\s*(?:{self.comment})").match
        lines = block.text.split("\n")[:-1]

        def uncommented() -> Iterator[str]:
            for number, text in enumerate(lines, block.first_line):
                if number > line:  # The reader is inside a quoted cell.
                    yield text + "\n"
                    continue
                if self.separator == " ":
                    text = text.replace("\t", " ").strip()
                if text.startswith(_FENCE) or (comment(text + "\n") and not self._is_row(text)):
                    text = ""
                yield (self._without_remark(text) if "# " in text else text) + "\n"

        reader = csv.reader(uncommented(), **self._csv_options)
        line = block.first_line
        try:
            for cells in reader:
                if reader.line_num == len(lines) and cells and cells[-1].endswith("\n") and strict:
                    raise csv.Error("a quote is never closed")
                if "".join(cells).strip():
                    yield SplitLine(line, cells)
                line = block.first_line + reader.line_num
        except csv.Error as error:
            if strict:
                raise PerceptronError(
                    f"{name}, line {line}: cannot be split into cells ({error}). Check its quotes."
                ) from error

    def _split(self, text: str) -> list[str]:
        """One line's cells. The last ends in a line break if its quote is still open."""
        return next(csv.reader([text + "\n"], **self._csv_options)) or [""]

    def _is_row(self, text: str) -> bool:
        """Whether a line that begins with # has an id there, and numbers where rows do."""
        if not self.numeric or self.numeric[0] or re.match(SURE_COMMENT, text.lstrip()):
            return False
        cells = self._split(text)
        numeric = self.numeric[: len(cells)] if cells[-1].endswith("\n") else self.numeric
        fitting = sum(is_number(cell) or is_missing(cell) for cell in compress(cells, numeric))
        return len(cells) > 1 and (2 * fitting > sum(numeric) or not any(numeric))

    def _without_remark(self, text: str) -> str:
        """Cut a comment from the end of a row, but leave a # that is part of a cell."""
        width = len(self.numeric)
        for mark in _REMARK.finditer(text):
            before = text[: mark.start()].rstrip()
            kept, every = self._split(before), self._split(text)
            if kept[-1].endswith("\n"):
                continue
            after_number = is_number(kept[-1])
            if self.separator == " ":
                is_remark = before[-1:].isdecimal() or 0 < width <= len(kept)
            elif not width:
                is_remark = after_number and not (len(every) > len(kept) and is_number(every[-1]))
            elif len(kept) < width:
                is_remark = after_number and len(every) != width
            else:
                own_cell = self.separator in text[len(before) : mark.start()]
                is_remark = own_cell or (after_number and self.numeric[-1])
            if is_remark:
                return before
        return text
