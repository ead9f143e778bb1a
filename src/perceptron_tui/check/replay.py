"""A user's run, the replays that are right or have a bug, and the one comparison of the two."""

from array import array
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import groupby, islice, takewhile
from typing import Literal, NamedTuple

import numpy as np

from perceptron_tui.check.bugs import RIGHT, Imitation, Variant
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.trainer import Trainer
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear

Shows = Literal["updates", "epochs", "final"]
MOST_UPDATES_TO_INFER = 20_000
_MOST_IMITATED_VISITS = 100_000


@dataclass(frozen=True, eq=False)
class UserRun:
    """The weights that a user's program went through, whether printed or recorded."""

    weights: Floats
    """A row for each state, bias first. With many classes, one vector comes after another."""
    lines: Ints
    """For each of those numbers, the line that printed it or last changed it, from 1."""
    weights_from: tuple[str, ...]
    """Where the weights were found, as --weights would name them."""
    has_bias: bool = True
    """If no bias was found, its column holds zeros."""
    recorded: bool = False
    """Whether it was seen as it ran. Then row 0 is the start, and nothing is missing or rounded."""
    ending: Literal["finished", "stopped", "crashed"] = "finished"
    """A program is stopped when it reaches the limit on its time or on what is recorded."""
    error: str = ""
    """What it crashed with."""
    source: tuple[str, ...] = ()
    """The lines of a recorded program."""
    places: Floats | float = np.inf
    """For each column, the decimal places that it was rounded to, or inf if it was not."""
    digits: Floats | float = np.inf
    """The same for significant digits."""
    times_last_printed: int = 1
    conversion: str = ""
    """A sentence on how the user's numbers were turned into these, if they were."""

    def rounding(self, states: int | slice) -> Floats:
        """How far printing may have moved each number of these states."""
        exponents = np.floor(np.log10(np.abs(self.weights[states]) + 1e-300)) + 1 - self.digits
        return np.asarray(0.5 * 10 ** np.maximum(-self.places, exponents))

    def tolerance(self, states: int | slice) -> Floats:
        """The rounding, and the error that floating point gathers, even with 32 bits."""
        early = np.where(np.isfinite(self.weights[:20]), self.weights[:20], 0)
        size = np.abs(self.weights[states]).max(-1, keepdims=True, initial=np.abs(early[:3]).max())
        error = self.rounding(states) + size * (2e-6 if (early % 1).any() else 1e-12)
        return np.where(np.isfinite(error), error, 0.0)


