"""The dual form: the score is b + Σ αⱼ·yⱼ·K(xⱼ, x)."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_tui.data.classes import Labels
from perceptron_tui.data.features import Features, Floats, Ints, slices
from perceptron_tui.model.base import Classifier, Criterion, Scores, rounding_bound
from perceptron_tui.model.kernels import BLOCK_CELLS, GramRows
from perceptron_tui.model.linear import Linear, as_integers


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
        """The bias, then α·y for each row of the support. It is a model over `similarities`."""
        return self.signed_at(self.support)

    def signed_at(self, indices: Ints) -> Linear:
        counts = self.alphas.counts
        signed = np.append(counts[:1], counts[1:][indices] * self.labels[indices])
        return replace(self.alphas, counts=signed)

    @cached_property
    def _basis(self) -> Features:
        return self.gram.features.take(self.support)

    def similarities(self, rows: Features) -> Features:
        """The kernel's value between each of these rows and each row of the support."""
        kernel, count = self.gram.kernel, len(self.support)
        scale = kernel.scale(rows, self.gram.features)
        stored = kernel.values(rows, self._basis, scale) if count else np.empty((len(rows), 0))
        largest = np.full(count, kernel.largest(rows, self.gram.features))
        if scale is None:
            return Features(stored, ("",) * count, largest)
        return Features(stored / scale, ("",) * count, largest, stored, scale)

    def primal(self) -> Linear | None:
        """The same model as ordinary weights, if the kernel is linear."""
        if self.gram.kernel.name != "linear":
            return None
        signed, basis = self.signed, self._basis
        used, weights = basis.used_columns(), np.zeros(basis.count, object)
        rows, counts = basis.select(used).stored_rows(), signed.counts[1:]
        if basis.integers is not None and not (counts % 1).any():
            counts, rows = as_integers(counts), as_integers(rows)
        weights[used] = counts @ rows
        unit = signed.weight_unit / basis.scale
        return replace(signed, counts=np.append(signed.counts[:1], weights), weight_unit=unit)

    def scores(self, features: Features) -> Scores:
        return _DualScores(self, features)

    def exact_scores(self, features: Features, index: int) -> list[Fraction]:
        return self.signed.exact_scores(self.similarities(features.take(np.array([index]))), 0)


class _DualScores(Scores):
    def __init__(self, model: Dual, features: Features) -> None:
        self._model, self._features = model, features
        gram, bias, weights = model.gram, model.signed.floats[0], model.signed.floats[1:]
        if features is gram.features:
            values = gram.weighted_sum(model.support, weights) / (gram.scale or 1)
        else:
            values = np.empty(len(features))
            for part in slices(len(features), len(weights), BLOCK_CELLS):
                values[part] = model.similarities(features.take(part)).times(weights)
        size = np.abs(weights).sum() * gram.kernel.largest(features, gram.features) + abs(bias)
        super().__init__(values + bias, model.criterion, rounding_bound(len(weights) + 1, size))

    def _settle(self, indices: Ints, cut: Fraction) -> Any:
        model, sides = self._model, super()._settle(indices, cut)
        if model.gram.scale is not None:  # Otherwise training too goes by the floats.
            for part in slices(len(indices), len(model.support), BLOCK_CELLS):
                rows = model.similarities(self._features.take(indices[part]))
                sides[part] = model.signed.scores(rows).sides(cut)
        return sides

    def tidy(self, indices: slice = slice(None)) -> Floats:
        tidied = super().tidy(indices)
        if self._model.gram.kernel.gamma:  # A tiny RBF score still decides the class.
            return np.where(tidied == 0, self.values[indices], tidied)
        return tidied
