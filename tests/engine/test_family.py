"""Every rule against a few lines of its own, in fractions."""

from fractions import Fraction
from math import exp

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_tui import Dataset, PerceptronError, Rule, fit, train
from perceptron_tui.engine import fast_forward
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.model import kernels
from tests.reference import cases, score_of
from tests.support import stepped_weights

EPOCHS = 4
plain_cases = cases(options=False)
both_loops = pytest.mark.parametrize("kind", ["plain", "compiled"])
rates = st.sampled_from([Fraction(1), Fraction(1, 10), Fraction(1, 3)])


def added(weights, x, step):
    return tuple(w + step * value for w, value in zip(weights, (1, *x), strict=True))


def zeros(case):
    return (Fraction(0),) * (len(case.X[0]) + 1)


def visits(case):
    return list(zip(case.X, case.y, strict=True)) * EPOCHS


def trained(case, **options):
    return [(u.bias, *u.weights) for u in train(case.dataset, Rule(**options), epochs=EPOCHS)]


def floats(trail):
    return [tuple(map(float, weights)) for weights in trail]


def near(weights):
    return pytest.approx(list(map(float, weights)), rel=1e-7, abs=1e-7)


@both_loops
@given(case=plain_cases, rate=rates)
def test_the_batch_rule_sums_each_epochs_wrong_rows(use_loop, kind, case, rate):
    use_loop(kind)
    weights, trail = zeros(case), []
    for _ in range(EPOCHS):
        wrong = [(x, y) for x, y in zip(*case[:2], strict=True) if y * score_of(weights, x) <= 0]
        for x, y in wrong:
            weights = added(weights, x, rate * y)
        trail += [weights] if wrong else []
    assert trained(case, rule="batch", rate=rate) == floats(trail)


@both_loops
@given(case=plain_cases, cap=st.sampled_from([None, Fraction(1, 10)]))
def test_passive_aggressive_takes_the_smallest_step_up_to_its_cap(use_loop, kind, case, cap):
    use_loop(kind)
    weights = zeros(case)
    for x, y in visits(case):
        tau = max(0, 1 - y * score_of(weights, x)) / (1 + sum(v * v for v in x))
        weights = added(weights, x, y * min(tau, cap or tau))
    assert trained(case, rule="passive-aggressive", cap=cap)[-1] == near(weights)


@both_loops
@given(case=plain_cases)
def test_adaline_moves_each_score_towards_its_label(use_loop, kind, case):
    use_loop(kind)
    weights = zeros(case)
    for x, y in visits(case):
        weights = added(weights, x, (y - score_of(weights, x)) / 100)
    assert trained(case, rule="adaline", rate="0.01")[-1] == near(weights)


@both_loops
@given(case=plain_cases)
def test_batch_adaline_sums_each_epochs_errors(use_loop, kind, case):
    use_loop(kind)
    weights = zeros(case)
    for _ in range(EPOCHS):
        errors = [(x, y - score_of(weights, x)) for x, y in zip(case.X, case.y, strict=True)]
        for x, error in errors:
            weights = added(weights, x, error / 100)
    result = fit(case.dataset, Rule(rule="batch-adaline", rate="0.01"), epochs=EPOCHS)
    assert (result.bias, *result.weights) == near(weights)


def test_batch_adaline_that_diverges_suggests_a_rate_that_does_not():
    data = Dataset.from_arrays(np.arange(40), np.arange(40) > 17)
    stop = fit(data, Rule(rule="batch-adaline", rate="0.01")).ending
    assert stop.reason == "diverged"
    assert fit(data, Rule(rule="batch-adaline", rate=stop.limit), epochs=500).stop == "epochs"


@both_loops
@given(case=plain_cases)
def test_winnow_multiplies_the_active_weights(use_loop, kind, case):
    use_loop(kind)
    case = case._replace(X=[[int(v > 0) for v in x] for x in case.X])
    weights, trail = (0, *[Fraction(1)] * len(case.X[0])), []
    for x, y in visits(case):
        if (score_of(weights, x) >= len(x)) != (y > 0):
            weights = (
                0,
                *(w * Fraction(2) ** (y * v) for w, v in zip(weights[1:], x, strict=True)),
            )
            trail.append(weights)
    assert trained(case, rule="winnow") == floats(trail)


