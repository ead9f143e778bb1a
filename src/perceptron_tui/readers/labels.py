"""Labels that are kept apart from the rows."""

import csv
import re
from dataclasses import replace

import numpy as np

from perceptron_tui.data.cells import is_number
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import MatrixColumns, Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import counted


def read_text(file: InputFile, rows: int) -> Table:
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
        raise several_columns(file.name)
    labels = [cells[0] for cells in records]
    named = len(labels) == rows + 1 and not is_number(labels[0]) and labels[0] not in labels[1:]
    column = column_of(labels.pop(0).strip() if named else "", np.array(labels, object))
    return Table(file.name, [column], np.arange(1, len(labels) + 1))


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
    column = labels.columns[0]
    if isinstance(table.columns, MatrixColumns) and table.columns.labels.is_empty:
        column = replace(column, name=table.columns.labels.name)  # A matrix keeps a column free.
        return replace(table, columns=replace(table.columns, labels=column))
    column = replace(column, name=(column.name or "label") if table.has_header else "")
    return replace(table, columns=[*table.columns, column], label=table.width)
