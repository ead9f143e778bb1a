"""Sparse rows: leaving out the unused columns, and a verdict where too many still remain."""

from dataclasses import replace

import numpy as np

from perceptron_tui.analysis.diagnosis.descent import fit
from perceptron_tui.analysis.diagnosis.separability import SAMPLE
from perceptron_tui.analysis.diagnosis.solver import MOST_CELLS, Clock, Undecided
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Ints
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.sparse.features import SparseFeatures
from perceptron_tui.data.sparse.names import IndexedNames

TOO_WIDE = "there are too many features in use for the solver"
# The fit remembers some twenty copies of its weights.
_MOST_WEIGHTS = 5_000_000
_STEPS = 1000


def narrowed(dataset: Dataset) -> tuple[Dataset, Ints | None]:
    """Sparse rows without the columns that are always zero, and which columns are left."""
    features = dataset.features
    if not features.is_sparse:
        return dataset, None
    used = features.used_columns() if features.size else np.zeros(1, np.int64)
    whole = None if features.integers is None else features.integers[:, used]
    names, largest = IndexedNames(len(used)), features.largest[used]
    kept = SparseFeatures(features.values[:, used], names, largest, whole, features.scale)
    return replace(dataset, columns=kept, features=kept), used


def is_too_wide(dataset: Dataset) -> bool:
    """Whether even the samples that the solver works on would be too large to write out."""
    count = dataset.features.count
    cells = min(len(dataset), 2 * SAMPLE) * count
    return dataset.features.is_sparse and (count > MAX_FEATURES or cells > MOST_CELLS)


def prove_separable(dataset: Dataset, has_bias: bool, clock: Clock) -> None:
    """Find weights that get every row right by more than all rounding, or raise Undecided."""
    from scipy.sparse import csr_array, diags_array, hstack

    features, codes = dataset.features, dataset.codes
    shape = features.count + 1, len(dataset.classes)
    if shape[0] * shape[1] > _MOST_WEIGHTS or len(dataset) * shape[1] > MOST_CELLS:
        raise Undecided(TOO_WIDE)
    rows = hstack([csr_array(np.full((len(dataset), 1), float(has_bias))), features.values], "csr")
    # With columns of one length, a rare feature's weight moves as quickly as a common one's.
    lengths = np.sqrt((rows**2).sum(axis=0))
    rows = rows @ diags_array(1 / np.maximum(lengths, 1e-150))
    weights = fit(rows, codes, np.zeros(shape), clock, _STEPS)
    scores, own = rows @ weights, (np.arange(len(codes)), codes)
    rounding = (features.terms + 8) * np.finfo(float).eps * (abs(rows) @ np.abs(weights))
    clear = (scores - rounding)[own][:, None] > scores + rounding
    clear[own] = True
    if not clear.all():
        raise Undecided(f"{TOO_WIDE}, and a quick fit left some rows wrong")
