"""Fast forward: the updates of `train` are written to a log, by compiled code on a long run."""

import inspect
import re
from collections.abc import Callable, Generator, Iterator
from ctypes import CFUNCTYPE, c_int64
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine import train as train_module
from perceptron_tui.engine.compiling import Function, Routine
from perceptron_tui.engine.fixed_point import FixedPoint
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices import Dense, GramForm, Multiclass, Summing
from perceptron_tui.engine.order import Order
from perceptron_tui.engine.train import Span, train
from perceptron_tui.model.base import Judgement
from perceptron_tui.model.kernels import GramRows
from perceptron_tui.rules.options import Rule

_ROW_OVERHEAD = 6  # A visit costs as much as reading this many more cells.
_ONE_NUMBER = CFUNCTYPE(c_int64, c_int64)
_GRAM_MOST_ROWS = 4000
_GRAM_LEAST_VISITS = 500_000  # A shorter run does not repay compiling the Gram form.


class LogWriter(NamedTuple):
    log: Log
    size: Ints
    """Its one element counts the updates written."""
    best_other: Ints
    """With many classes, its one element is the class that the last row was taken from."""

    def append(self, update: tuple[int, int, float]) -> Any:
        """Write an update, and say whether the log is now full."""
        log, index = self.log, self.size[0]
        log.visits[index], log.indices[index], log.steps[index] = update
        if len(log.best_others):
            log.best_others[index] = self.best_other[0]
        self.size[0] = index + 1
        return index + 1 == len(log.visits)


@dataclass(frozen=True)
class FastForward:
    """Trains until the span ends or the log is full. It takes `train`'s arguments and a writer."""

    rule: Function

    def __call__(self, *arguments: Any) -> int:
        updates, writer = train(self.rule, *arguments[:-1]), arguments[-1]
        try:
            while not writer.append(next(updates)):
                pass
        except StopIteration as end:
            return int(end.value)
        return 0

    def for_the_compiler(self) -> Any:
        """The same as one function, made from the source of `train`.

        numba can compile the generator itself, but resuming it at each update costs 40% of the
        speed. So `yield update` becomes `if writer.append(update): return 0`.
        """
        source = inspect.getsource(train).replace("rule: Callable[..., float],", "")
        source = source.replace('span: "Span",', "span, writer")
        source = re.sub(r"(?m)^( +)yield (.*)", r"\1if writer.append((\2)): return 0", source)
        names = {**vars(train_module), "rule": self.rule}
        exec(compile(source, train.__code__.co_filename, "exec"), names)
        names["train"].__name__ = f"train_{self.rule.__name__}"
        return names["train"]


def _callback(function: Callable[[int], int], errors: list[BaseException]) -> Any:
    """Let compiled code call a Python function of one number. What it raises goes to `errors`."""

    # A waiting Ctrl+C is raised as soon as Python runs again. A function would not yet be inside
    # its try, but a generator that is resumed is.
    def answering() -> Generator[int, int, None]:
        answer = 0
        while True:
            try:
                number = yield answer
                answer = 0 if errors else function(number)
            except (Exception, KeyboardInterrupt) as error:
                errors.append(error)

    next(answers := answering())
    return _ONE_NUMBER(answers.send)


class MistakeTest(NamedTuple):
    """Trusts the floats, but asks for an exact answer where rounding could have changed it."""

    limits: Floats
    """For y = -1 and +1: the margins above which a row is surely right, then those up to which it
    is surely wrong."""
    is_exactly_wrong: Any

    def is_wrong(self, margin: float, y: float, i: int) -> Any:
        side = np.uint8(y > 0)
        if margin > self.limits[side]:
            return False
        return margin <= self.limits[side + 2] or self.is_exactly_wrong(i) > 0


class ConstantRate(NamedTuple):
    """The rate is held by the fixed-point units, so the loop's own rate is 1."""

    unused: bool = True  # numba takes no empty named tuple.

    def at(self, i: int, epoch: int, updates: int) -> float:
        return 1.0


class RateSchedule(NamedTuple):
    rates: Floats
    """The rate of each class."""
    codes: Ints
    decay: float
    """K in K / (K + t), or 0 for none."""
    decay_by: int
    """Whether t counts earlier epochs (0), updates (1) or visits (2)."""
    visits: Ints

    def at(self, i: int, epoch: int, updates: int) -> float:
        rate: float = self.rates[self.codes[i]]
        if not self.decay:
            return rate
        earlier = epoch if self.decay_by == 0 else updates if self.decay_by == 1 else self.visits[0]
        self.visits[0] += 1
        return rate * self.decay / (self.decay + earlier)


