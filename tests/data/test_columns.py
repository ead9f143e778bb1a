import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from perceptron_tui import Dataset, PerceptronError, load
from perceptron_tui.errors import Question
from perceptron_tui.writing import Output, write_whole
from tests.support import AND, sample


@pytest.mark.parametrize(
    ("content", "features", "labels"),
    [
        ("x,y,out\n0.5,1,0\n1.5,2,1\n", ("x", "y"), [-1, 1]),
        ("y,a,b\n1,0.5,1\n0,1.5,0\n", ("a", "b"), [1, -1]),
        ("-1 -1 1\n1 0 -1\n-1 1.5 1\n", ("x1", "x2"), [1, -1, 1]),
        ("1 0.5 2\n-1 0.7 3\n1 0.1 4\n", ("x2", "x3"), [1, -1, 1]),
        ("-1 -1 0\n1 -1 0\n1 1 1\n", ("x1", "x2"), [-1, -1, 1]),
        ("1 5 0\n2 3 1\n3 9 1\n", ("x1", "x2"), [-1, 1, 1]),
        ("a,b,kind\n1.5,2,10\n2.5,3,9\n", ("a", "b"), [1, -1]),
        ("a,on,kind\n1.5,TRUE,b\n2.5,FALSE,A\n", ("a", "on"), [1, -1]),
        ("-1 0 0\n-1 0 1\n-1 1 0\n1 1 1\n", ("x2", "x3"), [-1, -1, -1, 1]),
        ("größe;höhe;y\n1,5;2;Äpfel\n2,5;3;Birne\n".encode("cp1252"), ("größe", "höhe"), [1, -1]),
        ("a,kind,note\n1.5,p,ok\n2.5,q,ok\n", ("a",), [-1, 1]),
        ("0 0 1\n1 0 1\n0 1 1\n", ("x1", "x2"), [1, 1, 1]),
        ("class,a,b\n0,0,0\n0,0,1\n1,1,1\n", ("a", "b"), [-1, -1, 1]),
        ("age,label,smoker\n30,1,0\n41,0,1\n52,1,1\n", ("age", "smoker"), [1, -1, 1]),
        ("smoker,age,outcome\n0,30,1\n1,41,0\n1,52,1\n", ("smoker", "age"), [1, -1, 1]),
    ],
)
def test_tiny_typed_files_get_the_label_that_was_meant(write, content, features, labels):
    data = load(write(content))
    assert (data.features.names, data.labels.tolist()) == (features, labels)


def test_ids_and_text_are_set_aside_and_named(write):
    rows = [f"{row:05},{row * 0.7 % 1:.1f},lot{row % 25},{row % 2}" for row in range(1, 31)]
    data = load(write("\n".join(["serial,size,batch,class", *rows])))
    assert (data.features.names, data.id_of(7)) == (("size",), "00007")
    assert data.notices == ("Left out column 1 (serial) as id, column 3 (batch) as text.",)


def test_an_unclear_label_is_asked_about(write):
    path = write("0 0.5 0\n1 0.2 1\n0 0.9 1\n")
    with pytest.raises(Question, match=r"column 3, column 1.*--label"):
        load(path)
    assert load(path, label=1).labels.tolist() == [-1, 1, -1]


def test_a_truth_table_with_its_output_first_is_asked_about(write):
    with pytest.raises(Question, match=r"could be column 1 \(output\)"):
        load(write("output,a,b\n0,0,0\n0,0,1\n0,1,0\n1,1,1\n"))


@pytest.mark.parametrize(
    ("content", "candidates"),
    [
        ("age,class,survived\n30,1,0\n41,2,1\n52,1,1\n", r"3 \(survived\), column 2 \(class"),
        ("survived,class,age\n0,1,30\n1,2,41\n1,1,52\n", r"1 \(survived\), column 2 \(class"),
        ("diagnosis,age,died\nA,30,no\nB,41,no\nA,52,yes\n", r"3 \(died\), column 1 \(diagnosis"),
        (
            "sales,target,bonus\n3.5,4.5,0\n6.5,5.5,1\n7.5,6.5,1\n",
            r"3 \(bonus\), column 2 \(target",
        ),
    ],
)
def test_a_feature_that_is_named_like_a_label_does_not_win_in_silence(write, content, candidates):
    with pytest.raises(Question, match=f"could be column {candidates}"):
        load(write(content))


