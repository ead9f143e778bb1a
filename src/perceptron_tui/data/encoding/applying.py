"""A table's rows as features, under an encoding that may come from another table."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.classes import class_key
from perceptron_tui.data.encoding.columns import check_sizes, feature_names, numbers_in, texts_in
from perceptron_tui.data.encoding.encoders import Encoder, Encoding
from perceptron_tui.data.encoding.words import bags_in
from perceptron_tui.data.features import Features, Floats, Ints, Mask, slices
from perceptron_tui.data.limits import MAX_VALUE, check_shape, check_sparse
from perceptron_tui.data.sparse.features import features_from
from perceptron_tui.data.sparse.names import is_worth_it
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table


class _Block(NamedTuple):
    """One column's features, as compressed rows that may hold zeros."""

    values: Floats | Mask
    places: Ints
    width: int
    starts: Ints | None = None
    """Where each row's cells begin, unless there is one to a row."""


def features_of(
    table: Table, columns: Sequence[int], indices: Ints, encoding: Encoding
) -> Features:
    if isinstance(table, SparseTable):
        return _sparse_features(table, columns, indices)
    if not encoding.encoders:
        values = numbers_in(table, columns, indices)
        features = features_from(values, feature_names(table, columns))
        if features.largest.max() > MAX_VALUE:
            check_sizes(table, columns, indices, values)
        return features
    blocks = _blocks(table, columns, indices, encoding)
    stored = sum(int(np.count_nonzero(block.values)) for block in blocks)
    if is_worth_it(len(indices), encoding.width, stored):
        check_sparse(table.name, encoding.width, stored)
        return features_from(_sparse(blocks, len(indices)), encoding.names)
    check_shape(table.name, len(indices), encoding.width)
    return features_from(_dense(blocks, len(indices), encoding), encoding.names)


def means_of(table: Table, columns: Sequence[int], indices: Ints, encoding: Encoding) -> Floats:
    """Each feature's mean, without the room that the features would take."""
    if isinstance(table, SparseTable):
        return np.asarray(_sparse_features(table, columns, indices).values.mean(axis=0))
    if not encoding.encoders:
        values = numbers_in(table, columns, indices)
        check_sizes(table, columns, indices, values)
        return np.asarray(values.mean(axis=0))
    blocks = _blocks(table, columns, indices, encoding)
    sums = [np.bincount(block.places, block.values, block.width) for block in blocks]
    return np.concatenate(sums) / len(indices)


def _sparse_features(table: SparseTable, columns: Sequence[int], indices: Ints) -> Features:
    matrix = table.features(columns)
    names = table.names if matrix is table.matrix else feature_names(table, columns)
    matrix = matrix if len(indices) == table.height else matrix[indices]
    features = features_from(matrix, names)
    if features.largest.max() > MAX_VALUE:
        place = int(features.largest.argmax())
        check_sizes(table, [columns[place]], indices, features.column(place)[:, None])
    return features


def _blocks(
    table: Table, columns: Sequence[int], indices: Ints, encoding: Encoding
) -> list[_Block]:
    first_place = np.zeros(len(indices), np.int32)
    blocks = []
    for column, encoder in zip(columns, encoding.encoders, strict=True):
        if encoder.kind == "number":
            numbers = _numbers(table, column, indices, encoder.fill)
            blocks.append(_Block(numbers, first_place, 1))
        elif encoder.kind == "category":
            places = _category_places(encoder, *texts_in(table, column, indices))
            blocks.append(_Block(places >= 0, np.maximum(places, 0), encoder.width))
        else:
            blocks.append(_word_block(table, column, indices, encoder))
    return blocks


def _numbers(table: Table, column: int, indices: Ints, fill: float | None) -> Floats:
    numbers = numbers_in(table, [column], indices).copy()
    check_sizes(table, [column], indices, numbers)
    if fill is not None:
        numbers[np.isnan(numbers)] = fill
    return numbers.ravel()


def _category_places(encoder: Encoder, texts: list[str], codes: Ints) -> Ints:
    """Each row's feature, or -1 where its value has none."""
    known = {class_key(value): place for place, value in enumerate(encoder.marked)}
    return np.array([known.get(class_key(text), -1) for text in texts], np.int32).take(codes)


def _word_block(table: Table, column: int, indices: Ints, encoder: Encoder) -> _Block:
    bags, codes = bags_in(table, column)
    known = {word: place for place, word in enumerate(encoder.values)}
    places = np.array([known.get(word, -1) for word in bags.vocabulary], np.int32)[bags.words]
    kept = np.flatnonzero(places >= 0)
    features = bags._replace(words=places[kept], starts=kept.searchsorted(bags.starts))
    check_sparse(table.name, encoder.width, int(np.diff(features.starts)[codes[indices]].sum()))
    _, words, starts = features.take(codes[indices])
    return _Block(np.ones(len(words), bool), words, encoder.width, starts.astype(np.int32))


def _dense(blocks: list[_Block], rows: int, encoding: Encoding) -> Floats:
    values = np.zeros((rows, encoding.width))
    for block, own in zip(blocks, encoding.places, strict=True):
        indices = np.repeat(np.arange(rows), 1 if block.starts is None else np.diff(block.starts))
        values[indices, own.start + block.places] = block.values
    return values


def _sparse(blocks: list[_Block], rows: int) -> Any:
    from scipy.sparse import csr_array, hstack

    parts = []
    for one_each, group in groupby(blocks, lambda block: block.starts is None):
        for block in [_side_by_side(list(group), rows)] if one_each else group:
            cells = block.values, block.places, block.starts
            parts.append(csr_array(cells, shape=(rows, block.width), dtype=np.float64))
    return parts[0] if len(parts) == 1 else hstack(parts, format="csr")


def _side_by_side(blocks: list[_Block], rows: int) -> _Block:
    """Join blocks of one cell a row, in a fraction of the time that SciPy takes."""
    values = np.empty((rows, len(blocks)))
    places = np.empty(values.shape, np.int32)
    firsts = np.cumsum([0, *(block.width for block in blocks)], dtype=np.int32)
    for part in slices(*values.shape):
        values[part] = np.array([block.values[part] for block in blocks]).T
        places[part] = np.array([block.places[part] for block in blocks]).T + firsts[:-1]
    starts = np.arange(0, values.size + 1, len(blocks), dtype=np.int32)
    return _Block(values.ravel(), places.ravel(), int(firsts[-1]), starts)
