"""Finding the groups of rows that a model gets wrong more often than chance can explain."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints, Mask
from perceptron_tui.data.fields import MISSING_VALUE
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.explain.terms import categories_in, numbers_in, varying_fields, written
from perceptron_tui.text import plain_number

_FALSE_ALARMS = 0.05
"""With evenly spread mistakes, the chance that any group is listed is no more than this."""
_MOST_GROUPS = 8
_FIRST_TERMS = 12
"""How many of the strongest terms are tried with a second one."""
_RANGES = 40
_FEW_VALUES = 40
_COMMON = 0.1
"""A sparse file's feature is cut into ranges if it is not 0 in this share of the rows."""


class Group(NamedTuple):
    where: str
    """In the syntax of the app's search, which finds exactly the group's rows."""
    rows: int
    wrong: int


@dataclass(frozen=True)
class _Spans:
    """One column, cut into bins. Choice c is the bins from `starts[c]` up to `stops[c]`."""

    bins: Ints
    starts: Ints
    stops: Ints
    terms: Ints
    """How many terms it takes to write each choice: two for a range with both ends."""
    where: Callable[[int], str]

    def counts(self, indices: Ints) -> Ints:
        """How many of these rows each choice holds."""
        counts = np.bincount(self.bins[indices], minlength=int(self.stops.max()))
        before = np.append(0, np.cumsum(counts))
        return np.asarray(before[self.stops] - before[self.starts])

    def members(self, choice: int) -> Mask:
        return np.asarray((self.bins >= self.starts[choice]) & (self.bins < self.stops[choice]))


@dataclass(frozen=True)
class _Flags:
    """Words, or a sparse file's features. A row may have many, and each is a choice."""

    present: Any
    terms: Ints
    where: Callable[[int], str]

    def counts(self, indices: Ints) -> Ints:
        return np.asarray(self.present[indices].sum(axis=0)).ravel()

    def members(self, choice: int) -> Mask:
        return np.asarray(self.present[:, [choice]].sum(axis=1)).ravel() > 0


class _Candidate(NamedTuple):
    evidence: float
    """Above 0, chance cannot explain the group."""
    parts: tuple[tuple[_Spans | _Flags, int], ...]
    terms: int

    def members(self) -> Mask:
        return np.asarray(np.logical_and.reduce([each.members(c) for each, c in self.parts]))


class _Chance:
    """Fisher's exact test, with Bonferroni's correction for every group that could be written."""

    def __init__(self, columns: list[_Spans | _Flags], rows: int) -> None:
        self._log_factorials = np.append(0, np.cumsum(np.log(np.arange(1, rows + 1))))
        singles = sum(int(np.count_nonzero(column.terms == 1)) for column in columns)
        # Groups of one term and groups of two each get half of the chance of a false alarm.
        tried = np.maximum(1, [0, singles, singles * (singles - 1) / 2])
        self._costs = np.log(tried / (_FALSE_ALARMS / 2))

    def _log_ways(self, total: Any, chosen: Any) -> Any:
        logs = self._log_factorials
        return logs[total] - logs[chosen] - logs[total - chosen]

    def evidence(self, rows: Any, wrong: Any, terms: Any, all_rows: int, all_wrong: int) -> Floats:
        """The negative logarithm of each group's corrected p-value."""
        right, all_right = rows - wrong, all_rows - all_wrong
        exactly = self._log_ways(all_wrong, wrong) + self._log_ways(all_right, right)
        exactly -= self._log_ways(all_rows, rows)
        # The chance of each further mistake falls by this ratio or faster, so the tail is at
        # most a geometric series.
        ratio = (all_wrong - wrong) / (wrong + 1) * right / (all_right - right + 1)
        is_worse = wrong / np.maximum(rows, 1) > all_wrong / all_rows
        at_least = exactly - np.log1p(-np.where(is_worse, ratio, 0))
        return np.where(is_worse, -at_least - self._costs[terms], -np.inf)


def find_groups(
    training: Dataset, data: Dataset, wrong: Mask, progress: Progress = unwatched
) -> list[Group]:
    """The groups with too many wrong rows, strongest evidence first.

    `data` is the test rows, or `training` itself. Each group's rows are set aside before the next
    is looked for, so that one fault is not listed under several descriptions.
    """
    if wrong.all() or not wrong.any():
        return []
    columns = list(_columns(training, data, lambda done: progress(done / 3)))
    chance, all_wrong = _Chance(columns, len(data)), int(wrong.sum())
    left, found = np.ones(len(data), bool), []
    for turn in range(_MOST_GROUPS):
        best = None
        for step, candidate in enumerate(_candidates(columns, chance, wrong, left)):
            progress(1 - 2 / 3 * 0.5 ** (turn + step / (_FIRST_TERMS + 1)))
            if candidate.evidence > (best.evidence if best else 0):
                best = candidate
        if best is None:
            break
        members = best.members()
        where = ",".join(column.where(choice) for column, choice in best.parts)
        group = Group(where, int(members.sum()), int((members & wrong).sum()))
        evidence = float(chance.evidence(group.rows, group.wrong, best.terms, len(data), all_wrong))
        if evidence > 0 and 2 * (members & wrong & left).sum() > group.wrong:
            found.append((evidence, group))
        left &= ~members
    return [group for _, group in sorted(found, reverse=True)]


