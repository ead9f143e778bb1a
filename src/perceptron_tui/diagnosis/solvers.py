"""The time limit, the limits on size, and the calls to HiGHS and to least squares."""

import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import highspy
import numpy as np

from perceptron_tui.data.features import Features, Floats, Ints, Mask
from perceptron_tui.data.limits import MAX_CELLS, MAX_FEATURES
from perceptron_tui.errors import Progress

MOST_SOLVER_CELLS = 25_000_000
"""A larger matrix than this seldom gets an answer from the solver in the time allowed."""

_LARGE = 1000
_NARROW = 200
# SciPy's least squares cannot be interrupted, and stops every other thread. Up to this many
# multiplications it takes a fraction of a second. Beyond, it gets a process that can be ended.
_MOST_UNINTERRUPTED = 2e8
_PROGRAM = (
    "import pickle, sys; from scipy.optimize import nnls; "
    "sys.stdout.buffer.write(nnls(**pickle.load(sys.stdin.buffer))[0].tobytes())"
)


class Undecided(Exception):
    """A question has no answer that could be verified. The message says why."""


@dataclass(frozen=True)
class Clock:
    """The time allowed for one question."""

    seconds: float
    progress: Progress
    start: float = field(default_factory=time.monotonic)
    share: float = 1

    def half(self) -> "Clock":
        """Return a clock for a first try, which leaves half the time for another method."""
        return replace(self, share=0.5)

    def left(self) -> float:
        """Return the seconds left. Raises Undecided if there are none, or Cancelled."""
        used = time.monotonic() - self.start
        if used >= self.share * self.seconds:
            raise Undecided(f"the solver ran out of its {self.seconds:g} seconds")
        self.progress(used / self.seconds)
        return self.share * self.seconds - used


def is_wide_and_sparse(features: Features) -> bool:
    return features.is_sparse and features.count > _NARROW


def is_large(features: Features) -> bool:
    """Whether the rows are too many for methods whose time grows with the cube of their size."""
    rows, width = len(features), features.count
    if is_wide_and_sparse(features) and rows * width > MOST_SOLVER_CELLS:
        return True
    return min(rows, width) > _LARGE or not can_be_dense(features, rows)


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


class LinearProgram:
    """Maximizes gains·x, where each entry of matrix @ x is from 0 to `most`."""

    def __init__(self, gains: Floats, matrix: Floats, most: float) -> None:
        self._highs = highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        # The matrices are dense and small, so there is nothing for a presolve to find.
        highs.setOptionValue("presolve", "off")
        rows, width = matrix.shape
        self._columns = np.arange(width, dtype=np.int32)
        highs.addVars(width, np.zeros(width), np.zeros(width))
        highs.changeColsCost(width, self._columns, -gains)
        at_row, at_column = np.nonzero(matrix)
        starts = np.searchsorted(at_row, np.arange(rows)).astype(np.int32)
        cells = len(at_row), starts, at_column.astype(np.int32), matrix[at_row, at_column]
        highs.addRows(rows, np.zeros(rows), np.full(rows, most), *cells)

    def solve(self, lower: Floats, upper: Floats, clock: Clock) -> tuple[Floats, Floats]:
        """Return the best x within these bounds, and the multiplier of each row of the matrix."""
        highs: Any = self._highs
        highs.changeColsBounds(len(lower), self._columns, lower, upper)
        # HiGHS keeps its basis when it is cut short, so short turns let us look at the clock.
        turn = 0.25
        while True:
            highs.setOptionValue("time_limit", highs.getRunTime() + min(turn, clock.left()))
            highs.run()
            status, solution = highs.getModelStatus(), highs.getSolution()
            if status == highspy.HighsModelStatus.kOptimal:
                return np.array(solution.col_value), np.array(solution.row_dual)
            if status != highspy.HighsModelStatus.kTimeLimit:
                raise Undecided(f"the solver ended with '{highs.modelStatusToString(status)}'")
            # On a large matrix, starting again can use up nearly a whole turn.
            if highs.getInfo().simplex_iteration_count < 50:
                turn *= 2


def shortest_combination(vectors: Floats, clock: Clock) -> Floats:
    """Return the coefficients of the convex combination of the vectors that is shortest."""
    from scipy.optimize import nnls

    clock.left()
    sizes = np.abs(vectors).max(axis=0)
    # Largest first, so that rounding in the large columns does not swamp the small ones.
    equations = vectors.T[np.argsort(-sizes)] / (sizes[sizes > 0].min() if sizes.any() else 1)
    matrix = np.vstack([equations, np.ones(len(vectors))])
    problem = {"A": matrix, "b": np.append(np.zeros(len(sizes)), 1), "maxiter": 30 * len(vectors)}
    is_quick = matrix.size * min(matrix.shape) <= _MOST_UNINTERRUPTED
    try:
        shares = nnls(**problem)[0] if is_quick else _nnls_in_a_process(problem, clock)
    except (RuntimeError, ValueError, OSError) as error:
        raise Undecided(f"the solver ended with '{error}'") from error
    if not shares.sum() > 0:
        raise Undecided("the solver gave no answer")
    return np.asarray(shares / shares.sum())


def _nnls_in_a_process(problem: dict[str, Any], clock: Clock) -> Floats:
    """Return the solution, which is empty if the process failed."""
    command = [sys.executable, "-P", "-c", _PROGRAM]  # -P keeps the user's folder off the path.
    with tempfile.TemporaryFile() as given:
        pickle.dump(problem, given)
        given.seek(0)
        with subprocess.Popen(
            command, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        return np.frombuffer(process.communicate(timeout=min(0.1, clock.left()))[0])
            finally:
                process.kill()
