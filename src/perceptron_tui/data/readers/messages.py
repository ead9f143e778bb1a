"""One column of text under its name: what a model of words is asked to classify."""

import csv
import io

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.table import Table, Words


def recognises(file: InputFile, heading: str) -> bool:
    first = file.first_block.text.partition("\n")[0]
    return bool(heading) and first.strip('" ').casefold() == heading.casefold()


def read(file: InputFile, heading: str) -> Table:
    # No separator splits a message, but one in quotes may span lines.
    text = io.StringIO("".join(block.text for block in file.blocks()))
    reader = csv.reader(text, delimiter="\0", strict=True)
    try:
        rows = [(reader.line_num, cells[0]) for cells in reader if cells and cells[0].strip()][1:]
    except csv.Error as error:
        raise PerceptronError(
            f"{file.name}, line {reader.line_num}: {error}. Put a message that begins with a quote "
            "in quotes, and double those inside it."
        ) from error
    if not rows:
        raise PerceptronError(f"{file.name} has no text below its header.")
    lines, texts = zip(*rows, strict=True)
    words = Words(np.arange(len(rows)), list(texts))
    return Table(file.name, [heading], np.full((len(rows), 1), np.nan), {0: words}, np.array(lines))
