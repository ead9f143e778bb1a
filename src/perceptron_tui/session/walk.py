"""A walk down an audit's rows, acting on each."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.rows import file_row

if TYPE_CHECKING:
    from perceptron_tui.auditing.findings import Audit


def find_row(workspace: Workspace, row: int) -> tuple[Dataset, int] | None:
    """The training or held-out rows that an audited row is among, and its index there."""
    if workspace.whole.find(row) is None:  # It is left out, though a test file may have its number.
        return None
    data = workspace.dataset
    if workspace.test and data.find(row) is None:
        data = workspace.test
    return data, data.index_of(row)


def cells_of(workspace: Workspace, row: int) -> str:
    """What an audited row's label can be judged by."""
    found = find_row(workspace, row)
    return file_row(*found) if found else ""


def _subject(workspace: Workspace) -> object:
    """What an audit is of. Edits are no part of it, so the list holds still during a walk."""
    request, data = workspace.request, workspace.dataset
    return request.origin, request.fingerprint, workspace.settings.data, data.classes


@dataclass(frozen=True, eq=False)
class AuditCursor:
    audit: "Audit"
    subject: object
    place: int = 0
    """Of the cursor, among the audit's rows."""

    @staticmethod
    def of(audit: "Audit", workspace: Workspace) -> "AuditCursor":
        return AuditCursor(audit, _subject(workspace))

    def fits(self, workspace: Workspace) -> bool:
        return self.subject == _subject(workspace)

    def at(self, place: int) -> "AuditCursor":
        return replace(self, place=min(place, len(self.audit.rows) - 1))

    @property
    def row(self) -> int:
        return self.audit.rows[self.place]
