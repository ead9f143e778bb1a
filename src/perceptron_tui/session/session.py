"""A position in a run, and the ways to move it."""

from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints, slices
from perceptron_tui.engine.history import History
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.engine.stopping import Stop
from perceptron_tui.experiment.advice import Advice
from perceptron_tui.experiment.request import Breakpoint, Position
from perceptron_tui.explain.curve import LearningCurve
from perceptron_tui.model.base import Classifier
from perceptron_tui.session.breakpoint_search import BreakpointSearch

Motion = Iterator[None]
"""Moves the position as it is iterated. It yields every few milliseconds, and can be dropped."""

_ENDLESS = 2**62


class Session:
    """The history may run ahead of the position; moving back never discards any of it."""

    def __init__(
        self,
        problem: Problem,
        limits: Limits,
        test: Dataset | None = None,
        advise: Callable[[Stop, Classifier], Advice | None] = lambda stop, model: None,
        history: History | None = None,
    ) -> None:
        self.problem, self.test = problem, test
        self._advise, self._advice = advise, dict[Stop, Advice | None]()
        self.history = history or History(problem, limits)
        self.position = Position()
        self.cutoff_for: Callable[[Classifier], Fraction | None] = lambda model: None
        """Gives the cutoff for the model that is shown, if there is one."""
        self.breakpoints: tuple[Breakpoint, ...] = ()
        self.fired: list[Breakpoint] = []
        """The breakpoints that ended the last motion."""
        self.furthest = Position()
        """The furthest position shown since the last reset. Tables and curves go up to there."""
        self.curve = LearningCurve(self.history, test)
        self.last_hit: int | None = None
        """The update at which a breakpoint last fired."""
        self._start_the_tally()
        self._search: tuple[tuple[Breakpoint, ...], BreakpointSearch] | None = None

    @property
    def stop(self) -> Stop | None:
        """The reason that the run stops at this very position, if it does."""
        return next((s for s in self.history.stops if s.visit == self.position.visit), None)

    def advice(self, model: Classifier) -> Advice | None:
        """What to say if the run stops here with this model. Each stop's trial is made once."""
        if (stop := self.stop) is None:
            return None
        if stop not in self._advice:
            self._advice[stop] = self._advise(stop, model)
        return self._advice[stop]

    def after(self, update: int) -> Position:
        return Position(update, self.history.visit_after(update))

    def _arrive(self, target: Position) -> Motion:
        """Where each update costs the screen a pass over the rows, go there in strides."""
        problem, votes = self.problem, self.problem.rule.keep == "vote"
        if votes or problem.update_rule.sums_an_epoch:
            while (
                target.update
                and abs(gap := target.update - self._tallied) > problem.scoring_chunk_size
            ):
                stride = problem.scoring_chunk_size if gap > 0 else -problem.scoring_chunk_size
                self.position = update, visit = self.after(self._tallied + stride)
                self.tally()
                if votes:
                    line = self.history.kept.classifier(update, visit, problem.units.start)
                    for data in filter(None, [problem.dataset, self.test]):
                        deque(line.preparing(data.features), maxlen=0)
                yield
        self.position = target

    def _start_the_tally(self) -> None:
        self._tallied, self._caused = 0, np.zeros(self.problem.rows, np.int32)
        self.history.kept.rewind()

    def tally(self) -> Ints:
        """How many updates each row has caused. This and the kept model move with the position."""
        if self._tallied and not self.position.update:
            self._start_the_tally()
        direction = 1 if self.position.update >= self._tallied else -1
        history, (first, last) = self.history, sorted((self._tallied, self.position.update))
        summed = self.problem.update_rule.sums_an_epoch
        parts = list(slices(last - first, 1 if self.problem.adds_rows else self.problem.width))
        for part in parts[::direction]:
            log = history.log(first + part.start, first + part.stop)
            before = partial(history.weights, first + part.start)
            causes = self.problem.causes(before(), log) if summed else log.indices
            np.add.at(self._caused, causes[causes >= 0], np.int32(direction))
            history.kept.shift(log, direction, before)
        self._tallied = self.position.update
        return self._caused.copy()

    def reset(self) -> Motion:
        """Unlike going to update 0, this also empties the table."""
        self.furthest = Position()
        return self.go_to(0)

    def step(self) -> Motion:
        return self._forward(self.position.update + 1)

    def step_back(self) -> Motion:
        return self.go_to(max(0, self.position.update - 1))

    def go_to(self, update: int) -> Motion:
        """Goes past a limit or a cycle, and stops short only at the run's end."""
        self.fired = []
        yield from self._arrive(self.after(min(update, self.history.updates)))
        if update > self.position.update:
            yield from self._forward(update, pausing=False)

    def go_to_visit(self, visit: int) -> Motion:
        self.fired = []
        update = self.history.updates_before(visit)
        yield from self._arrive(self.after(update))
        if visit > self.position.visit:
            yield from self._forward(_ENDLESS, visit, pausing=False)

    def visit(self) -> Motion:
        return self._forward(self.position.update + 1, self.position.visit + 1)

    def visit_back(self) -> Motion:
        update, visit = self.position
        at_update = update and self.position == self.after(update)
        return self.go_to_visit(self.history.visit_of(update) if at_update else max(0, visit - 1))

    def epoch(self) -> Motion:
        rows = self.problem.rows
        return self._forward(_ENDLESS, (self.position.visit // rows + 1) * rows)

    def epoch_back(self) -> Motion:
        return self.go_to_visit(
            (self.problem.order.epoch_of(self.position.visit) - 1) * self.problem.rows
        )

    def run(self, updates: int = _ENDLESS) -> Motion:
        """Forwards by so many updates, or less if a breakpoint or a stop comes first."""
        return self._forward(self.position.update + updates, breaking=True)

    def run_back(self) -> Motion:
        """Backwards to a breakpoint, or to the start."""
        self.fired, history = [], self.history
        last = self.position.update - (self.position == self.after(self.position.update))
        while last > 0 and (search := self._searcher()):
            first = max(history.checkpoint_before(last), last - search.most)
            if found := search.find(first, last, backwards=True):
                yield from self._arrive(self.after(found[0]))
                self.fired = found[1]
                return
            yield from self._arrive(self.after(first + 1))
            last = first
            yield
        self.position = Position()

    def _searcher(self) -> BreakpointSearch | None:
        """Asked for at every turn, since breakpoints can change while a motion is under way."""
        breakpoints = self.breakpoints
        if self._search is None or self._search[0] != breakpoints:
            self._search = breakpoints, BreakpointSearch(self.history, breakpoints, self.test)
        return self._search[1] if breakpoints else None

    def _forward(
        self,
        to_update: int,
        to_visit: int = _ENDLESS,
        *,
        pausing: bool = True,
        breaking: bool = False,
    ) -> Motion:
        self.fired, history = [], self.history
        while True:
            update, visit = self.position
            ahead = (stop.visit for stop in history.stops if stop.visit > visit)
            end = min(to_visit, next(ahead, _ENDLESS)) if pausing else to_visit
            target = min(to_update, history.updates_before(end))
            if target > update:
                fired: list[Breakpoint] = []
                if breaking and (search := self._searcher()):
                    target = min(target, update + search.most, history.checkpoint_after(update))
                    target, fired = search.find(update, target, False) or (target, [])
                yield from self._arrive(self.after(target))
                self.fired = fired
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
