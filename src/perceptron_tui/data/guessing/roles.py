"""Which column is the label, which are features, and which are set aside."""

import re
from dataclasses import dataclass

import numpy as np

from perceptron_tui.data.dates import are_dates, is_date
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.guessing.labels import ENOUGH_ROWS, LABEL_NAMES, find_label
from perceptron_tui.data.options import DataOptions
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


@dataclass(frozen=True)
class Roles:
    """Columns, counted from 0."""

    label: int
    features: list[int]
    left_out: dict[int, str]
    """Why each other column is not used."""
    id: int | None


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
    aside = set_aside(table, label)
    if label is None:
        columns = [c for c in range(table.width) if c not in aside and c not in chosen]
        if len(columns) < (1 if chosen else 2):
            raise PerceptronError(
                f"{table.name} needs a label and at least one feature, besides any ids. "
                "Name them with --label and --features."
            )
        label = find_label(table, columns)
    if label in chosen:
        raise PerceptronError(
            f"{table.name}: {table.title(label)} is the label, so it cannot be a feature. "
            "Change --features or --label."
        )
    others = [column for column in range(table.width) if column != label]
    aside |= {c: "text" for c in others if c not in aside and table.is_text(c)}
    features = chosen or [column for column in others if column not in aside]
    if not features:
        raise PerceptronError(
            f"{table.name} has no column of numbers to use as a feature. If one was taken for an "
            "id, name it in --features."
        )
    used = set(features)
    left_out = {column: aside.get(column, "not chosen") for column in others if column not in used}
    ids = [column for column, why in left_out.items() if why == "id"]
    named = [column for column in ids if _ID_NAME(table.heading(column))]
    return Roles(label, features, left_out, next(iter(named + ids), None))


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
