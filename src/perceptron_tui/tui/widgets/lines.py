"""The base of every widget here: it holds finished lines, and costs only what it shows."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.dom import DOMNode
from textual.strip import Strip
from textual.widget import Widget

from perceptron_tui.debugger.debugger import Frame
from perceptron_tui.tui.terminal.glyphs import shown

StyledLine = Sequence[tuple[str, Style]]


def safe(node: DOMNode, text: str) -> str:
    """Every text that may hold a user's own passes through here on its way to the screen."""
    return shown(text, getattr(node.app, "ascii_only", False))


def content(node: DOMNode, *paragraphs: str) -> Content:
    """For Textual's own widgets, which would read a plain string as markup."""
    return Content("\n".join(safe(node, paragraph) for paragraph in paragraphs))


def fit(text: str, width: int) -> str:
    """Cut to so many cells, with a mark where something is missing."""
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def runs(chars: Iterable[str], styles: Iterable[Style]) -> StyledLine:
    """Join neighbouring cells of one style."""
    groups = [
        list(g) for _, g in groupby(zip(chars, styles, strict=True), lambda cell: id(cell[1]))
    ]
    return [("".join([char for char, _ in group]), group[0][1]) for group in groups]


class Lines(Widget):
    ALLOW_SELECT = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.lines: Sequence[StyledLine] = []
        self._titles: tuple[str, str] = "", ""

    def compose_lines(self, width: int, height: int) -> Sequence[StyledLine]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        lines = self.compose_lines(width, height) if self.display and width > 0 else []
        if lines != self.lines:
            self.lines = lines
            self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def on_show(self) -> None:
        self.redraw()

    def set_subtitle(self, text: str) -> None:
        if text != self._titles[1]:
            self._titles = self._titles[0], text
            self.border_subtitle = Content(text)

    def set_title(self, text: str) -> None:
        if text != self._titles[0]:
            self._titles = text, self._titles[1]
            self.border_title = Content(text)

    def render_line(self, y: int) -> Strip:
        base = self.rich_style
        line = self.lines[y] if y < len(self.lines) else ()
        strip = Strip([Segment(text, base + style) for text, style in line])
        return strip.adjust_cell_length(self.size.width, base)


class Pane(Lines):
    """Lines that show a frame."""

    frame: Frame | None = None

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self.redraw()
