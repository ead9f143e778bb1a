"""The rows by how doubtful their labels are, and what the user has done about each."""

from dataclasses import dataclass

from textual.message import Message

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.walk import Walk, cells_of
from perceptron_tui.tui.text import StyledLine, fit, safe, wrapped
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_HEADINGS = ("row", "class", "suggested", "doubt", "id", "cells")
_MOST_CHARACTERS = 600


class AuditPane(ScrollingTable):
    _walk: Walk | None = None
    _headings: list[str]

    @dataclass
    class Moved(Message):
        walk: Walk

    def show(self, frame: Frame) -> None:
        before, walk = self._walk, frame.shown.walk
        self._walk = walk
        if walk is None:
            self.set_columns(0)
        elif before is None or before.audit is not walk.audit:
            self._headings = [
                each for each in _HEADINGS if each != "id" or walk.audit.dataset.has_ids
            ]
            self.set_columns(len(self._headings))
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

    @property
    def page(self) -> int:
        return max(1, super().page - self._lines_below)

    @property
    def _lines_below(self) -> int:
        """Those under the list, for the flags by class and the cursor's row."""
        return min(8, 2 * self.size.height // 5)

    def choose(self, place: int) -> None:
        assert self._walk
        self.post_message(self.Moved(self._walk.at(place)))

    def heading(self, column: int) -> str:
        return self._headings[column]

    def is_prose(self, column: int) -> bool:
        return self._headings[column] == "cells"

    def summary(self) -> str:
        return "f fix  x leave out  w save"

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines = super().compose_lines(width, height)
        if not (self._walk and self.frame and self._lines_below > 2):
            return lines
        counts = self._wrapped(self._flags_by_class(), width - 2, self._lines_below // 3)
        room = self._lines_below - len(counts) - 1
        parts = self._wrapped(self._cells(self._walk.row), width - 2, room)
        hint = fit(" F: more  Enter: nearest rows", width)
        return [
            *lines,
            *([] for _ in range(height - self._lines_below - len(lines))),
            *([(f" {part}", PLAIN)] for part in counts),
            [(safe(self, hint), DIM)],
            *([(f" {part}", ACCENT)] for part in parts),
        ]

    def _wrapped(self, text: str, width: int, most_lines: int) -> list[str]:
        parts = wrapped(self, text, width)
        if len(parts) > most_lines:
            parts[most_lines - 1 :] = [fit(" ".join(parts[most_lines - 1 :]), width)]
        return [safe(self, part) for part in parts]

    def _class_names(self, data: Dataset) -> list[str]:
        return class_names(self, data, 9 if self.size.width < 50 else 16)

    def _flags_by_class(self) -> str:
        assert self._walk
        found = self._walk.audit
        names = self._class_names(found.dataset)
        counts = (
            f"{flagged:,} of {rows:,} in {names[code]}"
            for code, flagged, rows in found.flags_by_class
        )
        return fit("Flagged " + ", ".join(counts), _MOST_CHARACTERS)

    def _cells(self, row: int) -> str:
        assert self.frame
        return fit(safe(self, cells_of(self.frame.workspace, row)), _MOST_CHARACTERS)

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame and self._walk
        found, workspace = self._walk.audit, self.frame.workspace
        data, id_of = workspace.whole, found.dataset.id_of
        names, rows = self._class_names(data), []
        for place in places:
            row = found.rows[place]
            index = data.find(row)
            held_out = index is not None and workspace.dataset.find(row) is None
            cells = {
                "row": f"h{row}" if held_out else str(row),
                "class": "left out" if index is None else names[data.codes[index]],
                "suggested": names[found.suggested_codes[place]],
                "doubt": f"{found.doubts[place]:.2f}",
                "id": fit(safe(self, id_of(row)), 14),
                "cells": self._cells(row),
            }
            mark, style = "?" if found.flagged[place] else " ", PLAIN
            if index is None or data.codes[index] != found.dataset.codes[found.indices[place]]:
                mark, style = "*", DIM
            shown = [cells[self._headings[column]] for column in columns]
            rows.append(Row(shown, style, mark, place == self.cursor))
        return rows
