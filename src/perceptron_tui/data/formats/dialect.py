"""Choosing the separator, and finding where the rows begin, from a file's first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from perceptron_tui.data.cells import is_number
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.source import Block

# In order of preference, where two split equally well. A space stands for any whitespace.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "whitespace"}
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 50_000
# A spreadsheet's error values start with # too, and are cells.
_HASH_COMMENT = r"#(?!N/A|DIV/0|VALUE!|REF!|NAME\?|NUM!|NULL!)"


TRAILING_COMMENT = re.compile(r"(?<=\d)[ \t]+# [^\"\n]*$", re.MULTILINE)


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    comment: str = _HASH_COMMENT
    """A pattern for how a comment line starts."""

    def records(self, name: str, block: Block, strict: bool = True) -> Iterator[Record]:
        """The block's rows with their line numbers. Comments and blank rows are passed over."""
        comment = re.compile(rf"\s*(?:{self.comment})").match
        lines = TRAILING_COMMENT.sub("", block.text).split("\n")[:-1]
        if self.separator == " ":
            lines = [line.replace("\t", " ").strip() for line in lines]
        reader = csv.reader(
            ("\n" if comment(line) else line + "\n" for line in lines),
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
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
    lines = [line.strip() for line in head.text.split("\n") if line.strip()]
    # Where rows begin with ids and not with numbers, one that begins with #17 is no comment.
    firsts = [re.split(r"[,;|\t]", line)[0] for line in lines if re.search(r"[,;|\t]", line)]
    numbered = any(re.fullmatch(r"#\w+", first) for first in firsts)
    comment = r"#\s" if numbered and not any(map(is_number, firsts)) else _HASH_COMMENT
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
    regular = len(cells) >= 0.9 * width * (len(records) - 1)
    return width > 1 and regular and any(map(is_number, cells)) and not runs_of_numbers
