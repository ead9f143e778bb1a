"""The arithmetic of one visit, with the real numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from perceptron_tui.analysis.numbers import EXACT_DIGITS, FLOAT_DIGITS, aligned
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.text import clipped, short_text
from perceptron_tui.engine.classifiers.base import Standing
from perceptron_tui.engine.classifiers.linear import Linear
from perceptron_tui.engine.options import Rule

_MOST_TERMS = 12
_SCORE_ROOM = 40
_OVERSHOT = (
    "It overshot: a step adds the whole row, however small the miss was.",
    "Overshot: a step ignores how small the miss was",
    "Overshot: steps have one size",
)

Tone = Literal["plain", "dim", "bold", "wrong", "right"]
Spans = list[tuple[str, Tone]]


@dataclass(frozen=True)
class Visit:
    index: int
    before: Linear
    after: Linear | None = None
    """None if it made no update."""
    step: Fraction = Fraction(0)
    """The update added this many times the row."""


class Arithmetic:
    """One row under one set of weights."""

    def __init__(self, dataset: Dataset, rule: Rule, index: int, line: Linear, exact: bool) -> None:
        self._features, self._rule, self._index, self._line = dataset.features, rule, index, line
        self._digits = 16 if exact else 7
        self.label, self.bias = int(dataset.labels[index]), line.bias
        self.score = line.score(dataset.features, index)
        self.standing = line.criterion.standing(self.label, self.score)

    def weight(self, column: int) -> Fraction:
        return self._line.parameter(column + 1)

    def value(self, column: int) -> Fraction:
        return self._features.exact(self._index, column)

    def largest_terms(self, count: int) -> list[int]:
        """The columns that add most to the score, or that are largest where none does."""
        row = np.abs(self._features.row(self._index))
        return list(np.lexsort((-row, -np.abs(self._line.floats[1:]) * row))[:count].tolist())

    def text(self, number: Fraction) -> str:
        return short_text(number, self._digits)

    def factor(self, number: Fraction) -> str:
        return f"({self.text(number)})" if number < 0 else self.text(number)

    def sum_text(self, count: int) -> str:
        """The score as a sum of its largest terms and the rest."""
        columns, width = sorted(self.largest_terms(count)), self._features.count
        terms = [self.text(self.bias)] if self._rule.has_bias else []
        terms += [f"{self.text(self.weight(c))}×{self.factor(self.value(c))}" for c in columns]
        if count < width:
            rest = self.score - self.bias - sum(self.weight(c) * self.value(c) for c in columns)
            terms.append(f"{self.text(rest)} ({width - count} more)")
        total = " + ".join(terms).replace("+ -", "- ").replace("+ ~-", "- ~")
        return f"{total} = {self.text(self.score)}"

    def verdict(self) -> str:
        rule = self._rule
        at = f" (threshold {self.text(rule.threshold)})" if rule.threshold else ""
        if self.score == rule.threshold:
            return f"on the line{at}, which counts as {'a mistake' if self.standing else 'right'}"
        if self.standing == Standing.INSIDE_THE_MARGIN:
            return f"inside the margin of {self.text(rule.margin)}{at}"
        return ("wrong" if self.standing else "right") + at


class Explanation(NamedTuple):
    headline: str
    lines: list[Spans]

    @property
    def plain(self) -> list[str]:
        return [self.headline, *("".join(text for text, _ in line).rstrip() for line in self.lines)]


def explain_visit(
    dataset: Dataset, rule: Rule, visit: Visit, exact: bool, width: int
) -> Explanation:
    """The update as a column sum under the weights' names, with the scores beside it."""
    old = Arithmetic(dataset, rule, visit.index, visit.before, exact)
    row, size = int(dataset.rows[visit.index]), abs(visit.step) or Fraction(1)
    who = f"row {row}" + (f" (id {clipped(dataset.id_of(row), 16)})" if dataset.id_of else "")
    headline = (
        f"{who} is class {clipped(dataset.class_of(old.label), 20)}, "
        f"{'but' if old.standing else 'and'} scored {old.text(old.score)}"
    )
    times = "" if size == 1 else f"{old.text(size)}×"
    added = f"{'+' if visit.step > 0 else '-'} {times}row {row}"
    labels = ["", "before", added, "after"] if visit.after else ["", "weights", f"row {row}"]

    def column(place: int) -> list[str]:
        value = old.value(place - 1) if place else rule.bias_gain(dataset.features)
        numbers = [visit.before.parameter(place), size * value]
        numbers += [visit.after.parameter(place)] if visit.after else []
        cells = aligned(numbers, EXACT_DIGITS if exact else FLOAT_DIGITS)
        name = clipped(dataset.features.weight_name(place - 1), 16) if place else "b"
        return [cells.heading(name), *cells.texts]

    places = [0] if rule.has_bias else []
    places += [place + 1 for place in old.largest_terms(_MOST_TERMS)]
    total = dataset.features.count + rule.has_bias
    table = _table(labels, places, total, column, width)
    room = width - len(table[0])

    remarks: list[Spans] = [[], _score(old, dataset.features.count, room), []]
    if visit.after:
        new = Arithmetic(dataset, rule, visit.index, visit.after, exact)
        miss, gain = abs(old.score - rule.threshold), abs(new.score - rule.threshold)
        if not new.standing and 0 < 2 * miss < gain:
            remarks[2] = [(next((text for text in _OVERSHOT if len(text) <= room), ""), "dim")]
        outcome: Spans = [("still wrong", "wrong") if new.standing else ("right", "right")]
        remarks.append([("score ", "dim"), (f"{new.text(new.score)}  ", "plain"), *outcome])
    else:
        remarks[2] = [("The weights stay as they are.", "dim")]
    tones: list[Tone] = ["dim", "plain", "plain", "bold"]
    indent = max(map(len, labels))
    lines: list[Spans] = [
        [(text[:indent], "dim"), (text[indent:], tone), *remark]
        for text, tone, remark in zip(table, tones, remarks, strict=False)
    ]
    return Explanation(headline, lines)


def _table(
    labels: list[str], places: list[int], total: int, column: Callable[[int], list[str]], width: int
) -> list[str]:
    """Lines of equal length, with as many of the places as leave room for the scores."""
    indent, gap = max(map(len, labels)), 3 if width > 100 else 2
    columns: dict[int, list[str]] = {}
    room = width - indent - (_SCORE_ROOM if width > 100 or total > 6 else 29)
    for place in places:
        cells = column(place)
        size = gap + max(3, *map(len, cells))
        if len(columns) > 1 and size > room:
            break
        columns[place], room = [cell.rjust(size) for cell in cells], room - size
    more = " ..." if len(columns) < total else ""
    return [
        label.ljust(indent) + "".join(columns[p][line] for p in sorted(columns)) + more + " " * gap
        for line, label in enumerate(labels)
    ]


def _score(sums: Arithmetic, features: int, room: int) -> Spans:
    """With as many terms as fit."""
    verdict = sums.verdict()
    tone: Tone = "wrong" if sums.standing else "right"
    counts = range(min(features, _MOST_TERMS, room // 8), 0, -1)
    for words in (verdict, verdict.split(",")[0]):
        sums_in_full = (sums.sum_text(count) for count in counts)
        if text := next((t for t in sums_in_full if len(t + words) + 8 <= room), None):
            return [("score ", "dim"), (f"{text}  ", "plain"), (words, tone)]
    return [("score ", "dim"), (f"{sums.text(sums.score)}  ", "plain"), (words, tone)]
