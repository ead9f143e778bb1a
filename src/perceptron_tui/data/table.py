"""A file's cells, before any column has a role."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.data.parsing.cells import resembles_number
from perceptron_tui.data.parsing.dialect import Dialect
from perceptron_tui.data.parsing.lines import LineAccount
from perceptron_tui.data.text import clipped, listed, plain_number


@dataclass
class Words:
    """A column's cells whose spelling matters. A code of -1 marks a plain number or a gap."""

    codes: Ints
    texts: list[str]

    @cached_property
    def distinct(self) -> set[str]:
        return {text.casefold() for text in self.texts}


@dataclass(eq=False)
class Table:
    name: str
    header: list[str] | None
    numbers: Floats
    """NaN where a cell is missing or is not a number."""
    words: dict[int, Words]
    lines: Ints
    format: str = ""
    """For people to read. Nothing is decided by it."""
    features_only: bool = False
    """The format has a label and features, and no place for ids or dates."""
    omits_zeros: bool = False
    """The file never mentions a feature that is zero in every row, so it may lack columns."""
    label: int | None = None
    """The label's column, where the format fixes it."""
    notes: list[str] = field(default_factory=list)
    fingerprint: str = ""
    decimal: str | None = None
    """point or comma, where the file or an option settled it."""
    dialect: Dialect | None = None
    """How the rows were split into cells, if the file is a text table."""
    encoding: str | None = None
    other_lines: dict[str, list[int]] = field(default_factory=dict)
    """The lines that the reader used although no row begins on them, by their kind."""
    account: LineAccount | None = None
    """What every line was taken for, if the file is text."""

    @property
    def height(self) -> int:
        return len(self.numbers)

    @property
    def width(self) -> int:
        return int(self.numbers.shape[1])

    def heading(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def title(self, column: int) -> str:
        """How a message names the column."""
        heading = clipped(self.heading(column))
        return f"column {column + 1} ({heading})" if heading else f"column {column + 1}"

    def place(self, index: int, column: int) -> str:
        return f"{self.name}, line {self.lines[index]}, {self.title(column)}"

    def number(self, index: int, column: int) -> float:
        return float(self.numbers[index, column])

    def column(self, column: int) -> Floats:
        return self.numbers[:, column]

    def row_bytes(self, indices: Ints) -> bytes:
        """These rows' numbers, for a checksum."""
        return np.nan_to_num(self.numbers[indices], nan=np.inf).tobytes()

    def dense(self) -> "Table":
        return self

    def cell(self, index: int, column: int) -> str:
        words = self.words.get(column)
        if words and words.codes[index] >= 0:
            return words.texts[int(words.codes[index])]
        number = self.number(index, column)
        return "" if math.isnan(number) else str(plain_number(number))

    def line_of(self, row: int) -> int:
        return int(self.lines[row - 1])

    def cell_of(self, column: int, row: int) -> str:
        return self.cell(row - 1, column)

    def preview(self, rows: int = 4) -> list[list[str]]:
        """The column names and first rows. Of many columns, the first and last few."""
        every, cut = range(self.width), self.width > 8
        columns = [*every[:4], *every[-3:]] if cut else every
        names = [self.heading(column) or f"col {column + 1}" for column in columns]
        cells = [[self.cell(i, c) for c in columns] for i in range(min(rows, self.height))]
        return [[*line[:4], "...", *line[4:]] if cut else line for line in (names, *cells)]

    @cached_property
    def unconverted(self) -> Ints:
        """For each column, how many cells are missing or not numbers."""
        if not np.isnan(self.numbers.min(initial=0)):  # One quick pass, with no copy.
            return np.zeros(self.width, np.int64)
        return np.asarray(np.isnan(self.numbers).sum(axis=0))

    def text_cells(self, column: int) -> Mask:
        """The cells that are there but are not numbers."""
        if column not in self.words:
            return np.zeros(self.height, bool)
        return np.asarray(np.isnan(self.column(column)) & (self.words[column].codes >= 0))

    def missing_cells(self, column: int) -> Mask:
        return np.asarray(np.isnan(self.column(column)) & ~self.text_cells(column))

    def distinct_numbers(self, column: int) -> Floats:
        numbers = self.column(column)
        return np.unique(numbers[np.isfinite(numbers)])

    def is_empty(self, column: int) -> bool:
        return column not in self.words and bool(self.unconverted[column] == self.height)

    def is_text(self, column: int) -> bool:
        """Whether most of the column is words. A few words among numbers are faults instead."""
        if column not in self.words:
            return False
        words = self.words[column]
        codes = words.codes[self.text_cells(column)]
        numbers = self.height - int(self.unconverted[column])
        if len(codes) <= numbers:
            return False
        sample = codes[:: max(1, len(codes) // 200)].tolist()
        return 2 * sum(resembles_number(words.texts[code]) for code in sample) < len(sample)

    def find_column(self, wanted: str, option: str) -> int:
        """A column by its name, or by its number from 1."""
        wanted = wanted.strip()
        names = self.header or []
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        found = [column for column, name in enumerate(names) if name == wanted] or [
            column for column, name in enumerate(names) if name.casefold() == wanted.casefold()
        ]
        if len(found) == 1:
            return found[0]
        problem = "several columns are" if found else "no column is"
        known = f", or one of: {listed(map(clipped, names), len(names), 12)}" if names else ""
        raise PerceptronError(
            f"{self.name}: {problem} called '{clipped(wanted)}'. "
            f"Give {option} a number from 1 to {self.width}{known}."
        )


def no_rows(name: str) -> PerceptronError:
    return PerceptronError(
        f"{name} has no rows of numbers. Each row needs its features and a label."
    )
