"""The first page: the plot, the table of updates, and this update's arithmetic."""

from perceptron_tui.session.frame import Frame
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.pages.page import Page, footer
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.series import CurvePane
from perceptron_tui.tui.widgets.update import UpdatePanel
from perceptron_tui.tui.widgets.updates import UpdateTable


class TrainingPage(Page):
    TAB, FIRST = "Training", "Updates"
    BINDINGS = footer(
        ("n", "n", "Next row"),
        ("e", "e", "Epoch"),
        ("g", "g", "Go to"),
        ("b", "b", "Break"),
        ("v", "v", "View"),
        ("t", "t", "Settings"),
        ("k", "k", "Check"),
        ("D", "D", "Draw"),
        ("right_square_bracket", "[ ]", "Zoom"),
        ("plus", "+ -", "Speed"),
        ("i", "i", "Data"),
    )

    def __init__(self, control: Controller) -> None:
        super().__init__(
            control, Plot=Plot(), Updates=UpdateTable(), Curve=CurvePane(), Update=UpdatePanel()
        )

    def offered(self, frame: Frame) -> list[str]:
        return [name for name in self.panes if name != "Curve" or self.is_roomy]

    def modes(self, frame: Frame) -> dict[str, bool]:
        table = frame.snapshot.table
        wide = table.size > 3 or table.lines_each > 1
        return super().modes(frame) | {"-wide-table": wide and not frame.shown.pen}

    def on_update_table_scrolled(self, message: UpdateTable.Scrolled) -> None:
        self.control.debugger.runner.look_at(message.window)
