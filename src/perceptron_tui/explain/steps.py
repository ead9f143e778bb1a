"""A visit, and how its rule came to the size of its step."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_tui.engine.problem import Weights
from perceptron_tui.explain.arithmetic import Arithmetic
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import exact_text

_OVERSHOT = (
    "It overshot: a step is the whole row, however small the miss was.",
    "Overshot: a step is a whole row",
)


@dataclass(frozen=True)
class Visit:
    index: int
    """-1 where the update is an epoch's sum."""
    before: Weights
    after: Weights | None = None
    """None if it made no update."""
    step: Fraction = Fraction(0)
    """The update added this many times the row, or multiplied by this."""
    earlier: int = 0
    """The t of a decaying rate."""
    summed: Sequence[int] = ()
    """The rows in an epoch's sum."""


def step_remarks(visit: Visit, old: Arithmetic, new: Arithmetic) -> Sequence[str]:
    """One remark in several lengths, the longest first."""
    rule, size = old.rule, old.text(abs(visit.step))
    if rule.update_rule.multiplies:
        what, how = ("promoted", "multiplied") if visit.step > 1 else ("demoted", "divided")
        rate = exact_text(rule.rate)
        return f"{what}: each active weight is {how} by {rate}", f"active weights {how} by {rate}"
    if rule.rule == "passive-aggressive":
        return _tau(old, size)
    rate = rate_text(rule, visit.earlier) + _balance(old)
    if rule.rule == "adaline":
        error = old.tidy(old.label - old.score)
        miss = f"error {old.label} - {old.factor(old.score)} = {old.text(error)}"
        product = f"rate {rate} × error {old.factor(error)}"
        return f"{miss}; step {rate} × error = {old.text(visit.step)}", product, miss
    if rule.decay or rule.balance:
        why = "decayed" if rule.decay else "balanced"
        return f"{why} rate {rate} = {size}", f"rate {rate} = {size}", f"{why} rate {size}"
    if rule.kernel:
        return "the score is b plus α×y×K for each row with any α", "score = b + sum of α×y×K"
    short, gain = (
        abs(old.score - rule.criterion.threshold),
        abs(new.score - rule.criterion.threshold),
    )
    return _OVERSHOT if not new.standing and 0 < 2 * short < gain else ()


def rate_text(rule: Rule, earlier: int) -> str:
    if rule.decay is None:
        return exact_text(rule.rate)
    decay = exact_text(rule.decay)
    return f"{exact_text(rule.rate)}×{decay}/({decay}+{earlier})"


def _balance(sums: Arithmetic) -> str:
    """Rows over classes times the rows of its class."""
    if not sums.rule.balance:
        return ""
    counts = np.bincount(sums.dataset.codes)
    return f" × {len(sums.dataset)}/({np.count_nonzero(counts)}×{counts[sums.own]})"


def _tau(old: Arithmetic, size: str) -> Sequence[str]:
    rule, features = old.rule, old.dataset.features
    lead = old.label * (old.score - rule.criterion.threshold)
    length = old.text(rule.bias_gain(features) + Fraction(features.squared_lengths[old.index]))
    length, symbol = (f"(2×{length})", "2|x|^2") if old.dataset.many else (length, "|x|^2")

    def capped(ratio: str) -> str:
        ratio = f"min({exact_text(rule.cap)}, {ratio})" if rule.cap else ratio
        return ratio + _balance(old)

    worked = capped(f"({exact_text(rule.aim)} - {old.factor(lead)})/{length}")
    return (
        f"τ = {capped(f'({exact_text(rule.aim)} - lead)/{symbol}')} = {worked} = {size}",
        f"τ = {worked} = {size}",
        f"τ = {capped(f'{old.text(rule.aim - lead)}/{length}')} = {size}",
        f"τ = {size}",
    )
