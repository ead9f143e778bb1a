"""The lines that work one visit: its row, its score, the verdict and the new weights."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.explain.arithmetic import Arithmetic
from perceptron_tui.explain.numbers import without_noise
from perceptron_tui.explain.steps import Visit, step_remarks
from perceptron_tui.explain.worked.markup import Formula, Line, Quoted
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import Several
from perceptron_tui.text import exact_text, rows_text, short_text


def _text(number: Fraction, exact: bool) -> str:
    return exact_text(number) if exact else short_text(without_noise(number), 10)


class _InFull(Arithmetic):
    """Paper has room for every digit."""

    def text(self, number: Fraction) -> str:
        return _text(number, self.exact)


class Working:
    def __init__(self, problem: Problem, exact: bool) -> None:
        self._data, self._rule, self._exact = problem.dataset, problem.rule, exact
        weights = "α" if problem.gram else "w"
        self._symbol = f"(b, {weights})" if self._rule.has_bias else weights

    def weights(self, weights: Weights) -> list[Line]:
        """A line for each vector."""
        return [
            [*self._whose(code), Formula(f"{self._symbol} = {self._vector(vector)}")]
            for code, vector in enumerate(_vectors(weights))
        ]

    def visit(self, visit: Visit) -> list[Line]:
        if visit.index < 0:
            return self._epochs_sum(visit)
        data, old = self._data, self._sums(visit.index, visit.before)
        row = Formula(f"x = {self._tuple(data.features.exact_row(old.index))}")
        label: Line = [] if data.many else [", ", Formula(f"y = {old.label:+}")]
        name = Quoted(data.classes[old.own])
        lines: list[Line] = [[f"Row {data.rows[old.index]}: ", row, ", class ", name, *label]]
        lines += self._scores(old, visit.before)
        verdict = f"Verdict: {old.verdict()}."
        if visit.after:
            return [*lines, [verdict], *self._update(visit, old, visit.after)]
        if old.standing and self._rule.update_rule.sums_an_epoch:
            return [*lines, [f"{verdict} It joins the sum."]]
        return [*lines, [f"{verdict} The weights stay as they are."]]

    def _sums(self, index: int, weights: Weights) -> Arithmetic:
        return _InFull(self._data, self._rule, index, weights, self._exact)

    def _scores(self, old: Arithmetic, weights: Weights) -> Iterator[Line]:
        if not isinstance(weights, Several):
            yield ["Score: ", Formula(old.sum_text(old.terms))]
            return
        values = [old.factor(value) for value in self._data.features.exact_row(old.index)]
        for code, vector in enumerate(weights.vectors):
            bias, *slopes = self._numbers(vector)
            terms = [old.text(bias)] if self._rule.has_bias else []
            terms += [f"{old.factor(w)}×{x}" for w, x in zip(slopes, values, strict=True)]
            total = Formula(f"{' + '.join(terms)} = {old.text(old.class_score(code))}")
            yield ["Score of ", *self._whose(code), total]
        yield ["Lead over ", *self._whose(old.rival), Formula(old.lead_text())]

    def _update(self, visit: Visit, old: Arithmetic, after: Weights) -> Iterator[Line]:
        rule = self._rule
        if rule.rule != "perceptron" or rule.decay or rule.balance:
            yield ["Step: ", Quoted(step_remarks(visit, old, self._sums(old.index, after))[0])]
        size, signs = old.text(abs(visit.step)), {0: "+" if visit.step > 0 else "-"}
        row, gain = self._data.features.exact_row(old.index), rule.bias_gain(self._data.features)
        if rule.kernel:  # An α only grows, and the bias moves the label's way.
            row = [Fraction(index == old.index) for index in range(len(self._data))]
            gain, signs = gain * old.label, {0: "+" if visit.step * old.label > 0 else "-"}
        elif self._data.many:
            signs = {old.own: "+", old.rival: "-"}
        for code, sign in signs.items():
            move = f"{sign} {size}×{self._parameters([gain, *row])}"
            if rule.update_rule.multiplies:
                move = f"× {self._tuple(visit.step if value else Fraction(1) for value in row)}"
            was, now = _vectors(visit.before)[code], _vectors(after)[code]
            opening = "New weights of " if self._data.many else "New weights: "
            yield [opening, *self._whose(code), self._change(was, move, now)]

    def _epochs_sum(self, visit: Visit) -> list[Line]:
        before, after = visit.before, visit.after
        assert isinstance(before, Linear)
        assert isinstance(after, Linear)
        moves = [now - was for was, now in zip(*map(self._numbers, (before, after)), strict=True)]
        rows = rows_text(list(visit.summed), most=len(visit.summed))
        return [
            ["The sum of rate × y × row, over ", rows],
            ["New weights: ", self._change(before, f"+ {self._parameters(moves)}", after)],
        ]

    def _change(self, was: Linear, move: str, now: Linear) -> Formula:
        return Formula(f"{self._symbol} = {self._vector(was)} {move} = {self._vector(now)}")

    def _whose(self, code: int) -> Line:
        return [Quoted(self._data.classes[code]), ": "] if self._data.many else []

    def _numbers(self, vector: Linear) -> list[Fraction]:
        """Bias first. A weight that has cancelled out in float64 reads 0."""
        numbers = [vector.bias, *vector.weights]
        if self._exact or self._rule.update_rule.multiplies:
            return numbers
        size = float(max(map(abs, numbers)))
        return [without_noise(number, size) for number in numbers]

    def _vector(self, vector: Linear) -> str:
        return self._parameters(self._numbers(vector))

    def _parameters(self, numbers: list[Fraction]) -> str:
        return self._tuple(numbers if self._rule.has_bias else numbers[1:])

    def _tuple(self, numbers: Iterable[Fraction]) -> str:
        return f"({', '.join(_text(number, self._exact) for number in numbers)})"


def _vectors(weights: Weights) -> list[Linear]:
    if isinstance(weights, Several):
        return weights.vectors
    return [weights.alphas if isinstance(weights, Dual) else weights]
