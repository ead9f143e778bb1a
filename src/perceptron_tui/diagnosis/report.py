"""A diagnosis in words, and as CSV the rows whose removal makes the rest separable."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import TypeVar

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.diagnosis.deciding import curved_kernel
from perceptron_tui.diagnosis.findings import Diagnosis
from perceptron_tui.diagnosis.margin import rounded_line
from perceptron_tui.explain.rows import IDENTIFYING_HEADER, identifying_cells
from perceptron_tui.text import clipped, counted, listed, plain_number, rows_text
from perceptron_tui.writing import csv_text

Item = TypeVar("Item")

_LONG_WAIT = 10_000
_LEAST_GAIN = 1.05
_MOST_GROUPS = 5
_MOST_PAIRS = 12
_MOST_COEFFICIENTS = 8


def paragraphs(found: Diagnosis, updates: int | None = None) -> Iterator[str]:
    """Yield the report's paragraphs, the most important first, since a small pane shows few.

    Each comes as soon as it is known. `updates` is how many a run has made.
    """
    yield _verdict(found)
    corner = _missing_corner(found)
    if corner:  # Then a duplicate is a typo, which explains the verdict.
        yield from _about_duplicates(found)
        yield f"If this is a truth table, the row for the inputs {corner} is missing."
    if not found.separable:
        yield from _about_the_bias(found)
        yield from _about_the_rows(found)
    elif found.no_line:
        yield from _about_the_bias(found)
    else:
        yield from _about_the_bound(found, updates)
        yield from _about_the_bias(found)
        yield _about_the_geometric_margin(found)
    if not corner:
        yield from _about_duplicates(found)


def _about_duplicates(found: Diagnosis) -> Iterator[str]:
    if found.duplicate_rows:
        groups = _first_few(found.duplicate_rows, _group, _MOST_GROUPS, "group")
        yield f"These rows are copies of each other: {groups}."


def _verdict(found: Diagnosis) -> str:
    rule = found.rule
    if found.separable is None:
        return f"Undecided: {found.reason('separable')}. The rows may or may not be separable."
    boundary = _boundary(found)
    if found.separable:
        said = f"Separable: a {boundary} gets every row right"
        if rule.update_rule.converges:
            return f"{said}, so training will converge."
        return f"{said}, but this rule may not find it."
    if rule.has_bias or rule.tie == "mistake":
        end = "help" if rule.update_rule.converges else "get them all right"
        return f"Not separable: no {boundary} gets every row right, so more training cannot {end}."
    return (
        f"Not separable: no {boundary} has every row strictly on its own side. Under --tie "
        f"{rule.tie} a run can still converge, but only with rows exactly on the line."
    )


def _boundary(found: Diagnosis) -> str:
    rule, degree = found.rule, found.dataset.preprocessor.degree
    if kernel := curved_kernel(rule):
        return f"curve of the {kernel} kernel"
    if found.dataset.is_multiclass:
        return "linear model" if rule.has_bias else "linear model without a bias"
    line = "line" if degree == 1 else f"curve of degree {degree}"
    return line if rule.has_bias or rule.threshold else f"{line} through the origin"


def _about_the_pairs(found: Diagnosis) -> str:
    pairs, reason = found.overlapping_pairs, found.reason("overlapping_pairs")
    if not pairs and reason:
        return f"No pair of classes is known to overlap: {reason}."
    if not pairs and found.separable is None:
        return "Any two of the classes are separable."
    if not pairs:
        return "Any two of the classes are separable, but not all of them together."
    named = _first_few(pairs, lambda pair: " and ".join(map(clipped, pair)), _MOST_PAIRS, "pair")
    rest = f"Other pairs may overlap too: {reason}." if reason else "Every other pair is separable."
    return f"These classes overlap: {named}. {rest}"


def _missing_corner(found: Diagnosis) -> tuple[int, ...] | None:
    """In a table of 0 and 1 with a row for each corner, a duplicate has taken one's place."""
    columns = found.dataset.columns
    width = columns.count
    if len(columns) != 2 ** min(width, 40) or columns.first_not_binary() is not None:
        return None
    present = set(map(tuple, columns.rows().tolist()))
    return next((c for c in product((0, 1), repeat=width) if c not in present), None)


def _about_the_bias(found: Diagnosis) -> Iterator[str]:
    if curved_kernel(found.rule):
        return
    if name := found.dataset.features.constant_name():
        said = f"The feature {clipped(name)} is constant, so its weight acts as a bias."
        if found.rule.has_bias:
            said += " Training adds another bias. Use --bias none to train without that one."
        yield said
    elif found.separable and found.needs_bias:
        yield "The model needs the bias: no line through the origin separates these rows."
    elif found.separable and found.needs_bias is False:
        yield "The model does not need a bias."
    elif found.separable is False and found.needs_bias:
        advice = f": use {found.remedy}" if found.remedy else ", but this rule has no bias"
        yield f"A line with a bias does separate the rows{advice}."


