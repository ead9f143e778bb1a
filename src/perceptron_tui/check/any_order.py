"""Verifying each printed step by itself: is it the rule's update on a row that was wrong?"""

import numpy as np

from perceptron_tui.check.comparing import Trace, start_of, wrong_rows
from perceptron_tui.check.imitating import Textbook
from perceptron_tui.check.matching import Walk
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.errors import Progress

# A rounded line may fit several rows' updates. So many of them are followed at once.
_MOST_FOLLOWED = 32


def walk_in_any_order(book: Textbook, trace: Trace, progress: Progress) -> Walk:
    problem = book.problem
    states = start_of(problem)[None]
    first = used = trace.start_lines(problem)
    while used < len(trace):
        progress(used / len(trace))
        following = np.concatenate([weights + _steps(book, weights) for weights in states])
        following = following[trace.shows(following, used)]
        if not len(following):
            break
        if len(following) > 1:
            following = following[np.unique(following.round(11), axis=0, return_index=True)[1]]
            misses = np.square(following - trace.line(used)).sum(axis=1)
            following = following[misses.argsort()[:_MOST_FOLLOWED]]
        states, used = following, used + 1
    last = states[0]
    goes_on = True
    if used == len(trace):
        last = min(states, key=lambda weights: len(wrong_rows(problem, weights)))
        goes_on = bool(wrong_in_floats(book, last, doubtful=False)[0].any())
    return Walk(problem, trace, used - first, used, last, goes_on, any_order=True)


def wrong_in_floats(book: Textbook, weights: Floats, doubtful: bool) -> tuple[Mask, Ints]:
    """The wrong rows and, among many classes, every row's rival.

    Where a program's floats decide a tie, that row is wrong if `doubtful`.
    """
    problem, dataset = book.problem, book.problem.dataset
    criterion, vectors = problem.rule.criterion, weights.reshape(problem.units.vectors, -1)
    scores, width = book.inputs @ vectors.T, max(map(book.tie_width, vectors))
    if dataset.is_multiclass:
        near = np.rint(scores / width) * width if width else scores
        margins, best_others = problem.margins(near, dataset.codes)
        sides, width = criterion.label_against(dataset.codes, best_others), 2 * width
    else:
        sides, best_others = dataset.labels, dataset.codes[:0]
        margins = sides * (scores[:, 0] - book.threshold)
    gaps = margins - book.margin
    tie_is_wrong = np.where(sides > 0, criterion.tie_is_wrong(1), criterion.tie_is_wrong(-1))
    if book.rounds and weights.any():
        tie_is_wrong = np.full(len(gaps), doubtful)
    return np.where(np.abs(gaps) <= width, tie_is_wrong, gaps < 0), best_others


def _steps(book: Textbook, weights: Floats) -> Floats:
    """The update of each row that may be wrong."""
    dataset = book.problem.dataset
    wrong, best_others = wrong_in_floats(book, weights, doubtful=True)
    moves = book.inputs[wrong] * book.gains
    if not dataset.is_multiclass:
        return np.asarray(moves * dataset.labels[wrong, None])
    each = np.arange(len(moves))
    steps = np.zeros((len(moves), book.problem.units.vectors, len(book.gains)))
    steps[each, dataset.codes[wrong]] = moves
    steps[each, best_others[wrong]] = -moves
    return steps.reshape(len(moves), len(weights))
