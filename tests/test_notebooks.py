"""What a notebook uses: results that show themselves, saved models and the estimator."""

import json
import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_iris
from sklearn.linear_model import Perceptron
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from perceptron_tui import Dataset, PerceptronError, Rule, diagnose, fit
from perceptron_tui.sklearn import PerceptronClassifier
from tests.support import AND, FIRST_EIGHT, ROOT, XOR


def test_the_history_has_the_updates_worked_by_hand():
    history = fit(AND).history()
    assert history.columns[:4].tolist() == ["update", "epoch", "row", "b"]
    by_hand = [list(map(int, line.split())) for line in FIRST_EIGHT]
    assert history.drop(columns=["epoch", "row"])[:8].to_numpy().tolist() == by_hand
    assert history[["epoch", "row"]][:3].to_numpy().tolist() == [[1, 1], [1, 4], [2, 1]]


def test_a_pickled_result_predicts_but_holds_no_rows():
    result = pickle.loads(pickle.dumps(fit(AND)))
    assert result.predict([[1, 1], [0, 1]]).tolist() == [1, -1]
    with pytest.raises(PerceptronError, match="does not hold its data"):
        result.history()


def test_tables_keep_names_as_text():
    data = Dataset.from_arrays([[0], [1]], ["<b>", "no"], feature_names=["<script>"])
    assert "<script>" not in data._repr_html_() and "&lt;b&gt; (1)" in data._repr_html_()
    assert "<td>no</td>" in diagnose(XOR)._repr_html_()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_passes_scikit_learns_checks():
    check_estimator(PerceptronClassifier())


@pytest.mark.parametrize("container", [np.array, csr_array])
def test_the_estimator_agrees_with_scikit_learns_own(container):
    X = np.random.RandomState(0).randint(-5, 6, (60, 4)).astype(float)
    y = np.where(X @ [1, -2, 3, 1] > 1, "yes", "no")
    theirs = Perceptron(shuffle=False, tol=None, max_iter=3).fit(X, y)
    ours = PerceptronClassifier(epochs=3).fit(container(X), y)
    assert ours.coef_.tolist() == theirs.coef_.tolist()
    assert ours.predict(container(X)).tolist() == theirs.predict(X).tolist()


def test_the_estimator_takes_every_option_and_works_in_a_grid_search():
    assert vars(Rule()).keys() <= PerceptronClassifier().get_params().keys()
    model = make_pipeline(StandardScaler(), PerceptronClassifier(order="shuffle", epochs=10))
    search = GridSearchCV(model, {"perceptronclassifier__keep": ["last", "average"]}, cv=3)
    assert search.fit(*load_iris(return_X_y=True)).best_score_ > 0.85


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    cells, names = json.loads((ROOT / "docs/example.ipynb").read_text())["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert (names["result"].updates, (tmp_path / "and.png").exists()) == (18, True)
