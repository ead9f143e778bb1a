"""Everything a run has done, in 13 bytes for a plain update."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import Protocol

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.keeping import keeper
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.engine.trainer import Trainer, UpdateChunk, exact_updates

MAX_UPDATES = 50_000_000
_MAX_CHECKPOINT_BYTES = 1_000_000_000


class UpdateSource(Protocol):
    def advance(self, wanted: int) -> UpdateChunk: ...


class History:
    """Keeps the log, and the weights every few thousand updates.

    One thread extends it. Others may read anything up to `updates`, which never changes.
    """

    def __init__(
        self, problem: Problem, limits: Limits, source: UpdateSource | None = None
    ) -> None:
        """The updates come from training, unless another source is given."""
        self.problem, self.kept = problem, keeper(problem)
        self._trainer, start = source or Trainer(problem, limits), problem.units.start
        self._spacing = max(1, problem.chunk_size // 2)
        per_checkpoint = 1 if problem.update_rule.sums_an_epoch else self._spacing
        self.capacity = min(MAX_UPDATES, _MAX_CHECKPOINT_BYTES // start.nbytes * per_checkpoint)
        # The system hands out a page only when it is written to, so nothing is ever copied.
        self._log = problem.new_log(self.capacity)
        self._checkpoints: list[tuple[int, Floats]] = [(0, start)]
        self._recent = self._checkpoints * 2
        """The last two updates whose weights were asked for, since the next is usually near."""
        self.updates = 0
        self.visit = 0
        """How far the run has been followed."""
        self.stops: list[Stop] = []
        self.last_exact = self.capacity if problem.units.exact else -1
        """The last update whose weights are exact."""

    @property
    def complete(self) -> bool:
        """Whether nothing more can be added: the run is over, or the history is full."""
        return self.updates == self.capacity or (bool(self.stops) and self.stops[-1].final)

    def extend(self, updates: int) -> None:
        """Follow the run for a moment, by up to so many updates."""
        chunk = self._trainer.advance(min(updates, self.kept.most, self.capacity - self.updates))
        self.kept.follow(chunk)
        for kept, new in zip(self.log(chunk.first, chunk.updates), chunk.log, strict=True):
            kept[:] = new
        if chunk.updates - self._checkpoints[-1][0] >= self._spacing:
            self._checkpoints.append((chunk.updates, chunk.weights))
        if not chunk.exact and self.last_exact == self.capacity:
            self.last_exact = chunk.first + exact_updates(self.problem, chunk)
        self.updates, self.visit = chunk.updates, chunk.visit
        if self.updates == self.capacity and not (chunk.stop and chunk.stop.final):
            full = f"the history holds {self.capacity:,} updates"
            epoch = self.problem.order.epoch_of(self.visit)
            self.stops.append(Stop("limit", self.updates, self.visit, epoch, limit=full))
        elif chunk.stop:
            self.stops.append(chunk.stop)

    def log(self, first: int, last: int) -> Log:
        """The updates after `first` and up to `last`."""
        return self._log.part(slice(first, last))

    def index_of(self, update: int) -> int:
        """The index of the row that caused this update."""
        return int(self._log.indices[update - 1])

    def visit_of(self, update: int) -> int:
        return int(self._log.visits[update - 1])

    def is_exact(self, update: int) -> bool:
        return update <= self.last_exact

    def weights(self, update: int) -> Floats:
        """The loop's weights after this update."""
        recent, nearest = self._recent, self._checkpoints[self._checkpoints_up_to(update) - 1]
        known = [nearest, *(pair for pair in recent if pair[0] <= update)]
        start, weights = max(known, key=itemgetter(0))
        if update > start:
            weights = self.problem.advance(weights, self.log(start, update))
        self._recent = [recent[1], (update, weights)]
        return weights

    def trail(self, first: int, last: int, columns: Ints | None = None) -> Floats:
        """The weights after each update from `first` to `last`, both included."""
        return self.problem.replay(self.weights(first), self.log(first, last), columns)

    def updates_before(self, visit: int) -> int:
        return int(np.searchsorted(self._log.visits[: self.updates], visit))

    def updates_before_each(self, visits: Ints) -> Ints:
        return np.searchsorted(self._log.visits[: self.updates], visits)

    def visit_after(self, update: int) -> int:
        return int(self.problem.order.visit_after(self.visit_of(update))) if update else 0

    def checkpoint_before(self, update: int) -> int:
        """The latest update before this one whose weights cost nothing to find."""
        return self._checkpoints[max(0, self._checkpoints_up_to(update - 1) - 1)][0]

    def checkpoint_after(self, update: int) -> int:
        """The next such update, or else the last one."""
        index = self._checkpoints_up_to(update)
        return self._checkpoints[index][0] if index < len(self._checkpoints) else self.updates

    def _checkpoints_up_to(self, update: int) -> int:
        return bisect_right(self._checkpoints, update, key=itemgetter(0))

    def spans(self, updates: int) -> Iterator[tuple[int, int]]:
        """The first so many updates, cut at the checkpoints."""
        first = 0
        while first < updates:
            last = min(updates, self.checkpoint_after(first))
            yield first, last
            first = last

    def chunks(self, updates: int) -> Iterator[UpdateChunk]:
        """The first so many updates again, as a Trainer gives them."""
        for first, last in self.spans(updates):
            parts = self.weights(first), self.weights(last), self.log(first, last)
            yield UpdateChunk(last, self.visit_after(last), *parts, self.is_exact(last), None)
