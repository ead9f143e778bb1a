import numpy as np
import pandas as pd
import pytest

from perceptron_tui import Dataset
from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.readers.source import Source
from tests.support import relabel, saved_text, set_cell

FRAME = pd.DataFrame(
    {
        "id": [f"p{n}" for n in range(1, 41)],
        "size": [np.nan, *(n * n + 0.5 for n in range(39))],
        "colour": ["red", "green", "blue", "red"] * 10,
        "label": ["no"] * 32 + ["yes"] * 8,
    }
)


def opened(data, edits=(), **options):
    return open_workspace(Request(data, Settings.parse(options), edits))


@pytest.fixture
def path(tmp_path):
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def test_a_share_of_each_class_keeps_its_numbers_ids_and_lines(path):
    first, other = (opened(Source.at(path), split="25%", seed=s, missing="fill") for s in "12")
    test = first.test
    assert np.bincount(test.codes).tolist() == [8, 2]
    assert sorted([*test.rows, *first.dataset.rows]) == list(range(1, 41))
    assert all((test.id_of(n), test.line_of(n)) == (f"p{n}", n + 1) for n in test.rows)
    assert test.rows.tolist() != other.test.rows.tolist()
    assert not first.notices


@pytest.mark.parametrize("from_file", [True, False])
def test_medians_and_scaling_come_from_the_training_rows(path, from_file):
    arrays = Dataset.from_arrays(FRAME[["size", "colour"]], FRAME.label, missing="fill")
    data, options = (Source.at(path), {"missing": "fill"}) if from_file else (arrays, {})
    space = opened(data, split="0.4", standardize="yes", **options)
    sizes = FRAME["size"].iloc[space.dataset.rows - 1]
    assert sizes.median() != FRAME["size"].median()
    assert space.dataset.fields[0].fill == sizes.median()
    seen = sizes.fillna(sizes.median())
    held = FRAME["size"].iloc[space.test.rows - 1].fillna(sizes.median())
    assert space.test.columns.column(0).tolist() == held.tolist()
    assert np.allclose(space.test.features.column(0), (held - seen.mean()) / seen.std(ddof=0))


def test_edits_reach_test_rows_and_leave_the_split():
    data = Dataset.from_arrays(np.arange(20), [0, 1] * 10)
    before = opened(data, split="0.3").test
    a, b, *rest = before.rows.tolist()
    edits = (
        Edit("leave_out", (a,)),
        relabel(data, b, str(1 - before.codes[1])),
        set_cell(data, b, 0, 99.0),
    )
    after = opened(data, edits, split="0.3")
    assert after.test.rows.tolist() == [b, *rest]
    assert (after.test.codes[0], after.test.columns.row(0)[0]) == (1 - before.codes[1], 99)
    assert len(saved_text(after).splitlines()) == 20


def test_a_test_file_has_its_own_numbers_and_ids(path, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("label,colour,size,id\nno,red,7,q1\nyes,blue,9,q2\n")
    test = opened(Source.at(path), test=str(other), standardize="yes", missing="fill").test
    assert test.columns.column(0).tolist() == [7, 9]
    assert (test.id_of(2), test.line_of(2)) == ("q2", 3)
    assert [field.name for field in test.fields] == ["size", "colour"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"split": "25"}, "between 0 and 1"),
        ({"split": "0.001"}, "takes no test row"),
        ({"split": "0.2", "test": "other.csv"}, "Choose one"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(path, options, reason):
    with pytest.raises(PerceptronError, match=reason):
        opened(Source.at(path), **options)
