"""The app, which wires the controller, the screen and the terminal together.

Until a file is open it shows a screen of its own. It imports little, so the picker shows at once.
"""

import asyncio
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from textual import events
from textual.actions import SkipAction
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.command import CommandPalette
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, ThemeProvider
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from perceptron_tui.errors import Cancelled, PerceptronError
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.saved import Autosave
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.tui.dialogs.picker import Picker
from perceptron_tui.tui.terminal.glyphs import AsciiFilter
from perceptron_tui.tui.terminal.typeahead import Typeahead
from perceptron_tui.tui.text import content
from perceptron_tui.tui.theme import TERMINAL
from perceptron_tui.tui.work import Tasks

if TYPE_CHECKING:
    from perceptron_tui.tui.controller import Controller

_ASCII = AsciiFilter()
_LEAST_WIDTH, _LEAST_HEIGHT = 60, 18
_TOO_SMALL = f"Too small.\nIt needs {_LEAST_WIDTH}x{_LEAST_HEIGHT}.\nq quits."


class Palette(CommandPalette):
    def on_click(self, event: events.Click) -> None:
        # A resize can overtake a click and leave it off the screen. Textual's own handler, which
        # runs after this one, would then raise NoWidget.
        if not self.size.contains_point(event.screen_offset):
            event.prevent_default()


class PerceptronApp(App[None]):
    TITLE = "perceptron-tui"
    CSS_PATH = ["app.tcss", "dialogs.tcss"]
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
        Binding("pageup,pagedown", "guard_paging", priority=True),
        # The main screen has its own bindings for these keys.
        Binding("o", "pick"),
        Binding("question_mark,f1", "help"),
        Binding("q", "quit"),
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
        self.ascii_only, self.light_background = ascii_only, False
        self.typeahead = Typeahead(self, self._deliver)
        self.autosave, self._tasks = Autosave(), Tasks(self, self.typeahead, speaker=self)
        self.controller: Controller | None = None
        self._request, self._settings = request, settings or Settings()
        self._hint = Static(id="hint")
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
        changed, self.light_background = light != self.light_background, light
        if changed and self.controller:
            self.controller.refresh()

    def delay_update(self, delay: float = 0) -> None:
        """Textual would hold a new screen back for 50 ms."""

    def compose(self) -> ComposeResult:
        yield Static(" perceptron-tui ", id="name")
        yield self._hint
        yield Static(_TOO_SMALL, id="too-small")

    def on_mount(self) -> None:
        if self._request:
            self._open(self._request)
        else:
            self.action_pick()
        self.run_worker(self.typeahead.run())

    def action_pick(self, error: str = "") -> None:
        if len(self.screen_stack) == 1:
            self.show_progress("No file is open. Press o to choose one, ? for help or q to quit.")
            settings = self._settings.for_another_file() if error else self._settings
            self.push_screen(Picker(settings, self._open, error))

    def action_help(self) -> None:
        from perceptron_tui.tui.commands import help_dialog

        self.push_screen(help_dialog())

    def show_error(self, message: str) -> None:
        self.action_pick(message)

    def show_progress(self, message: str) -> None:
        self._hint.update(content(self, message))

    def _open(self, request: Request) -> None:
        self._tasks.act(lambda: self._begin(request))

    async def _begin(self, request: Request) -> None:
        """Open the first file, and turn to the main screen."""
        try:
            opened = await self._tasks.open(request)
        except Cancelled:
            self.action_pick()
            return
        from perceptron_tui.tui.controller import Controller
        from perceptron_tui.tui.screen import DebuggerScreen

        self.controller = self._tasks.speaker = Controller(self._tasks, self.autosave, opened)
        screen = DebuggerScreen(self.controller, Static(_TOO_SMALL, id="too-small"))
        self.add_mode("debugging", lambda: screen)
        await self.switch_mode("debugging")
        shown = asyncio.Event()
        screen.call_after_refresh(shown.set)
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
            await self.action_quit()

    def on_resize(self, event: events.Resize) -> None:
        if link := getattr(self._driver, "link", None):
            link.resize(*event.size)
        too_small = event.size.width < _LEAST_WIDTH or event.size.height < _LEAST_HEIGHT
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
        for title, does, run, _ in screen.commands() if hasattr(screen, "commands") else ():
            # The palette reads both as markup, in which a bracket opens a tag.
            yield SystemCommand(title.replace("[", "\\["), does.replace("[", "\\["), run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def search_themes(self) -> None:
        self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    async def action_quit(self) -> None:
        if self.controller is None:
            self.exit()
        elif not self.screen.has_class("-unsaved"):  # The user is being asked about it already.
            from perceptron_tui.tui.saving import leave

            self.controller.act(leave)

    def action_guard_paging(self) -> None:
        """Textual fails on paging a list that has no room on the screen, so the key stops here.

        The palette and the drop-down fields make their own lists, so no subclass could do this.
        """
        lists = self.screen.query(OptionList)
        if all(each.scrollable_content_region for each in lists if each.display):
            raise SkipAction

    async def action_interrupt(self) -> None:
        if self.controller and self.controller.runner.running:
            self.controller.pause()
        else:
            await self.action_quit()
