"""Cutting a printout into statements: what one print wrote, even over several lines.

A statement's shape is its text with # for each number. Statements of one shape make a table.
"""

import re
from array import array
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from perceptron_tui.data.features import Floats
from perceptron_tui.engine.problem import Problem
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
_MOST_SHAPES = 20_000
_PADDING = re.compile(r"(?<=[\[(]) | (?=[\]),;])")
_ONLY_NUMBERS = re.compile(r"[\[\](){}#,;| ]*")
_ARRAY_GOES_ON = re.compile(r"[\[\s#,\]]*#(.*\].*|[\s,]*)")
_MATRIX_ROW = re.compile(r"^(?:array\()?\[?(\[#[#, ]+\])[\]),]*$")
_NAME_AND_VALUE = re.compile(r"(?:[^\W\d]\w* ?[:=]? ?# ?)+")

_NUMBER = re.compile(
    r"((?:[-+]|(?<![\w.]))(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+|/[1-9]\d*)?"
    r"|-?\b(?:nan|NaN|inf|Inf|Infinity)\b)"
)
# Full-width forms are at a fixed distance from ASCII. Word processors put in the other minuses.
_TO_ASCII = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)} | {0x2212: "-", 0x2013: "-"}
_TRAILING_MINUS = re.compile(r"(?<![^\s,;=:|\[(])(\d+\.?\d*|\.\d+)-(?![^\s,;|\])])")
_ENDS_IN_MINUS = re.compile(r"-(?<=[\d.]-)")  # This is far quicker to search for.
_SCALAR_TYPE = re.compile(r"(?:np|numpy)\.\w+\(([^()\[\]]*)\)")
_ARRAY_TYPE = re.compile(r",\s?dtype=[\w.]+")
_SUBSCRIPT = re.compile(r"[\[(](?<=\w.)(\d+)[\])](?= *[:=])")
# Only between spaces or semicolons: in -1,0,0 or (1,2) the commas separate.
_DECIMAL_COMMA = re.compile(r"(?<![^\s;=])(-?\d+),(\d+)(?![^\s;])")
_R_VECTOR = re.compile(r"^ *\[1\] .*(?:\n *\[(?!1\])\d+\] .*)*", re.M)
_R_MATRIX_INDEX = re.compile(r"\[(?:\d+,|,\d+)\]")
_MATLAB_FACTOR = re.compile(r"^ *1\.0+(e[-+]\d+) \*$((?:\n(?:[-\d. ]*| *Columns? .*)$)+)", re.M)
_MATLAB_WRAPPED = re.compile(r"^ *Columns 1 .*\n+.*(?:\n+ *Columns? (?!1 ).*\n+.*)+", re.M)
_COLUMN_LABEL = re.compile(r"^ *(\[\d+\]|Columns? .*)", re.M)

Statement = tuple[int, str, list[str]]
"""The number of its first line, its shape, and its numbers as they were written."""


