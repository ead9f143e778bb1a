"""The fields of a diagnosis: which questions apply, and why any has no answer."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints
from perceptron_tui.diagnosis.deciding import Decider, curved_kernel, without_zero_columns
from perceptron_tui.diagnosis.margin import (
    WidestLine,
    largest_margin,
    radius_and_bias_input,
    standardized_margin,
    widest_line,
)
from perceptron_tui.diagnosis.remedies import working_curve
from perceptron_tui.diagnosis.solvers import Clock, Undecided
from perceptron_tui.diagnosis.suspects import Overlap, single_removals, worst_overlap
from perceptron_tui.errors import Progress, unwatched
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import html_table, plain_number, rows_text

Answer = TypeVar("Answer")

SECONDS = 30.0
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
    "remedy",
)


class Diagnosis:
    """The fields of `diagnose --json`. The verdict is found at once, the rest when first read.

    A field that could not be found is None or empty, and `reasons` says why under its name.
    """

    def __init__(
        self, dataset: Dataset, rule: Rule, seconds: float = SECONDS, progress: Progress = unwatched
    ) -> None:
        self._given_rule = rule
        # Winnow's default threshold depends on the data, and decides which lines it can draw.
        rule = rule.fitted(dataset) if rule.update_rule.multiplies else rule
        self.dataset, self.rule = dataset, rule
        self._seconds, self._progress = seconds, progress
        self._reasons: dict[str, str] = {}
        self.no_line = _why_no_line(dataset, rule)
        self._data, self._used = without_zero_columns(dataset)
        self._decider = Decider(self._data, rule)
        conflict = self._ask("separable", self._decider.conflict)
        self.separable = None if self._reasons else conflict is None
        self.conflict_rows = self._rows_at(conflict)
        if self.no_line:
            self._reasons |= dict.fromkeys(_OF_A_LINE, self.no_line)

    def _rows_at(self, indices: Ints | None) -> list[int]:
        return [] if indices is None else list(self.dataset.rows[indices].tolist())

    def _ask(self, field: str, question: Callable[[Clock], Answer]) -> Answer | None:
        try:
            return question(Clock(self._seconds, self._progress))
        except Undecided as error:
            self._reasons[field] = str(error)
            return None

    @cached_property
    def overlapping_pairs(self) -> list[list[str]]:
        """The pairs of classes that are proven inseparable, even with no other class present."""
        names = self.dataset.classes
        if not self.dataset.is_multiclass:
            return [list(names)] if self.separable is False else []
        pairs: list[list[str]] = []

        def gather(clock: Clock) -> None:
            for (first, second), _ in self._decider.multiclass.overlaps(clock):
                pairs.append([names[first], names[second]])
            if self._decider.multiclass.unsure_because:
                raise Undecided(self._decider.multiclass.unsure_because)

        if not self.separable:
            self._ask("overlapping_pairs", gather)
        return pairs

    @cached_property
    def needs_bias(self) -> bool | None:
        """Whether a line with a bias separates the rows, and none without one does."""
        if self.separable is None or self.no_line:
            return None
        if self.separable != self.rule.has_bias:
            return False
        decider = Decider(self._data, Rule(bias="none" if self.rule.has_bias else "one"))
        other = self._ask("needs_bias", lambda clock: decider.conflict(clock) is None)
        return None if other is None else other != self.separable

    @cached_property
    def radius(self) -> float | None:
        if self.no_line:
            return None
        longest_squared = float(self.dataset.features.squared_lengths.max())
        return radius_and_bias_input(longest_squared, self.rule)[0]

    @cached_property
    def margin(self) -> float | None:
        """Novikoff's margin, on the run's own vectors: the bias is inside the norm."""
        if not self.separable or self.no_line:
            return None
        if not self.rule.has_bias and self.rule.threshold:
            self._reasons["margin"] = "with a threshold and no bias, the line misses the origin"
            return None
        return self._ask("margin", partial(largest_margin, self._data, self.rule))

    @cached_property
    def _widest(self) -> WidestLine | None:
        if not self.separable or self.no_line:
            return None
        return self._ask("geometric_margin", partial(widest_line, self._data))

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
        if self.no_line:
            return None
        if not self.separable:
            self._reasons["bound"] = "it holds only for separable rows"
        elif reason := _why_no_bound(self.rule):
            self._reasons["bound"] = reason
        elif self.margin is None or self.radius is None:
            self._reasons["bound"] = "the margin is not known"
        else:
            return _bound(self.radius, self.margin)
        return None

    @cached_property
    def standardized_bound(self) -> float | None:
        # Centring moves the origin, so without a bias the rows may no longer be separable.
        if (
            self.bound is None
            or self.dataset.preprocessor.means is not None
            or not self.rule.has_bias
        ):
            return None
        found = self._ask("standardized_bound", partial(standardized_margin, self._data, self.rule))
        return None if found is None else _bound(*found)

    @cached_property
    def suspect_rows(self) -> list[int]:
        """A few rows without which the rest are separable."""
        if self.overlap_rows:
            self._reasons["suspect_rows"] = "the classes overlap"
            return []
        return self._removed

    @cached_property
    def overlap_rows(self) -> list[int]:
        """The same set, when it is too much of a class for wrong labels to explain it."""
        return self._removed if self.overlapped else []

    @cached_property
    def overlapped(self) -> Overlap | None:
        if not self.rule.has_bias:  # Then it may be only the origin that is in the way.
            return None
        return worst_overlap(self.dataset, self.dataset.rows.searchsorted(self._removed))

    @cached_property
    def _removed(self) -> list[int]:
        if self.separable is not False:
            return []
        return self._rows_at(self._ask("suspect_rows", self._decider.suspects))

    @cached_property
    def lone_rows(self) -> list[int]:
        """Every row whose removal alone makes the rest separable, if there is only one suspect."""
        if (
            len(self.suspect_rows) != 1
            or len(self.conflict_rows) == 1
            or self.dataset.is_multiclass
        ):
            return []
        conflict = self.dataset.rows.searchsorted(self.conflict_rows)
        question = partial(single_removals, self._decider.binary, conflict)
        return self._rows_at(self._ask("lone_rows", question))

    @property
    def duplicate_rows(self) -> list[list[int]]:
        return self._decider.identical.duplicates

    @property
    def contradicting_rows(self) -> list[list[int]]:
        return self._decider.identical.contradicting

    @cached_property
    def remedy(self) -> str | None:
        """An option that was checked to help with rows that are not separable, if one was found."""
        if self.separable is not False:
            return None
        if self.needs_bias:
            return None if "bias" in self.rule.update_rule.refuses else "--bias one"
        if self.dataset.preprocessor.degree > 1 or curved_kernel(self.rule) or not self._removed:
            return None
        trials = partial(working_curve, self.dataset, self._given_rule, len(self._removed))
        return self._ask("remedy", trials)

    def reason(self, field: str) -> str | None:
        """Why one field is missing. Only that field is worked out."""
        getattr(self, field)
        return self._reasons.get(field)

    @property
    def reasons(self) -> dict[str, str]:
        """Why each missing field is missing. Reading this works out every field."""
        return {field: reason for field in _FIELDS if (reason := self.reason(field))}

    def _repr_html_(self) -> str:
        facts = {"separable": {True: "yes", False: "no", None: "not known"}[self.separable]}
        if self.separable and self.bound is not None:
            facts["most updates needed"] = f"{self.bound:,}"
        elif self.separable is False:
            rows = {
                "cannot all be right": self.conflict_rows,
                "separable without": self.suspect_rows,
            }
            facts |= {name: rows_text(found) for name, found in rows.items() if found}
        return html_table("Diagnosis", facts)

    def as_json(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in (*_FIELDS, "reasons")}

    def __repr__(self) -> str:
        return f"Diagnosis(separable={self.separable}, conflict_rows={self.conflict_rows})"


def _why_no_line(dataset: Dataset, rule: Rule) -> str | None:
    """Why there is no one line in the features to measure, if there is none."""
    if dataset.is_multiclass:
        return "it is measured for two classes only"
    if kernel := curved_kernel(rule):
        return f"it is measured for lines, and not under the {kernel} kernel"
    return None


def _why_no_bound(rule: Rule) -> str | None:
    """Why Novikoff's bound says nothing of this rule's updates, if it does not."""
    if not rule.update_rule.textbook:
        return "it holds only for the perceptron rule"
    if rule.decay or rule.balance:
        return "it holds only when every step has the same rate"
    if any(rule.start or ()) or rule.threshold or rule.margin:
        return "it holds only when start, threshold and margin are zero"
    return None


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
