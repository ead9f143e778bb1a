"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from typing import IO, Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from perceptron_tui.data import limits
from perceptron_tui.data.cells import cell_text, choose_style, is_number
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import Column, Table, no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.layout import Record, find_top
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import clipped, listed

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAMPLE_ROWS = 200
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    KeyError,
    RuntimeError,
    UnicodeError,
    ElementTree.ParseError,
)
# The place of a cell with something in it. One that is only formatted takes calamine no memory.
_CELL_PLACE = re.compile(
    rb"""\br=["']([A-Z]{1,3})(\d{1,10})["'][^<>]{0,900}+(?<!/)>(?=[^<]*+<[^/])"""
)
# The end of a formula, and the result that is stored with it.
_FORMULA_RESULT = re.compile(rb"</f>\s*(<v>[^<]*</v>|<v ?/>|</c>)")


def recognises(file: InputFile) -> bool:
    return file.start.startswith((_ZIP, _XLS))


def read(file: InputFile) -> Table:
    def sheet_called(title: str) -> CalamineSheet:
        if title in uncalculated:
            raise PerceptronError(
                f"{file.name}: the formulas on the sheet '{clipped(title)}' were never calculated, "
                "so their cells have no values. Open the file in a spreadsheet program, "
                "recalculate it and save it."
            )
        return workbook.get_sheet_by_name(title, load_merged_cells=False)

    try:
        # An xls sheet ends at 65,536 rows of 256 cells.
        uncalculated = _survey(file) if file.start.startswith(_ZIP) else set()
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        if file.options.sheet is None:
            sheet = _first_with_data(file, workbook, sheet_called)
        else:
            sheet = sheet_called(_title(file.name, workbook.sheet_names, file.options.sheet))
    except _DAMAGE as error:
        raise PerceptronError(
            f"{file.name} is not a workbook that can be read: it is damaged, encrypted or another "
            "kind of archive. Unpack it, or save it again as xlsx or CSV."
        ) from error
    if not sheet.height:
        raise no_rows(f"{file.name}, sheet {sheet.name},")
    table = _table_of_rows(file, list(sheet.iter_rows()))
    table.format = f"workbook, sheet {sheet.name}" + ", header" * table.has_header
    return table


def _table_of_rows(file: InputFile, rows: Sequence[Sequence[object]]) -> Table:
    """A Table from a sheet's rows, which are all of one length. An empty cell is "" or None."""
    import pandas as pd

    name, places = file.name, [place for place, row in enumerate(rows) if _holds_data(row)]
    if not places:
        raise no_rows(name)
    width = len(rows[0])
    limits.check_shape(name, len(places), width - 1)
    sample = places[:_SAMPLE_ROWS]
    records = [Record(place + 1, list(map(_text, rows[place]))) for place in sample]
    top = find_top(name, records, width, file.expected)
    places = [place for place in places if place + 1 >= top.first_line]
    top.check_counts(name, len(places), width)
    texts = (cell for place in places[:_SAMPLE_ROWS] for cell in rows[place])
    style = choose_style(
        name, (cell for cell in texts if isinstance(cell, str)), "\t", file.decimal
    )

    def column(heading: str, cells: Sequence[Any]) -> Column:
        if all(type(cell) in (int, float) or cell in ("", None) for cell in cells):
            numbers = [np.nan if cell in ("", None) else cell for cell in cells]
            return Column(heading, np.array(numbers, np.float64))
        return column_of(heading, pd.Series(map(_text, cells), dtype=object), style)

    by_column = zip(*(rows[place] for place in places), strict=True)
    columns = list(map(column, top.names(width), by_column))
    lines = np.array(places) + 1
    return Table(name, columns, lines, notes=top.notes(), decimal=style.settled)


def _holds_data(row: Sequence[object]) -> bool:
    """Whether a sheet's row is neither blank nor a comment."""
    filled = (text for cell in row if cell is not None and (text := str(cell).strip()))
    first = next(filled, "")
    return bool(first) and not (first.startswith("# ") and next(filled, None) is None)


def _text(cell: object) -> str:
    if isinstance(cell, float) and np.isfinite(cell):
        return cell_text(cell)
    return "" if cell is None else str(cell)


