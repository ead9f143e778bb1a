"""Whether one weight vector for each class can get every row right, and which pairs overlap."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, Ints, Mask, largest_by_column
from perceptron_tui.diagnosis.descent import ScaledRows, descend
from perceptron_tui.diagnosis.separability import Inequalities
from perceptron_tui.diagnosis.solver import MOST_CELLS, Clock, Undecided
from perceptron_tui.diagnosis.suspects import find_suspects
from perceptron_tui.rules.options import Rule

Pair = tuple[int, int]


def part_of(data: Dataset, chosen: Mask) -> Dataset:
    """The chosen rows, with the features that are trained on."""
    features = data.features.take(np.flatnonzero(chosen))
    part = Dataset.of_features(data.name, features, data.codes[chosen], data.classes)
    return replace(part, rows=data.rows[chosen])


class ManyClasses:
    """Each row needs its own class to score above every other."""

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self._dataset, self._rule = dataset, Rule(bias=rule.bias)
        self._beats: Mask | None = None
        self._conflicts: dict[Pair, Ints | None] = {}
        self.doubt: str | None = None
        """Why some pair is neither known to overlap nor known not to."""

    def decide(self, clock: Clock) -> Ints | None:
        """None if the rows are separable, else a set of them that is not."""
        if self._settled(clock).all():
            return None
        # Where two classes have no line between them, no vectors can do; the converse is false.
        for _, of_a_pair in self.overlaps(clock):
            return of_a_pair
        data = self._dataset
        if len(data) * (len(data.classes) - 1) ** 2 * (data.features.count + 1) > MOST_CELLS:
            if descend(ScaledRows(data, self._rule.has_bias), clock, patient=True).all():
                return None
            raise Undecided("there are too many rows and classes to solve for all vectors at once")
        conflict = Inequalities(self._kesler(), Rule(bias="none")).decide(clock)
        return None if conflict is None else np.unique(conflict // (len(data.classes) - 1))

    def overlaps(self, clock: Clock) -> Iterator[tuple[Pair, Ints]]:
        """Each pair of classes that no line separates, with a minimal conflict among its rows."""
        beats = self._settled(clock)
        self.doubt = None  # Every pair that was left in doubt is tried again.
        for pair in combinations(np.unique(self._dataset.codes).tolist(), 2):
            if beats[pair] and beats[pair[::-1]]:
                continue
            if pair not in self._conflicts:
                try:
                    self._conflicts[pair] = self._conflict(pair, clock)
                except Undecided as error:
                    self.doubt = str(error)
                    clock.left()
            if (conflict := self._conflicts.get(pair)) is not None:
                yield pair, conflict

    def _settled(self, clock: Clock) -> Mask:
        """A quick fit spares most pairs their programme, and often the whole."""
        if self._beats is None:
            self._beats = descend(ScaledRows(self._dataset, self._rule.has_bias), clock)
        return self._beats

    def suspects(self, clock: Clock) -> Ints:
        """Each overlapping pair's suspects in turn, if the rest are then separable."""
        kept = np.ones(len(self._dataset), bool)
        for pair, _ in self.overlaps(clock):
            if np.isin(pair, self._dataset.codes[kept]).all():
                indices, system = self._pair(pair, kept)
                kept[indices[find_suspects(system, clock)]] = False
        rest = part_of(self._dataset, kept)
        if kept.all() or not kept.any() or ManyClasses(rest, self._rule).decide(clock) is not None:
            raise Undecided("it is not enough to part the classes two at a time")
        return np.flatnonzero(~kept)

    def _conflict(self, pair: Pair, clock: Clock) -> Ints | None:
        indices, system = self._pair(pair, np.ones(len(self._dataset), bool))
        conflict = system.decide(clock)
        return None if conflict is None else indices[conflict]

    def _pair(self, pair: Pair, kept: Mask) -> tuple[Ints, Inequalities]:
        """The kept rows of two classes: their indices, and what a line between them needs."""
        chosen = kept & np.isin(self._dataset.codes, pair)
        data, indices = self._dataset, np.flatnonzero(chosen)
        codes = (data.codes[indices] == pair[1]).astype(np.int16)
        two = Dataset.of_features(data.name, data.features.take(indices), codes)
        return indices, Inequalities(two, self._rule)

    def _kesler(self) -> Dataset:
        """Kesler's construction: a positive row for each row and each class that it must beat.

        It holds the row in its own class's place and minus the row in the other's, so one long
        vector gets them all right just if its parts, as a vector for each class, do.
        """
        data, features = self._dataset, self._dataset.features
        others = len(data.classes) - 1
        own = np.repeat(data.codes, others)
        rivals = np.tile(np.arange(others), len(data))
        rivals += rivals >= own
        # Only differences count, so the last class's vector can be zero, and is left out.
        places = np.eye(others + 1, others)
        signs = places[own] - places[rivals]

        def lengthened(rows: Floats, one: int) -> Floats:
            first = np.full(len(rows), float(one if self._rule.has_bias else 0))
            rows = np.column_stack([first, rows])
            blocks = signs[:, :, None] * np.repeat(rows, others, axis=0)[:, None, :]
            return blocks.reshape(len(own), -1)

        values = lengthened(features.rows(), 1)
        long = Features(values, ("",) * values.shape[1], largest_by_column(values))
        if features.integers is not None:
            integers = lengthened(features.stored_rows(), features.scale)
            long = replace(long, integers=integers, scale=features.scale)
        return Dataset.of_features(data.name, long, np.ones(len(own), np.int16))
