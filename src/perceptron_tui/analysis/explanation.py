"""The arithmetic of one visit, with the real numbers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.text import clipped, short_text
from perceptron_tui.engine.classifier import Linear, Standing
from perceptron_tui.engine.options import Rule

_MOST_TERMS = 12
_OVERSHOT = " (it overshot)"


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
        self._digits = 16 if exact else 8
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

    def vector(self, numbers: Iterable[Fraction]) -> str:
        return f"({', '.join(map(self.text, numbers))})"

    def sum_text(self, count: int) -> str:
        """The score as a sum of its largest terms and the rest."""
        columns, width = sorted(self.largest_terms(count)), self._features.count
        terms = [self.text(self.bias)] * self._rule.has_bias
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
        return self.standing.words + at


def explain_visit(dataset: Dataset, rule: Rule, visit: Visit, exact: bool, width: int) -> list[str]:
    """Three lines of about this width."""
    features, index, after, step = dataset.features.count, visit.index, visit.after, visit.step
    old = Arithmetic(dataset, rule, index, visit.before, exact)
    row, name = int(dataset.rows[index]), dataset.class_of(old.label)
    who = f"row {row}" + (f" (id {clipped(dataset.id_of(row), 16)})" if dataset.id_of else "")
    label = f"y = {old.label:+}" + (f" ({clipped(name, 20)})" if name != str(old.label) else "")

    def row_line(count: int) -> str:
        values = ", ".join(old.text(old.value(column)) for column in range(count))
        return f"{who}   x = ({values}{', ...' * (count < features)})   {label}"

    def score_line(count: int) -> str:
        return f"score   {old.sum_text(count)}, {old.verdict()}"

    bare_score = f"score   {old.text(old.score)}, {old.verdict()}"
    lines = [_fitted(row_line, features, width), _fitted(score_line, features, width)]
    lines[1] = lines[1] if len(lines[1]) <= width else bare_score
    if after is None:
        return [*lines, "update  none: the weights stay as they are"]

    new = Arithmetic(dataset, rule, index, after, exact)
    cut = rule.threshold
    overshot = not new.standing and 0 < 2 * abs(old.score - cut) < abs(new.score - cut)
    state = "right" if not new.standing else "still wrong"
    outcome = f"score now {new.text(new.score)}, {state}"
    move = ("+" if step > 0 else "-") + (" " if abs(step) == 1 else f" {old.text(abs(step))}×")

    def update_line(count: int) -> str:
        if count == features:
            lead = slice(not rule.has_bias, None)
            was, now = (a.vector([a.bias, *map(a.weight, range(count))][lead]) for a in (old, new))
            added = old.vector(
                [rule.bias_gain(dataset.features), *map(old.value, range(count))][lead]
            )
            whole = f"update  {was} {move}{added} = {now}; {outcome}"
            return (
                whole
                if len(whole + _OVERSHOT * overshot) <= width
                else f"update  w {move}x = {now}; {outcome}"
            )
        changes = [f"b {old.text(old.bias)} -> {new.text(new.bias)}"] * rule.has_bias + [
            f"w{c + 1} {old.text(old.weight(c))} -> {new.text(new.weight(c))}"
            for c in sorted(old.largest_terms(count))
        ]
        return f"update  w {move}x: {', '.join([*changes, '...'])}; {outcome}"

    update = _fitted(update_line, features, width)
    update = update if len(update) <= width else f"update  w {move}x; {outcome}"
    return [*lines, update + _OVERSHOT * (overshot and len(update + _OVERSHOT) <= width)]


def _fitted(line_with: Callable[[int], str], features: int, width: int) -> str:
    """The line with as many features as fit."""
    if features <= _MOST_TERMS and len(line := line_with(features)) <= width:
        return line
    line = line_with(0)
    for count in range(1, min(features, _MOST_TERMS)):
        if len(longer := line_with(count)) > width:
            break
        line = longer
    return line
