"""How an option is declared, and how its value is read and checked.

Each option is a field of a dataclass, made by `option`. The commands, their help, the settings
dialog and the saved state all follow from that one declaration.
"""

import csv
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any

from perceptron_tui.errors import PerceptronError, check_flag
from perceptron_tui.text import clipped

Number = Fraction | float | int | str

ON = "yes"
"""The text of a flag that is set."""

# Visits are numbered in 64 bits, as epochs times rows.
MOST_COUNT = 10**10
_MOST_EXPONENT = 30


@dataclass(frozen=True)
class Option:
    subject: str
    """Its heading in --help."""
    metavar: str
    """What stands for its value in --help. It is empty for a flag."""
    help: str
    default: str = ""
    """As it would be typed."""
    kind: type = str
    """One of str, bool, int, Fraction, or tuple for names with commas between them."""
    choices: tuple[str, ...] = ()
    limits: tuple[int, int] | None = None
    """The least and the greatest value of a whole number."""
    common: bool = False
    """Whether the settings dialog shows it at once. The others are folded away."""
    unset: str = "auto"
    """What the dialog shows while it has neither a value nor a default."""
    name: str = ""
    group: str = ""
    """What it configures: rule, limits, data or test. `options_of` fills in this and the name."""

    @property
    def flag(self) -> str:
        return flag(self.name)

    def parse(self, text: str) -> Any:
        """The value of what was typed. A Fraction stays text, for its owner to read exactly."""
        if self.kind is tuple:
            return split_names(text)
        try:
            return text if self.kind is Fraction else self.kind(text)
        except ValueError as error:
            raise PerceptronError(
                f"{self.flag} needs a whole number, not '{clipped(text)}'."
            ) from error

    def check(self, value: Any) -> None:
        if self.kind is bool:
            check_flag(self.name, value)
        elif self.limits:
            check_count(self.flag, value, *self.limits)
        elif self.choices and value not in (None, *self.choices):
            raise PerceptronError(
                f"{self.flag} must be one of {', '.join(self.choices)}, not '{value}'."
            )


def option(subject: str, metavar: str, help: str, default: Any = None, **details: Any) -> Any:
    """A dataclass field that is an option too. `details` are the other fields of Option."""
    kind = details.pop("kind", str if default is None else type(default))
    typed = "" if default is None or kind is bool else str(default)
    declared = Option(subject, metavar, help, typed, kind, **details)
    return field(default=default, metadata={"option": declared})


def options_of(owner: Any, group: str) -> dict[str, Option]:
    """The options that a dataclass declares, by name."""
    return {
        each.name: replace(each.metadata["option"], name=each.name, group=group)
        for each in fields(owner)
        if "option" in each.metadata
    }


def check_options(values: object, options: Mapping[str, Option]) -> None:
    for name, declared in options.items():
        declared.check(getattr(values, name))


def split_names(text: str) -> tuple[str, ...]:
    """Names with commas between them, quoted as in CSV."""
    return tuple(next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True)))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def exact_number(option: str, value: Number) -> Fraction:
    """The number as it was written: 0.1 is one tenth, not the float nearest to that."""
    if type(value) is Fraction or (type(value) is int and abs(value) < 10**_MOST_EXPONENT):
        value = Fraction(value)
        if not value or 10**-_MOST_EXPONENT <= abs(value) <= 10**_MOST_EXPONENT:
            return value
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


def check_count(option: str, value: int | None, least: int, most: int = MOST_COUNT) -> None:
    if value is not None and not (isinstance(value, Integral) and least <= value <= most):
        raise PerceptronError(
            f"{option} must be a whole number from {least} to {most:,}, not {value}."
        )
