"""The table of formats. A file is told by its content, and read by the first that knows it."""

from collections.abc import Callable
from itertools import chain, islice
from typing import NamedTuple

from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.parsing.cells import NumberStyle
from perceptron_tui.data.parsing.lines import LineAccount
from perceptron_tui.data.readers import (
    arff,
    arrow,
    foreign,
    json_files,
    labels,
    libsvm,
    matlab,
    messages,
    numpy_files,
    workbook,
)
from perceptron_tui.data.readers.delimited import counts
from perceptron_tui.data.readers.delimited import reader as delimited
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.source import Source, summarize
from perceptron_tui.data.table import Table


class Format(NamedTuple):
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile], Table]
    has_lines: bool = False
    """Whether each line of the file is accounted for."""
    has_parts: bool = False
    """Whether it has sheets or arrays for --sheet to choose from."""


_DELIMITED = Format(lambda _: True, delimited.read, has_lines=True)
FORMATS = (
    Format(numpy_files.recognises_npy, numpy_files.read_npy),
    Format(numpy_files.recognises_npz, numpy_files.read_npz, has_parts=True),
    Format(workbook.recognises, workbook.read, has_parts=True),
    Format(matlab.recognises, matlab.read, has_parts=True),
    Format(arrow.recognises, arrow.read),
    Format(json_files.recognises, json_files.read, has_parts=True),
    Format(arff.recognises, arff.read, has_lines=True),
    Format(libsvm.recognises, libsvm.read, has_lines=True),
    Format(counts.recognises, counts.read, has_lines=True),
    _DELIMITED,
)


def read_table(
    source: Source,
    options: DataOptions,
    progress: Progress = unwatched,
    usual_decimal: str | None = None,
    sole_text: str = "",
) -> Table:
    """`usual_decimal` is the training file's mark, for a file that does not show its own.

    `sole_text` names a column of text that may be all the file has.
    """
    decimal = None
    if mark := options.decimal or usual_decimal:
        decimal = NumberStyle("," if mark == "comma" else ".", certain=bool(options.decimal))
    file = InputFile(source, summarize(source, progress), options, decimal, progress)
    found = _format_of(file)
    if found is _DELIMITED and messages.recognises(file, sole_text):
        return messages.read(file, sole_text)
    table = found.read(file)
    table.fingerprint = file.summary.fingerprint
    if found.has_lines:
        text = file.text
        again = chain([file.first_block], islice(text.blocks(), 1, None))
        table.account = LineAccount.of(text.lines_read, table.lines, table.other_lines, again)
        table.format += f", {text.encoding.lower()}"
        table.encoding = text.encoding
    return table if options.labels is None else _with_labels_from(options.labels, table, options)


def _format_of(file: InputFile) -> Format:
    foreign.refuse_known(file)
    found = next(each for each in FORMATS if each.recognises(file))
    if file.options.sheet is not None and not found.has_parts:
        raise PerceptronError(f"{file.name} is not a workbook. Leave out --sheet.")
    return _DELIMITED if found.has_lines and file.options.separator is not None else found


def _with_labels_from(path: str, table: Table, options: DataOptions) -> Table:
    if options.label is not None:
        raise PerceptronError("--label and --labels each give the labels. Give one or the other.")
    if table.features_only and table.label is not None and not table.is_empty(table.label):
        raise PerceptronError(f"{table.name} has labels of its own. Leave out --labels.")
    source = Source.file(path)
    own_options = DataOptions(encoding=options.encoding)
    file = InputFile(source, summarize(source), own_options, None, unwatched)
    found = _format_of(file)
    column = labels.read_text(file, table.height) if found.has_lines else found.read(file)
    if column.width != 1:
        raise labels.several_columns(file.name)
    table = labels.with_labels(table, column)
    table.fingerprint += f"+{file.summary.fingerprint}"
    return table
