"""Choosing the method that can decide these rows under this rule."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, IndexedNames, Ints
from perceptron_tui.diagnosis.descent import ScaledRows, descend, fits_sparse_rows
from perceptron_tui.diagnosis.duplicates import Identical, identical_rows
from perceptron_tui.diagnosis.many import ManyClasses
from perceptron_tui.diagnosis.scope import as_lines, curved_kernel
from perceptron_tui.diagnosis.separability import SAMPLE, Inequalities
from perceptron_tui.diagnosis.solver import (
    Clock,
    Undecided,
    can_write_out,
    is_large,
)
from perceptron_tui.diagnosis.suspects import find_suspects
from perceptron_tui.rules.options import Rule


def narrowed(dataset: Dataset) -> tuple[Dataset, Ints]:
    """Sparse rows without the columns that are always zero, and which columns are left."""
    features = dataset.features
    if not features.is_sparse:
        return dataset, np.arange(features.count)
    used = features.used_columns() if features.size else np.zeros(1, np.int64)
    whole = None if features.integers is None else features.integers[:, used]
    names, largest = IndexedNames(len(used)), features.largest[used]
    kept = Features(features.values[:, used], names, largest, whole, features.scale)
    return replace(dataset, columns=kept, features=kept), used


class Decider:
    """Rows are given by their indices."""

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self._dataset, self._rule = dataset, rule
        self._sampled = min(len(dataset), 2 * SAMPLE)

    @cached_property
    def identical(self) -> Identical:
        return identical_rows(self._dataset)

    @cached_property
    def two(self) -> Inequalities:
        self._check_room()
        return Inequalities(*as_lines(self._dataset, self._rule))

    @cached_property
    def many(self) -> ManyClasses:
        self._check_room()
        return ManyClasses(self._dataset, self._rule)

    def _check_room(self) -> None:
        if not can_write_out(self._dataset.features, self._sampled):
            raise Undecided("there are too many features in use for the solver")

    def conflict(self, clock: Clock) -> Ints | None:
        """None if the rows are separable, else a set of them that is not."""
        features, kernel = self._dataset.features, curved_kernel(self._rule)
        if kernel == "rbf":
            # The Gram matrix of distinct rows is invertible, so it can give them any scores.
            return self._contradiction()
        if not kernel and (is_large(features) or not can_write_out(features, self._sampled)):
            with suppress(Undecided):
                return self._conflict_without_solver(clock.half())
        return (self.many if self._dataset.many else self.two).decide(clock)

    def suspects(self, clock: Clock) -> Ints:
        if curved_kernel(self._rule) == "rbf":
            raise Undecided("only identical rows with different labels are in the way")
        return self.many.suspects(clock) if self._dataset.many else find_suspects(self.two, clock)

    def _conflict_without_solver(self, clock: Clock) -> Ints | None:
        data, rule = self._dataset, self._rule
        if not rule.has_bias:
            at_origin = np.flatnonzero(abs(data.features.values).sum(axis=1) == 0)
            if len(at_origin) and rule.threshold:
                raise Undecided("a fit knows nothing of the threshold")
            if len(at_origin):
                return at_origin[:1]
        if (conflict := self._contradiction()) is not None:
            return conflict
        if data.features.is_sparse:
            fits = fits_sparse_rows(data, rule.has_bias, clock)
        else:
            fits = bool(descend(ScaledRows(data, rule.has_bias), clock, patient=True).all())
        if not fits:
            raise Undecided("the fit left some rows wrong")
        return None

    def _contradiction(self) -> Ints | None:
        """Two identical rows of different classes."""
        if not self.identical.contradicting:
            return None
        indices = self._dataset.rows.searchsorted(self.identical.contradicting[0])
        codes = self._dataset.codes[indices]
        return indices[[0, int((codes != codes[0]).argmax())]]
