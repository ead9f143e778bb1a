"""Widrow and Hoff's Adaline: least squares, a row at a time."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, StepInputs, Terms, Test, UpdateRule


def adaline(w: Floats, X: Matrix, i: int, y: float, rate: float, test: Test) -> float:
    """Every visit moves the score towards the label, whether or not the row is wrong."""
    error = y - X.dot(w, i)
    X.add(w, i, rate * error)  # w += R·(y − score)·x̂
    return rate * error


def adaline_terms(visit: StepInputs) -> Terms:
    difference, step = f"{visit.y} - {visit.factor(visit.score)}", visit.text(visit.step)
    in_words = (
        f"error {difference} = {visit.text(visit.error)}; step {visit.rate} × error = {step}",
        f"rate {visit.rate} × error {visit.factor(visit.error)}",
    )
    return Terms("rate × (y - score)", f"{visit.rate} × ({difference})", step, in_words=in_words)


ADALINE = UpdateRule(
    "adaline",
    adaline,
    adaline_terms,
    refuses={"margin": "it learns from every row"},
    can_diverge=True,
    has_squared_loss=True,
)
