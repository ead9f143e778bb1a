"""Trials of curved boundaries, so that the diagnosis offers only an option that works."""

from contextlib import suppress
from dataclasses import replace
from math import comb

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.diagnosis.deciding import Decider, part_of
from perceptron_tui.diagnosis.solvers import Clock, Undecided
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Result, Run
from perceptron_tui.errors import PerceptronError
from perceptron_tui.rules.options import Rule

# The trials are kept short by counting work, so that a busy machine gives the same advice.
_MOST_ROWS = 5000
_MOST_FEATURES = 100
_LIMITS = Limits(max_epochs=100, max_updates=2000)
_FOLDS = 4
# A smaller table is an example to work by hand, such as XOR, and has no rows to spare.
_ENOUGH_TO_HOLD_OUT = 20


def working_curve(dataset: Dataset, rule: Rule, line_wrong: int, clock: Clock) -> str | None:
    """Return the option for the simplest curve that beats a line with `line_wrong` mistakes."""
    if len(dataset) > _MOST_ROWS or dataset.features.count > _MOST_FEATURES:
        raise Undecided("the table is too large for a quick trial of curves")
    rule = replace(rule, keep="last")
    # An option that this rule or these rows cannot take is no remedy.
    with suppress(PerceptronError):
        is_narrow = comb(dataset.features.count + 2, 2) <= _MOST_FEATURES
        if is_narrow and _helps(dataset.transformed(degree=2), rule, line_wrong, clock):
            return "--degree 2"
    with suppress(PerceptronError):
        if _helps(dataset, replace(rule, kernel="rbf"), line_wrong, clock):
            return "--kernel rbf"
    return None


def _helps(dataset: Dataset, rule: Rule, line_wrong: int, clock: Clock) -> bool:
    rule = rule.fitted(dataset)
    # The solver rules out most curves far sooner than a run would reach its limit.
    if Decider(dataset, rule).conflict(clock) is not None:
        return False
    if len(dataset) >= _ENOUGH_TO_HOLD_OUT and not _beats_line(dataset, rule, line_wrong, clock):
        return False
    result = _trial(dataset, rule, clock)
    return result.stop == "converged" and result.wrong == 0


def _beats_line(dataset: Dataset, rule: Rule, line_wrong: int, clock: Clock) -> bool:
    """Whether the curve makes fewer mistakes than the line, on rows that it was not trained on.

    Converging is not enough: a flexible curve does that on any labels, by learning them by heart.
    """
    folds = np.empty(len(dataset), np.int64)
    folds[np.argsort(dataset.codes, kind="stable")] = np.arange(len(dataset)) % _FOLDS
    rule = replace(rule, order_file=None, first_row=1)  # These name rows that a fold may lack.
    wrong = 0
    for fold in range(_FOLDS):
        result = _trial(part_of(dataset, folds != fold), rule, clock)
        test = part_of(dataset, folds == fold)
        predicted = result.line.scores(test.features).predicted
        wrong += int(np.count_nonzero(predicted != test.codes))
        if result.stop != "converged" or wrong >= line_wrong:
            return False
    return True


def _trial(dataset: Dataset, rule: Rule, clock: Clock) -> Result:
    run = Run(Problem(dataset, rule), _LIMITS)
    for _ in run:
        clock.left()
    return run.result()
