"""Many classes as two: a row's own class against its rival. This is Kesler's construction."""

from math import inf, nan
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices.dense import Dense
from perceptron_tui.engine.matrices.sparse import Sparse

RIVAL, DOUBT, SURELY_RIGHT, SETTLED = range(4)


class Rivals(NamedTuple):
    """The weights are one vector after another."""

    rows: Dense | Sparse
    codes: Ints
    classes: int
    size: int
    """Of one vector."""
    later_wins: bool
    """Which class wins a tie between scores."""
    nudge: float
    """Added to a lead whose rival would lose a tie, so that one limit serves for all."""
    state: Floats
    """The last rival found; the doubt; the lead that is surely right; a rival that was settled."""

    def dot(self, w: Floats, i: int) -> float:
        own, rival, mine, best, second = self.codes[i], 0, 0.0, -inf, -inf
        for k in range(self.classes):
            score = self.rows.dot(w[k * self.size : (k + 1) * self.size], i)
            mine, score = (score, -inf) if k == own else (mine, score)
            ahead = score > best or (self.later_wins and score == best)
            rival = k if ahead else rival
            second = max(second, min(best, score))
            best = max(best, score)
        self.state[RIVAL] = rival
        lead = mine - best + (self.nudge if (rival < own) == self.later_wins else 0.0)
        if best - second < self.state[DOUBT] and lead <= self.state[SURELY_RIGHT]:
            self.state[RIVAL] = self.state[SETTLED]
            return lead if self.state[SETTLED] >= 0 else nan
        return lead

    def add(self, w: Floats, i: int, step: float) -> None:
        own, rival = int(self.codes[i]) * self.size, int(self.state[RIVAL]) * self.size
        self.rows.add(w[own : own + self.size], i, step)
        self.rows.add(w[rival : rival + self.size], i, -step)

    def squared_length(self, i: int) -> float:
        return 2 * self.rows.squared_length(i)

    def is_ready(self, i: int) -> bool:
        return True

    def note_rival(self, log: Log, place: int) -> None:
        log.rivals[place] = self.state[RIVAL]

    def look_ahead(self, order: Ints, place: int) -> None:
        self.rows.look_ahead(order, place)

    def inputs(self, index: int) -> Floats:
        return self.rows.inputs(index)

    def signs(self, log: Log, codes: Ints) -> Ints:
        """For each update and each of these classes: +1 if it gained the row, -1 if it lost it."""
        gained, lost = self.codes[log.indices, None] == codes, log.rivals[:, None] == codes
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
        for code in np.union1d(self.codes[log.indices], log.rivals).tolist():
            vectors[code] = self.rows.advance(vectors[code], self._of_class(log, code))
        return vectors.ravel()
