"""Finding the header and the titles among a table's first lines, for text and for workbooks.

The top of a table ends at the first line with a number in every column of numbers. The header is
the fullest line up there that is unlike the rows: it has words where they have numbers, and text
that they do not repeat. Other lines at the top are counts or titles. But a line that could be a
row is never passed over, so that a faulty row gets an error.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from perceptron_tui.data.cells import is_missing, is_number, mostly_numbers, resembles_number
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.table import no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import counted, listed

Records = dict[int, list[str]]
"""The cells that begin on each line, by its number. Comments and blank lines are left out."""


class Top(NamedTuple):
    """What stands above a table's rows."""

    first_line: int
    """Where the rows begin."""
    names: list[str]
    """The column names, which are empty if there is no header."""
    titles: list[int]
    counts: Records
    """The lines that say how many rows and features there are."""
    notes: list[str]

    @property
    def declared(self) -> list[int]:
        """The numbers on the `counts` lines."""
        return [int(part) for cells in self.counts.values() for part in " ".join(cells).split()]

    def check_counts(self, name: str, height: int, width: int) -> None:
        """Check the counts above the rows. They may leave out the number of features."""
        if self.declared not in ([], [height]) and self.declared[:2] != [height, width - 1]:
            rows, features, *_ = *self.declared, width - 1
            raise PerceptronError(
                f"{name}: the numbers above the rows declare {counted(rows, 'row')} of "
                f"{counted(features, 'feature')}, but there are {counted(height, 'row')} of "
                f"{width - 1}. Correct those counts; or, if that line is a row, it has too few "
                "cells."
            )


def number_columns(records: Records, width: int) -> list[int]:
    """The columns that are mostly numbers, below what may be a header."""
    rows = [cells for cells in records.values() if len(cells) == width]
    columns = zip(*(rows[1:] or rows), strict=True)
    return [column for column, cells in enumerate(columns) if mostly_numbers(cells)]


def holds_names(cells: list[str], expected: Sequence[str]) -> bool:
    """Whether the line has every heading that is expected."""
    wanted = {name.casefold() for name in expected if name}
    return bool(wanted) and wanted <= {" ".join(cell.split()).casefold() for cell in cells}


def find_top(
    name: str, records: Records, width: int, expected: Sequence[str], spaced: bool = False
) -> Top:
    """Find the header, titles and counts among the first lines, most of which have `width` cells.

    `spaced` says that they were cut at spaces, so that any title has several cells.
    """
    whole = {line: cells for line, cells in records.items() if len(cells) == width}
    rows, lines = list(whole.values()), list(records)
    named = [line for line, cells in whole.items() if holds_names(cells, expected)][:1]
    if not rows or named == lines[-1:]:
        raise no_rows(name)
    numeric = number_columns(records, width) or [c for c in range(width) if is_number(rows[-1][c])]
    if numeric:
        sure = (line for line, cells in whole.items() if all(is_number(cells[c]) for c in numeric))
        end = next(sure, lines[-1])
    else:
        end = named[0] if named else _first_of_words(name, records, whole, expected)

    headings = _headings(whole, min(end, lines[-1] - 1), numeric)
    # If the training file had no header, a few rows of words prove none.
    if not set(named) <= set(headings) or (expected and not any(expected) and not numeric):
        headings = named

    for first in lines[lines.index(headings[-1]) + 1 :] if headings else lines:
        cells = records[first]
        lacks_numbers = headings and first in whole and not _filled([cells[c] for c in numeric])
        if first >= end or lacks_numbers or _could_be_row(cells, width, first == lines[0]):
            break
    above = {line: cells for line, cells in records.items() if line < first}
    counts = {n: cells for n, cells in above.items() if n not in headings and _is_counts(cells)}
    header_line, names = 0, [""] * width
    if headings:
        # Under a header may come a row of units, and above it a title of as many words.
        order = named or (headings[::-1] if spaced else headings)
        header_line = max(order, key=lambda line: len(_filled(whole[line])))
        names = whole[header_line]
    elif first in whole and first < lines[-1] and _is_numbered_header(whole[first], rows[1:]):
        header_line, names, first = first, whole[first], lines[lines.index(first) + 1]
    elif above and not counts and (found := _uneven_header(name, above, rows, spaced)):
        header_line, names = max(above), found
    notes = []
    if names[:2] == ["0", "1"]:
        way_out = "If it is a row, put a header above it."
        notes.append(f"Line {header_line} was read as column names. {way_out}")
    if titles := [line for line in above if line not in counts and line != header_line]:
        noun = "line" if len(titles) == 1 else "lines"
        notes.append(f"Skipped {noun} {listed(titles, len(titles))} as a title.")
    return Top(first, [" ".join(cell.split()) for cell in names], titles, counts, notes)


def _first_of_words(name: str, records: Records, whole: Records, expected: Sequence[str]) -> int:
    """In a table with no numbers, the line that is the header or the first row."""
    rows = [_filled(cells) for cells in whole.values()]
    # A spreadsheet pads its titles to the width of the header below them.
    top = max(range(len(rows)), key=lambda index: len(rows[index]))
    if not set().union(*rows[: top + 1]).isdisjoint(set().union(*rows[top + 1 :])):
        top = 0
    first, *rest = list(whole.values())[top:]
    # Labels repeat, and rows are alike in width. Otherwise this is prose, and no table.
    repeats = any(len(set(column)) < len(rest) for column in zip(*rest, strict=True))
    is_labelled = len(first) > 1 and rest and (repeats or any(map(_names_label, first)))
    if not (is_labelled or expected) or 2 * (len(rest) + 1) <= len(records):
        raise no_rows(name)
    return list(whole)[top]


