"""The time limit, the limits on size, and the calls to HiGHS and to least squares."""

import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from copy import copy
from typing import Any

import highspy
import numpy as np

from perceptron_tui.data.features import Features, Floats, Ints, Mask
from perceptron_tui.data.limits import MAX_CELLS, MAX_FEATURES
from perceptron_tui.errors import Progress

MOST_SOLVER_CELLS = 25_000_000
"""A larger matrix than this seldom gets an answer from the solver in the time allowed."""

_LARGE = 1000
NARROW = 200
"""Sparse rows with no more features than this are quick to treat as dense ones."""

_STEPS_IN_A_TURN = 50
_INFINITY = highspy.kHighsInf
# SciPy's least squares cannot be interrupted, and stops every other thread. Up to this many
# multiplications it takes a fraction of a second. Beyond, it gets a process that can be ended.
_MOST_UNINTERRUPTED = 2e8
_PROGRAM = (
    "import pickle, sys; from scipy.optimize import nnls; "
    "matrix, target, most = pickle.load(sys.stdin.buffer); "
    "sys.stdout.buffer.write(nnls(matrix, target, maxiter=most)[0].tobytes())"
)


class Undecided(Exception):
    """The solver gave no answer that could be verified. The message says why."""


def is_large(features: Features) -> bool:
    """Whether to try first the methods that only multiply by the rows.

    The others take about the cube of the rows or of the features, whichever are fewer.
    """
    rows, width = len(features), features.count
    if features.is_sparse and width > NARROW and rows * width > MOST_SOLVER_CELLS:
        return True
    return min(rows, width) > _LARGE


def can_be_dense(features: Features, rows: int) -> bool:
    """Whether so many rows, with their zeros, are within the limits of a dense table."""
    fits = features.count <= MAX_FEATURES and rows * features.count <= MAX_CELLS
    return fits or not features.is_sparse


def evenly_spaced(rows: int, count: int) -> Ints:
    """Return up to `count` indices that are spread evenly over the rows."""
    return np.unique(np.linspace(0, rows - 1, min(rows, count)).astype(np.int64))


def lowest(values: Floats, among: Mask, count: int) -> Ints:
    """Return the indices of the `count` lowest values where `among` is true."""
    indices = np.flatnonzero(among)
    if len(indices) <= count:
        return indices
    return indices[np.argpartition(values[indices], count)[:count]]


class Clock:
    """The time allowed for one question."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self._seconds, self._progress = seconds, progress
        self._end = time.monotonic() + seconds
        self._kept_back = 0.0

    def half(self) -> "Clock":
        """Return a clock for a first try, which leaves half the time for another method."""
        shorter = copy(self)
        shorter._kept_back = self.left() / 2
        return shorter

    def left(self) -> float:
        """Return the seconds left. Raises Undecided if there are none, or Cancelled."""
        left = self._end - time.monotonic()
        if left <= self._kept_back:
            raise Undecided(f"the solver ran out of its {self._seconds:g} seconds")
        self._progress(1 - left / self._seconds)
        return left - self._kept_back


def maximize_margin(vectors: Floats, clock: Clock) -> tuple[Floats, float, Floats]:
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


def shortest_combination(vectors: Floats, clock: Clock) -> Floats:
    """Return the coefficients of the convex combination of the vectors that is shortest."""
    from scipy.optimize import nnls

    clock.left()
    sizes = np.abs(vectors).max(axis=0)
    # Largest first, so that rounding in the large columns does not swamp the small ones.
    equations = vectors.T[np.argsort(-sizes)] / (sizes[sizes > 0].min() if sizes.any() else 1)
    matrix = np.vstack([equations, np.ones(len(vectors))])
    target = np.append(np.zeros(len(equations)), 1)
    most = 30 * len(vectors)
    try:
        if matrix.size * min(matrix.shape) <= _MOST_UNINTERRUPTED:
            shares = nnls(matrix, target, maxiter=most)[0]
        else:
            shares = _in_a_process(matrix, target, most, clock)
    except (RuntimeError, ValueError, OSError) as error:
        raise Undecided(f"the solver ended with '{error}'") from error
    if not shares.sum() > 0:
        raise Undecided("the solver's answer did not hold on the data")
    return np.asarray(shares / shares.sum())


def _in_a_process(matrix: Floats, target: Floats, most: int, clock: Clock) -> Floats:
    with tempfile.TemporaryFile() as problem:
        pickle.dump((matrix, target, most), problem)
        problem.seek(0)
        # -P keeps the user's folder off the import path.
        command = [sys.executable, "-P", "-c", _PROGRAM]
        with subprocess.Popen(
            command, stdin=problem, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            answer = None
            try:
                while answer is None:
                    with suppress(subprocess.TimeoutExpired):
                        answer = process.communicate(timeout=min(0.1, clock.left()))[0]
            finally:
                process.kill()
    if process.returncode:
        raise RuntimeError(f"exit status {process.returncode}")
    return np.frombuffer(answer)
