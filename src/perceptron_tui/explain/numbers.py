"""How the numbers of an explanation are written, alone and in a column."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor, log10
from typing import NamedTuple

from perceptron_tui.text import decimal_places, exact_text, is_simple_fraction, short_text

EXACT_DIGITS, FLOAT_DIGITS = 9, 4
_SURE_DIGITS = 12
ROUNDED = "≈"
"""It is put before the heading of a column whose numbers are rounded."""


class Notation(NamedTuple):
    """How to write one number. A rounded number has ~ in front.

    >>> score = Fraction(-761509, 83600)
    >>> Notation(exact=True).text(score), Notation(exact=True, in_full=True).text(score)
    ('~-9.109', '-761509/83600')
    """

    exact: bool
    """Whether the run's arithmetic is exact. If not, its rounding errors are hidden."""
    in_full: bool = False
    """Whether there is room for every digit, as there is on paper."""

    def text(self, number: Fraction) -> str:
        if not self.exact:
            return short_text(without_noise(number), 10 if self.in_full else 7)
        if self.in_full:
            return exact_text(number)
        text = short_text(number, 16)
        return short_text(number, 7) if text.startswith("~") else text

    def factor(self, number: Fraction) -> str:
        """The number as it is written after a sign: in brackets, if it is negative."""
        return f"({self.text(number)})" if number < 0 else self.text(number)


class Aligned(NamedTuple):
    texts: list[str]
    rounded: bool

    def heading(self, name: str) -> str:
        return ROUNDED + name if self.rounded else name


def aligned(numbers: Sequence[Fraction], digits: int) -> Aligned:
    """Write numbers with equally many decimal places, so that their points line up.

    >>> aligned([Fraction(7), Fraction(-25, 10)], 9)
    Aligned(texts=['7.0', '-2.5'], rounded=False)
    >>> aligned([Fraction(2, 3), Fraction(1)], 9).texts, aligned([Fraction(200, 301)], 4)
    (['2/3', '1'], Aligned(texts=['0.6645'], rounded=True))
    """
    floats = [float(number) for number in numbers]
    largest = max(map(abs, floats), default=0)
    whole_digits = floor(log10(largest)) + 1 if largest else 1
    each = [decimal_places(number) for number in numbers]
    if None in each and all(map(is_simple_fraction, numbers)):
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
    """Drop the digits that float64 may have got wrong in a sum of numbers up to `size`.

    >>> without_noise(Fraction(0.1 + 0.2)), without_noise(Fraction(0.1 + 0.2 - 0.3), 0.3)
    (Fraction(3, 10), Fraction(0, 1))
    """
    size = max(size, abs(float(number)))
    return round(number, _SURE_DIGITS - 1 - floor(log10(size))) if size else number


def column_of(numbers: Sequence[Fraction], exact: bool) -> Aligned:
    """Align weights or scores, with fewer digits if the run's arithmetic is not exact."""
    if exact:
        return aligned(numbers, EXACT_DIGITS)
    size = max((abs(float(number)) for number in numbers), default=0)
    tidied = [without_noise(number, size) for number in numbers]
    return aligned(tidied, FLOAT_DIGITS)
