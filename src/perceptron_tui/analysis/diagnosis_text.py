"""A diagnosis in words, and its suspects as CSV."""

from collections.abc import Iterator
from itertools import product

from perceptron_tui.analysis.diagnosis import Diagnosis
from perceptron_tui.data.text import counted, rows_text
from perceptron_tui.data.writing import csv_text, inert

_LONG_WAIT = 1_000_000


def paragraphs(found: Diagnosis, updates: int | None = None) -> Iterator[str]:
    """Each comes as soon as it is known. `updates` is how many a run has made."""
    yield _verdict(found)
    if found.contradicting_rows:
        yield f"Identical but with opposite labels: {_groups(found.contradicting_rows)}."
    if found.duplicate_rows:
        yield f"Duplicates: {_groups(found.duplicate_rows)}."
    if corner := _missing_corner(found):
        yield f"As a truth table it is incomplete: {corner} is missing."
    if found.separable:
        yield from _about_the_bound(found, updates)
    elif found.separable is False:
        yield from _about_the_rows(found)


def _verdict(found: Diagnosis) -> str:
    rule, degree = found.rule, found.dataset.transform.degree
    line = "line" if degree == 1 else f"curve of degree {degree}"
    line += "" if rule.has_bias or rule.threshold else " through the origin"
    if found.separable is None:
        return f"Undecided: {found.reasons['separable']}. The rows may or may not be separable."
    if found.separable:
        return f"Separable: a {line} gets every row right, so training converges in the end."
    if rule.has_bias or rule.tie == "mistake":
        return f"Not separable: no {line} gets every row right, so more training cannot help."
    return (
        f"Not separable: no {line} has every row strictly on its own side. Under --tie "
        f"{rule.tie} a run can still converge, but only with rows exactly on the line."
    )


def _missing_corner(found: Diagnosis) -> tuple[int, ...] | None:
    """In a table of 0 and 1 with a row for each corner, a duplicate has taken one's place."""
    values = found.dataset.columns.values
    width = values.shape[1]
    if len(values) != 2 ** min(width, 40) or not ((values == 0) | (values == 1)).all():
        return None
    present = set(map(tuple, values.tolist()))
    return next((c for c in product((0, 1), repeat=width) if c not in present), None)


def _about_the_bound(found: Diagnosis, updates: int | None) -> Iterator[str]:
    if found.needs_bias:
        yield "It needs the bias: no line through the origin separates these rows."
    elif found.needs_bias is False:
        yield "It does not need a bias."
    if found.margin is None:
        yield f"Radius {found.radius:.6g}. No margin or bound: {found.reasons['margin']}."
        return
    yield f"Radius {found.radius:.6g}, largest margin {found.margin:.6g}."
    if found.bound is None:
        yield f"No bound on the updates: {found.reasons['bound']}."
        return
    so_far = "" if updates is None else f", and {updates:,} made so far"
    yield f"Novikoff's bound, (radius / margin)^2: at most {_amount(found.bound)} updates{so_far}."
    if found.bound > _LONG_WAIT:
        yield "The margin is tiny beside the radius, so converging can take very long."
    if scaled := found.standardized_bound:
        gain = int(found.bound) / max(1, int(scaled))
        times = _amount(gain) if gain >= 10 else f"{gain:.1f}"
        change = f"{times} times smaller" if gain > 1.05 else "no gain"
        yield f"With --standardize the bound would be {_amount(scaled)}: {change}."


def _about_the_rows(found: Diagnosis) -> Iterator[str]:
    if found.needs_bias:
        yield "A line with a bias does separate them: use --bias one."
    conflict, suspects = rows_text(found.conflict_rows, 40), found.suspect_rows
    if len(found.conflict_rows) == 1:
        yield f"Conflict: {conflict} is at the origin, and always scores 0."
    else:
        yield (
            f"Conflict: {conflict} cannot all be right together, though without any one of them "
            "the others can."
        )
    if not suspects:
        yield f"No suspects: {found.reasons.get('suspect_rows', 'the solver found none')}."
        return
    more = ", and none of them can be put back" if len(suspects) > 1 else ""
    if others := [row for row in found.lone_rows if row not in suspects]:
        more = (
            f". So are they without {'any one of ' * (len(others) > 1)}{rows_text(others)} instead"
        )
    yield (
        f"{counted(len(suspects), 'suspect')}: without {rows_text(suspects, 40)} the rest are "
        f"separable{more}. This is one such set, not proof of a wrong label."
    )
    if found.dataset.transform.degree == 1 and not found.needs_bias:
        yield "If the classes meet in a curve, try --degree 2."


def _amount(number: float) -> str:
    """An upper bound on a count loses nothing by being rounded down."""
    return f"{number:.3g}" if number >= 1e12 else f"{int(number):,}"


def _groups(groups: list[list[int]]) -> str:
    texts = [f"rows {g[0]} and {g[1]}" if len(g) == 2 else rows_text(g, 4) for g in groups[:5]]
    return "; ".join(texts + [f"and {len(groups) - 5:,} more groups"] * (len(groups) > 5))


def suspects_as_csv(found: Diagnosis) -> str:
    data = found.dataset
    rows = (
        [
            row,
            inert(data.id_of(row)) if data.id_of else "",
            data.line_of(row) if data.line_of else "",
            inert(data.class_of(data.labels[data.index_of(row)])),
        ]
        for row in found.suspect_rows
    )
    return csv_text([["row", "id", "line", "class"], *rows])
