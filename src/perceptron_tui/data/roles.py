"""Which column is the label, which are features and of what kind, and which are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, cast

import numpy as np

from perceptron_tui.data.cells import is_date
from perceptron_tui.data.classes import ENOUGH_ROWS, MOST_CLASSES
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
_LEFT_OUT_AS = {"constant": "constant", "text": "text", "words": "text"}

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
_DATE_NAME = re.compile(r"(?i)(.*[_ .-])?(date|day|datetime|timestamp|datum)").fullmatch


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
    chosen = [table.find_column(name, "--features") for name in options.features or ()]
    categories = [table.find_column(name, "--categories") for name in options.categories or ()]
    words = [table.find_column(name, "--words") for name in options.words or ()]
    if len(set(chosen)) < len(chosen):
        raise PerceptronError(f"{table.name}: --features names a column twice. Name each once.")
    if both := set(categories) & set(words):
        raise PerceptronError(
            f"{table.name}: --categories and --words both name {table.title(min(both))}. "
            "Take it out of one."
        )
    kinds: dict[int, Kind] = dict.fromkeys(categories, "category")
    kinds |= dict.fromkeys(words, "words")
    if label is not None and (label in chosen or label in kinds):
        raise PerceptronError(
            f"{table.name}: {table.title(label)} is the label, so it cannot be a feature. "
            "Take it out of --features, --categories and --words, or change --label."
        )
    if isinstance(matrix := table.columns, MatrixColumns):
        if label == matrix.label and not kinds:
            return _matrix_roles(table, matrix, chosen)
        check_shape(table.name, table.height, table.width - 1)  # Its zeros will be written out.
    unused = unused_columns(table, label)
    if label is None:
        label = _guess_label(table, unused, {*chosen, *kinds})
    return _roles_with_label(table, label, chosen, kinds, unused)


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
        ids = [features[at] for at in full.tolist() if _is_id(matrix[features[at]])]
    features = np.setdiff1d(features, ids).tolist() if ids else features
    return Roles(matrix.label, features, dict.fromkeys(ids, "id"), _best_id(table, ids))


def unused_columns(table: Table, label: int | None) -> dict[int, str]:
    """The empty columns, the dates and the ids, each with that reason."""
    columns = {c: column for c, column in enumerate(table.columns) if c != label}
    unused = {c: "empty" for c, column in columns.items() if column.is_empty}
    unused |= {c: "date" for c in columns if c not in unused and _holds_dates(table, columns[c])}
    rest = [] if table.features_only else [c for c in range(table.width) if c not in unused]
    for c in rest:
        if c == label or table.heading(c).casefold() in LABEL_NAMES:
            continue
        if _is_id(columns[c]) or (c == rest[0] and len(rest) > 2 and numbers_the_rows(table, c)):
            unused[c] = "id"
    return unused


def _guess_label(table: Table, unused: dict[int, str], features: set[int]) -> int:
    """Find the label among the columns that are not unused, prose or named as features."""
    for c, column in enumerate(table.columns):
        if column.is_empty and column.name.casefold() in LABEL_NAMES:
            raise PerceptronError(
                f"{table.name}: {table.title(c)} is empty. Fill in the labels, or name another "
                "column with --label."
            )
        varied = unused.get(c) == "id" or len(column.texts or ()) > _MOST_CATEGORY_VALUES
        if varied and _kind_of(table, column) == "words":
            features.add(c)
    columns = [c for c in range(table.width) if c not in unused and c not in features]
    if len(columns) < (1 if features else 2):
        raise PerceptronError(
            f"{table.name} needs a label and at least one feature, besides any ids. "
            "Name them with --label and --features."
        )
    return find_label(table, columns)


def _roles_with_label(
    table: Table, label: int, chosen: list[int], named: dict[int, Kind], unused: dict[int, str]
) -> Roles:
    """The other columns' roles, given the features and the kinds that the user named."""
    found = {c: _kind_of(table, column) for c, column in enumerate(table.columns) if c != label}
    found |= named
    unused = {c: _LEFT_OUT_AS[kind] for c, kind in found.items() if kind in _LEFT_OUT_AS} | unused
    features = [c for c in found if c in named or c not in unused]
    if chosen:
        features = chosen + [c for c in named if c not in chosen]
    # Prose is used only if it was chosen, or if there is nothing else.
    features = features or [c for c in found if found[c] == "words" and unused[c] != "date"]
    if not features:
        raise PerceptronError(
            f"{table.name} has no column of numbers, categories or prose to use as a feature. If "
            "one was taken for an id, name it in --features, --categories or --words."
        )
    kinds = {c: cast(Kind, found[c]) for c in features if found[c] in ("category", "words")}
    left_out = {c: unused.get(c, "not chosen") for c in sorted(found.keys() - features)}
    best_id = _best_id(table, [c for c, why in left_out.items() if why == "id"])
    return Roles(label, features, left_out, best_id, kinds)


