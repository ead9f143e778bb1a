"""The audit beside cleanlab on scaled logistic regression. It needs the `benchmarks` extra."""

import tracemalloc
from functools import partial

import numpy as np

from benchmarks.measuring import best_of, judged, ms, points, times
from perceptron_tui import Dataset, audit, load
from tests.support import SHARED, real

CHANGED = 0.05
DRAWS = 3
LEAST_F1_RATIO = 1.1
# The method was chosen on these. Only the rule for unlearned classes came from one of the others,
# winequality-red.csv.
FIRST = (
    "iris",
    "wine",
    "breast_cancer",
    "digits",
    "sonar.csv",
    "ionosphere.csv",
    "data_banknote_authentication.txt",
    "pima-indians-diabetes.csv",
    "heart_scale",
    "more/mammography.csv",
)
OTHERS = (
    "Raisin_Dataset.xlsx",
    "penguins.csv",
    "winequality-red.csv",
    "breast-cancer-wisconsin.data",
    "ex2data1.txt",
    "more/titanic.csv",
    "more/credit.csv",
    "more/mushrooms.csv",
)
LABELS = {
    "penguins.csv": "species",
    "more/titanic.csv": "Survived",
    "more/credit.csv": "default",
    "more/mushrooms.csv": "type",
}


def table(name):
    from sklearn import datasets

    if bundled := getattr(datasets, f"load_{name}", None):
        return bundled(return_X_y=True)
    if not SHARED.is_dir():
        return None
    data = load(real(name), classes="all", missing="fill", label=LABELS.get(name))
    return data.columns.rows(), data.codes.astype(int)


def cleanlab(X, y):
    """Each row's doubt, and whether it is flagged."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    chances = cross_val_predict(model, X, y, cv=folds, method="predict_proba")
    return -get_label_quality_scores(y, chances), find_label_issues(y, chances, n_jobs=1)


def ours(X, y):
    found = audit(Dataset.from_arrays(X, y, classes="all"))
    back = np.argsort(found.indices)
    return found.doubts[back], found.flagged[back]


def measured(X, y):
    """Our average precision and F1, then cleanlab's."""
    from sklearn.metrics import average_precision_score, f1_score

    draws, classes = [], y.max() + 1
    for seed in range(DRAWS):
        random, noisy = np.random.default_rng(seed), y.copy()
        changed = random.choice(len(y), round(CHANGED * len(y)), replace=False)
        noisy[changed] = (y[changed] + random.integers(1, classes, len(changed))) % classes
        for doubts, flagged in (ours(X, noisy), cleanlab(X, noisy)):
            draws += [average_precision_score(noisy != y, doubts), f1_score(noisy != y, flagged)]
    return np.reshape(draws, (DRAWS, 4)).mean(axis=0)


def rare_shares(X, y):
    """The share of the smallest class that we flag with no label changed, then cleanlab's."""
    rare = y == np.bincount(y).argmin()
    return [flagged[rare].mean() for _, flagged in (ours(X, y), cleanlab(X, y))]


def _cells(figures, least_f1_ratio=0):
    precision, f1, their_precision, their_f1, rare, their_rare = figures
    return (
        *(f"{x:.3f}" for x in (precision, their_precision, f1, their_f1)),
        judged(f"{f1 / their_f1:.2f}×", f1 >= least_f1_ratio * their_f1),
        judged(f"{rare:.1%}", rare <= their_rare),
        f"{their_rare:.1%}",
    )


def quality():
    yield (
        "Table",
        "Our AP",
        "cleanlab's",
        "Our F1",
        "cleanlab's",
        f"F1 ratio ({LEAST_F1_RATIO}× on average)",
        "Smallest class flagged, untouched (no more than cleanlab)",
        "cleanlab's",
    )
    figures = {}
    for name in FIRST + OTHERS:
        if (found := table(name)) is not None:
            figures[name] = [*measured(*found), *rare_shares(*found)]
            yield name, *_cells(figures[name])
    for title, names in (("the first", FIRST), ("the others", OTHERS), ("all", FIRST + OTHERS)):
        if group := [figures[name] for name in names if name in figures]:
            yield f"Mean of {title}", *_cells(np.mean(group, axis=0), LEAST_F1_RATIO)


def speed():
    yield "Table", "Ours", "cleanlab", "Ratio (2× at least)", "Our peak memory"
    for rows in (100_000, 400_000):
        X, y = points(rows, 20, CHANGED)
        y = (y > 0).astype(int)
        mine, theirs = best_of(3, partial(ours, X, y), partial(cleanlab, X, y))
        tracemalloc.start()
        ours(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield f"{rows:,}×20", ms(mine), ms(theirs), times(theirs / mine, 2), f"{peak / 1e6:.0f} MB"
