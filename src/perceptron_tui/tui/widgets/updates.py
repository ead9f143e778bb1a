"""The table of updates."""

import re
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from textual.message import Message

from perceptron_tui.explain.numbers import column_of
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.snapshot import Snapshot, Window
from perceptron_tui.tui.text import StyledLine, fit_name, safe
from perceptron_tui.tui.theme import BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_SHORT_NAME = 7
_KEY_LINES = 2
_MOST_NUMBERED = 16


@dataclass
class UpdateChosen(Message):
    update: int


class UpdateTable(ScrollingTable):
    """Its first row is the start. Updates that the run has gone back from are dimmed."""

    least_width = 3
    snapshot: Snapshot | None = None
    _window = Window()
    _squeeze = 0
    """From 1, the epoch's column gives way to the weights. From 2, so do the classes' names."""
    _numbered = False

    @dataclass
    class Scrolled(Message):
        window: Window

    def on_mount(self) -> None:
        self.set_title([("Updates", BOLD)])

    def show(self, frame: Frame) -> None:
        snapshot, before = frame.snapshot, self.snapshot
        table = snapshot.table
        if before is None or before.dataset is not snapshot.dataset:
            self.snapshot, self._window = snapshot, Window()
            self._lay_out(0)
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

    def _lay_out(self, squeeze: int) -> None:
        """Choose the columns before the weights, and whether the weights go by name or number."""
        assert self.snapshot
        table, data = self.snapshot.table, self.snapshot.dataset
        dropped = ["epoch", *(["row"] if data.is_multiclass else [])] if squeeze else []
        dropped += ["epoch"] * table.is_recorded
        self._squeeze = squeeze
        self._labels = [at for at, name in enumerate(table.headings) if name not in dropped]
        self.set_columns(len(self._labels) + table.size - (not self.snapshot.rule.has_bias))
        names = [table.weight_name(place) for place in range(1, min(table.size, _MOST_NUMBERED))]
        long = max(map(cell_len, names), default=0) > _SHORT_NAME
        # A key cannot name many weights, nor columns that change with each update, as words do.
        few = table.size <= _MOST_NUMBERED and not (table.moved or self.snapshot.rule.kernel)
        self._numbered = bool(squeeze and long and few)

    def _place(self, column: int) -> int:
        """Which weight a column shows."""
        assert self.snapshot
        return column - len(self._labels) + (not self.snapshot.rule.has_bias)

    def heading(self, column: int) -> str:
        assert self.snapshot
        table = self.snapshot.table
        if column < len(self._labels):
            return safe(self, table.headings[self._labels[column]])
        if (place := self._place(column)) and self._numbered:
            return f"w{place}"
        return fit_name(safe(self, table.weight_name(place)), 20)

    @property
    def page(self) -> int:
        return max(1, super().page - _KEY_LINES * self._numbered)

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines = super().compose_lines(width, height)
        while self._more and self._squeeze < 2:
            self._lay_out(self._squeeze + 1)
            self._reveal_the_update()
            lines = super().compose_lines(width, height)
        if not (self._numbered and self.snapshot):
            return lines
        return [
            *lines,
            *[[]] * (height - _KEY_LINES - len(lines)),
            *self._key_lines(lines[0], width),
        ]

    def _key_lines(self, headings: StyledLine, width: int) -> list[StyledLine]:
        """The names of the numbered weights that are in view."""
        assert self.snapshot
        places = [int(n) for n in re.findall(r"w(\d+)", "".join(text for text, _ in headings))]
        abreast = max(1, -(-len(places) // _KEY_LINES))
        size, lines = (width - 1) // abreast, list[list[tuple[str, Style]]]()
        for at, place in enumerate(places):
            lines += [] if at % abreast else [[]]
            room = max(1, size - len(f" w{place} "))
            name = fit_name(safe(self, self.snapshot.table.weight_name(place)), room)
            lines[-1] += [(f" w{place} ", DIM), (set_cell_size(name, room), PLAIN)]
        return list(lines)

    def on_resize(self) -> None:
        if self.snapshot:
            self._lay_out(0)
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
        fixed = [column for column in columns if column < len(self._labels)]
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
        classes = class_names(self, self.snapshot.dataset, 6 if self._squeeze > 1 else 12)
        rows = []
        longest = max(map(cell_len, classes))
        classes = [set_cell_size(name, longest) for name in classes]
        for line in places:
            update, labels = table.update_of(line), table.labels(line, classes)
            cells = [labels[self._labels[column]] for column in fixed]
            if line in known and len(numbers) == len(weights):
                cells += [texts[line - known.start] for texts in numbers]
            cells += [""] * (len(columns) - len(cells))
            mark = ">" if update == here and labels[0] else " "
            rows.append(Row(cells, DIM if update > here else PLAIN, mark, update == here))
        return rows
