"""Choosing, from the first statements of each shape, the columns that are the weights."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from perceptron_tui.check import shapes
from perceptron_tui.check.evidence import Evidence
from perceptron_tui.check.layouts import ABSENT, Layout, layouts_of
from perceptron_tui.check.rounding import Digits, drift, finite_sizes, rounding
from perceptron_tui.check.statements import Size, Table
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints

_MOST_WEIGHED = 200
_MOST_SHAPES_ALONE = 4
_CONVINCING = 0.6


@dataclass
class Sample:
    """The first statements of a shape, the digits of all, and how many there are."""

    table: Table
    count: int

    @property
    def is_whole(self) -> bool:
        return self.count == len(self.table.lines)


class Use(NamedTuple):
    """Where one shape has the weights."""

    shape: str
    places: Ints
    digits: Digits
    echoed: Ints
    """Lines that have the data there instead."""
    statements: int

    @property
    def is_start(self) -> bool:
        return self.statements == 1 and bool(shapes.START.search(self.shape))


class States(NamedTuple):
    weights: Floats
    tolerance: Floats
    lines: Ints

    def where(self, chosen: Ints | slice) -> "States":
        return States(self.weights[chosen], self.tolerance[chosen], self.lines[chosen])

    def changes(self, before: Floats | None = None) -> "States":
        """Without the states that repeat the one before."""
        fresh = np.ones(len(self.lines), bool)
        fresh[1:] = (self.weights[1:] != self.weights[:-1]).any(axis=1)
        if before is not None:
            fresh[:1] = (self.weights[:1] != before).any(axis=1)
        return self.where(np.flatnonzero(fresh))


@dataclass
class Candidate:
    layout: Layout
    uses: list[Use]
    size: Size
    whole_data: bool
    hides_bias: bool = False
    support: float = 0.0
    rank: float = 0.0
    sampled: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def count(self) -> int:
        return sum(use.statements for use in self.uses)

    def states(self, tables: dict[str, Table]) -> States | None:
        parts = [self._states(use, tables[use.shape]) for use in self.uses if use.shape in tables]
        if not parts:
            return None
        found = States(*map(np.concatenate, zip(*parts, strict=True)))
        return found.where(np.argsort(found.lines, kind="stable"))

    def _states(self, use: Use, table: Table) -> States:
        kept = ~np.isin(table.lines, use.echoed)
        printed = use.places != ABSENT
        weights = np.where(printed, table.values[kept][:, use.places], 0.0)
        tolerance = np.zeros(weights.shape)
        is_bias = np.arange(self.size.cells) % (self.size.width + 1) == 0
        # The bias often has a format of its own, and is whole whatever the data is.
        for part, whole in ((is_bias & printed, True), (~is_bias, self.whole_data)):
            if part.any():
                tolerance[:, part] = rounding(weights[:, part], use.digits, use.places[part], whole)
        largest = np.maximum.accumulate(finite_sizes(weights).max(axis=1))
        tolerance += drift(use.digits, use.places[printed]) * largest[:, None]
        return States(weights, tolerance, table.lines[kept])


def choose(samples: dict[str, Sample], dataset: Dataset, size: Size) -> list[Candidate]:
    """The best supported first. Where the data explains none, names and position decide."""
    evidence, features = Evidence(dataset), dataset.features
    whole_data = features.integers is not None and features.scale == 1
    found = [
        Candidate(layout, uses, size, whole_data)
        for layout, uses in _groupings(_uses(samples, evidence, size), samples)
    ]
    found.sort(key=lambda candidate: -candidate.count)
    del found[_MOST_WEIGHED:]
    longest = max((c.count for c in found if not _is_about_something_else(c)), default=1)
    for candidate in found:
        _weigh(candidate, samples, evidence, longest)
    found.sort(key=lambda candidate: -candidate.rank)

    # Given enough columns, one will pass for some run. So poor rivals of a good one are dropped.
    chosen: dict[tuple[bool, int, bytes], Candidate] = {}
    for candidate in found:
        best = found[0]
        if _is_about_something_else(candidate) and not _is_about_something_else(best):
            if candidate.support < _CONVINCING:
                continue
        elif best.support >= _CONVINCING and candidate.support < best.support / 2:
            continue
        key = candidate.layout.shows_bias, candidate.count, candidate.sampled.tobytes()
        chosen.setdefault(key, candidate)
    return list(chosen.values())


def _uses(samples: dict[str, Sample], evidence: Evidence, size: Size) -> dict[Layout, list[Use]]:
    uses: dict[Layout, list[Use]] = defaultdict(list)
    for shape, sample in samples.items():
        table, echoes = sample.table, evidence.echoes(sample.table)
        for layout, places in layouts_of(shape, size):
            echoed = np.zeros(len(table.lines), bool)
            for columns, listed in echoes:
                if layout.bias != "named" and any(place in columns for place in places):
                    echoed |= listed
            if not echoed.all():
                lines = table.lines[echoed]
                digits, count = table.spellings.most(without=lines), sample.count - len(lines)
                uses[layout].append(Use(shape, np.array(places), digits, lines, count))
    return uses


def _groupings(
    by_layout: dict[Layout, list[Use]], samples: dict[str, Sample]
) -> list[tuple[Layout, list[Use]]]:
    """A remark may have as many numbers as the weights do, so shapes are also tried alone."""
    starts = [
        (layout, use)
        for layout, uses in by_layout.items()
        for use in uses
        if use.is_start and _is_only_weights(layout, use)
    ]

    def first_line(use: Use) -> int:
        return int(samples[use.shape].table.lines[0])

    def from_start(layout: Layout, uses: list[Use]) -> list[Use]:
        """The start is often printed in a form of its own."""
        begins = min(map(first_line, uses))
        for other, start in starts:
            alike = other.bias == layout.bias or (other.bias == "named" and layout.shows_bias)
            if alike and first_line(start) < begins:
                return [start, *uses]
        return uses

    found = []
    for layout, uses in by_layout.items():
        likely = [use for use in uses if not shapes.names_something_else(use.shape)]
        found.append((layout, from_start(layout, likely or uses)))
        if 0 < len(likely) < len(uses):
            found.append((layout._replace(kind=(*layout.kind, "all")), uses))
        if len(uses) == 1:
            continue
        common = sorted(uses, key=lambda use: -use.statements)[:_MOST_SHAPES_ALONE]
        for use in common:
            # A rare shape alone, such as a last line, would hide the rest of the trace.
            is_named = shapes.names_weights(use.shape) and not shapes.names_weights(common[0].shape)
            if (is_named or 4 * use.statements > common[0].statements) and not use.is_start:
                alone = layout._replace(kind=(*layout.kind, "alone"))
                found.append((alone, from_start(layout, [use])))
    return found


def _is_only_weights(layout: Layout, use: Use) -> bool:
    printed = np.count_nonzero(use.places != ABSENT)
    return layout.bias == "named" or printed == use.shape.count("#")


def _is_about_something_else(candidate: Candidate) -> bool:
    return any(shapes.names_something_else(use.shape) for use in candidate.uses)


def _weigh(
    candidate: Candidate, samples: dict[str, Sample], evidence: Evidence, longest: int
) -> None:
    layout, own = candidate.layout, {use.shape: samples[use.shape] for use in candidate.uses}
    states = candidate.states({shape: sample.table for shape, sample in own.items()})
    assert states
    # Past the end of one shape's sample, the others' have gaps.
    end = min((s.table.lines[-1] for s in own.values() if not s.is_whole), default=states.lines[-1])
    states = states.where(slice(max(1, np.searchsorted(states.lines, end, "right")))).changes()
    candidate.sampled = states.weights
    candidate.hides_bias = not layout.shows_bias and any(
        _could_be_bias(own[use.shape].table.values, beside, use.places[1:], layout)
        for use in candidate.uses
        for beside in (use.places[1] - 1, use.places[-1] + 1)
        if 0 <= beside < use.shape.count("#")
    )
    candidate.support = evidence.support(states.weights, states.tolerance, layout.shows_bias)
    counters = [_is_counter(column) for column in states.weights.T]
    if counters[0] and not np.diff(states.weights[:, 1:], axis=0).any():
        candidate.support = 0  # A row of zeros would explain it.
    candidate.rank = (
        candidate.support
        + 0.4 * min(1, candidate.count / longest)
        + {"named": 0.3, "bracket": 0.1, "bare": 0}[layout.setting]
        + 0.1 * any(shapes.names_weights(shape) for shape in own)
        - 0.4 * _is_about_something_else(candidate)
        - 0.05 * (not layout.shows_bias)
        - 0.3 * candidate.hides_bias
        - 0.2 * any(counters)
    )
    if len(states.lines) <= 2:  # Final weights have no steps, but should fit the data.
        candidate.rank += 0.2 * evidence.accuracy(states.weights[-1])


def _is_counter(column: Floats) -> bool:
    return len(column) > 3 and column[0] in (0, 1) and bool((column[1:] == column[:-1] + 1).all())


def _could_be_bias(values: Floats, beside: int, places: Ints, layout: Layout) -> bool:
    column = np.nan_to_num(values[:, beside], posinf=0, neginf=0)
    still = ~np.asarray(np.diff(values[:, places], axis=0).any(axis=1))
    # A count of visits, epochs or errors would move on some line where the weights do not.
    if 2 * still.sum() > len(still) and not np.diff(column)[still].any():
        return True
    counts = ((column >= 0) & (column == np.rint(column))).all()
    if counts and column.any() and (len(column) > 2 or layout.setting != "bare"):
        return False
    return layout.setting == "bare" or len(np.unique(np.abs(np.diff(column)).round(6))) <= 2
