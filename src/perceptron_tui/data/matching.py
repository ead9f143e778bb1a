"""A second table, read as the training table was: for test rows and for predictions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.classes import Classes, Codes, class_key
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, IndexedNames, Ints, Mask
from perceptron_tui.data.frames import table_of_arrays, table_of_sparse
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
    """For each column that training left out, its index in this table."""


def match_to(training: Dataset, table: Table) -> Match:
    """Match every column of the training table, and not only those in use."""
    others = {column: training.table.heading(column) for column in training.roles.left_out}
    return match_columns(training.preprocessor, table, others)


def match_columns(fitted: Preprocessor, table: Table, others: Mapping[int, str]) -> Match:
    """`others` has the headings of the columns that training left out."""
    return (
        _by_number(fitted, table)
        or _by_name(fitted, table, others)
        or _by_position(fitted, table, others)
    )


def _by_number(fitted: Preprocessor, table: Table) -> Match | None:
    """Match a sparse file's features x1, x2 and so on, if that is what the table has.

    LIBSVM never mentions a feature that is zero in every row, so two files' widths may differ.
    """
    cells = table.columns
    if not (isinstance(cells, MatrixColumns) and isinstance(cells.names, IndexedNames)):
        return None
    first, count = cells.names.first, len(cells.names)
    if not table.omits_zeros and table.width != fitted.file_width:
        return None
    if isinstance(names := fitted.names, IndexedNames):
        wanted = np.arange(len(names)) + names.first
    elif all(field.heading in IndexedNames(MAX_SPARSE_FEATURES + 1, 0) for field in fitted.fields):
        wanted = np.array([int(field.heading[1:]) for field in fitted.fields])
    elif count < fitted.file_width:
        wanted = np.array(
            [f.column - (f.column > fitted.label.column) + first for f in fitted.fields]
        )
    else:
        return None
    from scipy.sparse import csr_array

    matrix, shape = csr_array(cells.matrix), (table.height, max(wanted.max() + 1, first + count))
    matrix = csr_array((matrix.data, matrix.indices + first, matrix.indptr), shape)[:, wanted]
    names = names if fitted.is_plain else [field.name for field in fitted.fields]
    columns = table_of_sparse(table.name, matrix, cells.labels, names).columns
    return Match(replace(table, columns=columns, label=0), range(1, len(columns)), 0, {})


def _by_name(fitted: Preprocessor, table: Table, others: Mapping[int, str]) -> Match | None:
    """Match the headings, if both tables have them and none that is needed occurs twice."""
    if not table.has_header:
        return None
    names = [field.heading for field in fitted.fields]
    header = [table.heading(column) for column in range(table.width)]
    uses = Counter(header)
    if not all(names) or len(set(names)) < len(names) or any(uses[name] > 1 for name in names):
        return None
    # Letter case counts only where it tells two names apart.
    wanted = {*names, fitted.label.heading, *others.values()} - {""}
    loose = {name.casefold(): c for c, name in enumerate(header) if name not in wanted}
    found = {name: loose[name.casefold()] for name in wanted if name.casefold() in loose}
    found |= {name: c for c, name in enumerate(header) if name in wanted}
    if absent := [name for name in names if name not in found]:
        raise PerceptronError(
            f"{table.name} has no column '{clipped(absent[0])}', which training used. Give its "
            "columns the names that they had in training."
        )
    features, label = [found[name] for name in names], found.get(fitted.label.heading)
    if label is None:
        rest = sorted(set(range(table.width)).difference(features))
        label = table.label if table.label in rest else next(iter(named_labels(table, rest)), None)
    left_out = {column: found[name] for column, name in others.items() if name in found}
    if table.width == fitted.file_width:  # An index that pandas wrote has no name to go by.
        left_out |= {c: c for c, name in others.items() if not name and not header[c]}
    return Match(table, features, label, left_out)


def _by_position(fitted: Preprocessor, table: Table, others: Mapping[int, str]) -> Match:
    """The table has all the training table's columns, just the features, or all but the label."""
    count, width, label = len(fitted.fields), fitted.file_width, None
    if table.width == width:
        label = _label_by_position(fitted, table)
    elif table.width == count and table.label is None:
        return Match(table, range(count), None, {})
    # If training left one column out, a table that is one short may lack that one or the label.
    elif table.width != width - 1 or table.label is not None or width == count + 2:
        raise PerceptronError(
            f"{table.name} has {counted(table.width, 'column')} ({table.format}), but the training "
            f"file had {width:,}. Give it the same columns, or just the "
            f"{counted(count, 'feature')}."
        )

    def moved(column: int) -> int:
        column -= column > fitted.label.column
        return column + (label is not None and column >= label)

    features = [moved(field.column) for field in fitted.fields]
    return Match(table, features, label, {column: moved(column) for column in others})


