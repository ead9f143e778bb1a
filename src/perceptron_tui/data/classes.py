"""The label column's classes, and choosing which of them to train on."""

import math
import re
import shlex
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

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

# CSV output puts this apostrophe before what a spreadsheet would run as a formula.
# One that opens a pair of quotes, as in '-1', is part of the name.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])(?!.*'$)")


def class_key(name: str) -> tuple[int, float | str]:
    """Equal for two spellings of one class. Numbers sort by size, and before words."""
    name = _FORMULA_GUARD.sub("", name)
    number = NumberStyle().number(name)
    if not math.isnan(number):
        return 0, number
    return 1, " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class Classes:
    """The different values of a label or a category, with their spellings merged."""

    names: list[str]
    """In sorted order, each in its commonest spelling."""
    codes: Ints
    """Each row's index in `names`, or -1 if its value is missing."""

    @staticmethod
    def of(column: Column, rows: Ints | Mask | slice = slice(None)) -> "Classes":
        missing = column.missing[rows]
        if column.texts is None:
            numbers = column.numbers[rows]
            distinct = np.unique(numbers[~missing])
            names = [str(plain_number(number)) for number in distinct.tolist()]
            return Classes(names, np.where(missing, -1, distinct.searchsorted(numbers)))
        uses = np.bincount(column.values[rows][~missing])
        by_use = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
        keys = {text: class_key(column.texts[text]) for text in by_use.tolist()}
        commonest = {key: column.texts[text] for text, key in reversed(keys.items())}
        order = {key: code for code, key in enumerate(sorted(commonest))}
        codes = np.full(len(column.texts) + 1, -1, np.int32)
        codes[by_use] = [order[key] for key in keys.values()]
        return Classes([commonest[key] for key in order], codes[column.values[rows]])

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.names, np.bincount(self.codes).tolist(), strict=True))

    @cached_property
    def _code_by_key(self) -> dict[object, int]:
        return {class_key(name): code for code, name in enumerate(self.names)}

    def find(self, name: str) -> int | None:
        return self._code_by_key.get(class_key(name))

    def summary(self, most: int = 10, width: int = 40) -> str:
        return listed((clipped(name, width) for name in self.names), len(self.names), most)


@dataclass(frozen=True)
class ClassMapping:
    """The classes that are trained on: a positive and a negative one, or `many`.

    If one of the two is None, it stands for every class except the other.
    """

    positive: str | None
    negative: str | None
    many: tuple[str, ...] = ()
    """The names, in sorted order, if there are more than two. Both sides are then None."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The names in the order of their codes. Of two, the negative is first."""
        if self.many:
            return self.many
        return self.negative or f"not {self.positive}", self.positive or f"not {self.negative}"

    def codes(self, classes: Classes) -> Codes:
        """Each row's index in our `classes`, or -1 where its class is not trained on."""
        sides = self.many or (self.negative, self.positive)
        codes = np.full(len(classes.names), sides.index(None) if None in sides else -1, np.int16)
        for code, name in enumerate(sides):
            if name is not None and (found := classes.find(name)) is not None:
                codes[found] = code
        return np.append(codes, np.int16(-1))[classes.codes]


def choose_classes(table: Table, classes: Classes, options: DataOptions) -> ClassMapping:
    """Follow --classes, --positive and --negative, and ask if the classes look like a mistake."""
    names = classes.names
    if len(names) == 1:
        if class_key(names[0]) not in ((0, 1), (0, -1)) or names[0].isalpha() or options.classes:
            raise PerceptronError(
                f"{table.name}: every row is of the class '{clipped(names[0])}', and a perceptron "
                "needs two. Add rows of another class, or choose another column with --label."
            )
        return ClassMapping("1", "-1")

    named = _named_classes(table, classes, options)
    if "classes" in named:
        names = sorted(named["classes"], key=class_key)
    positive, negative = (named[s][0] if s in named else None for s in ("positive", "negative"))
    if len(names) == 2:
        low, high = names
        first, second = (str(class_key(name)[1]) for name in names)
        if first.replace("+", "-") == second:  # HER2+ sorts before HER2-, but is the positive one.
            low, high = high, low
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


