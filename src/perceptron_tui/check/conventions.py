"""The readings and the options that are worth trying on a run, those that assume least first."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import numpy as np

from perceptron_tui.check.replay import Trial, epoch_ends, final_update, right_updates, wrong_rows
from perceptron_tui.check.steps import inputs_of, multiples
from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError, unwatched
from perceptron_tui.rules.options import Rule, defaults_under
from perceptron_tui.rules.table import RULES

MOST_UPDATES_TO_INFER = 20_000
_FIRST_ROWS = 8
_TIES: list[dict[str, str]] = [{}, {"tie": "positive"}, {"tie": "negative"}]
_RARE = [
    {"bias": "none"},
    {"order": "restart"},
    {"bias": "radius"},
    *({"rule": name} for name, rule in RULES.items() if not rule.textbook),
]


def bound_options(rule: Rule, given: Collection[str]) -> set[str]:
    """The options that are not inferred: those given, and those not at their defaults."""
    bound = {
        *given,
        *(name for name, usual in vars(Rule()).items() if getattr(rule, name) != usual),
    }
    return bound | {"order"} if bound & {"order_file", "first_row"} else bound


class Conventions:
    def __init__(self, given: Problem, limits: Limits, bound: set[str]) -> None:
        self._given, self._limits, self._bound = given, limits, bound
        self._problems: dict[str, Problem | None] = {"{}": given}
        self._inputs = inputs_of(given.dataset, 1_000_000)

    def common(self, run: UserRun, negated: bool = False) -> Iterator[Trial]:
        """The given options, and then other ties, rates and starts."""
        if negated:
            signs = np.where(np.arange(run.weights.shape[1]) % self._inputs.shape[1], 1, -1)
            run = replace(run, weights=run.weights * signs + 0.0)
        for start, threshold in product(self._starts(run), self._thresholds(run)):
            for trial in self._trials(run, start | threshold):
                yield replace(trial, negated=negated)

    def unprinted_starts(self, run: UserRun) -> Iterator[Trial]:
        """Starts from which their first line is one update, on one of the first rows."""
        given, first = self._given, run.weights[0]
        usual = given.update_rule.textbook and not given.dataset.is_multiclass and run.has_bias
        if run.recorded or not usual or len(run.weights) < 3 or len(self._starts(run)) < 2:
            return
        own = self.trial(run, self._starts(run)[-1])
        rates = [] if "rate" in self._bound or not own else self._rates(own)[:2]
        usual_rate = str(float(given.rule.rate))
        for rate, row in product([usual_rate, *rates], range(min(given.rows, _FIRST_ROWS))):
            start = first - float(rate) * given.dataset.labels[row] * self._inputs[row]
            options = {"start": ",".join(f"{number:.12g}" for number in start + 0.0)}
            options |= {} if rate == usual_rate else {"rate": rate}
            for tie in [{}] if "tie" in self._bound else _TIES:
                trial = self.trial(run, options | tie)
                wrong = wrong_rows(trial.problem, start) if trial else []
                if trial and wrong[:1] == [given.dataset.rows[row]]:
                    yield trial

    def rare(self, run: UserRun) -> Iterator[Trial]:
        """Other rules, orders and kinds of bias, one at a time."""
        for start, options in product(self._starts(run), _RARE):
            if not options.keys() & self._bound and (run.has_bias or "bias" not in options):
                # With so many options to choose from, some would end on one line by chance.
                trials = self._trials(run, start | options)
                yield from (t for t in trials if len(run.weights) > 1 or "tie" not in t.changes)

    def _trials(self, run: UserRun, options: dict[str, str]) -> Iterator[Trial]:
        other = RULES.get(options.get("rule", ""))
        if not run.has_bias and "bias" not in self._bound and not (other and other.multiplies):
            options = options | {"bias": "none"}
        ties = _TIES
        if "tie" in self._bound or (other and not other.fixed_steps):
            ties = [{}]
        plain = [trial for tie in ties if (trial := self.trial(run, options | tie))]
        yield from plain
        if "rate" not in self._bound:
            for trial in plain:
                for rate in self._rates(trial):
                    if scaled := self.trial(run, trial.changes | {"rate": rate}):
                        yield scaled

    def trial(self, run: UserRun, changes: dict[str, str]) -> Trial | None:
        """None if the options do not go together, or do not suit the data."""
        rule = self._given.rule
        changes = {name: changes[name] for name in ("rule", *vars(rule)) if name in changes}
        if (key := str(changes)) not in self._problems:
            usual = defaults_under(rule.rule, rule.kernel)
            kept = {
                name: value for name, value in vars(rule).items() if usual.get(name, value) != value
            }
            self._problems[key] = None
            with suppress(PerceptronError):
                self._problems[key] = Problem(self._given.dataset, Rule(**kept | changes))
        problem = self._problems[key]
        return Trial(run, problem, changes) if problem else None

    def _starts(self, run: UserRun) -> list[dict[str, str]]:
        first = run.weights[0]
        is_given = Trial(run, self._given, {}).agrees(Trial(run, self._given, {}).start, 0)
        if is_given or "start" in self._bound or not np.isfinite(first).all():
            return [{}]
        own = {"start": ",".join(f"{number:.15g}" for number in first + 0.0)}
        if run.recorded:
            return [own]
        return [{}, own] if len(run.weights) > 1 else [{}]

    def _thresholds(self, run: UserRun) -> list[dict[str, str]]:
        """A program may have a fixed threshold, most often in place of a bias."""
        if (run.has_bias and not run.recorded) or "threshold" in self._bound:
            return [{}]
        thresholds = [0.5, 1.0]
        # Some threshold stops any weights, so it is fitted only to those that rest or also fall.
        falls = (np.diff(run.weights[:1000], axis=0) < 0).any()
        may_fit = not (run.has_bias or self._given.dataset.is_multiclass)
        if may_fit and (falls or run.times_last_printed > 2):
            scores = self._inputs @ run.weights[-1]
            positive = self._given.dataset.labels[: len(scores)] > 0
            low, high = scores[~positive].max(initial=-np.inf), scores[positive].min(initial=np.inf)
            if np.isfinite(high - low) and low < high:
                thresholds += [high, (low + high) / 2, low]
        return [{}, *({"threshold": f"{threshold:.6g}"} for threshold in thresholds if threshold)]

    def _rates(self, trial: Trial) -> list[str]:
        """The rates that the size of their steps suggests."""
        run, first = trial.run, trial.first
        if first == len(run.weights):
            return []
        estimates = [*self._rates_from_rows(trial), *self._rates_from_replay(trial)]
        rates = [_shortest(*estimate) for estimate in estimates if 1e-9 < estimate[0] < 1e9]
        # A rate such as 1/8 has more digits than the weights may have been rounded to.
        rates += [
            f"{1 / round(1 / x):.12g}" for x, error in estimates if 1e-3 < x < 0.5 and error > 1e-4
        ]
        if "start" in trial.changes:  # Then the run is no multiple of the one at rate 1.
            rates += ["0.1", "0.5", "0.01"]
        return [rate for rate in dict.fromkeys(rates) if rate != "1"]

    def _rates_from_rows(self, trial: Trial) -> Iterator[tuple[float, float]]:
        if "rule" in trial.changes:
            return
        size, first = self._inputs.shape[1], trial.first
        states = np.vstack([trial.start, trial.run.weights[first : first + 3]])
        for number, change in enumerate(np.diff(states, axis=0)):
            vector = int(np.abs(change).argmax()) // size * size
            error = 2 * trial.run.tolerance(first + number)[vector : vector + size]
            # The bias may have a bug, or be missing.
            for columns in (slice(None), slice(1, None))[not trial.run.has_bias :]:
                step = change[vector : vector + size][columns]
                rows, factors = multiples(self._inputs[:, columns], step, error[columns])
                for row, factor in zip(rows[:2], np.abs(factors), strict=False):
                    yield factor, error.max() / 2 / np.abs(self._inputs[row, columns]).max()

    def _rates_from_replay(self, trial: Trial) -> Iterator[tuple[float, float]]:
        """Their distance from the start, over ours at the same update, epoch or end."""
        run, first = trial.run, trial.first
        replay = right_updates(trial.problem, self._limits, unwatched)
        if len(run.weights) - first == 1 and not run.recorded:
            parts = list(final_update(replay, MOST_UPDATES_TO_INFER))
            pairs = [(first, part.weights[0]) for part in parts]
        else:
            parts = list(islice(replay, 3 + self._given.rows.bit_length() // 2))
            ours = np.concatenate([part.weights for part in parts])[: len(run.weights) - first]
            ends = np.concatenate([part.weights for part in epoch_ends(iter(parts))])
            pairs = [(first + len(ours) - 1, ours[-1]), (first, ours[0])] if len(ours) else []
            pairs += [(first, end) for end in ends[:1]]
        for state, weights in pairs:
            yield from _ratio(
                run.weights[state] - trial.start, weights - trial.start, trial.tolerance(state)
            )


def _ratio(theirs: Floats, ours: Floats, error: Floats) -> Iterator[tuple[float, float]]:
    """The factor from ours to theirs and its error, if there is one."""
    rows, factors = multiples(ours[None], theirs, error)
    if len(rows):
        yield factors[0], error.max() / np.abs(ours).max()


def _shortest(number: float, error: float) -> str:
    """The decimal with the fewest digits that is within the error."""
    texts = (f"{float(f'{number:.{digits}g}'):.12g}" for digits in range(1, 13))
    return next((text for text in texts if abs(float(text) - number) <= error), f"{number:.12g}")
