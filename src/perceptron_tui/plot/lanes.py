"""The view with a lane for each class. A row keeps its height, and moves only sideways."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.plot.geometry import X_TICK_SPACING, Axis, even_step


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


def spread(rows: int) -> Floats:
    """A height from 0 to 1 for each row. Multiples of the golden ratio spread any rows evenly."""
    return np.asarray(np.arange(rows) * ((5**0.5 - 1) / 2) % 1)


def row_lines(codes: Ints, lanes: tuple[Lane, ...]) -> Ints:
    """Return each row's line. It depends on the row's index and class, and not on the model."""
    ranges = [(lane.lines.start, len(lane.lines)) for lane in lanes for _ in lane.classes]
    lowest, heights = np.array(ranges).T
    return np.asarray(lowest[codes] + spread(len(codes)) * heights[codes], np.int32)


def _bulk(values: Floats) -> Floats:
    """The range of the values, without any that lie farther from the middle 96% than that is wide.

    >>> _bulk(np.append(np.arange(100.0), 1000)).tolist(), _bulk(np.array([0.0, 1, 1000])).tolist()
    ([0.0, 99.0], [0.0, 1000.0])
    """
    low, high = np.quantile(values[:: 1 + len(values) // 5000] if len(values) else 0, (0.02, 0.98))
    reach = high - low or np.inf
    near = (low - reach <= values) & (values <= high + reach)
    return np.array([values.min(where=near, initial=high), values.max(where=near, initial=low)])


def axis_through_zero(values: Floats, width: int, zoom: float, pan: float) -> Axis:
    """Fit the bulk of the values, and leave room on each side of 0 for that side's name."""
    left, right = np.maximum(0, _bulk(values) * [-1, 1]).tolist()
    left, right = (left, right) if left or right else (1, 1)
    room = min(max(width // 4, len("wrong ")), (width - 1) // 2)
    zeros = range(room, width - room)
    step, zero = min((max(left / (at - 1), right / (width - 2 - at)), at) for at in zeros)
    step = even_step(max(step, 1e-290) / zoom, X_TICK_SPACING)
    return Axis(-round(zero - pan * width * zoom) * step, step, width)


def row_columns(values: Floats, x: Axis, keep_in_view: bool) -> tuple[Ints, Ints]:
    """Return each row's column, and the indices of the far rows that were moved to an edge."""
    columns, zero = x.cell(values), int(x.place(0))
    if 0 < zero < x.cells - 1:  # Only a row that is exactly on the boundary is drawn on it.
        near = np.flatnonzero(columns == zero)
        columns[near] = zero + np.sign(values[near])
    far = np.flatnonzero((columns < 0) & keep_in_view & ~np.isnan(values))
    columns[far] = np.where(values[far] < 0, 1, x.cells - 2)
    return columns, far
