"""The label column's classes, and which of them are positive and negative."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.errors import Choice, PerceptronError, Question
from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, listed, plain_number

Labels = NDArray[np.int8]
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


@dataclass(frozen=True)
class Classes:
    names: list[str]
    """In sorted order."""
    codes: Ints
    """Each row's place in `names`."""

    @staticmethod
    def of(table: Table, column: int, usable: Mask) -> "Classes":
        numbers = table.numbers[:, column][usable]
        words = table.words.get(column)
        spelled = words.codes[usable] if words else np.full(len(numbers), -1, np.int32)
        plain = spelled < 0
        distinct = np.unique(numbers[plain])
        spellings = (words.texts if words else []) + [str(plain_number(n)) for n in distinct]
        spelled[plain] = np.searchsorted(distinct, numbers[plain]) + len(spellings) - len(distinct)

        uses = Counter(dict(enumerate(np.bincount(spelled).tolist())))
        keys = {code: class_key(spellings[code]) for code in +uses}
        names: dict[Key, str] = {}
        for code, _ in (+uses).most_common():
            names.setdefault(keys[code], spellings[code])
        places = {key: place for place, key in enumerate(sorted(names))}
        merged = np.zeros(len(spellings), np.int32)
        merged[list(keys)] = [places[key] for key in keys.values()]
        return Classes([names[key] for key in places], merged[spelled])

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.names, np.bincount(self.codes).tolist(), strict=True))

    def find(self, name: str) -> int | None:
        key = class_key(name)
        return next((i for i, known in enumerate(self.names) if class_key(known) == key), None)

    def summary(self) -> str:
        return listed(map(clipped, self.names), len(self.names), 10)


@dataclass(frozen=True)
class Split:
    """The two sides. One may be None: every class but the other side's."""

    positive: str | None
    negative: str | None

    @property
    def names(self) -> tuple[str, str]:
        return self.positive or f"not {self.negative}", self.negative or f"not {self.positive}"

    def labels(self, classes: Classes) -> Labels:
        """+1 or -1 for each row, or 0 where its class is on neither side."""
        rest = 1 if self.positive is None else -1 if self.negative is None else 0
        signs = np.full(len(classes.names), rest, np.int8)
        for name, sign in ((self.positive, 1), (self.negative, -1)):
            if name is not None and (place := classes.find(name)) is not None:
                signs[place] = sign
        return signs[classes.codes]


def choose_split(
    table: Table, classes: Classes, positive: str | None, negative: str | None
) -> Split:
    names = classes.names
    if len(names) == 1:
        if class_key(names[0]) not in ((0, 1), (0, -1)) or names[0].isalpha():
            raise PerceptronError(
                f"{table.name}: every row is of the class '{clipped(names[0])}', and a perceptron "
                "needs two. Add rows of another class, or choose another column with --label."
            )
        return Split("1", "-1")

    def found(name: str | None, option: str) -> str | None:
        if name is None:
            return None
        if (place := classes.find(name)) is None:
            raise PerceptronError(
                f"{table.name} has no class '{clipped(name)}'. "
                f"Give {option} one of: {classes.summary()}."
            )
        return names[place]

    positive, negative = found(positive, "--positive"), found(negative, "--negative")
    if positive is not None and positive == negative:
        raise PerceptronError("--positive and --negative name the same class. Change one.")
    if len(names) == 2:
        low, high = _negative_first(names)
        turned = positive == low or negative == high
        return Split(low, high) if turned else Split(high, low)
    if positive is None and negative is None:
        raise _ask_for_classes(table, classes)
    return Split(positive, negative)


def _negative_first(names: list[str]) -> list[str]:
    """Sorted order, but for two names that differ only in sign, as HER2+ and HER2- do."""
    low, high = (str(class_key(name)[1]) for name in names)
    return names[::-1] if "+" in low and low.replace("+", "-") == high else names


def _ask_for_classes(table: Table, classes: Classes) -> Question:
    counts = classes.counts
    commonest = set(sorted(counts, key=lambda name: -counts[name])[:10])
    names = [name for name in classes.names if name in commonest]
    pairs = sorted(combinations(names, 2), key=lambda pair: -min(map(counts.__getitem__, pair)))
    choices = [
        Choice(
            f"{high} against {low} ({counts[high]:,} and {counts[low]:,} rows)",
            {"positive": high, "negative": low},
        )
        for low, high in pairs
    ]
    choices += [Choice(f"{name} against the rest", {"positive": name}) for name in names]
    return Question(
        f"{table.name} has {len(counts):,} classes, and a perceptron separates two.",
        f"They are {classes.summary()}. Choose with --positive CLASS --negative CLASS, or "
        "--positive CLASS alone for one against the rest.",
        choices,
        table.preview(),
    )
