"""The options that are worth trying on a run, those that assume least first."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from perceptron_tui.check.replay import Trial, wrong_rows
from perceptron_tui.check.steps import first_steps, inputs_of, multiples
from perceptron_tui.data.features import Floats
from perceptron_tui.engine.problem import Problem
from perceptron_tui.errors import PerceptronError
from perceptron_tui.rules.options import Rule, defaults_under
from perceptron_tui.rules.table import RULES

_FIRST_ROWS = 8
_RARE = [
    {"bias": "none"},
    {"order": "restart"},
    {"bias": "radius"},
    *({"rule": name} for name, rule in RULES.items() if not rule.textbook),
]
_NEGATED = "Its bias is a threshold, which is minus the bias shown here."
_RESCALED = (
    "Its targets are 0 and 1. The weights were judged, and are shown, as for -1 and +1: doubled, "
    "and with 1 taken from the bias."
)


class Conventions:
    """The options that were given by name, or are not at their defaults, are never inferred."""

    def __init__(self, given: Trial, names: Collection[str]) -> None:
        self._given, self._inputs = given, inputs_of(given.problem.dataset, 1_000_000)
        usual, options = vars(Rule()), vars(given.problem.rule)
        self.fixed = {*names, *(name for name in usual if options[name] != usual[name])}
        if self.fixed & {"order_file", "first_row"}:
            self.fixed.add("order")

    def common(self) -> Iterator[Trial]:
        """Other ties, rates, starts and thresholds, with the bias as it is and then negated."""
        run, bases = self._given.run, [self._given]
        if run.has_bias and run.weights[:, 0].any():
            signs = np.where(np.arange(run.weights.shape[1]) % self._inputs.shape[1], 1, -1)
            negated = replace(run, weights=run.weights * signs + 0.0, conversion=_NEGATED)
            bases.append(replace(self._given, run=negated))
        for base in bases:
            for start, threshold in product(self._starts(base), self._thresholds()):
                yield from self._trials(base, start | threshold)

    def unprinted_starts(self) -> Iterator[Trial]:
        """Starts from which their first line is one update, on one of the first rows."""
        given, run, dataset = self._given, self._given.run, self._given.problem.dataset
        usual = given.problem.update_rule.textbook and not dataset.is_multiclass and run.has_bias
        if run.recorded or not usual or len(run.weights) < 3 or len(self._starts(given)) < 2:
            return
        own = self.trial(given, self._starts(given)[-1])
        rates = [{}, *({"rate": rate} for rate in (self._rates(own)[:2] if own else []))]
        for rate, row, tie in product(rates, range(min(len(dataset), _FIRST_ROWS)), self.ties()):
            step = float(rate.get("rate", given.problem.rule.rate)) * dataset.labels[row]
            start = run.weights[0] - step * self._inputs[row]
            trial = self.trial(given, _start_at(start, 12) | rate | tie)
            if trial and wrong_rows(trial.problem, start)[:1] == [dataset.rows[row]]:
                yield trial

    def rare(self) -> Iterator[Trial]:
        """Other rules, orders and kinds of bias, one at a time."""
        given, run = self._given, self._given.run
        choices = [(given, options) for options in _RARE if run.has_bias or "bias" not in options]
        if run.recorded and not given.problem.dataset.is_multiclass:
            # Adaline on targets of 0 and 1 is the same run, with every score rescaled.
            weights = 2 * run.weights - np.eye(1, run.weights.shape[1])
            base = replace(given, run=replace(run, weights=weights, conversion=_RESCALED))
            choices += [(base, {"rule": n}) for n, rule in RULES.items() if rule.has_squared_loss]
        for base, options in choices:
            for start in [] if options.keys() & self.fixed else self._starts(base):
                # With so many options to choose from, some would end on one line by chance.
                trials = self._trials(base, start | options)
                yield from (t for t in trials if len(run.weights) > 1 or "tie" not in t.changes)

    def trial(self, base: Trial, changes: dict[str, str]) -> Trial | None:
        """None if the options do not go together, or do not suit the data."""
        if not changes:
            return base
        rule = self._given.problem.rule
        usual = defaults_under(rule.rule, rule.kernel)
        kept = {name: now for name, now in vars(rule).items() if usual.get(name, now) != now}
        changes = {name: changes[name] for name in ("rule", *vars(rule)) if name in changes}
        try:
            problem = Problem(base.problem.dataset, Rule(**kept | changes))
        except PerceptronError:
            return None
        return replace(base, problem=problem, changes=changes)

    def ties(self) -> list[dict[str, str]]:
        return [{}] if "tie" in self.fixed else [{}, {"tie": "positive"}, {"tie": "negative"}]

    def _trials(self, base: Trial, options: dict[str, str]) -> Iterator[Trial]:
        """The options with each tie, and then with each rate too."""
        other = RULES.get(options.get("rule", ""))
        if not base.run.has_bias and "bias" not in self.fixed and not (other and other.multiplies):
            options = options | {"bias": "none"}
        ties = [{}] if other and not other.fixed_steps else self.ties()
        plain = [trial for tie in ties if (trial := self.trial(base, options | tie))]
        yield from plain
        for trial in plain:
            scaled = (self.trial(base, trial.changes | {"rate": r}) for r in self._rates(trial))
            yield from filter(None, scaled)

    def _starts(self, base: Trial) -> list[dict[str, str]]:
        """A printout's first line may be the start or the first update."""
        run = base.run
        if base.agrees(base.start, 0) or "start" in self.fixed or len(run.weights) == 1:
            return [{}]
        own = _start_at(run.weights[0], 15)
        return [own] if run.recorded else [{}, own]

    def _thresholds(self) -> list[dict[str, str]]:
        """A program may have a fixed threshold, most often in place of a bias."""
        run, dataset = self._given.run, self._given.problem.dataset
        if (run.has_bias and not run.recorded) or "threshold" in self.fixed:
            return [{}]
        thresholds = [0.5, 1.0]
        # Some threshold stops any weights, so it is fitted only to those that rest or also fall.
        falls = (np.diff(run.weights[:1000], axis=0) < 0).any()
        if (falls or run.times_last_printed > 2) and not (run.has_bias or dataset.is_multiclass):
            scores = self._inputs @ run.weights[-1]
            positive = dataset.labels[: len(scores)] > 0
            low, high = scores[~positive].max(initial=-np.inf), scores[positive].min(initial=np.inf)
            if np.isfinite(high - low) and low < high:
                thresholds += [high, (low + high) / 2, low]
        return [{}, *({"threshold": f"{threshold:.6g}"} for threshold in thresholds if threshold)]

    def _rates(self, trial: Trial) -> list[str]:
        """The rates that the size of their steps suggests."""
        if "rate" in self.fixed or not trial.steps:
            return []
        estimates: list[tuple[float, float]] = []
        for ours, theirs, error in self._steps_to_compare(trial):
            rows, factors = multiples(ours, theirs, error)
            errors = error.max() / np.abs(ours[rows[:2]]).max(axis=1)
            estimates += zip(np.abs(factors), errors, strict=False)
        rates = [_shortest(rate, error) for rate, error in estimates if 1e-9 < rate < 1e9]
        # A rate such as 1/8 has more digits than the weights may have been rounded to.
        rates += [f"{1 / round(1 / r):.12g}" for r, e in estimates if 1e-3 < r < 0.5 and e > 1e-4]
        if "start" in trial.changes:  # Then the run is no multiple of the one at rate 1.
            rates += ["0.1", "0.5", "0.01"]
        return [rate for rate in dict.fromkeys(rates) if rate != "1"]

    def _steps_to_compare(self, trial: Trial) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Some steps at rate 1, a step of theirs that may be a multiple of one, and its error."""
        run, first = trial.run, trial.first
        early = replace(run, weights=np.vstack([trial.start, run.weights[first : first + 3]]))
        steps = [] if "rule" in trial.changes else first_steps(early, self._inputs.shape[1])
        # The bias may have a bug, or be missing.
        for (step, error), skip in product(steps, (0, 1) if run.has_bias else (1,)):
            yield self._inputs[:, skip:], step[skip:], error[skip:]
        if trial.steps == 1 and not run.recorded:
            pairs = [(first, end) for end in trial.replay(shows="final")]
        else:  # A later state gives more digits of the rate.
            updates = list(enumerate(islice(trial.replay(), min(trial.steps, 100)), first))
            pairs = [*updates[-1:], *updates[:1]]
            pairs += [(first, end) for end in islice(trial.replay(shows="epochs"), 1)]
        for state, update in pairs:
            ours, theirs = update.weights - trial.start, run.weights[state] - trial.start
            yield ours[None], theirs, trial.tolerance(state)


def _start_at(weights: Floats, digits: int) -> dict[str, str]:
    return {"start": ",".join(f"{number:.{digits}g}" for number in weights + 0.0)}


def _shortest(number: float, error: float) -> str:
    """The decimal with the fewest digits that is within the error."""
    texts = (f"{float(f'{number:.{digits}g}'):.12g}" for digits in range(1, 13))
    return next((text for text in texts if abs(float(text) - number) <= error), f"{number:.12g}")
