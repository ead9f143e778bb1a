"""Which column is the label, which are features, and which are set aside."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from perceptron_tui.data.encoding.encoders import Kind
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.guessing.kinds import (
    MOST_VALUES,
    holds_text,
    is_category,
    is_constant,
    is_prose,
)
from perceptron_tui.data.guessing.labels import ENOUGH_ROWS, LABEL_NAMES, find_label
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.parsing.dates import are_dates, is_date
from perceptron_tui.data.table import Table

_ID_NAME = re.compile(
    r"(?i:(u|uu|gu)?id|.*[_ .-](u|uu|gu)?id|unnamed: 0(\.\d)?)|.*[a-z]I[dD]"
).fullmatch
# These can name a measure or a category too, so the values must bear them out.
_KEY_NAME = re.compile(
    r"(?i)[cepst]id|id[_ .-].+|id(no|nr|num|number)|identifier|key|serial|sku|ssn"
    r"|(account|case|client|customer|employee|invoice|item|loan|member|order|passenger|patient"
    r"|person|product|record|roll|row|sample|serial|student|subject|ticket|transaction|user)"
    r"[_ .-]?(id|no\.?|nr|num|number|key|code)"
).fullmatch
_COUNTER_NAME = re.compile(
    r"(?i)index|idx|i|#|(s\.? ?)?no\.?|nr|number|row|sample|point|example|case|obs|pattern"
).fullmatch
_NAMING = re.compile(r"(?i).*(name|title)").fullmatch
_OPTION_FOR: dict[Kind, str] = {"category": "--categories", "words": "--words"}


@dataclass(frozen=True)
class Roles:
    """Columns, counted from 0."""

    label: int
    features: Sequence[int]
    left_out: dict[int, str]
    """Why each other column is not used."""
    id: int | None
    kinds: dict[int, Kind] = field(default_factory=dict)
    """The features that are not numbers."""

    @property
    def ids(self) -> list[int]:
        return [column for column, why in self.left_out.items() if why == "id"]

    @property
    def numbers(self) -> list[int]:
        return [column for column in self.features if column not in self.kinds]


def assign_roles(table: Table, options: DataOptions) -> Roles:
    if table.width == 1:
        raise PerceptronError(
            f"{table.name} has only one column. Each row needs its features and a label, "
            "separated by commas, tabs, semicolons, bars or spaces."
        )
    label = table.label if options.label is None else table.find_column(options.label, "--label")
    chosen = [table.find_column(wanted, "--features") for wanted in options.features or ()]
    if len(set(chosen)) < len(chosen):
        raise PerceptronError(f"{table.name}: --features names a column twice. Name each once.")
    kinds = named_kinds(table, options)
    aside = set_aside(table, label)
    if label is None:
        label = _guess_label(table, aside, {*chosen, *kinds})
    if label in chosen or label in kinds:
        option = "--features" if label in chosen else _OPTION_FOR[kinds[label]]
        raise PerceptronError(
            f"{table.name}: {table.title(label)} is the label, so it cannot be a feature. "
            f"Change {option} or --label."
        )
    return roles_beside(table, label, chosen, kinds, aside)


def roles_beside(
    table: Table, label: int, chosen: list[int], named: dict[int, Kind], aside: dict[int, str]
) -> Roles:
    """The other columns' roles, given the label, the features and kinds that the user named."""
    others = [column for column in range(table.width) if column != label]
    texts = [c for c in table.words if c != label and c not in named and holds_text(table, c)]
    kinds: dict[int, Kind] = {c: "category" for c in texts if is_category(table, c)}
    unused = [c for c in texts if c not in aside and c not in kinds]
    aside = aside | {c: "constant" if is_constant(table, c) else "text" for c in unused}
    features = chosen + [column for column in named if column not in chosen]
    if not chosen:
        features = [column for column in others if column in named or column not in aside]
    features = features or [c for c in texts if aside[c] != "date" and is_prose(table, c)]
    if not features:
        raise PerceptronError(
            f"{table.name} has no column of numbers, categories or prose to use as a feature. If "
            "one was taken for an id, name it in --features, --categories or --words."
        )
    used = set(features)
    kinds |= {c: "words" for c in texts if c in used and is_prose(table, c)}
    kinds = {column: kind for column, kind in (kinds | named).items() if column in used}
    left_out = {column: aside.get(column, "not chosen") for column in others if column not in used}
    ids = [column for column, why in left_out.items() if why == "id"]
    return Roles(label, features, left_out, _most_telling(table, ids), kinds)


