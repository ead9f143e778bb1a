"""The rows by how doubtful their labels are, and what the user has done about each."""

from typing import TYPE_CHECKING

from perceptron_tui.debugger.workspace import Workspace
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.lines import StyledLine
from perceptron_tui.tui.widgets.samples import SampleSelected, class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

if TYPE_CHECKING:
    from perceptron_tui.analysis.audit.doubts import Audit

_HEADINGS = ("row", "class", "suggested", "doubt")


def _subject(workspace: Workspace) -> object:
    """What an audit is of. Edits are no part of it, so the list holds still during a walk."""
    request, data = workspace.request, workspace.dataset
    return request.origin, request.fingerprint, workspace.settings.data, data.classes


class AuditPane(ScrollingTable):
    _found: "Audit | None" = None
    _subject: object = None
    place = 0

    def begin(self, found: "Audit", workspace: Workspace) -> None:
        self._found, self._subject, self.place = found, _subject(workspace), 0
        self.set_columns(len(_HEADINGS))

    @property
    def found(self) -> "Audit | None":
        """The audit, while it is of the data that is open."""
        fits = self.frame and self._subject == _subject(self.frame.workspace)
        return self._found if fits else None

    def index_at(self, place: int) -> int | None:
        """In the edited data. None if the row has been left out."""
        assert self.frame and self.found
        return self.frame.workspace.dataset.find(self.found.rows[place])

    @property
    def count(self) -> int:
        return len(self.found.rows) if self.found else 0

    @property
    def cursor(self) -> int:
        return self.place

    def choose(self, place: int) -> None:
        self.place = place
        self.reveal(place)
        self.redraw()
        if (index := self.index_at(place)) is not None:
            self.post_message(SampleSelected(index))

    def heading(self, column: int) -> str:
        return _HEADINGS[column]

    def summary(self) -> str:
        return "f accept  x leave out  w save"

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.found is None:
            self.set_title([("Audit", BOLD)])
            return [[(" The data has changed. A audits it.", PLAIN)]]
        self.set_title([("Audit", BOLD), (f" {self.found.flagged.sum():,} flagged ?", PLAIN)])
        return super().compose_lines(width, height)

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame and self.found
        found, data = self.found, self.frame.workspace.dataset
        names, rows = class_names(self, data, 9 if self.size.width < 50 else 16), []
        for place in places:
            index = self.index_at(place)
            cells = (
                str(found.rows[place]),
                "left out" if index is None else names[data.codes[index]],
                names[found.suggested_codes[place]],
                f"{found.doubts[place]:.2f}",
            )
            mark, style = "?" if found.flagged[place] else " ", PLAIN
            if index is None or data.codes[index] != found.dataset.codes[found.indices[place]]:
                mark, style = "*", DIM
            rows.append(
                Row([cells[column] for column in columns], style, mark, place == self.place)
            )
        return rows
