"""Finding the groups of rows that a model gets wrong more often than chance can explain."""

from collections.abc import Callable, Iterator
from functools import partial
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
_COMMON = 0.1
"""A sparse file's feature is cut into ranges if it is not 0 in this share of the rows."""


class Group(NamedTuple):
    where: str
    """In the syntax of the app's search, which finds exactly the group's rows."""
    rows: int
    wrong: int


class _Column(NamedTuple):
    """A column, cut into bins. Choice c is the rows in the bins from `starts[c]` to `stops[c]`."""

    rows: Ints | slice
    bins: Ints
    """The bin of each of `rows`. A row with several words is listed once for each."""
    starts: Ints
    stops: Ints
    terms: Ints
    """How many terms it takes to write each choice: two for a range with both ends."""
    where: Callable[[int], str]

    def counts(self, among: Mask) -> Ints:
        """How many of these rows each choice holds."""
        counts = np.bincount(self.bins.compress(among[self.rows]), minlength=int(self.stops.max()))
        before = np.append(0, np.cumsum(counts))
        return np.asarray(before[self.stops] - before[self.starts])

    def members(self, choice: int, rows: int) -> Mask:
        inside = (self.bins >= self.starts[choice]) & (self.bins < self.stops[choice])
        return np.bincount(np.arange(rows)[self.rows][inside], minlength=rows) > 0


class _Candidate(NamedTuple):
    evidence: float
    """Above 0, chance cannot explain the group."""
    terms: int
    column: _Column
    choice: int


