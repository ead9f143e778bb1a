"""Units in which the data, the weights and the scores are all whole numbers, if there are any."""

from fractions import Fraction
from math import ceil, floor, lcm, nextafter

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import EXACT_RANGE, Features, Floats
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import rounding_bound
from perceptron_tui.model.kernels import GramRows
from perceptron_tui.model.linear import in_units
from perceptron_tui.rules.options import FloatWeights, Rule
from perceptron_tui.text import counted


class FixedPoint:
    """The loop's weights are a float64 array of counts, with a vector for each class, bias first.

    `bias`, `weight` and `score` are what a count of 1 stands for. Where steps are fixed, the rate
    is part of those units, so it never causes rounding. Otherwise the units are 1.
    """

    def __init__(
        self, dataset: Dataset, features: Features, rule: Rule, gram: GramRows | None
    ) -> None:
        self.vectors = len(dataset.classes) if dataset.is_multiclass else 1
        fixed, whole = rule.update_rule.fixed_steps, features.integers is not None
        # A weight is multiplied by up to `inputs` in a score, and moves by up to `moves` a step.
        inputs = moves = np.rint(features.largest * features.scale) if whole else features.largest
        input_scale = move_scale = features.scale
        if gram:
            whole, input_scale, move_scale = gram.scale is not None, gram.scale or 1, 1
            moves = np.ones(len(features))
            inputs = moves * gram.kernel.largest(features, features) * input_scale
        whole = whole and fixed and not rule.decay
        self.rate, self.rates = _class_rates(dataset, rule, whole)
        gain, size = rule.bias_gain(dataset.features), len(inputs) + 1
        bias, weight = self.rate * (gain or 1) if fixed else self.rate, self.rate / move_scale
        start = _given_start(rule, len(inputs), self.vectors)
        counts = [n / (weight if index % size else bias) for index, n in enumerate(start)]

        # One update is `step` units, which are fine enough that the start is whole too.
        step, farthest = lcm(*(n.denominator for n in counts)), max(map(abs, counts))
        top_rate, widest = max(self.rates), max(1, int(moves.max(initial=0)))
        whole = whole and all(each % 1 == 0 for each in self.rates)
        fits = step * max(Fraction(widest * int(top_rate)), farthest) < EXACT_RANGE
        self.exact = whole and fits and not isinstance(rule.start, FloatWeights)
        self.settles = fixed and not gram
        """Whether a margin near its limit is settled exactly. Otherwise the floats decide."""
        step = step if self.exact else 1
        self.bias, self.weight = bias / step, weight / step
        self.score = self.weight / input_scale
        self.step, self.bias_step = float(step), float((step if gain else 0) if fixed else gain)
        self.bias_input = float(self.bias / self.score)
        self.start = np.full(self.vectors * size, float(rule.update_rule.multiplies))
        self.start[: len(counts)] = [n.numerator * step / n.denominator for n in counts]
        if isinstance(rule.start, FloatWeights):
            self.start[:] = rule.start.values.ravel() / float(self.weight)
            self.start[::size] *= float(self.weight / self.bias)

        criterion, self.nudge = rule.criterion, 0.0
        limits = [self._limit(criterion.limit(y), criterion.tie_is_wrong(y)) for y in (-1, 1)]
        if self.vectors > 1:
            limits, self.nudge = [max(limits)] * 2, max(limits) - min(limits)
        self.limits, self._limit_size = np.array(limits), max(map(abs, limits))
        """For y = -1 and +1, the margin up to which a row is wrong."""

        self.inputs = np.concatenate([[self.bias_input], inputs])
        self._sparse = features if features.is_sparse and not gram else None
        self._terms = size if self._sparse is None else features.terms + 1
        strides = np.concatenate([[self.bias_step], moves * self.step]) * top_rate
        self._growth = float(strides[:2] @ self.inputs[:2]) if gram else self._reach(strides)
        self.stride = self._growth if gram else float(strides.max())
        """The most that one update can move any weight, or in the dual form any score."""
        self.surely_exact = int((EXACT_RANGE / 2 - float(farthest) * step) / (self.stride or 1))
        """So many steps cannot outgrow the whole numbers that float64 holds."""

    def _limit(self, limit: Fraction, tie_is_wrong: bool) -> float:
        limit = limit and limit / self.score
        if not self.exact:
            return float(limit) if tie_is_wrong else nextafter(limit, -np.inf)
        # This is halfway between the last wrong score and the first right one, so none is in doubt.
        return (floor(limit) if tie_is_wrong else ceil(limit) - 1) + 0.5

    def error_bound(self, weights: Floats, updates: int = 0, terms: int = 0) -> float:
        """How far off a float margin can be, from these weights and through so many updates."""
        size = (self._reach(weights) + updates * self._growth) * min(2, self.vectors)
        return float(rounding_bound(self._terms + terms, size + self._limit_size))

    def loop_error_bound(self, weights: Floats, updates: int) -> float:
        """The same, but 0 where the floats decide, or all is so small that nothing is rounded."""
        bound = self.error_bound(weights, updates) if self.settles else 0.0
        return 0.0 if self.exact and bound < rounding_bound(self._terms, 2.0**52) else bound

    def _reach(self, weights: Floats) -> float:
        """The most that the terms of a score can add up to, in magnitude."""
        vectors = weights.reshape(-1, len(self.inputs))
        if self._sparse is None:
            return float(np.abs(vectors).dot(self.inputs).max())
        largest = np.array([vectors[:, 1:].max(), -vectors[:, 1:].min()])
        biases = np.abs(vectors[:, 0]).max() * self.bias_input
        return float(self._sparse.reach(largest) * self._sparse.scale + biases)

    def floats(self, weights: Floats) -> Floats:
        """Turn rows of the loop's weights into the user's numbers."""
        vectors = weights.reshape(-1, len(self.inputs))
        return in_units(vectors, self.bias, self.weight).reshape(weights.shape)

    def of_weight(self, index: int) -> Fraction:
        return self.weight if index % len(self.inputs) else self.bias


