"""When to store only the cells that are not zero, and names for millions of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from perceptron_tui.data.limits import MAX_FEATURES, MAX_SPARSE_FEATURES

_LEAST_CELLS = 1_000_000  # Less than this does not repay importing SciPy.


def is_worth_it(rows: int, width: int, stored: int) -> bool:
    return width > MAX_FEATURES or rows * width > max(_LEAST_CELLS, 3 * stored)


@dataclass(frozen=True)
class IndexedNames(Sequence[str]):
    """x1, x2 and so on, with no memory taken for any.

    >>> IndexedNames(10**7)[-1], IndexedNames(5, first=0).index("x3")
    ('x10000000', 3)
    """

    length: int
    first: int = 1

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, place: Any) -> Any:
        found = range(self.first, self.first + self.length)[place]
        return tuple(f"x{n}" for n in found) if isinstance(found, range) else f"x{found}"

    def __contains__(self, name: object) -> bool:
        digits = str(name)[1:]
        place = int(digits) - self.first if digits.isdecimal() and len(digits) < 12 else -1
        return 0 <= place < self.length and self[place] == name

    def index(self, name: Any, *_: Any, **__: Any) -> int:
        if name not in self:
            raise ValueError(f"{name!r} is not a feature")
        return int(name[1:]) - self.first


def indices_in(names: Sequence[str]) -> list[int]:
    """The numbers of names such as x7, or none unless every name is one."""
    numbered = IndexedNames(MAX_SPARSE_FEATURES + 1, first=0)
    return [int(name[1:]) for name in names] if all(name in numbered for name in names) else []