def _most_telling(table: Table, ids: list[int]) -> int | None:
    """The id that best tells a person which row is meant."""

    def rank(column: int) -> tuple[bool, ...]:
        heading = table.heading(column)
        counts_rows = bool((np.diff(table.column(column)) == 1).all())
        return (
            _is_distinct_text(table, column) or _is_distinct_whole(table, column),
            not counts_rows,
            bool(_NAMING(heading)),
            bool(_ID_NAME(heading)),
        )

    return max(ids, key=rank) if len(ids) > 1 else next(iter(ids), None)


def named_kinds(table: Table, options: DataOptions) -> dict[int, Kind]:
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


def _guess_label(table: Table, aside: dict[int, str], features: set[int]) -> int:
    prose = {
        column
        for column, words in table.words.items()
        if (aside.get(column) == "id" or len(words.texts) > MOST_VALUES) and is_prose(table, column)
    }
    columns = [c for c in range(table.width) if not (c in aside or c in features or c in prose)]
    if len(columns) < (1 if features or prose else 2):
        raise PerceptronError(
            f"{table.name} needs a label and at least one feature, besides any ids. "
            "Name them with --label and --features."
        )
    return find_label(table, columns)


def set_aside(table: Table, label: int | None) -> dict[int, str]:
    """The empty columns, the dates and the ids."""
    aside = {column: "empty" for column in range(table.width) if table.is_empty(column)}
    aside |= {c: "date" for c in range(table.width) if c != label and holds_dates(table, c)}
    columns = [column for column in range(table.width) if column not in aside]
    for column in columns:
        heading = table.heading(column)
        if column == label or heading.casefold() in LABEL_NAMES:
            continue
        first = column == columns[0] and len(columns) > 2
        if (
            _ID_NAME(heading)
            or (_KEY_NAME(heading) and _is_distinct_whole(table, column))
            or _is_distinct_text(table, column)
            or (first and is_index(table, column))
        ):
            aside[column] = "id"
    return aside


def holds_dates(table: Table, column: int) -> bool:
    if table.is_text(column):
        texts = table.words[column].texts[:200]
        return 2 * sum(map(is_date, texts)) > len(texts)
    # A small first number rules most columns out, without a pass over the rest.
    if table.numbers[0, column] < 10_000 or table.features_only:
        return False
    return are_dates(table.heading(column), table.numbers[:, column])


def _is_distinct_text(table: Table, column: int) -> bool:
    return table.is_text(column) and _nearly_all(table, len(table.words[column].distinct))


def _is_distinct_whole(table: Table, column: int) -> bool:
    numbers = table.numbers[:, column]
    return _nearly_all(table, len(np.unique(numbers[numbers == np.rint(numbers)])))


def _nearly_all(table: Table, rows: int) -> bool:
    return table.height >= 4 and rows >= 0.9 * table.height


def is_index(table: Table, column: int) -> bool:
    """Whether a first column numbers the rows."""
    heading = table.heading(column)
    if table.header and not heading:
        return True
    if table.features_only:
        return False
    numbers = table.numbers[:, column]
    if (numbers[:100] != np.rint(numbers[:100])).any():
        return False
    enough = table.height >= ENOUGH_ROWS
    if (enough or _COUNTER_NAME(heading)) and (np.diff(numbers) == 1).all():
        return True
    return bool(
        enough
        and not table.header
        and np.median(numbers) >= 100_000
        and (numbers == np.rint(numbers)).all()
        and _is_distinct_whole(table, column)
    )
