"""A list to choose one line from. It shows the start of a long one, which its owner can narrow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.segment import Segment
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from perceptron_tui.tui.text import safe
from perceptron_tui.tui.theme import CURSOR

# An OptionList measures every line that it holds, in view or not.
MOST_SHOWN = 200


class Entry(NamedTuple):
    text: str
    action: Callable[[], object] | None = None
    """None for a heading."""
    key: str = ""
    """Goes before the text."""
    note: str = ""
    """Goes after it, faintly."""


class Choices(OptionList):
    @dataclass
    class Picked(Message):
        action: Callable[[], object]

    def __init__(self) -> None:
        super().__init__(compact=True)
        self._entries: Sequence[Entry] = ()

    def show(self, entries: Sequence[Entry]) -> None:
        self._entries = entries[:MOST_SHOWN]
        options = [Option(self._line(e), disabled=e.action is None) for e in self._entries]
        if (hidden := len(entries) - MOST_SHOWN) > 0:
            more = Content.styled(f"  {hidden:,} more: type to narrow the list", "dim")
            options.append(Option(more, disabled=True))
        self.set_options(options)
        self.action_first()

    def _line(self, entry: Entry) -> Content:
        text = safe(self, entry.text)
        if entry.action is None:
            return Content.styled(text, "bold")
        return Content.assemble("  ", (entry.key, "bold"), text, (safe(self, entry.note), "dim"))

    def on_option_list_option_highlighted(self, message: OptionList.OptionHighlighted) -> None:
        if message.option_index == 1:  # The heading above it cannot be reached by the cursor.
            self.scroll_home(animate=False)
        elif message.option_index == MOST_SHOWN - 1:  # Nor can the count of the rest.
            self.scroll_end(animate=False)

    def render_line(self, y: int) -> Strip:
        line = super().render_line(y)
        if self.scroll_offset.y + y != self.highlighted:
            return line
        # An OptionList drops `reverse` from its styles, and colour alone is not enough.
        return Strip([Segment(">" + line.text[1:], self.rich_style + CURSOR)]).apply_meta(
            {"option": self.highlighted}
        )

    def action_select(self) -> None:
        if self.highlighted is not None and (action := self._entries[self.highlighted].action):
            self.post_message(self.Picked(action))
