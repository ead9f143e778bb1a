"""Draining the generator: a whole run, its result, and the Python functions `train` and `fit`."""

import warnings
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.features import EXACT_RANGE, Floats
from perceptron_tui.engine.classifier import Linear, Scores
from perceptron_tui.engine.generator import Batch, batches
from perceptron_tui.engine.kept import keeper
from perceptron_tui.engine.options import Limits, Rule, idle_options
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop


class Update(NamedTuple):
    """One change of the weights. Whole numbers are ints; others are the nearest float."""

    number: int
    epoch: int
    row: int
    bias: float
    weights: tuple[float, ...]


@dataclass(frozen=True)
class Result:
    """The fields of `train --json`."""

    stop: str
    updates: int
    epochs: int
    bias: float
    weights: tuple[float, ...]
    wrong: int
    arithmetic: str
    ending: Stop = field(repr=False)
    line: Linear = field(repr=False, compare=False)
    """The reported weights, exactly."""

    def as_json(self) -> dict[str, Any]:
        names = ("stop", "updates", "epochs", "bias", "weights", "wrong", "arithmetic")
        fields = {name: getattr(self, name) for name in names}
        if self.stop == "cycle":
            fields["period_epochs"] = self.ending.period_epochs
            fields["period_updates"] = self.ending.period_updates
        return fields


class Run:
    """One pass through the generator. It keeps no history, only what the result needs."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.problem, self._limits, self._kept = problem, limits, keeper(problem)
        self._batches = batches(problem, limits)
        self.latest = next(self._batches)

    def advance(self, updates: int) -> Batch:
        """Make up to so many updates."""
        batch = self.latest = self._batches.send(min(updates, self._kept.most))
        self._kept.follow(batch)
        self._kept.shift(batch.log, 1)
        return batch

    def __iter__(self) -> Iterator[Batch]:
        """Full speed, to the first stop."""
        while not self.latest.stop:
            yield self.advance(self.problem.batch)

    @property
    def share_done(self) -> float:
        """How near the run is to its limits. It may well converge sooner."""
        epochs = self.latest.visit / self.problem.rows / self._limits.epoch_limit
        return max(epochs, self.latest.updates / self._limits.update_limit)

    def finish(self, progress: Progress = unwatched) -> Result:
        for _ in self:
            if progress is not unwatched:
                progress(self.share_done)
        return self.result()

    def result(self) -> Result:
        latest, dataset = self.latest, self.problem.dataset
        epoch = self.problem.order.epoch_of(latest.visit)
        stop = latest.stop or Stop("interrupted", latest.updates, latest.visit, epoch)
        kept = self._kept.classifier(latest.updates, latest.visit, latest.weights)
        bias, *weights = _plain_numbers(kept.floats)
        if kept.counts is not latest.weights:
            wrong = int(np.count_nonzero(Scores(kept, dataset.features).wrong(dataset.labels)))
        else:
            wrong = 0 if stop.clean else self.problem.wrong_counts(latest.weights[None])[0]
        return Result(
            stop=stop.reason,
            updates=stop.updates,
            epochs=stop.epochs,
            bias=bias,
            weights=tuple(weights),
            wrong=int(wrong),
            arithmetic="exact" if latest.exact else "float64",
            ending=stop,
            line=kept,
        )


def _plain_numbers(floats: Floats) -> Any:
    """In lists, with whole numbers as ints."""
    whole = (floats == np.rint(floats)) & (np.abs(floats) <= EXACT_RANGE)
    numbers = floats.astype(object)
    numbers[whole] = floats[whole].astype(np.int64)
    return numbers.tolist()


def _start(dataset: Dataset, rule: Rule | None, limits: Limits) -> Run:
    problem = Problem(dataset, rule or Rule())
    for notice in idle_options(problem.rule, limits):
        warnings.warn(notice, stacklevel=3)
    return Run(problem, limits)


def fit(
    dataset: Dataset,
    rule: Rule | None = None,
    *,
    epochs: int | None = None,
    max_epochs: int | None = None,
    max_updates: int | None = None,
) -> Result:
    """Train at full speed.

    >>> gate = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1])
    >>> result = fit(gate, Rule(rate=0.1))
    >>> result.stop, result.updates, result.bias, result.weights
    ('converged', 18, -0.4, (0.2, 0.3))
    """
    return _start(dataset, rule, Limits(max_epochs, max_updates, epochs)).finish()


def train(
    dataset: Dataset,
    rule: Rule | None = None,
    *,
    epochs: int | None = None,
    max_epochs: int | None = None,
    max_updates: int | None = None,
) -> Generator[Update, None, Result]:
    """Yield each update in turn. The generator's return value is what `fit` would give.

    >>> next(train(Dataset.from_arrays([[3, 3], [1, 1]], [1, -1])))
    Update(number=1, epoch=1, row=1, bias=1, weights=(3, 3))
    """
    run = _start(dataset, rule, Limits(max_epochs, max_updates, epochs))
    problem = run.problem
    while not run.latest.stop:
        # Work ahead by as much as has been taken, so that a few updates stay cheap.
        batch = run.advance(min(run.latest.updates + 1, 1024))
        trail = _plain_numbers(problem.units.floats(problem.replay(batch.before, batch.log)[1:]))
        yield from map(
            Update,
            range(batch.first + 1, batch.updates + 1),
            (batch.log.visits // problem.rows + 1).tolist(),
            dataset.rows[batch.log.indices].tolist(),
            [weights.pop(0) for weights in trail],
            map(tuple, trail),
        )
    return run.result()
