"""The widest margin by non-negative least squares, which keeps its digits on awkward rows."""

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, slices
from perceptron_tui.diagnosis.nearest import nearest_mix
from perceptron_tui.diagnosis.separability import lowest, spread_out
from perceptron_tui.diagnosis.solver import Clock, Undecided
from perceptron_tui.diagnosis.widest import TIE, TOO_FINE, Best, gap, is_verified

# A lead this many times the radius makes the bias so cheap that the margin is within a
# millionth of the geometric one.
_CHEAP_BIAS = 1e3
_TRIES = 3
_WIDEST_RANGE = 1e8


def margin_through_origin(dataset: Dataset, lead: float, clock: Clock) -> float:
    """Of the signed rows y·(lead, x)."""
    features, labels = dataset.features, dataset.labels
    first = np.array([lead, *features.row(0)])
    rows = _from_first_row(features)
    spread, distance = _longest_squared(rows) ** 0.5, float(np.linalg.norm(first))
    if distance <= _CHEAP_BIAS * spread or labels.min() == labels.max():
        rows[:, 0], rows[:, 1:] = lead, features.rows()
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


def widest_direction(dataset: Dataset, clock: Clock) -> tuple[Best, Floats]:
    """With a free bias, which the weights leave out. Also each row's place, from the first's."""
    features, labels = dataset.features, dataset.labels
    rows = _from_first_row(features)
    rows[:, 0] = _CHEAP_BIAS * _longest_squared(rows) ** 0.5
    best, values = _best(rows, labels, clock), rows[:, 1:]

    # Differences between the active rows have no bias in them, which removes that millionth.
    first, others = best.active[0], best.active[1:]
    polished = _least_weights(values[others] - values[first], labels[others] - labels[first])
    weights = polished / np.linalg.norm(polished)
    if not gap(values @ weights, labels)[0] >= best.margin * (1 - TIE):
        weights = best.weights[1:] / np.linalg.norm(best.weights[1:])
    return best._replace(weights=weights), values @ weights


def _from_first_row(features: Features) -> Floats:
    """Each row less the first, after a column of zeros. Whole numbers subtract exactly."""
    rows = np.zeros((len(features), features.count + 1))
    stored = features.stored_rows() if features.is_sparse else features.stored
    np.subtract(stored, stored[0], out=rows[:, 1:], dtype=np.float64)
    rows /= features.scale
    return rows


def _longest_squared(values: Floats) -> float:
    return float(np.einsum("ij,ij->i", values, values).max())


def _best(rows: Floats, labels: Labels, clock: Clock) -> Best:
    """A margin through the origin that some weights do reach, within 0.01% of the largest."""
    batch = 3 * rows.shape[1] + 300
    working = spread_out(len(rows), batch)
    while True:
        best = _solve(rows[working] * labels[working, None], clock)
        margins = rows @ best.weights * labels
        margin, on_working = float(margins.min()), float(margins[working].min())
        if margin >= on_working * (1 - TIE):
            return Best(best.weights, margin, working[best.active])
        working = np.concatenate([working, lowest(margins, margins < on_working, batch)])


def _solve(signed: Floats, clock: Clock) -> Best:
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
        if is_verified(margin, ceiling):
            return Best(weights, margin, active)
        if not ceiling > 0:
            break
        # Columns that dwarf the margin can stop the solver early. Their weights cost next to
        # nothing, so the same rows are active when they are shrunk.
        largest = ceiling * _WIDEST_RANGE
        shrunk = signed * (largest / np.maximum(sizes, largest))
    raise Undecided(TOO_FINE)


def _least_weights(rows: Floats, scores: Floats | Labels) -> Floats:
    """The shortest weights that give these independent rows these scores."""
    from scipy.linalg import qr, solve_triangular

    # With the largest columns first and pivoting, small columns keep their digits beside them.
    order = np.argsort(-np.abs(rows).max(axis=0, initial=0))
    basis, triangle, pivots = qr(rows.T[order], mode="economic", pivoting=True)
    if not 0 < len(rows) <= rows.shape[1] or not triangle.diagonal().all():
        raise Undecided(TOO_FINE)
    weights = np.empty(rows.shape[1])
    weights[order] = basis @ solve_triangular(triangle, scores[pivots].astype(float), trans="T")
    return weights
