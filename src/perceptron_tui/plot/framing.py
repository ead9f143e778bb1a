"""Which part of the plane to show, and which two features."""

from collections.abc import Sequence
from dataclasses import replace
from math import hypot
from typing import NamedTuple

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
_MOST_STRETCH, _MOST_STRETCH_BY_HAND = 1.4, 4
_PREVIEW_WORK, _PREVIEW_LINES = 40_000, 200


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float
    by_hand: bool = False
    """Whether equal scales, which keep right angles, matter more than filling the frame."""

    @staticmethod
    def around(xs: Floats, ys: Floats) -> "Box":
        return Box(*_range(xs), *_range(ys)) if len(xs) else Box(-5, 5, -5, 5, by_hand=True)

    @property
    def spans(self) -> tuple[float, float]:
        return self.right - self.left, self.top - self.bottom

    def holding(self, lines: Sequence[Floats]) -> "Box":
        """Grow the box to reach the origin and then the nearest lines, up to twice its size.

        Each line is c, a and b of c + a·x + b·y = 0.
        """
        box, (wide, high) = self, self.spans
        nearest = sorted(filter(None, map(self._nearest_point, lines)))
        # An arrow from the origin may point away from the data, so it needs a little room there.
        most = np.array([0, wide, high]) / 4
        tips = [line.clip(-most, most).tolist() for line in lines]
        for _, x, y in [(0, 0, 0), *nearest, *tips]:
            grown = Box(min(box.left, x), max(box.right, x), min(box.bottom, y), max(box.top, y))
            if max(grown.spans[0] / wide, grown.spans[1] / high) <= _MOST_SPANS * 1.001:
                box = grown
        return box._replace(by_hand=True)

    def _nearest_point(self, line: Floats) -> tuple[float, float, float] | None:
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
        x = Axis.over(self.left, self.right, size[0], 2)
        y = Axis.over(self.bottom, self.top, size[1], int(size[1] > 12))
        across = even_step(x.step / zoom, X_TICK_SPACING)
        up = even_step(y.step / zoom, Y_TICK_SPACING)
        finer, coarser = sorted((2 * x.step, y.step))  # A cell is twice as high as it is wide.
        if coarser <= finer * (_MOST_STRETCH_BY_HAND if self.by_hand else _MOST_STRETCH):
            up = even_step(coarser / zoom, Y_TICK_SPACING)
            across = up / 2
        return x.zoomed(across, pan[0]), y.zoomed(up, pan[1])


def _range(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    # Early lines pass near the origin, so a lone value keeps that in view.
    half = max(1.0, abs(low)) if high - low < 1e-150 else 0
    return low - half, high + half


def preview(problem: Problem, limits: Limits) -> tuple[list[Weights], Stop | None]:
    """Run the start of a small problem, for the lines that the frame should hold, and its end.

    The limit counts work and not time, so that the frame is the same on every machine.
    """
    epochs = _PREVIEW_WORK // (problem.order.rows * (problem.width + 6))
    lines = [problem.classifier(problem.units.start)]
    if not (epochs and problem.rows):
        return lines, None
    most = limits.epoch_limit(problem.rule.order)
    run = Trainer(problem, replace(limits, max_epochs=min(epochs, most)))
    chunk = run.latest
    while not chunk.stop:
        chunk = run.advance(problem.chunk_size)
        log = chunk.log.part(slice(max(0, _PREVIEW_LINES - len(lines))))
        lines += map(problem.classifier, problem.replay(chunk.before, log)[1:])
    cut_short = chunk.stop.reason == "limit" and chunk.stop.epochs == epochs < most
    return lines, None if cut_short else chunk.stop


def telling_pair(columns: Features) -> tuple[int, int]:
    """The two columns to plot first: those that vary, and measures before flags of 0 and 1."""
    sample = columns.values[:1000]
    merits = (sample != 0).sum(axis=0)
    measures = merits > (sample == 1).sum(axis=0)
    if not columns.is_sparse:
        spans = np.ptp(sample, axis=0)
        # The file's order will do, unless it begins as an image's corner, where nothing varies.
        merits, measures = spans > 0 if spans[:2].all() else spans, measures & (spans > 0)
    indices = np.union1d([0, 1], np.flatnonzero(merits))
    order = np.lexsort((-merits[indices].astype(float), ~measures[indices]))
    first, second = indices[order[:2]].tolist()
    return first, second
