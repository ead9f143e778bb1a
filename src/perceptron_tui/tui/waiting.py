"""Work that the user waits for."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual.app import App

from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.tui.dialogs.basic import Action
from perceptron_tui.tui.dialogs.working import Working
from perceptron_tui.tui.jobs import Job
from perceptron_tui.tui.terminal.typeahead import Typeahead

Value = TypeVar("Value")

# A box that flashed up for every short wait would tire the eye, so a line of text comes first.
_WORDS_AFTER, _PROGRESS_AFTER = 0.05, 0.5


class Waiter:
    def __init__(self, app: App[None], typeahead: Typeahead) -> None:
        self.app, self._typeahead = app, typeahead
        self.announce: Callable[[str], None] = lambda _: None
        """It is given what to say of the wait, and then an empty text."""
        self._job: Job[Any] | None = None

    def wait_for(
        self,
        title: str,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[PerceptronError], object],
        cancelled: Action = lambda: None,
    ) -> None:
        """Keys wait until the work is done, but for those that cancel it."""
        if self._job:
            return  # A double click has asked twice.
        app, keys = self.app, self._typeahead

        def finish(receiver: Callable[..., object], *value: Any) -> None:
            for timer in timers:
                timer.stop()
            self._job = None
            self.announce("")
            while dialog in app.screen_stack:
                app.pop_screen()
            keys.release()
            receiver(*value)

        def cancel() -> None:
            job.cancel()
            keys.forget()
            finish(cancelled)

        def show_words() -> None:
            if job.active:
                self.announce(f"{title}... Esc cancels.")
                keys.hold(cancel)

        def show_progress() -> None:
            if job.active:
                app.push_screen(dialog)

        keys.hold()
        job = self._job = Job(app, work, partial(finish, done), partial(finish, failed))
        dialog = Working(title, job)
        timers = (
            app.set_timer(_WORDS_AFTER, show_words),
            app.set_timer(_PROGRESS_AFTER, show_progress),
        )
