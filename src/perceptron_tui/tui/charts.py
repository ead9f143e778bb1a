"""Marks on a grid of cells, with ticks. Only this module knows plotext."""

from functools import lru_cache

import plotext

Marks = tuple[tuple[int, int, str], ...]
Ticks = tuple[tuple[int, str], ...]


@lru_cache(32)
def draw(
    width: int, height: int, gutter: int, marks: Marks, x_ticks: Ticks, y_ticks: Ticks
) -> list[str]:
    """`height` lines of `gutter + width` characters, top first, then a line of x ticks.

    plotext is given whole cell numbers and nothing outside the grid. It raises on equal, huge or
    infinite limits and is slow on what it must clip, and this way it never meets any of those.
    Its figure is global, so call this from the UI thread only.
    """
    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(gutter + width, height + 1)
    figure.axes(False)
    rulers = (
        ("x", width, dict(x_ticks) or {0: " "}),
        ("y", height, {line: f"{text:>{gutter - 1}} " for line, text in y_ticks or ((0, ""),)}),
    )
    for axis, cells, ticks in rulers:
        figure.ruler(axis).lim(0, max(1, cells - 1))
        figure.ruler(axis).ticks(list(ticks), list(ticks.values()))
    for marker in {marker for _, _, marker in marks} or {" "}:
        points = [(x, y) for x, y, mark in marks if mark == marker] or [(0, 0)]
        figure.draw(figure.signal(*map(list, zip(*points, strict=True)), marker=marker))
    text: str = figure.build().string(colorless=True)
    return [line.ljust(gutter + width) for line in text.split("\n")[: height + 1]]
