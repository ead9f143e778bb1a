import numpy as np
import pytest

from perceptron_tui import Dataset, PerceptronError, Rule
from perceptron_tui.check.printout import read_printout
from perceptron_tui.check.verdict import check_trace
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.readers.source import Source
from tests.support import AND, clouds

CLOUD = Dataset.from_arrays(*clouds(30, 3, flipped=0.1, gap=0.1)[:2])
WIDE = Dataset.from_arrays(*clouds(30, 14, flipped=0.2, gap=0.1)[:2])
THREE = Dataset.from_arrays(
    np.random.default_rng(1).normal(size=(18, 4)).round(2), np.arange(18) % 3, classes="all"
)


def updates(data, rate=1.0, start=0.0):
    """Each update's row and the weights after it."""
    w, found = np.zeros(data.features.count + 1) + start, []
    for _ in range(8):
        for x, y in zip(data.features.values, data.labels, strict=True):
            if y * (w[0] + w[1:] @ x) <= 0:
                w = w + rate * y * np.r_[1, x]
                found.append((x, w))
    return found[:40]


def best(data, lines):
    return read_printout(Source("t.txt", data="\n".join(lines).encode()), Problem(data, Rule()))[0][
        0
    ]


def assert_reads(printed, states):
    assert printed.weights.shape == np.shape(states)
    assert (np.abs(printed.weights - states) <= printed.tolerance(slice(None)) + 1e-12).all()


def row(numbers, form=".4f", between=" "):
    return between.join(format(number, form) for number in numbers)


def in_r(w):
    return "\n".join(f"{f'[{i + 1}]':>4} {row(w[i : i + 3], '.7g')}" for i in range(0, len(w), 3))


def in_matlab_columns(w):
    parts = (
        f"  Columns {i + 1} through {i + 2}\n\n  {row(w[i : i + 2])}\n" for i in range(0, len(w), 2)
    )
    return "w =\n\n" + "\n".join(parts)


