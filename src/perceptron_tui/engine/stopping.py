"""When a run stops, and why."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem
from perceptron_tui.text import counted

_MODELS = {"best": "The pocket model", "average": "The averaged model", "vote": "The voted model"}
# No stable run's error comes near this many times what it could be at the start.
_BLOWN_UP = 1e9


@dataclass(frozen=True)
class Stop:
    reason: str
    """converged, cycle, limit, epochs, diverged or interrupted."""
    updates: int
    visit: int
    epochs: int
    period_epochs: int = 0
    period_updates: int = 0
    limit: str = ""
    """Which limit was reached; or a rate at which the run would not diverge."""
    clean: bool = False
    """Whether the last epoch made no update, and left no row wrong."""

    @property
    def final(self) -> bool:
        """Whether the run is over. It can go on past a limit, or a cycle of updates."""
        return self.reason in ("converged", "epochs", "diverged") or self.stuck

    @property
    def stuck(self) -> bool:
        """Whether rows are wrong that the rule makes no update for, such as a row of zeros."""
        return self.reason == "cycle" and not self.period_updates

    @property
    def state(self) -> str:
        """One word for the screen."""
        if self.reason == "epochs":
            return "converged" if self.clean else "finished"
        return "stuck" if self.stuck else self.reason

    def words(self, wrong: int, keep: str = "last") -> str:
        """Why the run stopped, and how many rows the model that `keep` chooses gets wrong."""
        work = f"{counted(self.updates, 'update')} in {counted(self.epochs, 'epoch')}"
        rows = counted(wrong, "row") if wrong else "no row"
        mistakes = f"{rows.capitalize()} {'are' if wrong > 1 else 'is'} misclassified."
        if keep in _MODELS:
            mistakes = f"{_MODELS[keep]} misclassifies {rows}."
        if self.reason == "diverged":
            return f"Diverged after {work}: the rate is too large. Try --rate {self.limit}."
        if self.reason == "converged":
            said = f"Converged after {work}: the last epoch made no update."
            return f"{said} {mistakes}" if wrong else said
        if self.stuck:
            return f"Stuck after {work}: the weights have stopped changing. {mistakes}"
        if self.reason == "cycle":
            period = counted(self.period_epochs, "epoch").removeprefix("1 ")
            return (
                f"Cycle after {counted(self.updates, 'update')}: the weights repeat every "
                f"{period}, so it will never converge. {mistakes}"
            )
        if self.reason == "limit":
            return f"Not converged after {work} (limit: {self.limit}). {mistakes}"
        opening = "Finished" if self.reason == "epochs" else "Interrupted"
        return f"{opening} after {work}. {mistakes}"


class StopChecker:
    """Decides when a run stops. Cycles are found by Brent's method, in constant memory."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self._problem, self._limits = problem, limits
        self.epoch_limit = self._more_epochs = limits.epoch_limit(problem.rule.order)
        self.update_limit = limits.update_limit
        self._never = np.full(len(problem.units.start), np.nan)
        steady = problem.update_rule.can_cycle and not (problem.rule.decay or problem.gram)
        can_cycle = limits.epochs is None and problem.order.repeats and steady
        self.cycle_checkpoint = problem.units.start if can_cycle else self._never
        """The weights at an earlier epoch's start. Meeting them again is a cycle."""
        self._checkpoint_epochs = self._checkpoint_updates = 0

    @property
    def next_check(self) -> int:
        """The loop must come back after this many epochs at the latest."""
        last = min(self.epoch_limit, self._limits.epochs or self.epoch_limit)
        return (
            last
            if self.cycle_checkpoint is self._never
            else min(last, 2 * self._checkpoint_epochs + 1)
        )

    def divergence(self, updates: int, log: Log) -> Stop | None:
        """At the first of these updates, which follow so many, whose error has blown up."""
        problem, units = self._problem, self._problem.units
        if not problem.update_rule.can_diverge:
            return None
        most = _BLOWN_UP * max(units.rates) * (1 + np.abs(units.start) @ units.inputs)
        sizes = np.abs(log.steps)
        if problem.update_rule.sums_an_epoch:
            sizes = np.abs(log.sums).max(axis=1) / (problem.rows * units.inputs.max())
        if not (blown := ~(sizes < most)).any():
            return None
        place = int(blown.argmax())
        visit = int(log.visits[place]) + 1
        safe = problem.update_rule.safe_rate(problem.features.squared_lengths + units.bias_step)
        safe *= float(problem.rule.rate) / max(units.rates)
        rate = f"{10.0 ** floor(log10(safe)):g}"
        return Stop(
            "diverged", updates + place + 1, visit, problem.order.epoch_of(visit), limit=rate
        )

    def check(self, updates: int, visit: int, last_update: int, weights: Floats) -> Stop | None:
        rows, asked = self._problem.rows, self._limits.epochs
        epochs, place = divmod(visit, rows)
        stop = None
        if place == 0:
            idle = last_update < visit - rows
            clean = idle and self._all_right(weights)
            if clean and not asked:
                return Stop("converged", updates, visit, epochs, clean=True)
            if idle and not asked:
                return Stop("cycle", updates, visit, epochs, period_epochs=1)
            if asked and (epochs == asked or (idle and asked <= self.epoch_limit)):
                # After an epoch with no update every later one is the same, so none need be run.
                return Stop("epochs", updates, asked * rows, asked, clean=clean)
            stop = self._cycle(updates, visit, weights)
            if epochs == self.epoch_limit:
                self.epoch_limit += self._more_epochs
                stop = stop or Stop("limit", updates, visit, epochs, limit="--max-epochs")
        if updates == self.update_limit:
            self.update_limit += self._limits.update_limit
            # With no row wrong the run needs no further update, so the limit is not in its way.
            goes_on = (
                self._problem.update_rule.can_diverge
                or self._problem.wrong_counts(weights[None])[0]
            )
            if goes_on and not stop:
                epoch = self._problem.order.epoch_of(visit)
                stop = Stop("limit", updates, visit, epoch, limit="--max-updates")
        return stop

    def _all_right(self, weights: Floats) -> bool:
        """An epoch with no update proves it only for a rule that updates on every wrong row."""
        return self._problem.units.settles or not self._problem.wrong_counts(weights[None])[0]

    def _cycle(self, updates: int, visit: int, weights: Floats) -> Stop | None:
        epochs = visit // self._problem.rows
        if self.cycle_checkpoint is self._never:
            return None
        if (weights == self.cycle_checkpoint).all():
            self.cycle_checkpoint = self._never
            return Stop(
                "cycle",
                updates,
                visit,
                epochs,
                epochs - self._checkpoint_epochs,
                updates - self._checkpoint_updates,
            )
        if epochs == 2 * self._checkpoint_epochs + 1:
            self.cycle_checkpoint = weights
            self._checkpoint_epochs, self._checkpoint_updates = epochs, updates
        return None
