"""The conventions of training, and when to give up."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features
from perceptron_tui.data.text import clipped, exact_text
from perceptron_tui.engine.classifier import Criterion

Number = Fraction | float | int | str

CHOICES = {
    "bias": ("one", "none", "radius"),
    "tie": ("mistake", "positive", "negative"),
    "order": ("file", "shuffle", "restart"),
    "keep": ("last", "best", "average"),
}
DEFAULT_MAX_EPOCHS = 1000
DEFAULT_MAX_UPDATES = 10_000_000
# Visits are numbered in 64 bits, as epochs times rows.
_MOST_COUNT = 10**10
_MOST_EXPONENT = 30


def exact_number(option: str, value: Number) -> Fraction:
    """The number as it was written: 0.1 is one tenth, not the float nearest to that."""
    text = unicodedata.normalize("NFKC", str(value)).replace("−", "-").strip()
    try:
        # Decimal first, for Fraction would work out a power such as 1e999999999 in full.
        parts = [Decimal(part) for part in text.split("/", 1)]
        if all(part.is_finite() and abs(part.adjusted()) <= _MOST_EXPONENT for part in parts):
            return Fraction(parts[0]) / Fraction(parts[1] if len(parts) == 2 else 1)
    except ArithmeticError:
        pass
    raise PerceptronError(
        f"{option} needs a number such as 1, 0.1 or 1/3, of a size from 1e-{_MOST_EXPONENT} to "
        f"1e{_MOST_EXPONENT}, not '{clipped(text)}'."
    )


def _check_count(option: str, value: int | None, least: int, most: int = _MOST_COUNT) -> None:
    if value is not None and not (isinstance(value, Integral) and least <= value <= most):
        raise PerceptronError(
            f"{option} must be a whole number from {least} to {most:,}, not {value}."
        )


@dataclass(frozen=True, init=False)
class Rule:
    """How the perceptron learns. Each field is the command-line option of the same name.

    >>> Rule(rate=0.1).rate
    Fraction(1, 10)
    """

    rate: Fraction
    start: tuple[Fraction, ...] | None
    bias: str
    tie: str
    threshold: Fraction
    margin: Fraction
    order: str
    seed: int
    first_row: int
    keep: str

    def __init__(
        self,
        *,
        rate: Number = 1,
        start: Iterable[Number] | None = None,
        bias: str = "one",
        tie: str = "mistake",
        threshold: Number = 0,
        margin: Number = 0,
        order: str = "file",
        seed: int = 0,
        first_row: int = 1,
        keep: str = "last",
    ) -> None:
        start = start.split(",") if isinstance(start, str) else start
        vars(self).update(
            rate=exact_number("--rate", rate),
            start=None if start is None else tuple(exact_number("--start", w) for w in start),
            bias=bias,
            tie=tie,
            threshold=exact_number("--threshold", threshold),
            margin=exact_number("--margin", margin),
            order=order,
            seed=seed,
            first_row=first_row,
            keep=keep,
        )
        self._check()

    def _check(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise PerceptronError(
                    f"--{name} must be one of {', '.join(choices)}, not '{getattr(self, name)}'."
                )
        if self.rate <= 0:
            raise PerceptronError("--rate must be above 0, or the weights could never learn.")
        if self.margin < 0:
            raise PerceptronError("--margin must be 0 or more.")
        _check_count("--seed", self.seed, 0, 2**32 - 1)
        _check_count("--first-row", self.first_row, 1)
        if self.order == "shuffle" and self.first_row != 1:
            raise PerceptronError("A shuffled epoch has no --first-row. Leave one of the two out.")

    @property
    def has_bias(self) -> bool:
        return self.bias != "none"

    def bias_gain(self, features: Features) -> Fraction:
        """An update moves the bias by its step times this."""
        return features.squared_radius if self.bias == "radius" else Fraction(self.has_bias)

    def as_typed(self) -> dict[str, str]:
        """Each option that has a value, as it would be typed."""

        def typed(value: object) -> str:
            if isinstance(value, tuple):
                return ",".join(map(typed, value))
            return exact_text(value) if isinstance(value, Fraction) else str(value)

        return {name: typed(value) for name, value in vars(self).items() if value is not None}

    @property
    def criterion(self) -> Criterion:
        return Criterion(self.threshold, self.margin, self.tie)


@dataclass(frozen=True)
class Limits:
    """When a run that has not converged stops. `epochs` lifts the default limits."""

    max_epochs: int | None = None
    max_updates: int | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        _check_count("--max-epochs", self.max_epochs, 1)
        _check_count("--max-updates", self.max_updates, 1, 10**15)
        _check_count("--epochs", self.epochs, 1)

    @property
    def epoch_limit(self) -> int:
        return self.max_epochs or self.epochs or DEFAULT_MAX_EPOCHS

    @property
    def update_limit(self) -> int:
        return self.max_updates or (2**62 if self.epochs else DEFAULT_MAX_UPDATES)


def idle_options(rule: Rule, limits: Limits) -> list[str]:
    """A notice for each option that the others leave with nothing to do."""
    notices = []
    if rule.seed and rule.order != "shuffle":
        notices.append(f"--seed has no effect in {rule.order} order. Add --order shuffle.")
    if limits.epochs and limits.max_epochs and limits.max_epochs >= limits.epochs:
        notices.append("--max-epochs has no effect, since --epochs ends the run first.")
    return notices
