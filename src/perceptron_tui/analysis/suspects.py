"""A small set of rows whose removal leaves the rest separable."""

import numpy as np

from perceptron_tui.analysis.separability import Inequalities, lowest
from perceptron_tui.analysis.solver import Clock, LeastViolation, Undecided
from perceptron_tui.data.features import Floats, Ints

_MOST_FITTED = 5000
_ROUNDS = 8


def find_suspects(system: Inequalities, clock: Clock) -> Ints:
    """None of the rows returned can be put back."""
    suspects, weights = _put_back(system, _robust_weights(system, clock), clock)
    if not np.delete(system.right(weights), suspects).all():
        raise Undecided("the classes come closer than the solver's precision")
    return suspects


def _robust_weights(system: Inequalities, clock: Clock) -> Floats:
    """Least total violation, again and again with the worst violators counting for less."""
    vectors = system.vectors(system.spread_out(_MOST_FITTED))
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


def _put_back(system: Inequalities, weights: Floats, clock: Clock) -> tuple[Ints, Floats]:
    """Try each wrong row in turn, the nearest first. A row refused once stays refused."""
    slack = system.slack(weights)
    kept = system.right(weights) & (slack > 1e-7)
    nearest = lowest(slack, kept, 3 * system.width)
    candidates = np.flatnonzero(~kept)
    for index in candidates[np.argsort(-slack[candidates], kind="stable")].tolist():
        kept[index] = True
        attempt = system.attempt(np.append(nearest, index), kept, clock)
        if attempt.conflict is None:
            weights = attempt.weights
            nearest = lowest(system.slack(weights), kept, 3 * system.width)
        else:
            kept[index] = False
            if len(nearest) < 8 * system.width:
                nearest = np.union1d(nearest, attempt.conflict[attempt.conflict != index])
    return np.flatnonzero(~kept), weights
