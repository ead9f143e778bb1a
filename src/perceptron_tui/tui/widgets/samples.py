"""The list of rows, with how each stands under the weights shown."""

import re
from dataclasses import dataclass

from textual.dom import DOMNode
from textual.message import Message

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.text import counted, short_text
from perceptron_tui.debugger.debugger import SORTS, Frame
from perceptron_tui.engine.classifier import Standing
from perceptron_tui.tui.theme import PLAIN, WRONG
from perceptron_tui.tui.widgets.lines import StyledLine, fit, safe
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_STANDINGS = {
    Standing.RIGHT: "right",
    Standing.MISCLASSIFIED: "wrong",
    Standing.ON_THE_LINE: "on line",
    Standing.INSIDE_THE_MARGIN: "margin",
}


@dataclass
class SampleSelected(Message):
    index: int


class SampleList(ScrollingTable):
    frame: Frame | None = None
    _selected: int | None = None

    def show(self, frame: Frame) -> None:
        before, data, shown = self.frame, frame.snapshot.dataset, frame.shown
        moved, self.frame, self._selected = shown.selected != self._selected, frame, shown.selected
        if before is None or before.workspace is not frame.workspace:
            ids = ["id"] if data.id_of else []
            self._fields = ["row", "class", "score", "state", "upd", *ids, "predicted"]
            names = [fit(safe(self, name), 12) for name in data.columns.names]
            self.set_headings([*self._fields, *names])
            moved = True
        elif (before.shown.wrong_only, before.shown.sort) != (shown.wrong_only, shown.sort):
            self.top, moved = 0, True
        if moved:
            self.reveal(self.cursor)
        self.redraw()

    @property
    def count(self) -> int:
        return len(self.frame.ranking) if self.frame else 0

    @property
    def cursor(self) -> int | None:
        if self.frame is None or self._selected is None:
            return None
        return self.frame.ranking.rank(self._selected)

    def choose(self, place: int) -> None:
        assert self.frame
        self.reveal(place)
        self._selected = self.frame.ranking.window(place, place + 1)[0]
        self.post_message(SampleSelected(self._selected))

    def on_show(self) -> None:
        self.reveal(self.cursor)

    def summary(self) -> str:
        assert self.frame
        shown = self.frame.shown
        order = "" if shown.sort == SORTS[0] else f" by {shown.sort}"
        return (f"{self.count:,} wrong" if shown.wrong_only else counted(self.count, "row")) + order

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines = super().compose_lines(width, height)
        return (
            lines
            if self.count or not lines
            else [*lines, [(" No row is wrong. a lists them all.", PLAIN)]]
        )

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame
        snapshot = self.frame.snapshot
        data, rows = snapshot.dataset, []
        names = class_names(self, data, 7 if self.size.width < 50 else 12)
        for index in self.frame.ranking.window(places.start, places.stop):
            row, standing = (
                int(data.rows[index]),
                snapshot.now.standing(index, int(data.labels[index])),
            )
            fields = {
                "row": str(row),
                "class": names[data.labels[index]],
                "score": _rounded(snapshot.now.scores.tidy(slice(index, index + 1))[0], 8),
                "state": _STANDINGS[standing],
                "upd": str(snapshot.caused[index]),
                "id": fit(safe(self, data.id_of(row)), 14) if data.id_of else "",
                "predicted": names[snapshot.kept.scores.predicted[index]],
            }
            cells = [
                fields[self._fields[column]]
                if column < len(self._fields)
                else _rounded(data.columns.row(index)[column - len(self._fields)], 10)
                for column in columns
            ]
            chosen = index == self._selected
            mark = self.frame.shown.flag_of(index) or (">" if chosen else " ")
            rows.append(Row(cells, WRONG if standing else PLAIN, mark, chosen))
        return rows


def _rounded(number: float, width: int) -> str:
    """The list is for finding rows; a row's story has its numbers in full."""
    return short_text(float(number), width).lstrip("~")


def class_names(node: DOMNode, data: Dataset, width: int) -> dict[int, str]:
    """Cut to a width. What both begin with, as the Iris- of Iris-setosa, goes first."""
    names = {label: safe(node, data.class_of(label)) for label in (-1, 1)}
    shared = re.match(r"(.*[-_ ]).+\n\1.", "\n".join(names.values()))
    too_long = any(fit(name, width) != name for name in names.values())
    skip = len(shared.group(1)) if shared and too_long else 0
    return {label: fit(name[skip:], width) for label, name in names.items()}
