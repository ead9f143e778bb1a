"""The views of the data and its boundary, as pictures made of cells."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from perceptron_tui.analysis.plot.geometry import (
    Axis,
    Grid,
    Spread,
    boundary,
    plane_polynomial,
    sample_scores,
)
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask, Matrix
from perceptron_tui.data.text import clipped

Cells = dict[tuple[int, int], str]


@dataclass(frozen=True)
class View:
    kind: str
    """`plane` draws one or two columns. With more than two, that is a slice. Or `distance`."""
    pair: tuple[int, int | None] = (0, 1)


@dataclass(frozen=True, eq=False)
class Picture:
    title: str
    grid: Grid
    positive_side: Mask
    boundary: Cells
    note: str = ""
    """Why there is no boundary, if there is none."""
    others: dict[str, Cells] = field(default_factory=dict)
    """The boundaries of the other weights asked for, where this view can show them."""
    has_y_axis: bool = True


def views_of(dataset: Dataset) -> tuple[View, ...]:
    """The first is the one to begin with."""
    columns = dataset.columns.count
    plane = View("plane", (0, 1 if columns > 1 else None))
    if columns <= 2:
        return (plane,) if dataset.features.count == 1 else (plane, View("distance"))
    spans = np.ptp(dataset.columns.rows(slice(1000)), axis=0)
    if not spans[:2].all():  # As in an image's corner, where nothing ever varies.
        plane = View("plane", tuple(np.argsort(-spans, kind="stable")[:2].tolist()))
    return View("distance"), plane


class Views:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._plane: tuple[tuple[object, ...], Grid] | None = None

    @cached_property
    def _spread(self) -> Spread:
        return Spread(self._dataset.features.rows())

    def plane(
        self,
        view: View,
        size: tuple[int, int],
        weights: Floats,
        others: dict[str, Floats],
        through: int,
    ) -> Picture:
        """Weights come with the threshold taken from their bias. `through` is a slice's row."""
        dataset, (first, second) = self._dataset, view.pair
        grid = self._plane_grid(view.pair, size)
        held = dataset.columns.row(through)
        polynomials = [
            plane_polynomial(dataset, w, view.pair, held) for w in (weights, *others.values())
        ]
        scores, *more = (sample_scores(terms, grid.x, grid.y) for terms in polynomials)
        names = dataset.columns.names
        title = " against ".join(clipped(names[c], 20) for c in (second, first) if c is not None)
        if dataset.columns.count > 2:
            title = f"slice at row {dataset.rows[through]}: {title}"
        cells = boundary(scores)
        note = "" if cells else _no_line(weights) or _out_of_view(scores, polynomials[0])
        sides = scores[1:-1, 1:-1] > 0
        boundaries = dict(zip(others, map(boundary, more), strict=True))
        return Picture(title, grid, sides, cells, note, boundaries, second is not None)

    def _plane_grid(self, pair: tuple[int, int | None], size: tuple[int, int]) -> Grid:
        """The axes depend on the data alone, so they hold still while stepping."""
        if self._plane is None or self._plane[0] != (pair, size):
            columns, labels, (width, height) = self._dataset.columns, self._dataset.labels, size
            across = columns.column(pair[0])
            x = Axis.over(float(across.min()), float(across.max()), width, max(2, width // 16))
            if pair[1] is None:
                # Each class gets a lane, or one would hide the other.
                y, lines = (
                    Axis(0, 1, height),
                    np.clip(height // 2 + labels.astype(int), 0, height - 1),
                )
            else:
                y, lines = _vertical(columns.column(pair[1]), height)
            self._plane = (pair, size), Grid.of(x, y, x.cell(across), lines, labels)
        return self._plane[1]

    def distance(
        self, size: tuple[int, int], weights: Floats, scores: Floats, cut: float
    ) -> Picture:
        """Signed distance from the boundary, against the widest direction along it."""
        (width, height), values = size, self._dataset.features.rows()
        note, largest = _no_line(weights), np.abs(weights[1:]).max()
        if note:
            normal = self._spread.widest()
            across = values @ normal
            x = Axis.over(float(across.min()), float(across.max()), width, 2)
            columns, cells, title = x.cell(across), {}, "the two widest directions"
            positive = np.full(width, weights[0] > 0)
        else:
            length = float(np.linalg.norm(weights[1:] / largest) * largest)
            normal, across = weights[1:] / length, (scores - cut) / length
            x = Axis.over(min(0, float(across.min())), max(0, float(across.max())), width, 3)
            x = x.through_zero()
            zero = round(-x.start / x.step)
            columns = x.cell(across)
            # Only a row that is exactly on the line is drawn on it.
            near = np.flatnonzero(columns == zero)
            columns[near] = np.clip(zero + np.sign(across[near]), 0, width - 1)
            cells, title = (
                {(zero, line): "|" for line in range(height)},
                "distance from the boundary",
            )
            positive = np.arange(width) > zero
        features = self._dataset.features
        along = (self._spread.widest(normal) / features.scale).astype(features.stored.dtype)
        y, lines = _vertical(features.stored @ along, height)
        grid = Grid.of(x, y, columns, lines, self._dataset.labels)
        # Numbers on the vertical direction would mean nothing, and be taken for the distances.
        return Picture(title, grid, np.tile(positive, (height, 1)), cells, note, has_y_axis=False)


def _vertical(values: Matrix, height: int) -> tuple[Axis, Ints]:
    axis = Axis.over(float(values.min()), float(values.max()), height, max(1, height // 10))
    return axis, axis.cell(values)


def _no_line(weights: Floats) -> str:
    return "" if weights[1:].any() else "no line: every weight is zero"


def _out_of_view(scores: Floats, polynomial: Floats) -> str:
    if not polynomial.ravel()[1:].any():
        return "no line in this slice"
    if len(polynomial) > 2:
        return "no boundary in view"
    edges = {
        "below": scores[0],
        "above": scores[-1],
        "left of": scores[:, 0],
        "right of": scores[:, -1],
    }
    return f"the line is {min(edges, key=lambda edge: np.abs(edges[edge]).mean())} the view"
