import re
from itertools import count

import numpy as np
import pytest

from perceptron_tui import Dataset, PerceptronError, Rule
from perceptron_tui.check.verdict import check_trace
from perceptron_tui.engine.compiling import Routine
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.explain.comparison import compare_runs
from perceptron_tui.readers.source import Source
from tests.support import AND, CORNERS, FIRST_EIGHT, XOR, clouds

POINTS, SIDES, _ = clouds(40, 3, gap=0.1)
CLOUD = Dataset.from_arrays(POINTS, SIDES)


def student(
    data, rate=1.0, start=None, wrong=lambda y, s: y * s <= 0, sign=1, bias=1, low=-1, visits=False
):
    """A program as a student writes one, in floating point."""
    w = np.zeros(data.features.count + 1) if start is None else np.array(start, float)
    for _ in range(60):
        before = w
        for x, y in zip(data.features.values, np.where(data.labels > 0, 1, low), strict=True):
            mistake = wrong(y, w[0] + w[1] * x[0] + sum(w[2:] * x[1:]))
            if mistake:
                w = w + sign * rate * y * np.r_[bias, x]
            if mistake or visits:
                yield w
        if w is before:
            return


def check(data, lines, rule=None):
    trace = Source("mine.txt", data="\n".join(lines).encode())
    return check_trace(Problem(data, rule or Rule()), Limits(), trace)


def bare(states):
    return [" ".join(map(str, w.tolist())) for w in states]


FORMS = {
    "counter": lambda n, w: f"{n} " + " ".join(f"{x:f}" for x in w),
    "bias last": lambda n, w: ",".join(map(str, [*w[1:].tolist(), w[0]])),
    "list": lambda n, w: f"epoch {n // 3}, step {n}: {w.tolist()}",
    "array": lambda n, w: repr(w),
    "printed array": lambda n, w: f"{w[1:]} {w[0]}",
    "numpy scalars": lambda n, w: str(list(w)),
    "column": lambda n, w: str(w[:, None]),
    "named": lambda n, w: f"update {n}: w = {w[1:]} b = {w[0]}",
    "bias named first": lambda n, w: f"b={w[0]:.2f}, w=({', '.join(f'{x:.2f}' for x in w[1:])})",
    "each named": lambda n, w: " ".join(f"w[{i}]={x:g}" for i, x in enumerate(w)),
    "two lines": lambda n, w: f"weights: {w[1:].tolist()}\nbias: {w[0]}",
    "chatter": lambda n, w: f"Row {n % 4} was wrong, score -0.5\n  now {w.round(2)}\n---",
    "with the row": lambda n, w: f"x = {[1.0] * len(w)} -> {w.tolist()}",
    "rounded": lambda n, w: f"{n}\t" + "\t".join(f"{x:.1f}" for x in w),
    "threshold": lambda n, w: f"{n} {-w[0]} " + " ".join(map(str, w[1:])),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("data", [AND, CLOUD], ids=["and", "cloud"])
@pytest.mark.parametrize("every_visit", [False, True])
def test_a_right_program_matches_however_it_prints(form, data, every_visit):
    states = list(student(data, visits=every_visit))
    states = [states[0] * 0] * every_visit + states
    found = check(
        data, ["Training on 4 rows", *(FORMS[form](n, w) for n, w in enumerate(states, 1))]
    )
    assert (found.verdict, found.matched) == ("match", len(list(student(data))))


def test_the_eight_lines_stop_early():
    found = check(AND, FIRST_EIGHT)
    assert (found.verdict, found.matched, found.wrong_rows) == ("stopped_early", 8, [3])


@pytest.mark.parametrize(
    ("program", "options"),
    [
        ({"rate": 0.5}, ["--rate", "0.5"]),
        ({"wrong": lambda y, s: (s >= 0) != (y > 0)}, ["--tie", "positive"]),
        (
            {"wrong": lambda y, s: (s > 0) != (y > 0), "rate": 2},
            ["--rate", "2", "--tie", "negative"],
        ),
    ],
)
def test_other_conventions_are_found(program, options):
    found = check(AND, bare(student(AND, **program))).as_json()
    assert (found["verdict"], found["options"]) == ("match_with_options", options)


@pytest.mark.parametrize("printed", [True, False])
def test_a_start_and_a_rate_are_inferred(printed):
    start = [0.3, -0.2, 0.1, 0.5]
    states = [np.array(start)] * printed + list(student(CLOUD, 0.1, start))
    found = check(CLOUD, bare(states))
    assert (found.verdict, found.changes["rate"]) == ("match_with_options", "0.1")
    if printed:
        assert found.changes["start"] == "0.3,-0.2,0.1,0.5"


def test_a_program_with_no_bias_is_found():
    data = Dataset.from_arrays([[-1, -1], [1, 0], [-1, 10], [2, 1]], [1, -1, 1, -1])
    found = check(data, [str(w[1:]) for w in student(data, bias=0)])
    assert (found.verdict, found.changes) == ("match_with_options", {"bias": "none"})


def test_a_wrong_number_is_located():
    found = check(AND, [*FIRST_EIGHT[:5], "6 -2 0 3", *FIRST_EIGHT[6:]])
    assert (found.verdict, found.matched, found.update) == ("diverges", 5, 6)
    report = "\n".join(found.report)
    assert "Row 2" in report
    assert re.search(r"before +-1 +1 +2\n +change +-1 +-1 +0\n +after +-2 +0 +2", report)
    assert "Line 6 of the trace has (-2, 0, 3)" in report


@pytest.mark.parametrize("data", [AND, CLOUD], ids=["and", "cloud"])
@pytest.mark.parametrize("form", ["counter", "named"])
@pytest.mark.parametrize(
    ("program", "slip"),
    [
        ({"wrong": lambda y, s: y * s < 0}, "strict_inequality"),
        ({"low": 0}, "zero_one_labels"),
        ({"bias": 0}, "bias_never_updated"),
        ({"sign": -1}, "reversed_sign"),
    ],
)
def test_bugs_are_named(data, form, program, slip):
    states = list(student(data, visits=True, **program))[:200]
    found = check(data, [FORMS[form](n, w) for n, w in enumerate(states, 1)])
    assert (found.matches, found.slip, found.changes) == (False, slip, {})


def test_rounding_at_a_tie_is_named():
    found = check(AND, bare(student(AND, rate=0.1)))
    assert (found.matches, found.slip, found.changes) == (
        True,
        "rounding_at_a_tie",
        {"rate": "0.1"},
    )
    # The program stops after 8 updates, where the exact run goes on to 18.
    assert found.report[-1] == "The exact run first differs at update 9."


def test_a_cycle_that_is_followed_far_enough_matches():
    assert check(XOR, bare(student(XOR))).verdict == "match"


def test_final_weights_alone_or_a_line_an_epoch_are_compared_as_such():
    assert (
        "only the final weights" in check(AND, ["Final weights: [2.0, 3.0] bias: -4.0"]).report[1]
    )
    assert not check(AND, ["[-4, 2, 5]"]).matches
    epochs = bare(list(student(AND, rate=0.5, visits=True))[3::4])
    found = check(AND, epochs)
    assert (found.verdict, found.matched, found.changes) == (
        "match_with_options",
        18,
        {"rate": "0.5"},
    )
    assert check(AND, epochs[:4]).verdict == "stopped_early"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["Learning rate: 1, epochs: 100, samples: 4"], ["Accuracy: 4 of 4 = 100%"]),
        (["0 0 -1", "1 0 -1", "0 1 -1", "1 1 1"], []),
    ],
)
def test_other_lines_with_as_many_numbers_are_passed_over(before, after):
    assert check(AND, [*before, *bare(student(AND)), *after]).verdict == "match"


