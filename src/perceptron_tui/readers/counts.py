"""The counts format in any line layout: rows, features, then each row's features and label."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from perceptron_tui.data.cells import NumberStyle, choose_style, is_missing, is_number
from perceptron_tui.data.limits import check_shape
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.lines import (
    LineKinds,
    Patch,
    added_line,
    bare_cell,
    count_patch,
    patched,
)
from perceptron_tui.readers.parsing import parse_columns
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import counted

NAME = "counts format"


def recognises(file: InputFile) -> bool:
    """Whether a file must be read number by number. A row to a line is an ordinary table."""
    return file.options.format == "counts" or _guess(file)[0]


def doubts(file: InputFile) -> list[str]:
    """A note for a file that could be in this format or a table."""
    is_counts, in_doubt = _guess(file)
    taken, other = ("in the counts format", "table") if is_counts else ("as a table", "counts")
    note = (
        f"The first two numbers may count the rows and features, or may belong to a row. "
        f"The file was read {taken}. If that is wrong, give --format {other}."
    )
    return [note] if in_doubt else []


def _guess(file: InputFile) -> tuple[bool, bool]:
    """Whether the file is in this format, and whether it makes sense as a table too."""
    options = file.options
    lines = [cells for line in file.head if (cells := line.partition("#")[0].split())]
    cells = list(chain.from_iterable(lines))
    if options.format or options.labels or options.separator or not _begins_with_counts(cells):
        return False, False
    rows, width = int(cells[0]), int(cells[1]) + 1
    if len(lines) == 1 or len(cells) == 2:
        is_one_row = len(cells) == 3 or len(cells) - len(file.expected) in (0, 1)
        return not is_one_row and all(is_number(c) or is_missing(c) for c in cells[:999]), False
    widths = [len(line) for line in lines]
    body = widths[1:] if widths[0] == 2 else widths[2:] if widths[:2] == [1, 1] else []
    is_table = len(set(widths)) == 1 and widths[0] > 1
    if set(body) == {width} and not is_table:
        return False, False
    labels = {NumberStyle().number(cell) for cell in cells[1 + width :: width][:999]}
    signed = bool(labels) and labels <= {-1, 1}
    adds_up = 0 < len(labels) <= 2 and 2 + rows * width == sum(
        len(line.partition("#")[0].split()) for line in file.each_line()
    )
    if not is_table:
        return signed or adds_up, False
    # Lines that each end in a label are rows, unless the counts have a line to themselves.
    ends = {NumberStyle().number(line[-1]) for line in lines}
    labelled = widths[0] > 2 and (ends == {-1, 1} or (len(ends), len(labels)) == (2, 1))
    if signed and adds_up and not labelled:
        return True, len(ends) <= 2
    return False, adds_up and len(labels) == 2


def _begins_with_counts(cells: list[str]) -> bool:
    return sum(cell.isdecimal() and len(cell) < 30 and int(cell) > 0 for cell in cells[:2]) == 2


def read(file: InputFile) -> Table:
    name = file.name
    split = [line.partition("#")[0].split() for line in file.lines]
    cells = list(chain.from_iterable(split))
    if not _begins_with_counts(cells):
        raise PerceptronError(
            f"{name} does not begin with the number of rows and the number of features."
        )
    rows, features, cells = int(cells[0]), int(cells[1]), cells[2:]
    check_shape(name, rows, features)
    width = features + 1
    if len(cells) != rows * width:
        raise PerceptronError(
            f"{name}: the counts declare {counted(rows, 'row')} of {counted(features, 'feature')} "
            f"and a label, which is {rows * width:,} numbers, but there are {len(cells):,}. "
            "Correct the counts or the rows; if the file has no counts, give --format table."
        )
    file.progress(0.4)
    style = choose_style(name, cells[:10_000], " ", file.decimal)
    text = "\n".join(" ".join(cells[at : at + width]) for at in range(0, len(cells), width))
    one_to_a_line = file.holding(text.encode(errors="replace"))
    columns = parse_columns(one_to_a_line, " ", style, [""] * width, [], quoting=csv.QUOTE_NONE)
    line_of = np.repeat(np.arange(1, len(split) + 1), [len(line) for line in split])
    table = Table(name, columns, line_of[2::width].copy(), NAME, features, features_only=True)
    table.notes, table.decimal, table.layout = doubts(file), style.settled, int(line_of[0])
    table.line_kinds = LineKinds.of(
        file, len(split), table.lines, counts=line_of[:2], continued=np.unique(line_of[2:])
    )
    return table


def write(file: InputFile, table: Table) -> Iterator[bytes]:
    """The file with its edits. `table.layout` is the line that holds the number of rows."""
    line_ends = np.cumsum([len(line.partition("#")[0].split()) for line in file.lines])
    patches = list(count_patch(file, table, table.layout))

    def numbers_of(index: int) -> Iterator[tuple[int, re.Match[str]]]:
        """Each cell of the row with its line. A match ends after the spaces that follow it."""
        first = 2 + index * table.width
        place = int(line_ends.searchsorted(first, "right"))
        found = (
            (line + 1, cell)
            for line in range(place, len(file.lines))
            for cell in re.finditer(r"(\S+)\s*", file.lines[line].partition("#")[0])
        )
        skipped = first - (int(line_ends[place - 1]) if place else 0)
        return islice(found, skipped, skipped + table.width)

    for index, cells in sorted(table.changes.items()):
        new = {column: bare_cell(file, cell, table) for column, cell in (cells or {}).items()}
        if index >= table.height and cells is not None:
            row = " ".join(new.get(column, "NA") for column in range(table.width))
            patches.append(added_line(file, int(table.lines[-1]), table.line_kinds.kinds, row))
        elif index < table.height:
            for column, (line, cell) in enumerate(numbers_of(index)):
                if cells is None:
                    patches.append(Patch(line, *cell.span(), ""))
                elif column in new:
                    patches.append(Patch(line, *cell.span(1), new[column]))
    return patched(file, patches)
