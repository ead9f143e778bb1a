"""Fast forward: the updates of `train` are written to a log, by compiled code on a long run."""

import ast
import inspect
from collections.abc import Callable, Generator
from ctypes import CFUNCTYPE, c_int64
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.engine import train as train_module
from perceptron_tui.engine.compiling import Function, Routine
from perceptron_tui.engine.fixed_point import FixedPoint
from perceptron_tui.engine.log import Log
from perceptron_tui.engine.matrices import Alphas, Dense, Kernelized, Multiclass, Summing, WholeGram
from perceptron_tui.engine.order import Order
from perceptron_tui.engine.train import Span, train
from perceptron_tui.model.base import Judgement
from perceptron_tui.model.kernels import GramRows
from perceptron_tui.rules.options import Rule

_ROW_OVERHEAD = 6  # A visit costs as much as reading this many more cells.
_GRAM_MOST_ROWS = 4000
_GRAM_LEAST_VISITS = 500_000  # A shorter run does not repay compiling the Gram form.


class LogWriter(NamedTuple):
    log: Log
    size: Ints
    """Its one element counts the updates written."""
    best_other: Ints
    """With many classes, its one element is the class that the last row was taken from."""

    def append(self, update: tuple[int, int, float]) -> bool:
        """Write an update, and say whether the log is now full."""
        log, place = self.log, self.size[0]
        log.visits[place], log.indices[place], log.steps[place] = update
        if len(log.best_others):
            log.best_others[place] = self.best_other[0]
        self.size[0] = place + 1
        return place + 1 == len(log.visits)  # type: ignore[no-any-return]


def fast_forward(rule: Function, *arguments: Any) -> int:
    """Train until the span ends or the log is full. It takes `train`'s arguments and a writer."""
    updates, writer = train(rule, *arguments[:-1]), arguments[-1]
    try:
        while not writer.append(next(updates)):
            pass
    except StopIteration as end:
        return int(end.value)
    return 0