def _class_rates(dataset: Dataset, rule: Rule, whole: bool) -> tuple[Fraction, list[float]]:
    """The rate that the units hold, and each class's multiple of it: whole, if that can be."""
    held = rule.rate if rule.update_rule.fixed_steps else Fraction(1)
    if not rule.balance or not len(dataset):
        return held, [float(rule.rate / held) if held != rule.rate else 1.0] * len(dataset.classes)
    counts = np.bincount(dataset.codes, minlength=len(dataset.classes)).tolist()
    present = [count for count in counts if count]
    share, common = Fraction(len(dataset), len(present)), lcm(*present)
    if whole and common < 2**40:
        return held * share / common, [float(common // (count or common)) for count in counts]
    return held, [float(rule.rate / held * share / (count or 1)) for count in counts]


def _given_start(rule: Rule, width: int, vectors: int) -> list[Fraction]:
    """Each vector's bias and weights, if --start lists them; otherwise only the first bias."""
    size, start = width + rule.has_bias, rule.start
    needed = size * vectors
    if isinstance(start, FloatWeights) and not (rule.has_bias and start.values.size == needed):
        raise PerceptronError("The model's weights do not fit these options. Give another --start.")
    if not isinstance(start, tuple):
        return [Fraction(0)]
    if len(start) != needed:
        parts = f"{'the bias, then ' if rule.has_bias else ''}{counted(width, 'weight')}"
        each = f", for each of {vectors} classes with ; between" if vectors > 1 else ""
        numbers = f"{counted(needed, 'number')} ({parts}{each})"
        raise PerceptronError(f"--start needs {numbers}, but has {len(start)}.")
    no_bias = () if rule.has_bias else (Fraction(0),)
    return [n for first in range(0, needed, size) for n in no_bias + start[first : first + size]]