def _about_the_geometric_margin(found: Diagnosis) -> str:
    if found.widest_line is None:
        return f"The geometric margin is not given: {found.reason('geometric_margin')}."
    line = "any separating line" if found.rule.has_bias else "any separating line with a bias"
    said = (
        f"The geometric margin is {found.geometric_margin:.6g}. This is the largest distance that "
        f"{line} keeps from its nearest rows ({rows_text(found.support_rows)})."
    )
    if len(found.widest_line) > _MOST_COEFFICIENTS:
        return said
    bias, *weights = rounded_line(found.widest_line, found.dataset.features.largest, places=4)
    shown = ", ".join(str(plain_number(weight)) for weight in weights)
    return f"{said} The best line has b = {plain_number(bias)} and w = ({shown})."


def _about_the_bound(found: Diagnosis, updates: int | None) -> Iterator[str]:
    radius = f"The radius (the length of the longest row) is {found.radius:.6g}."
    if found.margin is None:
        yield f"Novikoff's margin and bound are not given: {found.reason('margin')}. {radius}"
        return
    kind = "counts the bias as a weight" if found.rule.has_bias else "has no bias"
    sizes = f"{radius} Novikoff's margin, which {kind}, is {found.margin:.6g}."
    if found.bound is None:
        yield f"Novikoff's bound on the updates does not apply: {found.reason('bound')}."
        yield sizes
        return
    said = f"Training needs at most {_amount(found.bound)} updates (Novikoff's bound)."
    if updates is not None:
        said += f" It has made {updates:,} so far."
    if found.bound > _LONG_WAIT:
        said += " It may be slow, because the classes are very close for the size of the values."
    yield said
    scaled = found.standardized_bound
    if scaled and int(found.bound) / max(1, int(scaled)) > _LEAST_GAIN:
        yield f"With --standardize, it needs at most {_amount(scaled)} updates."
    yield f"The bound is (radius / margin)^2. {sizes}"


def _about_the_rows(found: Diagnosis) -> Iterator[str]:
    """For rows that are not separable, or not known to be."""
    if found.overlapped:
        name, lost, size = found.overlapped
        yield (
            f"The classes overlap: to separate them, the solver had to remove {lost:,} of the "
            f"{size:,} rows of class {clipped(name)}. That is too many to blame on wrong labels. "
            "The audit can still list the labels that look wrong."
        )
    elif found.suspect_rows:
        yield _about_rows_to_remove(found)
    if found.contradicting_rows:
        describe = partial(_odd_ones_first, found.dataset)
        groups = _first_few(found.contradicting_rows, describe, _MOST_GROUPS, "group")
        yield f"These rows have the same features but different labels: {groups}."
    if found.dataset.is_multiclass:
        yield _about_the_pairs(found)
    if found.separable is None:
        return
    yield _about_rows_that_cannot_all_be_right(found)
    if not (found.overlapped or found.suspect_rows):
        why = found.reason("suspect_rows") or "the solver found none"
        yield f"No rows are suggested for removal: {why}."
    elif not found.needs_bias and found.remedy:
        yield f"A curve separates the classes: a run with {found.remedy} converges."


def _about_rows_that_cannot_all_be_right(found: Diagnosis) -> str:
    rows = rows_text(found.conflict_rows, 40).capitalize()
    if len(found.conflict_rows) == 1:
        return f"{rows} is at the origin, so it always scores 0."
    if len(found.conflict_rows) == 2:
        return f"{rows} cannot both be classified correctly."
    said = f"{rows} cannot all be classified correctly."
    if found.dataset.is_multiclass and not found.overlapping_pairs:
        return said
    return f"{said} Any smaller part of this group can be."


def _about_rows_to_remove(found: Diagnosis) -> str:
    rows = found.suspect_rows
    said = f"Without {rows_text(rows, 40)}, the other rows are separable."
    if others := [row for row in found.lone_rows if row not in rows]:
        which = f"any one of {rows_text(others)}" if len(others) > 1 else rows_text(others)
        said += f" Removing {which} instead also works."
    return f"{said} This does not prove that any label is wrong."


def _amount(number: float) -> str:
    """An upper bound on a count loses nothing by being rounded down."""
    return f"{number:.3g}" if number >= 1e12 else f"{int(number):,}"


def _first_few(items: list[Item], describe: Callable[[Item], str], most: int, noun: str) -> str:
    texts = [describe(item) for item in items[:most]]
    if len(items) > most:
        texts.append(f"and {counted(len(items) - most, f'more {noun}')}")
    return "; ".join(texts)


def _group(rows: list[int]) -> str:
    return f"rows {rows[0]} and {rows[1]}" if len(rows) == 2 else rows_text(rows, 4)


def _odd_ones_first(dataset: Dataset, rows: list[int]) -> str:
    if len(rows) == 2:
        return _group(rows)
    indices = dataset.rows.searchsorted(rows)
    codes = dataset.codes[indices]
    by_class = {code: dataset.rows[indices[codes == code]].tolist() for code in set(codes.tolist())}
    *odd, usual = sorted(by_class, key=lambda code: (len(by_class[code]), -code))
    few = (f"class {clipped(dataset.classes[code])} in {rows_text(by_class[code])}" for code in odd)
    return (
        f"{listed(few, len(odd))}, "
        f"but class {clipped(dataset.classes[usual])} in {_group(by_class[usual])}"
    )


def suspects_as_csv(found: Diagnosis) -> str:
    data = found.dataset
    rows = (identifying_cells(data, data.index_of(row)) for row in found.suspect_rows)
    return csv_text([IDENTIFYING_HEADER, *rows])
