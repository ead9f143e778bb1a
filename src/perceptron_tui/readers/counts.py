"""The counts format in any line layout: rows, features, then each row's features and label."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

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
from perceptron_tui.readers.parsing import Parser
from perceptron_tui.readers.source import START_BYTES, InputFile
from perceptron_tui.text import counted

_COMMENT = re.compile(r"#.*")
NAME = "counts format"


class _Guess(NamedTuple):
    is_counts: bool
    in_doubt: bool = False
    """Whether the other reading makes sense too."""


def recognises(file: InputFile) -> bool:
    """Whether a file must be read number by number. A row to a line is an ordinary table."""
    return _guess_for(file).is_counts


def doubts(file: InputFile) -> list[str]:
    """A note for a file that could be in this format or a table."""
    is_counts, in_doubt = _guess_for(file)
    if not in_doubt:
        return []
    return [
        "The first two numbers fit the rest, so this was read in the counts format. "
        "If they belong to a row, give --format table."
        if is_counts
        else "This was read as a table, but it fits the counts format too. If the first two "
        "numbers count the rows and features, give --format counts."
    ]


def _guess_for(file: InputFile) -> _Guess:
    if file.options.format:
        return _Guess(file.options.format == "counts")
    if file.options.labels is not None or file.options.separator is not None:
        return _Guess(False)
    first = _COMMENT.sub("", "\n".join(file.head)).split(None, 2)[:2]
    if len(first) < 2 or not all(map(_is_count, first)):
        return _Guess(False)
    if len(file.head) == 1 and len(file.head[0].split()) - len(file.expected) in (0, 1):
        return _Guess(False)  # A single row to predict.
    return _guess(file.opening, whole=len(file.start) < START_BYTES)


def _guess(sample: str, whole: bool) -> _Guess:
    text = _COMMENT.sub("", sample)
    lines = [line.split() for line in text.split("\n") if line.strip()]
    end = None if whole else -1  # A sample may stop in the middle of a number.
    tokens = [token for line in lines for token in line][:end]
    if len(tokens) < 2 or not all(map(_is_count, tokens[:2])):
        return _Guess(False)
    rows, features = int(tokens[0]), int(tokens[1])
    if len(lines) == 1 or len(tokens) == 2:
        return _Guess(len(tokens) != 3 and all(is_number(t) or is_missing(t) for t in tokens))
    labels = [NumberStyle().number(token) for token in tokens[2 + features :: features + 1]]
    signed = bool(labels) and all(abs(label) == 1 for label in labels)
    adds_up = len(tokens) == 2 + rows * (features + 1)
    widths = [len(line) for line in lines][:end]
    if len(set(widths)) == 1 and widths[0] > 1:
        # As it stands this is a table. Only numbers that fit the counts say otherwise.
        ends = {NumberStyle().number(line[-1]) for line in lines[: len(widths)]}
        fits = signed and (adds_up or (not whole and rows > len(labels)))
        # Lines that each end in a label are rows, unless the counts have a line to themselves.
        labelled = ends == {-1, 1} or (len(ends) == 2 and len(set(labels)) == 1)
        if fits and not (labelled and widths[0] > 2):
            return _Guess(True, in_doubt=len(ends) <= 2)
        return _Guess(False, in_doubt=adds_up and len(set(labels)) == 2)
    for counts_lines in ([2], [1, 1]):
        top, body = widths[: len(counts_lines)], widths[len(counts_lines) :]
        if top == counts_lines and set(body) == {features + 1}:
            return _Guess(False)  # A row to a line, which the table reader takes.
    return _Guess(signed or (adds_up and len(set(labels)) <= 2))


def _is_count(token: str) -> bool:
    return token.isdecimal() and len(token) < 30 and int(token) > 0


def read(file: InputFile) -> Table:
    name = file.name
    split = [line.partition("#")[0].split() for line in file.lines]
    cells = list(chain.from_iterable(split))
    if len(cells) < 2 or not all(map(_is_count, cells[:2])):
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
    parser = Parser(" ", style, [""] * width, [cells[:width]], has_quotes=False)
    columns = parser.columns(name, text.encode(errors="replace"))
    line_of = np.repeat(np.arange(1, len(split) + 1), [len(line) for line in split])
    table = Table(name, columns, line_of[2::width].copy(), NAME, features, features_only=True)
    table.notes, table.decimal, table.layout = doubts(file), style.settled, int(line_of[0])
    table.line_kinds = LineKinds.of(
        file, len(split), table.lines, counts=line_of[:2], continued=np.unique(line_of[2:])
    )
    return table


def write(file: InputFile, table: Table) -> Iterator[bytes]:
    """The table's layout is the line that holds the number of rows."""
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
