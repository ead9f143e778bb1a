"""The app: it wires the screen, the dialogs and the terminal together."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.driver import Driver
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, ThemeProvider
from textual.widgets import Input

from perceptron_tui.data.errors import PerceptronError, Progress, Question
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.project import Project, Request, for_another_file
from perceptron_tui.debugger.runner import Runner
from perceptron_tui.debugger.saved import Keeper
from perceptron_tui.debugger.settings import Settings
from perceptron_tui.tui.actions.exporting import save_data
from perceptron_tui.tui.commands import COMMANDS
from perceptron_tui.tui.dialogs.basic import Action, Dialog, Menu
from perceptron_tui.tui.dialogs.palette import Palette
from perceptron_tui.tui.dialogs.picker import Picker
from perceptron_tui.tui.screen import SMALLEST, DebuggerScreen
from perceptron_tui.tui.terminal.typeahead import Typeahead
from perceptron_tui.tui.theme import TERMINAL
from perceptron_tui.tui.waiting import Working, wait_for

_UNSAVED = "unsaved"


class PerceptronApp(App[None]):
    TITLE = "perceptron-tui"
    CSS_PATH = "app.tcss"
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
        self.ascii_only, self.keeper = ascii_only, Keeper()
        self.exported_edits: tuple[Edit, ...] = ()
        self.last_trace = ""
        self._request, self._settings = request, settings or Settings()
        self.typeahead = Typeahead(self, super().on_event)

    def get_driver_class(self) -> type[Driver]:
        if os.name != "posix":
            return super().get_driver_class()
        from perceptron_tui.tui.terminal.driver import TerminalDriver

        return TerminalDriver

    def get_default_screen(self) -> Screen[None]:
        self.main = DebuggerScreen()
        return self.main

    def on_mount(self) -> None:
        self.run_worker(self.typeahead.run())
        if self._request:
            self.typeahead.flowing.clear()
            self.call_after_refresh(self.open, self._request)
        else:
            self.pick_file()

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
        if screen is self.main:
            for name, command in COMMANDS.items():
                title = f"{name} ({command.key})"
                yield SystemCommand(title, command.help, partial(self.main.action_do, name))
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def search_themes(self) -> None:
        self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    def open(self, request: Request, compare: bool = False) -> None:
        """If it fails, the run on the screen is left as it is."""

        def load(progress: Progress) -> tuple[Project, Runner]:
            project = request.open(progress)
            import perceptron_tui.tui.charts  # noqa: F401 (slow, so not left to the UI thread)

            return project, self.main.prepare(project)

        def loaded(result: tuple[Project, Runner]) -> None:
            while len(self.screen_stack) > 1:
                self.pop_screen()
            self.main.begin(*result, compare)

        def failed(error: PerceptronError) -> None:
            if isinstance(error, Question):
                choices = [
                    (choice.text, partial(self.open, request.answered(choice.options), compare))
                    for choice in error.choices
                ]
                self.push_screen(Menu("Choose", choices, [error.question], error.preview, given_up))
            elif isinstance(self.screen, Dialog):
                self.screen.show_error(str(error))
            elif self.main.has_data:
                self.main.complain(error)
            else:
                self.push_screen(Picker(for_another_file(self._settings), self.open, str(error)))

        def given_up() -> None:
            if not self.main.has_data and self.screen is self.main:
                self.pick_file()

        wait_for(
            self, f"Reading {os.path.basename(request.origin.name)}", load, loaded, failed, given_up
        )

    def pick_file(self) -> None:
        main = self.main
        settings = for_another_file(main.workspace.settings) if main.has_data else self._settings
        if not main.has_data:
            main.say("No file is open. Press o to choose one.")
        self._unless_edits_are_lost(
            "Open another file", lambda: self.push_screen(Picker(settings, self.open))
        )

    def leave(self) -> None:
        self._unless_edits_are_lost("Quit", self.exit)

    def _unless_edits_are_lost(self, doing: str, action: Action) -> None:
        workspace = self.main.workspace if self.main.has_data else None
        saved = not workspace or workspace.edits in ((), self.exported_edits)
        if saved or (workspace and workspace.origin.path and self.keeper.flush()):
            action()
        elif not self.screen.has_class(_UNSAVED):
            choices: list[tuple[str, Action]] = [
                ("Stay, and save the edited data", partial(save_data, self.main)),
                (f"{doing}, and lose the edits", action),
            ]
            why = "This data cannot be resumed later, and its edits have not been saved."
            self.push_screen(Menu("Unsaved edits", choices, [why]).add_class(_UNSAVED))

    async def action_quit(self) -> None:
        self.leave()

    def action_interrupt(self) -> None:
        if isinstance(self.screen, Working):
            self.screen.action_close()
        elif self.main.has_data and self.main.runner.running:
            self.main.runner.pause()
        else:
            self.leave()
