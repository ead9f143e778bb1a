"""What is selected and shown."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from perceptron_tui.data.features import Mask
from perceptron_tui.explain.curve import Curve
from perceptron_tui.model.base import Classifier
from perceptron_tui.plot.views import Other, View
from perceptron_tui.session.listing import Cell, Search

if TYPE_CHECKING:
    from perceptron_tui.auditing.findings import Audit
    from perceptron_tui.check.outcome import Check

SORTS = ("row", "score", "updates")
SUSPECT, CONFLICT = "S", "C"


class Fork(NamedTuple):
    """The user's own model and the correct one, at the update where they first differ."""

    update: int
    yours: Classifier
    right: Classifier


class OtherRun(NamedTuple):
    """What there is to see of the previous run, or of the user's own."""

    previous: Other | None = None
    curve: Curve | None = None
    fork: Fork | None = None


class AuditCursor(NamedTuple):
    """A cursor in the list of doubtful labels."""

    audit: "Audit"
    rank: int = 0

    def at(self, rank: int) -> "AuditCursor":
        return AuditCursor(self.audit, min(rank, len(self.audit.rows) - 1))

    @property
    def row(self) -> int:
        return self.audit.rows[self.rank]


class ViewState(NamedTuple):
    views: tuple[View, ...]
    """The plot shows the first."""
    page: str = "Training"
    pane: str = ""
    """The pane with the keyboard, if it is not the page's first."""
    filled: bool = False
    """Whether that pane fills the page."""
    lower: str = "Curve"
    """The pane below the confusion matrix."""
    selected: int | None = None
    """The index of a row, counting through the training rows and then the test rows."""
    flags: Mapping[str, Mask] = {}
    """The rows that the diagnosis marks with each letter. A later letter covers an earlier one."""
    wrong_only: bool = True
    cell: Cell | None = None
    """The list holds only this cell's rows."""
    search: Search | None = None
    pointed: Cell = Cell()
    """The cursor in the confusion matrix."""
    sort: str = SORTS[0]
    audit_cursor: AuditCursor | None = None
    other_run: OtherRun | None = None
    pen: tuple[float, float] | None = None
    """Where the next point goes, while the user is drawing."""

    def changed(self, **changes: Any) -> "ViewState":
        if changes.get("page", self.page) != self.page:
            changes = {"pane": "", "filled": False, "pen": None} | changes
        return self._replace(**changes)

    def beside_the_correct_run(self, check: "Check") -> "ViewState":
        """Plot two features, with the user's boundary and the correct one where they differ."""
        views = tuple(sorted(self.views, key=lambda view: view.kind != "plane"))
        if (difference := check.difference) is None:
            return self._replace(views=views)
        fork = Fork(difference.update, difference.theirs, difference.ours)
        return self._replace(views=views, other_run=OtherRun(fork=fork))

    def flag_of(self, index: int) -> str:
        return next((letter for letter, rows in [*self.flags.items()][::-1] if rows[index]), "")
