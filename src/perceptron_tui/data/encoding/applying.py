"""A table's rows as features, under an encoding that may come from another table."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.classes import class_key
from perceptron_tui.data.encoding.cells import check_sizes, feature_names, numbers_in, texts_in
from perceptron_tui.data.encoding.encoders import Encoder, Encoding, words_in
from perceptron_tui.data.features import Features, Floats, Ints
from perceptron_tui.data.limits import MAX_VALUE, check_shape
from perceptron_tui.data.table import Table


class _Ones(NamedTuple):
    """The cells in which a category's or words' features are 1, in the order of their rows."""

    rows: Ints
    places: Ints


class _Cells(NamedTuple):
    numbers: Floats
    places: list[int]
    """The feature that each column of `numbers` is."""
    ones: list[_Ones]


def features_of(
    table: Table, columns: Sequence[int], indices: Ints, encoding: Encoding
) -> Features:
    if not encoding.encoders:
        values = numbers_in(table, columns, indices)
        features = Features.from_values(values, feature_names(table, columns))
        if features.largest.max() > MAX_VALUE:
            check_sizes(table, columns, indices, values)
        return features
    cells = _cells(table, columns, indices, encoding)
    check_shape(table.name, len(indices), encoding.width)
    return Features.from_values(_dense(cells, encoding.width), encoding.names)


def means_of(table: Table, columns: Sequence[int], indices: Ints, encoding: Encoding) -> Floats:
    """Each feature's mean, without the room that the features would take."""
    if not encoding.encoders:
        values = numbers_in(table, columns, indices)
        check_sizes(table, columns, indices, values)
        return np.asarray(values.mean(axis=0))
    cells, means = _cells(table, columns, indices, encoding), np.zeros(encoding.width)
    means[cells.places] = cells.numbers.mean(axis=0)
    for ones in cells.ones:
        means += np.bincount(ones.places, minlength=encoding.width) / len(indices)
    return means


def _cells(table: Table, columns: Sequence[int], indices: Ints, encoding: Encoding) -> _Cells:
    numeric, places, fills, ones = [], [], [], []
    for column, encoder, own in zip(columns, encoding.encoders, encoding.places, strict=True):
        if encoder.kind == "number":
            numeric.append(column)
            places.append(own.start)
            fills.append(np.nan if encoder.fill is None else encoder.fill)
        else:
            find = _category_ones if encoder.kind == "category" else _word_ones
            ones.append(find(encoder, own, *texts_in(table, column, indices)))
    numbers = numbers_in(table, numeric, indices)
    check_sizes(table, numeric, indices, numbers)
    if table.unconverted[numeric].any():
        numbers = np.where(np.isnan(numbers), fills, numbers)
    return _Cells(numbers, places, ones)


def _category_ones(encoder: Encoder, own: range, texts: list[str], codes: Ints) -> _Ones:
    known = dict(zip(map(class_key, encoder.marked), own, strict=True))
    places = np.array([known.get(class_key(text), -1) for text in texts], np.int32)[codes]
    rows = np.flatnonzero(places >= 0)
    return _Ones(rows, places[rows])


def _word_ones(encoder: Encoder, own: range, texts: list[str], codes: Ints) -> _Ones:
    """A text is cut into words once, however many rows hold it."""
    known = dict(zip(encoder.values, own, strict=True))
    found = [sorted(known[word] for word in words_in(text) if word in known) for text in texts]
    lengths = np.array([len(places) for places in found])
    every = np.fromiter(chain.from_iterable(found), np.int32)
    counts = lengths[codes]
    shifts = np.cumsum(lengths)[codes] - np.cumsum(counts)
    rows = np.repeat(np.arange(len(codes)), counts)
    return _Ones(rows, every[np.arange(len(rows)) + shifts[rows]])


def _dense(cells: _Cells, width: int) -> Floats:
    values = np.zeros((len(cells.numbers), width))
    values[:, cells.places] = cells.numbers
    for ones in cells.ones:
        values[ones.rows, ones.places] = 1
    return values
