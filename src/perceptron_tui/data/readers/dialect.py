"""Choosing the separator, and finding where the rows begin, from a file's first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from perceptron_tui.data.cells import ERROR_CELLS, is_missing, is_number, mostly_numbers
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.source import Block

# In order of preference, where two split equally well. A space stands for any whitespace.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "whitespace"}
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 50_000
# A spreadsheet's error values start with # too, and are cells.
_ERRORS = "|".join(re.escape(cell[1:]) for cell in ERROR_CELLS if cell.startswith("#"))
_HASH_COMMENT = rf"#(?!(?i:{_ERRORS})(?!\w))"
_SURE_COMMENT = r"#\s"
_FENCE = "```"  # Left around a table that was copied from Markdown.
_REMARK = re.compile(r"(?<=[ \t])# ")


class Record(NamedTuple):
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
    comment: str = _HASH_COMMENT
    """A pattern for how a comment line starts."""
    numeric: tuple[bool, ...] = ()
    """For each column, whether it holds numbers. This tells a # in a row from a comment."""

    def may_have_comments(self, text: str) -> bool:
        if "#" in text and _REMARK.search(text):
            return True
        starts = rf"^[ \t]*(?:{self.comment})"
        return self.comment[0] in text and bool(re.search(starts, text, re.MULTILINE))

    def records(self, name: str, block: Block, strict: bool = True) -> Iterator[Record]:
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

        reader = csv.reader(
            uncommented(), delimiter=self.separator, quotechar=self.quote, skipinitialspace=True
        )
        line = block.first_line
        try:
            for cells in reader:
                if reader.line_num == len(lines) and cells and cells[-1].endswith("\n") and strict:
                    raise csv.Error("a quote is never closed")
                if "".join(cells).strip():
                    yield Record(line, cells)
                line = block.first_line + reader.line_num
        except csv.Error as error:
            if strict:
                raise PerceptronError(
                    f"{name}, line {line}: cannot be split into cells ({error}). Check its quotes."
                ) from error

    def _split(self, text: str) -> list[str]:
        """One line's cells. The last ends in a line break if its quote is still open."""
        reader = csv.reader(
            [text + "\n"], delimiter=self.separator, quotechar=self.quote, skipinitialspace=True
        )
        return next(reader) or [""]

    def _is_row(self, text: str) -> bool:
        """Whether a line that begins with # has an id there, and numbers where rows do."""
        if not self.numeric or self.numeric[0] or re.match(_SURE_COMMENT, text.lstrip()):
            return False
        cells = self._split(text)
        numeric = self.numeric[: len(cells)] if cells[-1].endswith("\n") else self.numeric
        fitting = sum(
            is_number(cell) or is_missing(cell)
            for cell, wanted in zip(cells, numeric, strict=False)
            if wanted
        )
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


def opening(block: Block) -> Block:
    """Enough of the first lines to judge a file by."""
    end = kept = characters = lines = 0
    for match in re.finditer(r"[^\n]*\n", block.text):
        end, lines = match.end(), lines + 1
        if match.group().strip(" \t\n,;")[:1] not in ("", "#"):
            kept, characters = kept + 1, characters + len(match.group())
        if kept >= _SAMPLE_LINES or (characters > _SAMPLE_CHARACTERS and kept > 4):
            break
    return Block(block.first_line, block.text[:end], lines)


def choose_dialect(name: str, head: Block) -> tuple[Dialect, list[Record], int]:
    """The dialect that gives the most numeric cells, the rows under it, and their usual width."""
    dialect, records, width = _choose_separator(name, head, _SURE_COMMENT)
    plain = [record for record in records if not record.cells[0].startswith("#")]
    # Where rows begin with ids and not with numbers, one that begins with #17 may be a row.
    if len(plain) < len(records) and _begin_with_numbers(plain):
        dialect, records, width = _choose_separator(name, head, _HASH_COMMENT)
    dialect = replace(dialect, comment=_HASH_COMMENT, numeric=_numeric_columns(records, width))
    if "#" in head.text:
        records = list(dialect.records(name, head, strict=False))
    return dialect, records, width


def _begin_with_numbers(records: list[Record]) -> bool:
    """A line that holds no digit is a header or a title, and has no say."""
    return mostly_numbers(cells[0] for _, cells in records if re.search(r"\d", "".join(cells)))


def _numeric_columns(records: list[Record], width: int) -> tuple[bool, ...]:
    """For each column, whether it is mostly numbers below what may be a header."""
    rows = [cells for _, cells in records if len(cells) == width]
    return tuple(mostly_numbers(row[column] for row in rows[1:] or rows) for column in range(width))


def _choose_separator(name: str, head: Block, comment: str) -> tuple[Dialect, list[Record], int]:
    trials = {}
    for separator in SEPARATORS:
        if separator in head.text or (separator == " " and "\t" in head.text):
            dialect = Dialect(separator, comment=comment)
            records = list(dialect.records(name, head, strict=False))
            trials[separator] = (*_usual_width(records), dialect, records)
    if not trials:
        return Dialect(","), list(Dialect(",").records(name, head, strict=False)), 1
    best = max(trials, key=lambda mark: (trials[mark][0], -_half_split(trials[mark][3])))
    if best == " " and "\t" in trials and _tabs_suffice(*trials["\t"][1::2]):
        best = "\t"
    _, width, dialect, records = trials[best]
    return dialect, records, width


def _usual_width(records: list[Record]) -> tuple[int, int]:
    """The most numeric cells that rows of one width hold, and that width."""
    numeric: Counter[int] = Counter()
    for _, cells in records:
        if len(cells) > 1:
            numeric[len(cells)] += sum(map(is_number, cells))
    return max(((count, width) for width, count in numeric.items()), default=(0, 1))


def _half_split(records: list[Record]) -> int:
    """How many cells are like the `5 cat` that commas leave of `2,5 cat`."""
    parts = (cell.split() for _, cells in records for cell in cells if " " in cell)
    return sum(len(words) > 1 and is_number(words[0]) for words in parts)


def _tabs_suffice(width: int, records: list[Record]) -> bool:
    """Whether the spaces in a file with tabs belong to its text, as in `sample 1`."""
    cells = [cell for _, row in records if len(row) == width for cell in row]
    runs_of_numbers = any(
        len(parts := cell.split()) > 1 and all(map(is_number, parts)) and not is_number(cell)
        for cell in cells
    )
    # `1 200` is one number only if some row shows it, by splitting on spaces unlike the others.
    if any(" " in cell.strip() and is_number(cell) for cell in cells):
        spaced = {
            len(re.findall("[^ ]+", " ".join(row))) for _, row in records if len(row) == width
        }
        runs_of_numbers |= len(spaced) == 1
    regular = len(cells) >= 0.9 * width * (len(records) - 1)
    return width > 1 and regular and any(map(is_number, cells)) and not runs_of_numbers
