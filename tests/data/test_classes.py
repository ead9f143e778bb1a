import numpy as np
import pytest
from sklearn.datasets import load_digits

from perceptron_tui import Dataset, PerceptronError, load
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import Question, unwatched
from perceptron_tui.readers.loading import read_new_rows
from perceptron_tui.readers.source import Source
from tests.support import sample


def of(labels, **options):
    return Dataset.from_arrays(np.arange(len(labels)), labels, **options)


def test_many_classes_are_the_default_in_sorted_order():
    data = of([10, 2, 1, 2, 10, 1])
    assert (data.is_multiclass, data.classes) == (True, ("1", "2", "10"))
    assert (data.codes.tolist(), data.codes.dtype) == ([2, 1, 0, 1, 2, 0], np.int16)


def test_the_digits_sample_has_scikit_learns_rows_and_classes():
    data, theirs = load(sample("digits.csv")), load_digits()
    assert np.array_equal(data.features.values, theirs.data)
    assert np.array_equal(data.codes, theirs.target)
    assert list(data.features.names) == theirs.feature_names


def test_picking_classes_keeps_row_numbers_and_two_make_a_pair():
    three = load(sample("digits.csv"), classes=[8, 3, 1])
    assert (three.classes, three.rows[:3].tolist()) == (("1", "3", "8"), [2, 4, 9])
    pair = load(sample("iris.csv"), classes="Virginica, setosa")
    assert (pair.is_multiclass, pair.negative, pair.positive) == (False, "setosa", "virginica")
    assert pair.labels.tolist() == [-1] * 50 + [1] * 50


def test_a_picked_name_may_hold_a_comma():
    assert of(["a, b", "c", "d"], classes="a, b,d").classes == ("a, b", "d")


def test_two_picked_numbers_are_not_joined_into_a_decimal():
    with pytest.raises(PerceptronError, match="no class '1'"):
        of([1.5, 2.5, 3.5], classes="1,5")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": "a,b", "positive": "a"}, "one or the other"),
        ({"classes": "all", "negative": "a"}, "one or the other"),
        ({"classes": "a"}, "two classes or more"),
        ({"classes": "a,A"}, "twice"),
        ({"classes": "a,z"}, "no class 'z'"),
    ],
)
def test_choices_that_mean_nothing_are_refused(options, message):
    with pytest.raises(PerceptronError, match=message):
        of(["a", "b", "c"], **options)


@pytest.mark.parametrize(
    ("labels", "typo"),
    [(["pass", "fail"] * 10 + ["psas"], "psas"), (["pass", "fail"] * 2 + ["pass."], "pass.")],
)
def test_a_typo_is_asked_about_and_every_answer_works(labels, typo):
    with pytest.raises(Question, match=f"'{typo}'.*--classes fail,pass") as asked:
        of(labels)
    answers = [of(labels, **choice.options).classes for choice in asked.value.choices]
    assert answers[:2] == [("fail", "pass"), ("fail", "pass", typo)]


@pytest.mark.parametrize(
    "labels", [[-1, 0, 1], ["+", "-", "o"], [3, 5, 8] * 2, [*range(1, 27)] * 2]
)
def test_signs_and_codes_are_classes(labels):
    assert len(of(labels).classes) == len(set(labels))


@pytest.mark.parametrize("labels", [[1.5, 2.5, 3.5] * 9, [120, 95, 240], [*range(18, 60)] * 3])
def test_measurements_are_not_taken_for_classes_in_silence(write, labels):
    path = write("x,target\n" + "".join(f"{x % 7}.5,{y}\n" for x, y in enumerate(labels)))
    with pytest.raises(Question, match=r"measurements.*--label"):
        load(path)
    assert len(load(path, classes="all").classes) == len(set(labels))


def test_more_than_a_thousand_classes_are_refused():
    assert len(of(range(1000), classes="all").classes) == 1000
    with pytest.raises(PerceptronError, match=r"limit of 1,000.*--label"):
        of(range(1001), classes="all")


@pytest.mark.parametrize(
    ("labels", "codes"), [("cC", [2, 2]), ("cbza", [2, 1, -1, 0]), ("xyz", None)]
)
def test_another_file_gets_the_codes_of_training(write, labels, codes):
    path = write("x1,label\n" + "".join(f"0.5,{label}\n" for label in labels))
    rows = read_new_rows(
        Source.at(path), of(["a", "b", "c"]).preprocessor, DataOptions(), unwatched
    )
    assert (None if rows.codes is None else rows.codes.tolist()) == codes
