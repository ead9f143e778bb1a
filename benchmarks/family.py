"""Many classes and the Gram form, beside scikit-learn and NumPy."""

from functools import partial
from statistics import geometric_mean

import numpy as np
from sklearn.datasets import make_blobs, make_moons
from sklearn.linear_model import Perceptron
from sklearn.metrics.pairwise import rbf_kernel

from benchmarks.measuring import best_of, ms, points, times
from perceptron_tui import Dataset, Rule, fit

EPOCHS = 20


def classes():
    yield "Rows×features, classes", "`fit`", "Against scikit-learn"
    ratios = []
    for places in (2, 5):  # Compiling is timed elsewhere.
        X, y = make_blobs(100_000, 4, random_state=0)
        fit(Dataset.from_arrays(X.round(places), y), epochs=1)
    for rows, features, count in (
        (150, 4, 3),
        (20_000, 4, 3),
        (1800, 64, 10),
        (20_000, 16, 26),
        (5000, 784, 10),
        (3000, 200, 26),
    ):
        X, y = make_blobs(
            rows, features, centers=count, cluster_std=2 * features**0.5, random_state=0
        )
        ours = partial(fit, Dataset.from_arrays(X := X.round(2), y), epochs=EPOCHS)
        theirs = partial(Perceptron(shuffle=False, tol=None, max_iter=EPOCHS).fit, X, y)
        mine, other = best_of(4, ours, theirs)
        ratios.append(other / mine)
        yield f"{rows:,}×{features}, {count}", ms(mine), times(ratios[-1])
    yield "Geometric mean", "", times(geometric_mean(ratios), 4)


def _numpy_dual(gram, y):
    signed, bias = np.zeros(len(y)), 0
    for _ in range(EPOCHS):
        for i in range(len(y)):
            if y[i] * (gram[i] @ signed + bias) <= 0:
                signed[i] += y[i]
                bias += y[i]


def gram():
    yield "Run", "`fit`", "Against", "Ratio"
    # As long and as rarely wrong as the sonar benchmark: 208 rows of 60 echoes.
    X, y = points(208, 60, noise=0.015)
    data = Dataset.from_arrays(X := (X * np.geomspace(0.2, 0.002, 60) + 0.3).round(4), y)
    epochs = fit(data, max_epochs=100_000, max_updates=10**9).epochs
    theirs = partial(Perceptron(shuffle=False, tol=None, max_iter=epochs).fit, X, y)
    mine, other = best_of(2, partial(fit, data, epochs=epochs), theirs)
    yield f"208×60, {epochs:,} epochs", ms(mine), "scikit-learn", times(other / mine, 15)

    X, y = make_moons(10_000, noise=0.25, random_state=0)
    ours = partial(fit, Dataset.from_arrays(X, y), Rule(kernel="rbf", gamma=1), epochs=EPOCHS)
    mine, other = best_of(2, ours, partial(_numpy_dual, rbf_kernel(X, gamma=1), 2 * y - 1))
    yield "RBF, 10,000 rows", ms(mine), "NumPy, Gram matrix ready", times(other / mine, 2)
