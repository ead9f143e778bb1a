"""What a rule may do with the rows, and what it tells the engine about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from perceptron_tui.data.features import Floats


class Matrix(Protocol):
    """Row i stands for x̂ = (1, x), and the weights `w` for (b, w), so no rule minds the bias.

    With many classes y is +1, the score is the row's own class's less its rival's, and adding
    moves both vectors. With a kernel the weights are the α. So a rule serves for those as it is.
    """

    def dot(self, w: Floats, i: int) -> float:
        """The score, b + w·x."""

    def add(self, w: Floats, i: int, step: float) -> None:
        """w += step·x, and b += step."""

    def multiply(self, w: Floats, i: int, factor: float) -> None:
        """Multiply the weights of the row's active features."""

    def squared_length(self, i: int) -> float:
        """‖x̂‖²"""


@dataclass(frozen=True)
class UpdateRule:
    name: str
    visit: Callable[..., tuple[float, float]]
    """Takes w, X, i, y, the rate and the limit. Returns the row's lead and the step taken."""
    defaults: Mapping[str, object] = field(default_factory=dict)
    refuses: Mapping[str, str] = field(default_factory=dict)
    """The options that mean nothing to it, each with the reason."""
    fixed_steps: bool = False
    """Whether every step is ±rate, so that its arithmetic can be exact."""
    can_cycle: bool = False
    many_classes: bool = False
    kernels: bool = False
    sums_an_epoch: bool = False
    multiplies: bool = False
    can_diverge: bool = False