def _kind_of(table: Table, column: Column) -> str:
    """What the cells are: a Kind, or else "constant" or "text"."""
    declared = column.declared == "category"
    if not (declared or column.is_text or _mixes_text_and_numbers(column)):
        return "number"
    count, present = len(column.distinct), np.count_nonzero(~column.missing)
    if count == 1 and present == table.height and not (declared and table.features_only):
        return "constant"
    if declared and (table.features_only or not _is_id(column)):
        return "category"
    if count <= _MOST_CATEGORY_VALUES and 3 * count <= 2 * present:
        return "category"
    texts = (column.texts or ())[:_SAMPLE]
    is_prose = sum(len(text.split()) for text in texts) >= 2 * len(texts)
    return "words" if is_prose and column.is_text else "text"


def _mixes_text_and_numbers(column: Column) -> bool:
    """Whether there are too many words among the numbers for them to be typos."""
    if column.texts is None:
        return False
    words = column.values[column.words]
    if len(words) < max(_MANY_WORDS, np.count_nonzero(~column.missing) / 10):
        return False
    # "12 kg" is a faulty number, and "unknown" among measurements is a missing value.
    varied = sum(column.texts[word][:1].isalpha() for word in np.unique(words)) >= _MANY_WORDS
    return varied or len(column.distinct) <= MOST_CLASSES


def _holds_dates(table: Table, column: Column) -> bool:
    """Dates may be text, numbers like 20240301 or, if named so, spreadsheet days or Unix time."""
    if column.declared:
        return column.declared == "date"
    if column.is_text:
        texts = (column.texts or ())[:_SAMPLE]
        return 2 * sum(map(is_date, texts)) > len(texts)
    # A small first number rules most columns out, without a pass over the rest.
    if table.features_only or column.style.number(column.cell(0)) < 10_000:
        return False
    numbers, named = column.numbers[np.isfinite(column.numbers)], _DATE_NAME(column.name)
    low, high = numbers.min(initial=np.inf), numbers.max(initial=0)
    if named and (20_000 <= low <= high < 80_000 or 1e8 <= low <= high):
        return True
    # Fewer than five values can look like dates by chance.
    if not 1900_01_01 <= low <= high <= 2100_12_31 or not (named or len(column.distinct) >= 5):
        return False
    months, days = np.divmod(numbers % 10_000, 100)
    return bool(np.isin(months, range(1, 13)).all() and np.isin(days, range(1, 32)).all())


def _is_id(column: Column) -> bool:
    if column.declared == "index" or (_ID_NAME(column.name) and column.declared != "category"):
        return True
    is_key = _KEY_NAME(column.name) and column.declared != "category"
    return bool(column.is_text or is_key) and _is_unique(column)


def numbers_the_rows(table: Table, index: int) -> bool:
    """Whether a first column is a row number or a serial number, whatever its name."""
    column = table.columns[index]
    if table.has_header and not column.name:
        return True
    if column.declared or column.is_text or (column.numbers != np.rint(column.numbers)).any():
        return False
    enough = table.height >= ENOUGH_ROWS
    if (enough or _COUNTER_NAME(column.name)) and _counts_up(column):
        return True
    is_large = enough and not table.has_header and np.median(column.numbers) >= 100_000
    return bool(is_large and _is_unique(column))


def _best_id(table: Table, ids: list[int]) -> int | None:
    """The id that best tells a person which row is meant."""

    def rank(index: int) -> tuple[bool, ...]:
        column = table.columns[index]
        is_a_name = column.name.casefold().endswith(("name", "title"))
        return _is_unique(column), not _counts_up(column), is_a_name, bool(_ID_NAME(column.name))

    return max(ids, key=rank) if len(ids) > 1 else next(iter(ids), None)


def _counts_up(column: Column) -> bool:
    return bool((np.diff(column.numbers) == 1).all())


def _is_unique(column: Column) -> bool:
    """Whether nearly every row has a text or a whole number of its own."""
    own = [value for value in column.distinct if isinstance(value, str) or value % 1 == 0]
    return len(column.values) >= 4 and len(own) >= _NEARLY_ALL * len(column.values)
