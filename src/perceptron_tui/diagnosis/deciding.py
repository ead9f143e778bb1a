"""Whether the rows are separable under a rule: the choice of method, and many classes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations, count
from math import comb
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import (
    Features,
    Floats,
    IndexedNames,
    Ints,
    Mask,
    largest_by_column,
    slices,
)
from perceptron_tui.data.polynomial import expand
from perceptron_tui.diagnosis.separability import SAMPLE, Inequalities
from perceptron_tui.diagnosis.solvers import (
    MOST_SOLVER_CELLS,
    NARROW,
    Clock,
    Undecided,
    can_be_dense,
    evenly_spaced,
    is_large,
)
from perceptron_tui.diagnosis.suspects import find_suspects
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import rounding_bound
from perceptron_tui.rules.options import Rule

Pair = tuple[int, int]

_FIT_ROWS = 2000
_ROUNDS = 8
_STEPS, _PATIENT_STEPS = 300, 1000
# In multiplications. A quick fit is only a short cut, so it must leave time for the programs.
_MOST_WORK = 4_000_000_000
# L-BFGS keeps about twenty copies of the weights.
_MOST_WEIGHTS = 5_000_000


def curved_kernel(rule: Rule) -> str | None:
    """Return the kernel's name, or None if the boundary is a line."""
    return None if rule.kernel == "linear" else rule.kernel


def _as_lines(dataset: Dataset, rule: Rule) -> tuple[Dataset, Rule]:
    """Return features and a plain rule whose lines are the boundaries that this rule can draw."""
    if curved_kernel(rule) != "poly":
        return dataset, rule
    degree, offset = rule.degree, rule.offset
    # With an offset above 0 the kernel holds every product of up to N features, and a constant.
    if degree is None or offset is None or offset <= 0:
        raise Undecided("the poly kernel is diagnosed only with an offset above 0")
    if len(dataset) * comb(dataset.features.count + degree, degree) > MOST_SOLVER_CELLS:
        raise Undecided("the poly kernel stands for too many features to write out")
    try:
        return replace(dataset, features=expand(dataset.features, degree)), Rule()
    except PerceptronError as error:
        raise Undecided("the poly kernel's features are too many or too large") from error


def without_zero_columns(dataset: Dataset) -> tuple[Dataset, Ints]:
    """Drop the columns of sparse rows that are always zero. Also return which columns are left."""
    features = dataset.features
    if not features.is_sparse:
        return dataset, np.arange(features.count)
    used = features.used_columns() if features.size else np.zeros(1, np.int64)
    whole = None if features.integers is None else features.integers[:, used]
    names, largest = IndexedNames(len(used)), features.largest[used]
    kept = Features(features.values[:, used], names, largest, whole, features.scale)
    return replace(dataset, columns=kept, features=kept), used


def part_of(data: Dataset, chosen: Mask) -> Dataset:
    """Return the chosen rows, with the features that are trained on."""
    features = data.features.take(np.flatnonzero(chosen))
    part = Dataset.of_features(data.name, features, data.codes[chosen], data.classes)
    return replace(part, rows=data.rows[chosen])


class Identical(NamedTuple):
    """Groups of rows with the same features, by their numbers."""

    duplicates: list[list[int]]
    """The groups whose rows are all of one class."""
    contradicting: list[list[int]]


def identical_rows(dataset: Dataset) -> Identical:
    # Sorting a hash puts equal rows side by side, and finds the few worth comparing in full.
    hashes = _hashes(dataset.columns)
    order = np.argsort(hashes, kind="stable")
    alike = np.flatnonzero(np.diff(hashes[order]) == 0)
    same_as_next = np.zeros(len(order), np.int8)
    same_as_next[alike] = _equal(dataset.columns, order[alike], order[alike + 1])
    spans = np.flatnonzero(np.diff(same_as_next, prepend=0)).reshape(-1, 2)
    rows, codes = dataset.rows[order], dataset.codes[order]
    changes = np.append(0, np.cumsum(codes[1:] != codes[:-1]))
    found = Identical([], [])
    for first, last in spans[np.argsort(order[spans[:, 0]])].tolist():
        groups = found.duplicates if changes[first] == changes[last] else found.contradicting
        groups.append(rows[first : last + 1].tolist())
    return found


