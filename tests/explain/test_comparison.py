from itertools import product

import pytest

from perceptron_tui import Dataset, Rule, train
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.explain.comparison import compare_runs
from perceptron_tui.rules.table import RULES
from tests.support import AND, XOR

SAME = "The two runs are the same at every update."
RULES = [{"rule": name} for name in RULES]
RULES += [{"kernel": kernel} for kernel in ("linear", "poly", "rbf")]
RULES += [{"rule": "adaline", "rate": 50}, {"start": [1, 0.5, 2]}, {"threshold": 1}]


def difference(data, before, now):
    runs = ((Problem(data, Rule(**options)), Limits(max_epochs=30)) for options in (before, now))
    return compare_runs(*runs).difference


@pytest.mark.parametrize("options", RULES, ids=str)
def test_identical_runs_are_called_identical(options):
    for data, idle in product((AND, XOR), ({}, {"keep": "best"}, {"seed": 5})):
        assert difference(data, options, options | idle) == SAME


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ({"rule": "winnow"}, {"rule": "winnow", "rate": 3}),
        ({"rule": "winnow"}, {"bias": "none", "start": [1, 1], "threshold": 2, "tie": "positive"}),
        ({"tie": "negative", "start": [-1.5, 1, 1]}, {"start": [-1.5, 1, 1], "rate": 3}),
    ],
)
def test_runs_that_start_alike_and_make_no_update_are_identical(before, now):
    assert not list(train(AND, Rule(**before))) + list(train(AND, Rule(**now)))
    assert difference(AND, before, now) == SAME


def test_a_rate_that_scales_only_zeros_makes_no_difference():
    negatives = Dataset.from_arrays([[0, 0], [1, 0], [1, 1]], [-1, -1, -1])
    assert difference(negatives, {"tie": "negative"}, {"tie": "negative", "rate": 2}) == SAME


@pytest.mark.parametrize("options", [{"rule": "winnow"}, {"rule": "adaline"}, {"threshold": 1}])
def test_a_rate_that_does_not_scale_a_run_changes_it_from_the_first_update(options):
    said = difference(XOR, options | {"rate": 2}, options | {"rate": 3})
    assert said == "The new run differs from update 1."


def test_a_difference_names_its_cause():
    said = difference(AND, {}, {"start": [1, 0, 0]})
    assert said == "The two runs differ before the first update."
    assert difference(AND, {}, {"first_row": 2}) == (
        "The new run differs from update 1 (row 2 instead of row 1)."
    )


@pytest.mark.parametrize("options", [{}, {"rule": "batch"}, {"kernel": "poly"}])
def test_a_rate_scales_a_run_of_fixed_steps(options):
    assert difference(AND, options, options | {"rate": 3}).endswith("multiplied by 3.")