@both_loops
@given(case=plain_cases, rate=rates, degree=st.sampled_from([None, 2, 3]))
def test_the_dual_form_counts_each_rows_updates(use_loop, kind, case, rate, degree):
    use_loop(kind)

    def kernel(x, z):
        product = score_of((0, *x), z)
        return (1 + product) ** degree if degree else product

    bias, alphas, trail = 0, [0] * len(case.X), []
    for i in list(range(len(case.X))) * EPOCHS:
        terms = (a * y * kernel(x, case.X[i]) for a, x, y in zip(alphas, *case[:2], strict=True))
        if case.y[i] * (bias + sum(terms)) <= 0:
            bias, alphas[i] = bias + rate * case.y[i], alphas[i] + rate
            trail.append((bias, *alphas))
    name = "poly" if degree else "linear"
    assert trained(case, kernel=name, degree=degree, rate=rate) == floats(trail)


@pytest.mark.parametrize("room", [10**9, 2000])
def test_rbf_is_right_whether_or_not_the_gram_rows_fit(monkeypatch, room):
    monkeypatch.setattr(kernels, "_GRAM_BYTES", room)
    random = np.random.default_rng(0)
    X, y = random.normal(size=(40, 2)), random.choice([-1, 1], 40)
    bias, alphas = 0, [0] * 40
    for i in list(range(40)) * EPOCHS:
        terms = (alphas[j] * y[j] * exp(-2 * sum((X[i] - X[j]) ** 2)) for j in range(40))
        if y[i] * (bias + sum(terms)) <= 0:
            bias, alphas[i] = bias + y[i], alphas[i] + 1
    result = fit(Dataset.from_arrays(X, y), Rule(kernel="rbf", gamma=2), epochs=EPOCHS)
    assert (result.bias, list(result.alphas)) == (bias, alphas)


@both_loops
@settings(max_examples=150)
@given(
    case=plain_cases,
    seed=st.integers(0, 99),
    rate=rates,
    tie=st.sampled_from(["mistake", "positive", "negative"]),
    margin=st.sampled_from([0, 1]),
)
def test_many_classes_move_the_own_and_the_best_other_vector(
    use_loop, kind, case, seed, rate, tie, margin
):
    use_loop(kind)
    X = [*case.X, case.X[0][::-1]]
    codes = [0, 1, 2, *np.random.default_rng(seed).integers(0, 3, len(X) - 3).tolist()]
    vectors, trail = [zeros(case)] * 3, []
    favoured = [2, 1, 0] if tie == "positive" else [0, 1, 2]
    for x, own in list(zip(X, codes, strict=True)) * EPOCHS:
        scores = [score_of(vector, x) for vector in vectors]
        other = max((k for k in favoured if k != own), key=scores.__getitem__)
        gap, loses_ties = scores[own] - scores[other], favoured.index(other) < favoured.index(own)
        if gap < margin or (gap == margin and (tie == "mistake" or loses_ties)):
            vectors[own] = added(vectors[own], x, rate)
            vectors[other] = added(vectors[other], x, -rate)
            trail.append(floats(vectors))
    data = Dataset.from_arrays(np.array(X, float), codes)
    updates = train(data, Rule(rate=rate, tie=tie, margin=margin), epochs=EPOCHS)
    found = [[(b, *w) for b, w in zip(u.bias, u.weights, strict=True)] for u in updates]
    assert found == trail


@given(case=plain_cases)
def test_balanced_steps_stay_exact(case):
    weights = zeros(case)
    for x, y in visits(case):
        if y * score_of(weights, x) <= 0:
            weights = added(weights, x, y * Fraction(len(case.y), 2 * case.y.count(y)))
    assert trained(case, balance=True)[-1] == floats([weights])[0]


