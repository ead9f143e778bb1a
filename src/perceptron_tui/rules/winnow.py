"""Littlestone's Winnow, for features that are 0 or 1."""

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.update_rule import Matrix, Test, UpdateRule


def winnow(w: Floats, X: Matrix, i: int, y: float, rate: float, test: Test) -> float:
    """A missed positive row promotes its active weights, and a missed negative one demotes them."""
    if test.is_wrong(y * X.dot(w, i), y, i):
        factor = rate if y > 0 else 1 / rate
        X.multiply(w, i, factor)  # w_j *= R, or w_j /= R, wherever x_j = 1
        return factor
    return 0.0


WINNOW = UpdateRule(
    "winnow",
    winnow,
    defaults={"rate": 2, "bias": "none", "tie": "positive", "threshold": None},
    refuses={
        "bias": "it compares the score with --threshold",
        **dict.fromkeys(("decay", "balance"), "it multiplies by one fixed rate"),
    },
    can_cycle=True,
    multiplies=True,
)
