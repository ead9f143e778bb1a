"""Running a textbook program with a slip in it, to see whether it prints the user's trace."""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from perceptron_tui.check.comparing import MOST_HIDDEN, Trace, start_of
from perceptron_tui.check.matching import EVERY_EPOCH, FINAL_ONLY
from perceptron_tui.check.slips import NEVER_WRONG, ROUNDING, Slip
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.problem import Problem
from perceptron_tui.model.base import Criterion

_TIE_WIDTH = 1e-11
_MOST_CELLS = 20_000_000
_MOST_VISITS_TO_A_FINAL = 5_000

Sum = Callable[[Floats, Floats], float]
# Which side of a tie floats fall on depends on the order in which the terms are added.
_FLOAT_SUMS: list[Sum] = [
    lambda w, x: reduce(add, (w * x).tolist()),
    lambda w, x: reduce(add, (w * x)[1:].tolist()) + w[0],
    lambda w, x: w[0] + w[1] * x[1] + sum((w * x)[2:].tolist()),
    lambda w, x: sum((w * x)[1:].tolist()) + w[0],
    lambda w, x: sum((w * x).tolist()),
    lambda w, x: w[1:] @ x[1:] + w[0],
    lambda w, x: float(w @ x),
    lambda w, x: float(np.roll(w, -1) @ np.roll(x, -1)),
]


def can_imitate(problem: Problem) -> bool:
    rule = problem.rule
    plain = rule.update_rule.textbook and not (rule.decay or rule.balance)
    return plain and problem.rows * problem.width <= _MOST_CELLS


def inputs_of(problem: Problem) -> Floats:
    """The rows, each after the 1 that the bias multiplies."""
    return np.column_stack([np.ones(problem.rows), problem.dataset.features.rows()])


class Textbook:
    """The plain perceptron's numbers, as floats."""

    def __init__(self, problem: Problem, inputs: Floats) -> None:
        rule = problem.rule
        self.problem, self.inputs = problem, inputs
        self.largest = np.append(1, problem.dataset.features.largest)
        self.rate, self.margin = float(rule.rate), float(rule.margin)
        self.threshold = float(rule.criterion.threshold)
        self.gains = np.full(inputs.shape[1], self.rate)
        self.gains[0] *= float(rule.bias_gain(problem.dataset.features))

    def tie_width(self, weights: Floats) -> float:
        """A score this near to its limit would be on it in exact arithmetic."""
        return _TIE_WIDTH * float(np.abs(weights) @ self.largest)

    @cached_property
    def rounds(self) -> bool:
        """Whether a program in floating point would have to round any of the numbers."""
        rule, values = self.problem.rule, self.inputs[:1000] * 1024
        numbers = (rule.rate, rule.criterion.threshold, rule.margin, *(rule.start or ()))
        return any(1024 % n.denominator for n in numbers) or bool((values % 1).any())


class Proof(NamedTuple):
    """A program with this slip prints the whole trace."""

    slip: Slip
    ends: bool
    """Whether that program prints no other weights after it."""
    visits: int


class _Program:
    """Ties are exact, unless it is given a way to add floats."""

    def __init__(self, book: Textbook, slip: Slip, float_sum: Sum | None = None) -> None:
        self.book, self.slip, self._float_sum = book, slip, float_sum
        self.visits, self.met_a_tie = 0, False
        self._criterion = Criterion(tie=slip.tie or book.problem.rule.tie)
        self._gains = book.gains.copy()
        if slip.bias_step and book.gains[0]:
            self._gains[0] = slip.bias_step(book.rate, len(book.gains) - 1)

    def states(self) -> Iterator[tuple[str, Floats]]:
        """The weights at each update, reset and end of an epoch, until an epoch has no update."""
        book, slip, problem = self.book, self.slip, self.book.problem
        start = w = start_of(problem)
        labels, score, epoch, moved = problem.dataset.labels, 0.0, 0, True
        while moved:
            if slip.resets:
                w = start
                yield "reset", w
            if slip.carries == "epoch":
                score = 0.0
            order = problem.order.indices(epoch * problem.rows + np.arange(problem.rows))
            moved = False
            for index in order[slip.rows]:
                x, y = book.inputs[index], int(labels[index])
                own = (slip.score or self._float_sum or np.dot)(w, x)
                score = score + own if slip.carries else own
                self.visits += 1
                if push := self._push(w, y, float(score) - book.threshold):
                    w, moved = w + push * self._gains * x, True
                    yield "update", w
                    if problem.order.restarts:
                        break
            yield "epoch", w
            epoch += 1

    def _push(self, w: Floats, y: int, score: float) -> float:
        book, slip = self.book, self.slip
        width = book.tie_width(w)
        gap = y * score - book.margin
        if abs(gap) <= width:
            self.met_a_tie |= width > 0
            if not self._float_sum:
                gap, score = 0, y * book.margin
        if slip.push:
            return slip.push(y, score)
        tie_is_wrong = slip.tie != NEVER_WRONG and self._criterion.tie_is_wrong(y)
        return slip.factor(y) if gap < 0 or (gap == 0 and tie_is_wrong) else 0

    def prints(self, trace: Trace, summary: str) -> Proof | None:
        if summary == FINAL_ONLY:
            return self._ends_at(trace)
        shown = "epoch" if summary == EVERY_EPOCH else "update"
        used, hidden = trace.start_lines(self.book.problem), 0
        for event, w in self.states():
            if event not in (shown, "reset"):
                continue
            if used < len(trace) and trace.shows(w, used):
                used, hidden = used + 1, 0
            elif event == "reset":  # It may or may not be printed.
                continue
            elif used and hidden < MOST_HIDDEN and trace.shows(w, used - 1):
                hidden += 1
            else:
                return Proof(self.slip, False, self.visits) if used == len(trace) else None
        return Proof(self.slip, True, self.visits) if used == len(trace) else None

    def _ends_at(self, trace: Trace) -> Proof | None:
        for _, w in self.states():  # noqa: B007
            if self.visits > _MOST_VISITS_TO_A_FINAL:
                return None
        return Proof(self.slip, True, self.visits) if trace.shows(w, len(trace) - 1) else None


def prove(book: Textbook, slip: Slip, trace: Trace, summary: str = "") -> Proof | None:
    """In exact arithmetic or, if that meets a tie, in floating point."""
    exact = _Program(book, slip)
    with np.errstate(all="ignore"):
        proof = exact.prints(trace, summary)
        if slip is ROUNDING:
            if proof and proof.ends:  # Then rounding explains nothing.
                return None
            tried = _in_floats(exact, trace, summary)
            return next((each for each in tried if each.ends or not proof), None)
        return proof or next(_in_floats(exact, trace, summary), None)


def _in_floats(exact: _Program, trace: Trace, summary: str) -> Iterator[Proof]:
    if exact.met_a_tie and exact.book.rounds and not exact.slip.score:
        for float_sum in _FLOAT_SUMS:
            if proof := _Program(exact.book, exact.slip, float_sum).prints(trace, summary):
                yield proof
