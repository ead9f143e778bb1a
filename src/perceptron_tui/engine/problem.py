"""A dataset and a rule, made ready for the loop."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask, slices
from perceptron_tui.engine.fast_forward import Loop
from perceptron_tui.engine.fixed_point import FixedPoint
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices import Alphas, Dense, Multiclass, Sparse
from perceptron_tui.engine.order import Order
from perceptron_tui.model.base import Judgement
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.kernels import GramRows, Kernel
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.rules.options import Rule

Weights = Linear | MulticlassLinear | Dual
"""What the loop's weights can be."""


class Problem:
    is_recorded = False
    """Whether its updates are a user's own, whose epochs are not known."""

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        if not (isinstance(dataset, Dataset) and isinstance(rule, Rule)):
            raise TypeError("Give a Dataset, from load or Dataset.from_arrays(X, y), and a Rule.")
        self.dataset, self.rule, self.update_rule = dataset, rule.fitted(dataset), rule.update_rule
        self.features = (
            dataset.features if self.update_rule.fixed_steps else dataset.features.as_floats()
        )
        """As the loop reads them."""
        self.gram = GramRows(_kernel(self.rule), self.features) if rule.kernel else None
        self.units = FixedPoint(dataset, self.features, self.rule, self.gram)
        self.order = Order(dataset, self.rule, self.features.stored)
        self.rows, self.width = len(dataset), len(self.units.start) - 1
        self.matrix = self._matrix()
        self.row_cells = self.features.size // max(1, self.rows) * self.units.vectors
        """How many cells a visit reads."""
        most = 2**19 // (self.width + 1)
        self.chunk_size = min(16384, max(2048, most))
        """Updates per yield at full speed."""
        if self.update_rule.sums_an_epoch:
            self.chunk_size = max(1, min(1024, most))
        elif self.features.is_sparse and self.adds_rows and not self.gram:
            # Each yield copies the weights, which must cost little beside the updates.
            self.chunk_size = min(2**18, max(16384, 2 * self.width // (self.row_cells + 1)))
        self.pass_cells = (
            self.order.rows * (self.width if self.gram else self.row_cells) + self.width
        )
        """How many cells are read to score every row."""
        self.scoring_chunk_size = min(
            self.chunk_size, max(1, 2**24 // (self.pass_cells + 16 * self.order.rows))
        )
        """Updates per yield, when each costs such a pass."""

    def _matrix(self) -> Dense | Sparse | Multiclass | Alphas:
        units, cells = self.units, self.features.stored
        if self.gram:
            return Alphas(self.dataset.labels, units.bias_input, units.bias_step, units.step)
        gains = units.bias_input, units.bias_step, units.step
        rows = Sparse.of(cells, *gains) if self.features.is_sparse else Dense(cells, *gains)
        if not self.dataset.is_multiclass:
            return rows
        later_wins, size = self.rule.tie == "positive", len(units.inputs)
        return Multiclass(rows, self.dataset.codes, units.vectors, size, later_wins, units.nudge)

    def loop(self) -> Loop:
        """A loop at the start of the run. Under a rule that sums an epoch, it logs every step."""
        log = self.new_log(self.chunk_size)
        if self.update_rule.sums_an_epoch:
            rows = self.rows
            log = Log(np.empty(rows, np.int64), np.empty(rows, np.int32), np.empty(rows))
        parts = self.dataset, self.rule, self.units, self.order, self.matrix, self.gram
        return Loop(*parts, judge=self.judge, log=log)

    def new_log(self, updates: int) -> Log:
        """With room for what this rule's updates need noting."""
        plain = self.update_rule.fixed_steps and not (self.rule.balance or self.rule.decay)
        summed = self.update_rule.sums_an_epoch
        return Log(
            visits=np.empty(updates, np.int64),
            indices=np.empty(updates, np.int32),
            steps=np.empty(updates, np.int8 if plain and not summed else np.float64),
            best_others=np.empty(updates if self.dataset.is_multiclass else 0, np.int16),
            sums=np.empty((updates if summed else 0, self.width + 1)),
        )

    def classifier(self, counts: NDArray[Any], divisor: int = 1) -> Weights:
        """The loop's weights, for everything outside the loop."""
        bias, weight = self.units.bias, self.units.weight
        if divisor != 1:
            bias, weight = bias / divisor, weight / divisor
        line = Linear(counts, bias, weight, self.rule.criterion)
        if self.gram:
            return Dual(line, self.dataset.labels, self.gram)
        return MulticlassLinear(line, self.units.vectors) if self.dataset.is_multiclass else line

    def judge(self, weights: Floats, index: int) -> Judgement:
        return self.classifier(weights).judge(self.dataset, index)

    def is_wrong(self, index: int, weights: Floats) -> bool:
        return bool(self.judge(weights, index).standing)

    def wrong(self, weights: Floats) -> Mask:
        return self.classifier(weights).scores(self.dataset.features).wrong(self.dataset.codes)

    def step_of(self, log: Log, place: int) -> Fraction:
        """An update's step in the user's numbers: how many times its row was added."""
        step = Fraction(log.steps[place].item())
        return step if self.update_rule.sums_an_epoch else step * self._step_unit

    @property
    def _step_unit(self) -> Fraction:
        if not self.update_rule.fixed_steps:
            return Fraction(1)
        return int(self.units.step) * self.units.weight * (1 if self.gram else self.features.scale)

    def replay(self, weights: Floats, log: Log, columns: Ints | None = None) -> Floats:
        """The given weights, then the weights after each update; or those at some places."""
        first = (weights if columns is None else weights[columns])[None]
        if self.update_rule.multiplies:
            active = self.matrix.moves(log, columns) != 0
            return np.concatenate([first, np.where(active, log.steps[:, None], 1)]).cumprod(axis=0)
        if self.update_rule.sums_an_epoch:
            moves = log.sums if columns is None else log.sums[:, columns]
        else:
            moves = self.matrix.moves(log, columns)
        trail = np.concatenate([first, moves])
        # One at a time and in order, as the loop adds them: float sums depend on the order.
        return np.cumsum(trail, axis=0, out=trail)

    @property
    def adds_rows(self) -> bool:
        """Whether each update is one row, added."""
        return not (self.update_rule.multiplies or self.update_rule.sums_an_epoch)

    def advance(self, weights: Floats, log: Log) -> Floats:
        """The weights after the updates."""
        if self.adds_rows:
            return self.matrix.advance(weights, log)
        for part in slices(log.size, len(weights)):
            weights = self.replay(weights, log.part(part))[-1].copy()
        return weights

    def epoch_steps(self, weights: Floats) -> tuple[Ints, Floats]:
        """The rows in the sum of an epoch that starts from these weights, and each one's step.

        The steps are in the user's numbers, before any --decay.
        """
        loop, visit, parts = self.loop(), 0, []
        loop.weights[:] = weights
        while visit < self.rows:
            log, visit = loop.run(visit, 0, self.rows, 1, loop.total)
            parts.append((log.indices.copy(), log.steps * float(self._step_unit)))
        indices, steps = map(np.concatenate, zip(*parts, strict=True))
        return indices, steps

    def causes(self, before: Floats, log: Log) -> Ints:
        """The rows in these epochs' sums, each as often as it took part."""
        rows = [self.epoch_steps(weights)[0] for weights in self.replay(before, log)[:-1]]
        return np.concatenate([log.indices[:0], *rows])

    def classes_moved(self, log: Log) -> Ints:
        """With many classes, for each update: the class that gained the row, and that lost it."""
        return np.column_stack([self.dataset.codes[log.indices], log.best_others])

    def inputs(self, index: int) -> Floats:
        """What a vector's weights are multiplied by in this row's score, in the loop's units."""
        if isinstance(self.matrix, Alphas):
            assert self.gram
            return np.append(self.units.bias_input, self.gram.row(index) * self.dataset.labels)
        return self.matrix.inputs(index)

    def influence(self, index: int) -> Floats:
        """For each row, how far a step of 1 by it moves this row's score, in the loop's units."""
        units = self.units
        products = (
            self.gram.row(index)
            if self.gram
            else self.features.stored_times(self.inputs(index)[1:])
        )
        return products * units.step + units.bias_step * units.bias_input

    def visit_scores(self, indices: Ints, trail: Floats) -> Floats:
        """Each row's score, or among many classes its margin, under its own row of weights."""
        if isinstance(self.matrix, Dense | Sparse):
            return self.matrix.scores(indices, trail)
        inputs = np.array([self.inputs(index) for index in indices.tolist()])
        scores = np.einsum("ikj,ij->ik", trail.reshape(len(trail), self.units.vectors, -1), inputs)
        return (
            self.margins(scores, self.dataset.codes[indices])[0]
            if self.dataset.is_multiclass
            else scores[:, 0]
        )

    def margins(self, scores: Floats, codes: Ints) -> tuple[Floats, Ints]:
        """From rows of the classes' scores: each row's margin, and its best other class."""
        best_others, margins = self.rule.criterion.compare(scores, codes)
        return margins, best_others

    def wrong_counts(self, trail: Floats) -> Ints:
        """How many rows are wrong under each row of weights, in one pass over the data."""
        counts, unsure = np.zeros(len(trail), np.int64), np.ones(len(trail), bool)
        if isinstance(self.matrix, Dense):
            counts, unsure = self._count_in_floats(trail)
        for place in np.flatnonzero(unsure):
            counts[place] = np.count_nonzero(self.wrong(trail[place]))
        return counts

    def _count_in_floats(self, trail: Floats) -> tuple[NDArray[np.int64], Mask]:
        """The counts, and which of them a row near its limit leaves unsure."""
        units, features = self.units, self.features
        counts, unsure = np.zeros(len(trail), np.int64), np.zeros(len(trail), bool)
        error_bound, scaled = units.error_bound(trail), trail[:, 1:] * float(features.scale)
        for part in slices(self.rows, len(trail)):
            gaps = scaled @ features.rows(part).T
            gaps += trail[:, :1] * units.bias_input - (units.limits[1] - units.limits[0]) / 2
            gaps *= self.dataset.labels[part].astype(np.float64)
            gaps -= units.limits.sum() / 2
            wrong = _row_counts(gaps < -error_bound)
            unsure |= _row_counts(gaps <= error_bound) > wrong
            counts += wrong
        return counts, unsure


def _kernel(rule: Rule) -> Kernel:
    name, offset = rule.kernel or "linear", rule.offset or Fraction(0)
    return Kernel(name, rule.degree or 1, offset, float(rule.gamma or 0))


def _row_counts(mask: Mask) -> Ints:
    # Counting along an axis is slow, unless the rows are short.
    if mask.shape[1] < 2000:
        return np.asarray(mask.sum(axis=1))
    return np.array([np.count_nonzero(row) for row in mask])
