"""Other accounts of a trace that are not proved, but that its verdict should not hide."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from perceptron_tui.check import wording
from perceptron_tui.check.comparing import Trace, wrong_rows
from perceptron_tui.check.finals import reach
from perceptron_tui.check.inferring import Guess
from perceptron_tui.check.judging import Search
from perceptron_tui.check.outcome import Check
from perceptron_tui.check.slips import EARLY_STOP, ZERO_ONE
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import unwatched
from perceptron_tui.rules.options import CHOICES


def with_early_stop(match: Check, guess: Guess, limits: Limits, bound: Collection[str]) -> Check:
    """Final weights that end one convention's run may be only halfway through the given one."""
    names = ("tie", "keep", "bias") if guess.trace.shows_bias else ("tie", "keep")
    without = {name: match.changes[name] for name in names if name in match.changes}
    if not without:
        return match
    options = {name: value for name, value in guess.options.items() if name not in without}
    if "start" not in options:
        options.pop("rate", None)  # From zero, one run stands for every rate.
    for _, passed in reach(replace(guess, options=options), limits, {*bound, "keep"}, unwatched):
        if passed.goes_on:
            problem = passed.problem
            left = wrong_rows(problem, passed.weights)
            # Rows that only another tie makes right are on the line.
            on_line = not (match.wrong_rows or problem.rule.margin or problem.dataset.is_multiclass)
            doubt = wording.passed_on_the_way(passed, without, left, on_line)
            return replace(match, report=[*match.report, doubt], doubts=(doubt,))
    return match


def with_hint_about_labels(check: Check, given: Problem, search: Search) -> Check:
    """Where the labels could be the cause, nothing shows that the program just stopped."""
    alike = search.alike
    if search.finds_zero_one_ending():
        hint = f"The slip {ZERO_ONE.name} would end at these weights."
        words = f"{hint} {wording.supposing(ZERO_ONE)}"
    elif any(_ignores_negative_rows(given, each) for each in alike) and not any(
        tie_that_fits(given, each, each.last) for each in alike
    ):
        hint = words = wording.NEVER_FALLS
    else:
        return check
    report = [line for line in check.report if line not in (EARLY_STOP.words, wording.TOO_SOON)]
    return replace(check, slip=None, report=[*report, words], doubts=(hint,))


def _ignores_negative_rows(problem: Problem, trace: Trace) -> bool:
    """Whether the bias never falls, in more than a few lines, and only such rows stay wrong."""
    dataset, printed = problem.dataset, trace.printed
    if dataset.is_multiclass or not trace.shows_bias or (len(trace) <= 3 and printed.held <= 2):
        return False
    steps = np.diff(printed.weights[:, 0])
    if not (steps > 0).all() or not np.isfinite(trace.last).all():
        return False
    wrong = np.isin(dataset.rows, wrong_rows(problem, trace.last))
    return bool(wrong.any() and (dataset.labels[wrong] < 0).all())


def tie_that_fits(problem: Problem, trace: Trace, weights: Floats) -> str | None:
    """One under which these weights get every row right."""
    for tie in CHOICES["tie"]:
        varied = Guess(0, trace, problem, {"tie": tie}).problem
        if varied and not wrong_rows(varied, weights):
            return tie
    return None
