"""The table of updates."""

from dataclasses import dataclass

from textual.message import Message

from perceptron_tui.analysis.numbers import EXACT_DIGITS, FLOAT_DIGITS
from perceptron_tui.debugger.debugger import Frame
from perceptron_tui.debugger.snapshot import Snapshot, Window
from perceptron_tui.tui.theme import DIM, PLAIN
from perceptron_tui.tui.widgets.lines import fit, safe
from perceptron_tui.tui.widgets.table import Row, ScrollingTable


@dataclass
class UpdateChosen(Message):
    update: int


class UpdateTable(ScrollingTable):
    """Its first row is the start. Updates that the run has gone back from are dimmed."""

    least_width = 3
    snapshot: Snapshot | None = None
    _window = Window()

    @dataclass
    class Scrolled(Message):
        window: Window

    def show(self, frame: Frame) -> None:
        snapshot, before = frame.snapshot, self.snapshot
        if before is None or before.dataset is not snapshot.dataset:
            self.set_columns(3 + snapshot.rule.has_bias + snapshot.dataset.features.count)
            self._window = Window()
        self.snapshot, self._cursor = snapshot, snapshot.position.update
        if before is None or before.position != snapshot.position:
            self.reveal(self.cursor)
        self.redraw()

    def heading(self, column: int) -> str:
        assert self.snapshot
        fixed = ("#", "epoch", "row", "b")[: 3 + self.snapshot.rule.has_bias]
        if column < len(fixed):
            return fixed[column]
        return fit(safe(self, self.snapshot.dataset.features.weight_name(column - len(fixed))), 12)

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
        self.post_message(UpdateChosen(place))

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.snapshot
        table, here = self.snapshot.table, self.snapshot.position.update
        weights = [column - 2 - self.snapshot.rule.has_bias for column in columns if column > 2]
        window = Window(None if here in places else places[0], min(weights, default=0) // 20 * 20)
        if window != self._window:
            self._window = window
            self.post_message(self.Scrolled(window))
        known = range(max(places.start, table.updates.start), min(places.stop, table.updates.stop))
        digits = EXACT_DIGITS if places[-1] <= table.last_exact else FLOAT_DIGITS
        numbers = [
            self.numbers(column, [table.weight(update, place) for update in known], digits)
            for column, place in zip(columns[-len(weights) :], weights, strict=False)
            if place in table.places
        ]
        rows = []
        for update in places:
            where = [update, *(table.cause(update) if update in table.updates[1:] else ("", ""))]
            cells = [str(where[column]) for column in columns if column < 3]
            if update in known and len(numbers) == len(weights):
                cells += [texts[update - known.start] for texts in numbers]
            cells += [""] * (len(columns) - len(cells))
            mark = ">" if update == here else " "
            rows.append(Row(cells, DIM if update > here else PLAIN, mark, update == here))
        return rows
