"""The table of updates."""

from dataclasses import dataclass

from textual.message import Message

from perceptron_tui.data.text import short_text
from perceptron_tui.debugger.debugger import Frame
from perceptron_tui.debugger.snapshot import Snapshot, Window
from perceptron_tui.tui.theme import DIM, PLAIN
from perceptron_tui.tui.widgets.table import Row, ScrollingTable


class UpdateTable(ScrollingTable):
    """Its first row is the start. Updates that the run has gone back from are dimmed."""

    least_width = 4
    snapshot: Snapshot | None = None
    _window = Window()

    @dataclass
    class UpdateChosen(Message):
        update: int

    @dataclass
    class Scrolled(Message):
        window: Window

    def show(self, frame: Frame) -> None:
        snapshot, before = frame.snapshot, self.snapshot
        if before is None or before.dataset is not snapshot.dataset:
            weights = [f"w{n + 1}" for n in range(snapshot.dataset.features.count)]
            self.set_headings(
                ["#", "epoch", "row", *(["b"] if snapshot.rule.has_bias else []), *weights]
            )
            self._window = Window()
        self.snapshot, self._cursor = snapshot, snapshot.position.update
        if before is None or before.position != snapshot.position:
            self.reveal(self.cursor)
        self.redraw()

    def on_resize(self) -> None:
        self.reveal(self.cursor)

    @property
    def count(self) -> int:
        return self.snapshot.furthest.update + 1 if self.snapshot else 0

    @property
    def cursor(self) -> int | None:
        return self._cursor if self.snapshot else None

    def choose(self, place: int) -> None:
        self._cursor = place  # The next key may come before the next snapshot.
        self.post_message(self.UpdateChosen(place))

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.snapshot
        table, here = self.snapshot.table, self.snapshot.position.update
        weights = [column - 2 - self.snapshot.rule.has_bias for column in columns if column > 2]
        window = Window(None if here in places else places[0], min(weights, default=0) // 20 * 20)
        if window != self._window:
            self._window = window
            self.post_message(self.Scrolled(window))
        rows = []
        for update in places:
            known, width = update in table.updates, 13 if update <= table.last_exact else 8
            where = [update, *(table.cause(update) if update in table.updates[1:] else ("", ""))]
            cells = [str(where[column]) for column in columns if column < 3]
            cells += [
                short_text(table.weight(update, w), width) if known and w in table.places else ""
                for w in weights
            ]
            mark = ">" if update == here else " "
            rows.append(Row(cells, DIM if update > here else PLAIN, mark, update == here))
        return rows
