"""Slow work in a thread, which can be cancelled and reports back on the UI thread."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.message_pump import MessagePump

from perceptron_tui.data.errors import Cancelled, PerceptronError, Progress

Value = TypeVar("Value")


def reraise(error: Exception) -> None:
    raise error


class Job(Generic[Value]):
    """Textual's own workers cannot be left behind on quitting; a daemon thread can."""

    def __init__(
        self,
        owner: MessagePump,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[PerceptronError], object] = reraise,
    ) -> None:
        self.share = 0.0
        self.active = True
        self._owner = owner
        threading.Thread(target=self._run, args=(work, done, failed), daemon=True).start()

    def cancel(self) -> None:
        self.active = False

    def _progress(self, share: float) -> None:
        self.share = share
        if not self.active:
            raise Cancelled

    def _run(
        self,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[PerceptronError], object],
    ) -> None:
        try:
            value = work(self._progress)
        except Cancelled:
            pass
        except PerceptronError as error:
            self._owner.call_later(self._deliver, failed, error)
        except MemoryError:
            lack = PerceptronError("This machine has too little memory for that. Use less data.")
            self._owner.call_later(self._deliver, failed, lack)
        except Exception as error:
            self._owner.call_later(self._deliver, reraise, error)
        else:
            self._owner.call_later(self._deliver, done, value)

    def _deliver(self, receiver: Callable[[object], object], value: object) -> None:
        if self.active:
            self.active = False
            receiver(value)
