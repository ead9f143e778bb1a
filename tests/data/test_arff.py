import pytest

from perceptron_tui import PerceptronError, load
from perceptron_tui.data.options import DataOptions
from perceptron_tui.readers.formats import read_table
from perceptron_tui.readers.source import Source


def arff(rows, classes="yes,no", first="a"):
    return (
        f"@relation r % it's r\n@attribute {first} numeric % {{a}}\n% @data\n"
        f"@attribute b numeric\n@attribute k {{{classes}}}\n@data % rows\n{rows}\n"
    )


def cells(path):
    return read_table(Source.at(path), DataOptions()).preview(rows=99)


@pytest.mark.parametrize(
    "rows",
    [
        "1,2,yes % first, it's so\n3,4,no%second",
        '% from "the book\n1,2,\'yes\'\n3,4,"no"',
        "1\t2\tyes\n3 4  no",
        " 1 , 2 , 'yes' \n3, 4\tno,",
        "{0 1,1 2} % {5}\n{0 3, 1 4, 2 'no'}",
    ],
)
def test_rows_may_have_comments_either_quote_and_any_of_wekas_separators(write, rows):
    assert cells(write(arff(rows))) == [["a", "b", "k"], ["1", "2", "yes"], ["3", "4", "no"]]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"'kid\'s'", "kid's"),
        (r'"a \"b\", c"', 'a "b", c'),
        ("'6\" nail'", '6" nail'),
        ("'50% {off}'", "50% {off}"),
        (r"'a\\'", "a\\"),
        (r"'a\nb'", "a b"),
        (r"'caf\u00e9 \101'", "café A"),
        ("NA", "NA"),
    ],
)
def test_a_value_means_the_same_in_names_dense_rows_and_sparse_rows(write, written, meant):
    rows = f"1,2,{written}\n{{0 3}}\n{{2 {written}}}\n5,6,no"
    header, *found = cells(write(arff(rows, f"{written},no", first=written)))
    assert header[0] == meant
    assert [row[2] for row in found] == [meant, meant, meant, "no"]


def test_a_class_named_na_is_kept_and_a_question_mark_is_missing(write):
    data = load(write(arff("1,2,NA\n3,4,EU\n" * 3 + "5,6,?", "NA,EU")), positive="NA")
    assert data.labels.tolist() == [1, -1] * 3


def test_rows_know_their_lines(write):
    data = load(write(arff("1,2,yes\n% remark\n\n3 4 no")))
    assert [data.line_of(1), data.line_of(2)] == [7, 10]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,yes,{5}", "weight"),
        ("1 2 yes {0.5} % half", "weight"),
        ("{0 1, 1 2}, {5}", "weight"),
        ("1,2,'yes", "never closed"),
        ("1 yes", "2 cells"),
        ("1,x,yes", "'x' is not a number"),
        ("{0 1, 0 2}", "at most once"),
        ("{3 1}", "from 0 to 2"),
        ("{0 1, 1 2", "sparse row"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(write, row, cause):
    with pytest.raises(PerceptronError, match=f"line 8: .*{cause}"):
        load(write(arff(f"3,4,no\n{row}\n5,6,yes")))


def test_a_relational_attribute_is_refused(write):
    with pytest.raises(PerceptronError, match="line 2: a relational"):
        load(write(arff("1,2,yes").replace("a numeric", "a relational")))


def test_a_row_on_the_data_line_is_refused(write):
    with pytest.raises(PerceptronError, match="line 6: put the first row below @data"):
        load(write(arff("3,4,no").replace("% rows", "1,2,yes")))


def test_plain_and_other_rows_keep_their_order(write):
    found = cells(write(arff("1,2,no\n{0 3}\n?,6,'yes'\n7 8 no % so\n9,None,?")))
    rows = ["1,2,no", "3,0,yes", ",6,yes", "7,8,no", "9,,"]
    assert found[1:] == [row.split(",") for row in rows]


def test_empty_cells_and_unquoted_spaces_keep_their_columns(write):
    found = cells(write(arff("1, , yes\n3,4,not so", "yes,'not so'")))
    assert found[1:] == [["1", "", "yes"], ["3", "4", "not so"]]


def test_a_nominal_attribute_is_a_category_unless_it_is_0_and_1(write):
    top = "@relation r\n@attribute a {1,2,3}\n@attribute b {0,1}\n@attribute k {no,yes}\n@data\n"
    data = load(write(top + "1,0,no\n2,1,yes\n3,1,no\n"))
    assert sorted(data.features.names) == ["a=1", "a=2", "a=3", "b"]
