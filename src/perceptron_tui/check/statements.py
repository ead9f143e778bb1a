"""Cutting a printout into statements: what one print wrote, even over several lines.

A statement's shape is its text with # for each number. Statements of one shape make a table.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.errors import PerceptronError

BIAS = re.compile(r"(?i)\b(b|b0|bias(es)?|offset|intercept_?|thresh(old)?)\b")
WEIGHTS = re.compile(r"(?i)\b(w_?\d*|weights?_?\d*|coef\w*)\b")
COUNTS = re.compile(
    r"(?i)\b(epochs?|pass|iter\w*|steps?|updates?|rows?|errors?|mistakes?|loss|acc\w*|score|rate"
    r"|lr|eta|seed|class|wrong|gives|y|label|target|output|pred|prediction|predicted|expected)\b"
)
"""Words for one number that is not a weight."""
LISTS = re.compile(r"(?i)\b(x\d*|inputs?|samples?|labels|predictions|residuals|data|confusion)\b")
"""Words for several numbers that are not weights."""

_LONGEST_BLOCK = 12_000_000
_PADDING = re.compile(r"(?<=[\[(]) | (?=[\]),;])")
_ONLY_NUMBERS = re.compile(r"[\[\](){}#,;| ]*")
_ARRAY_GOES_ON = re.compile(r"[\[\s#,\]]*#(.*\].*|[\s,]*)")
_MATRIX_ROW = re.compile(r"^(?:array\()?\[?(\[#[#, ]+\])[\]),]*$")
_NAME_AND_VALUE = re.compile(r"(?:[^\W\d]\w* ?[:=]? ?# ?)+")

NUMBER = re.compile(
    r"((?:[-+]|(?<![\w.]))(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+|/[1-9]\d*)?"
    r"|-?\b(?:nan|NaN|inf|Inf|Infinity)\b)"
)
# Full-width forms are at a fixed distance from ASCII. Word processors put in the other minuses.
_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | dict.fromkeys(
    (0x2212, 0x2013), ord("-")
)
_TRAILING_MINUS = re.compile(r"(?<![^\s,;=:|\[(])(\d+\.?\d*|\.\d+)-(?![^\s,;|\])])")
_ENDS_IN_MINUS = re.compile(r"-(?<=[\d.]-)")
_SCALAR_TYPE = re.compile(r"(?:np|numpy)\.\w+\(([^()\[\]]*)\)")
_ARRAY_TYPE = re.compile(r",\s?dtype=[\w.]+")
_SUBSCRIPT = re.compile(r"[\[(](?<=\w.)(\d+)[\])](?= *[:=])")
# Only between spaces or semicolons: in -1,0,0 or (1,2) the commas separate.
_DECIMAL_COMMA = re.compile(r"(?<![^\s;=])(-?\d+),(\d+)(?![^\s;])")
_R_VECTOR = re.compile(r"^ *\[1\] .*(?:\n *\[\d+\] .*)*", re.M)
_R_MATRIX_INDEX = re.compile(r"\[(?:\d+,|,\d+)\]")
_MATLAB_FACTOR = re.compile(r"^ *1\.0+(e[-+]\d+) \*$((?:\n(?:[-\d. ]*| *Columns? .*)$)+)", re.M)
_MATLAB_COLUMNS = r" *Columns? \d+(?: (?:through|and) \d+)?:?\n+(.*)"
_MATLAB_WRAPPED = re.compile(
    rf"^(?= *Columns 1 )(?:{_MATLAB_COLUMNS}\n+(?= *Column))+{_MATLAB_COLUMNS}", re.M
)


class Table(NamedTuple):
    """The statements of one shape."""

    values: Floats
    lines: Ints
    precision: Floats
    """Two rows: the most decimal places in each column, and the most significant digits."""


class _Statement(NamedTuple):
    line: int
    shape: str
    first: int
    """The index of its first number among those of the block."""
    heading: str


def read_tables(
    name: str, blocks: Iterator[str], width: int, vectors: int
) -> Iterator[dict[str, Table]]:
    """For each block of the text, the statements with enough numbers to be the weights."""
    rest, heading, first_line = "", "", 1
    block = next(blocks, None)
    while block:
        if len(rest) + len(block) > _LONGEST_BLOCK:
            raise PerceptronError(
                f"{name} has a line of more than 10 MB. Print each update on its own line."
            )
        text, block = rest + block, next(blocks, None)
        parts = NUMBER.split(_plain(text, width))
        found = list(_statements("#".join(parts[::2]), first_line, heading, width, vectors))
        if vectors > 1:
            found = list(_with_classes_joined(found, width, vectors))
        first_line, rest = first_line + text.count("\n"), ""
        if block and found:
            # The last statements may go on in the next block, so they are read again with it.
            found, unfinished = found[:-vectors], found[-vectors:][0]
            kept = first_line - unfinished.line + 1
            rest = "\n".join(text.rsplit("\n", kept)[-kept:])
            first_line, heading = unfinished.line, unfinished.heading
        yield _tables(found, parts[1::2], width * vectors, vectors)


def _statements(
    text: str, first_line: int, heading: str, width: int, vectors: int
) -> Iterator[_Statement]:
    """A line such as "w =" is a heading: it names the bare numbers below it."""
    held, index, apart = None, 0, True
    for number, line in enumerate(text.split("\n"), first_line):
        shape, count, bare = _shape(line)
        if not count:
            if shape:
                heading = shape[-40:] + " " if shape.endswith((":", "=")) else ""
            apart = True
            continue
        heading = heading if bare else ""
        if held and (joined := _joined(held.shape, heading, shape, apart, width, vectors)):
            held = held._replace(shape=joined)
        else:
            if held:
                yield held
            held = _Statement(number, heading + shape, index, heading)
        index, apart = index + count, False
    if held:
        yield held


@lru_cache(1024)
def _shape(line: str) -> tuple[str, int, bool]:
    """The shape, how many numbers it has, and whether it has no words."""
    shape = _PADDING.sub("", " ".join(line.split()))
    return shape, shape.count("#"), bool(_ONLY_NUMBERS.fullmatch(shape))


@lru_cache(256)
def _joined(first: str, heading: str, second: str, apart: bool, width: int, vectors: int) -> str:
    """The shape of both lines, if the second goes on with the first."""
    count, both = first.count("#"), f"{first} {second}"
    if first.count("[") > first.count("]") and _ARRAY_GOES_ON.fullmatch(second):
        # With one vector, the rows of a matrix are data, or the weights at different times.
        ended = vectors == 1 and _MATRIX_ROW.search(first)
        return "" if ended or count > 2 * vectors * (width + 1) else both
    if second == "#" and not apart and first == heading + " ".join("#" * count) and count <= width:
        return both
    if not apart and _NAME_AND_VALUE.fullmatch(both) and not COUNTS.search(both):
        return "" if f" {second}" in f" {first}" or second.count("#") > 1 else both
    second = heading + second
    if _is_bias_of(second, first, width, vectors) or _is_bias_of(first, second, width, vectors):
        return f"{first} {second}"
    return ""


def _is_bias_of(bias: str, weights: str, width: int, vectors: int) -> bool:
    biases, count = bias.count("#"), weights.count("#")
    if count < width or BIAS.search(weights) or WEIGHTS.search(bias):
        return False
    if BIAS.search(bias):
        alone = biases in (1, vectors) and count in (width, width * vectors)
        return bool(WEIGHTS.search(weights)) or (alone and not LISTS.search(weights))
    unnamed = _ONLY_NUMBERS.fullmatch(bias + weights) and biases == vectors
    return bool(unnamed) and count == width * vectors > 1


def _with_classes_joined(found: list[_Statement], width: int, vectors: int) -> Iterator[_Statement]:
    """Join the statements that have one class's vector each."""
    index = 0
    while index < len(found):
        shapes = [statement.shape for statement in found[index : index + vectors]]
        counts = {shape.count("#") for shape in shapes}
        joins = (
            len(shapes) == vectors and len(counts) == 1 and width <= min(counts) < width * vectors
        )
        yield found[index]._replace(shape=" ".join(shapes)) if joins else found[index]
        index += vectors if joins else 1


