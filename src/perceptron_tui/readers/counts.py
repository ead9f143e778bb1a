"""The counts format in any line layout: rows, features, then each row's features and label."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from perceptron_tui.data.cells import NumberStyle, choose_style, is_missing, is_number
from perceptron_tui.data.limits import check_shape
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.lines import Cells, LineKinds, Patch, bare_cell, write_edits
from perceptron_tui.readers.rows import Rows
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import counted

NAME = "counts format"
_BEGINS_WITH_COUNTS = re.compile(r"([1-9]\d{0,28}( |$)){2}").match


def recognises(file: InputFile) -> bool:
    """Whether a file must be read number by number. A row to a line is an ordinary table."""
    return file.options.format == "counts" or _guess(file)[0]


def notes(file: InputFile) -> list[str]:
    """A note for a file that makes sense both in this format and as a table."""
    is_counts, in_doubt = _guess(file)
    taken, other = ("in the counts format", "table") if is_counts else ("as a table", "counts")
    note = (
        f"The first two numbers may count the rows and features, or may belong to a row. "
        f"The file was read {taken}. If that is wrong, give --format {other}."
    )
    return [note] if in_doubt else []


def _split(lines: Iterable[str]) -> Iterator[list[str]]:
    return (line.partition("#")[0].split() for line in lines)


def _guess(file: InputFile) -> tuple[bool, bool]:
    """Whether the file is in this format, and whether the other reading makes sense too."""
    lines = [cells for cells in _split(file.head) if cells]
    cells = list(chain.from_iterable(lines))
    is_settled = file.options.format or file.options.labels or file.options.separator
    if is_settled or not _BEGINS_WITH_COUNTS(" ".join(cells[:2])):
        return False, False
    rows, width = int(cells[0]), int(cells[1]) + 1
    if len(lines) == 1 or len(cells) == 2:
        is_one_row = len(cells) == 3 or len(cells) - len(file.expected) in (0, 1)
        return not is_one_row and all(is_number(c) or is_missing(c) for c in cells[:999]), False
    widths = [len(line) for line in lines]
    if set(widths) == {len(file.expected)} != {1}:  # These are rows to predict, with no labels.
        return False, False
    is_table = len(set(widths)) == 1 and widths[0] > 1
    below_counts = widths[1:] if widths[0] == 2 else widths[2:] if widths[:2] == [1, 1] else []
    labels = {NumberStyle().number(cell) for cell in cells[1 + width :: width][:999]}
    if not 0 < len(labels) <= 2 or (set(below_counts) == {width} and not is_table):
        return False, False
    surplus = sum(map(len, _split(file.each_line()))) - 2 - rows * width
    if not is_table:
        return labels <= {-1, 1} or surplus == 0, False
    # Lines that each end in a label are rows, unless the counts have a line to themselves.
    ends = {NumberStyle().number(line[-1]) for line in lines}
    is_labelled = widths[0] > 2 and (ends == {-1, 1} or (len(ends), len(labels)) == (2, 1))
    if labels <= {-1, 1} and surplus == 0 and not is_labelled:
        return True, len(ends) <= 2
    # With one feature, counts that are a little wrong look just like a row.
    is_close = widths[0] == width == 2 and rows > 2 and abs(surplus) <= 2 * width
    return False, len(labels) == 2 and (surplus == 0 or is_close)


def read(file: InputFile) -> Table:
    name, split = file.name, list(_split(file.lines))
    cells = list(chain.from_iterable(split))
    if not _BEGINS_WITH_COUNTS(" ".join(cells[:2])):
        raise PerceptronError(
            f"{name} does not begin with the number of rows and the number of features."
        )
    height, features, cells = int(cells[0]), int(cells[1]), cells[2:]
    check_shape(name, height, features)
    width = features + 1
    if len(cells) != height * width:
        raise PerceptronError(
            f"{name}: the counts declare {counted(height, 'row')} of {counted(features, 'feature')}"
            f" and a label, which is {height * width:,} numbers, but there are {len(cells):,}. "
            "Correct the counts or the rows; if the file has no counts, give --format table."
        )
    line_of = np.repeat(np.arange(1, len(split) + 1), [len(line) for line in split])
    text = "\n".join(" ".join(cells[at : at + width]) for at in range(0, len(cells), width))
    rows = Rows(file.holding(text.encode(errors="replace")), " ", width, line_of[2::width].copy())
    style = choose_style(name, cells[:10_000], " ", file.decimal)
    table = Table(name, rows.columns([""] * width, style), rows.lines, NAME, label=features)
    table.features_only, table.notes, table.decimal = True, notes(file), style.settled
    table.layout = ".txt", partial(_write, int(line_of[0]))
    table.line_kinds = LineKinds(
        file, len(split), rows.lines, counts=line_of[:2], continued=np.unique(line_of[2:])
    )
    return table


def _write(counts_line: int, file: InputFile, table: Table) -> Iterator[bytes]:
    # Each number after the counts, with its line. A match takes in the spaces that follow it.
    numbers = [
        (line, number)
        for line, text in enumerate(file.lines, 1)
        for number in re.finditer(r"(\S+)\s*", text.partition("#")[0])
    ][2:]

    def edit(index: int, cells: Cells) -> Iterator[Patch]:
        for column, cell in cells.items():
            line, number = numbers[index * table.width + column]
            yield Patch(line, *number.span(1), bare_cell(cell, table))

    def remove(index: int) -> Iterator[Patch]:
        for line, number in numbers[index * table.width : (index + 1) * table.width]:
            yield Patch(line, *number.span(), "")

    def spell(cells: Cells) -> str:
        return " ".join(bare_cell(cells.get(column, "NA"), table) for column in range(table.width))

    return write_edits(file, table, edit, spell, counts_line, remove)
