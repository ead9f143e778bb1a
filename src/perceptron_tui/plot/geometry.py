"""Where points fall on a grid of cells. Cell (0, 0) is at the bottom left."""

from dataclasses import dataclass
from functools import cached_property
from math import floor, log10
from typing import Any

import numpy as np

from perceptron_tui.data.features import Floats, Ints, Mask, Matrix, slices


@dataclass(frozen=True)
class Axis:
    """Cell i is centred on `start + i × step`."""

    start: float
    step: float
    cells: int

    @staticmethod
    def over(low: float, high: float, cells: int, spare: int) -> "Axis":
        """Fit the range, with `spare` cells left at each end."""
        if high - low < 1e-290:
            half = max(1.0, abs(low))  # Early lines pass near the origin, so keep it in view.
            low, high = low - half, high + half
        spare = min(spare, (cells - 2) // 2)
        step = (high - low) / max(1, cells - 1 - 2 * spare)
        return Axis(low - spare * step, step, cells)

    def zoomed(self, zoom: float, pan: float) -> "Axis":
        """Magnified about its middle, after that has moved by a share of its length."""
        half = (self.cells - 1) / 2
        middle, step = self.start + self.step * (half + pan * self.cells), self.step / zoom
        return Axis(middle - step * half, step, self.cells)

    def place(self, value: Any) -> Any:
        """In cells from the axis's lower edge."""
        return (value - self.start) / self.step + 0.5

    def cell(self, values: Matrix) -> Ints:
        """-1 for what is out of view."""
        cells = np.empty(len(values), np.int32)
        for part in slices(len(values), 2):
            places = np.subtract(values[part], self.start, dtype=np.float64)
            places *= 1 / self.step
            places += 1.5
            cells[part] = places.clip(0, self.cells + 1, out=places)
        cells -= 1
        cells[cells == self.cells] = -1
        return cells

    def edges(self) -> Floats:
        return self.start + self.step * (np.arange(self.cells + 1) - 0.5)

    def round_value(self, cell: int) -> float:
        """A value in the cell, with no more digits than that takes."""
        return round(self.start + self.step * cell, -floor(log10(0.9 * self.step))) + 0.0

    def ticks(self, spacing: int, least: float = 0) -> dict[int, str]:
        """Round values by their cells, `spacing` cells and `least` in value apart or more."""
        gap = max(self.step * spacing, least)
        power = 10.0 ** floor(log10(gap))
        gap = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= gap * 0.999)
        first = np.ceil((self.start - 0.49 * self.step) / gap)
        values = (first + np.arange(self.cells // spacing + 1)) * gap + 0.0
        values = values[values <= self.start + (self.cells - 0.51) * self.step]
        return dict(zip(self.cell(values).tolist(), map(tick_text, values.tolist()), strict=True))


def tick_text(value: float) -> str:
    """
    >>> [tick_text(value) for value in (0.30000000000000004, 2500, 40000, 2e6, 1e-12)]
    ['0.3', '2500', '40k', '2M', '1e-12']
    """
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < 1e9 and len(text := f"{value / size:g}") <= 5:
            return text + suffix
    return f"{value:.7g}".replace("e+", "e").replace("e0", "e").replace("e-0", "e-")


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows, binned."""

    x: Axis
    y: Axis
    cells: Ints
    """Each row's cell, counted line by line. Rows out of view share the one after the last."""
    codes: Ints
    """Each row's class."""

    @staticmethod
    def of(x: Axis, y: Axis, columns: Ints, lines: Ints, codes: Ints) -> "Grid":
        cells = lines * x.cells + columns
        if len(cells) and min(columns.min(), lines.min()) < 0:
            cells[(columns < 0) | (lines < 0)] = x.cells * y.cells
        return Grid(x, y, cells, codes)

    def classes(self, chosen: Mask | None = None) -> Ints:
        """For each cell, the class of one of the chosen rows in it, or -1."""
        rows = slice(None) if chosen is None else np.flatnonzero(chosen)
        found = np.full(self.y.cells * self.x.cells + 1, -1, self.codes.dtype)
        found[self.cells[rows]] = self.codes[rows]
        return found[:-1].reshape(self.y.cells, self.x.cells)

    def counts(self, chosen: Mask | None = None) -> Ints:
        cells = self.cells if chosen is None else self.cells.compress(chosen)
        counts = np.bincount(cells, minlength=self.y.cells * self.x.cells + 1)
        return counts[:-1].reshape(self.y.cells, self.x.cells)

    @cached_property
    def all_classes(self) -> Ints:
        return self.classes()

    @cached_property
    def all_counts(self) -> Ints:
        return self.counts()

    def cell_of(self, index: int) -> tuple[int, int] | None:
        line, column = divmod(int(self.cells[index]), self.x.cells)
        return (column, line) if line < self.y.cells else None

    def rows_in(self, column: int, line: int) -> Ints:
        return np.flatnonzero(self.cells == line * self.x.cells + column)

    def nearest(self, column: int, line: int) -> Ints:
        """The rows in the occupied cell nearest to this one, if any is close."""
        lines, columns = np.nonzero(self.all_classes >= 0)
        distances = (columns - column) ** 2 + 4 * (lines - line) ** 2
        return self._cheapest(lines, columns, np.where(distances <= 9, distances, np.inf))

    def next_towards(self, index: int, across: int, up: int) -> Ints:
        """The rows in the next occupied cell in a direction from this row's."""
        lines, columns = np.nonzero(self.all_classes >= 0)
        column, line = self.cell_of(index) or (self.x.cells // 2, self.y.cells // 2)
        right, above = columns - column, 2 * (lines - line)
        ahead, aside = right * across + above * up, np.abs(right * up + above * across)
        return self._cheapest(lines, columns, np.where(ahead > 0, ahead + 2 * aside, np.inf))

    def _cheapest(self, lines: Ints, columns: Ints, costs: Floats) -> Ints:
        if not (costs < np.inf).any():
            return np.empty(0, np.int64)
        return self.rows_in(columns[costs.argmin()], lines[costs.argmin()])
