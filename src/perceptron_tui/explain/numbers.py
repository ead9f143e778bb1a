"""How the numbers of an explanation are written: alone, in an equation and in a column."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import floor, log10
from typing import NamedTuple

from perceptron_tui.text import decimal_places, exact_text, is_simple_fraction, short_text

_EXACT_DIGITS, _ROUNDED_DIGITS, _SURE_DIGITS = 9, 4, 12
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
        text = exact_text(number) if self.in_full else short_text(number, 16)
        return short_text(number, 7) if text.startswith("~") else text

    def factor(self, number: Fraction) -> str:
        """The number as it is written after a sign: in brackets, if it is negative."""
        return f"({self.text(number)})" if number < 0 else self.text(number)


def equation(text: str) -> str:
    """Write ≈ for each = that has a rounded number on either side, since the two may differ.

    >>> equation("τ = 1/6 = ~0.1667"), equation("~0.3333×3 = 1")
    ('τ = 1/6 ≈ 0.1667', '~0.3333×3 ≈ 1')
    """
    sides = text.split(" = ")
    signs = [" ≈ " if "~" in left + right else " = " for left, right in pairwise(sides)]
    return "".join(map(str.__add__, sides, [*signs, ""])).replace("≈ ~", "≈ ")


def without_noise(number: Fraction, size: float = 0) -> Fraction:
    """Drop the digits that float64 may have got wrong in a sum of numbers up to `size`.

    >>> without_noise(Fraction(0.1 + 0.2)), without_noise(Fraction(0.1 + 0.2 - 0.3), 0.3)
    (Fraction(3, 10), Fraction(0, 1))
    """
    size = max(size, abs(float(number)))
    return round(number, _SURE_DIGITS - 1 - floor(log10(size))) if size else number


class Aligned(NamedTuple):
    texts: list[str]
    rounded: bool

    def heading(self, name: str) -> str:
        return ROUNDED + name if self.rounded else name


def column_of(numbers: Sequence[Fraction], exact: bool) -> Aligned:
    """Write numbers with equally many decimal places, so that their points line up.

    >>> column_of([Fraction(7), Fraction(-25, 10)], exact=True)
    Aligned(texts=['7.0', '-2.5'], rounded=False)
    >>> column_of([Fraction(2, 3), Fraction(1)], True).texts, column_of([Fraction(200, 301)], True)
    (['2/3', '1'], Aligned(texts=['0.6645'], rounded=True))
    """
    largest = max((abs(float(number)) for number in numbers), default=0)
    if not exact:
        numbers = [without_noise(number, largest) for number in numbers]
    whole_digits = floor(log10(float(f"{largest:.12g}"))) + 1 if largest else 1
    each = [decimal_places(number) for number in numbers]
    if None in each and all(map(is_simple_fraction, numbers)):
        return Aligned([str(number) for number in numbers], False)
    places = max((99 if count is None else count for count in each), default=0)
    if places > (_EXACT_DIGITS if exact else _ROUNDED_DIGITS) - whole_digits:
        places = max(0, _ROUNDED_DIGITS - whole_digits)
    texts = [f"{round(float(number), places) + 0.0:.{places}f}" for number in numbers]
    if not -6 < whole_digits <= 13:
        texts = [f"{float(number):.{_ROUNDED_DIGITS - 1}e}" for number in numbers]
    return Aligned(texts, list(map(Fraction, texts)) != list(numbers))
