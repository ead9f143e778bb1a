"""Everything that the screen shows of one position, frozen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_tui.analysis.explanation import explain_visit
from perceptron_tui.analysis.ranking import Ranking
from perceptron_tui.data.dataset import Dataset, Labels
from perceptron_tui.data.features import Floats, Ints, Mask, slices
from perceptron_tui.data.text import counted, short_text
from perceptron_tui.debugger.breakpoints import Breakpoint
from perceptron_tui.debugger.session import Position, Session
from perceptron_tui.engine.classifier import Line, Scores, Standing, count_errors
from perceptron_tui.engine.history import History
from perceptron_tui.engine.kept import Average
from perceptron_tui.engine.stopping import Stop

SORTS = ("row", "score", "updates")


@dataclass(frozen=True, eq=False)
class Snapshot:
    history: History
    position: Position
    furthest: Position
    """The furthest position shown since the last reset. Tables and curves go up to there."""
    weights: Floats
    previous: Floats | None
    """The weights before the visit just made, if it was an update."""
    current: int | None
    """The index of the row just visited."""
    updated: bool
    """Whether that visit made an update."""
    line: Line
    scores: Scores
    wrong: Mask
    wrong_count: int
    caused: Ints
    """How many updates each row has caused."""
    kept: Line
    """The weights that would be reported from here: the pocket's, the average, or `line`."""
    kept_scores: Scores
    kept_wrong_count: int
    kept_words: str
    test_error: float | None
    stop: Stop | None
    fired: list[Breakpoint]

    @property
    def dataset(self) -> Dataset:
        return self.history.problem.dataset

    @property
    def epoch(self) -> int:
        return self.history.problem.epoch_of(self.position.visit)

    @property
    def exact(self) -> bool:
        return self.history.is_exact(self.position.update)

    @property
    def state(self) -> str:
        if self.stop is None:
            return "paused"
        if self.stop.reason == "epochs":
            return "converged" if self.stop.clean else "limit"
        return self.stop.reason

    @cached_property
    def predicted(self) -> Labels:
        rule = self.history.problem.rule
        return self.kept_scores.predicted(rule.threshold, rule.tie)

    def standing(self, index: int) -> Standing:
        side = self.scores.sides(self.history.problem.rule.threshold)[index]
        return Standing.of(bool(self.wrong[index]), int(side * self.dataset.labels[index]))

    def ranking(self, wrong_only: bool, sort: str) -> Ranking:
        """By score, the most wrong come first; by updates, those that caused the most."""
        keys: Floats | Ints | None = None
        if sort == "score":
            cut = float(self.history.problem.rule.threshold)
            keys = (self.scores.values - cut) * self.dataset.labels
        elif sort == "updates":
            keys = -self.caused
        return Ranking(len(self.dataset), np.flatnonzero(self.wrong) if wrong_only else None, keys)

    def explanation(self, width: int) -> list[str]:
        if self.current is None:
            return []
        before = self.weights if self.previous is None else self.previous
        after = self.weights if self.updated else None
        return explain_visit(self.history.problem, self.current, before, after, self.exact, width)


class Camera:
    """Takes snapshots of a session. Its tallies move with the position, never from the start."""

    def __init__(self, session: Session, test: Dataset | None = None) -> None:
        self._session, self._test = session, test
        problem = session.problem
        self._tallied = 0
        self._caused = np.zeros(problem.rows, np.int32)
        self._average = Average(problem) if problem.rule.keep == "average" else None
        self.furthest = Position()

    def snapshot(self) -> Snapshot:
        session, history, problem = self._session, self._session.history, self._session.problem
        dataset, rule, position = problem.dataset, problem.rule, session.position
        update, visit = position
        self._tally(update)
        self.furthest = max(self.furthest, position)
        trail = history.trail(max(0, update - 1), update)
        weights, updated = trail[-1], bool(update) and position == session.after(update)
        current = int(history.indices[update - 1]) if updated else None
        if visit and not updated:
            current = problem.index_at(visit - 1)

        line = kept = problem.line(weights)
        scores = kept_scores = Scores(line, dataset.features)
        wrong, words = scores.wrong(dataset.labels, rule), ""
        if history.pocket:
            record = history.pocket.best(update)
            kept, words = problem.line(record.weights), f"Pocket, from update {record.update}"
        elif self._average:
            kept, words = self._average.line(weights, visit), "Average"
        kept_wrong = wrong
        if words:
            kept_scores = Scores(kept, dataset.features)
            kept_wrong = kept_scores.wrong(dataset.labels, rule)
            words += f": {_summary(kept, kept_wrong, rule.has_bias)}."
            words += " It gives the test error." * (self._test is not None)
        test = self._test
        return Snapshot(
            history=history,
            position=position,
            furthest=self.furthest,
            weights=weights,
            previous=trail[0] if updated else None,
            current=current,
            updated=updated,
            line=line,
            scores=scores,
            wrong=wrong,
            wrong_count=int(np.count_nonzero(wrong)),
            caused=self._caused.copy(),
            kept=kept,
            kept_scores=kept_scores,
            kept_wrong_count=int(np.count_nonzero(kept_wrong)),
            kept_words=words,
            test_error=None if test is None else count_errors(kept, test, rule) / len(test),
            stop=session.stop,
            fired=session.fired,
        )

    def _tally(self, update: int) -> None:
        history = self._session.history
        direction = 1 if update >= self._tallied else -1
        first, last = sorted((self._tallied, update))
        visits, indices = history.visits[first:last], history.indices[first:last]
        for part in list(slices(last - first, 1))[::direction]:
            np.add.at(self._caused, indices[part], np.int32(direction))
            if self._average:
                self._average.add(visits[part], indices[part], direction)
        self._tallied = update


def _summary(line: Line, wrong: Mask, has_bias: bool) -> str:
    numbers = [short_text(number, 8) for number in (line.bias, *line.weights[:5])[not has_bias :]]
    vector = ", ".join(numbers) + ", ..." * (len(line.weights) > 5)
    return f"({vector}), {counted(int(np.count_nonzero(wrong)), 'row')} wrong"
