"""Another file's columns are matched to those that training used."""

import pytest

from perceptron_tui.data.loading import build_dataset
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.readers.formats import read_table
from perceptron_tui.data.source import Source
from perceptron_tui.data.unseen.schema import Schema


def matched(training, other, **given):
    options = DataOptions.of(**given)
    table = read_table(Source("training", data=training.encode()), options)
    schema = Schema.of(*build_dataset(table, options))
    return schema.read(Source("other", data=other.encode()), DataOptions()).features.rows().tolist()


@pytest.mark.parametrize(
    ("header", "other", "options"),
    [
        ("t,T,label", "T,t,label\n8,7,1\n", {}),
        ("x,y,Y", "x,y,Y\n7,8,1\n", {"label": "Y"}),
        ("a,b,label", "B,A,LABEL\n8,7,1\n", {}),
        ("a,b,b", "a,b,b\n7,8,1\n", {"label": "3"}),
        ("label,a,b", "1 0:7 1:8\n", {}),
    ],
)
def test_columns_are_not_mistaken_for_one_another(header, other, options):
    assert matched(f"{header}\n1,2,1\n0,4,0\n", other, **options) == [[7, 8]]


@pytest.mark.parametrize(
    ("training", "other", "row"),
    [
        ("1 0:1 2:2\n-1 1:1\n", "1 1:7\n", [0, 7, 0]),
        ("1 1:1 3:2\n-1 2:1\n", "1 0:9 1:7\n", [7, 0, 0]),
    ],
)
def test_libsvm_features_that_are_never_mentioned_are_zero(training, other, row):
    assert matched(training, other) == [row]
