"""The Gram form of an ordinary run. While nothing is rounded, it is the very same run."""

from collections.abc import Callable

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.engine.compiling import Function, Routine
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices.dense import Dense
from perceptron_tui.engine.matrices.gram import WholeGram
from perceptron_tui.engine.problem import Problem

_MOST_ROWS = 4000
_LEAST_VISITS = 500_000  # A shorter run does not repay compiling.
_VISIT_CELLS = 8  # What a visit still costs.


class Shortcut:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._made: tuple[WholeGram, Routine] | None = None

    def choose(
        self, visits: int, updates: int, routine_for: Callable[[WholeGram, int], Routine]
    ) -> tuple[WholeGram, Function, int] | None:
        """The matrix, its loop and the visits for one call; if rows are few and updates rare."""
        problem, X, rows = self._problem, self._problem.matrix, self._problem.rows
        if visits <= max(_LEAST_VISITS, rows * rows // 4) or rows > _MOST_ROWS:
            return None
        if not (problem.units.exact and problem.adds_rows and isinstance(X, Dense)):
            return None
        # A visit saves a row's cells, and an update costs a number for every row.
        if updates * rows > 2 * visits * (problem.width - _VISIT_CELLS):
            return None
        if self._made is None:
            cells = problem.features.stored_rows()
            gram = WholeGram(_aligned(cells @ cells.T), X.bias_input, X.bias_step, X.step)
            self._made = gram, routine_for(gram, 0)
            self._made[1].compile()
        gram, routine = self._made
        chosen = routine.choose() if routine.is_compiled else None
        return (gram, *chosen) if chosen else None

    def scores(self, weights: Floats) -> Floats:
        """What stands for these weights in the Gram form."""
        scores = self._problem.features.stored_times(weights[1:])
        return _aligned(np.append(weights[:1], scores), place=1)

    def total(self, log: Log) -> Floats:
        """What the updates added to the ordinary weights."""
        rows = np.arange(self._problem.rows)
        by_row = np.bincount(log.indices, log.steps, len(rows))
        return self._problem.matrix.total(Log(rows, rows, by_row))


def _aligned(array: Floats, place: int = 0) -> Floats:
    """A copy with this place at the start of a cache line, so that no load straddles two."""
    room = np.empty(array.size + 8)
    first = (-room.ctypes.data // 8 - place) % 8
    copy = room[first : first + array.size].reshape(array.shape)
    copy[:] = array
    return copy
