"""Programs as students write them, across conventions, bugs and ways to print."""

import random
from fractions import Fraction
from itertools import groupby

import pytest

from perceptron_tui import Dataset, Rule, train
from perceptron_tui.check.verdict import check_trace
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.readers.source import Source
from tests.support import AND, FIRST_EIGHT

ASSIGNED = ("rate", "start", "tie", "order", "rule", "bias", "threshold")
BUGS = [
    *("reversed_sign", "zero_one_labels", "bias_never_updated", "bias_once_per_feature"),
    *("bias_sign", "bias_without_rate", "bias_not_scored", "skips_a_row", "reset_each_epoch"),
    *("score_not_reset", "sign_of_zero", "integer_score"),
]
STYLES = [
    lambda n, w: f"{n} {w[0]} {w[1]} {w[2]}",
    lambda n, w: f"update {n}: w = {w[1:]} b = {w[0]}",
    lambda n, w: f"mistake!\nweights: [{w[1]:.4f}, {w[2]:.4f}]\nbias: {w[0]:.4f}",
    lambda n, w: str(w),
]


def points(draw):
    rows = [[Fraction(draw.randint(-12, 12), 4) for _ in range(2)] for _ in range(14)]
    rows = [[Fraction(3), Fraction(-1)], [Fraction(-2), Fraction(1)], *rows]
    rows = [x for x in rows if abs(2 * x[0] - x[1] - 2) > Fraction(1, 2)]
    draw.shuffle(rows)
    return rows, [1 if 2 * x[0] - x[1] > 2 else -1 for x in rows]


def program(rows, labels, rate, tie, slip=None, shuffle=None):
    w, score, order = [0, 0, 0], 0, list(range(slip == "skips_a_row", len(rows)))
    for _ in range(6 if slip else 1000):
        if slip == "reset_each_epoch":
            w = [0, 0, 0]
        if shuffle:
            shuffle(order)
        clean = True
        for x, y in ((rows[i], labels[i]) for i in order):
            score = score if slip == "score_not_reset" else 0
            score += w[1] * x[0] + w[2] * x[1] + (0 if slip == "bias_not_scored" else w[0])
            score = int(score) if slip == "integer_score" else score
            on_line = {"mistake": True, "positive": y < 0, "negative": y > 0}[tie]
            step = y if y * score < 0 or (score == 0 and on_line) else 0
            step = {
                "reversed_sign": -step,
                "zero_one_labels": max(step, 0),
                "sign_of_zero": y - (score > 0) + (score < 0),
            }.get(slip, step)
            bias_rate = {
                "bias_never_updated": 0,
                "bias_once_per_feature": 2 * rate,
                "bias_sign": -rate,
                "bias_without_rate": 1,
            }.get(slip, rate)
            if step:
                w = [w[0] + bias_rate * step, w[1] + rate * step * x[0], w[2] + rate * step * x[1]]
                clean = False
                yield [float(number) for number in w]
        if clean:
            return


def check(data, text, rule=None, given=()):
    trace = Source("mine.txt", data=text.encode())
    return check_trace(Problem(data, rule or Rule()), Limits(), trace, given=given)


def assignment(seed):
    draw = random.Random(seed)
    rows, labels = points(draw)
    rate = draw.choice([1, Fraction(1, 2), 2])
    tie, style = draw.choice(["mistake", "positive", "negative"]), draw.choice(STYLES)

    def printout(states):
        lines = [style(n, w) for n, w in enumerate(states, 1)]
        return "\n".join([f"Loaded {len(rows)} rows", *lines, "Done in 0.02 s, accuracy 100%"])

    data = Dataset.from_arrays([[float(v) for v in x] for x in rows], labels)
    return data, (rows, labels, rate, tie), printout, draw


@pytest.mark.parametrize("seed", range(16))
def test_no_correct_program_is_accused(seed):
    data, task, printout, draw = assignment(seed)
    text = printout(program(*task))
    assert check(data, text, Rule(rate=task[2], tie=task[3]), ASSIGNED).verdict == "match"
    for each in (text, printout(program(*task, shuffle=draw.shuffle))):
        found = check(data, each)
        assert (found.matches, found.slip) == (True, None), found.report


@pytest.mark.parametrize("slip", BUGS)
def test_no_bug_passes_or_is_misnamed(slip):
    named = []
    for seed in range(100, 105):
        data, task, printout, _ = assignment(seed)
        states = list(program(*task, slip))
        # A line that repeats is what a right program prints at a visit with no update.
        moves = [w for w, _ in groupby(states)]
        if len(states) != 1 and moves != list(program(*task))[: len(moves)]:
            found = check(data, printout(states), Rule(rate=task[2], tie=task[3]), ASSIGNED)
            assert not found.matches, found.report
            named.append(found.slip)
    # With labels of 0 and 1 these programs print one line, which proves no bug.
    assert set(named) - {None} == ({slip} if slip != "zero_one_labels" else set())


