"""The options under which a trace might have been made. Those that were given stay as they are."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from perceptron_tui.analysis.checking.comparing import Trace, as_written, start_of
from perceptron_tui.analysis.checking.matching import ENDLESS
from perceptron_tui.analysis.checking.printout import Printed
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.options import CHOICES, Rule
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run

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
_USUAL_RATES = [Fraction(rate) for rate in ("0.1", "0.01", "0.5", "0.2", "0.05", "0.001")]
_ROWS_TRIED_AS_FIRST = 4
_STEPS_EXAMINED = 4
_MOST_CELLS = 1_000_000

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
        with suppress(PerceptronError):
            return Problem(self.given.dataset, changed(self.given.rule, self.options))
        return None

    def also(self, cost: float, options: dict[str, Any]) -> "Guess":
        trace = replace(self.trace, rounded_start=True) if "start" in options else self.trace
        return Guess(self.cost + cost, trace, self.given, self.options | options)


def changed(rule: Rule, options: dict[str, Any]) -> Rule:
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
    problem = reading.problem
    if not problem or not np.isfinite(reading.trace.lines(0, 2)[0]).all():
        yield reading
        return
    rows = _first_rows(problem.dataset)
    orders = _others("order", ["restart"], problem, bound)
    for rate in [_AS_GIVEN, *_rates(problem, reading.trace, rows, bound)]:
        rated = reading.also(*rate)
        starts = [_AS_GIVEN, *printed_start(reading, bound), *_unprinted_starts(rated, bound)]
        thresholds = [_AS_GIVEN, *_thresholds(rated, rows, bound)]
        for start, threshold, tie, order in product(
            starts, thresholds, ties(problem, bound), orders
        ):
            yield rated.also(*start).also(*threshold).also(*tie).also(*order)
    if "rule" not in bound and not reading.trace.negated:
        for name, start in product(
            CHOICES["rule"][1:], [_AS_GIVEN, *printed_start(reading, bound)]
        ):
            ruled = reading.also(COSTS["rule"], {"rule": name}).also(*start)
            for tie in ties(problem, bound):
                yield from _with_its_rate(ruled.also(*tie), bound)
    elif problem.rule.rule != "perceptron":
        yield from _with_its_rate(reading, bound)


def summary_guesses(reading: Guess, bound: Collection[str]) -> Iterator[Guess]:
    """For a printout of each epoch or of the end, where no one step gives the rate away."""
    if not (problem := reading.problem) or not np.isfinite(reading.trace.lines(0, 2)[0]).all():
        return
    rates = [_AS_GIVEN]
    if "rate" not in bound:
        rates += [(COSTS["rate"], {"rate": rate}) for rate in _USUAL_RATES]
    starts = [_AS_GIVEN, *printed_start(reading, bound)]
    for start, tie in product(starts, ties(problem, bound)):
        guess = reading.also(*start).also(*tie)
        yield from (guess.also(*rate) for rate in rates[1:])
        yield from _with_its_rate(guess, bound, epochs=1)


def ties(problem: Problem, bound: Collection[str]) -> list[Choice]:
    return _others("tie", CHOICES["tie"], problem, bound)


def _others(
    name: str, values: Collection[str], problem: Problem, bound: Collection[str]
) -> list[Choice]:
    others = [] if name in bound else [v for v in values if v != getattr(problem.rule, name)]
    return [_AS_GIVEN, *((COSTS[name], {name: value}) for value in others)]


def _first_rows(dataset: Dataset) -> Floats:
    """With their labels' signs, and the bias's input first."""
    part = slice(max(1, _MOST_CELLS // dataset.features.count))
    rows = dataset.features.rows(part)
    rows = np.column_stack([np.ones(len(rows)), rows])
    return rows if dataset.many else rows * dataset.labels[part, None]


def _simplest(ratio: float, row: Floats, step: Floats, noise: Floats) -> Iterator[Fraction]:
    """The shortest decimal that makes the row the step, and a fraction: 0.12 may be 1/8."""
    if not 1e-20 < ratio < 1e20:
        return
    decimals = (Fraction(f"{ratio:.{digits}g}") for digits in range(1, 13))
    for rates in (decimals, [Fraction(1, max(1, round(1 / ratio)))]):
        for rate in rates:
            if (np.abs(row * float(rate) - step) <= noise).all():
                yield rate
                break


def _rates(problem: Problem, trace: Trace, rows: Floats, bound: Collection[str]) -> list[Choice]:
    """Those that make one of the first steps a multiple of some row."""
    if "rate" in bound:
        return []
    weights, slack = trace.lines(0, _STEPS_EXAMINED)
    # Among many classes, one vector that moved is enough. Signs are left to the slips.
    steps = np.abs(np.diff(np.vstack([start_of(problem), weights]), axis=0))
    steps = steps.reshape(len(steps), -1, trace.size).max(axis=1)
    noise, rows = 2 * slack.reshape(-1, trace.size).max(axis=0), np.abs(rows)
    votes: dict[Fraction, float] = {}
    # A slip may be in the bias's step, so the weights are also taken without it.
    parts = [slice(None), slice(1, None)] if trace.shows_bias else [slice(1, None)]
    for step, part in product(steps[np.isfinite(steps).all(axis=1)], parts):
        some = rows[:, part]
        ratios = some @ step[part] / np.maximum(np.square(some).sum(axis=1), 1e-300)
        fits = (np.abs(some * ratios[:, None] - step[part]) <= 2 * noise[part]).all(axis=1)
        found = {
            rate
            for index in np.flatnonzero(fits)[:8]
            for rate in _simplest(ratios[index], some[index], step[part], noise[part])
        }
        for rate in found:
            votes[rate] = votes.get(rate, 0) + 1
    votes.pop(problem.rule.rate, None)
    likeliest = sorted(votes, key=lambda rate: (-votes[rate], rate.denominator, rate))[:4]
    # A step by y - sign(score) is twice the rate.
    halves = [rate / 2 for rate in likeliest[:1] if rate / 2 not in (*likeliest, problem.rule.rate)]
    return [(COSTS["rate"], {"rate": rate}) for rate in likeliest + halves]


def _with_its_rate(guess: Guess, bound: Collection[str], epochs: int = 0) -> Iterator[Guess]:
    """The guess; then with the rate that makes its first update, or epoch, the printed one."""
    yield guess
    if "rate" in bound or not (problem := guess.problem):
        return
    start = start_of(problem)
    first = int(guess.trace.shows(start, 0))
    if first == len(guess.trace):
        return
    run = Run(problem, replace(ENDLESS, epochs=1, max_updates=None if epochs else 1))
    run.finish()
    ours = problem.units.floats(run.latest.weights) - start
    (theirs,), (slack,) = guess.trace.lines(first, 1)
    ours[np.isinf(slack)] = 0
    ours /= float(problem.rule.rate)
    ratio = float((theirs - start) @ ours / (ours @ ours or 1))
    for rate in set(_simplest(ratio, ours, theirs - start, slack)) - {problem.rule.rate}:
        yield guess.also(COSTS["rate"], {"rate": rate})


def _as_start(problem: Problem, trace: Trace, numbers: list[Fraction]) -> dict[str, Any]:
    has_bias = problem.rule.has_bias
    return {"start": tuple(n for at, n in enumerate(numbers) if has_bias or at % trace.size)}


def printed_start(reading: Guess, bound: Collection[str]) -> list[Choice]:
    trace, problem = reading.trace, reading.problem
    if "start" in bound or not problem or len(trace) < 2 or trace.unseen_bias:
        return []
    if trace.shows(start_of(problem), 0):
        return []
    return [(COSTS["start"], _as_start(problem, trace, as_written(trace.line(0))))]


def _unprinted_starts(guess: Guess, bound: Collection[str]) -> Iterator[Choice]:
    """What the first line was before an early row's update."""
    trace, problem = guess.trace, guess.problem
    if not problem or problem.dataset.many or not printed_start(guess, bound):
        return
    dataset, rule, first = problem.dataset, problem.rule, as_written(trace.line(0))
    # With steps no larger than the rounding, some start would fit any printout.
    if rule.rate * dataset.features.largest.max() < 4 * trace.lines(0, 1)[1].max():
        return
    for visit in range(min(problem.rows, _ROWS_TRIED_AS_FIRST)):
        index = problem.order.index_at(visit)
        step = [rule.bias_gain(dataset.features), *dataset.features.exact_row(index)]
        push = rule.rate * int(dataset.labels[index])
        before = [w - push * x for w, x in zip(first, step, strict=True)]
        yield COSTS["unprinted start"], _as_start(problem, trace, before)


