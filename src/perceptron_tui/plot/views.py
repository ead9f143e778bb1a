"""The views of the data and its boundary, as pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.model.base import Classifier
from perceptron_tui.plot.boundary import (
    Pair,
    Surface,
    flat_weights,
    straight_lines,
    why_no_boundary,
)
from perceptron_tui.plot.framing import HAND_ROWS, Box, telling_pair
from perceptron_tui.plot.geometry import Axis, Grid, Plane, Stroke, arrow, dashed, round_numbers
from perceptron_tui.plot.lanes import Lane, axis_through_zero, row_columns, row_lines, share_lines
from perceptron_tui.text import clipped


@dataclass(frozen=True)
class View:
    kind: str
    """`plane` draws one or two columns, and `distance` draws a lane for each class."""
    pair: Pair = (0, 1)
    zoom: float = 1
    pan: tuple[float, float] = (0, 0)
    box: Box | None = None
    """What to show before zoom and pan, where that must not follow the data."""


class Other(NamedTuple):
    """One more boundary to draw. Its dataset may have other features of the same columns."""

    dataset: Dataset
    line: Classifier


@dataclass(frozen=True, eq=False)
class Picture:
    title: str
    grid: Grid
    regions: Ints
    """The class that each cell is predicted to be, or -1 where there is no telling."""
    strokes: dict[str, Stroke]
    """The line, the margin's band, the axes, the arrows, and the other lines asked for."""
    note: str
    """Why there is no line, if there is none."""
    lanes: tuple[Lane, ...]
    """Empty where the height stands for a feature."""
    arrow_scale: float = 1
    """The arrows' length as drawn, divided by their true length."""
    rough: frozenset[str] = frozenset()
    """The strokes that are only estimates."""
    pointers: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """By column and line: the marks beside rows that are drawn at the edge, and lie beyond it."""


def views_of(dataset: Dataset) -> tuple[View, ...]:
    """Return the views that suit the data. The app begins with the first."""
    columns = dataset.columns.count
    plane = View("plane", (0, 1 if columns > 1 else None))
    if columns <= 2:
        return (plane,) if dataset.features.count == 1 else (plane, View("distance"))
    return View("distance"), View("plane", telling_pair(dataset.columns))


