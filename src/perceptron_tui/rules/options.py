"""The conventions of training."""

import os
import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats
from perceptron_tui.data.limits import MAX_DEGREE
from perceptron_tui.errors import PerceptronError, check_flag
from perceptron_tui.model.base import Criterion
from perceptron_tui.options import check_count, exact_number
from perceptron_tui.rules.table import RULES
from perceptron_tui.rules.update_rule import UpdateRule
from perceptron_tui.text import clipped, exact_text

CHOICES = {
    "rule": tuple(RULES),
    "kernel": ("linear", "poly", "rbf"),
    "bias": ("one", "none", "radius"),
    "tie": ("mistake", "positive", "negative"),
    "order": ("file", "shuffle", "restart", "shuffle-once", "random-wrong", "numpy"),
    "keep": ("last", "best", "average", "vote"),
    "decay_by": ("epoch", "update", "visit"),
}
_DEFAULTS = {
    "rule": "perceptron",
    "rate": 1,
    "bias": "one",
    "tie": "mistake",
    "threshold": 0,
    "margin": 0,
    "order": "file",
    "seed": 0,
    "first_row": 1,
    "keep": "last",
    "decay_by": "epoch",
    "balance": False,
}
_NUMBERS = ("rate", "threshold", "margin", "cap", "offset", "gamma", "decay")
_SEEDED = ("shuffle", "shuffle-once", "random-wrong", "numpy")
# A passive-aggressive step lifts a lead to the margin exactly, which rounding would just miss.
_SLACK = Fraction(1, 10**9)
_LAST_SEED = 2**32 - 1


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def rule_named(rule: str | None) -> UpdateRule:
    """The perceptron for a name that is absent, or is only half typed."""
    return RULES.get(rule or "", RULES["perceptron"])


def defaults_under(rule: str | None, kernel: str | None) -> dict[str, object]:
    return {
        **_DEFAULTS,
        **rule_named(rule).defaults,
        **({"offset": 1, "degree": 2} if kernel == "poly" else {}),
    }


@dataclass(frozen=True, eq=False)
class FloatWeights:
    """Starting weights that a program worked out. They are used as the floats that they are."""

    values: Floats
    """Each vector's bias and weights, one vector after another."""


