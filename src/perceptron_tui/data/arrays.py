"""Features and labels from arrays, lists and DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.data.choosing import choose_split
from perceptron_tui.data.classes import Classes, Codes, Split
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.data.limits import MAX_VALUE, check_shape
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Table, Words


def read_arrays(
    X: ArrayLike, y: ArrayLike, names: Sequence[str] | None, options: DataOptions
) -> tuple[Features, Codes, Ints, Split]:
    """The features, codes and row numbers of the rows that are of a chosen class."""
    values, targets = _matrix(X), np.asarray(y)
    rows, width = values.shape
    if targets.shape not in ((rows,), (rows, 1)):
        raise PerceptronError(
            f"y needs one label for each of X's {rows} rows, not {targets.shape}."
        )
    if names is None:
        names = getattr(X, "columns", [f"x{column + 1}" for column in range(width)])
    if len(names) != width:
        raise PerceptronError(f"X has {width} features, but there are {len(names)} feature_names.")

    table = _label_table(targets.ravel())
    classes = Classes.of(table, 0, np.ones(rows, bool))
    split = choose_split(table, classes, options)
    codes = split.codes(classes)
    indices = np.flatnonzero(codes >= 0)
    values = values if len(indices) == rows else values[indices]
    features = Features.from_values(values, [str(name) for name in names])
    if not features.largest.max() <= MAX_VALUE:
        index, column = np.argwhere(~(np.abs(values) <= MAX_VALUE))[0]
        raise PerceptronError(
            f"X has {values[index, column]} in row {indices[index] + 1}, feature {column + 1}. "
            f"Values must be numbers no larger than {MAX_VALUE:g}; drop or fill that row."
        )
    return features, codes[indices], indices + 1, split


def _matrix(X: ArrayLike) -> Floats:
    if len(shape := getattr(X, "shape", ())) == 2:
        check_shape("X", *shape)
    if np.ma.is_masked(X) or getattr(getattr(X, "dtype", None), "kind", "") == "c":
        raise PerceptronError("X has masked or complex values. Drop or fill them first.")
    try:
        values = np.array(X, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise PerceptronError(f"X must be a dense table of numbers: {error}.") from error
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
