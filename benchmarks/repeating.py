"""`repeat` beside the NumPy scripts that students write for the same homework."""

import subprocess
import sys
from functools import partial

from benchmarks.measuring import best_of, ms, times
from tests.support import SHARED, real

RUNS = 2000
RANDOM_POINTS = """
import sys
import numpy as np
rows, updates, errors = int(sys.argv[2]), [], []
for _ in range(int(sys.argv[1])):
    (x1, y1), (x2, y2) = np.random.uniform(-1, 1, (2, 2))
    target = np.array([x2 * y1 - x1 * y2, y2 - y1, x1 - x2])
    X = np.c_[np.ones(rows), np.random.uniform(-1, 1, (rows, 2))]
    y, w, count = np.sign(X @ target), np.zeros(3), 0
    while len(wrong := np.where(np.sign(X @ w) != y)[0]) and count < 1000:
        i = np.random.choice(wrong)
        w += y[i] * X[i]
        count += 1
    test = np.c_[np.ones(1000), np.random.uniform(-1, 1, (1000, 2))]
    updates.append(count)
    errors.append(np.mean(np.sign(test @ w) != np.sign(test @ target)))
print(np.mean(updates), np.mean(errors))
"""
SHUFFLED_FILE = """
import sys
import numpy as np
data, updates = np.loadtxt(sys.argv[2]), []
X, y = np.c_[np.ones(len(data)), data[:, :-1]], data[:, -1]
for _ in range(int(sys.argv[1])):
    order, w, count, clean = np.random.permutation(len(X)), np.zeros(X.shape[1]), 0, False
    while not clean:
        clean = True
        for i in order:
            if (1 if np.dot(w, X[i]) > 0 else -1) != y[i]:
                w += y[i] * X[i]
                count, clean = count + 1, False
    updates.append(count)
print(np.mean(updates))
"""


def _python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, command, capture_output=True, check=True)


def homework():
    yield f"{RUNS:,} runs, whole process", "repeat", "NumPy script", "Speed (goal 5×)"
    cases = [
        (f"{n} random points", ("--random", f"{n}x2", "--order", "random-wrong"), RANDOM_POINTS, n)
        for n in (10, 100)
    ]
    if SHARED.is_dir():
        file = real("hw1_15_train.dat")
        options = file, "--order", "shuffle-once", "--tie", "negative"
        cases.append((file.name, options, SHUFFLED_FILE, file))
    for name, options, script, argument in cases:
        ours, theirs = best_of(
            2,
            _python("-m", "perceptron_tui", "repeat", "--runs", RUNS, *options),
            _python("-c", script, RUNS, argument),
        )
        yield name, ms(ours), ms(theirs), times(theirs / ours, least=5)
