"""The answer key of --worked: the data and a table of the visits, or the same left blank."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.engine.run import Result
from perceptron_tui.engine.trainer import UpdateChunk
from perceptron_tui.errors import PerceptronError
from perceptron_tui.explain.arithmetic import Arithmetic, Visit
from perceptron_tui.explain.markup import Latex, Markdown
from perceptron_tui.explain.numbers import Notation, without_noise
from perceptron_tui.explain.score import ScoreSum, vectors_of
from perceptron_tui.text import rows_text

MOST_VISITS, MOST_WEIGHTS = 2000, 100
_KEPT = {"best": "The pocket weights", "average": "The average over all visits"}
_HEADINGS = "Epoch", "Row", "Score", "Prediction", "Verdict", "Step", "Change", "New weights"
_WIDTHS = 3, 3, 11, 5, 7, 10, 9, 9


class AnswerKey:
    """Follows a run. Nothing is written until it ends, so a refusal never leaves half a key."""

    def __init__(self, problem: Problem, markup: str) -> None:
        weights = max(problem.width, problem.dataset.features.count)
        sizes = ("weight", weights, MOST_WEIGHTS), ("row", problem.rows, MOST_VISITS)
        for noun, count, limit in sizes:
            if count > limit:
                raise PerceptronError(
                    f"--worked writes out every {noun}, and this run has {count:,}. The limit is "
                    f"{limit:,}. Use fewer rows or features, or use --visits."
                )
        self._problem, self._data, self._rule = problem, problem.dataset, problem.rule
        self._write = Latex() if markup == "latex" else Markdown()
        self._notation = Notation(problem.units.exact, in_full=True)
        self._weights = problem.units.start
        self._visits: list[tuple[int, Visit]] = []
        """Each visit with its epoch."""
        self._updated_at: list[int] = []
        self._next_visit = 0

    def follow(self, chunk: UpdateChunk) -> None:
        """Take in the next part of the run."""
        problem = self._problem
        self._notation = Notation(chunk.exact, in_full=True)
        for at, number in enumerate(chunk.log.visits.tolist()):
            # An epoch's sum is added after the visit to its last row.
            self._pass_to(number + 1 if problem.update_rule.sums_an_epoch else number)
            log, earlier = chunk.log.part(slice(at, at + 1)), np.array(self._updated_at, int)
            visit = Visit.with_update(problem, self._weights, log, earlier)
            self._visits.append((number // problem.rows + 1, visit))
            self._weights = problem.replay(self._weights, log)[-1]
            self._updated_at.append(number)
            self._next_visit = problem.order.visit_after(number)
        self._pass_to(chunk.visit)

    def _pass_to(self, end: int) -> None:
        """Add the visits before `end`, none of which changed the weights."""
        problem, numbers = self._problem, range(self._next_visit, end)
        sums = len(self._updated_at) if problem.update_rule.sums_an_epoch else 0
        if len(self._visits) - sums + len(numbers) > MOST_VISITS:
            raise PerceptronError(
                f"--worked writes at most {MOST_VISITS:,} visits, and this run makes more. "
                "Shorten it with --epochs or --max-updates, or use --visits."
            )
        for number in numbers:
            visit = Visit.without_update(problem, number, self._weights)
            self._visits.append((number // problem.rows + 1, visit))
            self._next_visit = number + 1

    def text(self, result: Result) -> Iterator[str]:
        write, keep = self._write, self._rule.keep
        sections = self._sections([self._cells(*each) for each in self._visits])
        ending = [write.plain(result.ending.words(result.wrong, keep))]
        ending.append(self._titled("Final weights", self._problem.classifier(self._weights)))
        if keep in _KEPT:
            ending.append(self._titled(_KEPT[keep], result.line))
        yield write.document("Answer key", sections | {"Result": write.bullets(ending)})

    def blank_text(self, result: Result) -> Iterator[str]:
        """The question sheet. Its table has an empty line for each line of the key's."""
        yield self._write.document("Exercise", self._sections([{} for _ in self._visits]))

    def _sections(self, rows: list[dict[str, str]]) -> dict[str, str]:
        rule, write, widths = self._rule, self._write, dict(zip(_HEADINGS, _WIDTHS, strict=True))
        if rule.update_rule.fixed_steps and not (rule.decay or rule.balance):
            del widths["Step"]  # It is always the rate.
        table = write.table(widths, [[row.get(heading, "") for heading in widths] for row in rows])
        data, start = write.bullets(self._rows()), write.bullets(self._start())
        return {"Data": data, "Start": start, "Visits": table}

    def _rows(self) -> Iterator[str]:
        data, write = self._data, self._write
        for index, (row, code) in enumerate(zip(data.rows, data.codes.tolist(), strict=True)):
            values = write.formula(f"x = {self._tuple(data.features.exact_row(index))}")
            label = "" if data.is_multiclass else ", " + write.formula(f"y = {2 * code - 1:+}")
            yield f"Row {row}: {values}, class {write.quoted(data.classes[code])}{label}"

    def _start(self) -> Iterator[str]:
        problem, data, rule, write = self._problem, self._data, self._rule, self._write
        unused = {"start": True, "seed": not rule.uses_seed, "decay_by": not rule.decay}
        options = [(name, value) for name, value in rule.as_typed().items() if not unused.get(name)]
        listed = ", ".join(f"{name.replace('_', '-')} {value}" for name, value in options)
        yield f"Options: {write.quoted(listed)}"
        scaled = "" if data.preprocessor.means is None else ", standardized"
        yield f"Features{scaled}: {write.quoted(', '.join(data.features.names))}"
        if rule.kernel:
            alpha, term = write.plain("α"), write.formula("α×y×K")
            yield f"Each row has an {alpha}. A score has a term {term} for each {alpha} above 0."
        rounded = f"This run is in float64. Numbers after {write.formula('~')} or "
        rounded += f"{write.formula('≈')} are rounded, so a sum by hand may differ a little."
        yield "Every number is exact." if self._notation.exact else rounded
        yield self._titled("Starting weights", problem.classifier(problem.units.start))
        if self._visits and (rule.shuffles or rule.order_file):
            for epoch in range(1 if problem.order.repeats else self._visits[-1][0]):
                order = problem.order.indices(np.arange(problem.rows) + epoch * problem.rows)
                which = "every epoch" if problem.order.repeats else f"epoch {epoch + 1}"
                yield f"The order of the rows in {which}: {', '.join(map(str, data.rows[order]))}"

    def _cells(self, epoch: int, visit: Visit) -> dict[str, str]:
        """One line of the table, by heading."""
        worked, data, write = Arithmetic(visit, self._notation), self._data, self._write
        cells = {"Epoch": str(epoch), "Change": self._change(worked)}
        cells["New weights"] = self._vectors(visit.after or visit.before)
        if visit.index < 0:
            rows = rows_text(visit.summed_rows, most=len(visit.summed_rows))
            summed = f"the sum of {worked.terms.formula} × row, over {rows}"
            return cells | {"Row": "sum", "Verdict": write.plain(summed)}
        predicted = visit.before.scores(data.features.take(np.array([visit.index]))).predicted[0]
        return cells | {
            "Row": str(worked.old.row),
            "Score": self._score(worked),
            "Prediction": write.quoted(data.classes[predicted]),
            "Verdict": write.plain(worked.old.verdict()),
            "Step": write.quoted(worked.step_texts()[0]) if visit.after or visit.step else "",
        }

    def _score(self, worked: Arithmetic) -> str:
        """The score as a sum. With many classes, each one's score and then the row's margin."""
        old = worked.old
        if not self._data.is_multiclass:
            return self._write.formula(old.sum_text(old.terms))
        sums = {}
        for code, vector in enumerate(vectors_of(worked.visit.before)):
            alone = ScoreSum(self._data, self._rule, old.index, vector, self._notation)
            sums[code] = alone.sum_text(alone.terms)
        margin = self._by_class({old.other: old.margin_text()})
        return f"{self._by_class(sums)}; margin over {margin}"

    def _change(self, worked: Arithmetic) -> str:
        visit, old = worked.visit, worked.old
        if not visit.after:
            return "joins the sum" if visit.step else "none"
        count = len(vectors_of(visit.after)[0].counts)
        move = self._parameters([worked.amount(at) for at in range(count)])
        if visit.index >= 0 and worked.operator != "×":
            move = f"{old.text(abs(visit.step))}×{move}"
        others = {old.other: f"- {move}"} if self._data.is_multiclass else {}
        return self._by_class({old.own: f"{worked.operator} {move}"} | others)

    def _titled(self, title: str, weights: Weights) -> str:
        letter = "α" if self._rule.kernel else "w"
        symbol = self._write.formula(f"(b, {letter})" if self._rule.has_bias else letter)
        return f"{title} {symbol}: {self._vectors(weights)}"

    def _vectors(self, weights: Weights) -> str:
        """The bias, then the weights. One that has cancelled out in float64 reads 0."""
        texts = {}
        for code, vector in enumerate(vectors_of(weights)):
            numbers = [vector.bias, *vector.weights]
            if not (self._notation.exact or self._rule.update_rule.multiplies):
                numbers = [without_noise(each, np.abs(vector.floats).max()) for each in numbers]
            texts[code] = self._parameters(numbers)
        return self._by_class(texts)

    def _by_class(self, formulas: dict[int, str]) -> str:
        """With many classes, each formula follows the name of its class."""
        write, data = self._write, self._data
        names = [f"{write.quoted(name)}: " if data.is_multiclass else "" for name in data.classes]
        return "; ".join(names[code] + write.formula(text) for code, text in formulas.items())

    def _parameters(self, numbers: list[Fraction]) -> str:
        return self._tuple(numbers if self._rule.has_bias else numbers[1:])

    def _tuple(self, numbers: Iterable[Fraction]) -> str:
        return f"({', '.join(map(self._notation.text, numbers))})"
