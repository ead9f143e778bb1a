"""Rows of pixels, and their weights, as pictures."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from rich.cells import set_cell_size
from rich.color import Color
from rich.style import Style
from textual.widget import Widget

from perceptron_tui.data.features import Floats
from perceptron_tui.tui.inks import inks
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import DIM, PLAIN

_LEVELS = 8
_GAP = 2
_SMALLEST = 14
# Colours of the 256-colour palette, from zero up. Dark orange would come out olive there.
_GREYS = 16, 235, 238, 240, 243, 246, 249, 252, 231
_REDS = 16, 52, 52, 88, 124, 160, 196, 203, 210
_BLUES = 16, 17, 18, 19, 20, 21, 27, 33, 75


def _in_colour(pane: Widget) -> bool:
    return bool(inks(pane).tints) and not getattr(pane.app, "ascii_only", False)


def legend(pane: Widget) -> str:
    return "red is +, blue is -" if _in_colour(pane) else "+ # positive, - = negative"


def gallery(
    pane: Widget, pictures: Sequence[tuple[str, Floats]], side: int, height: int
) -> list[StyledLine]:
    """Captioned pictures, as many abreast as fit. A character is one pixel wide and two high."""
    room, in_colour = pane.size.width - 1, _in_colour(pane)
    largest = max(_SMALLEST, min(room, 2 * (height - 1)))
    grids = [_resized(values.reshape(side, side), largest) for _, values in pictures]
    width = len(grids[0])
    abreast = max(1, (room + _GAP) // (width + _GAP))
    blocks = []
    for (caption, _), grid in zip(pictures, grids, strict=True):
        heading = set_cell_size(fit(safe(pane, caption), width), width)
        blocks.append([[(heading, DIM)], *_drawn(grid, in_colour)])
    lines: list[StyledLine] = []
    for first in range(0, len(blocks), abreast):
        for parts in zip(*blocks[first : first + abreast], strict=True):
            spaced = [span for part in parts for span in (*part, (" " * _GAP, PLAIN))]
            lines.append([(" ", PLAIN), *spaced[:-1]])
    return lines


def _resized(grid: Floats, largest: int) -> Floats:
    if 2 * len(grid) <= min(largest, 16):
        return grid.repeat(2, axis=0).repeat(2, axis=1)
    step = -(-len(grid) // largest)
    grid = np.pad(grid, (0, -len(grid) % step))
    return np.asarray(grid.reshape(-1, step, len(grid) // step, step).mean(axis=(1, 3)))


def _drawn(grid: Floats, in_colour: bool) -> list[StyledLine]:
    signed = bool(grid.min() < 0)
    levels = np.rint(_LEVELS * grid / (np.abs(grid).max() or 1)).astype(int)
    levels = np.pad(levels, ((0, len(levels) % 2), (0, 0)))
    if not in_colour:
        marks = "====---   +++####" if signed else "         ..::**##"
        means = np.trunc((levels[::2] + levels[1::2]) / 2).astype(int) + _LEVELS
        return [[("".join(marks[level] for level in line), PLAIN)] for line in means.tolist()]
    return [
        [("▀", _style(upper, lower, signed)) for upper, lower in zip(above, below, strict=True)]
        for above, below in zip(levels[::2].tolist(), levels[1::2].tolist(), strict=True)
    ]


@cache
def _style(upper: int, lower: int, signed: bool) -> Style:
    def colour(level: int) -> Color:
        shades = (_BLUES if level < 0 else _REDS) if signed else _GREYS
        return Color.from_ansi(shades[abs(level)])

    return Style(color=colour(upper), bgcolor=colour(lower))
