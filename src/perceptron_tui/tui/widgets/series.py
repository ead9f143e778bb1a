"""Charts of values over a run: the learning curve, and one row's score."""

from collections.abc import Sequence
from math import ceil, isfinite
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rich.style import Style
from textual.binding import Binding
from textual.dom import DOMNode

from perceptron_tui.explain.curve import Curve, CurvePoint
from perceptron_tui.plot.geometry import X_TICK_SPACING, Axis, Path, dashed, even_step
from perceptron_tui.tui.text import StyledLine, fit
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, OTHER_RUN, PLAIN, POSITIVE, WRONG_MARK
from perceptron_tui.tui.widgets.cells import Cells, numbered, tick_line
from perceptron_tui.tui.widgets.lines import Pane


class Series(NamedTuple):
    name: str
    """It is written at the curve's end, so that curves differ by more than colour."""
    style: Style
    xs: Sequence[float]
    ys: Sequence[float]
    char: str = "*"
    """What the curve is drawn with where only ASCII will do."""


def chart(
    node: DOMNode,
    series: Sequence[Series],
    size: tuple[int, int],
    *,
    cursor: float | None = None,
    level: float | None = None,
    unit: str = "",
) -> list[StyledLine]:
    """Draw curves on one pair of axes. Without a `level` to rule, the values start from zero."""
    width, height = size
    if width < 16 or height < 3:
        return []
    values = [level or 0, *(y for each in series for y in each.ys)]
    low, high = min(values), max(values)
    y = Axis.over(low, high if high > low else low + 1, height - 1, 0)
    least = int(level is None and (bool(unit) or all(value == int(value) for value in values)))
    if level is None:
        y = Axis(0, even_step(y.step, 1 if height < 8 else 2), y.cells)
    y_ticks = y.ticks(2, least) if len(y.ticks(2, least)) > 1 else y.ticks(1, least)
    y_ticks = {line: text + unit for line, text in y_ticks.items()}
    gutter = 1 + max(map(len, y_ticks.values()), default=1)
    last = max([1, cursor or 0, *(each.xs[-1] for each in series)])
    columns = max(2, width - gutter - 2 - max(len(each.name) for each in series))
    x = Axis(0, even_step(last / columns, X_TICK_SPACING), width - gutter)

    cells = Cells(x.cells, y.cells, getattr(node.app, "ascii_only", False))
    if level is not None:
        cells.put(int(y.place(level)), slice(None), "─", DIM)
    if cursor is not None and cursor < last:
        cells.put(slice(None), int(x.place(cursor)), "│", DIM)
    paths = [_path(each, x, y, from_zero=level is None) for each in series]
    for each, path in zip(series[::-1], paths[::-1], strict=True):
        cells.stroke(dashed((path,)) if each.style is OTHER_RUN else (path,), each.style, each.char)
    # The names stand to the right, as near to their curves' ends as they can, in the same order.
    free, named = set(range(y.cells)), series[: y.cells]
    for path in paths[: y.cells]:
        free.remove(min(free, key=lambda line: abs(line + 0.5 - path.ys[-1])))
    lines = sorted(set(range(y.cells)) - free, reverse=True)
    for line, each in zip(lines, sorted(named, key=lambda each: -each.ys[-1]), strict=True):
        cells.write(line, int(x.place(last)) + 2, each.name, each.style + BOLD)
    ticks = x.ticks(X_TICK_SPACING, least=1)
    ticks = {cell: text for cell, text in ticks.items() if cell < x.place(last) + 3}
    return [*numbered(cells.lines(), y_ticks, gutter), tick_line(x, ticks, gutter)]


def _path(series: Series, x: Axis, y: Axis, from_zero: bool) -> Path:
    columns = 2 + int(x.place(series.xs[-1]))
    xs, ys = (np.array(_thinned(values, columns), float) for values in (series.xs, series.ys))
    heights = y.place(ys)
    if from_zero:  # Zero means convergence, so nothing else is drawn on the lowest dots.
        heights = np.where(ys > 0, np.maximum(heights, 0.6), 0.3)
    # plotext's time goes by points, and those within a level stretch add nothing.
    turns = np.ones(len(xs), bool)
    turns[1:-1] = (heights[1:-1] != heights[:-2]) | (heights[1:-1] != heights[2:])
    return Path(tuple(x.place(xs)[turns].tolist()), tuple(heights[turns].tolist()))


