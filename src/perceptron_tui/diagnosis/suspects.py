"""A small set of rows whose removal leaves the rest separable."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.diagnosis.separability import Inequalities, lowest, spread_out
from perceptron_tui.diagnosis.solver import Clock, LeastViolation, Undecided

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
    in_the_way: int
    size: int


def worst_overlap(dataset: Dataset, in_the_way: Ints) -> Overlap | None:
    """The class that would lose most of itself, if that is too much to call its rows suspects."""
    sizes = np.bincount(dataset.codes, minlength=len(dataset.classes))
    lost = np.bincount(dataset.codes[in_the_way], minlength=len(sizes))
    shares = np.where(lost >= _OVERLAP_ROWS, lost / np.maximum(sizes, 1), 0)
    worst = int(shares.argmax())
    if shares[worst] < _OVERLAP_SHARE:
        return None
    return Overlap(dataset.classes[worst], int(lost[worst]), int(sizes[worst]))


def find_suspects(system: Inequalities, clock: Clock) -> Ints:
    """None of the rows returned can be put back."""
    kept = _put_back(system, _closing_in(system, clock), clock)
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


def _closing_in(system: Inequalities, clock: Clock) -> Floats:
    """Fit a sample of all rows, then of ever fewer rows nearest the line, while that helps."""
    band = np.arange(len(system.dataset))
    best, fewest = np.zeros(system.width), len(band) + 1
    while True:
        weights = _robust_weights(system.vectors(band[spread_out(len(band), _MOST_FITTED)]), clock)
        slack = system.slack(weights)
        wrong = int((slack <= _CLEAR).sum())
        if wrong >= fewest:
            return best
        if len(band) <= _MOST_FITTED:
            return weights
        best, fewest = weights, wrong
        count = max(_MOST_FITTED, len(band) // _NARROWING)
        band = np.sort(np.argpartition(np.abs(slack), count)[:count])


def _robust_weights(vectors: Floats, clock: Clock) -> Floats:
    """Least total violation, again and again with the worst violators counting for less."""
    programme, costs = LeastViolation(vectors), np.ones(len(vectors))
    best, fewest, previous = np.zeros(vectors.shape[1]), len(vectors) + 1, None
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

    def try_each(
        self, system: Inequalities, waiting: Ints, clock: Clock, together: bool
    ) -> tuple["_Kept", list[int]]:
        """What is kept in the end, and the rows that fit. Only `together` keeps them as it goes.

        One try each is enough: a row that is refused now would be refused later too.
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
    """Which vectors point against a positive mix of the blockers, and so conflict with them.

    One conflict settles thousands of rows in this way, each of which would cost a programme.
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
    slack = system.slack(weights)
    kept = _Kept.of(system, system.right(weights) & (slack > _CLEAR), weights)
    wrong = np.flatnonzero(~kept.rows)
    wrong = wrong[np.argsort(-slack[wrong], kind="stable")]
    # Rows within the margin are as likely innocent as not, so as many as possible go back.
    kept, _ = kept.try_each(system, wrong[slack[wrong] > -1], clock, together=True)

    # The others are the likeliest to be mislabelled. A line can often be bent round one or two
    # of them, and those must go back; so look for the choice that lets the fewest escape.
    far = wrong[slack[wrong] <= -1][::-1]
    _, fitting = kept.try_each(system, far, clock, together=False)
    orders = (np.roll(fitting, -first) for first in range(min(len(fitting), _ORDERS)))
    outcomes = (kept.try_each(system, order, clock, together=True)[0] for order in orders)
    return min(outcomes, key=lambda outcome: int(outcome.rows.sum()), default=kept)
