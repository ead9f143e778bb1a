"""Rows with the same features."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Ints, slices


def identical_rows(dataset: Dataset) -> tuple[list[list[int]], list[list[int]]]:
    """Groups of row numbers: those of one class, and those with different labels."""
    columns = dataset.columns
    # Sorting a hash finds the few rows worth comparing in full.
    hashes = _hashes(columns)
    ordered = np.sort(hashes)
    repeated = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    groups: dict[bytes, list[int]] = {}
    for index, row in zip(repeated.tolist(), _spellings(columns, repeated), strict=True):
        groups.setdefault(row, []).append(index)
    same: list[list[int]] = []
    opposite: list[list[int]] = []
    for group in groups.values():
        if len(group) > 1:
            agree = len(set(dataset.codes[group].tolist())) == 1
            (same if agree else opposite).append(dataset.rows[group].tolist())
    return same, opposite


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


def _spellings(columns: Features, indices: Ints) -> Iterator[bytes]:
    """Equal just for equal rows."""
    if columns.is_sparse:
        return (np.concatenate(columns.cells(index)).tobytes() for index in indices.tolist())
    return (row.tobytes() for row in columns.rows(indices) + 0.0)