def _thinned(values: Sequence[float], columns: int) -> Sequence[float]:
    """Means of a few values each, and the last as it is. More would draw a blot, not a curve."""
    if len(values) <= columns:
        return values
    size = ceil(1.5 * len(values) / columns)
    return [*(fmean(values[at : at + size]) for at in range(0, len(values) - 1, size)), values[-1]]


class CurvePane(Pane, can_focus=True):
    DEFAULT_CLASSES = "pane"
    BINDINGS = [Binding("v", "switch_axis", show=False)]
    by_epoch = False
    """Whether the user has asked for epochs. A long run goes by epoch in any case."""

    def action_switch_axis(self) -> None:
        self.by_epoch = not self.by_epoch
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None or (curve := self.frame.curve) is None:
            return []
        snapshot, previous = self.frame.snapshot, self.frame.shown.other_run
        by_epoch, has_loss = self.by_epoch or not curve.updates, curve.points[0].loss is not None
        subject = "Wrong rows and loss" if has_loss else "Wrong rows"
        title = f"{subject} by {'epoch' if by_epoch else 'update'}{snapshot.whose}"
        self.set_title([(fit(title, width - 4), BOLD)])
        self.set_subtitle("")
        if not (points := _points(curve, by_epoch)):
            return [[(" The first epoch has not ended yet.", DIM)]]

        series = _error_series(curve, points, by_epoch)
        if previous and previous.curve:
            series += _previous_series(previous.curve, series[0].xs[-1], by_epoch, curve)
        if series[-1].style is OTHER_RUN:
            self.set_subtitle("the previous run is dotted")
        elif has_loss:
            self.set_subtitle("loss: mean squared error")
        elif len(points) > width:
            self.set_subtitle("smoothed")
        now = snapshot.position.visit / curve.rows if by_epoch else snapshot.position.update
        losses = [point.loss for point in points if point.loss is not None and isfinite(point.loss)]
        left = width // 2 if losses else width
        lines = chart(self, series, (left, height), cursor=now, unit="%" if curve.test_rows else "")
        if not losses:
            return lines
        loss = Series("loss", ACCENT, series[0].xs[: len(losses)], losses)
        beside = chart(self, [loss], (width - left - 1, height), cursor=now)
        return [
            [*line, (" " * (left + 1 - sum(len(text) for text, _ in line)), PLAIN), *more]
            for line, more in zip(lines, beside, strict=False)
        ]


def _points(curve: Curve, by_epoch: bool) -> list[CurvePoint]:
    """At a zero start every row is wrong, which would flatten the rest, so that is left out."""
    return curve.epochs if by_epoch else [p for p in curve.points if p.update] or curve.points


def _error_series(curve: Curve, points: list[CurvePoint], by_epoch: bool) -> list[Series]:
    """With test rows, all values are percentages of their rows, so that one axis serves."""
    xs = [point.epoch if by_epoch else point.update for point in points]
    scale = 100 / curve.rows if curve.test_rows else 1
    wrong = [point.wrong * scale for point in points]
    series = [Series("training" if curve.test_rows else "wrong", WRONG_MARK, xs, wrong)]
    if curve.test_rows:
        errors = [100 * point.test_errors / curve.test_rows for point in points]
        series.append(Series("test", ACCENT, xs, errors, "+"))
    if points[0].loss is not None:  # Adaline updates on every row, and its loss tells more.
        return series
    if by_epoch:
        made = [point.made * scale for point in points]
        series.append(Series("updates", POSITIVE, xs, made, "="))
    elif curve.of_running_weights and points[-1].update == len(points):  # Every update is there.
        series.append(Series("best yet", POSITIVE, xs, np.minimum.accumulate(wrong).tolist(), "="))
    return series


def _previous_series(previous: Curve, last: float, by_epoch: bool, curve: Curve) -> list[Series]:
    """Return as much of the previous run as lies within this one, which sets the axes."""
    scale = 100 / previous.rows if curve.test_rows else 1
    points = _points(previous, by_epoch)
    xs = [x for point in points if (x := point.epoch if by_epoch else point.update) <= last]
    ys = [point.wrong * scale for point in points[: len(xs)]]
    return [Series("previous", OTHER_RUN, xs, ys, ".")] if xs else []
