"""Text tables such as CSV: any text that no other format claims."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress
from typing import NamedTuple

from perceptron_tui.data.cells import ERROR_CELLS, cell_text, choose_style, is_missing, is_number
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.limits import MAX_FEATURES, check_shape
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers import counts
from perceptron_tui.readers.header import Records, find_top, holds_names, number_columns
from perceptron_tui.readers.lines import Cells, Patch, bare_cell, write_edits
from perceptron_tui.readers.rows import Syntax, find_rows
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import counted
from perceptron_tui.writing import is_formula

# They are in order of preference. A space stands for any whitespace.
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", " ": "whitespace", ",": "comma"}
_NO_SEPARATOR = "\x1f"  # For a single column of messages, where only the quote is special.
_OPEN_QUOTE = "\0"  # No text holds this character.
# A spreadsheet's error values start with # too, but they are cells.
_ERRORS = "|".join(map(re.escape, ERROR_CELLS))
_STARTS_WITH_HASH = re.compile(rf"\s*(?!(?i:{_ERRORS})(?!\w))#").match


@dataclass(frozen=True)
class _Dialect:
    """How lines are cut into cells, and which of them are comments."""

    separator: str
    numeric: tuple[bool, ...] = ()
    """For each column, whether it holds numbers. This tells a # in a row from a comment."""

    def records(self, lines: list[str]) -> Records:
        """The rows on a file's first lines, which may end in the middle of one."""
        found, line = {}, 1
        with suppress(csv.Error):
            while line <= len(lines):
                if cells := self.split(self.row_text(lines, line)):
                    found[line] = cells
                line += 1 + "".join(cells).count("\n")
        return found

    def row_text(self, lines: list[str], line: int) -> str:
        """The row that begins on this line, with any later lines of it and with no comment."""
        if self._is_comment(lines[line - 1]):
            return ""
        for last in range(line, len(lines) + 1):
            if last == line or '"' in lines[last - 1]:
                text = self._without_comment("\n".join(lines[line - 1 : last]))
                if '"' not in text or _OPEN_QUOTE not in "".join(self.split(text)):
                    return text
        raise csv.Error("a quote is never closed")

    def split(self, text: str) -> list[str]:
        """A row's cells, or none if all are blank. A quote left open takes in _OPEN_QUOTE."""
        text = text.replace("\t", " ").strip() if self.separator == " " else text
        lines = [text + "\n", _OPEN_QUOTE]
        cells = next(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
        return cells if "".join(cells).strip() else []

    def _is_comment(self, text: str) -> bool:
        """A line that begins with # is one, unless it has an id there and numbers where rows do."""
        if self.separator == _NO_SEPARATOR or not _STARTS_WITH_HASH(text):
            return self.separator != _NO_SEPARATOR and text.startswith("```")
        if re.match(r"\s*#(\s|$)", text) or any(self.numeric[:1]):
            return True
        if not self.numeric:
            return False
        cells = self.split(text)
        numeric = self.numeric[: len(cells)] if _OPEN_QUOTE in cells[-1] else self.numeric
        fitting = sum(is_number(cell) or is_missing(cell) for cell in compress(cells, numeric))
        return len(cells) == 1 or (any(numeric) and 2 * fitting <= sum(numeric))

    def _without_comment(self, text: str) -> str:
        """Cut a comment from the end of a row, but leave a # that is part of a cell."""
        if "# " not in text or self.separator == _NO_SEPARATOR:
            return text
        for mark in re.finditer(r"[ \t]+# ", text):
            cells = self.split(text[: mark.start()]) or [""]
            # A comment follows a whole row, or follows a number and has no more cells after it.
            if 0 < len(self.numeric) <= len(cells):
                is_apart = self.separator in (" ", *mark[0]) and _OPEN_QUOTE not in cells[-1]
                is_comment = is_apart or (self.numeric[-1] and is_number(cells[-1]))
            else:
                has_cells = self.separator != " " and self.separator in text[mark.end() :]
                is_comment = is_number(cells[-1]) and not has_cells
            if is_comment:
                return text[: mark.start()]
        return text


class _Split(NamedTuple):
    """A file's first lines, cut at one separator."""

    separator: str
    records: Records
    width: int
    """How many cells the rows have."""
    numbers: int
    """How many of their cells are numbers."""
    evenness: int
    """2 if every line is split alike, 1 if nearly all below the titles are, and 0 otherwise."""

    @staticmethod
    def of(lines: list[str], separator: str) -> "_Split":
        records = _Dialect(separator).records(lines)
        widths = Counter(len(cells) for cells in records.values() if len(cells) > 1)
        numbers = dict.fromkeys(widths, 0) | {1: 0}
        for cells in records.values():
            numbers[len(cells)] += sum(map(is_number, cells)) if len(cells) > 1 else 0
        width = max(numbers, key=lambda width: (numbers[width], widths[width], width))
        fits = [len(cells) == width for cells in records.values()]
        evenness = 0
        if width > 1 and 2 * sum(fits) >= len(fits):
            evenness = all(fits) + (sum(fits) >= 0.9 * (len(fits) - fits.index(True)))
        return _Split(separator, records, width, numbers[width], evenness)

    def leaves_uncut(self, other: "_Split") -> bool:
        """Whether the other separator would rightly cut a column further, such as one of `5;2`."""
        mark = other.separator
        # Spaces cut `1 2` beside a tab. Beside any other separator they are part of the cell.
        if mark == " " and (self.separator != "\t" or other.evenness < self.evenness):
            return False

        def is_uncut(cell: str) -> bool:
            if mark == " ":
                return sum(map(is_number, cell.split()[:2])) == 2
            is_one_number = is_number(cell.strip("()")) and not cell.endswith(mark)
            return mark in cell.replace(mark + " ", "") and not is_one_number

        rows = [cells for cells in self.records.values() if len(cells) == self.width]
        return any(2 * sum(map(is_uncut, cells)) >= len(rows) for cells in zip(*rows, strict=True))


def _best_split(file: InputFile) -> _Split:
    """Choose a separator that splits the lines alike, and leaves no other such one in its cells.

    If there is none, choose the one that finds the most numbers.
    """
    lines = file.head
    # Among rows that begin with numbers a # begins a comment. Elsewhere, #17 may be an id.
    if sum(bool(re.match(r'\s*"?[-+.]?\d', line)) for line in lines) > 1:
        lines = ["" if re.fullmatch(r'\s*#[^"]*', line) else line for line in lines]
    if (given := file.options.separator) is not None:
        names = {name: mark for mark, name in _SEPARATORS.items()} | {"\\t": "\t", "space": " "}
        mark = names.get(given.casefold(), given)
        if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"#.+-\r\n\0':
            raise PerceptronError(
                "--separator must be tab, space, or one mark that is no part of a number, a quote "
                "or a comment, such as ; or :."
            )
        return _Split.of(lines, mark)
    if len(file.expected) == 1 and holds_names([lines[0].strip('" ')], file.expected):
        return _Split.of(file.head, _NO_SEPARATOR)
    text = "".join(lines).replace("\t", "\t ")
    splits = [_Split.of(lines, mark) for mark in [m for m in _SEPARATORS if m in text] or ","]
    named = [s for s in splits if any(holds_names(r, file.expected) for r in s.records.values())]
    even = [split for split in named or splits if split.evenness]
    clean = [s for s in even if not any(s.leaves_uncut(other) for other in even if other is not s)]
    if clean:
        return max(clean, key=lambda split: split.evenness)
    marked = [split for split in even if split.separator != " "]
    return max(marked or named or splits, key=lambda split: split.numbers)


def read(file: InputFile) -> Table:
    name = file.name
    # Decimal commas or padding can double the count, so only a surely wider file stops here.
    most = max(max(len(line.split()) - 1, *map(line.count, ",;|")) for line in file.head)
    if most > 2 * MAX_FEATURES:
        check_shape(name, 1, most)
    separator, records, width, *_ = _best_split(file)
    numeric = set(number_columns(records, width))
    dialect = _Dialect(separator, tuple(column in numeric for column in range(width)))
    records = dialect.records(file.head)
    top = find_top(name, records, width, file.expected, spaced=separator == " ")
    if top.counts:
        check_shape(name, *[*top.declared, width - 1][:2])
    commented = _commented_header(file, dialect, top.first_line, records)
    names = commented or top.names
    sample = [cells for line, cells in records.items() if line >= top.first_line]
    style = choose_style(name, chain.from_iterable(sample), separator, file.decimal)
    # A separator at the end of every line makes a last column that is not really there.
    last_is_real = names[-1] or any("".join(cells[width - 1 :]).strip() for cells in sample)
    real_width = width if last_is_real else width - 1

    def cells_at(line: int) -> list[str]:
        try:
            cells = dialect.split(dialect.row_text(file.lines, line))
        except csv.Error as error:
            raise PerceptronError(
                f"{name}, line {line}: cannot be split into cells ({error}). Check its quotes."
            ) from error
        if 0 < len(cells) < real_width or "".join(cells[width:]).strip():
            raise PerceptronError(
                f"{name}, line {line}: {counted(len(cells), 'cell')}, where other rows have "
                f"{width}. Fix or remove the line; write ? for a missing value."
            )
        return cells and [*cells, ""][:width]

    syntax = Syntax(separator, '"', [b"\n#", b" #", b"\t#", b"`"])
    header = [top.first_line - 1] if commented else [n for n in records if n < top.first_line]
    above = {"header": header, "titles": top.titles, "counts": list(top.counts)}
    rows, kinds = find_rows(file, top.first_line, width, cells_at, syntax, **above)
    top.check_counts(name, len(rows.lines), real_width)
    table = Table(name, rows.columns(names, style, sample), rows.lines, line_kinds=kinds)
    ending = {"\t": ".tsv", " ": ".txt"}.get(separator, ".csv")
    table.layout = ending, partial(_write, dialect, min(top.counts, default=None))
    if len(top.declared) == 2 and separator == " " and not table.has_header:
        table.format, table.label, table.features_only = counts.NAME, width - 1, True
    else:
        table.format = f"{_SEPARATORS.get(separator, repr(separator))}-separated"
        table.format += ", decimal commas" * (style.mark == ",") + ", header" * table.has_header
    table.decimal, table.notes = style.settled, top.notes + counts.notes(file)
    if style.mark == "," and separator == " " and not file.decimal:
        table.notes.insert(0, "Commas were read as decimal marks, and spaces as separators.")
    return table


def _commented_header(file: InputFile, dialect: _Dialect, line: int, records: Records) -> list[str]:
    """The names in a comment just above the first row, which is where numpy.savetxt puts them."""
    if line == 1 or line != min(records) or not file.head[line - 2].startswith("#"):
        return []
    cells = dialect.records([file.head[line - 2].lstrip("# ")]).get(1, [])
    if len(cells) != len(records[line]) or any(map(is_number, cells)):
        return []
    # Any comment splits at spaces, so there the last word must be a label's name.
    is_header = dialect.separator != " " or cells[-1].casefold() in LABEL_NAMES
    return [" ".join(cell.split()) for cell in cells] if is_header else []


def _write(
    dialect: _Dialect, counts_line: int | None, file: InputFile, table: Table
) -> Iterator[bytes]:
    mark = dialect.separator
    # One cell: its padding, then any quoted part, then the rest up to the next separator.
    ends, padding = (" \t", "[ \t]*") if mark == " " else (re.escape(mark), " *")
    cell_pattern = re.compile(rf'{padding}((?:"(?:[^"]|"")*+")?[^{ends}]*)[{ends}]?')

    def spelled(cell: str | float, quoted: bool = False) -> str:
        if isinstance(cell, str):
            text = "'" + cell if is_formula(cell) else cell
        elif mark == ";" and table.decimal != "comma":
            text = cell_text(cell)
        else:
            text = bare_cell(cell, table)
        # A spreadsheet may split at another separator than ours, and find a formula there.
        special = f'{mark}"#`\r\n' + ",;\t" * isinstance(cell, str)
        if quoted or not text or any(character in text for character in special):
            return '"' + text.replace('"', '""') + '"'
        return text

    def edit(index: int, cells: Cells) -> Iterator[Patch]:
        line = int(table.lines[index])
        text = dialect.row_text(file.lines, line)
        found = list(cell_pattern.finditer(text))
        for column, cell in cells.items():
            start, old = found[column].start(1), found[column][1].rstrip()
            # The row may lack the separator that ends the others.
            missing_mark = mark if column >= len(dialect.split(text)) else ""
            yield Patch(line, start, start + len(old), missing_mark + spelled(cell, old[:1] == '"'))

    def spell(cells: Cells) -> str:
        blank = "NA" if mark == " " else ""
        return mark.join(spelled(cells[c]) if c in cells else blank for c in range(table.width))

    return write_edits(file, table, edit, spell, counts_line)
