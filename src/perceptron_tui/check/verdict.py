"""Checking a user's printout, or the recorded runs of their program."""

from collections.abc import Collection, Sequence

import numpy as np

from perceptron_tui.check.bugs import EARLY_STOP
from perceptron_tui.check.outcome import Check
from perceptron_tui.check.printout import read_printout
from perceptron_tui.check.replay import Trial, UserRun
from perceptron_tui.check.search import ENOUGH_STEPS, Search
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError, Progress, Question, unwatched
from perceptron_tui.readers.source import Source


def check_followable(problem: Problem) -> None:
    if problem.rule.kernel:
        raise PerceptronError(
            "check follows weights, and the dual form has none, so it takes no --kernel. "
            "Compare your alphas with those that train prints."
        )


@np.errstate(all="ignore")  # A program that blows up prints inf and nan.
def check_trace(
    problem: Problem,
    limits: Limits,
    trace: Source,
    progress: Progress = unwatched,
    given: Collection[str] = (),
    weights: str = "",
) -> Check:
    """Judge a printout. `weights` gives the places of the bias and the weights in a line."""
    check_followable(problem)
    readings, doubt, notes = read_printout(trace, problem, progress, weights)
    checks = []
    for run in readings:
        checks.append(check := Search(Trial(run, problem, limits, progress), given).verdict())
        if check.verdict == "match":
            return check.with_notes(notes)
        # The wrong columns may fit by chance, but not through many different weights.
        explained = run.weights[:200][: None if check.bugs else check.matched]
        if len(np.unique(explained, axis=0)) > (2 * ENOUGH_STEPS if check.matches else 50):
            break
    borne_out = [check for check in checks if _is_borne_out(check)]
    if doubt and not (borne_out and isinstance(doubt, Question)):
        raise doubt
    if borne_out:
        return min(borne_out, key=_assumptions).with_notes(notes)
    if checks[0].verdict == "untraced":
        untraced = [check for check in checks if check.verdict == "untraced"]
        return min(untraced, key=lambda check: len(check.wrong_rows)).with_notes(notes)
    return checks[0].with_notes(notes)


def _is_borne_out(check: Check) -> bool:
    has_a_bug = check.bugs and check.slip != EARLY_STOP.name
    return bool(check.matches or has_a_bug or check.matched >= ENOUGH_STEPS)


def _assumptions(check: Check) -> tuple[bool, bool, bool, int]:
    return not check.matches, not (check.matches or check.bugs), check.any_order, len(check.changes)


@np.errstate(all="ignore")
def check_runs(
    problem: Problem,
    limits: Limits,
    runs: Sequence[UserRun],
    given: Collection[str] = (),
    progress: Progress = unwatched,
) -> Check:
    """Judge the first run that was trained on this data. The `given` options are not inferred."""
    check_followable(problem)
    checks = (Search(Trial(run, problem, limits, progress), given).verdict() for run in runs)
    check = first = next(checks)
    # A run on other data goes wrong at once, and has none of the known bugs.
    if first.verdict == "diverges" and not first.slip:
        check = next((each for each in checks if each.verdict != "diverges" or each.slip), first)
    which = "the first" if check is first else "the first that fits this data"
    note = f"The program trained {len(runs)} times. This verdict is only about {which}."
    return check.with_notes([note] if len(runs) > 1 else [])
