"""Ways to get a classifier from a run: its last weights, the pocket's, or the average."""

from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Floats, Ints, slices
from perceptron_tui.engine.classifier import Linear, floats_if_exact
from perceptron_tui.engine.generator import Batch
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem


class Last:
    """The weights as they stand."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.most = problem.batch
        """How many updates it can follow in a moment."""

    def follow(self, batch: Batch) -> None:
        """The run has made these updates."""

    def shift(self, log: Log, direction: int) -> None:
        """The position has moved over these updates, forwards (1) or back (-1)."""

    def classifier(self, update: int, visit: int, weights: Floats) -> Linear:
        """What is kept at the position, where the loop has these weights."""
        return self._problem.classifier(weights)

    def title(self, update: int) -> str:
        """What to call it, unless it is just the running weights."""
        return ""


class Pocket(Last):
    """Notes every update that leaves fewer rows wrong than any before it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        # Eight updates that share a pass over large data cost as much as three that do not.
        self.most = 8 * problem.pass_batch
        self._updates, self._weights = [0], [problem.units.start]
        self._fewest = problem.wrong_counts(problem.units.start[None])[0]

    def follow(self, batch: Batch) -> None:
        if not batch.log.size:
            return
        trail = self._problem.replay(batch.before, batch.log)[1:]
        counts = self._problem.wrong_counts(trail)
        for place in np.flatnonzero(counts < self._fewest).tolist():
            if counts[place] < self._fewest:
                self._fewest = counts[place]
                self._weights.append(trail[place].copy())
                self._updates.append(batch.first + place + 1)

    def classifier(self, update: int, visit: int, weights: Floats) -> Linear:
        return self._problem.classifier(self._weights[bisect_right(self._updates, update) - 1])

    def title(self, update: int) -> str:
        return f"Pocket, from update {self._updates[bisect_right(self._updates, update) - 1]}"


class Average(Last):
    """The mean of the weights over every visit, at no cost per visit.

    An update made after t of T visits is missing from t of the T terms. So the mean is the last
    weights minus Σ t × update / T, and only each row's sum of t × step needs keeping.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._waits = np.zeros(problem.rows, np.int64)
        self._pending = 0
        self._missing = np.zeros(problem.width + 1, object if problem.units.exact else float)
        self._skipped = 0
        """Visits that never happened, because an update restarted the epoch."""

    def shift(self, log: Log, direction: int) -> None:
        if not log.size:
            return
        waits, rows = log.visits, self._problem.rows
        if self._problem.order.restarts:
            skips = rows - 1 - log.visits % rows
            before = self._skipped - (int(skips.sum()) if direction < 0 else 0)
            waits = log.visits - (before + np.cumsum(skips) - skips)
            self._skipped += direction * int(skips.sum())
        size = int(log.visits[-1]) * log.size
        if self._pending + size >= 2**62:
            self._fold()
        self._pending += size
        np.add.at(self._waits, log.indices, waits * (log.steps * direction))

    def classifier(self, update: int, visit: int, weights: Floats) -> Linear:
        problem, visits = self._problem, max(1, visit - self._skipped)
        self._fold()
        if not problem.units.exact:
            return problem.classifier(weights - self._missing / visits)
        totals = np.array(list(map(int, weights.tolist())), object) * visits - self._missing
        bias_unit, weight_unit = problem.units.bias / visits, problem.units.weight / visits
        return Linear(floats_if_exact(totals), bias_unit, weight_unit, problem.rule.criterion)

    def title(self, update: int) -> str:
        return "Average"

    def _fold(self) -> None:
        """Move the rows' sums into numbers that cannot overflow."""
        units, indices = self._problem.units, np.flatnonzero(self._waits)
        waits = self._waits[indices]
        self._missing[0] += int(waits.sum()) * int(units.bias_step)
        self._missing[1:] += self._weighted_sum(indices, waits) * int(units.step)
        self._waits[indices] = self._pending = 0

    def _weighted_sum(self, indices: Ints, counts: Ints) -> NDArray[Any]:
        units, cells = self._problem.units, self._problem.dataset.features.stored
        # Split the counts into digits so short that float64 adds their products exactly.
        bits = 52 - int(units.inputs[1:].max() * len(indices)).bit_length() if units.exact else 62
        if bits < 4:
            return np.asarray(counts.astype(object) @ cells[indices].astype(int).astype(object))
        shifts = np.arange(0, int(np.abs(counts).max(initial=1)).bit_length(), bits)
        totals = np.zeros((len(shifts), cells.shape[1]))
        for part in slices(len(indices), cells.shape[1]):
            digits = (np.abs(counts[part]) >> shifts[:, None]) & ((1 << bits) - 1)
            signed = (digits * np.sign(counts[part])).astype(np.float64)
            totals += signed @ cells.take(indices[part], axis=0)
        if not units.exact:
            return np.asarray(totals[0])
        return np.asarray(2 ** shifts.astype(object) @ totals.astype(np.int64).astype(object))


def keeper(problem: Problem) -> Last:
    return {"last": Last, "best": Pocket, "average": Average}[problem.rule.keep](problem)
