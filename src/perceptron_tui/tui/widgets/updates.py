"""The table of updates."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from textual.message import Message

from perceptron_tui.explain.numbers import column_of
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.snapshot import Window
from perceptron_tui.tui.text import StyledLine, fit_name, safe
from perceptron_tui.tui.theme import CURSOR, DIM, PLAIN
from perceptron_tui.tui.widgets.samples import class_names
from perceptron_tui.tui.widgets.table import Column, Table

_SHORT_NAME = 7
_KEY_LINES = 2
_MOST_NUMBERED = 16


@dataclass
class UpdateChosen(Message):
    update: int


class UpdateTable(Table):
    """Its first row is the start. Updates that the run has gone back from are dimmed."""

    cursor: int = 0
    _revealed: object = None
    _window = Window()
    _squeeze = 0
    """At 1, the epoch and long names give way to the weights. At 2, class names are cut too."""

    @dataclass
    class Scrolled(Message):
        window: Window

    def show(self, frame: Frame) -> None:
        snapshot = frame.snapshot
        if self.has_content and self.frame.snapshot.dataset is not snapshot.dataset:
            self.top = self.scrolled = self._squeeze = 0
            self.widths, self._window = {}, Window()
        self.cursor = snapshot.position.update * snapshot.table.lines_each
        self.row_count = snapshot.furthest.update * snapshot.table.lines_each + 1
        super().show(frame)

    def on_resize(self) -> None:
        self._squeeze = 0

    def action_move(self, lines: int) -> None:
        """An arrow moves by one update, however many lines that takes."""
        each = self.frame.snapshot.table.lines_each
        super().action_move(lines * each if abs(lines) == 1 else lines)

    def choose(self, row: int) -> None:
        table = self.frame.snapshot.table
        self.cursor = table.update_of(row) * table.lines_each  # The next key may beat the snapshot.
        self.post_message(UpdateChosen(table.update_of(row)))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        self.set_title("Updates")
        snapshot, table = self.frame.snapshot, self.frame.snapshot.table
        names = [table.weight_name(index) for index in range(min(table.size, _MOST_NUMBERED))]
        # A key cannot name many weights, nor columns that change with each update, as words do.
        few = table.size <= _MOST_NUMBERED and not (table.moved or snapshot.rule.kernel)
        numbered = bool(self._squeeze) and few and max(map(cell_len, names)) > _SHORT_NAME
        self.fixed_lines = 1 + _KEY_LINES * numbered
        if (state := (snapshot.dataset, snapshot.position, self.page_size)) != self._revealed:
            self._revealed = state
            self.reveal(max(0, self.cursor + 1 - table.lines_each))
            self.reveal(self.cursor)
        lines, indices = self._table(numbered)
        if self.has_more_columns and self._squeeze < 2:
            self._squeeze, self.widths = self._squeeze + 1, {}
            return self.compose_lines(width, height)
        if not numbered:
            return lines
        lines += [[]] * (height - _KEY_LINES - len(lines))
        return lines + self._key([(f" w{index} ", names[index]) for index in indices if index])

    def _table(self, numbered: bool) -> tuple[list[StyledLine], list[int]]:
        """Return the lines, and the indices of the weights that are in view."""
        snapshot, table, rows = self.frame.snapshot, self.frame.snapshot.table, self.rows_in_view()
        here, updates = snapshot.position.update, [table.update_of(row) for row in rows]
        classes = class_names(self, snapshot.dataset, 6 if self._squeeze > 1 else 12)
        longest = max(map(cell_len, classes))
        classes = [set_cell_size(name, longest) for name in classes]
        labels = [table.labels(row, classes) for row in rows]
        dropped = {"epoch"} if self._squeeze or table.is_recorded else set()
        if self._squeeze and snapshot.dataset.is_multiclass:
            dropped.add("row")
        kept = [index for index, name in enumerate(table.headings) if name not in dropped]
        bias_column = len(kept) - (not snapshot.rule.has_bias)
        known = [row for row in rows if row in table.lines]

        def column(index: int) -> Column:
            if index < len(kept):
                return Column(table.headings[kept[index]], [each[kept[index]] for each in labels])
            weight_index = index - bias_column
            name = (
                f"w{weight_index}"
                if numbered and weight_index
                else safe(self, table.weight_name(weight_index))
            )
            weights = [
                table.weight(row, weight_index) for row in known if weight_index in table.columns
            ]
            numbers = column_of(weights, exact=updates[-1] <= table.last_exact)
            cells = dict(zip(known, numbers.texts, strict=False))
            return Column(numbers.heading(fit_name(name, 20)), [cells.get(row, "") for row in rows])

        marks = [(" ", DIM if update > here else PLAIN) for update in updates]
        for y in (y for y, update in enumerate(updates) if update == here):
            marks[y] = ">" if labels[y][0] else " ", CURSOR
        lines = self.lay_out(bias_column + table.size, column, marks)
        indices = [index - bias_column for index in self.edges if index >= len(kept)]
        # A snapshot holds only the cells near the view, so the runner must know where that is.
        window = Window(None if here in updates else updates[0], min(indices, default=0) // 20 * 20)
        if window != self._window:
            self._window = window
            self.post_message(self.Scrolled(window))
        return lines, indices

    def _key(self, pairs: list[tuple[str, str]]) -> list[StyledLine]:
        """Return the lines that give the name of each numbered weight."""
        abreast, spans = max(1, -(-len(pairs) // _KEY_LINES)), []
        for number, name in pairs:
            room = max(1, (self.size.width - 1) // abreast - len(number))
            spans += [(number, DIM), (set_cell_size(fit_name(safe(self, name), room), room), PLAIN)]
        return [spans[: 2 * abreast], spans[2 * abreast :]]
