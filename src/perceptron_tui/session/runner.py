"""Moves a session in a thread of its own, and hands out snapshots at a pace a screen can take."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from perceptron_tui import threads
from perceptron_tui.errors import Progress
from perceptron_tui.experiment.advice import advice
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.cutoff import chosen_cutoff
from perceptron_tui.plot.framing import preview
from perceptron_tui.plot.views import Views
from perceptron_tui.session.following import Followed, follow, recorded_history
from perceptron_tui.session.session import Motion, Session
from perceptron_tui.session.snapshot import Snapshot, Window

Move = Callable[[Session], Motion]

SLOW = 0.06
"""A move that takes this many seconds is shown as running."""
_FULL_SPEED_FRAME, _WATCHING_FRAME = 0.2, 0.05
# At full speed, training gets this many times as long as a snapshot takes, because a frame costs
# several times that again to draw.
_TRAINING_SHARE = 30
_FRAMED_MODELS = 200


@dataclass
class _Queued:
    move: Move
    endless: bool
    queued_at: float
    paused: bool = False

    @property
    def is_slow(self) -> bool:
        return time.monotonic() - self.queued_at >= SLOW


class Runner:
    """Its methods return at once. `snapshot` is the latest that its thread has made."""

    def __init__(self, session: Session) -> None:
        self.session, self.window, began = session, Window(), time.monotonic()
        self.snapshot = Snapshot(session)
        taken = time.monotonic() - began
        self._interval = min(1.0, max(_FULL_SPEED_FRAME, _TRAINING_SHARE * taken))
        self._due = self._gives_way_at = 0.0
        self.speed = 5
        """Updates a second, at watching speed."""
        self.queue: tuple[_Queued, ...] = ()
        """The moves that are still to be made. The first is under way."""
        self._changed, self._closed = threading.Condition(), False

    def start(self, publish: Callable[[], object], fail: Callable[[Exception], object]) -> None:
        """The thread calls `publish` when there is a new snapshot, or `fail` with its error."""
        self._publish, self._fail = publish, fail
        threads.start(self._work)

    @property
    def running(self) -> bool:
        """Whether there is anything to pause."""
        return any((each.endless or each.is_slow) and not each.paused for each in self.queue)

    @property
    def ends_soon(self) -> bool:
        """Whether moves are under way, and the last has not turned out to be a long run."""
        return any(not (last.paused or (last.endless and last.is_slow)) for last in self.queue[-1:])

    def move(self, move: Move = lambda session: iter(()), endless: bool = False) -> None:
        """Queue a move, or by default just a new snapshot. An endless move yields to the next."""
        with self._changed:
            self.queue += (_Queued(move, endless, time.monotonic()),)
            self._changed.notify()

    def pause(self) -> None:
        with self._changed:
            for each in self.queue:
                each.paused |= each.endless or self.queue[0].is_slow
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def at_watching_speed(self, session: Session) -> Motion:
        while True:
            began, start = time.monotonic(), session.position
            interval = max(1 / self.speed, _WATCHING_FRAME)
            yield from session.run(round(self.speed * interval))
            if session.stop or session.fired or session.position == start:
                return
            self._show_progress()
            with self._changed:
                self._changed.wait_for(self._must_stop, began + interval - time.monotonic())
            self._due = time.monotonic() + self._interval
            yield

    def _must_stop(self) -> bool:
        first, *later = self.queue
        gives_way = first.endless and bool(later) and time.monotonic() >= self._gives_way_at
        return self._closed or first.paused or gives_way

    def _work(self) -> None:
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self.queue or self._closed)
                if self._closed:
                    return
                self.snapshot = self._carry_out(self.queue[0])
                with self._changed:
                    self.queue = self.queue[1:]
                self._publish()
        except Exception as error:
            self._fail(error)

    def _carry_out(self, queued: _Queued) -> Snapshot:
        session, first, began = self.session, self.snapshot, time.monotonic()
        self._due, self._gives_way_at = began + self._interval, began + SLOW
        for _ in () if queued.paused else queued.move(session):
            if self._must_stop():
                if (seen := self.snapshot) is first and not queued.paused:
                    break
                # Stop on the frame that the user was looking at, which also takes no more work.
                session.position, session.fired = seen.position, seen.fired
                session.furthest, session.last_hit = seen.furthest, seen.last_hit
                return seen
            if time.monotonic() >= self._due:
                self._show_progress()
        return Snapshot(session, self.window)

    def _show_progress(self) -> None:
        snapshot = Snapshot(self.session, self.window)
        with self._changed:
            if not self.queue[0].paused:
                self.snapshot = snapshot
        self._publish()
        self._due, self._gives_way_at = time.monotonic() + self._interval, 0.0


class OpenRun(NamedTuple):
    workspace: Workspace
    runner: Runner
    views: Views
    followed: Followed | None


def open_run(workspace: Workspace, progress: Progress) -> OpenRun:
    """Get a run ready at update 0. This is slow on large data."""
    settings, test = workspace.settings, workspace.test
    followed = follow(workspace, progress) if workspace.request.program else None
    if followed:
        problem = followed.problem
        session = Session(problem, settings.limits, test, recorded_history(problem))
        models = [problem.classifier(counts) for counts in problem.counts[:_FRAMED_MODELS]]
    else:
        session = Session(workspace.problem, settings.limits, test)
        session.advise = partial(advice, workspace)
        models, session.foreseen = preview(workspace.problem, settings.limits)
    session.breakpoints = workspace.request.breakpoints
    session.cutoff_for = lambda model: chosen_cutoff(settings, model, workspace.dataset)
    return OpenRun(workspace, Runner(session), Views(workspace.dataset, models, test), followed)
