"""Files of named arrays: NumPy's npy and npz, and MATLAB's mat files of versions 5 to 7.

Of a file's arrays, the matrix is taken with the vector of labels that fits it. JSON that holds
named lists is read in the same way.
"""

import io
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from perceptron_tui.data.frames import column_of, table_of_sparse
from perceptron_tui.data.limits import check_bytes, check_cells, check_shape
from perceptron_tui.data.table import Column, Table, no_rows
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.readers.source import InputFile, zip_members
from perceptron_tui.readers.typed import read_by_library, table_of_columns, with_labels
from perceptron_tui.text import clipped, listed

Arrays = dict[str, Any]
"""NumPy arrays and SciPy's sparse matrices, by name."""

LABEL_NAME = re.compile(r"(?i)y|labels?|targets?|class(es)?").fullmatch
_WEIGHTS_NAME = re.compile(r"(?i)(.*\.)?(w|theta|beta)[\d_]*|.*(weight|start|init).*").fullmatch
_BYTE_ORDERS = {b"\0\x01IM": "<", b"\x01\0MI": ">"}
_COMPRESSED = 15
_HEADER_NAMES = ("columns", "feature_names", "header", "headers")
_NOT_LABELS = (*_HEADER_NAMES, "index", "target_names", "class_names", "index_names")


def recognises(file: InputFile) -> bool:
    return _kind(file) is not None


def _kind(file: InputFile) -> str | None:
    if file.start[124:128] in _BYTE_ORDERS:
        return "MATLAB"
    with file.source.open() as stream:
        if {name[-4:] for name in zip_members(stream)} == {".npy"}:
            return "npz"
    return "npy" if file.start.startswith(b"\x93NUMPY") else None


def read(file: InputFile) -> Table:
    kind = str(_kind(file))
    with read_by_library(file.name, kind):
        arrays = _matlab_arrays(file) if kind == "MATLAB" else _numpy_arrays(file)
        wanted = wanted_arrays(file, arrays)
        if any(array is None for array in wanted.values()):
            raise PerceptronError(
                f"{file.name} holds Python objects, which are stored as a pickle and never loaded. "
                "Save the array with astype(float) or astype(str)."
            )
        table, used, header = arrays_table(file, wanted, kind)
    if kind == "npz" and table.index is None:
        others = {n: a for n, a in arrays.items() if n not in (*used, header, *_NOT_LABELS)}
        table.index = _row_texts(others, table.height)
    return table


def _numpy_arrays(file: InputFile) -> Arrays:
    """The arrays by name. One of Python objects is given as None."""

    def array_in(stream: IO[bytes]) -> Any:
        try:
            return np.lib.format.read_array(stream, allow_pickle=False)
        except ValueError as error:
            if "pickle" not in str(error):
                raise

    if not (members := zip_members(io.BytesIO(file.data))):
        return {"": array_in(io.BytesIO(file.data))}
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    check_bytes(file.name, sum(member.file_size for member in archive.infolist()))
    if {"format.npy", "shape.npy", "data.npy"} <= set(members):
        from scipy.sparse import load_npz

        return {"": load_npz(io.BytesIO(file.data))}
    return {name.removesuffix(".npy"): array_in(archive.open(name)) for name in members}


