"""The table of updates."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from textual.message import Message

from perceptron_tui.explain.numbers import column_of
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.snapshot import Snapshot, Window
from perceptron_tui.tui.text import StyledLine, fit_name, safe
from perceptron_tui.tui.theme import DIM, PLAIN
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_NARROW = 44


@dataclass
class UpdateChosen(Message):
    update: int


class UpdateTable(ScrollingTable):
    """Its first row is the start. Updates that the run has gone back from are dimmed."""

    least_width = 3
    snapshot: Snapshot | None = None
    _window = Window()
    _cramped = False

    @dataclass
    class Scrolled(Message):
        window: Window

    def show(self, frame: Frame) -> None:
        snapshot, before = frame.snapshot, self.snapshot
        table = snapshot.table
        if before is None or before.dataset is not snapshot.dataset:
            self.set_columns(len(table.headings) + table.size - (not snapshot.rule.has_bias))
            self._window, self._cramped = Window(), False
        elif before.table.moved != table.moved:
            self.forget_widths()
        self.snapshot, self._cursor = snapshot, snapshot.position.update * table.lines_each
        if before is None or before.position != snapshot.position:
            self._reveal_the_update()
        self.redraw()

    def _reveal_the_update(self) -> None:
        if self.snapshot:
            self.reveal(max(0, self._cursor + 1 - self.snapshot.table.lines_each))
            self.reveal(self._cursor)

    def _place(self, column: int) -> int:
        """Which weight a column shows."""
        assert self.snapshot
        return column - len(self.snapshot.table.headings) + (not self.snapshot.rule.has_bias)

    def heading(self, column: int) -> str:
        assert self.snapshot
        table = self.snapshot.table
        if column < len(table.headings):
            name = table.headings[column]
            return "ep" if name == "epoch" and self._cramped else safe(self, name)
        # Names give way to the weights, where that lets a few more show.
        longest = 20 if table.moved else 7 if self.size.width < _NARROW else 12
        return fit_name(safe(self, table.weight_name(self._place(column))), longest)

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines = super().compose_lines(width, height)
        if self._more and width < _NARROW and not self._cramped:
            self._cramped = True
            self.forget_widths()
            lines = super().compose_lines(width, height)
        return lines

    def on_resize(self) -> None:
        self._cramped = False
        self.forget_widths()
        self._reveal_the_update()

    @property
    def count(self) -> int:
        if self.snapshot is None:
            return 0
        return self.snapshot.furthest.update * self.snapshot.table.lines_each + 1

    @property
    def cursor(self) -> int | None:
        return self._cursor if self.snapshot else None

    def action_move(self, rows: int) -> None:
        """An arrow moves by an update, however many lines that takes."""
        if self.snapshot and abs(rows) == 1:
            rows *= self.snapshot.table.lines_each
        super().action_move(rows)

    def choose(self, place: int) -> None:
        assert self.snapshot
        update = self.snapshot.table.update_of(place)
        # The next key may come before the next snapshot.
        self._cursor = update * self.snapshot.table.lines_each
        self.post_message(UpdateChosen(update))

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.snapshot
        table, here = self.snapshot.table, self.snapshot.position.update
        fixed = [column for column in columns if column < len(table.headings)]
        weights = {column: self._place(column) for column in columns[len(fixed) :]}
        first, last = table.update_of(places[0]), table.update_of(places[-1])
        middle = None if first <= here <= last else first
        window = Window(middle, min(weights.values(), default=0) // 20 * 20)
        if window != self._window:
            self._window = window
            self.post_message(self.Scrolled(window))
        known = range(max(places.start, table.lines.start), min(places.stop, table.lines.stop))
        exact = last <= table.last_exact
        numbers = [
            self.cells(column, column_of([table.weight(line, place) for line in known], exact))
            for column, place in weights.items()
            if place in table.places
        ]
        classes = class_names(self, self.snapshot.dataset, 5 if self.size.width < _NARROW else 10)
        rows = []
        longest = max(map(cell_len, classes))
        classes = [set_cell_size(name, longest) for name in classes]
        for line in places:
            update, labels = table.update_of(line), table.labels(line, classes)
            cells = [labels[column] for column in fixed]
            if line in known and len(numbers) == len(weights):
                cells += [texts[line - known.start] for texts in numbers]
            cells += [""] * (len(columns) - len(cells))
            mark = ">" if update == here and labels[0] else " "
            rows.append(Row(cells, DIM if update > here else PLAIN, mark, update == here))
        return rows
