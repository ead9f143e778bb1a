"""Charts of values over a run: the learning curve, and one row's score."""

from collections.abc import Sequence
from math import ceil, isfinite
from typing import NamedTuple

import numpy as np
from rich.style import Style
from textual.dom import DOMNode

from perceptron_tui.data.features import Floats
from perceptron_tui.explain.curve import Curve, CurvePoint
from perceptron_tui.plot.geometry import X_TICK_SPACING, Axis, Path, dashed, even_step
from perceptron_tui.tui.text import StyledLine, beside, fit
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, OTHER_RUN, POSITIVE, WRONG_MARK
from perceptron_tui.tui.widgets.cells import Cells, tick_labels
from perceptron_tui.tui.widgets.lines import Pane


class Series(NamedTuple):
    name: str
    """It is written at the curve's end, so that curves differ by more than colour."""
    style: Style
    xs: Sequence[float] | Floats
    ys: Sequence[float] | Floats
    char: str = "*"
    """What the curve is drawn with where only ASCII will do."""


def chart(
    node: DOMNode,
    series: Sequence[Series],
    size: tuple[int, int],
    cursor: float = 0,
    level: float | None = None,
    unit: str = "",
) -> list[StyledLine]:
    """Draw curves on one pair of axes. Without a `level` to rule, the values start from zero."""
    width, height = size
    if width < 16 or height < 3:
        return []
    values = np.concatenate([[level or 0], *(each.ys for each in series)])
    low, high, least_gap = float(values.min()), float(values.max()), 0
    y = Axis.over(low, high if high > low else low + 1, height - 1, 0)
    if level is None:
        y = Axis(0, even_step(y.step, 1 if height < 8 else 2), y.cells)
        least_gap = int(bool(unit) or not (values % 1).any())
    y_ticks = y.ticks(2 if len(y.ticks(2, least_gap)) > 1 else 1, least_gap)
    y_ticks = {line: text + unit for line, text in y_ticks.items()}
    gutter = 1 + max(map(len, y_ticks.values()), default=1)
    last = max(1, cursor, *(each.xs[-1] for each in series))
    columns = max(2, width - gutter - 2 - max(len(each.name) for each in series))
    x = Axis(0, even_step(last / columns, X_TICK_SPACING), width - gutter)

    cells, end = Cells(node, x.cells, y.cells), int(x.place(last))
    if level is not None:
        cells.put(int(y.place(level)), "─", DIM)
    elif cursor < last:
        cells.put(np.s_[:, int(x.place(cursor))], "│", DIM)
    for each in series[::-1]:
        path = _path(each, x, y, from_zero=level is None)
        cells.stroke(dashed((path,)) if each.style is OTHER_RUN else (path,), each.style, each.char)
    line = -1  # Each name is at its curve's end, or else just above the name before it.
    for rank, each in enumerate(sorted(series, key=lambda each: -each.ys[-1])[::-1]):
        line = max(line + 1, min(int(y.place(each.ys[-1])), y.cells - len(series) + rank))
        cells.write(line, end + 2, each.name, each.style + BOLD)
    x_ticks = {cell: text for cell, text in x.ticks(X_TICK_SPACING, 1).items() if cell <= end + 3}
    return cells.lines(tick_labels(y_ticks, gutter), gutter, x_ticks)


def _path(series: Series, x: Axis, y: Axis, from_zero: bool) -> Path:
    xs, ys = points = np.array([series.xs, series.ys], float)
    if len(xs) > (columns := 2 + x.place(xs[-1])):  # So many points would draw a blot.
        starts = np.append(np.arange(0, len(xs) - 1, ceil(1.5 * len(xs) / columns)), len(xs) - 1)
        xs, ys = np.add.reduceat(points, starts, axis=1) / np.diff(starts, append=len(xs))
    heights = y.place(ys)
    if from_zero:  # Zero means convergence, so nothing else is drawn on the lowest dots.
        heights = np.where(ys > 0, np.maximum(heights, 0.6), 0.3)
    return Path(tuple(x.place(xs).tolist()), tuple(heights.tolist()))


class CurvePane(Pane, can_focus=True):
    DEFAULT_CLASSES = "pane"
    BINDINGS = [("v", "switch_axis")]
    by_epoch = False
    """Whether the user has asked for epochs. A long run goes by epoch in any case."""

    def action_switch_axis(self) -> None:
        self.by_epoch = not self.by_epoch
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if (curve := self.frame.curve) is None:
            return []
        snapshot, previous = self.frame.snapshot, self.frame.shown.other_run
        by_epoch, has_loss = self.by_epoch or not curve.updates, curve.points[0].loss is not None
        subject = "Wrong rows and loss" if has_loss else "Wrong rows"
        title = f"{subject} by {'epoch' if by_epoch else 'update'}{snapshot.whose}"
        self.set_title(fit(title, width - 4))
        xs, points = _points(curve, by_epoch)
        if not points:
            self.set_subtitle("")
            return self.paragraph("The first epoch has not ended yet.", DIM)
        series = _errors(curve, by_epoch)
        note = "loss: mean squared error" if has_loss else "smoothed" * (len(points) > width)
        if previous and previous.curve:  # It is cut off where this run ends.
            old_xs, old = _points(previous.curve, by_epoch)
            scale = 100 / previous.curve.rows if curve.test_rows else 1
            if ys := [p.wrong * scale for x, p in zip(old_xs, old, strict=True) if x <= xs[-1]]:
                series.append(Series("previous", OTHER_RUN, old_xs[: len(ys)], ys, "."))
                note = "the previous run is dotted"
        self.set_subtitle(note)
        now = snapshot.position.visit / curve.rows if by_epoch else snapshot.position.update
        losses = [point.loss for point in points if point.loss is not None and isfinite(point.loss)]
        left = width // 2 if losses else width
        lines = chart(self, series, (left, height), now, unit="%" if curve.test_rows else "")
        if not losses:
            return lines
        loss = Series("loss", ACCENT, xs[: len(losses)], losses)
        return beside(lines, chart(self, [loss], (width - left - 1, height), now), left + 1)


def _points(curve: Curve, by_epoch: bool) -> tuple[list[float], list[CurvePoint]]:
    """At a zero start every row is wrong, which would flatten the rest, so that is left out."""
    points = curve.epochs if by_epoch else [p for p in curve.points if p.update] or curve.points
    return [point.epoch if by_epoch else point.update for point in points], points


def _errors(curve: Curve, by_epoch: bool) -> list[Series]:
    """With test rows, all values are percentages of their rows, so that one axis serves."""
    (xs, points), scale = _points(curve, by_epoch), 100 / curve.rows if curve.test_rows else 1
    wrong = [point.wrong * scale for point in points]
    series = [Series("training" if curve.test_rows else "wrong", WRONG_MARK, xs, wrong)]
    if curve.test_rows:
        errors = [100 * point.test_errors / curve.test_rows for point in points]
        series.append(Series("test", ACCENT, xs, errors, "+"))
    if points[0].loss is not None:  # Adaline updates on every row, and its loss tells more.
        return series
    if by_epoch:
        series.append(Series("updates", POSITIVE, xs, [p.made * scale for p in points], "="))
    elif curve.of_running_weights and points[-1].update == len(points):  # Every update is there.
        series.append(Series("best yet", POSITIVE, xs, np.minimum.accumulate(wrong), "="))
    return series
