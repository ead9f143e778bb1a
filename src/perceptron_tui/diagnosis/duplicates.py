"""Rows with the same features."""

from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Ints, Mask, slices


class Identical(NamedTuple):
    """Groups of row numbers."""

    duplicates: list[list[int]]
    """Each is of one class."""
    contradicting: list[list[int]]


def identical_rows(dataset: Dataset) -> Identical:
    # Sorting a hash puts equal rows side by side, and finds the few worth comparing in full.
    hashes = _hashes(dataset.columns)
    order = np.argsort(hashes, kind="stable")
    alike = np.flatnonzero(np.diff(hashes[order]) == 0)
    same_as_next = np.zeros(len(order), np.int8)
    same_as_next[alike] = _equal(dataset.columns, order[alike], order[alike + 1])
    spans = np.flatnonzero(np.diff(same_as_next, prepend=0)).reshape(-1, 2)
    rows, codes = dataset.rows[order], dataset.codes[order]
    changes = np.append(0, np.cumsum(codes[1:] != codes[:-1]))
    found = Identical([], [])
    for first, last in spans[np.argsort(order[spans[:, 0]])].tolist():
        groups = found.duplicates if changes[first] == changes[last] else found.contradicting
        groups.append(rows[first : last + 1].tolist())
    return found


def _hashes(columns: Features) -> Ints:
    values: Any = columns.values
    factors = np.random.default_rng(0).integers(1, 2**63, columns.count, np.uint64) * 2 + 1
    hashes = np.empty(len(columns), np.uint64)
    for part in slices(len(columns), columns.terms):
        rows = values[part]
        bits = ((rows.data if columns.is_sparse else rows) + 0.0).view(np.uint64)
        bits ^= bits >> np.uint64(32)
        if columns.is_sparse:
            bits = type(rows)((bits, rows.indices, rows.indptr), rows.shape)
        hashes[part] = bits @ factors
    return hashes


def _equal(columns: Features, these: Ints, those: Ints) -> Mask:
    equal = np.empty(len(these), bool)
    for part in slices(len(these), columns.terms):
        differing = columns.values[these[part]] != columns.values[those[part]]
        equal[part] = differing.sum(axis=1) == 0
    return equal
