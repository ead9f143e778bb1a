"""The second page: a list of rows, and the details of the selected one."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from textual.content import Content

from perceptron_tui.explain.details import RelatedRows, ScoreHistory, related_rows, score_history
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import search_rows
from perceptron_tui.session.shown import SORTS
from perceptron_tui.tui.actions.moving import ask_for_update
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Prompt
from perceptron_tui.tui.pages.page import Page, footer
from perceptron_tui.tui.widgets.details import DetailsPane
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.samples import SampleList
from perceptron_tui.tui.work import Follower

_HISTORY_POINTS = 28
_LISTS = {"Misclassified": "m", "All rows": "a", "Doubtful labels": "A"}
UNFILTERED: dict[str, Any] = {"wrong_only": False, "cell": None, "search": None}


class ListPage(Page):
    """A list above the selected row's details. With two features, the plot is beside those."""

    TAB, FIRST = "Samples", "List"

    def __init__(self, control: Controller, rows: Pane) -> None:
        super().__init__(control, List=rows, Details=DetailsPane(), Plot=Plot())
        self._history: Follower[ScoreHistory] = Follower(control.tasks, control.refresh)
        self._related: Follower[RelatedRows] = Follower(control.tasks, control.refresh)
        self._listed = ""

    def own_actions(self) -> Mapping[str, Action]:
        history = self._history.value
        broken = history.last_broken if history else None
        return {"Details": _open_or_close_details, "Go to": partial(ask_for_update, broken=broken)}

    def offered(self, frame: Frame) -> list[str]:
        return ["List", "Details", *(["Plot"] if frame.snapshot.dataset.columns.count == 2 else [])]

    def modes(self, frame: Frame) -> dict[str, bool]:
        return super().modes(frame) | {"-with-plot": "Plot" in self.offered(frame)}

    def name_the_list(self, listed: str) -> None:
        """The list's title shows the three lists as tabs."""
        if listed != self._listed:
            self._listed = listed
            tabs = (
                f"[{'reverse' if name == listed else f'@click=screen.do({name!r})'}]"
                f" [bold]{key}[/bold] {name} [/]"
                for name, key in _LISTS.items()
            )
            self.panes["List"].border_title = Content.from_markup("".join(tabs))

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        history, position = self.control.debugger.session.history, frame.snapshot.position
        if "Details" in visible and (subject := frame.subject):
            work = partial(related_rows, history, subject, position)
            self._related.follow((subject, position), work, frame.running)
            if frame.selected_held_out:
                self._history.set(None)
            else:
                key = subject.index, position.update
                scores = partial(score_history, history, *key, _HISTORY_POINTS)
                self._history.follow(key, scores, frame.running)
        return replace(frame, score_history=self._history.value, related_rows=self._related.value)

    def forget(self) -> None:
        self._history.set(None)
        self._related.set(None)


class SamplesPage(ListPage):
    BINDINGS = footer(
        ("enter", "Enter", "Details"),
        ("slash", "/", "Find"),
        ("y", "y", "Sort"),
        ("f", "f", "Flip label"),
        ("x", "x", "Leave out"),
        ("equals_sign", "=", "Change"),
        ("z", "z", "Undo"),
        ("exclamation_mark", "!", "Improve the model"),
        ("b", "b", "Break"),
    )

    def __init__(self, control: Controller) -> None:
        super().__init__(control, SampleList())

    def show(self, frame: Frame) -> None:
        self.name_the_list("Misclassified" if frame.shown.wrong_only else "All rows")
        super().show(frame)


def _open_or_close_details(control: Controller) -> None:
    shown = control.debugger.shown
    if shown.filled and shown.pane == "Details":
        control.show(pane="List", filled=False)
    else:
        control.select(control.debugger.chosen_place(), pane="Details", filled=True)


def show_details(control: Controller) -> None:
    """Turn to the row that is selected in the plot, or was just visited."""
    _go_to_row(control, control.debugger.chosen_place(), pane="Details", filled=True)


def _go_to_row(control: Controller, place: int, **changes: Any) -> None:
    is_listed = control.debugger.frame.ranking.rank(place) is not None
    control.select(place, page="Samples", **changes, **({} if is_listed else UNFILTERED))


def list_rows(control: Controller, **changes: Any) -> None:
    control.show(page="Samples", pane="List", filled=False, selected=None, **changes)


def next_sort(control: Controller) -> None:
    list_rows(control, sort=SORTS[(SORTS.index(control.debugger.shown.sort) + 1) % len(SORTS)])


async def find(control: Controller) -> None:
    debugger, before = control.debugger, control.debugger.shown.search
    question = (
        "Type a row number, a class, a word or an id, or a comparison such as age>60, age=?, "
        "class=yes, predicted=yes or score>0. "
        "Type training or test for those rows. Commas join several terms."
    )
    text = await control.ask(Prompt("Find rows", question, str, before.text if before else ""))
    if not text:
        return list_rows(control, search=None)
    found = await control.wait_for("Searching", partial(search_rows, debugger.workspace, text))
    place, matching = debugger.find_place(text), found.found_in(debugger.snapshot)
    if place is not None and matching.sum() == 1:
        return _go_to_row(control, place, pane="List", filled=False)
    # From another page, or if only right rows match, the user means all the rows.
    among_wrong = debugger.shown.page == "Samples" and (matching & debugger.snapshot.wrong).any()
    list_rows(control, search=found, wrong_only=bool(debugger.shown.wrong_only and among_wrong))
    if place is not None and debugger.frame.ranking.rank(place) is not None:
        control.select(place)
    return None
