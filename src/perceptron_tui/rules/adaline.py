"""Widrow and Hoff's Adaline: least squares, a row at a time."""

from math import inf

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, UpdateRule


def adaline(
    w: Floats, X: Matrix, i: int, y: float, rate: float, limit: float
) -> tuple[float, float]:
    """Every visit moves the score towards the label, so no lead is ever near a limit."""
    error = y - X.dot(w, i)
    X.add(w, i, rate * error)  # w += R·(y − score)·x̂
    return inf, rate * error


ADALINE = UpdateRule(
    "adaline", adaline, refuses={"margin": "it updates at every visit"}, can_diverge=True
)
