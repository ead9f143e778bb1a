"""Random points on either side of a random plane, in place of a file."""

import re
from dataclasses import dataclass

import numpy as np

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints
from perceptron_tui.data.limits import check_shape
from perceptron_tui.errors import PerceptronError
from perceptron_tui.options import check_count
from perceptron_tui.text import clipped

_TEST_ROWS = 1000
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
    def test_rows(self) -> Ints:
        return np.arange(self.rows + 1, self.rows + _TEST_ROWS + 1)

    def drawn(self, seed: int, largest: int | None = None) -> Dataset:
        """The training rows, then the test rows. `largest` is the K of --integers."""
        if largest is not None:
            check_count("--integers", largest, 1, _SCALE)
            if (points := (2 * largest + 1) ** self.features) < self.rows:
                raise PerceptronError(
                    f"--integers {largest} allows only {points:,} distinct points, and --random "
                    f"{self.shape} needs {self.rows:,}. Raise --integers, or ask for fewer rows."
                )
        reach, scale = (largest, 1) if largest else (_SCALE, _SCALE)
        # NumPy keeps a bit generator's raw stream the same for good, but not its distributions.
        bits = np.random.PCG64(seed)
        codes = np.zeros(1, np.int16)
        while not np.ptp(codes[: self.rows]):  # Draw again until both classes occur.
            integers = self._integers(self.rows + _TEST_ROWS, reach, bits)
            if largest:
                integers[: self.rows] = self._distinct(reach, bits)
            # The plane w·x = 1 goes through random points, and either side may be positive.
            on_plane = bits.random_raw((self.features, self.features)) / 2.0**63 - 1
            weights = np.linalg.solve(on_plane, np.ones(self.features))
            beyond = (integers / reach) @ weights > 1
            codes = np.asarray(beyond == bool(bits.random_raw() % 2), np.int16)
        features = Features.from_values(integers / scale, tuple(IndexedNames(self.features)))
        return Dataset.of_features(self.name, features, codes)

    def _integers(self, rows: int, reach: int, bits: np.random.PCG64) -> Floats:
        """Rows of whole numbers from −reach to reach."""
        return (bits.random_raw((rows, self.features)) % (2 * reach + 1)).astype(np.float64) - reach

    def _distinct(self, reach: int, bits: np.random.PCG64) -> Floats:
        """The training rows, in the order in which each was first drawn."""
        points = np.empty((0, self.features))
        while len(points) < self.rows:
            points = np.vstack([points, self._integers(self.rows, reach, bits)])
            points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
        return points[: self.rows]
