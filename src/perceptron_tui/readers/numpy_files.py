"""NumPy's npy and npz."""

import io
import math
import zipfile
from typing import IO, Any

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.named_arrays import arrays_table, wanted_names
from perceptron_tui.readers.packing import ZIP, is_npz, zip_members
from perceptron_tui.readers.source import InputFile
from perceptron_tui.readers.typed import read_by_library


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
        return arrays_table(file, arrays, "npz")[0]


def _array(name: str, stream: IO[bytes]) -> Any:
    """The header is judged before memory is taken for what it declares."""
    npy = np.lib.format
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise PerceptronError(
            f"{name} holds Python objects, which are stored as a pickle and never loaded. "
            "Save the array with astype(float) or astype(str)."
        )
    limits.check_cells(name, math.prod(shape))
    limits.check_bytes(name, math.prod(shape) * dtype.itemsize)
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