class Views:
    """A picture's rows are the training rows, then the test rows."""

    def __init__(
        self, dataset: Dataset, first_lines: Sequence[Classifier] = (), test: Dataset | None = None
    ) -> None:
        self._sets = [dataset, test] if test else [dataset]
        self.codes = np.concatenate([each.codes for each in self._sets])
        self._dataset, self._first_lines = dataset, first_lines
        # The rows stay where they are from one update to the next.
        self._grid = lru_cache(1)(self._new_grid)
        self._row_lines = lru_cache(1)(partial(row_lines, self.codes))

    def column(self, column: int) -> Floats:
        return np.concatenate([each.columns.column(column) for each in self._sets])

    def box(self, pair: Pair) -> Box:
        """Return a frame around the rows. A hand example's also holds the origin and its lines."""
        dataset, columns = self._dataset, self._dataset.columns
        across = self.column(pair[0])
        box = Box.around(across, across if pair[1] is None else self.column(pair[1]))
        if len(dataset) > HAND_ROWS or columns.count > 2 or dataset.preprocessor.degree > 1:
            return box
        origin = np.zeros(columns.count)
        each = (straight_lines(dataset, model, pair, origin) for model in self._first_lines)
        lines = [found[0] for found in each if len(found) == 1]
        return box.holding(lines)._replace(by_hand=pair[1] is not None)

    def plane(
        self,
        view: View,
        size: tuple[int, int],
        line: Classifier,
        others: Mapping[str, Other],
        through: int,
    ) -> Picture:
        """Draw one or two columns. A slice goes through the row whose index is `through`."""
        dataset, columns, (first, second) = self._dataset, self._dataset.columns, view.pair
        grid, held = self._grid(view, size), np.zeros(columns.count)
        names = (clipped(columns.names[c], 20) for c in (second, first) if c is not None)
        title, x, y = " against ".join(names), grid.x, grid.y
        if columns.count > 2:
            is_test = through >= len(dataset)
            home, index = (self._sets[1], through - len(dataset)) if is_test else (dataset, through)
            held = home.columns.row(index)
            title += f" at row {'t' * is_test}{home.rows[index]}"

        models = {**others, "line": Other(dataset, line)}
        surfaces = {name: Surface(*model, view.pair, held, x, y) for name, model in models.items()}
        strokes, surface = {name: s.boundary() for name, s in surfaces.items()}, surfaces["line"]
        strokes["axes"] = Plane(-x.place(0), 1, 0).line(*size)
        if second is not None:
            strokes["axes"] += Plane(-y.place(0), 0, 1).line(*size)
        if margin := float(line.criterion.margin):
            strokes["band"] = dashed(surface.band(margin))
        scale = 1.0
        if surface.plane and columns.count == 2 and dataset.preprocessor.means is None:
            # The update belongs to the running weights, so it is not added to any other model's.
            before = None if "running" in others else others.get("before")
            weights = [flat_weights(line), *([flat_weights(before.line)] if before else [])]
            arrows, scale = _arrows(x, y, np.array(weights)[:, [first, second or 0]])
            strokes |= arrows
        note = "" if strokes["line"] else why_no_boundary(line) or surface.why_no_line
        rough = frozenset(name for name, each in surfaces.items() if each.rough)
        lanes = share_lines(len(dataset.classes), y.cells) if second is None else ()
        return Picture(title, grid, surface.regions(), strokes, note, lanes, scale, rough)

    def _new_grid(self, view: View, size: tuple[int, int]) -> Grid:
        first, second = view.pair
        x, y = (view.box or self.box(view.pair)).axes(size, view.zoom, view.pan)
        if second is None:  # Each class gets a lane, or one would hide the other.
            lines = self._row_lines(share_lines(len(self._dataset.classes), y.cells))
        else:
            lines = y.cell(self.column(second))
        return Grid.of(x, y, x.cell(self.column(first)), lines, self.codes)

    def distance(
        self,
        view: View,
        size: tuple[int, int],
        line: Classifier,
        values: Floats,
        names_above: bool = False,
    ) -> Picture:
        """Draw a lane for each class. `values` are scores or margins, with the boundary at 0."""
        (width, height), dataset = size, self._dataset
        lanes = share_lines(len(dataset.classes), height, names_above)
        x = axis_through_zero(values, width, view.zoom, view.pan[0])
        columns, far = row_columns(values, x, keep_in_view=view.zoom <= 1 and not view.pan[0])
        grid = Grid.of(x, Axis(0, 1, height), columns, self._row_lines(lanes), self.codes)
        pointers = {}
        for up, column in (divmod(cell, width) for cell in np.unique(grid.cells[far]).tolist()):
            pointers[0 if column == 1 else width - 1, up] = "<" if column == 1 else ">"
        boundary = Plane(-x.place(0), 1, 0)
        strokes = {"zero": boundary.line(*size)}
        if margin := float(line.criterion.margin) / x.step:
            levels = (margin,) if dataset.is_multiclass else (margin, -margin)
            strokes["band"] = dashed(sum((boundary.line(*size, level) for level in levels), ()))
        title = "Margin" if dataset.is_multiclass else "Score"
        if line.criterion.threshold and not dataset.is_multiclass:
            title += " minus threshold"
        note = why_no_boundary(line) or ("" if strokes["zero"] else boundary.why_out_of_view(*size))
        title, regions = f"{title} of each row", np.full((height, width), -1)
        return Picture(title, grid, regions, strokes, note, lanes, pointers=pointers)


def _arrows(x: Axis, y: Axis, weights: Floats) -> tuple[dict[str, Stroke], float]:
    """Draw w as an arrow from the origin. Given the old w after it, draw the update too.

    If the arrows would leave the frame, or be too short to see, they are all scaled alike.
    """
    origin, size = np.array([x.place(0), y.place(0)]), np.array([x.cells, y.cells])
    tips = weights / [x.step, y.step]
    room = np.where(tips > 0, size - origin, origin) - 0.25
    if not (tips.any() and (origin > 0.25).all() and (origin < size - 0.25).all()):
        return {}, 1
    largest = float((room[tips != 0] / np.abs(tips[tips != 0])).min())
    fits = largest >= 1 and np.abs(tips).max() >= 1
    scale = 1 if fits else 1 / round_numbers(1 / largest)[0]
    start, new, *earlier = map(tuple, np.vstack([origin, origin + scale * tips]).tolist())
    arrows = {"w": arrow(start, new)}
    for old in earlier:
        arrows |= {"old w": arrow(start, old), "change": arrow(old, new)}
    return arrows, scale
