"""One row, followed through a run."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.features import Floats, Mask
from perceptron_tui.engine.history import History


class RowTracker:
    """An update by row i moves this row's score by a fixed amount, so no weights are needed."""

    def __init__(self, history: History, index: int) -> None:
        self._history, self._index = history, index
        problem = self._problem = history.problem
        self._label = int(problem.dataset.labels[index])
        self._moves = problem.influence(index) * self._label

    def follow(self, first: int, last: int) -> tuple[Floats, Mask]:
        """After each update from `first` to `last`: the row's score, and whether it is wrong."""
        history, problem, units = self._history, self._problem, self._problem.units
        weights, log = history.weights(first), history.log(first, last)
        leads = np.empty(log.size + 1)
        leads[0] = self._label * problem.matrix.scores(np.array([self._index]), weights[None])[0]
        self._moves.take(log.indices, out=leads[1:], mode="clip")
        leads[1:] *= log.steps
        np.cumsum(leads, out=leads)
        doubt = units.doubt(weights, log.size, terms=2 * log.size)
        limit = units.limits[int(self._label > 0)]
        wrong = leads < limit - doubt
        doubtful = np.flatnonzero(wrong != (leads <= limit + doubt))
        if len(doubtful):
            trail = history.trail(first, first + int(doubtful[-1]))
            wrong[doubtful] = [problem.is_wrong(self._index, trail[place]) for place in doubtful]
        return leads * (self._label * float(units.score)), wrong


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
    """The row that caused that update."""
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
        breaks, mends = (
            np.flatnonzero(wrong[1:] > wrong[:-1]),
            np.flatnonzero(wrong[1:] < wrong[:-1]),
        )
        times += len(breaks)
        broken = first + int(breaks[-1]) + 1 if len(breaks) else broken
        mended = first + int(mends[-1]) + 1 if len(mends) else mended
        progress(last / max(1, upto))
    culprit = broken and int(history.problem.dataset.rows[history.index_of(broken)])
    ranges = marks.tolist(), lowest.tolist(), highest.tolist()
    return Story(index, *ranges, bool(wrong[-1]), times, broken, culprit, mended)
