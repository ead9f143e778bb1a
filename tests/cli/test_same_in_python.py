"""`split`, `test` and `steady` in Python, held to the `train` command."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

from perceptron_tui import Dataset, PerceptronError, Rule, debug, fit, load, train
from tests.support import AND, CORNERS, clouds

FIELDS = "stop", "updates", "epochs", "bias", "wrong", "test_rows", "test_wrong", "test_error"


def passengers(seed):
    points, labels, _ = clouds(60, 2, flipped=0.2)
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"label": labels, "age": points[:, 0] * 10, "fare": points[:, 1]}).round(2)
    frame["port"] = random.choice(list("CQS"), 60)
    frame.loc[random.choice(60, 6, replace=False), "age"] = np.nan
    return frame


@pytest.fixture
def path(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(passengers(2).to_csv(index=False), "test.csv")
    return write(passengers(1).to_csv(index=False))


def assert_same(result, printed):
    assert [getattr(result, name) for name in FIELDS] == [printed.get(name) for name in FIELDS]
    assert list(result.weights) == printed["weights"]


@pytest.mark.filterwarnings("ignore:Test file")
@pytest.mark.parametrize(
    ("reading", "rule", "options"),
    [
        ({}, {"seed": 3}, {"split": 0.25, "epochs": 4}),
        ({}, {}, {"steady": True}),
        ({}, {"seed": 2, "keep": "best"}, {"steady": True, "split": 0.3, "epochs": 3}),
        ({"missing": "skip"}, {"rule": "adaline"}, {"steady": True, "split": 0.3}),
        ({"standardize": True, "degree": 2}, {}, {"split": 0.5, "max_epochs": 5}),
        ({"features": "fare,age"}, {}, {"test": "test.csv", "epochs": 2}),
        ({}, {}, {"test": "test.csv", "steady": True}),
    ],
)
def test_fit_gives_the_numbers_of_the_command(run, path, reading, rule, options):
    given = {name.replace("_", "-"): value for name, value in (reading | rule | options).items()}
    flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]
    printed = run("train", path, "--json", *flags).json
    assert_same(fit(load(path, **reading), Rule(**rule), **options), printed)


def test_a_frame_has_its_gaps_filled_and_train_yields_every_update(run, path):
    frame = passengers(1)
    data = Dataset.from_arrays(frame.drop(columns="label"), frame["label"])
    printed = run("train", path, "--json", "--steady", "--split", 0.25).json
    assert_same(fit(data, steady=True, split=0.25), printed)
    assert len(list(train(data, steady=True, split=0.25))) == printed["updates"]


def test_a_test_file_without_names_has_the_columns_of_the_training_file(run, write):
    path = write("a 9 1\nb 9 -1\na 7 2\nb 7 -3\n")
    printed = run("train", path, "--json", "--label", 1, "--features", 3, "--test", path).json
    assert_same(fit(load(path, label=1, features=3), test=path), printed)


def test_wrong_options_are_named(path):
    with pytest.raises(TypeError, match=r"load has no option 'split'.*to fit, train or debug"):
        load(path, split=0.25)
    with pytest.raises(TypeError, match="test takes a file's path, not Dataset"):
        fit(AND, test=AND)
    with pytest.raises(PerceptronError, match="between 0 and 1"):
        fit(AND, split=0)
    with pytest.raises(PerceptronError, match="Choose one"):
        debug(AND, split=0.5, test=path)
    labels = [0, 0, 0, 1]
    with pytest.raises(PerceptronError, match="trained already"):
        debug(CORNERS, labels, model=RidgeClassifier().fit(CORNERS, labels), steady=True)
