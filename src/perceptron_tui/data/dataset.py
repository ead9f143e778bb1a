"""Rows of features in classes: what everything else works on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.data.classes import (
    Classes,
    ClassMapping,
    Codes,
    Labels,
    choose_classes,
    class_key,
)
from perceptron_tui.data.features import Features, Ints, Mask
from perceptron_tui.data.fields import Field
from perceptron_tui.data.frames import table_of_arrays
from perceptron_tui.data.missing import rows_to_use, unused_parts
from perceptron_tui.data.options import DATA_OPTIONS, DataOptions
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.data.roles import Roles, assign_roles
from perceptron_tui.data.table import Changes, Column, MatrixColumns, Table
from perceptron_tui.errors import PerceptronError, check_flag
from perceptron_tui.text import clipped, html_table, listed


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """An `index` counts the rows held here from 0. A `row` is the number that users see."""

    table: Table
    roles: Roles
    preprocessor: Preprocessor
    columns: Features
    """The table's columns as numbers."""
    features: Features
    """The features to train on: `columns` after --degree and --standardize."""
    codes: Codes
    """Each row's index in `classes`."""
    rows: Ints
    options: DataOptions = field(default_factory=DataOptions)
    """The options that the table was read with."""
    notices: tuple[str, ...] = ()
    """They tell the user which columns were left out and which rows were skipped."""
    skipped: int = 0
    """How many rows were skipped for a missing value."""
    class_values: tuple[Any, ...] = ()
    """`classes` as y gave them, if the rows came from arrays."""
    raw_table: Table | None = None
    """The rows as the user has them, where a pipeline of theirs made `table`."""

    @staticmethod
    def of(
        table: Table,
        options: DataOptions,
        roles: Roles | None = None,
        mapping: ClassMapping | None = None,
    ) -> "Dataset":
        """Choose the columns, the usable rows and the classes, unless they are given."""
        roles = roles or assign_roles(table, options)
        usable = rows_to_use(table, roles, options.missing)
        classes = Classes.of(table.columns[roles.label], usable)
        mapping = mapping or choose_classes(table, classes, options)
        codes = mapping.codes(classes)
        indices = np.flatnonzero(usable)[codes >= 0]
        if not len(indices):
            raise PerceptronError(f"{table.name} has no row of {' or '.join(mapping.classes)}.")
        fill = options.missing == "fill"
        fitted = Preprocessor.fit(table, roles, mapping, tuple(classes.names), indices, fill)
        columns = fitted.encode(table, roles.features, indices)
        notices = [*table.notes, *unused_parts(table, roles, usable)]
        if len(classes.names) == 1:
            notices.append(f"Every row is of one class, {clipped(classes.names[0])}.")
        dataset = Dataset(table, roles, fitted, columns, columns, codes[codes >= 0], indices + 1)
        skipped = table.height - len(codes)
        return replace(dataset, options=options, notices=tuple(notices), skipped=skipped)

    @staticmethod
    def from_arrays(
        X: ArrayLike,
        y: ArrayLike,
        *,
        feature_names: Sequence[str] | None = None,
        positive: Any = None,
        negative: Any = None,
        classes: str | Sequence[Any] | None = None,
        categories: str | Sequence[Any] | None = None,
        words: str | Sequence[Any] | None = None,
        missing: str = "ask",
    ) -> "Dataset":
        """Copy arrays, lists, a SciPy sparse matrix or a DataFrame, whose index gives the ids.

        Classes, and a DataFrame's text and missing values, are treated as they are in a file.

        >>> Dataset.from_arrays([[0, 0], [1, 1]], ["no", "yes"]).labels.tolist()
        [-1, 1]
        """
        options = DataOptions.of(
            positive=positive,
            negative=negative,
            classes=classes,
            categories=categories,
            words=words,
            missing=missing,
        )
        has_text = bool(options.categories or options.words or options.missing != "ask")
        if has_text and hasattr(X, "tocsr"):
            raise PerceptronError(
                "A sparse X holds numbers only. Give no categories, words or missing."
            )
        table = table_of_arrays(X, y, feature_names, numbers_only=not has_text)
        dataset = Dataset.of(table, options)
        labels = dict.fromkeys(np.asarray(y).ravel().tolist())
        given = {class_key(str(label).strip()): label for label in reversed(labels)}
        values = tuple(given.get(class_key(name), name) for name in dataset.classes)
        return replace(dataset, class_values=values)

    @staticmethod
    def of_features(
        name: str, features: Features, codes: Ints, classes: tuple[str, ...] = ("-1", "1")
    ) -> "Dataset":
        """A Dataset of rows that are numbers already, so nothing is chosen or checked."""
        label, rows = features.count, np.arange(1, len(codes) + 1)
        cells = MatrixColumns(features.values, features.names, Column("", codes, classes), label)
        table = Table(name, cells, rows, label=label, features_only=True)
        roles = Roles(label, cells.features, {}, None)
        many = ClassMapping(None, None, classes)
        mapping = many if len(classes) > 2 else ClassMapping(classes[1], classes[0])
        fitted = Preprocessor.fit(table, roles, mapping, classes, rows - 1)
        return Dataset(table, roles, fitted, features, features, codes.astype(np.int16), rows)

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"Dataset(name={self.name!r}, classes={self.classes!r}, notices={self.notices!r})"

    def _repr_html_(self) -> str:
        counts = np.bincount(self.codes, minlength=len(self.classes)).tolist()
        classes = (f"{name} ({count:,})" for name, count in zip(self.classes, counts, strict=True))
        facts = {"rows": f"{len(self):,}"}
        facts["features"] = listed(self.features.names, self.features.count)
        facts["classes"] = listed(classes, len(counts))
        if self.notices:
            facts["notes"] = " ".join(self.notices)
        return html_table(self.name, facts)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def fields(self) -> Sequence[Field]:
        """The user's own columns that are in use."""
        return self.preprocessor.fields

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The negative class, then the positive one; or more than two, in sorted order."""
        return self.preprocessor.classes.classes

    @property
    def is_multiclass(self) -> bool:
        """Whether there are more than two classes."""
        return len(self.classes) > 2

    @property
    def negative(self) -> str:
        return self.classes[0]

    @property
    def positive(self) -> str:
        return self.classes[1]

    @cached_property
    def labels(self) -> Labels:
        """+1 or -1 for each row. Like `positive` and `negative`, it is for two classes only."""
        return np.where(self.codes > 0, np.int8(1), np.int8(-1))

    def find(self, row: int) -> int | None:
        """The index of a row, if it is in use."""
        index = int(np.searchsorted(self.rows, row))
        return index if index < len(self) and self.rows[index] == row else None

    def index_of(self, row: int) -> int:
        if (index := self.find(row)) is None:
            raise PerceptronError(
                f"Row {row} is not in use. The rows run from {self.rows[0]} to {self.rows[-1]}."
            )
        return index

    @property
    def has_ids(self) -> bool:
        return self.roles.id is not None or self.table.index is not None

    def id_of(self, row: int) -> str:
        """The name that the table gives a row, if it gives one."""
        if self.roles.id is not None:
            return self.table.cell(row - 1, self.roles.id)
        index = self.table.index
        return index.cell(row - 1) if index and row <= self.table.height else ""

    def line_of(self, row: int) -> int | None:
        """A row's line in its file. Arrays and rows that were added have none."""
        in_a_file = self.table.fingerprint and row <= self.table.height
        return int(self.table.lines[row - 1]) if in_a_file else None

    def cell(self, index: int, field: int) -> str:
        """A row's cell in one of the `fields`, as the table or an edit has it."""
        return self.table.cell(int(self.rows[index]) - 1, self.roles.features[field]) or "?"

    def transformed(
        self,
        *,
        degree: int | None = None,
        standardize: bool | None = None,
        unscaled: str | None = None,
    ) -> "Dataset":
        """The same rows with polynomial or standardized features. What is not given stays."""
        before = self.preprocessor
        degree = before.degree if degree is None else degree
        if standardize is None:
            standardize, unscaled = before.means is not None, unscaled or before.unscaled
        check_flag("standardize", standardize)
        DATA_OPTIONS["unscaled"].check(unscaled)
        fitted, features = before.fit_transform(self.columns, degree, standardize, unscaled)
        return replace(self, features=features, preprocessor=fitted)

    def transformed_like(self, training: "Dataset") -> "Dataset":
        """Test rows, scaled by what the training rows alone decided."""
        fitted = training.preprocessor
        return replace(self, features=fitted.transform(self.columns), preprocessor=fitted)

    def filled(self) -> "Dataset":
        """A copy with its missing values filled in, unless the user chose how to treat them."""
        if self.options.missing != "ask" or isinstance(self.table.columns, MatrixColumns):
            return self
        options = replace(self.options, missing="fill")
        again = Dataset.of(self.table, options, self.roles, self.preprocessor.classes)
        return replace(again, class_values=self.class_values)

    def part(self, chosen: Mask) -> "Dataset":
        """Some of the rows, before --degree and --standardize."""
        columns = self.columns.take(np.flatnonzero(chosen))
        codes, rows = self.codes[chosen], self.rows[chosen]
        return replace(self, columns=columns, features=columns, codes=codes, rows=rows)

    def hold_out(self, share: Fraction, seed: int) -> tuple["Dataset", Ints]:
        """Choose a share of each class as test rows.

        Returns all the rows, encoded as the training rows alone decide, and the test rows' numbers.
        """
        # NumPy promises that this generator never changes, so saved work keeps its split.
        shuffled = np.random.RandomState(seed).permutation(len(self))
        by_class = shuffled[np.argsort(self.codes[shuffled], kind="stable")]
        is_test = np.zeros(len(self), bool)
        for members in np.split(by_class, np.cumsum(np.bincount(self.codes))):
            nearest = int(len(members) * share + Fraction(1, 2))
            is_test[members[: min(nearest, len(members) - 1)]] = True
        if len(self) and not is_test.any():
            raise PerceptronError(
                f"--split {float(share):g} takes no test row from the {len(self):,} rows: each "
                "class keeps one to train on. Give a larger fraction, or more rows."
            )
        before, table, roles = self.preprocessor, self.table, self.roles
        if before.is_plain:
            return self, self.rows[is_test]
        training, fill = self.rows[~is_test] - 1, self.options.missing == "fill"
        fitted = Preprocessor.fit(table, roles, before.classes, before.file_classes, training, fill)
        columns = fitted.encode(table, roles.features, self.rows - 1)
        whole = replace(self, preprocessor=fitted, columns=columns, features=columns)
        return whole, self.rows[is_test]

    def edited(self, changes: Changes) -> "Dataset":
        """These rows with the user's edits, before --degree and --standardize.

        The columns, classes and categories stay those that were found without the edits.
        """
        if not changes:
            return self
        table, features = replace(self.table, changes=changes), self.roles.features
        codes = np.full(max(table.height, max(changes) + 1), -1, np.int16)
        codes[self.rows - 1] = self.codes
        for index, cells in changes.items():
            if cells is None:
                codes[index] = -1
            elif self.roles.label in cells and (codes[index] >= 0 or self._is_usable(table, index)):
                label = Classes([table.cell(index, self.roles.label)], np.zeros(1, int))
                codes[index] = self.preprocessor.classes.codes(label)[0]
        indices = np.flatnonzero(codes >= 0)
        if len(self) and not len(indices):
            raise PerceptronError("That would leave no row to train on.")

        own = indices[indices < table.height]
        stay = codes[self.rows - 1] >= 0
        if len(own) > np.count_nonzero(stay):  # A row has joined a class that is in use.
            columns = self.preprocessor.encode(table, features, own)
        else:
            columns = self.columns if stay.all() else self.columns.take(np.flatnonzero(stay))
        new_cells = {
            (int(np.searchsorted(indices, index)), feature): value
            for index, cells in changes.items()
            for column, cell in (cells or {}).items()
            if codes[index] >= 0 and column in features
            for feature, value in (self.field_of(column).features_of(cell) or {}).items()
        }
        if new_cells:
            columns = columns.edited(new_cells, len(indices) - len(own))
        edited = replace(self, table=table, codes=codes[indices], rows=indices + 1)
        return replace(edited, columns=columns, features=columns)

    def field_of(self, column: int) -> Field:
        return self.fields[self.roles.features.index(column)]

    def _is_usable(self, table: Table, index: int) -> bool:
        """Whether a row that is not in use has every feature."""
        if index >= table.height:
            return all(table.cell(index, column) for column in self.roles.features)
        return self.options.missing == "fill" or not table.incomplete(self.roles.numbers)[index]