def _matlab_arrays(file: InputFile) -> Arrays:
    """The arrays by name. A struct's fields are named as in MATLAB: data.X."""
    from scipy.io import loadmat

    def fields(struct: Arrays, prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in struct.items():
            if isinstance(value, dict):
                yield from fields(value, f"{prefix}{name}.")
            elif not name.startswith("__") and hasattr(value, "shape"):
                yield prefix + name, value

    check_bytes(file.name, _unpacked_size(io.BytesIO(file.data), _BYTE_ORDERS[file.start[124:128]]))
    return dict(fields(loadmat(io.BytesIO(file.data), simplify_cells=True, spmatrix=False), ""))


def _unpacked_size(stream: IO[bytes], byte_order: str) -> int:
    """Each MATLAB variable begins with its kind and size. A compressed one does so again inside."""
    total, tag = 0, struct.Struct(f"{byte_order}II")
    stream.seek(128)
    while start := stream.read(8):
        kind, size = tag.unpack(start)
        content = stream.read(size)
        if kind == _COMPRESSED:
            _, size = tag.unpack(zlib.decompressobj().decompress(content, 8))
        total += size
    return total


def _row_texts(arrays: Arrays, height: int) -> Column | None:
    """Of the arrays with a text for each row, the one that says most. It is only ever shown."""
    columns = [
        column_of(name, _flat(array))
        for name, array in arrays.items()
        if np.shape(array) in ((height,), (height, 1)) and not LABEL_NAME(name)
    ]
    # A few values that repeat are classes or groups, and do not tell one row from another.
    varied = [each for each in columns if each.is_text and 3 * len(each.texts or ()) > height]
    return max(varied, key=lambda each: len(" ".join(each.texts or ()).split()), default=None)


def wanted_arrays(file: InputFile, arrays: Arrays) -> Arrays:
    """Those that --sheet names, or else all."""
    if file.options.sheet is None:
        return arrays
    wanted = [name.strip() for name in file.options.sheet.split(",")]
    if unknown := [name for name in wanted if name not in arrays]:
        raise PerceptronError(
            f"{file.name} has no array '{clipped(unknown[0])}'. Give --sheet the matrix and its "
            f"labels, from: {listed(map(clipped, arrays), len(arrays))}."
        )
    return {name: arrays[name] for name in wanted}


def arrays_table(file: InputFile, arrays: Arrays, kind: str) -> tuple[Table, list[str], str | None]:
    """A matrix with its labels, a matrix alone, or vectors of one length side by side.

    Also returns the names of the arrays that gave the columns, and of the one that named them.
    """
    data = {name: array for name, array in arrays.items() if math.prod(array.shape) > 1}
    if not data and file.expected:  # There may be a single row to predict.
        data = {name: array for name, array in arrays.items() if array.ndim and array.size}
    if not data:
        raise no_rows(file.name)
    if any(array.dtype.kind == "c" for array in data.values()):
        raise _misfit(file, data, "Complex numbers are not read: save their parts as columns.")
    headers = [name for name in _HEADER_NAMES if name in arrays]
    vectors = [n for n, a in data.items() if not a.dtype.names and math.prod(a.shape) in a.shape]
    if headers or (file.expected and len(data) == 1):  # Then one row or column is a table too.
        vectors = [name for name in vectors if data[name].ndim != 2 or LABEL_NAME(name)]
    matrices = [name for name in data if name not in vectors]
    if not matrices:
        if len({max(array.shape) for array in data.values()}) > 1:
            raise _misfit(file, data, "Its columns need one length.")
        table = table_of_columns(file, map(_flat, data.values()), list(data) if all(data) else None)
        table.format = kind
        return table, list(data), None

    if len(vectors) == 1 and _names_columns(data[vectors[0]], data[matrices[0]]):
        headers += vectors
    not_labels = headers if file.options.sheet else [*headers, *_NOT_LABELS]
    vectors = [name for name in vectors if name not in not_labels and file.options.labels is None]
    chosen = _choose(file, data, matrices, vectors)
    matrix = data[chosen[0]]
    if matrix.ndim > 2:
        raise _misfit(file, data, "Reshape the features to one row for each example.")
    labels = table_of_columns(file, [_flat(data[chosen[1]])], None) if chosen[1:] else None
    matrix = matrix.T if labels and matrix.shape[0] != labels.height else matrix
    header = next((name for name in headers if (arrays[name].size,) == matrix.shape[1:]), None)
    if not isinstance(matrix, np.ndarray):
        check_cells(file.name, matrix.shape[0])
        if matrix.format in ("csr", "csc", "bsr"):
            matrix.check_format()  # SciPy's loops trust the indices.
        table = table_of_sparse(file.name, matrix, Column("", np.full(matrix.shape[0], np.nan)))
    elif names := matrix.dtype.names:
        table = table_of_columns(file, (_flat(matrix[name]) for name in names), names)
    else:
        check_shape(file.name, len(matrix), matrix.shape[1] - (not (labels or file.options.labels)))
        columns = _flat(matrix.T).reshape(matrix.shape[::-1])  # Each column's cells lie together.
        table = table_of_columns(file, columns, _flat(arrays[header]) if header else None)
    table = with_labels(table, labels) if labels else table
    table.format = f"{kind}, {' and '.join(map(clipped, chosen))}" if chosen[0] else kind
    if "index" not in chosen and np.shape(arrays.get("index", 0)) == (table.height,):
        table.index = column_of("", _flat(arrays["index"]))
    if labels and matrix.shape == (table.height, table.height):
        table.notes.append("The matrix is square. Each of its rows was read as a sample.")
    return table, chosen, header


def _choose(file: InputFile, data: Arrays, matrices: list[str], vectors: list[str]) -> list[str]:
    """The matrix's name, and then that of its labels if it has any. A doubt is asked about."""

    def holds_labels(matrix: str, vector: str) -> bool:
        """Whether a vector that fits the matrix is surely its labels, and not starting weights."""
        cells = _flat(data[vector]).tolist()
        is_like_classes = 1 < len(set(map(str, cells))) < len(cells) and not _WEIGHTS_NAME(vector)
        return bool(LABEL_NAME(vector)) or (is_like_classes and len(cells) >= data[matrix].shape[0])

    if len(data) > 100:
        raise _misfit(file, data, "Name the matrix and its labels with --sheet, as in X,y.")
    vectors = list(filter(LABEL_NAME, vectors)) or vectors
    readings = [
        [m, v] for m in matrices for v in vectors if max(data[v].shape) in data[m].shape[:2]
    ]
    if vectors and not readings:
        way_out = "If a matrix holds its own labels, name it with --sheet."
        raise _misfit(file, data, f"No vector has a label for each row of a matrix. {way_out}")
    if not any(file.options.sheet or holds_labels(*pair) for pair in readings):
        readings = [[matrix] for matrix in matrices] + readings
    if len(readings) == 1:
        return readings[0]
    spelled = [",".join(reading) for reading in readings]
    raise Question(
        f"{file.name}: which arrays hold the rows and their labels?",
        f"Give --sheet one of: {listed(map(clipped, spelled), len(spelled))}.",
        [Choice(names, {"sheet": names}) for names in spelled],
        [["array", "shape"], *([name, _shape(array)] for name, array in data.items())],
    )


def _names_columns(vector: Any, matrix: Any) -> bool:
    """Whether the vector has a different word for each column, and cannot be the rows' labels."""
    if matrix.ndim != 2 or not max(vector.shape) == matrix.shape[1] != matrix.shape[0]:
        return False
    return bool(len({c for c in _flat(vector).tolist() if isinstance(c, str)}) == matrix.shape[1])


def _flat(array: Any) -> Any:
    """The cells in one dimension, as pandas takes them: not as bytes, nor in another byte order."""
    cells = (array if isinstance(array, np.ndarray) else array.toarray()).ravel()
    if cells.dtype.kind == "S":
        return np.strings.decode(cells, errors="replace")
    return cells if cells.dtype.isnative else cells.astype(cells.dtype.newbyteorder("="))


def _shape(array: Any) -> str:
    return "×".join(map(str, array.shape))


def _misfit(file: InputFile, data: Arrays, way_out: str) -> PerceptronError:
    shapes = (f"{clipped(name) or 'an array'} ({_shape(array)})" for name, array in data.items())
    return PerceptronError(f"{file.name} holds {listed(shapes, len(data))}. {way_out}")
