from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Perceptron

from perceptron_tui import Dataset, PerceptronError, Rule, fit, load, train
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.order import shuffle
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.trainer import Trainer
from perceptron_tui.model.linear import Linear
from tests import reference
from tests.reference import Case, cases
from tests.support import AND, FIRST_EIGHT, XOR, needs_real_files, real, sample


def test_and_gives_the_published_lines_and_goes_on():
    lines = [" ".join(map(str, (u.number, u.bias, *u.weights))) for u in train(AND)]
    assert lines[:8] == FIRST_EIGHT
    assert lines[-1] == "18 -4 2 3"


@pytest.mark.parametrize("kind", ["plain", "compiled"])
@settings(max_examples=250)
@given(case=cases())
def test_every_mix_of_options_agrees_with_fractions(use_loop, kind, case):
    use_loop(kind)
    run = list(reference.visits(*case, 7))
    expected = [(v.epoch, v.index + 1, *map(float, v.weights)) for v in run if v.updated]
    updates = train(case.dataset, case.rule, epochs=7)
    assert [(u.epoch, u.row, u.bias, *u.weights) for u in updates] == expected

    result, kept = fit(case.dataset, case.rule, epochs=7), reference.kept_weights(*case, run)
    assert (result.line.bias, *result.line.weights) == kept
    assert result.wrong == len(reference.wrong_rows(*case, kept))
    assert (result.stop, result.epochs, result.arithmetic) == ("epochs", 7, "exact")


@given(case=cases(), chunk=st.sampled_from([1, 2, 5]))
def test_a_run_stops_truthfully_and_in_the_same_place_however_it_is_driven(case, chunk):
    trainer = Trainer(Problem(case.dataset, case.rule), Limits(max_epochs=40, max_updates=60))
    latest = trainer.latest
    while not latest.stop:
        latest = trainer.advance(chunk)
    stop = latest.stop
    assert stop == fit(case.dataset, case.rule, max_epochs=40, max_updates=60).ending

    run = list(reference.visits(*case, stop.epochs))
    ends = {0: reference.start_of(case.rule, len(case.X[0]))} | {v.epoch: v.weights for v in run}
    if stop.reason == "converged":
        assert {v.epoch for v in run if v.updated} == set(range(1, stop.epochs))
    elif stop.reason == "cycle":
        assert ends[stop.epochs] == ends[stop.epochs - stop.period_epochs]
    else:
        assert stop.epochs == 40 or stop.updates == 60


@pytest.mark.parametrize("divisor", [3, 7, np.pi])
@pytest.mark.parametrize("width", [2, 9, 70])
def test_both_loops_decide_as_fractions_do_on_numbers_that_are_not_decimals(
    use_loop, divisor, width
):
    random = np.random.default_rng(width)
    X, y = random.integers(-2, 3, (30, width)) / divisor, random.choice([-1, 1], 30)
    weights, expected = np.zeros(width + 1), []
    for index in list(range(30)) * 6:
        exact = reference.score_of(list(map(Fraction, weights)), map(Fraction, X[index]))
        if y[index] * exact <= 0:
            weights = weights + y[index] * np.r_[1, X[index]]
            expected.append((index + 1, *weights))
    for kind in ("plain", "compiled"):
        use_loop(kind)
        updates = train(Dataset.from_arrays(X, y), epochs=6)
        assert [(u.row, u.bias, *u.weights) for u in updates] == expected
    assert fit(Dataset.from_arrays(X, y), epochs=6).arithmetic == "float64"


def test_scores_past_the_exact_range_still_decide_ties_exactly():
    big = 10**11 + 1
    X = [[big, big + 1], [big + 1, -big], [-big, big - 1], [big - 1, big], [1, -1]]
    case = Case(
        [list(map(Fraction, x)) for x in X], [1, -1, 1, -1, 1], Rule(bias="none", keep="average")
    )
    result = fit(case.dataset, case.rule, epochs=30)
    assert result.arithmetic == "exact"
    assert (0, *result.line.weights) == reference.kept_weights(
        *case, list(reference.visits(*case, 30))
    )


@pytest.mark.parametrize("big", [3, 10**9, 2 * 10**9, 10**14])
def test_the_radius_is_exact_where_floats_cannot_tell_the_longest_row(big):
    data = Dataset.from_arrays([[big, big, 0], [big, -big, 1], [-big, big, 0]], [1, -1, 1])
    assert data.features.squared_radius == 2 * big**2 + 1


def test_a_run_that_outgrows_whole_numbers_says_float64():
    data, rule = (
        Dataset.from_arrays([[9e14 + 1], [-9e14]], [1, -1]),
        Rule(margin="9e30", rate="0.1"),
    )
    assert fit(data, rule, epochs=2).arithmetic == "exact"
    assert fit(data, rule, epochs=9).arithmetic == "float64"


@pytest.mark.parametrize(("rows", "width"), [(50, 3), (3000, 20), (300, 300)])
def test_whole_numbers_agree_with_scikit_learn(rows, width):
    random = np.random.default_rng(rows)
    X, y = random.integers(-9, 10, (rows, width)).astype(float), random.choice([-1, 1], rows)
    theirs = Perceptron(shuffle=False, tol=None, max_iter=20).fit(X, y)
    ours = fit(Dataset.from_arrays(X, y), epochs=20)
    assert (ours.bias, *ours.weights) == (*theirs.intercept_, *theirs.coef_[0])


