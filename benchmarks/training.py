"""`fit` beside scikit-learn's Perceptron."""

from functools import partial
from itertools import product
from statistics import geometric_mean

from sklearn.linear_model import Perceptron, SGDClassifier

from benchmarks.measuring import best_of, ms, points, seconds, times
from perceptron_tui import Dataset, Rule, fit

EPOCHS = 20
SHAPES = [
    (100, 4),
    (1000, 10),
    (100, 784),
    (10_000, 20),
    (100_000, 2),
    (1_000_000, 20),
    (20_000, 784),
]


def _compile():
    for places, order in product((4, None), ("file", "shuffle")):
        fit(Dataset.from_arrays(*points(100_000, 4, places=places)), Rule(order=order), epochs=1)


def _ratio(X, y, data, rule, theirs):
    repeats = 3 if X.size > 10**6 else 25
    ours, other = best_of(
        repeats, partial(fit, data, rule, epochs=EPOCHS), partial(theirs.fit, X, y)
    )
    return ours, other / ours


def shapes():
    yield (
        "Shape",
        "Building the Dataset",
        "`fit`, noisy",
        "Clean",
        "Noisy",
        "Clean, 17 digits",
        "Noisy, 17 digits",
    )
    _compile()
    theirs, ratios = Perceptron(shuffle=False, tol=None, max_iter=EPOCHS), []
    for rows, features in SHAPES:
        found = []
        for places, noise in product((4, None), (0, 0.1)):
            X, y = points(rows, features, noise, places)
            building = seconds(partial(Dataset.from_arrays, X, y))
            found.append((building, *_ratio(X, y, Dataset.from_arrays(X, y), Rule(), theirs)))
        ratios += [ratio for *_, ratio in found]
        yield f"{rows:,}×{features}", *map(ms, found[1][:2]), *(times(r, 3) for r in ratios[-4:])
    yield "Geometric mean of all", "", "", times(geometric_mean(ratios), 5), "", "", ""


def options():
    cases = [(10_000, 20), (100_000, 2), (1_000_000, 20)]
    yield "Option, on noisy rows", *(f"{rows:,}×{features}" for rows, features in cases)
    _compile()
    data = [(X, y, Dataset.from_arrays(X, y)) for X, y in (points(*case, 0.1) for case in cases)]
    plain = {"shuffle": False, "tol": None, "max_iter": EPOCHS}
    averaging = {"loss": "perceptron", "penalty": None, "learning_rate": "constant", "eta0": 1}
    for option, theirs, least in (
        ({"rate": "0.1"}, Perceptron(eta0=0.1, **plain), 3),
        ({"bias": "none"}, Perceptron(fit_intercept=False, **plain), 3),
        ({"bias": "radius"}, Perceptron(**plain), 3),
        ({"tie": "positive"}, Perceptron(**plain), 3),
        ({"threshold": "0.5"}, Perceptron(**plain), 3),
        ({"margin": "0.5"}, Perceptron(**plain), 3),
        ({"first_row": 50}, Perceptron(**plain), 3),
        ({"order": "shuffle"}, Perceptron(**plain | {"shuffle": True}), 2),
        ({"keep": "average"}, SGDClassifier(average=True, **averaging, **plain), 2),
    ):
        name = " ".join(f"`--{key.replace('_', '-')} {value}`" for key, value in option.items())
        yield name, *(times(_ratio(*case, Rule(**option), theirs)[1], least) for case in data)
