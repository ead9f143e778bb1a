"""Choosing between a plain function and the same function compiled."""

from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from threading import Lock
from typing import Any

from perceptron_tui import threads

Function = Callable[..., Any]

# Work is counted in cells read. This much takes as long in plain Python as loading numba does.
_PLAIN_ALLOWANCE = 600_000
# One call stays within some milliseconds, so that a pause is noticed.
_PLAIN_CALL = 20_000
_COMPILED_CALL = 25_000_000

_lock = Lock()
_compiled: dict[Hashable, Future[Function]] = {}
_spent: Counter[Hashable] = Counter()
"""The work that each function has done in plain Python."""


class Routine:
    """A function that stays plain until this process has done enough work to repay compiling."""

    def __init__(
        self,
        function: Function,
        example: tuple[Any, ...],
        work: int,
        steps: int,
        loose: bool = False,
        source: Callable[[], Function] | None = None,
    ) -> None:
        """`example` has the arguments' types. A step costs `work`, and `steps` are sure to come.

        Where `loose`, sums may be reordered. Otherwise both forms give the same bits.
        `source` makes the function to compile, if that is not the plain one.
        """
        self._loose, self._source = loose, source or (lambda: function)
        self._function, self._example, self._work = function, example, work
        self._key = function, loose, _kind(example)
        if steps * work > _PLAIN_ALLOWANCE / 2:
            self.spend(steps)
            self.compile()

    def compile(self) -> Future[Function]:
        """Start compiling, unless that has been done."""
        with _lock:
            if self._key not in _compiled:
                # Python must not shut down under the compiler.
                _compiled[self._key] = threads.start(self._compile, daemon=False)
            return _compiled[self._key]

    def _compile(self) -> Function:
        from perceptron_tui.engine.native import compiled, is_enabled

        if not is_enabled():
            return self._function
        return compiled(self._source(), self._example, self._loose)

    def choose(self) -> tuple[Function, int] | None:
        """The function and how many steps to give a call, or None while it is being compiled."""
        if (future := self._worth_waiting_for()) is None:
            return self._function, max(1, _PLAIN_CALL // self._work)
        if not future.done() and not wait([future], timeout=0.02).done:
            return None
        function = future.result()  # NUMBA_DISABLE_JIT leaves it plain.
        cells = _PLAIN_CALL if function is self._function else _COMPILED_CALL
        return function, max(1, cells // self._work)

    def _worth_waiting_for(self) -> Future[Function] | None:
        """A function with little to do stays plain until the compiler has done."""
        future = _compiled.get(self._key)
        worth = future and (future.done() or _spent[self._key] > _PLAIN_ALLOWANCE / 2)
        return future if worth else None

    @property
    def is_compiled(self) -> bool:
        return self._key in _compiled and _compiled[self._key].done()

    def call(self, steps: int, *arguments: Any) -> Any:
        """Call it now, and wait for the compiler if need be."""
        self.spend(steps)
        future = self._worth_waiting_for()
        return (future.result() if future else self._function)(*arguments)

    def spend(self, steps: int) -> None:
        if self.is_compiled:
            return
        with _lock:
            _spent[self._key] += steps * self._work
            total = _spent.total()
        if total > _PLAIN_ALLOWANCE:
            self.compile()


def _kind(value: tuple[Any, ...]) -> Hashable:
    """Equal for values that one piece of machine code serves."""
    kinds = [_kind(m) if isinstance(m, tuple) else getattr(m, "dtype", None) for m in value]
    return type(value), *kinds