class Table:
    """The statements of one shape."""

    def __init__(self, shape: str) -> None:
        self.shape, self.lines, self._numbers = shape, array("i"), array("d")
        self._some_texts: list[str] = []

    def add(self, line: int, cells: list[str]) -> None:
        if len(self.lines) < 40 or len(self.lines) % 97 == 0:
            self._some_texts.append(" ".join(cells))
        self.lines.append(line)
        self._numbers.extend([_quotient(cell) if "/" in cell else float(cell) for cell in cells])

    @property
    def values(self) -> Floats:
        return np.frombuffer(self._numbers).reshape(len(self.lines), -1)

    @cached_property
    def precision(self) -> Floats:
        """Two rows: the most decimal places in each column, and the most significant digits."""
        texts = self._some_texts[:: -(1 + len(self._some_texts) * self.shape.count("#") // 20_000)]
        return np.transpose(np.max([list(map(_precision, text.split())) for text in texts], axis=0))


def read_tables(name: str, blocks: Iterator[str], problem: Problem) -> list[Table]:
    """The statements that have enough numbers to be the weights."""
    width, vectors = problem.dataset.features.count, problem.units.vectors
    tables: dict[str, Table] = {}
    statements = _statements(_plain_lines(name, blocks, width), width, vectors)
    for line, shape, cells in _classes_joined(statements, width, vectors):
        if len(cells) < width * vectors:
            continue
        if vectors == 1 and shape.endswith(("]", ",", ")")):
            shape = _MATRIX_ROW.sub(r"\1", shape)  # The first and last rows have more brackets.
        table = tables[shape] = tables.get(shape) or Table(shape)
        table.add(line, cells)
        # A program may print its data first, in lines that look just like those of the weights.
        if len(table.lines) == problem.rows > 2 and len(cells) <= 2 * width:
            rows = problem.dataset.features.rows()
            if np.allclose(table.values[:, :width], rows, rtol=5e-3, atol=1e-4):
                del tables[shape]
        if len(tables) > _MOST_SHAPES:
            raise PerceptronError(
                f"{name} is past the limit of {_MOST_SHAPES:,} differently worded lines. "
                "Keep only those with the weights."
            )
    return list(tables.values())


def _plain_lines(name: str, blocks: Iterator[str], width: int) -> Iterator[str]:
    rest = ""
    for block in blocks:
        if len(block) > _LONGEST_BLOCK:
            raise PerceptronError(
                f"{name} has a line of more than 10 MB. Print each update on its own line."
            )
        # MATLAB's or R's last vector may go on in the next block, so it waits for that block.
        end = block.rfind("\n", 0, max(0, block.rfind("=\n"), block.rfind("[1] "))) + 1
        text, rest = rest + block[: end or None], block[end:] if end else ""
        yield from _plain(text, width).removesuffix("\n").split("\n")
    yield from _plain(rest, width).split("\n")


def _statements(lines: Iterator[str], width: int, vectors: int) -> Iterator[Statement]:
    """A line such as "w =" is a heading: it names the bare numbers below it."""
    first, held, cells, heading, apart = 0, "", list[str](), "", True
    for number, line in enumerate(lines, 1):
        parts = _NUMBER.split(line)
        shape, is_bare = _shape("#".join(parts[::2]))
        if len(parts) == 1:
            if shape:
                heading = shape[-40:] + " " if shape.endswith((":", "=")) else ""
            apart = True
            continue
        heading = heading if is_bare else ""
        if held and (joined := _joined(held, heading, shape, apart, width, vectors)):
            held, cells = joined, cells + parts[1::2]
        else:
            yield first, held, cells
            first, held, cells = number, heading + shape, parts[1::2]
        apart = False
    yield first, held, cells


@lru_cache(1024)
def _shape(line: str) -> tuple[str, bool]:
    """The line without its padding, and whether it has no words."""
    shape = _PADDING.sub("", " ".join(line.split()))
    return shape, bool(_ONLY_NUMBERS.fullmatch(shape))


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


def _classes_joined(found: Iterator[Statement], width: int, vectors: int) -> Iterator[Statement]:
    """Join the statements that have one class's vector each."""
    held: list[Statement] = []
    for statement in found:
        if not width <= len(statement[2]) < width * vectors:
            held = []
            yield statement
            continue
        held = [*(each for each in held if len(each[2]) == len(statement[2])), statement]
        if len(held) == vectors:
            lines, shapes, cells = zip(*held, strict=True)
            yield lines[0], " ".join(shapes), [cell for part in cells for cell in part]
            held = []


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
    text = text.translate(_TO_ASCII)
    if _ENDS_IN_MINUS.search(text):
        text = _TRAILING_MINUS.sub(r"-\1", text)
    text = _ARRAY_TYPE.sub("", _SCALAR_TYPE.sub(r"\1", text.replace("#", "")))
    text = _SUBSCRIPT.sub(r"\1", text)
    if any(len(_DECIMAL_COMMA.findall(line)) > 1 for line in text[:10_000].split("\n")):
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    if " *\n" in text:  # MATLAB prints a common factor above a matrix.
        text = _MATLAB_FACTOR.sub(lambda m: re.sub(r"\d\.\d+", rf"\g<0>{m[1]}", m[2]), text)
    if "Columns 1 " in text:
        text = _MATLAB_WRAPPED.sub(_unwrapped, text)
    # A [2] shows that the [1] is a counter. With one feature, "[1] 0" is a weight and a bias.
    is_r = "[1] " in text and "[2] " not in text
    if is_r and (width > 1 or re.search(r"\[1\] +\S+ +\S", text)):
        text = _R_VECTOR.sub(_unwrapped, text)
    return _R_MATRIX_INDEX.sub("", text)


def _unwrapped(vector: re.Match[str]) -> str:
    """MATLAB and R break a long vector into lines, and label each with its first column."""
    return _COLUMN_LABEL.sub("", vector[0]).replace("\n", " ") + "\n" * vector[0].count("\n")