@pytest.mark.parametrize(
    ("rate", "form"),
    [
        (0.125, lambda w: " ".join(f"{x:.2f}" for x in w)),
        (0.5, lambda w: " ".join(f"{x:.2f}" for x in w).replace(".", ",")),
        (0.5, lambda w: " ".join(f"{int(2 * x)}/2" for x in w)),
        (0.5, lambda w: "\n".join(f"w[{i}] = {x}" for i, x in enumerate(w))),
    ],
)
def test_rates_are_inferred_from_odd_numbers(rate, form):
    assert check(AND, list(map(form, student(AND, rate)))).changes == {"rate": str(rate)}


def test_a_faulty_bias_is_not_explained_away_as_no_bias():
    assert check(AND, ["50 0 0", "-7 -1 0", "99 -1 -1", "3 0 0"]).verdict == "diverges"
    found = check(CLOUD, bare(student(CLOUD, rate=0.5, bias=0)))
    assert (found.verdict, found.slip) == ("diverges", "bias_never_updated")


def test_a_trace_without_weights_is_refused():
    with pytest.raises(PerceptronError, match=r"mine\.txt has no line with 2 weights"):
        check(AND, ["done in 9 epochs"])


@pytest.mark.parametrize(
    ("data", "rule", "sentence"),
    [
        (AND, Rule(rate=0.1), "the same, with every weight multiplied by 0.1"),
        (AND, Rule(keep="best"), "the same at every update"),
        (AND, Rule(tie="negative"), "from update 1 (row 4 instead of row 1)"),
        (
            Dataset.from_arrays(CORNERS, [1, 1, 1, -1]),
            Rule(),
            "differs from update 1.",
        ),
        (
            Dataset.from_arrays([*CORNERS[:3], [2, 1]], AND.labels),
            Rule(),
            "differs from update 2.",
        ),
        (
            AND,
            Rule(start=[0, 0.1, 0]),
            "differ before the first update.",
        ),
    ],
)
def test_a_comparison_says_how_runs_differ(data, rule, sentence):
    found = compare_runs((Problem(AND, Rule()), Limits()), (Problem(data, rule), Limits()))
    assert sentence in found.difference
    assert "converges after 18 updates" in found.before


def test_a_replay_waits_for_the_compiler(monkeypatch):
    choose, calls = Routine.choose, count()
    monkeypatch.setattr(Routine, "choose", lambda self: choose(self) if next(calls) % 2 else None)
    found = check(AND, bare(student(AND)))
    assert (found.verdict, found.matched) == ("match", 18)


def test_rounding_is_preferred_to_a_start_of_its_own():
    lines = [" ".join(f"{x:g}" for x in w.round(9) + 0.0) for w in student(AND, rate=0.1)]
    found = check(AND, lines)
    assert (found.slip, found.changes, found.matched) == ("rounding_at_a_tie", {"rate": "0.1"}, 8)


def by_epoch(**options):
    states = list(student(AND, visits=True, **options))[3:40:4]
    return [f"Epoch {n} w = {w[1:]} b = {w[0]}" for n, w in enumerate(states, 1)]


def test_a_right_program_with_an_unprinted_start_is_not_called_wrong_from_its_epochs():
    assert check(AND, by_epoch(rate=0.5, start=[0.2, 0.3, -0.1])).verdict != "diverges"


def test_a_bug_is_named_from_epochs_that_look_like_single_updates():
    assert check(AND, by_epoch(bias=-1)).slip == "bias_sign"
