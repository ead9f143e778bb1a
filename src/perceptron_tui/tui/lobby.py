"""The screen before any file is open. It imports little, so that the picker shows at once."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING

from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Static

from perceptron_tui.errors import Cancelled
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.tui.dialogs.picker import Picker
from perceptron_tui.tui.opening import open_request
from perceptron_tui.tui.text import content
from perceptron_tui.tui.work import Tasks

if TYPE_CHECKING:
    from perceptron_tui.session.debugger import Debugger

SMALLEST = 60, 18


class Home(Screen[None]):
    """What the app asks of the screen below all dialogs."""

    def compose(self) -> ComposeResult:
        yield Static(f"Too small.\nIt needs {SMALLEST[0]}x{SMALLEST[1]}.\nq quits.", id="too-small")

    def repaint(self) -> None:
        pass

    def commands(self) -> Iterable[SystemCommand]:
        return ()

    def leave(self) -> None:
        self.app.exit()

    def interrupt(self) -> None:
        self.leave()


class Lobby(Home):
    BINDINGS = [
        Binding("o", "pick", show=False),
        Binding("question_mark,f1", "help", show=False),
        Binding("q", "app.quit", show=False),
    ]

    def __init__(
        self,
        tasks: Tasks,
        request: Request | None,
        settings: Settings,
        begin: Callable[["Debugger"], Awaitable[None]],
    ) -> None:
        super().__init__()
        self._tasks, self._request, self._settings, self._begin = tasks, request, settings, begin
        self._hint = Static(classes="hint")

    def compose(self) -> ComposeResult:
        yield Static(" perceptron-tui ", classes="name")
        yield self._hint
        yield from super().compose()

    def enter(self) -> None:
        if self._request:
            self._open(self._request)
        else:
            self.action_pick()

    def action_pick(self, error: str = "") -> None:
        if self.is_active:
            self._hint.update("No file is open. Press o to choose one, ? for help or q to quit.")
            settings = self._settings.for_another_file() if error else self._settings
            self.app.push_screen(Picker(settings, self._open, error))

    def action_help(self) -> None:
        from perceptron_tui.tui.commands import help_dialog

        self.app.push_screen(help_dialog())

    def show_error(self, message: str) -> None:
        self.action_pick(message)

    def show_progress(self, message: str) -> None:
        self._hint.update(content(self, message))

    def _open(self, request: Request) -> None:
        async def opening() -> None:
            try:
                await self._begin(await open_request(self._tasks, request))
            except Cancelled:
                self.action_pick()

        self._tasks.act(opening)
