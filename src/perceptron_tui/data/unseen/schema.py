"""Reading another file the way the training file was read: for held-out rows and predictions."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.classes import Classes, Codes, Split, class_key
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.encoding.applying import features_of
from perceptron_tui.data.encoding.encoders import Encoding
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.features import Features, Ints, Mask
from perceptron_tui.data.guessing.gaps import usable_rows
from perceptron_tui.data.guessing.labels import named_labels
from perceptron_tui.data.labelled import LabelledTable
from perceptron_tui.data.limits import MAX_FEATURES, MAX_VALUE, check_shape
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.readers.formats import read_table
from perceptron_tui.data.source import Source
from perceptron_tui.data.sparse.names import IndexedNames, indices_in
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, counted, listed
from perceptron_tui.data.transform import Transform
from perceptron_tui.data.unseen.matching import no_column, places_of, with_features


@dataclass(frozen=True)
class Column:
    number: int
    """From 1."""
    name: str
    """Empty if the file gave none."""


class Rows(NamedTuple):
    """A file's usable rows."""

    features: Features
    numbers: Ints
    codes: Codes | None
    """Each row's place in the split's classes, or -1 where it is of none of them."""
    skipped: int
    mismatch: str = ""
    """Why there are no labels, although the file has some."""
    columns: Features | None = None
    """The features before they were transformed, where there are labels."""
    table: Table | None = None


