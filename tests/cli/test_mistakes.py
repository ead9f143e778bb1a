import csv
from collections import Counter

import pytest
from sklearn.metrics import confusion_matrix

from tests.support import sample

NOISY = "--example", "noisy"


def test_steady_is_the_options_that_it_names(run):
    spelled = "--standardize", "--order", "shuffle", "--keep", "average", "--epochs", 20
    assert run("train", *NOISY, "--steady").out == run("train", *NOISY, *spelled).out
    given = "--order", "file", "--epochs", 3
    ran = run("train", *NOISY, "--steady", *given)
    assert ran.out == run("train", *NOISY, "--standardize", *given).out
    assert "stands for --keep average --missing fill --standardize." in ran.err


@pytest.mark.parametrize(
    "option",
    [
        "--rule=batch",
        "--rule=adaline",
        "--rule=passive-aggressive",
        "--kernel=rbf",
        "--first-row=3",
    ],
)
def test_steady_suits_other_rules(run, option):
    found = run("train", *NOISY, "--steady", option, "--json").json
    assert found["stop"] == "epochs"
    assert found["confusion"][0][1] + found["confusion"][1][0] < found["baseline_wrong"] / 3


def test_steady_leaves_words_and_winnow_unscaled(run, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nwin cash now,1\nsee you soon,0\nwin it all,1\n")
    for data in (tmp_path / "a.csv", "--words", "text"), ("--example", "and", "--rule", "winnow"):
        ran = run("train", *data, "--steady")
        assert ran.status == 0
        assert "stands for" in ran.err
        assert "--standardize" not in ran.err


@pytest.mark.parametrize("keep", ["last", "best", "average", "vote"])
def test_mistakes_and_confusion_are_those_of_predict(run, tmp_path, keep):
    model, out = tmp_path / "model.json", tmp_path / "out.csv"
    train = "train", "--example", "iris", "--split", 0.3, "--epochs", 7, "--keep", keep
    found = run(*train, "--json", "--save", model, "--mistakes", out).json
    predicted = run("predict", model, "--example", "iris", "--json").json["predicted"]
    header, *cells = csv.reader(sample("iris.csv").read_text().splitlines())
    truth = [row[-1] for row in cells]
    names, *rows = csv.reader(out.read_text().splitlines())
    assert names == ["set", "row", "predicted", "score", "updates", *header]
    wrong = {n + 1: (predicted[n], truth[n]) for n in range(150) if predicted[n] != truth[n]}
    assert {int(row[1]): (row[2], row[-1]) for row in rows} == wrong
    both = confusion_matrix(truth, predicted) - found["test_confusion"]
    assert (found["confusion"], found["baseline_wrong"]) == (both.tolist(), 70)
    assert sum(row[0] == "test" for row in rows) == found["test_wrong"] > 0
    caused = Counter(row[2] for row in run(*train, "--csv").rows)
    assert all(int(row[4]) == caused[row[1]] for row in rows)


def test_an_unconverged_run_is_compared_with_a_guess(run, tmp_path):
    rows = (f"{n % 7},{'rare' if n % 25 == 3 else 'common'}\n" for n in range(175))
    (tmp_path / "a.csv").write_text("x,label\n" + "".join(rows))
    assert "Try --steady." in run("train", tmp_path / "a.csv", "--epochs", 5).err
    assert (
        "No better than always guessing common: 7 mistakes against 7. It never predicts rare. "
        "Try --balance."
    ) in run("train", tmp_path / "a.csv", "--steady").err
    assert "of the 7 rows of rare" in run("train", tmp_path / "a.csv", "--steady", "--balance").err
    assert "guessing" not in run("train", "--example", "and").err
