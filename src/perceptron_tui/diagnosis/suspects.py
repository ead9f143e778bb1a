"""A small set of rows whose removal leaves the rest separable."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.diagnosis.separability import Inequalities
from perceptron_tui.diagnosis.solvers import (
    Clock,
    LeastViolation,
    Undecided,
    evenly_spaced,
    lowest,
)

_MOST_FITTED = 5000
_NARROWING = 5
_ROUNDS = 8
_ORDERS = 12
_CLEAR = 1e-7
# A class that would lose this many rows, and this share of itself, has more than stray labels.
_OVERLAP_ROWS = 20
_OVERLAP_SHARE = 0.2


class Overlap(NamedTuple):
    name: str
    removed: int
    size: int


def worst_overlap(dataset: Dataset, removed: Ints) -> Overlap | None:
    """Return the class that would lose the largest share, if wrong labels cannot explain it."""
    sizes = np.bincount(dataset.codes, minlength=len(dataset.classes))
    lost = np.bincount(dataset.codes[removed], minlength=len(sizes))
    shares = np.where(lost >= _OVERLAP_ROWS, lost / np.maximum(sizes, 1), 0)
    worst = int(shares.argmax())
    if shares[worst] < _OVERLAP_SHARE:
        return None
    return Overlap(dataset.classes[worst], int(lost[worst]), int(sizes[worst]))


def find_suspects(system: Inequalities, clock: Clock) -> Ints:
    """Return rows whose removal makes the rest separable. None of them can be put back."""
    kept = _put_back(system, _best_line(system, clock), clock)
    if not system.right(kept.weights)[kept.rows].all():
        raise Undecided("the classes come closer than the solver's precision")
    return np.flatnonzero(~kept.rows)


def single_removals(system: Inequalities, conflict: Ints, clock: Clock) -> Ints:
    """Return every row whose removal is enough by itself. Each such row is in every conflict."""
    enough = []
    for index in conflict.tolist():
        others = np.arange(len(system.dataset)) != index
        attempt = system.attempt(conflict[conflict != index], others, clock)
        if attempt.conflict is None and system.right(attempt.weights)[others].all():
            enough.append(index)
    return np.array(enough, np.int64)


def _best_line(system: Inequalities, clock: Clock) -> Floats:
    """Fit a sample of all rows, then of ever fewer rows nearest the line, while that helps."""
    band = np.arange(len(system.dataset))
    best, fewest = np.zeros(system.width), len(band) + 1
    while True:
        weights = _robust_weights(
            system.vectors(band[evenly_spaced(len(band), _MOST_FITTED)]), clock
        )
        margins = system.margins(weights)
        wrong = int((margins <= _CLEAR).sum())
        if wrong >= fewest:
            return best
        if len(band) <= _MOST_FITTED:
            return weights
        best, fewest = weights, wrong
        count = max(_MOST_FITTED, len(band) // _NARROWING)
        band = np.sort(np.argpartition(np.abs(margins), count)[:count])


def _robust_weights(vectors: Floats, clock: Clock) -> Floats:
    """Minimize the total violation several times, with the worst rows counting for less."""
    program, costs = LeastViolation(vectors), np.ones(len(vectors))
    best, fewest, previous = np.zeros(vectors.shape[1]), len(vectors) + 1, None
    for _ in range(_ROUNDS):
        weights = program.solve(costs, clock)
        margins = vectors @ weights
        if (wrong := int((margins <= 1e-9).sum())) <= fewest:
            best, fewest = weights, wrong
        if previous is not None and np.allclose(weights, previous):
            break
        costs, previous = 1 / (1 + 10 * np.maximum(0, 1 - margins)), weights
    return best


@dataclass(frozen=True)
class _Kept:
    """Rows known to be separable, with weights that show it and the rows nearest that line."""

    rows: Mask
    weights: Floats
    nearest: Ints

    @staticmethod
    def of(system: Inequalities, rows: Mask, weights: Floats) -> "_Kept":
        return _Kept(rows, weights, lowest(system.margins(weights), rows, 3 * system.width))

    def try_each(
        self, system: Inequalities, waiting: Ints, clock: Clock, together: bool
    ) -> tuple["_Kept", list[int]]:
        """Try to add each waiting row. Return what is then kept, and the rows that fitted.

        With `together`, a row that fits stays while the next ones are tried. One try is enough,
        since a row that is refused now would be refused later too.
        """
        kept, fitting, vectors = self, [], system.vectors(waiting)
        while len(waiting):
            index, waiting, vectors = int(waiting[0]), waiting[1:], vectors[1:]
            rows = kept.rows.copy()
            rows[index] = True
            attempt = system.attempt(np.append(kept.nearest, index), rows, clock)
            if attempt.conflict is None:
                fitting.append(index)
                kept = _Kept.of(system, rows, attempt.weights) if together else kept
                continue
            blockers = attempt.conflict[attempt.conflict != index]
            if (blocked := _blocked_by(system.vectors(blockers), vectors)).any():
                waiting, vectors = waiting[~blocked], vectors[~blocked]
            if len(kept.nearest) < 8 * system.width:
                kept = replace(kept, nearest=np.union1d(kept.nearest, blockers))
        return kept, fitting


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


def _put_back(system: Inequalities, weights: Floats, clock: Clock) -> _Kept:
    margins = system.margins(weights)
    kept = _Kept.of(system, system.right(weights) & (margins > _CLEAR), weights)
    wrong = np.flatnonzero(~kept.rows)
    wrong = wrong[np.argsort(-margins[wrong], kind="stable")]
    # Rows within the margin may well be labelled rightly, so as many as possible go back.
    kept, _ = kept.try_each(system, wrong[margins[wrong] > -1], clock, together=True)

    # The others are the likeliest to be mislabelled. A line can often be bent round one or two
    # of them, and those must go back; so look for the choice that lets the fewest escape.
    far = wrong[margins[wrong] <= -1][::-1]
    _, fitting = kept.try_each(system, far, clock, together=False)
    orders = (np.roll(fitting, -first) for first in range(min(len(fitting), _ORDERS)))
    outcomes = (kept.try_each(system, order, clock, together=True)[0] for order in orders)
    return min(outcomes, key=lambda outcome: int(outcome.rows.sum()), default=kept)
