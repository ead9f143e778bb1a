"""Work that the user waits for, with progress and a way to cancel it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.data.errors import PerceptronError, Progress
from perceptron_tui.tui.dialogs.basic import Action, Dialog
from perceptron_tui.tui.jobs import Job
from perceptron_tui.tui.widgets.lines import content

if TYPE_CHECKING:
    from perceptron_tui.tui.app import PerceptronApp

Value = TypeVar("Value")

_PROGRESS_AFTER = 0.5


def wait_for(
    app: PerceptronApp,
    title: str,
    work: Callable[[Progress], Value],
    done: Callable[[Value], object],
    failed: Callable[[PerceptronError], object] | None = None,
    cancelled: Action = lambda: None,
) -> None:
    """Keys are held back until the work is done or shows its progress."""

    def finish(receiver: Callable[[Any], object], value: object) -> None:
        timer.stop()
        while dialog in app.screen_stack:
            app.pop_screen()
        receiver(value)
        app.typeahead.flowing.set()

    def show_progress() -> None:
        if job.active:
            app.push_screen(dialog)
            app.typeahead.flowing.set()

    app.typeahead.flowing.clear()
    job = Job(app, work, partial(finish, done), partial(finish, failed or app.main.complain))
    dialog = Working(title, job, cancelled)
    timer = app.set_timer(_PROGRESS_AFTER, show_progress)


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
