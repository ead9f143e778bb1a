"""The learning curve: how many rows are wrong after each update and after each epoch."""

from collections.abc import Iterator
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
    """Measures the model along a run, and remembers the points as the run grows."""

    def __init__(self, history: History, test: Dataset | None) -> None:
        self._history, self._test, self._rows = history, test, history.problem.order.rows
        self._is_running = history.problem.rule.keep == "last"
        self._known: dict[_Mark, CurvePoint] = {}
        self._tallies = Tallies()  # The session's own tallies of a vote stand at its position.

    def is_quick(self, update: int, visit: int) -> bool:
        """Whether the curve up to there takes no more than a few milliseconds."""
        by_update, by_epoch = self._marks(update, visit)
        new = len({*by_update, *by_epoch} - self._known.keys())
        cells = self._history.problem.pass_cells * (1 + len(self._test or ()) / self._rows)
        if new and not self._is_running:
            return new <= _QUICK_MODELS and (new + update) * cells < _QUICK_CELLS
        return new * (cells + 50 * min(update, 10_000)) < _QUICK_CELLS

    def up_to(self, update: int, visit: int, progress: Progress = unwatched) -> Curve:
        by_update, by_epoch = self._marks(update, visit)
        new = sorted({*by_update, *by_epoch} - self._known.keys())
        for done, (mark, counted) in enumerate(zip(new, self._wrong_counts(new), strict=True), 1):
            self._known[mark] = self._point(*mark, *counted)
            progress(done / len(new))
        updates, epochs = ([self._known[mark] for mark in marks] for marks in (by_update, by_epoch))
        return Curve(updates, epochs, self._rows, len(self._test or ()), self._is_running)

    def models(self, marks: list[_Mark]) -> Iterator[Classifier]:
        """The final, pocket, averaged or voted model at each of some marks, in rising order."""
        history, problem, reached = self._history, self._history.problem, 0
        # The session's own average stands at its position, so this one starts afresh.
        kept = Average(problem) if problem.rule.keep == "average" else history.kept
        for update, visit in marks:
            for part in slices(update - reached, 1 if problem.adds_rows else problem.width):
                first, last = reached + part.start, reached + part.stop
                kept.shift(history.log(first, last), 1, partial(history.weights, first))
            model, reached = kept.classifier(update, visit, history.weights(update)), update
            yield replace(model, tallies=self._tallies) if isinstance(model, Voted) else model

    def _wrong_counts(self, marks: list[_Mark]) -> Iterator[tuple[Classifier, int]]:
        """The model at each mark, and how many training rows it gets wrong."""
        history, problem, data = self._history, self._history.problem, self._history.problem.dataset
        if not self._is_running:
            for model in self.models(marks):
                yield model, int(model.scores(data.features).wrong(data.codes).sum())
            return
        # Many weights share a pass over the rows, which is five times as quick on a large table.
        for part in slices(len(marks), problem.pass_cells + 16 * problem.width, 1 << 27):
            trail = np.array([history.weights(update) for update, _ in marks[part]])
            counts = problem.wrong_counts(trail).tolist()
            yield from zip(map(problem.classifier, trail), counts, strict=True)

    def _point(self, update: int, visit: int, model: Classifier, wrong: int) -> CurvePoint:
        problem, data, loss = self._history.problem, self._history.problem.dataset, None
        # A vote's scores are counts of votes, which Adaline does not fit.
        if problem.update_rule.has_squared_loss and not isinstance(model, Voted):
            with np.errstate(over="ignore"):
                loss = float(np.mean((data.labels - model.scores(data.features).values) ** 2))
        test_errors = model.errors(self._test) if self._test else 0
        made = update - self._history.updates_before(visit - self._rows)
        return CurvePoint(update, visit / self._rows, wrong, test_errors, loss, made)

    def _marks(self, update: int, visit: int) -> tuple[list[_Mark], list[_Mark]]:
        """Where to measure the curve by update, and where to measure it by epoch."""
        history = self._history
        epochs = 0 if history.problem.is_recorded else visit // self._rows
        ends = np.array(_spread(epochs)[1:], int) * self._rows
        by_epoch = list(zip(history.updates_before_each(ends).tolist(), ends.tolist(), strict=True))
        if _is_long(update, epochs):
            return [], by_epoch
        marks = [(at, history.visit_after(at)) for at in _spread(update)]
        return marks if self._is_running else [*marks[:-1], (update, visit)], by_epoch


def _is_long(updates: int, epochs: int) -> bool:
    return updates > 640 and epochs >= 16


def _spread(last: int) -> list[int]:
    """Evenly spaced numbers. The stride is a power of two, so a longer run reuses its points."""
    return sorted({*range(0, last, 1 << (last // _MOST_POINTS).bit_length()), min(1, last), last})
