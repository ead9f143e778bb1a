"""What is selected and shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from perceptron_tui.data.features import Mask
from perceptron_tui.explain.curve import Curve
from perceptron_tui.model.base import Classifier
from perceptron_tui.plot.views import Other, View
from perceptron_tui.session.listing import Cell, Search
from perceptron_tui.session.walk import AuditCursor

SORTS = ("row", "score", "updates")
SUSPECT, CONFLICT = "S", "C"


class Fork(NamedTuple):
    """The user's own line and the right one, at the update where they part."""

    update: int
    yours: Classifier
    right: Classifier


class OtherRun(NamedTuple):
    """What there is to see of another run: the one before a change, or the user's own."""

    line: Other | None = None
    curve: Curve | None = None
    fork: Fork | None = None


@dataclass(frozen=True)
class ViewState:
    views: tuple[View, ...]
    """The plot shows the first."""
    page: str = "Training"
    pane: str = ""
    """The one with the keyboard, if it is not the page's first."""
    filled: bool = False
    """Whether the pane with the keyboard fills the page."""
    lower: str = "Curve"
    """The pane below the confusion matrix."""
    selected: int | None = None
    held_out: bool = False
    """Whether `selected` is an index into the held-out rows."""
    flags: Mapping[str, Mask] = field(default_factory=dict)
    """The rows that the diagnosis marks with each letter. A later letter covers an earlier one."""
    wrong_only: bool = True
    cell: Cell | None = None
    """The list holds only this cell's rows."""
    search: Search | None = None
    pointed: Cell = field(default_factory=Cell)
    """The confusion pane's cursor."""
    sort: str = SORTS[0]
    walk: AuditCursor | None = None
    other_run: OtherRun | None = None
    pen: tuple[float, float] | None = None
    """Where the next point goes, while the user is drawing."""

    def changed(self, **changes: Any) -> "ViewState":
        if "selected" in changes:
            changes.setdefault("held_out", False)
        if changes.get("page", self.page) != self.page:
            changes = {"pane": "", "filled": False, "pen": None} | changes
        return replace(self, **changes)

    def flag_of(self, index: int) -> str:
        return next((letter for letter, rows in [*self.flags.items()][::-1] if rows[index]), "")
