"""The main screen. Frames go down to its widgets, and their requests up to the controller."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Button, Static

from perceptron_tui.debugger.debugger import TABLES, Frame
from perceptron_tui.debugger.remarks import Note
from perceptron_tui.tui.actions import drawing, inspecting, listing
from perceptron_tui.tui.commands import BUTTONS, COMMANDS, KEY_LINE, perform
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.widgets.audit import AuditPane
from perceptron_tui.tui.widgets.confusion import ConfusionPane
from perceptron_tui.tui.widgets.controls import Controls
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.notes import Notes
from perceptron_tui.tui.widgets.panes import Panes, is_roomy
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.reading import DiagnosisPane
from perceptron_tui.tui.widgets.samples import SampleList, SampleSelected
from perceptron_tui.tui.widgets.series import CurvePane
from perceptron_tui.tui.widgets.status import StatusLine
from perceptron_tui.tui.widgets.story import StoryPane
from perceptron_tui.tui.widgets.timeline import Timeline
from perceptron_tui.tui.widgets.update import UpdatePanel
from perceptron_tui.tui.widgets.updates import UpdateChosen, UpdateTable
from perceptron_tui.tui.widgets.weights import WeightList

SMALLEST = 60, 18


class DebuggerScreen(Screen[None]):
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

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, controller.paint = controller, self.paint
        self._panes: dict[str, Pane] = {
            "Updates": UpdateTable(),
            "Samples": SampleList(),
            "Weights": WeightList(),
            "Curve": CurvePane(),
            "Story": StoryPane(),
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
        yield Static(f"Too small.\nIt needs {SMALLEST[0]}x{SMALLEST[1]}.\nq quits.", id="too-small")

    def paint(self, frame: Frame | None, notes: list[Note]) -> None:
        self._notes.show(notes)
        if frame is None:
            return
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
        self.call_after_refresh(self._controller.refresh)

    async def action_do(self, name: str) -> None:
        await perform(self._controller, name)

    def action_add(self, digit: int) -> None:
        if self._controller.opened:
            drawing.add_by_digit(self._controller, digit)

    def action_cycle(self, direction: int) -> None:
        if debugger := self._controller.opened:
            aside = [debugger.shown.aside] if debugger.shown.aside else []
            names = [*TABLES, "Curve", *aside, "Plot"]
            self.action_tab(names[(names.index(debugger.shown.pane) + direction) % len(names)])

    def action_tab(self, name: str) -> None:
        if self._controller.opened and self._controller.opened.shown.pane != name:
            self._controller.show(pane=name)

    def action_escape(self) -> None:
        if self._controller.opened:
            inspecting.escape(self._controller)

    def on_pane_pressed(self, message: Pane.Pressed) -> None:
        for name, pane in self._panes.items():
            if pane is message.pane:
                self.action_tab(name)

    async def on_button_pressed(self, message: Button.Pressed) -> None:
        await self.action_do(str(message.button.id).title())

    def on_update_chosen(self, message: UpdateChosen) -> None:
        if len(self._controller.debugger.dataset):
            self._controller.go_to(message.update)

    def on_update_table_scrolled(self, message: UpdateTable.Scrolled) -> None:
        self._controller.debugger.runner.look_at(message.window)

    def on_sample_selected(self, message: SampleSelected) -> None:
        self._controller.select(message.place)

    def on_confusion_pane_pointed(self, message: ConfusionPane.Pointed) -> None:
        self._controller.show(pointed=message.cell)
        if message.chosen:
            listing.list_the_cell(self._controller)

    def on_plot_zoomed(self, message: Plot.Zoomed) -> None:
        if self._controller.opened:
            inspecting.reframe(self._controller, message.factor)

    def on_plot_panned(self, message: Plot.Panned) -> None:
        inspecting.reframe(self._controller, across=message.across, up=message.up)

    def on_plot_pen_moved(self, message: Plot.PenMoved) -> None:
        drawing.move_pen(self._controller, message.point, message.index)

    def on_plot_point_added(self, message: Plot.PointAdded) -> None:
        drawing.add(self._controller, message.point, message.code)

    def on_plot_point_moved(self, message: Plot.PointMoved) -> None:
        drawing.move(self._controller, message.point, message.index)
