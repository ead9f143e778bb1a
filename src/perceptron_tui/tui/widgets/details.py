"""The selected row's details: why the model predicts what it does, first in words, then in full."""

from collections.abc import Iterator
from fractions import Fraction

from rich.cells import cell_len, set_cell_size
from textual.binding import Binding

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
from perceptron_tui.tui.text import StyledLine, fit, fit_name, safe
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.pixels import gallery, legend
from perceptron_tui.tui.widgets.reading import ReadingPane
from perceptron_tui.tui.widgets.samples import SampleSelected, class_names
from perceptron_tui.tui.widgets.series import Series, chart

_MOST_TERMS = 20
_MOST_REASONS = 3


class DetailsPane(ReadingPane):
    BINDINGS = [Binding("up", "next(-1)", show=False), Binding("down", "next(1)", show=False)]

    def action_next(self, rows: int) -> None:
        """Go on to another row of the list."""
        if self.frame and (chosen := self.frame.chosen_place) is not None:
            rank = self.frame.ranking.rank(chosen)
            place = 0 if rank is None else max(0, rank + rows)
            for following in self.frame.ranking.window(place, place + 1):
                self.post_message(SampleSelected(following))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        frame = self.frame
        if frame is None or (index := frame.chosen) is None:
            self.set_title([("Details", BOLD)])
            return self.page(list(self.paragraph("Select a row to see its details.")), height, "")
        snapshot, (judged, model) = frame.snapshot, frame.explained
        data, is_test = judged.dataset, judged is snapshot.tested
        name = f"{'Test row t' if is_test else 'Row '}{data.rows[index]}"
        self.set_title(
            [(name, BOLD), (f" at update {snapshot.position.update:,}{snapshot.whose}", PLAIN)]
        )
        sums = ScoreSum(
            data, snapshot.rule, index, model, Notation(snapshot.exact), snapshot.dataset
        )
        terms = sums.contributions(_MOST_TERMS)
        predicted = int(judged.scores.predicted[index])
        lines = [
            *self.paragraph(_outcome(sums, predicted, is_test)),
            *self._reasons(sums, terms, predicted),
        ]
        lines += self._row(frame, sums, height)
        history = frame.score_history
        if is_test or (history and history.index != index):
            history = None
        lines += self.paragraph(_past(frame, sums, history))
        if any(term.weight for term in terms):
            lines += [[], *self._contributions(sums, terms)]
        lines += self._related_rows(frame, Subject(data, index, sums.other))
        if history:
            lines += [[], *self._chart(sums, history)]
        return self.page(lines, height, "")

    def _reasons(self, sums: ScoreSum, terms: list[Term], predicted: int) -> Iterator[StyledLine]:
        """The largest contributions on each side. The predicted class is first."""
        sides = (
            [(sums.own, 1), (sums.other, -1)] if sums.dataset.is_multiclass else [(1, 1), (0, -1)]
        )
        for code, sign in sorted(sides, key=lambda side: side[0] != predicted):
            favouring = [term for term in terms if term.in_words and sign * term.contribution > 0]
            favouring.sort(key=lambda term: -abs(term.contribution))
            reasons = [
                f"{clipped(term.in_words, 30)} ({_number(abs(term.contribution))})"
                for term in favouring[:_MOST_REASONS]
            ]
            # Two lines for each side leave the outcome in view in the smallest pane.
            for count in range(len(reasons), 0, -1):
                text = f"Points for class {sums.class_name(code)}: {', '.join(reasons[:count])}"
                lines = list(self.paragraph(text, PLAIN if code != predicted else BOLD))
                if len(lines) <= 2 or count == 1:
                    yield from lines
                    break

    def _row(self, frame: Frame, sums: ScoreSum, height: int) -> list[StyledLine]:
        data, side = sums.dataset, picture_side(frame.snapshot.dataset)
        cells = file_row(data, sums.index) if side is None else own_text(data, sums.index)
        lines = list(self.paragraph(cells, ACCENT)) if cells else []
        if side is None:
            return lines
        pictures = [("the row", data.columns.row(sums.index))]
        if sums.rule.kernel or len(sums.slopes) != side**2:
            return [*lines, *gallery(self, pictures, side, height)]
        pictures.append(("contributions", sums.slopes * data.features.row(sums.index)))
        return [*lines, *gallery(self, pictures, side, height), *self.paragraph(legend(self), DIM)]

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
                f"The baseline includes each category's most common value ({common}). "
                "Any other value is compared with that one.",
                DIM,
            )

    def _related_rows(self, frame: Frame, subject: Subject) -> Iterator[StyledLine]:
        data, found = frame.snapshot.dataset, frame.related_rows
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
                describe = own_text if picture_side(data) else used_cells
                cells = describe(frame.workspace.dataset, index)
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
    """About four digits."""
    value = float(number)
    return f"{value:{sign}{',.0f' if 1e3 <= abs(value) < 1e9 else '.4g'}}" if value else "0"


def _outcome(sums: ScoreSum, predicted: int, is_test: bool) -> str:
    """The row's class, the prediction and the score."""
    text = f"Its class is {sums.class_name(sums.own)}, {'and' if predicted == sums.own else 'but'} "
    text += f"the model predicts {sums.class_name(predicted)}. "
    whose = "The last voter's" if sums.rule.keep == "vote" else "Its"
    text += f"{whose} {sums.noun} is "
    text += _number(sums.score)
    if not is_test and sums.standing in (Standing.ON_THE_LINE, Standing.INSIDE_THE_MARGIN):
        return f"{text}: {sums.verdict()}."
    threshold = sums.rule.threshold
    return f"{text}, and the threshold is {_number(threshold)}." if threshold else f"{text}."


def _past(frame: Frame, sums: ScoreSum, history: ScoreHistory | None) -> str:
    """Where the row comes from, and what has happened to it in training."""
    data, parts = sums.dataset, []
    if has_separate_ids(data) and (name := data.id_of(sums.row)):
        parts.append(f"Its id is {name}.")
    if line := data.line_of(sums.row):
        parts.append(f"It is on line {line} of the file.")
    if frame.selected_held_out:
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
