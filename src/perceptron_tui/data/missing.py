"""Which rows can be used, given their missing values and faulty cells."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from perceptron_tui.data.cells import WHICH_MARK, is_number, unit_of
from perceptron_tui.data.features import Mask
from perceptron_tui.data.limits import MAX_FEATURES, check_shape
from perceptron_tui.data.roles import Roles
from perceptron_tui.data.table import Table
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.text import clipped, counted, listed, rows_text


def rows_to_use(table: Table, roles: Roles, missing: str) -> Mask:
    """The rows to train on. `missing` is the option of that name."""
    usable = usable_rows(table, roles.numbers, fill=missing == "fill")
    labels = table.columns[roles.label]
    # With only two values, such as 1 and "other", a label may well mix a number and a word.
    if labels.texts and not (labels.declared or labels.is_text) and len(labels.distinct) > 2:
        _check_numbers(table, roles.label)
    table.check_size(roles.label)
    usable &= ~labels.missing
    if missing == "ask" and _too_many(~usable):
        raise _ask_about_missing(table, roles, usable)
    if not usable.any():
        raise PerceptronError(
            f"{table.name}: every row has a missing value. Choose other --features."
        )
    return usable


def usable_rows(table: Table, columns: Sequence[int], fill: bool = False) -> Mask:
    """The rows that have a number in each of these columns, or can be given one by filling."""
    for column in () if table.in_matrix(columns) else columns:
        _check_numbers(table, column)
    usable = ~table.incomplete(columns)
    if fill and not usable.all():
        check_shape(table.name, table.height, len(columns))  # Filling writes out the zeros.
        usable[:] = True
    return usable


def unused_parts(table: Table, roles: Roles, usable: Mask) -> list[str]:
    """Notices of the columns that were left out, the rows skipped and the values filled in."""
    notices = []
    if unasked := {c: why for c, why in roles.left_out.items() if why != "not chosen"}:
        columns = (f"{table.title(column)} as {why}" for column, why in unasked.items())
        notices.append(f"Left out {listed(columns, len(unasked), 12)}.")
    if rows := (np.flatnonzero(~usable) + 1).tolist():
        count = counted(len(rows), "row")
        notices.append(f"Skipped {count} with a missing value ({rows_text(rows, 5)}).")
    if (table.incomplete(roles.numbers) & usable).any():
        counts = _count_missing(table, roles.numbers, usable)
        total = counted(sum(counts.values()), "missing value")
        where = listed(map(table.title, counts), len(counts))
        notices.append(f"Filled {total} with the median, in {where}.")
    return notices


def _too_many(skipped: Mask) -> bool:
    """Whether over a fifth of the rows would be lost, which is not done without asking."""
    return bool(5 * np.count_nonzero(skipped) > len(skipped))


def _count_missing(table: Table, columns: Sequence[int], rows: Mask | slice) -> dict[int, int]:
    """How many values each incomplete column lacks in these rows, with the worst first."""
    counts = Counter({c: int(table.columns[c].missing[rows].sum()) for c in columns})
    return {column: count for column, count in counts.most_common() if count}


def _check_numbers(table: Table, index: int) -> None:
    """Refuse a word, or a second unit, in a column of numbers."""
    column = table.columns[index]
    if column.words.any():
        row = int(column.words.argmax())
        if is_number(cell := column.cell(row)):
            fault = WHICH_MARK
        elif column.is_text:
            fault = "is not a number. Name the column in --categories or --words, or leave it out."
        else:
            fault = (
                "is not a number. Correct it, write ? if it is missing, or leave the column out "
                "with --features."
            )
        raise PerceptronError(f"{table.place(row, index)}: '{clipped(cell)}' {fault}")
    units_of_texts = [unit_of(text) for text in column.texts or ()]
    if not any(units_of_texts):
        return
    units = np.array([*units_of_texts, ""])[column.values]
    first = int(np.argmax(units != ""))
    other = (units != units[first]) & (units != "")
    if units[first] == "%":  # 0.2 beside 20% may or may not be the same amount.
        other |= (units == "") & (column.numbers != 0) & (np.abs(column.numbers) <= 1)
    if other.any():
        row = int(other.argmax())
        raise PerceptronError(
            f"{table.place(row, index)}: '{column.cell(row)}' is not in the unit of "
            f"'{column.cell(first)}'. Write the whole column in one unit."
        )


def _ask_about_missing(table: Table, roles: Roles, usable: Mask) -> PerceptronError:
    lost = int(np.count_nonzero(~usable))
    problem = f"{table.name}: {lost:,} of {counted(table.height, 'row')} have a missing value"
    if len(roles.features) > MAX_FEATURES:
        return PerceptronError(f"{problem}. Fill them in, or give --missing skip.")
    counts = _count_missing(table, [*roles.numbers, roles.label], slice(None))
    choices = [Choice(f"Skip those rows, and keep {table.height - lost:,}", {"missing": "skip"})]
    if list(counts) != [roles.label]:
        choices.append(Choice("Fill in each column's median", {"missing": "fill"}))
    worst = [c for c in roles.numbers if _too_many(table.columns[c].missing)]
    if worst and (kept := [str(c + 1) for c in roles.features if c not in worst]):
        text = f"Leave out {listed(map(table.title, worst), len(worst), 3)}"
        choices.insert(0, Choice(text, {"features": ",".join(kept)}))
    where = listed((f"{table.title(c)} lacks {counts[c]:,}" for c in counts), len(counts))
    way_out = "Choose other columns with --features, or give --missing skip or --missing fill."
    return Question(f"{problem}: {where}.", way_out, choices, table.preview())
