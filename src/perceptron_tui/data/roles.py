"""Which column is the label, which are features, and which are set aside."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from perceptron_tui.data.errors import Choice, PerceptronError, Question
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import COUNTS, Table
from perceptron_tui.data.text import clipped, listed

LABEL_NAMES = frozenset(
    {"class", "label", "target", "y", "outcome", "diagnosis", "ラベル", "クラス"}
)
_ID_NAME = re.compile(r"(?i:id|.*[_ .-]id|unnamed: 0(\.\d)?)|.*[a-z]I[dD]").fullmatch
_COUNTER_NAMES = ("index", "idx", "no", "no.", "nr", "row", "#", "sample")
_MOST_CLASSES = 10
# Below this many rows a column can count up, or hold few values, by chance.
_ENOUGH_ROWS = 20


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
        for column in aside:
            if table.heading(column).casefold() in LABEL_NAMES:
                raise PerceptronError(
                    f"{table.name}: {table.title(column)} is empty. Fill in the labels, or name "
                    "another column with --label."
                )
        columns = [c for c in range(table.width) if c not in aside and c not in chosen]
        label = _find_label(table, columns, alone=not chosen)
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
    """The empty columns and the ids."""
    aside = {column: "empty" for column in range(table.width) if table.is_empty(column)}
    columns = [column for column in range(table.width) if column not in aside]
    for column in columns:
        heading = table.heading(column)
        if column == label or heading.casefold() in LABEL_NAMES:
            continue
        first = column == columns[0] and len(columns) > 2
        if (
            _ID_NAME(heading)
            or _is_distinct_text(table, column)
            or (first and _is_index(table, column))
        ):
            aside[column] = "id"
    return aside


def _is_distinct_text(table: Table, column: int) -> bool:
    if not table.is_text(column) or table.height < 4:
        return False
    return len({text.casefold() for text in table.words[column].texts}) >= 0.9 * table.height


def _is_index(table: Table, column: int) -> bool:
    """Whether a first column numbers the rows."""
    heading = table.heading(column)
    if table.header and not heading:
        return True
    if table.format.startswith(COUNTS):
        return False
    numbers = table.numbers[:, column]
    if (numbers[:100] != np.rint(numbers[:100])).any():
        return False
    enough = table.height >= _ENOUGH_ROWS
    if (enough or heading.casefold() in _COUNTER_NAMES) and (np.diff(numbers) == 1).all():
        return True
    return bool(
        enough
        and not table.header
        and np.median(numbers) >= 100_000
        and (numbers == np.rint(numbers)).all()
        and len(np.unique(numbers)) >= 0.9 * table.height
    )


def _find_label(table: Table, columns: list[int], alone: bool) -> int:
    """The first of these rules that fits. Where none does, ask."""
    if len(columns) < 1 + alone:
        raise PerceptronError(
            f"{table.name} needs a label and at least one feature, besides any ids. "
            "Name them with --label and --features."
        )
    first, last = columns[0], columns[-1]
    names = {column: table.heading(column).casefold() for column in columns}
    has_x = any(table.heading(column).casefold() == "x" for column in range(table.width))
    named = [c for c in columns if names[c] in LABEL_NAMES - {"y"}] or [
        c for c in columns if names[c] == "y" and (c == last or not has_x)
    ]
    if len(named) == 1:
        return named[0]

    @cache
    def classes(column: int) -> frozenset[float | str]:
        return _classes(table, column)

    texts = [column for column in columns if table.is_text(column)]
    ends = classes(first), classes(last)
    is_signed = [bool(values) and values <= {-1, 1} for values in ends]
    is_class_like = [len(values) > 1 for values in ends]
    if len(named) > 1:
        pass
    elif len(columns) == 1 or (not texts and all(0 < len(classes(c)) <= 2 for c in columns[::-1])):
        return last  # A truth table.
    elif is_signed[1] and (is_class_like[1] or not (texts or is_class_like[0])):
        return last
    elif is_signed[0] and is_class_like[0] and len(ends[1]) != 2 and last not in texts:
        return first
    elif len(texts) == 1 and (texts[0] == last or not is_class_like[1]):
        return texts[0]
    elif not texts:
        usual_codes = ({0, 1}, {-1, 1}, {1, 2})
        if len(ends[1]) == 2 and (
            len(ends[0]) != 2 or (ends[1] == {0, 1} and ends[0] not in usual_codes)
        ):
            return last
        if is_signed[1] and table.height < _ENOUGH_ROWS:
            return last
        if ends[1] and not any(len(classes(column)) > 1 for column in columns[:-1]):
            return last
        if is_class_like[0] and not is_class_like[1] and table.height >= _ENOUGH_ROWS:
            return first

    likely = [column for column in columns if len(classes(column)) > 1]
    ranked = sorted(
        likely or columns,
        key=lambda c: (c not in named, c not in texts, c != last, c != first),
    )
    raise _ask_for_label(table, ranked[:12], {c: classes(c) for c in ranked[:12]})


def _classes(table: Table, column: int) -> frozenset[float | str]:
    """The column's values, if they are few and could be classes. Otherwise nothing."""
    if table.is_text(column):
        values: set[float | str] = {text.casefold() for text in table.words[column].texts}
    else:
        numbers = table.numbers[:, column]
        if len(np.unique(numbers[:200])) > _MOST_CLASSES + 1:
            return frozenset()
        distinct = np.unique(numbers[np.isfinite(numbers)])
        if len(distinct) > 2 and (distinct != np.rint(distinct)).any():
            return frozenset()
        values = set(distinct.tolist())
    few = len(values) <= 2 or (len(values) <= _MOST_CLASSES and 2 * len(values) <= table.height)
    return frozenset(values if few else ())


def _ask_for_label(
    table: Table, candidates: list[int], classes: dict[int, frozenset[float | str]]
) -> Question:
    def described(column: int) -> str:
        cells = dict.fromkeys(clipped(table.cell(i, column), 16) for i in range(table.height)[:400])
        values = listed(filter(None, cells), len(classes[column]), 3)
        return f"{table.title(column)}: {values if classes[column] else 'many values'}"

    return Question(
        f"{table.name}: which column is the label?",
        f"It could be {listed(map(table.title, candidates), len(candidates))}. "
        f"Choose with --label, as in --label {candidates[0] + 1}.",
        [Choice(described(column), {"label": str(column + 1)}) for column in candidates],
        table.preview(),
    )
