"""Rosenblatt's perceptron. This is the code that runs, plain and compiled."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, UpdateRule


def perceptron(
    w: Floats, X: Matrix, i: int, y: float, rate: float, limit: float
) -> tuple[float, float]:
    """Visit row i, whose label y is ±1. Returns its lead and the step taken, for the engine."""
    lead = y * X.dot(w, i)  # y·(b + w·x)
    if lead <= limit:  # At most 0: a mistake.
        X.add(w, i, rate * y)  # w += R·y·x and b += R·y
        return lead, rate * y
    return lead, 0.0


PERCEPTRON = UpdateRule(
    "perceptron", perceptron, fixed_steps=True, can_cycle=True, many_classes=True, kernels=True
)
