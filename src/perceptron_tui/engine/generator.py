"""The one generator that drives the loop. Stepping, full speed, the commands and `fit` use it."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Floats, Ints
from perceptron_tui.engine.compiler import LoopChooser
from perceptron_tui.engine.options import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop

_LAST_VISIT = 2**62  # The compiled loop counts in 64 bits.


class Stretch(NamedTuple):
    """The updates made since the last yield, and where they leave the run."""

    updates: int
    """How many the whole run has made."""
    visit: int
    """The next visit."""
    before: Floats
    weights: Floats
    visits: Ints
    indices: Ints
    """The visit and the row of each update. The next stretch overwrites both."""
    exact: bool
    stop: Stop | None

    @property
    def first(self) -> int:
        """The number of updates made before this stretch."""
        return self.updates - len(self.indices)


def stretches(problem: Problem, limits: Limits) -> Generator[Stretch, int | None, None]:
    """Yield the start, and then after each update; or after up to as many as were sent in.

    A long search yields empty stretches on the way, so the caller is never kept waiting.
    The last stretch has a final `stop`. A cycle or a limit is reported in the same way, but
    the caller may go on past it.
    """
    rule, rows = problem.rule, problem.rows
    chooser = LoopChooser(problem)
    watch = _Watch(problem, limits)
    order = problem.file_order()
    constants = (
        *(problem.matrix, problem.dataset.labels, order, problem.ahead),
        *(rule.seed if rule.order == "shuffle" else -1, rule.order == "restart"),
        *(problem.bias_input, problem.bias_step, problem.step, problem.limits),
    )
    weights, exact = problem.start, problem.whole
    updates, visit, last_update, known_wrong = 0, 0, -1, -1
    noted_visits, noted_indices = (
        np.empty(problem.batch, np.int64),
        np.empty(problem.batch, np.int32),
    )
    nothing = noted_visits[:0], noted_indices[:0]
    stretch = Stretch(0, 0, weights, weights, *nothing, exact, None)

    while True:
        wanted = (yield stretch) or 1
        if stretch.stop and stretch.stop.final:
            return
        chosen = chooser.choose()
        if chosen is None:
            stretch = Stretch(updates, visit, weights, weights, *nothing, exact, None)
            continue
        scan, visits_allowed = chosen
        room = min(wanted, problem.batch, watch.update_limit - updates)
        visits, indices = noted_visits[:room], noted_indices[:room]
        before, weights, began = weights, weights.copy(), visit
        end, pause = min(watch.next_look * rows, _LAST_VISIT), visit + visits_allowed
        doubt = problem.doubt(weights, room)
        visit, made, in_doubt = scan(
            *constants,
            *(weights, watch.anchor, doubt),
            *(visit, end, pause, last_update, known_wrong, visits, indices),
        )
        chooser.spent(visit - began + made)
        visits, indices = visits[:made], indices[:made]
        if made:
            updates, last_update = updates + made, int(visits[-1])
            exact = exact and _stayed_exact(problem, before, indices)
        if in_doubt:
            if problem.is_wrong(int(order[visit % rows]), weights):
                known_wrong = visit
            else:
                visit += 1
        stop = watch.look(updates, visit, last_update, weights) if visit > began else None
        visit = stop.visit if stop else visit
        stretch = Stretch(updates, visit, before, weights, visits, indices, exact, stop)


def _stayed_exact(problem: Problem, before: Floats, indices: Ints) -> bool:
    if np.abs(before).max() + len(indices) * problem.stride < EXACT_RANGE:
        return True
    return bool(np.abs(problem.replay(before, indices)).max() < EXACT_RANGE)


class _Watch:
    """Decides when a run stops. Cycles are found by Brent's method, in constant memory."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self._problem, self._limits = problem, limits
        self.epoch_limit, self.update_limit = limits.epoch_limit, limits.update_limit
        self._never = np.full(problem.width + 1, np.inf)
        can_cycle = limits.epochs is None and problem.rule.order != "shuffle"
        self.anchor = problem.start if can_cycle else self._never
        """The weights at an earlier epoch's start. Meeting them again is a cycle."""
        self._anchor_epochs = self._anchor_updates = 0

    @property
    def next_look(self) -> int:
        """The loop must come back after this many epochs at the latest."""
        last = min(self.epoch_limit, self._limits.epochs or self.epoch_limit)
        return last if self.anchor is self._never else min(last, 2 * self._anchor_epochs + 1)

    def look(self, updates: int, visit: int, last_update: int, weights: Floats) -> Stop | None:
        rows, asked = self._problem.rows, self._limits.epochs
        epochs, place = divmod(visit, rows)
        stop = None
        if place == 0:
            clean = last_update < visit - rows
            if clean and not asked:
                return Stop("converged", updates, visit, epochs, clean=True)
            if asked and (epochs == asked or (clean and asked <= self.epoch_limit)):
                # After one clean epoch every later one is clean, so none need be run.
                return Stop("epochs", updates, asked * rows, asked, clean=clean)
            stop = self._cycle(updates, visit, weights)
            if epochs == self.epoch_limit:
                self.epoch_limit += self._limits.epoch_limit
                stop = stop or Stop("limit", updates, visit, epochs, limit="--max-epochs")
        if updates == self.update_limit:
            self.update_limit += self._limits.update_limit
            # With no row wrong the run needs no further update, so the limit is not in its way.
            if not stop and self._problem.wrong_counts(weights[None])[0]:
                epoch = self._problem.epoch_of(visit)
                stop = Stop("limit", updates, visit, epoch, limit="--max-updates")
        return stop

    def _cycle(self, updates: int, visit: int, weights: Floats) -> Stop | None:
        epochs = visit // self._problem.rows
        if self.anchor is self._never:
            return None
        if (weights == self.anchor).all():
            self.anchor = self._never
            period = epochs - self._anchor_epochs, updates - self._anchor_updates
            return Stop("cycle", updates, visit, epochs, *period)
        if epochs == 2 * self._anchor_epochs + 1:
            self.anchor, self._anchor_epochs, self._anchor_updates = weights, epochs, updates
        return None
