"""Which rows the list holds, in what order, and the search that narrows it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Mask
from perceptron_tui.data.fields import MISSING_VALUE
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.experiment.workspace import Workspace
from perceptron_tui.explain import terms
from perceptron_tui.explain.rows import Ranking
from perceptron_tui.model.base import Scores
from perceptron_tui.session.snapshot import Snapshot
from perceptron_tui.text import clipped, listed

_SIGNS: dict[str, Callable[[Any, Any], Mask]]
_SIGNS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


class Cell(NamedTuple):
    """A cell of a confusion matrix."""

    is_test: bool = False
    actual: int = 0
    predicted: int = 0


@dataclass(frozen=True, eq=False)
class Search:
    text: str
    found: Mask
    """By index, the rows that meet the terms that do not depend on the model."""
    about_the_model: Sequence[Callable[[Scores], Mask]]

    def found_in(self, snapshot: Snapshot) -> Mask:
        """By index, the rows that meet every term under the snapshot's kept model."""
        found = self.found
        for meets in self.about_the_model:
            found = found & np.concatenate([meets(each.scores) for each in snapshot.sets])
        return found


def index_named(workspace: Workspace, name: str) -> int | None:
    """The index of a row such as 12 or t12. A number in both sets means the training row."""
    if not (match := re.fullmatch(r"(t?)(\d{1,18})", name.casefold())):
        return None
    if not match[1] and (index := workspace.dataset.find(int(match[2]))) is not None:
        return index
    index = workspace.test.find(int(match[2])) if workspace.test else None
    return None if index is None else len(workspace.dataset) + index


@lru_cache(1)
def ranking_of(
    snapshot: Snapshot, wrong_only: bool, sort: str, cell: Cell | None, search: Search | None
) -> Ranking:
    """The listed indices. The lowest margins come first, or the rows that caused most updates."""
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
            & (each.is_test == cell.is_test)
            for each in sets
        ]
        filters.append(np.concatenate(in_cell))
    among = np.flatnonzero(np.logical_and.reduce(filters)) if filters else None
    return Ranking(len(snapshot.wrong), among, keys)


def search_rows(workspace: Workspace, text: str, progress: Progress = unwatched) -> Search:
    """The rows that meet all of the terms in the text, which has commas between them."""
    training, test = workspace.dataset, workspace.test
    sets = [training, test] if test else [training]
    found, about_the_model = np.ones(sum(map(len, sets)), bool), []
    for term in terms.terms_of(text):
        if test and term.casefold() in ("training", "test"):
            found &= (np.arange(len(found)) >= len(training)) == (term.casefold() == "test")
        elif not (comparison := terms.comparison_in(term)):
            word = terms.unquoted(term).casefold()
            found &= np.concatenate([_holding(data, word, data is test, progress) for data in sets])
        elif (at := _field_named(training, comparison[0])) is not None:
            found &= np.concatenate([_by_field(data, at, *comparison) for data in sets])
        elif comparison[0].casefold() in ("predicted", "score"):
            about_the_model.append(_by_model(training, *comparison))
        else:
            found &= np.concatenate([_by_row_or_class(data, *comparison) for data in sets])
    return Search(text, found, about_the_model)


def indices_named(wanted: str, names: Sequence[str]) -> list[int]:
    """Capital letters matter only where they tell two names apart."""
    if wanted in names:
        return [names.index(wanted)]
    return [at for at, name in enumerate(names) if name.casefold() == wanted.casefold()]


def _field_named(data: Dataset, name: str) -> int | None:
    names = data.columns.names if data.preprocessor.is_plain else [f.name for f in data.fields]
    return next(iter(indices_named(name, names)), None)


def _number(name: str, value: str) -> float:
    if not np.isfinite(number := NumberStyle().number(value)):
        raise PerceptronError(f"{clipped(name)} holds numbers, not '{clipped(value)}'.")
    return number


def _equality(name: str, sign: str) -> Callable[[Any, Any], Mask]:
    if sign not in ("=", "!="):
        raise PerceptronError(f"{clipped(name)} holds text, so compare it with = or !=.")
    return _SIGNS[sign]


def _by_field(data: Dataset, at: int, name: str, sign: str, value: str) -> Mask:
    if value == MISSING_VALUE and sign in ("=", "!="):
        return _SIGNS[sign](terms.missing_in(data, at), True)
    if data.fields[at].kind == "number":
        return _SIGNS[sign](terms.numbers_in(data, at), _number(name, value))
    return _equality(name, sign)(_with_value(data, at, value), True)


def _by_model(data: Dataset, name: str, sign: str, value: str) -> Callable[[Scores], Mask]:
    if name.casefold() == "score":
        if data.is_multiclass:
            raise PerceptronError("Each class has its own score here. Search by predicted=CLASS.")
        number = Fraction(str(_number(name, value)))
        return lambda scores: _SIGNS[sign](scores.sides(number), 0)
    compare = _equality(name, sign)
    if not (codes := indices_named(value, data.classes)):
        classes = listed(map(clipped, data.classes), len(data.classes))
        raise PerceptronError(f"No class is named {clipped(value)}. Give one of: {classes}.")
    return lambda scores: compare(scores.predicted, codes[0])


def _by_row_or_class(data: Dataset, name: str, sign: str, value: str) -> Mask:
    if name.casefold() == "row":
        return _SIGNS[sign](data.rows, _number(name, value))
    if name.casefold() == "class":
        return _equality(name, sign)(np.isin(data.codes, indices_named(value, data.classes)), True)
    names = listed((clipped(each.name) for each in data.fields[:8]), len(data.fields))
    raise PerceptronError(
        f"No feature is named {clipped(name)}. Give class, row, predicted, score or: {names}."
    )


def _holding(data: Dataset, text: str, is_test: bool, progress: Progress) -> Mask:
    """The rows with this class, category, word or row number, or with this text in an id."""
    found = np.array([each.casefold() == text for each in data.classes])[data.codes]
    if (number := text.removeprefix("t") if is_test else text).isdecimal():
        found |= data.rows == float(number)
    for at in range(len(data.fields)) if data.preprocessor.flags else ():
        found |= _with_value(data, at, text)
    for index, row in enumerate(data.rows.tolist() if data.has_ids else ()):
        ids = "\n".join(data.table.cell(row - 1, column) for column in data.roles.ids)
        found[index] |= text in (ids or data.id_of(row)).casefold()
        if index % 10_000 == 0:
            progress(index / len(data))
    return found


def _with_value(data: Dataset, at: int, text: str) -> Mask:
    """The rows with this category or word in the field at this index."""
    field, found = data.fields[at], np.zeros(len(data), bool)
    for value in indices_named(text, field.values):
        if field.kind == "category":
            found |= terms.categories_in(data, at) == value
        else:
            found |= data.columns.column(field.places[value]) != 0
    return found
