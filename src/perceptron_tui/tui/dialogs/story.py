"""One row's story."""

from collections.abc import Callable, Iterable
from functools import partial

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.analysis.explanation import Arithmetic
from perceptron_tui.analysis.story import Story, row_story
from perceptron_tui.data.text import clipped, counted, short_text
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.engine.history import History
from perceptron_tui.tui.dialogs.basic import Dialog
from perceptron_tui.tui.jobs import Job
from perceptron_tui.tui.widgets.lines import content
from perceptron_tui.tui.widgets.series import ScoreChart

_MOST_SHARES = 200
_POINTS = 100


class StoryDialog(Dialog):
    BINDINGS = [Binding("g,enter", "go", show=False), Binding("q", "close", show=False)]
    scrolls = True

    def __init__(
        self, snapshot: Snapshot, index: int, history: History, go_to: Callable[[int], None]
    ) -> None:
        row, update = snapshot.dataset.rows[index], snapshot.position.update
        super().__init__(f"Row {row} at update {update}", "Esc close")
        self._snapshot, self._index, self._go_to = snapshot, index, go_to
        self._history, self._chart = Static("Following it through the run..."), ScoreChart()
        self._target: int | None = None
        self._work = partial(row_story, history, index, update, _POINTS)

    def body(self) -> Iterable[Widget]:
        snapshot, index = self._snapshot, self._index
        data, width = snapshot.dataset, snapshot.dataset.features.count
        row = int(data.rows[index])
        sums = Arithmetic(data, snapshot.rule, index, snapshot.now.line, snapshot.exact)
        facts = [f"Class {data.class_of(sums.label)} (y = {sums.label:+})"]
        facts.append(f"predicted {data.class_of(snapshot.kept.scores.predicted[index])}")
        facts += [f"id {data.id_of(row)}"] if data.id_of else []
        facts += [f"line {data.line_of(row)} of the file"] if data.line_of else []
        caused = counted(int(snapshot.caused[index]), "update")
        standing = f"Score {sums.text(sums.score)}: {sums.verdict()}. It has caused {caused}."
        yield Static(content(self, ", ".join(facts) + ".", standing))
        yield self._history
        each = snapshot.position.update < _POINTS
        title = (
            "Its score after each update:" if each else "Its lowest and highest score on the way:"
        )
        yield Static(content(self, "", title))
        yield self._chart

        shares: list[tuple[str, ...]] = [("feature", "weight", "value", "share of the score")]
        if snapshot.rule.has_bias:
            shares.append(("bias", "", "", sums.text(sums.bias)))
        for column in sums.largest_terms(_MOST_SHARES):
            weight, value = sums.weight(column), sums.value(column)
            numbers = (short_text(number, 13) for number in (weight, value, weight * value))
            shares.append((f"{clipped(data.features.names[column], 14)} (w{column + 1})", *numbers))
        table = [
            f"{weight:>13} {value:>13} {product:>19}  {name}"
            for name, weight, value, product in shares
        ]
        if width > _MOST_SHARES:
            table.append(f"and {width - _MOST_SHARES:,} smaller ones")
        yield Static(content(self, "", *table))

    def on_mount(self) -> None:
        self._job = Job(self, self._work, self._told)

    def on_unmount(self) -> None:
        self._job.cancel()

    def _told(self, story: Story) -> None:
        if story.last_broken is None:
            text = (
                "It has been wrong from the start."
                if story.wrong
                else "No update has made it wrong."
            )
        else:
            self._target = story.last_broken
            times = "once," if story.times_broken == 1 else f"{story.times_broken:,} times, last"
            text = (
                f"It went from right to wrong {times} at update "
                f"{story.last_broken}, by row {story.broken_by}."
            )
            self.show_keys(f"g go to update {story.last_broken}  Esc close")
        if not story.wrong and story.last_mended:
            text += f" Right since update {story.last_mended}."
        self._history.update(content(self, text))
        self._chart.story = story
        self._chart.threshold = float(self._snapshot.rule.threshold)
        self._chart.redraw()

    def action_go(self) -> None:
        if self._target is not None:
            self.close_then(partial(self._go_to, self._target))
