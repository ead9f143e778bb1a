"""What actions work on: the open run, and the state of the view. It has the screen painted."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from inspect import isawaitable
from typing import Any, Literal, cast

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.experiment.request import Position, Request
from perceptron_tui.experiment.saved import Autosave
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.comparison import compare_runs
from perceptron_tui.explain.leaks import leak_facts
from perceptron_tui.plot.views import Other, View, views_of
from perceptron_tui.session.frame import Frame, carried_over
from perceptron_tui.session.listing import Cell
from perceptron_tui.session.messages import Message, message_for
from perceptron_tui.session.runner import SLOW, Move, OpenRun
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.session.view_state import ViewState
from perceptron_tui.tui.work import TOO_LITTLE_MEMORY, Tasks, Value, Work, in_thread

Action = Callable[["Controller"], object]
"""What a key does. It may be a coroutine function, which can then await dialogs and slow work."""

_LONGEST_WAIT = 1.0
# Slow work waits for the frame that asked for it to be painted. During a run it waits longer, to
# leave the machine to training.
_PAINT_SECONDS, _REST_SECONDS = 0.04, 1.0
_LARGE = 3_000_000
"""So many cells and updates take some 40 MB."""


class Controller:
    shown: ViewState
    paint: Callable[[Frame], None]
    painted: Callable[[], Awaitable[object]]
    """Waits until a page that is new on the screen can take keys."""

    def __init__(self, tasks: Tasks, autosave: Autosave, opened: OpenRun) -> None:
        self.app, self.tasks, self.autosave = tasks.app, tasks, autosave
        self.ask, self.wait_for = tasks.ask, tasks.wait_for
        self.exported_edits: tuple[Edit, ...] = ()
        self.returned_edits: tuple[Edit, ...] | None = None
        """The edits made to a caller's arrays, once these have been opened."""
        self.last_trace = self._progress = ""
        self.explanation = ""
        """What the ! key changed. Like the news, it is shown until the next move."""
        self._news: Message | None = None
        self._motion_painted: object = None
        self._begin(opened)

    @property
    def snapshot(self) -> Snapshot:
        return self.runner.snapshot

    @property
    def frame(self) -> Frame:
        running, points = self.runner.running, len(self.session.breakpoints)
        return Frame(
            self.workspace, self.views, self.followed, self.snapshot, self.shown, running, points
        )

    def chosen_index(self) -> int:
        if (index := self.frame.chosen_index) is None:
            raise PerceptronError("Select a row first. Press a to list them all.")
        return index

    def act(self, action: Action) -> None:
        async def acting() -> None:
            # A key typed straight after a move is meant for where that move ends.
            give_up = time.monotonic() + _LONGEST_WAIT
            while self.runner.ends_soon and time.monotonic() < give_up:
                await asyncio.sleep(0.002)
            self._moved()
            if isawaitable(result := action(self)):
                await result
            await self.painted()

        self.tasks.act(acting)

    def refresh(self) -> None:
        """Save and paint the state as it now is."""
        is_moving, frame = bool(self.runner.queue), self.frame
        self._motion_painted, position = (frame.running, frame.snapshot), frame.snapshot.position
        # Resuming must never run a program, nor forget a saved position on the way back to it.
        if not (self.followed or (is_moving and position < self.workspace.request.position)):
            self.autosave.note(self.again(position=position))
        if frame.snapshot.curve:  # The run is short enough for its curve to be made at once.
            self.tasks.cancel("curve")
            self._slow["curve"] = None, frame.snapshot.curve
        self.paint(frame)

    def _moved(self) -> None:
        if self.app.is_running and (self.runner.running, self.snapshot) != self._motion_painted:
            self.refresh()

    def follow(self, name: str, key: object, work: Work[Value]) -> Value | None:
        """The latest value of some slow work. If it is not for this key, the work is done again."""

        async def update() -> None:
            await asyncio.sleep(_REST_SECONDS if running else _PAINT_SECONDS)
            self._slow[name] = key, await in_thread(work)
            self.refresh()

        asked, value = self._slow.get(name, (None, None))
        running, worker = self.runner.running, self.tasks.workers.get(name)
        if key != asked and not (running and worker and not worker.is_finished):
            self._slow[name] = key, value
            self.tasks.start(name, update)
        return cast("Value | None", value)

    def message(self, frame: Frame) -> Message:
        if news := Message(self._progress) if self._progress else self._news:
            return news
        message, data, test = message_for(frame), self.dataset, self.workspace.test
        at_the_end = frame.snapshot.stop and not (frame.running or frame.followed)
        if test and at_the_end and frame.shown.page in ("Training", "Results"):
            leaks = self.follow("leaks", True, lambda _: leak_facts(data, test)) or []
            return message._replace(text=" ".join([*leaks, message.text]))
        return message

    def show(self, **changes: Any) -> None:
        """Change what is selected or shown."""
        if changes.get("page", self.shown.page) != self.shown.page:
            self.forget_news()
        self.shown = self.shown.changed(**changes)
        self.refresh()

    def say(self, text: str, tone: Literal["plain", "error"] = "plain") -> None:
        """Show a message until the next move."""
        self.forget_news()
        self._news = Message(text, tone)
        self.refresh()

    def show_error(self, message: str) -> None:
        self.say(message, "error")

    def show_progress(self, message: str) -> None:
        if message != self._progress:
            self._progress = message
            self.refresh()

    def forget_news(self) -> None:
        self._news, self.explanation = None, ""
        self.tasks.cancel("comparison")

    def move(self, move: Move, endless: bool = False) -> None:
        self.runner.move(move, endless)
        self.forget_news()
        # Not one of Textual's timers, which would wait behind a key that waits for this move.
        asyncio.get_running_loop().call_later(SLOW + 0.001, self._moved)

    def pause(self) -> None:
        self.runner.pause()
        self._moved()

    def go_to(self, update: int) -> None:
        self.move(lambda session: session.go_to(update))

    def pick_up_the_pen(self) -> None:
        """The plot holds still from here on, or each new point would move it."""
        if self.dataset.columns.count != 2:
            raise PerceptronError("Drawing needs two features. Press L to choose them.")
        view = next(view for view in self.shown.views if view.kind == "plane")
        box = view.box or self.views.box(view.pair)
        pen = round((box.left + box.right) / 2, 6), round((box.bottom + box.top) / 2, 6)
        views = replace(view, box=box), View("distance")
        self.shown = self.shown.changed(page="Training", pane="Plot", views=views)
        self.put_the_pen(pen, self.shown.selected)

    def put_the_pen(self, point: tuple[float, float], index: int | None) -> None:
        """On a training row, the pen takes that row's own coordinates."""
        if index is not None and index < len(self.dataset):
            row, (across, up) = self.dataset.columns.row(index), self.shown.views[0].pair
            point = float(row[across]), float(row[up or 0])
        else:
            index = None
        self.shown = self.shown.changed(pen=point, selected=index)

    def again(self, **changes: Any) -> Request:
        """A request for the same file from update 0, with some changes."""
        afresh = replace(self.workspace.request, position=Position(), notices=())
        return replace(afresh, breakpoints=self.session.breakpoints, **changes)

    def open_soon(self, request: Request, compare: bool = False) -> None:
        """Open a request for a dialog, which stays until it has opened."""
        self.act(lambda _: self.open(request, compare))

    async def open(self, request: Request, compare: bool = False, **shown: Any) -> None:
        """With `compare` it is a variation of the run shown. If it fails, that run stays."""
        size = self.dataset.features.size + self.session.history.updates
        opened = await self.tasks.open(request, make_room=size > _LARGE)
        before = replace(self.frame, curve=self._slow.get("curve", (None, None))[1])
        if compare:
            opened.runner.speed = self.runner.speed
            shown = carried_over(before, opened.workspace).changed(**shown)._asdict()
        self.close()
        self._begin(opened, before.workspace if compare else None, **shown)
        self.refresh()

    def _begin(self, opened: OpenRun, before: Workspace | None = None, **shown: Any) -> None:
        self.workspace, self.runner, self.views, self.followed = opened
        self.session, self.dataset = self.runner.session, self.workspace.dataset
        self._slow: dict[str, tuple[object, Any]] = {}
        """For each kind of slow work, the key last asked for and the value last found."""
        request, later = self.workspace.request, self.app.call_later
        self.runner.start(partial(later, self._moved), partial(later, self._failed, self.session))
        if isinstance(request.data, Dataset):
            self.returned_edits = self.exported_edits = request.edits
        # A fitted model opens on its mistakes.
        page = "Program" if self.followed else "Samples" if request.model_settings else "Training"
        shown["pointed"] = Cell(is_test=bool(self.workspace.test))  # Test rows say the most.
        self.shown = ViewState(views_of(self.dataset), page)._replace(**shown)
        if self.followed:
            self.shown = self.shown.beside_the_correct_run(self.followed.check)
        if not (len(self.dataset) or self.shown.pen):
            self.pick_up_the_pen()
        update, visit = request.position
        if update or visit:
            self.runner.move(lambda at: at.go_to_visit(visit) if visit else at.go_to(update))
        self._introduce(before)

    def _introduce(self, before: Workspace | None) -> None:
        """Say how the new run differs from the one before, or else how its file was read."""
        workspace, news = self.workspace, self.workspace.request.notices
        if self.followed or self.shown.page in ("Audit", "Diagnosis"):
            self._news = Message(" ".join(news)) if news else None
        elif self.shown.pen:
            if len(self.dataset):  # The end of the run says more than a comparison would.
                self.move(Session.run, endless=True)
        elif before and len(before.dataset):
            self._news = Message(" ".join([*news, *workspace.notices]))
            self.tasks.start("comparison", partial(self._compare, before, self._news.text))
        else:
            notes = len(workspace.all_notices) - len(news)
            more = f" Press i for {'a note' if notes == 1 else f'{notes} notes'} on the data."
            self._news = Message(" ".join([*news, workspace.summary]) + (more if notes else ""))

    async def _compare(self, before: Workspace, news: str) -> None:
        def tick(share: float) -> None:
            self._news = Message(f"{news} Comparing with the previous run: {share:.0%}.".lstrip())
            self.refresh()

        old, new = ((each.problem, each.settings.limits) for each in (before, self.workspace))
        comparison = await in_thread(partial(compare_runs, old, new), tick)
        difference, *endings = comparison.report()
        sentences = [news, *endings[::-1], difference] if news else [difference, *endings[::-1]]
        self._news = Message(" ".join(sentences))
        # A run that was changed at its start leaves the boundary that it would have ended on.
        if (other_run := self.shown.other_run) and other_run.previous is None:
            other_run = other_run._replace(previous=Other(before.dataset, comparison.model_before))
        self.show(other_run=other_run)

    def _failed(self, session: Session, error: Exception) -> None:
        """A move that broke off may have left the run half changed, so it is opened again."""
        if not isinstance(error, PerceptronError | MemoryError):
            raise error
        if session is self.session:
            cause = TOO_LITTLE_MEMORY if isinstance(error, MemoryError) else error
            self.runner.pause()
            self.open_soon(self.again(notices=(f"{cause} The run is back at update 0.",)))

    def close(self) -> None:
        """Stop all work on the open run."""
        self.forget_news()
        self.tasks.cancel("diagnosis", *self._slow)
        self.runner.close()
