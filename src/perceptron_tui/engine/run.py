"""A whole run without a history: its updates in turn, and its result."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import EXACT_RANGE, Floats
from perceptron_tui.data.matching import NewRows
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.engine.keeping import keeper
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.engine.trainer import Trainer, UpdateChunk
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear


class Update(NamedTuple):
    """One change of the weights. Whole numbers are ints; others are the nearest float.

    With many classes, `bias` and `weights` have an entry for each. With a kernel, the weights are
    the α. An epoch's sum has no `row`.
    """

    number: int
    epoch: int
    row: int | None
    bias: Any
    weights: tuple[Any, ...]


@dataclass(frozen=True)
class Result:
    """The fields of `train --json`."""

    stop: str
    updates: int
    epochs: int
    bias: Any
    weights: tuple[Any, ...] | None
    wrong: int
    arithmetic: str
    classes: tuple[str, ...] = field(repr=False)
    alphas: tuple[float, ...] | None = field(repr=False)
    ending: Stop = field(repr=False)
    line: Any = field(repr=False, compare=False)
    """The classifier that is kept, with its exact numbers."""
    preprocessor: Preprocessor = field(repr=False, compare=False)
    class_values: tuple[Any, ...] = field(repr=False, compare=False)
    test_rows: int | None = field(default=None, repr=False)
    test_wrong: int | None = field(default=None, repr=False)
    test_error: float | None = field(default=None, repr=False)

    def tested_on(self, test: Dataset | None) -> "Result":
        if test is None:
            return self
        wrong = self.line.errors(test)
        return replace(self, test_rows=len(test), test_wrong=wrong, test_error=wrong / len(test))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class, as y gave it. X is encoded and scaled as the training rows were."""
        mixed = len(set(map(type, self.class_values))) > 1
        values = np.array(self.class_values, object if mixed else None)
        rows = NewRows.of_arrays(self.preprocessor, X)
        for notice in rows.notices:
            warnings.warn(notice, stacklevel=2)
        return np.asarray(values[self.line.scores(rows.features).predicted])

    def as_json(self) -> dict[str, Any]:
        names = ("stop", "updates", "epochs", "bias", "weights", "wrong", "arithmetic", "classes")
        fields = {name: getattr(self, name) for name in names}
        if self.alphas is not None:
            fields["alphas"] = self.alphas
        if self.stop == "cycle":
            fields["period_epochs"] = self.ending.period_epochs
            fields["period_updates"] = self.ending.period_updates
        return fields


class Run:
    """It keeps only what the result needs."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.problem, self.limits, self._kept = problem, limits, keeper(problem)
        self._trainer = Trainer(problem, limits)
        self.latest = self._trainer.latest

    def advance(self, updates: int) -> UpdateChunk:
        """Make up to so many updates."""
        chunk = self.latest = self._trainer.advance(min(updates, self._kept.most))
        self._kept.follow(chunk)
        self._kept.shift(chunk.log, 1, lambda: chunk.before)
        return chunk

    def __iter__(self) -> Iterator[UpdateChunk]:
        """Full speed, to the first stop."""
        while not self.latest.stop:
            yield self.advance(self.problem.chunk_size)

    def updates(self) -> Iterator[Update]:
        """Each in turn, to the first stop."""
        problem, dataset = self.problem, self.problem.dataset
        while not self.latest.stop:
            # Work ahead by as much as has been taken, so that a few updates stay cheap.
            chunk = self.advance(min(self.latest.updates + 1, 1024, 1 + 2**20 // problem.width))
            log = chunk.log
            trail = problem.units.floats(problem.replay(chunk.before, log)[1:])
            vectors = trail.reshape(log.size, problem.units.vectors, len(problem.units.inputs))
            biases, weights = _plain_numbers(vectors[..., 0]), _plain_numbers(vectors[..., 1:])
            yield from map(
                Update,
                range(chunk.first + 1, chunk.updates + 1),
                (log.visits // problem.rows + 1).tolist(),
                [None] * log.size
                if problem.update_rule.sums_an_epoch
                else dataset.rows[log.indices].tolist(),
                map(tuple, biases) if dataset.is_multiclass else (bias for (bias,) in biases),
                (
                    tuple(map(tuple, each)) if dataset.is_multiclass else tuple(each[0])
                    for each in weights
                ),
            )

    @property
    def share_done(self) -> float:
        """How near the run is to its limits. It may well converge sooner."""
        most = self.limits.epoch_limit(self.problem.rule.order)
        epochs = self.latest.visit / self.problem.rows / most
        return max(epochs, self.latest.updates / self.limits.update_limit)

    def finish(self, progress: Progress = unwatched) -> Result:
        for _ in self:
            if progress is not unwatched:
                progress(self.share_done)
        for share in self.counting_votes(self.problem.dataset):
            progress(share)
        return self.result()

    def counting_votes(self, dataset: Dataset) -> Iterator[float]:
        """The slow part of a vote's scores for these rows. It yields the share done."""
        if self.problem.rule.keep == "vote":
            yield from self._classifier().preparing(dataset.features)

    def _classifier(self) -> Classifier:
        return self._kept.classifier(self.latest.updates, self.latest.visit, self.latest.weights)

    def result(self) -> Result:
        latest, dataset = self.latest, self.problem.dataset
        epoch = self.problem.order.epoch_of(latest.visit)
        stop = latest.stop or Stop("interrupted", latest.updates, latest.visit, epoch)
        kept = self._classifier()
        if self.problem.rule.keep != "last":
            wrong = int(np.count_nonzero(kept.scores(dataset.features).wrong(dataset.codes)))
        else:
            wrong = 0 if stop.clean else int(self.problem.wrong_counts(latest.weights[None])[0])
        bias, weights, alphas = _parameters(kept)
        return Result(
            stop=stop.reason,
            updates=stop.updates,
            epochs=stop.epochs,
            bias=bias,
            weights=weights,
            wrong=wrong,
            arithmetic="exact" if latest.exact else "float64",
            classes=dataset.classes,
            alphas=alphas,
            ending=stop,
            line=kept,
            preprocessor=dataset.preprocessor,
            class_values=dataset.class_values or dataset.classes,
        )


def _parameters(kept: Classifier | None) -> tuple[Any, Any, Any]:
    """The bias, the weights and the α, each None if this kind of classifier has none."""
    match kept:
        case Linear():
            numbers = _plain_numbers(kept.floats)
            return numbers.pop(0), tuple(numbers), None
        case MulticlassLinear():
            biases, vectors, _ = zip(*map(_parameters, kept.vectors), strict=True)
            return biases, vectors, None
        case Dual():
            bias, alphas, _ = _parameters(kept.alphas)
            return bias, _parameters(kept.primal())[1], alphas
    return None, None, None


def _plain_numbers(floats: Floats) -> Any:
    """In lists, with whole numbers as ints."""
    whole = (floats == np.rint(floats)) & (np.abs(floats) <= EXACT_RANGE)
    if whole.all():
        return floats.astype(np.int64).tolist()
    numbers = floats.astype(object)
    numbers[whole] = floats[whole].astype(np.int64)
    return numbers.tolist()
