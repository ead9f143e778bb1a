"""Choosing the separator from a file's first lines."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.parsing.cells import is_number, mostly_numbers
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.parsing.dialect import HASH_COMMENT, SURE_COMMENT, Dialect, SplitLine

# In order of preference, where two split equally well. A space stands for any whitespace.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "whitespace"}
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 50_000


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


def choose_dialect(
    name: str, head: Block, separator: str | None = None
) -> tuple[Dialect, list[SplitLine], int]:
    """The dialect that gives the most numeric cells, the rows under it, and their usual width."""
    _, width, dialect, records = _choose_separator(name, head, SURE_COMMENT, separator)
    plain = [record for record in records if not record.cells[0].startswith("#")]
    # Where rows begin with ids and not with numbers, one that begins with #17 may be a row.
    if len(plain) < len(records) and _begin_with_numbers(plain):
        _, width, dialect, records = _choose_separator(name, head, HASH_COMMENT, separator)
    dialect = replace(dialect, comment=HASH_COMMENT, numeric=_numeric_columns(records, width))
    if "#" in head.text:
        records = list(dialect.records(name, head, strict=False))
    return dialect, records, width


def _begin_with_numbers(records: list[SplitLine]) -> bool:
    """A line that holds no digit is a header or a title, and has no say."""
    return mostly_numbers(cells[0] for _, cells in records if re.search(r"\d", "".join(cells)))


def _numeric_columns(records: list[SplitLine], width: int) -> tuple[bool, ...]:
    """For each column, whether it is mostly numbers below what may be a header."""
    rows = [cells for _, cells in records if len(cells) == width]
    return tuple(mostly_numbers(row[column] for row in rows[1:] or rows) for column in range(width))


class _Trial(NamedTuple):
    numeric_cells: int
    width: int
    dialect: Dialect
    records: list[SplitLine]


def _choose_separator(name: str, head: Block, comment: str, given: str | None) -> _Trial:
    trials = {}
    for separator in [given] if given else SEPARATORS:
        if given or separator in head.text or (separator == " " and "\t" in head.text):
            dialect = Dialect(separator, comment=comment)
            records = list(dialect.records(name, head, strict=False))
            numeric_cells, width = _usual_width(records)
            trials[separator] = _Trial(numeric_cells, width, dialect, records)
    if not trials:
        return _Trial(0, 1, Dialect(","), list(Dialect(",").records(name, head, strict=False)))
    best = max(trials.values(), key=lambda each: (each.numeric_cells, -_half_split(each.records)))
    tabs = trials.get("\t")
    if best.dialect.separator == " " and tabs and _tabs_suffice(tabs.width, tabs.records):
        return tabs
    if _may_split_prose(best, head):
        return next((trial for trial in trials.values() if _is_regular(trial)), best)
    return best


def _may_split_prose(trial: _Trial, head: Block) -> bool:
    """Whether the numbers that favour this separator may be only those inside sentences."""
    if 2 * trial.numeric_cells >= sum(len(cells) for _, cells in trial.records[1:]):
        return False
    if not trial.numeric_cells or not _is_regular(trial):
        return True
    return trial.dialect.separator == " " and not re.search(r"\d,\d", head.text)


def _is_regular(trial: _Trial) -> bool:
    """Whether nearly every line below the first has the usual width."""
    fitting = sum(len(cells) == trial.width for _, cells in trial.records[1:])
    return trial.width > 1 and fitting >= max(1, 0.9 * (len(trial.records) - 1))


def _usual_width(records: list[SplitLine]) -> tuple[int, int]:
    """The most numeric cells that rows of one width hold, and that width."""
    numeric: Counter[int] = Counter()
    lines: Counter[int] = Counter()
    for _, cells in records:
        if len(cells) > 1:
            numeric[len(cells)] += sum(map(is_number, cells))
            lines[len(cells)] += 1
    if not numeric.total():
        return 0, max(lines, key=lambda width: (lines[width], width), default=1)
    return max((count, width) for width, count in numeric.items())


def _half_split(records: list[SplitLine]) -> int:
    """How many cells are like the `5 cat` that commas leave of `2,5 cat`."""
    parts = (cell.split() for _, cells in records for cell in cells if " " in cell)
    return sum(len(words) > 1 and is_number(words[0]) for words in parts)


def _tabs_suffice(width: int, records: list[SplitLine]) -> bool:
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
