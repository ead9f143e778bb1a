"""The options for courses: --by-epoch, --start random, --integers and --plot."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from itertools import product

import pytest

from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.experiment.request import Position, Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace

AND = ["train", "--example", "and"]


@pytest.mark.parametrize(
    "options",
    [
        "--example xor --order restart --max-epochs 9",
        "--example and --max-updates 4",
        "--example and --rule batch",
        "--example iris --epochs 3",
        "--example xor --kernel poly",
        "--example noisy --epochs 2500 --order shuffle",
    ],
)
def test_an_epochs_line_has_its_last_updates_weights(run, options):
    train = ["train", *options.split()]
    updates, epochs = (run(*train, "--csv", *more).rows[1:] for more in ([], ["--by-epoch"]))
    result, made = json.loads(run(*train, "--json").out), 0
    assert [int(line[0]) for line in epochs] == list(range(1, result["epochs"] + 1))
    for line in epochs:
        made += int(line[1])
        assert line[4:] == updates[made - 1][3:]
        assert not int(line[1]) or line[0] == updates[made - 1][1]
    assert (made, int(epochs[-1][2])) == (result["updates"], result["wrong"])


def test_an_epochs_line_gives_the_loss_and_the_misclassified_test_rows(run, write):
    rows = write("a,b,y\n1,2,1\n2,-1,-1\n", "rows.csv")
    test = write("a,b,y\n1,0,1\n0,1,1\n", "test.csv")
    train = ["train", rows, "--by-epoch", "--rate", "0.1", "--epochs", "1"]
    # Both margins are 0.5 after the first epoch, under each of these rules.
    assert run(*train, "--margin", "2", "--test", test).out == "1 2 2 1.5 1 0 -0.1 0.3\n"
    assert run(*train, "--rule", "batch-adaline").out == "1 1 0 0.25 0 -0.1 0.3\n"


def test_a_trace_by_epoch_passes_the_check(run, write):
    trace = write(run(*AND, "--by-epoch").out, "trace.txt")
    assert run("check", "--example", "and", trace).status == 0


@pytest.mark.parametrize(
    ("options", "count"), [("--example and", 3), ("--example iris --bias none --epochs 2", 12)]
)
def test_the_note_gives_the_random_start(run, options, count):
    train, starts = ["train", *options.split()], set()
    for seed in "012":
        ran = run(*train, "--start", "random", "--seed", seed)
        start = re.search(r"--start=(\S+)", ran.err)[1]
        numbers = [float(text) for text in start.split(",")]
        assert len(numbers) == count
        assert all(abs(number) <= 0.5 and round(number, 2) == number for number in numbers)
        assert run(*train, f"--start={start}").out == ran.out
        assert "no effect" not in ran.err
        starts.add(start)
    assert len(starts) == 3


def test_repeat_varies_a_random_start(run):
    ran = run("repeat", "--example", "and", "--start", "random", "--runs", "20", "--json")
    assert json.loads(ran.out)["updates"]["sd"] > 0


def test_random_points_of_whole_numbers_are_distinct(run):
    sheet = run("train", "--random", "9x2", "--integers", "1", "--worked", "markdown").out
    points = re.findall(r"x = \((\S+), (\S+)\)", sheet)
    assert sorted(points) == sorted(product(["-1", "0", "1"], repeat=2))


def test_other_integers_are_other_points_so_the_run_starts_again():
    settings = Settings.parse({"integers": "4"})
    opened = open_workspace(Request(RandomPoints(6, 2), settings)).request
    moved = replace(opened, position=Position(1, 1))
    assert open_workspace(moved).request.position == Position(1, 1)
    changed = replace(moved, settings=settings.changed({"integers": "5"}))
    assert open_workspace(changed).request.position == Position()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("train --example and --by-epoch --json", "only the result"),
        ("train --example and --by-epoch --visits", "either a visit or an epoch"),
        ("train --example and --by-epoch --worked latex", "only the answer key"),
        ("train --example and --blank", "Add --worked"),
        ("train --example and --integers 3", "needs --random"),
        ("train --random 10x2 --integers 1", "only 9 distinct points"),
        ("train --random 10x2 --integers 0", "--integers"),
        ("train --example and --start random --kernel rbf", "starts from zero"),
        ("train --example and --start random --rule winnow", "above 0"),
        ("train --example and --plot a.txt", "png"),
        ("train --example and --plot a.png --save a.png", "the same file"),
        ("repeat --random 5x2 --plot a.gif", "does not move"),
    ],
)
def test_what_means_nothing_is_refused(run, command, reason, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run(*command.split())
    assert (ran.status, ran.out) == (2, "")
    assert reason in ran.err


@pytest.mark.parametrize("command", [AND, ["repeat", "--random", "5x2", "--runs", "5"]])
def test_a_figure_replaces_only_an_earlier_figure(run, command, tmp_path):
    path = tmp_path / "figure.svg"
    assert [run(*command, "--plot", str(path)).status for _ in range(2)] == [0, 0]
    assert "<svg" in path.read_text(encoding="utf-8")
    path.write_text("<svg>my own drawing</svg>")
    ran = run(*command, "--plot", str(path))
    assert (ran.status, ran.out, path.read_text()) == (2, "", "<svg>my own drawing</svg>")


def test_matplotlib_is_imported_only_to_draw():
    program = (
        "import sys; from perceptron_tui.cli.main import main\n"
        f"assert main({AND}) == main(['repeat', '--random', '5x2', '--runs', '2']) == 0\n"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
