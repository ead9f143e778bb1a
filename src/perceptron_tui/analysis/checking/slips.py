"""The usual mistakes in a perceptron program, each named only on evidence."""

import numpy as np

from perceptron_tui.analysis.checking.matching import Walk, moves
from perceptron_tui.data.features import Floats, slices
from perceptron_tui.engine.problem import Problem

_STEPS_EXAMINED = 50


FROZEN_BIAS = (
    "bias_never_updated",
    "The bias is never updated: add rate * y to it at every update. If you meant to have none, "
    "give --bias none.",
)
ZERO_ONE_LABELS = (
    "zero_one_labels",
    "Only positive rows ever move the weights. That happens when the labels are 0 and 1 in a rule "
    "that needs -1 and +1.",
)


def name_slip(found: Walk) -> tuple[str, str] | None:
    """The slip's short name, and what to tell the user."""
    problem, printed = found.problem, found.printed
    if not np.isfinite(printed.weights).all():
        return None
    if not printed.weights.any() and not problem.units.start.any():
        return (
            "strict_inequality",
            "The weights never leave zero. A strict test, y * score < 0, never fires from a zero "
            "start, where every score is 0. Use <= 0.",
        )
    # One update and no more is too little to go on, unless later visits were printed too.
    if (printed.repeats or not found.complete) and _only_positive_rows(found):
        return ZERO_ONE_LABELS
    if not found.complete and _reversed(found):
        return (
            "reversed_sign",
            "The update has its sign reversed: it subtracts y * x where it should add it. If you "
            f"have the classes the other way round, give --positive {problem.dataset.negative}.",
        )
    if _met_a_tie(found):
        if _needs_rounding(problem):
            return (
                "rounding_at_a_tie",
                "A score is exactly on the line here. In floating point it comes out a hair to one "
                "side, such as 2.8e-17, and the program takes the other branch. Its logic may well "
                "be right; whole numbers or fractions would show it.",
            )
        if not found.complete:
            return (
                "tie",
                "A score is exactly on the line here, and the program treats that differently "
                "from before. Look for < where <= is meant.",
            )
    if found.complete and found.upcoming is not None:
        return (
            "early_stop",
            "A count of right rows that is not reset each epoch does this, and so do too few "
            "epochs. Stop only after a whole epoch with no update.",
        )
    return None


def _steps(found: Walk) -> Floats:
    start = found.problem.units.floats(found.problem.units.start)
    steps = np.diff(np.vstack([start, found.printed.weights[:_STEPS_EXAMINED]]), axis=0)
    return steps[steps.any(axis=1)]


def _only_positive_rows(found: Walk) -> bool:
    problem, dataset = found.problem, found.problem.dataset
    if found.upcoming is None or dataset.labels[found.upcoming] > 0:
        return False
    added = moves(problem, np.flatnonzero(dataset.labels > 0)[:20_000])
    noise = 2 * found.printed.tolerance[:_STEPS_EXAMINED].max()
    return all((np.abs(added - step).max(axis=1) <= noise).any() for step in _steps(found))


def _reversed(found: Walk) -> bool:
    if found.upcoming is None:
        return False
    problem, printed = found.problem, found.printed
    opposite = problem.units.floats(found.weights) - moves(problem, np.array([found.upcoming]))[0]
    misses = np.abs(printed.weights[found.used] - opposite)
    return bool((misses <= 2 * printed.tolerance[found.used]).all())


def _met_a_tie(found: Walk) -> bool:
    """Whether the printout went its own way at a row exactly at its limit."""
    problem, printed = found.problem, found.printed

    def tied(index: int) -> bool:
        label = int(problem.dataset.labels[index])
        score = problem.classifier(found.weights).judge(problem.dataset, index).score
        return label * score == problem.rule.criterion.limit(label)

    if not found.weights.any():
        return False
    if found.complete:
        return found.upcoming is not None and tied(found.upcoming)
    # Either it passed over a tie that is an update, or it updated on a tie that is none.
    culprit = _is_an_update(found, printed.weights[found.used])
    if culprit is None:
        return False
    return tied(culprit) or (found.upcoming is not None and tied(found.upcoming))


def _is_an_update(found: Walk, theirs: Floats) -> int | None:
    """The row whose update would give these weights, if there is one."""
    problem, noise = found.problem, 2 * found.printed.tolerance[found.used].max()
    step = theirs - problem.units.floats(found.weights)
    for part in slices(problem.rows, problem.width):
        misses = np.abs(moves(problem, np.arange(part.start, part.stop)) - step).max(axis=1)
        if misses.min() <= noise:
            return int(part.start + (misses <= noise).argmax())
    return None


def _needs_rounding(problem: Problem) -> bool:
    """Whether a program in floating point would have to round any of the numbers."""
    rule, values = problem.rule, problem.dataset.features.rows(slice(1000)) * 1024
    numbers = (rule.rate, rule.threshold, rule.margin, *(rule.start or ()))
    return any(1024 % n.denominator for n in numbers) or bool((values != np.rint(values)).any())
