"""Small charts of values over a run: the learning curve, and one row's score."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from perceptron_tui.analysis.curve import CurvePoint
from perceptron_tui.analysis.plot.geometry import Axis
from perceptron_tui.analysis.story import Story
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, NEGATIVE, PLAIN, WRONG
from perceptron_tui.tui.widgets.lines import Lines, StyledLine, runs

_STYLES = {"u": ACCENT, "w": WRONG, "t": NEGATIVE, "=": BOLD, "|": DIM, "-": DIM}


def _chart(
    series: Mapping[str, tuple[Sequence[float], Sequence[float]]],
    size: tuple[int, int],
    *,
    counts: bool,
    cursor: float | None = None,
    level: float = 0,
) -> list[StyledLine]:
    """Each series is drawn with its key. Where several meet there is an equals sign."""
    from perceptron_tui.tui.charts import draw

    width, height = size
    if width < 16 or height < 3:
        return []
    across = [x for xs, _ in series.values() for x in xs]
    values = [level, level + counts, *(y for _, ys in series.values() for y in ys)]
    y = Axis.over(min(values), max(values), height - 1, 0)
    y_ticks = y.ticks(2, least=counts)
    y_ticks = y_ticks if len(y_ticks) > 1 else y.ticks(1, least=counts)
    gutter = 1 + max(map(len, y_ticks.values()), default=1)
    x = Axis.over(0, max(1, *across, cursor or 0), width - gutter, 1)
    cells: dict[tuple[int, int], str] = {}
    for marker, (xs, ys) in series.items():
        heights = y.cell(np.array(ys, float))
        if counts:  # A count of zero means convergence, so no other is drawn on that line.
            heights = np.maximum(heights, np.array(ys) > 0)
        for cell in zip(x.cell(np.array(xs, float)).tolist(), heights.tolist(), strict=True):
            cells[cell] = marker if cells.get(cell, marker) == marker else "="
    marks = tuple((*cell, marker) for cell, marker in cells.items())
    x_ticks = {cell: text for cell, text in x.ticks(7, least=1).items() if text[0] != "-"}
    drawn = draw(x.cells, y.cells, gutter, marks, tuple(x_ticks.items()), tuple(y_ticks.items()))

    column = None if cursor is None else gutter + int(x.cell(np.array([cursor]))[0])
    ruled = None if counts else y.cells - 1 - int(y.cell(np.array([float(level)]))[0])
    lines = []
    for place, text in enumerate(drawn[:-1]):
        chars = list(text[:gutter] + text[gutter:].replace(" ", "-" if place == ruled else " "))
        if column is not None and chars[column] == " ":
            chars[column] = "|"
        styles = [DIM] * gutter + [_STYLES.get(char, PLAIN) for char in chars[gutter:]]
        lines.append(runs(chars, styles))
    return [*lines, [(drawn[-1], DIM)]]


class Curve(Lines, can_focus=True):
    def __init__(self, **options: Any) -> None:
        super().__init__(classes="pane", **options)
        self.points: list[CurvePoint] = []
        self._now = 0.0

    def show(self, points: list[CurvePoint], now: float) -> None:
        """`now` is the current position, in epochs."""
        self.points, self._now = points, now
        self.redraw()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        points = self.points
        if not points:
            return []
        trained = points[1:]
        # At a zero start every row is wrong, which would flatten the rest of the curve.
        points = trained or points
        epochs = [point.epoch for point in points]
        series = {
            "u": ([point.epoch for point in trained], [point.updates for point in trained]),
            "w": (epochs, [point.wrong for point in points]),
        }
        legend = (
            ["u updates", "w wrong", "| now"]
            if width < 54 or points[0].test_errors is not None
            else ["u updates made", "w rows wrong", "| now"]
        )
        if points[0].test_errors is not None:
            series["t"] = epochs, [point.test_errors or 0 for point in points]
            legend.insert(2, "t test")
        legend += ["= both"] * (len("  ".join(legend)) + 12 <= width)
        self.set_subtitle("  ".join(legend))
        return _chart(series, (width, height), counts=True, cursor=self._now)


class ScoreChart(Lines):
    story: Story | None = None
    threshold = 0.0

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.story is None:
            return []
        series = {"*": (self.story.updates * 2, self.story.lowest + self.story.highest)}
        return _chart(series, (width, height), counts=False, level=self.threshold)
