"""Rosenblatt's perceptron. This is the code that runs, plain and compiled."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, StepInputs, Terms, Test, UpdateRule


def perceptron(w: Floats, X: Matrix, i: int, y: float, rate: float, test: Test) -> float:
    """Visit row i, whose label y is +1 or -1, and return the step that was taken."""
    margin = y * X.dot(w, i)  # y·(b + w·x)
    if test.is_wrong(margin, y, i):  # A margin of 0 or less is a mistake.
        X.add(w, i, rate * y)  # w += R·y·x and b += R·y
        return rate * y
    return 0.0


def perceptron_terms(visit: StepInputs) -> Terms:
    return Terms("rate × y", f"{visit.rate} × ({visit.y:+})", visit.text(visit.step))


PERCEPTRON = UpdateRule(
    "perceptron",
    perceptron,
    perceptron_terms,
    textbook=True,
    converges=True,
    fixed_steps=True,
    can_cycle=True,
    many_classes=True,
    kernels=True,
)
