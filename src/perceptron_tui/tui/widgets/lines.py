"""The base of every widget here: it holds finished lines, and costs only what it shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.content import Content
from textual.dom import DOMNode
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from perceptron_tui.debugger.debugger import Frame
from perceptron_tui.tui.terminal.glyphs import shown
from perceptron_tui.tui.theme import PLAIN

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


def wrapped(node: DOMNode, text: str, width: int) -> list[str]:
    parts = Text(safe(node, text)).wrap(node.app.console, max(1, width))
    return [part.plain.rstrip() for part in parts]


def as_many_as_fit(parts: Iterable[StyledLine], width: int) -> StyledLine:
    """For a legend: the parts two spaces apart, without those that there is no room for."""
    line: list[tuple[str, Style]] = []
    for part in parts:
        longer = [*line, ("  ", PLAIN), *part] if line else list(part)
        if sum(cell_len(text) for text, _ in longer) <= width:
            line = longer
    return line


def _title(text: str | StyledLine) -> Content:
    return Content(text) if isinstance(text, str) else Content.from_rich_text(Text.assemble(*text))


class Lines(Widget):
    ALLOW_SELECT = False
    _base = PLAIN

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.lines: Sequence[StyledLine] = []
        self._titles: tuple[str | StyledLine, str | StyledLine] = "", ""

    def compose_lines(self, width: int, height: int) -> Sequence[StyledLine]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        lines = self.compose_lines(width, height) if self.display and width > 0 else []
        changed = [y for y, (old, new) in enumerate(zip_longest(self.lines, lines)) if old != new]
        self.lines = lines
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def on_resize(self) -> None:
        self.redraw()

    def on_show(self) -> None:
        self.redraw()

    def set_subtitle(self, text: str | StyledLine) -> None:
        if text != self._titles[1]:
            self._titles = self._titles[0], text
            self.border_subtitle = _title(text)

    def set_title(self, text: str | StyledLine) -> None:
        if text != self._titles[0]:
            self._titles = text, self._titles[1]
            self.border_title = _title(text)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # Slow to work out, so not for every line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        base = self._base
        line = self.lines[y] if y < len(self.lines) else ()
        length = cell_len("".join([text for text, _ in line]))
        strip = Strip([Segment(text, base + style) for text, style in line], length)
        return strip.adjust_cell_length(self.size.width, base)


class Pane(Lines):
    """Lines that show a frame."""

    frame: Frame | None = None

    @dataclass
    class Pressed(Message):
        pane: "Pane"

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.post_message(self.Pressed(self))

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self.redraw()
