"""A model's mistakes as CSV, each with its row as the user's file has it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import plain_number
from perceptron_tui.data.unseen.matching import matching_columns
from perceptron_tui.data.writing import OutputKind, csv_text, inert
from perceptron_tui.debugger.workspace import Workspace
from perceptron_tui.engine.classifiers.base import Classifier

MISTAKES_FILE = OutputKind("a list of mistakes", rb"set,row,predicted,score,updates,")

_Cells = Callable[[Dataset, int], list[str]]


def mistakes_as_csv(workspace: Workspace, model: Classifier, caused: Ints) -> Iterator[str]:
    """`caused` counts the updates of each training row."""
    names, own_cells = _own_columns(workspace)
    yield csv_text([["set", "row", "predicted", "score", "updates", *map(inert, names)]])
    for name, data in ("train", workspace.dataset), ("test", workspace.test):
        if data is None:
            continue
        scores = model.scores(data.features)
        values = scores.tidy()
        for index in np.flatnonzero(scores.predicted != data.codes).tolist():
            predicted = inert(data.classes[scores.predicted[index]])
            updates = caused[index] if name == "train" else 0
            facts = name, data.rows[index], predicted, plain_number(float(values[index])), updates
            yield csv_text([[*facts, *map(inert, own_cells(data, index))]])


def _own_columns(workspace: Workspace) -> tuple[list[str], _Cells]:
    if isinstance(workspace.request.data, RandomPoints):
        return [*workspace.dataset.columns.names, "label"], _drawn_cells
    if workspace.labelled is None or isinstance(table := workspace.labelled.table, SparseTable):
        return ["label", "features"], _sparse_cells
    test_table = workspace.test_table or table
    test_columns = matching_columns(table, test_table)
    label = workspace.labelled.roles.label

    def cells(data: Dataset, index: int) -> list[str]:
        at = int(data.rows[index]) - 1
        if data is workspace.dataset:
            return _cells(table, at, range(table.width))
        found = _cells(test_table, at, test_columns)
        found[label] = found[label] or data.classes[data.codes[index]]
        return found

    return [table.heading(c) or f"column {c + 1}" for c in range(table.width)], cells


def _cells(table: Table, index: int, columns: Sequence[int | None]) -> list[str]:
    return ["" if column is None else table.cell(index, column) for column in columns]


def _drawn_cells(data: Dataset, index: int) -> list[str]:
    values = data.columns.take(np.array([index])).rows()[0].tolist()
    return [*(str(plain_number(value)) for value in values), data.classes[data.codes[index]]]


def _sparse_cells(data: Dataset, index: int) -> list[str]:
    """A column for each of a million features would be of no use, so the zeros are left out."""
    pairs = zip(*data.columns.cells(index), strict=True)
    cells = (f"{data.columns.names[at]}:{plain_number(float(value))}" for at, value in pairs)
    return [data.classes[data.codes[index]], " ".join(cells)]
