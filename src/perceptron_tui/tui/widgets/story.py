"""The selected row's story."""

from collections.abc import Iterator
from fractions import Fraction

from rich.cells import cell_len, set_cell_size
from textual.binding import Binding

from perceptron_tui.explain.details import ScoreHistory, Subject
from perceptron_tui.explain.numbers import EXACT_DIGITS, FLOAT_DIGITS, Notation, aligned
from perceptron_tui.explain.rows import file_row, picture_side, used_cells
from perceptron_tui.explain.score import ScoreSum
from perceptron_tui.model.base import Classifier
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.snapshot import Evaluation, Snapshot
from perceptron_tui.text import counted
from perceptron_tui.tui.text import StyledLine, fit, fit_name, safe
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.pixels import gallery, legend
from perceptron_tui.tui.widgets.reading import ReadingPane
from perceptron_tui.tui.widgets.samples import SampleSelected, class_names
from perceptron_tui.tui.widgets.series import Series, chart

_FIRST_SHARES = 6
_MOST_SHARES = 50
_MOST_ALTERNATIVES = 2
_LEAST_CELLS = 30
"""With less room than this beside its number, a long row goes on lines of its own."""
_HEADINGS = "feature", "weight", "value"


class StoryPane(ReadingPane):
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
            self.set_title([("Story", BOLD)])
            return list(self.paragraph("Select a row: m or a lists them, and j jumps to one."))
        snapshot = frame.snapshot
        judged, line = frame.explained
        data, held_out = judged.dataset, judged is snapshot.tested
        name = f"{'Held-out row' if held_out else 'Row'} {data.rows[index]}"
        when = f" at update {snapshot.position.update}"
        if len(name + when + snapshot.whose) <= width - 4:
            when += snapshot.whose
        self.set_title([(name, BOLD), (when, PLAIN)])
        sums = ScoreSum(
            data, snapshot.rule, index, line, Notation(snapshot.exact), snapshot.dataset
        )
        lines = [line for text in _facts(snapshot, judged, sums) for line in self.paragraph(text)]
        story = frame.story if frame.story and frame.story.index == index and not held_out else None
        whose = "Under the running weights: " if snapshot.kept_title else ""
        if story:
            lines += self.paragraph(whose + _history(story))
        elif not held_out:
            lines += self.paragraph("Following it through the run...", DIM)
        row = self._row(frame, sums, height - len(lines))
        trained = bool(sums.bias or sums.slopes.any())
        shares = [[], *self._shares(snapshot, sums, width, 0, _FIRST_SHARES)] if trained else []
        # A long row must not push the reasons out of view.
        long = not picture_side(snapshot.dataset) and len(lines + row + shares) > height
        lines += [*shares, [], *row] if long else [*row, *shares]
        lines += self._other_rows(frame, Subject(data, index, sums.other))
        if story:
            lines += [[], *self._chart(sums, story, width, whose)]
        if trained and sums.terms > _FIRST_SHARES:
            lines += [[], *self._shares(snapshot, sums, width, _FIRST_SHARES, _MOST_SHARES)]
        keys = f"g update {story.last_broken}  " if story and story.last_broken else ""
        return self.page(lines, height, f"{keys}Esc close")

    def _row(self, frame: Frame, sums: ScoreSum, height: int) -> list[StyledLine]:
        data, side = sums.dataset, picture_side(frame.snapshot.dataset)
        if side is None:
            text = file_row(data, sums.index)
            return list(self.paragraph(text, ACCENT)) if text else []
        pictures = [("the row", data.columns.row(sums.index))]
        if sums.rule.kernel or len(sums.slopes) != side**2:
            return gallery(self, pictures, side, height)
        pictures.append(("contributions", sums.slopes * data.features.row(sums.index)))
        return [*gallery(self, pictures, side, height), *self.paragraph(legend(self), DIM)]

    def _other_rows(self, frame: Frame, subject: Subject) -> Iterator[StyledLine]:
        data, found = frame.snapshot.dataset, frame.evidence
        if found is None or found.subject != subject:
            yield from [[], *self.paragraph("Looking at the other rows...", DIM)]
            return
        names = class_names(self, data, 10 if self.size.width < 60 else 20)
        own = names[subject.dataset.codes[subject.index]]
        near = "by cosine distance" if found.by_cosine else "and how far"
        for title, rows, sign in (
            (f"Nearest training rows, {near}", found.nearest, ""),
            (
                f"Most influential rows; + is for class {own}",
                found.most_influential,
                "+",
            ),
        ):
            if rows:
                yield from [[], *self.paragraph(title, DIM)]
            for index, number in rows:
                amount = (
                    f"{number:{sign},.0f}" if 1e3 <= abs(number) < 1e9 else f"{number:{sign}.4g}"
                )
                text = f" row {data.rows[index]}, class {names[data.codes[index]]}: {amount}  "
                cells = "" if picture_side(data) else used_cells(frame.workspace.dataset, index)
                start = fit(text, self.size.width)
                room = max(1, self.size.width - cell_len(start) - 1)
                if room < min(_LEAST_CELLS, cell_len(cells)):
                    yield [(start, PLAIN)]
                    yield from self.paragraph(fit(cells, 2 * self.size.width - 14), DIM)
                else:
                    yield [(start, PLAIN), (fit(safe(self, cells), room), DIM)]

    def _chart(
        self, sums: ScoreSum, story: ScoreHistory, width: int, whose: str
    ) -> list[StyledLine]:
        each = story.lowest == story.highest
        title = (
            f"Its {sums.noun} after each update"
            if each
            else f"Its lowest and highest {sums.noun} on the way"
        )
        series = [Series("", ACCENT, story.updates, ys) for ys in (story.lowest, story.highest)]
        level = float(sums.rule.criterion.threshold)
        return [
            *self.paragraph(whose + title, DIM),
            *chart(self, series, (width - 1, 7), level=level),
        ]

    def _shares(
        self, snapshot: Snapshot, sums: ScoreSum, width: int, first: int, last: int
    ) -> Iterator[StyledLine]:
        terms = sums.largest_terms(last)[first:]
        names = [sums.name(term) for term in terms]
        pairs = [(sums.weight(term), sums.value(term)) for term in terms]
        if snapshot.rule.has_bias and not first:
            names, pairs = ["bias", *names], [(sums.bias, Fraction(1)), *pairs]
        if not names:
            return
        if snapshot.dataset.is_multiclass:
            own, other = sums.class_name(sums.own), sums.class_name(sums.other)
            yield from self.paragraph(f"The weights of {own} less those of {other}", DIM)
        term, weight, value = ("term", "α×y", "K") if snapshot.rule.kernel else _HEADINGS
        # In a narrow pane the longer heading would leave no room for the names.
        product = "contribution" if width > 50 else "product"
        numbers = {
            weight: [pair[0] for pair in pairs],
            value: [pair[1] for pair in pairs],
            product: [pair[0] * pair[1] for pair in pairs],
        }
        table = []
        for name, column in numbers.items():
            in_full = sums.exact and width > 40 and snapshot.rule.keep != "average"
            cells = aligned(column, EXACT_DIGITS if in_full else FLOAT_DIGITS)
            texts = [safe(self, cells.heading(name)), *cells.texts]
            table.append([text.rjust(2 + max(map(len, texts))) for text in texts])
        for place, (name, *row) in enumerate(zip([term, *names], *table, strict=True)):
            room = max(4, min(28, width - 2 - len("".join(row))))
            label = set_cell_size(fit_name(safe(self, name), room), room)
            yield [(f" {label}{''.join(row)}", PLAIN if place else DIM)]
        if not first:
            for its, other, share in sums.alternatives()[:_MOST_ALTERNATIVES]:
                gain = f"{float(share):+.4g}"
                yield from self.paragraph(f"{its} adds 0, where {other} would add {gain}.")
        if sums.terms > last:
            yield [(f" and {sums.terms - last:,} smaller ones", DIM)]


