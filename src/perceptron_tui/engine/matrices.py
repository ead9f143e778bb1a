"""The rows as a rule sees them: dense, sparse, of many classes, or through a kernel.

numba compiles the methods that the loop calls, so each kind is a named tuple and those methods are
plain loops. The other methods read the log with NumPy.
"""

from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.features import Floats, Ints, Matrix, slices
from perceptron_tui.engine.log import Log


class Dense(NamedTuple):
    cells: Matrix
    bias_input: float
    """What the bias is multiplied by in a score."""
    bias_step: float
    step: float
    """A step of 1 adds this many times the row to the weights, and `bias_step` to the bias."""

    def dot(self, w: Floats, i: int) -> float:
        score = w[0] * self.bias_input
        for j in range(self.cells.shape[1]):
            score += w[j + 1] * self.cells[i, j]
        return score  # type: ignore[no-any-return]

    def add(self, w: Floats, i: int, step: float) -> None:
        w[0] += step * self.bias_step
        push = np.float64(step * self.step)
        for j in range(self.cells.shape[1]):
            w[j + 1] += push * self.cells[i, j]

    def multiply(self, w: Floats, i: int, factor: float) -> None:
        for j in range(self.cells.shape[1]):
            if self.cells[i, j]:
                w[j + 1] *= factor

    def squared_length(self, i: int) -> float:
        total = self.bias_input * self.bias_step
        for j in range(self.cells.shape[1]):
            total += self.cells[i, j] * self.cells[i, j]
        return total

    def inputs(self, index: int) -> Floats:
        """What each weight is multiplied by in this row's score."""
        return np.append(self.bias_input, self.cells[index])

    def total(self, log: Log) -> Floats:
        """What the updates added, summed in any order."""
        steps = log.steps.astype(np.float64)
        total = np.zeros(1 + self.cells.shape[1])
        for part in slices(log.size, len(total)):
            total[1:] += steps[part] @ self.cells.take(log.indices[part], axis=0)
        total[0] = steps.sum() * self.bias_step
        total[1:] *= self.step
        return total

    def advance(self, weights: Floats, log: Log) -> Floats:
        """The weights after the updates, added one at a time as the loop adds them."""
        for part in slices(log.size, len(weights)):
            moves = self.moves(log.part(part))
            moves[0] += weights
            weights = moves.cumsum(axis=0)[-1].copy()
        return weights

    def moves(self, log: Log, columns: Ints | None = None) -> Floats:
        """What each update added to the weights, or to those at some places."""
        moves = np.empty((log.size, 1 + self.cells.shape[1] if columns is None else len(columns)))
        steps = log.steps.astype(np.float64)[:, None]
        if columns is None:
            np.multiply(self.cells[log.indices], steps * self.step, out=moves[:, 1:])
        else:
            np.multiply(self.cells[log.indices[:, None], columns - 1], steps * self.step, out=moves)
        moves[:, slice(1) if columns is None else columns == 0] = steps * self.bias_step
        return moves

    def scores(self, indices: Ints, trail: Floats) -> Floats:
        """Each of these rows' scores under its own row of weights."""
        products = np.einsum("ij,ij->i", trail[:, 1:], self.cells[indices])
        return np.asarray(products + trail[:, 0] * self.bias_input)


