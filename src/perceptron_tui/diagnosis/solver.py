"""The two linear programmes that the diagnosis solves. Only this module knows HiGHS."""

import time
from copy import copy
from typing import Any

import highspy
import numpy as np

from perceptron_tui.data.features import Features, Floats
from perceptron_tui.data.limits import MAX_CELLS, MAX_FEATURES
from perceptron_tui.errors import Progress

MOST_CELLS = 25_000_000
"""A larger matrix than this seldom gets an answer from the solver in the time allowed."""

_LARGE = 1000
_NARROW = 200
_STEPS_IN_A_TURN = 50
_INFINITY = highspy.kHighsInf


class Undecided(Exception):
    """The solver gave no answer that could be verified. The message says why."""


def is_large(features: Features) -> bool:
    """Whether to try first the methods that only multiply by the rows.

    The others take about the cube of the rows or of the features, whichever are fewer.
    """
    rows, width = len(features), features.count
    if features.is_sparse and width > _NARROW and rows * width > MOST_CELLS:
        return True
    return min(rows, width) > _LARGE


def can_write_out(features: Features, rows: int) -> bool:
    """Whether so many rows, with their zeros, are within the limits of a dense table."""
    fits = features.count <= MAX_FEATURES and rows * features.count <= MAX_CELLS
    return fits or not features.is_sparse


def check_room(features: Features, rows: int) -> None:
    if not can_write_out(features, rows):
        raise Undecided("too many sparse rows would have to be written out with their zeros")


class Clock:
    """The time allowed for one question."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self._seconds, self._progress = seconds, progress
        self._end = time.monotonic() + seconds
        self._kept_back = 0.0

    def half(self) -> "Clock":
        """For a first try, which must leave time for another method."""
        shorter = copy(self)
        shorter._kept_back = self.left() / 2
        return shorter

    def left(self) -> float:
        """Raises Undecided when time is up, and Cancelled when the user has gone."""
        left = self._end - time.monotonic()
        if left <= self._kept_back:
            raise Undecided(f"the solver ran out of its {self._seconds:g} seconds")
        self._progress(1 - left / self._seconds)
        return left - self._kept_back


def widest_in_a_box(vectors: Floats, clock: Clock) -> tuple[Floats, float, Floats]:
    """Maximise t with vectors·w ≥ t and each weight within ±1.

    Returns w, t and the rows' multipliers. When t is 0, the rows with a multiplier conflict.
    """
    clock.left()
    rows, width = vectors.shape
    costs, lower, upper = np.zeros(width + 1), -np.ones(width + 1), np.ones(width + 1)
    costs[-1], lower[-1], upper[-1] = -1, -_INFINITY, _INFINITY
    matrix = np.column_stack([vectors, -np.ones(rows)])
    solution = _solve(_model(matrix, costs, lower, upper, 0, _INFINITY), clock)
    values = np.array(solution.col_value)
    return values[:-1], float(values[-1]), np.array(solution.row_dual)


class LeastViolation:
    """Minimises Σ cost × max(0, 1 − vector·w), in the dual form, which has a row per weight."""

    def __init__(self, vectors: Floats) -> None:
        ones = np.ones(len(vectors))
        self._highs = _model(vectors.T, -ones, np.zeros_like(ones), ones, 0, 0)

    def solve(self, costs: Floats, clock: Clock) -> Floats:
        count = len(costs)
        self._highs.changeColsBounds(
            count, np.arange(count, dtype=np.int32), np.zeros(count), costs
        )
        return -np.array(_solve(self._highs, clock).row_dual)


def _model(
    matrix: Floats, costs: Floats, lower: Floats, upper: Floats, least: float, most: float
) -> Any:
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    # The matrices are dense and small, so there is nothing for a presolve to find.
    highs.setOptionValue("presolve", "off")
    rows, width = matrix.shape
    highs.addVars(width, lower, upper)
    highs.changeColsCost(width, np.arange(width, dtype=np.int32), costs)
    at_row, at_column = np.nonzero(matrix)
    starts = np.searchsorted(at_row, np.arange(rows)).astype(np.int32)
    bounds = np.full(rows, float(least)), np.full(rows, float(most))
    highs.addRows(
        rows, *bounds, len(at_row), starts, at_column.astype(np.int32), matrix[at_row, at_column]
    )
    return highs


def _solve(highs: Any, clock: Clock) -> Any:
    # HiGHS keeps its basis when it is cut short, so short turns let the clock be consulted.
    turn = 0.25
    while True:
        highs.setOptionValue("time_limit", highs.getRunTime() + min(turn, clock.left()))
        highs.run()
        status = highs.getModelStatus()
        if status == highspy.HighsModelStatus.kOptimal:
            return highs.getSolution()
        if status != highspy.HighsModelStatus.kTimeLimit:
            raise Undecided(f"the solver ended with '{highs.modelStatusToString(status)}'")
        # On a large matrix, starting again can use up a whole turn.
        if highs.getInfo().simplex_iteration_count < _STEPS_IN_A_TURN:
            turn *= 2
