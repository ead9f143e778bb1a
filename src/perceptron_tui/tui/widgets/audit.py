"""The rows by how doubtful their labels are, and what the user has done about each."""

from dataclasses import dataclass

from textual.message import Message

from perceptron_tui.explain.rows import has_separate_ids
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.view_state import AuditCursor
from perceptron_tui.tui.text import StyledLine, fit
from perceptron_tui.tui.theme import DIM
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Column, Table


class AuditPane(Table):
    @dataclass
    class Moved(Message):
        audit_cursor: AuditCursor

    def show(self, frame: Frame) -> None:
        cursor = frame.shown.audit_cursor
        self.row_count = len(cursor.audit.rows) if cursor else 0
        if cursor and cursor.rank != self.cursor:
            self.cursor = cursor.rank
            self.reveal(cursor.rank)
        super().show(frame)

    def choose(self, row: int) -> None:
        if cursor := self.frame.shown.audit_cursor:
            self.post_message(self.Moved(cursor.at(row)))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if (cursor := self.frame.shown.audit_cursor) is None:
            return []
        audit, workspace, window = cursor.audit, self.frame.workspace, self.rows_in_view()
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
            Column("values", [workspace.cells_of(row) for row in rows], is_prose=True),
        ]
        if has_separate_ids(audit.dataset):
            columns.insert(-1, Column("id", [fit(audit.dataset.id_of(row), 14) for row in rows]))
        counts = [f"{n:,} of {size:,} in {names[code]}" for code, n, size in audit.flags_by_class]
        summary = f"{audit.flagged.sum():,} flagged (?){': ' if counts else ''}{', '.join(counts)}"
        return self.lay_out(len(columns), columns.__getitem__, marks, summary)
