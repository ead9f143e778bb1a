"""A picture as cells, each with a character, a style and a tint of its own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from rich.cells import cell_len
from rich.style import Style
from textual.dom import DOMNode

from perceptron_tui.data.features import Mask
from perceptron_tui.plot.geometry import Stroke
from perceptron_tui.tui.terminal.glyphs import split_into_cells
from perceptron_tui.tui.text import StyledLine, beside, is_ascii_only
from perceptron_tui.tui.theme import DIM, PLAIN


class Cells:
    """The arrays are indexed by line and column, and lines count from the bottom."""

    def __init__(self, node: DOMNode, width: int, height: int) -> None:
        self.width, self.height, self._ascii_only = width, height, is_ascii_only(node)
        self.chars = np.full((height, width), " ", object)
        self.styles = np.full((height, width), PLAIN, object)
        self.tints = np.full((height, width), PLAIN, object)

    def put(self, where: Any, chars: Any, style: Style) -> None:
        self.chars[where], self.styles[where] = chars, style

    def write(self, line: int, column: int, text: str, style: Style) -> None:
        """What does not fit is left out."""
        for index, char in enumerate(split_into_cells(text), column):
            if 0 <= line < self.height and 0 <= index < self.width:
                self.put((line, index), char, style)

    def write_near(self, point: Sequence[float], text: str, style: Style, within: Mask) -> None:
        """Write in the empty cells of an area that are nearest to a line and a column."""
        if (length := cell_len(text)) <= self.width:
            windows = sliding_window_view(within & (self.chars == " "), length, axis=1)
            lines, columns = np.nonzero(windows.all(axis=2))
            aside = np.maximum(0, abs(columns + length / 2 - point[1]) - length / 2)
            if len(lines):
                best = np.hypot(2 * (lines + 0.5 - point[0]), aside).argmin()
                self.write(lines[best], columns[best], text, style)

    def stroke(self, stroke: Stroke, style: Style, plain: str) -> None:
        """Draw in braille, or with the character `plain` where only ASCII will do."""
        if stroke:
            from perceptron_tui.tui.charts import draw  # plotext is slow to import.

            marker = plain if self._ascii_only else "braille"
            lines, columns, chars = draw(stroke, self.width, self.height, marker)
            self.put((lines, columns), chars, style)

    def lines(
        self, labels: Mapping[int, StyledLine], gutter: int, ticks: Mapping[int, str]
    ) -> list[StyledLine]:
        """Return the picture, top first, with labels in a gutter to its left and ticks below it."""
        below = ""
        for column, text in ticks.items():
            start = max(0, gutter + min(column - len(text) // 2, self.width - len(text)))
            if start > len(below) or not below:
                below = below.ljust(start) + text
        order = range(self.height)[::-1]
        lines = beside([labels.get(y, ()) for y in order], [*map(self._runs, order)], gutter)
        return [*lines, [(below, DIM)]]

    def _runs(self, line: int) -> StyledLine:
        """Join neighbours that look alike, since Textual's time goes by the number of pieces."""
        texts, styles, look, hides_spaces = list[str](), list[Style](), (None, None), False
        cells = (each[line].tolist() for each in (self.chars, self.styles, self.tints))
        for char, style, tint in zip(*cells, strict=True):
            if tint is look[1] and (style is look[0] or (char == " " and hides_spaces)):
                texts[-1] += char
            else:
                look, hides_spaces = (style, tint), not (style.reverse or style.underline)
                texts.append(char)
                styles.append(style + tint)
        return list(zip(texts, styles, strict=True))


def tick_labels(ticks: Mapping[int, str], gutter: int) -> dict[int, StyledLine]:
    return {line: [(text.rjust(gutter - 1), DIM)] for line, text in ticks.items()}
