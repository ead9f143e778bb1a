"""The radius, Novikoff's margin and the geometric margin.

There are two methods. Least squares keeps its digits on badly scaled rows, but takes cubic time.
Iteration only multiplies by the rows, so it suits large tables. Both verify their answers.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import ceil, log10
from typing import Any, NamedTuple, TypeVar

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, slices
from perceptron_tui.diagnosis.solvers import (
    Clock,
    Undecided,
    can_be_dense,
    evenly_spaced,
    is_large,
    lowest,
    shortest_combination,
)
from perceptron_tui.rules.options import Rule

Answer = TypeVar("Answer")

_TIE = 1e-7
_TOLERANCE = 1e-4
_TOO_FINE = "the margin is too small beside the rows for float64 to verify it"
# With more rows and features than this, no time is kept back for least squares.
_MOST_FOR_LEAST_SQUARES = 3000
# A bias input this many times the radius makes the bias so cheap that the margin is within a
# millionth of the geometric one.
_CHEAP_BIAS = 1e3
_TRIES = 3
_WIDEST_RANGE = 1e8
_ROUNDS = 60
_NEWTON_STEPS = 50
_SETTLED = 1e-9


class WidestLine(NamedTuple):
    margin: float
    """The distance from the line to the nearest rows."""
    coefficients: list[float]
    """Bias first, scaled so that the nearest rows score ±1."""
    support_rows: list[int]


class _Best(NamedTuple):
    weights: Floats
    """The direction, as a vector of length 1."""
    margin: float
    active: Ints
    """The indices of rows that hold the weights in place."""


def radius_and_bias_input(longest_squared: float, rule: Rule) -> tuple[float, float]:
    """A run trains on the vectors (bias input, x). `longest_squared` is the largest ‖x‖²."""
    bias_squared = longest_squared if rule.bias == "radius" else float(rule.has_bias)
    return (bias_squared + longest_squared) ** 0.5, bias_squared**0.5


def largest_margin(dataset: Dataset, rule: Rule, clock: Clock) -> float:
    """Return Novikoff's margin, for which the bias is a weight like any other."""
    features = dataset.features
    radius, bias_input = radius_and_bias_input(float(features.squared_lengths.max()), rule)
    rows = _SignedRows(features.values, dataset.labels, bias_input, np.zeros(features.count))
    return _by_either(
        features,
        partial(_iterated_margin, rows, radius),
        partial(_least_squares_margin, dataset, bias_input),
        clock,
    )


def standardized_margin(dataset: Dataset, rule: Rule, clock: Clock) -> tuple[float, float]:
    """Return the radius and Novikoff's margin that --standardize would give."""
    features = dataset.features
    if not can_be_dense(features, len(features)):
        raise Undecided("there are too many cells for --standardize")
    if not (features.is_sparse and is_large(features)):
        scaled = dataset.transformed(degree=dataset.preprocessor.degree, standardize=True)
        radius, _ = radius_and_bias_input(float(scaled.features.squared_lengths.max()), rule)
        return radius, largest_margin(scaled, rule, clock)

    means = features.values.mean(axis=0)
    squares = (features.values**2).mean(axis=0)
    varies = squares - means**2 > 1e-12 * squares
    factors = np.where(varies, squares - means**2, np.inf) ** -0.5
    values: Any = features.values * factors
    values, centre = values.tocsr(), means * factors
    lengths = (values**2).sum(axis=1) - 2 * values @ centre + centre @ centre
    radius, bias_input = radius_and_bias_input(float(lengths.max()), rule)
    rows = _SignedRows(values, dataset.labels, bias_input, centre)
    return radius, _iterated_margin(rows, radius, clock)


