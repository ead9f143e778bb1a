"""The third page: the confusion matrix, the weights, and the curve, the groups or the cutoff."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial

from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.explain.cutoff import precision_recall
from perceptron_tui.explain.groups import Group, find_groups
from perceptron_tui.plot.boundary import why_no_boundary
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import Cell, search_rows
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Prompt, whole_number
from perceptron_tui.tui.pages.page import Page, footer
from perceptron_tui.tui.pages.samples import list_rows
from perceptron_tui.tui.widgets.confusion import ConfusionPane
from perceptron_tui.tui.widgets.groups import GroupsPane
from perceptron_tui.tui.widgets.series import CurvePane
from perceptron_tui.tui.widgets.trade_off import TradeOffPane
from perceptron_tui.tui.widgets.weights import WeightList
from perceptron_tui.tui.work import Follower

_CLASSES_IN_HALF_A_SCREEN = 4


class ResultsPage(Page):
    TAB, FIRST = "Results", "Confusion"
    BINDINGS = footer(
        ("tab", "Tab", "Next pane"),
        ("enter", "Enter", "List rows"),
        ("G", "G", "Groups"),
        ("P", "P", "Recall cutoff"),
        ("v", "v", "Curve"),
        ("exclamation_mark", "!", "Improve"),
        ("F", "F", "Enlarge"),
        ("R", "R", "Repeat"),
    )

    def __init__(self, control: Controller) -> None:
        self._curve, self._groups = CurvePane(), GroupsPane()
        lower = {"Curve": self._curve, "Groups": self._groups, "Cutoff": TradeOffPane()}
        super().__init__(control, Confusion=ConfusionPane(), Weights=WeightList(), **lower)
        self._found: Follower[tuple[object, list[Group]]] = Follower(control.tasks, control.refresh)

    def own_actions(self) -> Mapping[str, Action]:
        on_enter = {"Groups": self._list_the_group, "Cutoff": _ask_for_recall}
        pane = self.control.debugger.shown.pane
        return {"Details": on_enter.get(pane, _list_the_cell), "View": self._show_the_curve}

    def offered(self, frame: Frame) -> list[str]:
        return ["Confusion", "Weights", frame.shown.lower]

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        if "Groups" in visible:
            snapshot, rows = frame.snapshot, frame.snapshot.sets[-1]
            key = snapshot.position, snapshot.cutoff

            def work(progress: Progress) -> tuple[object, list[Group]]:
                wrong = rows.scores.predicted != rows.dataset.codes
                return key, find_groups(snapshot.dataset, rows.dataset, wrong, progress)

            self._found.follow(key, work, frame.running)
            found_at, groups = self._found.value or (None, None)
            self._groups.groups = groups if found_at == key else None
        return super().completed(frame, visible)

    def forget(self) -> None:
        self._found.set(None)

    def _show_the_curve(self, control: Controller) -> None:
        if control.debugger.shown.lower == "Curve":
            self._curve.action_switch_axis()
        control.show(lower="Curve")

    async def _list_the_group(self, control: Controller) -> None:
        if group := self._groups.chosen:
            workspace = control.debugger.workspace
            text = f"{group.where},test" if workspace.test else group.where
            found = await control.wait_for("Searching", partial(search_rows, workspace, text))
            list_rows(control, wrong_only=False, cell=None, search=found)

    def on_trade_off_pane_moved(self, message: TradeOffPane.Moved) -> None:
        self.control.act(partial(_move_the_cutoff, percent=message.percent))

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
    list_rows(control, wrong_only=False, cell=control.debugger.shown.pointed)


def _check_trained(control: Controller) -> None:
    snapshot = control.debugger.snapshot
    if not snapshot.position.update and why_no_boundary(snapshot.kept.line):
        raise PerceptronError(
            "Nothing is trained yet. Press c to train, or ! for an averaged model."
        )


def show_groups(control: Controller) -> None:
    _check_trained(control)
    control.show(page="Results", lower="Groups", pane="Groups")


def show_trade_off(control: Controller) -> None:
    _check_trained(control)
    if control.debugger.dataset.is_multiclass:
        raise PerceptronError("A cutoff needs two classes. Press K to choose them.")
    control.show(page="Results", lower="Cutoff", pane="Cutoff")
    control.say(
        "Right finds more of the positive rows, and Left raises fewer false alarms. Up and Down "
        "take bigger steps. Press Enter to type the recall that you need."
    )


def _move_the_cutoff(control: Controller, percent: int) -> None:
    missed, found = control.debugger.snapshot.kept.confusion.counts[1].tolist()
    if total := missed + found:
        step = max(1, total * abs(percent) // 100)
        _find(control, (found + (step if percent > 0 else -step)) / total, at_most=percent < 0)


async def _ask_for_recall(control: Controller) -> None:
    def share(text: str) -> float:
        if not 1 <= (percent := whole_number(text.removesuffix("%"))) <= 100:
            raise PerceptronError("Type a number from 1 to 100.")
        return percent / 100

    question = "What percentage of the positive training rows must the model find?"
    _find(control, await control.ask(Prompt("Recall", question, share)))


def _find(control: Controller, share: float, at_most: bool = False) -> None:
    """Set the cutoff that finds this share of the positive rows, with the fewest false alarms."""
    rows = control.debugger.snapshot.kept
    cutoffs, _, recall = precision_recall(rows.scores.tidy(), rows.dataset.codes)
    if at_most:  # Rows with equal scores are found together, so not every share can be had.
        share = recall[max(0, int(recall.searchsorted(share + 1e-12)) - 1)]
    cutoff = Fraction(str(cutoffs[min(len(cutoffs) - 1, int(recall.searchsorted(share - 1e-12)))]))
    control.debugger.session.cutoff_for = lambda model: cutoff
    control.move(lambda session: iter(()))


def forget_the_cutoff(control: Controller) -> None:
    control.debugger.session.cutoff_for = lambda model: None
    control.move(lambda session: iter(()))
