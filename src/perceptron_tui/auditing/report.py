"""An audit in words, and as CSV."""

from collections.abc import Callable, Iterator

import numpy as np

from perceptron_tui.auditing.doubts import FEWEST_RECOGNIZED, Audit
from perceptron_tui.explain.rows import IDENTIFYING_HEADER, identifying_cells
from perceptron_tui.text import clipped, counted, printable
from perceptron_tui.writing import csv_text, escape_formula

_MOST_LISTED = 40
_MOST_NAMED = 5
_LEAST_FOR_CELLS = 30


def verdict(found: Audit) -> str:
    flagged, rows = int(found.flagged.sum()), counted(len(found.dataset), "row")
    said = f"None of the {rows} is flagged."
    if flagged:
        said = (
            f"Flagged {flagged:,} of {rows}: another class fits clearly better. That is no proof "
            "of a wrong label, least of all where classes overlap."
        )
    elif found.is_guesswork and not found.in_unlearned_class.all():
        said += (
            " On rows that it has not seen, the audit tells the classes apart little better than "
            "guessing, so its doubts prove nothing."
        )
    if found.in_unlearned_class.any():
        said += (
            " A class is not flagged unless the audit recognizes at least "
            f"{FEWEST_RECOGNIZED} of its rows, which rules out {_unlearned_classes(found)}."
        )
    return said


def _unlearned_classes(found: Audit) -> str:
    data = found.dataset
    codes = np.unique(data.codes[found.indices[found.in_unlearned_class]]).tolist()
    names = ", ".join(clipped(data.classes[code]) for code in codes[:_MOST_NAMED])
    more = f" and {len(codes) - _MOST_NAMED:,} more" if len(codes) > _MOST_NAMED else ""
    return f"{'class' if len(codes) == 1 else 'classes'} {names}{more}"


def report(found: Audit, cells_of: Callable[[int], str], width: int) -> Iterator[str]:
    """Each row's own cells, which `cells_of` gives by its number, fill what is left of `width`."""
    yield verdict(found)
    if found.flagged.any():
        yield ""
        yield from _flags_by_class(found)
        yield ""
        yield from _flagged_rows(found, cells_of, width)


def _aligned(table: list[list[str]]) -> list[str]:
    """Lines of equal length, with two spaces after each column."""
    widths = [2 + max(map(len, column)) for column in zip(*table, strict=True)]
    return ["".join(map(str.ljust, cells, widths)) for cells in table]


def _flags_by_class(found: Audit) -> Iterator[str]:
    counts = found.flags_by_class
    table = [["class", "rows", "flagged", "share"]]
    for code, flagged, rows in counts[:_MOST_LISTED]:
        name = clipped(found.dataset.classes[code])
        table.append([name, f"{rows:,}", f"{flagged:,}", f"{flagged / rows:.1%}"])
    yield from map(str.rstrip, _aligned(table))
    if len(counts) > _MOST_LISTED:
        yield f"And {len(counts) - _MOST_LISTED:,} more, with no larger share flagged."


def _flagged_rows(found: Audit, cells_of: Callable[[int], str], width: int) -> Iterator[str]:
    data, places = found.dataset, np.flatnonzero(found.flagged)
    table = [["row", "doubt", "class", "suggested", *(["id"] if data.has_ids else [])]]
    own_cells = ["cells"]
    for place in places[:_MOST_LISTED].tolist():
        row, own = found.rows[place], data.classes[data.codes[found.indices[place]]]
        texts = [own, found.suggested[place], *([data.id_of(row)] if data.has_ids else [])]
        table.append([str(row), f"{found.doubts[place]:.2f}", *map(clipped, texts)])
        own_cells.append(cells_of(row))
    for line, text in zip(_aligned(table), own_cells, strict=True):
        room = max(_LEAST_FOR_CELLS, width - len(line))
        yield (line + clipped(printable(text), room)).rstrip()
    if len(places) > _MOST_LISTED:
        yield f"And {len(places) - _MOST_LISTED:,} more. --csv lists every row."


def audit_as_csv(found: Audit) -> str:
    data = found.dataset
    rows = (
        [
            *identifying_cells(data, index),
            escape_formula(found.suggested[place]),
            float(found.doubts[place]),
            int(found.flagged[place]),
        ]
        for place, index in enumerate(found.indices.tolist())
    )
    return csv_text([[*IDENTIFYING_HEADER, "suggested", "doubt", "flagged"], *rows])