def widest_line(dataset: Dataset, clock: Clock) -> WidestLine:
    """Find the line down the middle of the widest gap between the classes."""
    features, labels = dataset.features, dataset.labels
    if labels.min() == labels.max():
        raise Undecided("there is only one class, and so no margin")
    best, along = _by_either(
        features,
        partial(_iterated_direction, dataset),
        partial(_least_squares_direction, dataset),
        clock,
    )
    margin, middle = _gap(along, labels)
    support = (along - middle) * labels <= margin * (1 + _TIE)
    support[best.active] = True
    line = np.append(-middle - features.row(0) @ best.weights, best.weights) / margin
    coefficients = rounded_line(line.tolist(), features.largest, places=10)
    return WidestLine(margin, coefficients, dataset.rows[support].tolist())


def rounded_line(coefficients: list[float], largest: Floats, places: int) -> list[float]:
    """Round each coefficient as far as leaves every score right to this many decimal places.

    >>> rounded_line([-4.99999999, 0.12345678, 1e-17], np.array([1000.0, 1.0]), places=3)
    [-5.0, 0.123457, 0.0]
    """
    return [
        round(coefficient, places + ceil(log10(size or 1))) + 0.0
        for coefficient, size in zip(coefficients, [1, *largest.tolist()], strict=True)
    ]


def _by_either(
    features: Features,
    iterate: Callable[[Clock], Answer],
    least_squares: Callable[[Clock], Answer],
    clock: Clock,
) -> Answer:
    if not can_be_dense(features, len(features)):
        return iterate(clock)
    if is_large(features):
        worth_both = min(len(features), features.count) <= _MOST_FOR_LEAST_SQUARES
        with suppress(Undecided):
            return iterate(clock.half() if worth_both else clock)
    clock.left()
    return least_squares(clock)


def _is_verified(margin: float, combination: Floats) -> bool:
    """Whether a margin is the largest. None exceeds the length of a convex combination of rows."""
    ceiling = float(np.linalg.norm(combination))
    return margin > 0 and abs(margin - ceiling) <= ceiling * _TOLERANCE


def _gap(along: Floats, labels: Labels) -> tuple[float, float]:
    """Return half the width of the gap between the classes on an axis, and its middle."""
    above, below = float(along[labels > 0].min()), float(along[labels < 0].max())
    return (above - below) / 2, (above + below) / 2


def _least_squares_margin(dataset: Dataset, bias_input: float, clock: Clock) -> float:
    """Return the largest margin through the origin of the rows y·(bias input, x)."""
    features, labels = dataset.features, dataset.labels
    first = np.array([bias_input, *features.row(0)])
    rows = _from_first_row(features)
    spread, distance = _longest_squared(rows) ** 0.5, float(np.linalg.norm(first))
    if distance <= _CHEAP_BIAS * spread or labels.min() == labels.max():
        rows[:, 0], rows[:, 1:] = bias_input, features.rows()
        return _best(rows, labels, clock).margin

    # Far from the origin the rows are nearly parallel, and rounding hides their differences.
    # A reflection keeps every margin, and puts all that the rows share on one axis.
    axis = int(np.abs(first).argmax())
    mirror = first / distance
    mirror[axis] += np.sign(first[axis])
    mirror /= np.linalg.norm(mirror)
    for part in slices(*rows.shape):
        rows[part] -= 2 * np.outer(rows[part] @ mirror, mirror)
    # That axis then acts as a cheap bias, and still does when it is shrunk.
    shrink = _CHEAP_BIAS * spread / distance
    rows[:, axis] = (rows[:, axis] - np.sign(first[axis]) * distance) * shrink
    best = _best(rows, labels, clock)
    best.weights[axis] *= shrink
    return best.margin / float(np.linalg.norm(best.weights))


def _least_squares_direction(dataset: Dataset, clock: Clock) -> tuple[_Best, Floats]:
    """Find the direction of the widest gap, and each row's position on it from the first row."""
    features, labels = dataset.features, dataset.labels
    rows = _from_first_row(features)
    rows[:, 0] = _CHEAP_BIAS * _longest_squared(rows) ** 0.5
    best, values = _best(rows, labels, clock), rows[:, 1:]

    # Differences between the active rows have no bias in them, which removes that millionth.
    first, others = best.active[0], best.active[1:]
    polished = _least_weights(values[others] - values[first], labels[others] - labels[first])
    weights = polished / np.linalg.norm(polished)
    if not _gap(values @ weights, labels)[0] >= best.margin * (1 - _TIE):
        weights = best.weights[1:] / np.linalg.norm(best.weights[1:])
    return best._replace(weights=weights), values @ weights


