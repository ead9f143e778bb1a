"""Slow work that follows the run: curves, stories, the diagnosis and the comparison."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from textual.message_pump import MessagePump

from perceptron_tui.errors import PerceptronError, Progress
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.comparison import Comparison, compare_runs
from perceptron_tui.tui.jobs import Failed, Job

if TYPE_CHECKING:
    from perceptron_tui.diagnosis.findings import Diagnosis

Value = TypeVar("Value")

# While a run is under way, work is redone this seldom, to leave the machine to training.
_REST_SECONDS = 1.0
# Work starts this much later, so that the frame that asked for it is painted first.
_PAINT_SECONDS = 0.04


class Follower(Generic[Value]):
    """Keeps one value up to date."""

    def __init__(self, owner: MessagePump, ready: Callable[[], None], failed: Failed) -> None:
        self._owner, self._ready, self._on_failed = owner, ready, failed
        self._job: Job[Value] | None = None
        self._asked: object = None
        self._rested_at, self._was_running = 0.0, False
        self.value: Value | None = None

    def follow(self, key: object, work: Callable[[Progress], Value], running: bool) -> None:
        """Do the work, unless it has been done for this key."""
        if running and not self._was_running:
            self._rested_at = time.monotonic() + _REST_SECONDS
        self._was_running, busy = running, self._job is not None and self._job.active
        if key != self._asked and not (running and (busy or time.monotonic() < self._rested_at)):
            self.cancel()
            self._asked = key
            self._job = Job(self._owner, work, self._done, self._failed, after=_PAINT_SECONDS)

    def _done(self, value: Value) -> None:
        self.value, self._rested_at = value, time.monotonic() + _REST_SECONDS
        self._ready()

    def _failed(self, error: PerceptronError) -> None:
        """The old value would be out of date. The work is not tried again for the same key."""
        self.value, self._rested_at = None, time.monotonic() + _REST_SECONDS
        self._on_failed(error)

    def cancel(self) -> None:
        self._asked = None
        if self._job:
            self._job.cancel()


class Watched(Generic[Value]):
    """Work whose progress is on the screen."""

    def __init__(
        self,
        owner: MessagePump,
        work: Callable[[Progress], Value],
        tick: Callable[[], None],
        done: Callable[[Value], None],
        failed: Failed,
    ) -> None:
        self.value: Value | None = None
        self._on_done, self._on_failed = done, failed
        self._job = Job(owner, work, self._done, self._failed)
        self._ticker = owner.set_interval(0.3, tick)

    def _done(self, value: Value) -> None:
        self.value = value
        self._ticker.stop()
        self._on_done(value)

    def _failed(self, error: PerceptronError) -> None:
        self._ticker.stop()
        self._on_failed(error)

    def cancel(self) -> None:
        self._job.cancel()
        self._ticker.stop()


class Comparer(Watched[Comparison]):
    """Runs the old and the new settings to their ends."""

    def __init__(
        self,
        owner: MessagePump,
        workspaces: tuple[Workspace, Workspace],
        tick: Callable[[], None],
        done: Callable[[Comparison], None],
        failed: Failed,
    ) -> None:
        before, now = ((each.problem, each.settings.limits) for each in workspaces)
        super().__init__(owner, partial(compare_runs, before, now), tick, done, failed)

    @property
    def lines(self) -> list[str]:
        if self.value is None:
            return [f"Comparing with the run before: {self._job.share:.0%}. Esc cancels."]
        return self.value.report()


class Diagnoser(Watched["Diagnosis"]):
    """The diagnosis, a paragraph at a time as it is worked out."""

    def __init__(
        self,
        owner: MessagePump,
        workspace: Workspace,
        tick: Callable[[], None],
        done: Callable[["Diagnosis"], None],
        failed: Failed,
    ) -> None:
        self._workspace = workspace
        self._said: list[str] = []
        self._said_at: int | None = None
        super().__init__(owner, self._work, tick, done, failed)

    def _work(self, progress: Progress) -> "Diagnosis":
        from perceptron_tui.diagnosis.findings import Diagnosis
        from perceptron_tui.diagnosis.report import paragraphs

        found = Diagnosis(self._workspace.dataset, self._workspace.settings.rule, progress=progress)
        for paragraph in paragraphs(found):
            self._said.append(paragraph)
        return found

    def paragraphs(self, updates: int) -> tuple[str, ...]:
        if self.value is None:
            return (*self._said, f"Working... {self._job.share:.0%} of the time allowed is used.")
        if updates != self._said_at:
            from perceptron_tui.diagnosis.report import paragraphs

            self._said, self._said_at = list(paragraphs(self.value, updates)), updates
            if self.value.conflict_rows:
                self._said.append("The plot and the list mark suspects S and the conflict C.")
        return tuple(self._said)