def _facts(snapshot: Snapshot, judged: Evaluation[Classifier], sums: ScoreSum) -> Iterator[str]:
    data, index = sums.dataset, sums.index
    row = int(data.rows[index])
    facts = [
        f"Class {data.classes[sums.own]}" + ("" if data.is_multiclass else f" (y = {sums.label:+})")
    ]
    facts.append(f"predicted {data.classes[judged.scores.predicted[index]]}")
    if data.id_of(row):
        facts.append(f"id {data.id_of(row)}")
    if data.line_of(row):
        facts.append(f"line {data.line_of(row)} of the file")
    yield ", ".join(facts) + "."
    score = f"Score {sums.text(sums.score)}"
    if data.is_multiclass:
        score = f"Margin over {sums.class_name(sums.other)}, {sums.margin_text()}"
    if snapshot.rule.keep == "vote":
        score = f"The sums below are the last voter's. {score}"
    if judged is snapshot.tested:
        yield f"{score}: {sums.verdict()}. It is never trained on."
        return
    caused = counted(int(snapshot.caused[index]), "update")
    part = "been in" if snapshot.rule.update_rule.sums_an_epoch else "caused"
    yield f"{score}: {sums.verdict()}. It has {part} {caused}."


def _history(story: ScoreHistory) -> str:
    if story.last_broken is None:
        text = (
            "It has been wrong from the start." if story.wrong else "No update has made it wrong."
        )
    else:
        times = "once," if story.times_broken == 1 else f"{story.times_broken:,} times, last"
        cause = "an epoch's sum" if story.broken_by is None else f"row {story.broken_by}"
        text = f"It went from right to wrong {times} at update {story.last_broken}, by {cause}."
    if not story.wrong and story.last_mended:
        text += f" Right since update {story.last_mended}."
    return text
