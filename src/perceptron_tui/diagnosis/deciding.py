"""Whether the rows are separable under a rule, for any kernel and any number of classes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, Mask, largest_by_column, slices
from perceptron_tui.data.polynomial import expand
from perceptron_tui.diagnosis.descent import fit_classes
from perceptron_tui.diagnosis.separability import Inequalities
from perceptron_tui.diagnosis.solvers import MOST_SOLVER_CELLS, Clock, Undecided, is_large
from perceptron_tui.diagnosis.suspects import rows_to_remove
from perceptron_tui.errors import PerceptronError
from perceptron_tui.rules.options import Rule

Pair = tuple[int, int]

# From this many features, a fit is much quicker than a linear program.
_WIDE = 100


def curved_kernel(rule: Rule) -> str | None:
    """Return the kernel's name, or None if the boundary is a line."""
    return None if rule.kernel == "linear" else rule.kernel


def part_of(data: Dataset, chosen: Mask) -> Dataset:
    """Return the chosen rows, with the features that are trained on."""
    features = data.features.take(np.flatnonzero(chosen))
    return Dataset.of_features(data.name, features, data.codes[chosen], data.classes)


class Decider:
    """Chooses the method that can decide these rows under this rule. It names rows by index.

    A conflict is a set of rows that cannot all be right.
    """

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self._dataset, self._rule = dataset, rule
        self._beats: Mask | None = None
        self._conflicts: dict[Pair, Ints | None] = {}

    def conflict(self, clock: Clock) -> Ints | None:
        """Return None if the rows are separable, or else a conflict."""
        if curved_kernel(self._rule) == "rbf":
            # The Gram matrix of distinct rows is invertible, so it can give them any scores.
            return self._contradiction()
        data, rule = self._linear
        if is_large(data.features):  # The solver would take long to find these simple conflicts.
            if not (rule.has_bias or rule.threshold):
                at_origin = np.flatnonzero(abs(data.features.values).sum(axis=1) == 0)
                if len(at_origin):
                    return at_origin[:1]
            if (conflict := self._contradiction()) is not None:
                return conflict
        if (data.is_multiclass or data.features.count >= _WIDE) and self._fit(clock).all():
            return None
        if not data.is_multiclass:
            return self.inequalities.decide(clock)
        # Where two classes have no line between them, no vectors can do; the converse is false.
        with suppress(Undecided):
            for _, conflict in self.overlaps(clock):
                return conflict
        others = len(data.classes) - 1
        if len(data) * others**2 * (data.features.count + 1) <= MOST_SOLVER_CELLS:
            conflict = Inequalities(_kesler(data, rule.has_bias), Rule(bias="none")).decide(clock)
            return None if conflict is None else np.unique(conflict // others)
        if not fit_classes(data, rule.has_bias, clock, patient=True).all():
            raise Undecided("there are too many rows and classes to solve for all vectors at once")
        return None

    def overlaps(self, clock: Clock) -> Iterator[tuple[Pair, Ints]]:
        """Yield each pair of classes that no line separates, with a minimal conflict.

        If any pair could not be decided, this raises Undecided after the others.
        """
        beats, failure = self._fit(clock), None
        for pair in combinations(np.unique(self._dataset.codes).tolist(), 2):
            if pair not in self._conflicts and not (beats[pair] and beats[pair[::-1]]):
                clock.left()
                try:
                    indices, system = self._pair(pair, np.isin(self._dataset.codes, pair))
                    conflict = system.decide(clock)
                    self._conflicts[pair] = None if conflict is None else indices[conflict]
                except Undecided as error:
                    failure = error
            if (conflict := self._conflicts.get(pair)) is not None:
                yield pair, conflict
        if failure:
            raise failure

    def rows_to_remove(self, clock: Clock) -> Ints:
        """Return a few rows without which the rest are separable."""
        data = self._dataset
        if curved_kernel(self._rule) == "rbf":
            raise Undecided("only identical rows with different labels are in the way")
        if not data.is_multiclass:
            return rows_to_remove(self.inequalities, clock)
        kept = np.ones(len(data), bool)
        for pair, _ in self.overlaps(clock):
            if np.isin(pair, data.codes[kept]).all():
                indices, system = self._pair(pair, kept & np.isin(data.codes, pair))
                kept[indices[rows_to_remove(system, clock)]] = False
        rest = Decider(part_of(data, kept), self._rule)
        if kept.all() or not kept.any() or rest.conflict(clock) is not None:
            raise Undecided("it is not enough to separate the classes two at a time")
        return np.flatnonzero(~kept)

    @cached_property
    def inequalities(self) -> Inequalities:
        return Inequalities(*self._linear)

    @cached_property
    def identical(self) -> dict[bool, list[list[int]]]:
        """Groups of rows with the same features, by whether they also have the same class."""
        columns = self._dataset.columns
        # Sorting a hash puts equal rows side by side, and finds the few worth comparing in full.
        hashes = columns.row_hashes()
        order = np.argsort(hashes, kind="stable")
        alike, same_as_next = np.flatnonzero(np.diff(hashes[order]) == 0), np.zeros(len(order))
        for part in slices(len(alike), columns.terms):
            differing = columns.values[order[alike[part]]] != columns.values[order[alike[part] + 1]]
            same_as_next[alike[part]] = differing.sum(axis=1) == 0
        spans = np.flatnonzero(np.diff(same_as_next, prepend=0)).reshape(-1, 2)
        rows, codes = self._dataset.rows[order].tolist(), self._dataset.codes[order].tolist()
        groups: dict[bool, list[list[int]]] = {True: [], False: []}
        for first, last in spans[np.argsort(order[spans[:, 0]])].tolist():
            groups[len(set(codes[first : last + 1])) == 1].append(rows[first : last + 1])
        return groups

    @cached_property
    def _linear(self) -> tuple[Dataset, Rule]:
        """Features and a plain rule whose lines are the boundaries that the given rule can draw."""
        data, rule = self._dataset, self._rule
        if curved_kernel(rule) != "poly":
            return data, rule
        # With an offset above 0 the kernel holds every product of up to N features, and a constant.
        if rule.degree is None or rule.offset is None or rule.offset <= 0:
            raise Undecided("the poly kernel is diagnosed only with an offset above 0")
        if len(data) * comb(data.features.count + rule.degree, rule.degree) <= MOST_SOLVER_CELLS:
            with suppress(PerceptronError):
                return replace(data, features=expand(data.features, rule.degree)), Rule()
        raise Undecided("the poly kernel's features are too many or too large to write out")

    def _fit(self, clock: Clock) -> Mask:
        """Whether each class beats each other. This saves a linear program for most pairs."""
        if self._beats is None:
            data, rule = self._linear
            self._beats = np.eye(len(data.classes), dtype=bool)
            with suppress(Undecided):
                self._beats = fit_classes(
                    data, rule.has_bias, clock.half(), is_large(data.features)
                )
        return self._beats

    def _pair(self, pair: Pair, chosen: Mask) -> tuple[Ints, Inequalities]:
        """Return the indices and the inequalities of some rows of two classes."""
        (data, rule), indices = self._linear, np.flatnonzero(chosen)
        codes = data.codes[indices] == pair[1]
        two = Dataset.of_features(data.name, data.features.take(indices), codes.astype(int))
        return indices, Inequalities(two, Rule(bias=rule.bias))

    def _contradiction(self) -> Ints | None:
        """Return two identical rows of different classes, if there are any."""
        if not self.identical[False]:
            return None
        indices = self._dataset.rows.searchsorted(self.identical[False][0])
        codes = self._dataset.codes[indices]
        return indices[[0, int((codes != codes[0]).argmax())]]


def _kesler(data: Dataset, has_bias: bool) -> Dataset:
    """Kesler's construction: a positive row for each row and each class that it must beat.

    It holds the row in its own class's block and minus the row in the other's, so one long
    vector gets them all right exactly when its parts, as a vector for each class, do.
    """
    features, others = data.features, len(data.classes) - 1
    own = np.repeat(data.codes, others)
    beaten = np.tile(np.arange(others), len(data))
    beaten += beaten >= own
    # Only differences count, so the last class's vector can be zero, and is left out.
    blocks = np.eye(others + 1, others)
    signs = blocks[own] - blocks[beaten]

    def lengthened(rows: Floats, one: int) -> Floats:
        rows = np.repeat(np.insert(rows, 0, one * has_bias, axis=1), others, axis=0)
        return (signs[:, :, None] * rows[:, None, :]).reshape(len(own), -1)

    values = lengthened(features.rows(), 1)
    exact = (
        None if features.integers is None else lengthened(features.stored_rows(), features.scale)
    )
    long = Features(
        values, ("",) * values.shape[1], largest_by_column(values), exact, features.scale
    )
    return Dataset.of_features(data.name, long, np.ones(len(own), np.int16))