def _from_first_row(features: Features) -> Floats:
    """Subtract the first row from each, exactly if they are whole, and add a column of zeros."""
    rows = np.zeros((len(features), features.count + 1))
    stored = features.stored_rows() if features.is_sparse else features.stored
    np.subtract(stored, stored[0], out=rows[:, 1:], dtype=np.float64)
    rows /= features.scale
    return rows


def _longest_squared(values: Floats) -> float:
    return float(np.einsum("ij,ij->i", values, values).max())


def _best(rows: Floats, labels: Labels, clock: Clock) -> _Best:
    """Solve on a few rows, and add the nearest of the others until none is inside the margin."""
    batch = 3 * rows.shape[1] + 300
    working = evenly_spaced(len(rows), batch)
    while True:
        best = _solve(rows[working] * labels[working, None], clock)
        margins = rows @ best.weights * labels
        margin, on_working = float(margins.min()), float(margins[working].min())
        if margin >= on_working * (1 - _TIE):
            return _Best(best.weights, margin, working[best.active])
        working = np.concatenate([working, lowest(margins, margins < on_working, batch)])


def _solve(signed: Floats, clock: Clock) -> _Best:
    """Find weights whose margin on these signed rows is within 0.01% of the largest."""
    sizes, shrunk = np.abs(signed).max(axis=0), signed
    for _ in range(_TRIES):
        coefficients = shortest_combination(shrunk, clock)
        active, combination = np.flatnonzero(coefficients), coefficients @ signed
        # That combination points along the best weights, but its sum has lost most of its digits.
        weights = _least_weights(signed[active], np.ones(len(active)))
        weights /= np.linalg.norm(weights)
        margin = float((signed @ weights).min())
        if _is_verified(margin, combination):
            return _Best(weights, margin, active)
        if not (ceiling := np.linalg.norm(combination)) > 0:
            break
        # Columns that dwarf the margin can stop the solver early. Their weights cost next to
        # nothing, so the same rows are active when they are shrunk.
        largest = ceiling * _WIDEST_RANGE
        shrunk = signed * (largest / np.maximum(sizes, largest))
    raise Undecided(_TOO_FINE)


def _least_weights(rows: Floats, scores: Floats | Labels) -> Floats:
    """Return the shortest weights that give these independent rows these scores."""
    from scipy.linalg import qr, solve_triangular

    # With the largest columns first and pivoting, small columns keep their digits beside them.
    order = np.argsort(-np.abs(rows).max(axis=0, initial=0))
    basis, triangle, pivots = qr(rows.T[order], mode="economic", pivoting=True)
    if not 0 < len(rows) <= rows.shape[1] or not triangle.diagonal().all():
        raise Undecided(_TOO_FINE)
    weights = np.empty(rows.shape[1])
    weights[order] = basis @ solve_triangular(triangle, scores[pivots].astype(float), trans="T")
    return weights


class _SignedRows(NamedTuple):
    """The rows y·(bias input, x - centre). They are never written out, so sparse x stay sparse."""

    values: Any
    labels: Labels
    bias_input: float
    centre: Floats

    def margins(self, weights: Floats) -> Floats:
        bias = self.bias_input * weights[0] - self.centre @ weights[1:]
        return np.asarray((self.values @ weights[1:] + bias) * self.labels)

    def combination(self, coefficients: Floats) -> Floats:
        signed = coefficients * self.labels
        total = signed.sum()
        return np.append(self.bias_input * total, signed @ self.values - total * self.centre)


