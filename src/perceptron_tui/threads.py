"""Background work in a thread that never delays the exit, unless it is asked to."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Value = TypeVar("Value")


def start(work: Callable[[], Value], *, after: float = 0, daemon: bool = True) -> Future[Value]:
    """Do the work in a new thread, after so many seconds unless it is cancelled by then.

    An executor's threads would hold up the exit until work that nobody wants had finished.
    """
    future: Future[Value] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    thread = threading.Timer(after, run)
    thread.daemon = daemon
    thread.start()
    return future
