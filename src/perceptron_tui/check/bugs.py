"""Programs as people write them: the right one, the right one in floats, and the common bugs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.engine.problem import Problem

# These functions take the numbers of one row, or arrays with those of many rows.
Numbers = Any


def _without_noise(score: Numbers) -> Numbers:
    return np.round(score, 10)


@dataclass(frozen=True)
class Variant:
    """How a program differs from the rule. With no field set, it is the rule."""

    name: str = ""
    advice: str = ""
    score: Callable[[Floats, Floats], Numbers] = lambda w, x: _without_noise(x @ w)
    step: Callable[[Numbers, Numbers, Numbers], Numbers] = lambda y, score, wrong: y * wrong
    """How many times the row is added, before the rate."""
    bias_rate: Callable[[float, int], float] = lambda rate, features: rate
    store: Callable[[Floats, Floats], Floats] = np.add
    spares_bias: bool = False
    """Whether the bias is stored correctly, on a line of its own."""
    tie: str = ""
    skips: int | None = None
    """The index of a row that it never visits."""
    resets: bool = False
    carries: str = ""
    """Whether scores go on adding up through an "epoch" or through the "run"."""


class Imitation:
    """A variant with the options of a problem."""

    def __init__(self, problem: Problem, variant: Variant) -> None:
        rule, features = problem.rule, problem.dataset.features
        self.variant, self._tie = variant, variant.tie or rule.tie
        self._threshold, self._margin = float(rule.threshold or 0), float(rule.margin)
        self._is_adaline = rule.update_rule.has_squared_loss
        self.rates = np.full(features.count + 1, float(rule.rate))
        bias_rate = variant.bias_rate(float(rule.rate), features.count)
        self.rates[0] = bias_rate * float(rule.bias_gain(features))

    def step(self, y: Numbers, score: Numbers) -> Numbers:
        if self._is_adaline:
            return y - score
        excess = y * (score - self._threshold) - self._margin
        ties = {"mistake": True, "positive": y < 0, "negative": y > 0, "never": False}
        return self.variant.step(y, score, (excess < 0) | ((excess == 0) & ties[self._tie]))

    def after(self, w: Floats, x: Floats, step: Numbers) -> Floats:
        change = self.rates * step * x
        stored = self.variant.store(w, change)
        if self.variant.spares_bias:
            stored[..., 0] = w[0] + change[..., 0]
        return stored


def _cut(number: Numbers) -> Numbers:
    return np.trunc(_without_noise(number))


def _sum_in_an_int(w: Floats, x: Floats) -> Numbers:
    return reduce(lambda total, term: _cut(total + term), w * x, 0.0)


RIGHT = Variant()
ROUNDING = Variant(
    "rounding_at_a_tie",
    "Floating point moves a score that is exactly on the line a little to one side.",
)
FLOATS = [
    replace(ROUNDING, score=lambda w, x: (x * w)[1:].cumsum()[-1] + w[0]),
    replace(ROUNDING, score=lambda w, x: (x * w).cumsum()[-1]),
    replace(ROUNDING, score=lambda w, x: x[1:] @ w[1:] + w[0]),
    replace(ROUNDING, score=lambda w, x: x @ w),
]
"""The right rule, with the score added up in the usual orders."""

EARLY_STOP = Variant(
    "early_stop",
    "It stops before a whole epoch has passed with no update. It may have too few epochs, or a "
    "count of right rows that is not reset in each epoch.",
)
OTHER_TIES = [
    Variant("tie", f"A score exactly on the line is treated as under --tie {tie}.", tie=tie)
    for tie in ("mistake", "positive", "negative")
]
"""These are bugs only where --tie was given."""

_ZERO_ONE = "Only positive rows move the weights. Use the labels -1 and +1, not 0 and 1."
_OVERWRITES = "The update replaces the weights. Look for = in place of +=."
_INTEGERS = "The weights are cut to whole numbers. Start them as floats, such as 0.0."
_WHOLE_SCORE = "The score is cut to a whole number before it is tested. Keep it in a float."
_CARRIED = "Each row's score is added to the one before. Set the sum to zero for every row."
_STRICT = "A score of exactly 0 never causes an update. Look for y * score < 0, and use <= 0."
_REVERSED = "The update subtracts y * x where it should add it."
_STILL_BIAS = "The bias never moves. Add rate * y to it in each update, or give --bias none."
_BIAS_IN_LOOP = "The bias moves once for each feature. Update it outside the loop over the weights."
_BIAS_SIGN = "The bias moves the wrong way: it is added in the score, but its update is subtracted."
_BIAS_RATE = "The bias moves by y, while the weights move by rate * y * x. Give it the rate too."
_HALF_STEP = "The step is y - sign(score), and sign(0) is 0, so a row on the line gets half a step."
_RIGHT_ROWS = "It updates on rows that are already right. Update only when y * score <= 0."
_NO_BIAS = "The bias is updated, but it is left out of the score. Add it to w · x."
_RESETS = "The weights go back to the start in each epoch. Set them once, before the loop."

STEP_BUGS = [
    Variant("strict_inequality", _STRICT, tie="never"),
    Variant("zero_one_labels", _ZERO_ONE, step=lambda y, score, wrong: (y > 0) * wrong * 1.0),
    Variant("zero_one_labels", _ZERO_ONE, step=lambda y, score, wrong: (y > 0) * 1.0),
    Variant("reversed_sign", _REVERSED, step=lambda y, score, wrong: -y * wrong),
    Variant("bias_never_updated", _STILL_BIAS, bias_rate=lambda rate, features: 0),
    Variant("bias_once_per_feature", _BIAS_IN_LOOP, bias_rate=lambda rate, count: rate * count),
    Variant("bias_sign", _BIAS_SIGN, bias_rate=lambda rate, features: -rate),
    Variant("bias_without_rate", _BIAS_RATE, bias_rate=lambda rate, features: 1),
    Variant("overwrites_weights", _OVERWRITES, store=lambda w, step: step, spares_bias=True),
    Variant("overwrites_weights", _OVERWRITES, store=lambda w, step: step),
    Variant("integer_weights", _INTEGERS, store=lambda w, step: _cut(w + step), spares_bias=True),
    Variant("integer_weights", _INTEGERS, store=lambda w, step: _cut(w + step)),
    Variant("sign_of_zero", _HALF_STEP, step=lambda y, score, wrong: y - np.sign(score)),
]
"""These show in each update, so they can be found in any order of the rows."""
BUGS = [
    *STEP_BUGS,
    Variant("updates_right_rows", _RIGHT_ROWS, step=lambda y, score, wrong: y),
    Variant("bias_not_scored", _NO_BIAS, score=lambda w, x: _without_noise(x[1:] @ w[1:])),
    Variant("skips_a_row", "It never visits the first row. Check the loop.", skips=0),
    Variant("skips_a_row", "It never visits the last row. Check the loop.", skips=-1),
    Variant("reset_each_epoch", _RESETS, resets=True),
    Variant("score_not_reset", _CARRIED, carries="run"),
    Variant("score_not_reset", _CARRIED, carries="epoch"),
    Variant("integer_score", _WHOLE_SCORE, score=lambda w, x: _cut(x @ w)),
    Variant("integer_score", _WHOLE_SCORE, score=_sum_in_an_int),
]
"""One is named only if it reproduces a whole run."""
