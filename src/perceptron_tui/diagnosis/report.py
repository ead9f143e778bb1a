"""A diagnosis in words, and as CSV the rows whose removal makes the rest separable."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.diagnosis.deciding import curved_kernel
from perceptron_tui.diagnosis.findings import Diagnosis
from perceptron_tui.diagnosis.margin import rounded_line
from perceptron_tui.explain.rows import IDENTIFYING_HEADER, identifying_cells
from perceptron_tui.text import clipped, counted, listed, plain_number, rows_text
from perceptron_tui.writing import csv_text

_LONG_WAIT = 10_000
_LEAST_GAIN = 1.05
_MOST_COEFFICIENTS = 8


def paragraphs(found: Diagnosis, updates: int | None = None) -> Iterator[str]:
    """Yield the report's paragraphs, the most important first, since a small pane shows few.

    Each comes as soon as it is known. `updates` is how many a run has made.
    """
    yield _verdict(found)
    if corner := _missing_corner(found):  # Then a copy is a typo, which explains the verdict.
        yield from _about_copies(found)
        yield f"If this is a truth table, the row for the inputs {corner} is missing."
    if found.separable and found.has_one_line:
        yield from _about_the_bound(found, updates)
    yield from _about_the_bias(found)
    if not found.separable:
        yield from _about_the_rows(found)
    elif found.has_one_line:
        yield _about_the_geometric_margin(found)
    if not corner:
        yield from _about_copies(found)


def _verdict(found: Diagnosis) -> str:
    rule, degree = found.rule, found.dataset.preprocessor.degree
    if found.separable is None:
        return f"Undecided: {found.reason('separable')}. The rows may or may not be separable."
    boundary = "line" if degree == 1 else f"curve of degree {degree}"
    if kernel := curved_kernel(rule):
        boundary = f"curve of the {kernel} kernel"
    elif found.dataset.is_multiclass:
        boundary = "linear model" if rule.has_bias else "linear model without a bias"
    elif not (rule.has_bias or rule.threshold):
        boundary += " through the origin"
    converges = rule.update_rule.converges
    if found.separable:
        end = "so training converges" if converges else "but this rule may not find it"
        return f"Separable: a {boundary} gets every row right, {end}."
    if rule.has_bias or rule.tie == "mistake":
        end = "help" if converges else "get them all right"
        return f"Not separable: no {boundary} gets every row right, so more training cannot {end}."
    return (
        f"Not separable: no {boundary} has every row strictly on its own side. With --tie "
        f"{rule.tie}, a row exactly on the boundary is predicted {rule.tie}. So a run can still "
        "converge, but only with some rows on the boundary."
    )


def _missing_corner(found: Diagnosis) -> tuple[int, ...] | None:
    """In a table of 0 and 1 with a row for each corner, a copy has taken one's place."""
    columns = found.dataset.columns
    if len(columns) != 2 ** min(columns.count, 40) or columns.first_not_binary() is not None:
        return None
    present = set(map(tuple, columns.rows().tolist()))
    return next((c for c in product((0, 1), repeat=columns.count) if c not in present), None)


def _about_copies(found: Diagnosis) -> Iterator[str]:
    if groups := found.duplicate_rows:
        named = _first_few(map(_group, groups), len(groups))
        yield f"These rows are copies of each other: {named}."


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
        yield "A line through the origin separates the rows too, so the model does not need a bias."
    elif found.needs_bias:
        advice = f": use {found.remedy}" if found.remedy else ", but this rule has no bias"
        yield f"A line with a bias does separate the rows{advice}."


def _about_the_geometric_margin(found: Diagnosis) -> str:
    if (widest := found.widest_line) is None:
        return f"The geometric margin is not given: {found.reason('geometric_margin')}."
    line = "any separating line" if found.rule.has_bias else "any separating line with a bias"
    said = (
        f"The geometric margin is {found.geometric_margin:.6g}. This is the largest distance that "
        f"{line} keeps from its nearest rows ({rows_text(found.support_rows)})."
    )
    if len(widest) > _MOST_COEFFICIENTS:
        return said
    bias, *weights = map(plain_number, rounded_line(widest, found.dataset.features.largest, 4))
    return f"{said} The best line has b = {bias} and w = ({', '.join(map(str, weights))})."


