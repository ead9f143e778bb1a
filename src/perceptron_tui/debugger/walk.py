"""A walk down an audit's rows, acting on each."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from perceptron_tui.debugger.workspace import Workspace

if TYPE_CHECKING:
    from perceptron_tui.analysis.audit.doubts import Audit


def _subject(workspace: Workspace) -> object:
    """What an audit is of. Edits are no part of it, so the list holds still during a walk."""
    request, data = workspace.request, workspace.dataset
    return request.origin, request.fingerprint, workspace.settings.data, data.classes


@dataclass(frozen=True, eq=False)
class Walk:
    audit: "Audit"
    subject: object
    place: int = 0
    """Of the cursor, among the audit's rows."""

    @staticmethod
    def of(audit: "Audit", workspace: Workspace) -> "Walk":
        return Walk(audit, _subject(workspace))

    def fits(self, workspace: Workspace) -> bool:
        return self.subject == _subject(workspace)

    def at(self, place: int) -> "Walk":
        return replace(self, place=min(place, len(self.audit.rows) - 1))

    @property
    def row(self) -> int:
        return self.audit.rows[self.place]
