"""A row's details: its score through the run, and the training rows behind that score."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, Mask, slices
from perceptron_tui.engine.history import History
from perceptron_tui.engine.keeping import Pocket
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices import Multiclass
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.explain.rows import Ranking, has_text, lists_its_cells
from perceptron_tui.model.base import rounding_bound

_LISTED = 5
_MOSTLY_ZERO = 0.1


class RowTracker:
    """Follows one row's score through a run, for its details and for breakpoints.

    Under most rules an update moves the score by its step times a number that depends only on
    the two rows, so the weights need not be replayed.
    """

    def __init__(self, history: History, index: int) -> None:
        self._history, self._index = history, index
        problem = self._problem = history.problem
        self._code, self._inputs = int(problem.dataset.codes[index]), problem.inputs(index)
        self._influence = problem.influence(index) if problem.adds_rows else None

    def follow(self, first: int, last: int) -> tuple[Floats, Mask]:
        """After each update from `first` to `last`: the row's score, and whether it is wrong.

        Among many classes, the score is its margin.
        """
        history, problem, units = self._history, self._problem, self._problem.units
        weights, log = history.weights(first), history.log(first, last)
        scores = self._scores(weights, log)
        if problem.dataset.is_multiclass:
            scores, others = problem.margins(scores, np.full(len(scores), self._code))
            loses_a_tie = (others < self._code) == (problem.rule.tie == "positive")
            margins = scores + units.nudge * loses_a_tie
        else:
            scores = scores[:, 0]
            margins = scores if self._code else -scores
        reach = 0 if self._influence is None else 2 * log.size
        error = units.error_bound(weights, log.size, reach)
        error += rounding_bound(log.size, np.abs(margins).max())
        limit = units.limits[int(self._code > 0)]
        wrong = margins < limit - error
        reached = first  # Where rounding could decide, the row is judged exactly.
        for index in np.flatnonzero(wrong != (margins <= limit + error)).tolist():
            weights = problem.advance(weights, history.log(reached, first + index))
            reached = first + index
            wrong[index] = problem.is_wrong(self._index, weights)
        return scores * float(units.score), wrong

    def _scores(self, weights: Floats, log: Log) -> Floats:
        """A column for each vector."""
        problem, vectors = self._problem, self._problem.units.vectors
        if self._influence is None:  # Only the weights that this row uses are replayed.
            inputs = self._inputs[self._inputs != 0]
            trail = problem.replay(weights, log, np.flatnonzero(np.tile(self._inputs, vectors)))
            return np.asarray(trail.reshape(log.size + 1, vectors, len(inputs)) @ inputs)
        scores = np.empty((log.size + 1, vectors))
        scores[0] = weights.reshape(vectors, -1) @ self._inputs
        scores[1:] = (self._influence.take(log.indices, mode="clip") * log.steps)[:, None]
        if isinstance(problem.matrix, Multiclass):
            scores[1:] *= problem.matrix.signs(log, np.arange(vectors))
        return np.cumsum(scores, axis=0, out=scores)


class ScoreHistory(NamedTuple):
    """How a row's score changed, and when the row went wrong, up to some update."""

    index: int  # type: ignore[assignment]
    updates: list[int]
    lowest: list[float]
    highest: list[float]
    """The range of its score between each of `updates` and the one before."""
    wrong: bool
    times_broken: int
    """How often it went from right to wrong."""
    last_broken: int | None
    broken_by: int | None
    """The row that caused that update, unless it was an epoch's sum."""
    last_mended: int | None


def score_history(
    history: History, index: int, upto: int, points: int, progress: Progress = unwatched
) -> ScoreHistory:
    """Follow a training row up to update `upto`, with about `points` points for a chart."""
    tracker = RowTracker(history, index)
    marks = np.unique(np.linspace(0, upto, points).round().astype(np.int64))
    lowest, highest = np.full(len(marks), np.inf), np.full(len(marks), -np.inf)
    times, broken, mended = 0, None, None
    for first, last in list(history.spans(upto)) or [(0, 0)]:
        scores, wrong = tracker.follow(first, last)
        # A score can swing many times between two marks, which a sample of it would hide.
        starts = np.append(0, marks[(marks >= first) & (marks < last)] + 1 - first)
        indices = marks.searchsorted(first + starts)
        np.minimum.at(lowest, indices, np.minimum.reduceat(scores, starts))
        np.maximum.at(highest, indices, np.maximum.reduceat(scores, starts))
        breaks = np.flatnonzero(wrong[1:] > wrong[:-1])
        mends = np.flatnonzero(wrong[1:] < wrong[:-1])
        times += len(breaks)
        broken = first + int(breaks[-1]) + 1 if len(breaks) else broken
        mended = first + int(mends[-1]) + 1 if len(mends) else mended
        progress(last / max(1, upto))
    cause = history.index_of(broken) if broken else -1
    by_row = int(history.problem.dataset.rows[cause]) if cause >= 0 else None
    ranges = marks.tolist(), lowest.tolist(), highest.tolist()
    return ScoreHistory(index, *ranges, bool(wrong[-1]), times, broken, by_row, mended)


