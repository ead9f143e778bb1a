"""A small set of rows whose removal leaves the rest separable."""

from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.analysis.separability import Inequalities, lowest, spread_out
from perceptron_tui.analysis.solver import Clock, LeastViolation, Undecided
from perceptron_tui.data.features import Floats, Ints, Mask

_MOST_FITTED = 5000
_ROUNDS = 8
_ORDERS = 12


def find_suspects(system: Inequalities, clock: Clock) -> Ints:
    """None of the rows returned can be put back."""
    kept = _put_back(system, _robust_weights(system, clock), clock)
    if not system.right(kept.weights)[kept.rows].all():
        raise Undecided("the classes come closer than the solver's precision")
    return np.flatnonzero(~kept.rows)


def lone_culprits(system: Inequalities, conflict: Ints, clock: Clock) -> Ints:
    """Every row whose removal is enough by itself. Each such row is in every conflict."""
    culprits = []
    for index in conflict.tolist():
        others = np.arange(len(system.dataset)) != index
        attempt = system.attempt(conflict[conflict != index], others, clock)
        if attempt.conflict is None and system.right(attempt.weights)[others].all():
            culprits.append(index)
    return np.array(culprits, np.int64)


def _robust_weights(system: Inequalities, clock: Clock) -> Floats:
    """Least total violation, again and again with the worst violators counting for less."""
    vectors = system.vectors(spread_out(system.dataset, _MOST_FITTED))
    programme, costs = LeastViolation(vectors), np.ones(len(vectors))
    best, fewest, previous = np.zeros(system.width), len(vectors) + 1, None
    for _ in range(_ROUNDS):
        weights = programme.solve(costs, clock)
        slack = vectors @ weights
        if (wrong := int((slack <= 1e-9).sum())) <= fewest:
            best, fewest = weights, wrong
        if previous is not None and np.allclose(weights, previous):
            break
        costs, previous = 1 / (1 + 10 * np.maximum(0, 1 - slack)), weights
    return best


@dataclass(frozen=True)
class _Kept:
    """Rows known to be separable, with weights that show it and the rows that hem those in."""

    rows: Mask
    weights: Floats
    nearest: Ints

    @staticmethod
    def of(system: Inequalities, rows: Mask, weights: Floats) -> "_Kept":
        return _Kept(rows, weights, lowest(system.slack(weights), rows, 3 * system.width))

    def with_all_that_fit(self, system: Inequalities, indices: list[int], clock: Clock) -> "_Kept":
        """Try each row in turn. One that is refused now would be refused later too."""
        kept, rows = self, self.rows.copy()
        for index in indices:
            rows[index] = True
            attempt = system.attempt(np.append(kept.nearest, index), rows, clock)
            if attempt.conflict is None:
                kept = _Kept.of(system, rows.copy(), attempt.weights)
                continue
            rows[index] = False
            if len(kept.nearest) < 8 * system.width:
                nearest = np.union1d(kept.nearest, attempt.conflict[attempt.conflict != index])
                kept = replace(kept, nearest=nearest)
        return kept


def _put_back(system: Inequalities, weights: Floats, clock: Clock) -> _Kept:
    slack = system.slack(weights)
    kept = _Kept.of(system, system.right(weights) & (slack > 1e-7), weights)
    wrong = np.flatnonzero(~kept.rows)
    wrong = wrong[np.argsort(-slack[wrong], kind="stable")]
    # Rows within the margin are as likely innocent as not, so as many as possible go back.
    kept = kept.with_all_that_fit(system, wrong[slack[wrong] > -1].tolist(), clock)

    # The others are the likeliest to be mislabelled. A line can often be bent round one or two
    # of them, and those must go back; so look for the choice that lets the fewest escape.
    far = wrong[slack[wrong] <= -1].tolist()[::-1]
    fitting = [i for i in far if kept.with_all_that_fit(system, [i], clock).rows[i]]
    orders = [fitting[first:] + fitting[:first] for first in range(len(fitting))[:_ORDERS]]
    outcomes = (kept.with_all_that_fit(system, order, clock) for order in orders)
    return min(outcomes, key=lambda outcome: int(outcome.rows.sum()), default=kept)
