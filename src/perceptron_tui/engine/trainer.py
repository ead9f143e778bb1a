"""Driving the loop through a run, some updates at a time, and noticing where it stops."""

from math import floor, log10
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Floats, slices
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop

_SUMMED_CELLS = 5_000_000  # Few enough that a pause is noticed between two chunks of epochs.
_BLOWN_UP = 1e9  # No stable run's error comes near this many times what it could be at the start.
_NEVER = 2**62


class UpdateChunk(NamedTuple):
    """Some updates in a row, and where they leave the run. The next chunk overwrites the log."""

    updates: int
    """How many updates the whole run has made."""
    visit: int
    """The next visit."""
    before: Floats
    weights: Floats
    log: Log
    exact: bool
    stop: Stop | None

    @property
    def first(self) -> int:
        """The number of updates made before this chunk."""
        return self.updates - self.log.size


class Trainer:
    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.problem, self.limits, self._loop = problem, limits, problem.loop()
        self._epoch_limit = limits.epoch_limit(problem.rule.order)
        self._update_limit, self._last_update_visit = limits.update_limit, -1
        start, log = problem.units.start, problem.new_log(0)
        self.latest = UpdateChunk(0, 0, start, start, log, problem.units.exact, None)
        self._cycle_checkpoint = self.latest
        """The run at an earlier epoch's start. Meeting its weights again is a cycle."""
        steady = problem.update_rule.can_cycle and not (problem.rule.decay or problem.gram)
        if limits.epochs or not (steady and problem.order.repeats):
            self._stop_looking_for_cycles()

    def _stop_looking_for_cycles(self) -> None:
        unmet = np.full_like(self.latest.weights, np.nan)
        self._cycle_checkpoint = self.latest._replace(visit=_NEVER, weights=unmet)

    def advance(self, wanted: int = 1) -> UpdateChunk:
        """Make up to so many updates. It comes back within a moment, even if it has found none.

        The run may go on past a cycle or a limit, but not past a stop that is `final`.
        """
        problem, last, checkpoint = self.problem, self.latest, self._cycle_checkpoint
        wanted = min(wanted, problem.chunk_size, self._update_limit - last.updates)
        next_checkpoint = 2 * checkpoint.visit // problem.rows + 1
        end_epoch = min(self._epoch_limit, self.limits.epochs or _NEVER, next_checkpoint)
        run = self._sum_epochs if problem.update_rule.sums_an_epoch else self._loop.run
        with np.errstate(all="ignore"):  # A run that diverges overflows, and is stopped below.
            log, visit = run(last.visit, last.updates, wanted, end_epoch, checkpoint.weights)
        weights = self._loop.weights.copy() if log.size else last.weights
        if log.size:
            self._last_update_visit = int(log.visits[-1])
        chunk = UpdateChunk(
            last.updates + log.size, visit, last.weights, weights, log, last.exact, None
        )
        if problem.update_rule.can_diverge:
            chunk = self._cut_where_it_diverges(chunk)
        if visit > last.visit and not chunk.stop and (stop := self._check(chunk)):
            chunk = chunk._replace(visit=stop.visit, stop=stop)
        if chunk.exact and exact_updates(problem, chunk) < log.size:
            chunk = chunk._replace(exact=False)
        self.latest = chunk
        return chunk

    def _sum_epochs(
        self, visit: int, _updates: int, wanted: int, end_epoch: int, checkpoint: Floats
    ) -> tuple[Log, int]:
        """Each epoch is one update. The log holds its sum, and how many rows made that."""
        problem, loop, rows, made = self.problem, self._loop, self.problem.rows, 0
        log = problem.new_log(min(wanted, 100, 1 + _SUMMED_CELLS // problem.pass_cells))
        while made < log.size and visit < end_epoch * rows:
            summed = sum(part.size for part in loop.sum_epoch(visit // rows))
            visit += rows
            if not summed:
                break
            loop.weights += loop.total
            log.visits[made], log.indices[made], log.steps[made] = visit - 1, -1, summed
            log.sums[made], made = loop.total, made + 1
            if (loop.weights == checkpoint).all():
                break
        return log.part(slice(made)), visit

    def _cut_where_it_diverges(self, chunk: UpdateChunk) -> UpdateChunk:
        """End the run at the first update whose error has blown up, and suggest a safe rate."""
        problem, units, sizes = self.problem, self.problem.units, np.abs(chunk.log.steps)
        summed = problem.update_rule.sums_an_epoch
        if summed:
            sizes = np.abs(chunk.log.sums).max(axis=1) / (problem.rows * units.inputs.max())
        stable = sizes < _BLOWN_UP * max(units.rates) * (1 + np.abs(units.start) @ units.inputs)
        if stable.all():
            return chunk
        log = chunk.log.part(slice(int(stable.argmin()) + 1))
        updates, visit = chunk.first + log.size, int(log.visits[-1]) + 1
        # At this rate no update can take a score past its label.
        lengths = problem.features.squared_lengths + units.bias_step
        safe = 1 / (lengths.sum() if summed else lengths.max())
        safe *= float(problem.rule.rate) / max(units.rates)
        rate = f"{10.0 ** floor(log10(safe)):g}"
        stop = Stop("diverged", updates, visit, problem.order.epoch_of(visit), limit=rate)
        weights = problem.advance(chunk.before, log)
        return chunk._replace(updates=updates, visit=visit, weights=weights, log=log, stop=stop)

    def _check(self, chunk: UpdateChunk) -> Stop | None:
        """The reason that the run stops at the end of this chunk, if it does."""
        problem, asked, stop = self.problem, self.limits.epochs, None
        epochs = problem.order.epoch_of(chunk.visit)
        here = chunk.updates, chunk.visit, epochs
        if chunk.visit % problem.rows == 0:
            idle = self._last_update_visit < chunk.visit - problem.rows
            # An idle epoch proves that no row is wrong only if the rule's own test is exact.
            clean = idle and (problem.units.settles or not problem.wrong(chunk.weights).any())
            if idle and not asked:
                return Stop("converged", *here, clean=True) if clean else Stop("cycle", *here, 1)
            if asked and (epochs == asked or (idle and asked <= self._epoch_limit)):
                # After an epoch with no update every later one is the same, so none need be run.
                return Stop("epochs", chunk.updates, asked * problem.rows, asked, clean=clean)
            # This is Brent's method: the checkpoint moves up each time that the epochs double.
            checkpoint = self._cycle_checkpoint
            period = epochs - checkpoint.visit // problem.rows
            if (chunk.weights == checkpoint.weights).all():
                stop = Stop("cycle", *here, period, chunk.updates - checkpoint.updates)
                self._stop_looking_for_cycles()
            elif chunk.visit > 2 * checkpoint.visit:
                self._cycle_checkpoint = chunk
            if epochs == self._epoch_limit:
                self._epoch_limit += self.limits.epoch_limit(problem.rule.order)
                stop = stop or Stop("limit", *here, limit="--max-epochs")
        if chunk.updates == self._update_limit:
            self._update_limit += self.limits.update_limit
            # With no row wrong the run needs no further update, so the limit is not in its way.
            if problem.update_rule.can_diverge or problem.wrong(chunk.weights).any():
                stop = stop or Stop("limit", *here, limit="--max-updates")
        return stop


def exact_updates(problem: Problem, chunk: UpdateChunk) -> int:
    """How many of the chunk's updates leave every weight a whole number that float64 holds."""
    units, log, weights = problem.units, chunk.log, chunk.before
    rows_added = problem.rows if problem.update_rule.sums_an_epoch else 1
    if chunk.updates * rows_added <= units.surely_exact or problem.gram:
        return max(0, min(log.size, units.surely_exact - chunk.first))
    if np.abs(weights).max() + log.size * rows_added * units.stride < EXACT_RANGE:
        return log.size
    for part in slices(log.size, len(weights)):
        trail = problem.replay(weights, log.part(part))
        outgrown, weights = np.abs(trail).max(axis=1) >= EXACT_RANGE, trail[-1]
        if outgrown.any():
            return int(part.start + outgrown.argmax() - 1)
    return log.size
