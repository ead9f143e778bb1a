"""The one generator that drives the loop. Stepping, full speed, the commands and `fit` use it."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Floats, slices
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stepping import Stepper
from perceptron_tui.engine.stopping import Stop, Watch


class Batch(NamedTuple):
    """The updates made since the last yield, and where they leave the run."""

    updates: int
    """How many the whole run has made."""
    visit: int
    """The next visit."""
    before: Floats
    weights: Floats
    log: Log
    """The next batch overwrites it."""
    exact: bool
    stop: Stop | None

    @property
    def first(self) -> int:
        """The number of updates made before this batch."""
        return self.updates - self.log.size


def batches(problem: Problem, limits: Limits) -> Generator[Batch, int | None, None]:
    """Yield the start, and then after each update; or after up to as many as were sent in.

    A long search yields empty batches on the way, so the caller is never kept waiting.
    The last batch has a final `stop`. A cycle or a limit is reported in the same way, but
    the caller may go on past it.
    """
    stepper, watch, start = Stepper(problem), Watch(problem, limits), problem.units.start
    nothing = problem.new_log(0)
    batch = Batch(0, 0, start, start, nothing, problem.units.exact, None)
    while True:
        wanted = (yield batch) or 1
        if batch.stop and batch.stop.final:
            return
        wanted = min(wanted, problem.batch, watch.update_limit - batch.updates)
        before, weights = batch.weights, batch.weights.copy()
        if problem.update_rule.can_diverge:
            with np.errstate(all="ignore"):
                log = stepper.step(weights, wanted, watch.next_look, watch.anchor)
        else:
            log = stepper.step(weights, wanted, watch.next_look, watch.anchor)
        if log is None:
            batch = batch._replace(before=before, log=nothing, stop=None)
            continue
        if stop := watch.divergence(batch.updates, log):
            log = log.part(slice(stop.updates - batch.updates))
            weights = problem.advance(before, log)
        stop = stop or watch.look(stepper.updates, stepper.visit, stepper.last_update, weights)
        visit = stop.visit if stop else stepper.visit
        batch = Batch(batch.updates + log.size, visit, before, weights, log, batch.exact, stop)
        if batch.exact and exact_updates(problem, batch) < log.size:
            batch = batch._replace(exact=False)


def exact_updates(problem: Problem, batch: Batch) -> int:
    """How many of its updates leave every weight a whole number that float64 holds."""
    units, log = problem.units, batch.log
    rows_added = problem.rows if problem.update_rule.sums_an_epoch else 1
    if batch.updates * rows_added <= units.surely_exact or problem.gram:
        return max(0, min(log.size, units.surely_exact - batch.first))
    if np.abs(batch.before).max() + log.size * rows_added * units.stride < EXACT_RANGE:
        return log.size
    weights = batch.before
    for part in slices(log.size, len(weights)):
        trail = problem.replay(weights, log.part(part))
        outgrown, weights = np.abs(trail).max(axis=1) >= EXACT_RANGE, trail[-1]
        if outgrown.any():
            return int(part.start + outgrown.argmax() - 1)
    return log.size
