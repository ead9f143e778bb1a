"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Sequence
from functools import reduce
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from perceptron_tui.data import limits
from perceptron_tui.data.cells import cell_text, choose_style, is_number
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import Column, Table, no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.header import find_top
from perceptron_tui.readers.source import ZIP, InputFile
from perceptron_tui.readers.typed import read_by_library
from perceptron_tui.text import clipped, listed

_SAMPLE_ROWS = 200
# The address of a cell with something in it. One that is only formatted takes calamine no memory.
_ADDRESS = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,10})["'][^<>]{0,900}+(?<!/)>(?=[^<]*+<[^/])""")
# The end of a formula, and the result that is stored with it.
_RESULT = re.compile(rb"</f>\s*(<v>[^<]*</v>|<v ?/>|</c>)")


def recognises(file: InputFile) -> bool:
    return file.start.startswith((ZIP, b"\xd0\xcf\x11\xe0"))


def read(file: InputFile) -> Table:
    with read_by_library(file.name, "a workbook"):
        sheet = _chosen_sheet(file)
    cells = enumerate(sheet.iter_rows() if sheet.height else (), 1)
    rows = {line: row for line, row in cells if _holds_data(row)}
    name, width = file.name, max(map(len, rows.values()), default=0)
    limits.check_shape(name, len(rows), width - 1)
    sample = {line: list(map(_text, rows[line])) for line in list(rows)[:_SAMPLE_ROWS]}
    top = find_top(name, sample, width, file.expected)
    lines = [line for line in rows if line >= top.first_line]
    top.check_counts(name, len(lines), width)
    texts = (cell for line in lines[:_SAMPLE_ROWS] for cell in rows[line] if isinstance(cell, str))
    style = choose_style(name, texts, "\t", file.decimal)

    def column(heading: str, cells: Sequence[Any]) -> Column:
        if all(type(cell) in (int, float) or cell == "" for cell in cells):
            return Column(heading, np.array([np.nan if c == "" else c for c in cells], np.float64))
        return column_of(heading, np.array(list(map(_text, cells)), object), style)

    columns = list(map(column, top.names, zip(*(rows[line] for line in lines), strict=True)))
    kind = f"workbook, sheet {sheet.name}" + ", header" * any(top.names)
    return Table(name, columns, np.array(lines), kind, notes=top.notes, decimal=style.settled)


def _holds_data(row: Sequence[object]) -> bool:
    """Whether a sheet's row is neither blank nor a comment."""
    filled = (text for cell in row if (text := str(cell).strip()))
    first = next(filled, "")
    return bool(first) and not (first.startswith("# ") and next(filled, None) is None)


def _text(cell: object) -> str:
    return cell_text(cell) if isinstance(cell, float) and np.isfinite(cell) else str(cell)


def _chosen_sheet(file: InputFile) -> CalamineSheet:
    """The sheet that --sheet gives by its name or number, or else the first visible one of data."""
    archive = zipfile.ZipFile(io.BytesIO(file.data)) if file.start.startswith(ZIP) else None
    if archive and sum(each.file_size for each in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
        raise PerceptronError(
            f"{file.name} is over the limit of {limits.MAX_WORKBOOK_BYTES / 1e9:g} GB "
            "for an unpacked workbook. Save it as CSV."
        )
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
    titles = book.sheet_names

    def sheet_called(title: str) -> CalamineSheet:
        if archive and _is_uncalculated(file.name, archive, titles.index(title)):
            raise PerceptronError(
                f"{file.name}: the formulas on the sheet '{clipped(title)}' were never calculated, "
                "so their cells have no values. Open the file in a spreadsheet program, "
                "recalculate it and save it."
            )
        return book.get_sheet_by_name(title, load_merged_cells=False)

    if (wanted := file.options.sheet) is not None:
        known = {str(n): t for n, t in enumerate(titles, 1)} | {t.casefold(): t for t in titles}
        if wanted.casefold() not in known:
            choices = f"Give --sheet one of: {listed(titles, len(titles))}."
            raise PerceptronError(f"{file.name} has no sheet '{wanted}'. {choices}")
        return sheet_called(known[wanted.casefold()])
    hidden = [s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
    of_words = []
    for sheet in (sheet_called(title) for title in titles if title not in hidden):
        rows = sheet.to_python(nrows=_SAMPLE_ROWS) if sheet.width > 1 else []
        # A cover sheet may hold a year or a version, but not row after row of numbers.
        if len(titles) == 1 or sum(any(is_number(str(c)) for c in row) for row in rows) > 1:
            return sheet
        if len(rows) > (0 if file.expected else 2):
            of_words.append(sheet)
    if hidden:
        raise PerceptronError(
            f"{file.name} has no rows of numbers on a visible sheet. To read a hidden one, give "
            f"--sheet one of: {listed(hidden, len(hidden))}."
        )
    if not of_words:
        raise no_rows(file.name)
    return of_words[0]


def _is_uncalculated(name: str, archive: zipfile.ZipFile, index: int) -> bool:
    """Whether a sheet has formulas and none has a result, which calamine does not show.

    Also checks the size of an xlsx sheet, since calamine takes memory for its whole rectangle.
    """
    if "content.xml" in archive.namelist():
        sheet = archive.read("content.xml").split(b"<table:table ")[index + 1]
        cells = re.findall(rb"<[^<>]*:formula=[^<>]*>", sheet) if b":formula=" in sheet else []
        return bool(cells) and all(c.endswith(b"/>") and b"value=" not in c for c in cells)
    if "xl/workbook.xml" not in archive.namelist():
        return False
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"].lstrip("/") for link in links}
    (key,) = (v for k, v in book.findall("{*}sheets/{*}sheet")[index].items() if k.endswith("}id"))
    sheet = archive.read("xl/" + targets[key].removeprefix("xl/"))
    last_rows = {found[1]: found[2] for found in _ADDRESS.finditer(sheet)}  # For each column.
    columns = (reduce(lambda total, code: 26 * total + code - 64, key, 0) for key in last_rows)
    limits.check_shape(name, max(map(int, last_rows.values()), default=0), max(columns, default=0))
    # A library that cannot calculate stores no result. Or it stores a stand-in, and asks for the
    # formulas to be calculated on opening.
    results, no_result = set(_RESULT.findall(sheet)), {b"</c>"}
    if any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr")):
        no_result |= {b"<v/>", b"<v />", b"<v></v>", b"<v>0</v>"}
    return bool(results) and results <= no_result
