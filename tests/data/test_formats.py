import csv
import gzip
import io
import json
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_tui import PerceptronError, load
from perceptron_tui.data import limits
from perceptron_tui.data.options import DataOptions
from perceptron_tui.errors import Cancelled, Question
from perceptron_tui.readers.formats import read_table
from perceptron_tui.readers.source import Source
from tests.support import CORNERS, SHARED, real

VALUES, LABELS = [[1.5, -2], [0.25, 3], [-4, 0.5], [7, 1]], [1, -1, 1, -1]
CLEAN = "a,b,label\n1.5,-2,1\n0.25,3,-1\n-4,0.5,1\n7,1,-1\n"
BODY = CLEAN.split("\n", 1)[1]
ARFF = (
    "% c\n@RELATION r\n@attribute 'a a' real\n@attribute b numeric\n@attribute k {no,yes}\n@data\n"
)


def contents(dataset):
    return dataset.features.values.tolist(), dataset.labels.tolist()


# Archives carry the time they were made. These carry none, so every run tests the same bytes.
def gzipped(data):
    return gzip.compress(data, mtime=0)


def rewritten(archive, pattern, replacement):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            content = re.sub(pattern, replacement, old.read(name))
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return rewritten(saved.getvalue(), rb"\d{4}-\d\d-\d\dT[\d:]{8}Z", b"2020-01-01T00:00:00Z")


