"""The app: it wires the controller, the screen and the terminal together."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, ThemeProvider
from textual.widgets import Input

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.debugger.request import Request
from perceptron_tui.debugger.settings import Settings
from perceptron_tui.tui.actions.exporting import leave
from perceptron_tui.tui.commands import COMMANDS, perform
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.dialogs.palette import Palette
from perceptron_tui.tui.dialogs.working import Working
from perceptron_tui.tui.screen import SMALLEST, DebuggerScreen
from perceptron_tui.tui.terminal.glyphs import AsciiFilter
from perceptron_tui.tui.terminal.typeahead import Typeahead
from perceptron_tui.tui.theme import TERMINAL

_ASCII = AsciiFilter()


class PerceptronApp(App[None]):
    TITLE = "perceptron-tui"
    CSS_PATH = ["app.tcss", "dialogs.tcss"]
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("ctrl+c", "interrupt", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(
        self,
        request: Request | None = None,
        settings: Settings | None = None,
        ascii_only: bool = False,
        theme: str | None = None,
    ) -> None:
        themes = {TERMINAL.name: TERMINAL, **BUILTIN_THEMES}
        if (theme := theme or TERMINAL.name) not in themes:
            raise PerceptronError(f"There is no theme '{theme}'. Choose from {', '.join(themes)}.")
        # Under NO_COLOR, only the terminal's own colours are sure to be legible.
        no_color = "NO_COLOR" in os.environ
        super().__init__(ansi_color=True if no_color else None)
        self.register_theme(TERMINAL)
        self.theme = TERMINAL.name if no_color else theme
        self.animation_level = "none"
        self.ascii_only, self._request = ascii_only, request
        self.light_background = False
        self.typeahead = Typeahead(self, super().on_event)
        self.controller = Controller(self, self.typeahead, settings or Settings())

    def get_driver_class(self) -> type[Driver]:
        if os.name != "posix":
            return super().get_driver_class()
        from perceptron_tui.tui.terminal.driver import TerminalDriver

        return TerminalDriver

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, _ASCII] if self.ascii_only else filters

    def set_background(self, light: bool) -> None:
        """The terminal has said what colour it is."""
        if light != self.light_background:
            self.light_background = light
            self.controller.refresh()

    def get_default_screen(self) -> Screen[None]:
        return DebuggerScreen(self.controller)

    def on_mount(self) -> None:
        self.run_worker(self.typeahead.run())
        if self._request:
            self.typeahead.flowing.clear()
            self.call_after_refresh(self.controller.open, self._request)
        else:
            self.controller.pick_file()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.typeahead.add(event)
        else:
            await super().on_event(event)

    def on_resize(self, event: events.Resize) -> None:
        if link := getattr(self._driver, "link", None):
            link.resize(*event.size)
        self.set_class(
            event.size.width < SMALLEST[0] or event.size.height < SMALLEST[1], "-too-small"
        )

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):
            event.widget.cursor_blink = False  # It would write to the terminal for ever.

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, DebuggerScreen):
            for name, command in COMMANDS.items():
                title = f"{name} ({command.key})"
                yield SystemCommand(title, command.help, partial(perform, self.controller, name))
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def search_themes(self) -> None:
        self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    def on_unmount(self) -> None:
        self.controller.close()

    async def action_quit(self) -> None:
        leave(self.controller)

    def action_interrupt(self) -> None:
        opened = self.controller.opened
        if isinstance(self.screen, Working):
            self.screen.action_close()
        elif opened and opened.runner.running:
            opened.runner.pause()
        else:
            leave(self.controller)
