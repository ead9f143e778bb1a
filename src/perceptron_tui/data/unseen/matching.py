"""Finding the training file's columns in another table, by their names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.sparse.names import IndexedNames, indices_in
from perceptron_tui.data.sparse.table import SparseTable
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped


def places_of(names: Sequence[str], header: Sequence[str]) -> list[int | None]:
    """Each name's place in the header. Letter case counts only where it tells two names apart.

    >>> places_of(["t", "T", "Age", "y"], ["T", "t", "age"])
    [1, 0, 2, None]
    """
    exact = {name: place for place, name in enumerate(header)}
    taken = set(names)
    loose = {name.casefold(): place for name, place in exact.items() if name not in taken}
    return [exact.get(name, loose.get(name.casefold())) for name in names]


def no_column(table: Table, name: str) -> PerceptronError:
    return PerceptronError(
        f"{table.name} has no column '{clipped(name)}', which training used. Give its "
        "columns the names they have in the training file."
    )


def matching_columns(training: Table, test: Table) -> list[int | None]:
    """For each column of the training file, the test file's of that name or in that place."""
    if training.header and test.header and list(training.header) != list(test.header):
        return places_of(training.header, test.header)
    return list(range(test.width)) if test.width == training.width else [None] * training.width


def with_features(table: Table, names: Sequence[str]) -> SparseTable | None:
    """The label and then just these features. None if they cannot be found by their names."""
    if table.omits_zeros:
        return _by_index(table, names)
    if not isinstance(table, SparseTable):
        return None
    if table.first_index is not None:
        same = len(names) == len(table.names) and names[0] == table.names[0]
        return _by_index(table, names) if same else None
    places = places_of(names, table.names)
    if None in places:
        if table.width > MAX_FEATURES:
            raise no_column(table, names[places.index(None)])
        return None
    found = [place for place in places if place is not None]
    words = {0: table.words[table.label]} if table.words else {}
    names = [table.names[place] for place in found]
    return replace(table, label=0, words=words, matrix=table.matrix[:, found], names=names)


def _by_index(table: Table, names: Sequence[str]) -> SparseTable | None:
    """A feature that the file never mentions is zero, and one that training never saw is unused."""
    from scipy.sparse import csr_array

    if isinstance(names, IndexedNames):
        wanted = np.arange(len(names)) + names.first
    elif numbers := indices_in(names):
        wanted = np.array(numbers)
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
