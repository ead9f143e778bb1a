"""A file's cells as the file had them, before any column has a role."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.cells import NumberStyle, resembles_number, widened
from perceptron_tui.data.features import Floats, Ints, Mask, slices, stored_in
from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import clipped, listed, plain_number

Changes = Mapping[int, Mapping[int, str | float] | None]
"""For a row's index, its new cells by column, or None to remove it. New rows follow the last."""


@dataclass(frozen=True, eq=False)
class Column:
    """The cells in their own type. The numbers that training uses are worked out from them."""

    name: str
    """Empty if the file gave none."""
    values: NDArray[Any]
    """Integers, or floats with NaN for a missing value. With `texts`, each row's index in them."""
    texts: Sequence[str] | None = None
    """The spellings of a column that is held as text. An index of -1 is a missing value."""
    declared: Literal["category", "index", "date"] | None = None
    """What the file's format says that the column is."""
    style: NumberStyle = field(default_factory=NumberStyle)
    """How the numbers among the texts are written."""

    def cell(self, index: int) -> str:
        value = self.values[index]
        if self.texts is not None:
            return self.texts[int(value)] if value >= 0 else ""
        if not isinstance(value, np.floating):
            return str(value)
        return "" if math.isnan(value) else str(plain_number(float(str(value))))

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a cell is missing or is a word."""
        if self.texts is None:
            return widened(self.values)
        return np.asarray(np.append(self._text_numbers, np.nan)[self.values])

    @cached_property
    def _text_numbers(self) -> Floats:
        return self.style.numbers(self.texts or ())

    @cached_property
    def words(self) -> Mask:
        """The cells that hold something other than a number or a missing value."""
        # Python writes None for a missing number. In a column of text it is an ordinary word.
        return self._words_except(None if self.is_text else "None")

    def _words_except(self, ignored: str | None) -> Mask:
        if self.texts is None:
            return np.zeros(len(self.values), bool)
        is_word = np.isnan(self._text_numbers) & (np.array(self.texts, object) != ignored)
        return np.asarray(np.append(is_word, False)[self.values])

    @cached_property
    def missing(self) -> Mask:
        if self.texts is None:
            return np.asarray(np.isnan(self.values))
        return np.isnan(self.numbers) & ~self.words

    @property
    def is_empty(self) -> bool:
        return not len(self.values) or (not self.cell(0) and bool(self.missing.all()))

    @cached_property
    def is_text(self) -> bool:
        """Whether most of the column is words. A few words among numbers are typos instead."""
        if self.texts is None:
            return False
        words = self.values[self._words_except("None")]
        numbers = np.count_nonzero(~np.isnan(self.numbers))
        if len(words) <= numbers:
            return False
        # Cells such as <18 are faulty numbers, unless they are a few ranges that repeat.
        if not numbers and 2 * len(self.texts) <= min(len(words), 20):
            return True
        sample = words[:: max(1, len(words) // 200)].tolist()
        return 2 * sum(resembles_number(self.texts[index]) for index in sample) < len(sample)

    @cached_property
    def distinct(self) -> set[float | str]:
        """The different numbers in the column, and the different words in lower case."""
        if self.texts is None:
            return set(np.unique(self.values[np.isfinite(self.values)]).tolist())
        is_word = np.isnan(self._text_numbers)
        words: set[float | str] = set(map(str.casefold, compress(self.texts, is_word.tolist())))
        if not self.is_text:
            words.discard("none")
        return words.union(self._text_numbers[~is_word].tolist())


@dataclass(frozen=True, eq=False)
class MatrixColumns(Sequence[Column]):
    """A matrix of numbers and its labels. It may have millions of columns, each made on demand."""

    matrix: Any
    """Every column but the label's, in float64: an array, or SciPy's compressed rows."""
    names: Sequence[str] | None
    labels: Column
    label: int
    """The label's index among the columns."""

    def __len__(self) -> int:
        return int(self.matrix.shape[1]) + 1

    def __getitem__(self, column: Any) -> Column:  # type: ignore[override]
        column = range(len(self))[column]
        if column == self.label:
            return self.labels
        index = column - (column > self.label)
        if isinstance(self.matrix, np.ndarray):
            return Column(self.heading(column), self.matrix[:, index])
        return Column(self.heading(column), self._by_column[:, [index]].toarray().ravel())

    @cached_property
    def _by_column(self) -> Any:
        return self.matrix.tocsc()

    def heading(self, column: int) -> str:
        if column == self.label:
            return self.labels.name
        return self.names[column - (column > self.label)] if self.names else ""

    @property
    def features(self) -> Sequence[int]:
        """Every column but the label's."""
        if self.label in (0, len(self) - 1):
            return range(self.label == 0, len(self) - (self.label > 0))
        return [column for column in range(len(self)) if column != self.label]


