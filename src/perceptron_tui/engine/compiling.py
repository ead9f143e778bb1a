"""Choosing between a plain function and the same function compiled."""

import os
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
        self, function: Function, example: tuple[Any, ...], work: int = 1, loose: bool = False
    ) -> None:
        """`example` has the types of the arguments, and `work` is the cost of one step.

        If `loose`, sums may be reordered. Otherwise both forms give the same bits.
        """
        self._function, self._example, self._work, self._loose = function, example, work, loose
        self._key = function, loose, _kind(example)

    def spend(self, steps: int) -> None:
        """Count work that is done or is sure to come, and start compiling once there is enough."""
        with _lock:
            _spent[self._key] += steps * self._work
            is_due = self._key not in _compiled and _spent.total() > _PLAIN_ALLOWANCE
        if is_due:
            self.compile()

    def compile(self) -> Future[Function]:
        """Start compiling, unless that has been done."""
        with _lock:
            if self._key not in _compiled:
                # Python must not shut down under the compiler.
                _compiled[self._key] = threads.start(self._compile, daemon=False)
            return _compiled[self._key]

    def _compile(self) -> Any:
        # To colour its messages, numba swaps sys.stdout, which another thread may be writing to.
        os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")
        from perceptron_tui.engine.native import compiled

        return compiled(self._function, self._example, self._loose)

    def choose(self) -> tuple[Function, int] | None:
        """The function and how many steps to give a call, or None while it is being compiled."""
        future = self.worth_waiting_for(_spent[self._key])
        if future and not (future.done() or wait([future], timeout=0.02).done):
            return None
        function = future.result() if future else self._function
        cells = _PLAIN_CALL if function is self._function else _COMPILED_CALL
        return function, max(1, cells // self._work)

    def worth_waiting_for(self, work: int) -> Future[Function] | None:
        """A function with little work to do stays plain until the compiler has finished."""
        future = _compiled.get(self._key)
        return future if future and (future.done() or work > _PLAIN_ALLOWANCE / 2) else None


def call(function: Function, work: int, *arguments: Any) -> None:
    """Call a function that has so much work to do, in whichever form will finish first."""
    routine = Routine(function, arguments)
    routine.spend(work)
    future = routine.worth_waiting_for(work)
    (future.result() if future else function)(*arguments)


def _kind(value: tuple[Any, ...]) -> Hashable:
    """This is equal for all the values that one piece of machine code can serve."""
    kinds = [_kind(m) if isinstance(m, tuple) else getattr(m, "dtype", None) for m in value]
    return type(value), *kinds
