"""Numbers set out in a column."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor, log10
from typing import NamedTuple

from perceptron_tui.text import decimal_places

EXACT_DIGITS, FLOAT_DIGITS = 9, 4
_SURE_DIGITS = 12
ROUNDED = "≈"
"""Goes once, in front of a column's heading."""


class Aligned(NamedTuple):
    texts: list[str]
    rounded: bool

    def heading(self, name: str) -> str:
        return ROUNDED + name if self.rounded else name


def aligned(numbers: Sequence[Fraction], digits: int) -> Aligned:
    """With equally many places, so that they line up on the point when set flush right.

    >>> aligned([Fraction(7), Fraction(-25, 10)], 9)
    Aligned(texts=['7.0', '-2.5'], rounded=False)
    >>> aligned([Fraction(2, 3), Fraction(1)], 9).texts, aligned([Fraction(200, 301)], 4)
    (['2/3', '1'], Aligned(texts=['0.6645'], rounded=True))
    """
    floats = [float(number) for number in numbers]
    largest = max(map(abs, floats), default=0)
    whole_digits = floor(log10(largest)) + 1 if largest else 1
    each = [decimal_places(number) for number in numbers]
    if None in each and all(n.denominator <= 100 and abs(n) < 1e4 for n in numbers):
        return Aligned([str(number) for number in numbers], False)
    needed = max((99 if places is None else places for places in each), default=0)
    if not -6 < whole_digits <= 13:
        texts = [f"{number:.{FLOAT_DIGITS - 1}e}" for number in floats]
        return Aligned(texts, list(map(Fraction, texts)) != list(numbers))
    # What must be rounded anyway is easier to read with few digits.
    rounded = needed > max(0, digits - whole_digits)
    places = max(0, min(digits, FLOAT_DIGITS) - whole_digits) if rounded else needed
    return Aligned([f"{round(number, places) + 0.0:.{places}f}" for number in floats], rounded)


def without_noise(number: Fraction, size: float = 0) -> Fraction:
    """Without the digits that float64 may have got wrong, in sums of numbers up to `size`.

    >>> without_noise(Fraction(0.1 + 0.2)), without_noise(Fraction(0.1 + 0.2 - 0.3), 0.3)
    (Fraction(3, 10), Fraction(0, 1))
    """
    size = max(size, abs(float(number)))
    return round(number, _SURE_DIGITS - 1 - floor(log10(size))) if size else number


def column_of(numbers: Sequence[Fraction], exact: bool) -> Aligned:
    """Weights and the like, with as many digits as the run's arithmetic deserves."""
    if exact:
        return aligned(numbers, EXACT_DIGITS)
    size = max((abs(float(number)) for number in numbers), default=0)
    tidied = [without_noise(number, size) for number in numbers]
    return aligned(tidied, FLOAT_DIGITS)
