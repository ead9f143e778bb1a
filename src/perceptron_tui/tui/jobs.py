"""Slow work in a thread, which can be cancelled and reports back on the UI thread."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Generic, TypeVar

from textual.message_pump import MessagePump

from perceptron_tui import threads
from perceptron_tui.errors import Cancelled, PerceptronError, Progress

Value = TypeVar("Value")
Failed = Callable[[PerceptronError], object]


def for_the_user(error: Exception) -> PerceptronError:
    """What to say of work that failed. An error that is a fault of the program is raised again."""
    if isinstance(error, MemoryError):
        return PerceptronError("There is too little memory for that. Use less data.")
    if isinstance(error, PerceptronError):
        return error
    raise error


class Job(Generic[Value]):
    """Textual's own workers cannot be left behind on quitting; these can."""

    def __init__(
        self,
        owner: MessagePump,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Failed,
        after: float = 0,
    ) -> None:
        self.share, self.active = 0.0, True
        self._done, self._failed = done, failed
        future = threads.start(partial(work, self._progress), after=after)
        future.add_done_callback(partial(owner.call_later, self._deliver))

    def cancel(self) -> None:
        self.active = False

    def _progress(self, share: float) -> None:
        self.share = share
        if not self.active:
            raise Cancelled

    def _deliver(self, future: Future[Value]) -> None:
        if not self.active:
            return
        self.active = False
        try:
            value = future.result()
        except Exception as error:
            self._failed(for_the_user(error))
        else:
            self._done(value)
