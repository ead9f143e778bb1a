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
    """The final, pocket, averaged or voted model, with its exact numbers."""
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


class Run(Trainer):
    """It keeps only what the result needs."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        super().__init__(problem, limits)
        self._kept = keeper(problem)
        if limits.epochs:  # Many more may be asked for than a run takes to converge.
            self._loop.expect(min(limits.epochs, 10))

    def advance(self, wanted: int = 1) -> UpdateChunk:
        chunk = super().advance(min(wanted, self._kept.most))
        self._kept.follow(chunk)
        self._kept.shift(chunk.log, 1, lambda: chunk.before)
        return chunk

    def __iter__(self) -> Iterator[UpdateChunk]:
        """Train at full speed, up to the first stop."""
        while not self.latest.stop:
            yield self.advance(self.problem.chunk_size)

    def updates(self) -> Iterator[Update]:
        """Yield each update in turn, up to the first stop."""
        problem, units = self.problem, self.problem.units
        while not self.latest.stop:
            # Work ahead by as much as has been taken, so that a few updates stay cheap.
            chunk = self.advance(min(self.latest.updates + 1, 1024, 1 + 2**20 // problem.width))
            log, numbers = chunk.log, range(chunk.first + 1, chunk.updates + 1)
            epochs = (log.visits // problem.rows + 1).tolist()
            rows = np.where(log.indices < 0, np.array(None), problem.dataset.rows[log.indices])
            trail = units.floats(problem.replay(chunk.before, log)[1:])
            vectors = trail.reshape(log.size, units.vectors, len(units.inputs))
            yield from map(Update, numbers, epochs, rows.tolist(), *_biases_and_weights(vectors))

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
        """Do the slow part of scoring these rows by a vote. It yields the share done."""
        if self.problem.rule.keep == "vote":
            yield from self._classifier().preparing(dataset.features)

    def _classifier(self) -> Classifier:
        return self._kept.classifier(self.latest.updates, self.latest.visit, self.latest.weights)

    def result(self) -> Result:
        latest, dataset = self.latest, self.problem.dataset
        epoch = self.problem.order.epoch_of(latest.visit)
        stop = latest.stop or Stop("interrupted", latest.updates, latest.visit, epoch)
        kept = self._classifier()
        if self.problem.rule.keep == "last":
            wrong = 0 if stop.clean else int(self.problem.wrong_counts(latest.weights[None])[0])
        else:
            wrong = int(np.count_nonzero(kept.scores(dataset.features).wrong(dataset.codes)))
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


def _parameters(model: Classifier | None) -> tuple[Any, Any, Any]:
    """The bias, the weights and the α. Each is None if this kind of model has none."""
    if isinstance(model, Dual):
        bias, alphas, _ = _parameters(model.alphas)
        return bias, _parameters(model.primal())[1], alphas
    if not isinstance(model, Linear | MulticlassLinear):
        return None, None, None
    vectors = [model] if isinstance(model, Linear) else model.vectors
    (bias,), (weights,) = _biases_and_weights(np.array([[each.floats for each in vectors]]))
    return bias, weights, None


def _biases_and_weights(models: Floats) -> tuple[Any, Any]:
    """Each model's bias and each model's weights, from an array of one vector or many for each."""
    biases, weights = _plain_numbers(models[..., 0]), _plain_numbers(models[..., 1:])
    if models.shape[1] == 1:
        return (bias for (bias,) in biases), (tuple(vector) for (vector,) in weights)
    return map(tuple, biases), (tuple(map(tuple, vectors)) for vectors in weights)


def _plain_numbers(floats: Floats) -> Any:
    """The numbers in lists, with whole numbers as ints."""
    whole = (floats == np.rint(floats)) & (np.abs(floats) <= EXACT_RANGE)
    if whole.all():
        return floats.astype(np.int64).tolist()
    numbers = floats.astype(object)
    numbers[whole] = floats[whole].astype(np.int64)
    return numbers.tolist()
