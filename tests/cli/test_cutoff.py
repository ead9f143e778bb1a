"""The cutoff, and the ways to get a model's results out."""

import csv
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_curve

from perceptron_tui import Dataset, Rule, fit
from perceptron_tui.explain.cutoff import average_precision, precision_recall, with_cutoff

NOISY = "--example", "noisy", "--epochs", 3
MODELS = ["--keep=last", "--keep=average", "--keep=vote", "--kernel=rbf", "--tie=positive"]


@pytest.mark.parametrize("scale", [1, 0.1, 1e-30, 1e30])
def test_the_curve_agrees_with_scikit_learn(scale):
    random = np.random.default_rng(0)
    codes = random.integers(0, 2, 300)
    scores = (random.integers(-20, 20, 300) + 9 * codes) * float(scale)
    cutoffs, precision, recall = precision_recall(scores, codes)
    their_precision, their_recall, _ = precision_recall_curve(codes, scores)
    assert precision == pytest.approx(their_precision[-2::-1])
    assert recall == pytest.approx(their_recall[-2::-1])
    assert precision == pytest.approx([codes[scores > cutoff].mean() for cutoff in cutoffs])
    assert average_precision(scores, codes) == pytest.approx(average_precision_score(codes, scores))
    assert average_precision(scores, codes * 0) is None


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("percent", [30, 97, 100])
def test_a_recall_has_the_fewest_false_alarms_and_is_saved(run, tmp_path, model, percent):
    saved, listed = tmp_path / "m.json", tmp_path / "p.csv"
    plain = run("train", *NOISY, model, "--json", "--predictions", listed).json
    rows = list(csv.reader(listed.read_text().splitlines()))[1:]
    scores = np.array([float(row[3]) for row in rows])
    positive = np.array([row[-1] == "1" for row in rows])
    needed = -(-percent * positive.sum() // 100)
    wanted = scores >= np.sort(scores[positive])[-needed]

    found = run("train", *NOISY, model, "--recall", f"{percent}%", "--json", "--save", saved).json
    assert [row[1] for row in found["confusion"]] == [sum(wanted[~positive]), sum(wanted[positive])]
    assert all(found[key] == plain[key] for key in ("updates", "bias", "weights", "wrong"))
    again = run("train", *NOISY, model, f"--cutoff={found['cutoff']}", "--json").json
    assert again["confusion"] == found["confusion"]
    predicted = run("predict", saved, "--example", "noisy", "--json").json["predicted"]
    assert [name == "1" for name in predicted] == wanted.tolist()
    needs_3 = model == "--keep=vote" and found["cutoff"] != 0
    assert json.loads(saved.read_text())["version"] == (3 if needs_3 else 2)


def test_a_score_at_the_cutoff_is_negative_and_the_report_counts_it(run):
    # The line is -4 + 2·x1 + 3·x2, so the scores are -4, -2, -1 and 1.
    ran = run("train", "--example", "and", "--cutoff=-2")
    assert "finds 1 of 1 row of 1, with 1 false alarm." in ran.err


def test_a_pickled_vote_keeps_its_cutoff():
    gate = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1])
    vote = with_cutoff(fit(gate, Rule(keep="vote")).line, -1000)
    assert pickle.loads(pickle.dumps(vote)).errors(gate) == 3


def test_repeat_tests_each_run_at_the_cutoff(run):
    options = *NOISY, "--split", 0.5, "--cutoff", 10**6, "--json"
    (negatives, _), (positives, _) = run("train", *options).json["test_confusion"]
    mean = run("repeat", *options, "--runs", 2).json["test_error"]["mean"]
    assert mean == pytest.approx(positives / (positives + negatives))


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("train --example and --cutoff 0 --recall 1", "Choose one"),
        ("train --example and --recall 0", "above 0 and up to 1"),
        ("train --example and --recall 80", "above 0 and up to 1"),
        ("train --example and --cutoff high", "needs a number"),
        ("train --example iris --cutoff 0", "two classes"),
        ("train --example and --groups --csv", "in place of the updates"),
        ("train --example and --mistakes a.csv --predictions a.csv", "the same file"),
        ("predict m.json --example and --columns all --json", "Leave out --json"),
    ],
)
def test_what_means_nothing_is_refused(run, tmp_path, monkeypatch, command, reason):
    monkeypatch.chdir(tmp_path)
    ran = run(*command.split())
    assert (ran.status, ran.out) == (2, "")
    assert reason in ran.err


def test_added_columns_stay_with_their_rows_and_stay_text(run, write, tmp_path):
    model = tmp_path / "m.json"
    run("train", write("a,label\n1,yes\n-1,no\n"), "--save", model)
    new = write('note,a\n=1+1,2\ngone,\n"x, y",-3\nb,4\nc,5\nd,6\n', "new.csv")
    assert run("predict", model, new, "--columns", "all").rows[:3] == [
        ["row", "score", "predicted", "note", "a"],
        ["1", "4", "yes", "'=1+1", "2"],
        ["3", "-6", "no", "x, y", "-3"],
    ]
    ran = run("predict", model, new, "--columns", "nope")
    assert (ran.status, ran.out) == (2, "")
    assert "no column is called 'nope'" in ran.err


@pytest.mark.parametrize("updates", [5, 100, 101, 400])
def test_a_terminal_gets_the_ends_of_a_long_trace(run, monkeypatch, updates):
    command = "train", "--example", "noisy", "--max-updates", updates
    whole = run(*command).out.splitlines()
    assert len(whole) == updates
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run(*command).out.splitlines()
    if updates > 100:
        assert f"{updates - 20:,} lines are left out" in shown.pop(10)
        del whole[10:-10]
    assert shown == whole


def test_the_report_names_a_group_and_a_leak(run):
    files = Path(__file__).parents[1] / "cases" / "files"
    ran = run("train", files / "shops.csv.gz", "--steady", "--split", 0.5, "--groups")
    assert ran.out.splitlines()[2].endswith("  shop=web")
    assert "fee" in run("train", files / "leak.csv.gz", "--steady", "--split", 0.25).err
