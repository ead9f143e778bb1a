"""Rows with the same features."""

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import slices


def identical_rows(dataset: Dataset) -> tuple[list[list[int]], list[list[int]]]:
    """Groups of row numbers: those of one class, and those with different labels."""
    values = dataset.columns.rows()
    # Sorting a hash finds the few rows worth comparing in full.
    factors = np.random.default_rng(0).integers(1, 2**63, values.shape[1], np.uint64) * 2 + 1
    hashes = np.empty(len(values), np.uint64)
    for part in slices(*values.shape):
        bits = (values[part] + 0.0).view(np.uint64)
        hashes[part] = (bits ^ bits >> np.uint64(32)) @ factors
    ordered = np.sort(hashes)
    repeated = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    groups: dict[bytes, list[int]] = {}
    for index, row in zip(repeated.tolist(), values[repeated] + 0.0, strict=True):
        groups.setdefault(row.tobytes(), []).append(index)
    same: list[list[int]] = []
    opposite: list[list[int]] = []
    for group in groups.values():
        if len(group) > 1:
            agree = len(set(dataset.codes[group].tolist())) == 1
            (same if agree else opposite).append(dataset.rows[group].tolist())
    return same, opposite
