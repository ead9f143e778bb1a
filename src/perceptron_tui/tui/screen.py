"""The main screen: the status, the tabs, one page, the timeline, a message and the keys."""

from collections.abc import Iterable
from functools import partial
from importlib import import_module

from textual.app import ComposeResult, SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Footer, Tab, Tabs

from perceptron_tui import threads
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.messages import Message
from perceptron_tui.tui.actions import plotting, saving
from perceptron_tui.tui.commands import BUTTONS, COMMANDS, TABS, perform
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.lobby import Home
from perceptron_tui.tui.pages.audit import AuditPage
from perceptron_tui.tui.pages.diagnosis import DiagnosisPage
from perceptron_tui.tui.pages.page import Page
from perceptron_tui.tui.pages.program import ProgramPage
from perceptron_tui.tui.pages.results import ResultsPage
from perceptron_tui.tui.pages.samples import SamplesPage
from perceptron_tui.tui.pages.training import TrainingPage
from perceptron_tui.tui.widgets.bars import Controls, MessageBar, RunFacts, StatusLine
from perceptron_tui.tui.widgets.timeline import Timeline
from perceptron_tui.tui.widgets.updates import UpdateChosen

_PAGES: dict[str, type[Page]] = {
    "Training": TrainingPage,
    "Samples": SamplesPage,
    "Audit": AuditPage,
    "Results": ResultsPage,
    "Diagnosis": DiagnosisPage,
    "Program": ProgramPage,
}


class DebuggerScreen(Home):
    BINDINGS = [
        *(
            Binding(command.keys, f"do({name!r})", show=False, priority=True)
            for name, command in COMMANDS.items()
            if command.keys and name not in TABS
        ),
        Binding("d", "do('Diagnosis')", show=False, priority=True),
        *(Binding(str(digit), f"digit({digit})", show=False) for digit in range(1, 10)),
    ]
    AUTO_FOCUS = ""
    _ready = False

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        controller.paint, controller.painted = self._paint, lambda: self._mounting
        self._mounting = AwaitComplete()
        self._pages: dict[str, Page] = {}
        """Each is made when it is first shown."""
        tabs = [Tab(f"{n} {name}", id=name) for n, name in enumerate(TABS, 1)]
        self._tabs, self._program_tab = Tabs(*tabs), tabs[-1]
        self._tabs.can_focus = False
        self._book, self._message = Container(id="pages"), MessageBar()
        controls = Controls({name: COMMANDS[name].key for name in BUTTONS})
        self._bars = StatusLine(), RunFacts(), Timeline(), controls

    def compose(self) -> ComposeResult:
        status, facts, timeline, controls = self._bars
        with Vertical(id="everything"):
            yield from (status, Horizontal(self._tabs, facts, id="tabs"), self._book, timeline)
            yield from (self._message, Footer(show_command_palette=False, compact=True), controls)
        yield from super().compose()

    async def on_mount(self) -> None:
        self._ready = True
        self.controller.refresh()
        await self._mounting
        # It is slow to import, and zero weights have no line to draw.
        load = partial(import_module, "perceptron_tui.tui.charts")
        self.call_after_refresh(threads.start, load, after=0.02, daemon=False)

    def on_unmount(self) -> None:
        self._ready = False
        self.controller.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self.repaint)

    def repaint(self) -> None:
        self.controller.refresh()

    def show_error(self, message: str) -> None:
        self.controller.say(message, is_error=True)

    def show_progress(self, message: str) -> None:
        if message != self.controller.progress:
            self.controller.progress = message
            self.controller.refresh()

    def commands(self) -> Iterable[SystemCommand]:
        for name, command in COMMANDS.items():
            title = f"{name} ({command.key})" if command.keys else name
            yield SystemCommand(title, command.help, partial(perform, self.controller, name))

    def leave(self) -> None:
        if not self.app.screen.has_class(saving.UNSAVED):
            self.controller.act(saving.leave)

    def interrupt(self) -> None:
        if self.controller.debugger.runner.running:
            self.controller.pause()
        else:
            self.leave()

    @property
    def page(self) -> Page:
        return self._pages[self.controller.debugger.shown.page]

    def _paint(self, frame: Frame, message: Message) -> None:
        # When the app ends, the pages are taken down before the workers stop.
        if not (self._ready and self.app.is_running):
            return
        self._message.show(message)
        for bar in self._bars:
            bar.show(frame)
        if self._program_tab.display != bool(frame.followed):
            self._program_tab.display = bool(frame.followed)
        self._tabs.styles.width = 58 if frame.followed else 47
        wanted = frame.shown.page
        for name, page in list(self._pages.items()):
            if name != wanted and page.display:
                page.hide()
            # A hidden page would keep the previous run's data in memory.
            if name != wanted and page.workspace is not frame.workspace:
                self._pages.pop(name).remove()
        if wanted not in self._pages:
            page = self._pages[wanted] = _PAGES[wanted](self.controller)
            self._mounting = AwaitComplete(self._add(page))
        self.page.show(frame)
        if self._tabs.active != self.page.TAB:
            with self._tabs.prevent(Tabs.TabActivated):
                self._tabs.active = self.page.TAB

    async def _add(self, page: Page) -> None:
        await self._book.mount(page)
        self.controller.refresh()

    def action_do(self, name: str) -> None:
        """A page may give a key a meaning of its own."""
        perform(self.controller, name, self.page.own_actions().get(name))

    def action_digit(self, digit: int) -> None:
        """While the user draws, a digit adds a point. Otherwise it turns to a page."""
        if self.controller.debugger.shown.pen:
            self.controller.act(partial(plotting.add_by_digit, digit=digit))
        elif digit <= len(TABS):
            self.action_do(TABS[digit - 1])

    def on_tabs_tab_activated(self, message: Tabs.TabActivated) -> None:
        if self._pages and message.tab.id == self._tabs.active != self.page.TAB:
            self.action_do(self._tabs.active)

    def on_update_chosen(self, message: UpdateChosen) -> None:
        if len(self.controller.debugger.dataset):
            self.controller.go_to(message.update)
