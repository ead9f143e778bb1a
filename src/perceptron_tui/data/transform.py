"""Polynomial features and standardizing, in that order."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import (
    EXACT_RANGE,
    Features,
    Floats,
    Ints,
    Matrix,
    largest_by_column,
)
from perceptron_tui.data.limits import MAX_DEGREE, MAX_VALUE, check_shape


@dataclass(frozen=True)
class Transform:
    """How a file's columns become the features that are trained on."""

    degree: int = 1
    means: tuple[float, ...] | None = None
    deviations: tuple[float, ...] | None = None

    def apply(self, columns: Features) -> Features:
        features = expand(columns, self.degree)
        if self.means is None or self.deviations is None:
            return features
        means, deviations = np.array(self.means), np.array(self.deviations)
        if features.is_sparse:
            moved = np.flatnonzero((means != 0) | (deviations != 1))
            if 2 * len(moved) < features.count:
                return _scaled_in_part(features, moved, means[moved], deviations[moved])
        values = features.rows() - means
        values /= deviations
        return Features.from_values(values, features.names, decimal=False)


def _scaled_in_part(features: Features, moved: Ints, means: Floats, deviations: Floats) -> Features:
    """Sparse rows, whose other columns keep their zeros."""
    from scipy.sparse import csr_array, hstack

    kept = np.setdiff1d(np.arange(features.count), moved)
    scaled = csr_array((features.select(moved).rows() - means) / deviations)
    values = hstack([features.values[:, kept], scaled], format="csr")
    return features.from_values(values[:, np.argsort([*kept, *moved])], features.names, False)


def fit_transform(
    columns: Features, degree: int, standardize: bool, flags: Collection[int]
) -> tuple[Transform, Features]:
    """`flags` are the 0/1 columns of categories and words.

    They and their products are not standardized: the rarer a value, the more that would magnify it.
    """
    features = expand(columns, degree)
    if not standardize:
        return Transform(degree), features
    numbers, scaled = features, np.ones(features.count, bool)
    if flags:
        terms = monomials(columns.count, degree)
        scaled = np.array([any(column not in flags for column in term) for term in terms])
        numbers = features.select(np.flatnonzero(scaled))
    if numbers.is_sparse:
        check_shape("--standardize fills in the zeros", len(numbers), numbers.count)
    means, deviations = np.zeros(features.count), np.ones(features.count)
    means[scaled], deviations[scaled] = _moments(numbers.rows())
    scaling = Transform(means=tuple(means.tolist()), deviations=tuple(deviations.tolist()))
    return replace(scaling, degree=degree), scaling.apply(features)


def _moments(values: Floats) -> tuple[Floats, Floats]:
    constant = (values == values[0]).all(axis=0)
    # Rounding in the mean of a constant column must not be blown up into a feature.
    means = np.where(constant, values[0], values.mean(axis=0))
    deviations = values.std(axis=0)
    deviations[constant | (deviations == 0)] = 1
    return means, deviations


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
    whole = _products(columns.stored_rows(), terms)
    whole *= [float(columns.scale ** (degree - len(factors))) for factors in terms]
    scale = columns.scale**degree
    values = whole / scale
    return Features(values, names, largest_by_column(values), whole, scale)


def _products(columns: Matrix, terms: list[tuple[int, ...]]) -> Floats:
    products = np.ones((len(columns), len(terms)))
    for position in range(len(terms[-1])):
        first = next(place for place, factors in enumerate(terms) if len(factors) > position)
        products[:, first:] *= columns[:, [factors[position] for factors in terms[first:]]]
    return products


def _name(factors: tuple[int, ...], names: Sequence[str]) -> str:
    powers = Counter(factors).items()
    return "*".join(names[column] + (f"^{power}" if power > 1 else "") for column, power in powers)
