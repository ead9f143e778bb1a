"""`fit` on sparse rows, beside scikit-learn."""

import tracemalloc
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import Perceptron

from benchmarks.measuring import best_of, ms, times
from perceptron_tui import Dataset, fit

EPOCHS = 20


def words(rows, features, length):
    """0/1 rows whose features are as unevenly common as words are."""
    random = np.random.default_rng(rows)
    columns = (features ** random.random(rows * length)).astype(np.int32)
    starts = np.arange(0, rows * length + 1, length, dtype=np.int32)
    X = csr_array((np.ones(len(columns)), columns, starts), (rows, features))
    X.sum_duplicates()
    X.data[:] = 1
    scores = X @ random.normal(size=features) + random.normal(size=rows)
    return X, scores > np.median(scores)


def training():
    yield "Rows×features, words a row", "`fit`", "Against scikit-learn", "Memory, in matrices"
    fit(Dataset.from_arrays(*words(100_000, 1000, 10)), epochs=1)
    for shape in (5500, 8000, 15), (200_000, 10**6, 30):
        X, y = words(*shape)
        theirs = partial(Perceptron(shuffle=False, tol=None, max_iter=EPOCHS).fit, X, y)
        mine, other = best_of(5, partial(fit, Dataset.from_arrays(X, y), epochs=EPOCHS), theirs)
        tracemalloc.start()
        fit(Dataset.from_arrays(X, y), epochs=EPOCHS)
        memory = tracemalloc.get_traced_memory()[1] / (X.data.nbytes + X.indices.nbytes)
        tracemalloc.stop()
        yield "{:,}×{:,}, {}".format(*shape), ms(mine), times(other / mine, 2), times(memory, 0, 3)
