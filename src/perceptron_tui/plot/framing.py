"""What to show: the part of the plane, and the directions to plot many features along."""

from collections.abc import Iterable
from dataclasses import replace
from math import hypot
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.engine.trainer import Trainer
from perceptron_tui.plot.geometry import Axis

_MOST_SPANS = 3
_ALIKE = 2.5
_SHORT_RUN = 40
_BULK = 0.02, 0.98
_SAMPLE = 5000
_MOST_SPARSE_COLUMNS = 1000
_SPARSE_ROWS = 2000
_PREVIEW_WORK = 40_000
_PREVIEW_LINES = 200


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
        """Grow the box to reach the lines, nearest first, up to three times its size.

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


class Preview(NamedTuple):
    lines: list[Weights]
    stop: Stop | None


def preview(problem: Problem, limits: Limits) -> Preview:
    """Run the start of a small problem, to find the lines that the frame should hold.

    The limit counts work and not time, so that the frame is the same on every machine.
    """
    epochs = _PREVIEW_WORK // (problem.order.rows * (problem.width + 6))
    lines = [problem.classifier(problem.units.start)]
    if not (epochs and problem.rows):
        return Preview(lines, None)
    most = limits.epoch_limit(problem.rule.order)
    run = Trainer(problem, replace(limits, max_epochs=min(epochs, most)))
    chunk = run.latest
    while not chunk.stop:
        chunk = run.advance(problem.chunk_size)
        log = chunk.log.part(slice(max(0, _PREVIEW_LINES - len(lines))))
        lines += map(problem.classifier, problem.replay(chunk.before, log)[1:])
    cut_short = chunk.stop.reason == "limit" and epochs < most
    return Preview(lines, None if cut_short and chunk.stop.epochs == epochs else chunk.stop)


class Spread:
    """The directions in which the features vary most, judged on a sample."""

    def __init__(self, features: Features) -> None:
        self._count = features.count
        self._columns: Ints | slice = slice(None)
        if features.is_sparse:
            features = features.take(slice(None, None, max(1, len(features) // _SPARSE_ROWS)))
            self._columns = _heaviest(features, _MOST_SPARSE_COLUMNS)
            features = features.select(self._columns)
        values = features.rows()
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
        axes = self._axes
        if normal is not None and (size := np.linalg.norm(part := normal[self._columns])):
            axes = axes - np.outer(axes @ part / size, part / size)
        mix = np.linalg.eigh(axes @ axes.T)[1][:, -1]
        # Either sign would do. A fixed choice keeps the picture from flipping at every step.
        direction = axes.T @ mix * (1 if mix @ 0.5 ** np.arange(len(mix)) >= 0 else -1)
        length = np.linalg.norm(direction)
        widest = np.zeros(self._count)
        if length > 1e-9:
            widest[self._columns] = direction / length
        return widest


def _heaviest(features: Features, count: int) -> Ints:
    sums = (features.values**2).sum(axis=0)
    used = np.flatnonzero(sums) if sums.any() else np.zeros(1, np.int64)
    return np.sort(used[np.argsort(-sums[used], kind="stable")[:count]])


def telling_pair(columns: Features) -> tuple[int, int]:
    """The two columns to plot first: those that vary, and measures before flags of 0 and 1."""
    sample = columns.take(slice(1000))
    if columns.is_sparse:
        values: Any = sample.values
        merits = np.bincount(values.indices, minlength=columns.count)
        measures = np.bincount(values.indices[values.data != 1], minlength=columns.count) > 0
    else:
        values = sample.rows()
        spans = np.ptp(values, axis=0)
        measures = ((values != 0) & (values != 1)).any(axis=0) & (spans > 0)
        # The file's order will do, unless it begins as an image's corner, where nothing varies.
        merits = spans > 0 if spans[:2].all() else spans
    places = np.union1d([0, 1], np.flatnonzero(merits))
    order = np.lexsort((-merits[places].astype(float), ~measures[places]))
    first, second = places[order[:2]].tolist()
    return first, second