def _named_classes(table: Table, classes: Classes, options: DataOptions) -> dict[str, list[str]]:
    """For each option that names classes, their names as the table spells them."""
    sides = {"positive": options.positive, "negative": options.negative}
    given = {option: [name] for option, name in sides.items() if name is not None}
    if options.classes and ",".join(options.classes).casefold() != "all":
        given = {"classes": _rejoined(classes, options.classes)}
    named: dict[str, list[str]] = {}
    for option, names in given.items():
        named[option] = [_class_meant(table, classes, name, option) for name in names]
    meant = list(chain(*named.values()))
    if unknown := [name for name in chain(*given.values()) if classes.find(name) is None]:
        answer = {option: ",".join(names) for option, names in named.items()}
        typed = " ".join(f"--{option} {shlex.quote(text)}" for option, text in answer.items())
        raise Question(
            f"{table.name} has no class '{clipped(unknown[0])}'.",
            f"Did you mean {typed}?",
            [Choice(f"Use {' and '.join(map(clipped, meant))}", answer)],
            table.preview(),
        )
    if len(set(meant)) < len(meant):
        raise PerceptronError("The options name the same class twice. Name each class once.")
    if "classes" in named and len(meant) == 1:
        raise PerceptronError(
            "--classes needs two classes or more, or the word all. For one class against the "
            "rest, give --positive."
        )
    return named


def _class_meant(table: Table, classes: Classes, name: str, option: str) -> str:
    """The class of this name, or else the only one that ends in the name or contains it."""
    if (code := classes.find(name)) is not None:
        return classes.names[code]
    part = name.strip().casefold()
    # Numbers are left out, since 1 is no part of -1 or 10.
    words = [each for each in classes.names if isinstance(class_key(each)[1], str)]
    found = [each for each in words if each.casefold().endswith(part)]
    found = found or [each for each in words if part in each.casefold()]
    if not part or len(found) != 1:
        raise PerceptronError(
            f"{table.name} has no class '{clipped(name)}'. "
            f"Give --{option} one of: {classes.summary()}."
        )
    return found[0]


def _rejoined(classes: Classes, pieces: Sequence[str]) -> list[str]:
    """Put together the names that hold commas, and so were cut up with the list."""
    whole = {re.sub(" *, *", ",", name).casefold(): name for name in classes.names if "," in name}
    names, waiting = [], []
    for piece in pieces:
        waiting.append(piece.strip())
        name = whole.get(",".join(waiting).casefold(), waiting[0])
        if classes.find(name) is not None:
            names.append(name)
            waiting = []
    return names + waiting


def _ask_if_in_doubt(table: Table, classes: Classes) -> None:
    choices = [Choice(f"All {len(classes.names):,} classes", {"classes": "all"})]
    if _are_measurements(classes):
        doubt = f"the label's {len(classes.names):,} values look like measurements, not classes"
        way_out = f"They are {classes.summary()}. Choose another column with --label"
    elif typos := _typos(classes.counts):
        name, reason = next(iter(typos.items()))
        others = f", and so do {len(typos) - 1:,} more" if len(typos) > 1 else ""
        doubt = f"the class '{clipped(name)}' looks like a typo ({reason}){others}"
        sound = [name for name in classes.names if name not in typos]
        example = ",".join(map(clipped, sound)) if 1 < len(sound) <= MOST_CLASSES else "A,B"
        way_out = f"Correct it, choose classes with --classes {example}"
        if len(sound) > 1:
            text = f"Leave out {listed(map(clipped, typos), len(typos), 3)}"
            choices.insert(0, Choice(text, {"classes": ",".join(sound)}))
    else:
        return
    way_out += ", or keep every class with --classes all."
    raise Question(f"{table.name}: {doubt}.", way_out, choices, table.preview())


def _are_measurements(classes: Classes) -> bool:
    """Numbers stand for classes if they count up from 0 or 1, or are few, whole and repeated."""
    numbers = [value for _, value in map(class_key, classes.names) if not isinstance(value, str)]
    count = len(classes.names)
    if len(numbers) < count:
        return False
    if any(number % 1 for number in numbers):
        return True
    repeated = 2 * count <= len(classes.codes)
    counts_up = numbers[0] in (-1, 0, 1) and numbers[-1] - numbers[0] == count - 1
    return not ((counts_up or repeated) if count <= MOST_CLASSES else (counts_up and repeated))


def _typos(counts: dict[str, int]) -> dict[str, str]:
    """The classes that may be typing mistakes, each with the reason to think so."""
    typos: dict[str, str] = {}
    usual: dict[str, str] = {}
    large = sum(counts.values()) >= ENOUGH_ROWS
    for name in sorted(counts, key=lambda name: -counts[name]):
        _, value = class_key(name)
        # A number's sign and point do not count as punctuation.
        letters = "".join(filter(str.isalnum, value)) if isinstance(value, str) else ""
        if letters and usual.setdefault(letters, name) != name:
            typos[name] = f"it differs from '{clipped(usual[letters])}' only in punctuation"
        elif large and counts[name] == 1:
            typos[name] = "it has a single row"
    return typos
