"""The base of every widget here: it holds finished lines, and costs only what it shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from perceptron_tui.session.frame import Frame
from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.theme import PLAIN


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
