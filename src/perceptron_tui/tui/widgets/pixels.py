"""Rows of pixels, and their weights, as pictures."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from rich.style import Style
from textual.widget import Widget

from perceptron_tui.data.features import Floats
from perceptron_tui.tui.text import StyledLine, beside, fit, is_ascii_only, safe
from perceptron_tui.tui.theme import DIM, PLAIN, inks

# The colours of the levels from -8 to 8, in the 256-colour palette. Orange would be olive there.
_GREYS = (16,) * 9 + (235, 238, 240, 243, 246, 249, 252, 231)
_BLUES_AND_REDS = 75, 33, 27, 21, 20, 19, 18, 17, 16, 52, 52, 88, 124, 160, 196, 203, 210


def _in_colour(pane: Widget) -> bool:
    return bool(inks(pane).tints) and not is_ascii_only(pane)


def legend(pane: Widget) -> str:
    return "red is +, blue is -" if _in_colour(pane) else "+ # positive, - = negative"


def gallery(
    pane: Widget, pictures: Sequence[tuple[str, Floats]], side: int, width: int
) -> list[StyledLine]:
    """Draw captioned pictures, as many abreast as fit, and none taller than the pane."""
    largest = max(8, min(width - 1, 2 * (pane.size.height - 1)))
    lines, row, column = list[StyledLine](), list[StyledLine](), 1
    for caption, values in pictures:
        grid = _resized(values.reshape(side, side), largest)
        if row and column + len(grid) > width:
            lines, row, column = lines + row, [], 1
        heading = [(fit(safe(pane, caption), len(grid)), DIM)]
        row = beside(row, [heading, *_drawn(grid, _in_colour(pane))], column)
        column += len(grid) + 2
    return lines + row


def _resized(grid: Floats, largest: int) -> Floats:
    if 2 * len(grid) <= min(largest, 16):
        return grid.repeat(2, axis=0).repeat(2, axis=1)
    step = -(-len(grid) // largest)
    grid = np.pad(grid, (0, -len(grid) % step))
    return np.asarray(grid.reshape(-1, step, len(grid) // step, step).mean(axis=(1, 3)))


def _drawn(grid: Floats, in_colour: bool) -> list[StyledLine]:
    """A character is one pixel wide and two pixels high."""
    levels = np.rint(8 * grid / (np.abs(grid).max() or 1)).astype(int)
    levels = np.pad(levels, ((0, len(levels) % 2), (0, 0)))
    if not in_colour:
        marks = "====---   +++####" if grid.min() < 0 else "         ..::**##"
        means = np.trunc((levels[::2] + levels[1::2]) / 2).astype(int) + 8
        return [[("".join(marks[level] for level in line), PLAIN)] for line in means.tolist()]
    colours = np.take(_BLUES_AND_REDS if grid.min() < 0 else _GREYS, levels + 8).tolist()
    return [[*map(_cell, *pair)] for pair in zip(colours[::2], colours[1::2], strict=True)]


@cache
def _cell(upper: int, lower: int) -> tuple[str, Style]:
    return "▀", Style.parse(f"color({upper}) on color({lower})")
