import numpy as np
import pytest

from perceptron_tui import Dataset, Rule, diagnose, fit, load
from perceptron_tui.diagnosis.report import paragraphs
from tests.support import AND, XOR, sample

CORNERS = [[0, 0], [1, 0], [0, 1], [1, 1]]


def said(found):
    return " ".join(paragraphs(found))


def disc(rows):
    points = np.random.default_rng(0).uniform(-1, 1, (rows, 2))
    squares = (points**2).sum(axis=1)
    clear = abs(squares - 0.5) > 0.1
    return Dataset.from_arrays(points[clear], squares[clear] > 0.5)


@pytest.mark.parametrize(
    ("name", "options", "remedy"),
    [
        ("xor.txt", {}, "--degree 2"),
        ("ring.csv", {}, "--degree 2"),
        ("moons.csv", {}, "--kernel rbf"),
        ("and.txt", {"bias": "none"}, "--bias one"),
        # Every product is 0 at the origin, so without a bias no degree gets that row right.
        ("xor.txt", {"bias": "none"}, "--kernel rbf"),
    ],
)
def test_the_remedy_that_is_offered_makes_training_converge(name, options, remedy):
    data = load(sample(name))
    found = diagnose(data, Rule(**options))
    assert found.remedy == remedy
    assert remedy in said(found)
    assert said(found).count("--") == 1
    option, value = remedy.removeprefix("--").split()
    if option == "degree":
        result = fit(data.transformed(degree=int(value)), Rule(**options))
    else:
        result = fit(data, Rule(**options | {option: value}))
    assert (result.stop, result.wrong) == ("converged", 0)


@pytest.mark.parametrize(
    ("data", "rule"),
    [
        (load(sample("noisy.csv")), Rule()),
        (load(sample("moons.csv")), Rule(rule="batch")),
        (XOR, Rule(start=[0, 1, 1])),
        (Dataset.from_arrays([*CORNERS, [1, 1]], [0, 1, 1, 0, 1]), Rule()),
        (Dataset.from_arrays(CORNERS, [1, 1, 1, 0]), Rule(rule="winnow")),
    ],
    ids=["flipped labels", "no kernels", "a start", "a contradiction", "no bias"],
)
def test_nothing_is_offered_that_would_fail_or_be_refused(data, rule):
    found = diagnose(data, rule)
    assert (found.separable, found.remedy) == (False, None)
    assert "--degree" not in said(found)
    assert "--kernel" not in said(found)
    assert "--bias" not in said(found)


def test_a_curve_that_only_learns_noise_by_heart_is_not_offered():
    random = np.random.default_rng(0)
    noise = Dataset.from_arrays(random.normal(size=(60, 8)), random.integers(0, 2, 60))
    assert fit(noise, Rule(kernel="rbf")).stop == "converged"
    found = diagnose(noise)
    assert (found.separable, found.remedy) == (False, None)


def test_what_is_too_large_to_try_is_not_promised():
    assert diagnose(disc(300)).remedy == "--degree 2"
    large = diagnose(disc(8000))
    assert "--degree" not in said(large)
    assert "too large" in large.reasons["remedy"]


def test_standardizing_is_named_only_when_it_lowers_the_bound():
    assert "--standardize" in said(diagnose(Dataset.from_arrays([100, 101], [0, 1])))
    assert "--standardize" not in said(diagnose(Dataset.from_arrays([-1, 1], [0, 1])))


def test_winnow_is_diagnosed_with_the_threshold_that_it_trains_with():
    assert fit(AND, Rule(rule="winnow")).stop == "converged"
    assert diagnose(AND, Rule(rule="winnow")).separable
