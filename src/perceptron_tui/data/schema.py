"""Reading another file the way the training file was read: for held-out rows and predictions."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.classes import Classes, Split
from perceptron_tui.data.dataset import Dataset, Labels
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features, Ints
from perceptron_tui.data.limits import MAX_VALUE, check_shape
from perceptron_tui.data.reading import Reading, features_of, usable_rows
from perceptron_tui.data.table import COUNTS, LIBSVM, Table
from perceptron_tui.data.text import clipped, counted
from perceptron_tui.data.transform import Transform


class Column(NamedTuple):
    number: int
    """From 1."""
    name: str
    """Empty if the file gave none."""


class Rows(NamedTuple):
    """A file's usable rows."""

    features: Features
    numbers: Ints
    labels: Labels | None
    """0 where a row has no class that the schema knows. None if the file has no labels."""
    skipped: int


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    label: Column
    file_width: int
    split: Split
    transform: Transform

    @staticmethod
    def of(reading: Reading, split: Split, transform: Transform) -> "Schema":
        table, roles = reading.table, reading.roles
        *features, label = (Column(c + 1, table.heading(c)) for c in [*roles.features, roles.label])
        return Schema(tuple(features), label, table.width, split, transform)

    @staticmethod
    def of_arrays(dataset: Dataset) -> "Schema":
        columns = tuple(
            Column(number, name) for number, name in enumerate(dataset.columns.names, 1)
        )
        split = Split(dataset.positive, dataset.negative)
        return Schema(
            columns, Column(len(columns) + 1, ""), len(columns) + 1, split, dataset.transform
        )

    def rows(self, table: Table) -> Rows:
        table = self._padded(table) if table.format.startswith(LIBSVM) else table
        columns, label = self._locate(table)
        usable = usable_rows(table, columns, None)
        indices = np.flatnonzero(usable)
        if not len(indices):
            raise PerceptronError(f"{table.name}: every row has a missing value. Fill them in.")
        features = self.transform.apply(features_of(table, columns, indices))
        if not features.reach.max() <= MAX_VALUE:
            raise PerceptronError(f"{table.name}: its values are too large once they are scaled.")
        labels = None
        if label is not None:
            labelled = usable & ~table.missing_cells(label)
            labels = np.zeros(len(indices), np.int8)
            if labelled.any():
                labels[labelled[usable]] = self.split.labels(Classes.of(table, label, labelled))
        return Rows(features, indices + 1, labels, table.height - len(indices))

    def _padded(self, table: Table) -> Table:
        """A sparse file never mentions a feature that is always zero."""
        absent = sorted({column.name for column in self.columns} - {"", *(table.header or ())})
        if not all(name[0] == "x" and name[1:].isdecimal() for name in absent):
            return table
        check_shape(table.name, table.height, table.width - 1 + len(absent))
        numbers = np.pad(table.numbers, ((0, 0), (0, len(absent))))
        return replace(table, header=[*(table.header or ()), *absent], numbers=numbers)

    def _locate(self, table: Table) -> tuple[list[int], int | None]:
        """The features' columns and the label's: by name where both files have names."""
        wanted = [column.name.casefold() for column in self.columns]
        if table.header and all(wanted) and len(set(wanted)) == len(wanted):
            places = {name.casefold(): place for place, name in enumerate(table.header)}
            for column in self.columns:
                if column.name.casefold() not in places:
                    raise PerceptronError(
                        f"{table.name} has no column '{clipped(column.name)}', which training "
                        "used. Give its columns the names they have in the training file."
                    )
            label = places.get(self.label.name.casefold()) if self.label.name else None
            if not self.label.name and table.width == self.file_width:
                label = self.label.number - 1
            return [places[name] for name in wanted], label
        numbers = [column.number - 1 for column in self.columns]
        if table.width == self.file_width:
            return numbers, self.label.number - 1
        if not table.format.startswith(COUNTS):
            if table.width == self.file_width - 1:
                return [number - (number >= self.label.number) for number in numbers], None
            if table.width == len(numbers):
                return list(range(table.width)), None
        raise PerceptronError(
            f"{table.name} has {counted(table.width, 'column')} ({table.format}), but the training "
            f"file had {self.file_width}. Give it the same columns, with or without the label."
        )
