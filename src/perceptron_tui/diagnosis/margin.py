"""The radius and the two margins: Novikoff's, and the geometric one."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import ceil, log10
from typing import Any, NamedTuple, TypeVar

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats
from perceptron_tui.diagnosis import factorising, iterative
from perceptron_tui.diagnosis.solver import Clock, Undecided, can_write_out, is_large
from perceptron_tui.diagnosis.widest import TIE, gap
from perceptron_tui.rules.options import Rule

Answer = TypeVar("Answer")

# With more rows and features than this, no time is kept back for factorising.
_FACTORISED_IN_TIME = 3000


class Vectors(NamedTuple):
    """The run's own vectors are (lead, x): 1 for an ordinary bias, 0 for none."""

    lead: float
    radius: float

    @staticmethod
    def of(dataset: Dataset, rule: Rule) -> "Vectors":
        return Vectors.reaching(float(dataset.features.squared_lengths.max()), rule)

    @staticmethod
    def reaching(longest: float, rule: Rule) -> "Vectors":
        """`longest` is the largest ‖x‖²."""
        lead_squared = longest if rule.bias == "radius" else float(rule.has_bias)
        return Vectors(lead_squared**0.5, (lead_squared + longest) ** 0.5)


class WidestLine(NamedTuple):
    margin: float
    """The distance from the line to the nearest rows."""
    coefficients: list[float]
    """Bias first, scaled so that the nearest rows score ±1."""
    support_rows: list[int]


def largest_margin(dataset: Dataset, vectors: Vectors, clock: Clock) -> float:
    """Novikoff's margin, for which the bias is a weight like any other."""
    features = dataset.features
    origin = np.zeros(features.count)
    rows = iterative.SignedRows(features.values, dataset.labels, vectors.lead, origin)
    return _by_either(
        features,
        partial(iterative.margin_through_origin, rows, vectors.radius),
        partial(factorising.margin_through_origin, dataset, vectors.lead),
        clock,
    )


def standardized_margin(dataset: Dataset, rule: Rule, clock: Clock) -> tuple[float, float]:
    """The radius and Novikoff's margin that --standardize would give."""
    features = dataset.features
    if not can_write_out(features, len(features)):
        raise Undecided("there are too many cells for --standardize")
    if not (features.is_sparse and is_large(features)):
        scaled = dataset.transformed(degree=dataset.preprocessor.degree, standardize=True)
        vectors = Vectors.of(scaled, rule)
        return vectors.radius, largest_margin(scaled, vectors, clock)

    means = features.values.mean(axis=0)
    squares = (features.values**2).mean(axis=0)
    varies = squares - means**2 > 1e-12 * squares
    factors = np.where(varies, squares - means**2, np.inf) ** -0.5
    values: Any = features.values * factors
    values, centre = values.tocsr(), means * factors
    lengths = (values**2).sum(axis=1) - 2 * values @ centre + centre @ centre
    vectors = Vectors.reaching(float(lengths.max()), rule)
    rows = iterative.SignedRows(values, dataset.labels, vectors.lead, centre)
    return vectors.radius, iterative.margin_through_origin(rows, vectors.radius, clock)


def widest_line(dataset: Dataset, clock: Clock) -> WidestLine:
    """The line down the middle of the widest gap between the classes."""
    features, labels = dataset.features, dataset.labels
    if labels.min() == labels.max():
        raise Undecided("there is only one class, and so no gap")
    best, along = _by_either(
        features,
        partial(iterative.widest_direction, dataset),
        partial(factorising.widest_direction, dataset),
        clock,
    )
    margin, middle = gap(along, labels)
    support = (along - middle) * labels <= margin * (1 + TIE)
    support[best.active] = True
    line = np.append(-middle - features.row(0) @ best.weights, best.weights) / margin
    coefficients = rounded_line(line.tolist(), features.largest, places=10)
    return WidestLine(margin, coefficients, dataset.rows[support].tolist())


def rounded_line(coefficients: list[float], largest: Floats, places: int) -> list[float]:
    """Each coefficient without the digits that leave so many places of every score alone.

    >>> rounded_line([-4.99999999, 0.12345678, 1e-17], np.array([1000.0, 1.0]), places=3)
    [-5.0, 0.123457, 0.0]
    """
    return [
        round(coefficient, places + ceil(log10(size or 1))) + 0.0
        for coefficient, size in zip(coefficients, [1, *largest.tolist()], strict=True)
    ]


def _by_either(
    features: Features,
    iterate: Callable[[Clock], Answer],
    factorise: Callable[[Clock], Answer],
    clock: Clock,
) -> Answer:
    if not can_write_out(features, len(features)):
        return iterate(clock)
    if is_large(features):
        worth_both = min(len(features), features.count) <= _FACTORISED_IN_TIME
        with suppress(Undecided):
            return iterate(clock.half() if worth_both else clock)
    clock.left()
    return factorise(clock)
