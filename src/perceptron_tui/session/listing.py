"""Which rows the list holds, and in what order."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Mask
from perceptron_tui.data.fields import Field
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import clipped, listed

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|=|<|>)\s*(.+)")
_SIGNS = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_SETS = {"training": False, "test": True}


class Cell(NamedTuple):
    """Of a confusion matrix."""

    held_out: bool = False
    actual: int = 0
    predicted: int = 0


@dataclass(frozen=True, eq=False)
class Search:
    text: str
    found: Mask
    """By place."""


@lru_cache(1)
def ranking_of(
    snapshot: Snapshot, wrong_only: bool, sort: str, cell: Cell | None, search: Search | None
) -> Ranking:
    """It ranks places. By score, the most wrong come first; by updates, the busiest."""
    sets, keys = snapshot.sets, None
    if sort == "score":
        keys = np.concatenate([each.margins for each in sets])
    elif sort == "updates":
        keys = np.pad(-snapshot.caused, (0, len(snapshot.test or ())))
    filters = [snapshot.wrong] if wrong_only else []
    if search:
        filters.append(search.found)
    if cell:
        in_cell = [
            (each.dataset.codes == cell.actual)
            & (each.scores.predicted == cell.predicted)
            & (each.held_out == cell.held_out)
            for each in sets
        ]
        filters.append(np.concatenate(in_cell))
    among = np.flatnonzero(np.logical_and.reduce(filters)) if filters else None
    return Ranking(len(snapshot.wrong), among, keys)


def search_rows(workspace: Workspace, text: str, progress: Progress = unwatched) -> Search:
    """The rows that meet every one of some terms, which commas part."""
    terms = [term.strip().casefold() for term in text.split(",") if term.strip()]
    found = []
    for data in [workspace.dataset, *([workspace.test] if workspace.test else [])]:
        meets = np.ones(len(data), bool)
        for term in terms:
            if term in _SETS and workspace.test:
                meets &= _SETS[term] == (data is workspace.test)
            elif condition := _CONDITION.fullmatch(term):
                meets &= _meeting(workspace.dataset, data, *condition.groups())
            else:
                meets &= _holding(workspace, data, term, progress)
        found.append(meets)
    return Search(text, np.concatenate(found))


def _meeting(training: Dataset, data: Dataset, name: str, sign: str, value: str) -> Mask:
    field = next((each for each in training.fields if each.name.casefold() == name), None)
    if field is None and name not in ("class", "row"):
        names = listed((clipped(each.name) for each in training.fields[:8]), len(training.fields))
        raise PerceptronError(f"No feature is named {clipped(name)}. Give class, row or: {names}.")
    if field.kind == "number" if field else name == "row":
        if np.isnan(number := NumberStyle().number(value)):
            raise PerceptronError(f"{clipped(name)} holds numbers, not '{clipped(value)}'.")
        numbers = data.columns.column(field.places[0]) if field else data.rows
        return np.asarray(_SIGNS[sign](numbers, number))
    if sign not in ("=", "!="):
        raise PerceptronError(f"{clipped(name)} holds text, so compare it with = or !=.")
    same = _with_value(field, data, value) if field else _of_class(data, value)
    return same if sign == "=" else ~same


def _holding(workspace: Workspace, data: Dataset, text: str, progress: Progress) -> Mask:
    """The rows with this class, category, word or number of their own, or with it in an id."""
    training, found = workspace.dataset, _of_class(data, text)
    if (number := text.removeprefix("t") if data is workspace.test else text).isdecimal():
        found |= data.rows == float(number)
    if training.preprocessor.flags:
        for field in training.fields:
            found |= _with_value(field, data, text)
    if data.has_ids:
        for index, row in enumerate(data.rows.tolist()):
            found[index] |= text in _ids(data, row).casefold()
            if index % 10_000 == 0:
                progress(index / len(data))
    return found


def _ids(data: Dataset, row: int) -> str:
    """A row's cells in every column that was left out as an id."""
    return "\n".join(data.table.cell(row - 1, c) for c in data.roles.ids) or data.id_of(row)


def _of_class(data: Dataset, name: str) -> Mask:
    return np.array([each.casefold() == name for each in data.classes])[data.codes]


def _with_value(field: Field, data: Dataset, text: str) -> Mask:
    found = np.zeros(len(data), bool)
    unmarked = len(field.values) - len(field.places)  # Of two values, the first has no column.
    for at, value in enumerate(field.values):
        if value.casefold() == text:
            marked = data.columns.column(field.places[max(0, at - unmarked)]) != 0
            found |= marked if at >= unmarked else ~marked
    return found
