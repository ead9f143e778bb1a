"""The learning curve: updates made in each epoch, and rows wrong at its end."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.features import slices
from perceptron_tui.engine.history import History


class CurvePoint(NamedTuple):
    epoch: int
    updates: int
    wrong: int
    test_errors: int | None


class LearningCurve:
    def __init__(self, history: History, test: Dataset | None) -> None:
        self._history, self._test = history, test
        self._known: dict[int, CurvePoint] = {}

    def points(self, visit: int, most: int, progress: Progress = unwatched) -> list[CurvePoint]:
        """At most so many of the epochs finished by this visit. Epoch 0 is the start."""
        history, problem = self._history, self._history.problem
        finished = visit // problem.rows
        # Strides that are powers of two meet the same epochs again as the run grows.
        stride = 1 << (finished // max(1, most - 2)).bit_length()
        epochs = sorted({*range(0, finished, stride), min(1, finished), finished})
        new = [epoch for epoch in epochs if epoch not in self._known]
        for part in slices(len(new), problem.rows * problem.width, 1 << 27):
            ends = [history.updates_before(epoch * problem.rows) for epoch in new[part]]
            trail = np.array([history.weights(end) for end in ends])
            counts = problem.wrong_counts(trail).tolist()
            for epoch, end, weights, wrong in zip(new[part], ends, trail, counts, strict=True):
                made = end - history.updates_before((epoch - 1) * problem.rows)
                errors = None
                if self._test is not None:
                    errors = problem.classifier(weights).errors(self._test)
                self._known[epoch] = CurvePoint(epoch, made, wrong, errors)
            progress(part.stop / len(new))
        return [self._known[epoch] for epoch in epochs]