class Loop:
    """The arguments of `train` for one run, with the arrays that only this run writes to."""

    def __init__(
        self,
        dataset: Dataset,
        rule: Rule,
        units: FixedPoint,
        order: Order,
        matrix: Any,
        gram: GramRows | None,
        judge: Callable[[Floats, int], Judgement],
        log: Log,
    ) -> None:
        self._units, self._order, self._rows = units, order, len(dataset)
        self._features, self._function = dataset.features, FastForward(rule.update_rule.update)
        self.weights = weights = _aligned(units.start, 1)
        self.total = np.zeros(len(weights) if rule.update_rule.sums_an_epoch else 0)
        """Under a rule that sums an epoch, the steps gather here."""
        self._writer = LogWriter(log, np.zeros(1, np.uint64), best_other := np.zeros(1, np.int64))

        def is_exactly_wrong(index: int) -> int:
            _, best_other[0], standing = judge(weights, index)
            return bool(standing)

        self._errors: list[BaseException] = []
        test = MistakeTest(np.empty(4), _callback(is_exactly_wrong, self._errors))
        self._limits, self._X = test.limits, matrix
        if isinstance(matrix, Multiclass):
            self._X = matrix._replace(best_other=best_other, limits=test.limits)
        elif gram:
            scores, spare = np.zeros((2, len(dataset)))
            fetch = _callback(partial(gram.fetch, spare), self._errors)
            self._X = GramForm(matrix, scores, gram.kept, gram.slots, spare, fetch)
        elif len(self.total):
            self._X = Summing(matrix, self.total)

        rate: ConstantRate | RateSchedule = ConstantRate()
        if rule.decay or set(units.rates) != {1}:
            counted = ("epoch", "update", "visit").index(rule.decay_by)
            decay, visits = float(rule.decay or 0), np.zeros(1, np.int64)
            rate = RateSchedule(np.array(units.rates), dataset.codes, decay, counted, visits)
        self._labels = np.ones(len(dataset), np.int8) if dataset.is_multiclass else dataset.labels
        self._rest = rate, test, rule.update_rule.arguments(rule)
        # A reordered sum is harmless where near ties are settled exactly and no product is rounded.
        self._loose = units.exact or (units.settles and isinstance(rate, ConstantRate))
        self._update_work = len(dataset) // 8 if gram else 1
        cells = 8 if gram else dataset.features.size // max(1, len(dataset)) * units.vectors
        self._routine = self._routine_for(self._X, cells)
        self._gram_form: tuple[GramForm, Routine] | None = None
        self.expect(2)  # Nearly every run takes two epochs or more.

    def expect(self, epochs: int) -> None:
        """If this much work is coming, it may be quicker to compile the loop at once."""
        self._routine.spend(epochs * self._rows)

    def _routine_for(self, X: Any, cells: int) -> Routine:
        order = self._order.for_the_loop(np.empty((1, 1), np.uint32))
        span = Span(0, 0, 0, 0, self.weights)
        example = self.weights, X, self._labels, order, *self._rest, span, self._writer
        return Routine(self._function, example, cells + _ROW_OVERHEAD, self._loose)

    def run(
        self, visit: int, updates: int, wanted: int, end_epoch: int, checkpoint: Floats
    ) -> tuple[Log, int]:
        """From this visit, after so many updates, make up to `wanted` more, for a moment at most.

        Returns their log and the next visit. While the compiler is awaited, nothing is done.
        """
        writer = self._writer._replace(log=self._writer.log.part(slice(wanted)))
        error_bound = self._units.loop_error_bound(self.weights, 0 if len(self.total) else wanted)
        self._limits[:2] = self._units.limits + error_bound
        self._limits[2:] = self._units.limits - error_bound
        gram_form = None if error_bound else self._choose_gram_form(visit, updates)
        X, routine = gram_form or (self._X, self._routine)
        if (chosen := routine.choose()) is None:
            return writer.log.part(slice(0)), visit
        orders, end_epoch, most_visits = self._order.ahead(visit, end_epoch, chosen[1])
        order, writer.size[0] = self._order.for_the_loop(orders), 0
        span = Span(visit, most_visits, end_epoch, updates, checkpoint)
        reached = chosen[0](self.weights, X, self._labels, order, *self._rest, span, writer)
        if self._errors:
            raise self._errors[0]
        log = writer.log.part(slice(int(writer.size[0])))
        if log.size:
            reached = max(reached, self._order.visit_after(int(log.visits[-1])))
        routine.spend(min(most_visits, reached - visit) + log.size * self._update_work)
        return log, reached

    def sum_epoch(self, epoch: int) -> Iterator[Log]:
        """Gather one epoch's steps in `total`, and yield their log in parts."""
        visit, self.total[:] = epoch * self._rows, 0
        while visit < (epoch + 1) * self._rows:
            log, visit = self.run(visit, 0, self._rows, epoch + 1, self.total)
            yield log

    def _choose_gram_form(self, visits: int, updates: int) -> tuple[GramForm, Routine] | None:
        """Where rows are few and updates rare, it is quicker to keep every row's score up to date.

        While nothing is rounded, that is the very same run.
        """
        rows, features = self._rows, self._features
        if visits <= max(_GRAM_LEAST_VISITS, rows * rows // 4) or rows > _GRAM_MOST_ROWS:
            return None
        # A visit saves nearly a row's cells, and an update costs a number for every row.
        saved = visits * (features.count - 8)
        if not (self._units.exact and isinstance(self._X, Dense)) or updates * rows > 2 * saved:
            return None
        if self._gram_form is None:
            cells, scores = features.stored_rows(), _aligned(np.empty(rows))
            gram, slots = _aligned(cells @ cells.T), np.arange(rows)
            X = GramForm(self._X, scores, gram, slots, scores, _callback(int, self._errors))
            self._gram_form = X, self._routine_for(X, 0)
        X, routine = self._gram_form
        X.scores[:] = features.stored_times(self.weights[1:])
        return self._gram_form if routine.compile().done() else None


def _aligned(array: Floats, index: int = 0) -> Floats:
    """A copy with this index at the start of a cache line, so that no load straddles two."""
    room = np.empty(array.size + 8)
    first = (-room.__array_interface__["data"][0] // 8 - index) % 8
    copy = room[first : first + array.size].reshape(array.shape)
    copy[:] = array
    return copy
