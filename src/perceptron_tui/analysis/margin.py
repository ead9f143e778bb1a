"""The radius, the largest margin and Novikoff's bound on the number of updates."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.analysis.separability import lowest, spread_out
from perceptron_tui.analysis.solver import Clock, Undecided, shortest_weights
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats
from perceptron_tui.training.rule import Rule

_TOLERANCE = 1e-4


class Vectors(NamedTuple):
    """The run's own vectors are (lead, x): 1 for an ordinary bias, 0 for none."""

    lead: float
    radius: float

    @staticmethod
    def of(dataset: Dataset, rule: Rule) -> "Vectors":
        values = dataset.features.values
        longest = float(np.einsum("ij,ij->i", values, values).max())
        lead_squared = longest if rule.bias == "radius" else float(rule.has_bias)
        return Vectors(lead_squared**0.5, (lead_squared + longest) ** 0.5)


def largest_margin(dataset: Dataset, vectors: Vectors, clock: Clock) -> float:
    """A margin that some weights do reach, and that is within 0.01% of the largest."""
    values, labels = dataset.features.values, dataset.labels
    batch = 3 * dataset.features.count + 300
    working = spread_out(len(dataset), batch)
    while True:
        signed = np.column_stack([np.full(len(working), vectors.lead), values[working]])
        signed *= labels[working, None]
        weights, ceiling = _solve(signed, clock)
        margins = (values @ weights[1:] + vectors.lead * weights[0]) * labels
        if margins.min() >= ceiling * (1 - _TOLERANCE):
            return float(margins.min())
        short = margins < margins[working].min()
        short[working] = False
        if not short.any():
            raise Undecided("the solver's answer did not hold on the data")
        working = np.concatenate([working, lowest(margins, short, batch)])


def _solve(signed: Floats, clock: Clock) -> tuple[Floats, float]:
    """Weights of length 1, and a margin that no weights can beat on these rows."""
    # The weights lie in the rows' span, which is far smaller when there are few rows.
    basis = np.linalg.qr(signed.T)[0] if len(signed) < signed.shape[1] else None
    reduced = signed if basis is None else signed @ basis
    typical = float(np.median(np.abs(reduced[reduced != 0])))
    weights, multipliers = shortest_weights(reduced / typical, clock)
    weights = weights if basis is None else basis @ weights

    # The solver is good to a few digits. Its active rows, solved as equations, give the rest.
    active = signed[multipliers > 0]
    polished = np.linalg.lstsq(active, np.ones(len(active)))[0]
    shares = np.maximum(0, np.linalg.lstsq(active.T, polished)[0])
    mixes = [mix for mix in (multipliers[multipliers > 0], shares) if mix.sum() > 0]
    if not mixes:
        raise Undecided("the solver's answer did not hold on the data")
    ceiling = min(float(np.linalg.norm(mix @ active / mix.sum())) for mix in mixes)
    units = [w / np.linalg.norm(w) for w in (weights, polished)]
    return max(units, key=lambda unit: (signed @ unit).min()), ceiling
