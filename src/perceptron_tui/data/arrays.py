"""Features and labels from arrays, lists and DataFrames."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.data.classes import Classes, Codes, Split, class_key
from perceptron_tui.data.encoding.encoders import Encoding, Kind
from perceptron_tui.data.encoding.fitting import Encode, encoder_of
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features, Ints, Mask
from perceptron_tui.data.guessing.gaps import rows_to_use, unused_parts
from perceptron_tui.data.guessing.roles import Roles, holds_dates, named_kinds, roles_beside
from perceptron_tui.data.guessing.split import choose_split
from perceptron_tui.data.limits import MAX_VALUE, check_shape, check_sparse
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.sparse.features import features_from
from perceptron_tui.data.sparse.names import IndexedNames
from perceptron_tui.data.table import Table, Words
from perceptron_tui.data.table_builder import table_of_frame


class Arrays(NamedTuple):
    """The usable rows that are of a chosen class."""

    features: Features
    codes: Codes
    rows: Ints
    split: Split
    encoding: Encoding
    notices: list[str]
    encode: Encode | None = None


def read_arrays(
    X: ArrayLike, y: ArrayLike, names: Sequence[str] | None, options: DataOptions
) -> Arrays:
    if _needs_encoding(X, options):
        return _read_frame(X, y, names, options)
    values = _matrix(X)
    rows, width = values.shape
    names = _names(X, names, width)
    split, indices, codes = _chosen_rows(y, np.ones(rows, bool), options)
    values = values if len(indices) == rows else values[indices]
    if _is_sparse(values):
        _check_values(values, indices)
    features = features_from(values, names)
    if not features.largest.max() <= MAX_VALUE:
        _check_values(values, indices)
    return Arrays(features, codes, indices + 1, split, Encoding(), [])


def read_features(X: Any, names: Sequence[str] | None = None) -> Features:
    """Every row of a table of numbers."""
    values = _matrix(X)
    _check_values(values, np.arange(values.shape[0]))
    return features_from(values, _names(X, names, values.shape[1]))


def class_values(y: ArrayLike, classes: Sequence[str]) -> tuple[Any, ...]:
    """Each class as y has it. One that stands for the rest has only its name."""
    labels = dict.fromkeys(np.asarray(y).ravel().tolist())
    given = {class_key(str(label).strip()): label for label in reversed(labels)}
    return tuple(given.get(class_key(name), name) for name in classes)


def _is_sparse(X: object) -> bool:
    return hasattr(type(X), "tocsr")


def _needs_encoding(X: Any, options: DataOptions) -> bool:
    asked = bool(options.categories or options.words or options.missing != "ask")
    if asked and _is_sparse(X):
        raise PerceptronError(
            "A sparse X holds numbers only. Give no categories, words or missing."
        )
    if asked or not hasattr(X, "columns") or not hasattr(X, "isna"):
        return asked
    return any(dtype.kind not in "fiub" for dtype in X.dtypes) or bool(X.isna().any(axis=None))


def _read_frame(X: Any, y: ArrayLike, names: Sequence[str] | None, options: DataOptions) -> Arrays:
    """Categories, words and gaps get a file's rules."""
    import pandas as pd

    try:
        frame = pd.DataFrame(X)
    except ValueError as error:
        raise PerceptronError(f"X must be a table: {error}.") from error
    table, roles = _table_and_roles(frame, _names(X, names, frame.shape[1]), options)
    usable = rows_to_use(table, roles, options.missing)
    split, indices, codes = _chosen_rows(y, usable, options)
    encode = encoder_of(table, roles.features, roles.kinds, options.missing == "fill")
    encoding, features = encode(indices + 1, indices + 1)
    notices = unused_parts(table, roles, usable)
    return Arrays(features, codes, indices + 1, split, encoding, notices, encode)


