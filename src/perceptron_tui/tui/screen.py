"""The main screen. Frames go down to its widgets, and their requests up to the controller."""

from collections.abc import Iterable
from functools import partial
from importlib import import_module

from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Button

from perceptron_tui import threads
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.remarks import Note
from perceptron_tui.session.shown import TABLES
from perceptron_tui.tui.actions import auditing, drawing, inspecting, leaving, listing
from perceptron_tui.tui.commands import BUTTONS, COMMANDS, KEY_LINE, perform
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.lobby import Home
from perceptron_tui.tui.widgets.audit import AuditPane
from perceptron_tui.tui.widgets.confusion import ConfusionPane
from perceptron_tui.tui.widgets.controls import Controls
from perceptron_tui.tui.widgets.details import DetailsPane
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.notes import Notes
from perceptron_tui.tui.widgets.panes import Panes, is_roomy
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.reading import DiagnosisPane
from perceptron_tui.tui.widgets.samples import SampleList, SampleSelected
from perceptron_tui.tui.widgets.series import CurvePane
from perceptron_tui.tui.widgets.status import StatusLine
from perceptron_tui.tui.widgets.timeline import Timeline
from perceptron_tui.tui.widgets.update import UpdatePanel
from perceptron_tui.tui.widgets.updates import UpdateChosen, UpdateTable
from perceptron_tui.tui.widgets.weights import WeightList


class DebuggerScreen(Home):
    BINDINGS = [
        *(
            Binding(command.keys, f"do({name!r})", name, tooltip=command.help, priority=True)
            for name, command in COMMANDS.items()
        ),
        *(Binding(str(digit), f"add({digit})", show=False) for digit in range(1, 10)),
        Binding("tab", "cycle(1)", show=False),
        Binding("shift+tab", "cycle(-1)", show=False),
        Binding("escape", "escape", show=False),
    ]
    AUTO_FOCUS = "UpdateTable"
    _ready = False

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, controller.paint = controller, self.paint
        self._panes: dict[str, Pane] = {
            "Updates": UpdateTable(),
            "Samples": SampleList(),
            "Weights": WeightList(),
            "Curve": CurvePane(),
            "Story": DetailsPane(),
            "Diagnosis": DiagnosisPane(),
            "Audit": AuditPane(),
            "Confusion": ConfusionPane(),
            "Plot": Plot(),
        }
        self._layout_of_panes, self._notes = Panes(self._panes), Notes()
        self._status, self._update, self._timeline = StatusLine(), UpdatePanel(), Timeline()
        keys = [{name: COMMANDS[name].key for name in names} for names in (BUTTONS, KEY_LINE)]
        self._controls = Controls(*keys)

    def compose(self) -> ComposeResult:
        # Left to the first frame, this would resize the plot under keys that are already waiting.
        self.set_class(is_roomy(*self.app.size), "-roomy")
        with Vertical(id="everything"):
            yield from (self._status, self._layout_of_panes, self._update, self._timeline)
            yield from (self._notes, self._controls)
        yield from super().compose()

    def on_mount(self) -> None:
        self._ready = True
        self.controller.refresh()
        # It is slow to import, and zero weights have no line to draw.
        load = partial(import_module, "perceptron_tui.tui.charts")
        self.call_after_refresh(threads.start, load, after=0.02, daemon=False)

    def on_unmount(self) -> None:
        self.controller.close()

    def repaint(self) -> None:
        self.controller.refresh()

    def commands(self) -> Iterable[SystemCommand]:
        for name, command in COMMANDS.items():
            run = partial(perform, self.controller, name, by_key=False)
            yield SystemCommand(f"{name} ({command.key})", command.help, run)

    def leave(self) -> None:
        leaving.leave(self.controller)

    def interrupt(self) -> None:
        if self.controller.debugger.runner.running:
            self.controller.pause()
        else:
            self.leave()

    def paint(self, frame: Frame, notes: list[Note]) -> None:
        if not self._ready:
            return
        self._notes.show(notes)
        shown, roomy = frame.shown, is_roomy(*self.app.size)
        reading = shown.aside in shown.visible(roomy)
        for name, wanted in (("-roomy", roomy), ("-reading", reading), ("-filled", shown.filled)):
            if self.has_class(name) != wanted:
                self.set_class(wanted, name)
        self._layout_of_panes.show(shown, roomy)
        for widget in (self._status, *self._panes.values(), self._update, self._timeline):
            widget.show(frame)
        self._controls.show(frame.running)

    def on_resize(self) -> None:
        self.call_after_refresh(self.controller.refresh)

    async def action_do(self, name: str) -> None:
        await perform(self.controller, name)

    def action_add(self, digit: int) -> None:
        drawing.add_by_digit(self.controller, digit)

    def action_cycle(self, direction: int) -> None:
        shown = self.controller.debugger.shown
        names = [*TABLES, "Curve", *filter(None, [shown.aside]), "Plot"]
        self.action_tab(names[(names.index(shown.pane) + direction) % len(names)])

    def action_tab(self, name: str) -> None:
        if self.controller.debugger.shown.pane != name:
            self.controller.show(pane=name)

    def action_escape(self) -> None:
        inspecting.escape(self.controller)

    def on_pane_pressed(self, message: Pane.Pressed) -> None:
        for name, pane in self._panes.items():
            if pane is message.pane:
                self.action_tab(name)

    async def on_button_pressed(self, message: Button.Pressed) -> None:
        await self.action_do(str(message.button.id).title())

    def on_update_chosen(self, message: UpdateChosen) -> None:
        if len(self.controller.debugger.dataset):
            self.controller.go_to(message.update)

    def on_update_table_scrolled(self, message: UpdateTable.Scrolled) -> None:
        self.controller.debugger.runner.look_at(message.window)

    def on_sample_selected(self, message: SampleSelected) -> None:
        self.controller.select(message.place)

    def on_audit_pane_moved(self, message: AuditPane.Moved) -> None:
        auditing.show(self.controller, message.walk)

    def on_confusion_pane_pointed(self, message: ConfusionPane.Pointed) -> None:
        self.controller.show(pointed=message.cell)
        if message.chosen:
            listing.list_the_cell(self.controller)

    def on_plot_zoomed(self, message: Plot.Zoomed) -> None:
        inspecting.reframe(self.controller, message.factor)

    def on_plot_panned(self, message: Plot.Panned) -> None:
        inspecting.reframe(self.controller, across=message.across, up=message.up)

    def on_plot_pen_moved(self, message: Plot.PenMoved) -> None:
        drawing.move_pen(self.controller, message.point, message.index)

    def on_plot_point_added(self, message: Plot.PointAdded) -> None:
        drawing.add(self.controller, message.point, message.code)

    def on_plot_point_moved(self, message: Plot.PointMoved) -> None:
        drawing.move(self.controller, message.point, message.index)
