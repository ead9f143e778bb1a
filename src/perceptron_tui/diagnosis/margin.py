"""The radius, Novikoff's margin and the geometric margin.

There are two methods. Least squares keeps its digits on badly scaled rows, but takes cubic time.
Iteration only multiplies by the rows, so it suits large tables. Both verify their answers.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import ceil, log10
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, slices
from perceptron_tui.diagnosis.descent import SignedRows, descend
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

_TIE = 1e-7
_TOO_FINE = "the margin is too small beside the rows for float64 to verify it"
# With more rows and features than this, no time is kept back for least squares.
_MOST_FOR_LEAST_SQUARES = 3000
# A bias input this many times the radius makes the bias so cheap that the margin is within a
# millionth of the geometric one.
_CHEAP_BIAS = 1e3


class WidestLine(NamedTuple):
    margin: float
    """The distance from the line to the nearest rows."""
    coefficients: list[float]
    """Bias first, scaled so that the nearest rows score ±1."""
    support_rows: list[int]


class _Best(NamedTuple):
    weights: Floats
    margin: float
    active: Ints
    """The indices of rows that hold the weights in place."""


def radius_and_bias_input(squared_lengths: Floats, rule: Rule) -> tuple[float, float]:
    """A run trains on the vectors (bias input, x), and the radius is the longest of them."""
    longest = float(squared_lengths.max())
    bias_squared = longest if rule.bias == "radius" else float(rule.has_bias)
    return (bias_squared + longest) ** 0.5, bias_squared**0.5


def largest_margin(dataset: Dataset, rule: Rule, clock: Clock) -> float:
    """Return Novikoff's margin, for which the bias is a weight like any other."""
    features, labels = dataset.features, dataset.labels
    radius, bias_input = radius_and_bias_input(features.squared_lengths, rule)
    signed = SignedRows(features.values, labels, bias_input, np.zeros(features.count))
    if best := _iterated_if_large(features, signed, radius, clock):
        return best.margin
    first = np.array([bias_input, *features.row(0)])
    rows, spread = _from_first_row(features)
    distance = float(np.linalg.norm(first))
    if distance <= _CHEAP_BIAS * spread or labels.min() == labels.max():
        rows[:, 0], rows[:, 1:] = bias_input, features.rows()
        return _by_least_squares(rows, labels, clock).margin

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
    best = _by_least_squares(rows, labels, clock)
    best.weights[axis] *= shrink
    return best.margin / float(np.linalg.norm(best.weights))


def standardized_margin(dataset: Dataset, rule: Rule, clock: Clock) -> tuple[float, float]:
    """Return the radius and Novikoff's margin that --standardize would give."""
    features = dataset.features
    if not can_be_dense(features, len(features)):
        raise Undecided("there are too many cells for --standardize")
    # Categories and words are not scaled, so they stay sparse as it is.
    if dataset.preprocessor.flags or not (features.is_sparse and is_large(features)):
        scaled = dataset.transformed(standardize=True)
        radius, _ = radius_and_bias_input(scaled.features.squared_lengths, rule)
        return radius, largest_margin(scaled, rule, clock)
    means, squares = features.values.mean(axis=0), (features.values**2).mean(axis=0)
    factors = np.where(squares - means**2 > 1e-12 * squares, squares - means**2, np.inf) ** -0.5
    values, centre = (features.values * factors).tocsr(), means * factors
    lengths = (values**2).sum(axis=1) - 2 * values @ centre + centre @ centre
    radius, bias_input = radius_and_bias_input(lengths, rule)
    rows = SignedRows(values, dataset.labels, bias_input, centre)
    return radius, _by_iteration(rows, radius, clock).margin


def widest_line(dataset: Dataset, clock: Clock) -> WidestLine:
    """Find the line down the middle of the widest gap between the classes."""
    features, labels = dataset.features, dataset.labels
    if labels.min() == labels.max():
        raise Undecided("there is only one class, and so no margin")
    centre, squares = features.values.mean(axis=0), features.squared_lengths.mean()
    spread = float(max(squares - centre @ centre, 1e-12 * squares)) ** 0.5
    signed = SignedRows(features.values, labels, 10 * _CHEAP_BIAS * spread, centre)
    if best := _iterated_if_large(features, signed, spread, clock):
        values, directions = features.values, [best.weights[1:]]
    else:
        rows, spread = _from_first_row(features)
        rows[:, 0] = _CHEAP_BIAS * spread
        best, values = _by_least_squares(rows, labels, clock), rows[:, 1:]
        # Differences between the active rows have no bias in them, which removes that millionth.
        first, others = best.active[0], best.active[1:]
        polished = _least_weights(values[others] - values[first], labels[others] - labels[first])
        directions = [polished, best.weights[1:]]
    for direction in directions:
        weights = direction / np.linalg.norm(direction)
        along = values @ weights
        above, below = float(along[labels > 0].min()), float(along[labels < 0].max())
        margin, middle = (above - below) / 2, (above + below) / 2
        if margin >= best.margin * (1 - _TIE):
            break
    support = (along - middle) * labels <= margin * (1 + _TIE)
    support[best.active] = True
    line = np.append(along[0] - middle - features.row(0) @ weights, weights) / margin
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


