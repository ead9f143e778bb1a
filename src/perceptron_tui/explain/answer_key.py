"""The answer key of --worked: a whole run, written out as a student would work it."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby

import numpy as np

from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.engine.run import Result
from perceptron_tui.engine.trainer import UpdateChunk
from perceptron_tui.errors import PerceptronError
from perceptron_tui.explain.arithmetic import Arithmetic, Change, Visit, vectors_of
from perceptron_tui.explain.markup import MARKUPS, Formula, Line, Quoted, Section
from perceptron_tui.explain.numbers import Notation, without_noise
from perceptron_tui.model.linear import Linear
from perceptron_tui.text import rows_text

MOST_VISITS, MOST_NUMBERS = 2000, 100
_KEPT = {"best": "The pocket weights:", "average": "The average over all visits:"}


class AnswerKey:
    """Follows a run. Nothing is written until it ends, so a refusal never leaves half a key."""

    def __init__(self, problem: Problem, markup: str) -> None:
        if (numbers := max(problem.width, problem.dataset.features.count)) > MOST_NUMBERS:
            fewer = "rows or features" if problem.gram else "--features"
            raise PerceptronError(
                f"--worked writes out every weight, and this run has {numbers:,}. The limit is "
                f"{MOST_NUMBERS}. Choose fewer {fewer}, or use --visits."
            )
        self._problem, self._markup = problem, MARKUPS[markup]
        self._weights = problem.units.start.copy()
        self._entries: list[tuple[int, Visit]] = []
        """Each visit with its epoch."""
        self._update_visits: list[int] = []
        self._next_visit = self._rows_visited = 0

    def follow(self, chunk: UpdateChunk) -> None:
        """Take in the next part of the run."""
        problem = self._problem
        for at, number in enumerate(chunk.log.visits.tolist()):
            # An epoch's sum is added after the visit to its last row.
            self._pass_to(number + 1 if problem.update_rule.sums_an_epoch else number)
            log, earlier = chunk.log.part(slice(at, at + 1)), np.array(self._update_visits, int)
            self._add(number, Visit.with_update(problem, self._weights, log, earlier))
            self._weights = problem.replay(self._weights, log)[-1]
            self._update_visits.append(number)
            self._next_visit = problem.order.visit_after(number)
        self._pass_to(chunk.visit)

    def _pass_to(self, end: int) -> None:
        """Add the visits before `end`, none of which changed the weights."""
        for number in range(self._next_visit, end):
            self._add(number, Visit.without_update(self._problem, number, self._weights))
            self._next_visit = number + 1

    def _add(self, number: int, visit: Visit) -> None:
        if visit.index >= 0:
            self._rows_visited += 1
        if self._rows_visited > MOST_VISITS:
            raise PerceptronError(
                f"--worked writes at most {MOST_VISITS:,} visits, and this run makes more. "
                "Shorten it with --epochs or --max-updates, or use --visits."
            )
        self._entries.append((number // self._problem.rows + 1, visit))

    def text(self, result: Result) -> Iterator[str]:
        return self._markup(self._sections(result))

    def _sections(self, result: Result) -> Iterator[Section]:
        problem, keep = self._problem, self._problem.rule.keep
        writer = _Writer(problem, result.arithmetic == "exact")
        start = writer.weights("Starting weights:", problem.classifier(problem.units.start))
        yield Section("Start", [*([line] for line in writer.setting()), start])
        for epoch, entries in groupby(self._entries, key=lambda entry: entry[0]):
            yield Section(f"Epoch {epoch}", [list(writer.visit(visit)) for _, visit in entries])
        ending: list[list[Line]] = [
            [[result.ending.words(result.wrong, keep)]],
            writer.weights("Final weights:", problem.classifier(self._weights)),
        ]
        if keep in _KEPT:
            ending.append(writer.weights(_KEPT[keep], result.line))
        yield Section("Result", ending)


class _Writer:
    """Writes the lines of a key, with every weight and every digit."""

    def __init__(self, problem: Problem, exact: bool) -> None:
        self._data, self._rule = problem.dataset, problem.rule
        self._notation = Notation(exact, in_full=True)
        weights = "α" if problem.gram else "w"
        self._symbol = f"(b, {weights})" if self._rule.has_bias else weights

    def setting(self) -> Iterator[Line]:
        data, rule = self._data, self._rule
        options = rule.as_typed()
        options.pop("start", None)
        if not rule.uses_seed:
            options.pop("seed")
        if not rule.decay:
            options.pop("decay_by")
        listed = ", ".join(f"{name.replace('_', '-')} {value}" for name, value in options.items())
        yield ["Options: ", Quoted(listed)]
        scaled = "" if data.preprocessor.means is None else ", standardized"
        yield [f"Features{scaled}: ", Quoted(", ".join(data.features.names))]
        if rule.kernel:
            terms = Formula("α×y×K")
            yield ["Each row has an α. A score has a term ", terms, " for each α that is not 0."]
        if self._notation.exact:
            yield ["Every number is exact."]
        else:
            yield ["This run is in float64. A number with ", Formula("~"), " before it is rounded."]

    def weights(self, title: str, weights: Weights) -> list[Line]:
        lines: list[Line] = [[title]]
        for code, vector in enumerate(vectors_of(weights)):
            lines.append([*self._whose(code), Formula(f"{self._symbol} = {self._vector(vector)}")])
        return lines

    def visit(self, visit: Visit) -> Iterator[Line]:
        worked = Arithmetic(visit, self._notation)
        if visit.index < 0:
            rows = rows_text(worked.summed_rows, most=len(visit.summed))
            yield [f"The sum of {worked.terms.formula} × row, over ", rows]
        else:
            yield from self._row(worked)
        for change in worked.changes if visit.after else ():
            opening = "New weights of " if self._data.is_multiclass else "New weights: "
            yield [opening, *self._whose(change.code), self._change(change)]

    def _row(self, worked: Arithmetic) -> Iterator[Line]:
        """The row, its score, the verdict and the step."""
        data, old, visit = self._data, worked.old, worked.visit
        values = data.features.exact_row(old.index)
        label: Line = [] if data.is_multiclass else [", ", Formula(f"y = {old.label:+}")]
        row, name = Formula(f"x = {self._tuple(values)}"), Quoted(data.classes[old.own])
        yield [f"Row {old.row}: ", row, ", class ", name, *label]
        if data.is_multiclass:
            for code, vector in enumerate(vectors_of(visit.before)):
                bias, *slopes = self._numbers(vector)
                terms = [old.text(bias)] if self._rule.has_bias else []
                pairs = zip(slopes, values, strict=True)
                terms += [f"{old.factor(weight)}×{old.factor(value)}" for weight, value in pairs]
                total = Formula(f"{' + '.join(terms)} = {old.text(old.class_score(code))}")
                yield ["Score of ", *self._whose(code), total]
            yield ["Margin over ", *self._whose(old.other), Formula(old.margin_text())]
        else:
            yield ["Score: ", Formula(old.sum_text(old.terms))]
        if visit.after:
            sequel, shows_step = "", worked.step_needs_working
        elif visit.joins_the_sum:
            sequel, shows_step = " It joins the sum.", not self._rule.update_rule.fixed_steps
        else:
            sequel, shows_step = " The weights stay as they are.", False
        yield [f"Verdict: {old.verdict()}.{sequel}"]
        if shows_step:
            yield ["Step: ", Quoted(worked.step_texts()[0])]

    def _change(self, change: Change) -> Formula:
        amounts = [change.amount(at) for at in range(len(change.before.counts))]
        move = self._parameters(amounts)
        if change.size is not None:
            move = f"{self._notation.text(change.size)}×{move}"
        elif change.operator == "+":  # An epoch's sum has the rounding errors of the weights.
            pairs = zip(self._numbers(change.before), self._numbers(change.after), strict=True)
            move = self._parameters([now - was for was, now in pairs])
        before, after = self._vector(change.before), self._vector(change.after)
        return Formula(f"{self._symbol} = {before} {change.operator} {move} = {after}")

    def _whose(self, code: int) -> Line:
        return [Quoted(self._data.classes[code]), ": "] if self._data.is_multiclass else []

    def _numbers(self, vector: Linear) -> list[Fraction]:
        """The bias, then the weights. One that has cancelled out in float64 reads 0."""
        numbers = [vector.bias, *vector.weights]
        if self._notation.exact or self._rule.update_rule.multiplies:
            return numbers
        size = float(max(map(abs, numbers)))
        return [without_noise(number, size) for number in numbers]

    def _vector(self, vector: Linear) -> str:
        return self._parameters(self._numbers(vector))

    def _parameters(self, numbers: list[Fraction]) -> str:
        return self._tuple(numbers if self._rule.has_bias else numbers[1:])

    def _tuple(self, numbers: Iterable[Fraction]) -> str:
        return f"({', '.join(map(self._notation.text, numbers))})"
