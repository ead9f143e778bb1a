"""Replaying a run, right or with a bug, and the one comparison of it with the user's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from perceptron_tui.check.bugs import Imitation, Variant
from perceptron_tui.check.user_run import UserRun
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.trainer import Trainer
from perceptron_tui.errors import Progress
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear

Shows = Literal["updates", "epochs", "final"]
_MOST_IMITATED_VISITS = 100_000


@dataclass(frozen=True, eq=False)
class Trial:
    """One reading of the user's numbers, and the options to judge it by."""

    run: UserRun
    problem: Problem
    changes: dict[str, str]
    """The options that were inferred."""
    negated: bool = False
    """Whether the user's bias is minus ours. `run` has our sign."""

    @cached_property
    def start(self) -> Floats:
        return self.problem.units.floats(self.problem.units.start)

    @cached_property
    def first(self) -> int:
        """The index of their first state after the start."""
        return int(self.run.recorded or self.agrees(self.start, 0))

    def tolerance(self, states: int | slice) -> Floats:
        """A start that was read from a rounded line passes its error on to every state."""
        inherited = self.run.rounding(0) if "start" in self.changes else 0
        return self.run.tolerance(states) + inherited

    def agrees(self, ours: Floats, states: int | slice) -> np.ndarray:
        return np.asarray(
            (np.abs(ours - self.run.weights[states]) <= self.tolerance(states)).all(axis=-1)
        )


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
    rows: list[Ints] = field(default_factory=list)
    """In pieces, the row of each of their updates that it explains."""
    after: Floats | None = None
    """The weights that should come next, or None if the run is over."""
    row: int = -1
    """The row of that next update."""
    far_enough: bool = False
    """Whether it has reached a stop of the run, such as a cycle or a limit."""
    any_order: bool = False
    variant: Variant | None = None

    @property
    def complete(self) -> bool:
        return self.used == len(self.trial.run.weights)


class Updates(NamedTuple):
    """Some updates of a replay, one after another."""

    weights: Floats
    rows: Ints
    epochs: Ints
    numbers: Ints
    stop: int | None = None
    """The number of updates at the run's first stop, once that is known."""


