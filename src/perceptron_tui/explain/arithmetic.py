"""The record of one visit's arithmetic. `screen.py` and `answer_key.py` only lay it out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.explain.numbers import Notation, without_noise
from perceptron_tui.explain.score import ScoreSum
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.rules.update_rule import StepInputs, Terms
from perceptron_tui.text import exact_text


@dataclass(frozen=True, eq=False)
class Visit:
    """What the engine did at one visit, or at the end of an epoch whose steps it sums."""

    problem: Problem
    index: int
    """The row's index, or -1 for an epoch's sum."""
    before: Weights
    after: Weights | None = None
    """None if there was no update."""
    step: Fraction = Fraction(0)
    """How many times the row was added, or the factor by which the weights were multiplied."""
    time: int = 0
    """The t of a decaying rate: how many epochs, updates or visits came before."""
    summed: list[int] = field(default_factory=list)
    """The indices of the rows in an epoch's sum."""

    @staticmethod
    def without_update(problem: Problem, number: int, weights: Floats) -> "Visit":
        """The visit with this number, counted from 0, which left these weights as they were."""
        index, epoch, step = problem.order.index_at(number), number // problem.rows, Fraction(0)
        if problem.update_rule.sums_an_epoch:
            rows, steps = _epoch_steps(problem, weights.tobytes())
            step = Fraction(steps[rows == index].sum().item())
            if decay := problem.rule.decay:
                step *= decay / (decay + epoch)
        return Visit(problem, index, problem.classifier(weights), step=step, time=epoch)

    @staticmethod
    def with_update(problem: Problem, weights: Floats, log: Log, earlier: Ints) -> "Visit":
        """The log's one update, from these weights. `earlier` has the earlier updates' visits."""
        before, after = map(problem.classifier, problem.replay(weights, log))
        summed = problem.causes(weights, log).tolist() if problem.update_rule.sums_an_epoch else []
        time = _decay_time(problem, int(log.visits[0]), earlier)
        return Visit(
            problem, int(log.indices[0]), before, after, problem.step_of(log, 0), time, summed
        )

    @property
    def joins_the_sum(self) -> bool:
        """Whether the row has a step that waits for the end of the epoch."""
        return self.after is None and self.step != 0


@lru_cache(1)
def _epoch_steps(problem: Problem, weights: bytes) -> tuple[Ints, Floats]:
    """Every visit of an epoch has the same weights, so one pass over the rows serves them all."""
    return problem.epoch_steps(np.frombuffer(weights))


def _decay_time(problem: Problem, visit: int, earlier: Ints) -> int:
    if problem.rule.decay_by == "epoch":
        return visit // problem.rows
    if problem.rule.decay_by == "update":
        return len(earlier)
    if problem.order.restarts:  # Each update ended its epoch, and the rest were never visited.
        return int((earlier % problem.rows + 1).sum()) + visit % problem.rows
    return visit


def summed_sizes(problem: Problem) -> Floats:
    """For each parameter, about how large the terms of an epoch's sum can be in total.

    Where the terms cancel, rounding leaves a trace of this size times 1e-16 in place of 0.
    """
    features = problem.dataset.features
    inputs = np.concatenate([[float(problem.rule.bias_gain(features))], features.largest])
    return np.asarray(inputs * float(problem.rule.rate) * problem.rows)


def vectors_of(weights: Weights) -> list[Linear]:
    """A vector for each of many classes, or else the one vector of weights or of α."""
    if isinstance(weights, MulticlassLinear):
        return weights.vectors
    return [weights.alphas if isinstance(weights, Dual) else weights]


class Change(NamedTuple):
    """How an update moved one vector: `before`, `operator`, `size` × `amount`, gives `after`."""

    code: int
    """The vector's class, if there are many."""
    before: Linear
    operator: Literal["+", "-", "×"]
    size: Fraction | None
    """None if the amounts are not multiples of one step."""
    amount: Callable[[int], Fraction]
    """Takes the index of a parameter, where the bias is 0. A million are never all needed."""
    after: Linear
    sizes: Floats | None = None
    """For an epoch's sum that is not exact, the `summed_sizes`."""

    def column(self, at: int) -> list[Fraction]:
        """One parameter before, what it was moved by, and the parameter after."""
        move = self.amount(at) * (1 if self.size is None else self.size)
        numbers = [self.before.parameter(at), move, self.after.parameter(at)]
        if self.sizes is None:
            return numbers
        return [without_noise(number, self.sizes[at]) for number in numbers]


