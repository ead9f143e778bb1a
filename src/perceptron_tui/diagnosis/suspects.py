"""A small set of rows whose removal leaves the rest separable."""

import numpy as np

from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.diagnosis.separability import TOO_CLOSE, Inequalities
from perceptron_tui.diagnosis.solvers import Clock, LinearProgram, Undecided, evenly_spaced, lowest

_MOST_FITTED = 5000
_ROUNDS = 8
_ORDERS = 12
_CLEAR = 1e-7


def rows_to_remove(system: Inequalities, clock: Clock) -> Ints:
    """Return rows whose removal makes the rest separable. None of them can be put back."""
    weights = _best_line(system, clock)
    margins = system.margins(weights)
    kept = system.right(weights) & (margins > _CLEAR)
    wrong = np.flatnonzero(~kept)
    wrong = wrong[np.argsort(-margins[wrong], kind="stable")]
    # Rows within the margin may well be labelled rightly, so as many as possible go back.
    near, far = wrong[margins[wrong] > -1], wrong[margins[wrong] <= -1][::-1]
    fitting, weights = _put_back(system, kept, weights, near, clock)
    kept[fitting] = True

    # The others are the likeliest to be mislabelled. A line can often be bent round one or two
    # of them, and those must go back; so look for the choice that lets the fewest escape.
    fitting, _ = _put_back(system, kept, weights, far, clock, together=False)
    orders = (np.roll(fitting, -first) for first in range(min(len(fitting), _ORDERS)))
    outcomes = (_put_back(system, kept, weights, order, clock) for order in orders)
    fitting, weights = min(outcomes, key=lambda outcome: len(outcome[0]), default=([], weights))
    kept[fitting] = True
    if not system.right(weights)[kept].all():
        raise Undecided(TOO_CLOSE)
    return np.flatnonzero(~kept)


def is_enough_alone(system: Inequalities, conflict: Ints, index: int, clock: Clock) -> bool:
    """Whether the rows are separable without this one row of a conflict."""
    others = np.arange(len(system.dataset)) != index
    weights, remaining = system.attempt(conflict[conflict != index], others, clock)
    return remaining is None and bool(system.right(weights)[others].all())


def _best_line(system: Inequalities, clock: Clock) -> Floats:
    """Fit a sample of all rows, then of ever fewer rows nearest the line, while that helps."""
    band = np.arange(len(system.dataset))
    best, fewest = np.zeros(system.width), len(band) + 1
    while True:
        sample = band[evenly_spaced(len(band), _MOST_FITTED)]
        weights = _robust_weights(system.vectors(sample), clock)
        margins = system.margins(weights)
        if (wrong := int((margins <= _CLEAR).sum())) >= fewest:
            return best
        if len(band) <= _MOST_FITTED:
            return weights
        best, fewest, count = weights, wrong, max(_MOST_FITTED, len(band) // 5)
        band = np.sort(np.argpartition(np.abs(margins), count)[:count])


def _robust_weights(vectors: Floats, clock: Clock) -> Floats:
    """Minimize Σ cost × max(0, 1 − margin) several times, with the worst rows costing less."""
    costs = np.ones(len(vectors))
    program = LinearProgram(costs, vectors.T, 0)  # The dual form has only a row for each weight.
    found: list[Floats] = []
    for _ in range(_ROUNDS):
        found.append(-program.solve(np.zeros_like(costs), costs, clock)[1])
        if len(found) > 1 and np.allclose(found[-1], found[-2]):
            break
        costs = 1 / (1 + 10 * np.maximum(0, 1 - vectors @ found[-1]))
    return min(reversed(found), key=lambda weights: (vectors @ weights <= 1e-9).sum())


def _put_back(
    system: Inequalities,
    kept: Mask,
    weights: Floats,
    waiting: Ints,
    clock: Clock,
    together: bool = True,
) -> tuple[list[int], Floats]:
    """Return the waiting rows that can join the kept ones, and weights that get them right.

    With `together`, a row that fits stays while the next ones are tried. One try is enough,
    since a row that is refused now would be refused later too.
    """
    nearest = lowest(system.margins(weights), kept, 3 * system.width)
    fitting, vectors = [], system.vectors(waiting)
    while len(waiting):
        index, waiting, vectors = int(waiting[0]), waiting[1:], vectors[1:]
        rows = kept.copy()
        rows[index] = True
        tilted, conflict = system.attempt(np.append(nearest, index), rows, clock)
        if conflict is None:
            fitting.append(index)
            if together:
                kept, weights = rows, tilted
                nearest = lowest(system.margins(weights), kept, 3 * system.width)
            continue
        blockers = conflict[conflict != index]
        if (blocked := _blocked_by(system.vectors(blockers), vectors)).any():
            waiting, vectors = waiting[~blocked], vectors[~blocked]
        if len(nearest) < 8 * system.width:
            nearest = np.union1d(nearest, blockers)
    return fitting, weights


def _blocked_by(blockers: Floats, vectors: Floats) -> Mask:
    """Find the vectors that oppose a convex combination of the blockers, and so conflict.

    One conflict settles thousands of rows in this way, each of which would cost a program.
    """
    if not len(blockers) or np.linalg.cond(blockers) > 1 / _CLEAR:
        return np.zeros(len(vectors), bool)
    shares = vectors @ -np.linalg.pinv(blockers)
    blocked = shares.min(axis=1) > _CLEAR * shares.max(axis=1)
    # Categories and repeated rows give conflicts that span only some directions.
    missed = np.abs(shares[blocked] @ blockers + vectors[blocked]).max(axis=1)
    blocked[blocked] = missed < _CLEAR * np.abs(vectors[blocked]).max(axis=1)
    return np.asarray(blocked)
