"""Telling a file's format by its content, and handing it to the module that reads that format.

Each such module has `recognises(file)` and `read(file)`. One that can also save edits sets the
table's `layout` to the usual ending of a file's name, and a function from the file and the edited
table to the new bytes.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType

import numpy as np

from perceptron_tui.data.cells import NumberStyle, is_number
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.readers import (
    arff,
    arrays,
    arrow,
    counts,
    delimited,
    json_files,
    libsvm,
    workbook,
)
from perceptron_tui.readers.source import InputFile, Source
from perceptron_tui.readers.typed import with_labels

# The first that recognises a file reads it. Any other file is a text table.
_FORMATS = (arrays, workbook, arrow, json_files, arff, libsvm, counts)
_WITH_LINES = (arff, libsvm, counts, delimited)
_WITH_SHEETS = (arrays, workbook, json_files)

_EXPORT = "Export the table as CSV."
_SAVE_V7 = "Save it again with save -v7."
_NO_PICKLE = "Loading one can run any code. If you trust it, load it in Python and save it as CSV."
# Formats that we know and do not read: how each begins, what it is, and the way out.
_NOT_READ = (
    (rb"\x80[\x02-\x05][\x95c}\](]", "a Python pickle", _NO_PICKLE),
    (rb"MATLAB 7\.3", "a MATLAB 7.3 file", _SAVE_V7),
    # An Octave file of one variable is a plain table below some comments, and so it opens.
    (rb"(#[^\n]*\n)*# name: [^\n]*\n# type: .*\n# name: |Octave-1-[LB]", "Octave data", _SAVE_V7),
    (rb"\x89HDF\r\n", "an HDF5 file", "Save the arrays as npz, or the table as CSV."),
    (rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]", "an R data file", "Save the table with write.csv."),
    (rb"\$FL[23]@", "an SPSS file", _EXPORT),
    (rb"<stata_dta>", "a Stata file", _EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb".{257}ustar(\0|  \0)", "a tar archive", "Unpack it first."),
    (rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd", "a 7z, RAR or Zstandard file", "Unpack it first."),
    (rb"%PDF-\d|<\?xml ", "a PDF or XML document", _EXPORT),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", "Download the raw file that it shows."),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the data with git lfs pull."),
)


def read_table(
    source: Source,
    options: DataOptions,
    progress: Progress = unwatched,
    usual_decimal: str | None = None,
    expected: Sequence[str] = (),
) -> Table:
    """Read a file's cells.

    For a --test or predict file, `usual_decimal` is the training file's decimal mark, and
    `expected` holds the headings of its feature columns, which are empty if it had no header.
    """
    decimal = None
    if mark := options.decimal or usual_decimal:
        decimal = NumberStyle("," if mark == "comma" else ".", certain=bool(options.decimal))
    progress(0)
    file = InputFile(source, options, progress, decimal, expected)
    progress(0.1)
    table: Table = _format_of(file).read(file)
    table.fingerprint = file.fingerprint
    if table.line_kinds:
        table.format += f", {file.encoding.lower()}"
        table.encoding = file.encoding
    progress(1)
    return table if options.labels is None else _with_labels_from(options.labels, table, options)


def edited_file(
    table: Table, source: Source, options: DataOptions, progress: Progress = unwatched
) -> tuple[str, Iterable[bytes]] | None:
    """The ending for the file's name, and its bytes with the table's changes, made on demand.

    None if the format cannot be written, or the file is not the one that the table came from.
    """
    if table.layout is None or options.labels is not None:
        return None
    try:
        file = InputFile(source, options, progress)
        file = file.holding(file.data)  # The file may change while the user chooses a name.
    except PerceptronError:
        return None
    ending, write = table.layout

    def pieces() -> Iterator[bytes]:
        yield from write(file, table)

    return (ending, pieces()) if file.fingerprint == table.fingerprint else None


def _format_of(file: InputFile) -> ModuleType:
    for signature, what, way_out in _NOT_READ:
        if re.match(signature, file.start, re.DOTALL):
            raise PerceptronError(f"{file.name} is {what}, which cannot be opened. {way_out}")
    found = next((module for module in _FORMATS if module.recognises(file)), delimited)
    if file.options.sheet is not None and found not in _WITH_SHEETS:
        raise PerceptronError(f"{file.name} is not a workbook. Leave out --sheet.")
    return delimited if found in _WITH_LINES and file.options.separator is not None else found


def _with_labels_from(path: str, table: Table, options: DataOptions) -> Table:
    if options.label is not None:
        raise PerceptronError("--label and --labels each give the labels. Give one or the other.")
    if table.features_only and table.label is not None and not table.columns[table.label].is_empty:
        raise PerceptronError(f"{table.name} has labels of its own. Leave out --labels.")
    file = InputFile(Source.file(path), DataOptions(encoding=options.encoding))
    found = _format_of(file)
    labels = _text_labels(file, table.height) if found in _WITH_LINES else found.read(file)
    if labels.width != 1:
        raise _several_columns(file.name)
    table = with_labels(table, labels)
    table.fingerprint += f"+{file.fingerprint}"
    return table


def _text_labels(file: InputFile, rows: int) -> Table:
    """A label to a line, perhaps under a heading, or all on one line."""
    lines = [line.strip() for line in file.lines]
    lines = [line for line in lines if line and not line.startswith("# ")]
    if len(lines) == 1:
        lines = re.split(r"[,;\t]" if re.search(r"[,;\t]", lines[0]) else " +", lines[0])
    try:
        records = [cells or [""] for cells in csv.reader(lines)]
    except csv.Error as error:
        raise PerceptronError(f"{file.name} cannot be read ({error}). Check its quotes.") from error
    if records and records[0][0] == "" and len(records[0]) == 2:
        records = [cells[1:] or cells for cells in records]  # Row names, from pandas or R.
    if any(len(cells) > 1 or re.search(r"\t|;|\d +[-+]?\d", cells[0]) for cells in records):
        raise _several_columns(file.name)
    labels = [cells[0] for cells in records]
    named = len(labels) == rows + 1 and not is_number(labels[0]) and labels[0] not in labels[1:]
    column = column_of(labels.pop(0).strip() if named else "", np.array(labels, object))
    return Table(file.name, [column], np.arange(1, len(labels) + 1))


def _several_columns(name: str) -> PerceptronError:
    return PerceptronError(f"{name} has several columns. --labels takes one label for each row.")
