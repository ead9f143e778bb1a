"""How far printed numbers may be from the program's own."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints

_NO_POINT = -1000


class Digits(NamedTuple):
    """For each column, the most that were seen."""

    places: Ints
    significant: Ints
    scientific: Ints


class Spellings(NamedTuple):
    """How the numbers are written on some of the lines."""

    lines: Ints
    digits: Ints
    """By line, then column, then field of `Digits`."""

    @staticmethod
    def of(lines: Ints, rows: list[list[str]]) -> "Spellings":
        return Spellings(
            lines, np.array([[_digits(cell) for cell in row] for row in rows], np.int32)
        )

    def merged(self, other: "Spellings") -> "Spellings":
        return Spellings(*map(np.concatenate, zip(self, other, strict=True)))

    def most(self, without: Ints | None = None) -> Digits:
        kept = self.digits if without is None else self.digits[~np.isin(self.lines, without)]
        return Digits(*(kept if len(kept) else self.digits).max(axis=0).T)


def _digits(cell: str) -> tuple[int, int, int]:
    mantissa, _, exponent = cell.lower().lstrip("+-").partition("e")
    if not mantissa.replace(".", "").isdigit():  # A fraction, nan or inf.
        return 0, 0, 0
    places = len(mantissa.partition(".")[2]) - int(exponent[:4] or 0)
    significant = len(mantissa.replace(".", "").lstrip("0"))
    return places if "." in mantissa or exponent else _NO_POINT, significant, bool(exponent)


def rounding(values: Floats, digits: Digits, columns: Ints, whole_data: bool) -> Floats:
    """For columns that were printed in one format: to so many places, or so many digits."""
    places, significant, scientific = (int(seen[columns].max()) for seen in digits)
    if places == _NO_POINT:
        # Whole numbers are exact, unless the data has decimals that they must have lost.
        return np.full(values.shape, 0.0 if whole_data or significant < 2 else 0.5)
    error = np.full(values.shape, 0.5 * 10.0**-places if places > 0 else 0.0)
    # A counter's two digits say nothing of how the decimals beside it were rounded.
    has_two = (digits.significant[columns] == 2) & (digits.places[columns] > 0)
    if significant >= 3 or (significant == 2 and (scientific or has_two.any())):
        with np.errstate(divide="ignore"):
            power = np.floor(np.log10(finite_sizes(values)))
        if places > 0 or scientific:
            error = np.maximum(error, 0.5 * 10 ** (power + 1 - significant))
    return error


def drift(digits: Digits, columns: Ints) -> float:
    """The share by which a program's own sums stray: more if it has only float32's digits."""
    has_point = digits.places[columns].max() > 0
    return 2e-6 if has_point and 6 <= digits.significant[columns].max() <= 9 else 1e-10


def finite_sizes(values: Floats) -> Floats:
    return np.abs(np.nan_to_num(values, posinf=0, neginf=0))
