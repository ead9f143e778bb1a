"""The selected row's story."""

from collections.abc import Iterator
from fractions import Fraction

from rich.cells import set_cell_size
from textual.binding import Binding

from perceptron_tui.analysis.explanation import Arithmetic
from perceptron_tui.analysis.numbers import EXACT_DIGITS, FLOAT_DIGITS, aligned
from perceptron_tui.analysis.story import Story
from perceptron_tui.data.text import counted
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.tui.theme import ACCENT, BOLD, DIM, PLAIN
from perceptron_tui.tui.widgets.lines import StyledLine, fit, safe
from perceptron_tui.tui.widgets.reading import ReadingPane
from perceptron_tui.tui.widgets.samples import SampleSelected
from perceptron_tui.tui.widgets.series import Series, chart

_MOST_SHARES = 50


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
        if story is None or story.index != index:
            lines += self.paragraph("Following it through the run...", DIM)
        else:
            lines += [*self.paragraph(_history(story)), [], *self._chart(snapshot, story, width)]
        lines += [[], *self._shares(snapshot, sums, width)]
        keys = f"g update {story.last_broken}  " if story and story.last_broken else ""
        return self.page(lines, height, f"{keys}Esc close")

    def _chart(self, snapshot: Snapshot, story: Story, width: int) -> list[StyledLine]:
        each = story.lowest == story.highest
        title = "Its score after each update" if each else "Its lowest and highest score on the way"
        series = [Series("", ACCENT, story.updates, ys) for ys in (story.lowest, story.highest)]
        level = float(snapshot.rule.threshold)
        return [*self.paragraph(title, DIM), *chart(self, series, (width - 1, 7), level=level)]

    def _shares(self, snapshot: Snapshot, sums: Arithmetic, width: int) -> Iterator[StyledLine]:
        features, columns = snapshot.dataset.features, sums.largest_terms(_MOST_SHARES)
        names = [features.names[column] for column in columns]
        pairs = [(sums.weight(column), sums.value(column)) for column in columns]
        if snapshot.rule.has_bias:
            names, pairs = ["bias", *names], [(sums.bias, Fraction(1)), *pairs]
        numbers = {
            "weight": [weight for weight, _ in pairs],
            "value": [value for _, value in pairs],
            "share": [weight * value for weight, value in pairs],
        }
        table = []
        for name, column in numbers.items():
            cells = aligned(column, EXACT_DIGITS if snapshot.exact and width > 40 else FLOAT_DIGITS)
            texts = [safe(self, cells.heading(name)), *cells.texts]
            table.append([text.rjust(2 + max(map(len, texts))) for text in texts])
        for place, (name, *row) in enumerate(zip(["feature", *names], *table, strict=True)):
            room = max(4, min(20, width - 2 - len("".join(row))))
            label = set_cell_size(fit(safe(self, name), room), room)
            yield [(f" {label}{''.join(row)}", PLAIN if place else DIM)]
        if features.count > _MOST_SHARES:
            yield [(f" and {features.count - _MOST_SHARES:,} smaller ones", DIM)]


def _facts(snapshot: Snapshot, index: int, sums: Arithmetic) -> Iterator[str]:
    data, row = snapshot.dataset, int(snapshot.dataset.rows[index])
    facts = [f"Class {data.class_of(sums.label)} (y = {sums.label:+})"]
    facts.append(f"predicted {data.classes[snapshot.kept.scores.predicted[index]]}")
    if data.id_of and data.id_of(row):
        facts.append(f"id {data.id_of(row)}")
    if data.line_of and data.line_of(row):
        facts.append(f"line {data.line_of(row)} of the file")
    yield ", ".join(facts) + "."
    caused = counted(int(snapshot.caused[index]), "update")
    yield f"Score {sums.text(sums.score)}: {sums.verdict()}. It has caused {caused}."


def _history(story: Story) -> str:
    if story.last_broken is None:
        text = (
            "It has been wrong from the start." if story.wrong else "No update has made it wrong."
        )
    else:
        times = "once," if story.times_broken == 1 else f"{story.times_broken:,} times, last"
        text = (
            f"It went from right to wrong {times} at update {story.last_broken}, "
            f"by row {story.broken_by}."
        )
    if not story.wrong and story.last_mended:
        text += f" Right since update {story.last_mended}."
    return text
