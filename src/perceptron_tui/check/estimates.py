"""The rates, starts and thresholds that a trace's own numbers suggest."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import numpy as np

from perceptron_tui.check.comparing import Trace, as_written, start_of
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run

_ROWS_TRIED_AS_FIRST = 4
_ROWS_SEARCHED_FOR_FIRST = 100
_USUAL_THRESHOLDS = (Fraction(1, 2), Fraction(1))
_STEPS_EXAMINED = 4
_MOST_CELLS = 1_000_000

Start = tuple[Fraction, ...]


def signed_rows(dataset: Dataset) -> Floats:
    """The first rows with their labels' signs, and the bias's input first."""
    part = slice(max(1, _MOST_CELLS // dataset.features.count))
    rows = dataset.features.rows(part)
    rows = np.column_stack([np.ones(len(rows)), rows])
    return rows if dataset.is_multiclass else rows * dataset.labels[part, None]


def rates(problem: Problem, trace: Trace, rows: Floats) -> Iterator[Fraction]:
    """Those that make one of the first steps a multiple of some row."""
    weights, slack = trace.lines(0, _STEPS_EXAMINED)
    # Among many classes, one vector that moved is enough. Signs are left to the slips.
    steps = np.abs(np.diff(np.vstack([start_of(problem), weights]), axis=0))
    steps = steps.reshape(len(steps), -1, trace.size).max(axis=1)
    noise, rows = 2 * slack.reshape(-1, trace.size).max(axis=0), np.abs(rows)
    votes: Counter[Fraction] = Counter()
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
        votes.update(found - {problem.rule.rate})
    likeliest = sorted(votes, key=lambda rate: (-votes[rate], rate.denominator, rate))[:4]
    yield from likeliest
    if likeliest and (half := likeliest[0] / 2) not in (*likeliest, problem.rule.rate):
        yield half  # A step by y - sign(score) is twice the rate.


def rates_by_running(problem: Problem, trace: Trace, max_updates: int | None) -> set[Fraction]:
    """Those that make the first epoch, or its first updates, end at the first printed step."""
    first, start = trace.start_lines(problem), start_of(problem)
    if first == len(trace):
        return set()
    run = Run(problem, Limits(epochs=1, max_updates=max_updates))
    run.finish()
    ours = (problem.units.floats(run.latest.weights) - start) / float(problem.rule.rate)
    (theirs,), (slack,) = trace.lines(first, 1)
    ours[np.isinf(slack)] = 0
    ratio = float((theirs - start) @ ours / (ours @ ours or 1))
    return set(_simplest(ratio, ours, theirs - start, slack)) - {problem.rule.rate}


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


def printed_start(problem: Problem, trace: Trace) -> Iterator[Start]:
    if _may_start_elsewhere(problem, trace):
        yield _as_start(problem, trace, as_written(trace.line(0)))


def unprinted_starts(problem: Problem, trace: Trace) -> Iterator[Start]:
    """What the first line was before an early row's update."""
    dataset, rule = problem.dataset, problem.rule
    if dataset.is_multiclass or not _may_start_elsewhere(problem, trace):
        return
    # With steps no larger than the rounding, some start would fit any printout.
    if rule.rate * dataset.features.largest.max() < 4 * trace.lines(0, 1)[1].max():
        return
    first = as_written(trace.line(0))
    for index in _first_mistakes(problem, trace):
        step = [rule.bias_gain(dataset.features), *dataset.features.exact_row(index)]
        push = rule.rate * int(dataset.labels[index])
        yield _as_start(problem, trace, [w - push * x for w, x in zip(first, step, strict=True)])


def _first_mistakes(problem: Problem, trace: Trace) -> list[int]:
    """The first rows, and later ones whose start would leave every row before them right."""
    dataset, rule = problem.dataset, problem.rule
    most = min(problem.rows, _ROWS_SEARCHED_FOR_FIRST, _MOST_CELLS // dataset.features.count)
    order = [problem.order.index_at(visit) for visit in range(max(1, most))]
    signs = dataset.labels[order]
    rows = np.column_stack([np.ones(len(order)), dataset.features.rows(np.array(order))])
    rows *= signs[:, None]
    moves = rows * float(rule.rate)
    moves[:, 0] *= float(rule.bias_gain(dataset.features))
    (first,), (slack,) = trace.lines(0, 1)
    # A line for each start, and a column for each row.
    margins = (
        (first - moves) @ rows.T - signs * float(rule.criterion.threshold) - float(rule.margin)
    )
    doubt = np.abs(rows) @ slack
    later = [
        order[visit]
        for visit in range(_ROWS_TRIED_AS_FIRST, len(order))
        if margins[visit, visit] <= doubt[visit] and (margins[visit] >= -doubt)[:visit].all()
    ]
    return order[:_ROWS_TRIED_AS_FIRST] + later[:_ROWS_TRIED_AS_FIRST]


def _may_start_elsewhere(problem: Problem, trace: Trace) -> bool:
    return len(trace) > 1 and not (trace.unseen_bias or trace.start_lines(problem))


def _as_start(problem: Problem, trace: Trace, numbers: list[Fraction]) -> Start:
    return tuple(n for at, n in enumerate(numbers) if problem.rule.has_bias or at % trace.size)


def thresholds(problem: Problem, trace: Trace, rows: Floats) -> Iterator[Fraction]:
    """A positive row that was wrong scored at most the threshold, and a negative one at least."""
    too_short = len(trace) < (4 if trace.shows_bias else 3)  # Some threshold fits a line or two.
    if problem.dataset.is_multiclass or trace.unseen_bias or too_short:
        return
    # A run that has converged bounds it too.
    signs = rows[:, 0]
    scores = rows @ trace.last * signs
    low, high = scores[signs < 0].max(initial=-np.inf), scores[signs > 0].min(initial=np.inf)
    if not low <= high:
        return
    weights, slack = trace.lines(0, max(2, min(200, _MOST_CELLS // rows.size)))
    moves = rows * float(problem.rule.rate)
    moves[:, 0] *= float(problem.rule.bias_gain(problem.dataset.features))
    sides = set()
    for before, after, noise in zip(weights, weights[1:], slack[1:], strict=False):
        misses = np.abs(after - before - moves).max(axis=1)
        if misses[index := misses.argmin()] <= 2 * noise.max():
            sides.add(signs[index])
            score = rows[index] @ before * signs[index]
            low, high = (max(low, score), high) if signs[index] > 0 else (low, min(high, score))
    if not (np.isfinite([low, high]).all() and low <= high + 1e-9):
        return
    low, high = as_written(np.array([low, high]))
    # Wherever weights that move one way are cut off, some threshold would have stopped them.
    if len(sides) < 2 and (trace.shows_bias or not trace.rests):
        yield from (value for value in _USUAL_THRESHOLDS if low <= value <= high)
        return
    middles = (round((low + high) / 2, places) for places in range(7))
    inside = [value for value in (*_USUAL_THRESHOLDS, *middles) if low < value < high]
    yield from (value for value in dict.fromkeys([*inside[:2], low, high]) if value)
