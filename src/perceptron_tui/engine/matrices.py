"""The rows as a rule sees them: dense, sparse, of many classes, or through a kernel.

numba compiles their methods, so each kind is a named tuple and its methods are plain loops.
"""

from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.features import Floats, Ints, Matrix
from perceptron_tui.engine.log import Log


class Dense(NamedTuple):
    cells: Matrix
    bias_input: float
    """What the bias is multiplied by in a score."""
    bias_step: float
    step: float
    """A step of 1 adds this many times the row to the weights, and `bias_step` to the bias."""

    def dot(self, w: Floats, i: int) -> Any:
        score = w[0] * self.bias_input
        for j in range(self.cells.shape[1]):
            score += w[j + 1] * self.cells[i, j]
        return score

    def add(self, w: Floats, i: int, step: float) -> None:
        w[0] += step * self.bias_step
        times = np.float64(step * self.step)
        for j in range(self.cells.shape[1]):
            w[j + 1] += times * self.cells[i, j]

    def multiply(self, w: Floats, i: int, factor: float) -> None:
        for j in range(self.cells.shape[1]):
            if self.cells[i, j]:
                w[j + 1] *= factor

    def squared_length(self, i: int) -> float:
        total = self.bias_input * self.bias_step
        for j in range(self.cells.shape[1]):
            total += self.cells[i, j] * self.cells[i, j]
        return total


class Sparse(NamedTuple):
    """Like Dense, but row i's cells run from `starts[i]` to `starts[i + 1]`."""

    cells: Matrix
    columns: Ints
    starts: Ints
    bias_input: float
    bias_step: float
    step: float

    def dot(self, w: Floats, i: int) -> Any:
        score = w[0] * self.bias_input
        for k in range(self.starts[i], self.starts[i + 1]):
            score += w[self.columns[k] + 1] * self.cells[k]
        return score

    def add(self, w: Floats, i: int, step: float) -> None:
        w[0] += step * self.bias_step
        times = np.float64(step * self.step)
        for k in range(self.starts[i], self.starts[i + 1]):
            w[self.columns[k] + 1] += times * self.cells[k]

    def multiply(self, w: Floats, i: int, factor: float) -> None:
        for k in range(self.starts[i], self.starts[i + 1]):
            w[self.columns[k] + 1] *= factor

    def squared_length(self, i: int) -> float:
        total = self.bias_input * self.bias_step
        for k in range(self.starts[i], self.starts[i + 1]):
            total += self.cells[k] * self.cells[k]
        return total


class Multiclass(NamedTuple):
    """Many classes as two: a row's own class against the best other. This is Kesler's construction.

    The weights are one vector of `size` numbers after another.
    """

    rows: Dense | Sparse
    codes: Ints
    classes: int
    size: int
    later_wins: bool
    """Whether the later class wins a tie between scores."""
    nudge: float
    """Added to a margin whose other class would lose a tie, so that one limit serves for all."""
    best_other: Ints = np.zeros(1, np.int64)
    """Its one element is the class that `dot` found, which `add` then takes the row from."""
    limits: Floats = np.zeros(4)
    """The limits of the MistakeTest."""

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
        # If rounding may have swapped the best two, NaN makes the test find the right one exactly.
        unsure = best - second < self.limits[1] - self.limits[3] and margin <= self.limits[1]
        return nan if unsure else margin

    def add(self, w: Floats, i: int, step: float) -> None:
        own, other = int(self.codes[i]) * self.size, int(self.best_other[0]) * self.size
        self.rows.add(w[own : own + self.size], i, step)
        self.rows.add(w[other : other + self.size], i, -step)

    def squared_length(self, i: int) -> float:
        return 2 * self.rows.squared_length(i)

    def signs(self, log: Log, codes: Ints) -> Ints:
        """For each update and each of these classes: +1 if it gained the row, -1 if it lost it."""
        gained, lost = self.codes[log.indices, None] == codes, log.best_others[:, None] == codes
        return np.asarray(gained.view(np.int8) - lost.view(np.int8))


class Summing(NamedTuple):
    """For a rule whose epoch is one update. The steps go to `total`, not to the weights."""

    rows: Dense | Sparse
    total: Floats

    def dot(self, w: Floats, i: int) -> Any:
        return self.rows.dot(w, i)

    def add(self, w: Floats, i: int, step: float) -> None:
        self.rows.add(self.total, i, step)


class Multiplying(NamedTuple):
    """For replaying a rule whose steps are factors."""

    rows: Dense | Sparse

    def add(self, w: Floats, i: int, step: float) -> None:
        self.rows.multiply(w, i, step)


class Alphas(NamedTuple):
    """The dual form's weights: the bias, then an α for each row."""

    labels: Labels
    bias_input: float
    bias_step: float
    step: float

    def add(self, w: Floats, i: int, step: float) -> None:
        w[0] += step * self.bias_step
        w[i + 1] += step * self.labels[i] * self.step


class GramForm(NamedTuple):
    """A visit only reads its row's score, and an update moves every score by a Gram row."""

    rows: Alphas | Dense
    scores: Floats
    """Each row's score without the bias."""
    kept: Floats
    slots: Ints
    """Each row's index among the Gram rows that are kept, or -1."""
    spare: Floats
    fetch: Any
    """Works out a Gram row that is not kept, and puts it in `spare`."""

    def dot(self, w: Floats, i: int) -> Any:
        return w[0] * self.rows.bias_input + self.scores[i]

    def add(self, w: Floats, i: int, step: float) -> None:
        self.rows.add(w, i, step)
        if self.slots[i] < 0:
            self.fetch(i)
        row = self.kept[self.slots[i]] if self.slots[i] >= 0 else self.spare
        times = step * self.rows.step
        for j in range(len(self.scores)):
            self.scores[j] += times * row[j]


def repeat_updates(
    X: Any, w: Floats, log: Log, best_other: Ints, columns: Ints, trail: Floats
) -> None:
    """Make the logged updates again, and copy those columns of `w` to `trail` after each.

    This uses the loop's own `add`, so the weights are the loop's to the last bit.
    """
    for update in range(len(log.indices)):
        if len(log.best_others):
            best_other[0] = log.best_others[update]
        X.add(w, log.indices[update], log.steps[update])
        for j in range(len(columns)):
            trail[update, j] = w[columns[j]]
