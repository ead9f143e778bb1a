"""The rows behind a score, and rows that are pictures."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

from perceptron_tui import Dataset, Rule, load
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.explain.details import Subject, influences, related_rows
from perceptron_tui.explain.rows import picture_side
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot

X = np.random.default_rng(0).normal(size=(40, 3)).round(2)


@pytest.mark.parametrize("keep", ["last", "best", "average"])
@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, {"rate": 0.1, "bias": "radius"}),
        (2, {"order": "restart"}),
        (2, {"kernel": "rbf"}),
        (2, {"rule": "passive-aggressive"}),
        (3, {"balance": True}),
    ],
)
def test_the_influences_add_up_to_a_test_rows_margin(classes, options, keep):
    y = np.arange(40) % classes
    data, test = Dataset.from_arrays(X[:30], y[:30]), Dataset.from_arrays(X[30:], y[30:])
    session = Session(Problem(data, Rule(keep=keep, **options)), Limits(), test)
    for _ in session.go_to(25) or ():
        pass
    snapshot = Snapshot(session)
    assert snapshot.position.update == 25
    for index in range(3):
        subject = Subject(test, index, int(snapshot.tested.best_others[index]))
        total = influences(session.history, subject, snapshot.position).sum()
        assert total == pytest.approx(snapshot.tested.margins[index])


def test_the_nearest_rows_are_scikit_learns():
    data = Dataset.from_arrays(X, np.arange(40) % 2)
    history = Session(Problem(data, Rule()), Limits(), None).history
    found = related_rows(history, Subject(data, 7, 0), (0, 0)).nearest
    assert [index for index, _ in found] == list(NearestNeighbors().fit(X).kneighbors()[1][7])


def test_digits_are_pictures_but_noise_and_curves_are_not():
    assert picture_side(Dataset.from_arrays(*load_digits(return_X_y=True))) == 8
    noise = np.random.default_rng(0).normal(size=(100, 64))
    for rows in (noise, noise.cumsum(axis=1)):
        assert picture_side(Dataset.from_arrays(rows, np.arange(100) % 2)) is None


def nearest(data, index):
    history = Session(Problem(data, Rule()), Limits(), None).history
    return related_rows(history, Subject(data, index, 0), (0, 0)).nearest


def test_sparse_rows_are_as_near_as_their_cosines():
    rows = csr_array(np.random.default_rng(0).poisson(0.08, (60, 300)))
    found = nearest(Dataset.from_arrays(rows, np.arange(60) % 2), 7)
    expected = NearestNeighbors(metric="cosine").fit(rows).kneighbors()[0][7]
    assert [distance for _, distance in found] == pytest.approx(expected)


@pytest.mark.parametrize("standardize", [False, True])
def test_the_nearest_messages_share_words_whatever_their_length(write, standardize):
    texts = ["win a prize", "ok", "you win a big cash prize so call us now", "a cat", "see you"]
    lines = (f"{text},{9 * len(text)},{n % 2}\n" for n, text in enumerate(texts))
    data = load(write("text,size,y\n" + "".join(lines)), words="text")
    found = nearest(data.transformed(standardize=standardize), 0)
    assert found[0][0] == 2 and not {1, 4} & dict(found).keys()
