"""Traces that some far-fetched reading would pass, or that a right program could be blamed for."""

import pytest

from perceptron_tui import Dataset, PerceptronError, Rule
from tests.check.test_grading import check
from tests.support import AND

GATE = [((0, 0), -1), ((1, 0), -1), ((0, 1), -1), ((1, 1), 1)]
FAR = [((-3, -1), -1), ((-2, -2), -1), ((-4, 1), -1), ((5, 2), 1), ((4, -1), 1), ((1, 3), -1)]
FAR += [((1, -2), 1), ((2, 4), -1)]
STYLES = {
    "bare": lambda b, u, v: f"{b} {u} {v}",
    "bias last": lambda b, u, v: f"{u} {v} {b}",
    "named": lambda b, u, v: f"w = [{u}, {v}] b = {b}",
}


def dataset(rows):
    return Dataset.from_arrays([x for x, _ in rows], [y for _, y in rows])


def printed(rows, when="update", style="bare", start=(0, 0, 0), low=-1, wrong=None, epochs=40):
    """`low` is the label that the program has for the negative class."""
    w, lines = start, []
    for _ in range(epochs):
        for x, label in rows:
            y, score = 1 if label > 0 else low, w[0] + w[1] * x[0] + w[2] * x[1]
            if mistake := wrong(y, score) if wrong else y * score <= 0:
                w = (w[0] + y, w[1] + y * x[0], w[2] + y * x[1])
            if when == "visit" or (mistake and when == "update"):
                lines.append(w)
        if when == "epoch":
            lines.append(w)
    return "\n".join(STYLES[style](*each) for each in lines or [w])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("when", ["update", "visit", "epoch"])
@pytest.mark.parametrize("rows", [GATE, FAR], ids=["gate", "far"])
def test_labels_of_0_and_1_are_named_however_the_program_prints(rows, when, style):
    found = check(dataset(rows), printed(rows, when, style, low=0))
    assert (found.matches, found.slip, found.changes) == (False, "zero_one_labels", {})
    assert "A right program" not in " ".join(found.report)


@pytest.mark.parametrize("lines", [3, 6, 20])
@pytest.mark.parametrize("line", ["{0} {0} {0}", "w = [{0}, {0}]"])
@pytest.mark.parametrize("given", [(), ("threshold",)])
def test_no_threshold_is_fitted_to_weights_that_only_grow(lines, line, given):
    found = check(AND, "\n".join(line.format(n) for n in range(1, lines + 1)), given=given)
    assert (found.matches, found.slip) == (False, "zero_one_labels")


def test_a_fixed_threshold_that_is_usual_or_given_still_matches():
    text = "w: 0.1 0.1\nw: 0.2 0.2\nw: 0.3 0.3"
    assert check(AND, text).changes == {"rate": "0.1", "bias": "none", "threshold": "0.5"}
    assert check(AND, "1 1\n2 2\n3 3", Rule(bias="none", threshold=5)).verdict == "match"


def test_columns_stay_in_their_order_unless_the_data_says_otherwise():
    found = check(AND, printed(GATE, start=(-3, 0, 0), low=0))
    assert (found.slip, found.changes) == ("zero_one_labels", {"start": "-3,0,0"})


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (GATE, printed(GATE, "end", low=0)),
        (FAR, printed(FAR[::-1], "visit", "named", low=0)),
    ],
    ids=["final weights", "another order"],
)
def test_no_bug_is_named_where_it_is_not_proved(rows, text):
    found = check(dataset(rows), text)
    assert (found.matches, found.slip) == (False, None)


@pytest.mark.parametrize("text", ["", "\n", "done\n"])
def test_a_program_that_printed_no_weights_is_told_of_the_strict_test(text):
    with pytest.raises(PerceptronError, match=r"y \* score < 0"):
        check(AND, text)


@pytest.mark.parametrize("text", ["-2 1 2", "w = [0.5, 1] b = -1"])
def test_final_weights_of_another_tie_say_where_the_default_run_stands(text):
    found = check(AND, text)
    assert found.changes["tie"] == "negative"
    assert "row 3 wrong" in found.report[0]
    assert "wrong" not in check(AND, text, Rule(tie="negative")).report[0]


@pytest.mark.parametrize(
    ("rows", "start", "wrong"),
    [
        (GATE, (1, -1, 2), None),
        (GATE, (2, 1, -3), lambda y, score: (score > 0) != (y > 0)),
        (FAR, (0.5, 1, 3), None),  # The first wrong row is the sixth.
        (FAR, (2, 2.75, 2.25), None),  # From its first line, a bug would print the rest.
    ],
)
def test_an_unprinted_start_is_not_taken_for_another_order_or_a_bug(rows, start, wrong):
    found = check(dataset(rows), printed(rows, style="named", start=start, wrong=wrong))
    assert found.verdict == "match_with_options"
    assert found.changes["start"] == ",".join(map(str, start))
