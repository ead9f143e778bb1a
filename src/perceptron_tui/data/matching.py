"""A second table, read as the training table was: for test rows and for predictions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.classes import Classes, Codes, class_key
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, IndexedNames, Ints, Mask
from perceptron_tui.data.frames import table_of_arrays
from perceptron_tui.data.labels import named_labels
from perceptron_tui.data.limits import MAX_SPARSE_FEATURES, MAX_VALUE
from perceptron_tui.data.missing import usable_rows
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.data.roles import Roles
from perceptron_tui.data.table import MatrixColumns, Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import clipped, counted, listed


class Match(NamedTuple):
    """Where a second table has the training table's columns."""

    table: Table
    features: Sequence[int]
    label: int | None
    others: Mapping[int, int]
    """The places of the columns that training left out, by their places in training."""


def match_columns(
    fitted: Preprocessor, table: Table, others: Mapping[int, str], *, only_features: bool = False
) -> Match:
    """Columns are found by name if both tables have names, and otherwise by place.

    `others` has the headings of the columns that training left out. With `only_features`, a table
    without names holds just the features, in their order, and then an empty label.
    """
    if (
        isinstance(table.columns, MatrixColumns)
        and (table := _renumbered(fitted, table)).omits_zeros
    ):
        assert isinstance(table.columns, MatrixColumns)
        return Match(table, table.columns.features, table.label, {})
    names = [field.heading for field in fitted.fields] if table.has_header else [""]
    if all(names) and len(set(names)) == len(names):
        header = [table.heading(column) for column in range(table.width)]
        if {name for name, uses in Counter(header).items() if uses > 1}.isdisjoint(names):
            return _by_name(fitted, table, header, others)
    if not only_features:
        return _by_place(fitted, table, others)
    if table.width - 1 != len(fitted.fields):
        raise PerceptronError(
            f"X has {counted(table.width - 1, 'column')}, but training used "
            f"{len(fitted.fields):,}. Give a table of the same columns; a single row is [[1, 2]]."
        )
    return Match(table, range(len(fitted.fields)), None, {})


def _by_name(
    fitted: Preprocessor, table: Table, header: list[str], others: Mapping[int, str]
) -> Match:
    """Letter case counts only where it tells two names apart."""
    names = [field.heading for field in fitted.fields]
    exact = {name: place for place, name in enumerate(header) if name}
    taken = {*names, fitted.label.heading, *others.values()}
    loose = {name.casefold(): place for name, place in exact.items() if name not in taken}

    def find(name: str) -> int | None:
        return exact.get(name, loose.get(name.casefold()))

    if absent := next((name for name in names if find(name) is None), None):
        raise PerceptronError(
            f"{table.name} has no column '{clipped(absent)}', which training used. Give its "
            "columns the names that they had in training."
        )
    features, label = [find(name) or 0 for name in names], find(fitted.label.heading)
    if label is None:
        rest = sorted(set(range(table.width)).difference(features))
        label = table.label if table.label in rest else next(iter(named_labels(table, rest)), None)
    found = {column: find(name) for column, name in others.items()}
    if table.width == fitted.file_width:  # An index that pandas wrote has no name to go by.
        found |= {c: c for c, name in others.items() if not name and not header[c]}
    return Match(table, features, label, {c: at for c, at in found.items() if at is not None})


def _by_place(fitted: Preprocessor, table: Table, others: Mapping[int, str]) -> Match:
    """The table has all the training table's columns, all but the label, or just the features."""
    count, width = len(fitted.fields), fitted.file_width
    # One column short, where training left one out: which of the two is missing?
    unclear = table.width == width - 1 == count + 1
    if table.width == width:
        label = _label_by_place(fitted, table)
    elif table.width == width - 1 and table.label is None and not unclear:
        label = None
    elif table.width == count and table.label is None:
        return Match(table, range(count), None, {})
    else:
        raise PerceptronError(
            f"{table.name} has {counted(table.width, 'column')} ({table.format}), but the training "
            f"file had {width:,}. Give it the same columns, or just the "
            f"{counted(count, 'feature')}."
        )

    def place(column: int) -> int:
        column -= column > fitted.label.column
        return column + (label is not None and column >= label)

    features = [place(field.column) for field in fitted.fields]
    return Match(table, features, label, {column: place(column) for column in others})