def _numbered(dataset: Dataset) -> IndexedNames | None:
    names = dataset.columns.names
    return names if isinstance(names, IndexedNames) and len(names) > MAX_FEATURES else None


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    label: Column
    file_width: int
    split: Split
    transform: Transform
    classes: tuple[str, ...] | None = None
    """All of the training file's, which tells "the rest" from a class that it never had."""
    decimal: str | None = None
    encoding: Encoding = field(default_factory=Encoding)
    numbered: IndexedNames | None = None
    """Stands for `columns`, where those are too many to list."""

    @staticmethod
    def of(reading: LabelledTable, split: Split, dataset: Dataset) -> "Schema":
        table, roles = reading.table, reading.roles
        numbered = _numbered(dataset)
        columns = [roles.label] if numbered else [*roles.features, roles.label]
        *features, label = (Column(c + 1, table.heading(c)) for c in columns)
        classes = tuple(reading.classes.names)
        return Schema(
            tuple(features),
            label,
            table.width,
            split,
            dataset.transform,
            classes,
            table.decimal,
            dataset.encoding,
            numbered,
        )

    @staticmethod
    def of_arrays(dataset: Dataset) -> "Schema":
        encoding, split = dataset.encoding, Split.of(dataset.classes)
        if numbered := _numbered(dataset):
            label = Column(len(numbered) + 1, "")
            return Schema((), label, label.number, split, dataset.transform, numbered=numbered)
        names = dataset.column_names
        *features, label = (Column(number, name) for number, name in enumerate([*names, ""], 1))
        return Schema(
            tuple(features), label, label.number, split, dataset.transform, encoding=encoding
        )

    def read(self, source: Source, options: DataOptions, progress: Progress = unwatched) -> Rows:
        only_words = [encoder.kind for encoder in self.encoding.encoders] == ["words"]
        sole_text = self.columns[0].name if only_words else ""
        try:
            return self.rows(read_table(source, options, progress, self.decimal, sole_text))
        except PerceptronError:
            # With no labels to tell them apart, a few rows of small numbers can look like counts.
            if options.format is None:
                with suppress(PerceptronError):
                    options = replace(options, format="table")
                    return self.rows(read_table(source, options, progress, self.decimal))
            raise

    def rows(self, table: Table) -> Rows:
        columns: Sequence[int]
        label: int | None
        if sparse := self._sparse(table):
            table, columns, label = sparse, range(1, sparse.width), 0
            usable = sparse.complete_rows()
        else:
            table = table.dense()
            if table.omits_zeros:
                table = self._with_unmentioned(table)
            columns, label = self._by_name(table) or self._by_place(table)
            usable = self._usable(table, columns)
        indices = np.flatnonzero(usable)
        if not len(indices):
            raise PerceptronError(f"{table.name}: every row has a missing value. Fill them in.")
        own = features_of(table, columns, indices, self.encoding)
        features = self.transform.apply(own)
        if not features.largest.max() <= MAX_VALUE:
            raise PerceptronError(f"{table.name}: its values are too large once they are scaled.")
        skipped = table.height - len(indices)
        if label is None or not (labelled := usable & ~table.missing_cells(label)).any():
            return Rows(features, indices + 1, None, skipped)
        classes = Classes.of(table, label, labelled)
        if not self._knows(classes):
            mismatch = f"its classes are {classes.summary()}, not {self._classes_text()}"
            return Rows(features, indices + 1, None, skipped, mismatch)
        codes = np.full(len(indices), -1, np.int16)
        codes[labelled[usable]] = self._codes(classes)
        return Rows(features, indices + 1, codes, skipped, columns=own, table=table)

    def _classes_text(self) -> str:
        known = self.classes if self.classes and len(self.classes) > 2 else self.split.many
        if known:
            return listed(map(clipped, known), len(known))
        return " and ".join(reversed(self.split.classes))

    def _sparse(self, table: Table) -> SparseTable | None:
        """Our features from the table, if they can stay sparse."""
        if self.encoding.encoders or not (self.numbered or isinstance(table, SparseTable)):
            return None
        found = with_features(table, self.numbered or [column.name for column in self.columns])
        if self.numbered and not found:
            raise PerceptronError(
                f"{table.name} has {counted(table.width, 'column')} ({table.format}), but training "
                f"had {len(self.numbered):,} sparse features. Give the rows in LIBSVM's format."
            )
        return found

    def _usable(self, table: Table, columns: list[int]) -> Mask:
        if not (encoders := self.encoding.encoders):
            return usable_rows(table, columns, None)
        numbers = {c: e for c, e in zip(columns, encoders, strict=True) if e.kind == "number"}
        fill = all(encoder.fill is not None for encoder in numbers.values())
        return usable_rows(table, list(numbers), None, fill)

    def _codes(self, classes: Classes) -> Codes:
        codes = self.split.codes(classes)
        known = set(map(class_key, self.classes or ()))
        if len(known) > 1:
            is_known = np.array([class_key(name) in known for name in classes.names])
            codes[~is_known[classes.codes]] = -1
        return codes

    def _knows(self, classes: Classes) -> bool:
        """Other classes may stand beside all of ours. In place of one, they are another coding."""
        codes = set(np.unique(self._codes(classes)).tolist())
        return -1 not in codes or len(codes) > len(self.split.classes)

    def _with_unmentioned(self, table: Table) -> Table:
        """A LIBSVM file never mentions its first or last features if they are always zero."""
        first = int(table.heading(1)[1:])
        last = first + table.width - 2
        indices = indices_in([column.name for column in self.columns])
        if indices and self.label == Column(1, "label"):  # Training's file was LIBSVM too.
            before, after = max(0, first - min(indices)), max(0, max(indices) - last)
        else:
            before, after = 0, max(0, self.file_width - table.width)
        if not (before or after):
            return table
        check_shape(table.name, table.height, table.width + before + after - 1)
        features = np.pad(table.numbers[:, 1:], ((0, 0), (before, after)))
        names = [f"x{first - before + place}" for place in range(features.shape[1])]
        numbers = np.column_stack([table.numbers[:, 0], features])
        return replace(table, header=["label", *names], numbers=numbers)

    def _by_name(self, table: Table) -> tuple[list[int], int | None] | None:
        """The features' columns and the label's, if both files name theirs."""
        wanted, header = [column.name for column in self.columns], table.header
        if not (header and all(wanted) and len(set(wanted)) == len(wanted)):
            return None
        if {name for name, uses in Counter(header).items() if uses > 1}.intersection(wanted):
            return None
        *places, label = places_of([*wanted, self.label.name], header)
        features = [place for place in places if place is not None]
        if table.omits_zeros and not features:
            return None
        if None in places:
            raise no_column(table, wanted[places.index(None)])
        if label is None or not self.label.name:
            others = sorted(set(range(table.width)).difference(features))
            label = next(iter(named_labels(table, others)), None)
        return features, label

    def _by_place(self, table: Table) -> tuple[list[int], int | None]:
        unlabelled = [c.number - 1 - (c.number > self.label.number) for c in self.columns]
        if table.width == self.file_width:
            label = self._label_of(table)
            return [column + (column >= label) for column in unlabelled], label
        # One column short, with columns that training left out: which of them is missing?
        unclear = table.width == self.file_width - 1 == len(self.columns) + 1
        if not (table.features_only or unclear):
            if table.width == self.file_width - 1:
                return unlabelled, None
            if table.width == len(self.columns):
                return list(range(table.width)), None
        raise PerceptronError(
            f"{table.name} has {counted(table.width, 'column')} ({table.format}), but the training "
            f"file had {self.file_width}. Give it the same columns, or just the "
            f"{counted(len(self.columns), 'feature')}."
        )

    def _label_of(self, table: Table) -> int:
        """Where the file itself says; or else where training had it, if our classes are there."""
        named = named_labels(table, list(range(table.width)))
        if table.label is not None or len(named) == 1:
            return named[0] if table.label is None else table.label
        places = self.label.number - 1, table.width - 1, 0
        for place in places:
            present = ~table.missing_cells(place)
            if not present.any() or self._knows(Classes.of(table, place, present)):
                return place
        return places[0]
