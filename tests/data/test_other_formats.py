"""JSON, arrays, columnar files, packings, and labels or separators given by option."""

import bz2
import csv
import gzip
import io
import json
import lzma
import pickle
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from scipy import sparse
from scipy.io import savemat

from perceptron_tui import PerceptronError, fit, load
from perceptron_tui.data import limits
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import Question
from perceptron_tui.readers import arrow
from perceptron_tui.readers.formats import read_table
from perceptron_tui.readers.source import Source
from tests.support import needs_real_files, real

X = np.array([[2, 1], [-1, 2], [3, 2], [1, 3], [0, 1], [4, 4.5]])
Y = np.array([1, -1, 1, -1, -1, 1])
ROWS = "2 1\n-1 2\n3 2\n1 3\n0 1\n4 4.5\n"


def saved(save, *arguments, **options):
    stream = io.BytesIO()
    save(stream, *arguments, **options)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return stream.getvalue()


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell)
    return saved(book.save)


def arrow_stream(sink, frame):
    table = pa.table(frame)
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)


def every_format(x, y):
    frame = pd.DataFrame(x).add_prefix("f").assign(label=y)
    text, rows = frame.to_csv(index=False).encode(), frame.to_numpy().tolist()
    pairs = list(zip(x.tolist(), y.tolist(), strict=True))
    words = np.where(y > 0, "yes", "no")
    named = frame.set_axis([f"row {n}" for n in range(len(y))])
    numbered = frame.set_axis(np.arange(len(y)) ** 2 * y)
    return {
        "csv": text,
        "gzip": gzip.compress(text),
        "bz2": bz2.compress(text),
        "xz": lzma.compress(text),
        "zip": zipped({"d/": "", "d/a.csv": text, "README.txt": "Hi", "__MACOSX/._a.csv": "x"}),
        **{
            f"JSON {orient}": frame.to_json(orient=orient)
            for orient in ("records", "columns", "index", "split", "values")
        },
        **{
            f"JSON {orient} with names": named.to_json(orient=orient)
            for orient in ("columns", "index", "split", "table")
        },
        "JSON table": frame.to_json(orient="table", index=False),
        "JSON table with an index": numbered.to_json(orient="table"),
        "JSON split with an index": numbered.to_json(orient="split"),
        "JSON headers": json.dumps({"headers": list(frame), "rows": rows}),
        "JSON fields": json.dumps({"rows": rows, "labels": list(frame)}),
        "Parquet with an index": saved(numbered.to_parquet),
        "Parquet with a named index": saved(numbered.rename_axis("n").to_parquet),
        "Feather with an index": saved(numbered.rename_axis("n").to_feather),
        "JSON lists": json.dumps(frame.to_dict("list"), indent=2).encode("utf-16"),
        "JSON with a header": json.dumps([list(frame), *rows]),
        "JSON arrays": json.dumps({"samples": x.tolist(), "classes": words.tolist()}),
        "JSON in a fence": f"```json\n{json.dumps(rows)}\n```\n",
        "JSON pair": json.dumps([x.tolist(), y.tolist()]),
        "JSON nested": json.dumps([{"in": {"x": row}, "label": label} for row, label in pairs]),
        "JSON Lines": frame.to_json(orient="records", lines=True),
        "JSON Lines of rows": "\r\n".join(map(json.dumps, rows)),
        "npy": saved(np.save, np.array(rows, ">f8", order="F")),
        "npy of records": saved(np.save, frame.to_records(index=False)),
        "npz": saved(np.savez_compressed, x, words.astype("S")),
        "npz by columns": saved(np.savez, X=x.T, y=y, w=np.zeros(x.shape[1])),
        "mat": saved(savemat, {"X": x, "y": y[:, None], "rate": 0.1}, do_compression=True),
        "mat struct": saved(savemat, {"data": {"X": x.T, "kinds": words.astype(object)}}),
        "mat sparse": saved(savemat, {"X": sparse.csc_array(x), "y": y}),
        "xlsx": saved(frame.to_excel, index=False, engine="openpyxl"),
        "ods": saved(frame.to_excel, index=False, engine="odf"),
        "xls": xls([list(frame), *rows]),
        "Parquet": saved(frame.to_parquet),
        "Parquet of lists": saved(pd.DataFrame(pairs, columns=["x", "label"]).to_parquet),
        "Parquet in a zip": zipped({"a.parquet": saved(frame.to_parquet)}),
        "Feather": saved(frame.to_feather),
        "Arrow stream": saved(arrow_stream, frame),
    }