def _label_by_place(fitted: Preprocessor, table: Table) -> int:
    """Where the file itself says; or else where training had it, if our classes are there."""
    named = named_labels(table, list(range(table.width)))
    if table.label is not None or len(named) == 1:
        return named[0] if table.label is None else table.label
    places = fitted.label.column, table.width - 1, 0
    for place in places:
        present = ~table.columns[place].missing
        if not present.any() or _codes(fitted, Classes.of(table, place, present)) is not None:
            return place
    return places[0]


def _renumbered(fitted: Preprocessor, table: Table) -> Table:
    """A matrix of features x1, x2 and so on, with just those that training used.

    LIBSVM never mentions a feature that is zero in every row, so the two files' widths may differ.
    The table that is returned has `omits_zeros` set if its features are now the training ones.
    """
    cells = table.columns
    assert isinstance(cells, MatrixColumns)
    if not isinstance(cells.names, IndexedNames):
        return table
    names, first, count = fitted.names, cells.names.first, len(cells.names)
    any_index = IndexedNames(MAX_SPARSE_FEATURES + 1, first=0)
    if isinstance(names, IndexedNames):
        wanted = np.arange(len(names)) + names.first
    elif all(field.heading in any_index for field in fitted.fields):
        wanted = np.array([int(field.heading[1:]) for field in fitted.fields])
    elif count < fitted.file_width:
        wanted = (
            np.array([f.column - (f.column > fitted.label.column) for f in fitted.fields]) + first
        )
    else:
        return replace(table, omits_zeros=False)
    if not table.omits_zeros and count != fitted.file_width - 1:
        return table
    from scipy.sparse import csr_array

    matrix = csr_array(cells.matrix)
    shape = table.height, max(int(wanted.max()) + 1, first + count)
    matrix = csr_array((matrix.data, matrix.indices + first, matrix.indptr), shape)[:, wanted]
    matrix = (
        matrix.toarray() if isinstance(cells.matrix, np.ndarray) and len(wanted) < 2000 else matrix
    )
    names = names if fitted.is_plain else [field.name for field in fitted.fields]
    return replace(
        table, columns=MatrixColumns(matrix, names, cells.labels, 0), label=0, omits_zeros=True
    )


def _codes(fitted: Preprocessor, classes: Classes) -> Codes | None:
    """Each row's class, or -1 for one that training did not use.

    Other classes may stand beside all of ours. If they stand in place of one, the labels are coded
    in another way, and this returns None.
    """
    codes = fitted.classes.codes(classes)
    known = set(map(class_key, fitted.file_classes or ()))
    if len(known) > 1:
        codes[
            np.array([class_key(name) not in known for name in classes.names])[classes.codes]
        ] = -1
    found = set(np.unique(codes).tolist())
    return codes if -1 not in found or len(found) > len(fitted.classes.classes) else None


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows of a second table that a model can score."""

    match: Match
    indices: Ints
    columns: Features
    features: Features
    codes: Codes | None
    """Each row's class, or -1 where it is of none that training used. None without labels."""
    mismatch: str
    """Why there are no `codes`, although the table has labels."""
    notices: list[str]

    @property
    def skipped(self) -> int:
        return self.match.table.height - len(self.indices)

    @staticmethod
    def of(fitted: Preprocessor, match: Match, accept_unknown: bool) -> "NewRows":
        table, columns, label, _ = match
        usable = _usable(fitted, match)
        if not len(indices := np.flatnonzero(usable)):
            raise PerceptronError(f"{table.name}: every row has a missing value. Fill them in.")
        notices = list(_unknown_cells(fitted, match, indices, accept_unknown))
        encoded = fitted.encode(table, columns, indices)
        features = fitted.transform(encoded)
        if not features.largest.max() <= MAX_VALUE:
            raise PerceptronError(f"{table.name}: its values are too large once they are scaled.")
        codes, mismatch = (None, "") if label is None else _labels(fitted, table, label, usable)
        return NewRows(match, indices, encoded, features, codes, mismatch, notices)

    @staticmethod
    def of_arrays(fitted: Preprocessor, X: Any) -> "NewRows":
        """Every row of X, since the caller gets an answer for each."""
        table = table_of_arrays(X, numbers_only=fitted.is_plain)
        match = match_columns(fitted, table, {}, only_features=True)._replace(label=None)
        if not (usable := _usable(fitted, match)).all():
            row = int(usable.argmin())
            empty = next(c for c in match.features if table.columns[c].missing[row])
            raise PerceptronError(
                f"X has no number for '{clipped(table.name_of(empty))}' in row {row + 1}. Fill it "
                'in. Missing values are filled for you if training had missing="fill".'
            )
        return NewRows.of(fitted, match, accept_unknown=True)

    def as_test_rows(self, training: Dataset) -> Dataset:
        table, features, label, others = self.match
        if self.codes is None or label is None:
            raise PerceptronError(
                f"{table.name} cannot be a --test file: {self.mismatch or 'it has no labels'}. "
                "Label it as the training file is."
            )
        known = np.flatnonzero(self.codes >= 0)
        chosen = known if len(known) < len(self.codes) else slice(None)
        notices = self.notices
        if unused := table.height - len(known):
            rows = counted(unused, "row")
            notices = [
                *notices,
                f"Test file: skipped {rows} with a missing value or of another class.",
            ]
        left_out = {others[c]: why for c, why in training.roles.left_out.items() if c in others}
        id_column = None if training.roles.id is None else others.get(training.roles.id)
        return Dataset(
            table,
            Roles(label, features, left_out, id_column),
            training.preprocessor,
            columns=self.columns.take(chosen),
            features=self.features.take(chosen),
            codes=self.codes[known],
            rows=self.indices[known] + 1,
            notices=tuple(notices),
        )


