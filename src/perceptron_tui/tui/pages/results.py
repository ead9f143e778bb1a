"""The third page: the confusion matrix, the weights and the learning curve."""

from collections.abc import Mapping

from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import Cell
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.pages.page import Page, footer
from perceptron_tui.tui.pages.samples import list_rows
from perceptron_tui.tui.widgets.confusion import ConfusionPane
from perceptron_tui.tui.widgets.series import CurvePane
from perceptron_tui.tui.widgets.weights import WeightList

_CLASSES_IN_HALF_A_SCREEN = 4


class ResultsPage(Page):
    TAB, FIRST = "Results", "Confusion"
    BINDINGS = footer(
        ("tab", "Tab", "Next pane"),
        ("enter", "Enter", "List rows"),
        ("F", "F", "Enlarge"),
        ("exclamation_mark", "!", "Improve"),
        ("v", "v", "By epoch"),
        ("R", "R", "Repeat"),
        ("t", "t", "Settings"),
    )

    def __init__(self, control: Controller) -> None:
        self._curve = CurvePane()
        super().__init__(
            control, Confusion=ConfusionPane(), Weights=WeightList(), Curve=self._curve
        )

    def own_actions(self) -> Mapping[str, Action]:
        return {"Details": _list_the_cell, "View": lambda _: self._curve.action_switch_axis()}

    def modes(self, frame: Frame) -> dict[str, bool]:
        many = len(frame.snapshot.dataset.classes) > _CLASSES_IN_HALF_A_SCREEN
        filled = frame.shown.filled or (many and not self.is_roomy)
        return {"-filled": filled, "-many-classes": many}

    def on_confusion_pane_pointed(self, message: ConfusionPane.Pointed) -> None:
        self.control.show(pointed=message.cell)
        if message.chosen:
            self.control.act(_list_the_cell)


def show_results(control: Controller) -> None:
    """The test rows say most about a model, so the cursor starts on their matrix."""
    pointed = control.debugger.shown.pointed
    if control.debugger.snapshot.tested and pointed == Cell():
        pointed = Cell(held_out=True)
    control.show(page="Results", pointed=pointed)


def _list_the_cell(control: Controller) -> None:
    list_rows(control, wrong_only=False, search=None, cell=control.debugger.shown.pointed)
