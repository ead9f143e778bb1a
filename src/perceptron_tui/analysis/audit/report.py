"""An audit in words, and as CSV."""

from collections.abc import Callable, Iterator

import numpy as np

from perceptron_tui.analysis.audit.doubts import FEWEST_IN_A_CLASS, Audit
from perceptron_tui.analysis.naming import IDENTIFYING_HEADER, identifying_cells
from perceptron_tui.data.text import clipped, counted, printable
from perceptron_tui.data.writing import csv_text, inert

_MOST_LISTED = 40
_LEAST_FOR_CELLS = 30


def verdict(found: Audit) -> str:
    flagged, rows = int(found.flagged.sum()), counted(len(found.dataset), "row")
    said = f"None of the {rows} is flagged."
    if flagged:
        said = (
            f"Flagged {flagged:,} of {rows}: another class fits clearly better. That is no proof "
            "of a wrong label, least of all where classes overlap."
        )
    elif found.is_guesswork and not found.in_small_class.all():
        said += (
            " On rows that it has not seen, the audit tells the classes apart little better than "
            "guessing, so its doubts prove nothing."
        )
    if found.in_small_class.any():
        said += f" A class of fewer than {FEWEST_IN_A_CLASS} rows is too small to be flagged."
    return said


def report(found: Audit, cells_of: Callable[[int], str], width: int) -> Iterator[str]:
    """Each row's own cells, which `cells_of` gives by its number, fill what is left of `width`."""
    yield verdict(found)
    data, places = found.dataset, np.flatnonzero(found.flagged)
    if not len(places):
        return
    table = [["row", "doubt", "class", "suggested", *(["id"] if data.id_of else [])]]
    own_cells = ["cells"]
    for place in places[:_MOST_LISTED].tolist():
        row, own = found.rows[place], data.classes[data.codes[found.indices[place]]]
        texts = [own, found.suggested[place], *([data.id_of(row)] if data.id_of else [])]
        table.append([str(row), f"{found.doubts[place]:.2f}", *map(clipped, texts)])
        own_cells.append(cells_of(row))
    widths = [2 + max(map(len, column)) for column in zip(*table, strict=True)]
    room = max(_LEAST_FOR_CELLS, width - sum(widths))
    for cells, text in zip(table, own_cells, strict=True):
        yield "".join([*map(str.ljust, cells, widths), clipped(printable(text), room)]).rstrip()
    if len(places) > _MOST_LISTED:
        yield f"And {len(places) - _MOST_LISTED:,} more. --csv lists every row."


def audit_as_csv(found: Audit) -> str:
    data = found.dataset
    rows = (
        [
            *identifying_cells(data, index),
            inert(found.suggested[place]),
            float(found.doubts[place]),
            int(found.flagged[place]),
        ]
        for place, index in enumerate(found.indices.tolist())
    )
    return csv_text([[*IDENTIFYING_HEADER, "suggested", "doubt", "flagged"], *rows])
