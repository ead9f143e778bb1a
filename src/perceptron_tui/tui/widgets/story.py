"""The selected row's story."""

from collections.abc import Iterator
from fractions import Fraction

from rich.cells import set_cell_size
from textual.binding import Binding

from perceptron_tui.analysis.arithmetic import Arithmetic
from perceptron_tui.analysis.naming import has_text
from perceptron_tui.analysis.numbers import FLOAT_DIGITS, aligned
from perceptron_tui.analysis.story import Story
from perceptron_tui.data.text import counted
from perceptron_tui.debugger.own_cells import row_text
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.lines import StyledLine, fit, safe
from perceptron_tui.tui.widgets.reading import ReadingPane
from perceptron_tui.tui.widgets.samples import SampleSelected
from perceptron_tui.tui.widgets.series import Series, chart

_MOST_SHARES = 50
_HEADINGS = "feature", "weight", "value"


class StoryPane(ReadingPane):
    BINDINGS = [Binding("up", "next(-1)", show=False), Binding("down", "next(1)", show=False)]

    def action_next(self, rows: int) -> None:
        """Go on to another row of the list."""
        if self.frame and (index := self.frame.chosen) is not None:
            rank = self.frame.ranking.rank(index)
            place = 0 if rank is None else max(0, rank + rows)
            for following in self.frame.ranking.window(place, place + 1):
                self.post_message(SampleSelected(following))

    def compose_lines(self, width: int, height: int) -> list[StyledLine]:
        if self.frame is None or (index := self.frame.chosen) is None:
            self.set_title([("Story", BOLD)])
            return list(self.paragraph("Select a row: m or a lists them, and j jumps to one."))
        snapshot, story = self.frame.snapshot, self.frame.story
        row, update = snapshot.dataset.rows[index], snapshot.position.update
        self.set_title([(f"Row {row}", BOLD), (f" at update {update}", PLAIN)])
        sums = Arithmetic(snapshot.dataset, snapshot.rule, index, snapshot.now.line, snapshot.exact)
        lines = [line for text in _facts(snapshot, index, sums) for line in self.paragraph(text)]
        plotted: list[StyledLine] = []
        if story is None or story.index != index:
            lines += self.paragraph("Following it through the run...", DIM)
        else:
            lines += self.paragraph(_history(story))
            plotted = [[], *self._chart(sums, story, width)]
        if has_text(snapshot.dataset):
            lines += self.paragraph(row_text(self.frame.workspace, index), ACCENT)
        lines += [*plotted, [], *self._shares(snapshot, sums, width)]
        keys = f"g update {story.last_broken}  " if story and story.last_broken else ""
        return self.page(lines, height, f"{keys}Esc close")

    def _chart(self, sums: Arithmetic, story: Story, width: int) -> list[StyledLine]:
        each = story.lowest == story.highest
        title = (
            f"Its {sums.noun} after each update"
            if each
            else f"Its lowest and highest {sums.noun} on the way"
        )
        series = [Series("", ACCENT, story.updates, ys) for ys in (story.lowest, story.highest)]
        level = float(sums.rule.threshold)
        return [*self.paragraph(title, DIM), *chart(self, series, (width - 1, 7), level=level)]

    def _shares(self, snapshot: Snapshot, sums: Arithmetic, width: int) -> Iterator[StyledLine]:
        terms = sums.largest_terms(_MOST_SHARES)
        names = [sums.name(term) for term in terms]
        pairs = [(sums.weight(term), sums.value(term)) for term in terms]
        if snapshot.rule.has_bias:
            names, pairs = ["bias", *names], [(sums.bias, Fraction(1)), *pairs]
        if snapshot.dataset.many:
            own, rival = sums.class_name(sums.own), sums.class_name(sums.rival)
            yield from self.paragraph(f"The weights of {own} less those of {rival}", DIM)
        term, weight, value = ("term", "α×y", "K") if snapshot.rule.kernel else _HEADINGS
        numbers = {
            weight: [pair[0] for pair in pairs],
            value: [pair[1] for pair in pairs],
            "share": [pair[0] * pair[1] for pair in pairs],
        }
        table = []
        for name, column in numbers.items():
            cells = aligned(column, sums.digits if width > 40 else FLOAT_DIGITS)
            texts = [safe(self, cells.heading(name)), *cells.texts]
            table.append([text.rjust(2 + max(map(len, texts))) for text in texts])
        for place, (name, *row) in enumerate(zip([term, *names], *table, strict=True)):
            room = max(4, min(28, width - 2 - len("".join(row))))
            label = set_cell_size(fit(safe(self, name), room), room)
            yield [(f" {label}{''.join(row)}", PLAIN if place else DIM)]
        if sums.terms > _MOST_SHARES:
            yield [(f" and {sums.terms - _MOST_SHARES:,} smaller ones", DIM)]


def _facts(snapshot: Snapshot, index: int, sums: Arithmetic) -> Iterator[str]:
    data, row = snapshot.dataset, int(snapshot.dataset.rows[index])
    facts = [f"Class {data.classes[sums.own]}" + ("" if data.many else f" (y = {sums.label:+})")]
    facts.append(f"predicted {data.classes[snapshot.kept.scores.predicted[index]]}")
    if data.id_of and data.id_of(row):
        facts.append(f"id {data.id_of(row)}")
    if data.line_of and data.line_of(row):
        facts.append(f"line {data.line_of(row)} of the file")
    yield ", ".join(facts) + "."
    caused = counted(int(snapshot.caused[index]), "update")
    score = f"Score {sums.text(sums.score)}"
    if data.many:
        score = f"Lead over {sums.class_name(sums.rival)}, {sums.lead_text()}"
    part = "been in" if snapshot.rule.learner.sums_an_epoch else "caused"
    yield f"{score}: {sums.verdict()}. It has {part} {caused}."


def _history(story: Story) -> str:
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
