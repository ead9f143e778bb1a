"""The main screen: the status, the tabs, one page, the timeline, a message and the keys."""

import re
from collections.abc import Iterable
from functools import partial
from importlib import import_module

from textual.app import ComposeResult, SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from perceptron_tui import threads
from perceptron_tui.session.frame import Frame
from perceptron_tui.tui import editing
from perceptron_tui.tui.commands import COMMANDS, GROUPS, perform
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.pages.diagnosis import DiagnosisPage
from perceptron_tui.tui.pages.page import Page, TrainingPage, link, tabs
from perceptron_tui.tui.pages.program import ProgramPage
from perceptron_tui.tui.pages.results import ResultsPage
from perceptron_tui.tui.pages.samples import AuditPage, SamplesPage
from perceptron_tui.tui.widgets.bars import Controls, MessageBar, RunFacts, StatusLine, Timeline
from perceptron_tui.tui.widgets.updates import UpdateChosen

_PAGES = TrainingPage, SamplesPage, AuditPage, ResultsPage, DiagnosisPage, ProgramPage
_TABS = [command.name for command in GROUPS["Pages"]]
_BUTTONS = "Open", "Back", "Step", "Run", "Reset", "Run to end", "Save", "Help", "Quit"
_NAMES = {command.key: name for name, command in COMMANDS.items()}


class Line(Static):
    """A line of text, parts of which can be clicked. It is hidden while it is empty."""

    def show(self, text: Content) -> None:
        if not (isinstance(self.content, Content) and text.is_same(self.content)):
            self.auto_links, self.display = False, bool(text)
            self.update(text)


class DebuggerScreen(Screen[None]):
    BINDINGS = [
        *(
            Binding(command.keys, f"do({name!r})", priority=True)
            for name, command in COMMANDS.items()
            if command.keys and name not in _TABS
        ),
        Binding("d", "do('Diagnosis')", priority=True),
        *(Binding(str(digit), f"digit({digit})") for digit in range(1, 10)),
    ]
    AUTO_FOCUS = ""
    _ready = False

    def __init__(self, control: Controller, too_small: Static) -> None:
        super().__init__()
        self.control, self._too_small, self._mounting = control, too_small, AwaitComplete()
        control.paint, control.painted = self._paint, lambda: self._mounting
        self._pages: dict[str, Page] = {}
        """Each is made when it is first shown."""
        self._book, self._message = Container(id="pages"), MessageBar()
        self._tabs, self._explanation, self._footer = Line(), Line(id="explanation"), Line()
        controls = Controls({name: COMMANDS[name].key for name in _BUTTONS})
        self._bars = StatusLine(), RunFacts(), Timeline(), controls

    def compose(self) -> ComposeResult:
        status, facts, timeline, controls = self._bars
        with Vertical(id="everything"):
            yield from (status, Horizontal(self._tabs, facts, id="tabs"), self._book, timeline)
            yield from (self._explanation, self._message, self._footer, controls)
        yield self._too_small

    async def on_mount(self) -> None:
        self._ready = True
        self.control.refresh()
        await self._mounting
        # It is slow to import, and zero weights have no boundary to draw.
        load = partial(import_module, "perceptron_tui.tui.charts")
        self.call_after_refresh(threads.start, load, after=0.02, daemon=False)

    def on_unmount(self) -> None:
        self._ready = False
        self.control.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self.control.refresh)

    def commands(self) -> Iterable[SystemCommand]:
        for name, command in COMMANDS.items():
            title = f"{name} ({command.key})" if command.keys else name
            yield SystemCommand(title, command.help, partial(perform, self.control, name))

    def _paint(self, frame: Frame) -> None:
        # When the app ends, the pages are taken down before the workers stop.
        if not (self._ready and self.app.is_running):
            return
        wanted = frame.shown.page
        for name in self._pages.keys() - {wanted}:
            self._pages[name].hide()
            if self._pages[name].workspace is not frame.workspace:
                self._pages.pop(name).remove()  # It would keep the previous run's data in memory.
        if wanted not in self._pages:
            self._pages[wanted] = next(page for page in _PAGES if wanted == page.NAME)(self.control)
            self._mounting = AwaitComplete(self._add(self._pages[wanted]))
        self._pages[wanted].show(frame)
        for bar in self._bars:
            bar.show(frame)
        self._message.show(self.control.message(frame))
        self._explanation.show(Content(self.control.explanation))
        names = {COMMANDS[name].key: name for name in _TABS if frame.followed or name != "Program"}
        self._tabs.show(tabs(names, "Samples" if wanted == "Audit" else wanted))
        self._footer.show(_footer(self._pages[wanted].FOOTER, self.app.size.width))

    async def _add(self, page: Page) -> None:
        await self._book.mount(page)
        self.control.refresh()

    def action_do(self, name: str) -> None:
        """A page may give a key a meaning of its own."""
        perform(self.control, name, self._pages[self.control.shown.page].own_actions().get(name))

    def action_digit(self, digit: int) -> None:
        """While the user draws, a digit adds a point of that class. Otherwise it turns the page."""
        pen, classes = self.control.shown.pen, len(self.control.dataset.classes)
        if pen and digit <= classes:
            code = 2 - digit if classes == 2 else digit - 1  # The positive class comes first.
            self.control.act(partial(editing.add_point, point=pen, code=code))
        elif not pen and digit <= len(_TABS):
            self.action_do(_TABS[digit - 1])

    def on_update_chosen(self, message: UpdateChosen) -> None:
        if len(self.control.dataset):
            self.control.go_to(message.update)


def _footer(entries: str, width: int) -> Content:
    """As many entries as fit. Each has a key, or two signs such as + -, and then a label."""
    fitting = re.findall(r"(\W \W|\S+) (.+?)  ", f"{entries}  "[: width + 1])
    links = (link(keys, label, _NAMES.get(keys), "bold $accent") for keys, label in fitting)
    return Content("").join(links)
