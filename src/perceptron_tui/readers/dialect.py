"""How the lines of a text table are cut into cells, and which of them are comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

from perceptron_tui.data.cells import ERROR_CELLS, is_missing, is_number, mostly_numbers
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.layout import Record, holds_names, number_columns

# In order of preference, where two split equally well. A space stands for any whitespace.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "whitespace"}
NO_SEPARATOR = "\x1f"
"""For a single column of messages, in which no character is special but the quote."""

# A spreadsheet's error values start with # too, and are cells.
_ERRORS = "|".join(re.escape(cell[1:]) for cell in ERROR_CELLS if cell.startswith("#"))
_HASH_COMMENT = rf"#(?!(?i:{_ERRORS})(?!\w))"
_SURE_COMMENT = r"#\s"
_FENCE = "```"  # Left around a table that was copied from Markdown.
_REMARK = re.compile(r"(?<=[ \t])# ")


@dataclass(frozen=True)
class Dialect:
    separator: str
    comment: str = _HASH_COMMENT
    """A pattern for how a comment line starts."""
    numeric: tuple[bool, ...] = ()
    """For each column, whether it holds numbers. This tells a # in a row from a comment."""

    @property
    def csv_options(self) -> dict[str, Any]:
        return {"delimiter": self.separator, "skipinitialspace": True}

    def records(
        self, name: str, lines: Sequence[str], first: int = 1, strict: bool = True
    ) -> Iterator[Record]:
        """The rows from line number `first` on. Comments and blank rows are passed over."""

        def uncommented() -> Iterator[str]:
            for number in range(first, len(lines) + 1):
                text = lines[number - 1]
                if number == line:
                    earlier = ""  # The row's earlier lines, where a quoted cell has line breaks.
                    text = text.replace("\t", " ").strip() if self.separator == " " else text
                    text = "" if self._is_comment(text) else text
                if "# " in text:
                    text = self.without_remark(earlier + text)[len(earlier) :]
                earlier += text + "\n"
                yield text + "\n"
            if strict and line <= len(lines):
                raise csv.Error("a quote is never closed")

        reader, line = csv.reader(uncommented(), **self.csv_options), first
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield Record(line, cells)
                line = first + reader.line_num
        except csv.Error as error:
            if strict:
                raise PerceptronError(
                    f"{name}, line {line}: cannot be split into cells ({error}). Check its quotes."
                ) from error

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each cell of a row's text starts and ends, with its quotes but not its padding."""
        mark = " \t" if self.separator == " " else re.escape(self.separator)
        padding = "[ \t]*" if self.separator == " " else " *"
        cell = re.compile(rf'{padding}((?:"(?:[^"]|"")*+")?[^{mark}]*)')
        spans, place = [], 0
        while place <= len(text) and (found := cell.match(text, place)):
            spans.append((found.start(1), found.start(1) + len(found[1].rstrip())))
            place = found.end() + 1
        return spans

    def _split(self, text: str) -> list[str]:
        """One line's cells. The last ends in a line break if its quote is still open."""
        return next(csv.reader([text + "\n"], **self.csv_options)) or [""]

    def _is_comment(self, text: str) -> bool:
        if self.separator == NO_SEPARATOR:
            return False
        if re.match(rf"\s*(?:{self.comment})", text + "\n"):
            return not self._is_row(text)
        return text.startswith(_FENCE)

    def _is_row(self, text: str) -> bool:
        """Whether a line that begins with # has an id there, and numbers where rows do."""
        if not self.numeric or self.numeric[0] or re.match(_SURE_COMMENT, text.lstrip()):
            return False
        cells = self._split(text)
        numeric = self.numeric[: len(cells)] if cells[-1].endswith("\n") else self.numeric
        fitting = sum(is_number(cell) or is_missing(cell) for cell in compress(cells, numeric))
        return len(cells) > 1 and (2 * fitting > sum(numeric) or not any(numeric))

    def without_remark(self, text: str) -> str:
        """Cut a comment from the end of a row, but leave a # that is part of a cell."""
        for mark in _REMARK.finditer(text) if self.separator != NO_SEPARATOR else ():
            before, rest = text[: mark.start()].rstrip(), text[mark.start() :]
            kept = self._split(before)
            if kept[-1].endswith("\n"):
                continue
            # A comment follows a whole row, or follows a number and has no more cells after it.
            if 0 < len(self.numeric) <= len(kept):
                own_cell = self.separator in (" ", *text[len(before) : mark.start()])
                is_remark = own_cell or (self.numeric[-1] and is_number(kept[-1]))
            else:
                has_cells = self.separator != " " and self.separator in rest
                is_remark = is_number(kept[-1]) and not has_cells
            if is_remark:
                return before
        return text


