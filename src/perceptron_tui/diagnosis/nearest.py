"""The point of a convex hull that is nearest the origin, by non-negative least squares."""

import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.diagnosis.solver import Clock, Undecided

# SciPy's solver cannot be interrupted. Up to this many steps it takes a fraction of a second;
# beyond, it gets a process of its own, which can be ended.
_MOST_UNWATCHED = 2e8
_ITERATIONS_PER_ROW = 30
_PROGRAM = (
    "import pickle, sys; from scipy.optimize import nnls; "
    "matrix, target, most = pickle.load(sys.stdin.buffer); "
    "sys.stdout.buffer.write(nnls(matrix, target, maxiter=most)[0].tobytes())"
)


def nearest_mix(vectors: Floats, clock: Clock) -> Floats:
    """Shares that sum to 1, none of them negative, whose mix of the vectors is shortest."""
    from scipy.optimize import nnls

    clock.left()
    sizes = np.abs(vectors).max(axis=0)
    # Largest first, so that rounding in the large columns does not swamp the small ones.
    equations = vectors.T[np.argsort(-sizes)] / (sizes[sizes > 0].min() if sizes.any() else 1)
    matrix = np.vstack([equations, np.ones(len(vectors))])
    target = np.append(np.zeros(len(equations)), 1)
    most = _ITERATIONS_PER_ROW * len(vectors)
    try:
        if matrix.size * min(matrix.shape) <= _MOST_UNWATCHED:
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
