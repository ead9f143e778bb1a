"""The label column's classes, and choosing which of them to train on."""

import math
import re
import shlex
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.limits import MAX_CLASSES
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Column, Table
from perceptron_tui.errors import Choice, PerceptronError, Question
from perceptron_tui.text import clipped, listed, plain_number

MOST_CLASSES = 10
"""A column with more values than this does not look like a label."""
ENOUGH_ROWS = 20
"""Below this many rows a column can count up, or hold few values, by chance."""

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


def merge_spellings(spellings: Sequence[str], codes: Ints) -> tuple[dict[int, Key], dict[Key, str]]:
    """The key of each code in use; and, in sorted order, each key's commonest spelling."""
    uses = np.bincount(codes)
    by_use = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)].tolist()
    keys = {code: class_key(spellings[code]) for code in by_use}
    names: dict[Key, str] = {}
    for code, key in keys.items():
        names.setdefault(key, spellings[code])
    return keys, dict(sorted(names.items()))


def distinct_numbers(numbers: NDArray[Any]) -> NDArray[Any]:
    """The finite values, each once, in order."""
    found = np.unique(numbers[:: 1 + len(numbers) // 200])
    if len(numbers) >= 200:
        # A sample holds nearly every row's class, which leaves few rows to sort.
        few = len(found) <= MOST_CLASSES
        rest = numbers[np.isin(numbers, found, invert=True, kind="sort")] if few else numbers
        found = np.union1d(found, rest)
    return np.asarray(found[np.isfinite(found)])


def distinct_values(column: Column) -> set[float | str]:
    """The column's numbers, and its words in lower case."""
    if column.texts is None:
        return set(distinct_numbers(column.values).tolist())
    texts = [text for text in column.texts if column.is_text or text != "None"]
    numbers = map(column.style.number, texts)
    return {t.casefold() if math.isnan(n) else n for t, n in zip(texts, numbers, strict=True)}


@dataclass(frozen=True)
class Classes:
    """The classes that a label column holds, and the class of each usable row."""

    names: list[str]
    """In sorted order."""
    codes: Ints
    """Each row's place in `names`."""

    @staticmethod
    def of(table: Table, column: int, usable: Mask) -> "Classes":
        """The classes in the usable rows, none of which may lack its label."""
        labels = table.columns[column]
        rows = slice(None) if usable.all() else usable
        if labels.texts is None:
            numbers = labels.numbers[rows]
            distinct = distinct_numbers(numbers)
            names = [str(plain_number(number)) for number in distinct.tolist()]
            # One comparison is many times as quick as a search.
            pair = len(distinct) == 2
            codes = numbers > distinct[0] if pair else distinct.searchsorted(numbers)
            return Classes(names, codes.astype(np.int32))
        keys, spellings = merge_spellings(labels.texts, labels.values[rows])
        places = {key: place for place, key in enumerate(spellings)}
        merged = np.zeros(len(labels.texts), np.int32)
        merged[list(keys)] = [places[key] for key in keys.values()]
        return Classes(list(spellings.values()), merged[labels.values[rows]])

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
class ClassMapping:
    """The classes that are trained on: a positive and a negative one, or `many`.

    If one of the two is None, it stands for every class except the other.
    """

    positive: str | None
    negative: str | None
    many: tuple[str, ...] = ()
    """The names, in sorted order, if there are more than two. Both sides are then None."""

    @staticmethod
    def of(classes: tuple[str, ...]) -> "ClassMapping":
        """The mapping whose `classes` are these."""
        return (
            ClassMapping(None, None, classes)
            if len(classes) > 2
            else ClassMapping(classes[1], classes[0])
        )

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


def choose_classes(table: Table, classes: Classes, options: DataOptions) -> ClassMapping:
    """Follow --classes, --positive and --negative, and ask if the classes look like a mistake."""
    names, wanted = classes.names, _rejoined(classes, options.classes or ())
    if [name.casefold() for name in wanted] == ["all"]:
        wanted = []
    if len(names) > 1:
        sides = {"positive": options.positive, "negative": options.negative}
        given = {option: [name] for option, name in sides.items() if name is not None}
        _ask_if_shortened(table, classes, {"classes": wanted} if wanted else given)
    if wanted:
        names = _picked(table, classes, wanted)
    if len(names) == 1:
        if class_key(names[0]) not in ((0, 1), (0, -1)) or names[0].isalpha():
            raise PerceptronError(
                f"{table.name}: every row is of the class '{clipped(names[0])}', and a perceptron "
                "needs two. Add rows of another class, or choose another column with --label."
            )
        return ClassMapping("1", "-1")

    positive, negative = (
        None if name is None else names[_place(table, classes, name, option)]
        for name, option in ((options.positive, "--positive"), (options.negative, "--negative"))
    )
    if positive is not None and positive == negative:
        raise PerceptronError("--positive and --negative name the same class. Change one.")
    if len(names) == 2:
        low, high = _negative_first(names)
        turned = positive == low or negative == high
        return ClassMapping(low, high) if turned else ClassMapping(high, low)
    if positive is not None or negative is not None:
        return ClassMapping(positive, negative)
    if len(names) > MAX_CLASSES:
        raise PerceptronError(
            f"{table.name}: {len(names):,} classes are over the limit of {MAX_CLASSES:,}. The "
            "label is probably a measurement or an id: choose another column with --label, or "
            "a few classes with --classes A,B."
        )
    if not options.classes:
        _ask_if_in_doubt(table, classes)
    return ClassMapping(None, None, tuple(names))


def _ask_if_shortened(table: Table, classes: Classes, given: dict[str, list[str]]) -> None:
    """`given` has each option's names. One question corrects all the shortened ones."""
    unknown = [name for names in given.values() for name in names if classes.find(name) is None]
    meant = {name: whole for name in unknown if (whole := _class_holding(classes, name))}
    if not unknown or meant.keys() != set(unknown):
        return
    corrected = {
        option: ",".join(meant.get(name, name) for name in names) for option, names in given.items()
    }
    short = " or ".join(f"'{clipped(name)}'" for name in meant)
    typed = " ".join(f"--{option} {shlex.quote(text)}" for option, text in corrected.items())
    raise Question(
        f"{table.name} has no class {short}.",
        f"Did you mean {typed}?",
        [Choice(f"Use {' and '.join(map(clipped, meant.values()))}", corrected)],
        table.preview(),
    )


def _class_holding(classes: Classes, name: str) -> str | None:
    """The one class that ends in the name, or else that holds it. 1 is no part of -1 or 10."""
    part = name.strip().casefold()
    words = [each for each in classes.names if isinstance(class_key(each)[1], str)]
    found = [each for each in words if each.casefold().endswith(part)]
    found = found or [each for each in words if part in each.casefold()]
    return found[0] if part and len(found) == 1 else None


def _place(table: Table, classes: Classes, name: str, option: str) -> int:
    if (place := classes.find(name)) is None:
        raise PerceptronError(
            f"{table.name} has no class '{clipped(name)}'. "
            f"Give {option} one of: {classes.summary()}."
        )
    return place


def _picked(table: Table, classes: Classes, wanted: Sequence[str]) -> list[str]:
    """In sorted order, whatever order they were named in."""
    places = [_place(table, classes, name, "--classes") for name in wanted]
    if len(set(places)) < len(places):
        raise PerceptronError("--classes names a class twice. Name each once.")
    if len(places) == 1:
        raise PerceptronError(
            "--classes needs two classes or more, or the word all. For one class against the "
            "rest, give --positive."
        )
    return [classes.names[place] for place in sorted(places)]


def _rejoined(classes: Classes, pieces: Sequence[str]) -> list[str]:
    """Put together the names that hold commas, and so were cut up with the list."""
    whole = {_pieces(name): name for name in classes.names if "," in name}
    longest = max(map(len, whole), default=1)
    names, start = [], 0
    while start < len(pieces):
        name, length = pieces[start], 1
        if classes.find(name) is None:
            runs = (_pieces(",".join(pieces[start : start + n])) for n in range(longest, 1, -1))
            if run := next((run for run in runs if run in whole), None):
                name, length = whole[run], len(run)
        names.append(name)
        start += length
    return names


def _pieces(name: str) -> tuple[str, ...]:
    return tuple(piece.strip().casefold() for piece in name.split(","))


def _negative_first(names: list[str]) -> list[str]:
    """Sorted order, except for two names that differ only in sign, as HER2+ and HER2- do."""
    low, high = (str(class_key(name)[1]) for name in names)
    return names[::-1] if "+" in low and low.replace("+", "-") == high else names


def _ask_if_in_doubt(table: Table, classes: Classes) -> None:
    counts = classes.counts
    choices = [Choice(f"All {len(counts):,} classes", {"classes": "all"})]
    if _are_measurements(classes):
        question = f"the label has {len(counts):,} values that look like measurements, not classes"
        way_out = (
            f"They are {classes.summary()}. Choose another column with --label, some classes "
            "with --classes A,B, or confirm them with --classes all."
        )
    elif typos := _typos(counts):
        name, reason = next(iter(typos.items()))
        others = f", and so do {len(typos) - 1:,} more" if len(typos) > 1 else ""
        question = f"the class '{clipped(name)}' looks like a typo ({reason}){others}"
        sound = [name for name in counts if name not in typos]
        example = ",".join(map(clipped, sound)) if 1 < len(sound) <= MOST_CLASSES else "A,B"
        way_out = (
            f"Correct it, choose classes with --classes {example}, or keep every one with "
            "--classes all."
        )
        if len(sound) > 1:
            text = f"Leave out {listed(map(clipped, typos), len(typos), 3)}"
            choices.insert(0, Choice(text, {"classes": ",".join(sound)}))
    else:
        return
    choices += _two_sides(counts)
    raise Question(f"{table.name}: {question}.", way_out, choices, table.preview())


def _are_measurements(classes: Classes) -> bool:
    """Numbers stand for classes if they count up from 0 or 1, or are few, whole and repeated."""
    numbers = [value for _, value in map(class_key, classes.names) if not isinstance(value, str)]
    count = len(classes.names)
    if len(numbers) < count:
        return False
    if not all(float(number).is_integer() for number in numbers):
        return True
    repeated = 2 * count <= len(classes.codes)
    counts_up = numbers[0] in (-1, 0, 1) and numbers[-1] - numbers[0] == count - 1
    if count <= MOST_CLASSES:
        return not (counts_up or repeated)
    return not (counts_up and repeated)


def _typos(counts: dict[str, int]) -> dict[str, str]:
    """The classes that may be typing mistakes, each with the reason to think so."""
    typos: dict[str, str] = {}
    usual: dict[str, str] = {}
    large = sum(counts.values()) >= ENOUGH_ROWS
    for name in sorted(counts, key=lambda name: -counts[name]):
        _, value = class_key(name)
        # A number's sign and point are no punctuation.
        letters = "".join(filter(str.isalnum, value)) if isinstance(value, str) else ""
        if letters and usual.setdefault(letters, name) != name:
            typos[name] = f"it differs from '{clipped(usual[letters])}' only in punctuation"
        elif large and counts[name] == 1:
            typos[name] = "it has a single row"
    return typos


def _two_sides(counts: dict[str, int]) -> list[Choice]:
    commonest = set(sorted(counts, key=lambda name: -counts[name])[:MOST_CLASSES])
    names = [name for name in counts if name in commonest]
    pairs = sorted(combinations(names, 2), key=lambda pair: -min(counts[name] for name in pair))
    choices = [
        Choice(
            f"{high} against {low} ({counts[high]:,} and {counts[low]:,} rows)",
            {"positive": high, "negative": low},
        )
        for low, high in pairs
    ]
    return choices + [Choice(f"{name} against the rest", {"positive": name}) for name in names]
