"""Another file's columns are matched to those that training used."""

import pandas as pd
import polars
import pyarrow
import pytest

from perceptron_tui import Dataset, PerceptronError, fit
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import unwatched
from perceptron_tui.readers.formats import read_table
from perceptron_tui.readers.loading import read_new_rows
from perceptron_tui.readers.source import Source

PEOPLE = "sex,age,label\n" + "".join(f"{'fm'[n % 2]},{n},{n % 2}\n" for n in range(11))


def new_rows(training, other, accept="ask", **given):
    options = DataOptions.of(**given)
    data = Dataset.of(read_table(Source("training", data=training.encode()), options), options)
    source = Source("other", data=other.encode())
    return read_new_rows(source, data.preprocessor, DataOptions(missing=accept), unwatched)


def matched(training, other, **given):
    return new_rows(training, other, **given).features.rows().tolist()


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


@pytest.mark.parametrize(
    ("odd", "told"),
    [
        ("male,3", r"column 1 \(sex\).*'male'"),
        (",3", "an empty cell"),
        ("m,", r"\(age\).* no number"),
    ],
)
def test_unknown_cells_are_counted_and_over_a_fifth_are_refused(odd, told):
    def other(count):
        return "sex,age\n" + f"{odd}\n" * count + "f,1\n" * (10 - count)

    (notice,) = new_rows(PEOPLE, other(2), missing="fill").notices
    assert "2 of the 10 cells" in notice
    with pytest.raises(PerceptronError, match=f"3 of the 10 cells.*{told}.*--missing fill"):
        new_rows(PEOPLE, other(3), missing="fill")
    assert len(new_rows(PEOPLE, other(10), accept="fill", missing="fill").notices) == 1


@pytest.mark.parametrize("frame", [pd.DataFrame, polars.DataFrame, pyarrow.table])
def test_every_kind_of_frame_is_matched_by_name(frame):
    columns = {"low": [0, 1, 4, 5], "high": [5, 4, 1, 0], "kind": ["a", "b", "a", "b"]}
    result = fit(Dataset.from_arrays(frame(columns), [0, 0, 1, 1], categories="kind"))
    turned = {name.upper(): columns[name] for name in reversed(columns)}
    assert result.predict(frame(turned | {"spare": [9] * 4})).tolist() == [0, 0, 1, 1]
    with pytest.raises(PerceptronError, match="no column 'low'"):
        result.predict(frame(dict(zip("abc", columns.values(), strict=True))))
    with pytest.warns(UserWarning, match="'c'"):
        result.predict(frame(columns | {"kind": ["a", "b", "a", "c"]}))


def test_a_frame_goes_by_place_where_either_side_has_no_names():
    named = pd.DataFrame({"a": [0, 5], "b": [5, 0]})
    for training, other in (named.to_numpy(), named), (named, pd.DataFrame(named.to_numpy())):
        assert fit(Dataset.from_arrays(training, [0, 1])).predict(other).tolist() == [0, 1]
