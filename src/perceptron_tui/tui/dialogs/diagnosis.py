"""The diagnosis, a paragraph at a time as it is worked out."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.binding import Binding

from perceptron_tui.data.errors import Progress
from perceptron_tui.debugger.runner import Runner
from perceptron_tui.tui.dialogs.basic import Report
from perceptron_tui.tui.jobs import Job
from perceptron_tui.tui.widgets.lines import content

if TYPE_CHECKING:
    from perceptron_tui.analysis.diagnosis.findings import Diagnosis


class DiagnosisDialog(Report):
    BINDINGS = [Binding("x", "leave_out", show=False), Binding("d", "close", show=False)]

    def __init__(
        self,
        runner: Runner,
        mark: Callable[[list[int], list[int]], None],
        leave_out: Callable[[list[int]], None],
    ) -> None:
        """`mark` gets the conflict's rows and the suspects'."""
        super().__init__("Diagnosis", ["Working..."])
        self._runner, self._mark, self._leave_out = runner, mark, leave_out
        self._said: list[str] = []
        self._found: Diagnosis | None = None

    def on_mount(self) -> None:
        self._job = Job(self, self._work, self._done)
        self._ticker = self.set_interval(0.5, self._show)

    def on_unmount(self) -> None:
        self._job.cancel()

    def _work(self, progress: Progress) -> Diagnosis:
        from perceptron_tui.analysis.diagnosis.findings import Diagnosis
        from perceptron_tui.analysis.diagnosis.report import paragraphs

        snapshot = self._runner.latest.snapshot
        found = Diagnosis(snapshot.dataset, snapshot.rule, progress=progress)
        for paragraph in paragraphs(found, snapshot.position.update):
            self._said.append(paragraph)
            self.call_later(self._show)
        return found

    def _show(self) -> None:
        if self._found is None:
            spent = f"Working... {self._job.share:.0%} of the time allowed is used. Esc cancels."
            texts = [*self._said, spent]
        else:
            from perceptron_tui.analysis.diagnosis.report import paragraphs

            # The run may go on behind the dialog, and the count of its updates with it.
            if not (self._runner.ends_soon or self._runner.running):
                self._ticker.stop()
            texts = list(paragraphs(self._found, self._runner.latest.snapshot.position.update))
            if self._found.conflict_rows:
                texts.append("The plot and the list now mark suspects S and the conflict C.")
        self.text.update(content(self, *[part for text in texts for part in ("", text)][1:]))

    def _done(self, found: Diagnosis) -> None:
        self._found = found
        self._mark(found.conflict_rows, found.suspect_rows)
        if found.suspect_rows:
            self.show_keys("x leave the suspects out  Esc close")
        self._show()

    def action_leave_out(self) -> None:
        if self._found and self._found.suspect_rows:
            self.close_then(partial(self._leave_out, self._found.suspect_rows))