class Sparse(NamedTuple):
    """It has the methods of Dense. Row i's cells run from `starts[i]` to `starts[i + 1]`."""

    cells: Matrix
    columns: Ints
    starts: Ints
    width: int
    bias_input: float
    bias_step: float
    step: float

    @staticmethod
    def of(matrix: Any, bias_input: float, bias_step: float, step: float) -> "Sparse":
        # Compiled code checks a signed index for being negative.
        columns, starts = (
            each.astype(np.int32, copy=False).view(np.uint32)
            for each in (matrix.indices, matrix.indptr)
        )
        return Sparse(matrix.data, columns, starts, matrix.shape[1], bias_input, bias_step, step)

    def dot(self, w: Floats, i: int) -> float:
        score = w[0] * self.bias_input
        for k in range(self.starts[i], self.starts[i + 1]):
            score += w[self.columns[k] + 1] * self.cells[k]
        return score  # type: ignore[no-any-return]

    def add(self, w: Floats, i: int, step: float) -> None:
        w[0] += step * self.bias_step
        push = np.float64(step * self.step)
        for k in range(self.starts[i], self.starts[i + 1]):
            w[self.columns[k] + 1] += push * self.cells[k]

    def multiply(self, w: Floats, i: int, factor: float) -> None:
        for k in range(self.starts[i], self.starts[i + 1]):
            w[self.columns[k] + 1] *= factor

    def squared_length(self, i: int) -> float:
        total = self.bias_input * self.bias_step
        for k in range(self.starts[i], self.starts[i + 1]):
            total += self.cells[k] * self.cells[k]
        return total

    def _gather(self, indices: Ints) -> tuple[Ints, Ints, Floats]:
        """For each cell of these rows: which of them it is in, its weight's place, its value."""
        firsts = self.starts[indices].astype(np.int64)
        sizes = self.starts[indices + 1] - firsts
        owners = np.repeat(np.arange(len(indices)), sizes)
        cells = np.arange(len(owners)) + (firsts + sizes - np.cumsum(sizes))[owners]
        return owners, self.columns[cells] + np.int64(1), self.cells[cells].astype(np.float64)

    def inputs(self, index: int) -> Floats:
        _, places, values = self._gather(np.array([index]))
        inputs = np.zeros(self.width + 1)
        inputs[0], inputs[places] = self.bias_input, values
        return inputs

    def total(self, log: Log) -> Floats:
        return self.advance(np.zeros(self.width + 1), log)

    def advance(self, weights: Floats, log: Log) -> Floats:
        weights, steps = weights.copy(), log.steps.astype(np.float64)
        weights[0] = np.append(weights[0], steps * self.bias_step).cumsum()[-1]
        for part in slices(log.size, len(self.cells) // len(self.starts), 1 << 18):
            owners, places, values = self._gather(log.indices[part])
            np.add.at(weights, places, (steps[part] * self.step)[owners] * values)
        return weights

    def moves(self, log: Log, columns: Ints | None = None) -> Floats:
        owners, places, values = self._gather(log.indices)
        steps, count, spread = log.steps.astype(np.float64), self.width + 1, None
        if columns is not None:
            wanted, spread = np.unique(np.append(columns, 0), return_inverse=True)
            found, count = np.isin(places, wanted), len(wanted)
            owners = owners[found]
            places = wanted.searchsorted(places[found])
            values = values[found]
        moves = np.zeros((log.size, count))
        moves[:, 0] = steps * self.bias_step
        moves[owners, places] = (steps * self.step)[owners] * values
        return moves if spread is None else moves[:, spread[:-1]]

    def scores(self, indices: Ints, trail: Floats) -> Floats:
        owners, places, values = self._gather(indices)
        products = np.bincount(owners, trail[owners, places] * values, len(indices))
        return np.asarray(products + trail[:, 0] * self.bias_input)


class Multiclass(NamedTuple):
    """Many classes as two: a row's own class against the best other. This is Kesler's construction.

    The weights are one vector after another.
    """

    rows: Dense | Sparse
    codes: Ints
    classes: int
    size: int
    """Of one vector."""
    later_wins: bool
    """Which class wins a tie between scores."""
    nudge: float
    """Added to a margin whose other class would lose a tie, so that one limit serves for all."""
    best_other: Ints = np.zeros(1, np.int64)
    """Its one element is the class that `dot` found, which `add` then takes the row from."""
    limits: Floats = np.zeros(4)
    """The MistakeTest's."""

    def dot(self, w: Floats, i: int) -> float:
        own, other, mine, best, second = self.codes[i], 0, 0.0, -inf, -inf
        for k in range(self.classes):
            score = self.rows.dot(w[k * self.size : (k + 1) * self.size], i)
            mine, score = (score, -inf) if k == own else (mine, score)
            ahead = score > best or (self.later_wins and score == best)
            other = k if ahead else other
            second = max(second, min(best, score))
            best = max(best, score)
        self.best_other[0] = other
        margin = mine - best + (self.nudge if (other < own) == self.later_wins else 0.0)
        # If rounding may have swapped the best two, NaN has the test find the right one exactly.
        unsure = best - second < self.limits[1] - self.limits[3] and margin <= self.limits[1]
        return nan if unsure else margin

    def add(self, w: Floats, i: int, step: float) -> None:
        own, other = int(self.codes[i]) * self.size, int(self.best_other[0]) * self.size
        self.rows.add(w[own : own + self.size], i, step)
        self.rows.add(w[other : other + self.size], i, -step)

    def squared_length(self, i: int) -> float:
        return 2 * self.rows.squared_length(i)

    def inputs(self, index: int) -> Floats:
        return self.rows.inputs(index)

    def signs(self, log: Log, codes: Ints) -> Ints:
        """For each update and each of these classes: +1 if it gained the row, -1 if it lost it."""
        gained, lost = self.codes[log.indices, None] == codes, log.best_others[:, None] == codes
        return np.asarray(gained.view(np.int8) - lost.view(np.int8))

    def _of_class(self, log: Log, code: int) -> Log:
        signs = self.signs(log, np.array([code]))[:, 0]
        moved = np.flatnonzero(signs)
        return Log(log.visits[moved], log.indices[moved], log.steps[moved] * signs[moved])

    def moves(self, log: Log, columns: Ints | None = None) -> Floats:
        codes, places = np.divmod(
            np.arange(self.classes * self.size) if columns is None else columns, self.size
        )
        return np.asarray(self.rows.moves(log, places) * self.signs(log, codes))

    def total(self, log: Log) -> Floats:
        return np.concatenate(
            [self.rows.total(self._of_class(log, k)) for k in range(self.classes)]
        )

    def advance(self, weights: Floats, log: Log) -> Floats:
        vectors = weights.reshape(self.classes, self.size).copy()
        for code in np.union1d(self.codes[log.indices], log.best_others).tolist():
            vectors[code] = self.rows.advance(vectors[code], self._of_class(log, code))
        return vectors.ravel()


class Summing(NamedTuple):
    """For a rule whose epoch is one update. The steps go to `total`, not to the weights."""

    rows: Dense | Sparse
    total: Floats

    def dot(self, w: Floats, i: int) -> float:
        return self.rows.dot(w, i)

    def add(self, w: Floats, i: int, step: float) -> None:
        self.rows.add(self.total, i, step)


class Alphas(NamedTuple):
    """The dual form's weights: the bias, then an α for each row."""

    labels: Labels
    bias_input: float
    bias_step: float
    step: float

    def add(self, w: Floats, i: int, step: float) -> None:
        w[0] += step * self.bias_step
        w[i + 1] += step * self.labels[i] * self.step

    def moves(self, log: Log, columns: Ints | None = None) -> Floats:
        columns = np.arange(len(self.labels) + 1) if columns is None else columns
        steps = log.steps.astype(np.float64)[:, None]
        moves = (log.indices[:, None] + 1 == columns) * (np.abs(steps) * self.step)
        moves[:, columns == 0] = steps * self.bias_step
        return np.asarray(moves)

    def total(self, log: Log) -> Floats:
        return self.advance(np.zeros(len(self.labels) + 1), log)

    def advance(self, weights: Floats, log: Log) -> Floats:
        weights, steps = weights.copy(), log.steps.astype(np.float64)
        np.add.at(weights, np.zeros(log.size, int), steps * self.bias_step)
        np.add.at(weights, log.indices + 1, steps * self.labels[log.indices] * self.step)
        return weights


class Kernelized(NamedTuple):
    """The dual form in the loop. A visit reads its row's score, and an update moves every score."""

    weights: Alphas
    scores: Floats
    """Without the bias."""
    kept: Floats
    slots: Ints
    """Each row's place among the Gram rows kept, or -1."""
    spare: Floats
    """Room for a Gram row that is not kept."""
    fetch: Any
    """Works out a Gram row when an update needs it."""

    def dot(self, w: Floats, i: int) -> float:
        return w[0] * self.weights.bias_input + self.scores[i]  # type: ignore[no-any-return]

    def add(self, w: Floats, i: int, step: float) -> None:
        self.weights.add(w, i, step)
        if self.slots[i] < 0:
            self.fetch(i)
        row = self.kept[self.slots[i]] if self.slots[i] >= 0 else self.spare
        push = step * self.weights.step
        for j in range(len(self.scores)):
            self.scores[j] += push * row[j]


class WholeGram(Dense):
    """Its cells are the Gram matrix, and its weights are the bias, then the rows' scores."""

    def dot(self, w: Floats, i: int) -> float:
        return w[0] * self.bias_input + w[i + 1]  # type: ignore[no-any-return]
