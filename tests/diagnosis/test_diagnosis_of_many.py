from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

from perceptron_tui import Dataset, Rule, diagnose, load
from perceptron_tui.diagnosis import deciding, descent
from perceptron_tui.diagnosis.report import paragraphs, suspects_as_csv
from tests.support import sample


def separable(data, rows, rule):
    """SciPy's answer: each row's class must lead each other class by 1."""
    count, needs = len(data.classes), []
    for index in (row - 1 for row in rows):
        own, x = data.codes[index], [rule.has_bias, *data.features.values[index]]
        for other in set(range(count)) - {own}:
            needs.append(np.kron(np.eye(count)[other] - np.eye(count)[own], x))
    costs = np.zeros(len(needs[0]))
    return linprog(costs, needs, -np.ones(len(needs)), bounds=(None, None)).status == 0


@pytest.mark.parametrize("steps", [0, 30], ids=["programmes alone", "with the quick fit"])
def test_verdicts_pairs_conflicts_and_suspects_agree_with_scipy(monkeypatch, steps):
    monkeypatch.setattr(descent, "_STEPS", steps)
    random, seen = np.random.RandomState(0), set()
    for _ in range(40):
        count = random.randint(3, 5)
        y = np.arange(random.randint(count, 9)) % count
        data = Dataset.from_arrays(random.randint(-9, 10, (len(y), 2)) / 10, y)
        rule = Rule(bias=random.choice(["one", "one", "none"]))
        found = diagnose(data, rule)
        assert found.separable == separable(data, data.rows, rule)
        assert found.overlapping_pairs == [
            [str(a), str(b)]
            for a, b in combinations(range(count), 2)
            if not separable(data, data.rows[np.isin(y, [a, b])], rule)
        ]
        if not found.separable:
            assert not separable(data, found.conflict_rows, rule)
        if found.suspect_rows:
            assert separable(data, set(data.rows) - set(found.suspect_rows), rule)
        assert " ".join(paragraphs(found)).startswith("Separable") == found.separable
        seen.add((found.separable, bool(found.overlapping_pairs)))
    assert seen == {(True, False), (False, True)}


@pytest.mark.parametrize("steps", [0, 30])
def test_a_pinwheel_is_separable_in_pairs_but_not_as_a_whole(monkeypatch, steps):
    monkeypatch.setattr(descent, "_STEPS", steps)
    # Three blades, each of which points at the middle of the next.
    blades = [[0.1, 0], [9, 0], [2.9, 0.1], [-3, 6], [0, 2.9], [0, -6]]
    data = Dataset.from_arrays(blades, list("aabbcc"))
    assert not separable(data, data.rows, Rule())
    found = diagnose(data)
    assert (found.separable, found.overlapping_pairs) == (False, [])
    assert not separable(data, found.conflict_rows, Rule())
    assert "Any two of the classes are separable" in " ".join(paragraphs(found))


def test_iris_overlaps_in_one_pair():
    found = diagnose(load(sample("iris.csv")))
    facts = found.as_json()
    assert (facts["separable"], facts["overlapping_pairs"]) == (
        False,
        [["versicolor", "virginica"]],
    )
    assert (facts["margin"], facts["bound"], facts["support_rows"]) == (None, None, [])
    assert "two classes" in facts["reasons"]["bound"]
    assert "versicolor and virginica" in " ".join(paragraphs(found))
    classes = {line.split(",")[-1] for line in suspects_as_csv(found).split()[1:]}
    assert classes
    assert classes <= {"versicolor", "virginica"}


@pytest.mark.parametrize("name", ["clouds.csv", "digits.csv"])
def test_the_clouds_and_the_digits_are_separable(name):
    found = diagnose(load(sample(name)))
    assert (found.separable, found.overlapping_pairs) == (True, [])


def test_identical_rows_of_two_later_classes_contradict():
    found = diagnose(Dataset.from_arrays([0, 1, 1, 1], ["a", "b", "c", "c"]))
    assert (found.contradicting_rows, found.duplicate_rows) == ([[2, 3, 4]], [])
    assert "class b in row 2, but class c in rows 3 and 4" in " ".join(paragraphs(found))


def test_no_time_means_no_verdict():
    found = diagnose(load(sample("iris.csv")), seconds=1e-9)
    assert (found.separable, found.overlapping_pairs) == (None, [])
    assert "known to overlap" in " ".join(paragraphs(found))


def test_classes_too_many_for_the_programme_get_a_longer_fit(monkeypatch):
    monkeypatch.setattr(descent, "_MOST_MULTIPLICATIONS", 0)
    monkeypatch.setattr(deciding, "MOST_SOLVER_CELLS", 0)
    assert diagnose(load(sample("clouds.csv"))).separable is True


def test_classes_far_from_the_origin_are_still_separable():
    data = load(sample("clouds.csv"))
    assert diagnose(Dataset.from_arrays(data.features.values + 1e9, data.codes)).separable is True
