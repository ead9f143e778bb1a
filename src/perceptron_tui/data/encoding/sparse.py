"""A sparse table's columns as features."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from perceptron_tui.data.encoding.cells import check_sizes, feature_names
from perceptron_tui.data.features import Features, Ints
from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.data.sparse_features import features_from
from perceptron_tui.data.sparse_table import SparseTable

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def selected_cells(table: SparseTable, columns: Sequence[int]) -> "csr_array":
    if isinstance(columns, range) and len(columns) == len(table.names):
        return table.matrix
    return table.matrix[:, [table.feature_at(column) for column in columns]]


def sparse_features(table: SparseTable, columns: Sequence[int], indices: Ints) -> Features:
    matrix = selected_cells(table, columns)
    names = table.names if matrix is table.matrix else feature_names(table, columns)
    matrix = matrix if len(indices) == table.height else matrix[indices]
    features = features_from(matrix, names)
    if features.largest.max() > MAX_VALUE:
        place = int(features.largest.argmax())
        check_sizes(table, [columns[place]], indices, features.column(place)[:, None])
    return features
