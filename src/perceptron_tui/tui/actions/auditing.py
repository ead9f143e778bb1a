"""Keys that audit the labels, and act on the audit's rows."""

from typing import TYPE_CHECKING

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.text import clipped
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.tui.actions import changing
from perceptron_tui.tui.controller import Controller
from perceptron_tui.tui.widgets.audit import AuditPane

if TYPE_CHECKING:
    from perceptron_tui.analysis.audit.doubts import Audit


def _pane(control: Controller) -> AuditPane:
    return control.app.screen_stack[0].query_one(AuditPane)


def _show(control: Controller) -> None:
    pane = _pane(control)
    control.show(aside="Audit", pane="Audit", selected=pane.index_at(pane.place))


def open_audit(control: Controller) -> None:
    """A walk that was under way goes on where it was."""
    if _pane(control).found:
        _show(control)
    else:
        audit_afresh(control)


def audit_afresh(control: Controller) -> None:
    from perceptron_tui.analysis.audit.doubts import audit
    from perceptron_tui.analysis.audit.report import verdict

    workspace = control.debugger.workspace

    def done(found: "Audit") -> None:
        _pane(control).begin(found, workspace)
        _show(control)
        control.note(verdict(found))

    control.wait_for(
        "Auditing the labels", lambda progress: audit(workspace.dataset, progress=progress), done
    )


def _at_the_cursor(control: Controller) -> tuple[int, str]:
    """The row and its suggested class."""
    pane = _pane(control)
    if pane.found is None:
        raise PerceptronError("The data has changed. A audits it.")
    row = pane.found.rows[pane.place]
    if pane.index_at(pane.place) is None:
        raise PerceptronError(f"Row {row} is left out. z undoes the last edit.")
    return row, pane.found.suggested[pane.place]


def _edit_and_move_on(control: Controller, change: Edit) -> None:
    pane = _pane(control)
    pane.place = min(pane.place + 1, pane.count - 1)
    pane.reveal(pane.place)
    _show(control)
    changing.edit(control, change)


def accept(control: Controller) -> None:
    (row, suggested), data = _at_the_cursor(control), control.debugger.dataset
    if data.classes[data.codes[data.index_of(row)]] == suggested:
        raise PerceptronError(f"Row {row} is {clipped(suggested)} already. = gives another class.")
    _edit_and_move_on(control, Edit("flip", (row,), text=suggested))


def relabel(control: Controller) -> None:
    row, _ = _at_the_cursor(control)
    control.show(selected=control.debugger.dataset.index_of(row))
    changing.flip(control)


def leave_out(control: Controller) -> None:
    row, _ = _at_the_cursor(control)
    _edit_and_move_on(control, Edit("leave_out", (row,)))
