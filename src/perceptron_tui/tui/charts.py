"""Lines and curves as characters. Only this module knows plotext."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import plotext
from numpy.typing import NDArray

from perceptron_tui.data.features import Ints
from perceptron_tui.plot.geometry import Stroke


@cache
def _bare_figure() -> Any:
    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.axes(False)
    for axis in "xy":
        figure.ruler(axis).frequency(0)
        figure.ruler(axis).alignment(lim="edge")
    return figure


@lru_cache(64)
def draw(
    stroke: Stroke, width: int, height: int, marker: str = "braille"
) -> tuple[Ints, Ints, NDArray[np.str_]]:
    """Return the lines, the columns and the characters of the cells that a stroke passes through.

    plotext's figure is global, so call this from the UI thread only. plotext gets no point outside
    the grid, since it clips slowly and fails on huge numbers.
    """
    figure = _bare_figure()
    figure.clear.data()
    figure.plot_size(width, height)
    figure.ruler("x").lim(0, width)
    figure.ruler("y").lim(0, height)
    for path in stroke:
        if path.xs:
            xs, ys = np.clip(path.xs, 1e-6, width - 1e-6), np.clip(path.ys, 1e-6, height - 1e-6)
            signal = figure.signal(xs.tolist(), ys.tolist(), marker=marker)
            figure.draw(signal.lines() if path.joined else signal)
    text = figure.build().string(colorless=True).replace("\n", "")
    chars = np.array(list(text)).reshape(height, width)[::-1]
    lines, columns = np.nonzero(chars != " ")
    return lines, columns, chars[lines, columns]
