"""The groups of rows that the model gets wrong more often than chance can explain."""

from collections.abc import Sequence

from perceptron_tui.explain.groups import Group
from perceptron_tui.tui.text import StyledLine
from perceptron_tui.tui.widgets.table import Column, Table


class GroupsPane(Table):
    groups: Sequence[Group] | None = None
    """None while they are being looked for."""
    cursor: int = 0

    @property
    def chosen(self) -> Group | None:
        return self.groups[min(self.cursor, len(self.groups) - 1)] if self.groups else None

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        self.set_title("Groups that fail")
        rows, self.row_count = self.frame.snapshot.sets[-1], len(self.groups or ())
        share = rows.confusion.wrong / max(1, len(rows.dataset))
        summary = f"{share:.0%} of all {'test' if rows.is_test else 'training'} rows are wrong"
        if not self.groups:
            self.set_subtitle(summary)
            none = "No group is wrong more often than chance can explain."
            return self.paragraph("Looking for groups..." if self.groups is None else none)
        self.cursor, window = min(self.cursor, self.row_count - 1), self.rows_in_view()
        groups = self.groups[window.start : window.stop]
        columns = [
            Column("wrong", [f"{wrong / size:.0%}" for _, size, wrong in groups]),
            Column("rows", [f"{size:,}" for _, size, _ in groups]),
            Column("group", [where for where, _, _ in groups], is_prose=True),
        ]
        return self.lay_out(3, columns.__getitem__, [self.mark(row) for row in window], summary)
