"""Regions and borders, against each rule's own formula."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

from perceptron_tui import Dataset
from perceptron_tui.model.base import Criterion
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.kernels import GramRows, Kernel
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.model.voted import Voted
from perceptron_tui.plot.boundary import Surface
from perceptron_tui.plot.geometry import Axis

X, Y = Axis(-2, 0.21, 20), Axis(-1.5, 0.43, 9)
KERNELS = [
    (Kernel("linear"), lambda a, b: a @ b),
    (Kernel("poly", 3, Fraction(2)), lambda a, b: (2 + a @ b) ** 3),
    (Kernel("rbf", gamma=0.7), lambda a, b: np.exp(-0.7 * ((a - b) ** 2).sum())),
]


def line_of(*numbers):
    return Linear.of([Fraction(number) for number in numbers], Criterion())


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize(("kernel", "formula"), KERNELS, ids=["linear", "poly", "rbf"])
def test_a_kernels_scores_follow_its_sum(kernel, formula, width, standardize):
    rows, alphas, labels = (
        np.random.default_rng(0).normal(1, 2, (4, width)),
        [2, 0, 1, 3],
        [-1, 1] * 2,
    )
    data = Dataset.from_arrays(rows, labels).transformed(standardize=standardize)
    dual = Dual(line_of(-1, *alphas), data.labels, GramRows(kernel, data.features))
    scores = Surface(data, dual, (0, 1 if width > 1 else None), rows[2], X, Y).scores
    mean, deviation = (rows.mean(0), rows.std(0)) if standardize else (0, 1)
    for line, column in [(0, 0), (3, 17), (9, 8)]:
        point = np.array([X.edges()[column], Y.edges()[line], *rows[2, 2:]])[:width]
        similar = [formula((row - mean) / deviation, (point - mean) / deviation) for row in rows]
        assert scores[1, line, column] == pytest.approx(np.multiply(alphas, labels) @ similar - 1)


def test_three_classes_meet_where_their_scores_do():
    data = Dataset.from_arrays([[-2, -2], [2, 0], [0, 2]], [0, 1, 2])
    multiclass = MulticlassLinear(
        line_of(0, 0, 0, 0, 1, 0, 0, 0, 1), 3
    )  # The scores are 0, x and y.
    surface = Surface(data, multiclass, (0, 1), np.zeros(2), X, Y)
    xs, ys = np.meshgrid(-2 + 0.21 * np.arange(20), -1.5 + 0.43 * np.arange(9))
    assert (surface.regions() == np.argmax([0 * xs, xs, ys], axis=0)).all()
    (dots,) = surface.boundary()
    xs, ys = -2 + 0.21 * (np.array(dots.xs) - 0.5), -1.5 + 0.43 * (np.array(dots.ys) - 0.5)
    _, second, best = np.sort([0 * xs, xs, ys], axis=0)
    assert (len(xs) > 30, (best - second).max() < 0.11) == (True, True)


@pytest.mark.parametrize(("copies", "rough"), [(1, False), (400, True)])
def test_the_vote_turns_at_the_weighted_median_of_its_cuts(copies, rough):
    data = Dataset.from_arrays([[-2, -2], [2, 2]], [0, 1])
    lines = [line_of(-cut, 1, 0) for cut in (-1, 0, 1) for _ in range(copies)]
    votes = np.repeat([1, 1, 5], copies).tolist()
    voted = Voted(lines.__getitem__, votes, len(lines) - 1, 5, 2)
    surface = Surface(data, voted, (0, 1), np.zeros(2), X, Y)
    (dots,) = surface.boundary()
    assert -2 + 0.21 * (np.array(dots.xs) - 0.5) == pytest.approx(1, abs=0.21)
    assert surface.rough == rough


def test_a_kernel_over_products_of_columns_follows_its_sum():
    data = Dataset.from_arrays([[1], [-2]], [1, -1]).transformed(degree=2)
    dual = Dual(line_of(1, 2, 0), data.labels, GramRows(Kernel("rbf", gamma=0.5), data.features))
    scores, xs = Surface(data, dual, (0, None), np.zeros(1), X, Y).scores, X.edges()
    assert scores[1, 4] == pytest.approx(1 + 2 * np.exp(-((xs - 1) ** 2 + (xs**2 - 1) ** 2) / 2))


def test_a_kernel_is_drawn_among_a_million_sparse_features():
    rows = csr_array(([1.0, 2.0, 3.0], ([0, 0, 1], [7, 999_999, 5])), (2, 10**6))
    data = Dataset.from_arrays(rows, [1, -1])
    dual = Dual(line_of(0, 1, 0), data.labels, GramRows(Kernel("poly", 2), data.features))
    scores = Surface(data, dual, (7, 5), data.columns.row(0), X, Y).scores
    assert scores[1, 4] == pytest.approx((X.edges() + 2 * 2) ** 2)
