"""Finding the label's column, or asking for it. The manual lists the same rules."""

import re

import numpy as np

from perceptron_tui.data.classes import ENOUGH_ROWS, MOST_CLASSES, Classes
from perceptron_tui.data.table import Column, Table
from perceptron_tui.errors import Choice, Question
from perceptron_tui.text import listed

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
_SIGNS, _BITS = {-1, 1}, {0, 1}


def named_labels(table: Table, columns: list[int]) -> list[int]:
    """The columns named like a label. `y` counts only if no other does, and not beside an `x`."""
    names = {column: table.heading(column).casefold() for column in columns}
    has_x = any(table.heading(column).casefold() == "x" for column in range(table.width))
    return [c for c in columns if names[c] in LABEL_NAMES and names[c] != "y"] or [
        c for c in columns if names[c] == "y" and (c == columns[-1] or not has_x)
    ]


def find_label(table: Table, columns: list[int]) -> int:
    """Choose among these columns, which hold no ids. Ask if two readings remain."""
    if len(columns) == 1:
        return columns[0]
    named = named_labels(table, columns)
    likely = [c for c in columns if _LIKELY_NAME(table.heading(c)) and len(_classes(table, c)) == 2]
    if len(named) == 1 and not _name_may_mislead(table, columns, named[0], likely):
        return named[0]
    ends = [c for c in (columns[0], columns[-1]) if table.heading(c).casefold() in _OUTPUT_NAMES]
    likely = likely or [c for c in ends if _classes(table, c)]
    found = None if named else _by_values(table, columns, likely)
    one_hot = _one_hot(table, columns)
    if found is not None and (likely == [found] if likely else found not in one_hot):
        return found
    raise _ask_for_label(table, columns, named + likely, one_hot)


