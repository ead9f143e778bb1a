"""Explaining a user's run. The explanations are tried in order, and the first that fits wins.

1. The given options, and then the manual's conventions, to the end of the run.
2. The same in floating point.
3. Right updates in another order of the rows.
4. A right run that stops early.
5. The common bugs.

If none fits, the first wrong update is shown, provided that single updates can be seen.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, product

import numpy as np

from perceptron_tui.check import bugs
from perceptron_tui.check.conventions import Conventions
from perceptron_tui.check.outcome import Check, checked, right_end, under
from perceptron_tui.check.replay import MOST_UPDATES_TO_INFER, Fit, Trial, compare, wrong_rows
from perceptron_tui.check.steps import can_follow_steps, follow_steps, inputs_of, share_at_one_rate
from perceptron_tui.data.features import Floats
from perceptron_tui.diagnosis.findings import Diagnosis
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.rules.options import Rule

ENOUGH_STEPS = 3
"""Fewer steps than this can fit by chance."""
_SURELY_IN_ORDER = 5000
"""After so many right updates in order, no other explanation is looked for."""
_SECONDS_TO_DIAGNOSE = 5
_SEPARABLE = "The data is separable, so a right program can get every row right."


class Search:
    def __init__(self, given: Trial, names: Collection[str]) -> None:
        self._given, self._run, self._problem = given, given.run, given.problem
        self._conventions = Conventions(given, names)
        self._fixed = self._conventions.fixed
        self._common: list[Trial] = []

    def verdict(self) -> Check:
        tried = []
        for fit in self._right_runs():
            tried.append(fit)
            if fit.complete and self._is_finished(fit):
                return self._passed(fit)
            is_long = fit.shows == "updates" and fit.used >= _SURELY_IN_ORDER
            is_whole = not (self._run.weights[:20] % 1).any()  # Then rounding plays no part.
            if is_long and not fit.any_order and (fit.complete or is_whole):
                return self._unfinished(fit) if fit.complete else checked("diverges", fit)
        so_far = [fit for fit in tried if fit.complete and self._is_convincing(fit)]
        # A program that prints its last weights for over an epoch has not simply stopped.
        for fit in so_far if self._run.times_last_printed <= self._problem.rows else []:
            if not (fit.any_order or fit.trial.run.conversion):
                bug = self._bug_that_assumes_less(fit)
                return self._with_bug(bug) if bug else self._unfinished(fit)
        # Right updates in another order are explained by a bug only if it stops there too.
        shuffled = any(fit.any_order for fit in so_far)
        if bug := next((bug for bug in self._bugs() if bug.far_enough or not shuffled), None):
            return self._with_bug(bug)
        return self._unfinished(so_far[0]) if so_far else self._unexplained(tried)

    def _right_runs(self) -> Iterator[Fit]:
        given = self._given
        if not self._run.recorded or given.agrees(given.start, 0):
            yield from _comparisons(given)
        common = list(self._conventions.common())
        # A start of its own explains much by chance, so even rounding is tried before that.
        yield from self._exactly_or_in_floats([t for t in common if "start" not in t.changes])
        yield from self._exactly_or_in_floats([t for t in common if "start" in t.changes])
        # The first line fits an unprinted start by design, so it is no evidence.
        unprinted = self._conventions.unprinted_starts()
        yield from self._exactly_or_in_floats(
            [trial for trial in unprinted if compare(trial, "updates").used > 1]
        )
        for trial in self._conventions.rare():
            yield from _comparisons(trial)
            if "rule" in trial.changes or trial.changes.get("bias") == "none":
                yield from self._in_any_order(trial)
        for trial in self._common:
            yield from self._in_any_order(trial)
        if len(self._run.weights) == 1:
            yield from self._kept_models()

    def _exactly_or_in_floats(self, trials: list[Trial]) -> Iterator[Fit]:
        self._common += trials
        for trial in trials:
            yield from [] if trial is self._given else _comparisons(trial)
        if (self._run.weights[:20] * 1024 % 1).any():  # Halves and quarters are never rounded.
            for trial, variant in product(self._imitable(trials), bugs.FLOATS):
                yield from _comparisons(trial, variant)

    @cached_property
    def _inputs(self) -> Floats:
        return inputs_of(self._problem.dataset)

    @cached_property
    def _separable(self) -> bool | None:
        return Diagnosis(self._problem.dataset, self._problem.rule, _SECONDS_TO_DIAGNOSE).separable

    def _imitable(self, trials: list[Trial]) -> list[Trial]:
        problem = self._problem
        plain = problem.update_rule.textbook and not problem.dataset.is_multiclass
        if problem.rule.order in ("restart", "random-wrong") or not can_follow_steps(problem):
            return []
        return [trial for trial in trials if plain and not trial.run.conversion]

    def _in_any_order(self, trial: Trial) -> Iterator[Fit]:
        # With few lines, a start and a rate of their own would explain anything.
        least = bool(trial.changes) + bool("start" in trial.changes or trial.run.conversion)
        is_enough = self._run.recorded or len(self._run.weights) > least
        if is_enough and "order" not in self._fixed and can_follow_steps(trial.problem):
            yield follow_steps(trial, self._inputs)

    def _kept_models(self) -> Iterator[Fit]:
        """Final weights may be those of the pocket or the averaged model."""
        for keep in [{}] if "keep" in self._fixed else [{"keep": "best"}, {"keep": "average"}]:
            trial = self._conventions.trial(self._given, keep)
            if trial and trial.problem.rule.keep in ("best", "average"):
                end = Run(trial.problem, trial.limits).finish(trial.progress)
                weights = np.column_stack([np.ravel(end.bias), np.array(end.weights, ndmin=2)])
                if trial.agrees(weights.ravel(), 0):
                    yield Fit(trial, "final", 1, weights.ravel(), end.updates, far_enough=True)

    def _is_finished(self, fit: Fit) -> bool:
        """Whether a run that is right so far has also gone far enough."""
        trial, has_limits = fit.trial, fit.trial.limits != Limits()
        if fit.variant is not bugs.RIGHT and fit.after is None:
            return fit.far_enough and fit.matched > 0 and self._separable is not False
        if _ignores_the_bias(trial) or "threshold" in trial.changes:
            return fit.after is None and not wrong_rows(trial.problem, fit.before)
        if fit.far_enough:
            return fit.matched > 0 or not (trial.changes or trial.run.conversion)
        if not self._is_convincing(fit):
            return False
        if trial.problem.update_rule.can_diverge:  # Adaline never stops by itself.
            return fit.any_order or not has_limits
        # In an order of its own, a program's epochs cannot be counted.
        return fit.any_order and (has_limits or self._separable is False)

    def _is_convincing(self, fit: Fit) -> bool:
        """Whether a run that has not ended fits by more than chance."""
        trial, usual = fit.trial, {"rate", "tie", "start"} if self._run.recorded else set()
        assumes = trial.changes.keys() - usual or trial.run.conversion or fit.any_order
        is_enough = self._run.ending == "crashed" or trial.steps >= (ENOUGH_STEPS if assumes else 1)
        return is_enough and not _ignores_the_bias(trial)

    def _bug_that_assumes_less(self, early: Fit) -> Fit | None:
        """A bug that makes the same run and ends there too, with fewer inferred options."""
        inferred = early.trial.changes.keys()
        found = (bug for bug in self._bugs() if bug.trial.changes.keys() < inferred)
        return next((bug for bug in found if bug.far_enough), None) if inferred else None

    def _bugs(self) -> Iterator[Fit]:
        """The bugs that reproduce the whole run: in the given order, in any, and by epochs."""
        run, ties = self._run, bugs.OTHER_TIES if "tie" in self._fixed else []
        trials = [t for t in self._imitable(self._common) if "threshold" not in t.changes]
        for trial, bug in product(trials, [*bugs.BUGS, *ties]):
            # One line of weights proves no bug, unless it shows that they never moved.
            is_one_line = trial.steps == 1 and run.times_last_printed == 1
            assumes = trial.steps < 2 and trial.changes.keys() - {"rate"}
            if not run.recorded and (is_one_line or assumes):
                continue
            fit = compare(trial, "updates", bug)
            if fit.complete and (fit.far_enough or trial.steps > 1):
                yield fit
        if "order" not in self._fixed and len(run.weights) > ENOUGH_STEPS:
            fits = (follow_steps(t, self._inputs, bug) for t in trials for bug in bugs.STEP_BUGS)
            yield from (fit for fit in fits if fit.complete)
        for trial, bug in [] if run.recorded else product(trials, [*bugs.BUGS, *ties]):
            if trial.steps >= ENOUGH_STEPS and (fit := compare(trial, "epochs", bug)).complete:
                yield fit

    @cached_property
    def _shows_updates(self) -> bool:
        """Whether most of their steps are single rows. An epoch's sum of updates seldom is."""
        return self._run.recorded or share_at_one_rate(self._run, self._inputs[:5000]) >= 0.7

    def _passed(self, fit: Fit) -> Check:
        if self._run.ending == "crashed":
            return checked("stopped_early", fit)
        verdict = "match_with_options" if fit.trial.changes else "match"
        check = checked("match_in_another_order" if fit.any_order else verdict, fit, fit.variant)
        if fit.variant is not bugs.RIGHT:
            exact = compare(fit.trial, fit.shows)
            return check.with_notes([_where_rounding_matters(exact)])
        # Final weights that another convention ends on may also be a run that stopped early.
        is_doubtful = fit.shows == "final" and fit.trial.changes.keys() - {"keep"}
        if is_doubtful and (wrong := wrong_rows(self._problem, self._run.weights[-1])):
            return check.or_without_options(wrong, self._passing_through())
        return check

    def _passing_through(self) -> Fit | None:
        """Where the run under the given options has their last weights on its way."""
        given, fit, count = self._given, None, len(self._run.weights)
        for update in islice(given.replay(), MOST_UPDATES_TO_INFER):
            if fit:
                return replace(fit, after=update.weights, row=update.row)
            if not update.is_extra and given.agrees(update.weights, -1):
                fit = Fit(given, "final", count, update.weights, update.number)
        return fit

    def _unfinished(self, fit: Fit) -> Check:
        if self._run.ending == "stopped":
            return self._passed(fit)
        converges = self._run.ending == "finished" and fit.trial.problem.update_rule.converges
        if not (converges and self._separable):
            return checked("stopped_early", fit)
        if fit.shows == "final":  # How it got there was not seen, so no bug is named.
            notes = [_SEPARABLE, *right_end(fit), bugs.EARLY_STOP.advice]
            return checked("stopped_early", fit).with_notes(notes)
        return checked("stopped_early", fit, bugs.EARLY_STOP).with_notes(right_end(fit))

    def _with_bug(self, bug: Fit) -> Check:
        """Show where the right rule, under the same options, first differs."""
        trial = bug.trial
        fit = follow_steps(trial, self._inputs) if bug.any_order else compare(trial, bug.shows)
        others = bugs.BUGS if bug.matched > 1 and not bug.any_order else []
        fits = (compare(trial, "updates", other) for other in others)
        alike = [f.variant for f in fits if f.complete and f.far_enough >= bug.far_enough]
        return checked("stopped_early" if fit.complete else "diverges", fit, *alike, bug.variant)

    def _unexplained(self, tried: list[Fit]) -> Check:
        """No known program makes this run. An update is called wrong only if it can be seen."""
        fits = [fit for fit in tried if fit.shows != "final" and fit.variant is bugs.RIGHT]
        fits = [fit for fit in fits if not fit.complete] or fits
        fit = max(fits, key=_steps_beyond_chance, default=compare(self._given, "updates"))
        # From a start that is itself rounded, a whole epoch may go another way at a tie.
        is_guess = fit.shows == "epochs" and "start" in fit.trial.changes
        is_seen = fit.used - fit.trial.first >= ENOUGH_STEPS and not is_guess
        is_seen |= fit.shows == "updates" and self._shows_updates
        is_ordered = "order" in self._fixed or self._problem.update_rule.sums_an_epoch
        if is_seen or (is_ordered and fit.trial.steps > 1):
            verdict = "stopped_early" if fit.complete else "diverges"
            return checked(verdict, fit).with_notes(self._without_the_given_options())
        return self._untraced()

    def _untraced(self) -> Check:
        """Only their last weights can be judged."""
        given, states = self._given, self._run.weights
        trials = (self._conventions.trial(given, tie) for tie in self._conventions.ties())
        good = next((t for t in trials if t and not wrong_rows(t.problem, states[-1])), None)
        if not good and len(states) == 1 and (passing := self._passing_through()):
            return self._unfinished(passing)
        notes = [_SEPARABLE] if good is not given and self._separable else []
        if good and good.changes:
            notes.insert(0, f"Under --tie {good.changes['tie']} no row is wrong.")
        return checked("untraced", Fit(given, "final", len(states), states[-1])).with_notes(notes)

    def _without_the_given_options(self) -> list[str]:
        """Say so if only the given options keep the run from passing."""
        if not self._fixed & {"rate", "tie", "start", "order", "bias", "rule", "threshold"}:
            return []
        usual = replace(self._given, problem=Problem(self._problem.dataset, Rule()))
        free = Search(usual, ()).verdict()
        order = " in another order" if free.verdict == "match_in_another_order" else ""
        note = f"Without the options that you gave, it is right{order}{under(free.changes)}."
        return [note] if free.matches else []


