"""Numbers as a person writes them, and users' text made safe to show."""

import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from html import escape
from itertools import islice


def decimal_places(number: Fraction) -> int | None:
    """How many places write the number in full, or None if its decimals never end."""
    denominator = number.denominator
    twos = (denominator & -denominator).bit_length() - 1
    rest, fives = denominator >> twos, 0
    while rest % 5 == 0:
        rest, fives = rest // 5, fives + 1
    return max(twos, fives) if rest == 1 else None


def exact_text(number: Fraction) -> str:
    """The number with nothing rounded.

    >>> [exact_text(Fraction(text)) for text in ("-4.0", "0.30", "1/3", "1e-7")]
    ['-4', '0.3', '1/3', '0.0000001']
    """
    places = decimal_places(number)
    if not places:
        return str(number)
    return format(Decimal(f"{number * 10**places}e-{places}"), "f")


def plain_number(number: Fraction | float) -> int | float:
    """An int if the number is whole and float64 holds it exactly, else the nearest float."""
    whole = -(2**53) <= number <= 2**53 and number == int(number)
    return int(number) if whole else float(number)


def is_simple_fraction(number: Fraction) -> bool:
    """Whether it is easier to read as a fraction, like 2/3, than as rounded decimals."""
    return number.denominator == 1 or (number.denominator <= 100 and abs(number.numerator) < 1000)


def short_text(number: Fraction | float, width: int = 10) -> str:
    """The number in full if it fits the width and is easy to read, or else rounded after a ~.

    >>> short_text(Fraction(-3, 10)), short_text(2 / 3, 7)
    ('-0.3', '~0.6667')
    """
    text = exact_text(number) if isinstance(number, Fraction) else str(plain_number(number))
    if len(text) <= width and ("/" not in text or is_simple_fraction(Fraction(number))):
        return text
    for digits in range(min(width, 15), 1, -1):
        text = f"~{float(number):.{digits}g}"
        if len(text) <= width:
            break
    return text


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write a count with its noun, in the singular or the plural.

    >>> counted(1, "row"), counted(1518, "update")
    ('1 row', '1,518 updates')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], total: int, most: int = 8) -> str:
    """The first few of `total` items.

    >>> listed(range(1, 21), 20, most=3)
    '1, 2, 3 and 17 more'
    """
    shown = ", ".join(str(item) for item in islice(items, most))
    return f"{shown} and {total - most:,} more" if total > most else shown


def rows_text(rows: list[int], most: int = 12) -> str:
    """Name some rows by their numbers.

    >>> rows_text([3]), rows_text([1, 2, 3, 4]), rows_text([2, 9])
    ('row 3', 'rows 1 to 4', 'rows 2, 9')
    """
    if len(rows) > 2 and rows == list(range(rows[0], rows[0] + len(rows))):
        return f"rows {rows[0]} to {rows[-1]}"
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows, len(rows), most)}"


def clipped(text: str, most: int = 40) -> str:
    """Users' text, cut to a length that fits in a message."""
    return text if len(text) <= most else text[: most - 3] + "..."


def printable(text: str, ascii_only: bool = False) -> str:
    r"""The text with everything that a terminal could act on written as an escape.

    >>> printable("len [cm] \x1b[2J 花"), printable("花", ascii_only=True)
    ('len [cm] \\x1b[2J 花', '\\u82b1')
    """
    if text.isascii() and text.isprintable():
        return text

    def shown(char: str) -> bool:
        if char.isascii() or ascii_only:
            return char.isascii() and char.isprintable()
        # Terminals disagree on how wide a variation selector makes its neighbour.
        selector = "\ufe00" <= char <= "\ufe0f"
        return not selector and (char.isprintable() or unicodedata.category(char) == "Zs")

    return "".join(char if shown(char) else char.encode("unicode_escape").decode() for char in text)


def html_table(caption: str, facts: Mapping[str, object]) -> str:
    """A short table for a notebook. The class keeps MathJax from reading $ in a name as maths."""
    rows = (
        f"<tr><th>{escape(name)}</th><td>{escape(str(fact))}</td></tr>"
        for name, fact in facts.items()
    )
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<caption>{escape(caption)}</caption>{''.join(rows)}</table>"
