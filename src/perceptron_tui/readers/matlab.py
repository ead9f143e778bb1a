"""MATLAB's mat files, of versions 5 to 7."""

import io
import math
import os
import struct
import zlib
from collections.abc import Iterator
from typing import IO, Any

from perceptron_tui.data import limits
from perceptron_tui.data.table import Table
from perceptron_tui.readers.named_arrays import arrays_table, wanted_names
from perceptron_tui.readers.source import InputFile
from perceptron_tui.readers.typed import read_by_library

_HEADER_BYTES = 128
_BYTE_ORDERS = {b"\0\x01IM": "<", b"\x01\0MI": ">"}
_COMPRESSED = 15


def recognises(file: InputFile) -> bool:
    return _byte_order(file) is not None


def read(file: InputFile) -> Table:
    from scipy.io import loadmat, whosmat

    with io.BytesIO(file.data) as stream, read_by_library(file.name, "MATLAB"):
        limits.check_bytes(file.name, _unpacked_size(stream, f"{_byte_order(file)}II"))
        for _, shape, kind in whosmat(stream):
            if kind != "sparse":
                limits.check_cells(file.name, math.prod(shape))
        arrays = dict(_arrays(loadmat(stream, simplify_cells=True, spmatrix=False)))
        names = wanted_names(file, list(arrays))
        return arrays_table(file, {name: arrays[name] for name in names}, "MATLAB")[0]


def _byte_order(file: InputFile) -> str | None:
    return _BYTE_ORDERS.get(file.start[_HEADER_BYTES - 4 : _HEADER_BYTES])


def _unpacked_size(stream: IO[bytes], tag: str) -> int:
    """Each variable begins with its kind and size; a compressed one does so again inside."""
    total = 0
    stream.seek(_HEADER_BYTES)
    while start := stream.read(8):
        kind, size = struct.unpack(tag, start)
        opening = stream.read(min(size, 1024))
        stream.seek(size - len(opening), os.SEEK_CUR)
        if kind == _COMPRESSED:
            _, size = struct.unpack(tag, zlib.decompressobj().decompress(opening, 8))
        total += size
    return total


def _arrays(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A struct's fields are named as in MATLAB: data.X."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{name}.")
        elif not name.startswith("__") and hasattr(value, "shape"):
            yield prefix + name, value
