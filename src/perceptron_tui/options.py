"""The numbers that options take, read exactly and checked."""

import unicodedata
from decimal import Decimal
from fractions import Fraction
from numbers import Integral

from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import clipped

Number = Fraction | float | int | str

# Visits are numbered in 64 bits, as epochs times rows.
_MOST_COUNT = 10**10
_MOST_EXPONENT = 30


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


def check_count(option: str, value: int | None, least: int, most: int = _MOST_COUNT) -> None:
    if value is not None and not (isinstance(value, Integral) and least <= value <= most):
        raise PerceptronError(
            f"{option} must be a whole number from {least} to {most:,}, not {value}."
        )
