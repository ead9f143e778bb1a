"""Follows a run, and writes its start, every visit and its result."""

from collections.abc import Iterator
from itertools import groupby

from perceptron_tui.engine.generator import Batch
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.problem import Problem, Weights
from perceptron_tui.engine.run import Result
from perceptron_tui.errors import PerceptronError
from perceptron_tui.explain.steps import Visit
from perceptron_tui.explain.worked.markup import MARKUPS, Formula, Line, Quoted, Section
from perceptron_tui.explain.worked.working import Working

MOST_VISITS, MOST_NUMBERS = 2000, 100
_KEPT = {"best": "The pocket keeps:", "average": "The average over all visits:"}


class AnswerKey:
    """Nothing is written until the run has ended, so a refusal leaves no half of a key."""

    def __init__(self, problem: Problem, markup: str) -> None:
        if (numbers := max(problem.width, problem.dataset.features.count)) > MOST_NUMBERS:
            fewer = "rows or features" if problem.gram else "--features"
            raise PerceptronError(
                f"--worked writes out every weight, and this run has {numbers:,}. The limit is "
                f"{MOST_NUMBERS}. Choose fewer {fewer}, or use --visits."
            )
        self._problem, self._markup = problem, MARKUPS[markup]
        self._start = self._weights = problem.classifier(problem.units.start)
        self._entries: list[tuple[int, Visit]] = []
        """Each with its epoch."""
        self._next = self._visits = self._updates = 0

    def follow(self, batch: Batch) -> None:
        """Batches must come in order."""
        problem, counts = self._problem, batch.before
        summed = problem.update_rule.sums_an_epoch
        for place, visit in enumerate(batch.log.visits.tolist()):
            log = batch.log.part(slice(place, place + 1))
            self._pass_to(visit + 1 if summed else visit)
            rows = problem.dataset.rows[problem.causes(counts, log)].tolist() if summed else []
            counts = problem.replay(counts, log)[-1]
            self._update(log, problem.classifier(counts), rows)
        self._pass_to(batch.visit)

    def _pass_to(self, end: int) -> None:
        """Note the visits that changed nothing."""
        for visit in range(self._next, end):
            self._note(visit, Visit(self._problem.order.index_at(visit), self._weights))
            self._next = visit + 1

    def _update(self, log: Log, after: Weights, summed: list[int]) -> None:
        problem, visit = self._problem, int(log.visits[0])
        counts = {"epoch": visit // problem.rows, "update": self._updates, "visit": self._visits}
        step, earlier = problem.step_of(log, 0), counts[problem.rule.decay_by]
        self._note(visit, Visit(int(log.indices[0]), self._weights, after, step, earlier, summed))
        self._weights, self._next = after, problem.order.visit_after(visit)
        self._updates += 1

    def _note(self, number: int, visit: Visit) -> None:
        if visit.index >= 0:
            self._visits += 1
        if self._visits > MOST_VISITS:
            raise PerceptronError(
                f"--worked writes at most {MOST_VISITS:,} visits, and this run makes more. "
                "Shorten it with --epochs or --max-updates, or use --visits."
            )
        self._entries.append((number // self._problem.rows + 1, visit))

    def text(self, result: Result) -> Iterator[str]:
        return self._markup(self._sections(result))

    def _sections(self, result: Result) -> Iterator[Section]:
        exact, keep = result.arithmetic == "exact", self._problem.rule.keep
        working = Working(self._problem, exact)
        start: list[Line] = [["Starting weights:"], *working.weights(self._start)]
        yield Section("Start", [*([line] for line in self._setting(exact)), start])
        for epoch, entries in groupby(self._entries, key=lambda entry: entry[0]):
            yield Section(f"Epoch {epoch}", [working.visit(visit) for _, visit in entries])
        ending: list[list[Line]] = [
            [[result.ending.words(result.wrong, keep)]],
            [["Last weights:"], *working.weights(self._weights)],
        ]
        if keep in _KEPT:
            ending.append([[_KEPT[keep]], *working.weights(result.line)])
        yield Section("Result", ending)

    def _setting(self, exact: bool) -> Iterator[Line]:
        data, rule = self._problem.dataset, self._problem.rule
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
        if exact:
            yield ["Every number is exact."]
        else:
            yield ["This run is in float64. A number with ", Formula("~"), " before it is rounded."]
