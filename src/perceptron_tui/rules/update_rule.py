"""What a rule is given to work with, and what it tells the engine about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from perceptron_tui.data.features import Floats


class Matrix(Protocol):
    """Row i stands for x̂ = (1, x), and the weights `w` for (b, w), so no rule minds the bias.

    With many classes, y is +1, the score is that of the row's own class less that of the best other
    class, and adding moves both. With a kernel the weights are the α. A rule serves for those as
    it is.
    """

    def dot(self, w: Floats, i: int) -> float:
        """The score, b + w·x."""

    def add(self, w: Floats, i: int, step: float) -> None:
        """w += step·x, and b += step."""

    def multiply(self, w: Floats, i: int, factor: float) -> None:
        """Multiply the weights of the row's active features."""

    def squared_length(self, i: int) -> float:
        """‖x̂‖²"""


class Test(Protocol):
    def is_wrong(self, margin: float, y: float, i: int) -> bool:
        """Whether the margin is 0 or less; or what --threshold, --margin and --tie ask for."""


class StepInputs(NamedTuple):
    """The numbers of one visit, from which a rule explains its step."""

    y: int
    score: Fraction
    margin: Fraction
    """y·(score − threshold)"""
    error: Fraction
    """y − score"""
    squared_length: Fraction
    """‖x̂‖²"""
    multiclass: bool
    step: Fraction
    """What the rule's `update` returned."""
    rate: str
    """The rate, written out with its decay and its balance."""
    balance: str
    """The factor of --balance alone, as in " × 4/(2×1)", or nothing."""
    options: Any
    text: Callable[[Fraction], str]
    """Writes a number."""
    factor: Callable[[Fraction], str]
    """Writes a number, in brackets if it is negative."""


class Terms(NamedTuple):
    """How a step is worked out, for the app and for answer keys: formula = numbers = result."""

    formula: str
    numbers: str
    result: str
    symbol: str = ""
    """The textbook's letter for the result, if it has one."""
    simplified: str = ""
    """The numbers, partly worked out, for a narrow screen."""
    in_words: tuple[str, ...] = ()
    """Wordings to show in place of the equation if there is room, the longest first."""


@dataclass(frozen=True)
class UpdateRule:
    name: str
    update: Callable[..., float]
    """It takes w, X, i, y, the rate and a Test, and returns its step, or 0 for no update."""
    terms: Callable[[StepInputs], Terms]
    """Explains a step of `update`."""
    arguments: Callable[[Any], tuple[float, ...]] = lambda options: ()
    """Gives any further arguments of `update`, from the options of the run."""
    own_options: tuple[str, ...] = ()
    """The options that no other rule takes."""
    defaults: Mapping[str, object] = field(default_factory=dict)
    refuses: Mapping[str, str] = field(default_factory=dict)
    """The options that mean nothing to it, each with the reason."""
    fixed_steps: bool = False
    """Whether every step is ±rate, so that its arithmetic can be exact."""
    stops_at_the_margin: bool = False
    """Whether a step ends exactly on a margin of 1 or more, which rounding could just miss."""
    textbook: bool = False
    """Whether it is Rosenblatt's own rule, which Novikoff's bound and the known bugs are about."""
    converges: bool = False
    """Whether it is sure to converge on separable rows."""
    can_cycle: bool = False
    can_diverge: bool = False
    has_squared_loss: bool = False
    """Whether it lowers the mean of (y − score)², which is then worth showing."""
    many_classes: bool = False
    kernels: bool = False
    sums_an_epoch: bool = False
    """Whether the weights stand still through an epoch, and then take the sum of its steps."""
    multiplies: bool = False


ANY_ORDER = dict.fromkeys(
    ("order", "order_file", "first_row", "decay_by"), "an epoch is one sum, whatever the order"
)
"""What every rule that sums an epoch refuses."""
