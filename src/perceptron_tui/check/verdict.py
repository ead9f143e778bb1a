"""Judging a user's run. The explanations are tried in a fixed order, and the first that fits wins.

1. The given options, and then the manual's conventions, to the end of the run.
2. The same in floating point.
3. Right updates in another order of the rows.
4. A right run that stops early.
5. The common bugs.

If none fits, the first wrong update is shown, provided that single updates can be seen.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from perceptron_tui.check.bugs import BUGS, EARLY_STOP, FLOATS, OTHER_TIES, Variant
from perceptron_tui.check.conventions import MOST_UPDATES_TO_INFER, Conventions, bound_options
from perceptron_tui.check.outcome import Check, under
from perceptron_tui.check.printout import read_printout
from perceptron_tui.check.replay import (
    Fit,
    Shows,
    Trial,
    compare,
    epoch_ends,
    final_update,
    imitated_updates,
    right_updates,
    wrong_rows,
)
from perceptron_tui.check.report import reported
from perceptron_tui.check.steps import can_follow_steps, follow_steps, inputs_of, multiples
from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.features import Floats
from perceptron_tui.diagnosis.findings import Diagnosis
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.run import Run
from perceptron_tui.errors import PerceptronError, Progress, unwatched
from perceptron_tui.readers.source import Source
from perceptron_tui.rules.options import Rule
from perceptron_tui.rules.table import RULES
from perceptron_tui.text import counted, rows_text

_SECONDS_TO_DIAGNOSE = 5
_SURELY_IN_ORDER = 5000
"""After so many right updates in order, no other explanation is looked for."""
_ENOUGH_STEPS = 3
"""Fewer steps than this can fit by chance."""
_SEPARABLE = "The data is separable, so a right program can get every row right."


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
    weights: str = "",
) -> Check:
    """Judge a printout. `weights` gives the places of the bias and the weights in a line."""
    check_followable(problem)
    with np.errstate(all="ignore"):  # A program that blows up prints inf and nan.
        printout = read_printout(trace, problem, progress, weights)
        judge = _Judge(problem, limits, printout.readings, given, progress)
        check = judge.verdict()
    is_borne_out = check.matches or judge.found_a_bug or check.matched >= _ENOUGH_STEPS
    if (
        printout.doubt
        and check.verdict != "match"
        and (printout.doubt_is_grave or not is_borne_out)
    ):
        raise printout.doubt
    if printout.next_run:
        note = f"Another run begins on line {printout.next_run}. It was not checked."
        return replace(check, report=[*check.report, note])
    return check


def check_runs(
    problem: Problem,
    limits: Limits,
    runs: Sequence[UserRun],
    given: Collection[str] = (),
    progress: Progress = unwatched,
) -> Check:
    """Judge the first run that was trained on this data, and mention the rest.

    The options named in `given` are never inferred, nor are any that are not at their defaults.
    """
    check_followable(problem)
    runs = [run for run in runs if run.weights.shape[1] == len(problem.units.start)]
    if not runs:
        raise PerceptronError(f"The program has no weights that fit {problem.dataset.name}.")
    with np.errstate(all="ignore"):
        checks = (_check_recorded(problem, limits, run, given, progress) for run in runs)
        first = next(checks)
        # A run on other data goes wrong at once, or has none of the known bugs.
        fitting = (c for c in chain([first], checks) if c.verdict != "diverges" or c.slip)
        check = next(fitting, first)
    if len(runs) == 1:
        return check
    which = "the first" if check is first else "the first that fits this data"
    note = f"The program trained {len(runs)} times. This verdict is only about {which}."
    return replace(check, report=[*check.report, note])


def _check_recorded(
    problem: Problem, limits: Limits, run: UserRun, given: Collection[str], progress: Progress
) -> Check:
    """Adaline on targets of 0 and 1 is the same run as on -1 and +1, with every score rescaled."""
    check = _Judge(problem, limits, [run], given, progress).verdict()
    if check.verdict != "diverges" or check.slip or problem.dataset.is_multiclass:
        return check
    rescaled = replace(run, weights=2 * run.weights - np.eye(1, run.weights.shape[1]))
    for name in () if "rule" in given else (n for n, r in RULES.items() if r.has_squared_loss):
        with suppress(PerceptronError):  # The given options may not suit the rule.
            trial = Conventions(problem, limits, set()).trial(rescaled, {"rule": name})
            other = trial and _Judge(trial.problem, limits, [rescaled], given, progress).verdict()
            if other and other.matches:
                note = (
                    f"It is --rule {name} with targets of 0 and 1. The weights were judged, and "
                    "are shown, as for -1 and +1: doubled, and with 1 taken from the bias."
                )
                changes = {"rule": name} | other.changes
                verdict = other.verdict if other.verdict != "match" else "match_with_options"
                return replace(
                    other, verdict=verdict, changes=changes, report=[*other.report, note]
                )
    return check


class _Judge:
    """Judges one run, of which a printout may allow several readings."""

    def __init__(
        self,
        given: Problem,
        limits: Limits,
        readings: Sequence[UserRun],
        names: Collection[str],
        progress: Progress,
    ) -> None:
        self._given, self._limits, self._readings = given, limits, readings
        self._bound, self._progress = bound_options(given.rule, names), progress
        self._conventions = Conventions(given, limits, self._bound)
        self._tried: list[Fit] = []
        self._common: list[Trial] = []
        self.found_a_bug = False

    def verdict(self) -> Check:
        for fit in self._right_runs():
            self._tried.append(fit)
            if fit.complete and self._is_finished(fit):
                return self._passed(fit)
            is_long = fit.shows == "updates" and fit.matched >= _SURELY_IN_ORDER
            is_whole = not (fit.trial.run.weights[:20] % 1).any()  # Then rounding plays no part.
            if is_long and not fit.any_order and (fit.complete or is_whole):
                return self._unfinished(fit) if fit.complete else reported("diverges", fit)
        so_far = [fit for fit in self._tried if fit.complete and self._is_convincing(fit)]
        for fit in so_far:
            if not (fit.any_order or fit.trial.negated or self._stands_still(fit)):
                return self._unfinished(fit)
        # Right updates in another order are explained by a bug only if it stops there too.
        shuffled = any(fit.any_order for fit in so_far)
        if bug := next((bug for bug in self._bugs() if bug.far_enough or not shuffled), None):
            return self._with_bug(bug)
        return self._unfinished(so_far[0]) if so_far else self._unexplained()

    def _right_runs(self) -> Iterator[Fit]:
        conventions, readings = self._conventions, self._readings
        for run in readings:
            if not run.recorded or Trial(run, self._given, {}).agrees(self._start, 0):
                yield from self._replays(Trial(run, self._given, {}))
        for negated in (False, True):
            for run in readings:
                if negated and not (run.has_bias and run.weights[:, 0].any()):
                    continue
                for trial in conventions.common(run, negated):
                    self._common.append(trial)
                    if trial.changes or negated:
                        yield from self._replays(trial)
        for trial in chain.from_iterable(map(conventions.unprinted_starts, readings)):
            fits = list(self._replays(trial))
            if fits[0].used > 1:  # Its first line fits by design, so that is no evidence.
                self._common.append(trial)
                yield from fits
        for trial in self._imitable:
            if (trial.run.weights[:20] * 1024 % 1).any():
                for variant in FLOATS:
                    yield from self._replays(trial, variant)
        for trial in chain.from_iterable(map(conventions.rare, readings)):
            yield from self._replays(trial)
            if "rule" in trial.changes or trial.changes.get("bias") == "none":
                yield from self._in_any_order([trial])
        yield from self._in_any_order(self._common)
        yield from self._kept_models()

    @cached_property
    def _start(self) -> Floats:
        return Trial(self._readings[0], self._given, {}).start

    @cached_property
    def _inputs(self) -> Floats:
        return inputs_of(self._given.dataset)

    @property
    def _imitable(self) -> list[Trial]:
        given = self._given
        plain = given.update_rule.textbook and given.rule.order not in ("restart", "random-wrong")
        if given.dataset.is_multiclass or not (plain and can_follow_steps(given)):
            return []
        return [trial for trial in self._common if not trial.negated]

    def _replays(self, trial: Trial, variant: Variant | None = None) -> Iterator[Fit]:
        """The replay, seen as a line an update, a line an epoch, or its final weights alone."""
        is_final = len(trial.run.weights) - trial.first == 1
        views: list[Shows] = ["updates", "final" if is_final else "epochs"]
        for shows in views[: 1 if trial.run.recorded else 2]:
            if variant:
                replay = imitated_updates(trial, self._limits, variant)
            else:
                replay = right_updates(trial.problem, self._limits, self._progress)
            if shows == "epochs":
                replay = epoch_ends(replay)
            elif shows == "final":
                most = MOST_UPDATES_TO_INFER if trial.changes or trial.negated else np.inf
                replay = final_update(replay, 300 if variant else most)
            yield replace(compare(trial, replay, shows), variant=variant)

    def _in_any_order(self, trials: Iterable[Trial]) -> Iterator[Fit]:
        for trial in trials:
            # With few lines, a start and a rate of their own would explain anything.
            least = bool(trial.changes) + ("start" in trial.changes or trial.negated)
            is_enough = trial.run.recorded or len(trial.run.weights) > least
            if is_enough and "order" not in self._bound and can_follow_steps(trial.problem):
                yield follow_steps(trial, self._inputs, self._progress)

    def _kept_models(self) -> Iterator[Fit]:
        """Final weights may be those of the pocket or the averaged model."""
        given = self._given.rule.keep
        keeps = [{}] if "keep" in self._bound else [{"keep": "best"}, {"keep": "average"}]
        finals = [run for run in self._readings if len(run.weights) == 1 and not run.recorded]
        for keep in keeps if finals and (keeps[0] or given in ("best", "average")) else []:
            if trial := self._conventions.trial(finals[0], keep):
                result = Run(trial.problem, self._limits).finish(self._progress)
                weights = np.column_stack(
                    [
                        np.array(result.bias, float, ndmin=1),
                        np.array(result.weights, float, ndmin=2),
                    ]
                ).ravel()
                for each in (replace(trial, run=run) for run in finals):
                    if each.agrees(weights, 0):
                        yield Fit(each, "final", 1, weights, result.updates, far_enough=True)

    def _is_finished(self, fit: Fit) -> bool:
        """Whether a run that is right so far has also gone far enough."""
        run, changes = fit.trial.run, fit.trial.changes
        if fit.variant and fit.after is None:
            return fit.far_enough and fit.matched > 0 and self._separable is not False
        if (run.has_bias and changes.get("bias") == "none") or "threshold" in changes:
            return fit.after is None and not wrong_rows(fit.trial.problem, fit.before)
        if fit.far_enough:
            return fit.matched > 0 or not (changes or fit.trial.negated)
        if not self._is_convincing(fit):
            return False
        if fit.trial.problem.update_rule.can_diverge:  # Adaline never stops by itself.
            return self._limits == Limits() or fit.any_order
        # In an order of its own, a program's epochs cannot be counted.
        return fit.any_order and (self._limits != Limits() or self._separable is False)

    def _is_convincing(self, fit: Fit) -> bool:
        """Whether a run that has not ended fits by more than chance."""
        run, changes = fit.trial.run, fit.trial.changes
        if run.has_bias and changes.get("bias") == "none":
            return False  # A bias that never moves is a bug, unless the run converges without it.
        if run.ending == "crashed":
            return True
        usual = {"rate", "tie", "start"} if run.recorded else set()
        assumes = changes.keys() - usual or fit.trial.negated or fit.any_order
        return fit.used - fit.trial.first >= (_ENOUGH_STEPS if assumes else 1)

    def _stands_still(self, fit: Fit) -> bool:
        """Whether it printed its last weights for over an epoch, so that it did not just stop."""
        return fit.trial.run.times_last_printed > self._given.rows

    @cached_property
    def _separable(self) -> bool | None:
        return Diagnosis(self._given.dataset, self._given.rule, _SECONDS_TO_DIAGNOSE).separable

    def _bugs(self) -> Iterator[Fit]:
        """The bugs that reproduce the whole run: in the given order, and then in any."""
        bugs = [*BUGS, *(OTHER_TIES if "tie" in self._bound else [])]
        trials = [trial for trial in self._imitable if "threshold" not in trial.changes]
        for trial, bug in ((trial, bug) for trial in trials for bug in bugs):
            steps = len(trial.run.weights) - trial.first
            # One line of weights proves no bug, unless it shows that they never moved.
            is_one_line = steps == 1 and trial.run.times_last_printed == 1
            assumes = steps < 2 and trial.changes.keys() - {"rate"}
            if not trial.run.recorded and (is_one_line or assumes):
                continue
            fits = self._replays(trial, bug)
            if (fit := next(fits)).complete and (fit.far_enough or steps > 1):
                yield fit
            elif steps >= _ENOUGH_STEPS and not self._shows_updates(trial):
                yield from (fit for fit in fits if fit.complete)
        for trial in trials if "order" not in self._bound else []:
            if len(trial.run.weights) > _ENOUGH_STEPS:
                for bug in (bug for bug in bugs if not bug.needs_order):
                    fit = follow_steps(trial, self._inputs, self._progress, bug)
                    if fit.complete and self._proves(bug, fit):
                        yield replace(fit, variant=bug)

    def _proves(self, bug: Variant, fit: Fit) -> bool:
        """In any order, a bug in choosing rows allows nearly anything, so it needs clear signs."""
        if bug.name == "updates_right_rows":
            return fit.matched >= 2 * self._given.rows and self._visits_all_alike(fit)
        return bug.name not in ("integer_score", "bias_not_scored", "tie") or fit.matched > 20

    def _visits_all_alike(self, fit: Fit) -> bool:
        counts = np.bincount(np.concatenate(fit.rows), minlength=self._given.rows)
        return bool(np.ptp(counts) <= 1)

    def _shows_updates(self, trial: Trial) -> bool:
        """Whether most of their steps are single rows. An epoch's sum of updates seldom is."""
        run = trial.run
        if run.recorded or self._given.dataset.is_multiclass:
            return run.recorded
        changes, inputs = np.diff(run.weights[:13, 1:], axis=0), self._inputs[:5000, 1:]
        factors = [
            np.abs(multiples(inputs, change, 2 * error[1:])[1])
            for change, error in zip(changes, run.tolerance(slice(1, 13)), strict=True)
            if change.any()
        ]
        # Their own rate needs more steps to be believed than the one that was given.
        own = factors[0][:5].tolist() if len(factors) > _ENOUGH_STEPS else []
        return len(changes) >= 2 and any(
            sum(np.isclose(each, rate, rtol=0.05).any() for each in factors) >= 0.7 * len(factors)
            for rate in (float(trial.problem.rule.rate), *own)
        )

    def _passed(self, fit: Fit) -> Check:
        if fit.trial.run.ending == "crashed":
            return reported("stopped_early", fit)
        if fit.any_order:
            return reported("match_in_another_order", fit, fit.variant)
        notes = []
        if fit.variant:
            exact = next(self._replays(fit.trial))
            if fit.shows == "updates":
                notes = [f"The exact run first differs at update {exact.matched + 1}."]
            else:
                end = Run(fit.trial.problem, self._limits).finish(self._progress)
                notes = [f"The exact run differs, and makes {end.updates} updates."]
        elif fit.shows == "final" and fit.trial.changes and "keep" not in fit.trial.changes:
            notes = self._by_the_given_options(fit.trial.run)
        verdict = "match_with_options" if fit.trial.changes else "match"
        return reported(verdict, fit, fit.variant, notes)

    def _by_the_given_options(self, run: UserRun) -> list[str]:
        """Final weights that another convention ends on may also be a run that stopped early."""
        if not (wrong := wrong_rows(self._given, run.weights[-1])):
            return []
        rows = rows_text(wrong)
        if passing := self._passing_through(run):
            return [
                f"But a program that follows the default rule and stops early, after "
                f"{counted(passing.matched, 'update')}, has these weights too. By that rule they "
                f"get {rows} wrong. Print every update to tell which yours is."
            ]
        return [f"Without these options, the weights get {rows} wrong."]

    def _passing_through(self, run: UserRun) -> Fit | None:
        """Where the run under the given options has their last weights on its way."""
        trial, last = Trial(run, self._given, {}), len(run.weights) - 1
        for part in right_updates(self._given, self._limits, self._progress):
            for index in np.flatnonzero(trial.agrees(part.weights, last)):
                return Fit(trial, "final", last + 1, part.weights[index], int(part.numbers[index]))
            if part.stop is not None:
                break
        return None

    def _unfinished(self, fit: Fit) -> Check:
        ending = fit.trial.run.ending
        if ending == "stopped":
            return self._passed(fit)
        problem = fit.trial.problem
        if not (ending == "finished" and problem.update_rule.converges and self._separable):
            return reported("stopped_early", fit)
        if fit.shows == "final":  # How it got there was not seen, so no bug is named.
            return reported("stopped_early", fit, notes=[_SEPARABLE])
        notes = []
        if not fit.any_order:
            end = Run(problem, Limits(max_epochs=100, max_updates=10_000)).finish()
            if end.stop == "converged":
                notes = [f"The right run ends after {counted(end.updates, 'update')}."]
        return reported("stopped_early", fit, EARLY_STOP, notes)

    def _with_bug(self, bug: Fit) -> Check:
        """Show where the right rule, under the same options, first differs."""
        self.found_a_bug = True
        if bug.any_order:
            fit = follow_steps(bug.trial, self._inputs, self._progress)
        else:
            fit = next(fit for fit in self._replays(bug.trial) if fit.shows == bug.shows)
        verdict = "stopped_early" if fit.complete else "diverges"
        alike = {
            other.name: other.advice
            for other in (BUGS if bug.matched > 1 and not bug.any_order else [])
            if (each := next(self._replays(bug.trial, other))).complete
            and each.far_enough >= bug.far_enough
        }
        if len(alike) > 1:
            return reported(verdict, fit, notes=["The bug may be any of these:", *alike.values()])
        return reported(verdict, fit, bug.variant)

    def _unexplained(self) -> Check:
        """No known program makes this run. An update is called wrong only if it can be seen."""
        run = self._readings[0]
        fits = [fit for fit in self._tried if fit.shows != "final" and not fit.variant]
        fits = fits or [next(self._replays(Trial(run, self._given, {})))]
        fits = [fit for fit in fits if not fit.complete] or fits
        # Each inferred option must explain one more step, or it could fit by chance.
        fit = max(fits, key=lambda f: f.used - f.trial.first - _assumptions(f))
        steps = fit.used - fit.trial.first
        seen = run.recorded or steps >= _ENOUGH_STEPS or self._shows_updates(fit.trial)
        if fit.shows == "epochs":
            seen = steps >= _ENOUGH_STEPS
        ordered = "order" in self._bound or self._given.update_rule.sums_an_epoch
        if seen or (ordered and len(run.weights) - fit.trial.first > 1):
            verdict = "stopped_early" if fit.complete else "diverges"
            return reported(verdict, fit, notes=self._without_the_given_options())
        run = min(self._readings, key=lambda run: len(wrong_rows(self._given, run.weights[-1])))
        good_under = self._ties_that_make_right(run)
        for each in [] if good_under else self._readings:
            if len(each.weights) == 1 and (passing := self._passing_through(each)):
                return self._unfinished(passing)
        fit = Fit(Trial(run, self._given, {}), "final", len(run.weights), run.weights[-1])
        notes = []
        if wrong_rows(self._given, fit.before):
            notes = [f"Under --tie {tie} no row is wrong." for tie in good_under[:1]]
            notes += [_SEPARABLE] if self._separable else []
        return reported("untraced", fit, notes=notes)

    def _ties_that_make_right(self, run: UserRun) -> list[str]:
        ties = [] if "tie" in self._bound else ["negative", "positive"]
        trials = ((tie, self._conventions.trial(run, {"tie": tie})) for tie in ties)
        return [tie for tie, t in trials if t and not wrong_rows(t.problem, run.weights[-1])]

    def _without_the_given_options(self) -> list[str]:
        """Say so if only the given options keep the run from passing."""
        if not self._bound & {"rate", "tie", "start", "order", "bias", "rule", "threshold"}:
            return []
        usual = Problem(self._given.dataset, Rule())
        free = _Judge(usual, self._limits, self._readings, (), self._progress).verdict()
        order = " in another order" if free.verdict == "match_in_another_order" else ""
        note = f"Without the options that you gave, it is right{order}{under(free.changes)}."
        return [note] if free.matches else []


def _assumptions(fit: Fit) -> float:
    """Among fits that go equally far, one that names the row that they used is the clearest."""
    changes = fit.trial.changes.keys() - ({"start"} if fit.trial.run.recorded else set())
    cost = sum(0.5 if name == "rate" else 1 for name in changes) + 2 * fit.trial.negated
    used_a_right_row = fit.any_order and fit.after is fit.before
    return cost + 0.25 * (fit.any_order - 2 * used_a_right_row)