class Update(NamedTuple):
    weights: Floats
    row: int
    epoch: int
    number: int
    is_extra: bool = False
    """Whether it comes after a cycle or a limit, past which the user's program may go on."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The user's run, and one set of options to judge it by."""

    run: UserRun
    problem: Problem
    limits: Limits
    progress: Progress = unwatched
    changes: dict[str, str] = field(default_factory=dict)
    """The options that were inferred."""

    @cached_property
    def start(self) -> Floats:
        return self.problem.units.floats(self.problem.units.start)

    @cached_property
    def first(self) -> int:
        """The index of their first state after the start."""
        return int(self.run.recorded or self.agrees(self.start, 0))

    @property
    def steps(self) -> int:
        return len(self.run.weights) - self.first

    def tolerance(self, states: int | slice) -> Floats:
        """A start that was read from a rounded line passes its error on to every state."""
        return self.run.tolerance(states) + (self.run.rounding(0) if "start" in self.changes else 0)

    def agrees(self, ours: Floats, state: int) -> bool:
        return bool((np.abs(ours - self.run.weights[state]) <= self.tolerance(state)).all())

    def replay(self, variant: Variant = RIGHT, shows: Shows = "updates") -> Iterator[Update]:
        """Every update, or only the last of each epoch, or only the last of all."""
        updates = self._right_updates() if variant is RIGHT else self._imitated_updates(variant)
        if shows == "updates":
            yield from updates
        elif shows == "epochs":
            yield from (deque(epoch, 1)[0] for _, epoch in groupby(updates, lambda u: u.epoch))
        else:  # A long run is followed to its end only under the given options.
            most = MOST_UPDATES_TO_INFER if self.changes or self.run.conversion else None
            most = most if variant is RIGHT else 300
            last = deque(islice(takewhile(lambda update: not update.is_extra, updates), most), 1)
            yield from (update for update in last if update.number != most)

    def _right_updates(self) -> Iterator[Update]:
        problem = self.problem
        trainer, wanted, stop = Trainer(problem, self.limits), 4, np.inf
        while True:
            chunk = trainer.advance(wanted)  # It makes no update while the loop is being compiled.
            stop = min(stop, chunk.stop.updates) if chunk.stop else stop
            weights = problem.units.floats(problem.replay(chunk.before, chunk.log)[1:])
            numbers = np.arange(chunk.first, chunk.updates) + 1
            facts = chunk.log.indices, chunk.log.visits // problem.rows, numbers, numbers > stop
            yield from map(Update, weights, *(each.tolist() for each in facts))
            if chunk.stop and (chunk.stop.final or chunk.updates >= self.limits.update_limit):
                return
            wanted = min(2 * wanted, 1 + 2**17 // len(chunk.weights))
            self.progress(0)

    def _imitated_updates(self, variant: Variant) -> Iterator[Update]:
        problem, program, rows = self.problem, Imitation(self.problem, variant), self.problem.rows
        skipped = None if variant.skips is None else variant.skips % rows
        w, carried, made = self.start, 0.0, 0
        most_epochs = self.limits.epoch_limit(problem.rule.order)
        for epoch in range(min(most_epochs, 1 + _MOST_IMITATED_VISITS // rows)):
            w = self.start if variant.resets else w
            carried, old_w, old_made = carried if variant.carries == "run" else 0.0, w, made
            order = problem.order.indices(np.arange(rows) + epoch * rows)
            for i in order[order != skipped].tolist():
                x = np.append(1.0, problem.dataset.features.row(i))
                score = variant.score(w, x) + carried
                carried = round(score, 10) if variant.carries else 0.0
                step = program.step(float(problem.dataset.labels[i]), score)
                if step and ((after := program.after(w, x, step)) != w).any():
                    w, made = after, made + 1
                    yield Update(w, i, epoch, made)
            # A program that stands still from epoch to epoch would never reach another line.
            if made == old_made or ((w == old_w).all() and made > 2 * len(self.run.weights) + rows):
                return


@dataclass(eq=False)
class Fit:
    """How far a trial explains the user's run."""

    trial: Trial
    shows: Shows
    used: int
    """How many of their states it explains."""
    before: Floats
    """The weights where the agreement ends."""
    matched: int = 0
    """How many updates that took."""
    variant: Variant = RIGHT
    any_order: bool = False
    rows: "array[int]" = field(default_factory=lambda: array("i"))
    """The row of each of their updates that it explains."""
    after: Floats | None = None
    """The weights that should come next, or None if the run is over."""
    row: int = -1
    """The row of that next update."""
    far_enough: bool = False
    """Whether it has reached a stop of the run, such as a cycle or a limit."""

    @property
    def complete(self) -> bool:
        return self.used == len(self.trial.run.weights)


def compare(trial: Trial, shows: Shows, variant: Variant = RIGHT) -> Fit:
    """Follow their states and a replay's together, until they differ or either ends."""
    fit = Fit(trial, shows, trial.first, trial.start, variant=variant)
    parts = (slice(at, at + 200) for at in range(trial.first, len(trial.run.weights), 200))
    states = (s for p in parts for s in zip(trial.run.weights[p], trial.tolerance(p), strict=True))
    state, unseen = next(states, None), 0
    previous = trial.run.weights[0] if fit.used else trial.start, trial.tolerance(0) * fit.used
    for update in trial.replay(variant, shows):
        if state and (np.abs(update.weights - state[0]) <= state[1]).all():
            fit.rows.append(update.row)
            fit.used, previous, state, unseen = fit.used + 1, state, next(states, None), 0
        else:
            # An update may be too small to show in their numbers, but a cycle of such never ends.
            is_small = (np.abs(update.weights - previous[0]) <= previous[1]).all()
            unseen += update.is_extra
            if not is_small or unseen > (100 if state else 0):
                fit.after, fit.row = update.weights, update.row
                fit.far_enough = fit.complete and update.is_extra
                return fit
        fit.before, fit.matched = update.weights, update.number
    fit.far_enough = fit.matched > 0 or shows != "final"
    return fit


def model_of(problem: Problem, weights: Floats) -> Linear | MulticlassLinear:
    """From finite weights, taken as the decimals that they stand for."""
    size = np.abs(weights).max()
    numbers = [Fraction(f"{w:.14g}" if abs(w) > 1e-14 * size else 0) for w in weights.tolist()]
    flat = Linear.of(numbers, problem.rule.criterion)
    return MulticlassLinear(flat, problem.units.vectors) if problem.dataset.is_multiclass else flat


def wrong_rows(problem: Problem, weights: Floats) -> list[int]:
    """The numbers of the rows that these weights misclassify."""
    dataset = problem.dataset
    if not np.isfinite(weights).all():
        return list(dataset.rows.tolist())
    wrong = model_of(problem, weights).scores(dataset.features).wrong(dataset.codes)
    return list(dataset.rows[wrong].tolist())
