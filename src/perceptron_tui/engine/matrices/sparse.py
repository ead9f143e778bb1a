"""Rows with only the cells that are not zero."""

from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints, Matrix, slices
from perceptron_tui.engine.log import Log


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

    def is_ready(self, i: int) -> bool:
        return True

    def note_rival(self, log: Log, place: int) -> None:
        pass

    def look_ahead(self, order: Ints, place: int) -> None:
        pass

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
