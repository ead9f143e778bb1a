"""The rows by how doubtful their labels are, and what the user has done about each."""

from dataclasses import dataclass

from textual.message import Message

from perceptron_tui.debugger.frame import Frame
from perceptron_tui.debugger.walk import Walk
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_HEADINGS = ("row", "class", "suggested", "doubt")


class AuditPane(ScrollingTable):
    _walk: Walk | None = None

    @dataclass
    class Moved(Message):
        walk: Walk

    def show(self, frame: Frame) -> None:
        before, walk = self._walk, frame.shown.walk
        self._walk = walk
        if walk is None:
            self.set_columns(0)
        elif before is None or before.audit is not walk.audit:
            self.set_columns(len(_HEADINGS))
            self.set_title([("Audit", BOLD), (f" {walk.audit.flagged.sum():,} flagged ?", PLAIN)])
        elif before.place != walk.place:
            self.reveal(walk.place)
        super().show(frame)

    @property
    def count(self) -> int:
        return len(self._walk.audit.rows) if self._walk else 0

    @property
    def cursor(self) -> int | None:
        return self._walk.place if self._walk else None

    def choose(self, place: int) -> None:
        assert self._walk
        self.post_message(self.Moved(self._walk.at(place)))

    def heading(self, column: int) -> str:
        return _HEADINGS[column]

    def summary(self) -> str:
        return "f accept  x leave out  w save"

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame and self._walk
        found, data = self._walk.audit, self.frame.workspace.dataset
        names, rows = class_names(self, data, 9 if self.size.width < 50 else 16), []
        for place in places:
            index = data.find(found.rows[place])
            cells = (
                str(found.rows[place]),
                "left out" if index is None else names[data.codes[index]],
                names[found.suggested_codes[place]],
                f"{found.doubts[place]:.2f}",
            )
            mark, style = "?" if found.flagged[place] else " ", PLAIN
            if index is None or data.codes[index] != found.dataset.codes[found.indices[place]]:
                mark, style = "*", DIM
            shown = [cells[column] for column in columns]
            rows.append(Row(shown, style, mark, place == self.cursor))
        return rows
