"""One row's score as a sum of contributions, under any kind of weights."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.engine.problem import Weights
from perceptron_tui.explain.numbers import Notation, equation, without_noise
from perceptron_tui.explain.rows import with_own_value
from perceptron_tui.model.base import Standing
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.rules.options import Rule
from perceptron_tui.text import clipped

_FEW_FEATURES = 4


def vectors_of(weights: Weights) -> list[Linear]:
    """A vector for each of many classes, or else the one vector of weights or of α."""
    if isinstance(weights, MulticlassLinear):
        return weights.vectors
    return [weights.alphas if isinstance(weights, Dual) else weights]


class CategoryReference:
    """Restates weights so that each category's are measured against its most common value.

    Every row has one of a category's values, so only the differences between their weights mean
    anything. The most common value's weight moves into the bias, and no score changes.
    """

    def __init__(self, training: Dataset) -> None:
        self._names = training.features.names
        self.categories: list[tuple[int, range, int | None]] = []
        """Each one's index in `fields`, its features, and that of its most common value, if any."""
        self.values: list[str] = []
        """The most common values, such as `Sex=male`."""
        self._opposites: dict[int, str] = {}
        # In a product of features, a category's effect depends on the rest of the row.
        if not training.preprocessor.flags or training.preprocessor.degree > 1:
            return
        totals = np.asarray(training.columns.values.sum(axis=0))
        for at, field in enumerate(training.fields):
            if field.kind == "category":
                counts, unmarked = totals[field.places], len(field.values) - len(field.places)
                common = int(np.argmax([len(training) - counts[0], *counts][1 - unmarked :]))
                feature = field.places[common - unmarked] if common >= unmarked else None
                self.categories.append((at, field.places, feature))
                self.values.append(f"{field.name}={field.values[common]}")
                if unmarked and common:  # The one feature now stands for the other value.
                    self._opposites[field.start] = f"{field.name}={field.values[0]}"

    def name(self, index: int) -> str:
        """The name of a parameter. The bias is first, in brackets to tell it from any feature."""
        if not index:
            return "(adjusted bias)" if self.categories else "(bias)"
        return self._opposites.get(index - 1) or self._names[index - 1]

    def restated(self, model: Linear) -> Linear:
        counts, bias = model.counts.copy(), model.bias
        for _, features, common in self.categories:
            if common is not None:
                times = 2 if common in self._opposites else 1
                counts[features.start + 1 : features.stop + 1] -= times * model.counts[common + 1]
                bias += model.parameter(common + 1)
        counts[0] = 1
        return Linear(counts, bias, model.weight_unit, model.criterion)


reference_of = lru_cache(1)(CategoryReference)


