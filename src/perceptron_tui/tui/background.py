"""Work that follows the run from a thread of its own: the learning curve and the comparison."""

import time
from collections.abc import Callable
from functools import partial

from textual.message_pump import MessagePump

from perceptron_tui.analysis.comparison import Comparison, compare_runs
from perceptron_tui.analysis.curve import CurvePoint, LearningCurve
from perceptron_tui.debugger.snapshot import Snapshot
from perceptron_tui.debugger.workspace import Workspace
from perceptron_tui.engine.history import History
from perceptron_tui.tui.jobs import Job

# While a run is under way the curve is redone this seldom, to leave the machine to training.
_REST_SECONDS = 1.0


class CurveFollower:
    def __init__(
        self, owner: MessagePump, history: History, workspace: Workspace, ready: Callable[[], None]
    ) -> None:
        self._owner, self._ready = owner, ready
        self._curve = LearningCurve(history, workspace.test)
        self._job: Job[list[CurvePoint]] | None = None
        self._asked: tuple[int, int] | None = None
        self._rested_at, self._was_running = 0.0, False
        self.points: list[CurvePoint] = []

    def follow(self, snapshot: Snapshot, most: int, running: bool) -> None:
        visit = snapshot.furthest.visit
        wanted = visit // len(snapshot.dataset), most
        busy = self._job is not None and self._job.active
        if running and not self._was_running:
            self._rested_at = time.monotonic() + _REST_SECONDS
        self._was_running = running
        if busy or wanted == self._asked or (running and time.monotonic() < self._rested_at):
            return
        self._asked = wanted
        self._job = Job(self._owner, partial(self._curve.points, visit, most), self._done)

    def _done(self, points: list[CurvePoint]) -> None:
        self.points, self._rested_at = points, time.monotonic() + _REST_SECONDS
        self._ready()

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()


class Comparer:
    """Runs the old and the new settings to their ends."""

    def __init__(
        self, owner: MessagePump, before: Workspace, now: Workspace, changed: Callable[[], None]
    ) -> None:
        runs = ((workspace.problem, workspace.settings.limits) for workspace in (before, now))
        self._changed = changed
        self._report: list[str] = []
        self._job = Job(owner, partial(compare_runs, next(runs), next(runs)), self._done)
        self._ticker = owner.set_interval(0.5, changed)

    @property
    def lines(self) -> list[str]:
        if self._job.active:
            return [f"Comparing with the run before: {self._job.share:.0%}. Esc cancels."]
        return self._report

    def _done(self, comparison: Comparison) -> None:
        self._report = comparison.report()
        self._ticker.stop()
        self._changed()

    def cancel(self) -> None:
        self._job.cancel()
        self._ticker.stop()
