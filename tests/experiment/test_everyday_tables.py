"""Tables with categories, names and long class names, as the app and the commands open them."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from perceptron_tui import PerceptronError, load
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import Question
from perceptron_tui.experiment.request import Request
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.experiment.workspace import open_workspace
from perceptron_tui.readers.source import Source
from perceptron_tui.session.listing import search_rows
from tests.support import needs_real_files, real

ROWS = range(1, 25)
FLOWERS = "x,class\n1,Iris-setosa\n2,Iris-versicolor\n3,Iris-virginica\n"


def opened(path, **options):
    texts = {name: str(value) for name, value in options.items()}
    return open_workspace(Request(Source.at(path), Settings.parse(texts)))


def table(**columns):
    return pd.DataFrame({**columns, "size": [r % 7 for r in ROWS], "label": [r % 2 for r in ROWS]})


def test_standardizing_scales_numbers_and_leaves_categories(write):
    frame = table(port=["C", "C", *["S"] * 22], smokes=[r % 3 // 2 for r in ROWS])
    data = load(write(frame.to_csv(index=False)), standardize=True)
    assert data.features.column(0).tolist() == [0, 0, *[1] * 22]
    assert (data.preprocessor.means[0], data.preprocessor.deviations[0]) == (0, 1)
    numbers = StandardScaler().fit_transform(frame[["smokes", "size"]])
    assert data.features.rows()[:, 1:] == pytest.approx(numbers)
    squared = data.transformed(degree=2)
    pairs = zip(squared.features.names, squared.preprocessor.means, strict=True)
    assert [name for name, mean in pairs if not mean] == ["port=S", "port=S^2"]


def test_words_stay_sparse_while_the_number_between_them_is_scaled(write):
    rows = np.arange(3000)
    texts = {"a": [f"to{r} x" for r in rows], "size": rows % 11, "b": [f"of{r}" for r in rows]}
    path = write(pd.DataFrame({**texts, "label": rows % 2}).to_csv(index=False))
    data = opened(path, words="a,b", steady="yes").dataset
    size = data.features.names.index("size")
    assert data.features.is_sparse
    assert data.features.column(size) == pytest.approx((rows % 11 - 4.996) / 3.162, abs=0.01)
    assert np.delete(data.features.row(7), size).tolist() == (
        np.delete(data.columns.row(7), size).tolist()
    )


@needs_real_files
def test_sex_outweighs_a_missing_port_on_the_titanic():
    workspace = opened(real("more/titanic.csv"), label="Survived", steady="yes", split=0.25)
    weights = Run(workspace.problem, workspace.settings.limits).finish().weights
    assert workspace.dataset.features.names[np.argmax(np.abs(weights))] == "Sex=male"


COUNT, NAMES = list(ROWS), [f"Miss {chr(64 + r)}son" for r in ROWS]
CODES = [f"k{r * 7}" for r in ROWS]


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        ({"PassengerId": COUNT, "Name": NAMES}, "Miss Bson"),
        ({"id": COUNT, "code": CODES}, "k14"),
        ({"uuid": CODES, "full name": NAMES}, "Miss Bson"),
        ({"remark": NAMES, "user_id": CODES}, "k14"),
        ({"store_id": [r % 3 + 5 for r in ROWS], "id": COUNT}, "2"),
    ],
)
def test_the_id_is_the_one_that_tells_most(write, columns, shown):
    assert load(write(table(**columns).to_csv(index=False))).id_of(2) == shown


def test_search_looks_in_every_id_of_both_files(write):
    frame = table(uuid=CODES, name=NAMES)
    test = write(frame.iloc[::-1, ::-1].to_csv(index=False), "test.csv")
    workspace = opened(write(frame.to_csv(index=False)), test=test)
    for text, places in ("bson", [1, 46]), ("K21", [2, 45]):
        assert np.flatnonzero(search_rows(workspace, text).found).tolist() == places


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ({"classes": "setosa,versicolor"}, {"classes": "Iris-setosa,Iris-versicolor"}),
        ({"classes": "Iris-setosa,VIRG"}, {"classes": "Iris-setosa,Iris-virginica"}),
        (
            {"positive": "color", "negative": "setosa"},
            {"positive": "Iris-versicolor", "negative": "Iris-setosa"},
        ),
    ],
)
def test_part_of_a_class_name_is_asked_about(write, given, answer):
    path = write(FLOWERS)
    with pytest.raises(Question, match=r"Did you mean --\w+ Iris-") as asked:
        load(path, **given)
    assert asked.value.choices[0].options == answer
    assert len(load(path, **answer)) == 2


@pytest.mark.parametrize(("content", "name"), [(FLOWERS, "Iris-v"), ("x,y\n1,-1\n2,0\n", "1")])
def test_part_of_several_classes_or_of_a_number_is_no_offer(write, content, name):
    with pytest.raises(PerceptronError, match="Give --positive one of"):
        load(write(content), positive=name)


def test_the_label_question_shows_a_late_value_and_marks_the_columns_it_skips(write):
    header = ",".join(f"c{column}" for column in range(1, 10))
    lines = [",".join("fg"[row % 2] * 8 + "fa"[row > 495]) for row in range(500)]
    with pytest.raises(Question) as asked:
        load(write("\n".join([header, *lines])))
    assert "column 9 (c9): a, f" in [choice.text for choice in asked.value.choices]
    assert asked.value.preview[0] == ["c1", "c2", "c3", "c4", "...", "c7", "c8", "c9"]


def test_constant_text_is_left_out_as_constant(write):
    data = load(write(table(veil=["p"] * 24).to_csv(index=False)))
    assert data.notices == ("Left out column 1 (veil) as constant.",)


@pytest.mark.parametrize(
    ("separator", "encoding"), [(":", "mac-roman"), (",", "mac-roman"), (",", "utf-8")]
)
def test_a_test_file_takes_the_given_separator_and_encoding_if_it_needs_them(
    write, separator, encoding
):
    frame = table(town=["Århus", "Köln", "Nîmes"] * 8)
    path = write(frame.to_csv(index=False, sep=":").encode("mac-roman"))
    test = write(frame.to_csv(index=False, sep=separator).encode(encoding), "test.csv")
    workspace = opened(path, separator=":", encoding="mac-roman", test=test)
    assert workspace.test.columns.rows().tolist() == workspace.dataset.columns.rows().tolist()


def test_a_test_workbook_takes_the_given_sheet_if_it_has_one(write):
    def workbook(name, **heights):
        content = io.BytesIO()
        with pd.ExcelWriter(content) as writer:
            for sheet, height in heights.items():
                table()[:height].to_excel(writer, sheet_name=sheet, index=False)
        return write(content.getvalue(), name)

    path = workbook("a.xlsx", old=5, new=6)
    tests = workbook("b.xlsx", old=7, new=8), workbook("c.xlsx", only=9), path
    assert [len(opened(path, sheet="new", test=test).test) for test in tests] == [8, 9, 5]
