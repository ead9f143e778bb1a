import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from perceptron_tui import Dataset, PerceptronError, fit, load
from perceptron_tui.cli.main import main

PEOPLE = """sex,age,port,label
male,20,S,0
female,,C,1
Male,40,,0
female,31,S,1
male,80,C,0
female,10,S,1
"""
NAMES = ("sex=male", "age", "port=?", "port=C", "port=S")
FILLED = [
    [1, 20, 0, 0, 1],
    [0, 31, 0, 1, 0],
    [1, 40, 1, 0, 0],
    [0, 31, 0, 0, 1],
    [1, 80, 0, 1, 0],
    [0, 10, 0, 0, 1],
]


def column_file(write, cells):
    rows = (f"{cell},{place % 7 / 2},{place % 2}\n" for place, cell in enumerate(cells))
    return write("a,b,label\n" + "".join(rows))


def test_categories_and_missing_values_become_named_features(write):
    data = load(write(PEOPLE), missing="fill")
    assert (data.columns.names, data.columns.rows().tolist()) == (NAMES, FILLED)
    assert data.notices == ("Filled 1 missing value with the median, in column 2 (age).",)
    assert load(write(PEOPLE)).rows.tolist() == [1, 3, 4, 5, 6]


def test_fields_show_and_take_the_users_own_values(write):
    data = load(write(PEOPLE), missing="fill", standardize=True)
    sex, age, port = data.fields
    assert [data.cell(2, place) for place in range(3)] == ["Male", "40", "?"]
    assert (sex.values, port.places) == (("female", "male"), range(2, 5))
    assert (sex.features_of("Female"), age.features_of("2.5")) == ({0: 0}, {1: 2.5})
    assert port.features_of("C") == {2: 0, 3: 1, 4: 0}
    assert port.features_of("Q") is age.features_of("old") is None


def test_a_model_encodes_another_file_as_it_did_its_own(write, capsys, tmp_path):
    def printed(*arguments):
        main([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out)

    model = tmp_path / "m.json"
    result = printed("train", write(PEOPLE), "--missing", "fill", "--save", model)
    other = write("port,age,sex\nC,5,other\nQ,,MALE\n", "other.csv")
    expected = np.array([[0, 5, 0, 1, 0], [1, 31, 0, 0, 0]]) @ result["weights"] + result["bias"]
    assert printed("predict", model, other, "--missing", "fill")["scores"] == expected.tolist()


@pytest.mark.parametrize("rows", [30, 1500])
def test_words_agree_with_scikit_learn(rows):
    random = np.random.default_rng(0)
    texts = [", ".join(f"Wörd{n}" for n in random.integers(900, size=5)) for _ in range(rows)]
    texts[3] = texts[7]
    data = Dataset.from_arrays(pd.DataFrame({"text": texts}), np.arange(rows) % 2)
    theirs = CountVectorizer(binary=True).fit(texts)
    assert list(data.columns.names) == theirs.get_feature_names_out().tolist()
    assert (data.columns.rows() == theirs.transform(texts).toarray()).all()
    assert data.columns.is_sparse == (rows > 30)


def test_wide_categories_agree_with_get_dummies():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"n": random.integers(3, size=3000), "c": random.integers(500, size=3000)})
    data = Dataset.from_arrays(frame, np.arange(3000) % 2, categories="c")
    theirs = pd.get_dummies(frame, columns=["c"], prefix_sep="=")
    assert data.columns.is_sparse
    assert list(data.columns.names) == list(theirs.columns)
    assert (data.columns.rows() == theirs.to_numpy(float)).all()


def test_a_word_does_not_take_a_columns_name(write):
    data = load(write("age,note,label\n1,old age,0\n2,new,1\n"), words="note")
    assert data.columns.names == ("age", "note:age", "new", "old")


def test_many_words_among_numbers_are_text_or_a_category(write):
    tickets = [f"PC {n}" if n % 4 == 0 else 1000 + n * n for n in range(60)]
    assert load(column_file(write, tickets)).notices == ("Left out column 1 (a) as text.",)
    doors = load(column_file(write, [2, 3, 4, "5more"] * 15))
    assert doors.fields[0].values == ("2", "3", "4", "5more")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([*range(5, 200, 3), "ten"], "'ten' is not a number"),
        ([*range(5, 200, 3), *["unknown"] * 20], "'unknown' is not a number"),
        (["$5", "$6", "€7", "$8"], "line 4.*not in the unit"),
        (["20%", "0.3", "40%", "50%"], "line 3.*not in the unit"),
    ],
)
def test_a_stray_word_or_unit_is_an_error(write, cells, cause):
    with pytest.raises(PerceptronError, match=cause):
        load(column_file(write, cells))


def test_per_cent_and_money_are_numbers(write):
    data = load(write('a,b,label\n20%,$5,0\n-1.5 %,"-$1,200.50",1\n0,($3),1\n'))
    assert data.columns.rows().tolist() == [[20, 5], [-1.5, -1200.5], [0, -3]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"categories": "sex", "words": "sex"}, "both name"),
        ({"categories": "label", "label": "label"}, "is the label"),
        ({"words": "name"}, "no column is called"),
    ],
)
def test_kinds_that_mean_nothing_are_refused(write, options, cause):
    with pytest.raises(PerceptronError, match=cause):
        load(write(PEOPLE), **options)


@pytest.mark.parametrize("nullable", [False, True])
def test_a_frame_is_read_as_its_file_is_and_keeps_its_index(write, nullable):
    frame = pd.read_csv(write(PEOPLE)).set_axis(list("uvwxyz"))
    frame = frame.convert_dtypes().astype({"port": "category"}) if nullable else frame
    y = frame.pop("label")
    data = Dataset.from_arrays(frame, y, missing="fill")
    assert (data.columns.names, data.columns.rows().tolist()) == (NAMES, FILLED)
    skipping = Dataset.from_arrays(frame, y)
    assert [skipping.id_of(row) for row in skipping.rows] == list("uwxyz")
    assert list(frame.columns) == ["sex", "age", "port"]


def test_a_sparse_matrix_is_copied_and_stays_sparse():
    X = sparse.csr_matrix(([1.0, 2.0], ([0, 1], [0, 999_999])))
    data = Dataset.from_arrays(X, [1, 0])
    X.data[1] = np.nan
    assert (data.columns.is_sparse, data.cell(1, 999_999)) == (True, "2")
    assert fit(data).stop == "converged"
    with pytest.raises(PerceptronError, match="nan in row 2, feature 1000000"):
        Dataset.from_arrays(X, [1, 0])
