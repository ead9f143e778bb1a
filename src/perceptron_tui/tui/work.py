"""Actions and slow work, as Textual's workers."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Generic, Protocol, TypeVar, cast

from textual.app import App
from textual.screen import Screen
from textual.worker import Worker

from perceptron_tui import threads
from perceptron_tui.errors import Cancelled, PerceptronError, Progress
from perceptron_tui.tui.terminal.typeahead import Typeahead

Value = TypeVar("Value")
Work = Callable[[Progress], Value]

TOO_LITTLE_MEMORY = "There is too little memory for that. Use less data."
# Progress is first shown after this long, so that a short wait does not flash a message.
_FIRST_TICK, _LATER_TICKS = 0.05, 0.3
# While a run is under way, a follower works this seldom, to leave the machine to training.
_REST_SECONDS = 1.0
# A follower starts this much later, so that the frame that asked for it is painted first.
_PAINT_SECONDS = 0.04


class Speaker(Protocol):
    """A screen or a dialog that has a place for messages."""

    def show_error(self, message: str) -> None: ...

    def show_progress(self, message: str) -> None: ...


async def in_thread(work: Work[Value], tick: Callable[[float], object] = lambda _: None) -> Value:
    """Do the work, and call `tick` now and then with the share that is done.

    If this is cancelled, the work stops when it next reports progress. Textual's own threads are
    not used, because quitting would have to wait for them.
    """
    share, wanted = 0.0, True

    def progress(done: float) -> None:
        nonlocal share
        share = done
        if not wanted:
            raise Cancelled

    result, wait = asyncio.wrap_future(threads.start(partial(work, progress))), _FIRST_TICK
    try:
        while not (await asyncio.wait([result], timeout=wait))[0]:
            tick(min(1.0, share))
            wait = _LATER_TICKS
        return result.result()
    finally:
        wanted = False
        result.cancel()


class Tasks:
    """Starts every worker, and is the one place that reports a failure."""

    def __init__(self, app: App[None], typeahead: Typeahead) -> None:
        self.app, self._keys = app, typeahead
        self._action: Worker[None] | None = None

    def start(self, group: str, task: Callable[[], Awaitable[object]]) -> Worker[None]:
        """Run a task, in place of any earlier one of its group."""

        async def reporting() -> None:
            # From Python 3.12, Textual starts a worker at once, before its caller has finished.
            await asyncio.sleep(0)
            try:
                await task()
            except Cancelled:
                pass
            except (PerceptronError, MemoryError) as error:
                said = TOO_LITTLE_MEMORY if isinstance(error, MemoryError) else str(error)
                self._speaker(in_front=group == "action").show_error(said)

        return self.app.run_worker(reporting, group=group, exclusive=True)

    def act(self, action: Callable[[], Awaitable[object]]) -> None:
        """Do what the user asked for. Later keys wait until it ends or shows a dialog."""

        async def acting() -> None:
            try:
                await action()
            finally:
                if self._action is worker:
                    self._keys.release()

        self._keys.hold()
        worker = self._action = self.start("action", acting)

    async def ask(self, dialog: Screen[Value | None]) -> Value:
        """Show a dialog and return its answer. If the user closes it, the action ends."""
        closed = self.app.push_screen(dialog, wait_for_dismiss=True)
        self._keys.release()
        answer = await asyncio.shield(closed)
        self._keys.hold()
        if answer is None:
            raise Cancelled
        return answer

    async def wait_for(self, title: str, work: Work[Value]) -> Value:
        """Do slow work that the user waits for. If they press Esc, the action ends."""
        speaker = self._speaker(in_front=True)

        def cancel() -> None:
            self._keys.forget()
            task.cancel()

        def tick(share: float) -> None:
            self._keys.hold(cancel)
            speaker.show_progress(f"{title}: {share:.0%}. Press Esc to cancel.")

        task = asyncio.ensure_future(in_thread(work, tick))
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            self._keys.hold()
            if self.app.is_running:
                speaker.show_progress("")
        if task.cancelled():
            raise Cancelled
        return task.result()

    def _speaker(self, in_front: bool) -> Speaker:
        screens: list[Any] = self.app.screen_stack
        can_speak = in_front and hasattr(screens[-1], "show_error")
        return cast(Speaker, screens[-1 if can_speak else 0])


class Follower(Generic[Value]):
    """Keeps one slow value up to date as the run moves, such as the learning curve."""

    def __init__(self, tasks: Tasks, ready: Callable[[], None]) -> None:
        self._tasks, self._ready = tasks, ready
        self._worker: Worker[None] | None = None
        self._asked: object = None
        self._rested_at, self._was_running = 0.0, False
        self.value: Value | None = None

    def follow(self, key: object, work: Work[Value], running: bool) -> None:
        """Do the work, unless it has been done for this key."""
        if running and not self._was_running:
            self._rested_at = time.monotonic() + _REST_SECONDS
        self._was_running, busy = running, self._worker and not self._worker.is_finished
        if key != self._asked and not (running and (busy or time.monotonic() < self._rested_at)):
            self._asked = key
            self._worker = self._tasks.start(str(id(self)), partial(self._update, work))

    async def _update(self, work: Work[Value]) -> None:
        await asyncio.sleep(_PAINT_SECONDS)
        try:
            self.value = await in_thread(work)
        except Exception:
            self.value = None  # The old value would be out of date.
            raise
        self._rested_at = time.monotonic() + _REST_SECONDS
        self._ready()

    def set(self, value: Value | None) -> None:
        """Stop any work, and hold this value."""
        self._asked, self.value = None, value
        if self._worker:
            self._worker.cancel()
