"""The second page when it lists doubtful labels, and the keys that act on them."""

from collections.abc import Mapping

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit, new_cells
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.walk import AuditCursor, find_row
from perceptron_tui.text import clipped
from perceptron_tui.tui.actions import editing
from perceptron_tui.tui.controller import Action, Controller
from perceptron_tui.tui.pages.page import footer
from perceptron_tui.tui.pages.samples import ListPage
from perceptron_tui.tui.widgets.audit import AuditPane


class AuditPage(ListPage):
    BINDINGS = footer(
        ("enter", "Enter", "Details"),
        ("f", "f", "Use suggested class"),
        ("equals_sign", "=", "Choose class"),
        ("x", "x", "Leave out"),
        ("z", "z", "Undo"),
        ("A", "A", "Audit again"),
    )

    def __init__(self, control: Controller) -> None:
        super().__init__(control, AuditPane())

    def own_actions(self) -> Mapping[str, Action]:
        return {
            **super().own_actions(),
            "Doubtful labels": _audit,
            "Flip": _accept,
            "Change": _relabel,
            "Leave out": _leave_out,
        }

    def show(self, frame: Frame) -> None:
        self.name_the_list("Doubtful labels")
        super().show(frame)

    def on_audit_pane_moved(self, message: AuditPane.Moved) -> None:
        _show(self.control, message.walk)


def _show(control: Controller, walk: AuditCursor) -> None:
    workspace = control.debugger.workspace
    data, index = find_row(workspace, walk.row) or (workspace.dataset, None)
    control.show(page="Audit", walk=walk, selected=index, held_out=data is not workspace.dataset)


async def open_audit(control: Controller) -> None:
    """An audit that was under way goes on where it was."""
    if walk := control.debugger.shown.walk:
        _show(control, walk)
    else:
        await _audit(control)


async def _audit(control: Controller) -> None:
    from perceptron_tui.auditing.findings import audit, verdict

    workspace = control.debugger.workspace
    found = await control.wait_for(
        "Looking for doubtful labels", lambda progress: audit(workspace.whole, progress=progress)
    )
    _show(control, AuditCursor.of(found, workspace))
    control.say(verdict(found))


def _at_the_cursor(control: Controller) -> tuple[AuditCursor, str]:
    """The audit's place, and the class that the row there has now."""
    walk, data = control.debugger.shown.walk, control.debugger.workspace.whole
    assert walk
    if (index := data.find(walk.row)) is None:
        raise PerceptronError(f"Row {walk.row} is left out. Press z to undo the last edit.")
    return walk, data.classes[data.codes[index]]


async def _edit_and_move_on(control: Controller, walk: AuditCursor, change: Edit) -> None:
    _show(control, walk.at(walk.place + 1))
    await editing.edit(control, change)


async def _accept(control: Controller) -> None:
    walk, own = _at_the_cursor(control)
    data, suggested = control.debugger.dataset, walk.audit.suggested[walk.place]
    if own == suggested:
        raise PerceptronError(
            f"Row {walk.row} is {clipped(suggested)} already. Press = to choose another class."
        )
    codes = [data.classes.index(suggested)]
    name = await editing.choose_label(control, f"Relabel row {walk.row}", codes)
    await _edit_and_move_on(control, walk, Edit("relabel", (walk.row,), new_cells(data, {}, name)))


async def _relabel(control: Controller) -> None:
    _show(control, _at_the_cursor(control)[0])
    await editing.flip(control)


async def _leave_out(control: Controller) -> None:
    walk, _ = _at_the_cursor(control)
    await _edit_and_move_on(control, walk, Edit("leave_out", (walk.row,)))
