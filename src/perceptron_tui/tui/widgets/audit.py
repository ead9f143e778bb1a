"""The rows by how doubtful their labels are, and what the user has done about each."""

from dataclasses import dataclass

from textual.message import Message

from perceptron_tui.explain.rows import has_separate_ids
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.walk import AuditCursor, cells_of
from perceptron_tui.tui.text import StyledLine, fit
from perceptron_tui.tui.theme import DIM
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Column, Table


class AuditPane(Table):
    @dataclass
    class Moved(Message):
        walk: AuditCursor

    def show(self, frame: Frame) -> None:
        walk = frame.shown.walk
        self.row_count = len(walk.audit.rows) if walk else 0
        if walk and walk.place != self.cursor:
            self.cursor = walk.place
            self.reveal(walk.place)
        super().show(frame)

    def choose(self, row: int) -> None:
        if walk := self.frame.shown.walk:
            self.post_message(self.Moved(walk.at(row)))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if (walk := self.frame.shown.walk) is None:
            return []
        audit, workspace, window = walk.audit, self.frame.workspace, self.rows_in_view()
        data, rows = workspace.whole, audit.rows[window.start : window.stop]
        names, numbers, classes, marks = class_names(self, data, 12), [], [], []
        for rank, row in zip(window, rows, strict=True):
            index = data.find(row)
            is_test = index is not None and workspace.dataset.find(row) is None
            numbers.append(f"t{row}" if is_test else str(row))
            classes.append("left out" if index is None else names[data.codes[index]])
            if index is None or data.codes[index] != audit.dataset.codes[audit.indices[rank]]:
                marks.append(self.mark(rank, "*", DIM))
            else:
                marks.append(self.mark(rank, "?" if audit.flagged[rank] else " "))
        columns = [
            Column("row", numbers),
            Column("class", classes),
            Column("suggested", [names[audit.suggested_codes[rank]] for rank in window]),
            # A higher number means a less believable label, so "label score" would mislead.
            Column("suspicion", [f"{audit.doubts[rank]:.2f}" for rank in window]),
            Column("values", [cells_of(workspace, row) for row in rows], is_prose=True),
        ]
        if has_separate_ids(audit.dataset):
            columns.insert(-1, Column("id", [fit(audit.dataset.id_of(row), 14) for row in rows]))
        counts = [f"{n:,} of {size:,} in {names[code]}" for code, n, size in audit.flags_by_class]
        summary = f"{audit.flagged.sum():,} flagged (?){': ' if counts else ''}{', '.join(counts)}"
        return self.lay_out(len(columns), columns.__getitem__, marks, summary)
