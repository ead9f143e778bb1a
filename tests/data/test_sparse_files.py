"""Wide LIBSVM and ARFF files stay sparse, and mean what their narrow twins mean."""

import json

import pytest

from perceptron_tui import PerceptronError, load
from perceptron_tui.cli.main import main

WIDE = 100_000


@pytest.fixture
def wide(tmp_path):
    path = tmp_path / "wide.svm"
    path.write_text(f"1 {WIDE}:2 1:1\n-1 5:1.5 {WIDE - 1}:1\n")
    return path


def test_indices_keep_their_meaning(wide):
    features = load(wide).features
    assert (features.is_sparse, features.count, features.names[4]) == (True, WIDE, "x5")
    assert [part.tolist() for part in features.cells(0)] == [[0, WIDE - 1], [1, 2]]
    assert load(wide, features="x5,x1").features.rows().tolist() == [[0, 1], [1.5, 0]]


def test_a_value_that_is_too_large_is_refused_with_its_line_and_column(wide):
    wide.write_text(f"1 {WIDE}:2\n-1 5:1e200\n")
    with pytest.raises(PerceptronError, match=r"line 2, column 6 \(x5\)"):
        load(wide)


@pytest.mark.parametrize("options", [(), ("--kernel", "linear")])
def test_a_model_is_small_and_scores_a_file_of_another_width(wide, tmp_path, options, capsys):
    def printed(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    model, new = tmp_path / "model.json", tmp_path / "new.svm"
    assert len(printed("train", wide, "--save", model, *options)) < 100
    assert model.stat().st_size < 1000
    # Both rows are added once, so b = 0 and w is the first less the second.
    new.write_text(f"1 0:9 1:3 {WIDE}:1 {WIDE + 7}:9\n-1 5:2\n")
    assert json.loads(printed("predict", model, new, "--json"))["scores"] == [5, -3]


def test_a_sparse_arff_file_may_have_its_label_first_an_id_and_a_missing_value(tmp_path):
    words = "".join(f"@attribute w{n} numeric\n" for n in range(30_000))
    rows = [f"{{1 {n + 1},{n + 2} 2}}" for n in range(8)] + ["{0 spam,1 9,30001 3}", "{1 10,4 ?}"]
    path = tmp_path / "words.arff"
    head = "@relation r\n@attribute kind {ham,spam}\n@attribute id numeric\n"
    path.write_text(f"{head}{words}@data\n" + "\n".join(rows))
    data = load(path)
    assert (data.classes, data.codes.tolist()) == (("ham", "spam"), [0] * 8 + [1])
    assert (data.features.count, data.features.names[-1], data.id_of(9)) == (30_000, "w29999", "9")
    assert [part.tolist() for part in data.features.cells(8)] == [[29_999], [3]]
