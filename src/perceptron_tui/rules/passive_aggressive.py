"""Crammer and others' passive-aggressive rule. With a margin of 0 it is MIRA."""

from fractions import Fraction
from math import inf
from typing import Any

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, StepInputs, Terms, Test, UpdateRule
from perceptron_tui.text import exact_text


def passive_aggressive(
    w: Floats,
    X: Matrix,
    i: int,
    y: float,
    rate: float,
    test: Test,
    aim: float,
    cap: float,
    threshold: float,
) -> float:
    """Take the smallest step that lifts a wrong row's margin to the aim, up to the cap."""
    margin = y * X.dot(w, i)
    if test.is_wrong(margin, y, i) and X.squared_length(i) > 0:
        loss = aim - (margin - y * threshold)
        tau = rate * min(cap, loss / X.squared_length(i))  # τ = min(C, loss / ‖x̂‖²)
        X.add(w, i, tau * y)  # w += τ·y·x̂
        return tau * y
    return 0.0


def passive_aggressive_terms(visit: StepInputs) -> Terms:
    aim, cap = max(Fraction(1), visit.options.margin), visit.options.cap
    name, length = "|x|^2", visit.text(visit.squared_length)
    if visit.multiclass:  # Two vectors move, so the margin grows twice as fast.
        name, length = f"2{name}", f"(2×{length})"

    def tau(ratio: str) -> str:
        return (f"min({exact_text(cap)}, {ratio})" if cap else ratio) + visit.balance

    return Terms(
        formula=tau(f"({exact_text(aim)} - margin)/{name}"),
        numbers=tau(f"({exact_text(aim)} - {visit.factor(visit.margin)})/{length}"),
        result=visit.text(abs(visit.step)),
        symbol="τ",
        simplified=tau(f"{visit.text(aim - visit.margin)}/{length}"),
    )


def _aim_cap_and_threshold(options: Any) -> tuple[float, float, float]:
    return float(max(1, options.margin)), float(options.cap or inf), float(options.threshold)


PASSIVE_AGGRESSIVE = UpdateRule(
    "passive-aggressive",
    passive_aggressive,
    passive_aggressive_terms,
    _aim_cap_and_threshold,
    own_options=("cap",),
    defaults={"margin": 1},
    refuses=dict.fromkeys(("rate", "decay"), "it works out each step's size, which --cap limits"),
    stops_at_the_margin=True,
    many_classes=True,
)
