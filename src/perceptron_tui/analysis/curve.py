"""The learning curve: rows wrong after each update or, in a long run, after each epoch."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.features import slices
from perceptron_tui.engine.history import History

_MOST_POINTS = 160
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


class LearningCurve:
    def __init__(self, history: History, test: Dataset | None) -> None:
        self._history, self._test, self._rows = history, test, history.problem.order.rows
        self._known: dict[int, tuple[int, int]] = {}

    def is_quick(self, update: int, visit: int) -> bool:
        """Whether the curve up to there takes no more than a few milliseconds."""
        new = sum(at not in self._known for at, _ in self._marks(update, visit))
        cells = self._history.problem.pass_cells * (1 + len(self._test or ()) / max(1, self._rows))
        return new * (cells + 50 * min(update, 10_000)) < 1_500_000

    def up_to(self, update: int, visit: int, progress: Progress = unwatched) -> Curve:
        history, problem, rows = self._history, self._history.problem, self._rows
        marks = self._marks(update, visit)
        new = sorted({at for at, _ in marks}.difference(self._known))
        for part in slices(len(new), problem.pass_cells + 16 * problem.width, 1 << 27):
            trail = np.array([history.weights(at) for at in new[part]])
            counts = problem.wrong_counts(trail).tolist()
            for at, weights, wrong in zip(new[part], trail, counts, strict=True):
                errors = problem.classifier(weights).errors(self._test) if self._test else 0
                self._known[at] = wrong, errors
            progress(part.stop / len(new))
        by_epoch = _is_long(update, visit // rows)
        earlier = history.updates_before_each(np.array([end - rows for _, end in marks])).tolist()
        points = [
            CurvePoint(at, end / rows, *self._known[at], made=at - before if by_epoch else 0)
            for (at, end), before in zip(marks, earlier, strict=True)
        ]
        return Curve(points, by_epoch, rows, len(self._test or ()))

    def _marks(self, update: int, visit: int) -> list[tuple[int, int]]:
        """The updates and visits at which to take the curve."""
        history, epochs = self._history, visit // self._rows
        if _is_long(update, epochs):
            ends = np.array(_spread(epochs)[1:]) * self._rows
            return list(zip(history.updates_before_each(ends).tolist(), ends.tolist(), strict=True))
        return [(at, history.visit_after(at)) for at in _spread(update)]


def _is_long(updates: int, epochs: int) -> bool:
    return updates > _LONG_RUN_UPDATES and epochs >= _LONG_RUN_EPOCHS


def _spread(last: int) -> list[int]:
    """Strides that are powers of two meet the same places again as the run grows."""
    return sorted({*range(0, last, 1 << (last // _MOST_POINTS).bit_length()), min(1, last), last})