def _classes(table: Table, index: int) -> set[float | str]:
    """The column's values if they could be classes, and otherwise the empty set."""
    column = table.columns[index]
    if column.is_text:  # Many texts with under five rows for each are names.
        few = len(column.distinct) <= max(MOST_CLASSES, table.height // 5)
        return column.distinct if few else set()
    if len(np.unique(column.values[:200])) > 3 * MOST_CLASSES:  # This saves sorting them all.
        return set()
    # A word among numbers is a typo, which is reported later.
    numbers: set[float | str] = {value for value in column.distinct if not isinstance(value, str)}
    few = len(numbers) <= min(MOST_CLASSES, table.height / 2) and _holds_whole_numbers(column)
    return numbers if few or len(numbers) <= 2 else set()


def _holds_whole_numbers(column: Column) -> bool:
    return not column.is_text and not (np.floor(column.numbers) < column.numbers).any()


def _is_truth_table(table: Table, columns: list[int]) -> bool:
    return all(0 < len(_classes(table, column)) <= 2 for column in reversed(columns))


def _name_may_mislead(table: Table, columns: list[int], named: int, likely: list[int]) -> bool:
    """Whether the column that is named like a label could be a feature."""
    first, last = columns[0], columns[-1]
    everyday = table.heading(named).casefold() in _EVERYDAY_NAMES
    if everyday and likely:
        return True
    if named == last or (_classes(table, named) and not everyday):
        return False
    if named == first and _is_truth_table(table, columns):
        return False
    return any(len(_classes(table, column)) == 2 for column in {first, last} - {named})


def _by_values(table: Table, columns: list[int], likely: list[int]) -> int | None:
    """The column that the first fitting rule points to, if any rule fits."""
    first, *_, last = columns
    at_first, at_last = _classes(table, first), _classes(table, last)
    texts = [column for column in columns if table.columns[column].is_text]
    # A remark that is the same in every row does not compete with a column of classes.
    texts = [column for column in texts if len(_classes(table, column)) != 1] or texts
    if not texts and _is_truth_table(table, columns):
        bits_follow = len(columns) > 2 and all(_classes(table, c) <= _BITS for c in columns[1:])
        return first if at_first == _SIGNS and bits_follow else last
    if at_last == _SIGNS:
        return last
    if at_first == _SIGNS and len(at_last) != 2 and last not in texts:
        return first
    if texts:
        return _among_texts(table, columns, texts, likely)
    is_a_code = at_first in (_BITS, _SIGNS, {1, 2})  # Two other values may well be chance.
    if len(at_last) == 2 and (len(at_first) != 2 or (at_last == _BITS and not is_a_code)):
        return last
    if at_last and all(len(_classes(table, column)) < 2 for column in columns[:-1]):
        return last
    if len(at_first) > 1 and len(at_last) < 2 and table.height >= ENOUGH_ROWS:
        return None if _are_numbered_patterns(table, columns) else first
    return last if at_last in ({-1}, {1}) else None  # Such a file has only one class.


def _among_texts(
    table: Table, columns: list[int], texts: list[int], likely: list[int]
) -> int | None:
    """A column of text is the label if it is the only one, and is last or has no competitor."""
    found, last = texts[-1], columns[-1]
    at_last = _classes(table, last)
    if texts == columns and not table.has_header:
        # Answers such as yes and no come again in other columns, and classes do not.
        shared = any(at_last & _classes(table, column) for column in columns[:-1])
        return last if len(at_last) == 2 and not shared else None
    if len(texts) > 1 or not _classes(table, found):
        return None
    if found == last or (likely == [found] and len(at_last) < 2):
        return found
    if table.has_header:
        binary = (len(_classes(table, c)) == 2 for c in columns if c != found)
        unclear = table.height >= ENOUGH_ROWS and any(binary)
    else:
        unclear = found == columns[0] and not at_last and _holds_whole_numbers(table.columns[last])
    return None if unclear or len(at_last) > 1 else found


def _are_numbered_patterns(table: Table, columns: list[int]) -> bool:
    """Whether each row is seven bits or more and then a number, as for a display's digits."""
    *bits, last = columns
    are_patterns = len(bits) >= 7 and _is_truth_table(table, bits)
    return are_patterns and not _classes(table, last) and _holds_whole_numbers(table.columns[last])


def _one_hot(table: Table, columns: list[int]) -> list[int]:
    """The last columns, if they spell out one category. pandas.get_dummies puts them there."""
    group: list[int] = []
    ones = np.zeros(table.height)
    for column in reversed(columns):
        ones += table.columns[column].numbers == 1
        if _classes(table, column) not in ({0}, {1}, _BITS) or ones.max() > 1:
            break
        group.append(column)
        if len(group) > 1 and table.height >= ENOUGH_ROWS and ones.all():
            return group
    # With drop_first some rows have no 1, so the names must show the group.
    name = table.heading(columns[-1])
    group = [c for c in group if table.heading(c).startswith(name.partition("_")[0] + "_")]
    # Of a category with two values, drop_first leaves one True/False column, such as sex_male.
    alone = _DUMMY_NAME(name) and table.columns[columns[-1]].texts
    competes = alone and any(len(_classes(table, c)) == 2 for c in columns[:-1])
    return group if len(group) > 1 or competes else []


def _ask_for_label(
    table: Table, columns: list[int], named: list[int], one_hot: list[int]
) -> Question:
    """Offer every column that could be the label, with the likeliest first."""
    last, patterns = columns[-1], _are_numbered_patterns(table, columns)
    offered = [column for column in columns if column in named or len(_classes(table, column)) > 1]
    if (patterns or not table.has_header) and _holds_whole_numbers(table.columns[last]):
        offered.append(last)

    def rank(c: int) -> tuple[int, ...]:
        count, is_text = len(_classes(table, c)), table.columns[c].is_text
        by_name = bool(count and (c in named or _LIKELY_NAME(table.heading(c))))
        binary = count == 2 or (patterns and c == last)
        return by_name, c not in one_hot, binary, is_text, c == last, -c

    def choice(column: int) -> Choice:
        few = _classes(table, column)
        values = Classes.of(table.columns[column]).summary(3, 16) if few else "many values"
        return Choice(f"{table.title(column)}: {values}", {"label": str(column + 1)})

    offered = sorted(set(offered) or columns, key=rank, reverse=True)
    return Question(
        f"{table.name}: which column is the label?",
        f"It could be {listed(map(table.title, offered), len(offered), 4)}. "
        f"Choose with --label, as in --label {offered[0] + 1}.",
        [choice(column) for column in offered],
        table.preview(),
    )
