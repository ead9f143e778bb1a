"""The selected row's details: why the model predicts what it does, first in words, then in full."""

from collections.abc import Iterator
from fractions import Fraction

from rich.cells import cell_len, set_cell_size

from perceptron_tui.explain.details import ScoreHistory, Subject
from perceptron_tui.explain.numbers import Notation
from perceptron_tui.explain.rows import (
    file_row,
    has_separate_ids,
    own_text,
    picture_side,
    used_cells,
)
from perceptron_tui.explain.score import ScoreSum, Term
from perceptron_tui.model.base import Standing
from perceptron_tui.session.frame import Frame
from perceptron_tui.text import clipped, counted, listed
from perceptron_tui.tui.text import StyledLine, beside, fit, fit_name, safe, width_of
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.lines import ReadingPane
from perceptron_tui.tui.widgets.pixels import gallery, legend
from perceptron_tui.tui.widgets.samples import SampleSelected, class_names
from perceptron_tui.tui.widgets.series import Series, chart

_MOST_TERMS = 20


class DetailsPane(ReadingPane):
    BINDINGS = [("up", "next(-1)"), ("down", "next(1)")]

    def action_next(self, rows: int) -> None:
        """Go on to another row of the list."""
        if (chosen := self.frame.chosen_index) is not None:
            rank = self.frame.ranking.rank(chosen)
            rank = 0 if rank is None else max(0, rank + rows)
            for following in self.frame.ranking.window(rank, rank + 1):
                self.post_message(SampleSelected(following))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        frame, snapshot = self.frame, self.frame.snapshot
        if (index := frame.chosen_in_its_set) is None:
            self.set_title("Details")
            return self.page(self.paragraph("Select a row to see its details."))
        judged, model = frame.explained
        data, is_test, history = judged.dataset, judged.is_test, frame.score_history
        name = f"{'Test row t' if is_test else 'Row '}{data.rows[index]}"
        when = f" at update {snapshot.position.update:,}{snapshot.whose}"
        self.set_title([(name, BOLD), (when, PLAIN)])
        notation, predicted = Notation(snapshot.exact), int(judged.scores.predicted[index])
        sums = ScoreSum(data, snapshot.rule, index, model, notation, snapshot.dataset)
        terms, side = sums.contributions(_MOST_TERMS), picture_side(snapshot.dataset)
        history = history if history and history.index == index and not is_test else None
        # Pictures stand beside the words, where even the smallest pane shows them whole.
        pictures = self._pictures(sums, side) if side else []
        room = width - max(map(width_of, pictures), default=-1) - 1
        lines = self.paragraph(_outcome(sums, predicted, is_test), width=room)
        lines += self._reasons(sums, terms, predicted, room)
        if cells := own_text(data, index) if side else file_row(data, index):
            lines += self.paragraph(cells, ACCENT, room)
        lines += self.paragraph(_past(frame, sums, history), width=room)
        lines = beside(lines, pictures, room)
        if any(term.weight for term in terms):
            lines += [[], *self._contributions(sums, terms)]
        lines += self._related_rows(Subject(data, index, sums.other))
        return self.page([*lines, [], *self._chart(sums, history)] if history else lines)

    def _reasons(
        self, sums: ScoreSum, terms: list[Term], predicted: int, width: int
    ) -> list[StyledLine]:
        """Name the largest contributions on each side. The predicted class comes first."""
        sides = {sums.own: 1, sums.other: -1} if sums.dataset.is_multiclass else {1: 1, 0: -1}
        named = sorted((t for t in terms if t.in_words), key=lambda term: -abs(term.contribution))
        lines = []
        for code in sorted(sides, key=lambda code: code != predicted):
            favouring = [term for term in named if sides[code] * term.contribution > 0][:3]
            reasons = [
                f"{clipped(t.in_words, 30)} ({_number(abs(t.contribution))})" for t in favouring
            ]
            if reasons:
                text = f"Points for class {sums.class_name(code)}: {', '.join(reasons)}"
                lines += self.paragraph(text, BOLD if code == predicted else PLAIN, width)
        return lines

    def _pictures(self, sums: ScoreSum, side: int) -> list[StyledLine]:
        data, room = sums.dataset, self.size.width // 2
        pictures = [("the row", data.columns.row(sums.index))]
        if sums.rule.kernel or len(sums.slopes) != side**2:
            return gallery(self, pictures, side, room)
        pictures.append(("contributions", sums.slopes * data.features.row(sums.index)))
        key = (
            f"{legend(self)}; + is for {sums.class_name(sums.own if data.is_multiclass else 1, 8)}"
        )
        return [*gallery(self, pictures, side, room), *self.paragraph(key, DIM, room)]

    def _contributions(self, sums: ScoreSum, terms: list[Term]) -> Iterator[StyledLine]:
        if sums.dataset.is_multiclass:
            own, other = sums.class_name(sums.own), sums.class_name(sums.other)
            yield from self.paragraph(f"Each weight is that of {own} minus that of {other}.", DIM)
        headings = ["term", "α×y", "K"] if sums.rule.kernel else ["feature", "weight", "value"]
        table = [[safe(self, heading) for heading in (*headings, "contribution")]]
        for term in terms:
            factors = [_number(term.weight), _number(term.value)] if term.in_words else ["", ""]
            table.append([safe(self, term.name), *factors, _number(term.contribution, "+")])
        table.append([f"({sums.noun})", "", "", _number(sums.score, "+")])
        longest, *widths = (max(map(cell_len, column)) + 2 for column in zip(*table, strict=True))
        room = max(4, min(longest, self.size.width - 1 - sum(widths)))
        styles = [DIM, *[PLAIN] * len(terms), BOLD]
        for (name, *numbers), style in zip(table, styles, strict=True):
            label = set_cell_size(fit_name(name, room), room)
            yield [(f" {label}{''.join(map(str.rjust, numbers, widths))}", style)]
        if values := sums.common_values:
            common = listed(map(clipped, values), len(values))
            yield from self.paragraph(
                f"The adjusted bias includes each category's most common value ({common}). "
                "Any other value is compared with that one.",
                DIM,
            )

    def _related_rows(self, subject: Subject) -> Iterator[StyledLine]:
        data, found = self.frame.snapshot.dataset, self.frame.related_rows
        if found is None or found.subject != subject:
            yield from [[], *self.paragraph("Looking at the other rows...", DIM)]
            return
        names = class_names(self, data, 20)
        own = names[subject.dataset.codes[subject.index]]
        distance = "cosine distance" if found.by_cosine else "distance"
        for title, rows, sign in (
            (f"Nearest training rows, by {distance}", found.nearest, ""),
            (f"Most influential rows; + is for class {own}", found.most_influential, "+"),
        ):
            if rows:
                yield from [[], *self.paragraph(title, BOLD)]
            for index, amount in rows:
                start = f" row {data.rows[index]}, class {names[data.codes[index]]}: "
                start += f"{_number(amount, sign)}  "
                cells = own_text(data, index) if picture_side(data) else used_cells(data, index)
                room = max(1, self.size.width - cell_len(start) - 1)
                yield [(start, PLAIN), (fit(safe(self, cells), room), DIM)]

    def _chart(self, sums: ScoreSum, history: ScoreHistory) -> list[StyledLine]:
        title = f"Its lowest and highest {sums.noun} during training"
        if history.lowest == history.highest:
            title = f"Its {sums.noun} after each update"
        series = [
            Series("", ACCENT, history.updates, ys) for ys in (history.lowest, history.highest)
        ]
        size, level = (self.size.width - 1, 7), float(sums.rule.criterion.threshold)
        return [*self.paragraph(title, BOLD), *chart(self, series, size, level=level)]


