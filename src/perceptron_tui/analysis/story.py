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
        features, labels = problem.dataset.features, problem.dataset.labels
        self._label = int(labels[index])
        self._limit = problem.limits[int(self._label > 0)]
        self._row = problem.matrix[index].astype(np.float64)
        products = features.values @ (self._row * float(features.scale) * problem.step)
        self._moves = (products + problem.bias_step * problem.bias_input) * labels * self._label

    def follow(self, first: int, last: int) -> tuple[Floats, Mask]:
        """After each update from `first` to `last`: label × score in loop units, and if wrong."""
        history, problem = self._history, self._problem
        weights = history.weights(first)
        signed = np.empty(last - first + 1)
        signed[0] = self._label * (weights[0] * problem.bias_input + weights[1:] @ self._row)
        self._moves.take(history.indices[first:last], out=signed[1:], mode="clip")
        np.cumsum(signed, out=signed)
        doubt = problem.doubt(weights, last - first, terms=2 * (last - first))
        wrong = signed < self._limit - doubt
        doubtful = np.flatnonzero(wrong != (signed <= self._limit + doubt))
        if len(doubtful):
            trail = history.trail(first, first + int(doubtful[-1]))
            wrong[doubtful] = [problem.is_wrong(self._index, trail[place]) for place in doubtful]
        return signed, wrong


@dataclass(frozen=True)
class Story:
    """What happened to a row up to some update."""

    updates: list[int]
    lowest: list[float]
    highest: list[float]
    """Its score's range over the updates up to each of `updates`, from the one before."""
    wrong: bool
    times_broken: int
    """How often it went from right to wrong."""
    last_broken: int | None
    last_mended: int | None


def tell_story(
    history: History, index: int, upto: int, points: int, progress: Progress = unwatched
) -> Story:
    tracker, problem = RowTracker(history, index), history.problem
    marks = np.unique(np.linspace(0, upto, points).round().astype(np.int64))
    lowest, highest = np.full(len(marks), np.inf), np.full(len(marks), -np.inf)
    unit = float(problem.score_unit) * problem.dataset.labels[index]
    times, broken, mended = 0, None, None
    for first, last in list(history.spans(upto)) or [(0, 0)]:
        signed, wrong = tracker.follow(first, last)
        # A score can swing many times between two marks, which a sample of it would hide.
        starts = np.append(0, marks[(marks >= first) & (marks < last)] + 1 - first)
        places, scores = marks.searchsorted(first + starts), signed * unit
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
    return Story(
        marks.tolist(), lowest.tolist(), highest.tolist(), bool(wrong[-1]), times, broken, mended
    )
