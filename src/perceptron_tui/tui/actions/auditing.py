"""Keys that audit the labels, and act on the audit's rows."""

from typing import TYPE_CHECKING

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit, new_cells
from perceptron_tui.session.walk import Walk, find_row
from perceptron_tui.text import clipped
from perceptron_tui.tui.actions import editing
from perceptron_tui.tui.controller import Controller

if TYPE_CHECKING:
    from perceptron_tui.auditing.findings import Audit


def show(control: Controller, walk: Walk) -> None:
    workspace = control.debugger.workspace
    data, index = find_row(workspace, walk.row) or (workspace.dataset, None)
    held_out = data is not workspace.dataset
    control.show(aside="Audit", pane="Audit", walk=walk, selected=index, held_out=held_out)


def open_audit(control: Controller) -> None:
    """A walk that was under way goes on where it was."""
    if walk := control.debugger.shown.walk:
        show(control, walk)
    else:
        audit_afresh(control)


def audit_afresh(control: Controller) -> None:
    from perceptron_tui.auditing.findings import audit, verdict

    workspace = control.debugger.workspace

    def done(found: "Audit") -> None:
        show(control, Walk.of(found, workspace))
        control.note(verdict(found))

    control.wait_for(
        "Auditing the labels", lambda progress: audit(workspace.whole, progress=progress), done
    )


def _at_the_cursor(control: Controller) -> tuple[Walk, str]:
    """The walk, and the class that its row has now."""
    walk, data = control.debugger.shown.walk, control.debugger.workspace.whole
    assert walk
    if (index := data.find(walk.row)) is None:
        raise PerceptronError(f"Row {walk.row} is left out. z undoes the last edit.")
    return walk, data.classes[data.codes[index]]


def _edit_and_move_on(control: Controller, walk: Walk, change: Edit) -> None:
    show(control, walk.at(walk.place + 1))
    editing.edit(control, change)


def accept(control: Controller) -> None:
    walk, own = _at_the_cursor(control)
    suggested = walk.audit.suggested[walk.place]
    if own == suggested:
        raise PerceptronError(
            f"Row {walk.row} is {clipped(suggested)} already. = gives another class."
        )
    data = control.debugger.dataset

    def relabel_as(name: str) -> None:
        _edit_and_move_on(control, walk, Edit("relabel", (walk.row,), new_cells(data, {}, name)))

    code = data.classes.index(suggested)
    editing.choose_label(control, f"Relabel row {walk.row}", [code], relabel_as)


def relabel(control: Controller) -> None:
    walk, _ = _at_the_cursor(control)
    show(control, walk)
    editing.flip(control)


def leave_out(control: Controller) -> None:
    walk, _ = _at_the_cursor(control)
    _edit_and_move_on(control, walk, Edit("leave_out", (walk.row,)))
