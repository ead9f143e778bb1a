"""Which rows the list holds, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Mask
from perceptron_tui.data.fields import MISSING_VALUE
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.explain.terms import (
    categories_in,
    comparison_in,
    missing_in,
    numbers_in,
    terms_of,
    unquoted,
)
from perceptron_tui.model.base import Scores
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import clipped, listed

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


class LiveTerm(NamedTuple):
    """A comparison of the score or the predicted class, which change as the model does."""

    name: str
    sign: str
    value: Fraction | int
    """A score, or the code of a class."""

    def met_by(self, scores: Scores) -> Mask:
        compare = _SIGNS[self.sign]
        if self.name == "predicted":
            return np.asarray(compare(scores.predicted, int(self.value)))
        return np.asarray(compare(scores.sides(Fraction(self.value)), 0))


@dataclass(frozen=True, eq=False)
class Search:
    text: str
    found: Mask
    """By place, the rows that meet the terms that do not depend on the model."""
    live: tuple[LiveTerm, ...] = ()

    def found_in(self, snapshot: Snapshot) -> Mask:
        """By place, the rows that meet every term under the snapshot's kept model."""
        found = self.found
        for term in self.live:
            found = found & np.concatenate([term.met_by(each.scores) for each in snapshot.sets])
        return found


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
        filters.append(search.found_in(snapshot))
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
    training, terms, live = workspace.dataset, [], []
    for term in terms_of(text):
        comparison = comparison_in(term)
        if comparison and (live_term := _live_term(training, *comparison)):
            live.append(live_term)
        else:
            terms.append(term)
    found = []
    for data in [training, *([workspace.test] if workspace.test else [])]:
        meets = np.ones(len(data), bool)
        for term in terms:
            if term.casefold() in _SETS and workspace.test:
                meets &= _SETS[term.casefold()] == (data is workspace.test)
            elif comparison := comparison_in(term):
                meets &= _meeting(training, data, *comparison)
            else:
                meets &= _holding(workspace, data, unquoted(term).casefold(), progress)
        found.append(meets)
    return Search(text, np.concatenate(found), tuple(live))


def _places_of(wanted: str, names: Sequence[str]) -> list[int]:
    """Capital letters matter only where they tell two names apart."""
    if wanted in names:
        return [names.index(wanted)]
    return [at for at, name in enumerate(names) if name.casefold() == wanted.casefold()]


def _field_named(training: Dataset, name: str) -> int | None:
    is_plain = training.preprocessor.is_plain
    names = training.columns.names if is_plain else [field.name for field in training.fields]
    return next(iter(_places_of(name, names)), None)


def _number(name: str, value: str) -> float:
    if np.isnan(number := NumberStyle().number(value)):
        raise PerceptronError(f"{clipped(name)} holds numbers, not '{clipped(value)}'.")
    return number


def _check_equality(name: str, sign: str) -> None:
    if sign not in ("=", "!="):
        raise PerceptronError(f"{clipped(name)} holds text, so compare it with = or !=.")


def _live_term(training: Dataset, name: str, sign: str, value: str) -> LiveTerm | None:
    """None unless the comparison is about the model. A column of the same name comes first."""
    if name.casefold() not in ("predicted", "score") or _field_named(training, name) is not None:
        return None
    if name.casefold() == "score":
        if training.is_multiclass:
            raise PerceptronError("Each class has its own score here. Search by predicted=CLASS.")
        if np.isinf(number := _number(name, value)):
            raise PerceptronError("Compare the score with a finite number.")
        return LiveTerm("score", sign, Fraction(str(number)))
    _check_equality(name, sign)
    if not (codes := _places_of(value, training.classes)):
        classes = listed(map(clipped, training.classes), len(training.classes))
        raise PerceptronError(f"No class is named {clipped(value)}. Give one of: {classes}.")
    return LiveTerm("predicted", sign, codes[0])


def _meeting(training: Dataset, data: Dataset, name: str, sign: str, value: str) -> Mask:
    at = _field_named(training, name)
    if at is None and name.casefold() not in ("class", "row"):
        names = listed((clipped(each.name) for each in training.fields[:8]), len(training.fields))
        raise PerceptronError(
            f"No feature is named {clipped(name)}. Give class, row, predicted, score or: {names}."
        )
    if at is not None and value == MISSING_VALUE and sign in ("=", "!="):
        return np.asarray(_SIGNS[sign](missing_in(data, at), True))
    if name.casefold() == "row" if at is None else training.fields[at].kind == "number":
        numbers = data.rows if at is None else numbers_in(data, at)
        return np.asarray(_SIGNS[sign](numbers, _number(name, value)))
    _check_equality(name, sign)
    same = _of_class(data, value.casefold()) if at is None else _with_value(data, at, value)
    return same if sign == "=" else ~same


def _holding(workspace: Workspace, data: Dataset, text: str, progress: Progress) -> Mask:
    """The rows with this class, category, word or number of their own, or with it in an id."""
    training, found = workspace.dataset, _of_class(data, text)
    if (number := text.removeprefix("t") if data is workspace.test else text).isdecimal():
        found |= data.rows == float(number)
    if training.preprocessor.flags:
        for at in range(len(training.fields)):
            found |= _with_value(data, at, text)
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


def _with_value(data: Dataset, at: int, text: str) -> Mask:
    """The rows with this category or word in the field at this place."""
    field, found = data.fields[at], np.zeros(len(data), bool)
    for place in _places_of(text, field.values):
        if field.kind == "category":
            found |= categories_in(data, at) == place
        else:
            found |= data.columns.column(field.places[place]) != 0
    return found
