"""What all pages share: a grid of panes, of which one has the keyboard."""

from collections.abc import Mapping
from functools import partial
from itertools import accumulate

from textual.binding import Binding, BindingType
from textual.widget import Widget

from perceptron_tui.session.frame import Frame
from perceptron_tui.tui.actions import plotting
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.samples import SampleSelected


def footer(*entries: tuple[str, str, str]) -> list[BindingType]:
    """A page's footer, from each entry's key, how the key is shown, and what it does.

    The screen binds the same keys, and its bindings are the ones that run.
    """
    ends = accumulate(len(f"  {shown} {does}") for _, shown, does in entries)
    listed = [
        Binding(key, f"footer_entry({end - 1})", does, key_display=shown, priority=True)
        for (key, shown, does), end in zip(entries, ends, strict=True)
    ]
    # Tab is bound here, because a footer that lists it would replace an inherited binding.
    return [
        *listed,
        Binding("tab", "cycle(1)", show=False),
        Binding("shift+tab", "cycle(-1)", show=False),
    ]


class Page(Widget):
    TAB: str
    FIRST: str
    """The pane that has the keyboard when the page opens."""

    def __init__(self, control: Controller, **panes: Pane) -> None:
        super().__init__(*panes.values())
        self.control, self.panes, self.workspace = control, panes, control.debugger.workspace

    def own_actions(self) -> Mapping[str, Action]:
        """The commands that do something else on this page, by name."""
        return {}

    def offered(self, frame: Frame) -> list[str]:
        """The panes that the page has for this data, at this size."""
        return list(self.panes)

    def modes(self, frame: Frame) -> dict[str, bool]:
        """The classes that choose the page's layout in the style sheet."""
        return {"-roomy": self.is_roomy, "-filled": frame.shown.filled}

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        """The frame with the results of any slow work that the visible panes need."""
        return self.control.with_curve(frame) if "Curve" in visible else frame

    def forget(self) -> None:
        """Stop slow work, and drop what it found."""

    @property
    def is_roomy(self) -> bool:
        return self.app.size.width >= 100 and self.app.size.height >= 32

    def _front(self, frame: Frame) -> str:
        return frame.shown.pane if frame.shown.pane in self.offered(frame) else self.FIRST

    def show(self, frame: Frame) -> None:
        if self.workspace is not frame.workspace:
            self.workspace = frame.workspace
            self.forget()
        front, modes = self._front(frame), self.modes(frame)
        visible = [front] if modes["-filled"] else self.offered(frame)
        for name, wanted in modes.items():
            if self.has_class(name) != wanted:
                self.set_class(wanted, name)
        self.display, frame = True, self.completed(frame, visible)
        for name, pane in self.panes.items():
            pane.display = name in visible
            if self.is_mounted:
                pane.show(frame)
        if self.is_mounted and self.screen.focused is not self.panes[front]:
            self.screen.set_focus(self.panes[front], scroll_visible=False)

    def hide(self) -> None:
        self.display = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Leave out the footer's last entries where they would be cut."""
        return action != "footer_entry" or parameters[0] in range(self.app.size.width + 1)

    def on_resize(self) -> None:
        self.refresh_bindings()

    def on_unmount(self) -> None:
        self.forget()

    def action_cycle(self, direction: int) -> None:
        frame = self.control.debugger.frame
        names = [name for name in self.offered(frame) if self.panes[name].can_focus]
        self.control.show(pane=names[(names.index(self._front(frame)) + direction) % len(names)])

    def on_pane_pressed(self, message: Pane.Pressed) -> None:
        front = self._front(self.control.debugger.frame)
        for name, pane in self.panes.items():
            if pane is message.pane and pane.can_focus and name != front:
                self.control.show(pane=name)

    def on_sample_selected(self, message: SampleSelected) -> None:
        self.control.select(message.place)

    def on_plot_zoomed(self, message: Plot.Zoomed) -> None:
        plotting.reframe(self.control, message.factor)

    def on_plot_panned(self, message: Plot.Panned) -> None:
        plotting.reframe(self.control, across=message.across, up=message.up)

    def on_plot_pen_moved(self, message: Plot.PenMoved) -> None:
        plotting.move_pen(self.control, message.point, message.index)

    def on_plot_point_added(self, message: Plot.PointAdded) -> None:
        self.control.act(partial(plotting.add, point=message.point, code=message.code))

    def on_plot_point_moved(self, message: Plot.PointMoved) -> None:
        row = int(self.control.debugger.dataset.rows[message.index])
        self.control.act(partial(plotting.place, row=row, point=message.point))
