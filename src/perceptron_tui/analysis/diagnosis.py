"""Whether training can converge on a dataset, and what stands in the way."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from perceptron_tui.analysis.duplicates import identical_rows
from perceptron_tui.analysis.margin import Vectors, largest_margin
from perceptron_tui.analysis.separability import Inequalities
from perceptron_tui.analysis.solver import Clock, Undecided
from perceptron_tui.analysis.suspects import find_suspects
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import Progress, unwatched
from perceptron_tui.data.text import counted, listed, plain_number, rows_text
from perceptron_tui.data.writing import csv_text, inert
from perceptron_tui.training.rule import Rule

Answer = TypeVar("Answer")

SECONDS = 30.0
_FIELDS = (
    *("separable", "needs_bias", "radius", "margin", "bound", "standardized_bound"),
    *("conflict_rows", "suspect_rows", "duplicate_rows", "contradicting_rows", "reasons"),
)


class Diagnosis:
    """The fields of `diagnose --json`. The verdict is found at once, the rest when first read.

    A field that could not be found is None or empty, and `reasons` says why under its name.
    """

    def __init__(
        self, dataset: Dataset, rule: Rule, seconds: float = SECONDS, progress: Progress = unwatched
    ) -> None:
        self.dataset, self._rule = dataset, rule
        self._seconds, self._progress = seconds, progress
        self.reasons: dict[str, str] = {}
        self._system = Inequalities(dataset, rule)
        conflict = self._ask("separable", self._system.decide)
        self.separable = None if self.reasons else conflict is None
        self.conflict_rows: list[int] = [] if conflict is None else dataset.rows[conflict].tolist()

    def _ask(self, field: str, question: Callable[[Clock], Answer]) -> Answer | None:
        try:
            return question(Clock(self._seconds, self._progress))
        except Undecided as error:
            self.reasons[field] = str(error)
            return None

    def _separable_under(self, field: str, dataset: Dataset, rule: Rule) -> bool | None:
        return self._ask(field, lambda clock: Inequalities(dataset, rule).decide(clock) is None)

    @cached_property
    def needs_bias(self) -> bool | None:
        """Whether a line with a bias separates the rows, and none without one does."""
        if self.separable is None:
            return None
        if self.separable != self._rule.has_bias:
            return False
        other = self._separable_under(
            "needs_bias", self.dataset, Rule(bias="none" if self._rule.has_bias else "one")
        )
        return None if other is None else other != self.separable

    @cached_property
    def radius(self) -> float:
        return Vectors.of(self.dataset, self._rule).radius

    @cached_property
    def margin(self) -> float | None:
        if not self.separable:
            return None
        if not self._rule.has_bias and self._rule.threshold:
            self.reasons["margin"] = "with a threshold and no bias, the line misses the origin"
            return None
        return self._margin_of("margin", self.dataset)

    def _margin_of(self, field: str, dataset: Dataset) -> float | None:
        vectors = Vectors.of(dataset, self._rule)
        return self._ask(field, lambda clock: largest_margin(dataset, vectors, clock))

    @cached_property
    def bound(self) -> float | None:
        rule = self._rule
        if not self.separable:
            self.reasons["bound"] = "it holds only for separable rows"
        elif any(rule.start or ()) or rule.threshold or rule.margin:
            self.reasons["bound"] = "it holds only when start, threshold and margin are zero"
        elif self.margin is None:
            self.reasons["bound"] = "the margin is not known"
        else:
            return _bound(self.radius, self.margin)
        return None

    @cached_property
    def standardized_bound(self) -> float | None:
        transform = self.dataset.transform
        # Centring moves the origin, so without a bias the rows may no longer be separable.
        if self.bound is None or transform.means is not None or not self._rule.has_bias:
            return None
        scaled = self.dataset.transformed(degree=transform.degree, standardize=True)
        margin = self._margin_of("standardized_bound", scaled)
        return margin and _bound(Vectors.of(scaled, self._rule).radius, margin)

    @cached_property
    def suspect_rows(self) -> list[int]:
        if self.separable is not False:
            return []
        indices = self._ask("suspect_rows", lambda clock: find_suspects(self._system, clock))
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

    def suspects_as_csv(self) -> str:
        data = self.dataset
        rows = (
            [
                row,
                inert(data.id_of(row)) if data.id_of else "",
                data.line_of(row) if data.line_of else "",
                inert(data.class_of(data.labels[data.index_of(row)])),
            ]
            for row in self.suspect_rows
        )
        return csv_text([["row", "id", "line", "class"], *rows])

    def __repr__(self) -> str:
        return f"Diagnosis(separable={self.separable}, conflict_rows={self.conflict_rows})"

    def report(self, updates: int | None = None) -> Iterator[str]:
        """Paragraphs, each as soon as it is known. `updates` is how many a run has made."""
        if self.separable is None:
            yield f"Undecided: {self.reasons['separable']}. The rows may or may not be separable."
        elif self.separable:
            yield from self._separable_report(updates)
        else:
            yield from self._inseparable_report()
        if self.contradicting_rows:
            yield f"Identical but with opposite labels: {_groups(self.contradicting_rows)}."
        if self.duplicate_rows:
            yield f"Duplicates: {_groups(self.duplicate_rows)}."

    def _separable_report(self, updates: int | None) -> Iterator[str]:
        yield "Separable: a line gets every row right, so training will converge."
        if self.needs_bias:
            yield "It needs the bias: no line through the origin separates these rows."
        elif self.needs_bias is False:
            yield "It does not need a bias."
        if self.margin is None:
            yield f"Radius {self.radius:.6g}. No margin or bound: {self.reasons['margin']}."
            return
        yield f"Radius {self.radius:.6g}, largest margin {self.margin:.6g}."
        if self.bound is None:
            yield f"No bound on the updates: {self.reasons['bound']}."
            return
        so_far = "" if updates is None else f", and {updates:,} made so far"
        most = _amount(self.bound)
        yield f"Novikoff's bound, (radius / margin)^2: at most {most} updates{so_far}."
        if scaled := self.standardized_bound:
            change = (
                f"{_amount(self.bound / scaled, 1)} times smaller"
                if scaled < self.bound
                else "no gain"
            )
            yield f"With --standardize the bound would be {_amount(scaled)}: {change}."

    def _inseparable_report(self) -> Iterator[str]:
        line = "line" if self._rule.has_bias or self._rule.threshold else "line through the origin"
        line = line if self.dataset.transform.degree == 1 else "curve of this degree"
        rule = self._rule
        if rule.has_bias or rule.tie == "mistake":
            yield f"Not separable: no {line} gets every row right, so more training cannot help."
        else:
            yield (
                f"Not separable: no {line} has every row strictly on its own side. Under --tie "
                f"{rule.tie} a run can still converge, but only with rows exactly on the line."
            )
        if self.needs_bias:
            yield "With a bias one does: use --bias one."
        if len(self.conflict_rows) == 1:
            yield f"Conflict: {rows_text(self.conflict_rows)} is at the origin, and scores 0."
        else:
            yield (
                f"Conflict: {rows_text(self.conflict_rows, 40)} cannot all be right together, "
                "though without any one of them the others can."
            )
        if not self.suspect_rows:
            yield f"No suspects: {self.reasons.get('suspect_rows', 'the solver found none')}."
            return
        yield (
            f"{counted(len(self.suspect_rows), 'suspect')}: without "
            f"{rows_text(self.suspect_rows, 40)} the rest are separable, and none can be put back. "
            "This is one such set, not proof of a wrong label."
        )
        if self.dataset.transform.degree == 1 and not self.needs_bias:
            yield "If the classes meet in a curve, try --degree 2."


def _bound(radius: float, margin: float) -> float:
    return plain_number(float(f"{(radius / margin) ** 2:.10g}"))


def _amount(number: float, places: int = 0) -> str:
    """An upper bound on a count loses nothing by being rounded down."""
    if number >= 1e12:
        return f"{number:.3g}"
    return f"{number:,.{places}f}" if places else f"{int(number):,}"


def _groups(groups: list[list[int]]) -> str:
    pairs = (
        f"rows {' and '.join(map(str, g))}" if len(g) == 2 else rows_text(g, 4) for g in groups
    )
    return listed((f"({pair})" if len(groups) > 1 else pair for pair in pairs), len(groups), 5)


def diagnose(dataset: Dataset, rule: Rule | None = None, *, seconds: float = SECONDS) -> Diagnosis:
    """Say whether a line can separate the classes. Each question gets `seconds` at most.

    >>> gate = Dataset.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, -1, -1, 1])
    >>> found = diagnose(gate)
    >>> found.separable, found.needs_bias, found.bound
    (True, True, 51)
    """
    return Diagnosis(dataset, rule or Rule(), seconds)