ROWS = [[*x, y] for x, y in zip(VALUES, LABELS, strict=True)]
SPELLINGS = {
    "clean": CLEAN,
    "no header": BODY,
    "no last newline": CLEAN.strip(),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "spaces": CLEAN.replace(",", " , "),
    "title": "My data, 2024\n\n" + CLEAN,
    "padded title": "My data,,\nYear:,2024,\n,,\n" + CLEAN + ",,\n",
    "units": CLEAN.replace("label\n", "label\ncm,kg,\n"),
    "comments": "# made by hand\n" + CLEAN.replace("\n7", "\n# 9,9,1\n7"),
    "trailing comments": "4 2 # n d\n" + BODY.replace(",", " ").replace("-2 1", "-2 1  # odd one"),
    "padded counts": "4,2,\n" + BODY,
    "years": "2019,2020,result\n" + BODY,
    "markdown fence": f"```csv\n{CLEAN}```\n",
    "ctrl-z": CLEAN + "\x1a",
    "numbered points": "Point,a,b,y\n1,1.5,-2,1\n2,0.25,3,-1\n3,-4,0.5,1\n4,7,1,-1\n",
    "savetxt": "# " + CLEAN,
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "some trailing separators": CLEAN.replace("-2,1", "-2,1,"),
    "unicode minus": CLEAN.replace("-", "−"),
    "accounting": CLEAN.replace("-1", "(1)").replace("-4", "4-"),
    "full width": CLEAN.replace("7", "７").replace("0.25", "０．２５"),
    "quoted decimal commas": 'a,b,label\n"1,5",-2,1\n"0,25",3,-1\n-4,"0,5",1\n7,1,-1\n',
    "true and false": CLEAN.replace(",1\n", ",TRUE\n").replace(",-1\n", ",FALSE\n"),
    "sloppy names": "1.5,-2,Yes\n0.25,3, no\n-4,0.5,YES \n7,1,No\n",
    "pandas numbers": "0,1,2\n" + BODY,
    "pandas index": ",a,b,label\n0,1.5,-2,1\n1,0.25,3,-1\n2,-4,0.5,1\n3,7,1,-1\n",
    "R table": '"a" "b" "k"\n"1" 1.5 -2 1\n"2" 0.25 3 -1\n"3" -4 0.5 1\n"4" 7 1 -1\n',
    "tabs and spaced ids": "s 1\t1.5\t-2\t1\ns 2\t0.25\t3\t-1\ns 3\t-4\t0.5\t1\ns 4\t7\t1\t-1\n",
    "hash ids": "id,a,b,y\n#1,1.5,-2,1\n#2,0.25,3,-1\nA3,-4,0.5,1\n#4,7,1,-1\n",
    "line break in a cell": 'id,a,b,y\n"p\nq",1.5,-2,1\nr,0.25,3,-1\ns,-4,0.5,1\nt,7,1,-1\n',
    "counts": "4 2\n" + BODY.replace(",", " "),
    "libsvm": "+1 1:1.5 2:-2\n-1 1:.25 2:3 # note\n\n+1 2:0.5 1:-4\n-1 1:7 2:1\n",
    "arff": ARFF + "1.5,-2,yes\n% c\n0.25,3,'no'\n{0 -4, 1 0.5, 2 yes}\n{0 7,1 1}\n",
    "gzip": gzipped(CLEAN.encode()),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "workbook": workbook(cover=[["Report", 2024]], data=[[], ["a", "b", "label"], *ROWS]),
    "workbook of text": workbook(
        data=[[str(cell).replace(".", ",") for cell in row] for row in ROWS]
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_clean_result_whatever_the_file_is_called(write, spelling):
    assert contents(load(write(SPELLINGS[spelling], "data"))) == (VALUES, LABELS)


@pytest.mark.parametrize("per_line", [1, 2, 3, 4, 5, 7, 14])
def test_the_counts_format_takes_any_line_layout(write, per_line):
    numbers = [4, 2, 0, 0, -1, 1, 0, -1, 0, 1, -1, 1, 1, 1]
    lines = [numbers[start : start + per_line] for start in range(0, 14, per_line)]
    data = load(write("".join(" ".join(map(str, line)) + "\n" for line in lines)))
    assert contents(data) == (CORNERS, [-1, -1, -1, 1])
    assert [data.line_of(row) for row in (1, 4)] == [2 // per_line + 1, 11 // per_line + 1]


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10**6),
    separator=st.sampled_from([",", ";", "\t", "|", " "]),
    comma=st.booleans(),
    header=st.booleans(),
    above=st.sampled_from(["", "Results\n", "# a remark\n", "\n\n"]),
    classes=st.sampled_from([("-1", "1"), ("0", "1"), ("cat", "dog")]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    packed=st.booleans(),
)
def test_tables_in_any_dialect_read_back(
    write, seed, separator, comma, header, above, classes, quoting, newline, encoding, packed
):
    random = np.random.default_rng(seed)
    values = (
        random.integers(-9999, 9999, (random.integers(4, 40), random.integers(1, 6))) / 100
    ).tolist()
    labels = [-1, 1, *random.choice([-1, 1], len(values) - 2).tolist()]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=newline)
    if header:
        writer.writerow([f"größe {column}" for column in range(len(values[0]))] + ["kind"])
    for row, label in zip(values, labels, strict=True):
        writer.writerow(
            [str(x).replace(".", "," if comma else ".") for x in row] + [classes[label > 0]]
        )
    data = (above + text.getvalue()).encode(encoding)
    assert contents(load(write(gzipped(data) if packed else data))) == (values, labels)


@settings(max_examples=600)
@given(
    spelling=st.sampled_from(list(SPELLINGS)),
    damage=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 9),
            st.binary(max_size=3)
            | st.text('0123456789,;"\n\t -.:e#{}?', max_size=4).map(str.encode),
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_damaged_bytes_give_a_dataset_or_our_own_error(write, spelling, damage):
    data = SPELLINGS[spelling]
    data = bytearray(data.encode() if isinstance(data, str) else data)
    for share, cut, patch in damage:
        place = int(share * len(data))
        data[place : place + cut] = patch
    try:
        dataset = load(write(bytes(data)))
    except PerceptronError as error:
        assert "data.csv" in str(error)
    else:
        assert np.isfinite(dataset.features.values).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("a,b,label\n", "no rows of numbers"),
        ("1.5\n2.5\n3\n", "only one column"),
        (CLEAN + "1,2\n", "line 6: 2 cells, where other rows have 3"),
        (CLEAN + '"1,2",3\n', "line 6: 2 cells"),
        (CLEAN + "1,2,3,4\n", "line 6: 4 cells"),
        ("a,b,label\n1,2\n" + BODY, "line 2: 2 cells"),
        ("1.5,2,3,1\n" + BODY, "line 1: 4 cells"),
        ("a,b,c,label\n" + BODY, "the header has 4 names"),
        (CLEAN.replace("0.25", "o.25"), r"line 3, column 1 \(a\): 'o.25' is not a number"),
        (BODY.replace("1.5", "x"), "line 1, column 1: 'x' is not a number"),
        (CLEAN + "1,2,l\n", r"line 6, column 3 \(label\): 'l' is not a number"),
        ("a,b,y\n<5,1,1\n<6,2,0\n", "'<5' is not a number"),
        ('a,b,y\n"1,234",1,1\n"2,500",2,0\n', "--decimal point or --decimal comma"),
        (CLEAN + '1,2,"1\n', "quote is never closed"),
        (CLEAN.replace("0.25", "inf"), "line 3.*infinity"),
        (CLEAN.replace("0.25", "1e200"), "line 3.*too large"),
        ("a,b,label\n1.5,2,\n2.5,3,\n", r"column 3 \(label\) is empty"),
        (workbook(data=[[], [], ["a", "b", "y"], *ROWS, ["x", 1, 1]]), "line 8, column 1"),
        ("(0,0) -1\n(0,1) -1\n(1,1) 1\n", r"'\(0,0\)' is not a number"),
        ("[2, 3, 1]\n[4, 1, -1]\n[1, 5, 1\n[6, 2, -1]\n", "line 4.*not valid JSON"),
        ("a;y\n1.200;1\n2.400;0\n", "--decimal"),
        ("1.5,2,a\n3,4,a\n", "every row is of the class 'a'"),
        ("0 0 0\n1 0 0\n0 1 0\n", "every row is of the class '0'"),
        ("5 2\n" + BODY.replace(",", " "), "declare 5 rows of 2 features, but there are 4 rows"),
        ("4 3\n" + BODY.replace(",", " "), "declare 4 rows of 3 features"),
        ("5 2 0 0 -1 1 0 -1 0 1 -1 1 1 1", "declare 5 rows"),
        ("999999999999 2\n0 0 -1\n1 1 1\n", "over the limit"),
        ("1 1:1 4000000000:1\n-1 1:2\n", "over the limit"),
        ("1 1:1 1:2\n-1 1:2\n", "line 1: index 1 comes twice"),
        ("1 1:1\n-1 1:2\n1 2:x\n", "line 3: '2:x'"),
        (("1," * 50_000 + "1\n") * 2, "50,000 features are over the limit"),
        (bytes(range(256)) * 9, "binary"),
        (gzipped(CLEAN.encode())[:-9], "cannot be unpacked"),
        (b"PK\x03\x04 and no more", "cannot be read as a workbook"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_one_message_with_its_name_and_the_cause(write, content, cause):
    with pytest.raises(PerceptronError, match=f"data.csv.*{cause}"):
        load(write(content))


def test_folders_and_absent_files_are_named(tmp_path):
    with pytest.raises(PerceptronError, match="is a folder"):
        load(tmp_path)
    with pytest.raises(PerceptronError, match="nothing: no such file"):
        load(tmp_path / "nothing")


def test_the_size_limit_holds_after_unpacking(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(PerceptronError, match="over the limit"):
        load(write(gzipped(b"1,2,1\n" * 10_000)))


def test_too_many_cells_are_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10_000)
    with pytest.raises(PerceptronError, match="9,000 rows of 2 features are over the limit"):
        load(write("0.5,2,1\n" * 9000))


def test_a_far_cell_in_a_workbook_is_refused_before_memory_is_taken(write):
    with pytest.raises(PerceptronError, match="over the limit"):
        load(write(rewritten(workbook(data=ROWS), b'r="C4"', b'r="XFD1048576"')))


def test_the_sheet_and_the_decimal_mark_can_be_given(write):
    path = write(workbook(one=ROWS, two=[[1.234, "5,5", 1], [2.5, "6,5", 0]]))
    assert contents(load(path, sheet="TWO")) == ([[1.234, 5.5], [2.5, 6.5]], [1, -1])
    with pytest.raises(PerceptronError, match="one of: one, two"):
        load(path, sheet="three")
    path = write('a,y\n"1,234",1\n"2,500",0\n')
    assert contents(load(path, decimal="point"))[0] == [[1234], [2500]]
    assert contents(load(path, decimal="comma"))[0] == [[1.234], [2.5]]


def test_rows_and_lines_hold_with_a_late_legacy_character(write):
    lines = [f"{row}.5,{row % 7},{'tea' if row % 2 else 'water'}" for row in range(1, 301)]
    lines[99:99] = ["", "# a remark"]
    text = "\n".join([*lines, "0.5,1,Café crème brûlée à côté"])
    data = load(write(text.encode("cp1252")), positive="café crème brûlée à côté")
    assert (len(data), data.line_of(99), data.line_of(100)) == (301, 99, 102)
    assert data.features.values[:300, 0].tolist() == [row + 0.5 for row in range(1, 301)]


def test_loading_can_be_cancelled(write):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(Source.at(write(CLEAN)), DataOptions(), cancel)


MANIFEST = json.loads(real("manifest.json").read_bytes()) if SHARED.is_dir() else []


@pytest.mark.parametrize("entry", MANIFEST, ids=lambda entry: entry["file"])
def test_real_files_read_as_their_manifest_says(entry):
    path, options = real(entry["file"]), {}
    if not entry["label_unambiguous"]:
        with pytest.raises(Question, match="--label") as asked:
            load(path)
        if entry["label_column"] is None:
            return
        options = asked.value.choices[0].options
    data = load(path, **options)
    roles = data.roles
    left_out = {
        why: [c + 1 for c in roles.left_out if roles.left_out[c] == why] for why in ("id", "text")
    }
    # The manifest describes the numeric columns alone.
    if texts := [c + 1 for c in roles.features if roles.kinds.get(c, "number") != "number"]:
        left_out["text"] = sorted(left_out["text"] + texts)
        numbers = [c + 1 for c in roles.features if c + 1 not in texts]
        data = load(path, label=roles.label + 1, features=numbers)
    assert (len(data), data.roles.label + 1) == (entry["usable_rows"], entry["label_column"])
    counts = dict(zip(data.classes, np.bincount(data.codes).tolist(), strict=True))
    assert (counts, len(data.features.names)) == (entry["class_counts"], entry["n_features"])
    assert left_out == {"id": entry["id_columns"], "text": entry["text_columns_left_out"]}
    assert data.features.rows().sum() == pytest.approx(entry["feature_sum"])
