"""Which column is the label, which are features and of what kind, and which are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from perceptron_tui.data.classes import ENOUGH_ROWS, MOST_CLASSES, distinct_numbers, distinct_values
from perceptron_tui.data.dates import are_dates, is_date
from perceptron_tui.data.labels import LABEL_NAMES, find_label
from perceptron_tui.data.limits import MAX_FEATURES, check_shape
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Column, MatrixColumns, Table
from perceptron_tui.errors import PerceptronError

Kind = Literal["number", "category", "words"]

_MOST_CATEGORY_VALUES = 100
_MANY_WORDS = 10
_NEARLY_ALL = 0.9
_SAMPLE = 200
_OPTION_FOR: dict[Kind, str] = {"category": "--categories", "words": "--words"}

_ID_NAME = re.compile(
    r"(?i:(u|uu|gu)?id|.*[_ .-](u|uu|gu)?id|unnamed: 0(\.\d)?)|.*[a-z]I[dD]"
).fullmatch
# These can also name a measurement or a category, so the values must look like ids too.
_KEY_NAME = re.compile(
    r"(?i)[cepst]id|id[_ .-].+|id(no|nr|num|number)|identifier|key|serial|sku|ssn"
    r"|(account|case|client|customer|employee|invoice|item|loan|member|order|passenger|patient"
    r"|person|product|record|roll|row|sample|serial|student|subject|ticket|transaction|user)"
    r"[_ .-]?(id|no\.?|nr|num|number|key|code)"
).fullmatch
_COUNTER_NAME = re.compile(
    r"(?i)index|idx|i|#|(s\.? ?)?no\.?|nr|number|row|sample|point|example|case|obs|pattern"
).fullmatch


@dataclass(frozen=True)
class Roles:
    """What each column is used for. Columns count from 0."""

    label: int
    features: Sequence[int]
    """A range for a whole matrix, which may have millions of columns."""
    left_out: dict[int, str]
    """Why each other column is not used."""
    id: int | None
    """The column that is shown beside a row."""
    kinds: dict[int, Kind] = field(default_factory=dict)
    """The features that are not numbers."""

    @property
    def ids(self) -> list[int]:
        return [column for column, why in self.left_out.items() if why == "id"]

    @property
    def numbers(self) -> Sequence[int]:
        """The features that are numbers."""
        return [c for c in self.features if c not in self.kinds] if self.kinds else self.features


def assign_roles(table: Table, options: DataOptions) -> Roles:
    """Follow the options, then what the format declares, and work out the rest from the cells."""
    if table.width == 1:
        raise PerceptronError(
            f"{table.name} has only one column. Each row needs its features and a label, "
            "separated by commas, tabs, semicolons, bars or spaces."
        )
    label = table.label if options.label is None else table.find_column(options.label, "--label")
    chosen = [table.find_column(wanted, "--features") for wanted in options.features or ()]
    if len(set(chosen)) < len(chosen):
        raise PerceptronError(f"{table.name}: --features names a column twice. Name each once.")
    kinds = _named_kinds(table, options)
    if label is not None and (label in chosen or label in kinds):
        option = "--features" if label in chosen else _OPTION_FOR[kinds[label]]
        raise PerceptronError(
            f"{table.name}: {table.title(label)} is the label, so it cannot be a feature. "
            f"Change {option} or --label."
        )
    if isinstance(matrix := table.columns, MatrixColumns):
        if label == matrix.label and not kinds:
            return _matrix_roles(table, matrix, chosen)
        check_shape(table.name, table.height, table.width - 1)  # Its zeros will be written out.
    unused = unused_columns(table, label)
    if label is None:
        label = _guess_label(table, unused, {*chosen, *kinds})
    return _roles_with_label(table, label, chosen, kinds, unused)


def _named_kinds(table: Table, options: DataOptions) -> dict[int, Kind]:
    kinds: dict[int, Kind] = {}
    for kind, option in _OPTION_FOR.items():
        for wanted in (options.categories if kind == "category" else options.words) or ():
            column = table.find_column(wanted, option)
            if kinds.setdefault(column, kind) != kind:
                raise PerceptronError(
                    f"{table.name}: --categories and --words both name {table.title(column)}. "
                    "Take it out of one."
                )
    return kinds


def _matrix_roles(table: Table, matrix: MatrixColumns, chosen: list[int]) -> Roles:
    """A matrix may have millions of columns, so this avoids looking at them one by one."""
    features = matrix.features
    if chosen:
        others = set(features if len(features) <= MAX_FEATURES else ()).difference(chosen)
        return Roles(matrix.label, chosen, dict.fromkeys(sorted(others), "not chosen"), None)
    ids = []
    if not table.features_only:
        # An id is in nearly every row, and few columns of a sparse matrix are.
        full = np.flatnonzero((matrix.matrix != 0).sum(axis=0) >= _NEARLY_ALL * table.height)
        ids = [features[place] for place in full.tolist() if _is_id(matrix[features[place]])]
    if ids:
        features = np.setdiff1d(features, ids).tolist()
    return Roles(matrix.label, features, dict.fromkeys(ids, "id"), _best_id(table, ids))


def unused_columns(table: Table, label: int | None) -> dict[int, str]:
    """The empty columns, the dates and the ids, each with that reason."""
    columns = {c: column for c, column in enumerate(table.columns) if c != label}
    unused = {c: "empty" for c, column in columns.items() if column.is_empty}
    unused |= {c: "date" for c in columns if c not in unused and holds_dates(table, c)}
    if table.features_only:
        return unused
    rest = [c for c in range(table.width) if c not in unused]
    for c in rest:
        if c == label or table.heading(c).casefold() in LABEL_NAMES:
            continue
        if _is_id(columns[c]) or (c == rest[0] and len(rest) > 2 and numbers_the_rows(table, c)):
            unused[c] = "id"
    return unused


def _guess_label(table: Table, unused: dict[int, str], features: set[int]) -> int:
    prose = {
        c
        for c, column in enumerate(table.columns)
        if (unused.get(c) == "id" or len(column.texts or ()) > _MOST_CATEGORY_VALUES)
        and _is_prose(column)
    }
    columns = [c for c in range(table.width) if not (c in unused or c in features or c in prose)]
    if len(columns) < (1 if features or prose else 2):
        raise PerceptronError(
            f"{table.name} needs a label and at least one feature, besides any ids. "
            "Name them with --label and --features."
        )
    return find_label(table, columns)


def _roles_with_label(
    table: Table, label: int, chosen: list[int], named: dict[int, Kind], unused: dict[int, str]
) -> Roles:
    """The other columns' roles, given the features and the kinds that the user named."""
    columns = {c: column for c, column in enumerate(table.columns) if c != label}
    kinds, unused = dict(named), dict(unused)
    for c, column in columns.items():
        if c in named or (c in unused and c not in chosen):
            continue
        if column.declared == "category" and (table.features_only or not _is_constant(column)):
            kinds[c] = "category"
        elif column.declared == "category" or _holds_text(column):
            if _is_category(column):
                kinds[c] = "category"
            else:
                unused.setdefault(c, "constant" if _is_constant(column) else "text")

    if chosen:
        features = chosen + [c for c in named if c not in chosen]
    else:
        features = [c for c in columns if c in named or c not in unused]
    # Prose is used only if it was chosen, or if there is nothing else.
    prose = [c for c in features or columns if c not in kinds and _is_prose(columns[c])]
    features = features or [c for c in prose if unused[c] != "date"]
    if not features:
        raise PerceptronError(
            f"{table.name} has no column of numbers, categories or prose to use as a feature. If "
            "one was taken for an id, name it in --features, --categories or --words."
        )
    used = set(features)
    kinds |= dict.fromkeys(prose, "words")
    left_out = {c: unused.get(c, "not chosen") for c in columns if c not in used}
    best_id = _best_id(table, [c for c, why in left_out.items() if why == "id"])
    return Roles(label, features, left_out, best_id, {c: kinds[c] for c in kinds if c in used})


