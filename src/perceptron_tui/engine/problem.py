"""A dataset and a rule, made ready for the loop."""

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask, slices
from perceptron_tui.engine.classifier import Linear, Scores
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices import Dense, Prefetched
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.order import Order
from perceptron_tui.engine.units import Units


class Problem:
    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        if not (isinstance(dataset, Dataset) and isinstance(rule, Rule)):
            raise TypeError("Give a Dataset, from load or Dataset.from_arrays(X, y), and a Rule.")
        self.dataset, self.rule = dataset, rule
        self.rows, self.width = len(dataset), dataset.features.count
        self.units = units = Units(dataset.features, rule)
        self.order = Order(dataset, rule)
        cells = dataset.features.stored
        unforeseen = (self.width >= 128 or not self.order.repeats) and cells.nbytes > 2**20
        kind = Prefetched if unforeseen else Dense
        self.matrix = kind(cells, units.bias_input, units.bias_step, units.step)
        self.batch = min(16384, max(2048, 2**19 // (self.width + 1)))
        """Updates per yield at full speed."""
        self.pass_batch = min(self.batch, max(1, 2**24 // (self.order.rows * (self.width + 16))))
        """The same, when each update costs a pass over the rows."""

    def classifier(self, weights: Floats) -> Linear:
        """The loop's weights, for everything outside the loop."""
        return Linear(weights, self.units.bias, self.units.weight, self.rule.criterion)

    def is_wrong(self, index: int, weights: Floats) -> bool:
        return bool(self.classifier(weights).standing(self.dataset, index))

    def replay(self, weights: Floats, log: Log, columns: Ints | None = None) -> Floats:
        """The given weights, then the weights after each update; or those at some places."""
        first = weights if columns is None else weights[columns]
        trail = np.concatenate([first[None], self.matrix.moves(log, columns)])
        # One at a time and in order, as the loop adds them: float sums depend on the order.
        return np.cumsum(trail, axis=0, out=trail)

    def influence(self, index: int) -> Floats:
        """For each row, how far a step of 1 by it moves this row's score, in the loop's units."""
        features, units = self.dataset.features, self.units
        row = features.stored[index].astype(np.float64) * float(features.scale) * units.step
        return features.times(row) + units.bias_step * units.bias_input

    def wrong_counts(self, trail: Floats) -> Ints:
        """How many rows are wrong under each row of weights, in one pass over the data."""
        units, features = self.units, self.dataset.features
        counts, unsure = np.zeros(len(trail), np.int64), np.zeros(len(trail), bool)
        doubt, scaled = units.doubt(trail), trail[:, 1:] * float(features.scale)
        for part in slices(self.rows, len(trail)):
            gaps = scaled @ features.rows(part).T
            gaps += trail[:, :1] * units.bias_input - (units.limits[1] - units.limits[0]) / 2
            gaps *= self.dataset.labels[part].astype(np.float64)
            gaps -= units.limits.sum() / 2
            wrong = _row_counts(gaps < -doubt)
            unsure |= _row_counts(gaps <= doubt) > wrong
            counts += wrong
        for place in np.flatnonzero(unsure):
            scores = Scores(self.classifier(trail[place]), features)
            counts[place] = np.count_nonzero(scores.wrong(self.dataset.labels))
        return counts


def _row_counts(mask: Mask) -> Ints:
    # Counting along an axis is slow, unless the rows are short.
    if mask.shape[1] < 2000:
        return np.asarray(mask.sum(axis=1))
    return np.array([np.count_nonzero(row) for row in mask])
