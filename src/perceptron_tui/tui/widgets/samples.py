"""The list of rows, with how each stands under the kept model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from textual.dom import DOMNode
from textual.message import Message

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.explain.numbers import aligned, column_of, without_noise
from perceptron_tui.explain.rows import cells_text, has_text, lists_its_cells
from perceptron_tui.model.base import Classifier, Standing
from perceptron_tui.model.dual import Dual
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.shown import SORTS, ViewState
from perceptron_tui.session.snapshot import Evaluation, Snapshot
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import PLAIN, WRONG_MARK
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
    place: int


class SampleList(ScrollingTable):
    _selected: int | None = None

    def show(self, frame: Frame) -> None:
        before, data, shown = self.frame, frame.snapshot.dataset, frame.shown
        moved = frame.selected_place != self._selected
        self.frame, self._selected = frame, frame.selected_place
        if before is None or before.workspace is not frame.workspace:
            self._fields = _fields(frame.snapshot)
            own = 0 if _is_one_text(data) else 1 if lists_its_cells(data) else len(data.fields)
            self.set_columns(len(self._fields) + own)
            moved = True
        elif _order(before.shown) != _order(shown):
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
        if place < 0:
            return self._fields[column] in ("id", "text")
        return lists_its_cells(data) or data.fields[place].kind == "words"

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

    def on_resize(self) -> None:
        self.forget_widths()

    def on_show(self) -> None:
        self.reveal(self.cursor)

    def summary(self) -> str:
        assert self.frame
        shown, snapshot = self.frame.shown, self.frame.snapshot
        if shown.wrong_only and snapshot.tested and not (shown.cell or shown.search):
            return f"{snapshot.kept.wrong_count:,} wrong + {snapshot.tested.wrong_count:,} held out"
        text = f"{self.count:,} wrong" if shown.wrong_only else counted(self.count, "row")
        text += snapshot.whose
        if shown.sort != SORTS[0]:
            text += f" by {shown.sort}"
        if cell := shown.cell:
            names = class_names(self, snapshot.dataset, 10)
            text += f": {names[cell.actual]} as {names[cell.predicted]}"
        if shown.search:
            text += f" /{fit(safe(self, shown.search.text), 20)}"
        elif snapshot.tested and (cell is None or cell.held_out):
            text += ", h: held out"
        return text

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines = super().compose_lines(width, height)
        if self.count or not (lines and self.frame):
            return lines
        why = "matches" if self.frame.shown.cell or self.frame.shown.search else "is wrong"
        return [*lines, [(f" No row {why}. a lists them all.", PLAIN)]]

    def rows(self, places: range, columns: list[int]) -> list[Row]:
        assert self.frame
        snapshot, listed = self.frame.snapshot, self.frame.ranking.window(places.start, places.stop)
        found = [snapshot.at(place) for place in listed]
        cells = [self._cells(snapshot, column, found) for column in columns]
        rows = []
        for place, (judged, index), *row in zip(listed, found, *cells, strict=True):
            chosen = place == self._selected
            flag = "" if judged.held_out else self.frame.shown.flag_of(index)
            style = WRONG_MARK if judged.wrong[index] else PLAIN
            rows.append(Row(row, style, flag or (">" if chosen else " "), chosen))
        return rows

    def _cells(
        self, snapshot: Snapshot, column: int, rows: list[tuple[Evaluation[Classifier], int]]
    ) -> list[str]:
        data = snapshot.dataset
        names = class_names(self, data, 7 if self.size.width < 44 else 12)

        def numbers(floats: Iterable[float], digits: int) -> list[str]:
            return self.cells(column, aligned([Fraction(str(number)) for number in floats], digits))

        match self._fields[column] if column < len(self._fields) else None:
            case "row":
                return [row_name(j, i) for j, i in rows]
            case "class":
                return [names[j.dataset.codes[i]] for j, i in rows]
            case "score":
                return numbers((j.scores.tidy(slice(i, i + 1))[0] for j, i in rows), 5)
            case "margin":
                margins = [
                    without_noise(Fraction(j.margins[i]), abs(j.scores.values[i]).max())
                    for j, i in rows
                ]
                return self.cells(column, aligned(margins, 5))
            case "best other":
                return [names[j.best_others[i]] for j, i in rows]
            case "α" if isinstance(line := snapshot.now.line, Dual):
                alphas = [
                    Fraction(0) if j.held_out else line.alphas.parameter(i + 1) for j, i in rows
                ]
                return self.cells(column, column_of(alphas, snapshot.exact))
            case "state":
                words = (
                    _STANDINGS | {Standing.ON_THE_LINE: "tie"} if data.is_multiclass else _STANDINGS
                )
                return [words[j.standing(i)] for j, i in rows]
            case "upd":
                return ["-" if j.held_out else str(snapshot.caused[i]) for j, i in rows]
            case "id":
                longest = max(14, self.size.width // 3)
                return [fit(safe(self, _id(j.dataset, i)), longest) for j, i in rows]
            case "predicted":
                return [names[j.scores.predicted[i]] for j, i in rows]
        if lists_its_cells(data):
            return [fit(safe(self, cells_text(j.dataset, i)), _PROSE_WIDTH) for j, i in rows]
        place = max(0, column - len(self._fields))
        if (field := data.fields[place]).kind == "number":
            return numbers((j.dataset.columns.row(i)[field.places[0]] for j, i in rows), 8)
        texts = (j.dataset.cell(i, place) for j, i in rows)
        return [fit(safe(self, t), _PROSE_WIDTH if field.kind == "words" else 16) for t in texts]


def _is_one_text(data: Dataset) -> bool:
    """A message is known by its words, so they go before the numbers about it."""
    return has_text(data) and [field.kind for field in data.fields] == ["words"]


def _fields(snapshot: Snapshot) -> list[str]:
    """The columns before the row's own cells."""
    data = snapshot.dataset
    score, named = "margin" if data.is_multiclass else "score", data.has_ids and len(data) > 0
    # A name tells a person more than a score does, and a number less.
    by_name = named and not _id(data, 0).isdecimal()
    if _is_one_text(data):
        fields = ["row", "class", "state", "text", *(["id"] if by_name else []), score]
    elif by_name:
        fields = ["row", "id", "class", "state", score]
    else:
        fields = ["row", "class", score, "state"]
    fields += ["α", "upd"] if snapshot.rule.kernel else ["upd"]
    if data.is_multiclass:
        fields.append("best other")
    if named and not by_name:
        fields.append("id")
    return [*fields, "predicted"]


def row_name(judged: Evaluation[Classifier], index: int) -> str:
    """A held-out row is marked, since a test file's numbers can be training rows' too."""
    row = judged.dataset.rows[index]
    return f"h{row}" if judged.held_out else str(row)


def _id(data: Dataset, index: int) -> str:
    return data.id_of(int(data.rows[index]))


def _order(shown: ViewState) -> object:
    return shown.wrong_only, shown.sort, shown.cell, shown.search


def class_names(node: DOMNode, data: Dataset, width: int) -> list[str]:
    """Cut to a width. What all begin with, as the Iris- of Iris-setosa, goes first."""
    names = [safe(node, name) for name in data.classes]
    shared = re.match(r"(.*[-_ ]).+(\n\1.+)+\Z", "\n".join(names))
    too_long = any(fit(name, width) != name for name in names)
    skip = len(shared.group(1)) if shared and too_long else 0
    return [fit(name[skip:], width) for name in names]