def _number(number: Fraction | float, sign: str = "") -> str:
    """Write a number with about four digits."""
    value = float(number)
    return f"{value:{sign}{',.0f' if 1e3 <= abs(value) < 1e9 else '.4g'}}" if value else "0"


def _outcome(sums: ScoreSum, predicted: int, is_test: bool) -> str:
    """Say the row's class, the prediction and the score."""
    text = f"Its class is {sums.class_name(sums.own)}, {'and' if predicted == sums.own else 'but'} "
    text += f"the model predicts {sums.class_name(predicted)}. "
    whose = "The last voter's" if sums.rule.keep == "vote" else "Its"
    text += f"{whose} {sums.noun} is {_number(sums.score)}"
    if not is_test and sums.standing in (Standing.ON_THE_LINE, Standing.INSIDE_THE_MARGIN):
        return f"{text}: {sums.verdict()}."
    threshold = sums.rule.threshold
    return f"{text}, and the threshold is {_number(threshold)}." if threshold else f"{text}."


def _past(frame: Frame, sums: ScoreSum, history: ScoreHistory | None) -> str:
    """Say where the row comes from, and what has happened to it in training."""
    data, parts = sums.dataset, []
    if has_separate_ids(data) and (name := data.id_of(sums.row)):
        parts.append(f"Its id is {name}.")
    if line := data.line_of(sums.row):
        parts.append(f"It is on line {line} of the file.")
    if frame.chosen_is_test:
        return " ".join([*parts, "It is never trained on."])
    verb = "been in" if sums.rule.update_rule.sums_an_epoch else "caused"
    parts.append(f"It has {verb} {counted(int(frame.snapshot.caused[sums.index]), 'update')}.")
    it = "In training, it" if frame.snapshot.kept_title else "It"
    if history is None:
        parts.append("Following it through the run...")
    elif history.last_broken:
        times = "once," if history.times_broken == 1 else f"{history.times_broken:,} times, last"
        cause = "an epoch's sum" if history.broken_by is None else f"row {history.broken_by}"
        parts.append(
            f"{it} went from right to wrong {times} at update {history.last_broken}, by {cause}."
        )
    elif history.wrong:
        parts.append(f"{it} has been wrong from the start.")
    if history and not history.wrong:
        since = f"update {history.last_mended}" if history.last_mended else "the start"
        parts.append(f"{it} has been right since {since}.")
    return " ".join(parts)
