import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import linprog

from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.errors import Cancelled
from perceptron_tui.experiment import repeating
from perceptron_tui.experiment.repeating import repeat
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.examples import example_source
from tests.support import needs_real_files, real


@pytest.mark.parametrize(("rows", "features"), [(2, 1), (2, 2), (30, 5)])
def test_random_points_are_separable_and_of_both_classes(rows, features):
    for seed in range(5):
        data = RandomPoints(rows, features).drawn(seed)
        X, y = data.columns.rows(), data.labels
        assert X.shape == (rows + 1000, features)
        assert np.abs(X).max() <= 1
        assert (X.round(4) == X).all()
        assert set(y[:rows]) == {-1, 1}
        signed = np.column_stack([y, y[:, None] * X])
        assert linprog(
            np.zeros(features + 1), -signed, -np.ones(len(y)), bounds=(None, None)
        ).success


@pytest.mark.parametrize(
    "options",
    [
        "--random 20x3 --order random-wrong",
        "--random 20x2 --steady --rule adaline",
        "--example iris --classes all --split 0.3 --epochs 3 --keep best",
        "--example noisy --order shuffle-once --epochs 4",
    ],
)
def test_each_run_is_what_train_gives_with_its_seed(run, options):
    header, *lines = run("repeat", *options.split(), "--seed", 7, "--runs", 4, "--csv").rows
    assert [line[1] for line in lines] == ["7", "8", "9", "10"]
    for line in lines:
        trained = run("train", *options.split(), "--seed", line[1], "--json").json
        assert line[2:] == [str(trained.get(name, "")) for name in header[2:]]


def test_the_summary_and_histogram_are_of_the_runs_on_any_number_of_cores(run, monkeypatch):
    command = "repeat", "--random", "10x2", "--runs", 41
    updates = [int(line[3]) for line in run(*command, "--csv").rows[1:]]
    found = []
    monkeypatch.setattr(repeating, "_FIRST_SECONDS", 0)
    for count in 1, 3:
        monkeypatch.setattr(repeating, "core_count", lambda count=count: count)
        found.append(run(*command, "--json").json)
    assert found[0] == found[1]
    assert found[0]["updates"]["sd"] == pytest.approx(statistics.stdev(updates))
    bars = run(*command).out.split("runs\n")[1].splitlines()
    for words in (bar.replace("#", "").replace(",", "").split() for bar in bars):
        assert int(words[-1]) == sum(int(words[0]) <= n <= int(words[-2]) for n in updates)
    assert int(words[-2]) == max(updates)


@pytest.mark.parametrize(("shape", "updates", "error"), [("10x2", 10, 0.11), ("100x2", 110, 0.013)])
def test_the_means_are_those_of_the_textbook_experiment(run, shape, updates, error):
    found = run(
        "repeat", "--random", shape, "--order", "random-wrong", "--runs", 400, "--json"
    ).json
    assert found["updates"]["mean"] == pytest.approx(updates, rel=0.25)
    assert found["test_error"]["mean"] == pytest.approx(error, rel=0.15)


@needs_real_files
def test_the_homework_takes_about_forty_updates(run):
    options = "--order", "shuffle-once", "--tie", "negative", "--runs", 200, "--json"
    found = run("repeat", real("hw1_15_train.dat"), *options).json
    assert found["updates"]["mean"] == pytest.approx(40, abs=3)
    assert found["stops"] == {"converged": 200}


@pytest.mark.parametrize(
    ("limits", "reached"),
    [
        ("--max-updates 5", {"--max-updates"}),
        ("--max-epochs 2", {"--max-epochs"}),
        ("--max-epochs 2 --max-updates 9000", {"--max-epochs"}),
        ("--max-epochs 2 --max-updates 52", {"--max-epochs", "--max-updates"}),
        ("--epochs 2", set()),
    ],
)
def test_the_summary_names_the_limits_that_were_reached(run, limits, reached):
    ran = run("repeat", "--example", "noisy", "--order", "shuffle", "--runs", 20, *limits.split())
    assert {word for word in ran.out.split() if word.startswith("--max")} == reached


def test_repeating_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(repeating, "_FIRST_SECONDS", 0)

    def cancel(share):
        if share:
            raise Cancelled

    request = Request(example_source("and"), Settings.parse({"order": "shuffle"}))
    with pytest.raises(Cancelled), ThreadPoolExecutor() as like_the_app:
        like_the_app.submit(repeat, request, range(1_000_000), cancel).result()


def test_the_commands_processes_agree_with_threads(monkeypatch):
    monkeypatch.setattr(repeating, "_FIRST_SECONDS", 0)
    code = (
        "from perceptron_tui.experiment import repeating; repeating._FIRST_SECONDS = 0;"
        "from perceptron_tui.cli.main import main;"
        "main('repeat --random 10x2 --runs 9 --csv'.split())"
    )
    forked = subprocess.check_output([sys.executable, "-c", code], text=True)
    request = Request(RandomPoints(10, 2))
    with ThreadPoolExecutor() as like_the_app:
        outcomes = like_the_app.submit(repeat, request, range(9)).result()
    assert forked == repeating.outcomes_as_csv(outcomes)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("repeat --example and", "Every run would be the same"),
        ("repeat --random 5x2 --runs 0", "from 1 to"),
        ("repeat --random 5x2 --seed 4294967295", "--seed"),
        ("train --random 5", "such as 100x2"),
        ("train --example random", "--random 100x2"),
        ("train --random 1x2", "at least 2"),
        ("train --random 9999999999x2", "over the limit"),
        ("train --random 5x2 --split 0.5", "its own test rows"),
        ("train --random 5x2 --label 1", "no options for files"),
        ("train --random 5x2 --example and", "not both"),
        ("train --random 5x2 data.csv", "not both"),
        ("inspect --random 5x2", "reads a file"),
    ],
)
def test_what_cannot_be_repeated_or_drawn_is_refused(run, command, reason):
    ran = run(*command.split())
    assert ran.status == 2
    assert reason in ran.err