def test_rows_keep_their_numbers_when_two_of_three_classes_are_chosen():
    pair = load(sample("iris.csv"), positive="VIRGINICA", negative="versicolor")
    assert (pair.rows[0], len(pair), pair.labels.sum()) == (51, 100, 0)
    rest = load(sample("iris.csv"), positive="setosa")
    assert (rest.negative, rest.labels.sum()) == ("not setosa", -50)


def test_a_few_missing_values_are_skipped_and_counted(write):
    rows = ["?,1,1", "1.5,,0", "NA,1,0", "2.5,1,NaN", *(f"{n}.5,2,{n % 2}" for n in range(20))]
    data = load(write("\n".join(["a,b,y", *rows])))
    assert (len(data), data.rows[0], data.line_of(5)) == (20, 5, 6)
    assert "Skipped 4 rows" in data.notices[0]


def test_many_missing_values_are_asked_about(write):
    path = write("\n".join(["a,b,y", *(f"{n}.5,{'?' if n > 2 else n},{n % 2}" for n in range(10))]))
    with pytest.raises(Question, match=r"7 of 10 rows.*column 2 \(b\) lacks 7") as asked:
        load(path)
    assert [len(load(path, **choice.options)) for choice in asked.value.choices] == [10, 3, 10]


def test_words_are_split_at_punctuation_and_marked_once_a_row():
    texts = ["Don’t stop,DON'T!", None, "stop_now\u00a0ＮＯＷ", "?!"]
    data = Dataset.from_arrays(pd.DataFrame({"text": texts}), [0, 1, 0, 1], words="text")
    assert data.features.names == ("don't", "now", "stop")
    assert data.features.rows().tolist() == [[1, 0, 1], [0, 0, 0], [0, 1, 1], [0, 0, 0]]


def test_a_column_without_words_is_refused():
    with pytest.raises(PerceptronError, match="text has no words"):
        Dataset.from_arrays(pd.DataFrame({"text": ["!", "..."]}), [0, 1], words="text")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "colour"}, "no column is called 'colour'"),
        ({"features": [1, 1]}, "twice"),
        ({"features": [1, 5], "label": 5}, "is the label"),
        ({"positive": "rose"}, "no class 'rose'"),
        ({"positive": "setosa", "negative": "Setosa"}, "the same class"),
        ({"positive": "setosa", "degree": 0}, "--degree must be"),
        ({"encoding": "klingon"}, "not known"),
    ],
)
def test_wrong_options_are_refused(options, cause):
    with pytest.raises(PerceptronError, match=cause):
        load(sample("iris.csv"), **options)


def test_transforms_agree_with_scikit_learn():
    data = load(sample("iris.csv"), positive="setosa")
    expanded = PolynomialFeatures(3, include_bias=False).fit_transform(data.features.values)
    assert data.transformed(degree=3).features.values == pytest.approx(expanded)
    both = data.transformed(degree=3, standardize=True).features
    assert both.values == pytest.approx(StandardScaler().fit_transform(expanded))
    assert AND.transformed(degree=2).features.names == ("x1", "x2", "x1^2", "x1*x2", "x2^2")
    with pytest.raises(PerceptronError, match="over the limit of 20,000"):
        Dataset.from_arrays(np.eye(300), np.arange(300) % 2).transformed(degree=2)


def test_arrays_are_copied_and_frames_keep_their_names():
    frame = pd.DataFrame({"len": [1.5, 2.5], "wid": [3, 4]})
    assert Dataset.from_arrays(frame, [True, False]).features.names == ("len", "wid")
    X = np.array([[1.0], [2.0]])
    data = Dataset.from_arrays(X, ["b", "a"])
    X[0] = 9
    assert (data.features.values.tolist(), data.labels.tolist()) == ([[1], [2]], [1, -1])


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1], [np.nan]], [0, 1], "row 2"),
        ([[1], [2]], [0], "one label for each"),
        ([[1], [2]], ["a", None], "no label for row 2"),
        ([[1], [2, 3]], [0, 1], "table of numbers"),
        ([], [], "must have rows"),
    ],
)
def test_bad_arrays_are_refused(X, y, cause):
    with pytest.raises(PerceptronError, match=cause):
        Dataset.from_arrays(X, y)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    def pieces():
        yield "half"
        raise OSError(28, "No space left on device")

    path = write("old")
    with pytest.raises(PerceptronError, match="No space"):
        write_whole(path, pieces())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    (tmp_path / "link").hardlink_to(path)
    with pytest.raises(PerceptronError, match="is an input"):
        Output(tmp_path / "link", [path.stat()], confirmed=True).write(["new"])
