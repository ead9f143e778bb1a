"""Three estimates of each row's class, none of which has seen that row's label.

They come from averaged perceptrons, the same under an RBF kernel, and the nearest neighbours. Each
gives a score for each class, in units that make a typical row's margin about 1.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints, slices
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import Progress
from perceptron_tui.rules.options import Rule

Scorer = Callable[[Any, Ints], Floats]
"""Gives a score for each class, to some rows with these indices in the shuffled order."""

# These weights were chosen on the first tables of benchmarks/audit.py.
_LINEAR_WEIGHT, _KERNEL_WEIGHT, _NEIGHBOURS_WEIGHT = 1 / 7, 4 / 7, 2 / 7
_NEIGHBOURS = 10
_FOLDS = 5
_RIDGE = 1e-2
# Chance matters less with more rows, so those get fewer repeats, and then fewer epochs.
_MOST_REPEATS, _ROWS_REPEATED = 5, 5000
_MOST_EPOCHS, _MOST_VISITS = 10, 20_000
# These limits keep time and memory linear in the number of rows.
_MOST_LINEAR_ROWS = 10_000
_MOST_KERNEL_ROWS = 3000
_MOST_LANDMARKS = 600
_FEWEST_REFERENCES = 200
_MOST_DISTANCES = 20_000_000
_BLOCK_CELLS = 1 << 18
# Sparse rows that use no more columns than this are treated as an ordinary table.
_MOST_FILLED_IN = 200


def estimate(dataset: Dataset, progress: Progress) -> tuple[Floats, Ints]:
    """Return the margin of each row's own class, and the class that fits each row best."""
    order = _shuffled(dataset.codes)
    scaled, codes = _scaler(dataset.columns), dataset.codes[order]
    count, classes = len(order), int(codes.max()) + 1
    wanted = max(_MOST_DISTANCES // count, _FEWEST_REFERENCES, _NEIGHBOURS * classes)
    references = min(count, wanted, _MOST_KERNEL_ROWS)
    sample = scaled(order[:_MOST_LINEAR_ROWS])
    linear = _perceptrons(sample, codes, lambda done: progress(0.2 * done))
    landmarks = sample[: min(references, _MOST_LANDMARKS)]
    among = _squared_distances(sample[:_MOST_KERNEL_ROWS], landmarks).astype(float)
    kernel = _kernel_perceptrons(among, codes, lambda done: progress(0.2 + 0.4 * done))
    margins, best = np.empty(count), np.empty(count, np.int64)
    for part in slices(count, references + classes, _BLOCK_CELLS):
        progress(0.6 + 0.4 * part.start / count)
        rows, indices = scaled(order[part]), np.arange(*part.indices(count))
        distances = _squared_distances(rows, sample[:references])
        scores = _LINEAR_WEIGHT * linear(rows, indices)
        scores += _KERNEL_WEIGHT * kernel(distances, indices)
        scores += _NEIGHBOURS_WEIGHT * _votes(distances, indices, codes[:references], classes)
        margins[order[part]], best[order[part]] = _margins(scores, codes[part]), scores.argmax(1)
    return margins, best


def _shuffled(codes: Ints) -> Ints:
    """Shuffle the rows, but put a few of every class first, so that no sample misses a class."""
    order = np.random.default_rng(0).permutation(len(codes))
    by_class = np.argsort(codes[order], kind="stable")
    grouped, turns = codes[order][by_class], np.empty(len(codes), np.int16)
    turns[by_class] = np.minimum(np.arange(len(codes)) - grouped.searchsorted(grouped), _NEIGHBOURS)
    return order[np.argsort(turns, kind="stable")]


def _margins(scores: Floats, codes: Ints) -> Floats:
    """Return each row's score for its own class, minus its score for the best other class."""
    own, others = (np.arange(len(codes)), codes), scores.copy()
    others[own] = -np.inf
    return np.asarray(scores[own] - others.max(axis=1))


def _scaler(columns: Features) -> Callable[[Ints], Any]:
    """Return a function that gives the rows at some indices, standardized.

    Wide sparse rows get length 1 instead, as centring would fill in their zeros.
    """
    used = columns.used_columns() if columns.is_sparse else slice(None)
    values = columns.values[:, used]
    largest = np.where(columns.largest > 0, columns.largest, 1)[used]
    if columns.is_sparse and len(largest) > _MOST_FILLED_IN:
        values = values * (1 / largest)
        lengths = np.sqrt(_squared_lengths(values))
        values = (values * (1 / np.where(lengths > 0, lengths, 1))[:, None]).tocsr()
        return lambda indices: values[indices]

    def shrunk(indices: Ints | slice) -> Any:
        """The values are at most 1, so that no square overflows."""
        return (values[indices].toarray() if columns.is_sparse else values[indices]) / largest

    parts = list(slices(len(columns), len(largest) + 1))
    mean = sum(shrunk(part).sum(axis=0) for part in parts) / len(columns)
    spread = np.sqrt(sum(((shrunk(part) - mean) ** 2).sum(axis=0) for part in parts) / len(columns))
    spread[spread <= 1e-13] = np.inf  # What is left of a constant column is only rounding.
    return lambda indices: (shrunk(indices) - mean) / spread


def _squared_lengths(rows: Any) -> Floats:
    return np.asarray((rows * rows).sum(axis=1))


def _squared_distances(rows: Any, references: Any) -> Any:
    """Work in single precision, which is twice as quick and is enough for a ranking."""
    products = rows.astype(np.float32) @ (-2 * references).astype(np.float32).T
    distances = products if isinstance(products, np.ndarray) else products.toarray()
    distances += _squared_lengths(rows).astype(np.float32)[:, None]
    distances += _squared_lengths(references).astype(np.float32)
    return distances


def _perceptrons(rows: Any, codes: Ints, progress: Progress, mapping: Any = None) -> Scorer:
    """Train averaged perceptrons with a margin on the first rows, each without one fold of them.

    With a `mapping`, they learn from the rows times that matrix.
    """
    rows = rows if mapping is None else rows @ mapping
    (count, width), classes = rows.shape, int(codes.max()) + 1
    names = tuple(map(str, range(classes)))
    repeats = int(np.clip(_ROWS_REPEATED // count, 1, _MOST_REPEATS))
    epochs = int(np.clip(_MOST_VISITS // count, 2, _MOST_EPOCHS))
    folds, margin = min(_FOLDS, count), round(float(_squared_lengths(rows).mean()) + 1, 2)
    rule = Rule(margin=margin, order="shuffle", keep="average")
    features = Features.from_values(rows, IndexedNames(width), decimal=False)
    test_scores, total = np.zeros((count, classes)), np.zeros((width + 1, classes))
    for repeat in range(repeats):
        random = np.random.default_rng(repeat)
        # The rows are dealt out class by class, so that every fold has its share of a rare one.
        dealt = np.lexsort((random.random(count), codes[:count]))
        for number in range(folds):
            progress((repeat + number / folds) / repeats)
            test = dealt[number::folds]
            train = random.permutation(np.delete(np.arange(count), test))
            fold = Dataset.of_features("fold", features.take(train), codes[train], names)
            result = Run(Problem(fold, rule), Limits(epochs=epochs)).finish()
            # There is a column for each class, bias first. Of two classes, the first has zeros.
            learned = np.vstack([result.bias, np.array(result.weights, float, ndmin=2).T])
            weights = np.pad(learned, [(0, 0), (classes - learned.shape[1], 0)])
            test_scores[test] += rows[test] @ weights[1:] + weights[0]
            total += weights / folds
    unit = np.abs(_margins(test_scores, codes[:count])).mean() or 1
    # Mapping the weights once saves mapping every row that is scored.
    slopes = (total[1:] if mapping is None else mapping @ total[1:]) / unit

    def scores(rows: Any, indices: Ints) -> Floats:
        """A row that was trained on is scored only by the perceptrons that did not see it."""
        found = rows @ slopes.astype(rows.dtype, copy=False) + total[0] / unit
        found[indices < count] = test_scores[indices[indices < count]] / unit
        return np.asarray(found)

    return scores


def _kernel_perceptrons(distances: Floats, codes: Ints, progress: Progress) -> Scorer:
    """The same under an RBF kernel, approximated by Nyström's method.

    Here a row is given by its squared distances to the first rows, which are the landmarks.
    """
    landmarks = distances.shape[1]
    apart = distances[:landmarks][distances[:landmarks] > 1e-4 * distances[:landmarks].mean()]
    gamma = 2 / float(np.median(apart)) if len(apart) else 1.0

    def kernel(distances: Floats) -> Any:
        powers = distances[:, :landmarks] * -gamma
        return np.exp(powers.clip(-60, 0, out=powers), out=powers)

    sizes, axes = np.linalg.eigh(kernel(distances[:landmarks]))
    mapping = axes / np.sqrt(sizes.clip(min=0) + _RIDGE)
    scores = _perceptrons(kernel(distances), codes, progress, mapping)
    return lambda distances, indices: scores(kernel(distances), indices)


def _votes(distances: Floats, indices: Ints, codes: Ints, classes: int) -> Floats:
    """Return each class's share of the nearest reference rows, whose classes are `codes`.

    Rows that tie for the last place all vote. A row's distance to itself is overwritten.
    """
    own = np.flatnonzero(indices < len(codes))
    distances[own, indices[own]] = np.inf
    last = min(_NEIGHBOURS, len(codes) - 1) - 1
    reach = np.partition(distances, last, axis=1)[:, last, None]
    voted_on, voters = np.divmod(np.flatnonzero(distances <= reach), len(codes))
    counts = np.bincount(voted_on * classes + codes[voters], minlength=len(indices) * classes)
    counts = counts.reshape(len(indices), classes)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
