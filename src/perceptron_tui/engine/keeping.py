"""Ways to get a classifier from a run: its last weights, the pocket's, the average or a vote."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Floats, Ints, slices
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.trainer import UpdateChunk
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.linear import floats_if_exact
from perceptron_tui.model.voted import MOST_VOTE_CELLS, Tallies, Voted
from perceptron_tui.text import counted


class Last:
    """The weights as they stand."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.most = problem.chunk_size
        """How many updates it can follow in a moment."""

    def follow(self, chunk: UpdateChunk) -> None:
        """The run has made these updates."""

    def shift(self, log: Log, direction: int, before: Callable[[], Floats]) -> None:
        """The position has moved forwards (1) or back (-1) over updates from these weights."""

    def rewind(self) -> None:
        """The position is back at the start."""

    def classifier(self, update: int, visit: int, weights: Floats) -> Classifier:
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
        self.most = 8 * problem.scoring_chunk_size
        self._updates, self._weights = [0], [problem.units.start]
        self._fewest = problem.wrong_counts(problem.units.start[None])[0]

    def follow(self, chunk: UpdateChunk) -> None:
        if not chunk.log.size:
            return
        trail = self._problem.replay(chunk.before, chunk.log)[1:]
        counts = self._problem.wrong_counts(trail)
        for place in np.flatnonzero(counts < self._fewest).tolist():
            if counts[place] < self._fewest:
                self._fewest = counts[place]
                self._weights.append(trail[place].copy())
                self._updates.append(chunk.first + place + 1)

    def source(self, update: int) -> int:
        """The update whose weights are in the pocket at this one."""
        return self._updates[bisect_right(self._updates, update) - 1]

    def classifier(self, update: int, visit: int, weights: Floats) -> Classifier:
        return self._problem.classifier(self._weights[bisect_right(self._updates, update) - 1])

    def title(self, update: int) -> str:
        return f"Pocket, from update {self.source(update)}"


class Average(Last):
    """The mean of the weights over every visit, at no cost per visit.

    An update made after t of T visits is missing from t of the T terms. So the mean is the last
    weights minus Σ t × update / T.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.rewind()

    def rewind(self) -> None:
        problem = self._problem
        self._missing = np.zeros(problem.width + 1, object if problem.units.exact else float)
        self._skipped = 0
        """Visits that never happened, because an update restarted the epoch."""
        self._by_row, self._pending = np.zeros(problem.rows, np.int64), 0
        """Where each step is ±1, Σ t × step is gathered row by row, which is quicker."""

    def shift(self, log: Log, direction: int, before: Callable[[], Floats]) -> None:
        if not log.size:
            return
        problem, skips = self._problem, _skips(self._problem, log)
        waits = log.visits
        if problem.order.restarts:
            earlier = self._skipped - (int(skips.sum()) if direction < 0 else 0)
            waits = log.visits - (earlier + np.cumsum(skips) - skips)
            self._skipped += direction * int(skips.sum())
        if not problem.adds_rows:
            moves = np.diff(problem.replay(before(), log), axis=0)
            self._missing += direction * (
                _whole(waits) @ _whole(moves) if problem.units.exact else waits @ moves
            )
        elif log.steps.dtype != np.int8 or problem.dataset.is_multiclass:
            self._add(log, waits * direction)
        else:
            size = int(log.visits[-1]) * log.size
            if self._pending + size >= 2**62:
                self._fold()
            self._pending += size
            np.add.at(self._by_row, log.indices, waits * (log.steps * direction))

    def classifier(self, update: int, visit: int, weights: Floats) -> Classifier:
        problem, visits = self._problem, max(1, visit - self._skipped)
        self._fold()
        if not problem.units.exact:
            return problem.classifier(weights - self._missing / visits)
        return problem.classifier(floats_if_exact(_whole(weights) * visits - self._missing), visits)

    def title(self, update: int) -> str:
        return "Average"

    def _fold(self) -> None:
        if len(indices := np.flatnonzero(self._by_row)):
            self._add(Log(indices, indices, np.ones(len(indices))), self._by_row[indices])
            self._by_row[indices] = self._pending = 0

    def _add(self, log: Log, times: Ints) -> None:
        """Count each update so many times."""
        units, matrix = self._problem.units, self._problem.matrix
        if not units.exact:
            self._missing += matrix.total(log._replace(steps=log.steps * times.astype(float)))
            return
        # The counts go in digits so short that float64 adds their products exactly.
        bits = 52 - int(units.stride * log.size).bit_length()
        if bits < 4:
            for part in slices(log.size, len(self._missing)):
                self._missing += _whole(times[part]) @ _whole(matrix.moves(log.part(part)))
            return
        for shift in range(0, int(np.abs(times).max()).bit_length(), bits):
            digits = ((np.abs(times) >> shift) & ((1 << bits) - 1)) * np.sign(times)
            self._missing += _whole(matrix.total(log._replace(steps=log.steps * digits))) << shift


class Vote(Last):
    """Keeps every update's weights, and how many visits they lasted."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.most = max(1, min(problem.chunk_size, MOST_VOTE_CELLS // 100 // (problem.width + 1)))
        self._weights, self._votes, self._tallies = [problem.units.start], list[int](), Tallies()
        self._born, self._skipped = [0], [0]
        """For each voter, the visits made before its first, and those skipped by then."""

    def follow(self, chunk: UpdateChunk) -> None:
        problem, log = self._problem, chunk.log
        if chunk.updates * (problem.width + 16) > MOST_VOTE_CELLS:
            raise PerceptronError(
                f"--keep vote keeps every update's weights, and has no room for {chunk.updates:,}. "
                "Give fewer --epochs, or use --keep average."
            )
        skips = _skips(problem, log)
        skipped = self._skipped[-1] + np.cumsum(skips)
        born = log.visits - (skipped - skips)
        self._votes += np.diff(born, prepend=self._born[-1]).tolist()
        self._weights += list(problem.replay(chunk.before, log)[1:])
        self._born += born.tolist()
        self._skipped += skipped.tolist()

    def classifier(self, update: int, visit: int, weights: Floats) -> Classifier:
        problem, lasted = self._problem, visit - self._skipped[update] - self._born[update]

        def voter(number: int) -> Classifier:
            return problem.classifier(self._weights[number])

        classes = len(problem.dataset.classes)
        return Voted(voter, self._votes, update, lasted if visit else 1, classes, self._tallies)

    def title(self, update: int) -> str:
        return f"Vote of {counted(update + 1, 'vector')}"


def _skips(problem: Problem, log: Log) -> Ints:
    """How many visits each update's restart passed over."""
    if not problem.order.restarts:
        return np.zeros(log.size, np.int64)
    return problem.rows - 1 - log.visits % problem.rows


def _whole(numbers: NDArray[Any]) -> NDArray[Any]:
    """As Python's own integers, which cannot overflow."""
    if np.abs(numbers).max(initial=0) < 2**63:
        return numbers.astype(np.int64).astype(object)
    return np.asarray(np.frompyfunc(int, 1, 1)(numbers))


def keeper(problem: Problem) -> Last:
    kinds = {"last": Last, "best": Pocket, "average": Average, "vote": Vote}
    return kinds[problem.rule.keep](problem)
