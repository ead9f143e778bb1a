"""The horizontal axis of the distance view."""

from dataclasses import dataclass, field

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.model.base import Classifier
from perceptron_tui.plot.framing import bulk
from perceptron_tui.plot.geometry import Axis
from perceptron_tui.plot.notes import flat_weights, out_of_view
from perceptron_tui.plot.strokes import Plane, Stroke, dashed


@dataclass(frozen=True, eq=False)
class Across:
    title: str
    axis: Axis
    columns: Ints
    """Each row's column of cells."""
    regions: Ints
    """Each column's class."""
    normal: Floats | None
    """The axis as a direction among the features, if it is one."""
    note: str
    strokes: dict[str, Stroke] = field(default_factory=dict)
    beyond: dict[str, Ints] = field(default_factory=dict)
    """The rows that are drawn at an edge and lie past it, under `<` and `>`."""


def distance_across(
    zoom: float,
    pan: tuple[float, float],
    size: tuple[int, int],
    line: Classifier,
    scores: Floats,
    shown: Ints | slice,
    sides: tuple[int, int],
) -> Across:
    """`scores` are 0 on the boundary. `sides` are the classes to its left and right."""
    width = size[0]
    length, normal, title = 1.0, None, "score, against the widest direction"
    if (weights := flat_weights(line)) is not None:
        largest = np.abs(weights).max()  # Dividing by it keeps the squares from overflowing.
        length = float(np.linalg.norm(weights / largest) * largest)
        normal, title = weights / length, "distance from the boundary"
    distances = scores / length
    low, high = bulk(distances[shown])
    whole = Axis.over(min(low, 0), max(high, 0), width, 3)
    # Zoom keeps the boundary where it is.
    step = whole.step / zoom
    zero = round(whole.place(0) - 0.5 - pan[0] * width * zoom)
    x = Axis(-zero * step, step, width)

    columns = x.cell(distances)
    beyond: dict[str, Ints] = {}
    if 0 < zero < width - 1:  # Only a row that is exactly on the line is drawn on it.
        near = np.flatnonzero(columns == zero)
        columns[near] = zero + np.sign(distances[near])
    if zoom <= 1 and 1 < zero < width - 2 and not any(pan):
        unseen = np.flatnonzero(columns < 0)
        beyond = {"<": unseen[distances[unseen] < 0], ">": unseen[distances[unseen] > 0]}
        columns[beyond["<"]], columns[beyond[">"]] = 1, width - 2

    plane, strokes = Plane(-x.place(0), 1, 0), {}
    if margin := float(line.criterion.margin) / length / step:
        strokes["band"] = dashed(plane.line(*size, margin) + plane.line(*size, -margin))
    strokes["line"] = plane.line(*size)
    note = "" if strokes["line"] else out_of_view(plane, size)
    regions = np.where(np.arange(width) > zero, sides[1], sides[0])
    return Across(title, x, columns, regions, normal, note, strokes, beyond)
