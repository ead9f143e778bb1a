"""What both ways of finding the widest margin give, and the check that they must pass."""

from typing import NamedTuple

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.features import Floats, Ints

TIE = 1e-7
TOO_FINE = "the margin is too small beside the rows for float64 to verify it"
_TOLERANCE = 1e-4


class Best(NamedTuple):
    weights: Floats
    """Of length 1."""
    margin: float
    active: Ints
    """The indices of rows that hold the weights in place."""


def is_verified(margin: float, ceiling: float) -> bool:
    """`margin` is reached. `ceiling` is the length of a mix of the rows, which none can pass."""
    return margin > 0 and abs(margin - ceiling) <= ceiling * _TOLERANCE


def gap(along: Floats, labels: Labels) -> tuple[float, float]:
    """Half the width of the gap between the classes on an axis, and its middle."""
    above, below = float(along[labels > 0].min()), float(along[labels < 0].max())
    return (above - below) / 2, (above + below) / 2
