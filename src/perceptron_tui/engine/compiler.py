"""Choosing between the plain loop and the same loop compiled."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from perceptron_tui.engine import loop
from perceptron_tui.engine.problem import Problem

Scan = Callable[..., tuple[int, int, bool]]

# Work is counted in cells read, with each row's overhead taken as a few more.
_ROW_OVERHEAD = 6
# Takes about as long in plain Python as loading numba does.
_PLAIN_ALLOWANCE = 1_500_000
# One call stays within some milliseconds, so that a pause is noticed.
_PLAIN_SLICE = 20_000
_COMPILED_SLICE = 25_000_000

_compiler = ThreadPoolExecutor(1, thread_name_prefix="compiler")
_compiled: dict[tuple[str, bool], Future[Scan]] = {}
_plain_work = 0


def _compile(dtype: str, prefetching: bool) -> Scan:
    from perceptron_tui.engine.native import compile_scan

    scan: Scan = compile_scan(dtype, prefetching)
    return scan


class LoopChooser:
    """Gives the plain loop until this process has done enough work to repay compiling."""

    def __init__(self, problem: Problem) -> None:
        self._kind = problem.matrix.dtype.name, problem.ahead is not None
        self._row_work = problem.width + _ROW_OVERHEAD
        if problem.rows * self._row_work > _PLAIN_ALLOWANCE / 4:
            self.compile()

    def compile(self) -> Future[Scan]:
        """Start compiling in a thread of its own, unless that has been done."""
        if self._kind not in _compiled:
            _compiled[self._kind] = _compiler.submit(_compile, *self._kind)
        return _compiled[self._kind]

    def choose(self) -> tuple[Scan, int] | None:
        """The loop and how many visits to give it, or None while it is being compiled."""
        compiled = _compiled.get(self._kind)
        if compiled is None:
            return loop.scan, max(1, _PLAIN_SLICE // self._row_work)
        if not compiled.done() and not wait([compiled], timeout=0.02).done:
            return None
        return compiled.result(), _COMPILED_SLICE // self._row_work

    def spent(self, visits: int) -> None:
        global _plain_work
        if self._kind not in _compiled:
            _plain_work += visits * self._row_work
            if _plain_work > _PLAIN_ALLOWANCE:
                self.compile()