class Arithmetic:
    """The row's score, how the rule worked out its step, and what that did to each vector."""

    def __init__(self, visit: Visit, notation: Notation) -> None:
        self.visit, self.notation = visit, notation
        self.dataset, self.rule = visit.problem.dataset, visit.problem.rule
        self.bias_gain = self.rule.bias_gain(self.dataset.features)

    @cached_property
    def old(self) -> ScoreSum:
        """The row's score before the visit. For an epoch's sum, the first row serves as a model."""
        return self._score(self.visit.before)

    @cached_property
    def new(self) -> ScoreSum:
        return self._score(self.visit.after or self.visit.before)

    def _score(self, weights: Weights) -> ScoreSum:
        return ScoreSum(self.dataset, self.rule, max(0, self.visit.index), weights, self.notation)

    @property
    def summed_rows(self) -> list[int]:
        """The numbers of the rows in an epoch's sum."""
        return list(self.dataset.rows[self.visit.summed].tolist())

    @property
    def rate_text(self) -> str:
        """The rate, or how it has decayed."""
        rate = exact_text(self.rule.rate)
        if self.rule.decay is None:
            return rate
        decay = exact_text(self.rule.decay)
        return f"{rate}×{decay}/({decay}+{self.visit.time})"

    @property
    def _balance_text(self) -> str:
        """The factor of --balance: all rows, over the classes times the rows of this class."""
        if not self.rule.balance:
            return ""
        counts = np.bincount(self.dataset.codes)
        return f" × {len(self.dataset)}/({np.count_nonzero(counts)}×{counts[self.old.own]})"

    @cached_property
    def terms(self) -> Terms:
        """The rule's own account of its step."""
        old, rule = self.old, self.rule
        length = Fraction(self.dataset.features.squared_lengths[old.index])
        inputs = StepInputs(
            y=old.label,
            score=old.score,
            margin=old.label * (old.score - rule.criterion.threshold),
            error=old.tidy(old.label - old.score),
            squared_length=self.bias_gain + length,
            multiclass=self.dataset.is_multiclass,
            step=self.visit.step,
            rate=self.rate_text + self._balance_text,
            balance=self._balance_text,
            options=rule,
            text=self.notation.text,
            factor=self.notation.factor,
        )
        return rule.update_rule.terms(inputs)

    @property
    def step_needs_working(self) -> bool:
        """Whether the step is anything other than plus or minus the --rate."""
        return bool(not self.rule.update_rule.fixed_steps or self.rule.decay or self.rule.balance)

    @property
    def symbol(self) -> str:
        """The rule's letter for the size of its step, if it has one."""
        return self.terms.symbol if self.step_needs_working else ""

    def step_texts(self) -> list[str]:
        """How the step comes about, said in several lengths with the longest first."""
        if self.rule.update_rule.fixed_steps:  # Only the rate has to be worked out.
            rate, size = self.rate_text + self._balance_text, self.old.text(abs(self.visit.step))
            why = "decayed" if self.rule.decay else "balanced"
            return [f"{why} rate {rate} = {size}", f"rate {rate} = {size}", f"{why} rate {size}"]
        terms, name = self.terms, self.terms.symbol or "step"
        return [
            *terms.in_words,
            f"{name} = {terms.formula} = {terms.numbers} = {terms.result}",
            f"{name} = {terms.numbers} = {terms.result}",
            f"{name} = {terms.simplified or terms.numbers} = {terms.result}",
            f"{name} = {terms.result}",
        ]

    @cached_property
    def changes(self) -> list[Change]:
        """One for each vector that the update moved. The row's own class comes first."""
        visit, step, size = self.visit, self.visit.step, abs(self.visit.step)
        before, after = vectors_of(visit.before), vectors_of(visit.after or visit.before)

        def value(at: int) -> Fraction:
            return self.dataset.features.exact(visit.index, at - 1) if at else self.bias_gain

        def difference(at: int) -> Fraction:
            return after[0].parameter(at) - before[0].parameter(at)

        def factor(at: int) -> Fraction:
            return step if value(at) else Fraction(1)

        def alpha(at: int) -> Fraction:
            """Only the row's own α grows, and the bias moves towards its label."""
            return Fraction(at - 1 == visit.index) if at else self.bias_gain * self.old.label

        if visit.index < 0:
            sizes = None if self.notation.exact else summed_sizes(visit.problem)
            return [Change(0, before[0], "+", None, difference, after[0], sizes)]
        if self.rule.update_rule.multiplies:
            return [Change(0, before[0], "×", None, factor, after[0])]
        if self.rule.kernel:
            return [Change(0, before[0], "+", size, alpha, after[0])]
        if not self.dataset.is_multiclass:
            return [Change(0, before[0], "+" if step > 0 else "-", size, value, after[0])]
        own, other = self.old.own, self.old.other
        return [
            Change(own, before[own], "+", size, value, after[own]),
            Change(other, before[other], "-", size, value, after[other]),
        ]
