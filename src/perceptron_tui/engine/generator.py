"""The one generator that drives the loop. Stepping, full speed, the commands and `fit` use it."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Floats
from perceptron_tui.engine.compiling import Routine
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.loop import Plan, scanner
from perceptron_tui.engine.options import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop, Watch
from perceptron_tui.rules.perceptron import perceptron

_LAST_VISIT = 2**62  # The compiled loop counts in 64 bits.
_ROW_OVERHEAD = 6  # A visit costs as much as reading this many more cells.
_ALWAYS_WRONG = np.full(2, np.inf)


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
    units, order, rows = problem.units, problem.order, problem.rows
    X, labels, watch = problem.matrix, problem.dataset.labels, Watch(problem, limits)
    room = Log.with_room(problem.batch)
    nothing = room.part(slice(0))
    plan = Plan(0, 0, 0, -1, order.restarts, watch.anchor, units.limits, 0.0)
    example = units.start, X, labels, np.empty((1, 1), np.uint32), plan, nothing
    routine = Routine(scanner(perceptron), example, problem.width + _ROW_OVERHEAD, rows)
    batch, last_update = Batch(0, 0, units.start, units.start, nothing, units.exact, None), -1

    while True:
        wanted = (yield batch) or 1
        if batch.stop and batch.stop.final:
            return
        if (chosen := routine.choose()) is None:
            batch = batch._replace(before=batch.weights, log=nothing, stop=None)
            continue
        scan, most_visits = chosen
        wanted = min(wanted, problem.batch, watch.update_limit - batch.updates)
        before, weights, began = batch.weights, batch.weights.copy(), batch.visit
        orders, last_epoch = order.block(began // rows)
        end = min(min(watch.next_look, last_epoch) * rows, _LAST_VISIT)
        doubt = units.loop_doubt(weights, wanted)
        sure = units.limits - doubt if doubt else units.limits
        plan = Plan(
            began, end, most_visits, last_update, order.restarts, watch.anchor, sure, 2 * doubt
        )
        visit, made, in_doubt = scan(weights, X, labels, orders, plan, room.part(slice(wanted)))
        if in_doubt and problem.is_wrong(order.index_at(visit), weights):
            plan = plan._replace(visit=visit, most_visits=1, limits=_ALWAYS_WRONG)
            visit, _, _ = scan(weights, X, labels, orders, plan, room.part(slice(made, made + 1)))
            made += 1
        elif in_doubt:
            visit += 1
        routine.spend(visit - began + made)

        log, updates = room.part(slice(made)), batch.updates + made
        last_update = int(log.visits[-1]) if made else last_update
        exact = batch.exact and _stayed_exact(problem, before, updates, log)
        stop = watch.look(updates, visit, last_update, weights)
        batch = Batch(updates, stop.visit if stop else visit, before, weights, log, exact, stop)


def _stayed_exact(problem: Problem, before: Floats, updates: int, log: Log) -> bool:
    units = problem.units
    if units.largest_start + updates * units.stride < EXACT_RANGE:
        return True
    if np.abs(before).max() + log.size * units.stride < EXACT_RANGE:
        return True
    return bool(np.abs(problem.replay(before, log)).max() < EXACT_RANGE)