class _Search:
    def __init__(self, columns: list[_Column], wrong: Mask) -> None:
        self._columns, self._wrong = columns, wrong
        self._log_factorials = np.append(0, np.cumsum(np.log(np.arange(1, len(wrong) + 1))))
        singles = sum(int(np.count_nonzero(column.terms == 1)) for column in columns)
        # Groups of one term and groups of two each get half of the chance of a false alarm.
        tried = np.maximum(1, [0, singles, singles * (singles - 1) / 2, np.inf])
        self._corrections = np.log(tried / (_FALSE_ALARMS / 2))

    def evidence(self, rows: Any, wrong: Any, terms: Any, all_rows: int, all_wrong: int) -> Floats:
        """The negative logarithm of each group's p-value.

        This is Fisher's exact test, with Bonferroni's correction for every possible group.
        """

        def log_ways(total: Any, chosen: Any) -> Any:
            logs = self._log_factorials
            return logs[total] - logs[chosen] - logs[total - chosen]

        right, all_right = rows - wrong, all_rows - all_wrong
        exactly = log_ways(all_wrong, wrong) + log_ways(all_right, right) - log_ways(all_rows, rows)
        # The chance of each further mistake falls by this ratio or faster, so the tail is at
        # most a geometric series.
        ratio = (all_wrong - wrong) / (wrong + 1) * right / (all_right - right + 1)
        is_worse = wrong * all_rows > all_wrong * rows
        at_least = exactly - np.log1p(-np.where(is_worse, ratio, 0))
        return np.where(is_worse, -at_least - self._corrections[terms], -np.inf)

    def strongest(self, left: Mask, report: Callable[[], None]) -> list[_Candidate]:
        """The strongest group among the rows that are left: one choice, or a pair of them."""
        totals = int(left.sum()), int((left & self._wrong).sum())
        # Neighbouring thresholds hold much the same rows, so a column offers only its best few.
        offers = max(2, _FIRST_TERMS // len(self._columns))

        def ranked(among: Mask, earlier_terms: int, most_terms: int) -> list[_Candidate]:
            found, wrong = [], among & self._wrong
            for column in self._columns:
                terms = column.terms + earlier_terms
                evidence = self.evidence(column.counts(among), column.counts(wrong), terms, *totals)
                evidence[terms > most_terms] = -np.inf
                best = np.argsort(-evidence, kind="stable")[:offers].tolist()
                found += [_Candidate(evidence[c], terms[c], column, c) for c in best]
            return sorted(found, key=lambda candidate: -candidate.evidence)

        groups = [ranked(left, 0, 2)[:1]]
        for first in ranked(left, 0, 1)[:_FIRST_TERMS]:
            report()
            if np.isfinite(first.evidence):
                among = left & first.column.members(first.choice, len(left))
                groups.append([first, ranked(among, 1, 2)[0]])
        return max(groups, key=lambda group: group[-1].evidence)


def find_groups(
    training: Dataset, data: Dataset, wrong: Mask, progress: Progress = unwatched
) -> list[Group]:
    """The groups with too many wrong rows, strongest evidence first.

    `data` is the test rows, or `training` itself. Each group's rows are set aside before the next
    is looked for, so that one fault is not listed under several descriptions.
    """
    columns = [each for each in _columns(training, data, progress) if len(each.starts)]
    search, left, found = _Search(columns, wrong), np.ones(len(data), bool), []
    for turn in range(_MOST_GROUPS if columns else 0):
        parts = search.strongest(left, partial(progress, 1 - 0.5 ** (1 + turn)))
        if parts[-1].evidence <= 0:
            break
        members = np.all([part.column.members(part.choice, len(data)) for part in parts], axis=0)
        where = ",".join(part.column.where(part.choice) for part in parts)
        group = Group(where, int(members.sum()), int((members & wrong).sum()))
        evidence = search.evidence(*group[1:], parts[-1].terms, len(data), int(wrong.sum()))
        if evidence > 0 and 2 * (members & wrong & left).sum() > group.wrong:
            found.append((float(evidence), group))
        left &= ~members
    return [group for _, group in sorted(found, reverse=True)]


def _columns(training: Dataset, data: Dataset, progress: Progress) -> Iterator[_Column]:
    """Every term that a group may use. None of them depends on which rows are wrong."""
    fields, varying = training.fields, varying_fields(data, _COMMON)
    for done, at in enumerate(varying):
        progress(done / len(varying) / 2)
        field = fields[at]
        if field.kind == "number":
            yield _ranges(field.name, numbers_in(data, at))
            continue
        if field.kind == "category":
            values = categories_in(data, at)
            rows, bins = np.flatnonzero(values >= 0), values[values >= 0]
        else:
            rows, bins = data.columns.values[:, field.start : field.places.stop].nonzero()
        yield _values(rows, bins, [written(field.name, "=", value) for value in field.values])
    if len(varying) < len(fields):  # A sparse file's rare feature is either 0 or not.
        rows, features = data.columns.values.nonzero()
        used, bins = np.unique(features, return_inverse=True)
        yield _values(rows, bins, [written(fields[at].name, "!=", "0") for at in used.tolist()])


def _values(rows: Ints, bins: Ints, texts: list[str]) -> _Column:
    """A column whose choices are each one bin."""
    starts = np.arange(len(texts))
    return _Column(rows, bins, starts, starts + 1, np.ones_like(starts), texts.__getitem__)


def _ranges(name: str, numbers: Floats) -> _Column:
    """Bin b holds the numbers above cut b - 1, up to cut b. The last holds the missing values."""
    missing = np.isnan(numbers)
    ordered = np.sort(numbers[~missing])
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    has_few = len(distinct) <= _RANGES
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
        ends = [(">", cuts[start - 1])] if start else []
        ends += [("<=", cuts[stop - 1])] if stop < count else []
        ends = [("=", distinct[start])] if one_value[choice] else ends
        return ",".join(written(name, sign, str(plain_number(float(end)))) for sign, end in ends)

    return _Column(slice(None), bins, starts, stops, terms, where)


def _round_cuts(ordered: Floats) -> Floats:
    """Thresholds near evenly spaced quantiles, each with as few digits as will do."""
    cuts, slack = [], len(ordered) // (4 * _RANGES)
    for share in (0.01, *np.arange(1, _RANGES) / _RANGES, 0.99):
        rank = int(share * (len(ordered) - 1))
        low, high = ordered[max(0, rank - slack)], ordered[min(len(ordered) - 1, rank + slack)]
        rounded = (float(f"{ordered[rank]:.{digits}g}") for digits in range(1, 18))
        cuts.append(next(cut for cut in rounded if low <= cut <= high))
    return np.unique(cuts)
