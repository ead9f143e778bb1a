"""The table of formats. A file is told by its content, and read by the first that knows it."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.cells import NumberStyle, is_number
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.readers import (
    arff,
    array_files,
    arrow,
    counts,
    delimited,
    json_files,
    json_saving,
    libsvm,
    workbook,
)
from perceptron_tui.readers.source import InputFile, Source
from perceptron_tui.readers.typed import with_labels


class Format(NamedTuple):
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile], Table]
    write: Callable[[InputFile, Table], Iterable[bytes]] | None = None
    """The file's bytes with the table's changes applied."""
    ending: Callable[[InputFile, Table], str] = lambda _file, _table: ".txt"
    """How the name of a file that it writes should end."""
    has_lines: bool = False
    """Whether each line of the file is accounted for."""
    has_parts: bool = False
    """Whether it has sheets or arrays for --sheet to choose from."""


_DELIMITED = Format(
    lambda _: True, delimited.read, delimited.write, delimited.ending, has_lines=True
)
FORMATS = (
    Format(array_files.recognises_npy, array_files.read_npy),
    Format(array_files.recognises_npz, array_files.read_npz, has_parts=True),
    Format(workbook.recognises, workbook.read, has_parts=True),
    Format(array_files.recognises_mat, array_files.read_mat, has_parts=True),
    Format(arrow.recognises, arrow.read, arrow.write, arrow.ending),
    Format(
        json_files.recognises,
        json_files.read,
        json_saving.write,
        json_saving.ending,
        has_parts=True,
    ),
    Format(arff.recognises, arff.read, arff.write, lambda *_: ".arff", has_lines=True),
    Format(libsvm.recognises, libsvm.read, libsvm.write, has_lines=True),
    Format(counts.recognises, counts.read, counts.write, has_lines=True),
    _DELIMITED,
)

_EXPORT = "Export the table as CSV."
_UNPACK = "Unpack it first."
# Formats that we know and do not read: how each begins, what it is, and the way out.
_NOT_READ = (
    (
        rb"\x80[\x02-\x05][\x95c}\](]",
        "a Python pickle",
        "Loading one can run any code. If you trust it, load it in Python and save it as CSV.",
    ),
    (rb"MATLAB 7\.3", "a MATLAB 7.3 file", "Save it again with save -v7."),
    (
        # With one variable, the headings are comments above a plain table.
        rb"(#[^\n]*\n)*# name: [^\n]*\n# type: .*\n# name: |Octave-1-[LB]",
        "in Octave's own format",
        "Save it again with save -v7, or one matrix with csvwrite.",
    ),
    (rb"\x89HDF\r\n", "an HDF5 file", "Save the arrays as npz, or the table as CSV."),
    (rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]", "an R data file", "Save the table with write.csv."),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"\$FL[23]@", "an SPSS file", _EXPORT),
    (rb"<stata_dta>", "a Stata file", _EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", _EXPORT),
    (rb"Obj\x01", "an Avro file", _EXPORT),
    (rb"FEA1.{0,64}\0", "a Feather file of version 1", "Save it again as Feather or Parquet."),
    (rb"\0\0\x08[\x01\x03]\0", "an IDX file", "Save the arrays as npz."),
    (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard", _UNPACK),
    (rb".{257}ustar(\0|  \0)", "a tar archive", _UNPACK),
    (rb"%PDF-\d", "a PDF document", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff", "a picture", "Choose a table of features and labels."),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", "Download the raw file that it shows."),
    (rb"<\?xml ", "an XML file", _EXPORT),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the data with git lfs pull."),
)


def read_table(
    source: Source,
    options: DataOptions,
    progress: Progress = unwatched,
    usual_decimal: str | None = None,
    expected: Sequence[str] = (),
) -> Table:
    """For a --test or predict file, `usual_decimal` is the training file's decimal mark, and
    `expected` holds the headings of its feature columns, which are empty if it had no header.
    """
    decimal = None
    if mark := options.decimal or usual_decimal:
        decimal = NumberStyle("," if mark == "comma" else ".", certain=bool(options.decimal))
    progress(0)
    file = InputFile(source, options, progress, decimal, expected)
    found, fingerprint = _format_of(file), file.fingerprint
    progress(0.1)
    table = found.read(file)
    table.fingerprint = fingerprint
    if found.has_lines:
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
    options = replace(options, encoding=table.encoding or options.encoding)
    file = InputFile(source, options, progress)
    try:
        if file.fingerprint != table.fingerprint:
            return None
    except PerceptronError:
        return None
    found = _format_of(file)
    if (write := found.write) is None:
        return None

    def pieces() -> Iterator[bytes]:
        # The file may change while the user chooses a name. Check the very bytes that are patched.
        held = file.holding(file.data)
        if held.fingerprint != table.fingerprint:
            raise PerceptronError(f"{source.name} has just changed on disk. Save again.")
        yield from write(held, table)

    return found.ending(file, table), pieces()


def _format_of(file: InputFile) -> Format:
    for signature, what, way_out in _NOT_READ:
        if re.match(signature, file.start, re.DOTALL):
            raise PerceptronError(f"{file.name} is {what}, which cannot be opened. {way_out}")
    found = next(each for each in FORMATS if each.recognises(file))
    if file.options.sheet is not None and not found.has_parts:
        raise PerceptronError(f"{file.name} is not a workbook. Leave out --sheet.")
    return _DELIMITED if found.has_lines and file.options.separator is not None else found


def _with_labels_from(path: str, table: Table, options: DataOptions) -> Table:
    if options.label is not None:
        raise PerceptronError("--label and --labels each give the labels. Give one or the other.")
    if table.features_only and table.label is not None and not table.columns[table.label].is_empty:
        raise PerceptronError(f"{table.name} has labels of its own. Leave out --labels.")
    file = InputFile(Source.file(path), DataOptions(encoding=options.encoding))
    found = _format_of(file)
    labels = _text_labels(file, table.height) if found.has_lines else found.read(file)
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
