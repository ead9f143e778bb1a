"""What training learned about each of the user's columns, and how its cells become features."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.cells import NumberStyle, is_missing
from perceptron_tui.data.classes import class_key, merge_spellings
from perceptron_tui.data.features import Floats, Ints, Mask, is_worth_it, slices
from perceptron_tui.data.limits import MAX_VALUE, check_shape, check_sparse
from perceptron_tui.data.roles import Kind
from perceptron_tui.data.table import Column
from perceptron_tui.data.words import bags_in, bags_of
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import clipped

MISSING_VALUE = "?"
"""A category's value for an empty cell."""


class Block(NamedTuple):
    """One column's features, as compressed rows that may hold zeros."""

    values: Floats | Mask
    places: Ints
    width: int
    starts: Ints | None = None
    """Where each row's cells begin, unless there is one to a row."""


@dataclass(frozen=True)
class Field:
    """One of the user's columns. A category or a text becomes several features."""

    name: str
    column: int
    """Its place in the training file, from 0."""
    heading: str
    """Its name in the training file. It is empty if the file gave none."""
    kind: Kind = "number"
    values: tuple[str, ...] = ()
    """A category's values, or the words."""
    fill: float | None = None
    """What a missing number becomes. Without it, the row cannot be used."""
    start: int = 0
    """The place of its first feature."""

    @property
    def marked(self) -> tuple[str, ...]:
        """The values that have a feature. Of a category's two, the later one says it all."""
        return self.values[1:] if self.kind == "category" and len(self.values) == 2 else self.values

    @property
    def places(self) -> range:
        """Its features."""
        return range(self.start, self.start + (1 if self.kind == "number" else len(self.marked)))

    def fit(self, column: Column, training: Ints, fill: bool) -> "Field":
        """Learn the values, the words or the median from the training rows, and from no others."""
        if self.kind == "category":
            texts, places = column.spellings
            _, names = merge_spellings([MISSING_VALUE, *texts], places[training] + 1)
            # The missing value comes first, so that of two values it is the one with no feature.
            return replace(self, values=tuple(sorted(names.values(), key=MISSING_VALUE.__ne__)))
        if self.kind == "words":
            bags, places = bags_in(column)
            used = np.unique(bags.take(np.unique(places[training])).words).tolist()
            if not used:
                raise PerceptronError(
                    f"{clipped(self.name)} has no words in the training rows. Leave it out."
                )
            return replace(self, values=tuple(bags.vocabulary[word] for word in used))
        if not fill:
            return self
        numbers = column.numbers[training]
        numbers = numbers[np.isfinite(numbers)]
        # Halfway between two decimals is a decimal too, which keeps the arithmetic exact.
        return replace(self, fill=float(f"{np.median(numbers):.15g}") if len(numbers) else 0.0)

    def transform(self, column: Column, indices: Ints) -> Block:
        """The features of these rows of a column, which may be another file's."""
        if self.kind == "number":
            numbers = column.numbers[indices]
            numbers[np.isnan(numbers)] = self.fill or 0
            return Block(numbers, np.zeros(len(indices), np.int32), 1)
        width = len(self.marked)
        if self.kind == "category":
            places = self._value_places(column, indices) - (len(self.values) - width)
            return Block(places >= 0, np.maximum(places, 0), width)
        bags, texts = bags_in(column)
        known = {word: place for place, word in enumerate(self.values)}
        places = np.array([known.get(word, -1) for word in bags.vocabulary], np.int32)[bags.words]
        kept = np.flatnonzero(places >= 0)
        bags = bags._replace(words=places[kept], starts=kept.searchsorted(bags.starts))
        check_sparse(self.name, width, int(np.diff(bags.starts)[texts[indices]].sum()))
        _, words, starts = bags.take(texts[indices])
        return Block(np.ones(len(words), bool), words, width, starts.astype(np.int32))

    def _value_places(self, column: Column, indices: Ints) -> Ints:
        """Each row's place among a category's values, or -1 if training never saw its value."""
        known = {class_key(value): place for place, value in enumerate(self.values)}
        texts, places = column.spellings
        found = [known.get(class_key(text), -1) for text in (*texts, MISSING_VALUE)]
        return np.asarray(np.array(found, np.int32)[places[indices]])

    def unknown(self, column: Column, indices: Ints) -> Mask:
        """The rows whose category training never saw, or whose number has to be filled in."""
        if self.kind == "category":
            return self._value_places(column, indices) < 0
        return column.missing[indices] & (self.kind == "number")

    def features_of(self, cell: str | float) -> dict[int, float] | None:
        """One cell's features by their places, or None if this column cannot hold the cell."""
        text = str(cell)
        if self.kind == "number":
            number = NumberStyle().number(text) if isinstance(cell, str) else cell
            fits = not math.isnan(number) and abs(number) <= MAX_VALUE
            return {self.start: number} if fits else None
        if self.kind == "words":
            words = set(bags_of([text]).vocabulary)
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
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        place = range(len(self))[at]
        name = self.names[place]
        return Field(name, self.columns[place], name if self.headed else "", start=place)


def in_a_row(fields: Sequence[Field]) -> tuple[Field, ...]:
    """The fields, each with its features straight after those of the one before."""
    placed: list[Field] = []
    for field in fields:
        placed.append(replace(field, start=placed[-1].places.stop if placed else 0))
    return tuple(placed)


def feature_names(fields: Sequence[Field]) -> Sequence[str]:
    """A word is named by itself, unless another feature has that name."""
    if isinstance(fields, NumberFields):
        return fields.names
    groups = [
        [f"{field.name}={value}" for value in field.marked]
        if field.kind == "category"
        else field.values or [field.name]
        for field in fields
    ]
    uses = Counter(name for group in groups for name in group)
    return tuple(
        f"{field.name}:{name}" if field.kind == "words" and uses[name] > 1 else name
        for field, group in zip(fields, groups, strict=True)
        for name in group
    )


def joined(name: str, blocks: list[Block], rows: int) -> Any:
    """The blocks side by side: an array, or SciPy's compressed rows if they are mostly zeros."""
    width = sum(block.width for block in blocks)
    stored = sum(int(np.count_nonzero(block.values)) for block in blocks)
    if not is_worth_it(rows, width, stored):
        check_shape(name, rows, width)
        values, start = np.zeros((rows, width)), 0
        for block in blocks:
            each = 1 if block.starts is None else np.diff(block.starts)
            values[np.repeat(np.arange(rows), each), start + block.places] = block.values
            start += block.width
        return values
    from scipy.sparse import csr_array, hstack

    check_sparse(name, width, stored)
    parts = []
    for one_each, group in groupby(blocks, lambda block: block.starts is None):
        for block in [_side_by_side(list(group), rows)] if one_each else group:
            cells = block.values, block.places, block.starts
            parts.append(csr_array(cells, shape=(rows, block.width), dtype=np.float64))
    return parts[0] if len(parts) == 1 else hstack(parts, format="csr")


def _side_by_side(blocks: list[Block], rows: int) -> Block:
    """Join blocks of one cell a row, in a fraction of the time that SciPy takes."""
    values = np.empty((rows, len(blocks)))
    places = np.empty(values.shape, np.int32)
    firsts = np.cumsum([0, *(block.width for block in blocks)], dtype=np.int32)
    for part in slices(*values.shape):
        values[part] = np.array([block.values[part] for block in blocks]).T
        places[part] = np.array([block.places[part] for block in blocks]).T + firsts[:-1]
    starts = np.arange(0, values.size + 1, len(blocks), dtype=np.int32)
    return Block(values.ravel(), places.ravel(), int(firsts[-1]), starts)