@pytest.mark.parametrize("by", ["epoch", "update", "visit"])
def test_the_rate_decays_by_epoch_update_or_visit(by):
    random = np.random.default_rng(1)
    X, y = random.normal(size=(30, 3)).round(3), random.choice([-1, 1], 30)
    weights, updates = (0,) * 4, 0
    for visit, i in enumerate(list(range(30)) * EPOCHS):
        if y[i] * score_of(weights, X[i]) <= 0:
            earlier = {"epoch": visit // 30, "update": updates, "visit": visit}[by]
            weights, updates = added(weights, X[i], y[i] * 5 / (5 + earlier)), updates + 1
    result = fit(Dataset.from_arrays(X, y), Rule(decay=5, decay_by=by), epochs=EPOCHS)
    assert [result.bias, *result.weights] == near(weights)


@given(case=plain_cases)
def test_the_weights_after_each_visit_cast_one_vote(case):
    weights, votes = zeros(case), np.zeros(len(case.X))
    for x, y in visits(case):
        if y * score_of(weights, x) <= 0:
            weights = added(weights, x, y)
        votes += [1 if score_of(weights, z) > 0 else -1 for z in case.X]
    data = case.dataset
    voted = fit(data, Rule(keep="vote"), epochs=EPOCHS).line
    assert voted.scores(data.features).values.tolist() == votes.tolist()


def test_numpys_order_is_numpys():
    data, random = (
        Dataset.from_arrays(np.zeros((7, 1)), [1, -1] * 3 + [1]),
        np.random.RandomState(4),
    )
    rows = [u.row for u in train(data, Rule(order="numpy", seed=4, bias="none"), epochs=3)]
    assert rows == [row + 1 for _ in range(3) for row in random.permutation(7)]


def test_one_shuffle_serves_every_epoch():
    data = Dataset.from_arrays(np.zeros((9, 1)), [1, -1, 1] * 3)
    rows = [u.row for u in train(data, Rule(order="shuffle-once", bias="none"), epochs=2)]
    assert rows[:9] == rows[9:] != sorted(rows[:9]) == list(range(1, 10))


@pytest.mark.parametrize(("rows", "stop"), [(40, "converged"), (60, "cycle")])
def test_the_unasked_gram_form_is_the_same_run(monkeypatch, use_loop, rows, stop):
    use_loop("compiled")
    random = np.random.default_rng(2)
    X, y = random.integers(0, 30, (rows, 50)) + 60, np.resize([1, -1], rows)
    X[-1] = X[-1] if stop == "converged" else X[0]
    data, rule = Dataset.from_arrays(X, y), Rule(rate="0.1", threshold=2)
    expected, taken = fit(data, rule, max_epochs=3000), []
    choose = fast_forward.Loop._choose_gram_form

    def choose_once_compiled(loop, *counts):
        choose(loop, *counts)
        if loop._gram_form:
            loop._gram_form[1].compile().result()
        taken.append(choose(loop, *counts))
        return taken[-1]

    monkeypatch.setattr(fast_forward.Loop, "_choose_gram_form", choose_once_compiled)
    monkeypatch.setattr(fast_forward, "_GRAM_LEAST_VISITS", 0)
    assert fit(data, rule, max_epochs=3000) == expected
    assert any(taken)
    assert expected.stop == stop


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (4, {}),
        (4, {"rule": "passive-aggressive"}),
        (2, {"rule": "batch"}),
        (2, {"rule": "batch-adaline", "rate": "0.001"}),
        (2, {"rule": "adaline", "rate": "0.01"}),
        (2, {"rule": "winnow", "rate": "1.1"}),
        (2, {"kernel": "poly"}),
        (2, {"kernel": "rbf"}),
        (2, {"decay": 3, "balance": True}),
        (2, {"order": "random-wrong"}),
    ],
)
@both_loops
def test_going_back_gives_the_weights_that_stepping_gave(use_loop, kind, classes, options):
    use_loop(kind)
    random = np.random.default_rng(0)
    data = Dataset.from_arrays(random.integers(0, 2, (40, 5)), random.integers(0, classes, 40))
    problem, limits = Problem(data, Rule(**options)), Limits(epochs=20)
    stepped = stepped_weights(problem, limits)
    history = History(problem, limits)
    while not history.complete:
        history.extend(37)
    assert history.updates == max(stepped) >= 20
    for update in range(history.updates, -1, -1):
        assert np.array_equal(history.weights(update), stepped[update])


@pytest.mark.parametrize("options", [{"kernel": "rbf"}, {"rule": "batch"}, {"rule": "adaline"}])
def test_a_rule_for_two_classes_says_how_to_get_two(options):
    with pytest.raises(PerceptronError, match=r"two classes.*--classes A,B"):
        fit(Dataset.from_arrays([[0], [1], [2]], ["a", "b", "c"]), Rule(**options))


def test_a_random_wrong_row_gets_ten_thousand_epochs():
    xor = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, 1, 1, -1])
    result = fit(xor, Rule(order="random-wrong"))
    assert (result.stop, result.updates) == ("limit", 10_000)


def test_a_kernel_with_large_values_averages_each_alpha_over_the_visits():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 3)).round(3), [1, -1] * 15
    data, mean = Dataset.from_arrays(X, y), np.zeros(30)
    for update in train(data, Rule(kernel="poly"), epochs=EPOCHS):
        visit = (update.epoch - 1) * 30 + update.row - 1
        mean[update.row - 1] += 1 - visit / (30 * EPOCHS)
    result = fit(data, Rule(kernel="poly", keep="average"), epochs=EPOCHS)
    assert list(result.alphas) == near(mean)