class Subject(NamedTuple):
    """The row that is explained, among the training rows or the test rows."""

    dataset: Dataset
    index: int  # type: ignore[assignment]
    other: int
    """The code of its best other class."""


class RelatedRows(NamedTuple):
    """The training rows that are nearest to a row, and those that moved its score most."""

    subject: Subject
    nearest: list[tuple[int, float]]
    """Training rows by their indices, with their distances."""
    most_influential: list[tuple[int, float]]
    """Training rows, with what their updates added in favour of the subject's own class."""
    by_cosine: bool
    """Whether the distances are cosine distances rather than Euclidean ones."""


def related_rows(
    history: History, subject: Subject, position: tuple[int, int], progress: Progress = unwatched
) -> RelatedRows:
    training = history.problem.dataset
    cosines = _cosines(training, subject)
    if cosines is None:
        row = subject.dataset.features.row(subject.index)
        distances, others = _distances(training.features, row), np.arange(len(training))
    else:
        distances, others = (1 - cosines).round(12) + 0.0, np.flatnonzero(cosines > 0)
    if subject.dataset is training:
        others = others[others != subject.index]
    nearest = Ranking(len(training), others, distances).window(0, _LISTED)
    added = influences(history, subject, position, progress)
    most = Ranking(len(training), np.flatnonzero(added), -np.abs(added)).window(0, _LISTED)
    near, moved = [(i, float(distances[i])) for i in nearest], [(i, float(added[i])) for i in most]
    return RelatedRows(subject, near, moved, by_cosine=cosines is not None)


def _cosines(training: Dataset, subject: Subject) -> Floats | None:
    """Each training row's cosine with the subject, if the features are words or the like.

    By Euclidean distance, the nearest of such rows would only be the emptiest.
    """
    columns, values = training.columns, subject.dataset.columns.row(subject.index)
    fields = training.fields if has_text(training) else ()
    words = np.array([at for field in fields if field.kind == "words" for at in field.places], int)
    if len(words):
        columns, values = columns.select(words), values[words]
    elif not lists_its_cells(training) or (
        columns.size >= _MOSTLY_ZERO * len(columns) * columns.count and columns.first_not_binary()
    ):
        return None
    lengths = np.sqrt(columns.squared_lengths) * np.linalg.norm(values)
    return columns.times(values) / np.where(lengths > 0, lengths, 1) if values.any() else None


def _distances(features: Features, row: Floats) -> Floats:
    if features.is_sparse:
        squares = features.squared_lengths - 2 * features.times(row) + row @ row
        return np.asarray(np.sqrt(np.maximum(squares, 0)))
    parts = slices(len(features), features.count)
    return np.concatenate([np.linalg.norm(features.rows(part) - row, axis=1) for part in parts])


def influences(
    history: History, subject: Subject, position: tuple[int, int], progress: Progress = unwatched
) -> Floats:
    """How much each training row's updates have added to the subject's margin.

    Together with the margin under the starting weights, they add up to the margin under the
    final, pocket or averaged model. For a voted model they are its last voter's. They are all 0
    under a rule that multiplies or that sums an epoch.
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
        moves = log.steps * (1.0 if own or training.is_multiclass else -1.0)
        if isinstance(problem.matrix, Multiclass):
            moves *= problem.matrix.signs(log, np.array([own, subject.other])) @ [1, -1]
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
    row, one = subject.dataset.features.take(np.array([subject.index])), np.ones(1, int)
    if problem.gram:
        products = problem.gram.kernel.values(row, training.features, None)[0]
    else:
        products = training.features.times(row.row(0))
    # Adding a training row once moves the subject's score by their product, and by the bias.
    step_unit = float(problem.step_of(Log(one, one, one), 0))
    return np.asarray(steps * step_unit * (products + float(rule.bias_gain(training.features))))
