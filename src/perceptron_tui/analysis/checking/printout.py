"""Finding the weights in whatever a user's program printed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.errors import PerceptronError, Progress, unwatched
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.data.source import DecodedText, Source, summarize
from perceptron_tui.data.text import counted

MAX_BYTES = 200_000_000

_NUMBER = re.compile(
    r"((?:[-+]|(?<![\w.]))(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+|/[1-9]\d*)?|-?\b(?:nan|inf)\b)"
)
_NOISE = re.compile(r"\b(?:np|numpy)\.\w+\(([^()\[\]]*)\)|,\s*dtype=[\w.]+|\x1b\[[0-9;]*m|#")
_SUBSCRIPT = re.compile(r"(?<=\w)[\[(](\d+)[\])](?=\s*[:=])")
# Only between spaces or semicolons: in -1,0,0 or (1,2) the commas separate.
_DECIMAL_COMMA = re.compile(r"(?<![^\s;=])(-?\d+),(\d+)(?![^\s;])")
_NUMBERED = re.compile(r"([^\W\d]+_?)(\d+) ?[:=] ?#")
_GROUP = re.compile(r"[\[({][\s#,;]*#[\s#,;]*[\])}]")
_COLUMN_VECTOR = re.compile(r"\[\s*#\s*\](?=\s*,?\s*\[\s*#\s*\]|\s*\])")
_BIAS_NAME = re.compile(
    r"\b(?:b|bias|intercept_?|offset|w_?0|theta_?0|θ_?0)\b[^\w#]*(?:array\W*)?#", re.I
)
_WEIGHT_NAME = re.compile(r"\b(?:w|weights?|theta|θ|coefs?)_?1?\b", re.I)
_MOST_OFFSETS = 4


class Layout(NamedTuple):
    """One guess at where the weights are in a line."""

    kind: tuple[object, ...]
    bias: str
    """first, last, named or absent."""


@dataclass(frozen=True, eq=False)
class Printed:
    """The weights that one layout finds."""

    layout: Layout
    weights: Floats
    """Bias first. A line that repeats the one before is left out."""
    lines: Ints
    repeats: int
    tolerance: Floats
    """How far each printed number may be from the true one."""
    hides_bias: bool = False
    """Whether the layout has no bias, although the number beside its weights could be one."""


def read_printout(source: Source, width: int, progress: Progress = unwatched) -> list[Printed]:
    """Every reading of the text that is worth trying, the likeliest first."""
    found = summarize(source)
    if found.size > MAX_BYTES:
        raise PerceptronError(
            f"{source.name} is past the limit of {MAX_BYTES // 10**6} MB for a trace. "
            "Check its first part."
        )
    cells: dict[str, list[str]] = defaultdict(list)
    lines: dict[str, list[int]] = defaultdict(list)
    for number, shape, numbers in _statements(DecodedText(source, found, None, progress)):
        cells[shape] += numbers
        lines[shape].append(number)

    shapes: dict[Layout, list[tuple[str, list[int]]]] = defaultdict(list)
    for shape in cells:
        for layout, places in _layouts(shape, width):
            shapes[layout].append((shape, places))
    # A remark may hold as many numbers as the weights' lines do, so also try those lines alone.
    for layout, uses in list(shapes.items()):
        if len(uses) > 1:
            commonest = max(uses, key=lambda use: len(lines[use[0]]))
            shapes[layout._replace(kind=(*layout.kind, "alone"))] = [commonest]
    if not shapes:
        raise PerceptronError(
            f"{source.name} has no line with {counted(width, 'weight')}. Print the bias and the "
            "weights after each update, as in '1 -1 0 0' or 'w = [0, 0] b = -1'."
        )
    sizes = {layout: sum(len(lines[shape]) for shape, _ in uses) for layout, uses in shapes.items()}
    # Names and brackets are trusted over bare numbers, unless they are only in a summary.
    least = max(sizes.values()) / 8
    likely = [layout for layout in shapes if sizes[layout] > least]
    likely.sort(
        key=lambda layout: (layout.kind[0] == "bare", layout.bias == "absent", -sizes[layout])
    )
    tables = {
        shape: _table(cells[shape], len(lines[shape]))
        for shape in {s for k in likely[:40] for s, _ in shapes[k]}
    }
    return [_gather(layout, shapes[layout], tables, lines) for layout in likely[:40]]


def _statements(text: DecodedText) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's number, its shape with # for every number, and the numbers."""
    held: tuple[int, str, list[str]] | None = None
    for block in text.blocks():
        plain = _SUBSCRIPT.sub(r"\1", _NOISE.sub(r"\1", block.text))
        opening = plain[:10_000].split("\n")
        if any(len(_DECIMAL_COMMA.findall(line)) > 1 for line in opening):
            plain = _DECIMAL_COMMA.sub(r"\1.\2", plain)
        for number, line in enumerate(plain.split("\n"), block.first_line):
            parts = _NUMBER.split(line)
            if len(parts) == 1:
                continue
            shape, numbers = " ".join("#".join(parts[::2]).split()), parts[1::2]
            if held and _belong_together(held[1], shape):
                held = held[0], f"{held[1]} {shape}", held[2] + numbers
                continue
            if held:
                yield held
            held = number, shape, numbers
    if held:
        yield held