def test_wide_floats_agree_with_scikit_learn():
    random = np.random.default_rng(1)
    X, y = random.normal(size=(6000, 200)), random.choice([-1, 1], 6000)
    theirs = Perceptron(shuffle=False, tol=None, max_iter=5).fit(X, y)
    assert fit(Dataset.from_arrays(X, y), epochs=5).weights == tuple(theirs.coef_[0])


@given(
    case=cases(), weights=st.lists(st.fractions(-2, 2, max_denominator=7), min_size=4, max_size=4)
)
def test_wrong_rows_are_exact_under_any_line(case, weights):
    weights = weights[: len(case.X[0]) + 1]
    data = case.dataset
    wrong = Linear.of(weights, case.rule.criterion).scores(data.features).wrong(data.codes)
    assert np.flatnonzero(wrong).tolist() == reference.wrong_rows(*case, weights)


def test_the_shuffle_is_pinned_and_even():
    def order(rows, seed, epoch):
        places = [0] * rows
        shuffle([places], list(places), seed, epoch)
        return places

    assert [order(8, 0, 0), order(8, 0, 1), order(8, 1, 0)] == [
        [1, 6, 7, 5, 0, 2, 3, 4],
        [2, 1, 5, 4, 0, 6, 3, 7],
        [5, 1, 3, 0, 2, 6, 7, 4],
    ]
    counts = np.unique([order(4, 0, epoch) for epoch in range(4800)], axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert ((counts - 200) ** 2 / 200).sum() < 49.7  # Chi-squared at 0.1%.


def test_xor_is_a_cycle_until_it_gets_squares():
    result = fit(XOR)
    assert (result.stop, result.updates, result.ending.period_epochs) == ("cycle", 4, 1)
    assert fit(XOR.transformed(degree=2)).stop == "converged"


def test_an_update_limit_does_not_hide_convergence():
    assert fit(AND, max_updates=18).stop == "converged"
    assert (fit(AND, max_updates=17).stop, fit(AND, max_updates=17).updates) == ("limit", 17)


def test_iris_sepals_take_the_exact_count():
    data = load(sample("iris.csv"), features=[1, 2], positive="versicolor", negative="setosa")
    X = [[Fraction(str(value)) for value in x] for x in data.features.values.tolist()]
    expected = Case(X, data.labels.tolist(), Rule()).updates(fit(data).epochs)
    assert [u.row for u in train(data)] == [visit.index + 1 for visit in expected]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rate": 0}, "--rate must be above 0"),
        ({"rate": "1e999999999"}, "--rate needs a number"),
        ({"rate": float("nan")}, "--rate needs a number"),
        ({"start": [1, 2]}, "--start needs 3 numbers"),
        ({"start": [1, 2, 3], "bias": "none"}, "--start needs 2 numbers"),
        ({"tie": "sometimes"}, "--tie must be one of"),
        ({"margin": -1}, "--margin"),
        ({"first_row": 5}, "past the last row"),
        ({"first_row": 2, "order": "shuffle"}, "no --first-row"),
    ],
)
def test_impossible_rules_are_refused(options, cause):
    with pytest.raises(PerceptronError, match=cause):
        fit(AND, Rule(**options))


@needs_real_files
def test_real_files_train_exactly():
    sonar = fit(load(real("sonar.csv")), max_epochs=300_000)
    assert (sonar.updates, sonar.epochs, sonar.arithmetic) == (2_729_231, 275_227, "exact")
    iris = load(
        real("iris.data"), features=[1, 2], positive="Iris-versicolor", negative="Iris-setosa"
    )
    rows = [update.row for update in train(iris)]
    assert (len(rows), fit(iris).epochs, rows.count(42)) == (1518, 701, 477)


@needs_real_files
@pytest.mark.parametrize("name", ["hw1_15_train.dat", "data_banknote_authentication.txt"])
def test_real_decimals_agree_with_fractions(name):
    cells = [line.replace(",", " ").split() for line in real(name).read_text().splitlines()]
    X, y = (
        [list(map(Fraction, row[:-1])) for row in cells],
        [1 if r[-1] == "1" else -1 for r in cells],
    )
    result, expected = fit(load(real(name)), epochs=8), Case(X, y, Rule()).updates(8)
    assert (result.updates, result.arithmetic) == (len(expected), "exact")
    assert (result.line.bias, *result.line.weights) == expected[-1].weights


def test_a_transform_keeps_the_one_before():
    both = XOR.transformed(degree=2).transformed(standardize=True).features
    assert both.values.std(axis=0).tolist() == pytest.approx([1] * 5)


@pytest.mark.parametrize("places", [3, 11, 14])
def test_the_average_is_exact_however_many_digits_the_rows_have(places):
    random = np.random.default_rng(places)
    cells = random.integers(-(10**places), 10**places, (20, 3)).tolist()
    X = [[Fraction(cell, 10**places) for cell in row] for row in cells]
    case = Case(X, [1, -1] * 10, Rule(keep="average"))
    model = fit(case.dataset, case.rule, epochs=5).line
    expected = reference.kept_weights(*case, list(reference.visits(*case, 5)))
    assert (model.bias, *model.weights) == expected


@pytest.mark.parametrize("bias", [-1, 0, 1])
def test_a_model_of_only_a_bias_is_exact_on_any_rows(bias):
    data = Dataset.from_arrays([[1 / 3], [2 / 3]], [-1, 1])
    model = Linear.of([Fraction(bias), Fraction(0)], Rule(threshold=1).criterion)
    assert model.scores(data.features).wrong(data.codes).tolist() == [bias == 1, True]
