"""No row vanishes or changes, and every other line is accounted for."""

import random
from collections import Counter

import pytest

from perceptron_tui import PerceptronError, load
from perceptron_tui.data.options import DataOptions
from perceptron_tui.readers.formats import read_table
from perceptron_tui.readers.source import Source

ROWS = ["2,1,1", "-1,2,0", "3,2,1", "1,3,0", "0,1,0", "4,4,1"]


def table_of(text, expected=(), **options):
    return read_table(Source("data", data=text.encode()), DataOptions(**options), expected=expected)


def header_of(table):
    return [column.name for column in table.columns]


def cells_of(table):
    return [[table.cell(i, c) for c in range(table.width)] for i in range(table.height)]


def made_up(seed):
    """A file's lines, each with its kind, and the values of its two features."""
    pick = random.Random(seed).choice
    form = pick([",", ";", "\t", "|", "ids", "ids", "counts", "libsvm", "arff"])
    values = [[pick(range(-99, 99)) + 0.5, pick(range(9))] for _ in range(pick(range(6, 30)))]
    above = {
        "ids": [("header", "tag,a,b,note,label")],
        "counts": [("counts", str(len(values))), ("counts", "2")],
        "libsvm": [],
        "arff": [
            *(("header", f"@attribute {name} numeric") for name in ("a", "b", "label")),
            ("header", "@data"),
        ],
    }
    header = ("header", form.join(["a", "b", "label"]))
    lines = above.get(form, pick([[], [header], [("titles", "Results"), ("blank", ""), header]]))
    mark = "%" if form == "arff" else "#"
    for a, b in values:
        y = pick([-1, 1])
        if form == "ids":
            tag = pick(["red", "#17", "#light blue", "Line 1 # A"])
            note = pick(["x", "no 1 # 2", '"x\n#tag"', '"x 1 # y\n\n# z\n1,2,3,4,5"'])
            row = f"{tag},{a},{b},{note},{y}"
        elif form == "counts":
            row = f"{a}{pick([' ', chr(10)])}{b} {y}"
        elif form == "libsvm":
            row = f"{y} 1:{a} 2:{b}"
        elif form == "arff":
            row = f"{a},{b},{y}"
        else:
            row = form.join(map(str, [a, b, y])) + pick(["", "", " # odd one"])
        first, *more = row.split("\n")
        lines += [("rows", first), *(("continued", text) for text in more)]
        comments = [[("comments", mark + text)] for text in (" 1,2,1", "by hand", "")]
        lines += pick([[], [], [], [("blank", "")], [("blank", "  ")], *comments])
    return lines, values, 1 if form in ("ids", "libsvm") else 0


def test_every_line_is_a_row_or_is_accounted_for():
    for seed in range(120):
        lines, values, column = made_up(seed)
        text = "".join(line + "\n" for _, line in lines)
        table = table_of(text)
        counted = {kind: count for kind, count in table.line_kinds.as_json().items() if count}
        assert counted == {"total": len(lines), **Counter(kind for kind, _ in lines)}, text
        assert table.numbers([column, column + 1]).tolist() == values, text


def test_inspect_names_the_lines_that_are_not_rows():
    table = table_of("Survey\n\na,b,label\n1,2,1\n# 3,4,1\n5,6,0\n")
    assert str(table.line_kinds) == (
        "6: rows 2, header 1 (line 3), titles 1 (line 1), comments 1 (line 5), blank 1 (line 2)"
    )


@pytest.mark.parametrize(
    "body",
    [
        "red,1,2,0\n#light blue,3,4,1\ngreen,5,5,1\n#C-7,4,4,0\n",
        "".join(f"{'#' if row > 250 else ''}t{row},{row % 7},1,{row % 2}\n" for row in range(300)),
        "1,2,3,Line 1 # A\n3,4,5,Line 1 # B\n5,5,5,Line 2 # A\n",
        "12 # 4 High St,1,2,0\nMill Lane,3,4,1\n7 # 1 Low St,5,6,1\n",
    ],
    ids=["row starts", "late ids", "in a class", "after a number"],
)
def test_a_hash_in_data_is_data(body):
    assert cells_of(table_of("k,a,b,y\n" + body)) == [row.split(",") for row in body.splitlines()]


