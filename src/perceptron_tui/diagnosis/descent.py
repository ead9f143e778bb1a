"""Newton's method on the squared hinge loss, for wide tables and for many classes.

It only multiplies by the rows, so sparse ones stay sparse. It can find weights that separate the
rows, but it can never show that there are none.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask, slices
from perceptron_tui.diagnosis.solvers import (
    MOST_SOLVER_CELLS,
    Clock,
    evenly_spaced,
    is_wide_and_sparse,
)
from perceptron_tui.model.base import rounding_bound

_FIT_ROWS = 2000
_ROUNDS = 8
_STEPS = 30
# A quick fit is only a short cut, so it must leave time for the linear programs.
_MOST_MULTIPLICATIONS = 4_000_000_000
_MOST_PRODUCTS = 200


@dataclass(frozen=True)
class SignedRows:
    """The rows y·(bias input, x - centre), which are never written out."""

    values: Any
    labels: Any
    bias_input: float
    centre: Floats

    def scores(self, weights: Floats) -> Floats:
        bias = self.bias_input * weights[0] - self.centre @ weights[1:]
        return np.asarray(self.values @ weights[1:] + bias)

    def weighted_sum(self, shares: Floats) -> Floats:
        total = shares.sum(axis=0)
        rest = self.values.T @ shares - np.multiply.outer(self.centre, total)
        return np.concatenate([[self.bias_input * total], rest])

    def margins(self, weights: Floats) -> Floats:
        return np.asarray(self.scores(weights) * self.labels)

    def combination(self, coefficients: Floats) -> Floats:
        return self.weighted_sum(coefficients * self.labels)


class _MulticlassRows(SignedRows):
    """There is a column of weights for each class, and a row has a margin over each class."""

    def margins(self, weights: Floats) -> Floats:
        scores = self.scores(weights)
        return np.asarray(scores[np.arange(len(scores)), self.labels, None] - scores)

    def combination(self, coefficients: Floats) -> Floats:
        shares = -coefficients
        shares[np.arange(len(shares)), self.labels] += coefficients.sum(axis=1)
        return self.weighted_sum(shares)


def descend(
    rows: SignedRows, weights: Floats, targets: Floats, costs: Any, clock: Clock, precision: float
) -> Iterator[Floats]:
    """Yield weights that lower Σ cost × weight² + Σ max(0, target - margin)², step by step.

    It ends when the gradient has shrunk to `precision` times its first length.
    """
    first_steepness = None
    while True:
        short = targets - rows.margins(weights)
        gradient = costs * weights - rows.combination(np.maximum(0, short))
        steepness = np.linalg.norm(gradient)
        first_steepness = first_steepness or steepness
        if steepness <= precision * first_steepness:
            return
        step = _newton_step(rows, short > 0, costs, gradient, clock)
        # Find how much of the step to take, by bisection on the slope along it.
        first, rise = np.vdot(costs * step, weights), np.vdot(costs * step, step)
        gains, low, high = rows.margins(step), 0.0, 2.0
        for _ in range(20):
            middle = (low + high) / 2
            falls = first + middle * rise < np.vdot(gains, np.maximum(0, short - middle * gains))
            low, high = (middle, high) if falls else (low, middle)
        yield (weights := weights + high * step)


def _newton_step(rows: SignedRows, short: Mask, costs: Any, gradient: Floats, clock: Clock) -> Any:
    """Divide the gradient by the curvature, roughly, by the method of conjugate gradients."""
    used = short.reshape(len(short), -1).any(axis=1)
    rows, short = replace(rows, values=rows.values[used], labels=rows.labels[used]), short[used]
    step, residual, direction = np.zeros_like(gradient), -gradient, -gradient
    first = error = np.vdot(residual, residual)
    for _ in range(_MOST_PRODUCTS):
        clock.left()
        bent = costs * direction + rows.combination(short * rows.margins(direction))
        length = error / np.vdot(direction, bent)
        step, residual = step + length * direction, residual - length * bent
        before, error = error, np.vdot(residual, residual)
        if not error > first / 100:
            break
        direction = residual + error / before * direction
    return step


def fit_classes(dataset: Dataset, has_bias: bool, clock: Clock, patient: bool) -> Mask:
    """Fit a vector for each class, and return whether each class beats each other on all its rows.

    A patient fit is for problems too large for a linear program, so it is given more steps.
    """
    features, codes, classes = dataset.features, dataset.codes, len(dataset.classes)
    stays_sparse = is_wide_and_sparse(features)
    if stays_sparse and max(len(dataset), 5 * features.count) * classes > MOST_SOLVER_CELLS:
        return np.eye(classes, dtype=bool)  # The weights and scores would take too much memory.
    working = evenly_spaced(len(dataset), len(dataset) if stays_sparse else _FIT_ROWS)
    centre = np.zeros(features.count) if stays_sparse else features.rows(working).mean(axis=0)
    centre *= has_bias
    values: Any = features.values if stays_sparse else features.rows(working) - centre
    # With columns of one size, a rare feature's weight moves as quickly as a common one's.
    sizes = np.sqrt((values**2).mean(axis=0))
    factors = 1 / np.where(sizes > 1e-150, sizes, 1)
    weights = np.zeros((features.count + 1, classes))
    for _ in count() if patient else range(_ROUNDS):
        scaled = (values * factors).tocsr() if stays_sparse else values * factors
        rows = _MulticlassRows(scaled, codes[working], has_bias, np.zeros(features.count))
        targets = 1.0 * (codes[working, None] != np.arange(classes))
        work = 10 * (values.size + 100 * len(working)) * classes
        steps = 3 * _STEPS if patient else min(_STEPS, _MOST_MULTIPLICATIONS // work)
        for better in islice(descend(rows, weights, targets, 1e-9, clock, 1e-7), steps):
            weights = better
            if (targets - rows.margins(weights)).max() < 0.9:
                break
        slopes = weights[1:] * factors[:, None]
        beats, wrong = _check(dataset, weights[0] - centre @ slopes, slopes, clock)
        if not len(wrong) or np.isin(wrong, working).any():
            break
        working = np.concatenate([working, wrong[evenly_spaced(len(wrong), _FIT_ROWS)]])
        values = features.rows(working) - centre  # Sparse rows never come here, as all are in use.
    return beats


def _check(dataset: Dataset, biases: Floats, weights: Floats, clock: Clock) -> tuple[Mask, Ints]:
    """Return whether each class beats each other by more than rounding, and the rows that fail."""
    features, classes, sizes = dataset.features, len(dataset.classes), np.abs(weights)
    beats, wrong = np.ones((classes, classes), bool), []
    for part in slices(len(dataset), features.terms + classes):
        clock.left()
        rows, codes = features.values[part], dataset.codes[part]
        scores = rows @ weights + biases
        errors = rounding_bound(features.terms, abs(rows) @ sizes + abs(biases))
        own = np.arange(len(codes)), codes
        ahead = (scores - errors)[own][:, None] > scores + errors
        ahead[own] = True
        indices, others = np.nonzero(~ahead)
        beats[codes[indices], others] = False
        wrong.append(part.start + np.unique(indices))
    return beats, np.concatenate(wrong)
