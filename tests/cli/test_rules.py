"""The commands under every rule: saved models, traces, divergence and refusals."""

import json

import pytest

from perceptron_tui import Rule, fit, load
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import unwatched
from perceptron_tui.model.file import Model
from perceptron_tui.readers.loading import read_new_rows
from perceptron_tui.readers.source import Source
from tests.support import sample

KINDS = [
    ("clouds.csv", ""),
    ("clouds.csv", "--rule passive-aggressive --keep average"),
    ("clouds.csv", "--keep vote --rate 1/3 --tie positive"),
    ("moons.csv", "--kernel rbf"),
    ("moons.csv", "--kernel rbf --keep vote"),
    ("moons.csv", "--kernel poly --degree 3 --offset 1/2 --keep average"),
    ("moons.csv", "--keep vote --rule adaline --rate 0.01"),
    ("xor.txt", "--kernel poly --rate 0.1 --tie positive"),
    ("xor.txt", "--kernel linear --threshold 1 --keep vote"),
    ("xor.txt", "--kernel linear --keep best --tie negative"),
    ("xor.txt", "--rule winnow --rate 1.1"),
]


@pytest.fixture
def saved(run, tmp_path):
    def save(name, options):
        path = tmp_path / "model.json"
        ran = run("train", sample(name), "--epochs", "3", "--save", path, *options.split())
        assert ran.status == 0
        return path

    return save


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_a_saved_model_predicts_as_the_run_does(run, saved, name, options):
    words, dataset = options.split(), load(sample(name))
    given = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    if "degree" in given:
        given["degree"] = int(given["degree"])
    scores = fit(dataset, Rule(**given), epochs=3).line.scores(dataset.features)
    path = saved(name, options)
    found = run("predict", path, sample(name), "--json").json
    assert found["predicted"] == [dataset.classes[code] for code in scores.predicted]
    assert found["scores"] == pytest.approx(scores.tidy(), abs=1e-9)
    model = Model.read(Source.at(path))
    assert model.as_text() == path.read_text()
    rows = read_new_rows(Source.at(sample(name)), model.preprocessor, DataOptions(), unwatched)
    assert (rows.codes == dataset.codes).all()


@pytest.mark.parametrize(
    ("kind", "damage", "cause"),
    [
        (0, {"bias": 1}, "do not fit"),
        (0, {"weights": [[1], [2], [3]]}, "do not fit"),
        (0, {"bias": [None, 1, 2]}, "Expected"),
        (0, {"classes": ["a", "A", "b"]}, "different classes"),
        (0, {"threshold": 1}, "for two classes"),
        (2, {"vote": None}, "do not fit"),
        (2, {"vote": {"voters": []}}, "length >= 1"),
        (2, {"vote": {"bias_unit": 0}}, "units"),
        (2, {"vote": {"voters": [{"votes": 1, "places": [9], "counts": [1]}]}}, "outside"),
        (3, {"alphas": [1]}, "do not fit"),
        (3, {"bias": None}, "missing"),
        (3, {"kernel": {"gamma": 0}}, "gamma"),
        (3, {"kernel": {"rows": [[1]]}}, "do not fit"),
    ],
)
def test_a_damaged_model_is_refused(run, saved, kind, damage, cause):
    path = saved(*KINDS[kind])
    fields = json.loads(path.read_text())
    for key, value in damage.items():
        fields[key] = fields[key] | value if isinstance(value, dict) else value
    path.write_text(json.dumps(fields))
    ran = run("predict", path, sample(KINDS[kind][0]))
    assert (ran.status, "damaged model" in ran.err, cause in ran.err) == (2, True, True)


def test_many_classes_have_no_sides(run):
    found = run("train", "--example", "iris", "--epochs", "1", "--json").json
    assert (found["positive"], found["negative"], len(found["classes"])) == (None, None, 3)


def test_a_diverged_run_saves_nothing_and_suggests_a_rate_that_works(run, tmp_path):
    command = ["train", "--example", "iris", "--positive", "setosa", "--rule", "adaline", "--json"]
    ran = run(*command, "--save", tmp_path / "model.json")
    assert (ran.status, ran.json["stop"]) == (1, "diverged")
    assert not (tmp_path / "model.json").exists()
    again = run(*command, "--rate", str(ran.json["suggested_rate"]), "--epochs", "50")
    assert (again.status, again.json["wrong"]) == (0, 0)


def test_a_float_trace_reads_as_it_does_by_hand(run):
    options = "--example and --rule adaline --rate 0.1 --epochs 1 --csv --visits"
    assert run("train", *options.split()).out.splitlines()[1:] == [
        "1,1,1,0,1,-0.1,0,0",
        "2,1,2,-0.1,1,-0.19,-0.09,0",
        "3,1,3,-0.19,1,-0.271,-0.09,-0.081",
        "4,1,4,-0.442,1,-0.1268,0.0542,0.0632",
    ]


def test_check_refuses_what_it_cannot_follow(run, write):
    ran = run("check", "--example", "and", "--kernel", "linear", write("-1 0 0\n"))
    assert (ran.status, "check follows" in ran.err) == (2, True)


@pytest.mark.parametrize("order", ["shuffle-once", "random-wrong", "numpy", "file"])
def test_check_follows_every_order(run, write, order):
    options = ["--example", "and", "--order", order]
    if order == "file":
        options += ["--order-file", write("4 2 3 1", "order.txt")]
    else:
        options += ["--seed", "0"]  # Without it, the program's shuffle could be another one.
    trace = run("train", *options).out
    assert run("check", *options, write(trace), "--json").json["verdict"] == "match"
    wrong = write(trace.replace("\n3 ", "\n3 7"))
    assert run("check", *options, wrong, "--json").json["verdict"] == "diverges"


def test_check_goes_on_past_a_trace_that_it_cannot_read(run, write):
    right = write(run("train", "--example", "and").out, "right.txt")
    ran = run("check", "--example", "and", write("hello", "bad.txt"), right, "--json")
    assert (ran.status, [each["verdict"] for each in ran.json["traces"]]) == (2, [None, "match"])
