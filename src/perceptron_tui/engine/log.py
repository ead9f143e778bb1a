"""The record of updates. Replay, averaging and every explanation read it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Floats, Ints


class Log(NamedTuple):
    """Visits are numbered from 0 through the whole run, so visit v is in epoch v // rows."""

    visits: Ints
    indices: Ints
    """The row that caused each update, or -1 where the update is an epoch's sum."""
    steps: NDArray[Any]
    """How many times the row was added, or Winnow's factor, or how many rows a sum holds."""
    best_others: Ints = np.empty(0, np.int16)
    """With many classes, the class whose weights the row was subtracted from."""
    sums: Floats = np.empty((0, 0))
    """Where an update is an epoch's sum, that sum."""

    @property
    def size(self) -> int:
        return len(self.visits)

    def part(self, updates: slice) -> "Log":
        return Log._make([column[updates] for column in self])
