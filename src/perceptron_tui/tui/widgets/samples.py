"""The list of rows, with how each stands under the weights shown."""

import re
from dataclasses import dataclass

from textual.dom import DOMNode
from textual.message import Message

from perceptron_tui.analysis.ranking import Ranking
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Mask
from perceptron_tui.data.text import counted, short_text
from perceptron_tui.debugger.snapshot import SORTS, Snapshot
from perceptron_tui.engine.classifier import Standing
from perceptron_tui.tui.theme import PLAIN, WRONG
from perceptron_tui.tui.widgets.lines import Line, fit, safe
from perceptron_tui.tui.widgets.table import Row, Table

_STANDINGS = {
    Standing.RIGHT: "right",
    Standing.MISCLASSIFIED: "wrong",
    Standing.ON_THE_LINE: "on line",
    Standing.INSIDE_THE_MARGIN: "margin",
}
SUSPECT, CONFLICT = "S", "C"

Flags = dict[str, Mask]
"""The rows that the diagnosis marks with each letter. A later letter covers an earlier one."""


def flag_of(flags: Flags, index: int) -> str:
    return next((letter for letter in reversed(flags) if flags[letter][index]), "")


@dataclass
class SampleSelected(Message):
    index: int


class SampleList(Table):
    snapshot: Snapshot | None = None
    selected: int | None = None
    flags: Flags = {}
    wrong_only = False
    sort = SORTS[0]
    _ranking: Ranking | None = None

    def show(self, snapshot: Snapshot, selected: int | None, flags: Flags) -> None:
        data = snapshot.dataset
        fresh = self.snapshot is None or self.snapshot.dataset is not data
        if fresh:
            self._fields = ["row", "class", "score", "state", "upd"]
            self._fields += ["id"] * bool(data.id_of) + ["predicted"]
            names = [fit(safe(self, name), 12) for name in data.columns.names]
            self.set_headings([*self._fields, *names])
        if snapshot is not self.snapshot:
            self._ranking = None
        moved = fresh or selected != self.selected
        self.snapshot, self.selected, self.flags = snapshot, selected, flags
        if moved:
            self.reveal(self.cursor)
        self.redraw()

    def set_order(self, wrong_only: bool, sort: str) -> None:
        self.wrong_only, self.sort, self._ranking, self.top = wrong_only, sort, None, 0
        self.redraw()

    @property
    def ranking(self) -> Ranking:
        assert self.snapshot
        if self._ranking is None:
            self._ranking = self.snapshot.ranking(self.wrong_only, self.sort)
        return self._ranking

    @property
    def count(self) -> int:
        return len(self.ranking) if self.snapshot else 0

    @property
    def cursor(self) -> int | None:
        return None if self.selected is None else self.ranking.rank(self.selected)

    def choose(self, place: int) -> None:
        self.reveal(place)
        self.selected = self.ranking.window(place, place + 1)[0]
        self.post_message(SampleSelected(self.selected))

    def on_show(self) -> None:
        if self.snapshot:
            self.reveal(self.cursor)

    def summary(self) -> str:
        order = "" if self.sort == SORTS[0] else f" by {self.sort}"
        return (f"{self.count:,} wrong" if self.wrong_only else counted(self.count, "row")) + order

    def compose_lines(self, width: int, height: int) -> list[Line]:
        lines = super().compose_lines(width, height)
        return (
            lines
            if self.count or not lines
            else [*lines, [(" No row is wrong. a lists them all.", PLAIN)]]
        )

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        snapshot = self.snapshot
        assert snapshot
        data, rows = snapshot.dataset, []
        names = class_names(self, data, 7 if self.size.width < 50 else 12)
        for index in self.ranking.window(places.start, places.stop):
            row, standing = int(data.rows[index]), snapshot.standing(index)
            fields = {
                "row": str(row),
                "class": names[data.labels[index]],
                "score": _rounded(snapshot.scores.tidy(slice(index, index + 1))[0], 8),
                "state": _STANDINGS[standing],
                "upd": str(snapshot.caused[index]),
                "id": fit(safe(self, data.id_of(row)), 14) if data.id_of else "",
                "predicted": names[snapshot.predicted[index]],
            }
            cells = [
                fields[self._fields[column]]
                if column < len(self._fields)
                else _rounded(data.columns.values[index, column - len(self._fields)], 10)
                for column in columns
            ]
            chosen = index == self.selected
            mark = flag_of(self.flags, index) or (">" if chosen else " ")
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
