"""One row's score as a sum of terms, whichever kind of weights gave it."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.problem import Weights
from perceptron_tui.explain.numbers import EXACT_DIGITS, FLOAT_DIGITS, without_noise
from perceptron_tui.explain.rows import with_own_value
from perceptron_tui.model.base import Standing
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.multiclass import Several
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import clipped, short_text

_FEW_FEATURES = 4


class Arithmetic:
    """A term is a weight times a value. Past a few features, a value of 0 makes no term.

    Among many classes the weights are the row's own class's less its rival's, so the score is its
    lead. In the dual form there is a term α·y × K for each row that has any α.
    """

    def __init__(
        self,
        dataset: Dataset,
        rule: Rule,
        index: int,
        weights: Weights,
        exact: bool,
        training: Dataset | None = None,
    ) -> None:
        """`training` is given where `dataset` is the held-out rows."""
        self._training = training or dataset
        self.dataset, self.rule, self.index, self.exact = dataset, rule, index, exact
        self.own = int(dataset.codes[index])
        self.label = 1 if dataset.many else 2 * self.own - 1
        score, self.rival, self.standing = weights.judge(dataset, index)
        self.on_the_line = score == rule.threshold
        self.noun = "lead" if dataset.many else "score"
        self.digits = EXACT_DIGITS if exact else FLOAT_DIGITS
        self._values, self._place, self._weights = dataset.features, index, weights
        if isinstance(weights, Dual):
            row = dataset.features.take(np.array([index]))
            self._line, self._values, self._place = weights.signed, weights.similarities(row), 0
        elif isinstance(weights, Several):
            self._line = weights.between(self.own, self.rival)
        else:
            self._line = weights
        self._terms: Ints
        if isinstance(weights, Dual) or self._values.count <= _FEW_FEATURES:
            self._terms, values = np.arange(self._values.count), self._values.row(self._place)
        else:
            self._terms, values = self._values.cells(self._place)
        self.terms, self._row = len(self._terms), np.abs(values)
        self._shares = np.abs(self._line.floats[self._terms + 1]) * self._row
        self._size = float(self._shares.sum() + abs(self._line.floats[0]))
        self.score, self.bias = self.tidy(score), self.tidy(self._line.bias)

    def tidy(self, number: Fraction) -> Fraction:
        """A sum of some of the terms, without what is only float64's rounding."""
        return number if self.exact else without_noise(number, self._size)

    def weight(self, term: int) -> Fraction:
        weight = self._line.parameter(term + 1)
        if self.exact:
            return weight
        value = abs(float(self._values.exact(self._place, term)))
        cancels = not self.rule.update_rule.multiplies and value > 0
        return without_noise(weight, min(self._largest, self._size / value) if cancels else 0)

    @cached_property
    def _largest(self) -> float:
        return float(np.abs(self._line.floats).max())

    def value(self, term: int) -> Fraction:
        value = self._values.exact(self._place, term)
        return value if self.exact else without_noise(value)

    def name(self, term: int, as_weight: bool = False) -> str:
        if isinstance(self._weights, Dual):
            return f"row {self._training.rows[self._weights.support[term]]}"
        if self.dataset.preprocessor.means is not None:
            return with_own_value(self.dataset, self.index, term)
        return self._values.weight_name(term) if as_weight else self._values.names[term]

    @property
    def slopes(self) -> Floats:
        """Every term's weight."""
        return self._line.floats[1:]

    def class_name(self, code: int, most: int = 20) -> str:
        return clipped(self.dataset.classes[code], most)

    def class_score(self, code: int) -> Fraction:
        assert isinstance(self._weights, Several)
        return self.tidy(self._weights.vectors[code].score(self.dataset.features, self.index))

    def largest_terms(self, count: int) -> list[int]:
        """Those that add most to the score, or whose values are largest where none does."""
        return list(self._terms[np.lexsort((-self._row, -self._shares))[:count]].tolist())

    def alternatives(self) -> list[tuple[str, str, Fraction]]:
        """A category of two values has no term for its first: that, the other, and its weight."""
        data, found = self.dataset, []
        if self._values is data.features and data.preprocessor.flags:
            for field in data.fields:
                two_valued = field.kind == "category" and len(field.values) == 2
                if two_valued and field.places[0] not in self._terms:
                    weight = self._line.parameter(field.places[0] + 1)
                    found.append((f"{field.name}={field.values[0]}", field.values[1], weight))
        return sorted((each for each in found if each[2]), key=lambda each: -abs(each[2]))

    def text(self, number: Fraction) -> str:
        return short_text(number, 16) if self.exact else short_text(without_noise(number), 7)

    def factor(self, number: Fraction) -> str:
        return f"({self.text(number)})" if number < 0 else self.text(number)

    def sum_text(self, count: int) -> str:
        """The score as a sum of its largest terms and the rest."""
        shown = sorted(self.largest_terms(count))
        parts = [self.text(self.bias)] if self.rule.has_bias else []
        parts += [f"{self.text(self.weight(t))}×{self.factor(self.value(t))}" for t in shown]
        if count < self.terms:
            rest = self.score - self.bias - sum(self.weight(t) * self.value(t) for t in shown)
            parts.append(f"{self.text(self.tidy(rest))} ({self.terms - count} more)")
        total = " + ".join(parts).replace("+ -", "- ").replace("+ ~-", "- ~") or "0"
        return f"{total} = {self.text(self.score)}"

    def lead_text(self) -> str:
        """Among many classes: its own class's score less its rival's."""
        own, rival = self.class_score(self.own), self.class_score(self.rival)
        return f"{self.text(own)} - {self.factor(rival)} = {self.text(self.score)}"

    def verdict(self) -> str:
        rule = self.rule
        at = f" (threshold {self.text(rule.threshold)})" if rule.threshold else ""
        if self.on_the_line:
            where = "a tie" if self.dataset.many else "on the line"
            return f"{where}{at}, which counts as {'a mistake' if self.standing else 'right'}"
        if self.standing == Standing.INSIDE_THE_MARGIN:
            return f"inside the margin of {self.text(rule.margin)}{at}"
        return ("wrong" if self.standing else "right") + at
