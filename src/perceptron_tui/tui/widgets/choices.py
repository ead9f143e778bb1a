"""A list to choose one line from, of any length."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import set_cell_size
from textual import events
from textual.binding import Binding
from textual.message import Message

from perceptron_tui.tui.theme import BOLD, CURSOR, PLAIN
from perceptron_tui.tui.widgets.lines import StyledLine, fit, safe
from perceptron_tui.tui.widgets.table import Scroller


class Choices(Scroller):
    BINDINGS = [Binding("enter", "pick", show=False)]

    @dataclass
    class Picked(Message):
        place: int

    _texts: Sequence[str] = ()
    _headings: frozenset[int] = frozenset()
    _cursor = 0

    def show(self, texts: Sequence[str], headings: frozenset[int] = frozenset()) -> None:
        """The lines at `headings` cannot be chosen."""
        self._texts, self._headings, self._cursor, self.top = texts, headings, 0, 0
        self.choose(0)

    @property
    def count(self) -> int:
        return len(self._texts)

    @property
    def cursor(self) -> int | None:
        return None if self._cursor in self._headings or not self._texts else self._cursor

    def choose(self, place: int) -> None:
        onward, back = range(place, self.count), range(place, -1, -1)
        ways = (onward, back) if place >= self._cursor else (back, onward)
        self._cursor = next((p for way in ways for p in way if p not in self._headings), 0)
        if self.size.height:
            self.reveal(max(0, self._cursor - 1))
            self.reveal(self._cursor)
        self.redraw()

    def action_pick(self) -> None:
        if self.cursor is not None:
            self.post_message(self.Picked(self.cursor))

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        place = self.top + event.y
        if place < self.count and place not in self._headings:
            self.choose(place)
            self.action_pick()

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines: list[StyledLine] = []
        window = self.window()
        for place in window:
            text = safe(self, self._texts[place])
            if place in self._headings:
                lines.append([(fit(text, width), BOLD)])
                continue
            more = (
                f"  ({self.count - window.stop:,} more)"
                if place == window[-1] < self.count - 1
                else ""
            )
            chosen = place == self._cursor
            text = set_cell_size(
                fit(f"{'>' if chosen else ' '} {text}", width - len(more)), width - len(more)
            )
            lines.append([(text + more, CURSOR if chosen else PLAIN)])
        return lines
