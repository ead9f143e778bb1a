"""The confusion matrix of the training rows, and below it that of the test rows."""

from dataclasses import dataclass

from rich.style import Style
from textual import events
from textual.message import Message

from perceptron_tui.session.listing import Cell
from perceptron_tui.tui.text import StyledLine, safe
from perceptron_tui.tui.theme import BOLD, CURSOR, DIM, PLAIN, POSITIVE, WRONG_MARK
from perceptron_tui.tui.widgets.samples import cell_text, class_names
from perceptron_tui.tui.widgets.table import Column, Table


class ConfusionPane(Table):
    """Each matrix has a line for each actual class, and then one for the precision."""

    fixed_lines = 2
    _class_count = 1

    @dataclass
    class Pointed(Message):
        cell: Cell
        chosen: bool = False

    def action_move(self, lines: int) -> None:
        classes, (is_test, actual, predicted) = self._class_count, self.frame.shown.pointed
        line = max(0, min(self.frozen * classes - 1, is_test * classes + actual + lines))
        self.post_message(self.Pointed(Cell(line >= classes, line % classes, predicted)))

    def action_sideways(self, columns: int) -> None:
        cell = self.frame.shown.pointed
        predicted = max(0, min(self._class_count - 1, cell.predicted + columns))
        self.post_message(self.Pointed(cell._replace(predicted=predicted)))

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        offset = event.get_content_offset(self)
        if offset and (row := self.top + offset.y - self.fixed_lines) in self.rows_in_view():
            column = next((column for column, end in self.edges.items() if offset.x < end), 0)
            matrix, actual = divmod(row, self._class_count + 1)
            if actual < self._class_count and 0 <= column - self.frozen < self._class_count:
                cell = Cell(bool(matrix), actual, column - self.frozen)
                self.post_message(self.Pointed(cell, chosen=True))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        snapshot, shown, cell = self.frame.snapshot, self.frame.shown, self.frame.shown.pointed
        whose = f' of "{safe(self, shown.search.text)}"' if shown.search else snapshot.whose
        self.set_title(f"Confusion matrix{whose}")
        classes = self._class_count = len(snapshot.dataset.classes)
        self.frozen = len(snapshot.sets)  # With test rows, one more column names each matrix.
        self.row_count = self.frozen * (classes + 1)
        if (row := cell.is_test * (classes + 1) + cell.actual) != self.cursor:
            if self.cursor is None:  # The matrix that it opens on gets the whole pane.
                self.top = row - cell.actual
            self.cursor = row
            self.reveal(row + (cell.actual == classes - 1))  # The precision follows the last class.
            self.reveal(row)
        count, marks = self.frozen + classes + 1, [(" ", PLAIN)] * len(self.rows_in_view())
        wanted = self.frozen + cell.predicted + (cell.predicted == classes - 1)
        for scrolled in range(min(self.scrolled, cell.predicted), cell.predicted + 1):
            self.scrolled = scrolled
            lines = self.lay_out(count, self._column, marks, self.summary())
            if wanted in self.edges:
                break
        left = self.edges[self.frozen - 1]
        right = max(end for column, end in self.edges.items() if column < count - 1)
        return [[(" " * left + " predicted".center(right - left), DIM)], *lines]

    def summary(self) -> str:
        cell = self.frame.shown.pointed
        count = self.frame.confusions[cell.is_test].counts[cell.actual, cell.predicted]
        return cell_text(self, self.frame.snapshot.dataset, cell, int(count))

    def _column(self, index: int) -> Column:
        data, predicted = self.frame.snapshot.dataset, index - self.frozen
        rows = [divmod(row, self._class_count + 1) for row in self.rows_in_view()]
        if predicted == -2:  # Each matrix is named on its first line in view.
            sets = [("training", "test")[matrix] for matrix, _ in rows]
            cells = ["" if name in sets[:y] else name for y, name in enumerate(sets)]
            return Column("rows", cells, styles=[BOLD] * len(rows))
        if predicted == -1:
            names = [*class_names(self, data, 10), "precision"]
            styles = [DIM if actual == self._class_count else PLAIN for _, actual in rows]
            return Column("actual", [names[actual] for _, actual in rows], styles=styles)
        if predicted == self._class_count:
            recalls = [[*map(_percent, each.recall), ""] for each in self.frame.confusions]
            return Column("recall", [recalls[matrix][actual] for matrix, actual in rows])
        room = self.size.width - len("   precision recall") - len(" training") * (self.frozen - 1)
        name = class_names(self, data, max(4, room // self._class_count - 1))[predicted]
        texts, looks = zip(*(self._cell(*row, predicted) for row in rows), strict=True)
        return Column(name, texts, styles=looks)

    def _cell(self, matrix: int, actual: int, predicted: int) -> tuple[str, Style]:
        confusion = self.frame.confusions[matrix]
        if actual == self._class_count:
            return _percent(confusion.precision[predicted]), PLAIN
        count = confusion.counts[actual, predicted]
        style = POSITIVE if actual == predicted else WRONG_MARK if count else DIM
        is_pointed = self.frame.shown.pointed == (matrix, actual, predicted)
        return str(count), style + CURSOR if is_pointed else style


def _percent(share: float | None) -> str:
    """Only all of the rows are 100%, and only none of them is 0%."""
    if share is None:
        return "-"
    return f"{share if share in (0, 1) else min(0.99, max(0.01, share)):.0%}"
