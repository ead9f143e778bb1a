"""Actions and slow work, such as opening a file, as Textual's workers."""

import asyncio
import gc
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from textual.app import App
from textual.screen import Screen
from textual.worker import Worker

from perceptron_tui import threads
from perceptron_tui.errors import Cancelled, PerceptronError, Progress, Question
from perceptron_tui.experiment.request import Request
from perceptron_tui.tui.dialogs.basic import Dialog, Menu
from perceptron_tui.tui.terminal.typeahead import Typeahead

if TYPE_CHECKING:
    from perceptron_tui.session.runner import OpenRun

Value = TypeVar("Value")
Work = Callable[[Progress], Value]

TOO_LITTLE_MEMORY = "There is too little memory for that. Use less data."
# Progress is first shown after this long, so that a short wait does not flash a message.
_FIRST_TICK, _LATER_TICKS = 0.05, 0.3


class Speaker(Protocol):
    """Something that has a place on the screen for messages."""

    def show_error(self, message: str) -> None: ...

    def show_progress(self, message: str) -> None: ...


async def in_thread(work: Work[Value], tick: Callable[[float], object] = lambda _: None) -> Value:
    """Do the work, and call `tick` now and then with the share that is done.

    If this is cancelled, the work stops when it next reports progress. Textual's own threads are
    not used, because quitting would have to wait for them.
    """
    share = 0.0

    def progress(done: float) -> None:
        nonlocal share
        share = done
        if cancelled:
            raise Cancelled

    cancelled, wait = False, _FIRST_TICK
    result = asyncio.wrap_future(threads.start(partial(work, progress)))
    try:
        while not (await asyncio.wait([result], timeout=wait))[0]:
            tick(min(1.0, share))
            wait = _LATER_TICKS
        return result.result()
    finally:
        cancelled = result.cancel()


class Tasks:
    """Starts every worker, and is the one place that reports a failure."""

    def __init__(self, app: App[None], typeahead: Typeahead, speaker: Speaker) -> None:
        self.app, self._keys, self.speaker = app, typeahead, speaker
        self.workers: dict[str, Worker[None]] = {}
        """The latest worker of each name."""

    def start(self, name: str, task: Callable[[], Awaitable[object]]) -> Worker[None]:
        """Run a task, in place of any earlier one of the same name."""

        async def reporting() -> None:
            # From Python 3.12, Textual starts a worker at once, before its caller has finished.
            await asyncio.sleep(0)
            try:
                await task()
            except Cancelled:
                pass
            except (PerceptronError, MemoryError) as error:
                said = TOO_LITTLE_MEMORY if isinstance(error, MemoryError) else str(error)
                (self._in_front if name == "action" else self.speaker).show_error(said)

        self.workers[name] = self.app.run_worker(reporting, group=name, exclusive=True)
        return self.workers[name]

    def cancel(self, *names: str) -> None:
        for name in self.workers.keys() & names:
            self.workers.pop(name).cancel()

    def act(self, action: Callable[[], Awaitable[object]]) -> None:
        """Do what the user asked for. Later keys wait until it ends or shows a dialog."""

        async def acting() -> None:
            try:
                await action()
            finally:
                if self.workers["action"] is worker:
                    self._keys.release()

        self._keys.hold()
        worker = self.start("action", acting)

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

        def cancel() -> None:
            self._keys.forget()
            task.cancel()

        def tick(share: float) -> None:
            self._keys.hold(cancel)
            speaker.show_progress(f"{title}: {share:.0%}. Press Esc to cancel.")

        speaker, task = self._in_front, asyncio.create_task(in_thread(work, tick))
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

    @property
    def _in_front(self) -> Speaker:
        return self.app.screen if isinstance(self.app.screen, Dialog) else self.speaker

    async def open(self, request: Request, make_room: bool = False) -> "OpenRun":
        """Read a request's file, and ask the user about whatever it leaves in doubt.

        A dialog that asked for the file stays until it has opened, so that it can show an error.
        """
        if request.program or request.is_a_program:
            request = replace(request, program=await self._recording(request))
        title = f"Reading {os.path.basename(request.data.name)}"
        while True:
            try:
                opened = await self.wait_for(title, partial(_read, request, make_room))
                break
            except Question as doubt:
                choices = [(choice.text, choice.options) for choice in doubt.choices]
                menu = Menu("Choose", choices, [doubt.question], doubt.preview)
            request = request.answered(await self.ask(menu))
        while len(self.app.screen_stack) > 1:
            self.app.pop_screen()
        return opened

    async def _recording(self, request: Request) -> Any:
        """Run the request's program, if that is still to do. A bare path needs the user's word."""
        from perceptron_tui.check.program import Program, record

        if isinstance(program := request.program or request.path, Path):
            warning = f"{program.name} is a program. It can do all that you can on this computer."
            choices = [("Do not run it", False), ("Run it, and step through its training", True)]
            if not await self.ask(Menu("Run this program?", choices, [warning])):
                raise Cancelled
            program = Program(program)
        if isinstance(program, Program):
            return await self.wait_for(f"Running {program.path.name}", partial(record, program))
        return program


def _read(request: Request, make_room: bool, progress: Progress) -> "OpenRun":
    # These are imported here, so that the picker does not wait for them.
    from perceptron_tui.experiment.workspace import open_workspace
    from perceptron_tui.session.runner import open_run

    if request.is_a_program:
        request = replace(request, data=request.program.dataset(request.weights))
    workspace = open_workspace(request, progress)
    if make_room:  # Not sooner, since it would keep the screen from saying that it is busy.
        gc.collect()  # Textual's dialogs refer to themselves, and so keep the old run's arrays.
    return open_run(workspace, progress)
