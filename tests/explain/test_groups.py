"""The groups that fail, the searches that find them, and results that are too good."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array

from perceptron_tui import PerceptronError
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.limits import Limits
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.explain.groups import find_groups
from perceptron_tui.explain.leaks import duplicates, leak_facts, leaking_columns
from perceptron_tui.explain.terms import numbers_in
from perceptron_tui.readers.source import Source
from perceptron_tui.session.listing import ranking_of, search_rows
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot

CITIES = ["Paris, Texas", 'The "Hub"', "<none>", "Oslo"]
PLANTED = {
    "category": lambda t: t.shop == "s7",
    "tail": lambda t: t.income > 95_000,
    "range": lambda t: t.income.between(42_000, 47_000),
    "missing": lambda t: t.Age.isna(),
    "word": lambda t: t.note.str.contains("refund"),
    "pair": lambda t: (t["city, state"] == CITIES[0]) & (t.income > 80_000),
}


def opened(path, frame, **options):
    frame.to_csv(path, index=False)
    return open_workspace(Request(Source.at(path), Settings.parse({"label": "label", **options})))


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    random, rows = np.random.default_rng(0), 5000
    words = random.choice([f"w{n}" for n in range(60)], (rows, 3)).astype(object)
    words[random.random(rows) < 0.05, 0] = "refund"
    frame = pd.DataFrame(
        {
            "shop": random.choice([f"s{n}" for n in range(20)], rows),
            "city, state": random.choice(CITIES, rows),
            "income": random.uniform(0, 100_000, rows).round(2),
            "Age": np.where(random.random(rows) < 0.05, np.nan, random.integers(18, 80, rows)),
            "note": [" ".join(each) for each in words],
            "products": random.integers(1, 5, rows),
            "noise": random.normal(size=rows),
            "label": random.integers(0, 2, rows),
        }
    )
    path = tmp_path_factory.mktemp("groups") / "customers.csv"
    return frame, opened(path, frame, missing="fill", words="note", standardize="yes")


def groups_and_rows(workspace, wrong):
    """Each group's rows, after checking that the search agrees with its counts."""
    found = []
    for group in find_groups(workspace.dataset, workspace.dataset, wrong):
        rows = search_rows(workspace, group.where).found
        assert (rows.sum(), (rows & wrong).sum()) == (group.rows, group.wrong), group
        found.append(rows)
    return found


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_group_comes_first_in_nine_of_ten(customers, kind):
    frame, workspace = customers
    planted, first = PLANTED[kind](frame).to_numpy(), 0
    for seed in range(10):
        wrong = np.random.default_rng(seed).random(5000) < np.where(planted, 0.3, 0.1)
        found = groups_and_rows(workspace, wrong)
        first += bool(found) and (found[0] & planted).sum() > (found[0] | planted).sum() / 2
    assert first >= 9


def test_even_mistakes_give_a_group_in_at_most_one_of_twenty(customers):
    data, random = customers[1].dataset, np.random.default_rng(1)
    rates = [0.02, 0.1, 0.3, 0.5] * 15
    assert sum(bool(find_groups(data, data, random.random(5000) < rate)) for rate in rates) <= 3


def test_two_faults_are_listed_once_each(customers):
    frame, workspace = customers
    rates = np.select([frame.products >= 4, frame.shop == "s3"], [0.8, 0.7], 0.05)
    wrong = np.random.default_rng(2).random(5000) < rates
    groups = find_groups(workspace.dataset, workspace.dataset, wrong)
    assert [group.where for group in groups] == ["products=4", "shop=s3"]


def test_a_rare_feature_of_sparse_rows_is_a_group():
    rows = random_array((2000, 900), density=0.02, rng=np.random.default_rng(0), format="csr")
    data = Dataset.from_arrays(rows, np.arange(2000) % 2)
    wrong = rows[:, [4]].toarray().ravel() != 0
    assert find_groups(data, data, wrong) == [("x5!=0", wrong.sum(), wrong.sum())]
    assert duplicates(data, data.part(wrong)) == wrong.sum()


def test_a_missing_number_is_in_no_range(customers):
    frame, workspace = customers
    for text, rows in ("age=?", frame.Age.isna()), ("Age>0", frame.Age.notna()):
        assert search_rows(workspace, text).found.tolist() == rows.tolist()


@pytest.mark.parametrize("text", ["predicted=maybe", "predicted>0", "score>high", "score<inf"])
def test_a_faulty_term_about_the_model_is_refused(customers, text):
    with pytest.raises(PerceptronError):
        search_rows(customers[1], text)


def test_terms_about_the_model_follow_it(tmp_path):
    frame = pd.DataFrame({"x": [2, -3, 1, -1], "label": ["yes", "no", "yes", "no"]})
    workspace = opened(tmp_path / "t.csv", frame)
    session = Session(workspace.problem, Limits(epochs=3))
    before = Snapshot(session)
    list(session.step())  # The first row makes the score 2x + 1.
    after = Snapshot(session)
    for text, places in ("score>3", [0]), ("score>=3", [0, 2]), ("predicted=yes,x<2", [2]):
        search = search_rows(workspace, text)
        assert np.flatnonzero(search.found_in(after)).tolist() == places
        assert len(ranking_of(after, False, "score", None, search)) == len(places)
    search = search_rows(workspace, "score>0")
    assert search.found.all()
    assert not search.found_in(before).any()


def test_edits_and_unseen_values_are_searched_as_they_show(tmp_path):
    frame = pd.DataFrame({"Age": [1, None, None, 4], "sex": list("fmfm"), "label": [0, 1, 0, 1]})
    frame.assign(sex=list("fmxm")).to_csv(tmp_path / "test.csv", index=False)
    workspace = opened(tmp_path / "t.csv", frame, missing="fill", test=str(tmp_path / "test.csv"))
    assert np.flatnonzero(search_rows(workspace, "sex=f").found).tolist() == [0, 2, 4]
    edited = workspace.dataset.edited({1: {0: 7.0}, 4: {0: 9.0, 1: "f", 2: "1"}})
    np.testing.assert_array_equal(numbers_in(edited, 0), [1, 7, np.nan, 4, 9])


def test_copies_are_counted_exactly():
    training = Dataset.from_arrays([[2, 1], [0, 1], [1, 3]], [0, 1, 1])
    test = Dataset.from_arrays([[2, 1], [1, 2], [-0.0, 1], [2, 1]], [0, 1, 1, 1])
    assert duplicates(training, test) == 3
    assert leak_facts(training, test) == [
        "Of the test rows, 3 in 4 have the same features as a training row."
    ]


@pytest.mark.parametrize(
    ("rows", "share", "named"),
    [(1000, 0.4, ["fee", "status", "closed"]), (1000, 0.05, []), (150, 0.4, [])],
)
def test_columns_that_give_the_label_away(tmp_path, rows, share, named):
    random = np.random.default_rng(3)
    label = random.random(rows) < share
    columns = {
        "useful": label + random.normal(size=rows) / 2,
        "fee": label * random.uniform(5, 50, rows),
        "status": np.where(label, "gone", "here"),
        "closed": np.where(label, random.normal(size=rows), np.nan),
        "label": label.astype(int),
    }
    workspace = opened(tmp_path / "t.csv", pd.DataFrame(columns), split="0.25", missing="fill")
    assert leaking_columns(workspace.dataset, workspace.test) == named
