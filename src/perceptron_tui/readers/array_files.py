"""Files of arrays: NumPy's npy and npz, and MATLAB's mat files of versions 5 to 7."""

import io
import math
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.named_arrays import arrays_table, text_beside, wanted_names
from perceptron_tui.readers.packing import ZIP, is_npz, zip_members
from perceptron_tui.readers.source import InputFile
from perceptron_tui.readers.typed import read_by_library

_HEADER_BYTES = 128
_BYTE_ORDERS = {b"\0\x01IM": "<", b"\x01\0MI": ">"}
_COMPRESSED = 15


def recognises_npy(file: InputFile) -> bool:
    return file.start.startswith(b"\x93NUMPY")


def read_npy(file: InputFile) -> Table:
    with io.BytesIO(file.data) as stream, read_by_library(file.name, "npy"):
        return arrays_table(file, {"": _array(file.name, stream)}, "npy")[0]


def recognises_npz(file: InputFile) -> bool:
    return file.start.startswith(ZIP) and is_npz(zip_members(io.BytesIO(file.data)))


def read_npz(file: InputFile) -> Table:
    with io.BytesIO(file.data) as stream, read_by_library(file.name, "npz"):
        members, archive = zip_members(stream), zipfile.ZipFile(stream)
        limits.check_bytes(file.name, sum(member.file_size for member in archive.infolist()))
        names = wanted_names(file, [name.removesuffix(".npy") for name in members])
        arrays = {name: _array(file.name, archive.open(f"{name}.npy")) for name in names}
        if {"format", "shape", "data"} <= arrays.keys():
            from scipy.sparse import load_npz

            stream.seek(0)
            arrays = {"": load_npz(stream)}
        table, reading = arrays_table(file, arrays, "npz")
        if table.index is None:
            table.index = text_beside(dict(_texts(file.name, archive, table.height)), reading)
        return table


def _texts(name: str, archive: zipfile.ZipFile, rows: int) -> Iterator[tuple[str, Any]]:
    """The arrays with a text for each row, whether or not --sheet names them."""
    for member in archive.namelist():
        # An array that the user did not ask for must not keep the file from opening.
        with suppress(PerceptronError), read_by_library(name, "npz"):
            shape, dtype = _declared(archive.open(member))
            if dtype.kind in "US" and shape in ((rows,), (rows, 1)):
                yield member.removesuffix(".npy"), _array(name, archive.open(member))


def _declared(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and the type that an array's header gives."""
    npy = np.lib.format
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    return shape, dtype


def _array(name: str, stream: IO[bytes]) -> Any:
    """Read one array. Its declared size is checked before any memory is taken for it."""
    shape, dtype = _declared(stream)
    if dtype.hasobject:
        raise PerceptronError(
            f"{name} holds Python objects, which are stored as a pickle and never loaded. "
            "Save the array with astype(float) or astype(str)."
        )
    limits.check_cells(name, math.prod(shape))
    limits.check_bytes(name, math.prod(shape) * dtype.itemsize)
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def recognises_mat(file: InputFile) -> bool:
    return _byte_order(file) is not None


def read_mat(file: InputFile) -> Table:
    from scipy.io import loadmat, whosmat

    with io.BytesIO(file.data) as stream, read_by_library(file.name, "MATLAB"):
        limits.check_bytes(file.name, _unpacked_size(stream, f"{_byte_order(file)}II"))
        for _, shape, kind in whosmat(stream):
            if kind != "sparse":
                limits.check_cells(file.name, math.prod(shape))
        arrays = dict(_mat_arrays(loadmat(stream, simplify_cells=True, spmatrix=False)))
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


def _mat_arrays(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A struct's fields are named as in MATLAB: data.X."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _mat_arrays(value, f"{prefix}{name}.")
        elif not name.startswith("__") and hasattr(value, "shape"):
            yield prefix + name, value
