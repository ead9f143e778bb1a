"""Finding the label's column, or asking for it. docs/files.md lists the same rules."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from perceptron_tui.data.classes import (
    ENOUGH_ROWS,
    MOST_CLASSES,
    Classes,
    distinct_numbers,
    distinct_values,
)
from perceptron_tui.data.table import Column, Table
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.text import clipped, listed

# These can name a feature too, such as a passenger's class or an earlier outcome.
_EVERYDAY_NAMES = frozenset({"class", "outcome", "diagnosis", "クラス"})
LABEL_NAMES = _EVERYDAY_NAMES | {"label", "target", "y", "ラベル"}

# These are too common as features to settle the label, but they are a reason to ask.
_LIKELY_NAME = re.compile(
    r"(?i)((is|has)[_ .-]?)?(surviv(ed|al)|default(ed)?|churn(ed)?|exited|attrition|fraud|spam"
    r"|died|death|(heart[_ .-]?)?disease|malignant|admit(ted)?|approved|purchased|clicked"
    r"|converted|passed|species|variety)"
).fullmatch
_OUTPUT_NAMES = ("output", "out", "result", "desired", "t", "d", "f")
_DUMMY_NAME = re.compile(r"(?!(?i:is|has|was|will|did)_)[^_]+_.+").fullmatch
_ROWS_PER_CLASS = 5
_FEWEST_BITS = 7  # A digit on a display has seven segments.
_SIGNS, _BITS = {-1, 1}, {0, 1}

ClassesOf = Callable[[int], set[float | str]]


def find_label(table: Table, columns: list[int]) -> int:
    """Choose among these columns, which hold no ids. Ask if two readings remain."""
    for column in range(table.width):
        if table.heading(column).casefold() in LABEL_NAMES and table.columns[column].is_empty:
            raise PerceptronError(
                f"{table.name}: {table.title(column)} is empty. Fill in the labels, or name "
                "another column with --label."
            )
    classes = cache(lambda column: _few_values(table.columns[column]))
    named = named_labels(table, columns)
    if len(columns) == 1:
        return columns[0]
    if len(named) == 1 and not _name_may_mislead(table, named[0], columns, classes):
        return named[0]
    found = None if named else _by_values(table, columns, classes)
    if found is not None and not _values_may_mislead(table, found, columns, classes):
        return found
    raise _ask_for_label(table, _candidates(table, columns, named, classes), classes)


def named_labels(table: Table, columns: list[int]) -> list[int]:
    """The columns named like a label. `y` counts only if no other does, and not beside an `x`."""
    names = {column: table.heading(column).casefold() for column in columns}
    has_x = any(table.heading(column).casefold() == "x" for column in range(table.width))
    return [c for c in columns if names[c] in LABEL_NAMES and names[c] != "y"] or [
        c for c in columns if names[c] == "y" and (c == columns[-1] or not has_x)
    ]


def _by_values(table: Table, columns: list[int], classes: ClassesOf) -> int | None:
    """The column that the first fitting rule points to, if any rule fits."""
    first, *_, last = columns
    at_first, at_last = classes(first), classes(last)
    if at_last == _SIGNS:
        return last
    if at_first == _SIGNS and len(columns) > 2 and all(_is_bits(classes(c)) for c in columns[1:]):
        return first
    texts = [column for column in columns if table.columns[column].is_text]
    # A remark that is the same in every row is no rival to a column of classes.
    texts = [column for column in texts if len(classes(column)) != 1] or texts
    if not texts and _is_truth_table(columns, classes):
        return last
    if at_first == _SIGNS and len(at_last) != 2 and last not in texts:
        return first
    if texts:
        return _among_texts(table, columns, texts, classes)
    if len(at_last) == 2 and (len(at_first) != 2 or (at_last == _BITS and not _is_code(at_first))):
        return last
    if at_last and at_last < _SIGNS and (table.height < ENOUGH_ROWS or len(at_first) < 2):
        return last  # A file of one class.
    if at_last and all(len(classes(column)) < 2 for column in columns[:-1]):
        return last
    if len(at_first) > 1 and len(at_last) < 2 and table.height >= ENOUGH_ROWS:
        return None if _ends_in_pattern_numbers(table, columns, classes) else first
    return None


def _among_texts(
    table: Table, columns: list[int], texts: list[int], classes: ClassesOf
) -> int | None:
    """Text is the label if it is last and alone, or if no column of numbers could be."""
    found, last = texts[-1], columns[-1]
    if texts == columns and not table.has_header:
        # Answers such as yes and no come again in other columns, and classes do not.
        shared = any(classes(last) & classes(column) for column in columns[:-1])
        return last if len(classes(last)) == 2 and not shared else None
    names = len(table.columns[found].texts or ()) > max(
        MOST_CLASSES, table.height // _ROWS_PER_CLASS
    )
    if len(texts) > 1 or names:
        return None
    if found == last or (
        _likely_labels(table, columns, classes) == [found] and len(classes(last)) < 2
    ):
        return found
    if table.has_header:
        flags = (c for c in columns if c != found and len(classes(c)) == 2)
        rival = table.height >= ENOUGH_ROWS and any(True for _ in flags)
    else:
        rival = found == columns[0] and _holds_whole_numbers(table.columns[last])
    return None if rival or len(classes(last)) > 1 else found


def _name_may_mislead(table: Table, named: int, columns: list[int], classes: ClassesOf) -> bool:
    """Whether the column that is named like a label could be a feature."""
    first, last = columns[0], columns[-1]
    everyday = table.heading(named).casefold() in _EVERYDAY_NAMES
    if everyday and _likely_labels(table, columns, classes):
        return True
    if named == last or (classes(named) and not everyday):
        return False
    if named == first and _is_truth_table(columns, classes):
        return False
    return any(len(classes(column)) == 2 for column in {first, last} - {named})


def _values_may_mislead(table: Table, found: int, columns: list[int], classes: ClassesOf) -> bool:
    """Whether another column's name points elsewhere, or the column is part of a category."""
    if likely := _likely_labels(table, columns, classes):
        return likely != [found]
    outputs = _output_columns(table, columns, classes)
    return (bool(outputs) and found not in outputs) or found in _one_hot(table, columns, classes)


