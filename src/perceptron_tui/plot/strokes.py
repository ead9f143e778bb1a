"""Lines and curves in a plot's own coordinates: cells from its bottom left corner."""

from math import hypot
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints

# A braille cell has this many dots across and up. A cell is twice as high as it is wide.
_DOTS = 2, 4


class Path(NamedTuple):
    xs: tuple[float, ...]
    ys: tuple[float, ...]
    joined: bool = True


Stroke = tuple[Path, ...]


class Plane(NamedTuple):
    """A score that is `at_corner + across × x + up × y`."""

    at_corner: float
    across: float
    up: float

    def line(self, width: int, height: int, level: float = 0) -> Stroke:
        """Where the score has this level, clipped: plotext takes seconds on what it must clip."""
        base, across, up = self.at_corner - level, self.across, self.up
        points: list[tuple[float, float]] = [
            (x, -(base + across * x) / up) for x in (0, width) if up
        ]
        points += [(-(base + up * y) / across, y) for y in (0, height) if across]
        inside = sorted((x, y) for x, y in points if 0 <= x <= width and 0 <= y <= height)
        if len(inside) < 2:
            return ()
        (left, first), (right, last) = inside[0], inside[-1]
        return (Path((left, right), (first, last)),)

    def side_out_of_view(self, width: int, height: int) -> str:
        """Which way the line lies from the middle."""
        middle = self.at_corner + self.across * width / 2 + self.up * height / 2
        if abs(self.up) * height >= abs(self.across) * width:
            return "below" if (middle > 0) == (self.up > 0) else "above"
        return "left of" if (middle > 0) == (self.across > 0) else "right of"


def arrow(line: Path, direction: tuple[float, float], width: int, height: int) -> Stroke:
    """From a point on the line, as far from the middle of the plot as leaves it room."""
    across, up = direction[0], 2 * direction[1]
    length = max(6.0, min(width, 2 * height) / 6)
    across, up = (length * part / hypot(across, up) for part in (across, up))
    for share in (0.15, 0.85, 0.3, 0.7, 0.5):
        x, y = (ends[0] + share * (ends[1] - ends[0]) for ends in (line.xs, line.ys))
        tip_x, tip_y = x + across, y + up / 2
        if 2 < tip_x < width - 2 and 1 < tip_y < height - 1:
            xs = [tip_x - 0.3 * across + turn * 0.2 * up for turn in (1, -1)]
            ys = [tip_y - (0.3 * up + turn * 0.2 * across) / 2 for turn in (1, -1)]
            head = Path((xs[0], tip_x, xs[1]), (ys[0], tip_y, ys[1]))
            return Path((x, tip_x), (y, tip_y)), head
    return ()


def dashed(stroke: Stroke) -> Stroke:
    """The same, as loose dots."""
    paths = []
    for path in stroke:
        xs, ys = np.array(path.xs), np.array(path.ys)
        if path.joined:
            along = np.append(0, np.hypot(np.diff(xs), 2 * np.diff(ys)).cumsum())
            marks = np.arange(0, along[-1], 1.5)
            xs, ys = np.interp(marks, along, xs), np.interp(marks, along, ys)
        else:
            xs, ys = xs[::3], ys[::3]
        paths.append(Path(tuple(xs.tolist()), tuple(ys.tolist()), joined=False))
    return tuple(paths)


def winners(corner_scores: Floats, later_wins: bool, dots: tuple[int, int] = (1, 1)) -> Ints:
    """Which class scores highest in each cell, or at each dot, from the scores at the corners."""
    _, lines, columns = corner_scores.shape
    codes = np.flatnonzero((corner_scores == corner_scores.max(axis=0)).any(axis=(1, 2)))
    codes = codes[::-1] if later_wins else codes
    scores = _blend(lines, dots[1]) @ corner_scores[codes] @ _blend(columns, dots[0]).T
    return np.asarray(codes[scores.argmax(0)])


def _blend(corners: int, dots: int) -> Floats:
    places = (np.arange((corners - 1) * dots) + 0.5) / dots
    return np.asarray(np.maximum(0, 1 - np.abs(places[:, None] - np.arange(corners))))


def borders(corner_scores: Floats, later_wins: bool = False) -> Stroke:
    """The dots at which another class takes over."""
    best = winners(corner_scores, later_wins, _DOTS)
    changes = np.zeros(best.shape, bool)
    changes[:-1] = best[:-1] != best[1:]
    changes[:, :-1] |= best[:, :-1] != best[:, 1:]
    lines, columns = np.nonzero(changes)
    xs, ys = (columns + 0.5) / _DOTS[0], (lines + 0.5) / _DOTS[1]
    return (Path(tuple(xs.tolist()), tuple(ys.tolist()), joined=False),) if len(xs) else ()