def match_to(training: Dataset, table: Table) -> Match:
    """Match every column of the training table, and not only those in use."""
    others = {column: training.table.heading(column) for column in training.roles.left_out}
    return match_columns(training.preprocessor, table, others)


def _usable(fitted: Preprocessor, match: Match) -> Mask:
    if fitted.is_plain:
        return usable_rows(match.table, match.features, None)
    pairs = zip(match.features, fitted.fields, strict=True)
    fills = {column: field.fill for column, field in pairs if field.kind == "number"}
    return usable_rows(match.table, list(fills), None, fill=None not in fills.values())


def _unknown_cells(
    fitted: Preprocessor, match: Match, indices: Ints, accept: bool
) -> Iterator[str]:
    """A notice for each column with new categories or filled cells. Over a fifth is refused."""
    table = match.table
    for field, column in () if fitted.is_plain else zip(fitted.fields, match.features, strict=True):
        if not len(found := indices[field.unknown(table.columns[column], indices)]):
            continue
        if field.kind == "number":
            fault = f"no number, as on line {table.lines[found[0]]}"
            effect, remedy = f"The training median, {field.fill:g}, is used.", "Fill them in"
        else:
            cell = table.cell(found[0], column)
            example = f"'{clipped(cell)}'" if cell else "an empty cell"
            values = listed(map(clipped, field.values), len(field.values), 5)
            fault = f"a value that training never saw, such as {example}"
            effect, remedy = (
                "It adds nothing to the score.",
                f"Spell them as in training ({values})",
            )
        cells = f"{len(found):,} of the {counted(len(indices), 'cell')} of {table.title(column)}"
        what = f"{cells} {'has' if len(found) == 1 else 'have'} {fault}"
        if 5 * len(found) > len(indices) and not accept:
            raise PerceptronError(
                f"{table.name}: {what}. {remedy}, or give --missing fill to accept them."
            )
        yield f"{table.name}: {what}. {effect}"


def _labels(
    fitted: Preprocessor, table: Table, label: int, usable: Mask
) -> tuple[Codes | None, str]:
    """The usable rows' classes; or else why the labels cannot be used, if there are any."""
    if not (labelled := usable & ~table.columns[label].missing).any():
        return None, ""
    classes = Classes.of(table, label, labelled)
    if (found := _codes(fitted, classes)) is None:
        ours = fitted.file_classes or ()
        ours = ours if len(ours) > 2 else fitted.classes.many
        names = listed(map(clipped, ours), len(ours)) or " and ".join(fitted.classes.classes[::-1])
        return None, f"its classes are {classes.summary()}, not {names}"
    codes = np.full(np.count_nonzero(usable), -1, np.int16)
    codes[labelled[usable]] = found
    return codes, ""
