"""The groups of rows that the model gets wrong more often than chance can explain."""

from collections.abc import Sequence

from perceptron_tui.explain.groups import Group
from perceptron_tui.tui.text import StyledLine, safe, wrapped
from perceptron_tui.tui.theme import BOLD, PLAIN
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_HEADINGS = ("wrong", "rows", "group")


class GroupsPane(ScrollingTable):
    groups: Sequence[Group] | None = None
    """None while they are being looked for."""
    _cursor = 0

    def on_mount(self) -> None:
        self.set_title([("Groups that fail", BOLD)])
        self.set_columns(len(_HEADINGS))

    @property
    def chosen(self) -> Group | None:
        return self.groups[self.cursor] if self.groups else None

    @property
    def count(self) -> int:
        return len(self.groups or ())

    @property
    def cursor(self) -> int:
        return max(0, min(self._cursor, self.count - 1))

    def choose(self, place: int) -> None:
        self._cursor = place
        self.reveal(place)
        self.redraw()

    def heading(self, column: int) -> str:
        return _HEADINGS[column]

    def is_prose(self, column: int) -> bool:
        return _HEADINGS[column] == "group"

    def summary(self) -> str:
        assert self.frame
        rows = self.frame.snapshot.sets[-1]
        share = rows.confusion.wrong / max(1, len(rows.dataset))
        return f"{share:.0%} of all {'test' if rows.held_out else 'training'} rows are wrong"

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        lines = super().compose_lines(width, height)
        if self.groups:
            return lines
        text = "No group is wrong more often than chance can explain."
        text = "Looking for groups..." if self.groups is None else text
        return [[(f" {line}", PLAIN)] for line in wrapped(self, text, width - 2)]

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        rows = []
        for place in places:
            where, size, wrong = (self.groups or ())[place]
            cells = f"{wrong / size:.0%}", f"{size:,}", safe(self, where)
            here = place == self.cursor
            rows.append(Row([cells[c] for c in columns], PLAIN, ">" if here else " ", here))
        return rows
