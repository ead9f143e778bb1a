"""One run's use of the loop: its working arrays, and the visits that the loop hands back."""

from math import inf
from typing import Any

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.engine.compiling import Function, Routine
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.loop import Plan, scanner
from perceptron_tui.engine.matrices.dense import Dense
from perceptron_tui.engine.matrices.gram import Alphas, Gram
from perceptron_tui.engine.matrices.rivals import DOUBT, SETTLED, SURELY_RIGHT, Rivals
from perceptron_tui.engine.matrices.sparse import Sparse
from perceptron_tui.engine.pace import Steady, Varied
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.shortcut import Shortcut
from perceptron_tui.rules.options import CHOICES

_LAST_VISIT = 2**62  # The compiled loop counts in 64 bits.
_ROW_OVERHEAD = 6  # A visit costs as much as reading this many more cells.
_MOST_HANDED_BACK = 64  # In one step, so that a pause is noticed.
_ALWAYS_WRONG = np.full(2, inf)
_NO_ORDER = np.empty((1, 1), np.uint32)


class Stepper:
    def __init__(self, problem: Problem) -> None:
        self._problem, dataset, rule = problem, problem.dataset, problem.rule
        self.visit, self.updates, self.last_update, self._skipped = 0, 0, -1, 0
        self._labels = np.ones(problem.rows, np.int8) if dataset.many else dataset.labels
        self._pace: Steady | Varied = Steady()
        if rule.decay or set(problem.units.rates) != {1}:
            counted = CHOICES["decay_by"].index(rule.decay_by)
            rates = np.array(problem.units.rates)
            self._pace = Varied(rates, dataset.codes, float(rule.decay or 0), counted)
        self._own: tuple[Any, ...] = ()
        self._room = problem.new_log(problem.batch)
        if problem.update_rule.sums_an_epoch:
            self._own, self._sums = (np.zeros(problem.width + 1),), self._room
            self._room = problem.new_log(0)._replace(**_scratch(problem.rows))
        elif rule.rule == "passive-aggressive":
            self._own = float(rule.aim), float(rule.cap or inf), float(rule.criterion.threshold)
        self._X = _working_matrix(problem)
        self._routine = self._routine_for(self._X, 8 if problem.gram else problem.row_cells)
        self._shortcut = Shortcut(problem)

    def _routine_for(self, X: Any, cells: int) -> Routine:
        problem, units = self._problem, self._problem.units
        plan = Plan(0, 0, 0, 0, 0, 0, False, units.start, units.limits, 0.0)
        example = units.start, X, self._labels, _NO_ORDER, self._pace, self._own, plan, self._room
        # A reordered sum is harmless where doubt is settled exactly and no product is rounded.
        loose = units.exact or (units.settles and isinstance(self._pace, Steady))
        return Routine(
            scanner(problem.update_rule.visit), example, cells + _ROW_OVERHEAD, problem.rows, loose
        )

    def step(self, weights: Floats, wanted: int, last_epoch: int, anchor: Floats) -> Log | None:
        """Make up to so many updates, in place. None while the loop is being compiled."""
        if (chosen := self._routine.choose()) is None:
            return None
        if self._problem.update_rule.sums_an_epoch:
            return self._sum_epochs(*chosen, weights, wanted, last_epoch, anchor)
        log = self._scan(*chosen, weights, wanted, last_epoch, anchor)
        if log.size:
            self.updates, self.last_update = self.updates + log.size, int(log.visits[-1])
        return log

    def _sum_epochs(
        self,
        scan: Function,
        most_visits: int,
        weights: Floats,
        wanted: int,
        last_epoch: int,
        anchor: Floats,
    ) -> Log:
        rows, total, sums, made = self._problem.rows, self._own[0], self._sums, 0
        last_epoch = min(last_epoch, self.visit // rows + max(1, min(100, most_visits // rows)))
        while made < wanted and self.visit < last_epoch * rows:
            epoch, total[:], wrong = self.visit // rows + 1, 0, 0
            while self.visit < epoch * rows:
                wrong += self._scan(scan, rows, weights, rows, epoch, anchor).size
            if not wrong:
                break
            weights += total
            self.updates, self.last_update = self.updates + 1, self.visit - 1
            sums.visits[made], sums.indices[made], sums.steps[made] = self.last_update, -1, wrong
            sums.sums[made], made = total, made + 1
            if (weights == anchor).all():
                break
        return sums.part(slice(made))

    def _scan(
        self,
        scan: Function,
        most_visits: int,
        weights: Floats,
        wanted: int,
        last_epoch: int,
        anchor: Floats,
    ) -> Log:
        problem, X, began = self._problem, self._X, self.visit
        units, order, rows = problem.units, problem.order, problem.rows
        orders, block_end = order.block(began // rows)
        doubt = units.loop_doubt(weights, 0 if problem.update_rule.sums_an_epoch else wanted)
        real_weights = weights
        if not doubt and (
            shortcut := self._shortcut.choose(began, self.updates, self._routine_for)
        ):
            X, scan, most_visits = shortcut
            weights, anchor = self._shortcut.scores(weights), self._shortcut.scores(anchor)
        limits = units.limits - doubt if doubt else units.limits
        if isinstance(X, Rivals):
            X.state[[DOUBT, SURELY_RIGHT, SETTLED]] = doubt, units.limits[0] + doubt, -1
        end = min(min(last_epoch, block_end) * rows, _LAST_VISIT)
        plan = Plan(
            began,
            end,
            most_visits,
            self.updates,
            self._skipped,
            self.last_update,
            order.restarts,
            anchor,
            limits,
            2 * doubt,
        )
        constants = weights, X, self._labels, orders, self._pace, self._own
        made = 0
        for _ in range(_MOST_HANDED_BACK):
            visit, more, skipped, in_doubt = scan(
                *constants, plan, self._room.part(slice(made, wanted))
            )
            made += more
            if not in_doubt:
                break
            plan = plan._replace(visit=visit, updates=self.updates + made, skipped=skipped)
            if self._settle(order.index_at(visit), weights):
                once = plan._replace(most_visits=1, limits=_ALWAYS_WRONG)
                visit, more, skipped, _ = scan(
                    *constants, once, self._room.part(slice(made, made + 1))
                )
                made += more
            visit = max(visit, plan.visit + 1)
            if made == wanted or visit % rows == 0 or visit - began >= most_visits:
                break
            if isinstance(X, Rivals):
                X.state[SETTLED] = -1
            latest = int(self._room.visits[made - 1]) if made else self.last_update
            plan = plan._replace(visit=visit, updates=self.updates + made, last_update=latest)
        self.visit, self._skipped = visit, skipped
        self._routine.spend(visit - began + made * (rows // 8 if problem.gram else 1))
        log = self._room.part(slice(made))
        if weights is not real_weights:
            real_weights += self._shortcut.total(log)
        return log

    def _settle(self, index: int, weights: Floats) -> bool:
        """Whether a row that the loop handed back is wrong. If so, all is made ready for it."""
        problem, X = self._problem, self._X
        if problem.gram and isinstance(X, Gram):
            X.spare[:], X.spare_row[0] = problem.gram.row(index, keep=True), index
            return True
        judgement = problem.classifier(weights).judge(problem.dataset, index)
        if isinstance(X, Rivals):
            X.state[SETTLED] = judgement.rival
        return bool(judgement.standing)


def _scratch(rows: int) -> dict[str, Any]:
    return {
        "visits": np.empty(rows, np.int64),
        "indices": np.empty(rows, np.int32),
        "steps": np.empty(rows),
    }


def _working_matrix(problem: Problem) -> Dense | Sparse | Rivals | Gram:
    """The problem's matrix, with arrays that only this run writes to."""
    matrix, gram = problem.matrix, problem.gram
    if isinstance(matrix, Alphas):
        assert gram
        scores, spare = np.zeros((2, problem.rows))
        return Gram(matrix, scores, gram.kept, gram.slots, spare, np.full(1, -1))
    return matrix._replace(state=np.zeros(4)) if isinstance(matrix, Rivals) else matrix