def _candidates(
    columns: list[_Spans | _Flags], chance: _Chance, wrong: Mask, left: Mask
) -> Iterator[_Candidate]:
    """Among the rows that are left, the best group of one column, then some of two."""
    totals = int(left.sum()), int((left & wrong).sum())

    def weighed(among: Mask, earlier_terms: int) -> Iterator[tuple[_Spans | _Flags, Floats]]:
        rows, wrong_rows = np.flatnonzero(among), np.flatnonzero(among & wrong)
        for column in columns:
            terms = column.terms + earlier_terms
            counts = column.counts(rows), column.counts(wrong_rows)
            evidence = chance.evidence(*counts, np.minimum(terms, 2), *totals)
            yield column, np.where(terms > 2, -np.inf, evidence)

    def best_of(column: _Spans | _Flags, evidence: Floats) -> _Candidate:
        choice = int(evidence.argmax())
        return _Candidate(float(evidence[choice]), ((column, choice),), int(column.terms[choice]))

    def strength(candidate: _Candidate) -> float:
        return candidate.evidence

    if not (columns and totals[1]):
        return
    alone, firsts = [], []
    for column, evidence in weighed(left, 0):
        alone.append(best_of(column, evidence))
        # Neighbouring thresholds hold much the same rows, so a column offers only its best few.
        offered = np.where(column.terms == 1, evidence, -np.inf)
        for _ in range(_FIRST_TERMS // 2 if isinstance(column, _Flags) else 2):
            firsts.append(best_of(column, offered))
            offered[offered.argmax()] = -np.inf
    yield max(alone, key=strength)
    for first in sorted(firsts, key=strength, reverse=True)[:_FIRST_TERMS]:
        if math.isfinite(first.evidence):
            seconds = (best_of(*each) for each in weighed(left & first.members(), 1))
            second = max(seconds, key=strength)
            yield _Candidate(second.evidence, first.parts + second.parts, 2)


def _columns(training: Dataset, data: Dataset, progress: Progress) -> Iterator[_Spans | _Flags]:
    """Every term that a group may use. None of them depends on which rows are wrong."""
    fields, places = training.fields, varying_fields(data, _COMMON)
    for done, at in enumerate(places):
        progress(done / len(places))
        field = fields[at]
        if field.kind == "number":
            yield _ranges(field.name, numbers_in(data, at))
        elif field.kind == "category":
            yield _values(field.name, field.values, categories_in(data, at))
        else:
            words = data.columns.values[:, field.start : field.places.stop]
            yield _words(field.name, field.values, words)
    if len(places) < len(fields) and len(used := np.unique(data.columns.values.indices)):
        present = data.columns.values[:, used] != 0
        ones = np.ones(len(used), int)
        yield _Flags(present, ones, lambda c: written(fields[int(used[c])].name, "!=", "0"))


def _words(name: str, words: tuple[str, ...], values: Any) -> _Flags:
    return _Flags(values != 0, np.ones(len(words), int), lambda c: written(name, "=", words[c]))


def _values(name: str, values: tuple[str, ...], places: Ints) -> _Spans:
    starts = np.arange(1, len(values) + 1)
    ones = np.ones(len(values), int)
    return _Spans(places + 1, starts, starts + 1, ones, lambda c: written(name, "=", values[c]))


def _ranges(name: str, numbers: Floats) -> _Spans:
    """Bin b holds the numbers above cut b - 1, up to cut b. The last holds the missing values."""
    missing = np.isnan(numbers)
    ordered = np.sort(numbers[~missing])
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    has_few = len(distinct) <= _FEW_VALUES
    cuts = distinct[:-1] if has_few else _round_cuts(ordered)
    count = len(cuts) + 1
    bins = np.where(missing, count, cuts.searchsorted(numbers)).astype(np.uint8)
    starts, stops = np.triu_indices(count + 1, 1)
    some = stops - starts < count  # A range with neither end cannot be written.
    starts, stops = np.append(starts[some], count), np.append(stops[some], count + 1)
    one_value = has_few & (stops - starts == 1)
    terms = np.where((starts > 0) & (stops < count) & ~one_value, 2, 1)

    def where(choice: int) -> str:
        start, stop = starts[choice], stops[choice]
        if start == count:
            return written(name, "=", MISSING_VALUE)
        if one_value[choice]:
            ends = [("=", distinct[start])]
        else:
            ends = [(">", cuts[start - 1])] if start else []
            ends += [("<=", cuts[stop - 1])] if stop < count else []
        return ",".join(written(name, sign, str(plain_number(float(end)))) for sign, end in ends)

    return _Spans(bins, starts, stops, terms, where)


def _round_cuts(ordered: Floats) -> Floats:
    """Thresholds near evenly spaced quantiles, each with as few digits as will do."""
    cuts, slack = [], len(ordered) // (4 * _RANGES)
    for share in (0.01, *np.arange(1, _RANGES) / _RANGES, 0.99):
        rank = int(share * (len(ordered) - 1))
        low, high = ordered[max(0, rank - slack)], ordered[min(len(ordered) - 1, rank + slack)]
        rounded = (float(f"{ordered[rank]:.{digits}g}") for digits in range(1, 18))
        cuts.append(next(cut for cut in rounded if low <= cut <= high))
    return np.unique(cuts)