def _comparisons(trial: Trial, variant: bugs.Variant = bugs.RIGHT) -> Iterator[Fit]:
    """A printout may have a line for each update, for each epoch, or for the end alone."""
    yield compare(trial, "updates", variant)
    if not trial.run.recorded:
        yield compare(trial, "final" if trial.steps == 1 else "epochs", variant)


def _where_rounding_matters(exact: Fit) -> str:
    if exact.shows == "updates":
        return f"The exact run first differs at update {exact.matched + 1}."
    end = Run(exact.trial.problem, exact.trial.limits).finish(exact.trial.progress)
    return f"The exact run differs, and makes {end.updates} updates."


def _ignores_the_bias(trial: Trial) -> bool:
    """A bias that never moves is a bug, unless the run converges without it."""
    return trial.run.has_bias and trial.changes.get("bias") == "none"


def _steps_beyond_chance(fit: Fit) -> float:
    """Each inferred option must explain one more step. A fit that names their row is clearest."""
    run = fit.trial.run
    changes = fit.trial.changes.keys() - ({"start"} if run.recorded else set())
    cost = sum(0.5 if name == "rate" else 1 for name in changes) + 2 * bool(run.conversion)
    used_a_right_row = fit.any_order and fit.after is fit.before
    return fit.used - fit.trial.first - cost - 0.25 * (fit.any_order - 2 * used_a_right_row)
