"""Finding the label's column, or asking for it."""

import re
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from perceptron_tui.data.classes import Classes
from perceptron_tui.data.errors import Choice, PerceptronError, Question
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, listed

# These name features too: a passenger's class, an earlier outcome.
_EVERYDAY_NAMES = frozenset({"class", "outcome", "diagnosis", "クラス"})
LABEL_NAMES = _EVERYDAY_NAMES | {"label", "target", "y", "ラベル"}
ENOUGH_ROWS = 20
"""Below this many rows a column can count up, or hold few values, by chance."""

# Too common as features to name the label, but reason enough to doubt another column.
_LIKELY_NAME = re.compile(
    r"(?i)((is|has)[_ .-]?)?(surviv(ed|al)|default(ed)?|churn(ed)?|exited|attrition|fraud|spam"
    r"|died|death|(heart[_ .-]?)?disease|malignant|admit(ted)?|approved|purchased|clicked"
    r"|converted|passed|species|variety)"
).fullmatch
# These raise a doubt only at either end of the table.
_END_NAMES = ("output", "out", "result", "desired", "t", "d", "f")
_DUMMY_NAME = re.compile(r"(?!(?i:is|has|was|will|did)_)[^_]+_.+").fullmatch
MOST_CLASSES = 10
_ROWS_PER_CLASS = 5
_SIGNS = {-1, 1}

Values = frozenset[float | str]
ClassesOf = Callable[[int], Values]


def find_label(table: Table, columns: list[int]) -> int:
    """Choose among these columns, which hold no ids."""
    for column in range(table.width):
        if table.heading(column).casefold() in LABEL_NAMES and table.is_empty(column):
            raise PerceptronError(
                f"{table.name}: {table.title(column)} is empty. Fill in the labels, or name "
                "another column with --label."
            )
    named = named_labels(table, columns)
    classes = cache(partial(_classes, table))
    rivals = _rivals(table, named[0], columns, classes) if len(named) == 1 else []
    if len(named) == 1 and not rivals:
        return named[0]
    texts = [column for column in columns if table.is_text(column)]
    # A remark that is the same in every row is no rival to a column of classes.
    texts = [column for column in texts if len(classes(column)) != 1] or texts
    found = None if named else _by_values(columns, texts, classes, table.height)
    if found is not None and not _is_in_doubt(table, found, columns, classes):
        return found
    raise _ask_for_label(table, _candidates(table, columns, named, classes), classes)


def named_labels(table: Table, columns: list[int]) -> list[int]:
    """`y` counts only where nothing else does, and not as the partner of an `x`."""
    names = {column: table.heading(column).casefold() for column in columns}
    has_x = any(heading.casefold() == "x" for heading in table.header or ())
    return [c for c in columns if names[c] in LABEL_NAMES - {"y"}] or [
        c for c in columns if names[c] == "y" and (c == columns[-1] or not has_x)
    ]


def _rivals(table: Table, named: int, columns: list[int], classes: ClassesOf) -> list[int]:
    """The columns that could be the label, although another column is named like one."""
    first, last = columns[0], columns[-1]
    everyday = table.heading(named).casefold() in _EVERYDAY_NAMES
    if everyday and (likely := _likely_labels(table, columns, classes)):
        return likely
    if named == last or (classes(named) and not everyday):
        return []
    if named == first and all(0 < len(classes(column)) <= 2 for column in columns[::-1]):
        return []  # Where every column has two values, the last does not stand out.
    return [column for column in (last, first) if column != named and len(classes(column)) == 2]


def _likely_labels(table: Table, columns: list[int], classes: ClassesOf) -> list[int]:
    return [c for c in columns if _LIKELY_NAME(table.heading(c)) and len(classes(c)) == 2]


def _is_in_doubt(table: Table, found: int, columns: list[int], classes: ClassesOf) -> bool:
    """Whether the column that the values point to has a real rival, or is no label at all."""
    first, last = columns[0], columns[-1]
    if first == last:
        return False
    if likely := _likely_labels(table, columns, classes):
        return likely != [found]
    if _holds_names(table, found) or found in _one_hot_columns(table, columns, classes):
        return True
    if found == last:
        hinted = [c for c in (first, last) if table.heading(c).casefold() in _END_NAMES]
        return hinted == [first] and len(classes(first)) == 2
    if not table.is_text(found):
        return False
    if table.header:
        others = (column for column in columns if column != found)
        return table.height >= ENOUGH_ROWS and any(len(classes(c)) == 2 for c in others)
    return found == first and _holds_whole_numbers(table, last)


def _is_binary(values: Values) -> bool:
    return bool(values) and values <= {0, 1}


