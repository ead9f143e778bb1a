"""A picture as cells, each with a character, an ink and a tint of its own."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from rich.cells import cell_len
from rich.style import Style

from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.plot.geometry import Axis, Stroke
from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.theme import DIM, PLAIN


class Cells:
    """Lines count from the bottom."""

    def __init__(self, width: int, height: int, ascii_only: bool) -> None:
        self.width, self.height, self._ascii_only = width, height, ascii_only
        self._chars = np.full((height, width), " ")
        self._inks = np.zeros((height, width), np.int16)
        self._styles = [PLAIN]

    def put(self, lines: Any, columns: Any, chars: Any, style: Style) -> None:
        self._chars[lines, columns], self._inks[lines, columns] = chars, len(self._styles)
        self._styles.append(style)

    def fill(self, where: Mask, char: str, style: Style) -> None:
        lines, columns = np.nonzero(where)
        self.put(lines, columns, char, style)

    def write(self, line: int, column: int, text: str, style: Style) -> None:
        """Narrow characters only. What does not fit is left out."""
        text, column = text[max(0, -column) : max(0, self.width - column)], max(0, column)
        if text and 0 <= line < self.height:
            self.put(line, slice(column, column + len(text)), list(text), style)

    def label(self, where: Mask, text: str, style: Style) -> None:
        """Write in the free room nearest to the middle of an area, if it has any."""
        free, span = where & (self._chars == " "), len(text) + 2
        if span > self.width:
            return
        lines, columns = np.nonzero(sliding_window_view(free, span, axis=1).all(axis=2))
        if len(lines):
            line, column = np.argwhere(where).mean(axis=0)
            best = np.hypot(2 * (lines - line), columns + span / 2 - column).argmin()
            self.write(lines[best], columns[best] + 1, text, style)

    def write_near(self, line: float, column: float, text: str, style: Style) -> None:
        """Write in the free room nearest to a point, if there is any close by."""
        if len(text) > self.width:
            return
        free = sliding_window_view(self._chars == " ", len(text), axis=1).all(axis=2)
        lines, columns = np.nonzero(free)
        aside = np.maximum(0, np.maximum(columns - column, column - columns - len(text)))
        distances = np.hypot(2 * (lines + 0.5 - line), aside)
        if len(lines) and distances.min() < 5:
            self.write(lines[distances.argmin()], columns[distances.argmin()], text, style)

    def stroke(self, stroke: Stroke, style: Style, plain: str, every: int = 1) -> None:
        """In braille, or in `plain` where only ASCII will do. `every` thins it."""
        if stroke:
            from perceptron_tui.tui.charts import draw

            marker = plain if self._ascii_only else "braille"
            lines, columns, chars = draw(stroke, self.width, self.height, marker)
            self.put(lines[::every], columns[::every], chars[::every], style)

    def lines(self, tints: Sequence[Style] = (), regions: Ints | None = None) -> list[StyledLine]:
        """Top first. `regions` picks each cell's tint, or none with -1."""
        solid = np.array([bool(style.reverse or style.underline) for style in self._styles])[
            self._inks
        ]
        # A space looks the same in any ink, so it takes its neighbour's and breaks no run.
        own = np.where(self._chars != " ", np.arange(self.width), 0)
        np.maximum.accumulate(own, axis=1, out=own)
        inks = np.take_along_axis(np.where(solid, 0, self._inks), own, axis=1)
        inks = np.where(solid, self._inks, inks)
        papers = [*tints, PLAIN]
        paper = np.full(inks.shape, len(tints))
        if tints and regions is not None:
            paper = np.where(regions < 0, paper, regions % len(tints))
        keys = inks * len(papers) + paper
        styles = {
            key: _on(self._styles[key // len(papers)], papers[key % len(papers)])
            for key in np.unique(keys).tolist()
        }
        lines, columns = np.nonzero(np.diff(keys, axis=1, prepend=-1))
        ends = np.append(columns[1:], 0)
        ends[ends == 0] = self.width
        texts = self._chars.view(f"U{self.width}").ravel().tolist()
        result: list[list[tuple[str, Style]]] = [[] for _ in texts]
        runs = (each.tolist() for each in (lines, columns, ends, keys[lines, columns]))
        for line, start, end, key in zip(*runs, strict=True):
            result[line].append((texts[line][start:end], styles[key]))
        return list(result[::-1])


@lru_cache(512)
def _on(ink: Style, paper: Style) -> Style:
    return ink + paper


def tick_line(x: Axis, ticks: dict[int, str], gutter: int) -> StyledLine:
    """Return the numbers that go below a picture which begins `gutter` cells from the left."""
    line = ""
    for cell, text in ticks.items():
        start = max(0, min(gutter + cell - len(text) // 2, gutter + x.cells - len(text)))
        if start > len(line) or not line:
            line = line.ljust(start) + text
    return [(line, DIM)]


def numbered(lines: Sequence[StyledLine], ticks: dict[int, str], gutter: int) -> list[StyledLine]:
    """Return the lines with the vertical axis's numbers to their left."""
    return [
        [(f"{ticks.get(len(lines) - 1 - index, ''):>{gutter - 1}} ", DIM), *line]
        for index, line in enumerate(lines)
    ]


def starting_with(start: StyledLine, line: StyledLine) -> StyledLine:
    """Cover the start of a line of cells with text, which may have wide characters."""
    covered, result = sum(cell_len(text) for text, _ in start), list(start)
    for text, style in line:
        result.append((text[max(0, covered) :], style))
        covered -= len(text)
    return result
