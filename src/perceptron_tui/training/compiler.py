"""Choosing between the plain loop and the same loop compiled."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any

from perceptron_tui.training import loop

Scan = Callable[..., tuple[int, int, bool]]

# Work is counted in cells read, with each row's overhead taken as a few more.
_ROW_OVERHEAD = 6
# About as long in plain Python as loading numba takes.
PLAIN_ALLOWANCE = 1_500_000
# One call stays within some milliseconds, so that a pause is noticed.
_PLAIN_SLICE = 20_000
_COMPILED_SLICE = 12_000_000

_compiler = ThreadPoolExecutor(1, thread_name_prefix="compiler")
_compiled: dict[str, Future[Scan]] = {}
_plain_work = 0


@cache
def _dispatcher() -> Any:
    import numba
    from numba.extending import register_jitable

    for helper in (loop.same, loop.shuffle, loop.mix):
        register_jitable(helper)
    # Sums may be reordered: a score is trusted only beyond its rounding bound.
    options = {"nogil": True, "fastmath": {"reassoc", "contract"}}
    try:
        return numba.njit(cache=True, **options)(loop.scan)
    except RuntimeError:  # No folder can hold the cache.
        return numba.njit(**options)(loop.scan)


def _compile(dtype: str) -> Scan:
    signature = (
        f"({dtype}[:, ::1], int8[::1], uint32[::1], int64, boolean, float64, float64, float64, "
        "float64[::1], float64[::1], float64[::1], float64, int64, int64, int64, int64, "
        "int64[::1], int32[::1])"
    )
    scan: Scan = _dispatcher().compile(signature)
    return scan


def start_compiling(dtype: str) -> Future[Scan]:
    """Compile, or load from the cache, in a thread of its own."""
    if dtype not in _compiled:
        _compiled[dtype] = _compiler.submit(_compile, dtype)
    return _compiled[dtype]


class LoopChooser:
    """Gives the plain loop until this process has done enough work to repay compiling."""

    def __init__(self, dtype: str, rows: int, width: int) -> None:
        self._dtype = dtype
        self._row_work = width + _ROW_OVERHEAD
        if rows * self._row_work > PLAIN_ALLOWANCE / 4:
            start_compiling(dtype)

    def choose(self) -> tuple[Scan, int] | None:
        """The loop and how many visits to give it, or None while it is being compiled."""
        compiled = _compiled.get(self._dtype)
        if compiled is None:
            return loop.scan, max(1, _PLAIN_SLICE // self._row_work)
        if not compiled.done() and not wait([compiled], timeout=0.02).done:
            return None
        return compiled.result(), _COMPILED_SLICE // self._row_work

    def spent(self, visits: int) -> None:
        global _plain_work
        if self._dtype not in _compiled:
            _plain_work += visits * self._row_work
            if _plain_work > PLAIN_ALLOWANCE:
                start_compiling(self._dtype)
