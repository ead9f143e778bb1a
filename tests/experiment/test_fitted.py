"""scikit-learn's models in the debugger, and predictions from Python."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from perceptron_tui import Dataset, PerceptronError, fit
from perceptron_tui.experiment.edits import Edit, changes_of
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.scikit_learn import adopt
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace
from tests.support import relabel

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
FRAME = pd.DataFrame({"age": X[:, 0], "port": list("CQS") * 20}, index=range(100, 160))


@pytest.mark.parametrize("classes", [[3, 7], ["b", "Z", "a"]])
@pytest.mark.parametrize("kind", ["dense", "sparse", "pipeline"])
def test_the_wrong_rows_are_the_models_own(kind, classes):
    y = np.random.default_rng(1).choice(classes, 60)
    encode = make_column_transformer((StandardScaler(), ["age"]), (OneHotEncoder(), ["port"]))
    rows, model = {
        "dense": (X, RidgeClassifier()),
        "sparse": (csr_array(X), LogisticRegression()),
        "pipeline": (FRAME, make_pipeline(encode, LogisticRegression())),
    }[kind]
    dataset, rule = adopt(model.fit(rows, y), rows, y)
    problem = open_workspace(Request(dataset, Settings.of(rule))).problem
    assert problem.wrong(problem.units.start).tolist() == (model.predict(rows) != y).tolist()
    if kind == "pipeline":
        assert list(dataset.features.names) == list(encode.get_feature_names_out())


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        LinearRegression(),
        SVC(),
        SVC(kernel="linear"),
        BaggingClassifier(RidgeClassifier(), 2),
    ],
)
def test_other_models_are_refused(model):
    y = np.arange(60) % 3
    with pytest.raises(PerceptronError, match="LogisticRegression"):
        adopt(model.fit(X, y), X, y)


def opened(model, rows, y):
    dataset, rule = adopt(model, rows, y)
    return open_workspace(Request(dataset, Settings.of(rule)))


def assert_scores_like(model, rows, workspace):
    weights = workspace.settings.rule.start.values.reshape(-1, workspace.dataset.features.count + 1)
    scores = workspace.dataset.features.rows() @ weights[:, 1:].T + weights[:, 0]
    assert scores.squeeze() == pytest.approx(model.decision_function(rows.copy()))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        OneVsRestClassifier(RidgeClassifier()),
        OneVsRestClassifier(make_pipeline(StandardScaler(), RidgeClassifier())),
        RFE(RidgeClassifier(), n_features_to_select=2),
        GridSearchCV(RFE(RidgeClassifier()), {"n_features_to_select": [2]}, cv=2),
        StackingClassifier([("ridge", RidgeClassifier())], RidgeClassifier(), cv=2),
        make_pipeline(StandardScaler(copy=False), OneVsRestClassifier(RidgeClassifier())),
    ],
)
def test_a_meta_estimator_opens_on_its_scores_and_leaves_x_alone(model, classes):
    rows, y = 5 + 3 * X, np.arange(60) % classes
    workspace = opened(model.fit(rows.copy(), y), rows, y)
    assert (rows == 5 + 3 * X).all()
    assert_scores_like(model, rows, workspace)


def test_classes_with_features_of_their_own_are_refused():
    y = X.argmax(axis=1)
    model = OneVsRestClassifier(RFE(RidgeClassifier(), n_features_to_select=1)).fit(X, y)
    with pytest.raises(PerceptronError, match="features of its own"):
        adopt(model, X, y)


@pytest.mark.parametrize(
    ("model", "names"),
    [
        (RidgeClassifier(), ["a", "b", "c"]),
        (RFE(RidgeClassifier(), n_features_to_select=1), ["b"]),
        (
            make_pipeline(
                make_column_transformer((StandardScaler(), ["c", "b"])), RidgeClassifier()
            ),
            ["standardscaler__c", "standardscaler__b"],
        ),
    ],
)
def test_the_names_outlast_another_order_of_columns(model, names):
    frame, y = pd.DataFrame(X, columns=list("abc")), X[:, 1] > 0
    workspace = opened(model.fit(frame, y), frame[["c", "a", "b"]], y)
    assert list(workspace.dataset.features.names) == names
    assert_scores_like(model, frame, workspace)


def test_a_models_weights_are_never_written_out_and_outlast_other_settings():
    y = X[:, 1] > 0
    settings = opened(RidgeClassifier().fit(X, y), X, y).settings
    assert settings.texts == {"start": "model", "tie": "negative"}
    assert settings.changed({"rate": "2"}).rule.start is settings.rule.start
    assert settings.changed({"start": ""}).rule.start is None


def test_edits_come_back_by_the_frames_index():
    dataset = Dataset.from_arrays(FRAME, np.arange(60) % 2)
    edits = [relabel(dataset, *flip) for flip in ((1, "1"), (2, "0"), (2, "1"))]
    edits.append(Edit("leave_out", (5,)))
    assert changes_of(dataset, edits, FRAME.index) == [
        (100, "relabel", None, 1),
        (104, "leave_out", None, None),
    ]


def test_predict_encodes_and_scales_as_training_did():
    y = (FRAME.port == "Q").to_numpy()
    result = fit(Dataset.from_arrays(FRAME, y).transformed(standardize=True))
    assert result.predict(FRAME[["port", "age"]]).tolist() == y.tolist()
    assert result.predict(FRAME.iloc[[1]]).tolist() == [True]
    with pytest.raises(PerceptronError, match="no column 'port'"):
        result.predict(FRAME[["age"]])
    with pytest.raises(PerceptronError, match="no number for 'age'"):
        result.predict(FRAME.assign(age=np.nan))


def test_fit_says_what_to_do_with_bare_arrays():
    with pytest.raises(TypeError, match=r"fit\(Dataset.from_arrays"):
        fit(X, np.arange(60) % 2)
