"""Everything that knows numba. Importing it takes a third of a second."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from perceptron_tui.engine import loop

# Sums may be reordered, since a score is trusted only beyond its rounding bound. The loop
# allocates nothing, so it can do without the runtime that counts references.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "_nrt": False}
_CACHE_LINE = 64


def compile_scan(dtype: str, prefetching: bool) -> Any:
    """`loop.scan` in machine code, from numba's cache if it is there."""
    signature = (
        f"({dtype}[:, ::1], int8[::1], uint32[::1], {'int64' if prefetching else 'none'}, int64, "
        "boolean, float64, float64, float64, float64[::1], float64[::1], float64[::1], float64, "
        "int64, int64, int64, int64, int64, int64[::1], int32[::1])"
    )
    _register_helpers()
    # numba watches only the function's own file, so the name stands for its helpers' files too.
    scan = FunctionType(loop.scan.__code__, loop.scan.__globals__)
    scan.__qualname__ = f"scan_{_checksum():08x}"
    for forget_cache in (False, True):
        # A damaged cache raises whatever unpickling does, and an unwritable one OSError.
        with suppress(Exception):
            cached = numba.njit(cache=True, nogil=True, **_OPTIONS)(scan)
            if forget_cache:
                cached.recompile()
            return cached.compile(signature)
    return numba.njit(nogil=True, **_OPTIONS)(scan).compile(signature)


def _checksum() -> int:
    return zlib.crc32(b"".join(Path(file).read_bytes() for file in (loop.__file__, __file__)))


@cache
def _register_helpers() -> None:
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


def _touch(_typing_context: Any, _address: Any) -> Any:
    """LLVM's prefetch instruction: read, keep in every cache level, data."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], pointer), word(0), word(3), word(1)])

    return numba.void(numba.int64), emit
