"""A dataset and a rule, put into the units that the loop counts in."""

from fractions import Fraction
from math import ceil, floor, lcm

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import EXACT_RANGE, Floats, Ints, Mask, slices
from perceptron_tui.data.text import counted
from perceptron_tui.engine import loop
from perceptron_tui.engine.classifier import Line, rounding_bound
from perceptron_tui.engine.options import Rule


class Problem:
    """Chooses units in which data, weights and scores are all whole numbers, if there are any.

    The loop's weights are a float64 array with the bias first. `line` turns them back into
    the user's numbers. The rate lives in the units alone, so it never causes rounding.
    """

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        if not (isinstance(dataset, Dataset) and isinstance(rule, Rule)):
            raise TypeError("Give a Dataset, from load or Dataset.from_arrays(X, y), and a Rule.")
        self.dataset, self.rule = dataset, rule
        features = dataset.features
        self.matrix = features.stored
        self.rows, self.width = len(dataset), features.count
        scale = features.scale
        reach = features.largest if features.integers is None else np.rint(features.largest * scale)

        gain = features.squared_radius if rule.bias == "radius" else Fraction(rule.has_bias)
        self.bias_gain = gain
        """An update moves the bias by rate × y × this."""
        bias_move, weight_move = rule.rate * (gain or 1), rule.rate / scale
        bias, *weights = _start(rule, self.width)
        moves = [bias / bias_move, *(weight / weight_move for weight in weights)]
        # One update is `step` units, fine enough that the start is whole too.
        step = lcm(*(move.denominator for move in moves))
        largest = max(Fraction(reach.max()), Fraction(1), *map(abs, moves))
        self.whole = features.integers is not None and step * largest < EXACT_RANGE
        step = step if self.whole else 1

        self.bias_unit, self.weight_unit = bias_move / step, weight_move / step
        self.score_unit = self.weight_unit / scale
        self.start = np.zeros(self.width + 1)
        self.start[: len(moves)] = [float(move * step) for move in moves]
        self.step, self.bias_step = float(step), float(step if gain else 0)
        self.bias_input = float(self.bias_unit / self.score_unit)
        self.limits = np.array([self._limit(-1), self._limit(1)])

        self.reach = np.concatenate([[self.bias_input], reach])
        """The largest input that each weight is multiplied by."""
        strides = np.concatenate([[self.bias_step], reach * self.step])
        self.stride = float(strides.max())
        """The most that one update can move any weight."""
        self._growth = float(strides @ self.reach)
        self._limit_size = float(np.abs(self.limits).max())
        self.batch = min(16384, max(2048, 2**19 // (self.width + 1)))
        """Updates per yield at full speed."""
        self.pass_batch = min(self.batch, max(1, 2**24 // (self.rows * (self.width + 16))))
        """The same, when each update costs a pass over the rows."""
        # The processor foresees only short rows taken in order.
        unforeseen = rule.order == "shuffle" or self.width >= 128
        self.ahead = 2 + 512 // self.width if unforeseen and self.matrix.nbytes > 2**20 else None
        """How many rows ahead the loop should fetch."""
        self._first_index = _first_index(dataset, rule.first_row)
        self._latest_order: tuple[int, Ints] | None = None

    def _limit(self, label: int) -> float:
        limit = self.rule.limit(label) / self.score_unit
        if not self.whole:
            return float(limit)
        # Halfway between the last wrong score and the first right one, so none is in doubt.
        return (floor(limit) if self.rule.tie_is_wrong(label) else ceil(limit) - 1) + 0.5

    def doubt(self, weights: Floats, updates: int = 0, terms: int = 0) -> float:
        """How far off a float score can be, from these weights and through so many updates."""
        size = (np.abs(weights) @ self.reach).max() + updates * self._growth + self._limit_size
        return rounding_bound(self.width + terms, float(size))

    def line(self, weights: Floats) -> Line:
        bias, *rest = weights.tolist()
        unit = self.weight_unit
        return Line(Fraction(bias) * self.bias_unit, tuple(Fraction(w) * unit for w in rest))

    def floats(self, weights: Floats) -> Floats:
        """Rows of loop weights in the user's numbers, each the float nearest to it."""
        floats = weights * float(self.weight_unit.numerator) / float(self.weight_unit.denominator)
        floats[..., 0] = weights[..., 0] * float(self.bias_unit.numerator)
        floats[..., 0] /= float(self.bias_unit.denominator)
        return floats

    def plain_numbers(self, trail: Floats) -> list[list[float]]:
        """As `floats`, but in lists and with whole numbers as ints."""
        floats = self.floats(trail)
        whole = (floats == np.rint(floats)) & (np.abs(floats) <= EXACT_RANGE)
        numbers = floats.astype(object)
        numbers[whole] = floats[whole].astype(np.int64)
        return list(numbers.tolist())

    def score(self, index: int, weights: Floats) -> Fraction:
        """One row's exact score, in the user's numbers."""
        row = self.matrix[index]
        used = np.flatnonzero((row != 0) & (weights[1:] != 0))
        pairs = zip(weights[1:][used].tolist(), row[used].tolist(), strict=True)
        exact = int if self.whole else Fraction
        total = sum(exact(w) * exact(x) for w, x in pairs)
        return Fraction(weights[0]) * self.bias_unit + total * self.score_unit

    def float_scores(self, indices: Ints, weights: Floats) -> Floats:
        """Each row's score under its own row of weights, in loop units and to within `doubt`."""
        products = np.einsum("ij,ij->i", weights[:, 1:], self.matrix[indices])
        return np.asarray(products + weights[:, 0] * self.bias_input)

    def is_wrong(self, index: int, weights: Floats) -> bool:
        return self.rule.is_wrong(int(self.dataset.labels[index]), self.score(index, weights))

    def wrong_counts(self, weights: Floats) -> Ints:
        """How many rows are wrong under each row of `weights`."""
        counts = np.zeros(len(weights), np.int64)
        doubt, features = self.doubt(weights), self.dataset.features
        scaled = weights[:, 1:] * float(features.scale)
        for part in slices(self.rows, len(weights)):
            labels = self.dataset.labels[part].astype(np.float64)
            gaps = scaled @ features.values[part].T
            gaps += weights[:, :1] * self.bias_input - (self.limits[1] - self.limits[0]) / 2
            gaps *= labels
            gaps -= self.limits.sum() / 2
            wrong = _row_counts(gaps < -doubt)
            for which in np.flatnonzero(_row_counts(gaps <= doubt) > wrong):
                doubtful = part.start + np.flatnonzero(np.abs(gaps[which]) <= doubt)
                wrong[which] += self._settle(doubtful, weights[which]).sum()
            counts += wrong
        return counts

    def _settle(self, indices: Ints, weights: Floats) -> Mask:
        if weights[1:].any():
            return np.array([self.is_wrong(index, weights) for index in indices])
        # Every row has the same score, as at a zero start.
        score = self.score(0, weights)
        positive = self.dataset.labels[indices] > 0
        return np.where(positive, self.rule.is_wrong(1, score), self.rule.is_wrong(-1, score))

    def replay(self, weights: Floats, indices: Ints) -> Floats:
        """The given weights, then the weights after each of these rows' updates."""
        trail = np.empty((len(indices) + 1, self.width + 1))
        trail[0] = weights
        labels = self.dataset.labels[indices].astype(np.float64)
        trail[1:, 0] = labels * self.bias_step
        np.multiply(self.matrix[indices], (labels * self.step)[:, None], out=trail[1:, 1:])
        # One at a time and in order, as the loop adds them: float sums depend on the order.
        return np.cumsum(trail, axis=0, out=trail)

    def visit_after(self, update_visit: int) -> int:
        """The visit that follows an update."""
        if self.rule.order == "restart":
            return (update_visit // self.rows + 1) * self.rows
        return update_visit + 1

    def epoch_of(self, visits_done: int) -> int:
        """The epoch, from 1, that the last of so many visits belongs to."""
        return max(0, visits_done - 1) // self.rows + 1

    def file_order(self) -> Ints:
        order = np.arange(self.rows, dtype=np.uint32)
        return np.roll(order, -self._first_index) if self._first_index else order

    def order(self, visit: int) -> Ints:
        """The indices of the rows, as the epoch of this visit takes them."""
        shuffled = self.rule.order == "shuffle"
        epoch = visit // self.rows if shuffled else 0
        latest = self._latest_order
        if latest is None or latest[0] != epoch:
            order = self.file_order()
            if shuffled:
                loop.shuffle(order, self.rule.seed, epoch)
            latest = self._latest_order = epoch, order
        return latest[1]

    def index_at(self, visit: int) -> int:
        return int(self.order(visit)[visit % self.rows])


def _row_counts(mask: Mask) -> Ints:
    # Counting along an axis is slow, unless the rows are short.
    if mask.shape[1] < 2000:
        return np.asarray(mask.sum(axis=1))
    return np.array([np.count_nonzero(row) for row in mask])


def _start(rule: Rule, width: int) -> list[Fraction]:
    """The bias, and the weights unless they are all zero."""
    if rule.start is None:
        return [Fraction(0)]
    if len(rule.start) != width + rule.has_bias:
        parts = f"{'the bias, then ' * rule.has_bias}{counted(width, 'weight')}"
        raise PerceptronError(
            f"--start needs {counted(width + rule.has_bias, 'number')} ({parts}), "
            f"but has {len(rule.start)}."
        )
    return [Fraction(0)] * (not rule.has_bias) + list(rule.start)


def _first_index(dataset: Dataset, first_row: int) -> int:
    """Where epochs start: at that row, or at the next one in use."""
    if first_row > dataset.rows[-1]:
        raise PerceptronError(f"--first-row {first_row} is past the last row, {dataset.rows[-1]}.")
    return int(np.searchsorted(dataset.rows, first_row))
