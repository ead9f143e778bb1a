"""The diagnosis, a paragraph at a time as it is worked out."""

from collections.abc import Callable
from functools import partial

from textual.binding import Binding

from perceptron_tui.data.errors import Progress
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.tui.dialogs.basic import Report
from perceptron_tui.tui.jobs import Job
from perceptron_tui.tui.widgets.lines import content


class DiagnosisDialog(Report):
    BINDINGS = [Binding("x", "leave_out", show=False), Binding("d", "close", show=False)]

    def __init__(
        self,
        snapshot: Snapshot,
        mark: Callable[[list[int], list[int]], None],
        leave_out: Callable[[list[int]], None],
    ) -> None:
        """`mark` gets the conflict's rows and the suspects'."""
        super().__init__("Diagnosis", ["Working..."])
        self._snapshot, self._mark, self._leave_out = snapshot, mark, leave_out
        self._said: list[str] = []
        self._suspects: list[int] = []

    def on_mount(self) -> None:
        self._job = Job(self, self._work, self._done)
        self._ticker = self.set_interval(0.5, self._show)

    def on_unmount(self) -> None:
        self._job.cancel()

    def _work(self, progress: Progress) -> tuple[list[int], list[int]]:
        from perceptron_tui.analysis.diagnosis import Diagnosis
        from perceptron_tui.analysis.diagnosis_text import paragraphs

        snapshot = self._snapshot
        found = Diagnosis(snapshot.dataset, snapshot.history.problem.rule, progress=progress)
        for paragraph in paragraphs(found, snapshot.position.update):
            self._said.append(paragraph)
            self.call_later(self._show)
        return found.conflict_rows, found.suspect_rows

    def _show(self) -> None:
        spent = f"Working... {self._job.share:.0%} of the time allowed is used. Esc cancels."
        paragraphs = self._said + [spent] * self._job.active
        self.text.update(content(self, *[part for text in paragraphs for part in ("", text)][1:]))

    def _done(self, rows: tuple[list[int], list[int]]) -> None:
        self._ticker.stop()
        conflict, self._suspects = rows
        self._mark(conflict, self._suspects)
        if conflict:
            self._said.append("The plot and the list now mark suspects S and the conflict C.")
        if self._suspects:
            self.show_keys("x leave the suspects out  Esc close")
        self._show()

    def action_leave_out(self) -> None:
        if self._suspects:
            self.close_then(partial(self._leave_out, self._suspects))