def _holds_names(table: Table, column: int) -> bool:
    """Whether a column is text with too few rows of each value for them to be classes."""
    most = max(MOST_CLASSES, table.height // _ROWS_PER_CLASS)
    return table.is_text(column) and len(table.words[column].texts) > most


def _holds_whole_numbers(table: Table, column: int) -> bool:
    distinct = table.distinct_numbers(column)
    return len(distinct) > 1 and bool((distinct == np.rint(distinct)).all())


def _one_hot_columns(table: Table, columns: list[int], classes: ClassesOf) -> list[int]:
    """The last columns, if they spell out one category. pandas.get_dummies puts them there."""
    last = columns[-1]
    stem, underscore, _ = table.heading(last).partition("_")
    group: list[int] = []
    ones = np.zeros(table.height)
    for column in reversed(columns):
        if not _is_binary(classes(column)):
            break
        ones += table.numbers[:, column] == 1
        if ones.max() > 1:
            break
        group.append(column)
        if len(group) > 1 and table.height >= ENOUGH_ROWS and ones.all():
            return group
    # With drop_first some rows have no 1, so the names must show the group.
    group = [c for c in group if underscore and table.heading(c).startswith(f"{stem}_")]
    if len(group) > 1:
        return group
    # Of a category with two values, it leaves one True/False column, such as sex_male.
    alone = group == [last] and last in table.words and _DUMMY_NAME(table.heading(last))
    return group if alone and any(len(classes(c)) == 2 for c in columns[:-1]) else []


def _candidates(
    table: Table, columns: list[int], named: list[int], classes: ClassesOf
) -> list[int]:
    """Every column that could be the label, the likeliest first."""
    first, last = columns[0], columns[-1]
    one_hot = set(_one_hot_columns(table, columns, classes))

    def could_be(column: int) -> bool:
        if column in named or len(classes(column)) > 1:
            return True
        if table.is_text(column):
            return not classes(column) and not _holds_names(table, column)
        return column == last and not table.header and _holds_whole_numbers(table, column)

    def rank(column: int) -> tuple[bool, ...]:
        heading = table.heading(column)
        hinted = column in (first, last) and heading.casefold() in _END_NAMES
        likely = column in named or hinted or _LIKELY_NAME(heading)
        return (
            bool(likely and classes(column)),
            column not in one_hot,
            len(classes(column)) == 2,
            column in named,
            table.is_text(column),
            column == last,
            column == first,
        )

    return sorted(list(filter(could_be, columns)) or columns, key=rank, reverse=True)


def _by_values(columns: list[int], texts: list[int], classes: ClassesOf, rows: int) -> int | None:
    """The first rule that fits, or None if the label is in doubt."""
    first, last = columns[0], columns[-1]
    at_first, at_last = classes(first), classes(last)
    if at_last == _SIGNS or first == last:
        return last
    if at_first == _SIGNS and len(columns) > 2 and all(_is_binary(classes(c)) for c in columns[1:]):
        return first
    if not texts and all(0 < len(classes(column)) <= 2 for column in columns[::-1]):
        return last  # A truth table.
    if at_first == _SIGNS and len(at_last) != 2 and last not in texts:
        return first
    if texts:
        return texts[0] if texts == [last] or (len(texts) == 1 and len(at_last) < 2) else None

    is_coded = at_first in ({0, 1}, _SIGNS, {1, 2})
    if len(at_last) == 2 and (len(at_first) != 2 or (at_last == {0, 1} and not is_coded)):
        return last
    if at_last and at_last < _SIGNS and (rows < ENOUGH_ROWS or len(at_first) < 2):
        return last  # A file of one class.
    if at_last and not any(len(classes(column)) > 1 for column in columns[:-1]):
        return last
    return first if len(at_first) > 1 and len(at_last) < 2 and rows >= ENOUGH_ROWS else None


def _classes(table: Table, column: int) -> Values:
    """The column's values, if they are few and could be classes. Otherwise nothing."""
    if table.is_text(column):
        values: set[float | str] = {*table.words[column].distinct}
    else:
        if len(np.unique(table.numbers[:200, column])) > MOST_CLASSES + 1:
            return frozenset()
        distinct = table.distinct_numbers(column)
        if len(distinct) > 2 and (distinct != np.rint(distinct)).any():
            return frozenset()
        values = set(distinct.tolist())
    few = len(values) <= 2 or (len(values) <= MOST_CLASSES and 2 * len(values) <= table.height)
    return frozenset(values if few else ())


def _ask_for_label(table: Table, candidates: list[int], classes: ClassesOf) -> Question:
    def described(column: int) -> str:
        if not classes(column):
            return f"{table.title(column)}: many values"
        names = Classes.of(table, column, ~table.missing_cells(column)).names
        return f"{table.title(column)}: {listed((clipped(n, 16) for n in names), len(names), 3)}"

    return Question(
        f"{table.name}: which column is the label?",
        f"It could be {listed(map(table.title, candidates), len(candidates), 4)}. "
        f"Choose with --label, as in --label {candidates[0] + 1}.",
        [Choice(described(column), {"label": str(column + 1)}) for column in candidates],
        table.preview(),
    )