@lru_cache(1024)
def _belong_together(first: str, second: str) -> bool:
    """Whether an array wraps, or the weights or the bias are on lines of their own."""
    if first.count("[") > first.count("]") and re.fullmatch(r"[\[\s#,\]]*#(.*\].*|[\s,]*)", second):
        return True
    earlier, later = _NUMBERED.findall(first), _NUMBERED.fullmatch(second)
    if (
        earlier
        and later
        and (later.group(1), int(later.group(2)) - 1) == (earlier[-1][0], int(earlier[-1][1]))
    ):
        return True
    names = [(bool(_BIAS_NAME.search(s)), bool(_WEIGHT_NAME.search(s))) for s in (first, second)]
    return set(names) == {(True, False), (False, True)}


def _layouts(shape: str, width: int) -> Iterator[tuple[Layout, list[int]]]:
    """Places among the line's numbers, bias first; -1 for a bias that is not printed."""
    count = shape.count("#")
    shape = _COLUMN_VECTOR.sub("#", shape)

    def place(position: int) -> int:
        return shape.count("#", 0, position)

    def run(start: int, size: int) -> list[int]:
        return list(range(start, start + size))

    def windows(kind: tuple[object, ...], start: int) -> Iterator[tuple[Layout, list[int]]]:
        if start >= 0 and start + width < count:
            yield Layout(kind, "first"), run(start, width + 1)
            yield Layout(kind, "last"), [start + width, *run(start, width)]

    biases, names = list(_BIAS_NAME.finditer(shape)), list(_WEIGHT_NAME.finditer(shape))
    if biases and names:
        bias, weights = place(biases[-1].end()) - 1, run(place(names[-1].end()), width)
        if bias not in weights and weights[-1] < count:
            yield Layout(("named",), "named"), [bias, *weights]
            return
    groups = [(place(match.start()), match.group().count("#")) for match in _GROUP.finditer(shape)]
    fitting = [group for group in groups[::-1] if group[1] in (width, width + 1)]
    for ordinal, (start, size) in enumerate(fitting[:3]):
        kind = "bracket", size, ordinal
        if size > width:
            yield from windows(kind, start)
            continue
        if start + width < count:
            yield Layout(kind, "last"), [start + width, *run(start, width)]
        if start:
            yield Layout(kind, "first"), run(start - 1, width + 1)
        yield Layout(kind, "absent"), [-1, *run(start, width)]
    if not fitting:
        spare = count - width
        offsets = [o for o in range(spare, -1, -1) if min(o, spare - o) <= _MOST_OFFSETS]
        for offset in offsets:
            yield from windows(("bare", count, offset), offset)
            yield Layout(("bare", count, offset), "absent"), [-1, *run(offset, width)]


class _Table(NamedTuple):
    values: Floats
    places: Ints
    """For each column, the most decimal places seen."""
    digits: Ints
    """For each column, the most significant digits seen."""


def _table(cells: list[str], height: int) -> _Table:
    """A last column of zeros stands for a bias that is not printed."""
    width = len(cells) // height
    places, digits = np.zeros(width + 1, np.int64), np.zeros(width + 1, np.int64)
    for line in range(0, height, max(1, height // 500)):
        for column, cell in enumerate(cells[line * width : (line + 1) * width]):
            mantissa, _, exponent = cell.lower().lstrip("+-").partition("e")
            if "." in mantissa or exponent:
                decimals = len(mantissa.partition(".")[2]) - int(exponent[:4] or 0)
                places[column] = max(places[column], decimals)
                digits[column] = max(digits[column], len(mantissa.replace(".", "").lstrip("0")))
    values = np.array([float(cell) if "/" not in cell else _ratio(cell) for cell in cells]).reshape(
        height, width
    )
    return _Table(np.column_stack([values, np.zeros(height)]), places, digits)


def _ratio(cell: str) -> float:
    top, bottom = cell.split("/")
    return float(top) / float(bottom)


def _gather(
    layout: Layout,
    uses: list[tuple[str, list[int]]],
    tables: dict[str, _Table],
    lines: dict[str, list[int]],
) -> Printed:
    numbers = np.concatenate([lines[shape] for shape, _ in uses])
    order = np.argsort(numbers, kind="stable")
    weights = np.concatenate([tables[shape].values[:, places] for shape, places in uses])[order]
    fresh = np.concatenate([[True], (weights[1:] != weights[:-1]).any(axis=1)])
    weights = weights[fresh]

    places = max(int(tables[shape].places[columns].max()) for shape, columns in uses)
    digits = max(int(tables[shape].digits[columns].max()) for shape, columns in uses)
    sizes = np.abs(np.nan_to_num(weights, posinf=0, neginf=0))
    tolerance = np.full(weights.shape, 0.5 * 10.0**-places if places else 0.0)
    if digits >= 4:  # It may have been printed to so many digits, as C's %g does.
        with np.errstate(divide="ignore"):
            tolerance = np.maximum(tolerance, 0.5 * 10 ** (np.floor(np.log10(sizes)) + 1 - digits))
    # The program's own sums drift, and more so if it has only float32's digits.
    drift = 2e-6 if 6 <= digits <= 9 else 1e-10
    tolerance += drift * np.maximum.accumulate(sizes.max(axis=1))[:, None]
    hides_bias = layout.bias == "absent" and any(
        _could_be_bias(tables[shape].values[:, beside], layout)
        for shape, columns in uses
        for beside in (columns[1] - 1, columns[-1] + 1)
        if 0 <= beside < shape.count("#")
    )
    return Printed(
        layout, weights, numbers[order][fresh], int((~fresh).sum()), tolerance, hides_bias
    )


def _could_be_bias(column: Floats, layout: Layout) -> bool:
    if column.any() and ((column >= 0) & (column == np.rint(column))).all():
        return False  # A counter.
    return layout.kind[0] == "bare" or len(np.unique(np.abs(np.diff(column)).round(6))) <= 2
