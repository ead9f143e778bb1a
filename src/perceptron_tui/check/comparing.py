"""Comparing weights with printed ones, which are rounded and may show the bias in other ways."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_tui.check.printout import Printed
from perceptron_tui.data.features import Floats, Mask
from perceptron_tui.engine.problem import Problem
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear

# Rounding can hide a real update, but not this many in a row.
MOST_HIDDEN = 50


@dataclass(frozen=True, eq=False)
class Trace:
    """One way to take a printout. Nothing is copied, for it may have millions of lines."""

    printed: Printed
    size: int
    """How many numbers one class's vector has, with its bias."""
    negated: bool = False
    """Whether it shows minus the bias."""
    unseen_bias: bool = False
    """Whether the program has a bias that it does not print."""
    rounded_start: bool = False
    """Whether the run starts from printed numbers, so that their rounding is in every line."""

    def __len__(self) -> int:
        return len(self.printed.weights)

    @property
    def shows_bias(self) -> bool:
        return self.printed.layout.shows_bias

    @property
    def has_bias_last(self) -> bool:
        return self.printed.layout.bias == "last"

    def lines(self, first: int, count: int) -> tuple[Floats, Floats]:
        """These lines' weights, and how far each number may be from the true one."""
        part = slice(first, first + count)
        weights = np.array(self.printed.weights[part], np.float64)
        slack = np.array(self.printed.tolerance[part], np.float64)
        if self.negated:
            weights[:, :: self.size] *= -1
        if self.rounded_start:
            slack += 0.99 * self.printed.tolerance[0]
        if self.unseen_bias:
            slack[:, :: self.size] = np.inf
        return weights, slack

    def line(self, place: int) -> Floats:
        return np.asarray(self.lines(place, 1)[0][0])

    @property
    def last(self) -> Floats:
        return self.line(len(self) - 1)

    def start_lines(self, problem: Problem) -> int:
        """1 if the first line is the problem's start, and otherwise 0."""
        return int(self.shows(start_of(problem), 0))

    def is_final_only(self, problem: Problem) -> bool:
        """A program that prints its start again and again is showing its progress."""
        return len(self) - self.start_lines(problem) == 1 and self._lines_before_the_last <= 2

    @property
    def rests(self) -> bool:
        """Whether it stays at its last weights for longer than it did at the others."""
        mean = self._lines_before_the_last / max(1, len(self) - 1)
        return self.printed.held > max(1, mean)

    @property
    def _lines_before_the_last(self) -> int:
        return len(self) + self.printed.repeats - self.printed.held

    def follows(self, ours: Floats, first: int) -> Mask:
        """Whether each row of weights is what was printed, from a line on."""
        theirs, slack = self.lines(first, len(ours))
        return np.asarray((np.abs(ours[: len(theirs)] - theirs) <= slack).all(axis=1))

    def shows(self, ours: Floats, place: int) -> Mask:
        """Whether one line is these weights, or each row of them."""
        theirs, slack = self.lines(place, 1)
        return np.asarray((np.abs(ours - theirs[0]) <= slack[0]).all(axis=-1))


def start_of(problem: Problem) -> Floats:
    return problem.units.floats(problem.units.start)


def as_written(weights: Floats) -> list[Fraction]:
    """The decimals that were meant: 0.30000000000000004 is 0.3, and 2.8e-17 beside it is 0."""
    noise = 1e-10 * np.abs(weights).max()
    return [Fraction(f"{w:.12g}" if abs(w) > noise else 0) for w in weights.tolist()]


def classifier_of(problem: Problem, weights: Floats) -> Linear | MulticlassLinear:
    """From finite weights in the user's numbers."""
    line = Linear.of(as_written(weights), problem.rule.criterion)
    return MulticlassLinear(line, problem.units.vectors) if problem.dataset.is_multiclass else line


def wrong_rows(problem: Problem, weights: Floats) -> list[int]:
    dataset = problem.dataset
    if not np.isfinite(weights).all():
        return list(dataset.rows.tolist())
    wrong = classifier_of(problem, weights).scores(dataset.features).wrong(dataset.codes)
    return list(dataset.rows[wrong].tolist())