def test_a_heading_may_begin_with_a_hash():
    assert header_of(table_of("x1\t# of rooms\ty\n1\t2\t1\n3\t4\t0\n")) == ["x1", "# of rooms", "y"]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n1,1,1\n3,3,1\n2,2,1\n5,5,1\n",
        "0,1,2\n1,1,1\n3,3,3\n2,2,1\n5,5,3\n",
        "0,1,yes\n0,0,no\n1,0,no\n1,1,no\n",
        "2 4 1\n3 1 -1\n1 2 -1\n5 5 1\n",
        "2 4 1\n3 1 0\n1 2 0\n5 5 1\n",
        "1 200\t1\n2 300\t-1\n3 100\t1\n",
    ],
)
def test_rows_that_look_like_something_else_stay_rows(text):
    assert cells_of(table_of(text)) == [row.split() for row in text.replace(",", " ").splitlines()]


def test_spaced_thousands_beside_a_tab_are_one_number_where_a_line_shows_it():
    assert table_of("1 200\t1\n950\t-1\n3 100\t1\n").columns[0].numbers.tolist() == [
        1200,
        950,
        3100,
    ]
    assert table_of("cost\ty\n1 200\t1\n3 100\t0\n").columns[0].numbers.tolist() == [1200, 3100]


def test_numbers_that_are_taken_for_a_header_get_a_note():
    table = table_of("0,1,2\n" + "\n".join(ROWS))
    assert table.height == 6
    assert "Line 1 was read as column names" in table.notes[0]


def test_a_file_that_is_counts_or_a_table_says_so_until_the_format_is_given():
    text = "3 1\n1 -1\n2 -1\n4 1\n"
    assert "counts format" in table_of(text).notes[0]
    assert "--format table" in table_of(text).notes[0]
    assert "--format counts" in table_of(text.replace("-1", "0")).notes[0]
    given = [table_of(text, format=name) for name in ("counts", "table")]
    assert [(table.height, table.notes) for table in given] == [(3, []), (4, [])]


@pytest.mark.parametrize(
    "gap", ["n/a", "N/A", "null", "NULL", "Null", "#DIV/0!", "#div/0!", "#Value!", "#SPILL!", "#NV"]
)
def test_missing_values_in_their_usual_spellings(write, gap):
    text = "\n".join(["a,b,label", f"{gap},1,1", *ROWS, *ROWS, f"1,{gap},1"])
    data = load(write(text))
    assert (data.table.height, len(data)) == (14, 12)


DATES = [
    *("0{}.03.2024", "{}.3.24", "{}/3/24", "2024-03-0{}", "{} Mar 2024", "0{}-Mar-24", "12:3{}"),
    *(
        '"March {}, 2024"',
        "2024-03-01T12:30:0{}Z",
        "{}:30 PM",
        "2024年3月{}日",
        "0{}.03.2024 12:30",
    ),
]


def dated(spelling):
    rows = (f"{spelling.format(day)},{row}\n" for day, row in enumerate(ROWS, 1))
    return "day,a,b,label\n" + "".join(rows)


@pytest.mark.parametrize("spelling", DATES)
def test_dates_and_times_are_left_out(write, spelling):
    assert list(load(write(dated(spelling))).features.names) == ["a", "b"]


def test_only_numbers_that_are_all_days_of_the_calendar_are_dates(write):
    spellings = ["2024030{}", "2024770{}", "4535{}", "1.234.56{}"]
    texts = [dated(spelling).replace("day", "cost") for spelling in spellings] + [dated("4535{}")]
    found = [load(write(text), label="label").roles.left_out.get(0) == "date" for text in texts]
    assert found == [True, False, False, False, True]


def test_a_first_row_without_its_numbers_is_a_row(tmp_path):
    path = tmp_path / "ports.csv"
    path.write_text("port,age,label\nQ,,yes\n" + "C,5,no\nQ,7,yes\nC,9,yes\n" * 2)
    assert len(load(path, missing="fill")) == 7


def test_a_pandas_header_above_an_index_and_text(tmp_path):
    path = tmp_path / "messages.csv"
    lines = (f"{n},{('ham', 'spam')[n % 2]},see you at gate number n{n} today\n" for n in range(30))
    path.write_text(",type,text\n" + "".join(lines))
    data = load(path)
    assert (len(data), data.classes, "gate" in data.features.names) == (30, ("ham", "spam"), True)


@pytest.mark.parametrize("comment", ["#by hand", "#a,b,label", "#3 rows follow", "#3,4", "#3,4,1"])
def test_among_rows_of_numbers_a_hash_begins_a_comment(comment):
    assert table_of("\n".join([*ROWS, comment, *ROWS])).height == 12


@pytest.mark.parametrize("separator", [",", " "])
def test_a_faulty_first_row_is_not_passed_over_as_units(write, separator):
    text = "\n".join(["a,b,label", "<5,<3,1", *ROWS]).replace(",", separator)
    with pytest.raises(PerceptronError, match=r"line 2, column 1 \(a\): '<5' is not a number"):
        load(write(text))


