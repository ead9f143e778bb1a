"""Driving the loop through a run, some updates at a time, and noticing where it stops."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Floats, slices
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop, StopChecker

_SUMMED_CELLS = 5_000_000  # So that a pause is noticed between two chunks of epochs.


class UpdateChunk(NamedTuple):
    """Some updates in a row, and where they leave the run."""

    updates: int
    """How many the whole run has made."""
    visit: int
    """The next visit."""
    before: Floats
    weights: Floats
    log: Log
    """The next chunk overwrites it."""
    exact: bool
    stop: Stop | None

    @property
    def first(self) -> int:
        """The number of updates made before this chunk."""
        return self.updates - self.log.size


class Trainer:
    def __init__(self, problem: Problem, limits: Limits) -> None:
        self._problem, self._loop = problem, problem.loop()
        self._checker = StopChecker(problem, limits)
        self._last_update = -1
        """The visit of the latest update."""
        start, log = problem.units.start, problem.new_log(0)
        self.latest = UpdateChunk(0, 0, start, start, log, problem.units.exact, None)
        if problem.update_rule.sums_an_epoch:
            self._sums = problem.new_log(problem.chunk_size)

    def advance(self, wanted: int = 1) -> UpdateChunk:
        """Make up to so many updates.

        It comes back within a moment, even if it has found none yet. The run may go on past a cycle
        or a limit, but not past a stop that is `final`.
        """
        problem, checker, last = self._problem, self._checker, self.latest
        wanted = min(wanted, problem.chunk_size, checker.update_limit - last.updates)
        with np.errstate(all="ignore"):  # A run that diverges overflows, and is stopped below.
            if problem.update_rule.sums_an_epoch:
                log, visit = self._sum_epochs(wanted)
            else:
                log, visit = self._loop.run(
                    last.visit, last.updates, wanted, checker.next_check, checker.cycle_checkpoint
                )
        weights = self._loop.weights.copy() if log.size else last.weights
        if log.size:
            self._last_update = int(log.visits[-1])
        if stop := checker.divergence(last.updates, log):
            log = log.part(slice(stop.updates - last.updates))
            weights = problem.advance(last.weights, log)
        elif visit > last.visit:
            stop = checker.check(last.updates + log.size, visit, self._last_update, weights)
        visit = stop.visit if stop else visit
        chunk = UpdateChunk(
            last.updates + log.size, visit, last.weights, weights, log, last.exact, stop
        )
        if chunk.exact and exact_updates(problem, chunk) < log.size:
            chunk = chunk._replace(exact=False)
        self.latest = chunk
        return chunk

    def _sum_epochs(self, wanted: int) -> tuple[Log, int]:
        """Each epoch is one update. The log holds its sum, and how many rows made that."""
        loop, sums, rows = self._loop, self._sums, self._problem.rows
        visit, made = self.latest.visit, 0
        wanted = min(wanted, 100, 1 + _SUMMED_CELLS // self._problem.pass_cells)
        while made < wanted and visit < self._checker.next_check * rows:
            end_epoch, loop.total[:], summed = visit // rows + 1, 0, 0
            while visit < end_epoch * rows:
                log, visit = loop.run(visit, 0, rows, end_epoch, loop.total)
                summed += log.size
            if not summed:
                break
            loop.weights += loop.total
            sums.visits[made], sums.indices[made], sums.steps[made] = visit - 1, -1, summed
            sums.sums[made], made = loop.total, made + 1
            if (loop.weights == self._checker.cycle_checkpoint).all():
                break
        return sums.part(slice(made)), visit


def exact_updates(problem: Problem, chunk: UpdateChunk) -> int:
    """How many of its updates leave every weight a whole number that float64 holds."""
    units, log = problem.units, chunk.log
    rows_added = problem.rows if problem.update_rule.sums_an_epoch else 1
    if chunk.updates * rows_added <= units.surely_exact or problem.gram:
        return max(0, min(log.size, units.surely_exact - chunk.first))
    if np.abs(chunk.before).max() + log.size * rows_added * units.stride < EXACT_RANGE:
        return log.size
    weights = chunk.before
    for part in slices(log.size, len(weights)):
        trail = problem.replay(weights, log.part(part))
        outgrown, weights = np.abs(trail).max(axis=1) >= EXACT_RANGE, trail[-1]
        if outgrown.any():
            return int(part.start + outgrown.argmax() - 1)
    return log.size
