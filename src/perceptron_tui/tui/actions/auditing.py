"""Keys that audit the labels, and act on the audit's rows."""

from typing import TYPE_CHECKING

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.text import clipped
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.walk import Walk
from perceptron_tui.tui.actions import editing
from perceptron_tui.tui.controller import Controller

if TYPE_CHECKING:
    from perceptron_tui.analysis.audit.doubts import Audit


def show(control: Controller, walk: Walk) -> None:
    selected = control.debugger.dataset.find(walk.row)
    control.show(aside="Audit", pane="Audit", walk=walk, selected=selected)


def open_audit(control: Controller) -> None:
    """A walk that was under way goes on where it was."""
    if walk := control.debugger.shown.walk:
        show(control, walk)
    else:
        audit_afresh(control)


def audit_afresh(control: Controller) -> None:
    from perceptron_tui.analysis.audit.doubts import audit
    from perceptron_tui.analysis.audit.report import verdict

    workspace = control.debugger.workspace

    def done(found: "Audit") -> None:
        show(control, Walk.of(found, workspace))
        control.note(verdict(found))

    control.wait_for(
        "Auditing the labels", lambda progress: audit(workspace.dataset, progress=progress), done
    )


def _at_the_cursor(control: Controller) -> tuple[Walk, int]:
    """The walk, and its row's index in the edited data."""
    walk = control.debugger.shown.walk
    assert walk
    if (index := control.debugger.dataset.find(walk.row)) is None:
        raise PerceptronError(f"Row {walk.row} is left out. z undoes the last edit.")
    return walk, index


def _edit_and_move_on(control: Controller, walk: Walk, change: Edit) -> None:
    show(control, walk.at(walk.place + 1))
    editing.edit(control, change)


def accept(control: Controller) -> None:
    walk, index = _at_the_cursor(control)
    suggested, data = walk.audit.suggested[walk.place], control.debugger.dataset
    if data.classes[data.codes[index]] == suggested:
        raise PerceptronError(
            f"Row {walk.row} is {clipped(suggested)} already. = gives another class."
        )
    _edit_and_move_on(control, walk, Edit("flip", (walk.row,), text=suggested))


def relabel(control: Controller) -> None:
    control.show(selected=_at_the_cursor(control)[1])
    editing.flip(control)


def leave_out(control: Controller) -> None:
    walk, _ = _at_the_cursor(control)
    _edit_and_move_on(control, walk, Edit("leave_out", (walk.row,)))
