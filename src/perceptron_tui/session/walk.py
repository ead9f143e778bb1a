"""A cursor in the list of doubtful labels."""

from typing import TYPE_CHECKING, NamedTuple

from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.rows import file_row

if TYPE_CHECKING:
    from perceptron_tui.auditing.findings import Audit


def cells_of(workspace: Workspace, row: int) -> str:
    """An audited row's cells, by which its label can be judged. One that is left out has none."""
    if workspace.whole.find(row) is not None:
        for data in filter(None, [workspace.dataset, workspace.test]):
            if (index := data.find(row)) is not None:
                return file_row(data, index)
    return ""


class AuditCursor(NamedTuple):
    audit: "Audit"
    place: int = 0

    def at(self, place: int) -> "AuditCursor":
        return AuditCursor(self.audit, min(place, len(self.audit.rows) - 1))

    @property
    def row(self) -> int:
        return self.audit.rows[self.place]
