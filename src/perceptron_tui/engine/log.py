"""The record of updates. Replay, averaging and every explanation read it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Floats, Ints


class Log(NamedTuple):
    """Visits are numbered from 0 through the run: visit v is place v % rows of epoch v // rows."""

    visits: Ints
    indices: Ints
    """The row that caused each update; -1 where the update is an epoch's sum."""
    steps: NDArray[Any]
    """How many times the row was added; a factor; or how many rows the sum holds."""
    best_others: Ints = np.empty(0, np.int16)
    """With many classes, the one that the row was taken from."""
    sums: Floats = np.empty((0, 0))
    """Where an update is an epoch's sum, that sum."""

    @property
    def size(self) -> int:
        return len(self.visits)

    def part(self, places: slice) -> "Log":
        visits, indices, steps, best_others, sums = self
        return Log(
            visits[places], indices[places], steps[places], best_others[places], sums[places]
        )
