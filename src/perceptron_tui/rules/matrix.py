"""What a rule may do with the rows. The engine has a kind for each way of storing them."""

from typing import Protocol

from perceptron_tui.data.features import Floats


class Matrix(Protocol):
    """Row i stands for x̂ = (1, x), and the weights `w` for (b, w), so no rule minds the bias."""

    def dot(self, w: Floats, i: int) -> float:
        """The score, b + w·x."""

    def add(self, w: Floats, i: int, step: float) -> None:
        """w += step·x, and b += step."""
