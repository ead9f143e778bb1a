"""The record of one visit's arithmetic. `screen.py` and `answer_key.py` only lay it out."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.explain.numbers import Notation, equation, without_noise
from perceptron_tui.explain.score import ScoreSum, vectors_of
from perceptron_tui.rules.update_rule import StepInputs, Terms
from perceptron_tui.text import exact_text


@dataclass(frozen=True, eq=False)
class Visit:
    """What the engine did at one visit, or at the end of an epoch whose steps it sums."""

    problem: Problem
    index: int
    """The row's index, or -1 for an epoch's sum."""
    before: Weights
    after: Weights | None
    """None if there was no update."""
    step: Fraction
    """How many times the row is added, or the factor by which the weights are multiplied.
    A row that has a step but no update waits for the sum at the end of the epoch."""
    time: int
    """The t of a decaying rate: how many epochs, updates or visits came before."""
    summed_rows: list[int] = field(default_factory=list)
    """The numbers of the rows in an epoch's sum."""

    @staticmethod
    def without_update(problem: Problem, number: int, weights: Floats) -> "Visit":
        """The visit with this number, counted from 0, which left these weights as they were."""
        index, epoch, step = problem.order.index_at(number), number // problem.rows, Fraction(0)
        if problem.update_rule.sums_an_epoch:
            indices, steps = _epoch_steps(problem, weights.tobytes())
            step = Fraction(steps[indices == index].sum().item())
            if decay := problem.rule.decay:
                step *= decay / (decay + epoch)
        return Visit(problem, index, problem.classifier(weights), None, step, epoch)

    @staticmethod
    def with_update(problem: Problem, weights: Floats, log: Log, earlier: Ints) -> "Visit":
        """The log's one update, from these weights. `earlier` has the earlier updates' visits."""
        before, after = map(problem.classifier, problem.replay(weights, log))
        index, number = int(log.indices[0]), int(log.visits[0])
        rows = problem.dataset.rows[problem.causes(weights, log)].tolist() if index < 0 else []
        if problem.rule.decay_by == "visit" and problem.order.restarts:
            # Each update ended its epoch, so the rows after it were never visited.
            number = int((earlier % problem.rows + 1).sum()) + number % problem.rows
        times = {"epoch": number // problem.rows, "update": len(earlier), "visit": number}
        step = problem.step_of(log, 0)
        return Visit(problem, index, before, after, step, times[problem.rule.decay_by], rows)


@lru_cache(1)
def _epoch_steps(problem: Problem, weights: bytes) -> tuple[Ints, Floats]:
    """Every visit of an epoch has the same weights, so one pass over the rows serves them all."""
    return problem.epoch_steps(np.frombuffer(weights))


def summed_sizes(problem: Problem) -> Floats:
    """For the bias and each weight, about how large the terms of an epoch's sum are in total.

    Where the terms cancel, rounding leaves about 1e-16 of this size in place of 0.
    """
    features = problem.dataset.features
    inputs = np.append(float(problem.rule.bias_gain(features)), features.largest)
    return np.asarray(inputs * float(problem.rule.rate) * problem.rows)


class Arithmetic:
    """The row's score, how the rule worked out its step, and what that did to the weights.

    A parameter is given by its index in a vector: 0 for the bias, and then the weights.
    """

    def __init__(self, visit: Visit, notation: Notation) -> None:
        self.visit, self.notation = visit, notation
        self.data, self.rule = data, rule = visit.problem.dataset, visit.problem.rule
        self.bias_input = rule.bias_gain(data.features)
        # For an epoch's sum, the first row stands for them all in the rule's formula.
        self.old = ScoreSum(data, rule, max(0, visit.index), visit.before, notation)
        self.step_is_the_rate = rule.update_rule.fixed_steps and not (rule.decay or rule.balance)
        self.operator = "×" if rule.update_rule.multiplies else "+"
        """How the amounts are applied. With many classes, the best other class loses them."""
        if visit.step < 0 and visit.index >= 0 and not rule.kernel:
            self.operator = "-"
        self.rate = exact_text(rule.rate)
        """The rate, or how it has decayed."""
        if rule.decay:
            self.rate += f"×{exact_text(rule.decay)}/({exact_text(rule.decay)}+{visit.time})"
        self._balance = ""
        if rule.balance:
            counts = np.bincount(data.codes)
            self._balance = f" × {len(data)}/({np.count_nonzero(counts)}×{counts[self.old.own]})"

    @cached_property
    def terms(self) -> Terms:
        """The rule's own account of its step."""
        old, rule = self.old, self.rule
        length = Fraction(self.data.features.squared_lengths[old.index])
        inputs = StepInputs(
            y=old.label,
            score=old.score,
            margin=old.label * (old.score - rule.criterion.threshold),
            error=old.tidy(old.label - old.score),
            squared_length=self.bias_input + length,
            multiclass=self.data.is_multiclass,
            step=self.visit.step,
            rate=self.rate + self._balance,
            balance=self._balance,
            options=rule,
            text=self.notation.text,
            factor=self.notation.factor,
        )
        return rule.update_rule.terms(inputs)

    def step_texts(self) -> list[str]:
        """How the step comes about, said in several lengths with the longest first."""
        terms, name = self.terms, self.terms.symbol or "step"
        if self.rule.update_rule.fixed_steps:  # Only the rate has to be worked out.
            rate, size = self.rate + self._balance, self.old.text(abs(self.visit.step))
            why = "decayed" if self.rule.decay else "balanced"
            texts = [f"{why} rate {rate} = {size}", f"rate {rate} = {size}", f"{why} rate {size}"]
        else:
            ways = f"{terms.formula} = {terms.numbers}", terms.numbers, terms.simplified
            texts = [*terms.in_words, *(f"{name} = {way} = {terms.result}" for way in ways if way)]
            texts.append(f"{name} = {terms.result}")
        return [equation(text) for text in texts]

    def amount(self, at: int) -> Fraction:
        """What the update applies to a parameter. A row's amount is added `abs(step)` times."""
        visit = self.visit
        if visit.index < 0:
            before, _, after = self.column(at)
            return after - before
        if self.rule.kernel:  # Only the row's own α grows, and the bias moves towards its label.
            return Fraction(at - 1 == visit.index) if at else self.bias_input * self.old.label
        value = self.data.features.exact(visit.index, at - 1) if at else self.bias_input
        if self.operator == "×":
            return visit.step if value else Fraction(1)
        return value

    def column(self, at: int, code: int = 0) -> list[Fraction]:
        """A parameter before the update, what moved it, and the parameter after.

        With many classes, `code` says whose parameter it is.
        """
        visit = self.visit
        models = visit.before, visit.after or visit.before
        before, after = (vectors_of(model)[code].parameter(at) for model in models)
        if visit.index >= 0:
            times = 1 if self.operator == "×" else abs(visit.step)
            return [before, times * self.amount(at), after]
        if not self.notation.exact:
            size = summed_sizes(visit.problem)[at]
            before, after = without_noise(before, size), without_noise(after, size)
        return [before, after - before, after]
