"""Each verdict as a Check, with the report that explains it."""

from dataclasses import replace

import numpy as np

from perceptron_tui.check import wording
from perceptron_tui.check.comparing import (
    Trace,
    classifier_of,
    wrong_rows,
)
from perceptron_tui.check.doubts import (
    tie_that_fits,
    with_early_stop,
)
from perceptron_tui.check.inferring import COSTS
from perceptron_tui.check.judging import Account, Search, Slipped
from perceptron_tui.check.matching import (
    EVERY_EPOCH,
    FINAL_ONLY,
    Walk,
    update_after,
    walk,
    walk_epochs,
)
from perceptron_tui.check.outcome import Check, Parting
from perceptron_tui.check.slips import (
    EARLY_STOP,
    ROUNDING,
    STRICT,
    ZERO_ONE,
    Slip,
)
from perceptron_tui.data.features import Floats
from perceptron_tui.diagnosis.findings import Diagnosis
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.rules.options import Rule

_SECONDS_TO_DIAGNOSE = 5
_MOST_CELLS_TO_FINISH = 50_000_000


class Reporter:
    def __init__(self, given: Problem, limits: Limits, bound: set[str], search: Search) -> None:
        self._given, self._limits, self._bound, self._search = given, limits, bound, search

    def slipped(self, slips: list[Slipped]) -> Check:
        rivals = _likeliest(slips)
        slip = rivals[0].proof.slip if len(rivals) == 1 else None
        first = rivals[0] if slip else slips[0]
        problem, trace = first.problem, first.guess.trace
        if first.summary == FINAL_ONLY:
            check = self.untraced(trace, problem, slip)
        else:
            found = (walk_epochs if first.summary == EVERY_EPOCH else walk)(problem, trace)
            check = self.stopped_early(found, False) if found.complete else self.diverges(found)
        report = [line for line in check.report if line != wording.NOTHING_FITS]
        if not slip:
            report.append("Each of these slips would print this trace:")
        report += [each.proof.slip.words for each in rivals]
        if slip is STRICT:  # Labels of 0 and 1 can hold the weights at zero too.
            others = [each for each in distinct(slips) if each.proof.slip is ZERO_ONE]
            report += [wording.slip_as_well(ZERO_ONE, self.changes(s.problem)) for s in others]
        best = self._search.best
        changes = self.changes(best.walk.problem)
        if _covers(best, first) and (best.walk.any_order or changes != check.changes):
            report.append(wording.right_as_well(best.walk, changes, best.whole))
        if slip:
            return replace(check, slip=slip.name, report=report)
        names = tuple(each.proof.slip.name for each in rivals)
        return replace(check, slip=None, report=report, slips_as_well=names)

    def match(self, found: Walk) -> Check:
        changes, wrong = self.changes(found.problem), wrong_rows(found.problem, found.weights)
        verdict = "match_with_options" if changes else "match"
        if found.any_order:
            verdict = "match_in_another_order"
        report = wording.match(found, changes, wrong)
        check = Check(verdict, found.matched, changes, wrong, None, report)
        if found.summary == FINAL_ONLY:
            return with_early_stop(check, self._search.best.guess, self._limits, self._bound)
        return check

    def stopped_early(self, found: Walk, alone: bool) -> Check:
        """`alone`: no slip would end the trace here too."""
        changes, wrong = self.changes(found.problem), wrong_rows(found.problem, found.weights)
        report, slip = wording.early(found, changes, wrong), None
        separable = is_separable(found.problem)
        if separable and not found.any_order:
            report += self._right_ending(found)
        ends_wrong = found.summary == FINAL_ONLY and wrong
        if ends_wrong and (tie := self._excusing_tie(found.problem, found.trace, found.weights)):
            report.append(wording.right_under_tie(tie))
            alone = False
        if found.summary == FINAL_ONLY and separable:
            report.append(wording.TOO_SOON)
        if separable is False:
            report.append(wording.NEVER_ENDS)
        elif alone:
            slip = EARLY_STOP.name
            report.append(EARLY_STOP.words)
        return Check("stopped_early", found.matched, changes, wrong, slip, report)

    def _right_ending(self, found: Walk) -> list[str]:
        """Nothing if the run is long: an update may take an epoch to find."""
        problem = found.problem
        most = _MOST_CELLS_TO_FINISH // (problem.rows * problem.width) + 1
        limits = replace(self._limits, max_updates=min(most, self._limits.update_limit))
        run = Run(problem, limits)
        if (updates := run.finish().updates) == most:
            return []
        return [
            wording.right_ending(found.trace, updates, problem.units.floats(run.latest.weights))
        ]

    def diverges(self, found: Walk) -> Check:
        changes, wrong = self.changes(found.problem), wrong_rows(found.problem, found.weights)
        report = wording.parting(found, changes)
        if not found.matched:
            report.append(wording.NOTHING_FITS)
        return Check("diverges", found.matched, changes, wrong, None, report, _parting(found))

    def untraced(self, trace: Trace, problem: Problem, slip: Slip | None = None) -> Check:
        changes, wrong = self.changes(problem), wrong_rows(problem, trace.last)
        report = wording.untraced(trace, changes, wrong, in_floats=slip is ROUNDING)
        if wrong and not slip:
            if tie := self._excusing_tie(problem, trace, trace.last):
                report.append(wording.right_under_tie(tie))
            elif is_separable(problem):
                report.append(wording.TOO_SOON)
        return Check("untraced", 0, changes, wrong, None, report)

    def _excusing_tie(self, problem: Problem, trace: Trace, weights: Floats) -> str | None:
        """One under which a program that shuffles could rightly end at these weights."""
        if "tie" in self._bound or not self._search.may_shuffle:
            return None
        return tie_that_fits(problem, trace, weights)

    def changes(self, problem: Problem) -> dict[str, str]:
        given, found = self._given.rule, problem.rule
        usual = Rule(rule=found.rule).fitted(problem.dataset) if found.rule != given.rule else given
        names = ("rate", "bias", "tie", "threshold", "order", "start", "keep")
        differing = [n for n in names if getattr(found, n) != getattr(usual, n)]
        if found.rule != given.rule:
            differing = ["rule", *(name for name in differing if name not in self._bound)]
        return {name: found.as_typed()[name] for name in differing}


