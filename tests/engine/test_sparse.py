"""Sparse rows give the run that the same rows give when dense."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from perceptron_tui import Dataset, Rule, fit, train
from perceptron_tui.data.features import Features
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem


def both(classes, divisor):
    random = np.random.default_rng(classes)
    X = (random.random((50, 30)) < 0.08) * (
        random.integers(-4, 5, (50, 30)) / divisor if divisor else 1.0
    )
    dense = Dataset.from_arrays(X, random.integers(0, classes, 50))
    features = Features.from_values(csr_array(X), dense.features.names)
    return dense, replace(dense, columns=features, features=features)


@pytest.mark.parametrize("kind", ["plain", "compiled"])
@pytest.mark.parametrize(
    ("classes", "divisor", "options"),
    [
        (2, 10, {"bias": "radius", "rate": "0.3", "keep": "average"}),
        (2, 3, {"keep": "best"}),
        (4, 10, {"keep": "average"}),
        (4, 3, {"order": "shuffle"}),
        (2, 10, {"rule": "batch", "keep": "vote"}),
        (2, 1, {"rule": "passive-aggressive"}),
        (2, None, {"rule": "winnow"}),
        (2, 10, {"kernel": "linear"}),
        (2, 1, {"kernel": "poly"}),
    ],
)
def test_sparse_rows_give_the_same_run_as_dense_ones(use_loop, kind, classes, divisor, options):
    use_loop(kind)
    (dense, sparse), rule = both(classes, divisor), Rule(**options)
    assert list(train(sparse, rule, epochs=5)) == list(train(dense, rule, epochs=5))
    ours, expected = fit(sparse, rule, epochs=5), fit(dense, rule, epochs=5)
    assert ours == expected
    scores = ours.line.scores(sparse.features).tidy()
    assert scores == pytest.approx(expected.line.scores(dense.features).tidy())


@pytest.mark.parametrize("classes", [2, 3])
def test_history_gives_the_same_weights(classes):
    trails = []
    for data in both(classes, 3):
        history = History(Problem(data, Rule()), Limits(epochs=5))
        while not history.complete:
            history.extend(1000)
        trails.append(history.trail(20, 60, np.array([7, 0, 3, 30])).tolist())
    assert trails[0] == trails[1]


def test_rbf_needs_no_dense_rows():
    found = [fit(data, Rule(kernel="rbf"), epochs=2).alphas for data in both(2, 10)]
    assert found[0] == found[1]


def test_a_changed_cell_and_a_new_row_stay_sparse():
    features = Features.from_values(csr_array(np.eye(2)), "ab")
    changed = features.edited({(0, 1): 0.5, (1, 1): 0, (2, 0): 3}, new_rows=1)
    assert changed.is_sparse
    assert (changed.rows().tolist(), changed.size) == ([[1, 0.5], [0, 0], [3, 0]], 3)
