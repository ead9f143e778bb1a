"""Choosing and matching a sparse table's columns, with no step taken for each of millions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.data.encoding.sparse import selected_cells
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Mask
from perceptron_tui.data.guessing.roles import Roles, set_aside
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.sparse import IndexedNames
from perceptron_tui.data.sparse_table import SparseTable
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped

if TYPE_CHECKING:
    pass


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
    gappy = np.count_nonzero(~complete_rows(table) | table.missing_cells(label))
    if gappy and (options.missing == "fill" or 5 * gappy > table.height):
        if table.width <= MAX_FEATURES or options.missing == "fill":
            return None
        if options.missing == "ask" or gappy == table.height:
            raise PerceptronError(
                f"{table.name}: {gappy:,} of {table.height:,} rows have a missing value. Fill "
                "them in, or give --missing skip."
            )
    if table.first_index is not None and not chosen:
        return Roles(label, range(1, table.width), {}, None)
    left_out = {} if chosen else _set_aside(table)
    features = chosen or [c for c in range(table.width) if c != label and c not in left_out]
    if chosen and table.width <= MAX_FEATURES:
        unused = sorted(set(range(table.width)) - {label, *chosen})
        left_out = dict.fromkeys(unused, "not chosen")
    return Roles(label, features, left_out, next((c for c in left_out if not chosen), None))


def _set_aside(table: SparseTable) -> dict[int, str]:
    """An id is in nearly every row, which few columns of a sparse table are."""
    full = np.flatnonzero(np.bincount(table.matrix.indices) >= 0.9 * table.height).tolist()
    names, cells = [table.names[place] for place in full], table.matrix[:, full].toarray()
    aside = set_aside(Table(table.name, names, cells, {}, table.lines, features_only=True), None)
    return {table.column_of(full[place]): why for place, why in aside.items() if why == "id"}


def complete_rows(table: SparseTable, columns: Sequence[int] | None = None) -> Mask:
    """The rows with no gap among these features, or among all."""
    matrix = table.matrix if columns is None else selected_cells(table, columns)
    complete = np.ones(table.height, bool)
    complete[matrix.indptr.searchsorted(np.flatnonzero(np.isnan(matrix.data)), "right") - 1] = False
    return complete


def with_features(table: Table, names: Sequence[str]) -> SparseTable | None:
    """The label and then just these features. None if they cannot be found by their names."""
    if table.omits_zeros:
        return _by_index(table, names)
    if not isinstance(table, SparseTable):
        return None
    if table.first_index is not None:
        same = len(names) == len(table.names) and names[0] == table.names[0]
        return _by_index(table, names) if same else None
    places = {name.casefold(): place for place, name in enumerate(table.names)}
    if len(places) < len(table.names):  # Words can differ by their case alone.
        places = {name: place for place, name in enumerate(table.names)}
    else:
        names = [name.casefold() for name in names]
    absent = next((name for name in names if name not in places), None)
    if absent is not None and table.width > MAX_FEATURES:
        raise PerceptronError(
            f"{table.name} has no column '{clipped(absent)}', which training used. Give its "
            "columns the names they have in the training file."
        )
    if absent is not None:
        return None
    found = [places[name] for name in names]
    words = {0: table.words[table.label]} if table.words else {}
    names = [table.names[place] for place in found]
    return replace(table, label=0, words=words, matrix=table.matrix[:, found], names=names)


def _by_index(table: Table, names: Sequence[str]) -> SparseTable | None:
    """A feature that the file never mentions is zero, and one that training never saw is unused."""
    from scipy.sparse import csr_array

    if isinstance(names, IndexedNames):
        wanted = np.arange(len(names)) + names.first
    elif all(name in IndexedNames(10**8, first=0) for name in names):
        wanted = np.array([int(name[1:]) for name in names])
    else:
        return None
    matrix = table.matrix if isinstance(table, SparseTable) else csr_array(table.numbers[:, 1:])
    indices = matrix.indices + int(table.heading(1)[1:])
    width = 1 + max(int(wanted.max()), table.width)
    matrix = csr_array((matrix.data, indices, matrix.indptr), shape=(table.height, width))
    return SparseTable(
        table.name,
        None,
        table.numbers[:, :1],
        table.words,
        table.lines,
        label=0,
        label_name="label",
        matrix=matrix[:, wanted],
        names=names,
    )