def holds_dates(table: Table, place: int) -> bool:
    column = table.columns[place]
    if column.declared:
        return column.declared == "date"
    if column.texts is not None:
        texts = column.texts[:_SAMPLE]
        if 2 * sum(map(is_date, texts)) > len(texts):
            return column.is_text
        first = column.style.number(column.cell(0))
    else:
        first = column.values[0].item()
    # A small first number rules most columns out, without a pass over the rest.
    if first < 10_000 or table.features_only:
        return False
    return not column.is_text and are_dates(column.name, column.numbers)


def _is_id(column: Column) -> bool:
    if column.declared == "category":  # With a value for each row, it can only name the rows.
        return _is_distinct_text(column)
    return bool(
        column.declared == "index"
        or _ID_NAME(column.name)
        or (_KEY_NAME(column.name) and _is_distinct_whole(column))
        or _is_distinct_text(column)
    )


def numbers_the_rows(table: Table, place: int) -> bool:
    """Whether a first column is a row number or a serial number, whatever its name."""
    column = table.columns[place]
    if table.has_header and not column.name:
        return True
    start = column.values[:_SAMPLE]
    if column.declared or column.is_text or (start != np.rint(start)).any():
        return False
    enough = table.height >= ENOUGH_ROWS
    if (enough or _COUNTER_NAME(column.name)) and _counts_up(column):
        return True
    if not enough or table.has_header or not column.numbers.max() >= 100_000:
        return False
    whole = (column.numbers == np.rint(column.numbers)).all()
    return bool(whole and np.median(column.numbers) >= 100_000 and _is_distinct_whole(column))


