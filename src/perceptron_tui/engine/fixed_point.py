"""Units in which the data, the weights and the scores are all whole numbers, if there are any."""

from fractions import Fraction
from math import ceil, floor, lcm, nextafter

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import EXACT_RANGE, Features, Floats
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Criterion, rounding_bound
from perceptron_tui.model.kernels import GramRows
from perceptron_tui.model.linear import in_units
from perceptron_tui.rules.options import FloatWeights, Rule
from perceptron_tui.text import counted


class FixedPoint:
    """The loop's weights are a float64 array of counts: a vector for each class, bias first.

    Where steps are fixed, the rate lives in the units alone, so it never causes rounding.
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

        rate, self.rates = _class_rates(dataset, rule, fixed and whole and not rule.decay)
        gain = rule.bias_gain(dataset.features)
        # Without fixed steps, the loop works in the user's own numbers.
        bias_move, weight_move = rate * (gain or 1) if fixed else rate, rate / move_scale
        start = _start(rule, len(inputs), self.vectors)
        size = len(inputs) + 1
        counts = [n / (weight_move if at % size else bias_move) for at, n in enumerate(start)]
        # One update is `step` units, fine enough that the start is whole too.
        step, farthest = lcm(*(count.denominator for count in counts)), max(map(abs, counts))
        top_rate, widest = max(self.rates), max(1, int(moves.max(initial=0)))
        steps_whole = fixed and not rule.decay and all(each % 1 == 0 for each in self.rates)
        fits = step * max(Fraction(widest * int(top_rate)), farthest) < EXACT_RANGE
        self.exact = whole and steps_whole and fits and not isinstance(rule.start, FloatWeights)
        self.settles = fixed and not gram
        """Whether a margin near its limit is settled exactly. Otherwise the floats decide."""
        step = step if self.exact else 1

        self.bias, self.weight = bias_move / step, weight_move / step
        self.score = self.weight / input_scale
        self.rate = rate
        """What a step of 1 in the log stands for."""
        self.start = np.full(self.vectors * size, float(rule.update_rule.multiplies))
        self.start[: len(counts)] = [count.numerator * step / count.denominator for count in counts]
        if isinstance(rule.start, FloatWeights):
            self.start = _float_start(rule, self.vectors, size, self.bias, self.weight)
        self.step, self.bias_step = float(step), float((step if gain else 0) if fixed else gain)
        self.bias_input = float(self.bias / self.score)
        self._set_limits(rule.criterion)

        self.inputs = np.concatenate([[self.bias_input], inputs])
        strides = np.concatenate([[self.bias_step], moves * self.step]) * top_rate
        self._sparse = features if features.is_sparse and not gram else None
        self._growth = float(strides[:2] @ self.inputs[:2]) if gram else self._reach(strides)
        self.stride = self._growth if gram else float(strides.max())
        """The most that one update can move any weight; in the dual form, any score."""
        self.surely_exact = int((EXACT_RANGE / 2 - float(farthest) * step) / (self.stride or 1))
        """So many steps cannot outgrow float64's whole numbers."""

    def _set_limits(self, criterion: Criterion) -> None:
        if self.vectors == 1:
            limits = [self._limit(criterion.limit(y), criterion.tie_is_wrong(y)) for y in (-1, 1)]
            self.nudge = 0.0
        else:
            limits = [self._limit(criterion.limit(1), tie_is_wrong=True)] * 2
            self.nudge = limits[0] - self._limit(criterion.limit(1), criterion.tie == "mistake")
        self.limits, self._limit_size = np.array(limits), max(map(abs, limits))

    def _limit(self, limit: Fraction, tie_is_wrong: bool) -> float:
        limit = limit and limit / self.score
        if not self.exact:
            return float(limit) if tie_is_wrong else nextafter(limit, -np.inf)
        # Halfway between the last wrong score and the first right one, so none is in doubt.
        return (floor(limit) if tie_is_wrong else ceil(limit) - 1) + 0.5

    def error_bound(self, weights: Floats, updates: int = 0, terms: int = 0) -> float:
        """How far off a float margin can be, from these weights and through so many updates."""
        size = (self._reach(weights) + updates * self._growth) * min(2, self.vectors)
        return float(rounding_bound(self._terms + terms, size + self._limit_size))

    def _reach(self, weights: Floats) -> float:
        """The most that the terms of a score can add up to, in magnitude."""
        vectors = weights.reshape(-1, len(self.inputs))
        if self._sparse is None:
            return float(np.abs(vectors).dot(self.inputs).max())
        largest = np.array([vectors[:, 1:].max(), -vectors[:, 1:].min()])
        biases = np.abs(vectors[:, 0]).max() * self.bias_input
        return float(self._sparse.reach(largest) * self._sparse.scale + biases)

    @property
    def _terms(self) -> int:
        return len(self.inputs) if self._sparse is None else self._sparse.terms + 1

    def loop_error_bound(self, weights: Floats, updates: int) -> float:
        """The same, but 0 where the floats decide, or all is so small that nothing is rounded."""
        error_bound = self.error_bound(weights, updates) if self.settles else 0.0
        return (
            0.0
            if self.exact and error_bound < rounding_bound(self._terms, 2.0**52)
            else error_bound
        )

    def floats(self, weights: Floats) -> Floats:
        """Rows of the loop's weights in the user's numbers."""
        vectors = weights.reshape(-1, len(self.inputs))
        return in_units(vectors, self.bias, self.weight).reshape(weights.shape)

    def of_place(self, place: int) -> Fraction:
        return self.weight if place % len(self.inputs) else self.bias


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


def _float_start(rule: Rule, vectors: int, size: int, bias: Fraction, weight: Fraction) -> Floats:
    if rule.start.values.size != vectors * size or not rule.has_bias:
        raise PerceptronError("The model's weights do not fit these options. Give another --start.")
    start = rule.start.values.reshape(vectors, size) / float(weight)
    start[:, 0] *= float(weight / bias)
    return np.asarray(start.ravel())


def _start(rule: Rule, width: int, vectors: int) -> list[Fraction]:
    """Each vector's bias and weights; or only the first bias, if the rest are as by default."""
    if not isinstance(rule.start, tuple):
        return [Fraction(0)]
    size = width + rule.has_bias
    if len(rule.start) != size * vectors:
        parts = f"{'the bias, then ' if rule.has_bias else ''}{counted(width, 'weight')}"
        each = f", for each of {vectors} classes with ; between" if vectors > 1 else ""
        raise PerceptronError(
            f"--start needs {counted(size * vectors, 'number')} ({parts}{each}), "
            f"but has {len(rule.start)}."
        )
    no_bias = [] if rule.has_bias else [Fraction(0)]
    return [
        n for at in range(0, size * vectors, size) for n in (*no_bias, *rule.start[at : at + size])
    ]
