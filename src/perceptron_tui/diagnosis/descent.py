"""A quick search for one vector for each class. It can prove classes apart, never the opposite."""

from itertools import count

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask, slices
from perceptron_tui.diagnosis.separability import spread_out
from perceptron_tui.diagnosis.solver import MOST_CELLS, Clock

_SAMPLE = 2000
_ROUNDS = 8
_STEPS = 300
# In multiplications. A fit is only a short cut, so it must leave the time to the programmes.
_MOST_WORK = 4_000_000_000
_WORK_PER_SCORE = 100
_MEMORY = 10
_SHORTEST_STEP = 1e-12
_PATIENT_STEPS = 1000
# A fit remembers some twenty copies of its weights.
_MOST_WEIGHTS = 5_000_000


class ScaledRows:
    """The rows with their bias entry, centred if there is a bias, and with columns of like size."""

    def __init__(self, dataset: Dataset, has_bias: bool) -> None:
        self.codes, self.classes = dataset.codes, len(dataset.classes)
        self._features, self._has_bias = dataset.features, has_bias
        sample = self._features.rows(spread_out(len(dataset), _SAMPLE))
        self._centre = sample.mean(axis=0) if has_bias else np.zeros(self._features.count)
        spread = np.abs(sample - self._centre).max(axis=0)
        self._spread = np.where(spread > 1e-150, spread, 1)
        self.width = self._features.count + 1

    def take(self, indices: Ints | slice) -> Floats:
        scaled = (self._features.rows(indices) - self._centre) / self._spread
        return np.column_stack([np.full(len(scaled), float(self._has_bias)), scaled])

    def check(self, weights: Floats, clock: Clock) -> tuple[Mask, Ints]:
        """Whether each class beats each other on all its own rows, and the rows where one fails.

        A lead counts only if it is more than all rounding, in the features and the sums, can be.
        """
        sizes = np.append(1, (self._features.largest + np.abs(self._centre)) / self._spread)
        rounding = (self.width + 8) * np.finfo(float).eps * (sizes @ np.abs(weights))
        beats, wrong = np.ones((self.classes, self.classes), bool), []
        for part in slices(len(self.codes), self.width + self.classes):
            clock.left()
            codes = self.codes[part]
            places, rivals = np.nonzero(~_leads(self.take(part) @ weights, rounding, codes))
            beats[codes[places], rivals] = False
            wrong.append(part.start + np.unique(places))
        return beats, np.concatenate(wrong)


def _leads(scores: Floats, rounding: Floats, codes: Ints) -> Mask:
    """Whether each row's own class is ahead of each other by more than their rounding."""
    own = np.arange(len(codes)), codes
    ahead = (scores - rounding)[own][:, None] > scores + rounding
    ahead[own] = True
    return ahead


def descend(rows: ScaledRows, clock: Clock, patient: bool = False) -> Mask:
    """Whether each class beats each other, under vectors fitted to a growing sample of the rows.

    A patient fit is for problems too large for a programme, and goes on while the clock allows.
    """
    working = spread_out(len(rows.codes), _SAMPLE)
    weights = np.zeros((rows.width, rows.classes))
    for _ in count() if patient else range(_ROUNDS):
        work = len(working) * (weights.size + _WORK_PER_SCORE * rows.classes)
        steps = _PATIENT_STEPS if patient else min(_STEPS, _MOST_WORK // work)
        weights = _fit(rows.take(working), rows.codes[working], weights, clock, steps)
        beats, wrong = rows.check(weights, clock)
        if not len(wrong) or np.isin(wrong, working).any():
            break
        working = np.concatenate([working, wrong[spread_out(len(wrong), _SAMPLE)]])
    return beats


def fits_sparse_rows(dataset: Dataset, has_bias: bool, clock: Clock) -> bool:
    """Whether a fit to all the rows, as they are stored, gets each right by more than rounding."""
    from scipy.sparse import csr_array, diags_array, hstack

    features, codes = dataset.features, dataset.codes
    width, classes = features.count + 1, len(dataset.classes)
    if width * classes > _MOST_WEIGHTS or len(dataset) * classes > MOST_CELLS:
        return False
    rows = hstack([csr_array(np.full((len(dataset), 1), float(has_bias))), features.values], "csr")
    # With columns of one length, a rare feature's weight moves as quickly as a common one's.
    lengths = np.sqrt((rows**2).sum(axis=0))
    rows = rows @ diags_array(1 / np.maximum(lengths, 1e-150))
    weights = _fit(rows, codes, np.zeros((width, classes)), clock, _PATIENT_STEPS)
    rounding = (features.terms + 8) * np.finfo(float).eps * (abs(rows) @ np.abs(weights))
    return bool(_leads(rows @ weights, rounding, codes).all())


def _fit(rows: Floats, codes: Ints, weights: Floats, clock: Clock, steps: int) -> Floats:
    """L-BFGS on the squared shortfalls of the leads from 1, until every row is clearly right."""
    own = np.arange(len(codes)), codes

    def measure(weights: Floats) -> tuple[float, Floats, float]:
        clock.left()
        scores = rows @ weights
        short = np.maximum(0, 1 + scores - scores[own][:, None])
        short[own] = 0
        loss, worst = float(np.vdot(short, short)) / 2, float(short.max())
        short[own] = -short.sum(axis=1)
        return loss, rows.T @ short, worst

    loss, slope, worst = measure(weights)
    history: list[tuple[Floats, Floats]] = []
    for _ in range(steps):
        if worst < 0.9 or not slope.any():
            break
        step = -_newton_like(slope, history)
        while (found := measure(weights + step))[0] > loss + 1e-4 * np.vdot(slope, step):
            step /= 2
        turn = found[1] - slope
        weights, (loss, slope, worst) = weights + step, found
        if np.abs(step).max() < _SHORTEST_STEP or not np.vdot(step, turn) > 0:
            break
        history = [*history[1 - _MEMORY :], (step, turn)]
    return weights


def _newton_like(slope: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    """The slope divided by the curvature that the last steps, and their turns of slope, met."""
    if not history:
        return np.asarray(slope / np.abs(slope).max())
    direction, shares = slope.copy(), []
    for step, turn in reversed(history):
        shares.append(np.vdot(step, direction) / np.vdot(step, turn))
        direction -= shares[-1] * turn
    step, turn = history[-1]
    direction *= np.vdot(step, turn) / np.vdot(turn, turn)
    for step, turn in history:
        direction += (shares.pop() - np.vdot(turn, direction) / np.vdot(step, turn)) * step
    return direction
