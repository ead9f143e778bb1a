"""Crammer and others' passive-aggressive rule. With a margin of 0 it is MIRA."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, UpdateRule


def passive_aggressive(
    w: Floats,
    X: Matrix,
    i: int,
    y: float,
    rate: float,
    limit: float,
    aim: float,
    cap: float,
    threshold: float,
) -> tuple[float, float]:
    """The smallest step that lifts a wrong row's lead to the aim, max(1, M), up to the cap C."""
    lead = y * X.dot(w, i)
    if lead <= limit and X.squared_length(i) > 0:
        loss = aim - (lead - y * threshold)
        tau = rate * min(cap, loss / X.squared_length(i))  # τ = min(C, loss / ‖x̂‖²)
        X.add(w, i, tau * y)  # w += τ·y·x̂
        return lead, tau * y
    return lead, 0.0


PASSIVE_AGGRESSIVE = UpdateRule(
    "passive-aggressive",
    passive_aggressive,
    defaults={"margin": 1},
    refuses=dict.fromkeys(("rate", "decay"), "it works out each step's size, which --cap limits"),
    many_classes=True,
)
