"""The confusion matrix of the training rows, and below it that of the test rows."""

from dataclasses import dataclass

from textual import events
from textual.message import Message

from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import Cell
from perceptron_tui.tui.text import StyledLine, safe
from perceptron_tui.tui.theme import BOLD, CURSOR, DIM, PLAIN, POSITIVE, WRONG_MARK
from perceptron_tui.tui.widgets.samples import cell_text, class_names
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_LABEL, _RECALL, _SET = len(" precision"), len(" recall"), len(" training")


class ConfusionPane(ScrollingTable):
    """A matrix has a line for each actual class, and then one for the precision."""

    header_lines = 2
    _pointed = Cell()
    _class_count = 0

    @dataclass
    class Pointed(Message):
        cell: Cell
        chosen: bool = False

    def show(self, frame: Frame) -> None:
        before, moved = self.frame, frame.shown.pointed != self._pointed
        self.frame, self._pointed = frame, frame.shown.pointed
        if before is None or before.workspace is not frame.workspace:
            self._class_count = len(frame.snapshot.dataset.classes)
            self.frozen = len(frame.snapshot.sets)  # With test rows, a column names each matrix.
            self.set_columns(self.frozen + self._class_count + 1)
        if moved:
            self.reveal(self.cursor)
        title, search = f"Confusion matrix{frame.snapshot.whose}", frame.shown.search
        self.set_title(
            [(f'Confusion matrix of "{safe(self, search.text)}"' if search else title, BOLD)]
        )
        self.redraw()

    def on_resize(self) -> None:
        self.forget_widths()

    @property
    def count(self) -> int:
        return self.frozen * (self._class_count + 1)

    @property
    def cursor(self) -> int:
        return self._pointed.held_out * (self._class_count + 1) + self._pointed.actual

    def _point(self, cell: Cell, chosen: bool = False) -> None:
        self._pointed = cell
        self.reveal(self.cursor + (cell.actual == self._class_count - 1))
        self.reveal(self.cursor)
        self.post_message(self.Pointed(cell, chosen))

    def action_move(self, rows: int) -> None:
        classes, cell = self._class_count, self._pointed
        line = max(0, min(self.frozen * classes - 1, cell.held_out * classes + cell.actual + rows))
        self._point(Cell(line >= classes, line % classes, cell.predicted))

    def action_sideways(self, columns: int) -> None:
        predicted = max(0, min(self._class_count - 1, self._pointed.predicted + columns))
        self._point(self._pointed._replace(predicted=predicted))

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        offset = event.get_content_offset(self)
        if offset and (line := self.top + offset.y - self.header_lines) in self.window():
            column = next((column for column, end in self.edges.items() if offset.x < end), 0)
            matrix, actual = divmod(line, self._class_count + 1)
            if actual < self._class_count and 0 <= column - self.frozen < self._class_count:
                self._point(Cell(bool(matrix), actual, column - self.frozen), chosen=True)

    def heading(self, column: int) -> str:
        assert self.frame
        room = self.size.width - 2 - _LABEL - _RECALL - _SET * (self.frozen - 1)
        names = class_names(
            self, self.frame.snapshot.dataset, max(4, room // self._class_count - 1)
        )
        return [*["rows", "actual"][-self.frozen :], *names, "recall"][column]

    def summary(self) -> str:
        assert self.frame
        snapshot, cell = self.frame.snapshot, self._pointed
        count = self.frame.confusions[cell.held_out].counts[cell.actual, cell.predicted]
        return cell_text(self, snapshot.dataset, cell, int(count))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        predicted = self._pointed.predicted
        wanted = (
            self.frozen + predicted + (predicted == self._class_count - 1)
        )  # Recall comes last.
        self._scrolled = min(self._scrolled, predicted)
        lines = super().compose_lines(width, height)
        while wanted not in self.edges and self._scrolled < predicted:
            self._scrolled += 1
            lines = super().compose_lines(width, height)
        left = self.edges[self.frozen - 1]
        right = max(end for column, end in self.edges.items() if column < self.columns - 1)
        return [[(" " * left + " predicted".center(right - left), DIM)], *lines]

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame
        snapshot, rows = self.frame.snapshot, []
        names = class_names(self, snapshot.dataset, _LABEL)
        for place in places:
            matrix, actual = divmod(place, self._class_count + 1)
            confusion = self.frame.confusions[matrix]
            title = ("training", "test")[matrix] if not actual or place == places.start else ""
            cells = [(title, BOLD)] if snapshot.tested else []
            if actual == self._class_count:
                shares = [(_percent(share), PLAIN) for share in confusion.precision]
                cells += [("precision", DIM), *shares, ("", PLAIN)]
            else:
                cells.append((names[actual], PLAIN))
                for predicted, count in enumerate(confusion.counts[actual].tolist()):
                    style = POSITIVE if actual == predicted else WRONG_MARK if count else DIM
                    pointed = self._pointed == (matrix, actual, predicted)
                    cells.append((str(count), style + CURSOR if pointed else style))
                cells.append((_percent(confusion.recall[actual]), PLAIN))
            texts, styles = zip(*(cells[column] for column in columns), strict=True)
            rows.append(Row(texts, PLAIN, cell_styles=styles))
        return rows


def _percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "-"
    return f"{share if share in (0, 1) else min(0.99, max(0.01, share)):.0%}"
