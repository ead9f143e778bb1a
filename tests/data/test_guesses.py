"""Guesses about columns and classes: right, or else a question."""

import numpy as np
import pandas as pd
import pytest

from perceptron_tui import Dataset, PerceptronError, load
from perceptron_tui.errors import Question
from tests.support import needs_real_files, real

ROWS = np.arange(60)
SIZE, FLAG, OTHER_FLAG = ROWS * 0.37 % 5, ROWS % 2, ROWS // 7 % 2
PLAN = np.array(["basic", "plus", "team"])[ROWS % 3]
SEX = np.array(["female", "male"])[OTHER_FLAG]


@pytest.fixture
def saved(write):
    def save(columns, header=True):
        return write(pd.DataFrame(columns).to_csv(index=False, header=header))

    return save


def offered(path):
    with pytest.raises(Question, match="which column is the label") as asked:
        load(path)
    columns = [int(choice.options["label"]) for choice in asked.value.choices]
    assert all(f"column {column}" in str(asked.value) for column in columns[:4])
    assert (f"and {len(columns) - 4} more." in str(asked.value)) == (len(columns) > 4)
    return columns


@pytest.mark.parametrize(
    ("category", "options", "header"),
    [
        (PLAN, {}, True),
        (PLAN, {"dtype": int}, True),
        (PLAN, {"dtype": int}, False),
        (PLAN, {"drop_first": True}, True),
        (PLAN, {"dummy_na": True}, True),
        (PLAN, {"prefix": "", "prefix_sep": ""}, True),
        (SEX, {"drop_first": True}, True),
    ],
)
def test_a_one_hot_column_is_not_taken_for_the_label(saved, category, options, header):
    frame = pd.DataFrame({"size": SIZE, "left": FLAG, "cost": SIZE**2, "group": category})
    assert offered(saved(pd.get_dummies(frame, **options), header))[0] == 2


@pytest.mark.parametrize("name", ["left", "is_late", "churn"])
def test_a_last_flag_that_is_in_no_group_is_the_label(saved, name):
    frame = pd.get_dummies(pd.DataFrame({"size": SIZE, "plan": PLAN}))
    assert name not in load(saved(frame.assign(**{name: FLAG == 1}))).features.names


def test_names_that_seldom_repeat_are_not_classes(saved):
    cars = [f"model {row % 45}" for row in ROWS]
    assert offered(saved({"mpg": SIZE, "origin": ROWS % 3, "name": cars})) == [2]


def test_text_first_and_whole_numbers_last_are_both_offered_without_a_header(saved):
    columns = {"sex": SEX, "size": SIZE, "rings": ROWS * 7 % 23}
    assert offered(saved(columns, header=False)) == [1, 3]
    assert load(saved(columns)).positive == "male"


@pytest.mark.parametrize("last", ["smoker", "class"])
def test_a_likely_name_is_offered_wherever_it_stands(saved, last):
    assert set(offered(saved({"size": SIZE, "Churn": FLAG, last: OTHER_FLAG}))) == {2, 3}


def test_every_candidate_is_listed_with_likely_names_and_two_values_first(saved):
    columns = {f"plan{n}": PLAN for n in range(14)} | {"sex": SEX, "default": FLAG, "end": PLAN}
    assert offered(saved(columns)) == [16, 15, 17, *range(1, 15)]


@needs_real_files
@pytest.mark.parametrize(("name", "label"), [("titanic.csv", 2), ("credit.csv", 17)])
def test_real_tables_offer_their_label_first(name, label):
    assert offered(real(f"more/{name}"))[0] == label


@pytest.mark.parametrize(
    ("name", "is_id"),
    [(name, True) for name in ("UID", "uuid", "userid", "CUSTOMERID", "Account No.", "id_client")]
    + [(name, False) for name in ("lipid", "PAID", "bid", "atomic number")],
)
def test_ids_are_known_by_name(saved, name, is_id):
    data = load(saved({"size": SIZE, name: ROWS * 37 % 61, "class": FLAG}))
    assert (name not in data.features.names) == is_id


def test_a_key_name_over_repeating_values_is_a_feature(saved):
    assert "key" in load(saved({"size": SIZE, "key": ROWS % 12, "class": FLAG})).features.names


@pytest.mark.parametrize(
    ("plus", "minus"), [("+", "-"), ("'+", "'-"), ("HER2+", "HER2-"), ("'1'", "'-1'")]
)
def test_plus_is_positive_against_minus(write, plus, minus):
    path = write(f"a,b,class\n2,1,{plus}\n1,3,{minus}\n")
    assert load(path).labels.tolist() == [1, -1]
    assert load(path, positive=minus).labels.tolist() == [-1, 1]
    assert Dataset.from_arrays([[2], [1]], [plus, minus]).labels.tolist() == [1, -1]


def test_the_apostrophe_before_a_formula_does_not_split_a_class(write):
    data = load(write("a,class\n1,=yes\n2,'=yes\n3,no\n"), positive="=yes")
    assert (data.labels.tolist(), data.negative) == ([1, 1, -1], "no")


def test_a_truth_table_of_one_class_has_its_label_last(write):
    assert load(write("a,b,c\n-1,-1,1\n1,-1,1\n1,1,1\n")).features.names == ("a", "b")


def test_a_file_of_one_named_class_does_not_get_another_label(saved):
    with pytest.raises(PerceptronError, match="every row is of the class 'ok'"):
        load(saved({"grade": ROWS % 3, "size": SIZE, "verdict": "ok"}))


def test_a_flag_before_one_whole_measurement_is_the_label(saved):
    assert load(saved({"bought": FLAG, "age": 20 + ROWS * 7 % 41})).features.names == ("age",)


def test_the_number_after_a_pattern_of_bits_is_offered_first(saved):
    bits = {f"b{n}": (ROWS % 30 * 37 >> n) % 2 for n in range(7)}
    assert offered(saved(bits | {"letter": ROWS % 30}))[0] == 8
