"""Random points on either side of a random plane, in place of a file."""

import re
from dataclasses import dataclass

import numpy as np

from perceptron_tui.data.classes import Codes
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints, largest_by_column
from perceptron_tui.data.limits import check_shape
from perceptron_tui.errors import PerceptronError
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

    def drawn(self, seed: int) -> Dataset:
        """The training rows, then the held-out ones."""
        # NumPy keeps a bit generator's raw stream the same for good, but not its distributions.
        bits = np.random.PCG64(seed)
        while True:
            whole = bits.random_raw((self.rows + HELD_OUT, self.features))
            whole %= 2 * _SCALE + 1
            integers = whole.astype(np.float32) - _SCALE
            values = integers.astype(np.float64) / _SCALE
            codes = self._sides(values, bits)
            if 0 < np.count_nonzero(codes[: self.rows]) < self.rows:
                break
        names = tuple(IndexedNames(self.features))
        columns = Features(values, names, largest_by_column(values), integers, _SCALE)
        return Dataset.of_features(self.name, columns, codes)

    def _sides(self, values: Floats, bits: np.random.PCG64) -> Codes:
        """0 or 1 for each row, by a plane w·x = 1 through random points. Either side may be 1."""
        points = bits.random_raw((self.features, self.features)) / 2.0**63 - 1
        beyond = values @ np.linalg.solve(points, np.ones(self.features)) > 1
        return np.asarray(beyond == bool(bits.random_raw() % 2), np.int16)
