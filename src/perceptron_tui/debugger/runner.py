"""Moves a session in a thread of its own, and hands out snapshots at a pace a screen can take."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.debugger.session import Motion, Position, Session
from perceptron_tui.debugger.snapshot import Camera, Snapshot

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 1000, 10_000)
"""Updates a second, when run at watching speed."""

_NOTICEABLE = 0.03
_FULL_SPEED_FRAME = 0.125
_WATCHING_FRAME = 0.05
# At full speed, training gets this many times as long as a snapshot takes, for a frame costs
# several times that again to draw.
_TRAINING_SHARE = 30

Move = Callable[[Session], Motion]


class Frame(NamedTuple):
    snapshot: Snapshot
    running: bool


class Runner:
    """Its methods return at once. Its thread calls `publish` when `latest` is new, or `fail`."""

    def __init__(
        self,
        session: Session,
        test: Dataset | None,
        publish: Callable[[], object],
        fail: Callable[[Exception], object],
    ) -> None:
        self.session, self._publish, self._fail = session, publish, fail
        self._camera = Camera(session, test)
        began = time.monotonic()
        self.latest = Frame(self._camera.snapshot(), running=False)
        taken = time.monotonic() - began
        self._interval = min(1.0, max(_FULL_SPEED_FRAME, _TRAINING_SHARE * taken))
        self.speed = 5
        self._moves: deque[tuple[Move, bool]] = deque()
        self._wake = threading.Condition()
        self._interrupt = threading.Event()
        self._endless = self._working = self._working_endlessly = self._closed = False
        self._due = 0.0
        self._thread = threading.Thread(target=self._work, name="training", daemon=True)

    @property
    def running(self) -> bool:
        """Whether a run is under way or waiting, or a move has shown that it is a long one."""
        return self._endless or self.latest.running

    @property
    def idle(self) -> bool:
        return not (self._working or self._moves)

    def move(self, move: Move, endless: bool = False) -> None:
        """Short moves queue up, so that no key is lost. Any move ends a run."""
        with self._wake:
            if self.running:
                self.pause()
            self._endless = endless
            self._moves.append((move, endless))
            self._wake.notify()
        if self._thread.ident is None:
            self._thread.start()

    def pause(self) -> None:
        with self._wake:
            self._moves = deque(entry for entry in self._moves if not entry[1])
            if self._working and (self._working_endlessly or self.latest.running):
                self._interrupt.set()
            self._endless = False

    def close(self) -> None:
        with self._wake:
            self._closed = True
            self._interrupt.set()
            self._wake.notify()

    def to_the_start(self, session: Session) -> Motion:
        """Unlike going to update 0, this also empties the table."""
        self._camera.furthest = Position()
        return session.go_to(0)

    def at_watching_speed(self, session: Session) -> Motion:
        while True:
            began, start = time.monotonic(), session.position
            interval = max(1 / self.speed, _WATCHING_FRAME)
            yield from session.run(round(self.speed * interval))
            if session.stop or session.fired or session.position == start:
                return
            self._show(running=True)
            self._interrupt.wait(max(0, began + interval - time.monotonic()))
            yield

    def _work(self) -> None:
        try:
            while True:
                with self._wake:
                    self._working = False
                    self._wake.wait_for(lambda: self._moves or self._closed)
                    if self._closed:
                        return
                    self._working = True
                    move, self._working_endlessly = self._moves.popleft()
                    self._interrupt.clear()
                self._carry_out(move)
        except Exception as error:
            self._fail(error)

    def _carry_out(self, move: Move) -> None:
        began = time.monotonic()
        self._due = began + self._interval
        for _ in move(self.session):
            if self._interrupt.is_set():
                self._stop_where_seen()
                return
            if (now := time.monotonic()) >= self._due:
                self._show(running=True)
            elif not self.latest.running and now >= began + _NOTICEABLE:
                self.latest = self.latest._replace(running=True)
                self._publish()
        with self._wake:
            self._endless = any(endless for _, endless in self._moves)
        self._show(running=False)

    def _stop_where_seen(self) -> None:
        """Pause on the frame that the user was looking at, which also needs no more work."""
        if not self.latest.running:
            self._show(running=False)
            return
        seen = self.latest.snapshot
        self.session.position, self.session.fired = seen.position, seen.fired
        self.latest = self.latest._replace(running=False)
        self._publish()

    def _show(self, running: bool) -> None:
        snapshot = self._camera.snapshot()
        self.latest = Frame(snapshot, running and not self._interrupt.is_set())
        self._publish()
        self._due = time.monotonic() + self._interval
