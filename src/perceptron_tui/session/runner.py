"""Moves a session in a thread of its own, and hands out snapshots at a pace a screen can take."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from perceptron_tui import threads
from perceptron_tui.session.session import Motion, Session
from perceptron_tui.session.snapshot import Snapshot, Window, take_snapshot

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 1000, 10_000)
"""Updates a second, when run at watching speed."""

# In seconds. A move that takes longer than _NOTICEABLE is shown as running.
_NOTICEABLE = 0.03
BUSY_AFTER = 0.06
_FULL_SPEED_FRAME = 0.2
_WATCHING_FRAME = 0.05
# At full speed, training gets this many times as long as a snapshot takes, for a frame costs
# several times that again to draw.
_TRAINING_SHARE = 30

Move = Callable[[Session], Motion]


class Latest(NamedTuple):
    snapshot: Snapshot
    running: bool


@dataclass
class _Queued:
    move: Move
    endless: bool
    paused: bool = False
    queued_at: float = field(default_factory=time.monotonic)


class Runner:
    """Its methods return at once."""

    def __init__(self, session: Session) -> None:
        self.session, self.window = session, Window()
        began = time.monotonic()
        self.latest = Latest(take_snapshot(self.session, self.window), running=False)
        taken = time.monotonic() - began
        self._interval = min(1.0, max(_FULL_SPEED_FRAME, _TRAINING_SHARE * taken))
        self._due = 0.0
        self.speed = 5
        self._queue: deque[_Queued] = deque()
        """The first is being carried out."""
        self._changed = threading.Condition()
        self._closed = False

    def start(self, publish: Callable[[], object], fail: Callable[[Exception], object]) -> None:
        """Its thread calls `publish` when `latest` is new, or `fail`."""
        self._publish, self._fail = publish, fail
        threads.start(self._work)

    @property
    def running(self) -> bool:
        """Whether there is anything to pause."""
        with self._changed:
            return any(not o.paused and (o.endless or self.latest.running) for o in self._queue)

    @property
    def looks_busy(self) -> bool:
        """What to show. It does not wait for the thread, whose snapshot may take a while."""
        with self._changed:
            waits = (time.monotonic() - o.queued_at for o in self._queue if not o.paused)
            return any(self.latest.running or wait >= BUSY_AFTER for wait in waits)

    @property
    def ends_soon(self) -> bool:
        """Whether moves are under way, none of which has turned out to be a long run."""
        with self._changed:
            last = self._queue[-1] if self._queue else None
            return bool(last and not last.paused and not (last.endless and self.latest.running))

    def move(self, move: Move, endless: bool = False) -> None:
        """Moves queue up, so that no key is lost. An endless one gives way to the next."""
        with self._changed:
            self._queue.append(_Queued(move, endless))
            self._changed.notify()

    def pause(self) -> None:
        with self._changed:
            for order in self._queue:
                order.paused = order.paused or order.endless or self.latest.running
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def look_at(self, window: Window) -> None:
        """Have snapshots hold this part of the table."""
        self.window = window
        if not self.running:
            self.move(lambda session: iter(()))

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
        order = self._queue[0]
        gives_way = order.endless and self.latest.running and len(self._queue) > 1
        return self._closed or order.paused or gives_way

    def _work(self) -> None:
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._queue or self._closed)
                if self._closed:
                    return
                frame = self._carry_out(self._queue[0])
                with self._changed:
                    self.latest = frame
                    self._queue.popleft()
                self._publish()
        except Exception as error:
            self._fail(error)

    def _carry_out(self, order: _Queued) -> Latest:
        began, first = time.monotonic(), self.latest.snapshot
        self._due = began + self._interval
        for _ in () if order.paused else order.move(self.session):
            if self._must_stop():
                seen = self.latest.snapshot
                if seen is first and not order.paused:
                    break
                # Stop on the frame that the user was looking at, which also takes no more work.
                self.session.position, self.session.fired = seen.position, seen.fired
                self.session.furthest, self.session.last_hit = seen.furthest, seen.last_hit
                return Latest(seen, running=False)
            if (now := time.monotonic()) >= self._due:
                self._show_progress()
            elif not self.latest.running and now >= began + _NOTICEABLE:
                self.latest = self.latest._replace(running=True)
                self._publish()
        return Latest(take_snapshot(self.session, self.window), running=False)

    def _show_progress(self) -> None:
        snapshot = take_snapshot(self.session, self.window)
        with self._changed:
            if not self._queue[0].paused:
                self.latest = Latest(snapshot, running=True)
        self._publish()
        self._due = time.monotonic() + self._interval
