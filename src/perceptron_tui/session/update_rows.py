"""The lines of the table of updates that are in view or near it."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.engine.history import History
from perceptron_tui.explain.numbers import without_noise
from perceptron_tui.explain.rows import Ranking, has_text
from perceptron_tui.explain.trace import parameter_name
from perceptron_tui.session.session import Session
from perceptron_tui.text import short_text

_NEARBY_LINES, _NEARBY_WEIGHTS = 150, 100
_MANY_FEATURES = 30


class Window(NamedTuple):
    """The part of the table of updates that is in view."""

    update: int | None = None
    """None follows the position."""
    first_weight: int = 0


def _moved_lately(history: History, update: int) -> list[int] | None:
    """For rows that are mostly zeros: the bias, then the weights that were changed last."""
    problem, data = history.problem, history.problem.dataset
    mostly_zeros = data.features.is_sparse or (data.features is data.columns and has_text(data))
    if problem.gram or data.features.count <= _MANY_FEATURES or not mostly_zeros:
        return None
    log = history.log(max(0, update - _NEARBY_WEIGHTS), update)
    if update and problem.update_rule.sums_an_epoch:
        moves = np.abs(log.sums[-1, 1:])
        features = Ranking(len(moves), None, -moves).window(0, _NEARBY_WEIGHTS)
    else:
        features = []
        for index in log.indices[log.indices >= 0][::-1].tolist() or [problem.order.index_at(0)]:
            features += data.features.cells(index)[0][:_NEARBY_WEIGHTS].tolist()
            if len(features) >= _NEARBY_WEIGHTS:
                break
    # The first features fill what is left, so that the table keeps its number of columns.
    features += range(min(data.features.count, _NEARBY_WEIGHTS))
    return [0, *(feature + 1 for feature in dict.fromkeys(features))][:_NEARBY_WEIGHTS]


class UpdateRows:
    """Line 0 is the start. Most updates take one line, with the weights after them.

    Among many classes an update takes two, for the vectors that it moved. So does an epoch's sum:
    the sum, then the weights.
    """

    def __init__(self, session: Session, window: Window) -> None:
        history, furthest = session.history, session.furthest.update
        problem = self._problem = session.problem
        self._multiclass = problem.dataset.is_multiclass
        self._summed = problem.update_rule.sums_an_epoch
        self.is_recorded = problem.is_recorded
        self.lines_each = 2 if self._multiclass or self._summed else 1
        self._vector = len(problem.units.inputs)
        middle = session.position.update if window.update is None else min(window.update, furthest)
        reach = _NEARBY_LINES // self.lines_each
        first, last = max(0, middle - reach), min(furthest, middle + reach)
        self.updates = range(first, last + 1)
        self.lines = range(first * self.lines_each + (first > 0), last * self.lines_each + 1)
        self.moved = _moved_lately(history, session.position.update)
        """The weights that the columns show, where they are not all the weights in order."""
        self.size = self._vector if self.moved is None else len(self.moved)
        self.places = range(self.size)[max(0, window.first_weight - 30) :][:_NEARBY_WEIGHTS]
        """Which of the weights' columns, with the bias at place 0."""
        self._index = self.moved or range(self._vector)
        self._weights = np.array([self._index[place] for place in self.places], np.int64)
        self.last_exact, self._log = history.last_exact, history.log(first, last)
        self._counts = self._two_vectors(history) if self._multiclass else self._one_vector(history)
        if problem.gram:
            trail = history.trail(first, last, self._log.indices + 1)
            self._alphas = trail[1:].diagonal()

    def _one_vector(self, history: History) -> Floats:
        trail = history.trail(self.updates[0], self.updates[-1], self._weights)
        if not self._summed:
            return trail
        counts = trail.repeat(2, axis=0)[1:]
        counts[1::2] = self._log.sums[:, self._weights]
        return counts

    def _two_vectors(self, history: History) -> Floats:
        self._classes = self._problem.classes_moved(self._log)
        codes, which = np.unique(np.append(0, self._classes), return_inverse=True)
        columns = (codes[:, None] * self._vector + self._weights).ravel()
        trail = history.trail(self.updates[0], self.updates[-1], columns)
        vectors = trail.reshape(len(trail), len(codes), -1)
        return np.asarray(vectors[(np.arange(len(which)) + 1) // 2, which])

    @property
    def headings(self) -> list[str]:
        """The headings of the columns before the weights."""
        if self._summed:
            return ["#", "epoch", "rows", ""]
        more = ["class"] if self._multiclass else ["its α"] if self._problem.gram else []
        return ["#", "epoch", "row", *more]

    def weight_name(self, place: int) -> str:
        """A feature that is called b is put in quotes, since b is the bias."""
        place, problem = self._index[place], self._problem
        if not place or problem.gram:
            return parameter_name(problem, place) if place else "b"
        name = problem.dataset.features.weight_name(place - 1)
        return '"b"' if name == "b" else name

    def update_of(self, line: int) -> int:
        return -(-line // self.lines_each)

    def weight(self, line: int, place: int) -> Fraction:
        start = self.updates.start * self.lines_each
        count = self._counts[line - start, place - self.places.start]
        weight = Fraction(count) * self._problem.units.of_place(place)
        if self.update_of(line) <= self.last_exact:
            return weight
        largest = np.abs(self._counts[line - start]).max() * float(self._problem.units.weight)
        return without_noise(weight, largest if np.isfinite(largest) else 0)

    def labels(self, line: int, classes: list[str]) -> list[str]:
        """A line's cells under `headings`."""
        problem, log, update = self._problem, self._log, self.update_of(line)
        at, extra = update - self.updates.start - 1, ""
        if update not in self.updates[1:]:
            if self._multiclass:
                extra = "all" if not line and problem.rule.start is None else classes[0]
            return [str(update), "", "", extra]
        if line > (update - 1) * self.lines_each + 1:
            extra = f"- {classes[self._classes[at, 1]]}" if self._multiclass else "after"
            return ["", "", "", extra]
        row = str(problem.dataset.rows[log.indices[at]]) if log.indices[at] >= 0 else "?"
        if self._summed:
            row, extra = str(int(log.steps[at])), "+ sum"
        elif self._multiclass:
            extra = f"+ {classes[self._classes[at, 0]]}"
        elif problem.gram:
            alpha = Fraction(self._alphas[at]) * problem.units.weight
            extra = short_text(alpha if update <= self.last_exact else without_noise(alpha), 7)
        return [str(update), str(log.visits[at] // problem.rows + 1), row, extra]