def _label_by_position(fitted: Preprocessor, table: Table) -> int:
    """Where the file itself says; or else where training had it, or an end with our classes."""
    if table.label is not None:
        return table.label
    if len(named := named_labels(table, list(range(table.width)))) == 1:
        return named[0]
    for column in fitted.label.column, table.width - 1, 0:
        if _codes(fitted, Classes.of(table.columns[column])) is not None:
            return column
    return fitted.label.column


def _codes(fitted: Preprocessor, classes: Classes) -> Codes | None:
    """Each row's class, or -1 if it has none that training used.

    Other classes may stand beside all of ours. If they stand in place of one, the labels are coded
    in another way, and this returns None.
    """
    codes = fitted.classes.codes(classes)
    if len(known := set(map(class_key, fitted.file_classes or ()))) > 1:
        new = [code for code, name in enumerate(classes.names) if class_key(name) not in known]
        codes[np.isin(classes.codes, new)] = -1
    found = np.unique(codes[classes.codes >= 0])
    return codes if -1 not in found or len(found) > len(fitted.classes.classes) else None


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows of a second table that a model can score."""

    match: Match
    indices: Ints
    columns: Features
    features: Features
    codes: Codes | None
    """Each row's class, or -1 if it has none that training used. It is None without labels."""
    mismatch: str
    """Why there are no `codes`, although the table has labels."""
    notices: list[str]

    @property
    def skipped(self) -> int:
        return self.match.table.height - len(self.indices)

    @staticmethod
    def of(fitted: Preprocessor, match: Match, accept_unknown: bool) -> "NewRows":
        table, columns, label, _ = match
        if not len(indices := np.flatnonzero(_usable(fitted, match))):
            raise PerceptronError(f"{table.name}: every row has a missing value. Fill them in.")
        notices = list(_unknown_cells(fitted, match, indices, accept_unknown))
        encoded = fitted.encode(table, columns, indices)
        features = fitted.transform(encoded)
        if not features.largest.max() <= MAX_VALUE:
            raise PerceptronError(f"{table.name}: its values are too large once they are scaled.")
        codes, mismatch = None, ""
        if label is not None and (classes := Classes.of(table.columns[label], indices)).names:
            codes = _codes(fitted, classes)
            ours = max(fitted.classes.classes, fitted.file_classes or (), key=len)
            names = listed(map(clipped, ours), len(ours)) if ours[2:] else " and ".join(ours[::-1])
            mismatch = f"its classes are {classes.summary()}, not {names}" if codes is None else ""
        return NewRows(match, indices, encoded, features, codes, mismatch, notices)

    @staticmethod
    def of_arrays(fitted: Preprocessor, X: Any) -> "NewRows":
        """Every row of X, since the caller gets an answer for each."""
        table, count = table_of_arrays(X, numbers_only=fitted.is_plain), len(fitted.fields)
        named = _by_name(fitted, table, {})
        if not named and table.width - 1 != count:
            raise PerceptronError(
                f"X has {counted(table.width - 1, 'column')}, but training used {count:,}. Give a "
                "table of the same columns; a single row is [[1, 2]]."
            )
        match = Match(table, named.features if named else range(count), None, {})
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
        notices = list(self.notices)
        if unused := table.height - len(known):
            rows = counted(unused, "row")
            notices.append(f"Test file: skipped {rows} with a missing value or of another class.")
        left_out = {others[c]: why for c, why in training.roles.left_out.items() if c in others}
        id_column = None if training.roles.id is None else others.get(training.roles.id)
        roles = Roles(label, features, left_out, id_column)
        fitted, codes, numbers = training.preprocessor, self.codes[known], self.indices[known] + 1
        chosen = known if len(known) < len(self.codes) else slice(None)  # A slice makes no copy.
        encoded, scaled = self.columns.take(chosen), self.features.take(chosen)
        return Dataset(
            table, roles, fitted, encoded, scaled, codes, numbers, notices=tuple(notices)
        )


def _usable(fitted: Preprocessor, match: Match) -> Mask:
    if fitted.is_plain:
        return usable_rows(match.table, match.features)
    pairs = zip(match.features, fitted.fields, strict=True)
    fills = {column: field.fill for column, field in pairs if field.kind == "number"}
    return usable_rows(match.table, list(fills), fill=None not in fills.values())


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
            effect, remedy = "It adds nothing to the score.", f"Use training's values ({values})"
        cells = f"{len(found):,} of the {counted(len(indices), 'cell')} of {table.title(column)}"
        problem = f"{table.name}: {cells} {'has' if len(found) == 1 else 'have'} {fault}."
        if 5 * len(found) > len(indices) and not accept:
            raise PerceptronError(f"{problem} {remedy}, or give --missing fill to accept them.")
        yield f"{problem} {effect}"