STYLES = {
    "bare": lambda n, x, w: row(w),
    "bias last": lambda n, x, w: row([*w[1:], w[0]], between=","),
    "table": lambda n, x, w: f"{n} {row(x)} {n % 2} 0 1 {row(w[1:])} {w[0]} 0.5 {n % 3}",
    "row in brackets": lambda n, x, w: f"{n} {x.tolist()} | {row(w)}",
    "row after": lambda n, x, w: f"{w.tolist()} because of {[1.0, *x.tolist()]}",
    "numpy": lambda n, x, w: f"step {n}: {w!r}",
    "scientific": lambda n, x, w: row(w, ".2e"),
    "three digits": lambda n, x, w: row(w, ".3g"),
    "two formats": lambda n, x, w: f"w = {row(w[1:], '.2f')} b = {w[0]:.12f}",
    "from w0": lambda n, x, w: (
        f"bias={w[0]} " + " ".join(f"w[{i}]={v}" for i, v in enumerate(w[1:]))
    ),
    "column": lambda n, x, w: "weights:\n" + row(w, between="\n"),
    "unbroken column": lambda n, x, w: row(w, between="\n"),
    "numpy column": lambda n, x, w: str(w[:, None]),
    "two prints": lambda n, x, w: f"{w[1:]}\n{w[0]}",
    "matlab": lambda n, x, w: f"w =\n\n   {row(w[1:])}\n\nb =\n\n   {w[0]:.4f}\n",
    "matlab factor": lambda n, x, w: f"w =\n\n   1.0e+02 *\n\n   {row(w / 100)}\n",
    "matlab wrapped": lambda n, x, w: in_matlab_columns(w),
    "r": lambda n, x, w: in_r(w),
    "r matrix": lambda n, x, w: "  [,1]\n" + "\n".join(f"[{i + 1},] {v}" for i, v in enumerate(w)),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("data", [AND, CLOUD, WIDE], ids=["and", "cloud", "wide"])
def test_the_weights_are_found_between_the_data_and_the_predictions(style, data):
    steps = updates(data, rate=0.5)
    table = np.column_stack([data.features.values, data.labels])
    lines = [
        "Loaded",
        *(row(numbers) for numbers in table),
        "Learning rate 0.5, 100 epochs, seed 3",
        *(STYLES[style](n, x, w) for n, (x, w) in enumerate(steps, 1)),
        *(f"{numbers[:-1].tolist()} gives {numbers[-1]}" for numbers in table),
    ]
    assert_reads(best(data, lines), [w for _, w in steps])


def test_a_matrix_of_the_history_has_a_state_in_each_row():
    states = np.array([w for _, w in updates(CLOUD)])
    assert_reads(best(CLOUD, [repr(states)]), states)


def test_a_start_in_another_form_comes_first():
    states = [w for _, w in updates(CLOUD, start=0.25)]
    lines = ["Initial weights: [0.25, 0.25, 0.25, 0.25]"]
    lines += [f"{n} {row(w)}" for n, w in enumerate(states, 1)]
    assert_reads(best(CLOUD, lines), [np.full(4, 0.25), *states])


@pytest.mark.parametrize("style", ["bare", "numpy", "matlab", "column"])
def test_weights_that_no_row_explains_are_found_by_their_place(style):
    states = np.random.default_rng(0).normal(size=(12, 4))
    printed = best(CLOUD, [STYLES[style](n, None, w) for n, w in enumerate(states, 1)])
    assert_reads(printed, states)


@pytest.mark.parametrize(
    ("lines", "weights"),
    [
        (["learned: [2.5, 1.5]", "offset: -3", "sample [0, 0] gives -1"], [-3, 2.5, 1.5]),
        (["learned:", "-4.0", "3.0", "2.0", "predictions:", *"0001"], [-4, 3, 2]),
        (["[[-2. -2.]] [2.]"], [2, -2, -2]),
        (["3 2 -4"], [-4, 3, 2]),
    ],
)
def test_final_weights_are_told_from_what_is_around_them(lines, weights):
    trace = Source("t.txt", data="\n".join(lines).encode())
    assert check_trace(Problem(AND, Rule()), Limits(), trace).as_json()["final_weights"] == weights


@pytest.mark.parametrize(
    "style",
    [
        str,
        lambda W: str(W.T),
        lambda W: str(np.roll(W, -1, axis=1).tolist()),
        lambda W: f"W = {W[:, 1:]}\nb = {W[:, 0]}",
        lambda W: "\n".join(f"class {c}: w = {w[1:]} b = {w[0]}" for c, w in enumerate(W)),
        lambda W: "\n".join(row(w) for w in W),
        lambda W: row(W.ravel()),
    ],
)
def test_many_classes_have_a_vector_each(style):
    W, states = np.zeros((3, 5)), []
    for x, code in zip(THREE.features.values, THREE.codes, strict=True):
        if (guess := (W @ np.r_[1, x]).argmax()) != code:
            W[code] += np.r_[1, x]
            W[guess] -= np.r_[1, x]
            states.append(W.copy())
    assert_reads(best(THREE, map(style, states)), [W.ravel() for W in states])


@pytest.mark.parametrize(("text", "error"), [("0.25 1.50 -3.00", 0.005), ("1 20 -3", 0)])
def test_the_tolerance_is_half_the_last_place(text, error):
    assert best(AND, [text]).rounding(slice(None)) == pytest.approx(
        np.full((1, 3), error), abs=1e-6
    )


@pytest.mark.parametrize("style", ["bare", "numpy", "matlab", "column", "two prints", "r"])
def test_a_long_trace_is_read_in_blocks_with_the_same_result(style, monkeypatch):
    states = [w for _, w in updates(WIDE)]
    lines = [STYLES[style](n, None, w) for n, w in enumerate(states) for _ in range(2)]
    whole = best(WIDE, lines)
    monkeypatch.setattr("perceptron_tui.readers.source._BLOCK", 700)
    pieces = best(WIDE, lines)
    assert_reads(pieces, states)
    assert (pieces.lines.tolist(), pieces.times_last_printed) == (whole.lines.tolist(), 2)


def test_the_data_alone_is_not_taken_for_weights():
    with pytest.raises(PerceptronError, match="no line with 2 weights"):
        best(AND, ["0 0 -1", "1 0 -1", "0 1 -1", "1 1 1"])
