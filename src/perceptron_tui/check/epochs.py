"""Whether lines that match no run could each be an epoch of a right program that shuffles."""

from functools import cache
from itertools import pairwise

import numpy as np

from perceptron_tui.check.any_order import wrong_in_floats
from perceptron_tui.check.comparing import Trace, start_of, wrong_rows
from perceptron_tui.check.imitating import Textbook
from perceptron_tui.check.matching import Walk
from perceptron_tui.data.features import Floats

MOST_ROWS_SEARCHED = 10
"""With so few rows, epochs pass for single updates by chance, and every order can be tried."""
_LINES_SEARCHED = 100
_SETS_TRIED = 16
_LINES_COUNTED = 8
_SURELY_EACH_UPDATE = 3


def some_shuffle_prints(book: Textbook, trace: Trace) -> bool:
    """For two classes and few rows. A set of rows is a number, with a bit for each."""
    problem = book.problem
    members = np.arange(2**problem.rows)[:, None] >> np.arange(problem.rows) & 1
    sums = members @ (book.inputs * book.gains * problem.dataset.labels[:, None])
    weights, first = start_of(problem), trace.start_lines(problem)
    for line in range(first, min(len(trace), _LINES_SEARCHED)):
        ends = weights + sums
        fitting = np.flatnonzero(trace.shows(ends, line))[:_SETS_TRIED].tolist()
        updated = next((rows for rows in fitting if _is_an_epoch(book, ends, rows)), None)
        if updated is None:
            return False
        weights = ends[updated]
    is_stuck = trace.printed.repeats > len(trace) and bool(wrong_rows(problem, weights))
    return len(trace) > first and not is_stuck


def _is_an_epoch(book: Textbook, weights_after: Floats, updated: int) -> bool:
    """Whether in some order these rows are wrong at their turns, and the others right."""
    bits = [1 << row for row in range(book.problem.rows)]

    @cache
    def wrong(done: int, doubtful: bool) -> int:
        return int(wrong_in_floats(book, weights_after[done], doubtful)[0] @ bits)

    @cache
    def can_finish(done: int, never_right: int) -> bool:
        never_right &= wrong(done, False)
        if done == updated:
            return not never_right
        ready = updated & ~done & wrong(done, True)
        return any(can_finish(done | bit, never_right) for bit in bits if bit & ready)

    return can_finish(0, sum(bits) & ~updated)


def shows_each_update(found: Walk) -> bool:
    """Whether the lines that matched are too many, or leave too much undone, to be epochs."""
    problem, trace = found.problem, found.trace
    if found.summary or found.matched < _SURELY_EACH_UPDATE:
        return False
    if problem.rows <= MOST_ROWS_SEARCHED or found.used > _LINES_SEARCHED or trace.unseen_bias:
        return True
    # An epoch with one update leaves no other row wrong both before and after it.
    states = [start_of(problem), *trace.lines(0, found.used)[0]][trace.start_lines(problem) :]
    wrong = (set(wrong_rows(problem, weights)) for weights in states)
    return any(len(before & after) > 1 for before, after in pairwise(wrong))


def bias_could_count_updates(trace: Trace, most: int) -> bool:
    """Whether, at some rate, each early change of the bias is that of at most so many updates."""
    weights, slack = trace.lines(0, _LINES_COUNTED)
    steps, noise = np.abs(np.diff(weights[:, 0])), 2 * slack[:, 0].max()
    if not (steps > noise).any():
        return True
    rates = steps.max() / np.arange(1, most + 1)[:, None]
    misses = np.abs(steps - np.rint(steps / rates) * rates)
    return bool((misses <= 2 * noise).all(axis=1).any())