def _about_the_bound(found: Diagnosis, updates: int | None) -> Iterator[str]:
    sizes = f"The radius (the length of the longest row) is {found.radius:.6g}."
    if found.margin is None:
        yield f"Novikoff's margin and bound are not given: {found.reason('margin')}. {sizes}"
        return
    kind = "counts the bias as a weight" if found.rule.has_bias else "has no bias"
    sizes += f" Novikoff's margin, which {kind}, is {found.margin:.6g}."
    if found.bound is None:
        yield f"Novikoff's limit on the updates does not apply: {found.reason('bound')}. {sizes}"
        return
    said = f"Training needs at most {_amount(found.bound)} updates."
    if updates is not None:
        said += f" This run has made {updates:,}."
    if found.bound > _LONG_WAIT:
        said += " The limit is high because the classes are very close for the size of the values."
    yield said
    scaled = found.standardized_bound
    if scaled and int(found.bound) / max(1, int(scaled)) > _LEAST_GAIN:
        yield f"With --standardize, it needs at most {_amount(scaled)} updates."
    yield (
        "This limit is Novikoff's bound. He proved that on separable rows, in any order, the "
        f"perceptron makes at most (radius / margin)^2 updates. {sizes}"
    )


def _about_the_rows(found: Diagnosis) -> Iterator[str]:
    """For rows that are not separable, or not known to be."""
    if found.overlapped:
        name, lost, size = found.overlapped
        yield (
            f"The classes overlap: to separate them, the solver had to remove {lost:,} of the "
            f"{size:,} rows of class {clipped(name)}. That is too many to blame on wrong labels. "
            "The audit can still list the labels that look wrong."
        )
    elif removed := found.suspect_rows:
        said = f"Without {rows_text(removed, 40)}, the other rows are separable."
        if others := [row for row in found.lone_rows if row not in removed]:
            which = f"any one of {rows_text(others)}" if len(others) > 1 else rows_text(others)
            said += f" Removing {which} instead also works."
        yield f"{said} This does not prove that any label is wrong."
    if groups := found.contradicting_rows:
        named = _first_few((_odd_ones_first(found.dataset, rows) for rows in groups), len(groups))
        yield f"These rows have the same features but different labels: {named}."
    if found.dataset.is_multiclass:
        yield _about_the_pairs(found)
    if found.separable is None:
        return
    yield _about_the_conflict(found)
    if not (found.overlapped or found.suspect_rows):
        why = found.reason("suspect_rows") or "the solver found none"
        yield f"No rows are suggested for removal: {why}."
    elif not found.needs_bias and found.remedy:
        yield f"A curve separates the classes: a run with {found.remedy} converges."


def _about_the_pairs(found: Diagnosis) -> str:
    pairs, reason = found.overlapping_pairs, found.reason("overlapping_pairs")
    if not pairs and reason:
        return f"No pair of classes is known to overlap: {reason}."
    if not pairs:
        together = "" if found.separable is None else ", but not all of them together"
        return f"Any two of the classes are separable{together}."
    named = _first_few((" and ".join(map(clipped, pair)) for pair in pairs), len(pairs), 12, "pair")
    rest = f"Other pairs may overlap too: {reason}." if reason else "Every other pair is separable."
    return f"These classes overlap: {named}. {rest}"


def _about_the_conflict(found: Diagnosis) -> str:
    rows = rows_text(found.conflict_rows, 40).capitalize()
    if len(found.conflict_rows) == 1:
        return f"{rows} is at the origin, so it always scores 0."
    if len(found.conflict_rows) == 2:
        return f"{rows} cannot both be classified correctly."
    said = f"{rows} cannot all be classified correctly."
    return f"{said} Any smaller part of this group can be." if found.overlapping_pairs else said


def _amount(number: float) -> str:
    """An upper bound on a count loses nothing by being rounded down."""
    return f"{number:.3g}" if number >= 1e12 else f"{int(number):,}"


def _first_few(texts: Iterable[str], total: int, most: int = 5, noun: str = "group") -> str:
    shown = "; ".join(islice(texts, most))
    return f"{shown}; and {counted(total - most, f'more {noun}')}" if total > most else shown


def _group(rows: list[int]) -> str:
    return f"rows {rows[0]} and {rows[1]}" if len(rows) == 2 else rows_text(rows, 4)


def _odd_ones_first(dataset: Dataset, rows: list[int]) -> str:
    """Describe identical rows, starting with those whose label is the rarest among them."""
    if len(rows) == 2:
        return _group(rows)
    by_class: dict[str, list[int]] = {}
    for row, code in zip(rows, dataset.codes[dataset.rows.searchsorted(rows)], strict=True):
        by_class.setdefault(dataset.classes[code], []).append(row)
    *odd, usual = sorted(by_class, key=lambda name: len(by_class[name]))
    few = (f"class {clipped(name)} in {rows_text(by_class[name])}" for name in odd)
    return f"{listed(few, len(odd))}, but class {clipped(usual)} in {_group(by_class[usual])}"


def suspects_as_csv(found: Diagnosis) -> str:
    data = found.dataset
    rows = (identifying_cells(data, data.index_of(row)) for row in found.suspect_rows)
    return csv_text([IDENTIFYING_HEADER, *rows])
