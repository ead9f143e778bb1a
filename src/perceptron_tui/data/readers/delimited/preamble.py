"""Telling the titles, the counts line and the header from the rows below them."""

import re
from dataclasses import dataclass

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.guessing.labels import LABEL_NAMES
from perceptron_tui.data.parsing.cells import is_missing, is_number, resembles_number
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.parsing.dialect import Dialect, SplitLine
from perceptron_tui.data.table import no_rows


@dataclass(frozen=True)
class Preamble:
    first_line: int
    """Where the rows begin."""
    header: list[str] | None
    counts: list[int]
    """The rows and features that the file says it has, if it says so."""
    lines: dict[str, list[int]]
    """Those that hold the titles, the counts and the header."""


def find_preamble(
    name: str, head: Block, dialect: Dialect, records: list[SplitLine], width: int
) -> Preamble:
    """`records` are the file's first lines, and `width` is how many cells most of them have."""
    rows = [cells for _, cells in records if len(cells) == width]
    numeric = [column for column in range(width) if dialect.numeric[column]]
    if not numeric and width == 1:
        raise no_rows(name)
    numeric = numeric or [column for column in range(width) if is_number(rows[-1][column])]
    # No title or header comes after this place.
    if numeric:
        last = _first_with_numbers(records, width, numeric)
    else:
        last = _first_of_words(name, records, width)
    headings = _headings(records[: min(last + 1, len(records) - 1)], rows, numeric)

    start = records.index(headings[-1]) + 1 if headings else 0
    while start < last and not _could_be_row(records[start].cells, width, start):
        cells = records[start].cells
        if headings and len(cells) == width and not _filled([cells[c] for c in numeric]):
            break  # A row that lacks its numbers.
        start += 1
    above, (first, *below) = records[:start], records[start:]
    declared = [record for record in above if record not in headings and _is_counts(record.cells)]
    counts = [int(part) for _, cells in declared for part in " ".join(cells).split()]

    header: SplitLine | None = None
    if headings:
        # Under a header may come a row of units; above it a title of as many words.
        order = headings[::-1] if dialect.separator == " " else headings
        header = max(order, key=lambda record: len(_filled(record.cells)))
    elif below and len(numeric) == width and _names_classes(first.cells, width):
        declared.append(first)
        counts, first = [int(cell) for cell in first.cells[:2]], below[0]
    elif len(below) > 1 and _is_numbered_header(first.cells, rows[1:]):
        header, first = first, below[0]
    elif above and not counts:
        header = _odd_header(name, dialect, above[-1], rows)
    elif not above:
        header = _commented_header(name, head, dialect, first)

    titles = [r for r in above if r not in declared and not (header and r.line == header.line)]
    lines = {
        "counts": [record.line for record in declared],
        "titles": [line for record in titles for line in record.lines],
        "header": list(header.lines) if header else [],
    }
    names = [" ".join(cell.split()) for cell in header.cells] if header else None
    return Preamble(first.line, names, counts, lines)


def _first_with_numbers(records: list[SplitLine], width: int, numeric: list[int]) -> int:
    """The place of the first line that is surely a row."""
    for place, (_, cells) in enumerate(records):
        if len(cells) == width and all(is_number(cells[column]) for column in numeric):
            return place
    return len(records) - 1


def _first_of_words(name: str, records: list[SplitLine], width: int) -> int:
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
    if not rest or not (repeats or any(map(_names_label, first))) or 2 * len(whole) <= len(records):
        raise no_rows(name)
    return records.index(whole[0])


def _headings(top: list[SplitLine], rows: list[list[str]], numeric: list[int]) -> list[SplitLine]:
    """The lines that could name the columns: the header, its units, and titles as wide."""
    found: list[SplitLine] = []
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
    """`y` does not count: it is also a value, for yes."""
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


def _names_classes(cells: list[str], width: int) -> bool:
    """scikit-learn's files begin with rows, features and class names: 150,4,setosa,..."""
    return (
        len(cells) > 3
        and _is_counts(cells[:2])
        and cells[1] == str(width - 1)
        and not any(is_number(cell) or is_missing(cell) for cell in cells[2:])
    )


def _is_numbered_header(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether a row of mostly numbers names the columns, as pandas's 0,1,2 or years do."""

    def is_alone(column: int) -> bool:
        return all(row[column] != cells[column] for row in rows)

    if not rows or len(cells) != len(rows[0]):
        return False
    classes = {row[-1].strip() for row in rows}
    if len(classes) == 1 and is_number(cells[-1]) == is_number(rows[0][-1]):
        return False  # Without this row there would be one class, as in the truth table of AND.
    if any(_names_label(cell) and is_alone(column) for column, cell in enumerate(cells)):
        return True
    named = cells[1:] if not cells[0].strip() else cells
    numbers = named if is_number(named[-1]) else named[:-1]
    start = int(numbers[0]) if numbers and re.fullmatch(r"(19|20)\d\d", numbers[0]) else 0
    counts_up = len(numbers) > 1 and numbers == [str(start + n) for n in range(len(numbers))]
    if not counts_up or len(named) < 3 or not is_alone(len(cells) - 1):
        return False
    # A row can count up by chance, so the rows below must also be unlike it.
    fractional = [
        2 * sum(bool(re.search(r"[.,]\d", row[column])) for row in rows) > len(rows)
        for column in range(len(cells) - len(named), len(cells))
    ]
    if 2 * len(classes) > len(rows):
        return all(fractional) and len(rows) >= 10
    words = not any(map(is_number, classes))
    return (
        bool(start)
        or len(numbers) > 4
        or len(named) < len(cells)
        or any(fractional)
        or is_number(cells[-1]) == words
        or (len(classes) == 2 and (words or classes <= {"-1", "0", "1", "+1"}))
    )


def _odd_header(
    name: str, dialect: Dialect, line: SplitLine, rows: list[list[str]]
) -> SplitLine | None:
    """A last line above the rows that has another width: R's header, a title, or a fault."""
    cells, width = line.cells, len(rows[0])
    first_cells = [row[0].strip() for row in rows]
    if not any(row[-1].strip() for row in rows) and len(cells) == width - 1:
        return SplitLine(line.line, [*cells, ""])
    if len(_filled(cells)) == width and not cells[-1].strip():
        return SplitLine(line.line, cells[:width])
    row_names = len(set(first_cells)) == len(rows) and all(
        cell.isdecimal() or not is_number(cell) for cell in first_cells
    )
    if len(cells) == width - 1 > 1 and row_names:
        return SplitLine(line.line, ["", *cells])
    nearly_fits = len(cells) != width and len(_filled(cells)) >= max(2, width - 1)
    if nearly_fits and dialect.separator != " ":
        raise PerceptronError(
            f"{name}, line {line.line}: the header has {len(cells)} names, but the rows have "
            f"{width} cells. Give each column one name."
        )
    return None


def _commented_header(
    name: str, head: Block, dialect: Dialect, first: SplitLine
) -> SplitLine | None:
    """numpy.savetxt writes the header as a comment, just above the rows."""
    above = head.text.split("\n")[: first.line - head.first_line]
    if not above or not above[-1].startswith("#"):
        return None
    block = Block(first.line - 1, above[-1].lstrip("# ") + "\n", 1)
    for record in dialect.records(name, block, strict=False):
        cells = [cell.strip() for cell in record.cells]
        # Any remark splits on spaces, so there a label's name must be among the words.
        plausible = dialect.separator != " " or cells[-1].casefold() in LABEL_NAMES
        if len(cells) == len(first.cells) and plausible and not any(map(is_number, cells)):
            return record
    return None
