"""One row, followed through a run."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.data.features import Floats, Mask
from perceptron_tui.engine.history import History
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices.rivals import Rivals
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.model.base import rounding_bound


class RowTracker:
    """Where an update by row i moves this row's score by a fixed amount, no weights are needed."""

    def __init__(self, history: History, index: int) -> None:
        self._history, self._index = history, index
        problem = self._problem = history.problem
        self._code, self._inputs = int(problem.dataset.codes[index]), problem.inputs(index)
        self._influence = problem.influence(index) if problem.adds_rows else None

    def follow(self, first: int, last: int) -> tuple[Floats, Mask]:
        """After each update from `first` to `last`: the row's score, and whether it is wrong.

        Among many classes, the score is its lead.
        """
        history, problem, units = self._history, self._problem, self._problem.units
        weights, log = history.weights(first), history.log(first, last)
        scores = self._scores(weights, log)
        if problem.dataset.many:
            scores, rivals = problem.leads(scores, np.full(len(scores), self._code))
            loses_a_tie = (rivals < self._code) == (problem.rule.tie == "positive")
            leads = scores + units.nudge * loses_a_tie
        else:
            scores = scores[:, 0]
            leads = scores if self._code else -scores
        reach = 0 if self._influence is None else 2 * log.size
        doubt = units.doubt(weights, log.size, reach) + rounding_bound(
            log.size, np.abs(leads).max()
        )
        limit = units.limits[int(self._code > 0)]
        wrong = leads < limit - doubt
        reached = first
        for place in np.flatnonzero(wrong != (leads <= limit + doubt)).tolist():
            weights = problem.advance(weights, history.log(reached, first + place))
            reached = first + place
            wrong[place] = problem.is_wrong(self._index, weights)
        return scores * float(units.score), wrong

    def _scores(self, weights: Floats, log: Log) -> Floats:
        """A column for each vector."""
        problem, vectors = self._problem, self._problem.units.vectors
        if self._influence is None:
            places = np.flatnonzero(self._inputs)
            return (problem.replay(weights, log, places) @ self._inputs[places])[:, None]
        scores = np.empty((log.size + 1, vectors))
        scores[0] = weights.reshape(vectors, -1) @ self._inputs
        scores[1:] = (self._influence.take(log.indices, mode="clip") * log.steps)[:, None]
        if isinstance(problem.matrix, Rivals):
            scores[1:] *= problem.matrix.signs(log, np.arange(vectors))
        return np.cumsum(scores, axis=0, out=scores)


@dataclass(frozen=True)
class Story:
    """What happened to a row up to some update."""

    index: int
    updates: list[int]
    lowest: list[float]
    highest: list[float]
    """Its score's range over the updates up to each of `updates`, from the one before."""
    wrong: bool
    times_broken: int
    """How often it went from right to wrong."""
    last_broken: int | None
    broken_by: int | None
    """The row that caused that update, unless it was an epoch's sum."""
    last_mended: int | None


def row_story(
    history: History, index: int, upto: int, points: int, progress: Progress = unwatched
) -> Story:
    tracker = RowTracker(history, index)
    marks = np.unique(np.linspace(0, upto, points).round().astype(np.int64))
    lowest, highest = np.full(len(marks), np.inf), np.full(len(marks), -np.inf)
    times, broken, mended = 0, None, None
    for first, last in list(history.spans(upto)) or [(0, 0)]:
        scores, wrong = tracker.follow(first, last)
        # A score can swing many times between two marks, which a sample of it would hide.
        starts = np.append(0, marks[(marks >= first) & (marks < last)] + 1 - first)
        places = marks.searchsorted(first + starts)
        np.minimum.at(lowest, places, np.minimum.reduceat(scores, starts))
        np.maximum.at(highest, places, np.maximum.reduceat(scores, starts))
        breaks = np.flatnonzero(wrong[1:] > wrong[:-1])
        mends = np.flatnonzero(wrong[1:] < wrong[:-1])
        times += len(breaks)
        broken = first + int(breaks[-1]) + 1 if len(breaks) else broken
        mended = first + int(mends[-1]) + 1 if len(mends) else mended
        progress(last / max(1, upto))
    cause = history.index_of(broken) if broken else -1
    culprit = int(history.problem.dataset.rows[cause]) if cause >= 0 else None
    ranges = marks.tolist(), lowest.tolist(), highest.tolist()
    return Story(index, *ranges, bool(wrong[-1]), times, broken, culprit, mended)