def _covers(best: Account, slipped: Slipped) -> bool:
    """Whether the right run was held to every line that the slip was."""
    found, printed = best.walk, slipped.guess.trace.printed
    if not found.complete or found.trace.printed is not printed:
        return False
    if found.summary == FINAL_ONLY and slipped.summary != FINAL_ONLY:
        return False
    # A run that goes on would not print the same weights again and again.
    return not found.goes_on or printed.held == 1


def _likeliest(slips: list[Slipped]) -> list[Slipped]:
    """The first, and those that the trace cannot tell from it."""
    first = slips[0]
    # Another tie rule is too small an assumption to choose between slips by.
    reach = 0.01 + (COSTS["tie"] if len(first.guess.trace) > 2 else 0)
    rivals = distinct([each for each in slips if each.worth > first.worth - reach])
    if rounding := [each for each in rivals if each.proof.slip is ROUNDING]:
        return rounding
    return [each for each in rivals if each.proof.ends or not first.proof.ends]


def distinct(slips: list[Slipped]) -> list[Slipped]:
    """The likeliest of each name."""
    named: dict[str, Slipped] = {}
    for slipped in slips:
        named.setdefault(slipped.proof.slip.name, slipped)
    return list(named.values())


def is_separable(problem: Problem) -> bool | None:
    return Diagnosis(problem.dataset, problem.rule, _SECONDS_TO_DIAGNOSE).separable


def _parting(found: Walk) -> Parting | None:
    """None unless both have a line at one and the same update of the run."""
    problem, trace = found.problem, found.trace
    if found.any_order or found.summary or found.used == len(trace) or trace.unseen_bias:
        return None
    theirs, ours = trace.line(found.used), found.weights
    if found.goes_on:
        ours = problem.units.floats(problem.replay(*update_after(problem, found.matched))[-1])
    if not np.isfinite([theirs, ours]).all():
        return None
    return Parting(found.matched + 1, classifier_of(problem, theirs), classifier_of(problem, ours))