class Term(NamedTuple):
    """One line of the table of contributions."""

    name: str
    weight: Fraction
    value: Fraction
    in_words: str
    """The name with the row's own value, such as `Age=80`."""

    @property
    def contribution(self) -> Fraction:
        return self.weight * self.value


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
        self._model, self._vector = weights, vectors_of(weights)[0]
        self._values = dataset.features.take(np.array([index]))
        if isinstance(weights, Dual):
            self._vector, self._values = weights.signed, weights.similarities(self._values)
        elif isinstance(weights, MulticlassLinear):
            self._vector = weights.between(self.own, self.other)
        self._terms, values = self._values.cells(0)
        if isinstance(weights, Dual) or self._values.count <= _FEW_FEATURES:
            self._terms, values = np.arange(self._values.count), self._values.row(0)
        self.terms, self.slopes = len(self._terms), self._vector.floats[1:]
        self._sizes, self._products = np.abs(values), np.abs(self.slopes[self._terms] * values)
        self._total = float(self._products.sum() + abs(self._vector.floats[0]))
        self._largest = 0 if rule.update_rule.multiplies else np.abs(self._vector.floats).max()
        self.score, self.bias = self.tidy(score), self.tidy(self._vector.bias)

    def tidy(self, number: Fraction) -> Fraction:
        """A sum of some of the terms, without the digits that are only rounding error."""
        return number if self.exact else without_noise(number, self._total)

    def weight(self, term: int) -> Fraction:
        """In float64, a weight that has cancelled out reads 0, unless that changes the score."""
        weight, value = self._vector.parameter(term + 1), abs(self.value(term))
        size = min(self._largest, self._total / value) if value else 0
        return weight if self.exact else without_noise(weight, size)

    def value(self, term: int) -> Fraction:
        value = self._values.exact(0, term)
        return value if self.exact else without_noise(value)

    def name(self, term: int, as_weight: bool = False) -> str:
        if isinstance(self._model, Dual):
            return f"row {self._training.rows[self._model.support[term]]}"
        if self.dataset.preprocessor.means is not None:
            return with_own_value(self.dataset, self.index, term)
        return self._values.weight_name(term) if as_weight else self._values.names[term]

    def class_name(self, code: int, most: int = 20) -> str:
        return clipped(self.dataset.classes[code], most)

    def class_score(self, code: int) -> Fraction:
        return self.tidy(vectors_of(self._model)[code].score(self.dataset.features, self.index))

    def largest_terms(self, count: int) -> list[int]:
        """The terms that contribute most. Of equal ones, that with the larger value is first."""
        return list(self._terms[np.lexsort((-self._sizes, -self._products))[:count]].tolist())

    @property
    def common_values(self) -> list[str]:
        """The categories' most common values, whose weights `contributions` adds to the bias."""
        return [] if self.rule.kernel else reference_of(self._training).values

    def contributions(self, count: int) -> list[Term]:
        """The bias and the `count` largest terms, and then the rest as one. They sum to the score.

        A category counts as one term, which is measured against its most common value.
        """
        data, one, ranked = self.dataset, Fraction(1), self.largest_terms(self.terms)
        categories = [] if self.rule.kernel else reference_of(self._training).categories
        bias, terms = self.bias, []
        for at, features, common in categories:
            usual = Fraction(0) if common is None else self.weight(common)
            own = sum(self.weight(term) * self.value(term) for term in ranked if term in features)
            bias, ranked = bias + usual, [term for term in ranked if term not in features]
            if weight := self.tidy(own - usual):
                name = f"{data.fields[at].name}={data.cell(self.index, at)}"
                terms.append(Term(name, weight, one, name))
        left = len(terms) + len(ranked) - count
        for term in ranked[:count]:
            name = self.name(term)
            words = name if self.rule.kernel else with_own_value(data, self.index, term, "=")
            terms.append(Term(name, self.weight(term), self.value(term), words))
        terms = sorted(terms, key=lambda term: -abs(term.contribution))[:count]
        if self.rule.has_bias or categories:
            name = "adjusted bias" if categories else "bias"
            terms.insert(0, Term(f"({name})", self.tidy(bias), one, f"the {name}"))
        if left > 0:
            rest = self.tidy(self.score - sum(term.contribution for term in terms))
            terms.append(Term(f"({left:,} more)", rest, one, ""))
        return terms

    def sum_text(self, count: int) -> str:
        """The score as a sum of its `count` largest terms and the rest."""
        shown = sorted(self.largest_terms(count))
        parts = [self.text(self.bias)] if self.rule.has_bias else []
        parts += [f"{self.text(self.weight(t))}×{self.factor(self.value(t))}" for t in shown]
        if count < self.terms:
            rest = self.score - self.bias - sum(self.weight(t) * self.value(t) for t in shown)
            parts.append(f"{self.text(self.tidy(rest))} ({self.terms - count} more)")
        total = " + ".join(parts).replace("+ -", "- ").replace("+ ~-", "- ~") or "0"
        return equation(f"{total} = {self.text(self.score)}")

    def margin_text(self) -> str:
        """With many classes: its own class's score less that of the best other class."""
        own, other = self.class_score(self.own), self.class_score(self.other)
        return equation(f"{self.text(own)} - {self.factor(other)} = {self.text(self.score)}")

    def verdict(self) -> str:
        rule = self.rule
        at = f" (threshold {self.text(rule.threshold)})" if rule.threshold else ""
        if self._on_the_line:
            where = "a tie" if self.dataset.is_multiclass else "on the line"
            return f"{where}{at}, which counts as {'a mistake' if self.standing else 'right'}"
        if self.standing == Standing.INSIDE_THE_MARGIN:
            return f"inside the margin of {self.text(rule.margin)}{at}"
        return ("wrong" if self.standing else "right") + at
