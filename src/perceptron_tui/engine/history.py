"""Everything a run has done, in 12 bytes an update."""

from bisect import bisect_right
from collections.abc import Iterator
from threading import Thread

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Floats, Ints, slices
from perceptron_tui.engine.generator import Stretch
from perceptron_tui.engine.options import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.engine.stopping import Stop

MAX_UPDATES = 50_000_000
_MAX_CHECKPOINT_BYTES = 1_000_000_000
_BLOCK = 1 << 19


class History:
    """Keeps the visit and row of each update, and the weights every few thousand updates.

    One thread extends it. Others may read anything up to `updates`, which never changes.
    """

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.problem = problem
        self._run = Run(problem, limits)
        self.pocket = self._run.pocket
        self._spacing = problem.batch // 2
        checkpoints = _MAX_CHECKPOINT_BYTES // (8 * (problem.width + 1))
        self.capacity = min(MAX_UPDATES, checkpoints * self._spacing)
        # The system hands out a page only when it is written to, so nothing is ever copied.
        self.visits: Ints = np.empty(self.capacity, np.int64)
        self.indices: Ints = np.empty(self.capacity, np.int32)
        self._writable = _BLOCK
        self._touching: Thread | None = None
        self._checkpoints: list[tuple[int, Floats]] = [(0, problem.start)]
        self._recent = self._checkpoints[0]
        self.updates = 0
        self.visit = 0
        """How far the run has been followed."""
        self.stops: list[Stop] = []
        self._exact_updates = self.capacity if problem.whole else -1

    @property
    def complete(self) -> bool:
        """Whether nothing more can be added: the run is over, or the history is full."""
        return self.updates == self.capacity or (bool(self.stops) and self.stops[-1].final)

    def extend(self, updates: int) -> None:
        """Follow the run for a moment, by up to so many updates."""
        stretch = self._run.advance(min(updates, self.capacity - self.updates))
        if stretch.updates > self._writable:
            self._claim_more()
        self.visits[stretch.first : stretch.updates] = stretch.visits
        self.indices[stretch.first : stretch.updates] = stretch.indices
        if stretch.updates - self._checkpoints[-1][0] >= self._spacing:
            self._checkpoints.append((stretch.updates, stretch.weights))
        if not stretch.exact and self._exact_updates == self.capacity:
            trail = self.problem.replay(stretch.before, stretch.indices)
            outgrown = int(np.argmax(np.abs(trail).max(axis=1) >= EXACT_RANGE))
            self._exact_updates = stretch.first + outgrown - 1
        self.updates, self.visit = stretch.updates, stretch.visit
        if self.updates == self.capacity and not (stretch.stop and stretch.stop.final):
            full = f"history holds {self.capacity:,} updates; the train command needs none"
            epoch = self.problem.epoch_of(self.visit)
            self.stops.append(Stop("limit", self.updates, self.visit, epoch, limit=full))
        elif stretch.stop:
            self.stops.append(stretch.stop)

    def _claim_more(self) -> None:
        """Take the block that was touched ahead, and have another thread touch the next.

        In a virtual machine, first writing to a page can take half as long as the training did.
        """
        if self._touching:
            self._touching.join()
        self._writable += _BLOCK
        ahead = slice(self._writable, self._writable + _BLOCK)

        def touch() -> None:
            self.visits[ahead] = self.indices[ahead] = 0

        self._touching = Thread(target=touch)
        self._touching.start()

    def is_exact(self, update: int) -> bool:
        return update <= self._exact_updates

    def weights(self, update: int) -> Floats:
        """The loop's weights after this update."""
        (start, weights), recent = self._checkpoints[self._place(update) - 1], self._recent
        if start < recent[0] <= update:
            start, weights = recent
        indices = self.indices[start:update]
        for part in slices(len(indices), self.problem.width):
            weights = self.problem.replay(weights, indices[part])[-1]
        self._recent = update, weights.copy()
        return weights

    def trail(self, first: int, last: int) -> Floats:
        """The weights after each update from `first` to `last`, both included."""
        return self.problem.replay(self.weights(first), self.indices[first:last])

    def updates_before(self, visit: int) -> int:
        return int(np.searchsorted(self.visits[: self.updates], visit))

    def visit_after(self, update: int) -> int:
        return self.problem.visit_after(int(self.visits[update - 1])) if update else 0

    def checkpoint_before(self, update: int) -> int:
        """The latest update before this one whose weights cost nothing to find."""
        return self._checkpoints[max(0, self._place(update - 1) - 1)][0]

    def checkpoint_after(self, update: int) -> int:
        """The next such update, or else the last one."""
        place = self._place(update)
        return self._checkpoints[place][0] if place < len(self._checkpoints) else self.updates

    def _place(self, update: int) -> int:
        return bisect_right(self._checkpoints, update, key=lambda checkpoint: checkpoint[0])

    def spans(self, updates: int) -> Iterator[tuple[int, int]]:
        """The first so many updates, cut at the checkpoints."""
        first = 0
        while first < updates:
            last = min(updates, self.checkpoint_after(first))
            yield first, last
            first = last

    def stretches(self, updates: int) -> Iterator[Stretch]:
        """The first so many updates again, as the generator gave them."""
        for first, last in self.spans(updates):
            yield Stretch(
                *(last, self.visit_after(last), self.weights(first), self.weights(last)),
                *(self.visits[first:last], self.indices[first:last], self.is_exact(last), None),
            )