def _iterated_margin(rows: _SignedRows, radius: float, clock: Clock) -> float:
    weights, alphas = _shortest_weights(rows, radius, clock, free_bias=False)
    margin = float(rows.margins(weights).min() / np.linalg.norm(weights))
    if not _is_verified(margin, rows.combination(alphas / alphas.sum())):
        raise Undecided(_TOO_FINE)
    return margin


def _iterated_direction(dataset: Dataset, clock: Clock) -> tuple[_Best, Floats]:
    features, labels = dataset.features, dataset.labels
    centre = features.values.mean(axis=0)
    squares = features.squared_lengths.mean()
    spread = float(max(squares - centre @ centre, 1e-12 * squares)) ** 0.5
    rows = _SignedRows(features.values, labels, spread, centre)
    weights, alphas = _shortest_weights(rows, spread, clock, free_bias=True)
    weights = weights[1:] / np.linalg.norm(weights[1:])
    along = features.times(weights)
    margin = _gap(along, labels)[0]
    # When each class has half of the combination, no bias changes its score.
    totals = np.where(labels > 0, alphas[labels > 0].sum(), alphas[labels < 0].sum())
    if not _is_verified(margin, rows.combination(alphas / totals / 2)):
        raise Undecided(_TOO_FINE)
    return _Best(weights, margin, np.flatnonzero(alphas)), along - along[0]


def _shortest_weights(
    rows: _SignedRows, radius: float, clock: Clock, free_bias: bool
) -> tuple[Floats, Floats]:
    """Return the shortest weights that give every row a margin of 1, and each row's α in them.

    This is the method of multipliers. Each round minimizes the weights' squared length plus a
    growing penalty on the margins that fall short. SciPy's L-BFGS-B was up to six times slower.
    """
    costs = np.ones(len(rows.centre) + 1)
    costs[0] = 0 if free_bias else 1
    weights, alphas, penalty = np.zeros(len(costs)), np.zeros(len(rows.labels)), radius**-2
    for _ in range(_ROUNDS):
        targets = 1 + alphas / penalty
        weights = _minimize(rows, weights, targets, costs / penalty, clock)
        before, alphas = alphas, penalty * np.maximum(0, targets - rows.margins(weights))
        if np.abs(alphas - before).max() <= _SETTLED * penalty:
            return weights, alphas
        penalty *= 2
    raise Undecided(_TOO_FINE)


def _minimize(
    rows: _SignedRows, weights: Floats, targets: Floats, costs: Floats, clock: Clock
) -> Floats:
    """Minimize Σ cost × weight² + Σ max(0, target - margin)² by Newton's method."""
    first_steepness = None
    for _ in range(_NEWTON_STEPS):
        short = targets - rows.margins(weights)
        gradient = costs * weights - rows.combination(np.maximum(0, short))
        steepness = np.linalg.norm(gradient)
        first_steepness = first_steepness or steepness
        if steepness <= 1e-3 * first_steepness:
            break
        active = rows._replace(values=rows.values[short > 0], labels=rows.labels[short > 0])
        step = _newton_step(active, costs, gradient, clock)
        first_cost, rising_cost = float(costs * step @ weights), float(costs @ step**2)
        weights = weights + step * _best_length(short, rows.margins(step), first_cost, rising_cost)
    return weights


def _newton_step(active: _SignedRows, costs: Floats, gradient: Floats, clock: Clock) -> Floats:
    from scipy.sparse.linalg import LinearOperator, cg

    def curvature_times(vector: Floats) -> Floats:
        clock.left()
        return costs * vector + active.combination(active.margins(vector))

    curvature = LinearOperator((len(gradient), len(gradient)), curvature_times, dtype=float)
    return np.asarray(cg(curvature, -gradient, rtol=0.1, maxiter=200)[0])


def _best_length(short: Floats, gains: Floats, first_cost: float, rising_cost: float) -> float:
    """Find how much of a step to take, by bisection on the slope along it."""
    low, high = 0.0, 2.0
    for _ in range(20):
        middle = (low + high) / 2
        if first_cost + middle * rising_cost < gains @ np.maximum(0, short - middle * gains):
            low = middle
        else:
            high = middle
    return high