def _thresholds(guess: Guess, rows: Floats, bound: Collection[str]) -> list[Choice]:
    """A positive row that was wrong scored at most the threshold, and a negative one at least."""
    trace, problem = guess.trace, guess.problem
    if "threshold" in bound or not problem or problem.dataset.many or trace.unseen_bias:
        return []
    if len(trace) < 3 + trace.shows_bias:  # Some threshold fits any line or two.
        return []
    weights, slack = trace.lines(0, max(2, min(200, _MOST_CELLS // rows.size)))
    last, signs = trace.line(len(trace) - 1), rows[:, 0]
    moves = rows * float(problem.rule.rate)
    moves[:, 0] *= float(problem.rule.bias_gain(problem.dataset.features))
    # A run that has converged bounds it too.
    scores = rows @ last * signs
    low, high = scores[signs < 0].max(initial=-np.inf), scores[signs > 0].min(initial=np.inf)
    if not low <= high:
        return []
    for before, after, noise in zip(weights, weights[1:], slack[1:], strict=False):
        misses = np.abs(after - before - moves).max(axis=1)
        if misses[index := misses.argmin()] <= 2 * noise.max():
            score = rows[index] @ before * signs[index]
            low, high = (max(low, score), high) if signs[index] > 0 else (low, min(high, score))
    if not (np.isfinite([low, high]).all() and low <= high + 1e-9):
        return []
    low, high = as_written(np.array([low, high]))
    middles = (round((low + high) / 2, places) for places in range(7))
    inside = [value for value in (Fraction(1, 2), Fraction(1), *middles) if low < value < high]
    values = dict.fromkeys([*inside[:2], low, high])
    return [(COSTS["threshold"], {"threshold": value}) for value in values if value]
