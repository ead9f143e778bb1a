"""The slips that people make, each as the part of a textbook program that it changes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.rules.options import CHOICES

NEVER_WRONG = "right"
"""A way with ties that no --tie has."""


class Slip(NamedTuple):
    """With every field at its default, the program is right."""

    name: str = ""
    words: str = ""
    score: Callable[[Floats, Floats], float] | None = None
    """From the weights and the row, each with the bias's part first."""
    push: Callable[[int, float], float] | None = None
    """How many times a row is added, from its label and its score less the threshold."""
    factor: Callable[[int], int] = lambda y: y
    """How many times a wrong row is added, from its label."""
    bias_step: Callable[[float, int], float] | None = None
    """In place of the rate, for the bias: from the rate and the number of features."""
    tie: str | None = None
    rows: slice = slice(None)
    resets: bool = False
    carries: str = ""
    """For how long the score goes on adding up: an epoch, or the run."""


def _truncated_sum(w: Floats, x: Floats) -> float:
    total = 0
    for term in (w * x).tolist():
        total = int(round(total + term, 9))
    return total


STRICT = Slip(
    "strict_inequality",
    "A score of exactly 0 never causes an update, so weights that start at zero stay there. "
    "Look for y * score < 0, and use <= 0.",
    tie=NEVER_WRONG,
)
ZERO_ONE = Slip(
    "zero_one_labels",
    "Only positive rows ever move the weights. That happens when the labels are 0 and 1 in a "
    "rule that needs -1 and +1.",
    factor=lambda y: max(y, 0),
)
EVER_GROWING = Slip(
    ZERO_ONE.name,
    f"{ZERO_ONE.words} Every positive row is added, so look at the test for a mistake too. If the "
    "program has a fixed threshold, give --threshold.",
    push=lambda y, score: max(y, 0),
)
EARLY_STOP = Slip(
    "early_stop",
    "A count of right rows that is not reset each epoch stops a run early, and so do too few "
    "epochs. Stop only after a whole epoch with no update.",
)
ROUNDING = Slip(
    "rounding_at_a_tie",
    "A score is exactly on the line. In floating point it comes out a hair to one side, such as "
    "2.8e-17, and the program takes the other branch. The right rule in floating point prints the "
    "same; whole numbers or fractions would avoid it.",
)
_SIGN = Slip(
    "sign_of_zero",
    "The step is y - sign(score), and sign(0) is 0, so a row on the line gets half a step.",
    push=lambda y, score: y - np.sign(score),
)
_CARRIED = Slip(
    "score_not_reset",
    "Each row's score is added to the last one's. Set the sum to zero for every row.",
    carries="run",
)
_WHOLE = Slip(
    "integer_score",
    "The score is cut to a whole number before it is tested. Keep it in a float.",
    score=lambda w, x: float(np.trunc(round(float(w @ x), 9))),
)

OTHER_TIES = [
    Slip("tie", f"A score exactly on the line is treated as under --tie {tie}.", tie=tie)
    for tie in CHOICES["tie"]
]
"""Slips only where --tie was given."""

SLIPS = [
    STRICT,
    ZERO_ONE,
    Slip(
        "reversed_sign",
        "The update has its sign reversed: it subtracts y * x where it should add it.",
        factor=lambda y: -y,
    ),
    Slip(
        "bias_never_updated",
        "The bias never moves. Add rate * y to it in each update, or give --bias none if it is "
        "meant to stay.",
        bias_step=lambda rate, features: 0,
    ),
    Slip(
        "bias_once_per_feature",
        "The bias moves once for each feature. Take its update out of the loop over the weights.",
        bias_step=lambda rate, features: rate * features,
    ),
    Slip(
        "bias_sign",
        "The bias moves the wrong way: it is added in the score, but its update is subtracted.",
        bias_step=lambda rate, features: -rate,
    ),
    Slip(
        "bias_without_rate",
        "The bias moves by y, while the weights move by rate * y * x. Give it the rate too.",
        bias_step=lambda rate, features: 1,
    ),
    Slip(
        "bias_not_scored",
        "The bias is updated, but left out of the score.",
        score=lambda w, x: float(w[1:] @ x[1:]),
    ),
    Slip(
        "skips_a_row",
        "The first row is never visited. Look for a loop from 1, or a row read as a header.",
        rows=slice(1, None),
    ),
    Slip(
        "skips_a_row",
        "The last row is never visited. Look for a loop that ends one short.",
        rows=slice(-1),
    ),
    Slip(
        "reset_each_epoch",
        "The weights go back to the start in each epoch. Set them once, before the loop.",
        resets=True,
    ),
    _CARRIED,
    _CARRIED._replace(carries="epoch"),
    _SIGN,
    _SIGN._replace(push=lambda y, score: (y - np.sign(score)) / 2),
    _WHOLE,
    _WHOLE._replace(score=_truncated_sum),
]
