"""Of a file's arrays, choosing the matrix and the vector of labels that fits it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.frames import column_of, table_of_sparse
from perceptron_tui.data.limits import check_cells, check_shape
from perceptron_tui.data.table import Column, Table, no_rows
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.readers.source import InputFile
from perceptron_tui.readers.typed import table_of_columns, with_labels
from perceptron_tui.text import clipped, listed

Arrays = Mapping[str, Any]
"""NumPy arrays and SciPy's sparse matrices, by name."""

LABEL_NAME = re.compile(r"(?i)y|labels?|targets?|class(es)?").fullmatch
_WEIGHTS_NAME = re.compile(r"(?i)(.*\.)?(w|theta|beta)[\d_]*|.*(weight|start|init).*").fullmatch
_HEADER_NAMES = ("columns", "feature_names", "header", "headers")
_NO_DATA = (*_HEADER_NAMES, "index", "target_names", "class_names", "index_names")
_MOST_ARRAYS = 100


class Reading(NamedTuple):
    """Which arrays a table was made of."""

    names: tuple[str, ...]
    """Those that gave its columns, in order."""
    header: str | None = None
    is_transposed: bool = False


def wanted_names(file: InputFile, names: list[str]) -> list[str]:
    """Those that --sheet gives, or else all."""
    if file.options.sheet is None:
        return names
    wanted = [name.strip() for name in file.options.sheet.split(",")]
    if unknown := [name for name in wanted if name not in names]:
        raise PerceptronError(
            f"{file.name} has no array '{clipped(unknown[0])}'. Give --sheet the matrix and its "
            f"labels, from: {listed(map(clipped, names), len(names))}."
        )
    return wanted


def arrays_table(file: InputFile, arrays: Arrays, kind: str) -> tuple[Table, Reading]:
    """A matrix with its labels, a matrix alone, or vectors of one length side by side."""
    data = {name: array for name, array in arrays.items() if np.prod(array.shape) > 1}
    if not data and file.expected:
        data = {name: array for name, array in arrays.items() if array.ndim and array.size}
    if any(array.dtype.kind == "c" for array in data.values()):
        raise _misfit(file, data, "Complex numbers are not read: save their parts as columns.")
    if not data:
        raise no_rows(file.name)
    headers = [name for name in _HEADER_NAMES if name in arrays]
    # A single row or column is a table too, if it has a header or is all there is to predict.
    thin_is_table = headers or (file.expected and len(data) == 1)
    matrices = [
        name
        for name, array in data.items()
        if not _is_vector(array) or (thin_is_table and array.ndim == 2 and not LABEL_NAME(name))
    ]
    if not matrices:
        if len({max(array.shape) for array in data.values()}) > 1:
            raise _misfit(file, data, "Its columns need one length.")
        table = table_of_columns(file, map(_flat, data.values()), list(data) if all(data) else None)
        table.format = kind
        return table, Reading(tuple(data))

    others = [name for name in data if name not in matrices]
    if len(others) == 1 and _names_columns(data[others[0]], data[matrices[0]]):
        headers += others
    if file.options.sheet is None:
        others = [name for name in others if name not in _NO_DATA]
    vectors = [name for name in others if name not in headers and file.options.labels is None]
    chosen = _choose(file, data, matrices, vectors)
    matrix = data[chosen[0]]
    if matrix.ndim > 2:
        raise _misfit(file, data, "Reshape the features to one row for each example.")
    labels = table_of_columns(file, [_flat(data[chosen[1]])], None) if chosen[1:] else None
    is_transposed = labels is not None and matrix.shape[0] != labels.height
    matrix = matrix.T if is_transposed else matrix
    header = next((name for name in headers if (arrays[name].size,) == matrix.shape[1:]), None)
    table = _matrix_table(file, matrix, _flat(arrays[header]) if header else None, labels)
    table.format = f"{kind}, {' and '.join(map(clipped, chosen))}" if chosen[0] else kind
    if "index" in arrays and "index" not in chosen and arrays["index"].shape == (table.height,):
        table.index = column_of("", _flat(arrays["index"]))
    if labels and matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]:
        table.notes.append("The matrix is square. Each of its rows was read as a sample.")
    return table, Reading(chosen, header, is_transposed)


