"""What actions work on. It changes the debugger, and has the screen painted."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from inspect import isawaitable
from typing import Any

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.saved import Autosave
from perceptron_tui.explain.comparison import compare_runs
from perceptron_tui.explain.curve import Curve
from perceptron_tui.plot.views import Other
from perceptron_tui.session.debugger import Debugger
from perceptron_tui.session.frame import Frame
from perceptron_tui.session.messages import Message, message_for
from perceptron_tui.session.runner import BUSY_AFTER, Move
from perceptron_tui.session.session import Session
from perceptron_tui.tui.opening import open_request
from perceptron_tui.tui.work import TOO_LITTLE_MEMORY, Follower, Tasks, in_thread

Action = Callable[["Controller"], object]
"""What a key does. It may be a coroutine function, which can then await dialogs and slow work."""

_LONGEST_WAIT = 1.0
_LARGE = 3_000_000
"""So many cells and updates take some 40 MB."""


class Controller:
    debugger: Debugger
    paint: Callable[[Frame, Message], None]
    painted: Callable[[], Awaitable[object]]
    """Waits until a page that is new on the screen can take keys."""

    def __init__(self, tasks: Tasks, autosave: Autosave, debugger: Debugger) -> None:
        self.app, self.tasks, self.autosave = tasks.app, tasks, autosave
        self.ask, self.wait_for = tasks.ask, tasks.wait_for
        self.exported_edits: tuple[Edit, ...] = ()
        self.returned_edits: tuple[Edit, ...] | None = None
        """Those made to a caller's arrays, once these have been opened."""
        self.last_trace = ""
        self.progress = ""
        """What the user is waiting for, if anything."""
        self.curve: Follower[Curve] = Follower(tasks, self.refresh)
        self._news: Message | None = None
        self._motion_painted: object = None
        self._begin(debugger)
        self._introduce()

    def act(self, action: Action) -> None:
        async def acting() -> None:
            await self._catch_up()
            if isawaitable(result := action(self)):
                await result
            await self.painted()

        self.tasks.act(acting)

    async def _catch_up(self) -> None:
        """A key typed straight after a move is meant for where that move ends."""
        give_up = time.monotonic() + _LONGEST_WAIT
        while self.debugger.runner.ends_soon and time.monotonic() < give_up:
            await asyncio.sleep(0.002)
        self._moved()

    def refresh(self) -> None:
        """Save and paint the state as it now is."""
        self._motion_painted, frame = self._motion, self.debugger.frame
        if request := self.debugger.to_save():
            self.autosave.note(request)
        if frame.snapshot.curve:
            self.curve.set(frame.snapshot.curve)
        self.paint(frame, self.message(frame))

    def message(self, frame: Frame) -> Message:
        return Message(self.progress) if self.progress else self._news or message_for(frame)

    def with_curve(self, frame: Frame) -> Frame:
        """The frame with the latest learning curve. A long run's is worked out meanwhile."""
        if not frame.snapshot.curve:
            work = partial(self.debugger.session.curve.up_to, *frame.snapshot.furthest)
            self.curve.follow(frame.snapshot.furthest, work, frame.running)
        return replace(frame, curve=self.curve.value)

    def _moved(self) -> None:
        if self.app.is_running and self._motion != self._motion_painted:
            self.refresh()

    @property
    def _motion(self) -> object:
        return self.debugger.runner.looks_busy, self.debugger.snapshot

    def show(self, **changes: Any) -> None:
        """Change what is selected or shown."""
        if changes.get("page", self.debugger.shown.page) != self.debugger.shown.page:
            self.forget_news()
        self.debugger.shown = self.debugger.shown.changed(**changes)
        self.refresh()

    def select(self, place: int, **changes: Any) -> None:
        rows, index = self.debugger.snapshot.at(place)
        self.show(selected=index, held_out=rows.held_out, **changes)

    def say(self, text: str, is_error: bool = False) -> None:
        """Show a message until the next move."""
        self.forget_news()
        self._news = Message(text, "error" if is_error else "plain")
        self.refresh()

    def forget_news(self) -> None:
        self._news = None
        self.app.workers.cancel_group(self.app, "comparison")

    def move(self, move: Move, endless: bool = False) -> None:
        self.debugger.runner.move(move, endless)
        if self._news:
            self.forget_news()
        # Not one of Textual's timers, which would wait behind a key that waits for this move.
        asyncio.get_running_loop().call_later(BUSY_AFTER + 0.001, self._moved)

    def pause(self) -> None:
        self.debugger.runner.pause()
        self._moved()

    def go_to(self, update: int) -> None:
        self.move(lambda session: session.go_to(update))

    def open_soon(self, request: Request, compare: bool = False) -> None:
        """For dialogs that stay open until their request has opened."""
        self.act(lambda _: self.open(request, compare))

    async def vary(self, message: str = "", **changes: Any) -> None:
        """Open the same file with these changes to the request, and compare the two runs."""
        notices = (message,) if message else ()
        await self.open(self.debugger.again(notices=notices, **changes), compare=True)

    async def open(
        self, request: Request, compare: bool = False, run: bool = False, **shown: Any
    ) -> None:
        """With `compare` it is a variation of the run shown. If it fails, that run stays.

        With `run` it goes to its end, which says more than a comparison would.
        """
        size = self.debugger.dataset.features.size + self.debugger.session.history.updates
        debugger = await open_request(self.tasks, request, make_room=size > _LARGE)
        before, curve = self.debugger if compare else None, self.curve.value
        self.close()
        self._begin(debugger, before, curve, **shown)
        news = debugger.workspace.request.notices
        if debugger.followed:
            self._news = Message(" ".join(news)) if news else None
        elif run or debugger.shown.pen:
            if len(debugger.dataset):
                debugger.runner.move(Session.run, endless=True)
        elif debugger.shown.page in ("Audit", "Diagnosis"):
            self._news = Message(" ".join(news))
        elif before and len(before.dataset) and len(debugger.dataset):
            self._news = Message(said := " ".join([*news, *debugger.workspace.notices]))
            self.tasks.start("comparison", partial(self._compare, before, said))
        else:
            self._introduce()
        self.refresh()

    def _begin(
        self,
        debugger: Debugger,
        before: Debugger | None = None,
        curve: Curve | None = None,
        **shown: Any,
    ) -> None:
        self.debugger, request, later = debugger, debugger.workspace.request, self.app.call_later
        debugger.runner.start(partial(later, self._moved), partial(later, self._failed, debugger))
        debugger.begin(before, curve, **shown)
        if isinstance(request.data, Dataset):
            self.returned_edits = self.exported_edits = request.edits

    def _introduce(self) -> None:
        """Say how the file was read, in one line if nothing unusual happened."""
        workspace = self.debugger.workspace
        if not (self.debugger.shown.pen or self.debugger.followed):
            news = workspace.request.notices
            notes = len(workspace.all_notices) - len(news)
            more = f" Press i for {'a note' if notes == 1 else f'{notes} notes'} on the data."
            self._news = Message(" ".join([*news, workspace.summary]) + (more if notes else ""))

    async def _compare(self, before: Debugger, news: str) -> None:
        def tick(share: float) -> None:
            self._news = Message(f"{news} Comparing with the previous run: {share:.0%}.".lstrip())
            self.refresh()

        runs = [
            (each.session.problem, each.workspace.settings.limits)
            for each in (before, self.debugger)
        ]
        comparison = await in_thread(partial(compare_runs, runs[0], runs[1]), tick)
        difference, *endings = comparison.report()
        sentences = [news, *endings[::-1], difference] if news else [difference, *endings[::-1]]
        self._news = Message(" ".join(sentences))
        # A run that was changed at its start leaves the line that it would have ended on.
        other_run = self.debugger.shown.other_run
        if other_run and other_run.line is None:
            other_run = other_run._replace(line=Other(before.dataset, comparison.line_before))
        self.show(other_run=other_run)

    def _failed(self, debugger: Debugger, error: Exception) -> None:
        """A move that broke off may have left the run half changed, so it is opened again."""
        if not isinstance(error, PerceptronError | MemoryError):
            raise error
        if debugger is self.debugger:
            cause = TOO_LITTLE_MEMORY if isinstance(error, MemoryError) else error
            debugger.runner.pause()
            self.open_soon(debugger.again(notices=(f"{cause} The run is back at update 0.",)))

    def close(self) -> None:
        """Stop all that works on the open run."""
        self.forget_news()
        self.curve.set(None)
        self.debugger.runner.close()
