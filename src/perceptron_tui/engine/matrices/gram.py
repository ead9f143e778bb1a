"""The Gram form: every row's score is kept, so a visit reads one and an update moves them all."""

from typing import NamedTuple

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices.dense import Dense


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


class Gram(NamedTuple):
    """It belongs to one run, whose scores it holds."""

    weights: Alphas
    scores: Floats
    """Without the bias."""
    kept: Floats
    slots: Ints
    """Each row's place among the Gram rows kept, or -1."""
    spare: Floats
    spare_row: Ints
    """A Gram row that there was no room to keep, and whose it is."""

    def dot(self, w: Floats, i: int) -> float:
        return w[0] * self.weights.bias_input + self.scores[i]  # type: ignore[no-any-return]

    def add(self, w: Floats, i: int, step: float) -> None:
        self.weights.add(w, i, step)
        row = self.kept[self.slots[i]] if self.slots[i] >= 0 else self.spare
        push = step * self.weights.step
        for j in range(len(self.scores)):
            self.scores[j] += push * row[j]

    def is_ready(self, i: int) -> bool:
        return self.slots[i] >= 0 or self.spare_row[0] == i  # type: ignore[no-any-return]

    def note_rival(self, log: Log, place: int) -> None:
        pass

    def look_ahead(self, order: Ints, place: int) -> None:
        pass


class WholeGram(Dense):
    """Its cells are the Gram matrix, and its weights are the bias, then the rows' scores."""

    def dot(self, w: Floats, i: int) -> float:
        return w[0] * self.bias_input + w[i + 1]  # type: ignore[no-any-return]