def _likely_labels(table: Table, columns: list[int], classes: ClassesOf) -> list[int]:
    return [c for c in columns if _LIKELY_NAME(table.heading(c)) and len(classes(c)) == 2]


def _output_columns(table: Table, columns: list[int], classes: ClassesOf) -> list[int]:
    """The end columns that are named as textbooks name the desired output."""
    ends = (columns[0], columns[-1])
    return [c for c in ends if table.heading(c).casefold() in _OUTPUT_NAMES and classes(c)]


def _one_hot(table: Table, columns: list[int], classes: ClassesOf) -> list[int]:
    """The last columns, if they spell out one category. pandas.get_dummies puts them there."""
    last = columns[-1]
    stem, underscore, _ = table.heading(last).partition("_")
    group: list[int] = []
    taken = np.zeros(table.height, bool)
    for column in reversed(columns):
        if not _is_bits(classes(column)):
            break
        ones = table.columns[column].numbers == 1
        if (taken & ones).any():
            break
        taken |= ones
        group.append(column)
        if len(group) > 1 and table.height >= ENOUGH_ROWS and taken.all():
            return group
    # With drop_first some rows have no 1, so the names must show the group.
    group = [c for c in group if underscore and table.heading(c).startswith(f"{stem}_")]
    if len(group) > 1:
        return group
    # Of a category with two values, drop_first leaves one True/False column, such as sex_male.
    alone = group == [last] and table.columns[last].texts and _DUMMY_NAME(table.heading(last))
    return group if alone and any(len(classes(c)) == 2 for c in columns[:-1]) else []


def _few_values(column: Column) -> set[float | str]:
    """The column's values, if they could be classes. Otherwise the empty set."""
    if len(np.unique(column.values[:200])) > 3 * MOST_CLASSES:  # Allowing for other spellings.
        return set()
    values = distinct_values(column)
    if not column.is_text:  # A word among numbers is a fault, which is reported later.
        values = {value for value in values if not isinstance(value, str)}
    whole = all(isinstance(value, str) or float(value).is_integer() for value in values)
    few = whole and len(values) <= min(MOST_CLASSES, len(column.values) / 2)
    return values if few or len(values) <= 2 else set()


def _is_bits(values: set[float | str]) -> bool:
    return bool(values) and values <= _BITS


def _is_code(values: set[float | str]) -> bool:
    return values in (_BITS, _SIGNS, {1, 2})


def _is_truth_table(columns: list[int], classes: ClassesOf) -> bool:
    return all(0 < len(classes(column)) <= 2 for column in reversed(columns))


def _ends_in_pattern_numbers(table: Table, columns: list[int], classes: ClassesOf) -> bool:
    """Whether each row is a pattern of bits and then its number, as for a display's digits."""
    *bits, last = columns
    patterns = len(bits) >= _FEWEST_BITS and _is_truth_table(bits, classes)
    return patterns and _holds_whole_numbers(table.columns[last])


def _holds_whole_numbers(column: Column) -> bool:
    distinct = distinct_numbers(column.numbers)
    return len(distinct) > 1 and bool((distinct == np.rint(distinct)).all())


def _candidates(
    table: Table, columns: list[int], named: list[int], classes: ClassesOf
) -> list[int]:
    """Every column that could be the label, with the likeliest first."""
    first, last = columns[0], columns[-1]
    one_hot = _one_hot(table, columns, classes)
    hinted = {*named, *_output_columns(table, columns, classes)}
    patterns = _ends_in_pattern_numbers(table, columns, classes)

    def could_be(place: int) -> bool:
        column = table.columns[place]
        if place in named or len(classes(place)) > 1:
            return True
        if column.is_text:
            return MOST_CLASSES < len(column.texts or ()) <= table.height // _ROWS_PER_CLASS
        return place == last and (patterns or not table.has_header) and _holds_whole_numbers(column)

    def rank(column: int) -> tuple[bool, ...]:
        return (
            bool((column in hinted or _LIKELY_NAME(table.heading(column))) and classes(column)),
            column not in one_hot,
            len(classes(column)) == 2 or (patterns and column == last),
            column in named,
            table.columns[column].is_text,
            column == last,
            column == first,
        )

    return sorted(list(filter(could_be, columns)) or columns, key=rank, reverse=True)


def _ask_for_label(table: Table, candidates: list[int], classes: ClassesOf) -> Question:
    def described(column: int) -> str:
        if not classes(column):
            return f"{table.title(column)}: many values"
        names = Classes.of(table, column, ~table.columns[column].missing).names
        return f"{table.title(column)}: {listed((clipped(n, 16) for n in names), len(names), 3)}"

    return Question(
        f"{table.name}: which column is the label?",
        f"It could be {listed(map(table.title, candidates), len(candidates), 4)}. "
        f"Choose with --label, as in --label {candidates[0] + 1}.",
        [Choice(described(column), {"label": str(column + 1)}) for column in candidates],
        table.preview(),
    )
