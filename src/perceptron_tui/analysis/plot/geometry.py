"""Where points and boundaries fall on a grid of cells. Cell (0, 0) is at the bottom left."""

from dataclasses import dataclass
from functools import cached_property
from math import floor, log10

import numpy as np

from perceptron_tui.data.dataset import Dataset, Labels
from perceptron_tui.data.features import Floats, Ints, Mask, Matrix, slices
from perceptron_tui.data.transform import monomials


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

    def through_zero(self) -> "Axis":
        """Shifted by under half a cell, so that a cell is centred on 0."""
        return Axis(round(self.start / self.step) * self.step, self.step, self.cells)

    def cell(self, values: Matrix) -> Ints:
        cells = np.empty(len(values), np.int32)
        for part in slices(len(values), 2):
            places = np.subtract(values[part], self.start, dtype=np.float64)
            places *= 1 / self.step
            places += 0.5
            cells[part] = places.clip(0, self.cells - 1, out=places)
        return cells

    def centres(self, beyond: int = 0) -> Floats:
        return self.start + self.step * np.arange(-beyond, self.cells + beyond)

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
    places: Ints
    """For each row, twice its cell's number, plus 1 if it is positive."""

    @staticmethod
    def of(x: Axis, y: Axis, columns: Ints, lines: Ints, labels: Labels) -> "Grid":
        return Grid(x, y, (lines * x.cells + columns) * 2 + (labels > 0))

    def classes(self, chosen: Mask | None = None) -> Ints:
        """For each cell: 1 if it holds a negative row, 2 a positive one, 3 both."""
        present = np.zeros(self.y.cells * self.x.cells * 2, np.int8)
        present[self.places if chosen is None else self.places.compress(chosen)] = 1
        return (present[::2] + 2 * present[1::2]).reshape(self.y.cells, self.x.cells)

    @cached_property
    def all_classes(self) -> Ints:
        return self.classes()

    def cell_of(self, index: int) -> tuple[int, int]:
        line, column = divmod(int(self.places[index]) // 2, self.x.cells)
        return column, line

    def nearest(self, column: int, line: int) -> Ints:
        """The rows in the occupied cell nearest to this one, if any is close."""
        lines, columns = np.nonzero(self.all_classes)
        distances = (columns - column) ** 2 + 4 * (lines - line) ** 2
        return self._rows_at(lines, columns, np.where(distances <= 9, distances, np.inf))

    def next_towards(self, index: int, across: int, up: int) -> Ints:
        """The rows in the next occupied cell in a direction from this row's."""
        lines, columns = np.nonzero(self.all_classes)
        column, line = self.cell_of(index)
        right, above = columns - column, 2 * (lines - line)
        ahead, aside = right * across + above * up, np.abs(right * up + above * across)
        return self._rows_at(lines, columns, np.where(ahead > 0, ahead + 2 * aside, np.inf))

    def _rows_at(self, lines: Ints, columns: Ints, costs: Floats) -> Ints:
        best = int(costs.argmin())
        cell = lines[best] * self.x.cells + columns[best] if costs[best] < np.inf else -1
        return np.flatnonzero(self.places // 2 == cell)


def plane_polynomial(
    dataset: Dataset, weights: Floats, pair: tuple[int, int | None], through: Floats
) -> Floats:
    """The score as coefficients of x^i y^j, with every other column held at `through`."""
    transform = dataset.transform
    bias, rest = weights[0], weights[1:]
    if transform.means is not None and transform.deviations is not None:
        rest = rest / transform.deviations
        bias -= rest @ transform.means
    coefficients = np.zeros((transform.degree + 1, transform.degree + 1))
    coefficients[0, 0] = bias
    held = [1.0 if column in pair else value for column, value in enumerate(through.tolist())]
    for weight, factors in zip(rest.tolist(), monomials(len(held), transform.degree), strict=True):
        for column in factors:
            weight *= held[column]
        coefficients[factors.count(pair[0]), factors.count(-1 if pair[1] is None else pair[1])] += (
            weight
        )
    return coefficients


def sample_scores(coefficients: Floats, x: Axis, y: Axis) -> Floats:
    """The polynomial at each cell's centre, with a border of one cell all round."""
    powers = np.arange(len(coefficients))
    return np.asarray(
        y.centres(1)[:, None] ** powers @ coefficients.T @ (x.centres(1)[:, None] ** powers).T
    )


def boundary(scores: Floats) -> dict[tuple[int, int], str]:
    """The cells where sampled scores change sign, each with a stroke that follows the slope.

    Working from the scores themselves means that no line needs clipping, however steep or far.
    """
    here = scores[1:-1, 1:-1]
    left, right, below, above = (
        scores[1:-1, :-2],
        scores[1:-1, 2:],
        scores[:-2, 1:-1],
        scores[2:, 1:-1],
    )
    across, up = right - left, above - below

    def crossed(neighbour: Floats) -> Mask:
        nearer = (np.abs(here) < np.abs(neighbour)) | ((here == -neighbour) & (here > 0))
        return np.asarray(((here > 0) != (neighbour > 0)) & nearer)

    steep = np.abs(across) >= np.abs(up)
    on = np.where(steep, crossed(left) | crossed(right), crossed(below) | crossed(above))
    lines, columns = np.nonzero(on)
    run, rise = up[on], across[on]
    # A cell is twice as high as it is wide.
    strokes = np.select(
        [np.abs(rise) > 1.5 * np.abs(run), 3 * np.abs(rise) < np.abs(run), (rise > 0) == (run > 0)],
        ["|", "-", "\\"],
        "/",
    )
    return dict(
        zip(zip(columns.tolist(), lines.tolist(), strict=True), strokes.tolist(), strict=True)
    )


class Spread:
    """The directions in which the features vary most, judged on a sample."""

    def __init__(self, values: Floats) -> None:
        wanted = min(2000, max(50, 200_000 // values.shape[1]))
        sample = values[:: max(1, len(values) // wanted)]
        sample = sample - sample.mean(axis=0)
        sample /= np.abs(sample).max() or 1
        if len(sample) < sample.shape[1]:
            axes = np.linalg.eigh(sample @ sample.T)[1].T @ sample
        else:
            variances, directions = np.linalg.eigh(sample.T @ sample)
            axes = directions.T * np.sqrt(np.abs(variances))[:, None]
        self._axes = axes[::-1][:24]

    def widest(self, normal: Floats | None = None) -> Floats:
        """The widest direction, at right angles to a vector of length 1 if one is given."""
        axes = self._axes if normal is None else self._axes - np.outer(self._axes @ normal, normal)
        mix = np.linalg.eigh(axes @ axes.T)[1][:, -1]
        # Either sign would do. A fixed choice keeps the picture from flipping at every step.
        direction = axes.T @ mix * (1 if mix @ 0.5 ** np.arange(len(mix)) >= 0 else -1)
        length = np.linalg.norm(direction)
        return np.asarray(direction / length if length > 1e-9 else direction * 0)
