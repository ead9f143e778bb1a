"""The radius and the two margins: Novikoff's, and the geometric one."""

from math import ceil, log10
from typing import NamedTuple

import numpy as np

from perceptron_tui.analysis.diagnosis.nearest import nearest_mix
from perceptron_tui.analysis.diagnosis.separability import lowest, spread_out
from perceptron_tui.analysis.diagnosis.solver import Clock, Undecided, check_room
from perceptron_tui.data.classes import Labels
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, slices
from perceptron_tui.engine.options import Rule

_TOLERANCE = 1e-4
_TOO_FINE = "the margin is too small beside the rows for float64 to verify it"
# A lead this many times the radius makes the bias so cheap that the margin is within a
# millionth of the geometric one.
_CHEAP_BIAS = 1e3
_TIE = 1e-7
_TRIES = 3
_WIDEST_RANGE = 1e8


class Vectors(NamedTuple):
    """The run's own vectors are (lead, x): 1 for an ordinary bias, 0 for none."""

    lead: float
    radius: float

    @staticmethod
    def of(dataset: Dataset, rule: Rule) -> "Vectors":
        longest = float(dataset.features.squared_lengths.max())
        lead_squared = longest if rule.bias == "radius" else float(rule.has_bias)
        return Vectors(lead_squared**0.5, (lead_squared + longest) ** 0.5)


class WidestLine(NamedTuple):
    margin: float
    """The distance from the line to the nearest rows."""
    coefficients: list[float]
    """Bias first, scaled so that the nearest rows score ±1."""
    support_rows: list[int]


class _Best(NamedTuple):
    weights: Floats
    """Of length 1."""
    margin: float
    active: Ints
    """The indices of rows that hold the weights in place."""


def largest_margin(dataset: Dataset, vectors: Vectors, clock: Clock) -> float:
    """Novikoff's margin, for which the bias is a weight like any other."""
    features, labels = dataset.features, dataset.labels
    first = np.array([vectors.lead, *features.row(0)])
    rows = _from_first_row(features)
    spread, distance = _longest_squared(rows) ** 0.5, float(np.linalg.norm(first))
    if distance <= _CHEAP_BIAS * spread or labels.min() == labels.max():
        rows[:, 0], rows[:, 1:] = vectors.lead, features.rows()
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


def widest_line(dataset: Dataset, clock: Clock) -> WidestLine:
    """The line down the middle of the widest gap between the classes."""
    features, labels = dataset.features, dataset.labels
    if labels.min() == labels.max():
        raise Undecided("there is only one class, and so no gap")
    rows = _from_first_row(features)
    rows[:, 0] = _CHEAP_BIAS * _longest_squared(rows) ** 0.5
    best, values = _best(rows, labels, clock), rows[:, 1:]

    # Differences between the active rows have no bias in them, which removes that millionth.
    first, others = best.active[0], best.active[1:]
    polished = _least_weights(values[others] - values[first], labels[others] - labels[first])
    weights = polished / np.linalg.norm(polished)
    if not _gap(values @ weights, labels)[0] >= best.margin * (1 - _TIE):
        weights = best.weights[1:] / np.linalg.norm(best.weights[1:])

    along = values @ weights
    margin, middle = _gap(along, labels)
    support = (along - middle) * labels <= margin * (1 + _TIE)
    support[best.active] = True
    line = np.array([-middle - features.row(0) @ weights, *weights]) / margin
    coefficients = rounded_line(line.tolist(), features.largest, places=10)
    return WidestLine(margin, coefficients, dataset.rows[support].tolist())


def rounded_line(coefficients: list[float], largest: Floats, places: int) -> list[float]:
    """Each coefficient without the digits that leave so many places of every score alone.

    >>> rounded_line([-4.99999999, 0.12345678, 1e-17], np.array([1000.0, 1.0]), places=3)
    [-5.0, 0.123457, 0.0]
    """
    return [
        round(coefficient, places + ceil(log10(size or 1))) + 0.0
        for coefficient, size in zip(coefficients, [1, *largest.tolist()], strict=True)
    ]


def _from_first_row(features: Features) -> Floats:
    """Each row less the first, after a column of zeros. Whole numbers subtract exactly."""
    check_room(features, len(features))
    rows = np.zeros((len(features), features.count + 1))
    stored = features.stored_rows() if features.is_sparse else features.stored
    np.subtract(stored, stored[0], out=rows[:, 1:], dtype=np.float64)
    rows /= features.scale
    return rows


def _longest_squared(values: Floats) -> float:
    return float(np.einsum("ij,ij->i", values, values).max())


def _gap(along: Floats, labels: Labels) -> tuple[float, float]:
    """Half the width of the gap between the classes on an axis, and its middle."""
    above, below = float(along[labels > 0].min()), float(along[labels < 0].max())
    return (above - below) / 2, (above + below) / 2


def _best(rows: Floats, labels: Labels, clock: Clock) -> _Best:
    """A margin through the origin that some weights do reach, within 0.01% of the largest."""
    batch = 3 * rows.shape[1] + 300
    working = spread_out(len(rows), batch)
    while True:
        best = _solve(rows[working] * labels[working, None], clock)
        margins = rows @ best.weights * labels
        margin, on_working = float(margins.min()), float(margins[working].min())
        if margin >= on_working * (1 - _TIE):
            return _Best(best.weights, margin, working[best.active])
        working = np.concatenate([working, lowest(margins, margins < on_working, batch)])


def _solve(signed: Floats, clock: Clock) -> _Best:
    """The same for a few signed rows."""
    sizes, shrunk = np.abs(signed).max(axis=0), signed
    for _ in range(_TRIES):
        mix = nearest_mix(shrunk, clock)
        active = np.flatnonzero(mix)
        # No weights give every row more than they give a mix of the rows.
        ceiling = float(np.linalg.norm(mix @ signed))
        # That mix points along the best weights, but its sum has lost most of its digits.
        weights = _least_weights(signed[active], np.ones(len(active)))
        weights /= np.linalg.norm(weights)
        margin = float((signed @ weights).min())
        if margin > 0 and abs(margin - ceiling) <= ceiling * _TOLERANCE:
            return _Best(weights, margin, active)
        if not ceiling > 0:
            break
        # Columns that dwarf the margin can stop the solver early. Their weights cost next to
        # nothing, so the same rows are active when they are shrunk.
        largest = ceiling * _WIDEST_RANGE
        shrunk = signed * (largest / np.maximum(sizes, largest))
    raise Undecided(_TOO_FINE)


def _least_weights(rows: Floats, scores: Floats | Labels) -> Floats:
    """The shortest weights that give these independent rows these scores."""
    from scipy.linalg import qr, solve_triangular

    # With the largest columns first and pivoting, small columns keep their digits beside them.
    order = np.argsort(-np.abs(rows).max(axis=0, initial=0))
    basis, triangle, pivots = qr(rows.T[order], mode="economic", pivoting=True)
    if not 0 < len(rows) <= rows.shape[1] or not triangle.diagonal().all():
        raise Undecided(_TOO_FINE)
    weights = np.empty(rows.shape[1])
    weights[order] = basis @ solve_triangular(triangle, scores[pivots].astype(float), trans="T")
    return weights