@pytest.mark.parametrize("top", ["# sky,wind,play\n{}", "sky,wind,play,\n{}"])
def test_a_table_of_words_finds_its_header_as_one_of_numbers_does(top):
    table = table_of(top.format("sun,weak,yes\nrain,strong,no\n" * 3))
    assert (header_of(table), table.height) == (["sky", "wind", "play"], 6)


def test_the_header_that_r_writes_is_not_called_a_title():
    table = table_of('"a" "k"\n"1" 1.5 1\n"2" 0.25 -1\n"3" -4 1\n')
    assert (header_of(table), table.notes) == (["", "a", "k"], [])


def test_pandas_numbers_above_words_are_the_header_and_not_counts():
    table = table_of("0,1,2\n" + "sun,weak,yes\nrain,strong,no\n" * 3)
    assert (header_of(table), table.height) == (["0", "1", "2"], 6)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_separator_that_splits_every_line_alike_beats_more_numbers(separator):
    rows = [[f"020 7946 090{n}", str(20 + n), ("no", "yes")[n % 2]] for n in range(6)]
    lines = [separator.join(row) for row in [["phone", "age", "label"], *rows]]
    assert cells_of(table_of("\n".join(lines))) == rows


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("first", ["{} High St", "2024-03-0{} 12:00", "Line {}"])
def test_spaces_do_not_cut_text_that_has_numbers_in_it(separator, first):
    rows = [[first.format(n), f"{n}.5", f"class {n % 2}"] for n in range(1, 7)]
    assert cells_of(table_of("\n".join(map(separator.join, rows)))) == rows


def test_a_first_row_with_a_missing_number_is_no_title_even_without_a_header():
    assert table_of("Q,,yes\n" + "C,5,no\nQ,7,yes\n" * 3).height == 7


def test_counts_that_are_slightly_wrong_above_one_feature_get_a_note():
    assert "--format counts" in table_of("5 1\n1 -1\n2 -1\n4 1\n6 1\n").notes[0]


@pytest.mark.parametrize("code", ["00037", "12345678901234567891", "123456789012345678901234"])
@pytest.mark.parametrize("gap", ["7", ""])
@pytest.mark.parametrize("place", [1, 500])
def test_a_code_keeps_its_spelling_wherever_it_first_appears(code, gap, place):
    rows = [[str(100 + n), f"{n}.5", "01/02/2024", str(n % 2)] for n in range(501)]
    rows[place][0], rows[2][0] = code, gap
    assert cells_of(table_of("id,a,day,y\n" + "\n".join(map(",".join, rows)))) == rows


@pytest.mark.parametrize(
    ("text", "expected", "rows"),
    [
        ("sky,wind\nsun,weak\n", ["wind", "Sky"], [["sun", "weak"]]),
        ("sun,weak\n", ["", ""], [["sun", "weak"]]),
        ("2 3\n", ["", ""], [["2", "3"]]),
        ("2 1\n3 1\n4 -1\n", ["", ""], [["2", "1"], ["3", "1"], ["4", "-1"]]),
        ("1.5\n", ["a"], [["1.5"]]),
        ("3,7\n1,2\n", ["3", "7"], [["1", "2"]]),
        (
            'Text\r\nwin a prize, now\r\n\r\n"see you\nat ""lunch"""\r\n#1 fan # 2\r\n',
            ["text"],
            [["win a prize, now"], ['see you\nat "lunch"'], ["#1 fan # 2"]],
        ),
    ],
)
def test_rows_to_predict_need_no_label_and_no_second_row(text, expected, rows):
    assert cells_of(table_of(text, expected)) == rows


@pytest.mark.parametrize(
    ("line", "kind"), [("# 1,2,1", "comments"), (",,", "blank"), ("", "blank"), ("1,2,1,", "rows")]
)
def test_an_unusual_line_is_found_far_into_a_file(line, kind):
    table = table_of("\n".join([*ROWS * 8000, line, *ROWS]))
    assert table.height == 48_006 + (kind == "rows")
    assert (table.lines[-1], table.cell(table.height - 1, 0)) == (48_007, "4")
    assert table.line_kinds.as_json()[kind] == (48_007 if kind == "rows" else 1)


@pytest.mark.parametrize("lines", [["1,2"], ["1,2", "1,2,3,4"]])
def test_a_short_row_is_refused_far_into_a_file(lines):
    with pytest.raises(PerceptronError, match=r"line 4800[12]"):
        table_of("\n".join([*ROWS * 8000, *lines, *ROWS]))
