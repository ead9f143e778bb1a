"""Labels that are kept apart from the rows."""

import csv
import re
from dataclasses import replace

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.parsing.cells import is_number
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.readers.frames import frame_table, read_by_library
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import counted


def read_text(file: InputFile, rows: int) -> Table:
    """A label to a line, perhaps under a heading, or all on one line."""
    import pandas as pd

    lines = [line.strip() for block in file.blocks() for line in block.text.split("\n")]
    lines = [line for line in lines if line and not line.startswith("# ")]
    if len(lines) == 1:
        lines = re.split(r"[,;\t]" if re.search(r"[,;\t]", lines[0]) else " +", lines[0])
    with read_by_library(file.name, "text"):
        records = [cells or [""] for cells in csv.reader(lines)]
    if records and records[0][0] == "" and len(records[0]) == 2:
        records = [cells[1:] or cells for cells in records]  # Row names, from pandas or R.
    if any(len(cells) > 1 or re.search(r"\t|;|\d +[-+]?\d", cells[0]) for cells in records):
        raise several_columns(file.name)
    labels = [cells[0] for cells in records]
    named = len(labels) == rows + 1 and not is_number(labels[0]) and labels[0] not in labels[1:]
    frame = pd.DataFrame({labels[0]: labels[1:]} if named else labels)
    return frame_table(file, frame, named=named)


def several_columns(name: str) -> PerceptronError:
    return PerceptronError(f"{name} has several columns. --labels takes one label for each row.")


def check_count(name: str, rows: int, labels: Table) -> None:
    if labels.height != rows:
        raise PerceptronError(
            f"{name} has {counted(rows, 'row')}, but {labels.name} has "
            f"{counted(labels.height, 'label')}. Give one label for each row, in the rows' order."
        )


def with_labels(table: Table, labels: Table) -> Table:
    """The table with a column of labels."""
    check_count(table.name, table.height, labels)
    if table.features_only and table.label == 0:  # A sparse matrix keeps that column free.
        table.numbers[:, 0] = labels.numbers[:, 0]
        return replace(table, words=labels.words)
    return replace(
        table,
        header=table.header and [*table.header, labels.heading(0) or "label"],
        numbers=np.hstack([table.numbers, labels.numbers]),
        words=table.words | ({table.width: labels.words[0]} if labels.words else {}),
        label=table.width,
        # The file's own lines have no place for a label, so an edited table is saved as CSV.
        dialect=None,
    )
