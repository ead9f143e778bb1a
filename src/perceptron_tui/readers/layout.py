"""Finding the header and the titles among lines that are already cut into cells.

The top of a table ends at the first line with a number in every column of numbers. The header is
the fullest line up there that is unlike the rows: it has words where they have numbers, and text
that they do not repeat. Other lines at the top are counts or titles. But a line that could be a
row is never passed over, so that a faulty row gets an error.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

from perceptron_tui.data.cells import (
    is_missing,
    is_number,
    mostly_numbers,
    resembles_number,
)
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.table import no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import counted, listed


class Record(NamedTuple):
    """The cells that begin on one line."""

    line: int
    cells: list[str]

    @property
    def lines(self) -> range:
        """More than one where a quoted cell holds a line break."""
        return range(self.line, self.line + 1 + "".join(self.cells).count("\n"))


@dataclass
class Top:
    """What stands above a table's rows."""

    first_line: int
    """Where the rows begin."""
    header: Record | None = None
    titles: list[Record] = field(default_factory=list)
    counts: list[Record] = field(default_factory=list)
    """The lines that say how many rows and features there are."""

    def names(self, width: int) -> list[str]:
        cells = self.header.cells if self.header else [""] * width
        return [" ".join(cell.split()) for cell in cells]

    @property
    def declared(self) -> list[int]:
        parts = " ".join(cell for record in self.counts for cell in record.cells).split()
        return [int(part) for part in parts if part.isdecimal()]

    def lines_by_kind(self) -> dict[str, list[int]]:
        header = [self.header] if self.header else []
        found = {"titles": self.titles, "counts": self.counts, "header": header}
        return {kind: [n for r in each for n in r.lines] for kind, each in found.items()}

    def check_counts(self, name: str, height: int, width: int) -> None:
        """Check the counts above the rows. They may leave out the number of features."""
        if not self.counts:
            return
        rows, features, *more = [*self.declared, width - 1]
        if (rows, features) != (height, width - 1) or len(more) > 2:
            raise PerceptronError(
                f"{name}: the numbers above the rows declare {counted(rows, 'row')} of "
                f"{counted(features, 'feature')}, but there are {counted(height, 'row')} of "
                f"{width - 1}. Correct those counts; or, if that line is a row, it has too few "
                "cells."
            )

    def notes(self) -> list[str]:
        notes = []
        if self.header and self.header.cells[:2] == ["0", "1"]:
            notes.append(
                f"Line {self.header.line} was read as column names. If it is a row, put a header "
                "above it."
            )
        if titles := [record.line for record in self.titles]:
            noun = "line" if len(titles) == 1 else "lines"
            notes.append(f"Skipped {noun} {listed(titles, len(titles))} as a title.")
        return notes


def number_columns(records: list[Record], width: int) -> list[int]:
    """The columns that are mostly numbers, below what may be a header."""
    rows = [cells for _, cells in records if len(cells) == width]
    columns = zip(*(rows[1:] or rows), strict=True)
    return [place for place, cells in enumerate(columns) if mostly_numbers(cells)]


def holds_names(cells: list[str], expected: Sequence[str]) -> bool:
    """Whether the line has every heading that is expected."""
    wanted = {name.casefold() for name in expected if name}
    return bool(wanted) and wanted <= {" ".join(cell.split()).casefold() for cell in cells}


