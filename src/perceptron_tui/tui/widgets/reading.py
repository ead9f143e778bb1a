"""Panes that are read from top to bottom."""

from collections.abc import Iterable, Sequence

from rich.style import Style
from textual.binding import Binding

from perceptron_tui.session.shown import SUSPECT
from perceptron_tui.tui.text import StyledLine, wrapped
from perceptron_tui.tui.theme import BOLD, PLAIN
from perceptron_tui.tui.widgets.lines import Pane

_BORDER_TRIM = 4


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

    def page(self, lines: Sequence[StyledLine], height: int, keys: str) -> list[StyledLine]:
        """The lines in view. The bottom border has the keys, and says if there is more."""
        window = self.window(len(lines), height)
        if window.stop < len(lines):
            is_roomy = len(f"PgDn more  {keys}") <= self.size.width - _BORDER_TRIM
            keys = f"PgDn more  {keys}" if is_roomy else f"PgDn  {keys}"
        self.set_subtitle(keys)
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


class DiagnosisPane(ReadingPane):
    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        self.set_title([("Diagnosis", BOLD)])
        lines: list[StyledLine] = []
        for place, text in enumerate(self.frame.diagnosis):
            lines += [*self.paragraph(text, PLAIN if place else BOLD), []]
        keys = "x leaves the suspects out" if SUSPECT in self.frame.shown.flags else "Esc close"
        return self.page(lines[:-1], height, keys)
