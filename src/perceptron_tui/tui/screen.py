"""The main screen. Frames go down to its widgets, and their requests up to the controller."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Button, Static

from perceptron_tui.analysis.curve import CurvePoint
from perceptron_tui.debugger.debugger import Frame
from perceptron_tui.debugger.remarks import Note
from perceptron_tui.tui.commands import BUTTONS, COMMANDS, KEY_LINE, perform
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.widgets.key_line import KeyLine
from perceptron_tui.tui.widgets.notes import Notes
from perceptron_tui.tui.widgets.panes import Panes
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.samples import SampleList, SampleSelected
from perceptron_tui.tui.widgets.series import Curve
from perceptron_tui.tui.widgets.status import StatusLine
from perceptron_tui.tui.widgets.updates import UpdateTable
from perceptron_tui.tui.widgets.why import WhyPanel

SMALLEST = 60, 18


class DebuggerScreen(Screen[None]):
    BINDINGS = [
        *(
            Binding(command.keys, f"do({name!r})", name, tooltip=command.help, priority=True)
            for name, command in COMMANDS.items()
        ),
        Binding("tab", "cycle(1)", show=False),
        Binding("shift+tab", "cycle(-1)", show=False),
        Binding("escape", "escape", show=False),
    ]
    AUTO_FOCUS = "UpdateTable"

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, controller.paint = controller, self.paint
        self._notes, self._curve, self._status, self._why = (
            Notes(),
            Curve(),
            StatusLine(),
            WhyPanel(),
        )
        self._plot, self._updates, self._samples = Plot(), UpdateTable(), SampleList()
        tabs = {"Updates": self._updates, "Samples": self._samples, "Curve": self._curve}
        self._panes = Panes(self._plot, tabs)
        self._buttons = {name: Button(name, id=name.lower(), compact=True) for name in BUTTONS}
        for button in self._buttons.values():
            # With its press effect on, a button drops every other quick click.
            button.can_focus, button.active_effect_duration = False, 0

    def compose(self) -> ComposeResult:
        self._panes.fit(*self.app.size)
        keys = KeyLine([(COMMANDS[name].key, name) for name in KEY_LINE])
        buttons = Horizontal(*self._buttons.values(), id="buttons")
        yield Vertical(
            self._status, self._panes, self._why, self._notes, buttons, keys, id="everything"
        )
        yield Static(f"Too small.\nIt needs {SMALLEST[0]}x{SMALLEST[1]}.\nq quits.", id="too-small")

    def paint(self, frame: Frame | None, notes: list[Note], curve: list[CurvePoint]) -> None:
        self._notes.show(notes)
        if frame is None:
            return
        self._panes.show(frame.shown.pane)
        for widget in (self._status, self._plot, self._updates, self._samples, self._why):
            widget.show(frame)
        self._curve.show(curve, frame.snapshot.position.visit / len(frame.snapshot.dataset))
        label = "Pause" if frame.running else "Run"
        if str(self._buttons["Run"].label) != label:
            self._buttons["Run"].label = label

    def on_resize(self, event: events.Resize) -> None:
        self._panes.fit(*event.size)
        self.call_after_refresh(self._controller.refresh)

    async def action_do(self, name: str) -> None:
        await perform(self._controller, name)

    def action_cycle(self, direction: int) -> None:
        if debugger := self._controller.opened:
            names = list(self._panes.by_name)
            self.action_tab(names[(names.index(debugger.shown.pane) + direction) % len(names)])

    def action_tab(self, name: str) -> None:
        if self._controller.opened:
            self._controller.show(pane=name)

    def action_escape(self) -> None:
        if debugger := self._controller.opened:
            debugger.runner.pause()
            self._controller.dismiss_notes()
            self._controller.show(selected=None)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for name, pane in self._panes.by_name.items():
            if pane is event.widget is self.focused:
                self.action_tab(name)

    async def on_button_pressed(self, message: Button.Pressed) -> None:
        await self.action_do(str(message.button.id).title())

    def on_update_table_update_chosen(self, message: UpdateTable.UpdateChosen) -> None:
        self._controller.go_to(message.update)

    def on_update_table_scrolled(self, message: UpdateTable.Scrolled) -> None:
        self._controller.debugger.runner.look_at(message.window)

    def on_sample_selected(self, message: SampleSelected) -> None:
        self._controller.show(selected=message.index)
