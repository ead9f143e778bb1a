"""Which part of the plane to show."""

from collections.abc import Iterable
from math import hypot
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.plot.geometry import Axis

_MOST_SPANS = 3
_ALIKE = 2.5
_SHORT_RUN = 40
_BULK = 0.02, 0.98
_SAMPLE = 5000

Line = tuple[float, float, float]
"""c, a and b of c + a·x + b·y = 0."""


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float
    alike: bool = True
    """Whether the data's two spans are so alike that a unit should be as long across as up."""

    @staticmethod
    def around(xs: Floats, ys: Floats) -> "Box":
        if not len(xs):
            return Box(-5, 5, -5, 5)
        (left, right), (bottom, top) = _range(xs), _range(ys)
        return Box(
            left, right, bottom, top, 1 / _ALIKE <= (right - left) / (top - bottom) <= _ALIKE
        )

    @property
    def spans(self) -> tuple[float, float]:
        return self.right - self.left, self.top - self.bottom

    def holding(self, lines: Iterable[Line]) -> "Box":
        """Grown to reach the lines, nearest first, up to three times its size.

        In a long run, the few farthest lines are not worth shrinking the data for.
        """
        box, (wide, high) = self, self.spans
        nearest = sorted(filter(None, map(self._nearest_point, lines)))
        if len(nearest) > _SHORT_RUN:
            nearest = nearest[: len(nearest) * 7 // 10]
        for _, x, y in nearest:
            grown = Box(min(box.left, x), max(box.right, x), min(box.bottom, y), max(box.top, y))
            if max(grown.spans[0] / wide, grown.spans[1] / high) <= _MOST_SPANS * 1.001:
                box = grown._replace(alike=self.alike)
        return box

    def _nearest_point(self, line: Line) -> tuple[float, float, float] | None:
        """How far the line is from the box, and where. For a line through it, a corner."""
        (constant, across, up), (wide, high) = line, self.spans
        steepness = hypot(across * wide, up * high)
        if not steepness:
            return None
        xs, ys = (self.left, self.right), (self.bottom, self.top)
        corners = [(constant + across * x + up * y, x, y) for x in xs for y in ys]
        score, x, y = min(corners, key=lambda corner: abs(corner[0]))
        away = 0 if min(corners)[0] <= 0 <= max(corners)[0] else score / steepness
        x -= away * (across * wide / steepness) * wide
        return abs(away), x, y - away * (up * high / steepness) * high

    def axes(self, width: int, height: int) -> tuple[Axis, Axis]:
        x = Axis.over(self.left, self.right, width, max(2, width // 16))
        y = Axis.over(self.bottom, self.top, height, int(height > 12))
        if self.alike:
            step = max(x.step, y.step / 2)  # A cell is twice as high as it is wide.
            x, y = x.zoomed(x.step / step, 0), y.zoomed(y.step / (2 * step), 0)
        return x, y


def bulk(values: Floats) -> tuple[float, float]:
    """The range of the values, without any that lie farther from the middle 96% than that is wide.

    >>> bulk(np.append(np.arange(100.0), 1000)), bulk(np.array([0.0, 1, 1000]))
    ((0.0, 99.0), (0.0, 1000.0))
    """
    if not len(values):
        return 0, 0
    low, high = np.quantile(values[:: 1 + len(values) // _SAMPLE], _BULK)
    reach = high - low or np.inf
    near = (low - reach <= values) & (values <= high + reach)
    return float(values.min(where=near, initial=high)), float(values.max(where=near, initial=low))


def _range(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    # Early lines pass near the origin, so a lone value keeps that in view.
    half = max(1.0, abs(low)) if high - low < 1e-150 else 0
    return low - half, high + half
