"""The table of formats. A file is told by its content, and read by the first that knows it."""

from collections.abc import Callable
from itertools import chain, islice
from typing import NamedTuple

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.lines import LineAccount
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.readers import arff, libsvm, workbook
from perceptron_tui.data.readers.delimited import counts
from perceptron_tui.data.readers.delimited import reader as delimited
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.source import Source, summarize
from perceptron_tui.data.table import Table


class Format(NamedTuple):
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile], Table]
    is_text: bool = True


FORMATS = (
    Format(workbook.recognises, workbook.read, is_text=False),
    Format(arff.recognises, arff.read),
    Format(libsvm.recognises, libsvm.read),
    Format(counts.recognises, counts.read),
    Format(lambda _: True, delimited.read),
)


def read_table(
    source: Source,
    options: DataOptions,
    progress: Progress = unwatched,
    usual_decimal: str | None = None,
) -> Table:
    """`usual_decimal` is the training file's mark, for a file that does not show its own."""
    decimal = None
    if mark := options.decimal or usual_decimal:
        decimal = NumberStyle("," if mark == "comma" else ".", certain=bool(options.decimal))
    file = InputFile(source, summarize(source, progress), options, decimal, progress)
    found = next(each for each in FORMATS if each.recognises(file))
    table = found.read(file)
    table.fingerprint = file.summary.fingerprint
    if found.is_text:
        text = file.text
        again = chain([file.first_block], islice(text.blocks(), 1, None))
        table.account = LineAccount.of(text.lines_read, table.lines, table.other_lines, again)
        table.format += f", {text.encoding.lower()}"
        table.encoding = text.encoding
    return table
