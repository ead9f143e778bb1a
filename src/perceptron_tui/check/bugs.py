"""Programs as people write them: the right one, the right one in floats, and the common bugs."""

from collections.abc import Callable
from dataclasses import dataclass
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
    store: Callable[[Floats, Floats], Floats] = lambda w, change: w + change
    tie: str = ""
    skips: int | None = None
    """The index of a row that it never visits."""
    resets: bool = False
    carries: str = ""
    """Whether scores go on adding up through an "epoch" or through the "run"."""

    @property
    def needs_order(self) -> bool:
        """Whether it cannot be seen in one update alone."""
        return self.skips is not None or self.resets or bool(self.carries)


class Imitation:
    """A variant with the options of a problem that has two classes."""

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
        gap = y * (score - self._threshold) - self._margin
        ties = {"mistake": True, "positive": y < 0, "negative": y > 0, "never": False}
        return self.variant.step(y, score, (gap < 0) | ((gap == 0) & ties[self._tie]))

    def after(self, w: Floats, x: Floats, step: Numbers) -> Floats:
        return self.variant.store(w, self.rates * step * x)


def _keeping_the_bias(
    store: Callable[[Floats, Floats], Floats],
) -> Callable[[Floats, Floats], Floats]:
    """For a bug in the weights' line, where the bias has a right line of its own."""

    def stored(w: Floats, change: Floats) -> Floats:
        result = store(w, change).copy()
        result[..., 0] = w[0] + change[..., 0]
        return result

    return stored


def _overwritten(w: Floats, change: Floats) -> Floats:
    return change


def _truncated(w: Floats, change: Floats) -> Floats:
    return np.trunc(np.round(w + change, 10))


def _truncated_sum(w: Floats, x: Floats) -> Numbers:
    total = 0.0
    for term in (w * x).T:
        total = np.trunc(_without_noise(total + term))
    return total


ROUNDING = "rounding_at_a_tie"
_IN_FLOATS = "Floating point moves a score that is exactly on the line a little to one side."
FLOATS = [
    Variant(ROUNDING, _IN_FLOATS, score=lambda w, x: (x * w)[1:].cumsum()[-1] + w[0]),
    Variant(ROUNDING, _IN_FLOATS, score=lambda w, x: (x * w).cumsum()[-1]),
    Variant(ROUNDING, _IN_FLOATS, score=lambda w, x: x[1:] @ w[1:] + w[0]),
    Variant(ROUNDING, _IN_FLOATS, score=lambda w, x: x @ w),
]
"""The right rule, with the score added up in the usual orders."""

EARLY_STOP = Variant(
    "early_stop",
    "Stop only after a whole epoch with no update. A run ends too soon if it has too few epochs, "
    "or if its count of right rows is not reset in each epoch.",
)
OTHER_TIES = [
    Variant("tie", f"A score exactly on the line is treated as under --tie {tie}.", tie=tie)
    for tie in ("mistake", "positive", "negative")
]
"""These are bugs only where --tie was given."""

_ZERO_ONE = (
    "Only positive rows move the weights. This rule needs the labels -1 and +1, not 0 and 1."
)
_OVERWRITES = (
    "The update replaces the weights instead of adding to them. Look for = in place of +=."
)
_INTEGERS = "The weights are cut to whole numbers. Start them as floats, such as 0.0."
_WHOLE_SCORE = "The score is cut to a whole number before it is tested. Keep it in a float."
_CARRIED = "Each row's score is added to the one before. Set the sum to zero for every row."

BUGS = [
    Variant(
        "strict_inequality",
        "A score of exactly 0 never causes an update. Look for y * score < 0, and use <= 0.",
        tie="never",
    ),
    Variant("zero_one_labels", _ZERO_ONE, step=lambda y, score, wrong: (y > 0) * wrong * 1.0),
    Variant("zero_one_labels", _ZERO_ONE, step=lambda y, score, wrong: (y > 0) * 1.0),
    Variant(
        "reversed_sign",
        "The update subtracts y * x where it should add it.",
        step=lambda y, score, wrong: -y * wrong,
    ),
    Variant(
        "bias_never_updated",
        "The bias never moves. Add rate * y to it in each update, or give --bias none.",
        bias_rate=lambda rate, features: 0,
    ),
    Variant(
        "bias_once_per_feature",
        "The bias moves once for each feature. Take its update out of the loop over the weights.",
        bias_rate=lambda rate, features: rate * features,
    ),
    Variant(
        "bias_sign",
        "The bias moves the wrong way: it is added in the score, but its update is subtracted.",
        bias_rate=lambda rate, features: -rate,
    ),
    Variant(
        "bias_without_rate",
        "The bias moves by y, while the weights move by rate * y * x. Give it the rate too.",
        bias_rate=lambda rate, features: 1,
    ),
    Variant(
        "updates_right_rows",
        "It updates on rows that are already right. Update only when y * score <= 0.",
        step=lambda y, score, wrong: y,
    ),
    Variant("overwrites_weights", _OVERWRITES, store=_keeping_the_bias(_overwritten)),
    Variant("overwrites_weights", _OVERWRITES, store=_overwritten),
    Variant("integer_weights", _INTEGERS, store=_keeping_the_bias(_truncated)),
    Variant("integer_weights", _INTEGERS, store=_truncated),
    Variant(
        "sign_of_zero",
        "The step is y - sign(score), and sign(0) is 0, so a row on the line gets half a step.",
        step=lambda y, score, wrong: y - np.sign(score),
    ),
    Variant(
        "bias_not_scored",
        "The bias is updated, but it is left out of the score. Add it to w · x.",
        score=lambda w, x: _without_noise(x[..., 1:] @ w[1:]),
    ),
    Variant("skips_a_row", "It never visits the first row. Check the loop.", skips=0),
    Variant("skips_a_row", "It never visits the last row. Check the loop.", skips=-1),
    Variant(
        "reset_each_epoch",
        "The weights go back to the start in each epoch. Set them once, before the loop.",
        resets=True,
    ),
    Variant("score_not_reset", _CARRIED, carries="run"),
    Variant("score_not_reset", _CARRIED, carries="epoch"),
    Variant("integer_score", _WHOLE_SCORE, score=lambda w, x: np.trunc(_without_noise(x @ w))),
    Variant("integer_score", _WHOLE_SCORE, score=_truncated_sum),
]
"""One is named only if it reproduces a whole run."""
