"""Right programs that are easy to accuse, and wrong ones that are easy to excuse."""

import re
from fractions import Fraction

import pytest

from perceptron_tui import Dataset, PerceptronError
from tests.check.test_grading import ASSIGNED, assignment, check, program


def shuffled_epochs(rows, labels, shuffle):
    w, pairs, before = [0, 0, 0], list(zip(rows, labels, strict=True)), None
    while w is not before:
        before = w
        shuffle(pairs)
        for x, y in pairs:
            if y * (w[0] + w[1] * x[0] + w[2] * x[1]) <= 0:
                w = [w[0] + y, w[1] + y * x[0], w[2] + y * x[1]]
        yield [float(number) for number in w]


@pytest.mark.parametrize("seed", [0, 3])
def test_a_shuffle_printed_once_an_epoch_is_scored_and_not_accused(seed):
    data, (rows, labels, *_), printout, draw = assignment(seed)
    text = printout(shuffled_epochs(rows, labels, draw.shuffle))
    found = check(data, text)
    assert (found.verdict, found.wrong_rows, found.slip) == ("untraced", [], None)
    assert "after every update" in found.report[0]
    assert not check(data, text, given=ASSIGNED).matches


def test_a_bug_that_fits_the_wrong_columns_does_not_beat_a_match():
    rows, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, 1]
    states = program(rows, labels, Fraction(1, 10), "mistake")
    text = "\n".join(str([*w[1:], w[0]]) for w in states)
    found = check(Dataset.from_arrays(rows, labels), text)
    assert (found.matches, found.run.weights_from) == (True, ("3", "1", "2"))


ROWS = [[0.13, 0.21], [0.34, 1.27], [1.46, 0.18], [1.12, 1.39]]
LABELS = [-1, -1, -1, 1]
DATA = Dataset.from_arrays(ROWS, LABELS)
STATES = list(program(ROWS, LABELS, 1, "mistake"))


def printed(form):
    return "\n".join(" ".join(format(number, form) for number in w) for w in STATES)


@pytest.mark.parametrize(
    "text",
    [
        "".join(c if c.isspace() else chr(ord(c) + 0xFEE0) for c in printed(".2f")),
        printed(".2f").replace("-", "\N{MINUS SIGN}"),
        re.sub(r"-(\S+)", r"\1-", printed(".2f")),
        printed(".2g"),
    ],
    ids=["full width", "minus sign", "trailing minus", "two digits"],
)
def test_other_spellings_give_the_clean_result(text):
    found = check(DATA, text)
    assert (found.verdict, found.matched) == ("match", len(STATES))


def test_negatives_in_parentheses_are_named():
    with pytest.raises(PerceptronError, match="parentheses"):
        check(DATA, re.sub(r"-(\S+)", r"(\1)", printed(".2f")))


def test_a_counter_in_parentheses_is_no_negative():
    lines = [f"({n}) {line}" for n, line in enumerate(printed(".2f").split("\n"), 1)]
    assert check(DATA, "\n".join(lines)).verdict == "match"
