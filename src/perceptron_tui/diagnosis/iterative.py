"""The widest margin by products with the rows alone, for rows too large to factorise.

This is the method of multipliers. Each round minimises the weights' squared length plus a squared
penalty on the leads that fall short, by Newton steps that conjugate gradients find.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Mask
from perceptron_tui.diagnosis.solver import Clock, Undecided
from perceptron_tui.diagnosis.widest import TOO_FINE, Best, gap, is_verified

_ROUNDS = 60
_NEWTON_STEPS = 50
_SETTLED = 1e-9
_STIFFENING = 2


@dataclass(frozen=True)
class SignedRows:
    """y·(lead, values - centre), which is never written out: sparse values stay sparse."""

    values: Any
    labels: Labels
    lead: float
    centre: Floats

    def leads(self, weights: Floats) -> Floats:
        bias = self.lead * weights[0] - self.centre @ weights[1:]
        return np.asarray((self.values @ weights[1:] + bias) * self.labels)

    def mix(self, shares: Floats) -> Floats:
        signed = shares * self.labels
        total = signed.sum()
        return np.append(self.lead * total, signed @ self.values - total * self.centre)

    def take(self, chosen: Mask) -> "SignedRows":
        return SignedRows(self.values[chosen], self.labels[chosen], self.lead, self.centre)


def margin_through_origin(rows: SignedRows, radius: float, clock: Clock) -> float:
    weights, shares = _shortest_weights(rows, radius, clock, free_bias=False)
    margin = float(rows.leads(weights).min() / np.linalg.norm(weights))
    _verify(margin, rows.mix(shares / shares.sum()))
    return margin


def widest_direction(dataset: Dataset, clock: Clock) -> tuple[Best, Floats]:
    """With a free bias, which the weights leave out. Also each row's place, from the first's."""
    features, labels = dataset.features, dataset.labels
    centre = features.values.mean(axis=0)
    squares = features.squared_lengths.mean()
    spread = float(max(squares - centre @ centre, 1e-12 * squares)) ** 0.5
    rows = SignedRows(features.values, labels, spread, centre)
    weights, shares = _shortest_weights(rows, spread, clock, free_bias=True)
    weights = weights[1:] / np.linalg.norm(weights[1:])
    along = features.times(weights)
    margin = gap(along, labels)[0]
    # With half of the mix from each class, no bias changes what it scores.
    totals = np.where(labels > 0, shares[labels > 0].sum(), shares[labels < 0].sum())
    _verify(margin, rows.mix(shares / totals / 2))
    return Best(weights, margin, np.flatnonzero(shares)), along - along[0]


def _verify(margin: float, mix: Floats) -> None:
    if not is_verified(margin, float(np.linalg.norm(mix))):
        raise Undecided(TOO_FINE)


def _shortest_weights(
    rows: SignedRows, radius: float, clock: Clock, free_bias: bool
) -> tuple[Floats, Floats]:
    """The shortest weights that give every row a lead of 1, and the rows' shares in them."""
    prices = np.ones(len(rows.centre) + 1)
    prices[0] = 0 if free_bias else 1
    weights, shares, stiffness = np.zeros(len(prices)), np.zeros(len(rows.labels)), radius**-2
    for _ in range(_ROUNDS):
        aims = 1 + shares / stiffness
        weights = _minimised(rows, weights, aims, prices / stiffness, clock)
        before, shares = shares, stiffness * np.maximum(0, aims - rows.leads(weights))
        if np.abs(shares - before).max() <= _SETTLED * stiffness:
            return weights, shares
        stiffness *= _STIFFENING
    raise Undecided(TOO_FINE)


def _minimised(
    rows: SignedRows, weights: Floats, aims: Floats, prices: Floats, clock: Clock
) -> Floats:
    """The weights with the least Σ price × weight² + Σ max(0, aim - lead)²."""
    first_steepness = None
    for _ in range(_NEWTON_STEPS):
        short = aims - rows.leads(weights)
        slope = prices * weights - rows.mix(np.maximum(0, short))
        steepness = np.linalg.norm(slope)
        first_steepness = first_steepness or steepness
        if steepness <= 1e-3 * first_steepness:
            break
        step = _newton_step(rows.take(short > 0), prices, slope, clock)
        first_cost, rising_cost = float(prices * step @ weights), float(prices @ step**2)
        weights = weights + step * _best_length(short, rows.leads(step), first_cost, rising_cost)
    return weights


def _newton_step(active: SignedRows, prices: Floats, slope: Floats, clock: Clock) -> Floats:
    from scipy.sparse.linalg import LinearOperator, cg

    def curvature_times(vector: Floats) -> Floats:
        clock.left()
        return prices * vector + active.mix(active.leads(vector))

    curvature = LinearOperator((len(slope), len(slope)), curvature_times, dtype=float)
    return np.asarray(cg(curvature, -slope, rtol=0.1, maxiter=200)[0])


def _best_length(short: Floats, gains: Floats, first_cost: float, rising_cost: float) -> float:
    """How much of a step to take, by bisecting on the slope along it."""
    low, high = 0.0, 2.0
    for _ in range(20):
        middle = (low + high) / 2
        if first_cost + middle * rising_cost < gains @ np.maximum(0, short - middle * gains):
            low = middle
        else:
            high = middle
    return high
