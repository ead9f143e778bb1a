"""The view with a lane for each class. A row keeps its height, and moves only sideways."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.plot.framing import bulk
from perceptron_tui.plot.geometry import X_TICK_SPACING, Axis, even_step

# Multiples of the golden ratio spread any run of rows evenly between 0 and 1.
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Lane(NamedTuple):
    classes: range
    """One class, unless there are more classes than lines."""
    top: int
    """The line that carries its name."""
    lines: range
    """The lines that its rows are spread over."""


def share_lines(classes: int, height: int, names_above: bool = False) -> tuple[Lane, ...]:
    """Divide the lines among the classes, with the first class at the top.

    A tall lane leaves its lowest line empty, which sets it apart from the next one.
    """
    count = min(classes, height)
    groups = pairwise(classes * lane // count for lane in range(count + 1))
    edges = pairwise(height - height * lane // count for lane in range(count + 1))
    gap = int(height // count >= 4)
    return tuple(
        Lane(range(*group), above - 1, range(bottom + gap, above - names_above))
        for group, (above, bottom) in zip(groups, edges, strict=True)
    )


def row_lines(codes: Ints, lanes: tuple[Lane, ...]) -> Ints:
    """Return each row's line. It depends on the row's index and class, and not on the model."""
    lowest, heights = np.array(
        [(lane.lines.start, len(lane.lines)) for lane in lanes for _ in lane.classes]
    ).T
    shares = np.arange(len(codes)) * _GOLDEN_RATIO % 1
    return np.asarray(lowest[codes] + shares * heights[codes], np.int32)


def axis_through_zero(values: Floats, width: int, zoom: float, pan: float) -> Axis:
    """Fit the bulk of the values, and leave room on each side of 0 for that side's name."""
    low, high = bulk(values)
    left, right = (max(0, -low), max(0, high)) if high or low else (1, 1)
    room = min(max(width // 4, len("wrong ")), (width - 1) // 2)
    zeros = range(room, width - room)
    step, zero = min((max(left / (at - 1), right / (width - 2 - at)), at) for at in zeros)
    step = even_step(max(step, 1e-290) / zoom, X_TICK_SPACING)
    return Axis(-round(zero - pan * width * zoom) * step, step, width)


def row_columns(values: Floats, x: Axis, keep_in_view: bool) -> tuple[Ints, dict[str, Ints]]:
    """Return each row's column, and under `<` and `>` the far rows that were moved to an edge."""
    columns, zero = x.cell(values), int(x.place(0))
    if 0 < zero < x.cells - 1:  # Only a row that is exactly on the boundary is drawn on it.
        near = np.flatnonzero(columns == zero)
        columns[near] = zero + np.sign(values[near])
    far = np.flatnonzero((columns < 0) & keep_in_view)
    beyond: dict[str, Ints] = {"<": far[values[far] < 0], ">": far[values[far] > 0]}
    columns[beyond["<"]], columns[beyond[">"]] = 1, x.cells - 2
    return columns, beyond
