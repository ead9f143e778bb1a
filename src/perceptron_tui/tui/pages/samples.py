"""The second page: a list of rows or of doubtful labels, and the details of the selected row."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.explain.details import Subject, related_rows, score_history
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import index_named, search_rows
from perceptron_tui.session.view_state import SORTS, AuditCursor
from perceptron_tui.tui import actions, editing
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.dialogs.basic import Prompt
from perceptron_tui.tui.pages.page import Page, tabs
from perceptron_tui.tui.widgets.audit import AuditPane
from perceptron_tui.tui.widgets.details import DetailsPane
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.samples import SampleList

_HISTORY_POINTS = 28
_LISTS = {"m": "Misclassified", "a": "All rows", "A": "Doubtful labels"}
UNFILTERED: dict[str, Any] = {"wrong_only": False, "cell": None, "search": None}


class SamplesPage(Page):
    """A list above the selected row's details. With two features, the plot is beside those."""

    NAME, FIRST = "Samples", "List"
    FOOTER = (
        "Enter Details  / Find  y Sort  f Flip label  x Leave out  = Change  z Undo  "
        "! Improve the model  b Break"
    )
    LIST: type[Pane] = SampleList
    _listed, _last_broken = "", None

    def __init__(self, control: Controller) -> None:
        super().__init__(control, List=self.LIST(), Details=DetailsPane(), Plot=Plot())

    def own_actions(self) -> Mapping[str, Action]:
        go_to = partial(actions.ask_for_update, broken=self._last_broken)
        return {"Details": _open_or_close_details, "Go to": go_to}

    def offered(self, frame: Frame) -> list[str]:
        return (
            list(self.panes) if frame.snapshot.dataset.columns.count == 2 else ["List", "Details"]
        )

    def modes(self, frame: Frame) -> dict[str, bool]:
        return super().modes(frame) | {"-with-plot": "Plot" in self.offered(frame)}

    def completed(self, frame: Frame, visible: list[str]) -> Frame:
        key = "A" if self.NAME == "Audit" else "m" if frame.shown.wrong_only else "a"
        if key != self._listed:
            self._listed, self.panes["List"].border_title = key, tabs(_LISTS, _LISTS[key])
        history, position = self.control.session.history, frame.snapshot.position
        scores = related = None
        if "Details" in visible and (index := frame.chosen_in_its_set) is not None:
            rows, model = frame.explained
            subject = Subject(rows.dataset, index, model.judge(rows.dataset, index).best_other)
            work = partial(related_rows, history, subject, position)
            related = self.control.follow("related rows", (subject, position), work)
            if not rows.is_test:
                trace = partial(score_history, history, index, position.update, _HISTORY_POINTS)
                scores = self.control.follow("score history", (index, position.update), trace)
        self._last_broken = scores.last_broken if scores else None
        return replace(frame, score_history=scores, related_rows=related)


def _open_or_close_details(control: Controller) -> None:
    if control.shown.filled and control.shown.pane == "Details":
        control.show(pane="List", filled=False)
    else:
        control.show(selected=control.chosen_index(), pane="Details", filled=True)


def show_details(control: Controller) -> None:
    """Turn to the row that is selected in the plot, or was just visited."""
    _go_to_row(control, control.chosen_index(), pane="Details", filled=True)


def _go_to_row(control: Controller, index: int, **changes: Any) -> None:
    is_listed = control.frame.ranking.rank(index) is not None
    control.show(page="Samples", selected=index, **changes, **({} if is_listed else UNFILTERED))


def list_rows(control: Controller, **changes: Any) -> None:
    control.show(page="Samples", pane="List", filled=False, selected=None, **changes)


def next_sort(control: Controller) -> None:
    list_rows(control, sort=SORTS[(SORTS.index(control.shown.sort) + 1) % len(SORTS)])


async def find(control: Controller) -> None:
    question = (
        "Type a row number, a class, a word or an id, or a comparison such as age>60, age=?, "
        "class=yes, predicted=yes or score>0. "
        "Type training or test for those rows. Commas join several terms."
    )
    shown = control.shown
    before = shown.search.text if shown.search else ""
    if not (text := await control.ask(Prompt("Find rows", question, str, before))):
        return list_rows(control, search=None)
    found = await control.wait_for("Searching", partial(search_rows, control.workspace, text))
    index, matching = index_named(control.workspace, text), found.found_in(control.snapshot)
    if index is not None and matching.sum() == 1:
        return _go_to_row(control, index, pane="List", filled=False)
    # From another page, or if no misclassified row matches, the user means all the rows.
    among_wrong = shown.page == "Samples" and (matching & control.snapshot.wrong).any()
    list_rows(control, search=found, wrong_only=bool(shown.wrong_only and among_wrong))
    if index is not None and control.frame.ranking.rank(index) is not None:
        control.show(selected=index)
    return None


class AuditPage(SamplesPage):
    """The same page, when it lists the doubtful labels."""

    NAME, LIST = "Audit", AuditPane
    FOOTER = (
        "Enter Details  f Use suggested class  = Choose class  x Leave out  z Undo  A Audit again"
    )

    def own_actions(self) -> Mapping[str, Action]:
        edits = {"Flip": _accept, "Change": _relabel, "Leave out": _leave_out}
        return {
            **super().own_actions(),
            **edits,
            "Doubtful labels": partial(open_audit, again=True),
        }

    def on_audit_pane_moved(self, message: AuditPane.Moved) -> None:
        _move_to(self.control, message.audit_cursor)


def _move_to(control: Controller, cursor: AuditCursor) -> None:
    # A row that is left out is not selected, though a test file may have a row of its number.
    in_use = control.workspace.whole.find(cursor.row) is not None
    index = index_named(control.workspace, str(cursor.row)) if in_use else None
    control.show(page="Audit", audit_cursor=cursor, selected=index)


async def open_audit(control: Controller, again: bool = False) -> None:
    """An audit that was under way goes on where it was."""
    from perceptron_tui.auditing.findings import audit, verdict

    if control.shown.audit_cursor and not again:
        _move_to(control, control.shown.audit_cursor)
    else:
        data, title = control.workspace.whole, "Looking for doubtful labels"
        found = await control.wait_for(title, lambda progress: audit(data, progress=progress))
        _move_to(control, AuditCursor(found))
        control.say(verdict(found))


def _at_the_cursor(control: Controller) -> AuditCursor:
    """Select the audit's row again, in case another one has been selected in the plot."""
    cursor = control.shown.audit_cursor
    assert cursor
    _move_to(control, cursor)
    if control.shown.selected is None:
        raise PerceptronError(f"Row {cursor.row} is left out. Press z to undo the last edit.")
    return cursor


async def _accept(control: Controller) -> None:
    cursor = _at_the_cursor(control)
    suggested = control.dataset.classes.index(cursor.audit.suggested[cursor.rank])
    change = await editing.relabelling(control, only=suggested)
    _move_to(control, cursor.at(cursor.rank + 1))
    await editing.edit(control, change)


async def _relabel(control: Controller) -> None:
    _at_the_cursor(control)
    await editing.flip(control)


async def _leave_out(control: Controller) -> None:
    cursor = _at_the_cursor(control)
    _move_to(control, cursor.at(cursor.rank + 1))
    await editing.edit(control, Edit("leave_out", (cursor.row,)))
