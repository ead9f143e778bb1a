import csv
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix

from perceptron_tui.writing import escape_column, escape_formula
from tests.support import RARE_CLASS, clouds, sample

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


def test_a_remedy_is_offered_where_it_helps(run, tmp_path):
    points, labels, _ = clouds(400, 3, flipped=0.1)
    rows = [
        f"{x * 100:.1f},{y},{z},{label}" for (x, y, z), label in zip(points, labels, strict=True)
    ]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    assert "Try --steady:" in run("train", tmp_path / "a.csv").err
    before, after = (
        run("train", tmp_path / "a.csv", "--json", *more).json for more in ([], ["--steady"])
    )
    assert after["wrong"] < before["wrong"]
    ran = run("train", tmp_path / "a.csv", "--max-epochs", 50)
    assert "Try --steady, without your --max-epochs" in ran.err


def test_no_remedy_is_offered_where_none_helps(run, tmp_path):
    # The rare class lies at both ends, so no line finds even half of it without losing the rest.
    values = [(n, "common") for n in range(-80, 80)] + [(n, "rare") for n in (-99, -98, 98, 99)]
    (tmp_path / "a.csv").write_text("x,label\n" + "".join(f"{x},{y}\n" for x, y in values))
    ran = run("train", tmp_path / "a.csv", "--keep", "average", "--order", "shuffle", "--balance")
    assert "On the training rows the model finds" in ran.err
    assert "Try" not in ran.err


def test_balance_is_offered_for_a_rare_class_that_it_finds(run, tmp_path):
    (tmp_path / "a.csv").write_text(RARE_CLASS)
    assert (
        "On the training rows the model is no better than always guessing common: "
        "8 mistakes against 8. It never predicts rare. Try --balance"
    ) in run("train", tmp_path / "a.csv", "--steady").err
    found = run("train", tmp_path / "a.csv", "--steady", "--balance", "--json").json
    assert found["confusion"][1][1] >= 4


@pytest.mark.parametrize("limit", [("--epochs", 5), ("--max-updates", 50, "--keep", "best")])
def test_an_exercise_gets_no_advice(run, limit):
    assert not re.search("guess|Try", run("train", "--example", "moons", *limit).err)


def test_the_test_rows_decide_the_comparison_with_guessing(run, tmp_path):
    random = np.random.default_rng(0)
    table = np.column_stack([random.normal(size=(80, 70)).round(2), np.arange(80) % 5 == 0])
    np.savetxt(tmp_path / "a.csv", table, "%g", ",")
    ran = run("train", tmp_path / "a.csv", "--split", 0.5)
    assert "Converged" in ran.err
    assert re.search(
        r"test rows the model is worse than always guessing 0: \d+ mistakes against 8", ran.err
    )


def test_guessing_takes_the_largest_training_class(run, tmp_path):
    (tmp_path / "a.csv").write_text("x,label\n1,no\n2,no\n3,no\n9,yes\n")
    (tmp_path / "b.csv").write_text("x,label\n1,no\n8,yes\n9,yes\n7,yes\n")
    found = run("train", tmp_path / "a.csv", "--test", tmp_path / "b.csv", "--json").json
    assert (found["baseline_wrong"], found["test_baseline_wrong"]) == (1, 3)


@pytest.mark.parametrize(("option", "other"), [("--save", "--mistakes"), ("--mistakes", "--save")])
def test_an_output_replaces_only_its_own_kind(run, tmp_path, option, other):
    out = tmp_path / "out"
    assert [run("train", *NOISY, "--epochs", 1, option, out).status for _ in range(2)] == [0, 0]
    written = out.read_bytes()
    assert run("train", *NOISY, other, out).status == 2
    assert out.read_bytes() == written


@given(st.lists(st.text("=+-@ 1.e\t\n\u00a0a", max_size=4), max_size=4))
def test_a_column_is_escaped_as_each_of_its_cells_is(cells):
    assert escape_column(cells) == [escape_formula(cell) for cell in cells]
