"""The verdict on the weights that a user's own program printed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from perceptron_tui.analysis.checking import wording
from perceptron_tui.analysis.checking.comparing import (
    Trace,
    classifier_of,
    wrong_rows,
)
from perceptron_tui.analysis.checking.doubts import (
    tie_that_fits,
    with_early_stop,
    with_hint_about_labels,
)
from perceptron_tui.analysis.checking.epochs import bias_could_count_updates, shows_each_update
from perceptron_tui.analysis.checking.imitating import can_imitate
from perceptron_tui.analysis.checking.inferring import COSTS, Guess, unusual
from perceptron_tui.analysis.checking.judging import Account, Search, Slipped
from perceptron_tui.analysis.checking.matching import (
    EVERY_EPOCH,
    FINAL_ONLY,
    Walk,
    update_after,
    walk,
    walk_epochs,
)
from perceptron_tui.analysis.checking.outcome import Check, Parting
from perceptron_tui.analysis.checking.printout import read_printout
from perceptron_tui.analysis.checking.slips import (
    EARLY_STOP,
    ROUNDING,
    SLIPS,
    STRICT,
    ZERO_ONE,
    Slip,
)
from perceptron_tui.analysis.diagnosis.findings import Diagnosis
from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.features import Floats
from perceptron_tui.data.source import Source
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run

_SECONDS_TO_DIAGNOSE = 5
_MOST_CELLS_TO_FINISH = 50_000_000
_INFERRED = ("rule", "rate", "bias", "tie", "threshold", "order", "start")


def check_followable(problem: Problem) -> None:
    if problem.rule.kernel:
        raise PerceptronError(
            "check follows weights, and the dual form has none, so it takes no --kernel. "
            "Compare your alphas with those that train prints."
        )


def check_trace(
    problem: Problem,
    limits: Limits,
    trace: Source,
    progress: Progress = unwatched,
    given: Collection[str] = (),
) -> Check:
    """The options named in `given` bind, and so do any that are not at their defaults."""
    check_followable(problem)
    bound = {*given, *unusual(problem.rule)}
    if bound & {"order_file", "first_row"}:
        bound.add("order")
    printouts = read_printout(trace, problem.dataset, progress)
    with np.errstate(all="ignore"):  # A program that blows up prints inf and nan.
        search = Search(problem, limits, bound, printouts, progress)
        check = _Judge(problem, limits, bound, search).verdict()
    if check.verdict != "match" and printouts[0].may_hide_signs:
        raise PerceptronError(
            f"{trace.name} has numbers in parentheses and none with a minus sign, so (0.5) may "
            "mean -0.5. Print the weights with minus signs, and no number alone in parentheses."
        )
    return check


class _Judge:
    def __init__(self, given: Problem, limits: Limits, bound: set[str], search: Search) -> None:
        self._given, self._limits, self._bound, self._search = given, limits, bound, search

    def verdict(self) -> Check:
        check = self._likeliest_account()
        if check.matches or check.slips_as_well or check.slip not in (None, EARLY_STOP.name):
            return check
        return self._under_other_options() or with_hint_about_labels(
            check, self._given, self._search
        )

    def _under_other_options(self) -> Check | None:
        """The divergence of a trace whose updates only the given options keep from being read."""
        found, given = self._search.best.walk, self._given.rule.as_typed()
        usual = {name: getattr(Rule(), name) for name in _INFERRED if name in self._bound}
        if found.complete or len(found.trace) + found.trace.printed.repeats < 3 or not usual:
            return None
        problem = Guess(0, found.trace, self._given, usual).problem
        if not problem or self._search.finds_shuffled_epochs():
            return None
        bound = self._bound - usual.keys()
        search = self._search.again(problem, bound)
        free = _Judge(problem, self._limits, bound, search)._likeliest_account()
        slipped = not free.matches and bool(free.slip or free.slips_as_well) and search.slips
        summary = search.slips[0].summary if slipped else search.best.walk.summary
        if summary or free.verdict == "untraced":
            return None
        if not (slipped or free.matches or free.matched > found.matched + 2):
            return None
        theirs = problem.rule.as_typed() | free.changes
        if search.best.walk.any_order and not slipped:
            theirs["order"] = ""
        aside = {
            name: text for name, text in given.items() if name in usual and text != theirs.get(name)
        }
        if not aside:
            return None
        check, note = self._diverges(found), free.without(aside)
        words = [
            slip.words for slip in SLIPS if slip.name == free.slip and slip.words in free.report
        ]
        report = [line for line in check.report if line != wording.NOTHING_FITS]
        return replace(check, report=[*report, note, *dict.fromkeys(words)], doubts=(note,))

    def _likeliest_account(self) -> Check:
        best, slips = self._search.best, self._search.slips
        found = best.walk
        if slips and self._slip_is_likelier(slips[0]):
            accuses = slips[0].proof.slip is not ROUNDING
            if accuses and self._search.finds_shuffled_epochs():
                return self._untraced(found.trace, self._given)
            return self._slipped(slips)
        if not found.complete:
            if self._is_untraced(found) or self._may_be_shuffled_epochs(found):
                return self._untraced(self._best_ending(), self._given)
            check, slips = self._diverges(found), []
        elif best.whole or (found.any_order and self._may_stop(found)):
            check = self._match(found)
        else:
            # Slips are not tried on a line or two under inferred options, so none is ruled out.
            tried = found.used > 2 or not best.guess.cost
            check = self._stopped_early(found, alone=tried and not slips)
        slips = _distinct(slips)
        notes = [wording.slip_as_well(s.proof.slip, self._changes(s.problem)) for s in slips]
        return replace(
            check,
            report=[*check.report, *notes, *wording.caveats(found)],
            slips_as_well=tuple(slipped.proof.slip.name for slipped in slips),
        )

    def _slip_is_likelier(self, slipped: Slipped) -> bool:
        best, trace = self._search.best, slipped.guess.trace
        if slipped.proof.slip is ROUNDING and not best.whole:
            return len(trace) >= best.walk.used
        if best.makes_needless(slipped.guess):
            return False
        ours, theirs = best.guess.trace.printed, trace.printed
        # Other columns and more options together can excuse what the plain reading proves.
        reads_worse = ours.support < theirs.support and len(best.guess.trace) <= len(trace)
        if reads_worse and slipped.guess.cost < best.guess.cost:
            return True
        if best.whole and best.walk.any_order and best.guess.cost < COSTS["start"]:
            return False  # A shuffle can imitate a slip, and every step was a right one.
        if best.walk.complete and not best.whole and len(trace) >= best.walk.used:
            if slipped.guess.cost < best.guess.cost or best.walk.any_order:
                return True
            # Visits that were printed to the slip's own end show that it did not just stop.
            shown = len(trace) + trace.printed.repeats
            return slipped.proof.ends and not slipped.summary and shown >= slipped.proof.visits
        return slipped.worth > best.worth

    def _slipped(self, slips: list[Slipped]) -> Check:
        rivals = _likeliest(slips)
        slip = rivals[0].proof.slip if len(rivals) == 1 else None
        first = rivals[0] if slip else slips[0]
        problem, trace = first.problem, first.guess.trace
        if first.summary == FINAL_ONLY:
            check = self._untraced(trace, problem, slip)
        else:
            found = (walk_epochs if first.summary == EVERY_EPOCH else walk)(problem, trace)
            check = self._stopped_early(found, False) if found.complete else self._diverges(found)
        report = [line for line in check.report if line != wording.NOTHING_FITS]
        if not slip:
            report.append("Each of these slips would print this trace:")
        report += [each.proof.slip.words for each in rivals]
        if slip is STRICT:  # Labels of 0 and 1 can hold the weights at zero too.
            others = [each for each in _distinct(slips) if each.proof.slip is ZERO_ONE]
            report += [wording.slip_as_well(ZERO_ONE, self._changes(s.problem)) for s in others]
        best = self._search.best
        changes = self._changes(best.walk.problem)
        if _covers(best, first) and (best.walk.any_order or changes != check.changes):
            report.append(wording.right_as_well(best.walk, changes, best.whole))
        if slip:
            return replace(check, slip=slip.name, report=report)
        names = tuple(each.proof.slip.name for each in rivals)
        return replace(check, slip=None, report=report, slips_as_well=names)

    def _match(self, found: Walk) -> Check:
        changes, wrong = self._changes(found.problem), wrong_rows(found.problem, found.weights)
        verdict = "match_with_options" if changes else "match"
        if found.any_order:
            verdict = "match_in_another_order"
        report = wording.match(found, changes, wrong)
        check = Check(verdict, found.matched, changes, wrong, None, report)
        if found.summary == FINAL_ONLY:
            return with_early_stop(check, self._search.best.guess, self._limits, self._bound)
        return check

    def _stopped_early(self, found: Walk, alone: bool) -> Check:
        """`alone`: no slip would end the trace here too."""
        changes, wrong = self._changes(found.problem), wrong_rows(found.problem, found.weights)
        report, slip = wording.early(found, changes, wrong), None
        separable = _is_separable(found.problem)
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

    def _diverges(self, found: Walk) -> Check:
        changes, wrong = self._changes(found.problem), wrong_rows(found.problem, found.weights)
        report = wording.parting(found, changes)
        if not found.matched:
            report.append(wording.NOTHING_FITS)
        return Check("diverges", found.matched, changes, wrong, None, report, _parting(found))

    def _untraced(self, trace: Trace, problem: Problem, slip: Slip | None = None) -> Check:
        changes, wrong = self._changes(problem), wrong_rows(problem, trace.last)
        report = wording.untraced(trace, changes, wrong, in_floats=slip is ROUNDING)
        if wrong and not slip:
            if tie := self._excusing_tie(problem, trace, trace.last):
                report.append(wording.right_under_tie(tie))
            elif _is_separable(problem):
                report.append(wording.TOO_SOON)
        return Check("untraced", 0, changes, wrong, None, report)

    def _is_untraced(self, found: Walk) -> bool:
        """Whether there are no steps to judge, but only where they led."""
        trace = self._search.first.trace
        if found.matched or not np.isfinite(trace.last).all():
            return False
        return len(trace) == 1 or (
            len(trace) == 2 and (found.used > 0 or "start" not in self._bound)
        )

    def _may_be_shuffled_epochs(self, found: Walk) -> bool:
        """Such lines are sums of updates in an unknown order, so none can be called wrong."""
        trace = self._search.first.trace
        if not (self._search.may_shuffle and np.isfinite(trace.last).all()):
            return False
        if shows_each_update(found):
            return self._search.finds_shuffled_epochs()
        if self._given.dataset.many or not can_imitate(self._given):
            return True
        return any(bias_could_count_updates(each, self._given.rows) for each in self._search.alike)

    def _best_ending(self) -> Trace:
        """Where no step shows which number is the bias, the reading that fits the data best."""
        return min(
            self._search.alike,
            key=lambda trace: len(wrong_rows(self._given, trace.last)),
        )

    def _excusing_tie(self, problem: Problem, trace: Trace, weights: Floats) -> str | None:
        """One under which a program that shuffles could rightly end at these weights."""
        if "tie" in self._bound or not self._search.may_shuffle:
            return None
        return tie_that_fits(problem, trace, weights)

    def _may_stop(self, found: Walk) -> bool:
        """In an order of its own, a program's epochs cannot be counted."""
        return self._limits != Limits() or _is_separable(found.problem) is False

    def _changes(self, problem: Problem) -> dict[str, str]:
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
    rivals = _distinct([each for each in slips if each.worth > first.worth - reach])
    if rounding := [each for each in rivals if each.proof.slip is ROUNDING]:
        return rounding
    return [each for each in rivals if each.proof.ends or not first.proof.ends]


def _distinct(slips: list[Slipped]) -> list[Slipped]:
    """The likeliest of each name."""
    named: dict[str, Slipped] = {}
    for slipped in slips:
        named.setdefault(slipped.proof.slip.name, slipped)
    return list(named.values())


def _is_separable(problem: Problem) -> bool | None:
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
