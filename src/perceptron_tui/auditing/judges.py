"""Three opinions of each row's class, none of which has seen that row's label.

Each learns from the first rows of a shuffled dataset. It gives a score for each class, in units
that make a typical row's lead about 1.
"""

from typing import Any

import numpy as np

from perceptron_tui.auditing.space import squared_distances
from perceptron_tui.auditing.training import averaged_perceptrons
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.errors import Progress

NEIGHBOURS = 10
_FOLDS = 5
_MOST_REPEATS = 5
_EPOCHS = 10
# Chance matters less with more rows, so those get fewer repeats, and then fewer epochs.
_ROWS_REPEATED = 5000
_MOST_VISITS = 20_000
_RIDGE = 1e-2
_PRIOR_ROWS = 5


def leads(scores: Floats, codes: Ints) -> Floats:
    """Each row's score for its own class, less the best of the others."""
    own, others = (np.arange(len(codes)), codes), scores.copy()
    others[own] = -np.inf
    return np.asarray(scores[own] - others.max(axis=1))


def skill(named: Ints, codes: Ints, classes: int) -> float:
    """How much likelier a row is to have a label if it was `named` so: 0 for guesses, at most 1.

    This is markedness. Accuracy would not do: always naming the common class scores well. Nor
    would recall: a few wrong labels can outnumber a rare class's true rows.
    """
    sizes, times, hits = (
        np.bincount(each, minlength=classes) for each in (codes, named, codes[named == codes])
    )
    shares = sizes / len(codes)
    prior = _PRIOR_ROWS * shares  # So that one lucky hit counts for little.
    if_named = (hits + prior) / (times + _PRIOR_ROWS)
    if_not = (sizes - hits + prior) / (len(codes) - times + _PRIOR_ROWS)
    return float(shares @ (if_named - if_not))


class Perceptrons:
    """Averaged perceptrons with a margin. Each is trained without one fold of the rows."""

    def __init__(self, rows: Any, codes: Ints, classes: int, progress: Progress) -> None:
        count, width = rows.shape
        repeats = int(np.clip(_ROWS_REPEATED // count, 1, _MOST_REPEATS))
        epochs = int(np.clip(_MOST_VISITS // count, 2, _EPOCHS))
        folds = min(_FOLDS, count)
        held_out, lessons = [], []
        for repeat in range(repeats):
            random = np.random.default_rng(repeat)
            # Dealt out class by class, so that every fold has its share of a rare one.
            dealt = np.lexsort((random.random(count), codes))
            for fold in range(folds):
                held_out.append(dealt[fold::folds])
                lessons.append(random.permutation(np.delete(np.arange(count), held_out[-1])))
        self._unseen, self._weights = np.zeros((count, classes)), np.zeros((width + 1, classes))
        trained = averaged_perceptrons(rows, codes, classes, lessons, epochs, progress)
        for held, weights in zip(held_out, trained, strict=True):
            self._unseen[held] += rows[held] @ weights[1:] + weights[0]
            self._weights += weights / folds
        unit = np.abs(leads(self._unseen, codes)).mean() or 1
        self._unseen /= unit
        self._weights /= unit

    def read_through(self, mapping: Floats) -> None:
        """From now on, `mapping` turns the rows given into rows like those learnt from."""
        self._weights[1:] = mapping @ self._weights[1:]

    def scores(self, rows: Any, places: Ints) -> Floats:
        scores = rows @ self._weights[1:].astype(rows.dtype, copy=False) + self._weights[0]
        learnt = places < len(self._unseen)
        scores[learnt] = self._unseen[places[learnt]]
        return np.asarray(scores)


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
        mapping = axes / np.sqrt(sizes.clip(min=0) + _RIDGE)
        self._perceptrons = Perceptrons(kernel @ mapping, codes, classes, progress)
        self._perceptrons.read_through(mapping)

    def _kernel(self, distances: Floats) -> Floats:
        powers = distances[:, : self._landmarks] * -self._gamma
        return np.asarray(np.exp(powers.clip(-60, 0, out=powers), out=powers))

    def scores(self, distances: Floats, places: Ints) -> Floats:
        return self._perceptrons.scores(self._kernel(distances), places)


def votes(distances: Floats, places: Ints, codes: Ints, classes: int) -> Floats:
    """Each class's share of the nearest reference rows, which have these `codes`.

    Rows that tie for the last place all vote. A row's distance to itself is overwritten.
    """
    own = np.flatnonzero(places < len(codes))
    distances[own, places[own]] = np.inf
    last = min(NEIGHBOURS, len(codes) - 1) - 1
    reach = np.partition(distances, last, axis=1)[:, last, None]
    voted_on, voters = np.divmod(np.flatnonzero(distances <= reach), len(codes))
    counts = np.bincount(voted_on * classes + codes[voters], minlength=len(places) * classes)
    counts = counts.reshape(len(places), classes)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
