"""Lines and curves as characters. Only this module knows plotext."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import plotext
from numpy.typing import NDArray

from perceptron_tui.data.features import Ints
from perceptron_tui.plot.geometry import Stroke

_INSIDE = 1e-6


class Drawn(NamedTuple):
    """The cells that a stroke passes through, counted from the bottom left."""

    lines: Ints
    columns: Ints
    chars: NDArray[np.str_]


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
def draw(stroke: Stroke, width: int, height: int, marker: str = "braille") -> Drawn:
    """plotext's figure is global, so call this from the UI thread only.

    It is given cell numbers and nothing outside the grid: it raises on equal, huge or infinite
    limits, and is slow on what it must clip.
    """
    figure = _bare_figure()
    figure.clear.data()
    figure.plot_size(width, height)
    figure.ruler("x").lim(0, width)
    figure.ruler("y").lim(0, height)
    for path in stroke:
        if path.xs:
            xs = np.clip(path.xs, _INSIDE, width - _INSIDE).tolist()
            ys = np.clip(path.ys, _INSIDE, height - _INSIDE).tolist()
            signal = figure.signal(xs, ys, marker=marker)
            figure.draw(signal.lines() if path.joined else signal)
    text = figure.build().string(colorless=True).replace("\n", "")
    chars = np.frombuffer(text.encode("utf-32-le"), "<U1").reshape(height, width)[::-1]
    lines, columns = np.nonzero(chars != " ")
    return Drawn(lines, columns, chars[lines, columns])
