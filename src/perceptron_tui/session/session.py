"""A position in a run, the ways to move it, and the breakpoints that stop it."""

from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints, Mask, slices
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.experiment.advice import Advice
from perceptron_tui.experiment.request import Breakpoint, Position
from perceptron_tui.explain.curve import LearningCurve
from perceptron_tui.explain.details import RowTracker
from perceptron_tui.model.base import Classifier

Motion = Iterator[None]
"""Moves the position as it is iterated. It yields every few milliseconds, and can be dropped."""

_ENDLESS = 2**62
# One search for a breakpoint replays at most so many weights, and scores a test row so many times.
_MOST_REPLAYED, _MOST_SCORED = 2**21, 200


class Session:
    """The history may be ahead of the position, since moving back never discards any of it."""

    def __init__(
        self,
        problem: Problem,
        limits: Limits,
        test: Dataset | None = None,
        history: History | None = None,
    ) -> None:
        self.problem, self.test = problem, test
        self.history = history or History(problem, limits)
        self.curve = LearningCurve(self.history, test)
        self.position = Position()
        self.furthest = Position()
        """The furthest position shown since the last reset. Tables and curves go up to there."""
        self.foreseen: Stop | None = None
        """Where the run will stop, if that is known beforehand."""
        self.breakpoints: tuple[Breakpoint, ...] = ()
        self.fired: list[Breakpoint] = []
        """The breakpoints that ended the last motion."""
        self.last_hit: int | None = None
        """The update at which a breakpoint last fired."""
        self.cutoff_for: Callable[[Classifier], Fraction | None] = lambda model: None
        self.advise: Callable[[Stop, Classifier], Advice | None] = lambda stop, model: None
        self.advice: dict[Stop, Advice | None] = {}
        """What `advise` said at each stop. It is kept because it comes from a trial run."""
        self._tallied, self._caused = 0, np.zeros(problem.rows, np.int32)
        self._tracker = cache(partial(RowTracker, self.history))

    @property
    def stop(self) -> Stop | None:
        """The reason that the run stops at this very position, if it does."""
        return next((s for s in self.history.stops if s.visit == self.position.visit), None)

    def after(self, update: int) -> Position:
        return Position(update, self.history.visit_after(update))

    @property
    def just_updated(self) -> bool:
        """Whether the last visit caused an update."""
        return self.position.update > 0 and self.position == self.after(self.position.update)

    def reset(self) -> Motion:
        """Unlike going to update 0, this also empties the table."""
        self.furthest = Position()
        return self.go_to(0)

    def step(self) -> Motion:
        return self._forward(self.position.update + 1)

    def step_back(self) -> Motion:
        return self.go_to(max(0, self.position.update - 1))

    def visit(self) -> Motion:
        return self._forward(self.position.update + 1, self.position.visit + 1)

    def visit_back(self) -> Motion:
        update, visit = self.position
        before = self.history.visit_of(update) if self.just_updated else max(0, visit - 1)
        return self.go_to_visit(before)

    def epoch(self) -> Motion:
        rows = self.problem.rows
        return self._forward(_ENDLESS, (self.position.visit // rows + 1) * rows)

    def epoch_back(self) -> Motion:
        epoch = self.problem.order.epoch_of(self.position.visit)
        return self.go_to_visit((epoch - 1) * self.problem.rows)

    def go_to(self, update: int) -> Motion:
        """Go to an update, even past a limit or a cycle. Only the run's end stops it."""
        yield from self._arrive(min(update, self.history.updates))
        if update > self.position.update:
            yield from self._forward(update, pausing=False)

    def go_to_visit(self, visit: int) -> Motion:
        yield from self._arrive(self.history.updates_before(visit))
        if visit > self.position.visit:
            yield from self._forward(_ENDLESS, visit, pausing=False)

    def run(self, updates: int = _ENDLESS) -> Motion:
        """Go forwards by so many updates, or fewer if a breakpoint or a stop comes first."""
        return self._forward(self.position.update + updates, breaking=True)

    def run_back(self) -> Motion:
        """Go backwards to a breakpoint, or to the start."""
        last = self.position.update - self.just_updated
        while last > 0 and self.breakpoints:
            first = max(self.history.checkpoint_before(last), last - self._search_size)
            update, fired = self._search(first, last, backwards=True)
            yield from self._arrive(update, fired)
            if fired:
                return
            last = first
            yield
        self.position, self.fired = Position(), []

    def _forward(
        self, to_update: int, to_visit: int = _ENDLESS, pausing: bool = True, breaking: bool = False
    ) -> Motion:
        """`pausing` ends the motion at a limit or a cycle, and `breaking` at a breakpoint."""
        self.fired, history = [], self.history
        while True:
            update, visit = self.position
            ahead = (stop.visit for stop in history.stops if stop.visit > visit)
            end = min(to_visit, next(ahead, _ENDLESS)) if pausing else to_visit
            target = min(to_update, history.updates_before(end))
            if target > update:
                fired = None
                if breaking and self.breakpoints:
                    last = min(target, update + self._search_size, history.checkpoint_after(update))
                    target, fired = self._search(update, last, backwards=False)
                yield from self._arrive(target, fired)
                if fired or target == to_update or self.position.visit >= end:
                    return
            elif end <= history.visit or history.complete:
                self.position = Position(update, min(end, history.visit))
                return
            else:
                history.extend(to_update - update)
                if history.updates > update:
                    continue
            yield

    def _arrive(self, target: int, fired: list[Breakpoint] | None = None) -> Motion:
        """Go to an update that is in the history.

        Under a vote or a batch rule, each update costs a pass over the rows. The motion then
        goes in strides, so that it can be paused.
        """
        problem, self.fired = self.problem, []
        votes, stride = problem.rule.keep == "vote", problem.scoring_chunk_size
        in_strides = target > 0 and (votes or problem.update_rule.sums_an_epoch)
        while in_strides and abs(gap := target - self._tallied) > stride:
            self.position = self.after(self._tallied + (stride if gap > 0 else -stride))
            self.tally()
            if votes:
                model = self.history.kept.classifier(*self.position, problem.units.start)
                for data in filter(None, [problem.dataset, self.test]):
                    deque(model.preparing(data.features), maxlen=0)
            yield
        self.position, self.fired = self.after(target), fired or []

    def tally(self) -> Ints:
        """Move the kept model to the position, and count the updates that each row has caused."""
        history, problem, update = self.history, self.problem, self.position.update
        if not update:
            self._tallied, self._caused[:] = 0, 0
            history.kept.rewind()
        direction = 1 if update >= self._tallied else -1
        first, last = sorted((self._tallied, update))
        parts = list(slices(last - first, 1 if problem.adds_rows else problem.width))
        for part in parts[::direction]:
            log = history.log(first + part.start, first + part.stop)
            before = partial(history.weights, first + part.start)
            summed = problem.update_rule.sums_an_epoch
            causes = problem.causes(before(), log) if summed else log.indices
            np.add.at(self._caused, causes[causes >= 0], np.int32(direction))
            history.kept.shift(log, direction, before)
        self._tallied = update
        return self._caused.copy()

    @property
    def _search_size(self) -> int:
        """How many updates can be searched for the breakpoints in a moment."""
        problem, replayed = self.problem, 1 + _MOST_REPLAYED // self.problem.width
        sizes = {"at_most": problem.scoring_chunk_size, "on_the_line": replayed}
        sizes_wanted = [
            min(_MOST_SCORED, replayed) if point.held_out else sizes.get(point.kind, _ENDLESS)
            for point in self.breakpoints
        ]
        return min([problem.chunk_size, *sizes_wanted])

    def _search(self, first: int, last: int, backwards: bool) -> tuple[int, list[Breakpoint]]:
        """The nearest update after `first` and up to `last` at which breakpoints fire, and which.

        If none fires, the update is the furthest one.
        """
        hits = {point: self._hits(point, first, last) for point in self.breakpoints}
        for index in np.flatnonzero(np.any([*hits.values()], axis=0))[:: -1 if backwards else 1]:
            return first + int(index) + 1, [point for point in hits if hits[point][index]]
        return first + 1 if backwards else last, []

    def _hits(self, point: Breakpoint, first: int, last: int) -> Mask:
        """Whether the breakpoint fires, for each update after `first` and up to `last`."""
        history, problem = self.history, self.problem
        if point.kind == "at_most":
            return problem.wrong_counts(history.trail(first + 1, last)) <= point.number
        if point.kind == "on_the_line":
            return self._on_the_line(first, last)
        data = self.test if point.held_out else problem.dataset
        if data is None or (index := data.find(point.number)) is None:
            return np.zeros(last - first, bool)  # The row has been left out.
        if point.kind == "causes" and not problem.update_rule.sums_an_epoch:
            return np.asarray(history.log(first, last).indices == index)
        if point.held_out:
            row = data.features.take(np.array([index]))
            models = map(problem.classifier, history.trail(first, last))
            wrong: Mask = [model.scores(row).predicted[0] for model in models] != data.codes[index]
        else:
            _, wrong = self._tracker(index).follow(first, last)
        before, after = wrong[:-1], wrong[1:]
        if point.kind == "causes":
            return before
        return after > before if point.kind == "turns_wrong" else after < before

    def _on_the_line(self, first: int, last: int) -> Mask:
        problem, data = self.problem, self.problem.dataset
        before, threshold = self.history.trail(first, last - 1), problem.rule.criterion.threshold
        if problem.update_rule.sums_an_epoch:
            scores = (problem.classifier(weights).scores(data.features) for weights in before)
            tied = (each.wrong(data.codes) & (each.sides(threshold) == 0) for each in scores)
            return np.array([rows.any() for rows in tied])
        # Floats find the scores that may be on the line, and exact arithmetic decides.
        indices = self.history.log(first, last).indices
        gaps = problem.visit_scores(indices, before) - float(threshold / problem.units.score)
        hits: Mask = np.abs(gaps) <= problem.units.error_bound(before)
        for at in np.flatnonzero(hits):
            model = problem.classifier(before[at])
            hits[at] = model.judge(data, int(indices[at])).score == threshold
        return hits
