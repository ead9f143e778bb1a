"""Random points on either side of a random plane, in place of a file."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.classes import Codes
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints, largest_by_column
from perceptron_tui.data.limits import check_shape
from perceptron_tui.errors import PerceptronError
from perceptron_tui.options import check_count
from perceptron_tui.text import clipped

HELD_OUT = 1000
_SCALE = 10_000
_MOST_FEATURES = 2000  # Finding the plane takes time in their cube.


@dataclass(frozen=True)
class RandomPoints:
    rows: int
    features: int

    @staticmethod
    def parse(text: str) -> "RandomPoints":
        shape = re.fullmatch(r"\s*(\d{1,18})\s*[xX×]\s*(\d{1,18})\s*", text.replace(",", ""))
        if shape is None:
            raise PerceptronError(
                f"--random needs rows x features, such as 100x2, not '{clipped(text)}'."
            )
        rows, features = map(int, shape.groups())
        if rows < 2:
            raise PerceptronError("--random needs at least 2 rows, so that both classes occur.")
        if not 1 <= features <= _MOST_FEATURES:
            raise PerceptronError(f"--random makes from 1 to {_MOST_FEATURES:,} features.")
        check_shape("--random", rows, features)
        return RandomPoints(rows, features)

    @property
    def shape(self) -> str:
        return f"{self.rows}x{self.features}"

    @property
    def name(self) -> str:
        return f"random {self.shape}"

    @property
    def held_rows(self) -> Ints:
        return np.arange(self.rows + 1, self.rows + HELD_OUT + 1)

    def drawn(self, seed: int, largest: int | None = None) -> Dataset:
        """The training rows, then the held-out ones. `largest` is the K of --integers."""
        if largest is not None:
            self._check_room(largest)
        reach, scale = (largest, 1) if largest else (_SCALE, _SCALE)
        # NumPy keeps a bit generator's raw stream the same for good, but not its distributions.
        bits = np.random.PCG64(seed)
        while True:
            integers = self._integers(self.rows + HELD_OUT, reach, bits)
            if largest:
                integers[: self.rows] = self._distinct(reach, bits)
            values = integers.astype(np.float64) / scale
            codes = self._sides(values / largest if largest else values, bits)
            if 0 < np.count_nonzero(codes[: self.rows]) < self.rows:
                break
        names = tuple(IndexedNames(self.features))
        columns = Features(values, names, largest_by_column(values), integers, scale)
        return Dataset.of_features(self.name, columns, codes)

    def _check_room(self, largest: int) -> None:
        check_count("--integers", largest, 1, _SCALE)
        if (points := (2 * largest + 1) ** self.features) < self.rows:
            raise PerceptronError(
                f"--integers {largest} allows only {points:,} distinct points, and --random "
                f"{self.shape} needs {self.rows:,}. Raise --integers, or ask for fewer rows."
            )

    def _integers(self, rows: int, reach: int, bits: np.random.PCG64) -> NDArray[np.float32]:
        """Rows of whole numbers from −reach to reach."""
        whole = bits.random_raw((rows, self.features))
        whole %= 2 * reach + 1
        return whole.astype(np.float32) - reach

    def _distinct(self, reach: int, bits: np.random.PCG64) -> NDArray[np.float32]:
        """The training rows, in the order in which each was first drawn."""
        points = np.empty((0, self.features), np.float32)
        while len(points) < self.rows:
            points = np.vstack([points, self._integers(self.rows, reach, bits)])
            points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
        return points[: self.rows]

    def _sides(self, values: Floats, bits: np.random.PCG64) -> Codes:
        """0 or 1 for each row, by a plane w·x = 1 through random points. Either side may be 1."""
        points = bits.random_raw((self.features, self.features)) / 2.0**63 - 1
        beyond = values @ np.linalg.solve(points, np.ones(self.features)) > 1
        return np.asarray(beyond == bool(bits.random_raw() % 2), np.int16)
