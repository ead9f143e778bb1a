"""The third page: the confusion matrix, the weights, and the curve, the groups or the cutoff."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.explain.cutoff import chosen_cutoff
from perceptron_tui.explain.groups import Group, find_groups
from perceptron_tui.plot.boundary import why_no_boundary
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import search_rows
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Prompt, whole_number
from perceptron_tui.tui.pages.page import Page
from perceptron_tui.tui.pages.samples import list_rows
from perceptron_tui.tui.widgets.confusion import ConfusionPane
from perceptron_tui.tui.widgets.groups import GroupsPane
from perceptron_tui.tui.widgets.series import CurvePane
from perceptron_tui.tui.widgets.trade_off import TradeOffPane
from perceptron_tui.tui.widgets.weights import WeightList

_CLASSES_IN_HALF_A_SCREEN = 4


class ResultsPage(Page):
    NAME, FIRST = "Results", "Confusion"
    FOOTER = (
        "Tab Next pane  Enter List rows  G Groups  P Recall cutoff  v Curve  ! Improve  F Enlarge  "
        "R Repeat"
    )

    def __init__(self, control: Controller) -> None:
        self._curve, self._groups = CurvePane(), GroupsPane()
        lower = {"Curve": self._curve, "Groups": self._groups, "Cutoff": TradeOffPane()}
        super().__init__(control, Confusion=ConfusionPane(), Weights=WeightList(), **lower)

    def own_actions(self) -> Mapping[str, Action]:
        on_enter = {"Groups": self._list_the_group, "Cutoff": _ask_for_recall}
        details = on_enter.get(self.control.shown.pane, _list_the_cell)
        return {"Details": details, "View": self._show_the_curve}

    def offered(self, frame: Frame) -> list[str]:
        return ["Confusion", "Weights", frame.shown.lower]

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        if "Groups" in visible:
            snapshot, rows = frame.snapshot, frame.snapshot.sets[-1]
            key = snapshot.position, snapshot.cutoff

            def work(progress: Progress) -> tuple[object, list[Group]]:
                wrong = rows.scores.predicted != rows.dataset.codes
                return key, find_groups(snapshot.dataset, rows.dataset, wrong, progress)

            found_at, groups = self.control.follow("groups", key, work) or (None, None)
            self._groups.groups = groups if found_at == key else None
        return super().completed(frame, visible)

    def _show_the_curve(self, control: Controller) -> None:
        if control.shown.lower == "Curve":
            self._curve.action_switch_axis()
        control.show(lower="Curve")

    async def _list_the_group(self, control: Controller) -> None:
        if group := self._groups.chosen:
            text = f"{group.where},test" if self.workspace.test else group.where
            found = await control.wait_for("Searching", partial(search_rows, self.workspace, text))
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


def _list_the_cell(control: Controller) -> None:
    list_rows(control, wrong_only=False, cell=control.shown.pointed)


def _check_trained(control: Controller) -> None:
    if not control.snapshot.position.update and why_no_boundary(control.snapshot.kept.model):
        raise PerceptronError("Nothing is trained yet. Press c or ! to train a model.")


def show_groups(control: Controller) -> None:
    _check_trained(control)
    control.show(page="Results", lower="Groups", pane="Groups")


def show_trade_off(control: Controller) -> None:
    _check_trained(control)
    if control.dataset.is_multiclass:
        raise PerceptronError("A cutoff needs two classes. Press K to choose them.")
    control.show(page="Results", lower="Cutoff", pane="Cutoff")
    control.say(
        "Right finds more of the positive rows, and Left raises fewer false alarms. Up and Down "
        "take bigger steps. Press Enter to type the recall that you need."
    )


def _move_the_cutoff(control: Controller, percent: int) -> None:
    rows = control.snapshot.kept
    scores = np.sort(rows.scores.tidy()[rows.dataset.codes == 1])[::-1]
    found, step = int(rows.confusion.counts[1, 1]), max(1, len(scores) * abs(percent) // 100)
    if len(scores):
        # Rows with equal scores are found together, so going down passes over all of them.
        fewer = int(np.count_nonzero(scores > scores[max(0, found - step)]))
        wanted = min(len(scores), found + step) if percent > 0 else max(1, fewer)
        set_cutoff(control, Fraction(wanted, len(scores)))


async def _ask_for_recall(control: Controller) -> None:
    def share(text: str) -> Fraction:
        if not 1 <= (percent := whole_number(text.removesuffix("%"))) <= 100:
            raise PerceptronError("Type a number from 1 to 100.")
        return Fraction(percent, 100)

    question = "What percentage of the positive training rows must the model find?"
    set_cutoff(control, await control.ask(Prompt("Recall", question, share)))


def set_cutoff(control: Controller, recall: Fraction | None = None) -> None:
    """Use the cutoff that gives this recall now, or with no recall, no cutoff."""
    wanted = replace(control.workspace.settings, cutoff=None, recall=recall)
    cutoff = chosen_cutoff(wanted, control.snapshot.kept.model, control.dataset)
    control.session.cutoff_for = lambda model: cutoff
    control.forget_news()
    control.runner.move()
