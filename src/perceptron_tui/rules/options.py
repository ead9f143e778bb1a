"""The options that say how to learn."""

import os
import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats
from perceptron_tui.data.limits import MAX_DEGREE
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Criterion
from perceptron_tui.options import (
    MOST_COUNT,
    ON,
    check_count,
    check_options,
    exact_number,
    flag,
    option,
    options_of,
)
from perceptron_tui.rules.table import RULES
from perceptron_tui.rules.update_rule import UpdateRule
from perceptron_tui.text import clipped, exact_text

# A passive-aggressive step lifts a row to the margin exactly, which rounding would just miss.
_SLACK = Fraction(1, 10**9)
_LAST_SEED = 2**32 - 1
RANDOM_START = "random"
MODEL_WEIGHTS = "model"
"""What --start shows for FloatWeights, which may be too many to write out."""


def rule_named(rule: str | None) -> UpdateRule:
    """The rule of this name, or the perceptron if the name is absent or only half typed."""
    return RULES.get(rule or "", RULES["perceptron"])


def defaults_under(rule: str | None, kernel: str | None) -> dict[str, Any]:
    """Every option's default, since some rules and kernels have their own."""
    return {
        **{each.name: each.default for each in fields(Rule)},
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

    # fmt: off
    rate: Fraction = option(
        "Common options", "R", "The learning rate: an update adds R*y*x to w.", Fraction(1),
        common=True)
    start: Any = option(
        "Common options", "B,W1,...", "The starting weights, bias first, or random.",
        common=True, unset="zeros")
    """None, a tuple of fractions, FloatWeights, or until the rule is `fitted`, RANDOM_START."""
    bias: str = option(
        "Conventions", "KIND", "An update moves b by R*y (one) or R*y*max|x|^2 (radius).", "one",
        choices=("one", "none", "radius"), common=True)
    tie: str = option(
        "Conventions", "RULE", "What a score of exactly 0 counts as.", "mistake",
        choices=("mistake", "positive", "negative"), common=True)
    rule: str = option(
        "Other rules", "NAME", "The learning rule.", "perceptron",
        choices=tuple(RULES), common=True)
    threshold: Fraction | None = option(
        "Conventions", "T", "A score above T predicts the positive class.", Fraction(0))
    """None where its default depends on the data, until the rule is `fitted`."""
    margin: Fraction = option(
        "Conventions", "M", "Also update on a row whose y*(score - T) is below M.", Fraction(0))
    order: str = option(
        "Conventions", "ORDER", "The order of the rows. With restart, an update ends the epoch.",
        "file", common=True,
        choices=("file", "shuffle", "restart", "shuffle-once", "random-wrong", "numpy"))
    seed: int = option(
        "Conventions", "N", "The seed for shuffling, --split and --start random.", 0,
        limits=(0, _LAST_SEED))
    first_row: int = option(
        "Conventions", "N", "Each epoch starts at this row and ends just before it.", 1,
        limits=(1, MOST_COUNT))
    keep: str = option(
        "Common options", "WHICH", "Final, pocket, averaged or voted model.",
        "last", choices=("last", "best", "average", "vote"), common=True)
    kernel: str | None = option(
        "Other rules", "KIND", "Train the dual form. poly: (C + x.z)^N. rbf: exp(-G|x-z|^2).",
        choices=("linear", "poly", "rbf"), unset="none")
    degree: int | None = None
    """The polynomial kernel's. It shares --degree with DataOptions, which declares it."""
    offset: Fraction | None = option(
        "Other rules", "C", "C in the poly kernel. N is --degree, or 2 if not given.",
        kind=Fraction, unset="1")
    gamma: Fraction | None = option(
        "Other rules", "G", "G in the RBF kernel. The default is 1/(features*variance).",
        kind=Fraction)
    cap: Fraction | None = option(
        "Other rules", "C", "The largest passive-aggressive step.", kind=Fraction, unset="none")
    decay: Fraction | None = option(
        "Other rules", "K", "Lower the rate over time t, to R*K / (K + t).",
        kind=Fraction, unset="none")
    decay_by: str = option(
        "Other rules", "WHAT", "What t counts in --decay.", "epoch",
        choices=("epoch", "update", "visit"))
    balance: bool = option(
        "Other rules", "", "Take larger steps for the rows of smaller classes.", False)
    order_file: str | None = option(
        "Conventions", "FILE", "A file of row numbers, in the order to visit them.", unset="none")
    # fmt: on

    def __init__(self, **options: Any) -> None:
        defaults = defaults_under(options.get("rule"), options.get("kernel"))
        if unknown := options.keys() - defaults.keys():
            raise TypeError(f"Rule has no option {min(unknown)!r}.")
        given = {name: value for name, value in options.items() if value is not None}
        values = defaults | given
        for name, declared in RULE_OPTIONS.items():
            if declared.kind is Fraction and values[name] is not None:
                values[name] = exact_number(declared.flag, values[name])
        start = values["start"]
        is_random = isinstance(start, str) and start == RANDOM_START
        if not (is_random or isinstance(start, FloatWeights | None)):
            values["start"] = tuple(_start(start))
        values["order_file"] = values["order_file"] and os.fspath(values["order_file"])
        vars(self).update(values)
        check_options(self, RULE_OPTIONS)
        check_count("--degree", self.degree, 1, MAX_DEGREE)
        for fault in self._faults(sorted(name for name in given if values[name] != defaults[name])):
            raise PerceptronError(fault)

    def reseeded(self, seed: int) -> "Rule":
        """The same with another seed. This is quicker than checking a new Rule."""
        check_count("--seed", seed, 0, _LAST_SEED)
        rule = copy(self)
        vars(rule)["seed"] = seed
        return rule

    def _faults(self, changed: list[str]) -> Iterator[str]:
        """What is wrong with the options. `changed` names those that are not at their defaults."""
        kind, rule, start = self.update_rule, f"--rule {self.rule}", self.start
        needs = {
            **{n: (r is kind, f"--rule {r.name}") for r in RULES.values() for n in r.own_options},
            "kernel": (kind.kernels, "--rule perceptron, whose updates the dual form counts"),
            "offset": (self.kernel == "poly", "--kernel poly"),
            "degree": (self.kernel == "poly", "--kernel poly"),
            "gamma": (self.kernel == "rbf", "--kernel rbf"),
            "decay_by": (self.decay is not None, "--decay"),
        }
        for name in changed:
            if name == "rate" and self.rate <= 0:
                yield "--rate must be above 0, or the weights could never learn."
            if name in ("cap", "gamma", "decay") and getattr(self, name) <= 0:
                yield f"{flag(name)} must be above 0."
            if name in ("margin", "offset") and getattr(self, name) < 0:
                yield f"{flag(name)} must be 0 or more."
            if name in kind.refuses:
                yield f"{rule} takes no {flag(name)}: {kind.refuses[name]}."
            if name in needs and not needs[name][0]:
                yield f"{flag(name)} needs {needs[name][1]}."
        if self.kernel and start:
            yield "The dual form starts from zero. Leave out --start."
        if self.kernel and self.bias == "radius":
            yield "The dual form has no --bias radius."
        if self.first_row != 1 and self.shuffles:
            yield "A shuffled epoch has no --first-row. Leave one of the two out."
        if self.order_file and (self.first_row != 1 or self.shuffles):
            yield "--order-file sets the order. Leave out --order and --first-row."
        if kind.can_diverge and self.order in ("restart", "random-wrong"):
            yield f"{rule} updates on every row, so it has no --order {self.order}."
        if kind.multiplies and start == RANDOM_START:
            yield f"{rule} needs weights above 0, so it has no --start random."
        weights = start.values if isinstance(start, FloatWeights) else start or [1]
        if kind.multiplies and (self.rate <= 1 or np.min(weights) <= 0):
            yield f"{rule} multiplies, so --rate must be above 1 and --start above 0."

    def fitted(self, dataset: Dataset) -> "Rule":
        """Fill in the defaults that depend on the data, or refuse data that does not suit."""
        features, update_rule = dataset.features, self.update_rule
        for_two = {
            "--kernel": self.kernel,
            "--threshold": self.threshold,
            f"--rule {self.rule}": not update_rule.many_classes,
        }
        if dataset.is_multiclass and (what := next(filter(for_two.get, for_two), None)):
            raise PerceptronError(
                f"{what} is for two classes, and {dataset.name} has {len(dataset.classes)}. Choose "
                "two with --classes A,B, or one against the rest with --positive CLASS."
            )
        if update_rule.multiplies and (name := features.first_not_binary()):
            raise PerceptronError(
                f"--rule {self.rule} takes only 0 and 1, but {clipped(name)} has other values."
            )
        if self.start == RANDOM_START:
            vectors = len(dataset.classes) if dataset.is_multiclass else 1
            # The jump keeps these numbers apart from those of --random, which has the same seed.
            random = np.random.PCG64(self.seed).jumped()
            draws = random.random_raw(vectors * (features.count + self.has_bias)) % 101
            start = [Fraction(draw - 50, 100) for draw in draws.tolist()]  # From -0.5 to 0.5.
            return replace(self, start=start).fitted(dataset)
        if self.threshold is None:
            return replace(self, threshold=Fraction(features.count))
        if self.kernel == "rbf" and self.gamma is None:
            gamma = 1 / (features.count * features.variance() or 1)
            return replace(self, gamma=Fraction(f"{gamma:.15g}"))
        return self

    @property
    def update_rule(self) -> UpdateRule:
        return RULES[self.rule]

    @property
    def has_bias(self) -> bool:
        return self.bias != "none"

    @property
    def shuffles(self) -> bool:
        return self.order not in ("file", "restart")

    @property
    def uses_seed(self) -> bool:
        return self.shuffles or self.start == RANDOM_START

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
        values = {"rule": self.rule} | {f.name: getattr(self, f.name) for f in fields(self)}
        return {n: _typed(v) for n, v in values.items() if v is not None and v is not False}


RULE_OPTIONS = options_of(Rule, "rule")


def _typed(value: object) -> str:
    if isinstance(value, FloatWeights):
        return MODEL_WEIGHTS
    if isinstance(value, tuple):
        return ",".join(map(_typed, value))
    if isinstance(value, Fraction):
        return exact_text(value)
    return ON if value is True else str(value)


def _start(numbers: Any) -> Iterator[Fraction]:
    """Read --start from text, from numbers, or from a vector for each class."""
    if isinstance(numbers, str):
        numbers = re.sub(r"[][(),;]", " ", numbers).split()
    for number in numbers:
        nested = isinstance(number, Iterable) and not isinstance(number, str)
        yield from _start(number) if nested else [exact_number("--start", number)]
