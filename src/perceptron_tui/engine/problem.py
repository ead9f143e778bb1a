"""A dataset and a rule, made ready for the loop."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask, slices
from perceptron_tui.engine import compiling, matrices
from perceptron_tui.engine.fast_forward import Loop
from perceptron_tui.engine.fixed_point import FixedPoint
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices import Alphas, Dense, Multiclass, Multiplying, Sparse
from perceptron_tui.engine.order import Order
from perceptron_tui.model.base import Judgement
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.kernels import GramRows, Kernel
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.rules.options import Rule

Weights = Linear | MulticlassLinear | Dual
"""The kinds of model that the loop's weights can stand for."""


class Problem:
    is_recorded = False
    """Whether its updates are a user's own, whose epochs are not known."""

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self.dataset, self.rule, self.update_rule = dataset, rule.fitted(dataset), rule.update_rule
        rule, features = self.rule, dataset.features
        self.features = features if self.update_rule.fixed_steps else features.as_floats()
        """The features as the loop reads them."""
        shape = rule.degree or 1, rule.offset or Fraction(0), float(rule.gamma or 0)
        self.gram = GramRows(Kernel(rule.kernel, *shape), self.features) if rule.kernel else None
        self.units = FixedPoint(dataset, self.features, rule, self.gram)
        self.order = Order(dataset, rule, self.features.stored)
        self.rows, self.width = len(dataset), len(self.units.start) - 1
        self.matrix = self._matrix()
        self.row_cells = features.size // self.order.rows * self.units.vectors
        """How many cells a visit reads."""
        self.pass_cells = self.rows * (self.width if self.gram else self.row_cells) + self.width
        """How many cells are read to score every row."""
        most = 2**19 // (self.width + 1)
        self.chunk_size = min(16384, max(2048, most))
        """How many updates are made at a time at full speed."""
        if self.update_rule.sums_an_epoch:
            self.chunk_size = max(1, min(1024, most))
        elif features.is_sparse and self.adds_rows and not self.gram:
            # Each chunk copies the weights, which must cost little beside its updates.
            self.chunk_size = min(2**18, max(16384, 2 * self.width // (self.row_cells + 1)))
        passes = 2**24 // (self.pass_cells + 16 * self.order.rows)
        self.scoring_chunk_size = min(self.chunk_size, max(1, passes))
        """How many updates are made at a time when each costs a pass over the rows."""

    def _matrix(self) -> Any:
        units, cells, data = self.units, self.features.stored, self.dataset
        gains = units.bias_input, units.bias_step, units.step
        if self.gram:
            return Alphas(data.labels, *gains)
        rows: Dense | Sparse = Dense(cells, *gains)
        if self.features.is_sparse:  # Compiled code would check a signed index for being negative.
            columns = cells.indices.astype(np.int32, copy=False).view(np.uint32)
            rows = Sparse(cells.data, columns, cells.indptr.astype(np.uint32), *gains)
        if not data.is_multiclass:
            return rows
        later_wins, size = self.rule.tie == "positive", len(units.inputs)
        return Multiclass(rows, data.codes, units.vectors, size, later_wins, units.nudge)

    def loop(self) -> Loop:
        """A loop at the start of the run. Under a rule that sums an epoch, it logs every step."""
        log, rows = self.new_log(self.chunk_size), self.rows
        if self.update_rule.sums_an_epoch:
            log = Log(np.empty(rows, np.int64), np.empty(rows, np.int32), np.empty(rows))
        parts = self.dataset, self.rule, self.units, self.order, self.matrix, self.gram
        return Loop(*parts, self.judge, log)

    def new_log(self, updates: int) -> Log:
        """An empty log with room for so many of this rule's updates."""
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
        """The model whose weights are these, in the loop's units, divided by `divisor`."""
        units = self.units
        flat = Linear(counts, units.bias, units.weight, self.rule.criterion)
        if divisor != 1:
            flat = replace(flat, bias_unit=units.bias / divisor, weight_unit=units.weight / divisor)
        if self.gram:
            return Dual(flat, self.dataset.labels, self.gram)
        return MulticlassLinear(flat, units.vectors) if self.dataset.is_multiclass else flat

    def judge(self, weights: Floats, index: int) -> Judgement:
        return self.classifier(weights).judge(self.dataset, index)

    def is_wrong(self, index: int, weights: Floats) -> bool:
        return bool(self.judge(weights, index).standing)

    def wrong(self, weights: Floats) -> Mask:
        return self.classifier(weights).scores(self.dataset.features).wrong(self.dataset.codes)

    def step_of(self, log: Log, index: int) -> Fraction:
        """An update's step in the user's numbers: how many times its row was added."""
        step = Fraction(log.steps[index].item())
        return step if self.update_rule.sums_an_epoch else step * self.units.rate

    @property
    def adds_rows(self) -> bool:
        """Whether each update adds one row."""
        return not (self.update_rule.multiplies or self.update_rule.sums_an_epoch)

    def replay(self, weights: Floats, log: Log, columns: Ints | None = None) -> Floats:
        """The given weights, then the weights after each update; or only some columns of them."""
        columns = np.arange(len(weights)) if columns is None else np.array(columns, np.int64)
        trail = np.empty((log.size + 1, len(columns)))
        trail[0] = weights[columns]
        if self.update_rule.sums_an_epoch:
            trail[1:] = log.sums[:, columns]
            return np.cumsum(trail, axis=0, out=trail)
        self._repeat(weights, log, columns, trail[1:])
        return trail

    def advance(self, weights: Floats, log: Log) -> Floats:
        """The weights after the updates."""
        if self.update_rule.sums_an_epoch:
            return np.array(self.replay(weights, log)[-1])
        return self._repeat(weights, log, np.empty(0, np.int64), np.empty((0, 0)))

    def _repeat(self, weights: Floats, log: Log, columns: Ints, trail: Floats) -> Floats:
        X, weights, best_other = self.matrix, np.array(weights, float), np.zeros(1, np.int64)
        if isinstance(X, Multiclass):
            X = X._replace(best_other=best_other)
        elif self.update_rule.multiplies:
            X = Multiplying(X)
        log = log._replace(indices=log.indices.astype(np.int32), steps=log.steps.astype(float))
        work = (0 if self.gram else self.row_cells // self.units.vectors) + len(columns) + 6
        arguments = X, weights, log, best_other, columns, trail
        compiling.call(matrices.repeat_updates, log.size * work, *arguments)
        return weights

    def total(self, log: Log, times: Ints) -> Floats:
        """The sum of updates that add rows, with each one counted so many times."""
        steps, units = log.steps * times.astype(float), self.units
        if units.exact or self.gram or self.features.is_sparse:
            return self.advance(np.zeros(self.width + 1), log._replace(steps=steps))
        # Floats are summed by NumPy, so a short run needs no compiling to be averaged.
        totals = np.zeros((units.vectors, len(units.inputs)))
        for code, total in enumerate(totals):
            signs = self.matrix.signs(log, [code])[:, 0] if units.vectors > 1 else np.ones(log.size)
            indices, signed = log.indices[signs != 0], (steps * signs)[signs != 0]
            for part in slices(len(indices), len(total)):
                total[1:] += signed[part] @ self.features.stored.take(indices[part], axis=0)
            total[0] = signed.sum() * units.bias_step
        return totals.ravel()

    def epoch_steps(self, weights: Floats) -> tuple[Ints, Floats]:
        """The rows in the sum of an epoch that starts from these weights, and each one's step.

        The steps are in the user's numbers, before any --decay.
        """
        loop, rate = self.loop(), float(self.units.rate)
        loop.weights[:] = weights
        parts = [(log.indices.copy(), log.steps * rate) for log in loop.sum_epoch(0)]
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
        if self.gram:
            return np.append(self.units.bias_input, self.gram.row(index) * self.dataset.labels)
        return np.append(self.units.bias_input, self.features.stored_rows(np.array([index])))

    def influence(self, index: int) -> Floats:
        """For each row, how far a step of 1 by it moves this row's score, in the loop's units."""
        units, row = self.units, self.inputs(index)[1:]
        products = self.gram.row(index) if self.gram else self.features.stored_times(row)
        return products * units.step + units.bias_step * units.bias_input

    def visit_scores(self, indices: Ints, trail: Floats) -> Floats:
        """Each row's score, or among many classes its margin, under its own row of weights."""
        if self.gram:
            rows = np.array([self.inputs(index)[1:] for index in indices.tolist()])
        else:
            rows = self.features.stored_rows(indices)
        vectors = trail.reshape(len(trail), self.units.vectors, len(self.units.inputs))
        scores: Floats = np.einsum("ikj,ij->ik", vectors[..., 1:], rows)
        scores += vectors[..., 0] * self.units.bias_input
        if self.dataset.is_multiclass:
            return self.margins(scores, self.dataset.codes[indices])[0]
        return scores[:, 0]

    def margins(self, scores: Floats, codes: Ints) -> tuple[Floats, Ints]:
        """From rows of the classes' scores: each row's margin, and its best other class."""
        return self.rule.criterion.compare(scores, codes)[::-1]

    def wrong_counts(self, trail: Floats) -> Ints:
        """How many rows are wrong under each row of weights.

        Dense rows of two classes are read only once, unless one of them is near its limit.
        """
        units, is_dense = self.units, isinstance(self.matrix, Dense)
        counts, unsure = np.zeros(len(trail), np.int64), np.full(len(trail), not is_dense)
        error_bound, scaled = units.error_bound(trail), trail[:, 1:] * float(self.features.scale)
        for part in slices(self.rows if is_dense else 0, len(trail)):
            gaps = scaled @ self.features.rows(part).T
            gaps += trail[:, :1] * units.bias_input - (units.limits[1] - units.limits[0]) / 2
            gaps *= self.dataset.labels[part].astype(np.float64)
            gaps -= units.limits.sum() / 2
            counts += (gaps < 0).sum(axis=1, dtype=np.uint32)
            unsure |= ~(np.abs(gaps, out=gaps).min(axis=1) > error_bound)
        for index in np.flatnonzero(unsure):
            counts[index] = np.count_nonzero(self.wrong(trail[index]))
        return counts