def _hashes(columns: Features) -> Ints:
    values: Any = columns.values
    factors = np.random.default_rng(0).integers(1, 2**63, columns.count, np.uint64) * 2 + 1
    hashes = np.empty(len(columns), np.uint64)
    for part in slices(len(columns), columns.terms):
        rows = values[part]
        bits = ((rows.data if columns.is_sparse else rows) + 0.0).view(np.uint64)
        bits ^= bits >> np.uint64(32)
        if columns.is_sparse:
            bits = type(rows)((bits, rows.indices, rows.indptr), rows.shape)
        hashes[part] = bits @ factors
    return hashes


def _equal(columns: Features, these: Ints, those: Ints) -> Mask:
    equal = np.empty(len(these), bool)
    for part in slices(len(these), columns.terms):
        differing = columns.values[these[part]] != columns.values[those[part]]
        equal[part] = differing.sum(axis=1) == 0
    return equal


class Multiclass:
    """Decides whether one vector for each class can put every row's own class first."""

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self._dataset, self._rule = dataset, Rule(bias=rule.bias)
        self._beats: Mask | None = None
        self._conflicts: dict[Pair, Ints | None] = {}
        self.unsure_because: str | None = None
        """Why some pair is neither known to overlap nor known not to."""

    def decide(self, clock: Clock) -> Ints | None:
        """Return None if the rows are separable, or else a set of them that is not."""
        if self._quick_fit(clock).all():
            return None
        # Where two classes have no line between them, no vectors can do; the converse is false.
        for _, of_a_pair in self.overlaps(clock):
            return of_a_pair
        data = self._dataset
        if len(data) * (len(data.classes) - 1) ** 2 * (data.features.count + 1) > MOST_SOLVER_CELLS:
            if fit_classes(data, self._rule.has_bias, clock, patient=True).all():
                return None
            raise Undecided("there are too many rows and classes to solve for all vectors at once")
        conflict = Inequalities(self._kesler(), Rule(bias="none")).decide(clock)
        return None if conflict is None else np.unique(conflict // (len(data.classes) - 1))

    def overlaps(self, clock: Clock) -> Iterator[tuple[Pair, Ints]]:
        """Yield each pair of classes that no line separates, with a minimal conflict."""
        beats = self._quick_fit(clock)
        self.unsure_because = None  # Every pair that was left undecided is tried again.
        for pair in combinations(np.unique(self._dataset.codes).tolist(), 2):
            if beats[pair] and beats[pair[::-1]]:
                continue
            if pair not in self._conflicts:
                try:
                    self._conflicts[pair] = self._conflict(pair, clock)
                except Undecided as error:
                    self.unsure_because = str(error)
                    clock.left()
            if (conflict := self._conflicts.get(pair)) is not None:
                yield pair, conflict

    def _quick_fit(self, clock: Clock) -> Mask:
        """A quick fit proves most pairs separable, which saves a linear program for each."""
        if self._beats is None:
            self._beats = fit_classes(self._dataset, self._rule.has_bias, clock)
        return self._beats

    def suspects(self, clock: Clock) -> Ints:
        """Remove each overlapping pair's suspects in turn, and check that the rest is separable."""
        kept = np.ones(len(self._dataset), bool)
        for pair, _ in self.overlaps(clock):
            if np.isin(pair, self._dataset.codes[kept]).all():
                indices, system = self._pair(pair, kept)
                kept[indices[find_suspects(system, clock)]] = False
        rest = part_of(self._dataset, kept)
        if kept.all() or not kept.any() or Multiclass(rest, self._rule).decide(clock) is not None:
            raise Undecided("it is not enough to separate the classes two at a time")
        return np.flatnonzero(~kept)

    def _conflict(self, pair: Pair, clock: Clock) -> Ints | None:
        indices, system = self._pair(pair, np.ones(len(self._dataset), bool))
        conflict = system.decide(clock)
        return None if conflict is None else indices[conflict]

    def _pair(self, pair: Pair, kept: Mask) -> tuple[Ints, Inequalities]:
        """Return the indices and the inequalities of the kept rows of two classes."""
        chosen = kept & np.isin(self._dataset.codes, pair)
        data, indices = self._dataset, np.flatnonzero(chosen)
        codes = (data.codes[indices] == pair[1]).astype(np.int16)
        two = Dataset.of_features(data.name, data.features.take(indices), codes)
        return indices, Inequalities(two, self._rule)

    def _kesler(self) -> Dataset:
        """Kesler's construction: a positive row for each row and each class that it must beat.

        It holds the row in its own class's block and minus the row in the other's, so one long
        vector gets them all right just if its parts, as a vector for each class, do.
        """
        data, features = self._dataset, self._dataset.features
        others = len(data.classes) - 1
        own = np.repeat(data.codes, others)
        beaten = np.tile(np.arange(others), len(data))
        beaten += beaten >= own
        # Only differences count, so the last class's vector can be zero, and is left out.
        blocks_of = np.eye(others + 1, others)
        signs = blocks_of[own] - blocks_of[beaten]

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


def fit_classes(dataset: Dataset, has_bias: bool, clock: Clock, patient: bool = False) -> Mask:
    """Fit a vector for each class, and return whether each class beats each other on all its rows.

    This can prove that classes are separable, but never that they are not. A patient fit is for
    problems too large for a linear program, and goes on for as long as the clock allows.
    """
    features, codes, classes = dataset.features, dataset.codes, len(dataset.classes)
    stays_sparse = features.is_sparse and features.count > NARROW
    working: Ints
    if stays_sparse:
        if features.count * classes > _MOST_WEIGHTS or len(dataset) * classes > MOST_SOLVER_CELLS:
            return np.eye(classes, dtype=bool)
        # With columns of one length, a rare feature's weight moves as quickly as a common one's.
        working, centre = np.arange(len(dataset)), np.zeros(features.count)
        spread = np.sqrt(np.append(len(dataset), (features.values**2).sum(axis=0)))
    else:
        working = evenly_spaced(len(dataset), _FIT_ROWS)
        sample = features.rows(working)
        centre = sample.mean(axis=0) * has_bias
        spread = np.append(1, np.abs(sample - centre).max(axis=0))
    factors = 1 / np.where(spread > 1e-150, spread, 1)

    weights = np.zeros((features.count + 1, classes))
    for _ in count() if patient else range(_ROUNDS):
        ones = np.full((len(working), 1), float(has_bias))
        if stays_sparse:
            from scipy.sparse import csr_array, hstack

            rows = (hstack([csr_array(ones), features.values]) * factors).tocsr()
        else:
            rows = np.hstack([ones, features.rows(working) - centre]) * factors
        work = (rows.size + 100 * len(working)) * classes
        steps = _PATIENT_STEPS if patient else min(_STEPS, _MOST_WORK // work)
        weights = _fit(rows, codes[working], weights, steps, clock)
        unscaled = weights * factors[:, None]
        unscaled[0] -= centre @ unscaled[1:]
        beats, wrong = _check_vectors(dataset, unscaled, clock)
        if not len(wrong) or np.isin(wrong, working).any():
            break
        working = np.concatenate([working, wrong[evenly_spaced(len(wrong), _FIT_ROWS)]])
    return beats


def _fit(rows: Any, codes: Ints, weights: Floats, steps: int, clock: Clock) -> Floats:
    """Minimize the squared hinge loss by L-BFGS, until every row is clearly right.

    SciPy's L-BFGS-B takes longer to import than most fits take, and is slower on many weights.
    """
    own = np.arange(len(codes)), codes

    def measure(weights: Floats) -> tuple[float, Floats, float]:
        clock.left()
        scores = rows @ weights
        short = np.maximum(0, 1 + scores - scores[own][:, None])
        short[own] = 0
        loss, worst = float(np.vdot(short, short)) / 2, float(short.max())
        short[own] = -short.sum(axis=1)
        return loss, rows.T @ short, worst

    loss, gradient, worst = measure(weights)
    history: list[tuple[Floats, Floats]] = []
    for _ in range(steps):
        if worst < 0.9 or not gradient.any():
            break
        step = -_quasi_newton(gradient, history)
        while (found := measure(weights + step))[0] > loss + 1e-4 * np.vdot(gradient, step):
            step /= 2
        change = found[1] - gradient
        weights, (loss, gradient, worst) = weights + step, found
        if np.abs(step).max() < 1e-12 or not np.vdot(step, change) > 0:
            break
        history = [*history[-9:], (step, change)]
    return weights


def _quasi_newton(gradient: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    """Divide by the curvature, as estimated from the last steps and their changes of gradient."""
    if not history:
        return np.asarray(gradient / np.abs(gradient).max())
    direction, shares = gradient.copy(), []
    for step, change in reversed(history):
        shares.append(np.vdot(step, direction) / np.vdot(step, change))
        direction -= shares[-1] * change
    step, change = history[-1]
    direction *= np.vdot(step, change) / np.vdot(change, change)
    for step, change in history:
        direction += (shares.pop() - np.vdot(change, direction) / np.vdot(step, change)) * step
    return direction


def _check_vectors(dataset: Dataset, weights: Floats, clock: Clock) -> tuple[Mask, Ints]:
    """Return whether each class beats each other by more than rounding, and the rows that fail."""
    features, classes, sizes = dataset.features, len(dataset.classes), np.abs(weights)
    beats, wrong = np.ones((classes, classes), bool), []
    for part in slices(len(dataset), features.terms + classes):
        clock.left()
        rows, codes = features.values[part], dataset.codes[part]
        scores = rows @ weights[1:] + weights[0]
        errors = rounding_bound(features.terms, abs(rows) @ sizes[1:] + sizes[0])
        own = np.arange(len(codes)), codes
        ahead = (scores - errors)[own][:, None] > scores + errors
        ahead[own] = True
        indices, others = np.nonzero(~ahead)
        beats[codes[indices], others] = False
        wrong.append(part.start + np.unique(indices))
    return beats, np.concatenate(wrong)


class Decider:
    """Chooses the method that can decide these rows under this rule. It names rows by index."""

    def __init__(self, dataset: Dataset, rule: Rule) -> None:
        self._dataset, self._rule = dataset, rule
        self._sampled = min(len(dataset), 2 * SAMPLE)

    @cached_property
    def identical(self) -> Identical:
        return identical_rows(self._dataset)

    @cached_property
    def binary(self) -> Inequalities:
        self._check_size()
        return Inequalities(*_as_lines(self._dataset, self._rule))

    @cached_property
    def multiclass(self) -> Multiclass:
        self._check_size()
        return Multiclass(self._dataset, self._rule)

    def _check_size(self) -> None:
        if not can_be_dense(self._dataset.features, self._sampled):
            raise Undecided("there are too many features in use for the solver")

    def conflict(self, clock: Clock) -> Ints | None:
        """Return None if the rows are separable, or else a set of them that is not."""
        features, kernel = self._dataset.features, curved_kernel(self._rule)
        if kernel == "rbf":
            # The Gram matrix of distinct rows is invertible, so it can give them any scores.
            return self._contradiction()
        if not kernel and (is_large(features) or not can_be_dense(features, self._sampled)):
            with suppress(Undecided):
                return self._conflict_without_solver(clock.half())
        return (self.multiclass if self._dataset.is_multiclass else self.binary).decide(clock)

    def suspects(self, clock: Clock) -> Ints:
        if curved_kernel(self._rule) == "rbf":
            raise Undecided("only identical rows with different labels are in the way")
        return (
            self.multiclass.suspects(clock)
            if self._dataset.is_multiclass
            else find_suspects(self.binary, clock)
        )

    def _conflict_without_solver(self, clock: Clock) -> Ints | None:
        data, rule = self._dataset, self._rule
        if not rule.has_bias:
            at_origin = np.flatnonzero(abs(data.features.values).sum(axis=1) == 0)
            if len(at_origin) and rule.threshold:
                raise Undecided("the quick fit cannot take a threshold into account")
            if len(at_origin):
                return at_origin[:1]
        if (conflict := self._contradiction()) is not None:
            return conflict
        if not fit_classes(data, rule.has_bias, clock, patient=True).all():
            raise Undecided("the fit left some rows wrong")
        return None

    def _contradiction(self) -> Ints | None:
        """Return two identical rows of different classes, if there are any."""
        if not self.identical.contradicting:
            return None
        indices = self._dataset.rows.searchsorted(self.identical.contradicting[0])
        codes = self._dataset.codes[indices]
        return indices[[0, int((codes != codes[0]).argmax())]]
