"""Three opinions of each row's class, none of which has seen that row's label.

Each learns from the first rows of a shuffled dataset. It gives a score for each class, in units
that make a typical row's lead about 1.
"""

from typing import Any

import numpy as np

from perceptron_tui.analysis.audit.space import squared_distances, squared_lengths
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress
from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.data.sparse.features import features_from
from perceptron_tui.data.sparse.names import IndexedNames
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run

NEIGHBOURS = 10
_FOLDS = 5
_MOST_REPEATS = 5
_EPOCHS = 10
# Chance matters less with more rows, so those get fewer repeats, and then fewer epochs.
_ROWS_REPEATED = 5000
_MOST_VISITS = 20_000
_RIDGE = 1e-2


def leads(scores: Floats, codes: Ints) -> Floats:
    """Each row's score for its own class, less the best of the others."""
    own, others = (np.arange(len(codes)), codes), scores.copy()
    others[own] = -np.inf
    return np.asarray(scores[own] - others.max(axis=1))


class Perceptrons:
    """Averaged perceptrons with a margin. Each is trained without one fold of the rows."""

    def __init__(self, rows: Any, codes: Ints, classes: int, progress: Progress) -> None:
        count, width = rows.shape
        margin = round(float(squared_lengths(rows).mean()) + 1, 2)
        repeats = int(np.clip(_ROWS_REPEATED // count, 1, _MOST_REPEATS))
        limits = Limits(None, None, int(np.clip(_MOST_VISITS // count, 2, _EPOCHS)))
        features = features_from(rows.copy(), IndexedNames(width), decimal=False)
        self._unseen, self._weights = np.zeros((count, classes)), np.zeros((width + 1, classes))
        folds = min(_FOLDS, count)
        for repeat in range(repeats):
            random = np.random.default_rng(repeat)
            # Dealt out class by class, so that every fold has its share of a rare one.
            dealt = np.lexsort((random.random(count), codes))
            for fold in range(folds):
                progress((repeat + fold / folds) / repeats)
                held = dealt[fold::folds]
                taught = random.permutation(np.delete(np.arange(count), held))
                weights = _fitted(features.take(taught), codes[taught], classes, margin, limits)
                self._unseen[held] += rows[held] @ weights[1:] + weights[0]
                self._weights += weights / folds
        unit = np.abs(leads(self._unseen, codes)).mean() or 1
        self._unseen /= unit
        self._weights /= unit

    def scores(self, rows: Any, places: Ints, mapping: Floats | None = None) -> Floats:
        """`mapping` turns the rows given into rows like those that were learnt from."""
        weights = self._weights[1:] if mapping is None else mapping @ self._weights[1:]
        scores = rows @ weights.astype(rows.dtype) + self._weights[0]
        learnt = places < len(self._unseen)
        scores[learnt] = self._unseen[places[learnt]]
        return np.asarray(scores)


def _fitted(features: Features, codes: Ints, classes: int, margin: float, limits: Limits) -> Floats:
    """A column of weights for each class, bias first."""
    names, numbers = tuple(map(str, range(classes))), np.arange(1, len(codes) + 1)
    dataset = Dataset("fold", features, features, codes.astype(np.int16), numbers, names)
    rule = Rule(margin=margin, order="shuffle", keep="average")
    line = Run(Problem(dataset, rule), limits).finish().line
    if dataset.many:
        return np.column_stack([vector.floats for vector in line.vectors])
    return np.column_stack([np.zeros_like(line.floats), line.floats])


class CurvedPerceptrons:
    """The same under an RBF kernel, which is approximated on landmarks (Nyström's method)."""

    def __init__(
        self, rows: Any, codes: Ints, classes: int, landmarks: int, progress: Progress
    ) -> None:
        """The first rows are the landmarks."""
        self._landmarks = landmarks
        distances = squared_distances(rows, rows[:landmarks]).astype(float)
        among = distances[:landmarks]
        apart = among[among > 1e-4 * among.mean()]
        self._gamma = 2 / float(np.median(apart)) if len(apart) else 1.0
        kernel = self._kernel(distances)
        sizes, axes = np.linalg.eigh(kernel[:landmarks])
        self._mapping = axes / np.sqrt(sizes.clip(min=0) + _RIDGE)
        self._perceptrons = Perceptrons(kernel @ self._mapping, codes, classes, progress)

    def _kernel(self, distances: Floats) -> Floats:
        powers = distances[:, : self._landmarks] * -self._gamma
        return np.asarray(np.exp(powers.clip(-60, 0, out=powers), out=powers))

    def scores(self, distances: Floats, places: Ints) -> Floats:
        return self._perceptrons.scores(self._kernel(distances), places, self._mapping)


def votes(distances: Floats, places: Ints, codes: Ints, classes: int) -> Floats:
    """Each class's share of the nearest reference rows, which have these `codes`.

    Rows that tie for the last place all vote. A row's distance to itself is overwritten.
    """
    own = np.flatnonzero(places < len(codes))
    distances[own, places[own]] = np.inf
    last = min(NEIGHBOURS, len(codes) - 1) - 1
    reach = np.partition(distances, last, axis=1)[:, last, None]
    members = (codes[:, None] == np.arange(classes)).astype(np.float32)
    counts = (distances <= reach).astype(np.float32) @ members
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
