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
from perceptron_tui.session.snapshot import Evaluation, Snapshot
from perceptron_tui.session.view_state import SORTS
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine, fit, safe
from perceptron_tui.tui.theme import PLAIN, WRONG_MARK
from perceptron_tui.tui.widgets.table import Column, Table

_FEW_COLUMNS = 12
"""With more of the user's columns than this, the score comes before them, so that it is seen."""


@dataclass
class SampleSelected(Message):
    index: int


class SampleList(Table):
    frozen = 3
    _listed: object = None
    _selected: int | None = None

    def show(self, frame: Frame) -> None:
        shown, selected = frame.shown, frame.selected_index
        listed = frame.snapshot.dataset, shown.wrong_only, shown.sort, shown.cell, shown.search
        if not self.has_content or self.frame.snapshot.dataset is not frame.snapshot.dataset:
            self._contents, self.scrolled = _contents(frame.snapshot), 0
        if listed != self._listed:
            self._listed, self._selected, self.top = listed, None, 0
        self.row_count = len(frame.ranking)
        self.cursor = None if selected is None else frame.ranking.rank(selected)
        if selected != self._selected and self.cursor is not None:
            self.reveal(self.cursor)
        self._selected = selected
        super().show(frame)

    def on_show(self) -> None:
        if self.cursor is not None:
            self.reveal(self.cursor)

    def choose(self, row: int) -> None:
        self.cursor = row
        self.post_message(SampleSelected(self.frame.ranking.window(row, row + 1)[0]))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        frame, window, contents = self.frame, self.rows_in_view(), self._contents
        rows = [frame.snapshot.at(each) for each in frame.ranking.window(window.start, window.stop)]
        marks = []
        for row, (each, index) in zip(window, rows, strict=True):
            flag = "" if each.is_test else frame.shown.flag_of(index)
            marks.append(self.mark(row, flag, WRONG_MARK if each.wrong[index] else PLAIN))
        lines = self.lay_out(
            len(contents), lambda index: self._column(contents[index], rows), marks, self.summary()
        )
        why = "matches" if frame.shown.cell or frame.shown.search else "is misclassified"
        return lines if rows else [*lines, *self.paragraph(f"No row {why}.")]

    def _column(self, content: str | int, rows: list[tuple[Evaluation[Classifier], int]]) -> Column:
        snapshot, data = self.frame.snapshot, self.frame.snapshot.dataset
        if isinstance(content, int):
            cells, field = [each.dataset.cell(i, content) for each, i in rows], data.fields[content]
            return Column(field.name, cells, field.kind == "words")
        if content in ("score", "margin", "α"):
            numbers = column_of([_number(snapshot, content, *row) for row in rows], exact=False)
            return Column(numbers.heading(content), numbers.texts)
        names = class_names(self, data, 12)
        cells = [_text(snapshot, names, content, *row) for row in rows]
        heading = (text_name(data) or content) if content == "text" else content
        return Column(heading, cells, content in ("id", "text", "features other than 0"))

    def summary(self) -> str:
        shown, snapshot = self.frame.shown, self.frame.snapshot
        text = counted(self.row_count, "row")
        if shown.cell:
            text = cell_text(self, snapshot.dataset, shown.cell, self.row_count)
        elif snapshot.tested and not shown.search:
            counts = [s.wrong_count if shown.wrong_only else len(s.wrong) for s in snapshot.sets]
            text = ", ".join(map(counted, counts, ("training row", "test row")))
        if shown.wrong_only and not shown.cell:
            # With a margin, the list also holds rows that are predicted correctly.
            inside = " or inside the margin" if snapshot.rule.margin else ""
            text = f"Misclassified{inside}: {text}"
        if shown.search:
            text += f' found by "{fit(safe(self, shown.search.text), 20)}"'
            wrong = sum(each.wrong for each in self.frame.confusions)
            if rows := sum(each.rows for each in self.frame.confusions):
                text += f"; {wrong:,} of {rows:,} wrong ({wrong / rows:.0%})"
        return text + ("" if shown.sort == SORTS[0] else f", by {shown.sort}") + snapshot.whose


def _contents(snapshot: Snapshot) -> list[str | int]:
    """Return what each column holds: a heading of the list's own, or the index of a field."""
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
        # A name helps a person to know the row. A number adds little to the row's own number.
        (after if data.id_of(int(data.rows[0])).isdecimal() else before).append("id")
    own = ["features other than 0"] if lists_its_cells(data) else range(len(data.fields))
    return [*before, *own, *after]


def _number(snapshot: Snapshot, heading: str, rows: Evaluation[Classifier], index: int) -> Fraction:
    if heading == "α" and isinstance(model := snapshot.now.model, Dual):
        return Fraction(0) if rows.is_test else model.alphas.parameter(index + 1)
    score = rows.scores.tidy(slice(index, index + 1))[0]
    if heading == "margin":
        return without_noise(Fraction(rows.margins[index]), abs(score))
    return Fraction(score)


def _text(
    snapshot: Snapshot, names: list[str], heading: str, rows: Evaluation[Classifier], index: int
) -> str:
    data = rows.dataset
    match heading:
        case "row":
            return row_name(rows, index)
        case "class":
            return names[int(data.codes[index])]
        case "predicted":  # A tie is a mistake in training, even if it is broken the right way.
            is_tie = rows.standing(index) == Standing.ON_THE_LINE
            return names[int(rows.scores.predicted[index])] + (" (tie)" if is_tie else "")
        case "best other class":
            return names[int(rows.best_others[index])]
        case "result":
            result = rows.standing(index)
            return "tie" if data.is_multiclass and result == Standing.ON_THE_LINE else result.words
        case "updates":
            return "-" if rows.is_test else f"{snapshot.caused[index]:,}"
        case "id":
            return fit(data.id_of(int(data.rows[index])), 20)
    return (own_text if heading == "text" else cells_text)(data, index)


def row_name(judged: Evaluation[Classifier], index: int) -> str:
    """A test row's name begins with t, since a training row may have the same number."""
    return f"{'t' if judged.is_test else ''}{judged.dataset.rows[index]}"


def cell_text(node: DOMNode, data: Dataset, cell: Cell, count: int) -> str:
    """Say what a cell of the confusion matrix counts."""
    names, rows = class_names(node, data, 10), "test row" if cell.is_test else "row"
    return f"{names[cell.actual]} predicted as {names[cell.predicted]}: {counted(count, rows)}"


def class_names(node: DOMNode, data: Dataset, width: int) -> list[str]:
    """Cut the names to a width. A start that they share, as in Iris-setosa, is dropped first."""
    names = [safe(node, name) for name in data.classes]
    shared = re.match(r"(.*[-_ ]).+(\n\1.+)+\Z", "\n".join(names))
    too_long = any(fit(name, width) != name for name in names)
    skip = len(shared.group(1)) if shared and too_long else 0
    return [fit(name[skip:], width) for name in names]
