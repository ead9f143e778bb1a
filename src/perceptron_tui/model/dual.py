"""The dual form: the score is b + Σ αⱼ·yⱼ·K(xⱼ, x)."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, slices
from perceptron_tui.model.base import (
    Classifier,
    Criterion,
    Judgement,
    Scores,
    Signs,
    rounding_bound,
    without_rounding,
)
from perceptron_tui.model.kernels import GramRows
from perceptron_tui.model.linear import Linear


@dataclass(frozen=True, eq=False)
class Dual(Classifier):
    alphas: Linear
    """The bias, then an α for each of the Gram matrix's rows."""
    labels: Labels
    gram: GramRows

    @property
    def criterion(self) -> Criterion:  # type: ignore[override]
        return self.alphas.criterion

    @cached_property
    def support(self) -> Ints:
        """The rows that have any α."""
        return np.flatnonzero(self.alphas.counts[1:])

    @cached_property
    def signed(self) -> Linear:
        """The bias, then α·y for each row of the support: a line over `similarities`."""
        counts, support = self.alphas.counts, self.support
        return replace(
            self.alphas, counts=np.append(counts[:1], counts[1:][support] * self.labels[support])
        )

    @cached_property
    def _basis(self) -> Features:
        return self.gram.features.take(self.support)

    def similarities(self, rows: Features) -> Features:
        """K between these rows and each row of the support."""
        kernel, count = self.gram.kernel, len(self.support)
        scale = kernel.scale(rows, self.gram.features)
        stored = kernel.values(rows, self._basis, scale) if count else np.empty((len(rows), 0))
        largest = np.full(count, kernel.largest(rows, self.gram.features))
        if scale is None:
            return Features(stored, ("",) * count, largest)
        return Features(stored / scale, ("",) * count, largest, stored, scale)

    def primal(self) -> Linear | None:
        """The same line as ordinary weights, if the kernel is linear."""
        if self.gram.kernel.name != "linear":
            return None
        signed, basis = self.signed, self._basis
        used, weights = basis.used_columns(), np.zeros(basis.count, object)
        rows, counts = basis.select(used).stored_rows(), signed.counts[1:]
        if basis.integers is not None and not (counts % 1).any():
            whole = np.vectorize(int, [object])
            counts, rows = whole(counts), whole(rows)
        weights[used] = counts @ rows
        unit = signed.weight_unit / basis.scale
        return replace(signed, counts=np.append(signed.counts[:1], weights), weight_unit=unit)

    def scores(self, features: Features) -> Scores:
        return _DualScores(self, features)

    def judge(self, dataset: Dataset, index: int) -> Judgement:
        row = self.similarities(dataset.features.take(np.array([index])))
        return self._of_two(dataset, index, self.signed.score(row, 0))


class _DualScores(Scores):
    def __init__(self, classifier: Dual, features: Features) -> None:
        self._classifier = classifier
        self._features = features
        self.criterion = classifier.criterion
        gram, floats = classifier.gram, classifier.signed.floats
        if features is gram.features:
            self.values = gram.mix(classifier.support, floats[1:]) / (gram.scale or 1)
        else:
            self.values = np.empty(len(features))
            for part in slices(len(features), len(floats), 1 << 19):
                self.values[part] = classifier.similarities(features.take(part)).times(floats[1:])
        self.values += floats[0]
        size = np.abs(floats[1:]).sum() * gram.kernel.largest(features, gram.features) + abs(
            floats[0]
        )
        self._error_bound = rounding_bound(len(floats), size)

    def sides(self, cut: Fraction) -> Signs:
        classifier, gaps = self._classifier, self.values - float(cut)
        sides = np.sign(gaps).astype(np.int8)
        if classifier.gram.scale is not None:  # Otherwise the run too goes by the floats.
            doubtful = np.flatnonzero(
                np.abs(gaps) <= self._error_bound + rounding_bound(1, abs(float(cut)))
            )
            for part in slices(len(doubtful), len(classifier.support), 1 << 19):
                rows = classifier.similarities(self._features.take(doubtful[part]))
                sides[doubtful[part]] = classifier.signed.scores(rows).sides(cut)
        return sides

    def tidy(self, indices: slice = slice(None)) -> Floats:
        values = self.values[indices]
        tidied = without_rounding(values, self._error_bound)
        # Far from every row, an RBF score is tiny but still decides the class.
        return (
            np.where(tidied == 0, values, tidied) if self._classifier.gram.kernel.gamma else tidied
        )
