"""Which part of the plane to show, and which two features."""

from collections.abc import Sequence
from dataclasses import replace
from math import hypot
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.features import Features, Floats
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.engine.trainer import Trainer
from perceptron_tui.plot.geometry import X_TICK_SPACING, Y_TICK_SPACING, Axis, even_step

HAND_ROWS = 12
"""An example of so few rows can be worked by hand, and is drawn as a lecturer would draw it."""
_MOST_SPANS = 2
_MOST_STRETCH = 1.4
_MOST_STRETCH_BY_HAND = 4
_SHORT_RUN = 40
_BULK = 0.02, 0.98
_SAMPLE = 5000
_PREVIEW_WORK = 40_000
_PREVIEW_LINES = 200


Line = tuple[float, float, float]
"""c, a and b of c + a·x + b·y = 0."""


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float
    by_hand: bool = False
    """Whether equal scales, which keep right angles, matter more than filling the frame."""

    @staticmethod
    def around(xs: Floats, ys: Floats) -> "Box":
        if not len(xs):
            return Box(-5, 5, -5, 5, by_hand=True)
        return Box(*_range(xs), *_range(ys))

    @property
    def spans(self) -> tuple[float, float]:
        return self.right - self.left, self.top - self.bottom

    def holding(self, lines: Sequence[Line]) -> "Box":
        """Grow the box to reach the origin and then the nearest lines, up to twice its size.

        In a long run, the few farthest lines are not worth shrinking the data for.
        """
        box, (wide, high) = self, self.spans
        nearest = sorted(filter(None, map(self._nearest_point, lines)))
        if len(nearest) > _SHORT_RUN:
            nearest = nearest[: len(nearest) * 7 // 10]
        # An arrow from the origin may point away from the data, so it needs a little room there.
        tips = [(0, _within(a, wide / 4), _within(b, high / 4)) for _, a, b in lines]
        for _, x, y in [(0, 0, 0), *nearest, *tips]:
            grown = Box(min(box.left, x), max(box.right, x), min(box.bottom, y), max(box.top, y))
            if max(grown.spans[0] / wide, grown.spans[1] / high) <= _MOST_SPANS * 1.001:
                box = grown
        return box._replace(by_hand=True)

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

    def axes(
        self, size: tuple[int, int], zoom: float, pan: tuple[float, float]
    ) -> tuple[Axis, Axis]:
        """Return axes with evenly spaced ticks, and with equal scales if that costs little room."""
        x = Axis.over(self.left, self.right, size[0], 2).zoomed(zoom, pan[0])
        y = Axis.over(self.bottom, self.top, size[1], int(size[1] > 12)).zoomed(zoom, pan[1])
        finer, coarser = sorted((2 * x.step, y.step))  # A cell is twice as high as it is wide.
        if coarser <= finer * (_MOST_STRETCH_BY_HAND if self.by_hand else _MOST_STRETCH):
            step = even_step(coarser, Y_TICK_SPACING)
            return x.with_step(step / 2), y.with_step(step)
        across, up = even_step(x.step, X_TICK_SPACING), even_step(y.step, Y_TICK_SPACING)
        return x.with_step(across), y.with_step(up)


def _within(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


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
