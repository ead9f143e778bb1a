"""The training rows behind a row's score: those nearest to it, and those that pushed it most."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, slices
from perceptron_tui.engine.history import History
from perceptron_tui.engine.keeping import Pocket
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices.rivals import Rivals
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.explain.naming import has_text, lists_its_cells
from perceptron_tui.explain.ranking import Ranking
from perceptron_tui.model.dual import Dual

_LISTED = 5
_MOSTLY_ZERO = 0.1


class Subject(NamedTuple):
    """The row that is explained, among the training rows or the held-out ones."""

    dataset: Dataset
    index: int  # type: ignore[assignment]
    rival: int


class Evidence(NamedTuple):
    subject: Subject
    nearest: list[tuple[int, float]]
    """Training rows by their indices, with their distances."""
    pushes: list[tuple[int, float]]
    """Training rows, with what their updates added in favour of the subject's own class."""
    by_cosine: bool
    """Whether the distances are 1 less the cosine, and not Euclid's."""


def gather(
    history: History,
    subject: Subject,
    position: tuple[int, int],
    progress: Progress = unwatched,
) -> Evidence:
    training = history.problem.dataset
    cosines = _cosines(training, subject)
    if cosines is None:
        row = subject.dataset.features.take(np.array([subject.index]))
        distances, others = _distances(training.features, row), np.arange(len(training))
    else:
        distances, others = (1 - cosines).round(12) + 0.0, np.flatnonzero(cosines > 0)
    if subject.dataset is training:
        others = others[others != subject.index]
    nearest = Ranking(len(training), others, distances).window(0, _LISTED)
    pushed = pushes(history, subject, position, progress)
    most = Ranking(len(training), np.flatnonzero(pushed), -np.abs(pushed)).window(0, _LISTED)
    return Evidence(
        subject,
        nearest=[(i, float(distances[i])) for i in nearest],
        pushes=[(i, float(pushed[i])) for i in most],
        by_cosine=cosines is not None,
    )


def _cosines(training: Dataset, subject: Subject) -> Floats | None:
    """For words and the like, where the rows least far away would only be the emptiest."""
    columns, values = training.columns, subject.dataset.columns.row(subject.index)
    if words := _word_columns(training):
        chosen = np.concatenate(words)
        columns, values = columns.select(chosen), values[chosen]
    elif not (lists_its_cells(training) and _marks_what_is_present(columns)):
        return None
    if not values.any():
        return None
    lengths = np.sqrt(columns.squared_lengths) * np.linalg.norm(values)
    return np.asarray(columns.times(values) / np.where(lengths > 0, lengths, 1))


def _word_columns(dataset: Dataset) -> list[Ints]:
    fields = dataset.fields if has_text(dataset) else ()
    return [np.array(each.places, np.int64) for each in fields if each.kind == "words"]


def _marks_what_is_present(columns: Features) -> bool:
    cells = len(columns) * columns.count
    return columns.size < _MOSTLY_ZERO * cells or columns.first_not_binary() is None


def _distances(features: Features, row: Features) -> Floats:
    values = row.row(0)
    if features.is_sparse:
        squares = features.squared_lengths - 2 * features.times(values) + values @ values
        return np.asarray(np.sqrt(np.maximum(squares, 0)))
    parts = slices(len(features), features.count)
    return np.concatenate([np.linalg.norm(features.rows(part) - values, axis=1) for part in parts])


def pushes(
    history: History,
    subject: Subject,
    position: tuple[int, int],
    progress: Progress = unwatched,
) -> Floats:
    """Each training row's part in the subject's lead. With the start's, they add up to it.

    They are those of the kept model, but a vote's are its last voter's. An epoch's sum and a
    product have no such parts.
    """
    problem, (update, visit) = history.problem, position
    training, rule = problem.dataset, problem.rule
    if isinstance(history.kept, Pocket):
        update = history.kept.source(update)
    steps = np.zeros(len(training))
    if not (update and problem.adds_rows):
        return steps
    own, made = int(subject.dataset.codes[subject.index]), 0
    waited = np.zeros(len(training))
    for first, last in history.spans(update):
        log = history.log(first, last)
        moves = log.steps * (1.0 if own or training.many else -1.0)
        if isinstance(problem.matrix, Rivals):
            moves *= problem.matrix.signs(log, np.array([own, subject.rival])) @ [1, -1]
        waits: Ints = log.visits
        if problem.order.restarts:  # Each update ended its epoch, and the rest were never visited.
            waits = made + np.cumsum(log.visits % problem.rows + 1) - 1
            made = int(waits[-1]) + 1
        np.add.at(steps, log.indices, moves)
        np.add.at(waited, log.indices, moves * waits)
        progress(last / update)
    if rule.keep == "average":
        skipped = update * problem.rows - made if problem.order.restarts else 0
        steps -= waited / max(1, visit - skipped)
    one = np.ones(1, np.int64)
    size = float(problem.step_of(Log(one, one, one), 0))
    return steps * size * _likeness(history, subject, update)


def _likeness(history: History, subject: Subject, update: int) -> Floats:
    """How far adding each training row once moves the subject's score."""
    problem, row = history.problem, subject.dataset.features.take(np.array([subject.index]))
    features = problem.dataset.features
    dual = problem.classifier(history.weights(update)) if problem.gram else None
    if isinstance(dual, Dual):
        products = np.zeros(problem.rows)
        products[dual.support] = dual.similarities(row).row(0)
    else:
        products = features.times(row.row(0))
    return products + float(problem.rule.bias_gain(features))
