"""Whether training can converge on a dataset, and what stands in the way."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from perceptron_tui.analysis.diagnosis.duplicates import identical_rows
from perceptron_tui.analysis.diagnosis.many import ManyClasses
from perceptron_tui.analysis.diagnosis.margin import (
    Vectors,
    WidestLine,
    largest_margin,
    widest_line,
)
from perceptron_tui.analysis.diagnosis.scope import (
    as_lines,
    curved_kernel,
    why_no_bound,
    why_no_line,
)
from perceptron_tui.analysis.diagnosis.separability import Inequalities
from perceptron_tui.analysis.diagnosis.solver import Clock, Undecided
from perceptron_tui.analysis.diagnosis.suspects import find_suspects, lone_culprits
from perceptron_tui.analysis.diagnosis.wide import TOO_WIDE, is_too_wide, narrowed, prove_separable
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.features import Ints
from perceptron_tui.data.text import plain_number
from perceptron_tui.engine.options import Rule

Answer = TypeVar("Answer")

SECONDS = 30.0
# A class that would lose this many rows, and this share of itself, has more than stray labels.
_OVERLAP_ROWS = 20
_OVERLAP_SHARE = 0.2
_OF_A_LINE = (
    "needs_bias",
    "radius",
    "margin",
    "bound",
    "standardized_bound",
    "geometric_margin",
    "widest_line",
    "support_rows",
)
_FIELDS = (
    "separable",
    *_OF_A_LINE,
    "overlapping_pairs",
    "conflict_rows",
    "suspect_rows",
    "overlap_rows",
    "duplicate_rows",
    "contradicting_rows",
    "reasons",
)


class Diagnosis:
    """The fields of `diagnose --json`. The verdict is found at once, the rest when first read.

    A field that could not be found is None or empty, and `reasons` says why under its name.
    """

    def __init__(
        self, dataset: Dataset, rule: Rule, seconds: float = SECONDS, progress: Progress = unwatched
    ) -> None:
        self.dataset, self.rule = dataset, rule
        self._seconds, self._progress = seconds, progress
        self.reasons: dict[str, str] = {}
        self._no_line = why_no_line(dataset, rule)
        self._by_distance = curved_kernel(rule) == "rbf"
        self._data, self._used = narrowed(dataset)
        self._too_wide = is_too_wide(self._data)
        conflict = self._ask("separable", self._decide)
        self.separable = None if self.reasons else conflict is None
        self.conflict_rows: list[int] = [] if conflict is None else dataset.rows[conflict].tolist()
        if self._no_line:
            self.reasons |= dict.fromkeys(_OF_A_LINE, self._no_line)

    @cached_property
    def _system(self) -> Inequalities:
        return Inequalities(*as_lines(self._data, self.rule))

    @cached_property
    def _many(self) -> ManyClasses:
        return ManyClasses(self._data, self.rule)

    def _decide(self, clock: Clock) -> Ints | None:
        if self._by_distance:
            # The Gram matrix of distinct rows is invertible, so it can give them any scores.
            return self._contradiction()
        if self._too_wide and not curved_kernel(self.rule):
            return self._decide_without_solver(clock)
        return (self._many if self.dataset.many else self._system).decide(clock)

    def _decide_without_solver(self, clock: Clock) -> Ints | None:
        features, rule = self._data.features, self.rule
        if not rule.has_bias:
            empty = np.flatnonzero(abs(features.values) @ np.ones(features.count) == 0)
            if len(empty) and rule.threshold:
                raise Undecided(TOO_WIDE)
            if len(empty):
                return empty[:1]
        conflict = self._contradiction()
        if conflict is None:
            prove_separable(self._data, rule.has_bias, clock)
        return conflict

    def _contradiction(self) -> Ints | None:
        """Two identical rows of different classes."""
        if not self.contradicting_rows:
            return None
        indices = self.dataset.rows.searchsorted(self.contradicting_rows[0])
        codes = self.dataset.codes[indices]
        return indices[[0, int((codes != codes[0]).argmax())]]

    def _ask(self, field: str, question: Callable[[Clock], Answer]) -> Answer | None:
        if self._too_wide and field != "separable":
            self.reasons[field] = TOO_WIDE
            return None
        try:
            return question(Clock(self._seconds, self._progress))
        except Undecided as error:
            self.reasons[field] = str(error)
            return None

    @cached_property
    def overlapping_pairs(self) -> list[list[str]]:
        """The pairs of classes that are proven inseparable, even with no other class present."""
        names = self.dataset.classes
        if not self.dataset.many:
            return [list(names)] if self.separable is False else []
        pairs: list[list[str]] = []

        def gather(clock: Clock) -> None:
            for (first, second), _ in self._many.overlaps(clock):
                pairs.append([names[first], names[second]])
            if self._many.doubt:
                raise Undecided(self._many.doubt)

        if not self.separable:
            self._ask("overlapping_pairs", gather)
        return pairs

    @cached_property
    def needs_bias(self) -> bool | None:
        """Whether a line with a bias separates the rows, and none without one does."""
        if self.separable is None or self._no_line:
            return None
        if self.separable != self.rule.has_bias:
            return False
        rule = Rule(bias="none" if self.rule.has_bias else "one")
        other = self._ask(
            "needs_bias", lambda clock: Inequalities(self._data, rule).decide(clock) is None
        )
        return None if other is None else other != self.separable

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors.of(self.dataset, self.rule)

    @property
    def radius(self) -> float | None:
        return None if self._no_line else self._vectors.radius

    @cached_property
    def margin(self) -> float | None:
        """Novikoff's margin, on the run's own vectors: the bias is inside the norm."""
        if not self.separable or self._no_line:
            return None
        if not self.rule.has_bias and self.rule.threshold:
            self.reasons["margin"] = "with a threshold and no bias, the line misses the origin"
            return None
        return self._ask("margin", partial(largest_margin, self._data, self._vectors))

    @cached_property
    def _widest(self) -> WidestLine | None:
        if not self.separable or self._no_line:
            return None
        return self._ask("geometric_margin", partial(widest_line, self._data))

    @property
    def geometric_margin(self) -> float | None:
        """Half the widest gap between the classes: the bias is free, whatever the rule."""
        return self._widest.margin if self._widest else None

    @property
    def widest_line(self) -> list[float] | None:
        """The middle of that gap, bias first, scaled so that the nearest rows score ±1."""
        if self._widest is None or self._used is None:
            return self._widest.coefficients if self._widest else None
        line = np.zeros(self.dataset.features.count + 1)
        line[np.append(0, self._used + 1)] = self._widest.coefficients
        return list(line.tolist())

    @property
    def support_rows(self) -> list[int]:
        """Every row on the edge of that gap."""
        return self._widest.support_rows if self._widest else []

    @cached_property
    def bound(self) -> float | None:
        if self._no_line:
            return None
        if not self.separable:
            self.reasons["bound"] = "it holds only for separable rows"
        elif reason := why_no_bound(self.rule):
            self.reasons["bound"] = reason
        elif self.margin is None:
            self.reasons["bound"] = "the margin is not known"
        else:
            return _bound(self._vectors.radius, self.margin)
        return None

    @cached_property
    def standardized_bound(self) -> float | None:
        transform = self.dataset.transform
        # Centring moves the origin, so without a bias the rows may no longer be separable.
        if self.bound is None or transform.means is not None or not self.rule.has_bias:
            return None
        scaled = self._data.transformed(degree=transform.degree, standardize=True)
        vectors = Vectors.of(scaled, self.rule)
        margin = self._ask("standardized_bound", partial(largest_margin, scaled, vectors))
        return margin and _bound(vectors.radius, margin)

    @cached_property
    def suspect_rows(self) -> list[int]:
        """A few rows without which the rest are separable."""
        if self.overlap_rows:
            self.reasons["suspect_rows"] = "the classes overlap"
            return []
        return self._in_the_way

    @cached_property
    def overlap_rows(self) -> list[int]:
        """The same set, where it is so much of a class that its rows cannot be called suspects."""
        return self._in_the_way if self.overlapped else []

    @cached_property
    def overlapped(self) -> tuple[str, int, int] | None:
        """The class that overlaps most: its name, its rows in the way, and all its rows."""
        if not self.rule.has_bias:  # Then it may be only the origin that is in the way.
            return None
        data = self.dataset
        sizes = np.bincount(data.codes, minlength=len(data.classes))
        codes = data.codes[data.rows.searchsorted(self._in_the_way)]
        lost = np.bincount(codes, minlength=len(sizes))
        shares = np.where(lost >= _OVERLAP_ROWS, lost / np.maximum(sizes, 1), 0)
        worst = int(shares.argmax())
        if shares[worst] < _OVERLAP_SHARE:
            return None
        return data.classes[worst], int(lost[worst]), int(sizes[worst])

    @cached_property
    def _in_the_way(self) -> list[int]:
        if self.separable is not False:
            return []
        if self._by_distance:
            self.reasons["suspect_rows"] = (
                "only identical rows with different labels are in the way"
            )
            return []
        indices = self._ask("suspect_rows", self._suspects)
        return [] if indices is None else list(self.dataset.rows[indices].tolist())

    def _suspects(self, clock: Clock) -> Ints:
        if self.dataset.many:
            return self._many.suspects(clock)
        return find_suspects(self._system, clock)

    @cached_property
    def lone_rows(self) -> list[int]:
        """If there is just one suspect: every row that would do in its place, and itself."""
        if len(self.suspect_rows) != 1 or len(self.conflict_rows) == 1 or self.dataset.many:
            return []
        conflict = self.dataset.rows.searchsorted(self.conflict_rows)
        indices = self._ask("lone_rows", lambda clock: lone_culprits(self._system, conflict, clock))
        return [] if indices is None else list(self.dataset.rows[indices].tolist())

    @cached_property
    def _identical(self) -> tuple[list[list[int]], list[list[int]]]:
        return identical_rows(self.dataset)

    @property
    def duplicate_rows(self) -> list[list[int]]:
        return self._identical[0]

    @property
    def contradicting_rows(self) -> list[list[int]]:
        return self._identical[1]

    def as_json(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in _FIELDS}

    def __repr__(self) -> str:
        return f"Diagnosis(separable={self.separable}, conflict_rows={self.conflict_rows})"


def _bound(radius: float, margin: float) -> float:
    return plain_number(float(f"{(radius / margin) ** 2:.10g}"))


def diagnose(dataset: Dataset, rule: Rule | None = None, *, seconds: float = SECONDS) -> Diagnosis:
    """Say whether lines can separate the classes. Each question gets `seconds` at most.

    >>> gate = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1])
    >>> found = diagnose(gate)
    >>> found.separable, found.needs_bias, found.bound
    (True, True, 51)
    """
    return Diagnosis(dataset, rule or Rule(), seconds)