def _headings(whole: Records, end: int, numeric: list[int]) -> list[int]:
    """The lines up to `end` that could name the columns: the header, units, and titles as wide."""
    found, has_header = [], False
    for line, cells in whole.items():
        # Under a full header, `<5,<3,1` is a faulty row, which must not pass for units.
        is_faulty = has_header and any(resembles_number(cells[column]) for column in numeric)
        if line <= end and not is_faulty and _is_unlike(cells, list(whole.values()), numeric):
            found.append(line)
            has_header |= len(_filled(cells)) == len(cells)
    return found


def _is_unlike(cells: list[str], rows: list[list[str]], numeric: list[int]) -> bool:
    """Whether a line has words where the rows have numbers, and text that they do not repeat."""
    # pandas leaves its index unnamed, and that may be the only column of numbers.
    if numeric == [0] and cells is rows[0] and not cells[0].strip() and all(cells[1:]):
        numeric = []
    words = sum(not (is_number(cells[c]) or is_missing(cells[c])) for c in numeric)
    if numeric and 2 * words <= len(numeric):
        return False
    most = 2 if numeric else 1  # The line itself is one. Numbers outweigh a chance repeat.
    return all(
        sum(row[column].strip() == cell.strip() for row in rows) <= most
        for column, cell in enumerate(cells)
        if cell.strip() and column not in numeric
    )


def _could_be_row(cells: list[str], width: int, is_first: bool) -> bool:
    """Whether a line near the top is a row, however faulty, and so must not be passed over."""
    filled = _filled(cells)
    if _is_counts(cells):
        # A spreadsheet pads the counts to the width of the rows.
        is_padded = width > 2 and filled[1:] == _filled(cells[1:2]) == [str(width - 1)]
        if (is_first and is_padded) or (len(cells) != width and (is_first or len(filled) == 1)):
            return False
    if len(cells) == width and len(filled) > 1:
        return any(is_number(cell) or is_missing(cell) for cell in cells)
    return 2 * sum(map(is_number, filled)) > len(filled)


def _is_numbered_header(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether a line of numbers names the columns, as pandas' 0,1,2 or a run of years does."""
    classes = {row[-1].strip() for row in rows}
    if len(rows) < 2 or (len(classes) == 1 and is_number(cells[-1]) == is_number(rows[0][-1])):
        return False  # Without this row there would be one class, as in the truth table of AND.
    columns = list(zip(*rows, strict=True))
    if any(_names_label(cell) and cell not in columns[c] for c, cell in enumerate(cells)):
        return True
    names = cells if cells[0].strip() else cells[1:]
    numbers = names if is_number(cells[-1]) else names[:-1]
    start = int(numbers[0]) if numbers and re.fullmatch(r"(19|20)\d\d", numbers[0]) else 0
    counts_up = numbers == [str(start + step) for step in range(len(numbers))]
    if len(names) < 3 or cells[-1] in columns[-1] or not counts_up:
        return False
    # A short row can count up by chance, so the rows below must also be unlike it.
    fractions = [2 * sum("." in c or "," in c for c in each) > len(rows) for each in columns]
    if 2 * len(classes) > len(rows):
        return all(fractions[-len(names) :]) and len(rows) >= 10
    usual_classes = all(not is_number(name) or name in ("-1", "0", "1", "+1") for name in classes)
    return bool(start) or len(numbers) > 4 or names != cells or any(fractions) or usual_classes


def _uneven_header(name: str, above: Records, rows: list[list[str]], spaced: bool) -> list[str]:
    """The names on the last line above the rows, which has another width. A title gives none."""
    line, cells = max(above.items())
    width, first_cells = len(rows[0]), {row[0].strip() for row in rows}
    if len(_filled(cells)) == width and not cells[-1].strip():
        return cells[:width]
    if len(cells) == width - 1 and not any(row[-1].strip() for row in rows):
        return [*cells, ""]
    # R writes a name for each row, and no heading above those names.
    are_names = all(cell.isdecimal() or not is_number(cell) for cell in first_cells)
    if len(cells) == width - 1 > 1 and are_names and len(first_cells) == len(rows):
        return ["", *cells]
    if len(cells) != width and len(_filled(cells)) >= max(2, width - 1) and not spaced:
        raise PerceptronError(
            f"{name}, line {line}: the header has {len(cells)} names, but the rows have "
            f"{width} cells. Give each column one name."
        )
    return []


def _names_label(cell: str) -> bool:
    """Whether the cell is a usual name for a label column. `y` is not: it can mean yes."""
    return cell.strip().casefold() in LABEL_NAMES - {"y"}


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _is_counts(cells: list[str]) -> bool:
    return bool(re.fullmatch(r"\s*(\d{1,29}\b\s*){1,3}", " ".join(cells)))
