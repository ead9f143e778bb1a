"""A window on rows in sorted order, without sorting them all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Ints


class Ranking:
    """Rows by ascending key, ties in row order. Each question costs one pass at most."""

    def __init__(self, count: int, among: Ints | None, keys: NDArray[Any] | None) -> None:
        """`among` lists the indices to rank, in ascending order. None means all `count`."""
        self._among = among
        self._keys = keys if keys is None or among is None else keys[among]
        self._count = count if among is None else len(among)

    def __len__(self) -> int:
        return self._count

    def window(self, start: int, stop: int) -> list[int]:
        """The indices at these ranks."""
        stop, keys = min(stop, self._count), self._keys
        places = np.arange(start, max(start, stop))
        if keys is not None and len(places):
            tail = np.partition(keys, start)[start:]
            low, high = tail[0], np.partition(tail, stop - start - 1)[stop - start - 1]
            skipped = start - np.count_nonzero(keys < low)
            between = np.flatnonzero((keys > low) & (keys < high))
            parts = [
                np.flatnonzero(keys == low)[skipped:],
                between[np.argsort(keys[between], kind="stable")],
                np.flatnonzero(keys == high) if high > low else between[:0],
            ]
            places = np.concatenate([part[: stop - start] for part in parts])[: stop - start]
        return list((places if self._among is None else self._among[places]).tolist())

    def rank(self, index: int) -> int | None:
        """Where this index stands, if it is ranked at all."""
        place, keys = index, self._keys
        if self._among is not None:
            place = int(np.searchsorted(self._among, index))
            if place == self._count or self._among[place] != index:
                return None
        if keys is None:
            return place
        return int(
            np.count_nonzero(keys < keys[place]) + np.count_nonzero(keys[:place] == keys[place])
        )
