"""Choosing the verdict on the weights that a user's own program printed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from perceptron_tui.check import wording
from perceptron_tui.check.comparing import (
    Trace,
    wrong_rows,
)
from perceptron_tui.check.doubts import (
    with_hint_about_labels,
)
from perceptron_tui.check.epochs import bias_could_count_updates, shows_each_update
from perceptron_tui.check.imitating import can_imitate
from perceptron_tui.check.inferring import COSTS, Guess, unusual
from perceptron_tui.check.judging import Search, Slipped
from perceptron_tui.check.matching import (
    Walk,
)
from perceptron_tui.check.outcome import Check
from perceptron_tui.check.printout import read_printout
from perceptron_tui.check.reporting import Reporter, distinct, is_separable
from perceptron_tui.check.slips import (
    EARLY_STOP,
    ROUNDING,
    SLIPS,
)
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.readers.source import Source
from perceptron_tui.rules.options import Rule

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
        self._report = Reporter(given, limits, bound, search)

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
        check, note = self._report.diverges(found), free.without(aside)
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
                return self._report.untraced(found.trace, self._given)
            return self._report.slipped(slips)
        if not found.complete:
            if self._is_untraced(found) or self._may_be_shuffled_epochs(found):
                return self._report.untraced(self._best_ending(), self._given)
            check, slips = self._report.diverges(found), []
        elif best.whole or (found.any_order and self._may_stop(found)):
            check = self._report.match(found)
        else:
            # Slips are not tried on a line or two under inferred options, so none is ruled out.
            tried = found.used > 2 or not best.guess.cost
            check = self._report.stopped_early(found, alone=tried and not slips)
        slips = distinct(slips)
        notes = [wording.slip_as_well(s.proof.slip, self._report.changes(s.problem)) for s in slips]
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
        if self._given.dataset.is_multiclass or not can_imitate(self._given):
            return True
        return any(bias_could_count_updates(each, self._given.rows) for each in self._search.alike)

    def _best_ending(self) -> Trace:
        """Where no step shows which number is the bias, the reading that fits the data best."""
        return min(
            self._search.alike,
            key=lambda trace: len(wrong_rows(self._given, trace.last)),
        )

    def _may_stop(self, found: Walk) -> bool:
        """In an order of its own, a program's epochs cannot be counted."""
        return self._limits != Limits() or is_separable(found.problem) is False
