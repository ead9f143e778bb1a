"""The kept model's confusion matrices: of the training rows, then of the held-out ones."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.binding import Binding
from textual.message import Message

from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import Cell
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import BOLD, CURSOR, DIM, PLAIN, POSITIVE, WRONG_MARK
from perceptron_tui.tui.widgets.lines import Pane
from perceptron_tui.tui.widgets.samples import class_names

_LEFT, _RIGHT = len("precision"), len(" recall")
_AROUND = 3
"""A matrix's lines that are no class's: its title, its headings and the precision."""


class ConfusionPane(Pane, can_focus=True):
    DEFAULT_CLASSES = "pane"
    BINDINGS = [
        Binding("left", "move(-1, 0)", show=False),
        Binding("right", "move(1, 0)", show=False),
        Binding("up", "move(0, -1)", show=False),
        Binding("down", "move(0, 1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
    ]

    @dataclass
    class Pointed(Message):
        cell: Cell
        chosen: bool = False

    def __init__(self) -> None:
        super().__init__()
        self._pointed = Cell()
        self._spots: dict[tuple[int, int], Cell] = {}
        """The cell at each column and line of the pane."""

    def show(self, frame: Frame) -> None:
        self._pointed = frame.shown.pointed
        super().show(frame)

    def action_move(self, across: int, down: int) -> None:
        if self.frame:
            snapshot, cell = self.frame.snapshot, self._pointed
            count = len(snapshot.dataset.classes)
            line = cell.held_out * count + cell.actual + down
            held_out, actual = divmod(max(0, min(len(snapshot.sets) * count - 1, line)), count)
            predicted = max(0, min(count - 1, cell.predicted + across))
            self._pointed = Cell(bool(held_out), actual, predicted)
            self.post_message(self.Pointed(self._pointed))

    def action_turn(self, matrices: int) -> None:
        if self.frame:
            self.action_move(0, matrices * len(self.frame.snapshot.dataset.classes))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (cell := self._spots.get((offset.x, offset.y))):
            self.post_message(self.Pointed(cell, chosen=True))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None:
            return []
        snapshot, pointed, self._spots = self.frame.snapshot, self._pointed, {}
        count, room = len(snapshot.dataset.classes), width - _LEFT - _RIGHT
        names = class_names(self, snapshot.dataset, _LEFT)
        largest = max(int(each.confusion.counts.max()) for each in snapshot.sets)
        heading = min(max(map(cell_len, names)), room // count - 1)
        size = 1 + max(len("100%"), len(str(largest)), heading)
        headings = class_names(self, snapshot.dataset, size - 1)
        columns = _around(pointed.predicted, room // size, count)
        rows = _around(pointed.actual, height - _AROUND, count)
        all_fit = len(snapshot.sets) * (count + _AROUND) <= height

        def right(text: str) -> str:
            return " " * (size - cell_len(text)) + text

        lines: list[StyledLine] = []
        for judged in snapshot.sets if all_fit else [snapshot.sets[pointed.held_out]]:
            matrix = judged.confusion
            recall, precision = matrix.recall, matrix.precision
            title = "Held out" if judged.held_out else "Training"
            lines.append(
                [(title, BOLD), (f": {matrix.wrong:,} of {matrix.rows:,} mistaken", PLAIN)]
            )
            top = "".join(right(headings[code]) for code in columns)
            lines.append([(f"predicted{top} recall", DIM)])
            for actual in rows:
                line = [(set_cell_size(names[actual], _LEFT), PLAIN)]
                for at, predicted in enumerate(columns):
                    cell = Cell(judged.held_out, actual, predicted)
                    number = int(matrix.counts[actual, predicted])
                    style = POSITIVE if actual == predicted else WRONG_MARK if number else DIM
                    line.append((right(str(number)), style + CURSOR if cell == pointed else style))
                    self._spots |= {(_LEFT + at * size + x, len(lines)): cell for x in range(size)}
                lines.append([*line, (_share(recall[actual]).rjust(_RIGHT), PLAIN)])
            shares = "".join(right(_share(precision[code])) for code in columns)
            lines.append([("precision", DIM), (shares, PLAIN)])
        self.set_title([(f"Confusion{snapshot.whose}", BOLD)])
        hints = ["Enter lists"]
        if snapshot.tested and not all_fit:
            hints.append("PgUp training" if pointed.held_out else "PgDn held out")
        if not self.frame.shown.filled and (len(columns) < count or len(rows) < count):
            hints.append("F more")
        if self.frame.shown.filled:
            hints.append("q close")
        self.set_subtitle(fit(safe(self, "  ".join(hints)), width - 2))
        return lines


def _around(cursor: int, room: int, count: int) -> range:
    room = max(1, min(room, count))
    first = max(0, min(count - room, cursor - room // 2))
    return range(first, first + room)


def _share(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "-"
    return f"{share if share in (0, 1) else min(0.99, max(0.01, share)):.0%}"