def _survey(file: InputFile) -> set[str]:
    """Check the size of each sheet, and name those whose formulas were never calculated.

    calamine takes memory for the whole rectangle of cells, and does not show formulas.
    """
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise PerceptronError(
                f"{file.name} is over the limit of {limits.MAX_WORKBOOK_BYTES / 1e9:g} GB "
                "for an unpacked workbook. Save it as CSV."
            )
        if "content.xml" in archive.namelist():
            return _survey_ods(file.name, archive.open("content.xml"))
        results = {
            member.filename.rpartition("/")[2]: _survey_xlsx(file, archive, member)
            for member in archive.infolist()
            if "worksheets/" in member.filename
        }
        if not any(results.values()):
            return set()
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    # A library that cannot calculate stores no result. Or it stores a stand-in, and asks for the
    # formulas to be calculated on opening.
    no_result = {b"</c>"}
    if any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr")):
        no_result |= {b"<v/>", b"<v />", b"<v></v>", b"<v>0</v>"}
    parts = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    return {
        sheet.get("name", "")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and (found := results.get(parts[link])) and found <= no_result
    }


def _survey_xlsx(file: InputFile, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> set[bytes]:
    """Returns enough of the formulas' stored results to tell whether any is a real one."""
    rows = columns = 0
    results, tail = set[bytes](), b""
    with archive.open(member) as sheet:
        while block := sheet.read(1 << 20):
            if places := _CELL_PLACE.findall(tail + block):
                letters, digits = map(set, zip(*places, strict=True))
                columns = max(columns, *map(_column_number, letters))
                rows = max(rows, *map(int, digits))
            limits.check_shape(file.name, rows, columns)
            if len(results) < 100:
                results.update(_FORMULA_RESULT.findall(tail + block))
            tail = block[-2000:]
            file.progress(0.1 + 0.3 * sheet.tell() / member.file_size)
    return results


def _survey_ods(name: str, content: IO[bytes]) -> set[str]:
    """`_survey` for ods, which writes a row or a cell once, with how often it repeats."""
    rows = columns = filled = widest = 0
    uncalculated, has_results = set(), set[bool]()
    for _, element in ElementTree.iterparse(content):
        space, _, tag = element.tag.rpartition("}")
        if tag in ("table-cell", "covered-table-cell"):
            columns += _repeats(element, space + "}number-columns-repeated")
            if len(element) or any(key.endswith("value-type") for key in element.attrib):
                filled = columns
            if element.get(space + "}formula"):
                has_results.add(
                    len(element) > 0 or any(key.endswith("value") for key in element.attrib)
                )
        elif tag == "table-row":
            rows += _repeats(element, space + "}number-rows-repeated")
            if filled:
                widest = max(widest, filled)
                limits.check_shape(name, rows, widest)
            columns = filled = 0
            element.clear()
        elif tag == "table":
            if has_results == {False}:
                uncalculated.add(element.get(space + "}name", ""))
            rows, widest, has_results = 0, 0, set()
    return uncalculated


def _repeats(element: ElementTree.Element, attribute: str) -> int:
    times = element.get(attribute, "")
    return int(times[:20]) if times.isdecimal() else 1


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))


def _first_with_data(
    file: InputFile, workbook: CalamineWorkbook, sheet_called: Callable[[str], CalamineSheet]
) -> CalamineSheet:
    names = workbook.sheet_names
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    of_words = None
    for sheet in map(sheet_called, shown):
        if sheet.width < 2 and len(names) > 1:
            continue
        numeric_rows = sum(
            any(is_number(str(c)) for c in row) for row in sheet.to_python(nrows=_SAMPLE_ROWS)
        )
        # A cover sheet may hold a year or a version, but not row after row of numbers.
        if numeric_rows >= 2 or len(names) == 1:
            return sheet
        if of_words is None and sheet.height > (0 if file.expected else 2):
            of_words = sheet
    if hidden := [title for title in names if title not in shown]:
        raise PerceptronError(
            f"{file.name} has no rows of numbers on a visible sheet. To read a hidden one, give "
            f"--sheet one of: {listed(hidden, len(hidden))}."
        )
    if of_words is None:
        raise no_rows(file.name)
    return of_words


def _title(name: str, titles: list[str], wanted: str) -> str:
    """The sheet that --sheet gives by its name or its number."""
    by_name = {sheet.casefold(): sheet for sheet in titles}
    by_number = {str(number): sheet for number, sheet in enumerate(titles, 1)}
    found = (by_number | by_name).get(wanted.casefold())
    if found is None:
        raise PerceptronError(
            f"{name} has no sheet '{wanted}'. Give --sheet one of: {listed(titles, len(titles))}."
        )
    return found