def by_hand(x, y, epochs):
    bias, weights = 0.0, np.zeros(x.shape[1])
    for row, label in list(zip(x, y, strict=True)) * epochs:
        if label * (bias + weights @ row) <= 0:
            bias, weights = bias + label, weights + label * row
    return bias, weights.tolist()


def contents(dataset):
    return dataset.columns.rows().tolist(), dataset.labels.tolist()


def cells(path, **options):
    table = read_table(Source.at(path), DataOptions(**options))
    return [column.name for column in table.columns] if table.has_header else None, [
        [table.cell(row, column) for column in range(table.width)] for row in range(table.height)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_one_table_in_every_format_gives_the_same_run(write, seed):
    random = np.random.default_rng(seed)
    x = random.integers(-40, 40, (random.integers(8, 30), random.integers(2, 6))) / 4
    y = random.permutation(np.resize([1, -1], len(x)))
    for name, content in every_format(x, y).items():
        dataset = load(write(content, name))
        assert contents(dataset) == (x.tolist(), y.tolist()), name
        result = fit(dataset, max_epochs=3)
        assert (result.bias, list(result.weights)) == by_hand(x, y, 3), name


def test_cells_come_out_as_they_went_in(write):
    columns = {
        "id": [1234567890123456789, 1234567890123456790, -1],
        "other": [2**63 - 1, None, 5],
        "zip": ["00037", "00074", None],
        "size": [0.1, 3.0, None],
    }
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    table = pa.table(columns | {"size": pa.array(columns["size"], pa.float32())})
    as_bytes = table.set_column(2, "zip", table["zip"].cast(pa.binary()))
    for content in (
        json.dumps(columns),
        json.dumps(records),
        json.dumps({"columns": list(columns), "data": [list(row.values()) for row in records]}),
        saved(arrow_stream, table),
        saved(arrow_stream, as_bytes),
    ):
        assert cells(write(content))[1] == [
            ["1234567890123456789", "9223372036854775807", "00037", "0.1"],
            ["1234567890123456790", "", "00074", "3"],
            ["-1", "5", "", ""],
        ]


def test_a_category_of_numbers_stays_a_category(write):
    frame = pd.DataFrame({"size": pd.Categorical([1, 2, 3] * 2), "label": Y})
    for content in (frame.to_parquet(), saved(frame.to_feather), frame.to_json(orient="table")):
        assert list(load(write(content)).features.names) == ["size=1", "size=2", "size=3"]


@pytest.mark.parametrize("start", [np.zeros(3), [0.5, -1, 2], [0, 0, 1]])
@pytest.mark.parametrize("name", ["w0", "v"])
def test_a_start_vector_is_not_taken_for_labels(write, start, name):
    arrays = {"data": np.c_[X, Y], name: np.array(start)}
    lists = json.dumps({key: array.tolist() for key, array in arrays.items()})
    for content in (saved(savemat, arrays), saved(np.savez, **arrays), lists):
        with pytest.raises(Question, match="--sheet") as asked:
            load(write(content))
        chosen = load(write(content), **asked.value.choices[0].options)
        assert contents(chosen) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize(("orient", "sheet"), [("columns", "columns"), ("index", "rows")])
def test_json_that_reads_as_well_either_way_round_is_asked_about(write, orient, sheet):
    frame = pd.DataFrame(np.c_[X, Y], index=list("PQRSTU"), columns=list("abc"))
    path = write(frame.to_json(orient=orient))
    with pytest.raises(Question, match="--sheet columns or --sheet rows"):
        load(path)
    assert contents(load(path, sheet=sheet)) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "values"])
