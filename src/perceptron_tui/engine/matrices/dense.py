"""Rows with every cell stored."""

from typing import NamedTuple

import numpy as np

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

    def is_ready(self, i: int) -> bool:
        """Whether the row can be added without help from outside the loop."""
        return True

    def note_rival(self, log: Log, place: int) -> None:
        """Only many classes have one."""

    def look_ahead(self, order: Ints, place: int) -> None:
        """The processor foresees short rows taken in order, and small data is in its cache."""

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


class Prefetched(Dense):
    """For rows that the processor would otherwise wait for."""

    def look_ahead(self, order: Ints, place: int) -> None:
        ahead = 2 + 512 // self.cells.shape[1]
        prefetch(self.cells, order[min(place + ahead, len(order) - 1)])


def prefetch(cells: Matrix, row: int) -> None:
    """Compiled, this has the processor fetch a row that it will soon need."""
