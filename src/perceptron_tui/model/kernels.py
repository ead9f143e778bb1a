"""Kernels, and the rows of the Gram matrix that a run has needed."""

from dataclasses import dataclass
from fractions import Fraction
from threading import Lock

import numpy as np

from perceptron_tui.data.features import EXACT_RANGE, Features, Floats, Ints, slices
from perceptron_tui.errors import PerceptronError

MAX_KERNEL_ROWS = 200_000
_GRAM_BYTES = 1_000_000_000
BLOCK_CELLS = 1 << 19


@dataclass(frozen=True)
class Kernel:
    """(offset + x·z)^degree, or with a gamma exp(−gamma·‖x − z‖²)."""

    name: str
    degree: int = 1
    offset: Fraction = Fraction(0)
    gamma: float = 0.0

    def largest(self, rows: Features, basis: Features) -> float:
        """No value of the kernel between these two sets of rows is larger than this."""
        if self.gamma:
            return 1.0
        squares = rows.squared_lengths.max(initial=0) * basis.squared_lengths.max(initial=0)
        base = float(self.offset) + float(np.sqrt(squares))
        if base > 1e200 ** (1 / self.degree):
            raise PerceptronError(
                "The kernel would overflow. Use a lower --degree, or --standardize."
            )
        return base**self.degree * (1 + 1e-12)

    def scale(self, rows: Features, basis: Features) -> int | None:
        """The factor that makes every value whole, if float64 then holds them all."""
        if self.gamma or rows.integers is None or basis.integers is None:
            return None
        scale: int = (self.offset.denominator * rows.scale * basis.scale) ** self.degree
        return scale if scale < EXACT_RANGE / max(1, self.largest(rows, basis)) else None

    def values(self, rows: Features, basis: Features, scale: int | None) -> Floats:
        """K(row, basis row), times the scale."""
        if self.gamma:
            return self._rbf(rows, basis)
        if scale is None:
            return (float(self.offset) + rows.products(basis)) ** self.degree
        products = rows.products(basis, stored=True)
        products *= self.offset.denominator
        products += self.offset.numerator * rows.scale * basis.scale
        powers = products.copy()
        for _ in range(self.degree - 1):  # A power function need not be exact on whole numbers.
            powers *= products
        return powers

    def _rbf(self, rows: Features, basis: Features) -> Floats:
        if basis.is_sparse:  # Centring would fill in the zeros.
            exponents = rows.products(basis)
            own, lengths = rows.squared_lengths, basis.squared_lengths
        else:
            centre, centred, lengths = basis.centred
            near = rows.rows() - centre
            exponents, own = near @ centred.T, np.einsum("ij,ij->i", near, near)
        exponents *= 2 * self.gamma
        exponents -= self.gamma * lengths
        exponents -= self.gamma * own[:, None]
        return np.asarray(np.exp(exponents.clip(max=0, out=exponents), out=exponents))


class GramRows:
    """Each row is worked out when an update first needs it, and kept while there is room."""

    def __init__(self, kernel: Kernel, features: Features) -> None:
        rows = len(features)
        if rows > MAX_KERNEL_ROWS:
            raise PerceptronError(
                f"A kernel takes up to {MAX_KERNEL_ROWS:,} rows, not {rows:,}. Use fewer rows, or "
                "--degree without --kernel."
            )
        self.kernel, self.features, self.scale = kernel, features, kernel.scale(features, features)
        # The system hands out a page only when it is written to.
        self.kept = np.empty((max(1, min(rows, _GRAM_BYTES // (8 * rows + 1))), rows))
        self.slots = np.full(rows, -1, np.int32)
        self._used, self._lock = 0, Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle leaves out the rows that were kept, since they can be worked out again."""
        return GramRows, (self.kernel, self.features)

    def row(self, index: int) -> Floats:
        if self.slots[index] >= 0:
            return np.asarray(self.kept[self.slots[index]])
        return np.asarray(self._rows(np.array([index]))[0])

    def fetch(self, spare: Floats, index: int) -> int:
        """Work out a row for the loop. It goes into `spare` too, in case it cannot be kept."""
        spare[:] = self.row(index)
        with self._lock:
            if self._used < len(self.kept) and self.slots[index] < 0:
                self.kept[self._used] = spare
                self.slots[index], self._used = self._used, self._used + 1
        return 0

    def _rows(self, indices: Ints) -> Floats:
        return self.kernel.values(self.features.take(indices), self.features, self.scale)

    def weighted_sum(self, indices: Ints, weights: Floats) -> Floats:
        """The sum of these rows, each multiplied by its weight."""
        slots = self.slots[indices]
        by_slot = np.zeros(slots.max(initial=-1) + 1)
        by_slot[slots[slots >= 0]] = weights[slots >= 0]
        total, missing = by_slot @ self.kept[: len(by_slot)], np.flatnonzero(slots < 0)
        for part in slices(len(missing), len(total), BLOCK_CELLS):
            total += weights[missing[part]] @ self._rows(indices[missing[part]])
        return np.asarray(total)