def _for_the_compiler(rule: Function) -> Function:
    """`fast_forward` as one function, made from the source of `train`.

    numba can compile the generator as it is, but resuming it at each update costs 40% of the speed.
    So `yield update` becomes `if writer.append(update): return 0`, and nothing else changes.
    """

    class Logging(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> ast.stmt:
            if not (isinstance(node.value, ast.Yield) and node.value.value):
                return node
            return ast.parse(f"if writer.append({ast.unparse(node.value.value)}): return 0").body[0]

    body = ast.parse(inspect.getsource(train_module)).body
    function = next(node for node in body if isinstance(node, ast.FunctionDef))
    function.args.args = [*function.args.args[1:], ast.arg("writer")]
    function.name = f"train_{rule.__name__}"
    module = ast.fix_missing_locations(ast.Module([Logging().visit(function)], []))
    names = {**vars(train_module), "rule": rule}
    exec(compile(module, train.__code__.co_filename, "exec"), names)
    return names[function.name]  # type: ignore[no-any-return]


@cache
def _both_forms(rule: Function) -> tuple[Function, Callable[[], Function]]:
    return partial(fast_forward, rule), partial(_for_the_compiler, rule)


class Callback:
    """A Python function of one number that compiled code can call. Its errors wait in `errors`."""

    def __init__(self, function: Callable[[int], int]) -> None:
        self.errors: list[BaseException] = []
        # A waiting Ctrl+C is raised as soon as Python runs again. A function would not yet be
        # inside its try, but a generator that is resumed is.
        answers = self._answers(function, self.errors)
        next(answers)
        self.pointer = _ONE_NUMBER(answers.send)

    @staticmethod
    def _answers(
        function: Callable[[int], int], errors: list[BaseException]
    ) -> Generator[int, int, None]:
        answer = 0
        while True:
            try:
                number = yield answer
                answer = 0 if errors else function(number)
            except (Exception, KeyboardInterrupt) as error:
                errors.append(error)


_ONE_NUMBER = CFUNCTYPE(c_int64, c_int64)


class MistakeTest(NamedTuple):
    """Trusts the floats, but asks for an exact answer where rounding could have changed it."""

    limits: Floats
    """For y = -1 and +1, the margin above which a row is surely right. Then those up to which it
    is surely wrong."""
    is_exactly_wrong: Any

    def is_wrong(self, margin: float, y: float, i: int) -> bool:
        side = np.uint8(y > 0)
        if margin > self.limits[side]:
            return False
        return margin <= self.limits[side + 2] or self.is_exactly_wrong(i) > 0  # type: ignore[no-any-return]


class ConstantRate(NamedTuple):
    """The rate is held by the fixed-point units, so the loop's own rate is 1."""

    unused: bool = True  # numba takes no empty named tuple.

    def at(self, i: int, epoch: int, updates: int) -> float:
        return 1.0


class RateSchedule(NamedTuple):
    rates: Floats
    """For each class."""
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
        self._features, self._update = dataset.features, rule.update_rule.update
        self.weights = weights = _aligned(units.start)
        self.total = np.zeros(len(weights) if rule.update_rule.sums_an_epoch else 0)
        """Under a rule that sums an epoch, the steps gather here."""
        self._writer = LogWriter(log, np.zeros(1, np.uint64), best_other := np.zeros(1, np.int64))

        def is_exactly_wrong(index: int) -> int:
            judgement = judge(weights, index)
            best_other[0] = judgement.best_other
            return bool(judgement.standing)

        self._callbacks = [Callback(is_exactly_wrong)]
        test = MistakeTest(np.empty(4), self._callbacks[0].pointer)
        self._limits, self._X = test.limits, matrix
        if isinstance(matrix, Multiclass):
            self._X = matrix._replace(best_other=best_other, limits=test.limits)
        elif isinstance(matrix, Alphas) and gram:
            scores, spare = np.zeros((2, len(dataset)))
            self._callbacks.append(Callback(partial(gram.fetch, spare)))
            fetch = self._callbacks[1].pointer
            self._X = Kernelized(matrix, scores, gram.kept, gram.slots, spare, fetch)
        elif len(self.total):
            self._X = Summing(matrix, self.total)

        rate: ConstantRate | RateSchedule = ConstantRate()
        if rule.decay or set(units.rates) != {1}:
            counted = ("epoch", "update", "visit").index(rule.decay_by)
            decay, visits = float(rule.decay or Fraction()), np.zeros(1, np.int64)
            rate = RateSchedule(np.array(units.rates), dataset.codes, decay, counted, visits)
        self._labels = np.ones(len(dataset), np.int8) if dataset.is_multiclass else dataset.labels
        self._rest = rate, test, rule.update_rule.arguments(rule)
        # A reordered sum is harmless where near ties are settled exactly and no product is rounded.
        self._loose = units.exact or (units.settles and isinstance(rate, ConstantRate))
        self._update_work = len(dataset) // 8 if gram else 1
        cells = 8 if gram else dataset.features.size // max(1, len(dataset)) * units.vectors
        self._routine = self._routine_for(self._X, cells)
        self._gram_form: tuple[WholeGram, Routine] | None = None

    def _routine_for(self, X: Any, cells: int) -> Routine:
        order, span = self._order.example(), Span(0, 0, 0, 0, self.weights)
        example = self.weights, X, self._labels, order, *self._rest, span, self._writer
        plain, source = _both_forms(self._update)
        return Routine(plain, example, cells + _ROW_OVERHEAD, self._rows, self._loose, source)

    def run(
        self, visit: int, updates: int, wanted: int, end_epoch: int, checkpoint: Floats
    ) -> tuple[Log, int]:
        """From this visit, after so many updates, make up to `wanted` more, for a moment at most.

        Returns their log and the next visit. While the compiler is awaited, nothing is done.
        """
        writer = self._writer._replace(log=self._writer.log.part(slice(wanted)))
        if (chosen := self._routine.choose()) is None:
            return writer.log.part(slice(0)), visit
        (function, most_visits), weights, X = chosen, self.weights, self._X
        error_bound = self._units.loop_error_bound(weights, 0 if len(self.total) else wanted)
        self._limits[:2] = self._units.limits + error_bound
        self._limits[2:] = self._units.limits - error_bound
        if not error_bound and (gram_form := self._choose_gram_form(visit, updates)):
            X, function, most_visits = gram_form
            weights, checkpoint = self._as_scores(weights), self._as_scores(checkpoint)
        order, end_epoch, most_visits = self._order.ahead(visit, end_epoch, most_visits)
        span = Span(visit, most_visits, end_epoch, updates, checkpoint)
        writer.size[0] = 0
        reached = function(weights, X, self._labels, order, *self._rest, span, writer)
        for callback in self._callbacks:
            if callback.errors:
                raise callback.errors[0]
        log = writer.log.part(slice(int(writer.size[0])))
        if log.size:
            reached = max(reached, self._order.visit_after(int(log.visits[-1])))
        self._routine.spend(min(most_visits, reached - visit) + log.size * self._update_work)
        if weights is not self.weights:
            rows = np.arange(self._rows)
            by_row = np.bincount(log.indices, log.steps, self._rows)
            self.weights += self._X.total(Log(rows, rows, by_row))
        return log, reached

    def _choose_gram_form(self, visits: int, updates: int) -> tuple[Any, Function, int] | None:
        """Where rows are few and updates rare, it is quicker to keep every row's score up to date.

        While nothing is rounded, that is the very same run.
        """
        X, rows = self._X, self._rows
        if visits <= max(_GRAM_LEAST_VISITS, rows * rows // 4) or rows > _GRAM_MOST_ROWS:
            return None
        # A visit saves nearly a row's cells, and an update costs a number for every row.
        saved = visits * (self._features.count - 8)
        if not (self._units.exact and isinstance(X, Dense)) or updates * rows > 2 * saved:
            return None
        if self._gram_form is None:
            cells = self._features.stored_rows()
            gram = WholeGram(_aligned(cells @ cells.T, 0), X.bias_input, X.bias_step, X.step)
            self._gram_form = gram, self._routine_for(gram, 0)
            self._gram_form[1].compile()
        gram, routine = self._gram_form
        chosen = routine.choose() if routine.is_compiled else None
        return (gram, *chosen) if chosen else None

    def _as_scores(self, weights: Floats) -> Floats:
        """What stands for these weights in the Gram form: the bias, then each row's score."""
        return _aligned(np.append(weights[:1], self._features.stored_times(weights[1:])))


def _aligned(array: Floats, place: int = 1) -> Floats:
    """A copy with this place at the start of a cache line, so that no load straddles two."""
    room = np.empty(array.size + 8)
    first = (-room.__array_interface__["data"][0] // 8 - place) % 8
    copy = room[first : first + array.size].reshape(array.shape)
    copy[:] = array
    return copy
