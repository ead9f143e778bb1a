"""The rows by how doubtful their labels are, and what the user has done about each."""

from dataclasses import dataclass

from textual.message import Message

from perceptron_tui.explain.rows import has_separate_ids
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.walk import AuditCursor, cells_of
from perceptron_tui.tui.text import fit, safe
from perceptron_tui.tui.theme import DIM, PLAIN
from perceptron_tui.tui.widgets.samples import PROSE_WIDTH, class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

# A higher number means a less believable label, which "label score" would suggest the reverse of.
_HEADINGS = ("row", "class", "suggested", "suspicion", "id", "values")


class AuditPane(ScrollingTable):
    _walk: AuditCursor | None = None
    _headings: list[str]

    @dataclass
    class Moved(Message):
        walk: AuditCursor

    def show(self, frame: Frame) -> None:
        before, walk = self._walk, frame.shown.walk
        self._walk = walk
        if walk is None:
            self.set_columns(0)
        elif before is None or before.audit is not walk.audit:
            self._headings = [
                each for each in _HEADINGS if each != "id" or has_separate_ids(walk.audit.dataset)
            ]
            self.set_columns(len(self._headings))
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
        return self._headings[column]

    def is_prose(self, column: int) -> bool:
        return self._headings[column] == "values"

    def summary(self) -> str:
        assert self._walk
        found = self._walk.audit
        names = class_names(self, found.dataset, 12)
        counts = [
            f"{flagged:,} of {rows:,} in {names[code]}"
            for code, flagged, rows in found.flags_by_class
        ]
        text = f"{found.flagged.sum():,} flagged (?)" + (": " if counts else "") + ", ".join(counts)
        return fit(text, self.size.width - 4)

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame and self._walk
        found, workspace = self._walk.audit, self.frame.workspace
        data, id_of = workspace.whole, found.dataset.id_of
        names, rows = class_names(self, data, 12), []
        for place in places:
            row = found.rows[place]
            index = data.find(row)
            is_test = index is not None and workspace.dataset.find(row) is None
            cells = {
                "row": f"t{row}" if is_test else str(row),
                "class": "left out" if index is None else names[data.codes[index]],
                "suggested": names[found.suggested_codes[place]],
                "suspicion": f"{found.doubts[place]:.2f}",
                "id": fit(safe(self, id_of(row)), 14),
                "values": fit(safe(self, cells_of(workspace, row)), PROSE_WIDTH),
            }
            mark, style = "?" if found.flagged[place] else " ", PLAIN
            if index is None or data.codes[index] != found.dataset.codes[found.indices[place]]:
                mark, style = "*", DIM
            shown = [cells[self._headings[column]] for column in columns]
            rows.append(Row(shown, style, mark, place == self.cursor))
        return rows
