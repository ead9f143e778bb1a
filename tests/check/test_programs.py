"""Recording programs that are written in different ways. The AND run is worked by hand."""

import sys
import time

import pytest

from perceptron_tui import Dataset, Rule
from perceptron_tui.check.program import Program, record
from perceptron_tui.check.verdict import check_runs
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError, Question

DATA = "X = [[0, 0], [1, 0], [0, 1], [1, 1]]\nY = [-1, -1, -1, 1]\n"
FIRST = [[0, 0, 0], [-1, 0, 0], [0, 1, 1], [-1, 1, 1], [-2, 0, 1]]
AND = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1])
TRAIN = """
def train(X, Y, epochs=20):
    w, b = [0, 0], 0
    for epoch in range(epochs):
        errors = 0
        for x, y in zip(X, Y):
            score = b
            for i in range(2):
                score += w[i] * x[i]
            if y * score <= 0:
                errors += 1
                UPDATE
"""
LOOP = "for i in range(2):\n    w[i] += y * x[i]\nb += y"


def trainer(update=LOOP):
    return TRAIN.replace("UPDATE", update.replace("\n", "\n" + " " * 16))


@pytest.fixture
def recorded(tmp_path):
    def recorded(text, in_a_copy=False, **options):
        (tmp_path / "mine.py").write_text(text)
        program = Program(tmp_path / "mine.py", sys.executable, **options)
        return record(program, in_a_copy=in_a_copy)

    return recorded


@pytest.mark.parametrize(
    "update",
    [
        LOOP,
        "b = b + y\nw[0] = w[0] + y * x[0]\nw[1] = w[1] + y * x[1]",
        "w, b = [v + y * u for v, u in zip(w, x)], b + y",
        "new = [w[0] + y * x[0], w[1] + y * x[1]]\nw = new\nb += y",
        "i = 0\nwhile i < 2:\n    w[i] += y * x[i]\n    i += 1\nb += y",
        "if y > 0:\n    b += 1\nelse:\n    b -= 1\nfor i, u in enumerate(x):\n    w[i] += y * u",
    ],
)
def test_the_lines_of_one_update_are_joined(recorded, update):
    [run] = recorded(DATA + trainer(update) + "train(X, Y)").runs(None)
    assert run.weights_from == ("b", "w")
    assert run.weights[:5].tolist() == FIRST
    assert (len(run.weights), run.weights[-1].tolist()) == (19, [-4, 2, 3])


def test_runs_are_told_apart_and_the_one_on_the_data_comes_first(recorded):
    runs = recorded(DATA + trainer() + "train(X, [-1, 1, 1, 1])\ntrain(X, Y)").runs(AND)
    assert [run.weights[-1].tolist() for run in runs] == [[-4, 2, 3], [-1, 2, 2]]


def test_a_module_beside_the_program_is_recorded(recorded, tmp_path):
    (tmp_path / "learning.py").write_text(trainer())
    [run] = recorded(DATA + "import learning\nlearning.train(X, Y)").runs(None)
    assert run.source[run.lines[1, 0] - 1].strip() == "b += y"


def test_features_are_not_taken_for_labels_when_there_is_no_bias(recorded):
    found = recorded(DATA + trainer(LOOP.replace("b += y", "")) + "train(X, Y)")
    assert found.dataset().labels.tolist() == [-1, -1, -1, 1]
    assert not found.runs(None)[0].has_bias


def test_adaline_on_targets_of_0_and_1_is_right(recorded):
    text = """
w, b = [0, 0], 0
for epoch in range(5):
    for x, y in zip(X, [0, 0, 0, 1]):
        error = y - (w[0] * x[0] + w[1] * x[1] + b)
        w = [v + 0.125 * error * u for v, u in zip(w, x)]
        b += 0.125 * error
"""
    found = check_runs(Problem(AND, Rule()), Limits(), recorded(DATA + text).runs(AND))
    assert (found.verdict, found.changes["rule"]) == ("match_with_options", "adaline")
    assert "targets are 0 and 1" in found.report[1]


def test_doubtful_weights_are_asked_about(recorded):
    text = "u = v = [0, 0, 0]\nfor k in (2, 3):\n    u, v = [u[0] + k, 5, 7], [v[0] - k, 3, 8]"
    with pytest.raises(Question) as asked:
        recorded(text).runs(AND)
    assert [choice.options["weights"] for choice in asked.value.choices] == ["u", "v"]


def test_arguments_arrive_and_input_does_not_wait(recorded):
    text = DATA + trainer() + "import sys\ninput()\ntrain(X, Y, int(sys.argv[1]))\nint(input())"
    [run] = recorded(text, arguments=("1",)).runs(None)
    assert (run.weights.tolist(), run.ending) == (FIRST[:3], "finished")


def test_a_copy_takes_the_writes(recorded, tmp_path):
    [run] = recorded(DATA + trainer() + "open('out', 'w')\ntrain(X, Y)", in_a_copy=True).runs(AND)
    assert run.ending == "finished"
    assert not (tmp_path / "out").exists()


def test_an_endless_program_is_ended_with_its_children(recorded, tmp_path):
    beat = tmp_path / "beat"
    child = (
        f"import time\nfor _ in range(999): open({str(beat)!r}, 'a').write('x'); time.sleep(.01)"
    )
    start = f"import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', {child!r}])\n"
    recorded(start + "while True: pass", seconds=1)
    time.sleep(0.1)
    size = beat.stat().st_size
    time.sleep(0.2)
    assert beat.stat().st_size == size


@pytest.mark.parametrize(
    ("text", "words"),
    [("def f(:", "SyntaxError"), ("import absent_package", "--python"), ("x = 1", "no weights")],
)
def test_a_program_that_does_not_train_is_explained(recorded, text, words):
    with pytest.raises(PerceptronError, match=words):
        recorded(text).runs(AND)


def test_lists_that_could_each_be_the_labels_are_asked_about(recorded):
    text = """
t, x1, x2 = [-1, -1, -1, 1], [-1, -1, 1, 1], [-1, 1, -1, 1]
w1 = w2 = b = 0
def learn(x1, x2, t):
    global w1, w2, b
    if t * (w1 * x1 + w2 * x2 + b) <= 0:
        w1 += t * x1
        w2 += t * x2
        b += t
for i in range(4):
    learn(x1[i], x2[i], t[i])
"""
    with pytest.raises(PerceptronError, match="could be"):
        recorded(text).dataset()


def test_labels_of_0_and_1_are_not_taken_for_an_early_stop_under_another_tie(recorded):
    runs = recorded(DATA.replace("-1", "0") + trainer() + "train(X, Y)").runs(AND)
    assert check_runs(Problem(AND, Rule()), Limits(), runs).slip == "zero_one_labels"


def test_an_update_that_never_happens_is_pointed_out(recorded):
    with pytest.raises(PerceptronError, match=r"Line 15 never changed anything.* use <= 0"):
        recorded(DATA + trainer().replace("<= 0", "< 0") + "train(X, Y)").runs(AND)
