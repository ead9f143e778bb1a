"""Everything that knows numba. Importing it takes a third of a second."""

from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from perceptron_tui.training import loop

# Sums may be reordered, since a score is trusted only beyond its rounding bound. The loop
# allocates nothing, so it can do without the runtime that counts references.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "_nrt": False}
_CACHE_LINE = 64


def compile_scan(dtype: str, prefetching: bool) -> Any:
    """`loop.scan` in machine code, from numba's cache if it is there."""
    return _dispatcher().compile(
        f"({dtype}[:, ::1], int8[::1], uint32[::1], {'int64' if prefetching else 'none'}, int64, "
        "boolean, float64, float64, float64, float64[::1], float64[::1], float64[::1], float64, "
        "int64, int64, int64, int64, int64, int64[::1], int32[::1])"
    )


@cache
def _dispatcher() -> Any:
    for helper in (loop.same, loop.shuffle, loop.mix):
        register_jitable(forceinline=True, **_OPTIONS)(helper)
    touch = intrinsic(_touch)

    def prefetch(features, row):  # type: ignore[no-untyped-def]
        start = numba.int64(features.ctypes.data) + row * features.strides[0]
        for offset in range(0, features.strides[0], _CACHE_LINE):
            touch(start + offset)

    overload(loop.prefetch, jit_options={"forceinline": True, **_OPTIONS})(
        lambda features, row: prefetch
    )
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(loop.scan)
    except RuntimeError:  # No folder can hold the cache.
        return numba.njit(nogil=True, **_OPTIONS)(loop.scan)


def _touch(_typing_context: Any, _address: Any) -> Any:
    """LLVM's prefetch instruction: read, keep in every cache level, data."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], pointer), word(0), word(3), word(1)])

    return numba.void(numba.int64), emit
