"""The products of features that --degree adds."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Features, Floats, Matrix, largest_by_column
from perceptron_tui.data.limits import MAX_DEGREE, MAX_VALUE, check_shape
from perceptron_tui.errors import PerceptronError


def monomials(columns: int, degree: int) -> list[tuple[int, ...]]:
    """Which columns each feature multiplies.

    >>> monomials(2, 2)
    [(0,), (1,), (0, 0), (0, 1), (1, 1)]
    """
    return [
        factors
        for power in range(1, degree + 1)
        for factors in combinations_with_replacement(range(columns), power)
    ]


def expand(columns: Features, degree: int) -> Features:
    if degree == 1:
        return columns
    if not 1 <= degree <= MAX_DEGREE:
        raise PerceptronError(f"--degree must be from 1 to {MAX_DEGREE}, not {degree}.")
    check_shape(f"--degree {degree}", len(columns), comb(columns.count + degree, degree) - 1)
    largest = float(columns.largest.max())
    if largest > MAX_VALUE ** (1 / degree):
        raise PerceptronError(
            f"--degree {degree} would overflow on values as large as {largest:g}. "
            "Use a lower degree or smaller values."
        )
    terms = monomials(columns.count, degree)
    names = tuple(_name(factors, columns.names) for factors in terms)
    if columns.integers is None or (max(largest, 1) * columns.scale) >= EXACT_RANGE ** (1 / degree):
        return Features.from_values(_products(columns.rows(), terms), names, decimal=False)
    # The products of short decimals are worked out in whole numbers, so that they stay exact.
    whole = _products(columns.stored_rows(), terms)
    whole *= [float(columns.scale ** (degree - len(factors))) for factors in terms]
    scale = columns.scale**degree
    values = whole / scale
    return Features(values, names, largest_by_column(values), whole, scale)


def _products(columns: Matrix, terms: list[tuple[int, ...]]) -> Floats:
    products = np.ones((len(columns), len(terms)))
    for position in range(len(terms[-1])):
        longer = [factors[position] for factors in terms if len(factors) > position]
        products[:, -len(longer) :] *= columns[:, longer]
    return products


def _name(factors: tuple[int, ...], names: Sequence[str]) -> str:
    powers = Counter(factors).items()
    return "*".join(names[column] + (f"^{power}" if power > 1 else "") for column, power in powers)
