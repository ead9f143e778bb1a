"""The diagnosis and the plot say of sparse rows what they say of the same rows written out."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, vstack

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, IndexedNames
from perceptron_tui.diagnosis import deciding, margin, solvers
from perceptron_tui.diagnosis.findings import Diagnosis, diagnose
from perceptron_tui.diagnosis.report import paragraphs
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import Cancelled
from perceptron_tui.plot.views import Views, views_of
from perceptron_tui.rules.options import Rule


def dataset(values, codes):
    features = Features.from_values(values, IndexedNames(values.shape[1]))
    classes = tuple("abc"[: max(codes) + 1])
    return Dataset.of_features("rows", features, np.array(codes), classes)


def small(seed, classes=2):
    random = np.random.default_rng(seed)
    values = random.integers(1, 4, (12, 8)) * (random.random((12, 8)) < 0.4) * 1.0
    values[:, 2] = 0
    return values, np.arange(12) % classes


def wide(classes=2, repeat=False):
    """Each row has features of its own, so any labels are separable."""
    columns = np.arange(30_000) * 30
    if repeat:
        columns[10:20] = columns[:10]
    matrix = csr_array((np.ones(30_000), columns, np.arange(3001) * 10), (3000, 10**6))
    return dataset(matrix, np.arange(3000) % classes)


@pytest.mark.parametrize("seed", range(6))
def test_the_diagnosis_is_that_of_the_dense_rows(seed):
    values, codes = small(seed, 2 + seed // 4)
    dense, sparse = diagnose(dataset(values, codes)), diagnose(dataset(csr_array(values), codes))
    for field in ("separable", "needs_bias", "duplicate_rows", "contradicting_rows"):
        assert getattr(sparse, field) == getattr(dense, field)
    for field in ("margin", "widest_line", "standardized_bound"):
        assert getattr(sparse, field) == pytest.approx(getattr(dense, field), abs=1e-6)


def test_wide_rows_get_both_margins():
    # The rows are at right angles, so the best weights are the sum of the signed rows.
    found = diagnose(wide())
    assert found.margin == pytest.approx((10 / 3000) ** 0.5)
    assert found.geometric_margin == pytest.approx((10 / 3000) ** 0.5)
    assert (found.bound, found.needs_bias) == (pytest.approx(3300), False)
    assert found.support_rows == list(range(1, 3001))


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize("bias", ["one", "none", "radius"])
def test_iterating_finds_what_factorising_does(monkeypatch, form, bias):
    random = np.random.default_rng(0)
    values = random.integers(1, 4, (150, 60)) * (random.random((150, 60)) < 0.2) * 1.0
    values[:, 0] = 3
    data = dataset(form(values), (values @ random.normal(size=60) > 0) * 1)
    expected = diagnose(data, Rule(bias=bias)).as_json()
    monkeypatch.setattr(solvers, "_LARGE", 0)
    monkeypatch.setattr(margin, "_by_least_squares", None)
    found = diagnose(data, Rule(bias=bias)).as_json()
    assert found["margin"] and found["support_rows"] == expected["support_rows"]
    for field in ("margin", "geometric_margin", "widest_line", "standardized_bound"):
        assert found[field] == pytest.approx(expected[field], abs=1e-6)


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_large_rows_go_to_the_solver_only_if_a_fit_fails(monkeypatch, form):
    monkeypatch.setattr(solvers, "_LARGE", 0)
    monkeypatch.setattr(deciding, "_WIDE", 0)
    corners = form([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    found = diagnose(dataset(corners, [0, 1, 1, 0]))
    assert (found.separable, found.conflict_rows) == (False, [1, 2, 3, 4])
    assert len(found.suspect_rows) == 1
    monkeypatch.setattr(deciding, "Inequalities", None)
    assert diagnose(dataset(corners, [0, 0, 0, 1])).separable is True


@pytest.mark.parametrize("classes", [2, 3])
def test_wide_rows_get_a_verdict_and_a_reason_for_the_rest(classes):
    found = diagnose(wide(classes))
    assert next(iter(list(paragraphs(found)))).startswith("Separable")
    found = diagnose(wide(classes, repeat=True))
    assert (found.separable, found.conflict_rows) == (False, [1, 2])
    assert "too many features" in list(paragraphs(found))[-1]


def test_wide_rows_that_hide_an_xor_are_not_called_separable():
    data = wide()
    gate = np.zeros((4, 10**6))
    gate[:, 1:3] = [[0, 0], [0, 1], [1, 0], [1, 1]]
    matrix = vstack([data.features.values, csr_array(gate)], format="csr")
    assert diagnose(dataset(matrix, [*data.codes, 0, 1, 1, 0])).separable is None


@pytest.mark.parametrize("kernel", [None, "linear", "poly", "rbf"])
def test_a_slice_is_that_of_the_dense_rows(kernel):
    values, codes = small(1)
    pictures = []
    for data in (dataset(values, codes), dataset(csr_array(values), codes)):
        run = Run(Problem(data, Rule(kernel=kernel)), Limits(max_epochs=3))
        list(run)
        line, view = run.result().line, views_of(dataset(values, codes))[1]
        pictures.append(Views(data).plane(view, (40, 20), line, {}, 0))
        scores = line.scores(data.features).values
        grid = Views(data).distance(view, (40, 20), line, scores).grid
        assert grid.counts(np.ones(12, bool)).sum() == 12
    assert (pictures[0].regions == pictures[1].regions).all()


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_the_first_axes_are_measures_rather_than_flags(form):
    values = form([[1.0, 0, 22, 1, 7.5], [0, 1, 38, 0, 71]])
    assert views_of(dataset(values, [0, 1]))[1].pair == (2, 4)


@pytest.mark.parametrize("field", ["margin", "geometric_margin"])
def test_the_margins_of_wide_rows_can_be_cancelled(field):
    stop = []

    def progress(share):
        if stop:
            raise Cancelled

    found = Diagnosis(wide(), Rule(), progress=progress)
    stop.append(True)
    with pytest.raises(Cancelled):
        getattr(found, field)


def test_standardizing_promises_nothing_for_words_since_it_leaves_them_alone(monkeypatch):
    monkeypatch.setattr(solvers, "MOST_SOLVER_CELLS", 0)
    texts = [f"{'good' if n % 2 else 'bad'} word{n} thing{n}" for n in range(800)]
    data = Dataset.from_arrays(pd.DataFrame({"text": texts}), np.arange(800) % 2, words=["text"])
    assert data.features.is_sparse
    found = diagnose(data)
    assert found.standardized_bound == pytest.approx(found.bound)
