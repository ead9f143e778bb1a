"""A row's contributions, with each category measured against its most common value."""

from fractions import Fraction

import pandas as pd
import pytest

from perceptron_tui import Dataset, Rule
from perceptron_tui.explain.numbers import Notation
from perceptron_tui.explain.score import CategoryReference, ScoreSum
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear

TABLE = pd.DataFrame(
    {
        "b": [1, 2, 3, 4, 5],
        "sex": ["male", "male", "male", "female", "female"],
        "port": ["C", "S", "S", "Q", "S"],
    }
)
WEIGHTS = {"b": 2, "sex=male": -7, "port=C": 5, "port=Q": 1, "port=S": 3}
BIAS, RULE = 10, Rule()


def dataset(labels=(0, 1, 0, 1, 1)):
    return Dataset.from_arrays(TABLE, list(labels), categories="sex,port")


def model_of(data):
    numbers = [BIAS, *(WEIGHTS[name] for name in data.features.names)]
    return Linear.of([Fraction(number) for number in numbers], RULE.criterion)


def contributions(data, model, index, count=10):
    terms = ScoreSum(data, RULE, index, model, Notation(exact=True)).contributions(count)
    return {term.name: term.contribution for term in terms}


def test_weights_are_restated_against_the_most_common_values():
    data = dataset()
    reference = CategoryReference(data)
    model = reference.restated(model_of(data))
    assert reference.values == ["sex=male", "port=S"]
    assert {reference.name(index): model.parameter(index) for index in range(6)} == {
        "(adjusted bias)": 10 - 7 + 3,
        "b": 2,
        "sex=female": 7,
        "port=C": 2,
        "port=Q": -2,
        "port=S": 0,
    }


def test_only_a_less_common_value_contributes():
    data = dataset()
    assert contributions(data, model_of(data), 1) == {"(adjusted bias)": 6, "b": 4}
    assert contributions(data, model_of(data), 3) == {
        "(adjusted bias)": 6,
        "b": 8,
        "sex=female": 7,
        "port=Q": -2,
    }


@pytest.mark.parametrize("count", [1, 2, 10])
def test_the_contributions_add_up_to_the_score(count):
    data = dataset()
    for index, (b, sex, port) in enumerate(TABLE.itertuples(index=False)):
        score = BIAS + 2 * b + WEIGHTS.get(f"sex={sex}", 0) + WEIGHTS[f"port={port}"]
        assert sum(contributions(data, model_of(data), index, count).values()) == score


def test_among_many_classes_they_add_up_to_the_margin():
    data = dataset(labels=(0, 1, 2, 1, 2))
    vectors = [[1, 0, 4, 2, 0, -3], [0, 1, -5, 0, 2, 1], [2, -1, 3, 1, 1, 6]]
    numbers = [Fraction(number) for vector in vectors for number in vector]
    model = MulticlassLinear(Linear.of(numbers, RULE.criterion), 3)
    for index, own in enumerate(data.codes.tolist()):
        scores = [vector[0] + data.features.row(index) @ vector[1:] for vector in vectors]
        margin = scores.pop(own) - max(scores)
        assert sum(contributions(data, model, index).values()) == margin
