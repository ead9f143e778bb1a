"""A table with its columns' roles, its usable rows and its classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_tui.data.cells import WHICH_MARK, is_number
from perceptron_tui.data.choosing import choose_split
from perceptron_tui.data.classes import Classes, Split
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Choice, PerceptronError, Question
from perceptron_tui.data.features import Features, Floats, Ints, Mask
from perceptron_tui.data.guessing.roles import Roles, assign_roles
from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, counted, listed, rows_text


@dataclass(frozen=True, eq=False)
class LabelledTable:
    table: Table
    roles: Roles
    usable: Mask
    """The rows with no missing value."""
    classes: Classes

    @staticmethod
    def of(table: Table, options: DataOptions) -> "LabelledTable":
        try:
            roles = assign_roles(table, options)
        except Question:
            # A faulty cell is a likelier cause of the doubt, and no answer would mend it.
            faulty = [c for c in table.words if table.unconverted[c] == table.height]
            usable_rows(table, [column for column in faulty if not table.is_text(column)], None)
            raise
        usable = usable_rows(table, roles.features, roles.label)
        if options.missing == "ask" and 5 * np.count_nonzero(~usable) > table.height:
            raise _ask_about_gaps(table, roles, usable)
        if not usable.any():
            raise PerceptronError(
                f"{table.name}: every row has a missing value. Choose other --features."
            )
        return LabelledTable(table, roles, usable, Classes.of(table, roles.label, usable))

    @property
    def skipped(self) -> int:
        return self.table.height - len(self.classes.codes)

    def check_classes(self, options: DataOptions) -> None:
        """Refuse what no choice of classes could mend, without asking for that choice."""
        if len(self.classes.names) == 1 or options.positive or options.negative or options.classes:
            choose_split(self.table, self.classes, options)

    def dataset(self, split: Split) -> Dataset:
        table, id_column = self.table, self.roles.id
        codes = split.codes(self.classes)
        indices = np.flatnonzero(self.usable)[codes >= 0]
        if not len(indices):
            raise PerceptronError(f"{table.name} has no row of {' or '.join(split.classes)}.")
        features = features_of(table, self.roles.features, indices)
        return Dataset(
            table.name,
            columns=features,
            features=features,
            codes=codes[codes >= 0],
            rows=indices + 1,
            classes=split.classes,
            line_of=lambda row: int(table.lines[row - 1]),
            id_of=None if id_column is None else lambda row: table.cell(row - 1, id_column),
            notices=tuple(self.notices()),
        )

    def notices(self) -> list[str]:
        """What the user must hear even without asking: whatever of the file is not used."""
        table, notices = self.table, list(self.table.notes)
        unasked = {c: why for c, why in self.roles.left_out.items() if why != "not chosen"}
        if unasked:
            columns = (f"{table.title(column)} as {why}" for column, why in unasked.items())
            notices.append(f"Left out {listed(columns, len(unasked), 12)}.")
        if self.skipped:
            rows = (np.flatnonzero(~self.usable) + 1).tolist()
            notices.append(
                f"Skipped {counted(self.skipped, 'row')} with a missing value "
                f"({rows_text(rows, 5)})."
            )
        if len(self.classes.names) == 1:
            notices.append(f"Every row is of one class, {clipped(self.classes.names[0])}.")
        return notices

    def as_json(self) -> dict[str, Any]:
        table, roles = self.table, self.roles
        indices = np.flatnonzero(self.usable)
        values = _values(table, roles.features, indices)
        _check_sizes(table, roles.features, indices, values)
        names, means = feature_names(table, roles.features), values.mean(axis=0).tolist()
        features = zip(roles.features, names, means, strict=True)
        return {
            "rows": len(self.classes.codes),
            "format": table.format,
            "label_column": roles.label + 1,
            "classes": self.classes.counts,
            "features": [{"name": n, "column": c + 1, "mean": m} for c, n, m in features],
            "left_out": [
                {"column": column + 1, "name": table.heading(column), "why": why}
                for column, why in roles.left_out.items()
            ],
            "skipped_rows": self.skipped,
            "lines": table.account.as_json() if table.account else None,
            "notes": table.notes,
        }

    def report(self) -> list[str]:
        """The reading in full, a line at a time."""
        facts, table = self.as_json(), self.table
        classes = (f"{clipped(name)} ({count:,})" for name, count in facts["classes"].items())
        return [
            f"file      {table.name}",
            f"format    {table.format}",
            *([f"lines     {table.account}"] if table.account else []),
            f"rows      {facts['rows']:,}, and {self.skipped:,} skipped for a missing value",
            f"label     {table.title(self.roles.label)}",
            f"classes   {listed(classes, len(facts['classes']), 20)}",
            *(f"note      {note}" for note in table.notes),
            *(f"left out  {table.title(c)}: {why}" for c, why in self.roles.left_out.items()),
            *(
                f"feature   {table.title(feature['column'] - 1)}, mean {feature['mean']:.6g}"
                for feature in facts["features"]
            ),
        ]


def usable_rows(table: Table, features: Sequence[int], label: int | None) -> Mask:
    """The rows with no gap in these columns. A word among the numbers is an error."""
    numeric = [*features] if label is None or table.is_text(label) else [*features, label]
    faults = [
        (int(cells.argmax()), column)
        for column in numeric
        if column in table.words
        and (cells := table.text_cells(column)).any()
        # With two values, as in 1 and "other", a label may well mix a number and a word.
        and not (column == label and _two_values(table, column))
    ]
    if faults:
        cell = table.cell(*min(faults))
        way_out = (
            WHICH_MARK
            if is_number(cell)
            else "is not a number. Correct it, write ? if it is missing, or leave the column out "
            "with --features."
        )
        raise PerceptronError(f"{table.place(*min(faults))}: '{clipped(cell)}' {way_out}")
    usable = np.ones(table.height, bool)
    for column in features if label is None else [*features, label]:
        if table.unconverted[column]:
            usable &= ~table.missing_cells(column)
    if label is not None:
        _check_sizes(table, [label], np.arange(table.height), table.numbers[:, label : label + 1])
    return usable


def _two_values(table: Table, column: int) -> bool:
    numbers = table.numbers[:, column]
    return len(np.unique(numbers[~np.isnan(numbers)])) + len(table.words[column].distinct) <= 2


def feature_names(table: Table, columns: Sequence[int]) -> list[str]:
    """Without a header, a feature is named for its column: x3 is column 3."""
    names = [table.heading(column) or f"x{column + 1}" for column in columns]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({column + 1})" for name, column in zip(names, columns, strict=True)]


def features_of(table: Table, columns: Sequence[int], indices: Ints) -> Features:
    values = _values(table, columns, indices)
    features = Features.from_values(values, feature_names(table, columns))
    if features.largest.max() > MAX_VALUE:
        _check_sizes(table, columns, indices, values)
    return features


def _values(table: Table, columns: Sequence[int], indices: Ints) -> Floats:
    if len(indices) < table.height:
        return table.numbers[indices[:, None], columns]
    if list(columns) == list(range(columns[0], columns[-1] + 1)):
        return table.numbers[:, columns[0] : columns[-1] + 1]
    return table.numbers.take(columns, axis=1)


def _check_sizes(table: Table, columns: Sequence[int], indices: Ints, values: Floats) -> None:
    too_large = (values > MAX_VALUE) | (values < -MAX_VALUE)
    if too_large.any():
        index, place = np.argwhere(too_large)[0]
        value = values[index, place]
        raise PerceptronError(
            f"{table.place(indices[index], columns[place])}: "
            f"{'infinity' if np.isinf(value) else f'{value:g}'} is too large to train on; the "
            f"limit is {MAX_VALUE:g}. Scale the column, or write ? to skip the row."
        )


def _ask_about_gaps(table: Table, roles: Roles, usable: Mask) -> Question:
    columns = [*roles.features, roles.label]
    gaps = {c: int(table.missing_cells(c).sum()) for c in columns if table.unconverted[c]}
    gappy = sorted((column for column in gaps if gaps[column]), key=lambda c: -gaps[c])
    lost = int(np.count_nonzero(~usable))

    # Keep the least gappy columns for as long as they lose no more than a fifth.
    dropped, gone = [], table.missing_cells(roles.label)
    for column in reversed([column for column in gappy if column != roles.label]):
        with_it = gone | table.missing_cells(column)
        if 5 * np.count_nonzero(with_it) > table.height:
            dropped.append(column)
        else:
            gone = with_it
    kept = sorted(set(roles.features).difference(dropped))
    choices = []
    if dropped and kept:
        text = (
            f"Leave out {listed(map(table.title, sorted(dropped)), len(dropped), 3)}, and keep "
            f"{counted(int(np.count_nonzero(~gone)), 'row')}"
        )
        choices.append(Choice(text, {"features": ",".join(str(c + 1) for c in kept)}))
    choices.append(
        Choice(f"Skip those rows, and keep {table.height - lost:,}", {"missing": "skip"})
    )
    where = listed((f"{table.title(c)} lacks {gaps[c]:,}" for c in gappy), len(gappy))
    return Question(
        f"{table.name}: {lost:,} of {counted(table.height, 'row')} have a missing value: {where}.",
        "Leave columns out by naming the others in --features, or give --missing skip.",
        choices,
        table.preview(),
    )