def _best_id(table: Table, ids: list[int]) -> int | None:
    """The id that best tells a person which row is meant."""

    def rank(place: int) -> tuple[bool, ...]:
        column = table.columns[place]
        return (
            _is_distinct_text(column) or _is_distinct_whole(column),
            not _counts_up(column),
            column.name.casefold().endswith(("name", "title")),
            bool(_ID_NAME(column.name)),
        )

    return max(ids, key=rank) if len(ids) > 1 else next(iter(ids), None)


def _counts_up(column: Column) -> bool:
    return bool((np.diff(column.numbers) == 1).all())


def _is_distinct_text(column: Column) -> bool:
    distinct = set(map(str.casefold, column.texts or ()))
    return _nearly_all(len(column.values), len(distinct)) and column.is_text


def _is_distinct_whole(column: Column) -> bool:
    # Long ids differ as integers, where they may be equal as floats.
    numbers = distinct_numbers(column.values if column.texts is None else column.numbers)
    return _nearly_all(len(column.values), int((numbers == np.rint(numbers)).sum()))


def _nearly_all(rows: int, count: int) -> bool:
    return rows >= 4 and count >= _NEARLY_ALL * rows


def _holds_text(column: Column) -> bool:
    """Whether it is mostly words, or has too many words among its numbers to be typos."""
    if column.texts is None or column.is_text:
        return column.is_text
    words = column.values[column.words]
    if len(words) < max(_MANY_WORDS, np.count_nonzero(~column.missing) / 10):
        return False
    # "12 kg" is a faulty number, and "unknown" among measurements is a missing value.
    varied = sum(column.texts[place][:1].isalpha() for place in np.unique(words)) >= _MANY_WORDS
    return varied or len(distinct_values(column)) <= MOST_CLASSES


def _is_constant(column: Column) -> bool:
    """Whether it has one value. A missing value counts as a second."""
    return len(distinct_values(column)) == 1 and not column.missing.any()


def _is_category(column: Column) -> bool:
    """Whether a column of text has a few values, which repeat."""
    count, present = len(distinct_values(column)), int(np.count_nonzero(~column.missing))
    return count <= _MOST_CATEGORY_VALUES and 3 * count <= 2 * present and not _is_constant(column)


def _is_prose(column: Column) -> bool:
    """Whether it is text with two words or more in a cell, on average, and is no category."""
    texts = (column.texts or ())[:_SAMPLE]
    if len(texts) < 2 or sum(len(text.split()) for text in texts) < 2 * len(texts):
        return False
    return column.is_text and not _is_category(column)
