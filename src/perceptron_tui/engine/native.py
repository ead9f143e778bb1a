"""All the code that uses numba. Importing it takes a tenth of a second."""

import zlib
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, overload, overload_method, register_jitable

_CACHE_LINE = 64
_NAMED_TUPLE = numba.types.BaseNamedTuple
_INLINED = {"forceinline": True}
_LOOP_METHODS = ("dot", "add", "multiply", "squared_length", "is_wrong", "at", "row", "append")
_known_methods: set[str] = set()
_loaded: list[object] = []
"""Machine code is freed unless its record is kept."""


def compiled(function: Any, example: tuple[Any, ...], loose: bool) -> Any:
    """The function in machine code, from numba's cache if it is there."""
    if numba.config.DISABLE_JIT:
        return function
    function = getattr(function, "for_the_compiler", lambda: function)()
    # Nothing here allocates, so it can do without the runtime that counts references.
    fastmath = {"reassoc", "contract"} if loose else False
    options = {"nogil": True, "_nrt": False, "fastmath": fastmath, "error_model": "numpy"}
    signature = tuple(map(numba.typeof, example))
    with global_compiler_lock:
        _register_callees(function)
        _register_methods(example)
    # numba watches only the function's own file, so its name must stand for the others.
    named = FunctionType(function.__code__, function.__globals__)
    named.__qualname__ = f"{function.__name__}_{_checksum():08x}_{loose}"
    # A damaged cache raises whatever unpickling does, and an unwritable one OSError.
    with suppress(Exception), global_compiler_lock:
        # numba's own way in first imports all that it can compile, which takes 0.2 s.
        cached = numba.njit(cache=True, **options)(named)
        if found := cached._cache._load_overload(signature, cached.targetctx):
            _loaded.append(found)
            return found.entry_point
    for forget_cache in (False, True):
        with suppress(Exception):
            cached = numba.njit(cache=True, **options)(named)
            if forget_cache:
                cached.recompile()
            return cached.compile(signature)
    return numba.njit(**options)(named).compile(signature)


@cache
def _checksum() -> int:
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("engine/*.py"), *package.glob("rules/*.py")])
    return zlib.crc32(b"".join(file.read_bytes() for file in files))


def _register_callees(function: Any) -> None:
    """Let compiled code call the plain functions that this one calls."""
    for callee in map(function.__globals__.get, function.__code__.co_names):
        if isinstance(callee, FunctionType):
            _register_function(callee)


@cache
def _register_function(function: FunctionType) -> None:
    if function.__name__ == "prefetch":  # It does nothing in plain Python.
        overload(function, jit_options=_INLINED)(lambda cells, row: _prefetch)
    else:
        register_jitable(**_INLINED)(function)
        _register_callees(function)


def _register_methods(value: Any) -> None:
    """Let compiled code call the methods of the named tuples among its arguments."""
    if not isinstance(value, tuple):
        return
    for member in value:
        _register_methods(member)
    for name in filter(partial(hasattr, value), _LOOP_METHODS):
        _register_callees(method := getattr(type(value), name))
        if name not in _known_methods:
            _known_methods.add(name)
            offer = overload_method(_NAMED_TUPLE, name, jit_options=_INLINED, strict=False)
            offer(wraps(method)(lambda self, *_, n=name: getattr(self.instance_class, n, None)))


@intrinsic  # type: ignore[untyped-decorator]
def _touch(_typing_context: Any, _address: Any) -> Any:
    """LLVM's prefetch instruction: read, keep in every cache level, data."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], pointer), word(0), word(3), word(1)])

    return numba.void(numba.int64), emit


def _prefetch(cells, row):  # type: ignore[no-untyped-def]
    start = numba.int64(cells.ctypes.data) + row * cells.strides[0]
    for offset in range(0, cells.strides[0], _CACHE_LINE):
        _touch(start + offset)
