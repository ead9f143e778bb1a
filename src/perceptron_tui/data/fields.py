"""What training learned about each of the user's columns, and how its cells become features."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from perceptron_tui.data.cells import NumberStyle, is_missing
from perceptron_tui.data.classes import Classes, class_key
from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.limits import MAX_VALUE, check_sparse
from perceptron_tui.data.roles import Kind
from perceptron_tui.data.table import Column
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import clipped

MISSING_VALUE = "?"
"""A category's value for an empty cell."""

# Vowel signs of Indic scripts and Thai are not \w, but do not end a word.
_LETTERS = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0e4e]+"
_WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})*")
# Fitting, encoding and each edit all need a column's words, which are slow to find.
_found_words: WeakKeyDictionary[Column, tuple[list[str], Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Field:
    """One of the user's columns. A category or a text becomes several features."""

    name: str
    column: int
    """Its index in the training file, from 0."""
    heading: str
    """Its name in the training file. It is empty if the file gave none."""
    kind: Kind = "number"
    values: tuple[str, ...] = ()
    """A category's values, or the words."""
    fill: float | None = None
    """What a missing number becomes. Without it, the row cannot be used."""
    start: int = 0
    """The index of its first feature."""

    @property
    def marked(self) -> tuple[str, ...]:
        """The values that have a feature. A category of two values needs only the later one."""
        return self.values[1:] if self.kind == "category" and len(self.values) == 2 else self.values

    @property
    def places(self) -> range:
        """The indices of its features."""
        return range(self.start, self.start + (1 if self.kind == "number" else len(self.marked)))

    def fit(self, column: Column, training: Ints, fill: bool) -> "Field":
        """Learn the values, the words or the median from the training rows, and from no others."""
        if self.kind == "category":
            found = Classes.of(column, training)
            # The missing value comes first, so that of two values it is the one with no feature.
            names = [MISSING_VALUE] * bool(found.codes.min() < 0) + found.names
            return replace(self, values=tuple(dict.fromkeys(names)))
        if self.kind == "words":
            words, in_rows = _words_in(column)
            used = sorted(compress(words, in_rows[training].sum(axis=0).tolist()))
            if not used:
                raise PerceptronError(
                    f"{clipped(self.name)} has no words in the training rows. Leave it out."
                )
            return replace(self, values=tuple(used))
        if not fill:
            return self
        numbers = column.numbers[training]
        numbers = numbers[np.isfinite(numbers)]
        # Halfway between two decimals is a decimal too, which keeps the arithmetic exact.
        return replace(self, fill=float(f"{np.median(numbers):.15g}") if len(numbers) else 0.0)

    def cells(self, column: Column, indices: Ints) -> tuple[Ints, Ints, Any]:
        """The features of some rows of a column, as each cell's row, feature and value."""
        rows = np.arange(len(indices), dtype=np.int32)
        if self.kind == "number":
            numbers = np.where(column.missing, self.fill or 0.0, column.numbers)[indices]
            return rows, np.broadcast_to(np.int32(self.start), rows.shape), numbers
        if self.kind == "category":
            found = self._codes(column, indices) - (len(self.values) - len(self.marked))
        else:
            words, in_rows = _words_in(column)
            check_sparse(self.name, len(self.values), int(np.diff(in_rows.indptr)[indices].sum()))
            known = {word: index for index, word in enumerate(self.values)}
            rows, found = in_rows[indices].tocoo().coords
            found = np.array([known.get(word, -1) for word in words], np.int32)[found]
        marked = found >= 0
        return rows[marked], found[marked] + self.start, np.ones(marked.sum(), bool)

    def _codes(self, column: Column, indices: Ints) -> Ints:
        """Each row's index among a category's values, or -1 if training never saw its value."""
        known = {class_key(value): index for index, value in enumerate(self.values)}
        found = Classes.of(column, indices)
        codes = [known.get(class_key(name), -1) for name in (*found.names, MISSING_VALUE)]
        return np.array(codes, np.int32)[found.codes]

    def unknown(self, column: Column, indices: Ints) -> Mask:
        """The rows whose category training never saw, or whose number has to be filled in."""
        if self.kind == "category":
            return self._codes(column, indices) < 0
        return column.missing[indices] & (self.kind == "number")

    def features_of(self, cell: str | float) -> dict[int, float] | None:
        """One cell's features by their indices, or None if this column cannot hold the cell."""
        text = str(cell)
        if self.kind == "number":
            number = NumberStyle().number(text) if isinstance(cell, str) else cell
            return {self.start: number} if abs(number) <= MAX_VALUE else None
        if self.kind == "words":
            words = set(_words_of(text))
            present = [word in words for word in self.values]
        else:
            key = class_key(MISSING_VALUE if is_missing(text) else text)
            if key not in map(class_key, self.values):
                return None
            present = [class_key(value) == key for value in self.marked]
        return dict(zip(self.places, map(float, present), strict=True))


@dataclass(frozen=True)
class NumberFields(Sequence[Field]):
    """Columns of numbers that are used as they are. Sparse rows can have millions of them."""

    names: Sequence[str]
    columns: Sequence[int]
    headed: bool
    """Whether the names are the file's own."""

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(index := range(len(self))[at], range):
            return [self[each] for each in index]
        name = self.names[index]
        return Field(name, self.columns[index], name if self.headed else "", start=index)


def in_a_row(fields: Sequence[Field]) -> tuple[Field, ...]:
    """The fields, each with its features straight after those of the one before."""
    placed: list[Field] = []
    for field in fields:
        placed.append(replace(field, start=placed[-1].places.stop if placed else 0))
    return tuple(placed)


def _words_of(text: str) -> list[str]:
    """The words of a text, in lower case.

    >>> _words_of("Don’t stop_now!")
    ["don't", 'stop', 'now']
    """
    plain = unicodedata.normalize("NFKC", text).lower()
    return _WORD.findall(plain.replace("’", "'").replace("_", " "))


def _words_in(column: Column) -> tuple[list[str], Any]:
    """A column's different words, and a sparse matrix that marks the words of each row."""
    if column not in _found_words:
        texts, in_rows = column.texts, column.values
        if texts is None:
            texts, in_rows = list(map(column.cell, range(len(in_rows)))), np.arange(len(in_rows))
        # Splitting at spaces is far quicker than the pattern, which then sees each piece once.
        pieces, in_texts = _marked([*texts, ""], str.split)
        words, in_pieces = _marked(pieces, _words_of)
        _found_words[column] = words, (in_texts @ in_pieces)[np.where(column.missing, -1, in_rows)]
    return _found_words[column]


def _marked(texts: Iterable[str], split: Callable[[str], list[str]]) -> tuple[list[str], Any]:
    """The different parts of some texts, and a sparse matrix that marks the parts of each."""
    from scipy.sparse import csr_array

    starts = [0]

    def parts_of(text: str) -> list[str]:
        parts = split(text)
        starts.append(starts[-1] + len(parts))
        return parts

    numbers: dict[str, int] = defaultdict(count().__next__)  # A new part gets the next number.
    found = np.fromiter(map(numbers.__getitem__, chain.from_iterable(map(parts_of, texts))), "i4")
    cells = np.ones(len(found), bool), found, np.array(starts, np.int32)
    return list(numbers), csr_array(cells, shape=(len(starts) - 1, len(numbers)))
