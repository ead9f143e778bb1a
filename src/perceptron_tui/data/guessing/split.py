"""Choosing the classes to train on, or asking for them."""

import shlex
from collections.abc import Sequence
from itertools import combinations

from perceptron_tui.data.classes import Classes, Split, class_key
from perceptron_tui.data.errors import Choice, PerceptronError, Question
from perceptron_tui.data.guessing.labels import ENOUGH_ROWS, MOST_CLASSES
from perceptron_tui.data.limits import MAX_CLASSES
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped, listed


def choose_split(table: Table, classes: Classes, options: DataOptions) -> Split:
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
        return Split("1", "-1")

    positive, negative = (
        None if name is None else names[_place(table, classes, name, option)]
        for name, option in ((options.positive, "--positive"), (options.negative, "--negative"))
    )
    if positive is not None and positive == negative:
        raise PerceptronError("--positive and --negative name the same class. Change one.")
    if len(names) == 2:
        low, high = _negative_first(names)
        turned = positive == low or negative == high
        return Split(low, high) if turned else Split(high, low)
    if positive is not None or negative is not None:
        return Split(positive, negative)
    if len(names) > MAX_CLASSES:
        raise PerceptronError(
            f"{table.name}: {len(names):,} classes are past the limit of {MAX_CLASSES:,}. The "
            "label is probably a measurement or an id: choose another column with --label, or "
            "a few classes with --classes A,B."
        )
    if not options.classes:
        _ask_if_in_doubt(table, classes)
    return Split(None, None, tuple(names))


def _ask_if_shortened(table: Table, classes: Classes, given: dict[str, list[str]]) -> None:
    """`given` has each option's names. One question mends all that are short for a class."""
    unknown = [name for names in given.values() for name in names if classes.find(name) is None]
    meant = {name: whole for name in unknown if (whole := _class_holding(classes, name))}
    if not unknown or meant.keys() != set(unknown):
        return
    mended = {
        option: ",".join(meant.get(name, name) for name in names) for option, names in given.items()
    }
    short = " or ".join(f"'{clipped(name)}'" for name in meant)
    typed = " ".join(f"--{option} {shlex.quote(text)}" for option, text in mended.items())
    raise Question(
        f"{table.name} has no class {short}.",
        f"Did you mean {typed}?",
        [Choice(f"Use {' and '.join(map(clipped, meant.values()))}", mended)],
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
    """Mend the names that have commas of their own, and so were cut up with the list."""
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
    """Sorted order, but for two names that differ only in sign, as HER2+ and HER2- do."""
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
    elif slips := _slips(counts):
        name, reason = next(iter(slips.items()))
        others = f", and so do {len(slips) - 1:,} more" if len(slips) > 1 else ""
        question = f"the class '{clipped(name)}' looks like a slip ({reason}){others}"
        sound = [name for name in counts if name not in slips]
        example = ",".join(map(clipped, sound)) if 1 < len(sound) <= MOST_CLASSES else "A,B"
        way_out = (
            f"Correct it, choose classes with --classes {example}, or keep every one with "
            "--classes all."
        )
        if len(sound) > 1:
            text = f"Leave out {listed(map(clipped, slips), len(slips), 3)}"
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


def _slips(counts: dict[str, int]) -> dict[str, str]:
    """The classes that may be typing mistakes, each with the reason to think so."""
    slips: dict[str, str] = {}
    usual: dict[str, str] = {}
    large = sum(counts.values()) >= ENOUGH_ROWS
    for name in sorted(counts, key=lambda name: -counts[name]):
        _, value = class_key(name)
        # A number's sign and point are no punctuation.
        letters = "".join(filter(str.isalnum, value)) if isinstance(value, str) else ""
        if letters and usual.setdefault(letters, name) != name:
            slips[name] = f"it is '{clipped(usual[letters])}' but for punctuation"
        elif large and counts[name] == 1:
            slips[name] = "it has a single row"
    return slips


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
