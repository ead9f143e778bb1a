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
    # A ruler with no ticks takes no room, so its room is added back below.
    figure.plot_size(width + gutter * bool(y_ticks), height + bool(x_ticks))
    figure.axes(False)
    rulers = (
        ("x", width, dict(x_ticks)),
        ("y", height, {line: f"{text:>{gutter - 1}} " for line, text in y_ticks}),
    )
    for axis, cells, ticks in rulers:
        figure.ruler(axis).lim(0, max(1, cells - 1))
        if ticks:
            figure.ruler(axis).ticks(list(ticks), list(ticks.values()))
        else:
            figure.ruler(axis).frequency(0)
    for marker in {marker for _, _, marker in marks} or {" "}:
        points = [(x, y) for x, y, mark in marks if mark == marker] or [(0, 0)]
        figure.draw(figure.signal(*map(list, zip(*points, strict=True)), marker=marker))
    text: str = figure.build().string(colorless=True)
    return [line.rjust(gutter + width) for line in text.split("\n")[: height + 1]]
