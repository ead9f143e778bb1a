"""The views of the data and its boundary, as pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.plot.boundary import (
    Pair,
    Surface,
    flat_weights,
    out_of_view,
    straight_line,
    why_no_boundary,
)
from perceptron_tui.plot.framing import Box, Spread, bulk, telling_pair
from perceptron_tui.plot.geometry import Axis, Grid, Plane, Stroke, arrow, dashed
from perceptron_tui.text import clipped


@dataclass(frozen=True)
class View:
    kind: str
    """`plane` draws one or two columns. With more than two, that is a slice. Or `distance`."""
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
    strokes: dict[str, Stroke] = field(default_factory=dict)
    """line, arrow, band, axes, and the others asked for."""
    note: str = ""
    """Why there is no line, if there is none."""
    has_y_axis: bool = True
    only: tuple[int, int] | None = None
    """The two classes whose rows it shows, if it leaves others out."""
    rough: frozenset[str] = frozenset()
    """The strokes that are only estimates."""
    pointers: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """By column and line: the marks beside rows that are drawn at the edge, and lie beyond it."""


@dataclass(frozen=True, eq=False)
class _Across:
    """The horizontal axis of the distance view."""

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
        self._codes = np.concatenate([each.codes for each in self._sets])
        self._dataset, self._first_lines = dataset, first_lines
        self._plane: tuple[object, Grid] | None = None

    @cached_property
    def _spread(self) -> Spread:
        return Spread(self._dataset.features)

    def _column(self, column: int) -> Floats:
        return np.concatenate([each.columns.column(column) for each in self._sets])

    def box(self, pair: Pair) -> Box:
        """Return a frame around the rows and the run's first lines, so that it can stay still."""
        dataset, columns = self._dataset, self._dataset.columns
        across = self._column(pair[0])
        box = Box.around(across, across if pair[1] is None else self._column(pair[1]))
        box = box._replace(alike=box.alike and pair[1] is not None)
        if columns.count > 2 or dataset.preprocessor.degree > 1:
            return box
        origin = np.zeros(columns.count)
        lines = (straight_line(dataset, line, pair, origin) for line in self._first_lines)
        return box.holding(filter(None, lines))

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
        grid, (width, height) = self._plane_grid(view, size), size
        home = dataset  # The set that holds the row.
        if through >= len(dataset):
            home, through = self._sets[-1], through - len(dataset)
        held = home.columns.row(through) if columns.count > 2 else np.zeros(columns.count)
        x, y = grid.x, grid.y
        surface = Surface(dataset, line, view.pair, held, x, y)
        strokes = {"axes": Plane(-x.place(0), 1, 0).line(width, height)}
        if second is not None:
            strokes["axes"] += Plane(-y.place(0), 0, 1).line(width, height)
        if margin := float(line.criterion.margin):
            strokes["band"] = dashed(surface.band(margin))
        surfaces = {name: Surface(*other, view.pair, held, x, y) for name, other in others.items()}
        strokes |= {name: other.boundary() for name, other in surfaces.items()}
        strokes["line"], plane = surface.boundary(), surface.plane
        if plane and strokes["line"] and columns.count == 2:
            direction = plane.across / x.step / x.step, plane.up / y.step / y.step
            strokes["arrow"] = arrow(strokes["line"][0], direction, width, height)

        title = " against ".join(
            clipped(columns.names[c], 20) for c in (second, first) if c is not None
        )
        if columns.count > 2:
            which = "row" if home is dataset else "held-out row"
            title = f"slice at {which} {home.rows[through]}: {title}"
        note = "" if strokes["line"] else why_no_boundary(line) or out_of_view(plane, size)
        surfaces["line"] = surface
        rough = frozenset(name for name, other in surfaces.items() if other.rough)
        regions = surface.regions()
        return Picture(title, grid, regions, strokes, note, second is not None, rough=rough)

    def _plane_grid(self, view: View, size: tuple[int, int]) -> Grid:
        if self._plane is None or self._plane[0] != (view, size):
            dataset, (first, second), height = self._dataset, view.pair, size[1]
            x, y = (view.box or self.box(view.pair)).axes(*size)
            x, y = x.zoomed(view.zoom, view.pan[0]), y.zoomed(view.zoom, view.pan[1])
            if second is None:  # Each class gets a lane, or one would hide the other.
                lanes = len(dataset.classes)
                lines: Ints = (self._codes.astype(np.int32) + 1) * height // (lanes + 1)
            else:
                lines = y.cell(self._column(second))
            grid = Grid.of(x, y, x.cell(self._column(first)), lines, self._codes)
            self._plane = (view, size), grid
        return self._plane[1]

    def distance(
        self,
        view: View,
        size: tuple[int, int],
        line: Classifier,
        scores: Floats,
        classes: tuple[int, int] = (0, 1),
    ) -> Picture:
        """Signed distance from the boundary, against the widest direction along it.

        Of many classes, it is the boundary between the two `classes`. A curved boundary has no one
        direction along it, and no distance that is quick to find, so there it shows the score.
        """
        (width, height), dataset = size, self._dataset
        left, right = sorted(classes)
        note = why_no_boundary(line)
        only = classes if dataset.is_multiclass and not note else None
        if dataset.is_multiclass:
            scores = scores[:, right] - scores[:, left]
        scores = scores - float(line.criterion.threshold)
        if isinstance(line, MulticlassLinear):
            line = line.between(right, left)
            if not note and why_no_boundary(line):
                note = "no line: both have the same weights"
        rows = slice(None) if only is None else np.flatnonzero(np.isin(self._codes, only))
        if note:
            across = self._widest_across(view, width, scores, note)
        else:
            across = _distance_across(view, size, line, scores, rows, (left, right))
        title, columns = across.title, across.columns
        along = self._spread.widest(across.normal)
        up = np.concatenate([_roughly_times(each.features, along) for each in self._sets])
        shown = up[rows]
        low, high = (shown.min(), shown.max()) if len(shown) else (0, 0)
        y = Axis.over(float(low), float(high), height, max(1, height // 6))
        y = y.zoomed(view.zoom, view.pan[1])
        if only:
            columns[~np.isin(self._codes, only)] = -1
            names = (clipped(dataset.classes[code], 16) for code in only)
            title = f"{' against '.join(names)}: {title}"
        grid = Grid.of(across.axis, y, columns, y.cell(up), self._codes)
        pointers = {
            (0 if pointer == "<" else width - 1, int(cell) // width): pointer
            for pointer, places in across.beyond.items()
            for cell in np.unique(grid.cells[places])
            if cell < width * height
        }
        regions = np.tile(across.regions, (height, 1))
        # Numbers on the vertical direction would mean nothing, and be taken for the distances.
        return Picture(
            title,
            grid,
            regions,
            across.strokes,
            across.note,
            has_y_axis=False,
            only=only,
            pointers=pointers,
        )

    def _widest_across(self, view: View, width: int, scores: Floats, note: str) -> _Across:
        """With no boundary every row has the same score, so the widest direction stands in."""
        normal = self._spread.widest()
        places = np.concatenate([each.features.times(normal) for each in self._sets])
        x = Axis.over(float(places.min()), float(places.max()), width, 2)
        x = x.zoomed(view.zoom, view.pan[0])
        score = scores[:1].sum()
        winner = -1 if self._dataset.is_multiclass or not score else int(score > 0)
        regions = np.full(width, winner)
        return _Across("the two widest directions", x, x.cell(places), regions, normal, note)


def _roughly_times(features: Features, direction: Floats) -> Floats:
    """Multiply in the precision of the stored numbers, which is quicker."""
    return np.asarray(features.stored @ (direction / features.scale).astype(features.stored.dtype))


def _distance_across(
    view: View,
    size: tuple[int, int],
    line: Classifier,
    scores: Floats,
    shown: Ints | slice,
    sides: tuple[int, int],
) -> _Across:
    """`scores` are 0 on the boundary. `sides` are the classes to its left and right."""
    width, zoom, pan = size[0], view.zoom, view.pan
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
    return _Across(title, x, columns, regions, normal, note, strokes, beyond)
