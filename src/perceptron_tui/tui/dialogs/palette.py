"""The command palette, safe against a resize."""

from textual import events
from textual.command import CommandPalette


class Palette(CommandPalette):
    def on_click(self, event: events.Click) -> None:
        # A resize can overtake a click and leave it off the screen. Textual's own handler, which
        # runs after this one, would then raise NoWidget.
        if not self.size.contains_point(event.screen_offset):
            event.prevent_default()