@pytest.mark.parametrize("order", ["file", "shuffle"])
def test_many_classes_are_followed(order):
    data = Dataset.from_arrays([[0, 3], [4, 1], [-3, -2], [1, 4], [5, 0], [-2, -4]], list("abcabc"))
    updates = list(train(data, Rule(order=order, rate=2, start=[1, 2, -3, 0, -5, 4, 2, 3, 3])))
    lines = [str([[b, *w] for b, w in zip(u.bias, u.weights, strict=True)]) for u in updates]
    found = check(data, "\n".join(lines), Rule(start=[1, 2, -3, 0, -5, 4, 2, 3, 3]))
    assert (found.matches, found.matched, found.changes["rate"]) == (True, len(updates), "2")


def test_both_models_are_given_where_they_first_differ():
    difference = check(AND, "\n".join([*FIRST_EIGHT[:5], "6 -2 0 3", *FIRST_EIGHT[6:]])).difference
    assert difference.update == 6
    assert (difference.theirs.floats.tolist(), difference.ours.floats.tolist()) == (
        [-2, 0, 3],
        [-2, 0, 2],
    )


GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def epoch_ends(rows, labels, orders, rate=1, start=(0, 0, 0)):
    """A right program that prints once an epoch, and calls a score of zero negative."""
    w, lines = [Fraction(number) for number in start], []
    for order in orders:
        for x, y in ((rows[i], labels[i]) for i in order):
            if (w[0] + w[1] * x[0] + w[2] * x[1] > 0) != (y > 0):
                w = [old + rate * y * value for old, value in zip(w, [1, *x], strict=True)]
        lines.append(str([float(number) for number in w]))
    return lines


@pytest.mark.parametrize("far_rows", [0, 10])
def test_epochs_of_one_update_each_are_followed_to_the_end(far_rows):
    rows = GATE + [[1, 5 + place] for place in range(far_rows)]
    labels, start = [-1] + [1] * (len(rows) - 1), ["0.97", "-0.13", "0.67"]
    lines = epoch_ends(rows, labels, [range(len(rows))] * 20, Fraction(1, 10), start)
    rule = Rule(rate=0.1, start=start, tie="negative")
    found = check(Dataset.from_arrays(rows, labels), "\n".join(lines), rule, ASSIGNED)
    assert found.verdict == "match"


def test_overwritten_weights_are_named_in_a_short_circle():
    # The program sets the weights to the step, where it should add the step to them.
    text = "w = [0, 0] b = -0.1\nw = [0, 0.1] b = 0.1\n" * 8
    found = check(Dataset.from_arrays(GATE, [-1, 1, 1, 1]), text)
    assert (found.matches, found.slip) == (False, "overwrites_weights")


def test_no_rate_is_invented_to_pass_one_coarse_line():
    rows = [[6.1, 0.2], [2.1, 2.6], [-4.5, -3.7], [-3.1, -4.2]]
    found = check(Dataset.from_arrays(rows, [-1, -1, 1, 1]), "w = [-0.1 -0.1] b = -0.1")
    assert found.verdict == "untraced"


def test_final_weights_that_another_tie_makes_right_name_no_bug():
    found = check(AND, "w = [1, 1] b = -1")
    assert (found.matches, found.slip) == (False, None)
    assert "Under --tie negative no row is wrong" in " ".join(found.report)


def gate_trace(rate=1, slip=None):
    states = program([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1], rate, "mistake", slip)
    return "\n".join(map(str, states))


@pytest.mark.parametrize(
    ("given", "rate", "slip", "sentence"),
    [
        (0.5, 1, None, "Without the options that you gave, it is right."),
        (1, 0.5, None, "Without the options that you gave, it is right under --rate 0.5."),
        (0.5, 1, "bias_sign", "Update 1 is wrong."),
    ],
)
def test_every_update_at_another_rate_diverges_and_is_explained(given, rate, slip, sentence):
    found = check(AND, gate_trace(rate, slip), Rule(rate=given), ASSIGNED)
    assert (found.verdict, found.update, found.slip) == ("diverges", 1, None)
    assert sentence in found.report
    assert not any("labels" in line or "rint the weights" in line for line in found.report)


@pytest.mark.parametrize("rule", [Rule(rate=0.5), Rule(bias="radius"), Rule(start=[3, 1, 2])])
def test_one_given_option_does_not_make_a_full_trace_untraced(rule):
    found = check(AND, gate_trace(), rule)
    assert found.verdict == "diverges"
    assert found.report[-1].endswith("it is right.")


@pytest.mark.parametrize("given", [(), ASSIGNED])
@pytest.mark.parametrize("text", ["\n".join(FIRST_EIGHT), "-2 1 2"], ids=["updates", "final"])
def test_an_early_stop_shows_the_next_update_and_the_right_end(text, given):
    report = " ".join(check(AND, text, given=given).report)
    assert "8 updates" in report
    assert "Row 3 has x = (0, 1) and y = -1, and its score is 0." in report
    run = "By the default rule, training" if (text, given) == ("-2 1 2", ()) else "The right run"
    assert f"{run} ends after 18 updates, at (-4, 2, 3)." in report
    assert "not reset in each epoch" in report
