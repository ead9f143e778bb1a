"""Units in which the data, the weights and the scores are all whole numbers, if there are any."""

from fractions import Fraction
from math import ceil, floor, lcm

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import EXACT_RANGE, Features, Floats
from perceptron_tui.data.text import counted
from perceptron_tui.engine.classifier import Criterion, in_units, rounding_bound
from perceptron_tui.engine.options import Rule


class Units:
    """The loop's weights are a float64 array of counts, bias first.

    The rate lives in the units alone, so it never causes rounding.
    """

    def __init__(self, features: Features, rule: Rule) -> None:
        scale, decimal = features.scale, features.integers is not None
        largest = np.rint(features.largest * scale) if decimal else features.largest
        gain = rule.bias_gain(features)
        bias_move, weight_move = rule.rate * (gain or 1), rule.rate / scale
        bias, *weights = _start(rule, features.count)
        moves = [bias / bias_move, *(weight / weight_move for weight in weights)]
        # One update is `step` units, fine enough that the start is whole too.
        step, farthest = lcm(*(move.denominator for move in moves)), max(map(abs, moves))
        self.exact = (
            decimal and step * max(Fraction(max(1, int(largest.max()))), farthest) < EXACT_RANGE
        )
        step = step if self.exact else 1

        self.bias, self.weight = bias_move / step, weight_move / step
        self.score = self.weight / scale
        self.start = np.zeros(features.count + 1)
        self.start[: len(moves)] = [move.numerator * step / move.denominator for move in moves]
        self.largest_start = float(farthest) * step
        self.step, self.bias_step = float(step), float(step if gain else 0)
        self.bias_input = float(self.bias / self.score)
        self.limits = np.array([self._limit(rule.criterion, label) for label in (-1, 1)])

        self.inputs = np.concatenate([[self.bias_input], largest])
        """The largest number that each weight is multiplied by."""
        strides = np.concatenate([[self.bias_step], largest * self.step])
        self.stride = float(strides.max())
        """The most that one update can move any weight."""
        self._growth = float(strides @ self.inputs)
        self._limit_size = max(map(abs, self.limits.tolist()))

    def _limit(self, criterion: Criterion, label: int) -> float:
        limit = criterion.limit(label) / self.score
        if not self.exact:
            return float(limit)
        # Halfway between the last wrong score and the first right one, so none is in doubt.
        return (floor(limit) if criterion.tie_is_wrong(label) else ceil(limit) - 1) + 0.5

    def doubt(self, weights: Floats, updates: int = 0, terms: int = 0) -> float:
        """How far off a float score can be, from these weights and through so many updates."""
        sizes = np.abs(weights).dot(self.inputs)
        size = float(sizes.max() if sizes.ndim else sizes) + updates * self._growth
        return float(rounding_bound(len(self.inputs) + terms, size + self._limit_size))

    def loop_doubt(self, weights: Floats, updates: int) -> float:
        """The same, but 0 where all is whole and so small that nothing is rounded."""
        doubt = self.doubt(weights, updates)
        return 0.0 if self.exact and doubt < rounding_bound(len(self.inputs), 2.0**52) else doubt

    def floats(self, weights: Floats) -> Floats:
        """Rows of the loop's weights in the user's numbers."""
        return in_units(weights, self.bias, self.weight)


def _start(rule: Rule, width: int) -> list[Fraction]:
    """The bias, and the weights unless they are all zero."""
    if rule.start is None:
        return [Fraction(0)]
    if len(rule.start) != width + rule.has_bias:
        bias = "the bias, then " if rule.has_bias else ""
        raise PerceptronError(
            f"--start needs {counted(width + rule.has_bias, 'number')} "
            f"({bias}{counted(width, 'weight')}), but has {len(rule.start)}."
        )
    return list(rule.start) if rule.has_bias else [Fraction(0), *rule.start]
