"""The list of rows: each one's class, what the model predicts, and the user's own columns."""

import re
from dataclasses import dataclass
from fractions import Fraction

from textual.dom import DOMNode
from textual.message import Message

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.explain.numbers import column_of, without_noise
from perceptron_tui.explain.rows import (
    cells_text,
    has_separate_ids,
    lists_its_cells,
    own_text,
    text_name,
)
from perceptron_tui.model.base import Classifier, Standing
from perceptron_tui.model.dual import Dual
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.listing import Cell
from perceptron_tui.session.shown import SORTS, ViewState
from perceptron_tui.session.snapshot import Evaluation, Snapshot
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import PLAIN, WRONG_MARK
from perceptron_tui.tui.widgets.table import Row, ScrollingTable

PROSE_WIDTH = 240
_NAME_WIDTH = 20
_FEW_COLUMNS = 12
"""With more of the user's columns than this, the score comes before them, so that it is seen."""
_Found = list[tuple[Evaluation[Classifier], int]]


@dataclass
class SampleSelected(Message):
    place: int


class SampleList(ScrollingTable):
    frozen = 3
    _selected: int | None = None

    def show(self, frame: Frame) -> None:
        before, data, shown = self.frame, frame.snapshot.dataset, frame.shown
        moved = frame.selected_place != self._selected
        self.frame, self._selected = frame, frame.selected_place
        if before is None or before.workspace is not frame.workspace:
            self._before, self._after = _headings(frame.snapshot)
            self._own = 1 if lists_its_cells(data) else len(data.fields)
            self.set_columns(len(self._before) + self._own + len(self._after))
            moved = True
        elif _order(before.shown) != _order(shown):
            self.top, moved = 0, True
        if moved:
            self.reveal(self.cursor)
        self.redraw()

    def _content(self, column: int) -> str | int:
        """What a column holds: one of the list's own headings, or the index of a user's column."""
        index = column - len(self._before)
        if index < 0:
            return self._before[column]
        return index if index < self._own else self._after[index - self._own]

    def heading(self, column: int) -> str:
        assert self.frame
        data, content = self.frame.snapshot.dataset, self._content(column)
        if content == "text":
            content = text_name(data) or content
        elif isinstance(content, int):
            content = (
                "features other than 0" if lists_its_cells(data) else data.fields[content].name
            )
        return fit(safe(self, content), 2 * _NAME_WIDTH)

    def is_prose(self, column: int) -> bool:
        assert self.frame
        data, content = self.frame.snapshot.dataset, self._content(column)
        if isinstance(content, int):
            return lists_its_cells(data) or data.fields[content].kind == "words"
        return content in ("id", "text")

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
        text = counted(self.count, "row")
        if shown.cell:
            text = cell_text(self, snapshot.dataset, shown.cell, self.count)
        elif not shown.search:
            counts = [
                each.wrong_count if shown.wrong_only else len(each.wrong) for each in snapshot.sets
            ]
            if snapshot.tested:
                text = ", ".join(map(counted, counts, ("training row", "test row")))
        if shown.wrong_only and not shown.cell:
            # With a margin, the list also holds rows that are predicted correctly.
            inside = " or inside the margin" if snapshot.rule.margin else ""
            text = f"Misclassified{inside}: {text}"
        if shown.search:
            text += f' found by "{fit(safe(self, shown.search.text), _NAME_WIDTH)}"'
            wrong, rows = (
                sum(getattr(c, name) for c in self.frame.confusions) for name in ("wrong", "rows")
            )
            if rows:
                text += f"; {wrong:,} of {rows:,} wrong ({wrong / rows:.0%})"
        return text + ("" if shown.sort == SORTS[0] else f", by {shown.sort}") + snapshot.whose

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        lines = super().compose_lines(width, height)
        if self.count or not (lines and self.frame):
            return lines
        why = "matches" if self.frame.shown.cell or self.frame.shown.search else "is misclassified"
        return [*lines, [(f" No row {why}.", PLAIN)]]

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

    def _cells(self, snapshot: Snapshot, column: int, rows: _Found) -> list[str]:
        data, content = snapshot.dataset, self._content(column)
        if isinstance(content, str) and (numbers := _numbers(snapshot, content, rows)):
            return self.cells(column, column_of(numbers, exact=False))
        names, width = class_names(self, data, 12), _NAME_WIDTH
        match content:
            case "row":
                texts = [row_name(each, i) for each, i in rows]
            case "class":
                texts = [names[each.dataset.codes[i]] for each, i in rows]
            case "predicted":
                # A tie counts as a mistake in training, even if it is broken the right way.
                ties = [each.standing(i) == Standing.ON_THE_LINE for each, i in rows]
                texts = [
                    names[each.scores.predicted[i]] + (" (tie)" if tie else "")
                    for (each, i), tie in zip(rows, ties, strict=True)
                ]
            case "best other class":
                texts = [names[each.best_others[i]] for each, i in rows]
            case "result":
                texts = [_result(data, each.standing(i)) for each, i in rows]
            case "updates":
                texts = ["-" if each.held_out else f"{snapshot.caused[i]:,}" for each, i in rows]
            case "text":
                texts, width = [own_text(each.dataset, i) for each, i in rows], PROSE_WIDTH
            case int() if lists_its_cells(data):
                texts, width = [cells_text(each.dataset, i) for each, i in rows], PROSE_WIDTH
            case int():
                texts = [each.dataset.cell(i, content) for each, i in rows]
                width = PROSE_WIDTH if self.is_prose(column) else width
            case _:
                texts = [_id(each.dataset, i) for each, i in rows]
        return [fit(safe(self, text), width) for text in texts]


