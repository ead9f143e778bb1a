"""The app: it wires the controller, the screen and the terminal together."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from textual import events
from textual.actions import SkipAction
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, ThemeProvider
from textual.widget import Widget
from textual.widgets import Input, OptionList

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.saved import Autosave
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.tui.dialogs.palette import Palette
from perceptron_tui.tui.lobby import SMALLEST, Home, Lobby
from perceptron_tui.tui.terminal.glyphs import AsciiFilter
from perceptron_tui.tui.terminal.typeahead import Typeahead
from perceptron_tui.tui.theme import TERMINAL
from perceptron_tui.tui.work import Tasks

if TYPE_CHECKING:
    from perceptron_tui.session.debugger import Debugger
    from perceptron_tui.tui.controller import Controller

_ASCII = AsciiFilter()


class PerceptronApp(App[None]):
    TITLE = "perceptron-tui"
    CSS_PATH = ["app.tcss", "dialogs.tcss"]
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("ctrl+c", "interrupt", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
        Binding("pageup,pagedown", "guard_paging", show=False, priority=True),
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
        self.ascii_only = ascii_only
        self.light_background = False
        self.typeahead = Typeahead(self, self._deliver)
        self.autosave, self._tasks = Autosave(), Tasks(self, self.typeahead)
        self.controller: Controller | None = None
        self._lobby = Lobby(self._tasks, request, settings or Settings(), self._begin)
        self._home: Home = self._lobby
        self._hidden_focus: Widget | None = None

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
            self._home.repaint()

    def delay_update(self, delay: float = 0) -> None:
        """Textual would hold a new screen back for 50 ms."""

    def get_default_screen(self) -> Screen[None]:
        return self._lobby

    def on_mount(self) -> None:
        self._lobby.enter()
        self.run_worker(self.typeahead.run())

    async def _begin(self, debugger: "Debugger") -> None:
        """The first file has been read."""
        from perceptron_tui.tui.controller import Controller
        from perceptron_tui.tui.screen import DebuggerScreen

        if debugger.workspace.request.model_settings:  # A fitted model opens on its mistakes.
            debugger.shown = debugger.shown.changed(page="Samples", wrong_only=True)
        self.controller = Controller(self._tasks, self.autosave, debugger)
        self._home = DebuggerScreen(self.controller)
        self.add_mode("debugging", lambda: self._home)
        await self.switch_mode("debugging")
        shown = asyncio.Event()
        self._home.call_after_refresh(shown.set)
        await shown.wait()

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Key | events.Paste)
        held = isinstance(event, events.MouseEvent) and self.typeahead.holding
        if event.is_forwarded or not (typed or held):
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key == "ctrl+c" and not self.controller:
            self.exit()  # With no file open there is nothing to pause, or to go back to.
        else:
            self.typeahead.add(event)

    async def _deliver(self, event: events.Event) -> None:
        """While the screen is too small, keys must not answer a dialog that cannot be seen."""
        key = getattr(event, "key", None)
        if not self.has_class("-too-small") or key in ("ctrl+c", "ctrl+z"):
            await super().on_event(event)
        elif key == "q":
            self._home.leave()

    def on_resize(self, event: events.Resize) -> None:
        if link := getattr(self._driver, "link", None):
            link.resize(*event.size)
        too_small = event.size.width < SMALLEST[0] or event.size.height < SMALLEST[1]
        self.set_class(too_small, "-too-small")
        # Textual takes the keyboard from a widget that is hidden, and does not give it back.
        if too_small:
            self._hidden_focus = self.focused or self._hidden_focus
        elif self._hidden_focus and self._hidden_focus.is_attached:
            self._hidden_focus.focus()
            self._hidden_focus = None

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):
            event.widget.cursor_blink = False  # It would write to the terminal for ever.

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is self._home:
            for title, does, run, _ in self._home.commands():
                # The palette reads both as markup, in which a bracket opens a tag.
                yield SystemCommand(title.replace("[", "\\["), does.replace("[", "\\["), run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def search_themes(self) -> None:
        self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    async def action_quit(self) -> None:
        self._home.leave()

    def action_guard_paging(self) -> None:
        """Textual fails on paging a list that has no room on the screen, so the key stops here.

        The palette and the drop-down fields make their own lists, so no subclass could do this.
        """
        lists = self.screen.query(OptionList)
        if all(each.scrollable_content_region for each in lists if each.display):
            raise SkipAction

    def action_interrupt(self) -> None:
        self._home.interrupt()
