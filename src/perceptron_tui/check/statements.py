"""Cutting a trace into statements: what one print wrote, be it over several lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from perceptron_tui.check import shapes
from perceptron_tui.check.dialects import NUMBER, plain
from perceptron_tui.check.rounding import Spellings
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.errors import PerceptronError

_LONGEST_BLOCK = 12_000_000
_CELLS_SPELLED = 5000
_PADDING = re.compile(r"(?<=[\[(]) | (?=[\]),;])")
_ONLY_NUMBERS = re.compile(r"[\[\](){}#,;| ]*")
_ARRAY_GOES_ON = re.compile(r"[\[\s#,\]]*#(.*\].*|[\s,]*)")
_MATRIX_ROW = re.compile(r"(?:array\()?\[?(\[#[#, ]+\])[\]),]*$")
_NUMBERED = re.compile(r"([^\W\d]+_?)(\d+) ?[:=] ?#")


class Size(NamedTuple):
    """Of the weights that are looked for."""

    width: int
    vectors: int

    @property
    def weights(self) -> int:
        return self.vectors * self.width

    @property
    def cells(self) -> int:
        """The weights and the biases."""
        return self.weights + self.vectors


class Table(NamedTuple):
    """The statements of one shape."""

    values: Floats
    lines: Ints
    spellings: Spellings


class _Statement(NamedTuple):
    line: int
    shape: str
    first: int
    """The place of its first number among the block's."""
    heading: str


def read_tables(name: str, blocks: Iterator[str], size: Size) -> Iterator[dict[str, Table]]:
    """For each block of the text, its statements that are long enough to hold weights."""
    rest, heading, first_line = "", "", 1
    block = next(blocks, None)
    while block:
        if len(rest) + len(block) > _LONGEST_BLOCK:
            raise PerceptronError(
                f"{name} has a line of more than 10 MB. Print each update on its own line."
            )
        whole, block = rest + block, next(blocks, None)
        parts = NUMBER.split(plain(whole, size.width))
        found = list(_statements("#".join(parts[::2]), first_line, heading, size))
        if size.vectors > 1:
            found = list(_stack_classes(found, size))
        first_line += whole.count("\n")
        rest = ""
        if block and found:
            # The last statements may go on in the next block, so they are read again with it.
            found, unfinished = found[: -size.vectors], found[-size.vectors :][0]
            lines_kept = first_line - unfinished.line + 1
            rest = "\n".join(whole.rsplit("\n", lines_kept)[-lines_kept:])
            first_line, heading = unfinished.line, unfinished.heading
        yield _tables(found, parts[1::2], size)


def _statements(text: str, first_line: int, heading: str, size: Size) -> Iterator[_Statement]:
    """A line such as "w =" is a heading: it names the bare numbers below it."""
    held, place, apart = None, 0, True
    for number, line in enumerate(text.split("\n"), first_line):
        shape, count, bare = _tidy(line)
        if not count:
            if shape:
                heading = shape[-40:] + " " if shape.endswith((":", "=")) else ""
            apart = True
            continue
        if not bare:
            heading = ""
        joined = held and _joined(held.shape, heading, shape, apart, size)
        if held and joined:
            held = held._replace(shape=joined)
        else:
            if held:
                yield held
            held = _Statement(number, heading + shape, place, heading)
        place, apart = place + count, False
    if held:
        yield held


@lru_cache(1024)
def _tidy(line: str) -> tuple[str, int, bool]:
    """The shape, how many numbers it has, and whether it has no words."""
    shape = _PADDING.sub("", " ".join(line.split()))
    return shape, shape.count("#"), bool(_ONLY_NUMBERS.fullmatch(shape))


@lru_cache(256)
def _joined(first: str, heading: str, second: str, apart: bool, size: Size) -> str:
    """The shape of both, if the second line goes on with the first."""
    count = first.count("#")
    if first.count("[") > first.count("]") and _ARRAY_GOES_ON.fullmatch(second):
        # With one vector, the rows of a matrix are data, or the weights at different times.
        ended = size.vectors == 1 and _MATRIX_ROW.search(first)
        return "" if ended or count > 2 * size.cells else f"{first} {second}"
    in_column = second == "#" and not apart and first == heading + " ".join("#" * count)
    if (in_column and count <= size.width) or _counts_on(first, second):
        return f"{first} {second}"
    second = heading + second
    if _is_bias_of(second, first, size) or _is_bias_of(first, second, size):
        return f"{first} {second}"
    return ""


def _counts_on(first: str, second: str) -> bool:
    """As w2 = # does after w1 = #."""
    later = _NUMBERED.fullmatch(second)
    if not (later and (earlier := _NUMBERED.findall(first[-60:]))):
        return False
    name, number = earlier[-1]
    return bool(name == later[1] and int(number) + 1 == int(later[2]))


def _is_bias_of(bias: str, weights: str, size: Size) -> bool:
    biases, count = bias.count("#"), weights.count("#")
    if count < size.width or shapes.BIAS.search(weights) or shapes.names_something_else(weights):
        return False
    if shapes.BIAS.search(bias):
        if shapes.names_weights(bias):
            return False
        alone = biases in (1, size.vectors) and count in (size.width, size.weights)
        return alone or shapes.names_weights(weights)
    unnamed = _ONLY_NUMBERS.fullmatch(bias + weights) and biases == size.vectors
    return bool(unnamed) and count == size.weights > 1


def _stack_classes(found: list[_Statement], size: Size) -> Iterator[_Statement]:
    """Join statements that have a class's vector each."""
    place = 0
    while place < len(found):
        parts = [statement.shape for statement in found[place : place + size.vectors]]
        counts = {part.count("#") for part in parts}
        whole = len(parts) == size.vectors and len(counts) == 1
        if whole and size.width <= min(counts) < size.weights:
            yield found[place]._replace(shape=shapes.NEXT_CLASS.join(parts))
            place += size.vectors
        else:
            yield found[place]
            place += 1


def _tables(found: list[_Statement], cells: list[str], size: Size) -> dict[str, Table]:
    by_shape: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for line, shape, first, _ in found:
        by_shape[_without_matrix(shape) if size.vectors == 1 else shape].append((line, first))
    values = np.array([float(cell) if "/" not in cell else _ratio(cell) for cell in cells])
    tables = {}
    for shape, statements in by_shape.items():
        if (count := shape.count("#")) >= size.weights:
            lines, firsts = np.array(statements).T
            stride = 1 + len(firsts) * count // _CELLS_SPELLED
            some = slice(None, None, -stride)  # Late lines have the most digits.
            spelled = Spellings.of(lines[some], [cells[at : at + count] for at in firsts[some]])
            tables[shape] = Table(values[firsts[:, None] + np.arange(count)], lines, spelled)
    return tables


@lru_cache(1024)
def _without_matrix(shape: str) -> str:
    """A matrix's first and last rows have the shape of the others."""
    return _MATRIX_ROW.sub(r"\1", shape)


def _ratio(cell: str) -> float:
    top, bottom = cell.split("/")
    return float(top) / float(bottom)