@dataclass(eq=False)
class Table:
    name: str
    columns: Sequence[Column]
    lines: Ints
    """The line on which each row begins. Where a format has no lines, this counts the rows."""
    format: str = ""
    """The format's name, which is only shown to the user."""
    label: int | None = None
    """The label's column, where the format fixes it."""
    features_only: bool = False
    """Whether the format has only a label and features, and no place for ids."""
    omits_zeros: bool = False
    """Whether the file leaves out a feature that is zero in every row, as LIBSVM's does."""
    index: Column | None = None
    """The rows' names, if they are kept apart from the columns, as a DataFrame's index is."""
    vectors: Sequence[range] = ()
    """The runs of columns that the file held as one column of lists."""
    notes: list[str] = field(default_factory=list)
    """What the user should know about how the file was read."""
    fingerprint: str = ""
    """It changes when the file's contents do."""
    decimal: str | None = None
    """The decimal mark, "point" or "comma", if the file or an option settled it."""
    encoding: str | None = None
    line_kinds: Any = None
    """What every line was taken for, if the file is text. See `readers.lines`."""
    layout: Any = None
    """What the reader needs in order to write edits back into the file. It must pickle."""
    changes: Changes = field(default_factory=dict)
    """The user's edits. `cell` shows them, while `columns` stay as they were read."""

    @property
    def height(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def has_header(self) -> bool:
        if isinstance(self.columns, MatrixColumns):
            return self.columns.names is not None
        return any(column.name for column in self.columns)

    def heading(self, column: int) -> str:
        if isinstance(self.columns, MatrixColumns):
            return self.columns.heading(column)
        return self.columns[column].name

    def name_of(self, column: int) -> str:
        """Without a heading, a column is named for its number: x3 is column 3."""
        return self.heading(column) or ("label" if column == self.label else f"x{column + 1}")

    def title(self, column: int) -> str:
        """How a message names the column."""
        heading = clipped(self.heading(column))
        return f"column {column + 1} ({heading})" if heading else f"column {column + 1}"

    def place(self, index: int, column: int) -> str:
        return f"{self.name}, line {self.lines[index]}, {self.title(column)}"

    def cell(self, index: int, column: int) -> str:
        edited = (self.changes.get(index) or {}).get(column)
        if edited is not None:
            return edited if isinstance(edited, str) else str(plain_number(edited))
        return self.columns[column].cell(index) if index < self.height else ""

    def cells(self, indices: Ints, column: int) -> list[str]:
        """The same for many rows. Each different value is written out only once."""
        if self.changes:
            return [self.cell(index, column) for index in indices.tolist()]
        source = self.columns[column]
        _, firsts, which = np.unique(source.values[indices], return_index=True, return_inverse=True)
        texts = [source.cell(index) for index in indices[firsts].tolist()]
        return list(np.array(texts, object)[which])

    def in_matrix(self, columns: Sequence[int]) -> bool:
        """Whether these columns lie in one matrix of numbers, and so can be handled at once."""
        return isinstance(self.columns, MatrixColumns) and self.columns.label not in columns

    def numbers(self, columns: Sequence[int]) -> Any:
        """These columns side by side in float64. A matrix is not copied, and may be sparse."""
        if isinstance(cells := self.columns, MatrixColumns) and cells.label not in columns:
            if columns == cells.features:
                return cells.matrix
            return cells.matrix[:, [column - (column > cells.label) for column in columns]]
        sources = [self.columns[column].numbers for column in columns]
        numbers = np.empty((self.height, len(sources)))
        # Turning columns into rows is several times as quick a block at a time.
        for part in slices(self.height, 1, max(256, 2**16 // len(sources))):
            numbers[part] = np.array([source[part] for source in sources]).T
        return numbers

    def incomplete(self, columns: Sequence[int]) -> Mask:
        """The rows with a missing value in any of these columns."""
        found = np.zeros(self.height, bool)
        if not self.in_matrix(columns):
            for column in columns:
                found |= self.columns[column].missing
        elif np.isnan(stored_in(matrix := self.numbers(columns)).min(initial=0)):
            found[(matrix != matrix).nonzero()[0]] = True  # Only NaN differs from itself.
        return found

    def check_size(self, column: int) -> None:
        """Refuse a number that is too large to train on, and name its cell."""
        if (too_large := np.abs(numbers := self.columns[column].numbers) > MAX_VALUE).any():
            index = int(too_large.argmax())
            value = "infinity" if np.isinf(numbers[index]) else f"{numbers[index]:g}"
            raise PerceptronError(
                f"{self.place(index, column)}: {value} is too large to train on; the limit is "
                f"{MAX_VALUE:g}. Scale the column, or write ? to skip the row."
            )

    def preview(self, rows: int = 4) -> list[list[str]]:
        """The column names and the first rows. A wide table shows only the columns at its ends."""
        every, cut = range(self.width), self.width > 8
        columns = [*every[:4], *every[-3:]] if cut else every
        names = [self.heading(column) or f"col {column + 1}" for column in columns]
        cells = [[self.cell(i, c) for c in columns] for i in range(min(rows, self.height))]
        return [[*line[:4], "...", *line[4:]] if cut else line for line in (names, *cells)]

    def find_column(self, wanted: str, option: str) -> int:
        """A column by its name, or by its number from 1."""
        wanted = wanted.strip()
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        matrix = self.columns if isinstance(self.columns, MatrixColumns) else None
        if matrix and matrix.names and wanted in matrix.names:
            return matrix.features[matrix.names.index(wanted)]
        names = [self.heading(column) for column in range(self.width)] if self.has_header else []
        found = [c for c, name in enumerate(names) if name == wanted]
        found = found or [c for c, name in enumerate(names) if name.casefold() == wanted.casefold()]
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
