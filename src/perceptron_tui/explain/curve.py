"""The learning curve: how many rows are wrong after each update, or each epoch of a long run."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import slices
from perceptron_tui.engine.history import History
from perceptron_tui.engine.keeping import Average
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.voted import Tallies, Voted

_MOST_POINTS = 160
_QUICK_CELLS, _QUICK_MODELS = 1_500_000, 8
_LONG_RUN_UPDATES, _LONG_RUN_EPOCHS = 640, 16


class CurvePoint(NamedTuple):
    update: int
    epoch: float
    wrong: int
    test_errors: int
    made: int
    """The updates made in its epoch, if it ends one."""


class Curve(NamedTuple):
    points: list[CurvePoint]
    by_epoch: bool
    rows: int
    test_rows: int
    of_running_weights: bool = True


class LearningCurve:
    """Counts the wrong rows along a run, and remembers the counts as the run grows."""

    def __init__(self, history: History, test: Dataset | None) -> None:
        self._history, self._test, self._rows = history, test, history.problem.order.rows
        self._keep = history.problem.rule.keep
        self._known: dict[tuple[int, int], tuple[int, int]] = {}
        # The session's own average and tallies stand at its position, so the curve keeps its own.
        self._tallies = Tallies()
        self._idle: deque[tuple[int, Average]] = deque(maxlen=1)
        """An average and the update that it has reached. A thread takes it out to use it."""

    def is_quick(self, update: int, visit: int) -> bool:
        """Whether the curve up to there takes no more than a few milliseconds."""
        new = len(self._unknown(self._marks(update, visit)))
        cells = self._history.problem.pass_cells * (1 + len(self._test or ()) / max(1, self._rows))
        if new and self._keep != "last":
            return new <= _QUICK_MODELS and (new + update) * cells < _QUICK_CELLS
        return new * (cells + 50 * min(update, 10_000)) < _QUICK_CELLS

    def _key(self, update: int, visit: int) -> tuple[int, int]:
        """An average and a vote change with every visit; the others only with updates."""
        return update, visit if self._keep in ("average", "vote") else 0

    def _unknown(self, marks: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return sorted({self._key(*mark) for mark in marks}.difference(self._known))

    def _count_running(self, new: list[tuple[int, int]], progress: Progress) -> None:
        history, problem = self._history, self._history.problem
        for part in slices(len(new), problem.pass_cells + 16 * problem.width, 1 << 27):
            trail = np.array([history.weights(at) for at, _ in new[part]])
            counts = problem.wrong_counts(trail).tolist()
            for key, weights, wrong in zip(new[part], trail, counts, strict=True):
                errors = problem.classifier(weights).errors(self._test) if self._test else 0
                self._known[key] = wrong, errors
            progress(part.stop / len(new))

    def _count_kept(self, new: list[tuple[int, int]], progress: Progress) -> None:
        data = self._history.problem.dataset
        for done, (key, line) in enumerate(zip(new, self._models(new), strict=True), 1):
            wrong = int(np.count_nonzero(line.scores(data.features).wrong(data.codes)))
            self._known[key] = wrong, line.errors(self._test) if self._test else 0
            progress(done / len(new))

    def _models(self, marks: list[tuple[int, int]]) -> Iterator[Classifier]:
        history = self._history
        for update, visit in marks:
            if self._keep == "average":
                yield self._average(update, visit)
            else:
                line = history.kept.classifier(update, visit, history.weights(update))
                yield replace(line, tallies=self._tallies) if isinstance(line, Voted) else line

    def _average(self, update: int, visit: int) -> Classifier:
        history, problem = self._history, self._history.problem
        reached, average = 0, Average(problem)
        with suppress(IndexError):
            if (idle := self._idle.pop())[0] <= update:
                reached, average = idle
        for part in slices(update - reached, 1 if problem.adds_rows else problem.width):
            first, last = reached + part.start, reached + part.stop
            average.shift(history.log(first, last), 1, partial(history.weights, first))
        line = average.classifier(update, visit, history.weights(update))
        self._idle.append((update, average))
        return line

    def up_to(self, update: int, visit: int, progress: Progress = unwatched) -> Curve:
        history, rows, marks = self._history, self._rows, self._marks(update, visit)
        count = self._count_running if self._keep == "last" else self._count_kept
        count(self._unknown(marks), progress)
        by_epoch = _is_long(update, visit // rows)
        earlier = history.updates_before_each(np.array([end - rows for _, end in marks])).tolist()
        points = [
            CurvePoint(
                at,
                end / rows,
                *self._known[self._key(at, end)],
                made=at - before if by_epoch else 0,
            )
            for (at, end), before in zip(marks, earlier, strict=True)
        ]
        return Curve(points, by_epoch, rows, len(self._test or ()), self._keep == "last")

    def _marks(self, update: int, visit: int) -> list[tuple[int, int]]:
        """The updates and visits at which to take the curve."""
        history, epochs = self._history, visit // self._rows
        if _is_long(update, epochs):
            ends = np.array(_spread(epochs)[1:]) * self._rows
            return list(zip(history.updates_before_each(ends).tolist(), ends.tolist(), strict=True))
        marks = [(at, history.visit_after(at)) for at in _spread(update)]
        return marks if self._keep == "last" else [*marks[:-1], (update, visit)]


def _is_long(updates: int, epochs: int) -> bool:
    return updates > _LONG_RUN_UPDATES and epochs >= _LONG_RUN_EPOCHS


def _spread(last: int) -> list[int]:
    """Evenly spaced numbers. The stride is a power of two, so a longer run reuses its points."""
    return sorted({*range(0, last, 1 << (last // _MOST_POINTS).bit_length()), min(1, last), last})