@dataclass(frozen=True, init=False)
class Rule:
    """How to learn. Each field is the command-line option of the same name.

    >>> Rule(rate=0.1).rate, Rule(rule="winnow").rate
    (Fraction(1, 10), Fraction(2, 1))
    """

    rule: str
    rate: Fraction
    start: Any
    """None, a tuple of fractions, or FloatWeights. With many classes, one vector after another."""
    bias: str
    tie: str
    threshold: Fraction | None
    """None where its default depends on the data, until the rule is `fitted`."""
    margin: Fraction
    order: str
    order_file: str | None
    seed: int
    first_row: int
    keep: str
    cap: Fraction | None
    kernel: str | None
    degree: int | None
    offset: Fraction | None
    gamma: Fraction | None
    decay: Fraction | None
    decay_by: str
    balance: bool

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - _NAMES:
            raise TypeError(f"Rule has no option {min(unknown)!r}.")
        defaults = defaults_under(options.get("rule"), options.get("kernel"))
        given = {name: value for name, value in options.items() if value is not None}
        values: dict[str, Any] = dict.fromkeys(_NAMES) | defaults | given
        values |= {n: exact_number(flag(n), values[n]) for n in _NUMBERS if values[n] is not None}
        if not isinstance(values["start"], FloatWeights | None):
            values["start"] = tuple(_start(values["start"]))
        values["order_file"] = values["order_file"] and os.fspath(values["order_file"])
        vars(self).update(values)
        self._check_values()
        self._check_mix({name for name in given if values[name] != defaults.get(name)})

    def reseeded(self, seed: int) -> "Rule":
        """Quicker than a new Rule, since no other option depends on the seed's value."""
        check_count("--seed", seed, 0, _LAST_SEED)
        rule = copy(self)
        vars(rule)["seed"] = seed
        return rule

    def _check_values(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (*choices, None):
                raise PerceptronError(
                    f"{flag(name)} must be one of {', '.join(choices)}, "
                    f"not '{getattr(self, name)}'."
                )
        if self.rate <= 0:
            raise PerceptronError("--rate must be above 0, or the weights could never learn.")
        for name in ("cap", "gamma", "decay"):
            if (value := getattr(self, name)) is not None and value <= 0:
                raise PerceptronError(f"{flag(name)} must be above 0.")
        for name in ("margin", "offset"):
            if (getattr(self, name) or 0) < 0:
                raise PerceptronError(f"{flag(name)} must be 0 or more.")
        check_flag("balance", self.balance)
        check_count("--seed", self.seed, 0, _LAST_SEED)
        check_count("--first-row", self.first_row, 1)
        check_count("--degree", self.degree, 1, MAX_DEGREE)

    def _check_mix(self, changed: set[str]) -> None:
        update_rule = self.update_rule
        for name in sorted(changed & update_rule.refuses.keys()):
            raise PerceptronError(
                f"--rule {self.rule} takes no {flag(name)}: {update_rule.refuses[name]}."
            )
        needs = {
            name: (each is update_rule, f"--rule {each.name}")
            for each in RULES.values()
            for name in each.own_options
        }
        needs |= {
            "kernel": (
                update_rule.kernels,
                "--rule perceptron, whose updates the dual form counts",
            ),
            "offset": (self.kernel == "poly", "--kernel poly"),
            "degree": (self.kernel == "poly", "--kernel poly"),
            "gamma": (self.kernel == "rbf", "--kernel rbf"),
            "decay_by": (self.decay is not None, "--decay"),
        }
        for name in sorted(changed & needs.keys()):
            if not needs[name][0]:
                raise PerceptronError(f"{flag(name)} needs {needs[name][1]}.")
        for clash, reason in (
            (self.kernel and self.start, "The dual form starts from zero. Leave out --start."),
            (self.kernel and self.bias == "radius", "The dual form has no --bias radius."),
            (
                self.first_row != 1 and self.order in _SEEDED,
                "A shuffled epoch has no --first-row. Leave one of the two out.",
            ),
            (
                self.order_file and (self.first_row != 1 or self.order in _SEEDED),
                "--order-file sets the order. Leave out --order and --first-row.",
            ),
            (
                update_rule.can_diverge and self.order in ("restart", "random-wrong"),
                f"--rule {self.rule} updates on every row, so it has no --order {self.order}.",
            ),
            (
                update_rule.multiplies and (self.rate <= 1 or min(self.start or [1]) <= 0),
                f"--rule {self.rule} multiplies, so --rate must be above 1 and --start above 0.",
            ),
        ):
            if clash:
                raise PerceptronError(reason)

    def fitted(self, dataset: Dataset) -> "Rule":
        """With the defaults that depend on the data. Refuses data that the rule cannot take."""
        features, update_rule = dataset.features, self.update_rule
        if dataset.many and (self.kernel or self.threshold or not update_rule.many_classes):
            flags = {"--kernel": self.kernel, "--threshold": self.threshold}
            what = next((name for name, value in flags.items() if value), f"--rule {self.rule}")
            raise PerceptronError(
                f"{what} is for two classes, and {dataset.name} has {len(dataset.classes)}. Choose "
                "two with --classes A,B, or one against the rest with --positive CLASS."
            )
        if update_rule.multiplies and (name := features.first_not_binary()):
            raise PerceptronError(
                f"--rule {self.rule} takes only 0 and 1, but {clipped(name)} has other values."
            )
        if self.threshold is None:
            return replace(self, threshold=Fraction(features.count))
        if self.kernel == "rbf" and self.gamma is None:
            return replace(
                self, gamma=Fraction(f"{1 / (features.count * features.variance() or 1):.15g}")
            )
        return self

    @property
    def update_rule(self) -> UpdateRule:
        return RULES[self.rule]

    @property
    def has_bias(self) -> bool:
        return self.bias != "none"

    @property
    def uses_seed(self) -> bool:
        return self.order in _SEEDED

    @property
    def aim(self) -> Fraction:
        """The lead that a passive-aggressive step lifts a row to."""
        return max(Fraction(1), self.margin)

    @cached_property
    def criterion(self) -> Criterion:
        lands_on_it = self.update_rule.stops_at_the_margin and self.margin >= 1
        slack = self.margin * _SLACK if lands_on_it else Fraction(0)
        return Criterion(self.threshold or Fraction(0), self.margin, self.tie, slack)

    def bias_gain(self, features: Features) -> Fraction:
        """An update moves the bias by its step times this."""
        return features.squared_radius if self.bias == "radius" else Fraction(self.has_bias)

    def as_typed(self) -> dict[str, str]:
        """Each option that has a value, as it would be typed."""

        def typed(value: object) -> str:
            if isinstance(value, tuple):
                return ",".join(map(typed, value))
            if isinstance(value, Fraction):
                return exact_text(value)
            return "yes" if value is True else str(value)

        values = {name: getattr(self, name) for name in _NAMES}
        return {
            n: typed(value)
            for n, value in values.items()
            if value is not None and value is not False
        }


_NAMES = tuple(field.name for field in fields(Rule))


def _start(numbers: Any) -> Iterator[Fraction]:
    """From text, from numbers, or from a vector for each class."""
    if isinstance(numbers, str):
        numbers = re.sub(r"[][(),;]", " ", numbers).split()
    for number in numbers:
        nested = isinstance(number, Iterable) and not isinstance(number, str)
        yield from _start(number) if nested else [exact_number("--start", number)]
