"""The bases of the widgets here: panes that compose their own lines of styled text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from perceptron_tui.session.frame import Frame
from perceptron_tui.tui.text import StyledLine, wrapped
from perceptron_tui.tui.theme import BOLD, PLAIN


class Pane(Widget):
    """A subclass draws `self.frame` in `compose_lines`. Only lines that change are repainted."""

    frame: Frame
    has_content = False
    lines: Sequence[StyledLine] = ()
    _title: StyledLine = ()
    _subtitle: StyledLine = ()

    @dataclass
    class Pressed(Message):
        pane: "Pane"

    def compose_lines(self, width: int, height: int) -> Sequence[StyledLine]:
        raise NotImplementedError

    def show(self, frame: Frame) -> None:
        self.frame, self.has_content = frame, True
        self.redraw()

    def redraw(self) -> None:
        (width, height), before = self.size, self.lines
        is_seen = self.has_content and self.display and width
        self.lines = self.compose_lines(width, height) if is_seen else []
        pairs = enumerate(zip_longest(before, self.lines))
        if changed := [Region(0, y, width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh(*changed)

    def set_title(self, title: str | StyledLine) -> None:
        line = [(title, BOLD)] if isinstance(title, str) else title
        if line != self._title:  # Setting a title repaints the whole pane.
            self._title, self.border_title = line, Text.assemble(*line)

    def set_subtitle(self, subtitle: str | StyledLine) -> None:
        line = [(subtitle, PLAIN)] if isinstance(subtitle, str) else subtitle
        if line != self._subtitle:
            self._subtitle, self.border_subtitle = line, Text.assemble(*line)

    def paragraph(self, text: str, style: Style = PLAIN, width: int = 0) -> list[StyledLine]:
        lines = wrapped(self, text, (width or self.size.width) - 2)
        return [[(f" {line}", style)] for line in lines]

    def on_resize(self) -> None:
        self.redraw()

    def on_show(self) -> None:
        self.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.post_message(self.Pressed(self))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # This is too slow to work out for every line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else ()
        strip = Strip([Segment(text, self._base + style) for text, style in line])
        return strip.adjust_cell_length(self.size.width, self._base)


class Scroller(Pane, can_focus=True):
    """A pane that shows part of a long list, from the line at `top`."""

    DEFAULT_CLASSES = "pane"
    BINDINGS = [
        ("up", "move(-1)"),
        ("down", "move(1)"),
        ("pageup", "page(-1)"),
        ("pagedown", "page(1)"),
        ("home", f"move({-(10**12)})"),
        ("end", f"move({10**12})"),
    ]
    top = 0
    fixed_lines = 0
    """How many of the pane's lines do not scroll."""

    @property
    def page_size(self) -> int:
        return max(1, self.size.height - self.fixed_lines)

    def window(self, count: int, height: int) -> range:
        """Return which of `count` lines are in view."""
        self.top = max(0, min(self.top, count - height))
        return range(self.top, min(count, self.top + height))

    def scroll_lines(self, lines: int) -> None:
        self.top += lines
        self.redraw()

    def action_move(self, lines: int) -> None:
        self.scroll_lines(lines)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.page_size)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(3)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-3)


class ReadingPane(Scroller):
    def page(self, lines: Sequence[StyledLine]) -> list[StyledLine]:
        """Return the lines in view, and say in the bottom border if there are more."""
        window = self.window(len(lines), self.size.height)
        more = "Page Down for more" if self.screen.focused is self else "more below"
        self.set_subtitle(more if window.stop < len(lines) else "")
        return [lines[index] for index in window]


class TextPane(ReadingPane):
    """Paragraphs, of which the first is the verdict."""

    paragraphs: Sequence[str] = ()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.set_title(title)

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines: list[StyledLine] = []
        for index, text in enumerate(self.paragraphs):
            lines += [*self.paragraph(text, PLAIN if index else BOLD), []]
        return self.page(lines[:-1])
