"""The learning curve: how many rows are wrong after each update and after each epoch."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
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

_Mark = tuple[int, int]
"""A point in a run: the updates and the visits made so far."""


class CurvePoint(NamedTuple):
    update: int
    epoch: float
    wrong: int
    test_errors: int
    loss: float | None
    """Adaline's mean squared error on the training rows. Other rules have none."""
    made: int
    """The updates made in the epoch that it ends, if the curve goes by epoch."""


class Curve(NamedTuple):
    updates: list[CurvePoint]
    """Points by update. A long run has none, since a sample of its updates would be only noise."""
    epochs: list[CurvePoint]
    rows: int
    test_rows: int
    of_running_weights: bool = True

    @property
    def points(self) -> list[CurvePoint]:
        """The finest points that there are."""
        return self.updates or self.epochs


class LearningCurve:
    """Counts the wrong rows along a run, and remembers the counts as the run grows."""

    def __init__(self, history: History, test: Dataset | None) -> None:
        self._history, self._test, self._rows = history, test, history.problem.order.rows
        self._keep = history.problem.rule.keep
        self._known: dict[_Mark, tuple[int, int, float | None]] = {}
        # The session's own average and tallies stand at its position, so the curve keeps its own.
        self._tallies = Tallies()
        self._idle: deque[tuple[int, Average]] = deque(maxlen=1)
        """An average and the update that it has reached. A thread takes it out to use it."""

    def is_quick(self, update: int, visit: int) -> bool:
        """Whether the curve up to there takes no more than a few milliseconds."""
        new = len(self._unknown(chain(*self._marks(update, visit))))
        cells = self._history.problem.pass_cells * (1 + len(self._test or ()) / max(1, self._rows))
        if new and self._keep != "last":
            return new <= _QUICK_MODELS and (new + update) * cells < _QUICK_CELLS
        return new * (cells + 50 * min(update, 10_000)) < _QUICK_CELLS

    def _key(self, update: int, visit: int) -> _Mark:
        """An average and a vote change with every visit; the others only with updates."""
        return update, visit if self._keep in ("average", "vote") else 0

    def _unknown(self, marks: Iterable[_Mark]) -> list[_Mark]:
        return sorted({self._key(*mark) for mark in marks}.difference(self._known))

    def _count_running(self, new: list[_Mark], progress: Progress) -> None:
        history, problem = self._history, self._history.problem
        for part in slices(len(new), problem.pass_cells + 16 * problem.width, 1 << 27):
            trail = np.array([history.weights(at) for at, _ in new[part]])
            counts = problem.wrong_counts(trail).tolist()
            for key, weights, wrong in zip(new[part], trail, counts, strict=True):
                self._known[key] = wrong, *self._test_errors_and_loss(problem.classifier(weights))
            progress(part.stop / len(new))

    def _count_kept(self, new: list[_Mark], progress: Progress) -> None:
        data = self._history.problem.dataset
        for done, (key, line) in enumerate(zip(new, self.models(new), strict=True), 1):
            wrong = int(np.count_nonzero(line.scores(data.features).wrong(data.codes)))
            self._known[key] = wrong, *self._test_errors_and_loss(line)
            progress(done / len(new))

    def _test_errors_and_loss(self, model: Classifier) -> tuple[int, float | None]:
        problem, loss = self._history.problem, None
        # A vote's scores are counts of votes, which Adaline does not fit.
        if problem.rule.update_rule.has_squared_loss and not isinstance(model, Voted):
            errors = problem.dataset.labels - model.scores(problem.dataset.features).values
            with np.errstate(over="ignore"):
                loss = float(np.mean(errors**2))
        return model.errors(self._test) if self._test else 0, loss

    def models(self, marks: list[_Mark]) -> Iterator[Classifier]:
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
        history, rows, (by_update, by_epoch) = self._history, self._rows, self._marks(update, visit)
        count = self._count_running if self._keep == "last" else self._count_kept
        count(self._unknown(by_update + by_epoch), progress)

        def point(at: int, end: int, made: int = 0) -> CurvePoint:
            return CurvePoint(at, end / rows, *self._known[self._key(at, end)], made)

        earlier = history.updates_before_each(np.array([end - rows for _, end in by_epoch], int))
        pairs = zip(by_epoch, earlier.tolist(), strict=True)
        epochs = [point(at, end, at - before) for (at, end), before in pairs]
        updates = [point(*mark) for mark in by_update]
        return Curve(updates, epochs, rows, len(self._test or ()), self._keep == "last")

    def _marks(self, update: int, visit: int) -> tuple[list[_Mark], list[_Mark]]:
        """Return where to measure the curve by update, and where to measure it by epoch."""
        history = self._history
        epochs = 0 if history.problem.is_recorded else visit // self._rows
        ends = np.array(_spread(epochs)[1:], int) * self._rows
        by_epoch = list(zip(history.updates_before_each(ends).tolist(), ends.tolist(), strict=True))
        if _is_long(update, epochs):
            return [], by_epoch
        marks = [(at, history.visit_after(at)) for at in _spread(update)]
        return marks if self._keep == "last" else [*marks[:-1], (update, visit)], by_epoch


def _is_long(updates: int, epochs: int) -> bool:
    return updates > _LONG_RUN_UPDATES and epochs >= _LONG_RUN_EPOCHS


def _spread(last: int) -> list[int]:
    """Evenly spaced numbers. The stride is a power of two, so a longer run reuses its points."""
    return sorted({*range(0, last, 1 << (last // _MOST_POINTS).bit_length()), min(1, last), last})
