"""Choosing a sparse table's columns, with no step taken for each of millions."""

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.guessing.gaps import too_many
from perceptron_tui.data.guessing.roles import Roles, set_aside
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table


def sparse_roles(table: SparseTable, options: DataOptions) -> Roles | None:
    """None if the options or the gaps call for what only a dense table can do."""
    label = table.label if options.label is None else table.find_column(options.label, "--label")
    chosen = [table.find_column(wanted, "--features") for wanted in options.features or ()]
    if label != table.label or options.categories or options.words:
        return None
    if label in chosen or len(set(chosen)) < len(chosen):
        raise PerceptronError(
            f"{table.name}: --features names the label, or a column twice. Name each feature once."
        )
    gappy = ~table.complete_rows() | table.missing_cells(label)
    if gappy.any() and options.missing == "fill":
        return None
    if too_many(gappy):
        if table.width <= MAX_FEATURES:
            return None
        if options.missing == "ask" or gappy.all():
            raise PerceptronError(
                f"{table.name}: {gappy.sum():,} of {table.height:,} rows have a missing value. "
                "Fill them in, or give --missing skip."
            )
    if table.first_index is not None and not chosen:
        return Roles(label, range(1, table.width), {}, None)
    if chosen:
        listable = range(table.width) if table.width <= MAX_FEATURES else ()
        unused = sorted(set(listable) - {label, *chosen})
        return Roles(label, chosen, dict.fromkeys(unused, "not chosen"), None)
    ids = _id_columns(table)
    features = [column for column in range(table.width) if column != label and column not in ids]
    return Roles(label, features, ids, next(iter(ids), None))


def _id_columns(table: SparseTable) -> dict[int, str]:
    """An id is in nearly every row, which few columns of a sparse table are."""
    full = np.flatnonzero(np.bincount(table.matrix.indices) >= 0.9 * table.height).tolist()
    names, cells = [table.names[place] for place in full], table.matrix[:, full].toarray()
    aside = set_aside(Table(table.name, names, cells, {}, table.lines, features_only=True), None)
    return {table.column_of(full[place]): why for place, why in aside.items() if why == "id"}
