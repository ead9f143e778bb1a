"""Which rows can be used, given their missing values and faulty cells."""

from collections.abc import Sequence

import numpy as np

from perceptron_tui.data.cells import WHICH_MARK, is_number, unit_of
from perceptron_tui.data.classes import distinct_values
from perceptron_tui.data.features import Floats, Mask
from perceptron_tui.data.limits import MAX_FEATURES, MAX_VALUE, check_shape
from perceptron_tui.data.roles import Roles
from perceptron_tui.data.table import MatrixColumns, Table
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.text import clipped, counted, listed, rows_text


def rows_to_use(table: Table, roles: Roles, missing: str) -> Mask:
    """The rows to train on. `missing` is the option of that name."""
    usable = usable_rows(table, roles.numbers, roles.label, fill=missing == "fill")
    if missing == "ask" and _too_many(~usable):
        if len(roles.features) <= MAX_FEATURES:
            raise _ask_about_missing(table, roles, usable)
        raise PerceptronError(
            f"{table.name}: {np.count_nonzero(~usable):,} of {table.height:,} rows have a missing "
            "value. Fill them in, or give --missing skip."
        )
    if not usable.any():
        raise PerceptronError(
            f"{table.name}: every row has a missing value. Choose other --features."
        )
    return usable


def usable_rows(
    table: Table, number_columns: Sequence[int], label: int | None, fill: bool = False
) -> Mask:
    """The rows that have a label and, unless they are to be filled, all of these numbers.

    A word among the numbers is an error.
    """
    texts = [] if _is_matrix(table, number_columns) else _held_as_text(table, number_columns)
    checked = [*texts, label] if label is not None and _has_stray_words(table, label) else texts
    faults = [(int(words.argmax()), c) for c in checked if (words := table.columns[c].words).any()]
    if faults:
        raise _not_a_number(table, *min(faults))
    for column in texts:
        _check_units(table, column)
    usable = ~table.incomplete(number_columns)
    if fill and not usable.all():
        check_shape(table.name, table.height, len(number_columns))  # Filling writes out the zeros.
        usable[:] = True
    if label is not None:
        usable &= ~table.columns[label].missing
        check_sizes(table, [label])
    return usable


def unused_parts(table: Table, roles: Roles, usable: Mask) -> list[str]:
    """Notices of the columns that were left out, the rows skipped and the values filled in."""
    notices = []
    unasked = {c: why for c, why in roles.left_out.items() if why != "not chosen"}
    if unasked:
        columns = (f"{table.title(column)} as {why}" for column, why in unasked.items())
        notices.append(f"Left out {listed(columns, len(unasked), 12)}.")
    if rows := (np.flatnonzero(~usable) + 1).tolist():
        notices.append(
            f"Skipped {counted(len(rows), 'row')} with a missing value ({rows_text(rows, 5)})."
        )
    if (table.incomplete(roles.numbers) & usable).any():
        counts = _count_missing(table, roles.numbers, usable)
        total = counted(sum(counts.values()), "missing value")
        where = listed(map(table.title, counts), len(counts))
        notices.append(f"Filled {total} with the median, in {where}.")
    return notices


def check_sizes(table: Table, columns: Sequence[int]) -> None:
    """Refuse a number that is too large to train on, and name its cell."""
    if _is_matrix(table, columns):
        matrix = table.numbers(columns)
        if not _too_large(matrix if isinstance(matrix, np.ndarray) else matrix.data):
            return
        columns = [columns[(abs(matrix) > MAX_VALUE).nonzero()[1][0]]]
    for place in columns:
        column = table.columns[place]
        if column.texts is None and column.values.dtype.kind != "f":
            continue
        if _too_large(column.numbers):
            index = int(np.argmax(np.abs(column.numbers) > MAX_VALUE))
            value = column.numbers[index]
            raise PerceptronError(
                f"{table.place(index, place)}: {'infinity' if np.isinf(value) else f'{value:g}'} "
                f"is too large to train on; the limit is {MAX_VALUE:g}. Scale the column, or "
                "write ? to skip the row."
            )


def _too_large(numbers: Floats) -> bool:
    """fmax and fmin pass over missing values."""
    highest = np.fmax.reduce(numbers, axis=None, initial=0)
    return bool(highest > MAX_VALUE or np.fmin.reduce(numbers, axis=None, initial=0) < -MAX_VALUE)


