"""The record of updates. Replay, averaging and every explanation read it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Ints


class Log(NamedTuple):
    """For each update: its visit, the index of its row, and how many times the row was added.

    Visits are numbered from 0 through the whole run: visit v is place v % rows of epoch v // rows.
    """

    visits: Ints
    indices: Ints
    steps: NDArray[Any]

    @staticmethod
    def with_room(updates: int) -> "Log":
        return Log(
            np.empty(updates, np.int64), np.empty(updates, np.int32), np.empty(updates, np.int8)
        )

    @property
    def size(self) -> int:
        return len(self.visits)

    def part(self, places: slice) -> "Log":
        return Log(self.visits[places], self.indices[places], self.steps[places])