def find_top(
    name: str, records: list[Record], width: int, expected: Sequence[str] = (), spaced: bool = False
) -> Top:
    """Find the header, titles and counts among the first lines, most of which have `width` cells.

    `spaced` says that they were cut at spaces, so that any title has several cells.
    """
    rows = [cells for _, cells in records if len(cells) == width]
    if not rows:
        raise no_rows(name)
    numeric = number_columns(records, width)
    numeric = numeric or [column for column in range(width) if is_number(rows[-1][column])]
    named = [record for record in records if holds_names(record.cells, expected)][:1]
    if named == records[-1:]:
        raise no_rows(name)
    if numeric:
        end = _first_with_numbers(records, width, numeric)
    else:
        end = records.index(named[0]) if named else _first_of_words(name, records, width, expected)
    headings = _headings(records[: min(end + 1, len(records) - 1)], rows, numeric)
    if named and len(named[0].cells) == width and named[0] not in headings:
        headings = named
    elif not numeric and expected and not any(expected):
        headings = []  # The training file had no header, and a few rows of words prove none.

    start = records.index(headings[-1]) + 1 if headings else 0
    while start < end and not _could_be_row(records[start].cells, width, start):
        cells = records[start].cells
        if headings and len(cells) == width and not _filled([cells[c] for c in numeric]):
            break  # A row that lacks its numbers.
        start += 1
    above, (first, *below) = records[:start], records[start:]
    top = Top(first.line, counts=[r for r in above if r not in headings and _is_counts(r.cells)])
    if headings:
        # Under a header may come a row of units; above it, a title of as many words.
        order = headings[::-1] if spaced else headings
        top.header = max(order, key=lambda record: (record in named, len(_filled(record.cells))))
    elif len(below) > 1 and _is_numbered_header(first.cells, rows[1:]):
        top.first_line, top.header = below[0].line, first
    elif above and not top.counts:
        top.header = _header_of_another_width(name, above[-1], rows, spaced)
    taken = {record.line for record in (*top.counts, top.header) if record}
    top.titles = [record for record in above if record.line not in taken]
    return top


def _first_with_numbers(records: list[Record], width: int, numeric: list[int]) -> int:
    """The place of the first line that is surely a row."""
    for place, (_, cells) in enumerate(records):
        if len(cells) == width and all(is_number(cells[column]) for column in numeric):
            return place
    return len(records) - 1


def _first_of_words(name: str, records: list[Record], width: int, expected: Sequence[str]) -> int:
    """In a table with no numbers, the place of the line that is the header or the first row."""
    whole = [record for record in records if len(record.cells) == width]
    # A spreadsheet pads its titles to the width of the header below them.
    filled = next((i for i, r in enumerate(whole) if len(_filled(r.cells)) == width), 0)
    below = {cell for record in whole[filled + 1 :] for cell in _filled(record.cells)}
    if below.isdisjoint(cell for record in whole[: filled + 1] for cell in _filled(record.cells)):
        whole = whole[filled:]
    first, *rest = ([cell.strip() for cell in record.cells] for record in whole)
    # Labels repeat, and rows are alike in width. Otherwise this is prose, and no table.
    repeats = any(len(set(column)) < len(rest) for column in zip(*rest, strict=True))
    labelled = width > 1 and rest and (repeats or any(map(_names_label, first)))
    if not (labelled or expected) or 2 * len(whole) <= len(records):
        raise no_rows(name)
    return records.index(whole[0])


def _headings(top: list[Record], rows: list[list[str]], numeric: list[int]) -> list[Record]:
    """The lines that could name the columns: the header, its units, and titles as wide."""
    found: list[Record] = []
    for record in top:
        cells = record.cells
        if len(cells) != len(rows[0]):
            continue
        # pandas leaves its index unnamed, and that may be the only column of numbers.
        unnamed_index = numeric == [0] and record is top[0] and not cells[0].strip()
        by_text_alone = unnamed_index and len(_filled(cells)) == len(cells) - 1
        is_heading = _is_unlike(cells, rows, [] if by_text_alone else numeric)
        # Under a full header, `<5,<3,1` is a faulty row, which must not pass for units.
        has_header = any(len(_filled(each.cells)) == len(cells) for each in found)
        if is_heading and not (has_header and any(resembles_number(cells[c]) for c in numeric)):
            found.append(record)
    return found


