"""Over every rule and option: convergence is true, and an option that is accepted has an effect."""

import pickle
from functools import cache

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from perceptron_tui import Dataset, PerceptronError, Rule, audit, diagnose, fit, load, train
from perceptron_tui.rules.table import RULES
from tests.support import AND, CORNERS, sample

OPTIONS = {
    "rate": ["0.1", "1", "3"],
    "bias": ["one", "none", "radius"],
    "tie": ["mistake", "positive", "negative"],
    "threshold": ["0", "1.5", "2", "-1"],
    "margin": ["0", "1", "2"],
    "order": ["file", "shuffle", "restart", "shuffle-once", "random-wrong", "numpy"],
    "first_row": [1, 2],
    "cap": ["0.1"],
    "kernel": ["linear", "poly", "rbf"],
    "decay": ["1"],
    "balance": [False, True],
}


@st.composite
def problems(draw, rule):
    """Rows of 0 and 1 suit every rule, and are often all zeros or exactly on the line."""
    refused = {*rule.refuses, *([] if rule.kernels else ["kernel"]), "cap"} - {*rule.own_options}
    width = draw(st.integers(1, 3))
    classes = draw(st.sampled_from([2, 2, 2, 3])) if rule.many_classes else 2
    row = st.lists(st.integers(0, 1), min_size=width, max_size=width)
    X = draw(st.lists(row, min_size=classes, max_size=5))
    y = [*range(classes), *(draw(st.integers(0, classes - 1)) for _ in X[classes:])]
    names = draw(
        st.lists(st.sampled_from(sorted(OPTIONS.keys() - refused)), max_size=4, unique=True)
    )
    return X, y, {name: draw(st.sampled_from(OPTIONS[name])) for name in names}


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=150)
@given(data=st.data())
def test_a_converged_run_predicts_every_row_rightly(rule, data):
    X, y, options = data.draw(problems(RULES[rule]))
    try:
        result = fit(Dataset.from_arrays(X, y), Rule(rule=rule, **options), max_epochs=30)
    except PerceptronError:
        reject()
    mistakes = np.count_nonzero(result.predict(X) != y)
    assert result.wrong >= mistakes
    assert result.stop != "converged" or result.wrong == 0


@cache
def behaviour(**options):
    """The updates and predictions on a few tables of bits, whose classes differ in size."""
    seen = []
    for seed in range(4):
        random = np.random.RandomState(seed)
        X, y = random.randint(0, 2, (9, 3)), random.permutation([0] * 6 + [1] * 3)
        X[0] = 0
        data, rule = Dataset.from_arrays(X, y), Rule(**options)
        result = fit(data, rule, epochs=3)
        seen.append((list(train(data, rule, epochs=3)), result.predict(X).tolist(), result.wrong))
    return seen


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_that_is_accepted_has_an_effect(rule, name):
    # A tie needs a score of exactly 0, which these rules meet only on a row of zeros with no bias.
    base = {"rule": rule} | ({"bias": "none"} if name == "tie" else {})
    if RULES[rule].can_diverge and name != "rate":
        base["rate"] = "0.1"  # At the usual rate it diverges at once.
    usual = Rule(**base)
    for value in OPTIONS[name]:
        try:
            changed = Rule(**base, **{name: value})
        except PerceptronError:
            continue
        # A tie that is a mistake is also predicted negative, so only the wrong rows show it.
        if changed != usual and (name, value) != ("tie", "negative"):
            assert behaviour(**base, **{name: value}) != behaviour(**base), value


def test_passive_aggressive_measures_its_loss_from_the_threshold():
    # Row 4 scores 0, which is 3 short of the threshold plus the margin, and |(1, 1, 1)|² is 3.
    first = next(train(AND, Rule(rule="passive-aggressive", threshold=2)))
    assert (first.row, first.bias, first.weights) == (4, 1, (1, 1))


def test_winnow_keeps_a_threshold_of_zero():
    gate = Dataset.from_arrays(CORNERS, [0, 1, 1, 1])
    result = fit(gate, Rule(rule="winnow", threshold=0, tie="negative"))
    assert (result.stop, result.updates) == ("converged", 0)


def test_a_row_that_no_update_can_mend_stays_wrong():
    data = Dataset.from_arrays([[0, 0], [1, 1], [-1, -1]], [1, 1, -1])
    rule = Rule(rule="passive-aggressive", bias="none")
    assert (fit(data, rule).stop, fit(data, rule).wrong) == ("cycle", 1)
    assert fit(data, rule, epochs=5).wrong == 1


@pytest.mark.parametrize(
    "options", [{}, {"kernel": "rbf"}, {"keep": "vote"}, {"kernel": "poly", "keep": "vote"}]
)
def test_data_and_results_survive_pickling(write, options):
    import pandas as pd

    table = "id,size,colour,label\n" + "".join(
        f"k{n},{n % 5},{'red' if n % 3 else 'blue'},{n % 2}\n" for n in range(30)
    )
    frame = pd.read_csv(path := write(table), index_col="id")
    X = frame[["size", "colour"]]
    for data in load(path), Dataset.from_arrays(X, frame["label"]):
        result = fit(data, Rule(**options), epochs=3)
        again = fit(pickle.loads(pickle.dumps(data)), Rule(**options), epochs=3)
        assert again == result
        assert (pickle.loads(pickle.dumps(result)).predict(X) == result.predict(X)).all()


def test_a_diagnosis_and_an_audit_survive_pickling():
    data = load(sample("noisy.csv"))
    assert pickle.loads(pickle.dumps(diagnose(data))).suspect_rows == [12, 37, 64]
    found = audit(data)
    assert pickle.loads(pickle.dumps(found)).flagged_rows == found.flagged_rows


@pytest.mark.parametrize(
    "call",
    [
        lambda: Rule(balance="no"),
        lambda: fit(AND, steady="no"),
        lambda: AND.transformed(standardize="no"),
        lambda: load(sample("and.txt"), standardize="no"),
    ],
)
def test_text_is_refused_for_a_flag(call):
    with pytest.raises(PerceptronError, match="True or False"):
        call()
