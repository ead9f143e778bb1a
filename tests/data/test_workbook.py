import re
import zipfile

import openpyxl
import pytest
from odf import opendocument, table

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
    return load(folder / "book.xlsx", **options).columns.rows().tolist()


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


def test_a_cell_is_never_cut_at_its_spaces(tmp_path):
    rows = [[f"020 7946 090{n}", 20 + n, ["no", "yes"][n % 2]] for n in range(8)]
    book_of(data=[["phone", "age", "label"], *rows]).save(tmp_path / "book.xlsx")
    read = load(tmp_path / "book.xlsx").table
    assert [read.cell(1, column) for column in range(read.width)] == ["020 7946 0901", "21", "yes"]


def with_formulas(path, result, asks_to_calculate=True):
    """The second sheet has a column of formulas, each with this stored result."""
    book = book_of(plain=HIDDEN, sums=[[a, f"=A1+{b}", label] for a, b, label in SHOWN])
    book.calculation.fullCalcOnLoad = asks_to_calculate
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, re.sub(r"<v ?/>|<v></v>", result, text))
    return path


@pytest.mark.parametrize(("result", "asks"), [("<v/>", True), ("<v>0</v>", True), ("", False)])
def test_formulas_that_were_never_calculated_are_refused(tmp_path, result, asks):
    path = with_formulas(tmp_path / "book.xlsx", result, asks)
    with pytest.raises(PerceptronError, match="'sums' were never calculated"):
        load(path, sheet="sums")
    assert load(path).columns.rows().tolist() == [[9, 8], [7, 6], [5, 4]]


@pytest.mark.parametrize(("result", "asks"), [(7, True), (0, False)])
def test_a_calculated_formula_gives_its_result(tmp_path, result, asks):
    path = with_formulas(tmp_path / "book.xlsx", f"<v>{result}</v>", asks)
    assert load(path, sheet="sums").columns.rows()[:, 1].tolist() == [result] * 3


def test_an_ods_sheet_of_billions_of_cells_is_refused(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="a")
    for repeats in (1, 1_000_000):
        row = table.TableRow(numberrowsrepeated=repeats)
        row.addElement(table.TableCell(numbercolumnsrepeated=16_000, valuetype="float", value=1))
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "book.ods")
    with pytest.raises(PerceptronError, match="too large"):
        load(tmp_path / "book.ods")


def test_an_ods_formula_without_a_value_is_refused(tmp_path):
    book, sheet, row = (
        opendocument.OpenDocumentSpreadsheet(),
        table.Table(name="a"),
        table.TableRow(),
    )
    row.addElement(table.TableCell(formula="of:=1+1"))
    sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "book.ods")
    with pytest.raises(PerceptronError, match="never calculated"):
        load(tmp_path / "book.ods")
