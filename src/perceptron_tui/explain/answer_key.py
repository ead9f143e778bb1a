"""The answer key of --worked: the data and a table of the visits, or the same left blank."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.engine.run import Result
from perceptron_tui.engine.trainer import UpdateChunk
from perceptron_tui.errors import PerceptronError
from perceptron_tui.explain.arithmetic import Arithmetic, Change, Visit, vectors_of
from perceptron_tui.explain.markup import MARKUPS, Formula, Line, Quoted, Section, Table
from perceptron_tui.explain.numbers import Notation, without_noise
from perceptron_tui.model.linear import Linear
from perceptron_tui.text import rows_text

MOST_VISITS, MOST_NUMBERS = 2000, 100
_KEPT = {"best": "The pocket weights", "average": "The average over all visits"}
_WIDTHS = {
    "Epoch": 3,
    "Row": 3,
    "Score": 11,
    "Prediction": 5,
    "Verdict": 7,
    "Step": 10,
    "Change": 9,
    "New weights": 9,
}


class AnswerKey:
    """Follows a run. Nothing is written until it ends, so a refusal never leaves half a key."""

    def __init__(self, problem: Problem, markup: str) -> None:
        if (numbers := max(problem.width, problem.dataset.features.count)) > MOST_NUMBERS:
            fewer = "rows or features" if problem.gram else "--features"
            raise PerceptronError(
                f"--worked writes out every weight, and this run has {numbers:,}. The limit is "
                f"{MOST_NUMBERS}. Choose fewer {fewer}, or use --visits."
            )
        if problem.rows > MOST_VISITS:
            raise PerceptronError(
                f"--worked lists every row, and this run has {problem.rows:,}. The limit is "
                f"{MOST_VISITS:,}. Use a smaller file, or use --visits."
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
        problem, keep = self._problem, self._problem.rule.keep
        writer = _Writer(problem, result.arithmetic == "exact")
        ending: list[Line] = [
            [result.ending.words(result.wrong, keep)],
            writer.weights("Final weights", problem.classifier(self._weights)),
        ]
        if keep in _KEPT:
            ending.append(writer.weights(_KEPT[keep], result.line))
        rows = [writer.visit(epoch, visit) for epoch, visit in self._entries]
        sections = [*self._question(writer, rows), Section("Result", ending)]
        return self._markup("Answer key", sections)

    def blank_text(self, result: Result) -> Iterator[str]:
        """The question sheet. Its table has an empty line for each line of the key's."""
        writer = _Writer(self._problem, result.arithmetic == "exact")
        return self._markup("Exercise", self._question(writer, [{} for _ in self._entries]))

    def _question(self, writer: "_Writer", rows: list[dict[str, Line]]) -> list[Section]:
        problem, rule = self._problem, self._problem.rule
        start = writer.weights("Starting weights", problem.classifier(problem.units.start))
        widths = dict(_WIDTHS)
        if rule.update_rule.fixed_steps and not (rule.decay or rule.balance):
            del widths["Step"]  # It is always the rate.
        table = Table(widths, [[row.get(heading, []) for heading in widths] for row in rows])
        return [
            Section("Data", list(writer.data())),
            Section("Start", [*writer.setting(), start, *self._orders()]),
            Section("Visits", table),
        ]

    def _orders(self) -> Iterator[Line]:
        """The order of the rows, where a student could not work it out from the options."""
        problem, order = self._problem, self._problem.order
        if not (self._entries and (problem.rule.shuffles or problem.rule.order_file)):
            return
        for epoch in range(1 if order.repeats else self._entries[-1][0]):
            visits = np.arange(problem.rows) + epoch * problem.rows
            rows = ", ".join(map(str, problem.dataset.rows[order.indices(visits)]))
            which = "every epoch" if order.repeats else f"epoch {epoch + 1}"
            yield [f"The order of the rows in {which}: {rows}"]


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

    def data(self) -> Iterator[Line]:
        data = self._data
        for index, (row, code) in enumerate(zip(data.rows, data.codes.tolist(), strict=True)):
            values = Formula(f"x = {self._tuple(data.features.exact_row(index))}")
            label: Line = [] if data.is_multiclass else [", ", Formula(f"y = {2 * code - 1:+}")]
            yield [f"Row {row}: ", values, ", class ", Quoted(data.classes[code]), *label]

    def weights(self, title: str, weights: Weights) -> Line:
        return [f"{title} ", Formula(self._symbol), ": ", *self._vectors(weights)]

    def visit(self, epoch: int, visit: Visit) -> dict[str, Line]:
        """The cells of one line of the table, by heading."""
        worked = Arithmetic(visit, self._notation)
        cells: dict[str, Line] = {
            "Epoch": [str(epoch)],
            "Change": ["joins the sum" if visit.joins_the_sum else "none"],
            "New weights": self._vectors(visit.after or visit.before),
        }
        if visit.after:
            cells["Change"] = self._by_class((c.code, self._change(c)) for c in worked.changes)
        if visit.index >= 0:
            return cells | self._row(worked)
        rows = rows_text(worked.summed_rows, most=len(visit.summed))
        summed = f"the sum of {worked.terms.formula} × row, over {rows}"
        return cells | {"Row": ["sum"], "Verdict": [summed]}

    def _row(self, worked: Arithmetic) -> dict[str, Line]:
        data, old, visit = self._data, worked.old, worked.visit
        predicted = visit.before.scores(data.features.take(np.array([old.index]))).predicted[0]
        cells: dict[str, Line] = {
            "Row": [str(old.row)],
            "Score": self._score(worked),
            "Prediction": [Quoted(data.classes[predicted])],
            "Verdict": [old.verdict()],
        }
        if worked.step_needs_working and (visit.after or visit.joins_the_sum):
            cells["Step"] = [Quoted(worked.step_texts()[0])]
        return cells

    def _score(self, worked: Arithmetic) -> Line:
        """With many classes, each one's score, and then the row's margin."""
        old = worked.old
        if not self._data.is_multiclass:
            return [Formula(old.sum_text(old.terms))]
        values, totals = self._data.features.exact_row(old.index), []
        for code, vector in enumerate(vectors_of(worked.visit.before)):
            bias, *slopes = self._numbers(vector)
            terms = [old.text(bias)] if self._rule.has_bias else []
            pairs = zip(slopes, values, strict=True)
            terms += [f"{old.factor(weight)}×{old.factor(value)}" for weight, value in pairs]
            totals.append(Formula(f"{' + '.join(terms)} = {old.text(old.class_score(code))}"))
        margin: Line = ["; margin over ", *self._whose(old.other), Formula(old.margin_text())]
        return self._by_class(enumerate(totals)) + margin

    def _change(self, change: Change) -> Formula:
        amounts = [change.amount(at) for at in range(len(change.before.counts))]
        move = self._parameters(amounts)
        if change.size is not None:
            move = f"{self._notation.text(change.size)}×{move}"
        elif change.operator == "+":  # An epoch's sum has the rounding errors of the weights.
            pairs = zip(self._numbers(change.before), self._numbers(change.after), strict=True)
            move = self._parameters([now - was for was, now in pairs])
        return Formula(f"{change.operator} {move}")

    def _vectors(self, weights: Weights) -> Line:
        vectors = (self._parameters(self._numbers(vector)) for vector in vectors_of(weights))
        return self._by_class(enumerate(map(Formula, vectors)))

    def _by_class(self, formulas: Iterable[tuple[int, Formula]]) -> Line:
        line: Line = []
        for code, formula in formulas:
            line += ["; ", *self._whose(code), formula]
        return line[1:]

    def _whose(self, code: int) -> Line:
        return [Quoted(self._data.classes[code]), ": "] if self._data.is_multiclass else []

    def _numbers(self, vector: Linear) -> list[Fraction]:
        """The bias, then the weights. One that has cancelled out in float64 reads 0."""
        numbers = [vector.bias, *vector.weights]
        if self._notation.exact or self._rule.update_rule.multiplies:
            return numbers
        size = float(max(map(abs, numbers)))
        return [without_noise(number, size) for number in numbers]

    def _parameters(self, numbers: list[Fraction]) -> str:
        return self._tuple(numbers if self._rule.has_bias else numbers[1:])

    def _tuple(self, numbers: Iterable[Fraction]) -> str:
        return f"({', '.join(map(self._notation.text, numbers))})"
