"""A model's mistakes as CSV, each with its row as the user's file has it."""

from collections.abc import Callable, Iterator

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints, Mask, slices
from perceptron_tui.data.matching import match_to
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.rows import lists_its_cells
from perceptron_tui.model.base import Classifier
from perceptron_tui.text import plain_number
from perceptron_tui.writing import OutputKind, csv_text, escape_column, escape_formula

MISTAKES_FILE = OutputKind("a list of mistakes", rb"set,row,predicted,score,updates,")

_Cells = Callable[[Dataset, Ints], list[list[str]]]
"""Gives some rows of the user's file, column by column."""


def mistakes_as_csv(
    workspace: Workspace, model: Classifier, caused: Ints, listed: Mask | None = None
) -> Iterator[str]:
    """Yield the file in pieces. `caused` counts the updates of each training row.

    `listed` chooses other rows than the mistakes. It covers the training rows, then the test rows.
    """
    names, own_cells = _own_columns(workspace)
    yield csv_text([["set", "row", "predicted", "score", "updates", *map(escape_formula, names)]])
    for name, data in ("train", workspace.dataset), ("test", workspace.test):
        if data is None:
            continue
        scores = model.scores(data.features)
        values = scores.tidy()
        first = 0 if name == "train" else len(workspace.dataset)
        chosen = scores.predicted != data.codes if listed is None else listed[first:][: len(data)]
        classes = np.array([*map(escape_formula, data.classes)], object)
        wanted = np.flatnonzero(chosen)
        for part in slices(len(wanted), len(names)):
            indices = wanted[part]
            columns = (
                [name] * len(indices),
                data.rows[indices].tolist(),
                classes[scores.predicted[indices]],
                map(plain_number, values[indices].tolist()),
                caused[indices].tolist() if name == "train" else [0] * len(indices),
                *map(escape_column, own_cells(data, indices)),
            )
            yield csv_text(zip(*columns, strict=True))


def _own_columns(workspace: Workspace) -> tuple[list[str], _Cells]:
    training, test = workspace.dataset, workspace.test
    table, roles = training.table, training.roles
    if lists_its_cells(training):
        return ["label", "features"], _sparse_cells
    in_training = in_test = {column: column for column in range(table.width)}
    if test and workspace.settings.test:
        in_test = {**match_to(training, test.table).others, roles.label: test.roles.label}
        in_test |= zip(roles.features, test.roles.features, strict=True)

    def cells(data: Dataset, indices: Ints) -> list[list[str]]:
        at, found = data.rows[indices] - 1, in_training if data is training else in_test
        blank = [""] * len(indices)
        return [data.table.cells(at, found[c]) if c in found else blank for c in range(table.width)]

    if not workspace.from_a_file:
        return [table.name_of(column) for column in range(table.width)], cells
    return [table.heading(c) or f"column {c + 1}" for c in range(table.width)], cells


def _sparse_cells(data: Dataset, indices: Ints) -> list[list[str]]:
    """A column for each of a million features would be of no use, so the zeros are left out."""

    def pairs(index: int) -> str:
        cells = zip(*data.columns.cells(index), strict=True)
        return " ".join(f"{data.columns.names[at]}:{plain_number(value)}" for at, value in cells)

    return [[data.classes[code] for code in data.codes[indices]], [*map(pairs, indices.tolist())]]