def _tables(
    found: list[_Statement], cells: list[str], least: int, vectors: int
) -> dict[str, Table]:
    by_shape: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for line, shape, first, _ in found:
        by_shape[_as_matrix_row(shape) if vectors == 1 else shape].append((line, first))
    values = np.array([float(cell) if "/" not in cell else _quotient(cell) for cell in cells])
    tables = {}
    for shape, statements in by_shape.items():
        if (count := shape.count("#")) >= least:
            lines, firsts = np.array(statements).T
            # Late lines have the most digits, and early ones may be the data.
            late = firsts[len(firsts) // 2 :] if len(firsts) > 40 else firsts
            some = late[:: -(1 + len(late) * count // 5000)]
            precision = np.max([list(map(_precision, cells[at : at + count])) for at in some], 0)
            tables[shape] = Table(values[firsts[:, None] + np.arange(count)], lines, precision.T)
    return tables


@lru_cache(1024)
def _as_matrix_row(shape: str) -> str:
    """A matrix's first and last rows get the shape of the others."""
    return _MATRIX_ROW.sub(r"\1", shape)


def _precision(cell: str) -> tuple[int, int]:
    """The decimal places and the significant digits that a number was written with."""
    if "/" in cell:
        return 17, 17
    mantissa, _, exponent = cell.lower().partition("e")
    places = len(mantissa.partition(".")[2]) - int(exponent[:5] or 0)
    return places, len(mantissa.replace(".", "").lstrip("+-0"))


def _quotient(cell: str) -> float:
    top, bottom = cell.split("/")
    return float(top) / float(bottom)


def _plain(text: str, width: int) -> str:
    """Undo what NumPy, MATLAB, R and locales put around numbers. Lines keep their places."""
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    if _ENDS_IN_MINUS.search(text):
        text = _TRAILING_MINUS.sub(r"-\1", text)
    text = _ARRAY_TYPE.sub("", _SCALAR_TYPE.sub(r"\1", text.replace("#", "")))
    text = _SUBSCRIPT.sub(r"\1", text)
    if any(len(_DECIMAL_COMMA.findall(line)) > 1 for line in text[:10_000].split("\n")):
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    if " *\n" in text:
        text = _MATLAB_FACTOR.sub(_scaled, text)
    if "Columns 1 " in text:
        text = _MATLAB_WRAPPED.sub(lambda m: _one_line(re.findall(_MATLAB_COLUMNS, m[0]), m), text)
    if "[1] " in text:
        text = _R_VECTOR.sub(lambda match: _r_vectors(match, width), text)
    if "[1,]" in text:
        text = _R_MATRIX_INDEX.sub("", text)
    return text


def _one_line(parts: list[str], match: re.Match[str]) -> str:
    return " ".join(parts) + "\n" * match[0].count("\n")


def _scaled(match: re.Match[str]) -> str:
    """MATLAB prints a common factor above a matrix."""
    return re.sub(r"\d\.\d+", rf"\g<0>{match[1]}", match[2])


def _r_vectors(match: re.Match[str], width: int) -> str:
    """R begins each line with the place of its first number. A counter in brackets stays."""
    lines: list[str] = []
    start = count = 0
    for line in match[0].split("\n"):
        place, _, rest = line.lstrip(" [").partition("]")
        if place == "1":
            start, count = len(lines), 0
        elif place != str(count + 1):
            return match[0]
        lines.append("")
        lines[start] += rest
        count += len(NUMBER.findall(rest))
    # With one feature, "[1] 0" is more likely a weight and a bias.
    return match[0] if width == count == 1 else "\n".join(lines)