def _numbers(snapshot: Snapshot, heading: str, rows: _Found) -> list[Fraction]:
    """The numbers under a heading, if it is one that has numbers."""
    if heading == "α" and isinstance(model := snapshot.now.line, Dual):
        return [Fraction(0) if each.held_out else model.alphas.parameter(i + 1) for each, i in rows]
    if heading not in ("score", "margin"):
        return []
    scores = [each.scores.tidy(slice(i, i + 1))[0] for each, i in rows]
    if heading == "score":
        return [Fraction(score) for score in scores]
    margins = [Fraction(each.margins[i]) for each, i in rows]
    return list(map(without_noise, margins, map(abs, scores)))


def _result(data: Dataset, standing: Standing) -> str:
    return "tie" if data.is_multiclass and standing == Standing.ON_THE_LINE else standing.words


def _headings(snapshot: Snapshot) -> tuple[list[str], list[str]]:
    """The headings that come before the user's own columns, and those that come after them."""
    data, before = snapshot.dataset, ["row", "class", "predicted"]
    after = ["margin" if data.is_multiclass else "score"]
    if lists_its_cells(data) or len(data.fields) > _FEW_COLUMNS:
        before, after = before + after, []
    after += ["result", "updates", *(["α"] if snapshot.rule.kernel else [])]
    if data.is_multiclass:
        after.append("best other class")
    if text_name(data):
        before.append("text")
    if has_separate_ids(data) and len(data):
        # A name helps a person to know the row. A number adds little to the row's own.
        (after if _id(data, 0).isdecimal() else before).append("id")
    return before, after


def row_name(judged: Evaluation[Classifier], index: int) -> str:
    """A test row is marked, since a test file's numbers can be training rows' too."""
    row = judged.dataset.rows[index]
    return f"t{row}" if judged.held_out else str(row)


def cell_text(node: DOMNode, data: Dataset, cell: Cell, count: int) -> str:
    """What a cell of the confusion matrix counts."""
    names, rows = class_names(node, data, 10), "test row" if cell.held_out else "row"
    return f"{names[cell.actual]} predicted as {names[cell.predicted]}: {counted(count, rows)}"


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
