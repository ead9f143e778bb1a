"""The fields of a diagnosis: which questions apply, and why any has no answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints
from perceptron_tui.diagnosis import margin as margins
from perceptron_tui.diagnosis.deciding import Decider, curved_kernel
from perceptron_tui.diagnosis.remedies import working_curve
from perceptron_tui.diagnosis.solvers import Clock, Undecided
from perceptron_tui.diagnosis.suspects import is_enough_alone
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import html_table, plain_number, rows_text

_SECONDS = 30.0
# A class that would lose this many rows, and this share of itself, has more than stray labels.
_OVERLAP_ROWS, _OVERLAP_SHARE = 20, 0.2
_OF_A_LINE = (
    *("needs_bias", "radius", "margin", "bound", "standardized_bound"),
    *("geometric_margin", "widest_line", "support_rows"),
)
_FIELDS = (
    *("separable", *_OF_A_LINE, "overlapping_pairs", "conflict_rows", "suspect_rows"),
    *("overlap_rows", "duplicate_rows", "contradicting_rows", "remedy"),
)


class Diagnosis:
    """The fields of `diagnose --json`. The verdict is found at once, the rest when first read.

    A field that could not be found is None or empty, and `reasons` says why under its name.
    """

    def __init__(
        self,
        dataset: Dataset,
        rule: Rule,
        seconds: float = _SECONDS,
        progress: Progress = unwatched,
    ) -> None:
        self.dataset, self._data, self._given_rule = dataset, dataset, rule
        # Winnow's default threshold depends on the data, and decides which lines it can draw.
        self.rule = rule.fitted(dataset) if rule.update_rule.multiplies else rule
        self._seconds, self._progress = seconds, progress
        self._reasons: dict[str, str] = {}
        self._used: Ints = np.arange(dataset.features.count)
        if dataset.features.is_sparse:  # The solvers are spared the columns that are always zero.
            self._used = (
                dataset.features.used_columns() if dataset.features.size else self._used[:1]
            )
            used = dataset.features.select(self._used)
            self._data = replace(dataset, columns=used, features=used)
        self._decider = Decider(self._data, self.rule)
        self.separable: bool | None = None
        self.conflict_rows: list[int] = []
        with self._finding("separable") as clock:
            conflict = self._decider.conflict(clock)
            self.separable = conflict is None
            self.conflict_rows = [] if conflict is None else dataset.rows[conflict].tolist()
        self.has_one_line = not (dataset.is_multiclass or curved_kernel(rule))
        if not self.has_one_line:
            reason = "it is measured only for a straight line between two classes"
            self._reasons |= dict.fromkeys(_OF_A_LINE, reason)

    @contextmanager
    def _finding(self, field: str) -> Iterator[Clock]:
        """Start the clock for one field. If the work ends in Undecided, note why and go on."""
        try:
            yield Clock(self._seconds, self._progress)
        except Undecided as error:
            self._reasons[field] = str(error)

    @cached_property
    def overlapping_pairs(self) -> list[list[str]]:
        """The pairs of classes that are proven inseparable, even with no other class present."""
        names, pairs = self.dataset.classes, []
        if not self.dataset.is_multiclass:
            return [list(names)] if self.separable is False else []
        if not self.separable:
            with self._finding("overlapping_pairs") as clock:
                for (first, second), _ in self._decider.overlaps(clock):
                    pairs.append([names[first], names[second]])
        return pairs

    @cached_property
    def needs_bias(self) -> bool | None:
        """Whether a line with a bias separates the rows, and none without one does."""
        if self.separable is not None and self.has_one_line:
            if self.separable != self.rule.has_bias:
                return False
            other = Decider(self._data, Rule(bias="none" if self.rule.has_bias else "one"))
            with self._finding("needs_bias") as clock:
                return (other.conflict(clock) is None) != self.separable
        return None

    @cached_property
    def radius(self) -> float | None:
        if not self.has_one_line:
            return None
        return margins.radius_and_bias_input(self._data.features.squared_lengths, self.rule)[0]

    @cached_property
    def margin(self) -> float | None:
        """Novikoff's margin, on the run's own vectors: the bias is inside the norm."""
        if self.separable and self.has_one_line:
            with self._finding("margin") as clock:
                if self.rule.threshold and not self.rule.has_bias:
                    raise Undecided("with a threshold and no bias, the line misses the origin")
                return margins.largest_margin(self._data, self.rule, clock)
        return None

    @cached_property
    def _widest(self) -> margins.WidestLine | None:
        if self.separable and self.has_one_line:
            with self._finding("geometric_margin") as clock:
                return margins.widest_line(self._data, clock)
        return None

    @property
    def geometric_margin(self) -> float | None:
        """Half the widest gap between the classes: the bias is free, whatever the rule."""
        return self._widest.margin if self._widest else None

    @property
    def widest_line(self) -> list[float] | None:
        """The middle of that gap, bias first, scaled so that the nearest rows score ±1."""
        if self._widest is None:
            return None
        line = np.zeros(self.dataset.features.count + 1)
        line[np.append(0, self._used + 1)] = self._widest.coefficients
        return list(line.tolist())

    @property
    def support_rows(self) -> list[int]:
        """Every row on the edge of that gap."""
        return self._widest.support_rows if self._widest else []

    @cached_property
    def bound(self) -> float | None:
        """Novikoff's bound: the most updates that the perceptron can make on these rows."""
        rule = self.rule
        if self.has_one_line:
            with self._finding("bound"):
                if not self.separable:
                    raise Undecided("it holds only for separable rows")
                if not rule.update_rule.textbook:
                    raise Undecided("it holds only for the perceptron rule")
                if rule.decay or rule.balance:
                    raise Undecided("it holds only when every step has the same rate")
                if any(rule.start or ()) or rule.threshold or rule.margin:
                    raise Undecided("it holds only when start, threshold and margin are zero")
                if self.margin is None or self.radius is None:
                    raise Undecided("the margin is not known")
                return _bound(self.radius, self.margin)
        return None

    @cached_property
    def standardized_bound(self) -> float | None:
        # Centring moves the origin, so without a bias the rows may no longer be separable.
        if self.bound and self.rule.has_bias and self.dataset.preprocessor.means is None:
            with self._finding("standardized_bound") as clock:
                return _bound(*margins.standardized_margin(self.dataset, self.rule, clock))
        return None

    @cached_property
    def _removed(self) -> Ints:
        """The indices of a few rows without which the rest are separable."""
        if self.separable is False:
            with self._finding("suspect_rows") as clock:
                return self._decider.rows_to_remove(clock)
        return np.empty(0, np.int64)

    @cached_property
    def overlapped(self) -> tuple[str, int, int] | None:
        """A class that loses too many rows to blame wrong labels: its name, loss and size."""
        if not self.rule.has_bias:  # Then it may be only the origin that is in the way.
            return None
        sizes = np.bincount(self.dataset.codes)
        lost = np.bincount(self.dataset.codes[self._removed], minlength=len(sizes))
        shares = np.where(lost >= _OVERLAP_ROWS, lost / np.maximum(sizes, 1), 0)
        if shares[worst := int(shares.argmax())] < _OVERLAP_SHARE:
            return None
        self._reasons["suspect_rows"] = "the classes overlap"
        return self.dataset.classes[worst], int(lost[worst]), int(sizes[worst])

    @property
    def suspect_rows(self) -> list[int]:
        """The rows whose removal makes the rest separable, if they are few."""
        return [] if self.overlapped else list(self.dataset.rows[self._removed].tolist())

    @property
    def overlap_rows(self) -> list[int]:
        """The same rows, if they are too many."""
        return list(self.dataset.rows[self._removed].tolist()) if self.overlapped else []

    @cached_property
    def lone_rows(self) -> list[int]:
        """Every row whose removal alone makes the rest separable. Each is in every conflict."""
        if len(self.suspect_rows) == 1 < len(self.conflict_rows) and not self.dataset.is_multiclass:
            conflict = self.dataset.rows.searchsorted(self.conflict_rows)
            with self._finding("lone_rows") as clock:
                system = self._decider.inequalities
                enough = [is_enough_alone(system, conflict, index, clock) for index in conflict]
                return list(self.dataset.rows[conflict[enough]].tolist())
        return []

    @property
    def duplicate_rows(self) -> list[list[int]]:
        return self._decider.identical[True]

    @property
    def contradicting_rows(self) -> list[list[int]]:
        return self._decider.identical[False]

    @cached_property
    def remedy(self) -> str | None:
        """An option that was checked to help with rows that are not separable, if one was found."""
        if self.separable is False and self.needs_bias:
            return None if "bias" in self.rule.update_rule.refuses else "--bias one"
        is_curved = self.dataset.preprocessor.degree > 1 or curved_kernel(self.rule)
        if not is_curved and len(self._removed):
            with self._finding("remedy") as clock:
                return working_curve(self.dataset, self._given_rule, len(self._removed), clock)
        return None

    def reason(self, field: str) -> str | None:
        """Why one field is missing. Only that field is worked out."""
        getattr(self, field)
        return self._reasons.get(field)

    @property
    def reasons(self) -> dict[str, str]:
        """Why each missing field is missing. Reading this works out every field."""
        return {field: reason for field in _FIELDS if (reason := self.reason(field))}

    def as_json(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in (*_FIELDS, "reasons")}

    def __repr__(self) -> str:
        return f"Diagnosis(separable={self.separable}, conflict_rows={self.conflict_rows})"

    def _repr_html_(self) -> str:
        facts = {"separable": {True: "yes", False: "no", None: "not known"}[self.separable]}
        if self.bound is not None:
            facts["most updates needed"] = f"{self.bound:,}"
        rows = {"cannot all be right": self.conflict_rows, "separable without": self.suspect_rows}
        facts |= {name: rows_text(found) for name, found in rows.items() if found}
        return html_table("Diagnosis", facts)


def _bound(radius: float, margin: float) -> float:
    return plain_number(float(f"{(radius / margin) ** 2:.10g}"))


def diagnose(dataset: Dataset, rule: Rule | None = None, *, seconds: float = _SECONDS) -> Diagnosis:
    """Say whether lines can separate the classes. Each question gets `seconds` at most.

    >>> gate = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1])
    >>> found = diagnose(gate)
    >>> found.separable, found.needs_bias, found.bound
    (True, True, 51)
    """
    return Diagnosis(dataset, rule or Rule(), seconds)
