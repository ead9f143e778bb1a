"""Draining the generator: a whole run, its result, and the Python functions `train` and `fit`."""

import warnings
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.text import plain_number
from perceptron_tui.engine.classifier import Line, Scores
from perceptron_tui.engine.generator import Stretch, stretches
from perceptron_tui.engine.kept import Average, Pocket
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
    _line: Callable[[], Line] = field(repr=False, compare=False)

    @property
    def line(self) -> Line:
        """The reported weights as fractions."""
        return self._line()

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
        self.problem, self._limits = problem, limits
        self._stretches = stretches(problem, limits)
        self.latest = next(self._stretches)
        keep = problem.rule.keep
        self.pocket = Pocket(problem) if keep == "best" else None
        self._average = Average(problem) if keep == "average" else None

    def advance(self, updates: int) -> Stretch:
        """Make up to so many updates."""
        # Eight updates that share a pass over large data cost as much as three that do not.
        most = 8 * self.problem.pass_batch if self.pocket else updates
        stretch = self.latest = self._stretches.send(min(updates, most))
        if self.pocket and len(stretch.indices):
            self.pocket.add(stretch)
        if self._average:
            self._average.add(stretch.visits, stretch.indices)
        return stretch

    def __iter__(self) -> Iterator[Stretch]:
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
        problem, latest = self.problem, self.latest
        epoch = problem.epoch_of(latest.visit)
        stop = latest.stop or Stop("interrupted", latest.updates, latest.visit, epoch)
        weights = self.pocket.best(latest.updates).weights if self.pocket else latest.weights
        mean = self._average.line(weights, latest.visit) if self._average else None
        if mean:
            bias, *rest = map(plain_number, (mean.bias, *mean.weights))
            scores = Scores(mean, problem.dataset.features)
            wrong = int(scores.wrong(problem.dataset.labels, problem.rule).sum())
        else:
            bias, *rest = problem.plain_numbers(weights[None])[0]
            wrong = 0 if stop.clean else problem.wrong_counts(weights[None])[0]
        return Result(
            stop=stop.reason,
            updates=stop.updates,
            epochs=stop.epochs,
            bias=bias,
            weights=tuple(rest),
            wrong=int(wrong),
            arithmetic="exact" if latest.exact else "float64",
            ending=stop,
            _line=lambda: mean or problem.line(weights),
        )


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
        stretch = run.advance(min(run.latest.updates + 1, 1024))
        trail = problem.plain_numbers(problem.replay(stretch.before, stretch.indices)[1:])
        yield from map(
            Update,
            range(stretch.first + 1, stretch.updates + 1),
            (stretch.visits // problem.rows + 1).tolist(),
            dataset.rows[stretch.indices].tolist(),
            [weights.pop(0) for weights in trail],
            map(tuple, trail),
        )
    return run.result()
