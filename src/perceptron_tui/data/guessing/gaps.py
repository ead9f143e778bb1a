"""Which rows can be used, given their gaps and faulty cells."""

from collections.abc import Sequence

import numpy as np

from perceptron_tui.data.encoding.columns import check_sizes
from perceptron_tui.data.errors import Choice, PerceptronError, Question
from perceptron_tui.data.features import Mask
from perceptron_tui.data.guessing.roles import Roles
from perceptron_tui.data.parsing.cells import WHICH_MARK, is_number, unit_of
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, counted, listed, rows_text


def too_many(skipped: Mask) -> bool:
    """Whether more rows would be lost than may be without asking: a fifth."""
    return bool(5 * np.count_nonzero(skipped) > len(skipped))


def rows_to_use(table: Table, roles: Roles, missing: str) -> Mask:
    """`missing` is the option of that name."""
    usable = usable_rows(table, roles.numbers, roles.label, fill=missing == "fill")
    if missing == "ask" and too_many(~usable):
        raise _ask_about_gaps(table, roles, usable)
    if not usable.any():
        raise PerceptronError(
            f"{table.name}: every row has a missing value. Choose other --features."
        )
    return usable


def unused_parts(table: Table, roles: Roles, usable: Mask) -> list[str]:
    """Notices of the columns that were left out, the rows skipped and the gaps filled."""
    notices = []
    unasked = {c: why for c, why in roles.left_out.items() if why != "not chosen"}
    if unasked:
        columns = (f"{table.title(column)} as {why}" for column, why in unasked.items())
        notices.append(f"Left out {listed(columns, len(unasked), 12)}.")
    if rows := (np.flatnonzero(~usable) + 1).tolist():
        notices.append(
            f"Skipped {counted(len(rows), 'row')} with a missing value ({rows_text(rows, 5)})."
        )
    gaps = {c: table.missing_cells(c)[usable].sum() for c in roles.numbers if table.unconverted[c]}
    if filled := [table.title(column) for column, count in gaps.items() if count]:
        total = counted(int(sum(gaps.values())), "gap")
        notices.append(f"Filled {total} with the median, in {listed(filled, len(filled))}.")
    return notices


def usable_rows(
    table: Table, features: Sequence[int], label: int | None, fill: bool = False
) -> Mask:
    """The rows with no gap that stays in these columns. A word among the numbers is an error."""
    numeric = [*features] if label is None or table.is_text(label) else [*features, label]
    faults = [
        (int(cells.argmax()), column)
        for column in numeric
        if column in table.words
        and (cells := table.text_cells(column)).any()
        # With two values, as in 1 and "other", a label may well mix a number and a word.
        and not (column == label and _two_values(table, column))
    ]
    if faults:
        index, column = min(faults)
        raise _not_a_number(table, index, column)
    for column in table.words.keys() & set(features):
        _check_units(table, column)
    needed = [] if fill else [*features]
    if label is not None:
        needed.append(label)
    usable = np.ones(table.height, bool)
    for column in needed:
        if table.unconverted[column]:
            usable &= ~table.missing_cells(column)
    if label is not None:
        check_sizes(table, [label], np.arange(table.height), table.numbers[:, label : label + 1])
    return usable


def _not_a_number(table: Table, index: int, column: int) -> PerceptronError:
    cell = table.cell(index, column)
    start = f"{table.place(index, column)}: '{clipped(cell)}'"
    if is_number(cell):
        return PerceptronError(f"{start} {WHICH_MARK}")
    if table.is_text(column):
        way_out = "Name the column in --categories or --words, or leave it out"
    else:
        way_out = "Correct it, write ? if it is missing, or leave the column out"
    return PerceptronError(f"{start} is not a number. {way_out} with --features.")


def _check_units(table: Table, column: int) -> None:
    """$5 cannot be set beside €5, and 0.2 beside 20% may or may not be the same."""
    words = table.words[column]
    units = np.array([*map(unit_of, words.texts), ""])[words.codes]
    if not len(marked := np.flatnonzero(units != "")):
        return
    unit, sizes = units[marked[0]], np.abs(table.numbers[:, column])
    other = (units != unit) & (units != "")
    if unit == "%":
        other |= (units == "") & (sizes > 0) & (sizes <= 1)
    if other.any():
        index = int(other.argmax())
        raise PerceptronError(
            f"{table.place(index, column)}: '{table.cell(index, column)}' is not in the unit of "
            f"'{table.cell(marked[0], column)}'. Write the whole column in one unit."
        )


def _two_values(table: Table, column: int) -> bool:
    return len(table.distinct_numbers(column)) + len(table.words[column].distinct) <= 2


def _ask_about_gaps(table: Table, roles: Roles, usable: Mask) -> Question:
    columns = [*roles.numbers, roles.label]
    gaps = {c: int(table.missing_cells(c).sum()) for c in columns if table.unconverted[c]}
    gappy = sorted((column for column in gaps if gaps[column]), key=lambda c: -gaps[c])
    lost = int(np.count_nonzero(~usable))

    # Keep the least gappy columns for as long as they lose no more than a fifth.
    dropped, gone = [], table.missing_cells(roles.label)
    for column in reversed([column for column in gappy if column != roles.label]):
        with_it = gone | table.missing_cells(column)
        if too_many(with_it):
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
    if gappy != [roles.label]:
        choices.append(Choice("Fill each gap with its column's median", {"missing": "fill"}))
    where = listed((f"{table.title(c)} lacks {gaps[c]:,}" for c in gappy), len(gappy))
    return Question(
        f"{table.name}: {lost:,} of {counted(table.height, 'row')} have a missing value: {where}.",
        "Leave columns out by naming the others in --features, or give --missing skip or "
        "--missing fill.",
        choices,
        table.preview(),
    )
