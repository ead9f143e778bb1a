"""The progress of work that the user waits for."""

from collections.abc import Iterable
from typing import Any

from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.tui.dialogs.basic import Action, Dialog
from perceptron_tui.tui.jobs import Job
from perceptron_tui.tui.widgets.lines import content


class Working(Dialog):
    def __init__(self, title: str, job: Job[Any], cancelled: Action) -> None:
        super().__init__(title, "Esc cancel")
        self._job, self._cancelled = job, cancelled
        self._bar = Static()

    def body(self) -> Iterable[Widget]:
        yield self._bar

    def on_mount(self) -> None:
        self._tick()
        self.set_interval(0.2, self._tick)

    def _tick(self) -> None:
        share = min(1.0, self._job.share)
        self._bar.update(content(self, f"[{'#' * round(40 * share):40}] {share:.0%}"))

    def action_close(self) -> None:
        self._job.cancel()
        self.close_then(self._cancelled)
