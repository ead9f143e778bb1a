"""What --steady leaves unscaled."""

import numpy as np
import pandas as pd
import pytest

from perceptron_tui import Dataset, fit
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace

X = np.random.default_rng(0).normal(size=(80, 3))
Y = X[:, 0] + X[:, 1] > 0


def opened(rows, **options):
    return open_workspace(Request(Dataset.from_arrays(rows, Y), Settings.parse(options)))


def scaled(workspace):
    return np.isclose(workspace.dataset.features.rows().std(axis=0), 1).tolist()


@pytest.mark.parametrize(
    ("rows", "unscaled", "expected"),
    [
        (X * [5, 0.1, 1e-33], "noise", [True, True, False]),
        (X * [5, 0.1, 2e-16] + [0, 0, 1], "noise", [True, True, False]),
        (X * 1e-33, None, [True] * 3),
        (X * [1e18, 1e-3, 1e-12], None, [True] * 3),
        (pd.DataFrame({"a": X[:, 0] * 1e-33, "b": list("uv") * 40}), None, [True, False]),
        (pd.DataFrame({"v": list(X[:, 1:] / 9), "age": X[:, 0]}), "vectors", [False, False, True]),
        (pd.DataFrame({"v": list(X / 9)}), None, [False] * 3),
    ],
)
def test_the_options_that_steady_shows_reproduce_its_scaling(rows, unscaled, expected):
    steady = opened(rows, steady="yes")
    assert scaled(steady) == expected
    assert steady.settings.data.unscaled == unscaled
    again = opened(rows, **steady.settings.texts)
    assert (again.dataset.features.rows() == steady.dataset.features.rows()).all()
    assert again.settings == steady.settings


def test_products_with_noise_are_not_scaled_up():
    workspace = opened(X[:, :2] * [5, 1e-33], steady="yes", degree="2")
    assert scaled(workspace) == [True, False, True, False, False]


def test_plain_standardize_scales_every_number():
    rows = pd.DataFrame({"v": list(X[:, 1:] / 9), "noise": X[:, 0] * 1e-33})
    assert scaled(opened(rows, standardize="yes")) == [True] * 3


def test_python_can_ask_for_the_same_scaling():
    data = Dataset.from_arrays(X * [5, 0.1, 1e-33], Y)
    by_hand = fit(data.transformed(standardize=True, unscaled="noise"), steady=True)
    assert by_hand.weights == fit(data, steady=True).weights
    assert by_hand.weights[2] == pytest.approx(0, abs=1e-20)
