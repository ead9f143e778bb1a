"""Widrow and Hoff's Adaline: least squares, a row at a time."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, Test, UpdateRule


def adaline(w: Floats, X: Matrix, i: int, y: float, rate: float, test: Test) -> float:
    """Every visit moves the score towards the label, whether or not the row is wrong."""
    error = y - X.dot(w, i)
    X.add(w, i, rate * error)  # w += R·(y − score)·x̂
    return rate * error


ADALINE = UpdateRule(
    "adaline", adaline, refuses={"margin": "it learns from every row"}, can_diverge=True
)