@pytest.mark.parametrize("row", [{"a": 1, "b": 2}, {"a": 1}])
def test_json_may_hold_one_row_to_predict(write, orient, row):
    source = Source.at(write(pd.DataFrame([row]).to_json(orient=orient)))
    table = read_table(source, DataOptions(), expected=tuple(row))
    assert table.numbers(range(table.width)).tolist() == [list(row.values())]


def test_a_file_cut_short_gets_a_message(write):
    for name, content in every_format(X, Y).items():
        if name != "csv" and "Lines" not in name:
            with pytest.raises(PerceptronError, match=name):
                load(write(content[: len(content) * 2 // 3], name))


def test_several_pairs_of_arrays_are_asked_about(write):
    path = write(saved(np.savez, X_train=X, y_train=Y, X_test=X[:4], y_test=Y[:4]))
    with pytest.raises(Question, match="--sheet") as asked:
        load(path)
    assert [choice.text for choice in asked.value.choices] == ["X_train,y_train", "X_test,y_test"]
    chosen = load(path, **asked.value.choices[1].options)
    assert contents(chosen) == (X[:4].tolist(), Y[:4].tolist())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(np.save, X.astype(object)), "pickle"),
        (saved(np.savez, X=X, y=Y.astype(object)), "pickle"),
        (pickle.dumps([[1, 2]]), "a Python pickle"),
        (saved(np.savez, X=X, y=Y[:5]), r"X \(6×2\), y \(5\)|X \(6×2\) and y \(5\)"),
        (saved(np.savez, X=np.ones((6, 2, 2)), y=Y), "Reshape"),
        (saved(np.save, X * 1j), "Complex"),
        ("# name: a\n# type: matrix\n 1 2\n\n# name: b\n# type: matrix\n 3 4\n", "Octave"),
        (b"MATLAB 7.3 MAT-file".ljust(600, b"\0"), "save -v7"),
        (tarred(), "tar archive"),
        (zipped({"train.csv": ROWS, "test.csv": ROWS}), "train.csv.*test.csv"),
        ("[[1, 2, 1],\n [3, 0]]", "row 2: 2 cells"),
        ('{"a": [1, 2, 3], "y": [1, 0]}', "one length"),
        ('[{"x": [1, 2], "y": 1}, {"x": [1], "y": 0}]', "several lengths"),
        ('{"a": 1, "y": 1}\n\n{"a": "b", "y": 0}\n{"a": 2, "y": 0}\n', "line 3.*'b'"),
        ("Dear reader, this is a letter.\nIt has no table in it at all.\nYours\n", "no rows"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_is_not_read_is_named(write, content, cause):
    with pytest.raises(PerceptronError, match=cause):
        load(write(content))


def test_parquet_without_its_library_names_the_extra(write, monkeypatch):
    monkeypatch.setattr(arrow, "find_spec", lambda _: None)
    with pytest.raises(PerceptronError, match="parquet extra"):
        load(write(saved(pd.DataFrame({"a": Y}).to_parquet)))


def test_the_size_limit_holds_after_unpacking(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 20_000)
    text, zeros = b"1,2,1\n" * 10_000, np.zeros((5_000, 3))
    frame = pd.DataFrame(zeros).add_prefix("f")
    for content in (
        bz2.compress(text),
        lzma.compress(text),
        zipped({"a.csv": text}),
        saved(np.savez_compressed, zeros),
        saved(savemat, {"X": zeros}, do_compression=True),
        saved(savemat, {"data": {"X": zeros}}, do_compression=True),
        saved(frame.to_parquet),
        saved(frame.to_feather),
    ):
        assert len(content) < limits.MAX_BYTES
        with pytest.raises(PerceptronError, match="over the limit"):
            load(write(content))


def test_json_is_limited_by_its_brackets_and_not_only_its_size(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_PARTS", 100)
    assert len(load(write(json.dumps(np.c_[X, Y].tolist(), indent=20)))) == 6
    with pytest.raises(PerceptronError, match="over the limit for JSON"):
        load(write("[" * 40 + "]" * 40))


def test_the_limit_on_cells_holds_in_every_format(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 8)
    for name, content in every_format(X, Y).items():
        if "sparse" not in name:
            with pytest.raises(PerceptronError, match=f"{name}.*over the limit"):
                load(write(content, name))


@pytest.mark.parametrize(
    "labels",
    [
        "1\n0\n1\n0\n0\n1\n",
        "1 -1 1 -1 -1 1",
        "1,0,1,0,0,1\n",
        "kind\r\nyes\r\nno\r\nyes\r\nno\r\nno\r\nyes\r\n\r\n",
        pd.Series(Y, name="kind").to_csv(),
        json.dumps(Y.tolist()),
        saved(np.save, Y),
    ],
    ids=range(7),
)
def test_labels_come_from_a_second_file(write, labels):
    for rows in (ROWS, saved(np.save, X), saved(sparse.save_npz, sparse.csr_array(X))):
        assert contents(load(write(rows), labels=write(labels, "y"))) == (X.tolist(), Y.tolist())


def test_a_wide_sparse_matrix_takes_its_labels(write):
    matrix = sparse.csr_array(([1.0, 2.0], ([0, 1], [0, 999_999])))
    path = write(saved(sparse.save_npz, matrix))
    table = read_table(Source.at(path), DataOptions(labels=str(write("a\nb\n", "y"))))
    assert [table.cell(1, column) for column in (0, 1, 1_000_000)] == ["b", "0", "2"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("1\n0\n1\n0\n1\n", "6 rows.*5 labels"), ("1\n" * 7, "7 labels"), (ROWS, "several columns")],
)
def test_labels_that_do_not_fit_are_refused(write, labels, cause):
    with pytest.raises(PerceptronError, match=cause):
        load(write(ROWS), labels=write(labels, "y"))


def test_the_separator_can_be_given(write):
    assert cells(write("1:2:1\n3:4:0\n"), separator=":")[1] == [["1", "2", "1"], ["3", "4", "0"]]
    path = write("1,5 1\n2,5 0\n")
    assert cells(path, separator="comma")[1] == [["1", "5 1"], ["2", "5 0"]]
    with pytest.raises(PerceptronError, match="--separator must be"):
        load(path, separator="ab")


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("header", [["kind", "about"], None])
@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
@pytest.mark.parametrize(
    "rows",
    [
        [["p", "dark red"], ["e", "pale blue"], ["e", "dark red"], ["p", "pale blue"]],
        [
            ["spam", "Win 100 now, or 200 later"],
            ["ham", "See you at 5 then"],
            ["spam", "Call 555 for 2 free tickets to the show"],
            ["ham", "Fine"],
        ],
    ],
)
def test_words_are_split_on_their_separator(write, rows, quoting, header, separator):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([header, *rows] if header else rows)
    assert cells(write(text.getvalue())) == (header, rows)


def test_a_padded_title_above_words_is_not_their_header(write):
    path = write("Survey,\n,\ncolour,kind\nred,p\nblue,e\nred,p\n")
    assert cells(path) == (["colour", "kind"], [["red", "p"], ["blue", "e"], ["red", "p"]])


@needs_real_files
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("sms_spam.csv", (5574, 2)),
        ("mushrooms.csv", (8124, 23)),
        ("mammography.csv", (11183, 7)),
        ("toy_data.tsv", (200, 3)),
        ("ds5_train.csv", (200, 3)),
    ],
)
def test_real_tables_have_their_published_shape(name, shape):
    table = read_table(Source.at(real("more") / name), DataOptions())
    assert (table.height, table.width) == shape
