"""Whether the rows are square pictures, a line of pixels after another."""

from functools import lru_cache
from math import isqrt

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.explain.naming import has_text

_SIDES = range(8, 65)
_SAMPLE = 200
_CLEARLY = 0.15


@lru_cache(1)
def picture_side(dataset: Dataset) -> int | None:
    """In a picture, a pixel is more like the one below it than one half a line along.

    That tells it from a spectrum, or any other table with a square number of columns.
    """
    columns = dataset.columns
    side = isqrt(columns.count)
    if side not in _SIDES or side**2 != columns.count or has_text(dataset) or len(dataset) < 2:
        return None
    rows = columns.rows(slice(0, None, 1 + len(dataset) // _SAMPLE))
    rows = rows - rows.mean(axis=0)
    itself, below, along = (
        float(np.sum(rows[:, lag:] * rows[:, : columns.count - lag]))
        for lag in (0, side, side // 2)
    )
    return side if below - max(along, 0) > _CLEARLY * itself else None
