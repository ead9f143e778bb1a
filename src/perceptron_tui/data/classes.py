"""The label column's classes, and which of them are trained on."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.parsing.cells import NumberStyle
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, listed, plain_number

Labels = NDArray[np.int8]
Codes = NDArray[np.int16]
Key = tuple[int, float | str]

# CSV output puts this apostrophe before what a spreadsheet would run as a formula.
# One that opens a pair of quotes, as in '-1', is part of the name.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])(?!.*'$)")


def class_key(name: str) -> Key:
    """Equal for two spellings of one class. Numbers sort by size, and before words."""
    name = _FORMULA_GUARD.sub("", name)
    number = NumberStyle().number(name)
    if not math.isnan(number):
        return 0, number
    return 1, " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def merge_spellings(spellings: list[str], codes: Ints) -> tuple[dict[int, Key], dict[Key, str]]:
    """The key of each code in use; and, in sorted order, each key's commonest spelling."""
    uses = np.bincount(codes)
    by_use = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)].tolist()
    keys = {code: class_key(spellings[code]) for code in by_use}
    names: dict[Key, str] = {}
    for code, key in keys.items():
        names.setdefault(key, spellings[code])
    return keys, dict(sorted(names.items()))


@dataclass(frozen=True)
class Classes:
    names: list[str]
    """In sorted order."""
    codes: Ints
    """Each row's place in `names`."""

    @staticmethod
    def of(table: Table, column: int, usable: Mask) -> "Classes":
        numbers = table.column(column)[usable]
        words = table.words.get(column)
        spelled = words.codes[usable] if words else np.full(len(numbers), -1, np.int32)
        plain = spelled < 0
        distinct = np.unique(numbers[plain])
        spellings = (words.texts if words else []) + [str(plain_number(n)) for n in distinct]
        spelled[plain] = np.searchsorted(distinct, numbers[plain]) + len(spellings) - len(distinct)

        keys, names = merge_spellings(spellings, spelled)
        places = {key: place for place, key in enumerate(names)}
        merged = np.zeros(len(spellings), np.int32)
        merged[list(keys)] = [places[key] for key in keys.values()]
        return Classes(list(names.values()), merged[spelled])

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.names, np.bincount(self.codes).tolist(), strict=True))

    @cached_property
    def _places(self) -> dict[Key, int]:
        return {class_key(name): place for place, name in enumerate(self.names)}

    def find(self, name: str) -> int | None:
        return self._places.get(class_key(name))

    def summary(self) -> str:
        return listed(map(clipped, self.names), len(self.names), 10)


@dataclass(frozen=True)
class Split:
    """The classes trained on: two sides, or `many`.

    One of two sides may be None: every class but the other side's.
    """

    positive: str | None
    negative: str | None
    many: tuple[str, ...] = ()
    """The names, in sorted order, if there are more than two. Both sides are then None."""

    @staticmethod
    def of(classes: tuple[str, ...]) -> "Split":
        """The split whose `classes` are these."""
        return Split(None, None, classes) if len(classes) > 2 else Split(classes[1], classes[0])

    @property
    def classes(self) -> tuple[str, ...]:
        """The names in the order of their codes. Of two, the negative is first."""
        if self.many:
            return self.many
        return self.negative or f"not {self.positive}", self.positive or f"not {self.negative}"

    def codes(self, classes: Classes) -> Codes:
        """Each row's place in our `classes`, or -1 where its class is on no side."""
        sides = self.many or (self.negative, self.positive)
        codes = np.full(len(classes.names), sides.index(None) if None in sides else -1, np.int16)
        for code, name in enumerate(sides):
            if name is not None and (place := classes.find(name)) is not None:
                codes[place] = code
        return codes[classes.codes]
