"""What all pages share, which is a grid of panes, and the first page."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from perceptron_tui.session.frame import Frame
from perceptron_tui.tui import editing
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.samples import SampleSelected
from perceptron_tui.tui.widgets.series import CurvePane
from perceptron_tui.tui.widgets.update import UpdatePanel
from perceptron_tui.tui.widgets.updates import UpdateTable


def link(key: str, label: str, command: str | None, key_style: str = "bold") -> Content:
    """A key and its label. A click on them performs the command with this name."""
    text = Content.assemble(" ", (key, key_style), f" {label} ")
    return text.stylize(f"@click=screen.do({command!r})") if command else text


def tabs(commands: Mapping[str, str], chosen: str) -> Content:
    """A row of tabs, from each one's key and the name of its command."""
    return Content("").join(
        link(key, name, None).stylize("reverse") if name == chosen else link(key, name, name)
        for key, name in commands.items()
    )


class Page(Widget):
    BINDINGS = [Binding("tab", "cycle(1)"), Binding("shift+tab", "cycle(-1)")]
    NAME: str
    FIRST: str
    """The pane that has the keyboard when the page opens."""
    FOOTER: str
    """Pairs of a key and what it does, two spaces apart."""

    def __init__(self, control: Controller, **panes: Pane) -> None:
        super().__init__(*panes.values())
        self.control, self.panes, self.workspace = control, panes, control.workspace

    def own_actions(self) -> Mapping[str, Action]:
        """The commands that do something else on this page, by name."""
        return {}

    def offered(self, frame: Frame) -> list[str]:
        """The panes that the page has for this data, at this size."""
        return list(self.panes)

    def modes(self, frame: Frame) -> dict[str, bool]:
        """The classes that choose the page's layout in the style sheet."""
        return {"-filled": frame.shown.filled}

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        """The frame with the results of any slow work that the visible panes need."""
        curve, furthest = frame.snapshot.curve, frame.snapshot.furthest
        if "Curve" in visible and not curve:
            work = partial(self.control.session.curve.up_to, *furthest)
            curve = self.control.follow("curve", furthest, work)
        return replace(frame, curve=curve)

    @property
    def is_roomy(self) -> bool:
        return self.app.size.width >= 100 and self.app.size.height >= 32

    def _front(self, frame: Frame) -> str:
        return frame.shown.pane if frame.shown.pane in self.offered(frame) else self.FIRST

    def show(self, frame: Frame) -> None:
        front, modes = self._front(frame), self.modes(frame)
        visible = [front] if modes["-filled"] else self.offered(frame)
        self.update_classes(modes)
        self.display, self.workspace, frame = True, frame.workspace, self.completed(frame, visible)
        for name, pane in self.panes.items():
            pane.display = name in visible
        if self.is_mounted:
            if self.screen.focused is not self.panes[front]:
                self.screen.set_focus(self.panes[front], scroll_visible=False)
            for pane in self.panes.values():
                pane.show(frame)

    def hide(self) -> None:
        self.display = False

    def action_cycle(self, direction: int) -> None:
        frame = self.control.frame
        names = [name for name in self.offered(frame) if self.panes[name].can_focus]
        self.control.show(pane=names[(names.index(self._front(frame)) + direction) % len(names)])

    def on_pane_pressed(self, message: Pane.Pressed) -> None:
        for name, pane in self.panes.items():
            if pane is message.pane and pane.can_focus:
                self.control.show(pane=name)

    def on_sample_selected(self, message: SampleSelected) -> None:
        self.control.show(selected=message.index)

    def on_plot_zoomed(self, message: Plot.Zoomed) -> None:
        editing.reframe(self.control, message.factor)

    def on_plot_panned(self, message: Plot.Panned) -> None:
        editing.reframe(self.control, across=message.across, up=message.up)


class TrainingPage(Page):
    """The plot, the table of updates, and this update's arithmetic. Points are drawn here."""

    NAME, FIRST = "Training", "Updates"
    FOOTER = (
        "n Next row  e Epoch  g Go to  b Break  v View  t Settings  k Check  D Draw  [ ] Zoom  "
        "+ - Speed  i Data"
    )

    def __init__(self, control: Controller) -> None:
        super().__init__(
            control, Plot=Plot(), Updates=UpdateTable(), Curve=CurvePane(), Update=UpdatePanel()
        )

    def offered(self, frame: Frame) -> list[str]:
        return [name for name in self.panes if name != "Curve" or self.is_roomy]

    def modes(self, frame: Frame) -> dict[str, bool]:
        table = frame.snapshot.table
        wide = (table.size > 3 or table.lines_each > 1) and not frame.shown.pen
        return super().modes(frame) | {"-wide-table": wide, "-roomy": self.is_roomy}

    def on_update_table_scrolled(self, message: UpdateTable.Scrolled) -> None:
        self.control.runner.window = message.window
        if not self.control.runner.running:
            self.control.runner.move()

    def on_plot_pen_moved(self, message: Plot.PenMoved) -> None:
        self.control.put_the_pen(message.point, message.index)
        self.control.refresh()

    def on_plot_point_added(self, message: Plot.PointAdded) -> None:
        self.control.act(partial(editing.add_point, point=message.point, code=message.code))

    def on_plot_point_moved(self, message: Plot.PointMoved) -> None:
        row = int(self.control.dataset.rows[message.index])
        self.control.act(partial(editing.put_point, row=row, point=message.point))
