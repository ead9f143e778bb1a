"""The directions to plot many features along."""

from typing import Any

import numpy as np

from perceptron_tui.data.features import Features, Floats, Ints

_MOST_SPARSE_COLUMNS = 1000
_SPARSE_ROWS = 2000


class Spread:
    """The directions in which the features vary most, judged on a sample."""

    def __init__(self, features: Features) -> None:
        self._count = features.count
        self._columns: Ints | slice = slice(None)
        if features.is_sparse:
            features = features.take(slice(None, None, max(1, len(features) // _SPARSE_ROWS)))
            self._columns = _heaviest(features, _MOST_SPARSE_COLUMNS)
            features = features.select(self._columns)
        values = features.rows()
        wanted = min(2000, max(50, 200_000 // values.shape[1]))
        sample = values[:: max(1, len(values) // wanted)]
        sample = sample - sample.mean(axis=0)
        sample /= np.abs(sample).max() or 1
        if len(sample) < sample.shape[1]:
            axes = np.linalg.eigh(sample @ sample.T)[1].T @ sample
        else:
            variances, directions = np.linalg.eigh(sample.T @ sample)
            axes = directions.T * np.sqrt(np.abs(variances))[:, None]
        self._axes = axes[::-1][:24]

    def widest(self, normal: Floats | None = None) -> Floats:
        """The widest direction, at right angles to a vector of length 1 if one is given."""
        axes = self._axes
        if normal is not None and (size := np.linalg.norm(part := normal[self._columns])):
            axes = axes - np.outer(axes @ part / size, part / size)
        mix = np.linalg.eigh(axes @ axes.T)[1][:, -1]
        # Either sign would do. A fixed choice keeps the picture from flipping at every step.
        direction = axes.T @ mix * (1 if mix @ 0.5 ** np.arange(len(mix)) >= 0 else -1)
        length = np.linalg.norm(direction)
        widest = np.zeros(self._count)
        if length > 1e-9:
            widest[self._columns] = direction / length
        return widest


def _heaviest(features: Features, count: int) -> Ints:
    sums = (features.values**2).sum(axis=0)
    used = np.flatnonzero(sums) if sums.any() else np.zeros(1, np.int64)
    return np.sort(used[np.argsort(-sums[used], kind="stable")[:count]])


def telling_pair(columns: Features) -> tuple[int, int]:
    """The two columns to plot first: those that vary, and measures before flags of 0 and 1."""
    sample = columns.take(slice(1000))
    if columns.is_sparse:
        values: Any = sample.values
        merits = np.bincount(values.indices, minlength=columns.count)
        measures = np.bincount(values.indices[values.data != 1], minlength=columns.count) > 0
    else:
        values = sample.rows()
        spans = np.ptp(values, axis=0)
        measures = ((values != 0) & (values != 1)).any(axis=0) & (spans > 0)
        # The file's order will do, unless it begins as an image's corner, where nothing varies.
        merits = spans > 0 if spans[:2].all() else spans
    places = np.union1d([0, 1], np.flatnonzero(merits))
    order = np.lexsort((-merits[places].astype(float), ~measures[places]))
    first, second = places[order[:2]].tolist()
    return first, second
