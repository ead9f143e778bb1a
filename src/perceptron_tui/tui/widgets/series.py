"""Charts of values over a run: the learning curve, and one row's score."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rich.style import Style
from textual.dom import DOMNode

from perceptron_tui.explain.curve import Curve
from perceptron_tui.plot.geometry import Axis, Path, dashed
from perceptron_tui.tui.text import StyledLine, as_many_as_fit
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, GHOST, PLAIN, POSITIVE, WRONG_MARK
from perceptron_tui.tui.widgets.cells import Cells, with_ticks
from perceptron_tui.tui.widgets.lines import Pane


class Series(NamedTuple):
    name: str
    """Its first letter stands at the curve's end, so that curves differ by more than colour."""
    style: Style
    xs: Sequence[float]
    ys: Sequence[float]


def chart(
    node: DOMNode,
    series: Sequence[Series],
    size: tuple[int, int],
    *,
    cursor: float | None = None,
    level: float | None = None,
    unit: str = "",
) -> list[StyledLine]:
    """Without a `level` to rule, the values are counts or shares, from zero up."""
    width, height = size
    if width < 16 or height < 3:
        return []
    values = [*([0, 1] if level is None else [level]), *(y for each in series for y in each.ys)]
    y = Axis.over(min(values), max(values), height - 1, 0)
    least = int(level is None)
    y_ticks = y.ticks(2, least) if len(y.ticks(2, least)) > 1 else y.ticks(1, least)
    y_ticks = {line: text + unit for line, text in y_ticks.items()}
    gutter = 1 + max(map(len, y_ticks.values()), default=1)
    last = max([1, cursor or 0, *(each.xs[-1] for each in series)])
    x = Axis(0, last / (width - gutter - 3), width - gutter)

    cells = Cells(x.cells, y.cells, getattr(node.app, "ascii_only", False))
    if level is not None:
        cells.put(int(y.place(level)), slice(None), "─", DIM)
    if cursor is not None and cursor < last:
        cells.put(slice(None), int(x.place(cursor)), "│", DIM)
    for name, style, xs, ys in series[::-1]:
        columns = 2 + int(x.place(xs[-1]))
        xs, ys = _thinned(xs, columns), _thinned(ys, columns)
        heights = y.place(np.array(ys, float))
        if level is None:  # Zero means convergence, so nothing else is drawn on the lowest dots.
            heights = np.where(np.array(ys) > 0, np.maximum(heights, 0.6), 0.3)
        # plotext's time goes by points, and those within a level stretch add nothing.
        turns = np.ones(len(xs), bool)
        turns[1:-1] = (heights[1:-1] != heights[:-2]) | (heights[1:-1] != heights[2:])
        across = x.place(np.array(xs, float))
        path = Path(tuple(across[turns].tolist()), tuple(heights[turns].tolist()))
        cells.stroke(dashed((path,)) if style is GHOST else (path,), style, name[:1] or "*")
        cells.write(int(path.ys[-1]), int(path.xs[-1]) + 2, name[:1], style + BOLD)
    x_ticks = {cell: text for cell, text in x.ticks(8, least=1).items() if text[0] != "-"}
    return with_ticks(cells.lines(), x, x_ticks, y_ticks, gutter)


def _thinned(values: Sequence[float], columns: int) -> Sequence[float]:
    """Means of a few values each, and the last as it is. More would draw a blot, not a curve."""
    if len(values) <= columns:
        return values
    size = ceil(1.5 * len(values) / columns)
    return [*(fmean(values[at : at + size]) for at in range(0, len(values) - 1, size)), values[-1]]


class CurvePane(Pane, can_focus=True):
    DEFAULT_CLASSES = "pane"

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None or (curve := self.frame.curve) is None:
            return []
        snapshot, ghost = self.frame.snapshot, self.frame.shown.ghost
        series = _series(curve, curve)
        if ghost and ghost.curve:
            series.append(_series(ghost.curve, curve)[0]._replace(name="earlier", style=GHOST))
        step = "epoch" if curve.by_epoch else "update"
        keys = [[(each.name[0], each.style + BOLD), (f" {each.name}", PLAIN)] for each in series]
        smoothed = [("smoothed" if len(series[0].xs) > width - 4 else "", DIM)]
        self.set_subtitle(
            as_many_as_fit([[(f"by {step}{snapshot.whose}", DIM)], *keys, smoothed], width - 4)
        )
        now = snapshot.position.visit / curve.rows if curve.by_epoch else snapshot.position.update
        return chart(self, series, (width, height), cursor=now, unit="%" if curve.test_rows else "")


def _series(curve: Curve, axes: Curve) -> list[Series]:
    """With held-out rows, all are shares of their rows, so that one axis serves."""
    # At a zero start every row is wrong, which would flatten the rest of the curve.
    points = [point for point in curve.points if point.update] or curve.points
    xs = [point.epoch if axes.by_epoch else point.update for point in points]
    scale = 100 / curve.rows if axes.test_rows else 1
    wrong = [point.wrong * scale for point in points]
    series = [Series("wrong", WRONG_MARK, xs, wrong)]
    if curve.test_rows:
        errors = [100 * point.test_errors / curve.test_rows for point in points]
        series.append(Series("test", ACCENT, xs, errors))
    if curve.by_epoch:
        series.append(Series("updates", POSITIVE, xs, [point.made * scale for point in points]))
    elif curve.of_running_weights and points[-1].update == len(points):  # Every update is there.
        series.append(Series("fewest", POSITIVE, xs, np.minimum.accumulate(wrong).tolist()))
    return series