def right_updates(problem: Problem, limits: Limits, progress: Progress) -> Iterator[Updates]:
    """The engine's run. It goes on past a cycle or a limit, as the user's program may."""
    trainer, wanted, stop = Trainer(problem, limits), 4, None
    while True:
        chunk = trainer.advance(wanted)  # It makes no progress while the loop is being compiled.
        if chunk.stop and stop is None:
            stop = chunk.stop.updates
        log = chunk.log
        yield Updates(
            problem.units.floats(problem.replay(chunk.before, log)[1:]),
            log.indices.copy(),
            log.visits // problem.rows,
            np.arange(chunk.first, chunk.updates) + 1,
            stop,
        )
        if chunk.stop and (chunk.stop.final or chunk.updates >= limits.update_limit):
            return
        wanted = min(2 * wanted, 1 + 2**20 // len(chunk.weights))
        progress(0)


def imitated_updates(trial: Trial, limits: Limits, variant: Variant) -> Iterator[Updates]:
    """The run of a program that differs from the rule as the variant says."""
    problem, program = trial.problem, Imitation(trial.problem, variant)
    features, labels = problem.dataset.features, problem.dataset.labels
    skipped = None if variant.skips is None else variant.skips % problem.rows
    w, carried, made, visits = trial.start, 0.0, 0, 0
    for epoch in range(limits.epoch_limit(problem.rule.order)):
        w = trial.start if variant.resets else w
        carried, at_its_start = carried if variant.carries == "run" else 0.0, w
        changed = False
        for visit in range(epoch * problem.rows, (epoch + 1) * problem.rows):
            if (i := problem.order.index_at(visit)) == skipped:
                continue
            x = np.append(1.0, features.row(i))
            score = variant.score(w, x) + carried
            carried = round(score, 10) if variant.carries else 0.0
            if (step := program.step(float(labels[i]), score)) and (
                (after := program.after(w, x, step)) != w
            ).any():
                w, made, changed = after, made + 1, True
                yield Updates(w[None], np.array([i]), np.array([epoch]), np.array([made]))
        visits += problem.rows
        if not changed or visits > _MOST_IMITATED_VISITS:
            return
        # A program that stands still from epoch to epoch would never reach another line.
        if (w == at_its_start).all() and made > 2 * len(trial.run.weights) + problem.rows:
            return


def epoch_ends(replay: Iterator[Updates]) -> Iterator[Updates]:
    """Only the last update of each epoch."""
    held = None
    for part in replay:
        whole = part if held is None else _joined(held, part)
        yield _some(whole, np.flatnonzero(np.diff(whole.epochs)))
        held = _some(whole, slice(-1, None))
    if held is not None:
        yield held


def final_update(replay: Iterator[Updates], most: float) -> Iterator[Updates]:
    """Only the update at the first stop, if that comes within so many."""
    last = None
    for part in replay:
        if len(part.numbers):
            last = _some(part, slice(-1, None))
            if last.numbers[0] > most:
                return
        if part.stop is not None:
            break
    if last is not None:
        yield last._replace(stop=int(last.numbers[0]))


def _joined(first: Updates, second: Updates) -> Updates:
    weights = np.concatenate([first.weights, second.weights])
    rows, epochs, numbers = map(np.concatenate, zip(first[1:4], second[1:4], strict=True))
    return Updates(weights, rows, epochs, numbers, second.stop)


def _some(part: Updates, which: Ints | slice) -> Updates:
    weights, rows, epochs, numbers, stop = part
    return Updates(weights[which], rows[which], epochs[which], numbers[which], stop)


def compare(trial: Trial, replay: Iterator[Updates], shows: Shows) -> Fit:
    """Follow their states and the replay's together, until they differ or either ends."""
    fit, total = Fit(trial, shows, trial.first, trial.start), len(trial.run.weights)
    for part in replay:
        done, used_before = 0, fit.used
        while done < len(part.weights):
            ours = part.weights[done : done + min(total - fit.used, 4096)]
            agreed = trial.agrees(ours, slice(fit.used, fit.used + len(ours)))
            count = len(ours) if agreed.all() else int(agreed.argmin())
            if count:
                fit.rows.append(part.rows[done : done + count])
                fit.used += count
            elif fit.used and trial.agrees(part.weights[done], fit.used - 1) and not fit.far_enough:
                count = 1  # This update is too small to show in their numbers.
            elif not fit.used and (part.weights[done] == fit.before).all():
                count = 1
            else:
                fit.after, fit.row = part.weights[done], int(part.rows[done])
                return fit
            done += count
            fit.before, fit.matched = part.weights[done - 1], int(part.numbers[done - 1])
            fit.far_enough = fit.complete and part.stop is not None and fit.matched >= part.stop
        if fit.complete and part.stop is not None and fit.matched >= part.stop:
            fit.far_enough = True
        elif part.stop is not None and fit.used == used_before and fit.matched > part.stop + 100:
            return fit  # The replay cycles on one of their states, and will never reach the next.
    fit.far_enough = fit.matched > 0 or shows != "final"
    return fit


def model_of(problem: Problem, weights: Floats) -> Linear | MulticlassLinear:
    """From finite weights, taken as the decimals that they stand for."""
    size = np.abs(weights).max()
    numbers = [Fraction(f"{w:.14g}" if abs(w) > 1e-14 * size else 0) for w in weights.tolist()]
    line = Linear.of(numbers, problem.rule.criterion)
    return MulticlassLinear(line, problem.units.vectors) if problem.dataset.is_multiclass else line


def wrong_rows(problem: Problem, weights: Floats) -> list[int]:
    """The numbers of the rows that these weights get wrong."""
    dataset = problem.dataset
    if not np.isfinite(weights).all():
        return list(dataset.rows.tolist())
    wrong = model_of(problem, weights).scores(dataset.features).wrong(dataset.codes)
    return list(dataset.rows[wrong].tolist())
