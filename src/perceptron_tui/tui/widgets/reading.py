"""Panes that are read from top to bottom."""

from collections.abc import Iterable, Sequence

from rich.style import Style
from textual.binding import Binding

from perceptron_tui.tui.text import StyledLine, wrapped
from perceptron_tui.tui.theme import BOLD, PLAIN
from perceptron_tui.tui.widgets.lines import Pane


class ReadingPane(Pane, can_focus=True):
    DEFAULT_CLASSES = "pane"
    BINDINGS = [
        Binding("up", "scroll_by(-1)", show=False),
        Binding("down", "scroll_by(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "turn(-100000000)", show=False),
        Binding("end", "turn(100000000)", show=False),
    ]
    top = 0

    def window(self, count: int, height: int) -> range:
        self.top = max(0, min(self.top, count - height))
        return range(self.top, min(count, self.top + height))

    def page(self, lines: Sequence[StyledLine], height: int, note: str = "") -> list[StyledLine]:
        """The lines in view. The bottom border has the note, and says if there is more."""
        window = self.window(len(lines), height)
        more = ("Page Down for more" if self.has_focus else "more below") * (
            window.stop < len(lines)
        )
        self.set_subtitle("  ".join(filter(None, [note.strip(), more])))
        return list(lines[window.start : window.stop])

    def paragraph(self, text: str, style: Style = PLAIN) -> Iterable[StyledLine]:
        return ([(f" {part}", style)] for part in wrapped(self, text, self.size.width - 2))

    def action_scroll_by(self, lines: int) -> None:
        self.top += lines
        self.redraw()

    def action_turn(self, pages: int) -> None:
        self.action_scroll_by(pages * max(1, self.size.height - 1))

    def on_mouse_scroll_down(self) -> None:
        self.action_scroll_by(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_scroll_by(-3)


class TextPane(ReadingPane):
    """Paragraphs, of which the first is the verdict."""

    paragraphs: Sequence[str] = ()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.set_title([(title, BOLD)])

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines: list[StyledLine] = []
        for index, text in enumerate(self.paragraphs):
            lines += [*self.paragraph(text, PLAIN if index else BOLD), []]
        return self.page(lines[:-1], height)
