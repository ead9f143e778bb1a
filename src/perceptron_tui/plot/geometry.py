"""Where points and lines fall on a grid of cells. Cell (0, 0) is at the bottom left."""

from dataclasses import dataclass
from math import floor, hypot, log10
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints, Mask, Matrix

# The fewest cells from one tick to the next.
X_TICK_SPACING, Y_TICK_SPACING = 6, 2


def round_numbers(least: float) -> list[float]:
    """Return a few round numbers, from `least` upwards."""
    power = 10.0 ** floor(log10(least))
    numbers = (power * factor for factor in (1, 2, 5, 10, 20, 50))
    return [number for number in numbers if number >= least * 0.999]


def even_step(step: float, spacing: int) -> float:
    """Widen a cell a little, so that round values are a whole number of cells apart."""
    counts = range(spacing, 4 * spacing + 1)
    return min(round_numbers(step * cells)[0] / cells for cells in counts)


class Axis(NamedTuple):
    """Cell i is centred on `start + i × step`."""

    start: float
    step: float
    cells: int

    @staticmethod
    def over(low: float, high: float, cells: int, spare: int) -> "Axis":
        """Fit the range, with `spare` cells left at each end."""
        if high - low < 1e-290:
            high = low + max(1, abs(low))
        spare = min(spare, (cells - 2) // 2)
        step = (high - low) / max(1, cells - 1 - 2 * spare)
        return Axis(low - spare * step, step, cells)

    def zoomed(self, step: float, pan: float) -> "Axis":
        """Move the middle by a share of the axis's length, and give the cells a new size.

        The middle moves by up to half a cell more, so that round values fall on cells' centres.
        """
        half = (self.cells - 1) / 2
        middle = self.start + self.step * (half + pan * self.cells)
        return Axis(round(middle / step - half) * step, step, self.cells)

    def place(self, value: Any) -> Any:
        """Return the value's distance, in cells, from the lower edge of the axis."""
        return (value - self.start) / self.step + 0.5

    def cell(self, values: Matrix) -> Ints:
        """Return each value's cell, or -1 if it is out of view."""
        cells = self.place(values.astype(np.float64, copy=False))
        cells[~((cells >= 0) & (cells < self.cells))] = -1
        return np.asarray(cells, np.int32)

    def edges(self) -> Floats:
        return self.start + self.step * (np.arange(self.cells + 1) - 0.5)

    def round_value(self, cell: int) -> float:
        """A value in the cell, with no more digits than that takes."""
        return round(self.start + self.step * cell, -floor(log10(0.9 * self.step))) + 0.0

    def ticks(self, spacing: int, least: float = 0) -> dict[int, str]:
        """Label some cells with round values, at least `spacing` cells and `least` apart."""
        gaps = round_numbers(max(self.step * spacing, least))[:3]
        even = (gap for gap in gaps if abs((gap / self.step + 0.5) % 1 - 0.5) < 1e-6)
        gap = next((gap for gap in even if gap < self.step * self.cells), gaps[0])
        first = np.ceil((self.start - 0.49 * self.step) / gap)
        values = (first + np.arange(self.cells // spacing + 1)) * gap + 0.0
        values = values[values <= self.start + (self.cells - 0.51) * self.step]
        return dict(zip(self.cell(values).tolist(), map(tick_text, values.tolist()), strict=True))


def tick_text(value: float) -> str:
    """A short label for a round value.

    >>> [tick_text(value) for value in (0.30000000000000004, 2500, 40000, 2e6, 1e-12)]
    ['0.3', '2500', '40k', '2M', '1e-12']
    """
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < 1e9 and len(text := f"{value / size:g}") <= 5:
            return text + suffix
    return f"{value:.7g}".replace("e+", "e").replace("e0", "e").replace("e-0", "e-")


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows, sorted into the cells of the plot."""

    x: Axis
    y: Axis
    cells: Ints
    """Each row's cell, counted line by line. Rows out of view share the one after the last."""
    codes: Ints
    """Each row's class."""

    @staticmethod
    def of(x: Axis, y: Axis, columns: Ints, lines: Ints, codes: Ints) -> "Grid":
        cells = lines * x.cells + columns
        cells[(columns < 0) | (lines < 0)] = x.cells * y.cells
        return Grid(x, y, cells, codes)

    def classes(self, chosen: Mask) -> Ints:
        """For each cell, the class of one of the chosen rows in it, or -1."""
        rows, found = np.flatnonzero(chosen), np.full(self.y.cells * self.x.cells + 1, -1)
        found[self.cells[rows]] = self.codes[rows]
        return found[:-1].reshape(self.y.cells, self.x.cells)

    def counts(self, chosen: Mask) -> Ints:
        counts = np.bincount(self.cells.compress(chosen), minlength=self.y.cells * self.x.cells + 1)
        return counts[:-1].reshape(self.y.cells, self.x.cells)

    def cell_of(self, index: int) -> tuple[int, int] | None:
        line, column = divmod(int(self.cells[index]), self.x.cells)
        return (column, line) if line < self.y.cells else None

    def rows_in(self, column: int, line: int) -> Ints:
        return np.flatnonzero(self.cells == line * self.x.cells + column)

    def nearest(self, column: int, line: int) -> Ints:
        """The rows in the occupied cell nearest to this one, if any is close."""
        distances = np.hypot(*self._offsets(column, line))
        return self._cheapest(np.where(distances <= 3, distances, np.inf))

    def next_towards(self, index: int, across: int, up: int) -> Ints:
        """The rows in the next occupied cell in a direction from this row's."""
        right, above = self._offsets(*self.cell_of(index) or (self.x.cells // 2, self.y.cells // 2))
        ahead, aside = right * across + above * up, np.abs(right * up + above * across)
        return self._cheapest(np.where(ahead > 0, ahead + 2 * aside, np.inf))

    def _offsets(self, column: int, line: int) -> tuple[Ints, Ints]:
        """How far each cell is to the right and above. A cell is twice as high as it is wide."""
        lines, columns = np.indices((self.y.cells, self.x.cells))
        return columns - column, 2 * (lines - line)

    def _cheapest(self, costs: Floats) -> Ints:
        costs[self.counts(self.cells >= 0) == 0] = np.inf
        return np.flatnonzero((self.cells == costs.argmin()) & (costs.min() < np.inf))


class Path(NamedTuple):
    """Points that are measured in cells from the bottom left corner."""

    xs: tuple[float, ...]
    ys: tuple[float, ...]
    joined: bool = True


Stroke = tuple[Path, ...]


class Plane(NamedTuple):
    """A score that is `at_corner + across × x + up × y`."""

    at_corner: float
    across: float
    up: float

    def line(self, width: int, height: int, level: float = 0) -> Stroke:
        """Return the line of this score. It is clipped here, since plotext clips slowly."""
        base, across, up = self.at_corner - level, self.across, self.up
        points = [(float(x), -(base + across * x) / up) for x in (0, width) if up]
        points += [(-(base + up * y) / across, y) for y in (0, height) if across]
        inside = sorted((x, y) for x, y in points if 0 <= x <= width and 0 <= y <= height)
        if len(inside) < 2:
            return ()
        (left, first), (right, last) = inside[0], inside[-1]
        return (Path((left, right), (first, last)),)

    def why_out_of_view(self, width: int, height: int) -> str:
        """Say which way the line lies from the middle."""
        if not (self.across or self.up):
            return "no line in this slice"
        middle = self.at_corner + self.across * width / 2 + self.up * height / 2
        if abs(self.up) * height >= abs(self.across) * width:
            sign = "↓" if (middle > 0) == (self.up > 0) else "↑"
        else:
            sign = "←" if (middle > 0) == (self.across > 0) else "→"
        side = {"↑": "above", "↓": "below", "←": "left of", "→": "right of"}[sign]
        return f"{sign} the line is {side} the view"


def arrow(tail: tuple[float, float], tip: tuple[float, float]) -> Stroke:
    """Return the shaft and the head of an arrow, or nothing if it has no length."""
    across, up = tip[0] - tail[0], 2 * (tip[1] - tail[1])  # A cell is twice as high as it is wide.
    if not (length := hypot(across, up)):
        return ()
    across, up = across / length, up / length
    xs = [tip[0] - 1.4 * across + turn * up for turn in (0.9, -0.9)]
    ys = [tip[1] - (1.4 * up + turn * across) / 2 for turn in (0.9, -0.9)]
    head = Path((xs[0], tip[0], xs[1]), (ys[0], tip[1], ys[1]))
    return Path((tail[0], tip[0]), (tail[1], tip[1])), head


def dashed(stroke: Stroke) -> Stroke:
    """Turn a stroke into separate dots."""
    paths = []
    for path in stroke:
        xs, ys = path.xs[::3], path.ys[::3]
        if path.joined:
            along = np.append(0, np.hypot(np.diff(path.xs), 2 * np.diff(path.ys)).cumsum())
            marks = np.arange(0, along[-1], 1.5)
            xs, ys = (tuple(np.interp(marks, along, each).tolist()) for each in (path.xs, path.ys))
        paths.append(Path(xs, ys, joined=False))
    return tuple(paths)
