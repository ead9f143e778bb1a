"""The list of rows, with how each stands under the weights shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from textual.dom import DOMNode
from textual.message import Message

from perceptron_tui.analysis.naming import cells_text, lists_its_cells
from perceptron_tui.analysis.numbers import aligned, column_of, without_noise
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.text import counted
from perceptron_tui.debugger.debugger import SORTS, Frame
from perceptron_tui.debugger.own_cells import cell_text
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.engine.classifiers.base import Standing
from perceptron_tui.engine.classifiers.dual import Dual
from perceptron_tui.tui.theme import PLAIN, WRONG_MARK
from perceptron_tui.tui.widgets.lines import StyledLine, fit, safe
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

_PROSE_WIDTH = 160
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
    _selected: int | None = None

    def show(self, frame: Frame) -> None:
        before, data, shown = self.frame, frame.snapshot.dataset, frame.shown
        moved, self.frame, self._selected = shown.selected != self._selected, frame, shown.selected
        if before is None or before.workspace is not frame.workspace:
            ids = ["id"] if data.id_of else []
            score, rival = ("lead", ["rival"]) if data.many else ("score", [])
            alpha = ["α"] if frame.snapshot.rule.kernel else []
            self._fields = [
                "row",
                "class",
                score,
                "state",
                *alpha,
                "upd",
                *rival,
                *ids,
                "predicted",
            ]
            self.set_columns(len(self._fields) + (1 if lists_its_cells(data) else len(data.fields)))
            moved = True
        elif (before.shown.wrong_only, before.shown.sort) != (shown.wrong_only, shown.sort):
            self.top, moved = 0, True
        if moved:
            self.reveal(self.cursor)
        self.redraw()

    def heading(self, column: int) -> str:
        assert self.frame
        if column < len(self._fields):
            return safe(self, self._fields[column])
        data = self.frame.snapshot.dataset
        if lists_its_cells(data):
            return "features that are not 0"
        return fit(safe(self, data.fields[column - len(self._fields)].name), 12)

    def is_prose(self, column: int) -> bool:
        assert self.frame
        data, place = self.frame.snapshot.dataset, column - len(self._fields)
        return place >= 0 and (lists_its_cells(data) or data.fields[place].kind == "words")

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
        indices = self.frame.ranking.window(places.start, places.stop)
        cells = [self._cells(self.frame.snapshot, column, indices) for column in columns]
        rows = []
        for index, row in zip(indices, zip(*cells, strict=True), strict=True):
            chosen, wrong = index == self._selected, self.frame.snapshot.now.wrong[index]
            mark = self.frame.shown.flag_of(index) or (">" if chosen else " ")
            rows.append(Row(row, WRONG_MARK if wrong else PLAIN, mark, chosen))
        return rows

    def _cells(self, snapshot: Snapshot, column: int, indices: list[int]) -> list[str]:
        data, now = snapshot.dataset, snapshot.now
        names = class_names(self, data, 7 if self.size.width < 50 else 12)

        def numbers(floats: Iterable[float], digits: int) -> list[str]:
            return self.cells(column, aligned([Fraction(str(number)) for number in floats], digits))

        match self._fields[column] if column < len(self._fields) else None:
            case "row":
                return [str(row) for row in data.rows[indices]]
            case "class":
                return [names[code] for code in data.codes[indices]]
            case "score":
                return numbers((now.scores.tidy(slice(i, i + 1))[0] for i in indices), 5)
            case "lead":
                sizes = abs(now.scores.values[indices]).max(axis=1)
                leads = map(without_noise, map(Fraction, now.leads[indices]), sizes)
                return self.cells(column, aligned(list(leads), 5))
            case "rival":
                return [names[code] for code in now.rivals[indices]]
            case "α" if isinstance(now.line, Dual):
                alphas = [now.line.alphas.parameter(index + 1) for index in indices]
                return self.cells(column, column_of(alphas, snapshot.exact))
            case "state":
                words = _STANDINGS | {Standing.ON_THE_LINE: "tie"} if data.many else _STANDINGS
                return [words[now.standing(index)] for index in indices]
            case "upd":
                return [str(count) for count in snapshot.caused[indices]]
            case "id" if data.id_of:
                return [fit(safe(self, data.id_of(row)), 14) for row in data.rows[indices].tolist()]
            case "predicted":
                return [names[code] for code in snapshot.kept.scores.predicted[indices]]
        if lists_its_cells(data):
            return [fit(safe(self, cells_text(data, index)), _PROSE_WIDTH) for index in indices]
        place = column - len(self._fields)
        if (field := data.fields[place]).kind == "number":
            return numbers((data.columns.row(i)[field.places[0]] for i in indices), 8)
        assert self.frame
        texts = (cell_text(self.frame.workspace, index, place) for index in indices)
        return [fit(safe(self, t), _PROSE_WIDTH if field.kind == "words" else 16) for t in texts]


def class_names(node: DOMNode, data: Dataset, width: int) -> list[str]:
    """Cut to a width. What all begin with, as the Iris- of Iris-setosa, goes first."""
    names = [safe(node, name) for name in data.classes]
    shared = re.match(r"(.*[-_ ]).+(\n\1.+)+\Z", "\n".join(names))
    too_long = any(fit(name, width) != name for name in names)
    skip = len(shared.group(1)) if shared and too_long else 0
    return [fit(name[skip:], width) for name in names]
