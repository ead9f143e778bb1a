"""Finding the training file's columns in another table, by their names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.sparse.names import IndexedNames
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped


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
