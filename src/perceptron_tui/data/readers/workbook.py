"""Workbooks: xlsx, xls and ods. A sheet is written out as a table and read like any other."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from perceptron_tui.data import limits
from perceptron_tui.data.errors import PerceptronError, Progress
from perceptron_tui.data.packing import ZIP
from perceptron_tui.data.parsing.cells import cell_text, is_number
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.readers.delimited.reader import read_blocks
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.data.text import listed

_BLOCK_CELLS = 400_000
_XLS = b"\xd0\xcf\x11\xe0"
# The place of a cell with something in it. One that is only formatted takes calamine no memory.
_CELL_PLACE = re.compile(
    rb"""\br=["']([A-Z]{1,3})(\d{1,10})["'][^<>]{0,900}+(?<!/)>(?=[^<]*+<[^/])"""
)


def recognises(file: InputFile) -> bool:
    return file.start.startswith((ZIP, _XLS))


def read(file: InputFile) -> Table:
    name = file.name
    try:
        with file.source.open() as stream:
            if file.start.startswith(ZIP):  # An xls sheet ends at 65,536 rows of 256 cells.
                _check_size(name, stream, file.progress)
            stream.seek(0)
            workbook = CalamineWorkbook.from_filelike(stream)
        if file.options.sheet is None:
            sheet = _first_with_data(name, workbook)
        else:
            sheet = _named_sheet(name, workbook, file.options.sheet)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        UnicodeError,
        ElementTree.ParseError,
    ) as error:
        raise PerceptronError(
            f"{name} is not a workbook that can be read: it is damaged, encrypted or another "
            "kind of archive. Unpack it, or save it again as xlsx or CSV."
        ) from error
    table = read_blocks(name, _blocks(sheet, file.progress), file.decimal)
    table.dialect = None  # The file has no lines of text to save edits into.
    table.format = f"workbook, sheet {sheet.name}"
    if table.header:
        table.format += ", header"
    return table


def _check_size(name: str, file: IO[bytes], progress: Progress) -> None:
    """calamine takes memory for the whole rectangle of cells, so measure that first."""
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise PerceptronError(
                f"{name} unpacks past the limit of {limits.MAX_WORKBOOK_BYTES / 1e9:g} GB for a "
                "workbook. Save it as CSV."
            )
        for member in archive.infolist():
            if member.filename == "content.xml":
                _check_ods(name, archive.open(member))
            if "worksheets/" not in member.filename:
                continue
            rows = columns = 0
            with archive.open(member) as sheet:
                tail = b""
                while block := sheet.read(1 << 20):
                    if places := _CELL_PLACE.findall(tail + block):
                        letters, digits = map(set, zip(*places, strict=True))
                        columns = max(columns, *map(_column_number, letters))
                        rows = max(rows, *map(int, digits))
                    limits.check_shape(name, rows, columns)
                    tail = block[-2000:]
                    progress(0.1 + 0.3 * sheet.tell() / member.file_size)


def _check_ods(name: str, content: IO[bytes]) -> None:
    """A row or a cell is written once, with the number of times that it repeats."""
    rows = columns = filled = widest = 0
    for _, element in ElementTree.iterparse(content):
        space, _, tag = element.tag.rpartition("}")
        if tag in ("table-cell", "covered-table-cell"):
            columns += _repeats(element, space + "}number-columns-repeated")
            if len(element) or any(key.endswith("value-type") for key in element.attrib):
                filled = columns
        elif tag == "table-row":
            rows += _repeats(element, space + "}number-rows-repeated")
            if filled:
                widest = max(widest, filled)
                limits.check_shape(name, rows, widest)
            columns = filled = 0
            element.clear()
        elif tag == "table":
            rows = widest = 0


def _repeats(element: ElementTree.Element, attribute: str) -> int:
    times = element.get(attribute, "")
    return int(times[:20]) if times.isdecimal() else 1


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))


def _first_with_data(name: str, workbook: CalamineWorkbook) -> CalamineSheet:
    names = workbook.sheet_names
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    of_words = None
    for title in shown:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        if sheet.width < 2:
            continue
        numeric_rows = sum(
            any(is_number(str(c)) for c in row) for row in sheet.to_python(nrows=200)
        )
        # A cover sheet may hold a year or a version, but not row after row of numbers.
        if numeric_rows >= (2 if len(names) > 1 else 1):
            return sheet
        if of_words is None and sheet.height > 2:
            of_words = sheet
    if hidden := [title for title in names if title not in shown]:
        raise PerceptronError(
            f"{name} has no rows of numbers on a visible sheet. To read a hidden one, give "
            f"--sheet one of: {listed(hidden, len(hidden))}."
        )
    if of_words is None:
        raise no_rows(name)
    return of_words


def _named_sheet(name: str, workbook: CalamineWorkbook, wanted: str) -> CalamineSheet:
    names = workbook.sheet_names
    by_name = {sheet.casefold(): sheet for sheet in names}
    by_number = {str(number): sheet for number, sheet in enumerate(names, 1)}
    found = (by_number | by_name).get(wanted.casefold())
    if found is None:
        raise PerceptronError(
            f"{name} has no sheet '{wanted}'. Give --sheet one of: {listed(names, len(names))}."
        )
    sheet = workbook.get_sheet_by_name(found, load_merged_cells=False)
    if not sheet.height:
        raise no_rows(f"{name}, sheet {found},")
    return sheet


def _blocks(sheet: CalamineSheet, progress: Progress) -> Iterator[Block]:
    text, first = io.StringIO(), 1
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for line, row in enumerate(sheet.iter_rows(), 1):
        writer.writerow(map(_as_text, row))
        if (line + 1 - first) * len(row) > _BLOCK_CELLS:
            yield Block(first, text.getvalue(), line + 1 - first)
            progress(0.5 + 0.5 * line / (sheet.total_height + 1))
            text.seek(0)
            text.truncate()
            first = line + 1
    yield Block(first, text.getvalue(), text.getvalue().count("\n"))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return cell_text(cell)
    return " ".join(str(cell).replace("\0", "").split())