def _too_many(skipped: Mask) -> bool:
    """Whether over a fifth of the rows would be lost, which is not done without asking."""
    return bool(5 * np.count_nonzero(skipped) > len(skipped))


def _is_matrix(table: Table, columns: Sequence[int]) -> bool:
    """Whether the columns all lie in one matrix of numbers, and so can be checked at once."""
    return isinstance(table.columns, MatrixColumns) and table.columns.label not in columns


def _held_as_text(table: Table, columns: Sequence[int]) -> list[int]:
    return [column for column in columns if table.columns[column].texts is not None]


def _has_stray_words(table: Table, label: int) -> bool:
    """With two values, such as 1 and "other", a label may well mix a number and a word."""
    column = table.columns[label]
    if column.texts is None or column.declared or column.is_text:
        return False
    return len(distinct_values(column)) > 2


def _count_missing(table: Table, columns: Sequence[int], rows: Mask | slice) -> dict[int, int]:
    counts = {c: int(np.count_nonzero(table.columns[c].missing[rows])) for c in columns}
    return {column: count for column, count in counts.items() if count}


def _not_a_number(table: Table, index: int, column: int) -> PerceptronError:
    cell = table.cell(index, column)
    start = f"{table.place(index, column)}: '{clipped(cell)}'"
    if is_number(cell):
        return PerceptronError(f"{start} {WHICH_MARK}")
    if table.columns[column].is_text:
        way_out = "Name the column in --categories or --words, or leave it out"
    else:
        way_out = "Correct it, write ? if it is missing, or leave the column out"
    return PerceptronError(f"{start} is not a number. {way_out} with --features.")


def _check_units(table: Table, place: int) -> None:
    """$5 cannot be compared with €5, and 0.2 beside 20% may or may not be the same amount."""
    column = table.columns[place]
    units_of_texts = [unit_of(text) for text in column.texts or ()]
    if not any(units_of_texts):
        return
    units = np.array([*units_of_texts, ""])[column.values]
    first = int(np.argmax(units != ""))
    other = (units != units[first]) & (units != "")
    if units[first] == "%":
        other |= (units == "") & (column.numbers != 0) & (np.abs(column.numbers) <= 1)
    if other.any():
        index = int(other.argmax())
        raise PerceptronError(
            f"{table.place(index, place)}: '{column.cell(index)}' is not in the unit of "
            f"'{column.cell(first)}'. Write the whole column in one unit."
        )


def _ask_about_missing(table: Table, roles: Roles, usable: Mask) -> Question:
    columns = [*roles.numbers, roles.label]
    counts = _count_missing(table, columns, slice(None))
    incomplete = sorted(counts, key=lambda column: -counts[column])
    lost = int(np.count_nonzero(~usable))

    # Keep the fullest columns for as long as they lose no more than a fifth.
    dropped, gone = [], table.columns[roles.label].missing
    for column in reversed([column for column in incomplete if column != roles.label]):
        with_it = gone | table.columns[column].missing
        if _too_many(with_it):
            dropped.append(column)
        else:
            gone = with_it
    kept = sorted(set(roles.features).difference(dropped))
    choices = []
    if dropped and kept:
        text = (
            f"Leave out {listed(map(table.title, sorted(dropped)), len(dropped), 3)}, and keep "
            f"{counted(int(np.count_nonzero(~gone)), 'row')}"
        )
        choices.append(Choice(text, {"features": ",".join(str(c + 1) for c in kept)}))
    choices.append(
        Choice(f"Skip those rows, and keep {table.height - lost:,}", {"missing": "skip"})
    )
    if incomplete != [roles.label]:
        choices.append(
            Choice("Fill each missing value with its column's median", {"missing": "fill"})
        )
    where = listed((f"{table.title(c)} lacks {counts[c]:,}" for c in incomplete), len(incomplete))
    return Question(
        f"{table.name}: {lost:,} of {counted(table.height, 'row')} have a missing value: {where}.",
        "Leave columns out by naming the others in --features, or give --missing skip or "
        "--missing fill.",
        choices,
        table.preview(),
    )
