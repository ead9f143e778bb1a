"""Littlestone's Winnow, for features that are 0 or 1."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, StepInputs, Terms, Test, UpdateRule


def winnow(w: Floats, X: Matrix, i: int, y: float, rate: float, test: Test) -> float:
    """A missed positive row promotes its active weights, and a missed negative one demotes them."""
    if test.is_wrong(y * X.dot(w, i), y, i):
        factor = rate if y > 0 else 1 / rate
        X.multiply(w, i, factor)  # w_j *= R, or w_j /= R, wherever x_j = 1
        return factor
    return 0.0


def winnow_terms(visit: StepInputs) -> Terms:
    what, how = ("promoted", "multiplied") if visit.y > 0 else ("demoted", "divided")
    in_words = (
        f"{what}: each active weight is {how} by {visit.rate}",
        f"active weights {how} by {visit.rate}",
    )
    return Terms("rate^y", f"({visit.rate})^{visit.y}", visit.text(visit.step), in_words=in_words)


WINNOW = UpdateRule(
    "winnow",
    winnow,
    winnow_terms,
    defaults={"rate": 2, "bias": "none", "tie": "positive", "threshold": None},
    refuses={
        "bias": "it compares the score with --threshold",
        **dict.fromkeys(("decay", "balance"), "it multiplies by one fixed rate"),
    },
    can_cycle=True,
    multiplies=True,
)