def text_beside(arrays: Arrays, reading: Reading) -> Column | None:
    """Of some vectors of text with a cell for each row, the one that says most about the rows.

    It is only shown. It is no column of the table, so it can never be trained on.
    """
    used = (*reading.names, reading.header, *_NO_DATA)
    columns = [column_of(name, _flat(arrays[name])) for name in arrays if name not in used]
    # A few values that repeat are classes or groups, and do not tell one row from another.
    varied = [each for each in columns if 3 * len(each.texts or ()) > len(each.values)]
    return max(
        (each for each in varied if each.is_text and not LABEL_NAME(each.name)),
        key=lambda each: sum(len(text.split()) for text in each.texts or ()),
        default=None,
    )


def _matrix_table(file: InputFile, matrix: Any, header: Any, labels: Table | None) -> Table:
    if not isinstance(matrix, np.ndarray):
        check_cells(file.name, matrix.shape[0])
        if matrix.format in ("csr", "csc", "bsr"):
            matrix.check_format()  # SciPy's loops trust the indices.
        table = table_of_sparse(file.name, matrix, Column("", np.full(matrix.shape[0], np.nan)))
    elif names := matrix.dtype.names:
        table = table_of_columns(file, (_flat(matrix[name]) for name in names), names)
    else:
        check_shape(file.name, len(matrix), matrix.shape[1] - (not (labels or file.options.labels)))
        # Each column is passed over several times, which is quick only if its cells lie together.
        table = table_of_columns(file, np.ascontiguousarray(_native(matrix).T), header)
    return with_labels(table, labels) if labels else table


def _choose(
    file: InputFile, data: Arrays, matrices: list[str], vectors: list[str]
) -> tuple[str, ...]:
    """The matrix's name, and then its labels' if it has any."""
    if len(data) > _MOST_ARRAYS:
        raise _misfit(file, data, "Name the matrix and its labels with --sheet, as in X,y.")
    vectors = list(filter(LABEL_NAME, vectors)) or vectors
    pairs = [
        (matrix, vector)
        for matrix in matrices
        for vector in vectors
        if max(data[vector].shape) in data[matrix].shape[:2]
    ]
    if vectors and not pairs:
        raise _misfit(
            file,
            data,
            "No vector has a label for each row or column of a matrix. If a matrix holds its own "
            "labels, name it with --sheet.",
        )
    readings: list[tuple[str, ...]] = [*pairs]
    if not any(file.options.sheet or _holds_labels(data, *pair) for pair in pairs):
        readings = [*((matrix,) for matrix in matrices), *pairs]
    if len(readings) == 1:
        return readings[0]
    spelled = [",".join(reading) for reading in readings]
    raise Question(
        f"{file.name}: which arrays hold the rows and their labels?",
        f"Give --sheet one of: {listed(map(clipped, spelled), len(spelled))}.",
        [Choice(names, {"sheet": names}) for names in spelled],
        [["array", "shape"], *([name, _shape(array)] for name, array in data.items())],
    )


def _holds_labels(data: Arrays, matrix: str, vector: str) -> bool:
    """Whether a vector that fits the matrix is surely its labels, and not starting weights."""
    cells = _flat(data[vector]).tolist()
    is_like_classes = 1 < len(set(map(str, cells))) < len(cells) and not _WEIGHTS_NAME(vector)
    return bool(LABEL_NAME(vector)) or (is_like_classes and len(cells) >= data[matrix].shape[0])


def _names_columns(vector: Any, matrix: Any) -> bool:
    """Whether the vector has a different word for each column, and cannot be the rows' labels."""
    if matrix.ndim != 2 or not max(vector.shape) == matrix.shape[1] != matrix.shape[0]:
        return False
    words = {cell for cell in _flat(vector).tolist() if isinstance(cell, str)}
    return bool(len(words) == matrix.shape[1])


def _is_vector(array: Any) -> bool:
    return not array.dtype.names and max(array.shape) == np.prod(array.shape)


def _flat(vector: Any) -> Any:
    return _native(vector if isinstance(vector, np.ndarray) else vector.toarray()).ravel()


def _native(array: Any) -> Any:
    """pandas takes neither bytes for text nor another machine's byte order."""
    if array.dtype.kind == "S":
        return np.strings.decode(array, errors="replace")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _shape(array: Any) -> str:
    return "×".join(map(str, array.shape))


def _misfit(file: InputFile, data: Arrays, way_out: str) -> PerceptronError:
    shapes = (f"{clipped(name) or 'an array'} ({_shape(array)})" for name, array in data.items())
    return PerceptronError(f"{file.name} holds {listed(shapes, len(data))}. {way_out}")
