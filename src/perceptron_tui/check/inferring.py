"""The options under which a trace might have been made. Those that were given stay as they are."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np

from perceptron_tui.check import estimates
from perceptron_tui.check.comparing import Trace
from perceptron_tui.check.printout import Printed
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError
from perceptron_tui.rules.options import CHOICES, Rule

# How far-fetched each assumption is, in printed lines that it must explain to be believed.
COSTS = {
    "tie": 0.3,
    "order": 0.5,
    "rate": 0.6,
    "bias": 0.7,
    "unseen bias": 0.8,
    "keep": 0.8,
    "rule": 0.9,
    "negated": 1.0,
    "threshold": 1.1,
    "start": 1.2,
    "any order": 1.6,
    "slip": 1.7,
    "unprinted start": 3.0,
}
_MOST_CELLS_REMEMBERED = 1000
_USUAL_RATES = [Fraction(rate) for rate in ("0.1", "0.01", "0.5", "0.2", "0.05", "0.001")]

Choice = tuple[float, dict[str, Any]]
"""A cost, and the options that it buys."""
_AS_GIVEN: Choice = (0.0, {})


@dataclass(frozen=True, eq=False)
class Guess:
    cost: float
    trace: Trace
    given: Problem
    options: dict[str, Any]

    @cached_property
    def problem(self) -> Problem | None:
        """None if the options do not go together, or the printed numbers are out of range."""
        is_small = self.given.rows * self.given.width <= _MOST_CELLS_REMEMBERED
        return (_remembered if is_small else _varied)(self.given, frozenset(self.options.items()))

    def also(self, *choices: Choice) -> "Guess":
        cost, trace, options = self.cost, self.trace, self.options
        for price, bought in choices:
            cost, options = cost + price, options | bought
            if "start" in bought:
                trace = replace(trace, rounded_start=True)
        return Guess(cost, trace, self.given, options)


def _varied(given: Problem, options: frozenset[tuple[str, Any]]) -> Problem | None:
    with suppress(PerceptronError):
        return Problem(given.dataset, _changed(given.rule, dict(options)))
    return None


# A class's traces lead to much the same guesses, and on small data setting them up is the work.
_remembered = lru_cache(maxsize=2048)(_varied)


def _changed(rule: Rule, options: dict[str, Any]) -> Rule:
    """Another learning rule brings its own defaults."""
    if "rule" not in options:
        return replace(rule, **options)
    return Rule(**{name: getattr(rule, name) for name in unusual(rule)} | options)


def unusual(rule: Rule) -> set[str]:
    """The options that are not at their defaults."""
    usual = Rule()
    return {name for name, value in vars(usual).items() if getattr(rule, name) != value}


def readings(given: Problem, bound: Collection[str], printed: Printed) -> Iterator[Guess]:
    """What the printed bias, or its absence, may mean."""
    rule, trace = given.rule, Trace(printed, given.dataset.features.count + 1)
    if trace.shows_bias:
        yield Guess(0, trace, given, {})
        if rule.has_bias:
            yield Guess(COSTS["negated"], replace(trace, negated=True), given, {})
        if "bias" not in bound:
            yield Guess(COSTS["bias"] + 0.2, trace, given, {"bias": "radius"})
    elif not rule.has_bias:
        yield Guess(0, trace, given, {})
    elif not printed.hides_bias:
        yield Guess(COSTS["unseen bias"], replace(trace, unseen_bias=True), given, {})
        if "bias" not in bound:
            yield Guess(COSTS["bias"], trace, given, {"bias": "none"})


def guesses(reading: Guess, bound: Collection[str]) -> Iterator[Guess]:
    """For a printout of every update."""
    problem, trace = reading.problem, reading.trace
    if not problem or not _begins_finite(trace):
        yield reading
        return
    rows = estimates.signed_rows(problem.dataset)
    printed_starts = _choices("start", estimates.printed_start(problem, trace), bound)
    ties, orders = _ties(problem, bound), _others("order", ["restart"], problem, bound)
    for rate in _choices("rate", estimates.rates(problem, trace, rows), bound):
        rated = reading.also(rate)
        if not rated.problem:
            continue
        earlier = estimates.unprinted_starts(rated.problem, trace)
        starts = printed_starts + _choices("start", earlier, bound, COSTS["unprinted start"])[1:]
        thresholds = _choices("threshold", estimates.thresholds(rated.problem, trace, rows), bound)
        for choices in product(starts, thresholds, ties, orders):
            yield rated.also(*choices)
    if "rule" not in bound and not trace.negated:
        rules = _choices("rule", CHOICES["rule"][1:], bound)[1:]
        for rule, start, tie in product(rules, printed_starts, ties):
            yield from _with_its_rate(reading.also(rule, start, tie), bound, max_updates=1)
    elif not problem.update_rule.textbook:
        yield from _with_its_rate(reading, bound, max_updates=1)


def summary_guesses(reading: Guess, bound: Collection[str]) -> Iterator[Guess]:
    """For a printout of each epoch or of the end, where no one step gives the rate away."""
    problem, trace = reading.problem, reading.trace
    if not problem or not _begins_finite(trace):
        return
    starts = _choices("start", estimates.printed_start(problem, trace), bound)
    for choices in product(starts, _ties(problem, bound)):
        guess = reading.also(*choices)
        yield from map(guess.also, _choices("rate", _USUAL_RATES, bound)[1:])
        yield from _with_its_rate(guess, bound, max_updates=None)


def _begins_finite(trace: Trace) -> bool:
    return bool(np.isfinite(trace.lines(0, 2)[0]).all())


def _choices(
    name: str, values: Iterable[object], bound: Collection[str], cost: float | None = None
) -> list[Choice]:
    """The option as it was given; then, unless that binds, each of these values."""
    if name in bound:
        return [_AS_GIVEN]
    return [_AS_GIVEN, *((cost or COSTS[name], {name: value}) for value in values)]


def _others(
    name: str, values: Iterable[str], problem: Problem, bound: Collection[str]
) -> list[Choice]:
    return _choices(name, (v for v in values if v != getattr(problem.rule, name)), bound)


def _ties(problem: Problem, bound: Collection[str]) -> list[Choice]:
    return _others("tie", CHOICES["tie"], problem, bound)


def _with_its_rate(
    guess: Guess, bound: Collection[str], max_updates: int | None
) -> Iterator[Guess]:
    yield guess
    if "rate" not in bound and guess.problem:
        rates = estimates.rates_by_running(guess.problem, guess.trace, max_updates)
        yield from map(guess.also, _choices("rate", rates, bound)[1:])