def _is_verified(margin: float, combination: Floats) -> bool:
    """No margin exceeds the length of a convex combination of the rows. Is this within 0.01%?"""
    ceiling = float(np.linalg.norm(combination))
    return margin > 0 and abs(margin - ceiling) <= ceiling * 1e-4


def _from_first_row(features: Features) -> tuple[Floats, float]:
    """Subtract the first row from each, exactly if they are whole, and add a column of zeros.

    Also return the length of the longest difference.
    """
    rows = np.zeros((len(features), features.count + 1))
    stored = features.stored_rows() if features.is_sparse else features.stored
    np.subtract(stored, stored[0], out=rows[:, 1:], dtype=np.float64)
    rows /= features.scale
    return rows, float(np.einsum("ij,ij->i", rows, rows).max()) ** 0.5


def _by_least_squares(rows: Floats, labels: Any, clock: Clock) -> _Best:
    """Solve on a few rows, and add the nearest of the others until none is inside the margin."""
    batch = 3 * rows.shape[1] + 300
    working = evenly_spaced(len(rows), batch)
    while True:
        weights, active = _solve(rows[working] * labels[working, None], clock)
        margins = rows @ weights * labels
        margin, on_working = float(margins.min()), float(margins[working].min())
        if margin >= on_working * (1 - _TIE):
            return _Best(weights, margin, working[active])
        working = np.concatenate([working, lowest(margins, margins < on_working, batch)])


def _solve(signed: Floats, clock: Clock) -> tuple[Floats, Ints]:
    """Return the weights of length 1 with the largest margin on these rows, and the active rows."""
    sizes, shrunk = np.abs(signed).max(axis=0), signed
    for _ in range(3):
        coefficients = shortest_combination(shrunk, clock)
        active, combination = np.flatnonzero(coefficients), coefficients @ signed
        # That combination points along the best weights, but its sum has lost most of its digits.
        weights = _least_weights(signed[active], np.ones(len(active)))
        weights /= np.linalg.norm(weights)
        if _is_verified(float((signed @ weights).min()), combination):
            return weights, active
        # Columns that dwarf the margin can stop the solver early. Their weights cost next to
        # nothing, so the same rows are active when they are shrunk.
        if not (largest := 1e8 * np.linalg.norm(combination)) > 0:
            break
        shrunk = signed * (largest / np.maximum(sizes, largest))
    raise Undecided(_TOO_FINE)


def _least_weights(rows: Floats, scores: Any) -> Floats:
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


def _iterated_if_large(
    features: Features, rows: SignedRows, radius: float, clock: Clock
) -> _Best | None:
    """Give iteration the first try on a large table. None means that least squares must do it."""
    if not can_be_dense(features, len(features)):
        return _by_iteration(rows, radius, clock)
    if is_large(features):
        worth_both = min(len(features), features.count) <= _MOST_FOR_LEAST_SQUARES
        with suppress(Undecided):
            return _by_iteration(rows, radius, clock.half() if worth_both else clock)
    clock.left()
    return None


def _by_iteration(rows: SignedRows, radius: float, clock: Clock) -> _Best:
    """Find the shortest weights that give every row a margin of 1, by the method of multipliers.

    Each round minimizes their squared length plus a growing penalty on the margins that fall short.
    """
    # A huge bias input would slow the descent, so a smaller one with a cheaper weight stands in.
    shrink = np.ones(len(rows.centre) + 1)
    shrink[0] = radius / max(radius, rows.bias_input)
    tamed = replace(rows, bias_input=rows.bias_input * shrink[0])
    weights, alphas, penalty = np.zeros(len(shrink)), np.zeros(len(rows.labels)), radius**-2
    for _ in range(60):
        targets = 1 + alphas / penalty
        for better in islice(
            descend(tamed, weights, targets, shrink**2 / penalty, clock, 1e-3), 50
        ):
            weights = better
        before, alphas = alphas, penalty * np.maximum(0, targets - tamed.margins(weights))
        if np.abs(alphas - before).max() <= 1e-9 * penalty:
            break
        penalty *= 2
    weights *= shrink / np.linalg.norm(weights * shrink)
    margin = float(rows.margins(weights).min())
    if not _is_verified(margin, rows.combination(alphas / alphas.sum())):
        raise Undecided(_TOO_FINE)
    return _Best(weights, margin, np.flatnonzero(alphas))