def _table_and_roles(frame: Any, names: Sequence[str], options: DataOptions) -> tuple[Table, Roles]:
    """The last column only stands in for the label. No column of numbers is taken for an id."""
    if frame.empty or any(dtype.kind == "c" for dtype in frame.dtypes):
        raise PerceptronError("X must have rows and features, and no complex values.")
    width = frame.shape[1]
    dtypes = dict(enumerate(frame.dtypes))
    cells = frame.set_axis(range(width), axis=1)
    cells[width] = 0.0
    table = table_of_frame("X", cells, [*names, ""])

    aside = {column: "empty" for column in dtypes if table.is_empty(column)}
    aside |= {c: "date" for c in dtypes if table.is_text(c) and holds_dates(table, c)}
    declared: dict[int, Kind] = {c: "category" for c in dtypes if dtypes[c].name == "category"}
    kinds = declared | named_kinds(table, options)
    if width in kinds:
        raise PerceptronError(f"X has {width} columns, and no column {width + 1}.")
    return table, roles_beside(table, width, [], kinds, aside)


def _names(X: Any, names: Sequence[str] | None, width: int) -> Sequence[str]:
    names = getattr(X, "columns", None) if names is None else names
    if names is None:
        return IndexedNames(width)
    if len(names) != width:
        raise PerceptronError(f"X has {width} features, but there are {len(names)} feature_names.")
    return [str(name) for name in names]


def _chosen_rows(y: ArrayLike, usable: Mask, options: DataOptions) -> tuple[Split, Ints, Codes]:
    targets, rows = np.asarray(y), len(usable)
    if targets.shape not in ((rows,), (rows, 1)):
        raise PerceptronError(
            f"y needs one label for each of X's {rows} rows, not {targets.shape}."
        )
    table = _label_table(targets.ravel())
    classes = Classes.of(table, 0, usable)
    split = choose_split(table, classes, options)
    codes = split.codes(classes)
    return split, np.flatnonzero(usable)[codes >= 0], codes[codes >= 0]


def _check_values(values: Any, indices: Ints) -> None:
    cells = values.data if _is_sparse(values) else values.ravel()
    if cells.min(initial=0) >= -MAX_VALUE and cells.max(initial=0) <= MAX_VALUE:
        return
    place = int(np.argmin(np.abs(cells) <= MAX_VALUE))
    index, column = divmod(place, values.shape[1])
    if _is_sparse(values):
        index, column = np.searchsorted(values.indptr, place, "right") - 1, values.indices[place]
    raise PerceptronError(
        f"X has {cells[place]} in row {indices[index] + 1}, feature {column + 1}. "
        f"Values must be numbers no larger than {MAX_VALUE:g}; drop or fill that row."
    )


def _sparse_matrix(X: Any) -> Any:
    from scipy.sparse import csr_array

    if X.ndim != 2 or 0 in X.shape or X.dtype.kind == "c":
        raise PerceptronError(f"X must have rows of real features, not {X.shape} of {X.dtype}.")
    check_sparse("X", X.shape[1], X.nnz)
    return csr_array(X, dtype=np.float64, copy=True)


def _matrix(X: Any) -> Any:
    if _is_sparse(X):
        return _sparse_matrix(X)
    if len(shape := getattr(X, "shape", ())) == 2:
        check_shape("X", *shape)
    if np.ma.is_masked(X) or getattr(getattr(X, "dtype", None), "kind", "") == "c":
        raise PerceptronError("X has masked or complex values. Drop or fill them first.")
    try:
        values = np.array(X, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise PerceptronError(f"X must be a table of numbers, or a DataFrame: {error}.") from error
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or not values.size:
        raise PerceptronError(f"X must have rows and features, not the shape {values.shape}.")
    return values


def _label_table(targets: np.ndarray[Any, Any]) -> Table:
    """The labels as a table of one column, so that they get a file's rules."""
    lines = np.arange(1, len(targets) + 1)
    if targets.dtype.kind in "fiu":
        table = Table("y", ["y"], targets.astype(np.float64)[:, None], {}, lines)
        absent = ~np.isfinite(targets)
    else:
        texts, codes = np.unique(targets.astype(str), return_inverse=True)
        words = Words(codes.astype(np.int32), [text.strip() for text in texts.tolist()])
        table = Table("y", ["y"], np.full((len(targets), 1), np.nan), {0: words}, lines)
        absent = np.isin(words.texts, ["", "nan", "<NA>"])[codes]
        if targets.dtype.kind == "O":
            absent |= np.array([target is None for target in targets])
    if absent.any():
        raise PerceptronError(f"y has no label for row {absent.argmax() + 1}. Drop that row.")
    return table