def _is_unlike(cells: list[str], rows: list[list[str]], numeric: list[int]) -> bool:
    """Whether a line has words where the rows have numbers, and text that they do not repeat."""
    words = sum(not (is_number(cells[c]) or is_missing(cells[c])) for c in numeric)
    if numeric and 2 * words <= len(numeric):
        return False
    most = 2 if numeric else 1  # The line itself is one. Numbers outweigh a chance repeat.
    return all(
        sum(row[column].strip() == cell.strip() for row in rows) <= most
        for column, cell in enumerate(cells)
        if cell.strip() and column not in numeric
    )


def _names_label(cell: str) -> bool:
    """Whether the cell is a usual name for a label column. `y` is not: it can mean yes."""
    return cell.strip().casefold() in LABEL_NAMES - {"y"}


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _could_be_row(cells: list[str], width: int, place: int) -> bool:
    """Whether a line near the top is a row, however faulty, and so must not be passed over."""
    filled = _filled(cells)
    if len(cells) != width and _is_counts(cells) and (len(filled) == 1 or place == 0):
        return False
    says_width = _is_counts(cells) and filled[1:] == _filled(cells[1:2]) == [str(width - 1)]
    if place == 0 and width > 2 and says_width:
        return False  # A spreadsheet pads the counts line to the width of the rows.
    if len(cells) == width and len(filled) > 1:
        return any(is_number(cell) or is_missing(cell) for cell in filled) or not cells[0].strip()
    return 2 * sum(map(is_number, filled)) > len(filled)


def _is_counts(cells: list[str]) -> bool:
    parts = " ".join(cells).split()
    return 0 < len(parts) <= 3 and all(part.isdecimal() and len(part) < 30 for part in parts)


def _is_numbered_header(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether a line of numbers names the columns, as pandas's 0,1,2 or a run of years does."""
    classes = {row[-1].strip() for row in rows}
    if not rows or len(cells) != len(rows[0]):
        return False
    if len(classes) == 1 and is_number(cells[-1]) == is_number(rows[0][-1]):
        return False  # Without this row there would be one class, as in the truth table of AND.
    by_column = list(zip(*rows, strict=True))
    is_alone = [cell not in below for cell, below in zip(cells, by_column, strict=True)]
    if any(map(_names_label, compress(cells, is_alone))):
        return True
    named = cells[1:] if not cells[0].strip() else cells
    numbers = named if is_number(named[-1]) else named[:-1]
    start = int(numbers[0]) if numbers and re.fullmatch(r"(19|20)\d\d", numbers[0]) else 0
    if (
        len(named) < 3
        or not is_alone[-1]
        or numbers != [str(start + n) for n in range(len(numbers))]
    ):
        return False
    # A short row can count up by chance, so the rows below must also be unlike it.
    by_column = by_column[-len(named) :]
    fractional = [2 * sum("." in c or "," in c for c in each) > len(rows) for each in by_column]
    if 2 * len(classes) > len(rows):
        return all(fractional) and len(rows) >= 10
    usual_classes = all(not is_number(name) or name in ("-1", "0", "1", "+1") for name in classes)
    return bool(start) or len(numbers) > 4 or named != cells or any(fractional) or usual_classes


def _header_of_another_width(
    name: str, line: Record, rows: list[list[str]], spaced: bool
) -> Record | None:
    """A last line above the rows that has another width: R's header, a title, or a fault."""
    cells, width = line.cells, len(rows[0])
    first_cells = [row[0].strip() for row in rows]
    if not any(row[-1].strip() for row in rows) and len(cells) == width - 1:
        return Record(line.line, [*cells, ""])
    if len(_filled(cells)) == width and not cells[-1].strip():
        return Record(line.line, cells[:width])
    row_names = len(set(first_cells)) == len(rows) and all(
        cell.isdecimal() or not is_number(cell) for cell in first_cells
    )
    if len(cells) == width - 1 > 1 and row_names:
        return Record(line.line, ["", *cells])
    nearly_fits = len(cells) != width and len(_filled(cells)) >= max(2, width - 1)
    if nearly_fits and not spaced:
        raise PerceptronError(
            f"{name}, line {line.line}: the header has {len(cells)} names, but the rows have "
            f"{width} cells. Give each column one name."
        )
    return None
