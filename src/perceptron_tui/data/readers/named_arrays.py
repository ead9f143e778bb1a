"""Of a file's arrays, choosing the matrix and the vector of labels that fits it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from perceptron_tui.data.errors import Choice, PerceptronError, Question
from perceptron_tui.data.limits import check_cells, check_shape
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.readers.frames import frame_table
from perceptron_tui.data.readers.labels import with_labels
from perceptron_tui.data.sparse.building import sparse_table
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.data.text import clipped, listed

Arrays = Mapping[str, Any]
"""NumPy arrays and SciPy's sparse matrices, by name."""

_HEADER_NAMES = ("columns", "feature_names", "header")
_NO_DATA = (*_HEADER_NAMES, "index", "target_names", "class_names")
_LABEL_NAME = re.compile(r"(?i)y|labels?|targets?|class(es)?").fullmatch
_MOST_ARRAYS = 100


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


def arrays_table(file: InputFile, arrays: Arrays, kind: str) -> Table:
    import pandas as pd

    data = {name: array for name, array in arrays.items() if np.prod(array.shape) > 1}
    if not all(map(_is_vector, data.values())) and file.options.sheet is None:
        data = {name: array for name, array in data.items() if name not in _NO_DATA} or data
    if any(array.dtype.kind == "c" for array in data.values()):
        raise _misfit(file, data, "Complex numbers are not read: save their parts as columns.")
    if not data:
        raise no_rows(file.name)
    if all(map(_is_vector, data.values())):
        if len({max(array.shape) for array in data.values()}) > 1:
            raise _misfit(file, data, "Its columns need one length.")
        columns = {name: _flat(array) for name, array in data.items()}
        table = frame_table(file, pd.DataFrame(columns), named=all(columns))
        table.format = kind
        return table

    chosen = _choose(file, data)
    matrix = data[chosen[0]]
    if matrix.ndim > 2:
        raise _misfit(file, data, "Reshape the features to one row for each example.")
    labels = None
    if len(chosen) == 2:
        labels = frame_table(file, pd.DataFrame(_flat(data[chosen[1]])), named=False)
        if matrix.shape[0] != labels.height:
            matrix = matrix.T
    names = [_flat(arrays[name]) for name in _HEADER_NAMES if name in arrays]
    header = next((each for each in names if (len(each),) == matrix.shape[1:]), None)
    table = _matrix_table(file, matrix, header, labels)
    table.format = f"{kind}, {' and '.join(map(clipped, chosen))}" if chosen[0] else kind
    if labels and matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]:
        table.notes.append("The matrix is square. Its rows were taken for the examples.")
    return table


def _matrix_table(file: InputFile, matrix: Any, header: Any, labels: Table | None) -> Table:
    import pandas as pd

    if isinstance(matrix, np.ndarray):
        features = matrix[0].size if labels or file.options.labels else matrix[0].size - 1
        check_shape(file.name, len(matrix), features)
        frame = pd.DataFrame(_native(matrix), columns=header, copy=False).infer_objects()
        table = frame_table(file, frame, named=header is not None or bool(matrix.dtype.names))
    else:
        check_cells(file.name, matrix.shape[0])
        if matrix.format in ("csr", "csc", "bsr"):
            matrix.check_format()  # SciPy's loops trust the indices.
        table = sparse_table(file.name, np.full(matrix.shape[0], np.nan), matrix, "")
    return with_labels(table, labels) if labels else table


def _choose(file: InputFile, data: Arrays) -> tuple[str, ...]:
    """The matrix's name, and then its labels' if it has any."""
    if len(data) > _MOST_ARRAYS:
        raise _misfit(file, data, "Name the matrix and its labels with --sheet, as in X,y.")
    vectors = [name for name, array in data.items() if _is_vector(array)]
    matrices = [name for name in data if name not in vectors]
    if file.options.labels is not None:
        vectors = []
    vectors = list(filter(_LABEL_NAME, vectors)) or vectors
    readings: list[tuple[str, ...]] = [
        (matrix, vector)
        for matrix in matrices
        for vector in vectors
        if max(data[vector].shape) in data[matrix].shape[:2]
    ]
    if vectors and not readings:
        raise _misfit(
            file,
            data,
            "No vector has a label for each row or column of a matrix. If a matrix holds its own "
            "labels, name it with --sheet.",
        )
    readings = readings or [(matrix,) for matrix in matrices]
    if len(readings) == 1:
        return readings[0]
    spelled = [",".join(reading) for reading in readings]
    raise Question(
        f"{file.name}: which arrays hold the rows and their labels?",
        f"Give --sheet one of: {listed(map(clipped, spelled), len(spelled))}.",
        [Choice(names, {"sheet": names}) for names in spelled],
        [["array", "shape"], *([name, _shape(array)] for name, array in data.items())],
    )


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