def separator_meant(option: str | None) -> str | None:
    """The character that --separator gives or names."""
    if option is None:
        return None
    names = {name: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t", "space": " "}
    mark = names.get(option.casefold(), option)
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"#.+-\r\n\0':
        raise PerceptronError(
            "--separator must be tab, space, or one mark that is no part of a number, a quote "
            "or a comment, such as ; or :."
        )
    return mark


class Sample(NamedTuple):
    """A file's first lines under one dialect."""

    dialect: Dialect
    records: list[Record]
    width: int
    """How many cells the rows have."""
    numbers: int
    """How many of their cells are numbers."""

    @property
    def evenness(self) -> int:
        """2 if every line is split alike, 1 if nearly all below the titles are, and 0 otherwise."""
        fits = [len(cells) == self.width for _, cells in self.records]
        if self.width < 2 or 2 * sum(fits) < len(fits):
            return 0
        return 2 if all(fits) else int(sum(fits) >= 0.9 * (len(fits) - fits.index(True)))


def split_head(name: str, head: list[str], given: str | None, expected: Sequence[str]) -> Sample:
    """The first lines under the dialect that suits them best."""
    best = _best_sample(name, head, _SURE_COMMENT, given, expected)
    plain = [cells for _, cells in best.records if not cells[0].startswith("#")]
    # Where rows begin with ids and not with numbers, one that begins with #17 may be a row.
    starts = (cells[0] for cells in plain if re.search(r"\d", "".join(cells)))
    if len(plain) < len(best.records) and mostly_numbers(starts):
        best = _best_sample(name, head, _HASH_COMMENT, given, expected)
    numeric = set(number_columns(best.records, best.width))
    kinds = tuple(column in numeric for column in range(best.width))
    dialect = replace(best.dialect, comment=_HASH_COMMENT, numeric=kinds)
    return best._replace(dialect=dialect, records=list(dialect.records(name, head, strict=False)))


def _best_sample(
    name: str, head: list[str], comment: str, given: str | None, expected: Sequence[str]
) -> Sample:
    """A separator that splits the lines alike beats one that finds more numbers."""

    def split(separator: str) -> Sample:
        dialect = Dialect(separator, comment)
        records = list(dialect.records(name, head, strict=False))
        return Sample(dialect, records, *_usual_width(records))

    if given:
        return split(given)
    if len(expected) == 1 and holds_names([head[0].strip('" ')], expected):
        return split(NO_SEPARATOR)
    text = "".join(head).replace("\t", "\t ")
    splits = [split(mark) for mark in SEPARATORS if mark in text] or [split(",")]
    named = [s for s in splits if any(holds_names(r.cells, expected) for r in s.records[:20])]
    splits = named or splits
    even = [each for each in splits if each.evenness]
    if not even:
        return max(splits, key=lambda each: each.numbers)

    def merit(each: Sample) -> tuple[int, ...]:
        uncut = {c for rival in even if rival is not each for c in _uncut_columns(each, rival)}
        # The last column is usually the label, which is the least likely to hold a separator.
        last_is_cut = each.width - 1 not in uncut
        needs_no_spaces = not uncut and each.dialect.separator != " "
        return last_is_cut, -len(uncut), each.evenness, needs_no_spaces, each.numbers

    return max(even, key=merit)


def _uncut_columns(split: Sample, rival: Sample) -> list[int]:
    """The columns whose cells the rival would rightly cut further, such as `5;2` or `5 cat`."""
    mark = rival.dialect.separator
    if mark == " " and rival.evenness < split.evenness:
        return []

    def is_uncut(cell: str) -> bool:
        if mark != " ":
            return mark in cell.replace(mark + " ", "") and not is_number(cell)
        words = cell.split()
        if split.dialect.separator == "\t":  # As in `1 2`, but not `sample 1`.
            return len(words) > 1 and all(map(is_number, words[:2]))
        return len(words) > 1 and mostly_numbers(words)

    rows = [cells for _, cells in split.records if len(cells) == split.width]
    columns = enumerate(zip(*rows, strict=True))
    return [place for place, cells in columns if 2 * sum(map(is_uncut, cells)) >= len(rows)]


def _usual_width(records: list[Record]) -> tuple[int, int]:
    """The width whose rows hold the most numbers, or else the commonest, and those numbers."""
    numbers: Counter[int] = Counter()
    lines: Counter[int] = Counter()
    for _, cells in records:
        if len(cells) > 1:
            numbers[len(cells)] += sum(map(is_number, cells))
            lines[len(cells)] += 1
    votes = numbers if numbers.total() else lines
    width = max(votes, key=lambda width: (votes[width], width), default=1)
    return width, numbers[width]
