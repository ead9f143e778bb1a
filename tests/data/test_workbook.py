import openpyxl
import pytest

from perceptron_tui import PerceptronError, load

SHOWN = [[1, 2, 1], [3, 4, -1], [5, 6, 1]]
HIDDEN = [[9, 8, 1], [7, 6, -1], [5, 4, 1]]


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def values(book, folder, **options):
    book.save(folder / "book.xlsx")
    return load(folder / "book.xlsx", **options).features.values.tolist()


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_when_asked_for(tmp_path, state):
    book = book_of(old=HIDDEN, new=SHOWN)
    book["old"].sheet_state = state
    assert values(book, tmp_path) == [[1, 2], [3, 4], [5, 6]]
    assert values(book, tmp_path, sheet="old") == [[9, 8], [7, 6], [5, 4]]


def test_hidden_sheets_are_named_when_no_other_has_rows(tmp_path):
    book = book_of(cover=[["Report"]], old=HIDDEN)
    book["old"].sheet_state = "hidden"
    with pytest.raises(PerceptronError, match=r"hidden.*--sheet one of: old"):
        values(book, tmp_path)


def test_a_formatted_empty_cell_does_not_count_towards_the_size(tmp_path):
    book = book_of(data=SHOWN)
    book["data"]["XFD1048576"].number_format = "0.00"
    assert values(book, tmp_path) == [[1, 2], [3, 4], [5, 6]]
