"""The ways to get a model from a run: the final, pocket, averaged and voted models."""

from collections.abc import Callable
from operator import sub

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Floats, Ints, slices
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.trainer import UpdateChunk
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.linear import as_integers, floats_if_exact
from perceptron_tui.model.voted import MOST_VOTE_CELLS, Tallies, Voted
from perceptron_tui.text import counted


class Last:
    """Keeps the weights as they stand. The other ways build on its methods."""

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
        """The model at this position, where the loop has these weights."""
        return self._problem.classifier(weights)

    def title(self, update: int) -> str:
        """The model's name on the screen. The running weights have none."""
        return ""


class Pocket(Last):
    """Notes every update that leaves fewer rows wrong than any before it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        # Eight updates that share a pass over large data cost as much as three that do not.
        self.most = 8 * problem.scoring_chunk_size
        self._weights = {0: problem.units.start}
        self._fewest = problem.wrong_counts(problem.units.start[None])[0]

    def follow(self, chunk: UpdateChunk) -> None:
        if not chunk.log.size:
            return
        trail = self._problem.replay(chunk.before, chunk.log)[1:]
        counts = self._problem.wrong_counts(trail)
        for index in np.flatnonzero(counts < self._fewest).tolist():
            if counts[index] < self._fewest:
                self._fewest = counts[index]
                self._weights[chunk.first + index + 1] = trail[index].copy()

    def source(self, update: int) -> int:
        """The update whose weights are in the pocket at this one."""
        return max(each for each in list(self._weights) if each <= update)

    def classifier(self, update: int, visit: int, weights: Floats) -> Classifier:
        return self._problem.classifier(self._weights[self.source(update)])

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
        problem, waits = self._problem, log.visits
        if problem.order.restarts:
            skips = problem.order.visit_after(log.visits) - log.visits - 1
            earlier = self._skipped - (int(skips.sum()) if direction < 0 else 0)
            waits = log.visits - (earlier + np.cumsum(skips) - skips)
            self._skipped += direction * int(skips.sum())
        if not problem.adds_rows:
            self._add_each(before(), log, waits * direction)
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
        total = as_integers(weights) * visits - self._missing
        return problem.classifier(floats_if_exact(total), visits)

    def title(self, update: int) -> str:
        return "Average"

    def _fold(self) -> None:
        """Move what has been gathered row by row into the total."""
        if len(indices := np.flatnonzero(self._by_row)):
            self._add(Log(indices, indices, np.ones(len(indices))), self._by_row[indices])
            self._by_row[indices] = self._pending = 0

    def _add(self, log: Log, times: Ints) -> None:
        """Count each update so many times."""
        problem, zeros = self._problem, np.zeros(len(self._missing))
        # Exact counts are split into digits so short that float64 adds their products exactly.
        bits = 52 - int(problem.units.stride * log.size).bit_length()
        if not problem.units.exact:
            self._missing += problem.total(log, times)
        elif bits < 4:
            most = min(2**16, int(EXACT_RANGE / problem.units.stride) * len(zeros))
            for part in slices(log.size, len(zeros), most):
                self._add_each(zeros, log.part(part), times[part])
        else:
            for shift in range(0, int(np.abs(times).max()).bit_length(), bits):
                digits = ((np.abs(times) >> shift) & ((1 << bits) - 1)) * np.sign(times)
                self._missing += as_integers(problem.total(log, digits)) << shift

    def _add_each(self, before: Floats, log: Log, times: Ints) -> None:
        """The same, but slowly, from the change that each update makes to these weights."""
        moves = np.diff(self._problem.replay(before, log), axis=0)
        exact = self._problem.units.exact
        self._missing += as_integers(times) @ as_integers(moves) if exact else times @ moves


class Vote(Last):
    """Keeps every update's weights, and how many visits they lasted."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.most = max(1, min(problem.chunk_size, MOST_VOTE_CELLS // 100 // (problem.width + 1)))
        self._weights, self._votes, self._tallies = [problem.units.start], list[int](), Tallies()
        self._origins = [0]
        """For each voter, the visit from which the visits that it lasts are counted."""

    def follow(self, chunk: UpdateChunk) -> None:
        problem, log = self._problem, chunk.log
        if chunk.updates * (problem.width + 16) > MOST_VOTE_CELLS:
            raise PerceptronError(
                f"--keep vote keeps every update's weights, and has no room for {chunk.updates:,}. "
                "Give fewer --epochs, or use --keep average."
            )
        self._origins += (problem.order.visit_after(log.visits) - 1).tolist()
        self._votes += map(sub, log.visits.tolist(), self._origins[chunk.first : chunk.updates])
        self._weights += list(problem.replay(chunk.before, log)[1:])

    def classifier(self, update: int, visit: int, weights: Floats) -> Classifier:
        problem, lasted = self._problem, visit - self._origins[update]

        def voter(number: int) -> Classifier:
            return problem.classifier(self._weights[number])

        classes = len(problem.dataset.classes)
        return Voted(voter, self._votes, update, lasted if visit else 1, classes, self._tallies)

    def title(self, update: int) -> str:
        return f"Vote of {counted(update + 1, 'vector')}"


def keeper(problem: Problem) -> Last:
    kinds = {"last": Last, "best": Pocket, "average": Average, "vote": Vote}
    return kinds[problem.rule.keep](problem)
