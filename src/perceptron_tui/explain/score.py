"""One row's score as a sum of contributions, under any kind of weights."""

from fractions import Fraction

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine.problem import Weights
from perceptron_tui.explain.numbers import Notation, without_noise
from perceptron_tui.explain.rows import with_own_value
from perceptron_tui.model.base import Standing
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import clipped

_FEW_FEATURES = 4


class ScoreSum:
    """Each term contributes a weight times a value. Among many features, zeros are left out.

    With many classes, the weights are those of the row's own class less those of the best other
    class, so the sum is the row's margin. With a kernel, there is a term α·y × K for each row
    whose α is not 0.
    """

    def __init__(
        self,
        dataset: Dataset,
        rule: Rule,
        index: int,
        weights: Weights,
        notation: Notation,
        training: Dataset | None = None,
    ) -> None:
        """Give `training` as well if `dataset` holds the test rows."""
        self._training = training or dataset
        self.dataset, self.rule, self.index = dataset, rule, index
        self.exact, self.text, self.factor = notation.exact, notation.text, notation.factor
        self.row, self.own = int(dataset.rows[index]), int(dataset.codes[index])
        self.label = 1 if dataset.is_multiclass else 2 * self.own - 1
        score, self.other, self.standing = weights.judge(dataset, index)
        self._on_the_line = score == rule.threshold
        self.noun = "margin" if dataset.is_multiclass else "score"
        self._values, self._at, self._model = dataset.features, index, weights
        if isinstance(weights, Dual):
            row = dataset.features.take(np.array([index]))
            self._vector, self._values, self._at = weights.signed, weights.similarities(row), 0
        elif isinstance(weights, MulticlassLinear):
            self._vector = weights.between(self.own, self.other)
        else:
            self._vector = weights
        self._terms: Ints
        if isinstance(weights, Dual) or self._values.count <= _FEW_FEATURES:
            self._terms, values = np.arange(self._values.count), self._values.row(self._at)
        else:
            self._terms, values = self._values.cells(self._at)
        self.terms, self._sizes = len(self._terms), np.abs(values)
        floats = np.abs(self._vector.floats)
        self._contributions = floats[self._terms + 1] * self._sizes
        self._total, self._largest = float(self._contributions.sum() + floats[0]), floats.max()
        self.score, self.bias = self.tidy(score), self.tidy(self._vector.bias)

    def tidy(self, number: Fraction) -> Fraction:
        """A sum of some of the terms, without the digits that are only rounding error."""
        return number if self.exact else without_noise(number, self._total)

    def weight(self, term: int) -> Fraction:
        weight = self._vector.parameter(term + 1)
        if self.exact:
            return weight
        value = abs(float(self._values.exact(self._at, term)))
        may_cancel = not self.rule.update_rule.multiplies and value > 0
        return without_noise(weight, min(self._largest, self._total / value) if may_cancel else 0)

    def value(self, term: int) -> Fraction:
        value = self._values.exact(self._at, term)
        return value if self.exact else without_noise(value)

    def name(self, term: int, as_weight: bool = False) -> str:
        if isinstance(self._model, Dual):
            return f"row {self._training.rows[self._model.support[term]]}"
        if self.dataset.preprocessor.means is not None:
            return with_own_value(self.dataset, self.index, term)
        return self._values.weight_name(term) if as_weight else self._values.names[term]

    @property
    def slopes(self) -> Floats:
        """Every term's weight."""
        return self._vector.floats[1:]

    def class_name(self, code: int, most: int = 20) -> str:
        return clipped(self.dataset.classes[code], most)

    def class_score(self, code: int) -> Fraction:
        assert isinstance(self._model, MulticlassLinear)
        return self.tidy(self._model.vectors[code].score(self.dataset.features, self.index))

    def largest_terms(self, count: int) -> list[int]:
        """The terms that contribute most. Of equal ones, that with the larger value is first."""
        return list(self._terms[np.lexsort((-self._sizes, -self._contributions))[:count]].tolist())

    def alternatives(self) -> list[tuple[str, str, Fraction]]:
        """The two-valued categories in which the row has the value that adds nothing.

        Each comes with its other value, and with what that would have added to the score.
        """
        data, found = self.dataset, []
        if self._values is data.features and data.preprocessor.flags:
            for field in data.fields:
                two_valued = field.kind == "category" and len(field.values) == 2
                if two_valued and field.places[0] not in self._terms:
                    weight = self._vector.parameter(field.places[0] + 1)
                    found.append((f"{field.name}={field.values[0]}", field.values[1], weight))
        return sorted((each for each in found if each[2]), key=lambda each: -abs(each[2]))

    def sum_text(self, count: int) -> str:
        """The score as a sum of its `count` largest terms and the rest."""
        shown = sorted(self.largest_terms(count))
        parts = [self.text(self.bias)] if self.rule.has_bias else []
        parts += [f"{self.text(self.weight(t))}×{self.factor(self.value(t))}" for t in shown]
        if count < self.terms:
            rest = self.score - self.bias - sum(self.weight(t) * self.value(t) for t in shown)
            parts.append(f"{self.text(self.tidy(rest))} ({self.terms - count} more)")
        total = " + ".join(parts).replace("+ -", "- ").replace("+ ~-", "- ~") or "0"
        return f"{total} = {self.text(self.score)}"

    def margin_text(self) -> str:
        """With many classes: its own class's score less that of the best other class."""
        own, other = self.class_score(self.own), self.class_score(self.other)
        return f"{self.text(own)} - {self.factor(other)} = {self.text(self.score)}"

    def verdict(self) -> str:
        rule = self.rule
        at = f" (threshold {self.text(rule.threshold)})" if rule.threshold else ""
        if self._on_the_line:
            where = "a tie" if self.dataset.is_multiclass else "on the line"
            return f"{where}{at}, which counts as {'a mistake' if self.standing else 'right'}"
        if self.standing == Standing.INSIDE_THE_MARGIN:
            return f"inside the margin of {self.text(rule.margin)}{at}"
        return ("wrong" if self.standing else "right") + at
