"""The places in a statement where the weights could be."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from perceptron_tui.check import shapes
from perceptron_tui.check.statements import Size

ABSENT = -1
"""The place of a bias that is not printed."""

_COLUMN_VECTOR = re.compile(r"\[#\](?=,? ?\[#\]|\])")
_MOST_OFFSETS = 12
_MOST_GROUPS = 4

Kind = tuple[object, ...]
"""A setting, then whatever tells its layouts apart. Shapes that share one are read together."""


class Layout(NamedTuple):
    """One guess at where the weights are in a line."""

    kind: Kind
    bias: str
    """first, last, named or absent."""

    @property
    def setting(self) -> str:
        """named, bracket or bare."""
        return str(self.kind[0])

    @property
    def shows_bias(self) -> bool:
        return self.bias != "absent"


Placings = Iterator[tuple[Layout, list[int]]]


def layouts_of(shape: str, size: Size) -> Placings:
    """Each with its places among the statement's numbers: vector after vector, bias first."""
    if size.vectors == 1:
        return _one_vector(shape, size.width)
    if shapes.NEXT_CLASS in shape:
        return _line_for_each_class(shape.split(shapes.NEXT_CLASS), size.width)
    return _matrix(shape, size)


def _run(start: int, size: int) -> list[int]:
    return list(range(start, start + size))


def _groups(shape: str) -> list[list[int]]:
    """The places of the numbers in each innermost bracket."""
    groups, place, end = [], 0, 0
    for match in shapes.GROUP.finditer(shape):
        place, end = place + shape.count("#", end, match.start()), match.start()
        groups.append(_run(place, match[0].count("#")))
    return groups


def _with_bias_inside(kind: Kind, vectors: list[list[int]]) -> Placings:
    yield Layout(kind, "first"), [place for vector in vectors for place in vector]
    yield Layout(kind, "last"), [p for vector in vectors for p in (vector[-1], *vector[:-1])]


def _with_bias_beside(kind: Kind, vectors: list[list[int]], count: int) -> Placings:
    many = len(vectors)
    before, after = vectors[0][0] - many, vectors[-1][-1] + 1
    for bias, places, fits in (
        ("last", _run(after, many), after + many <= count),
        ("first", _run(before, many), before >= 0),
        ("absent", [ABSENT] * many, True),
    ):
        if fits:
            pairs = zip(places, vectors, strict=True)
            yield Layout(kind, bias), [place for b, vector in pairs for place in (b, *vector)]


def _one_vector(shape: str, width: int) -> Placings:
    shape, count = _COLUMN_VECTOR.sub("#", shape), shape.count("#")
    if named := _named(shape, width):
        yield Layout(("named",), "named"), named
        return
    fitting = [group for group in _groups(shape)[::-1] if len(group) in (width, width + 1)]
    for ordinal, group in enumerate(fitting[:_MOST_GROUPS]):
        kind = "bracket", len(group), ordinal
        if len(group) > width:
            yield from _with_bias_inside(kind, [group])
        else:
            yield from _with_bias_beside(kind, [group], count)
    # In a table, the brackets may be around the row while the weights are bare.
    bracketed = {place for group in fitting for place in group}
    spare = count - width
    for offset in range(spare, -1, -1):
        if min(offset, spare - offset) > _MOST_OFFSETS:
            continue
        bare = "bare", count, offset
        if offset < spare and bracketed.isdisjoint(window := _run(offset, width + 1)):
            yield from _with_bias_inside(bare, [window])
        if bracketed.isdisjoint(window := _run(offset, width)):
            yield Layout(bare, "absent"), [ABSENT, *window]


def _named(shape: str, width: int) -> list[int] | None:
    """The last that are named: a line may have the old weights, then the new."""

    def last(pattern: re.Pattern[str]) -> int | None:
        ends = [match.end() - match[0].endswith("#") for match in pattern.finditer(shape)]
        return shape.count("#", 0, ends[-1]) if ends else None

    bias, zeroth, first = last(shapes.BIAS), last(shapes.ZEROTH_WEIGHT), last(shapes.WEIGHTS)
    if bias is None:
        bias = zeroth
    elif zeroth is not None:
        first = zeroth
    if bias is not None and first is None and shape.count("#") == width + 1 and bias in (0, width):
        first = int(bias == 0)
    if bias is None or first is None:
        return None
    weights = _run(first, width)
    return None if bias in weights or weights[-1] >= shape.count("#") else [bias, *weights]


def _line_for_each_class(parts: list[str], width: int) -> Placings:
    count, placings = parts[0].count("#"), [dict(_one_vector(part, width)) for part in parts]
    for layout in placings[0]:
        if all(layout in found for found in placings):
            places = [
                place if place == ABSENT else place + count * line
                for line, found in enumerate(placings)
                for place in found[layout]
            ]
            yield layout, places


def _matrix(shape: str, size: Size) -> Placings:
    """A row for each class or a column for each, in brackets or not."""
    count, groups = shape.count("#"), _groups(shape)
    for length in (size.width + 1, size.width):
        found: list[tuple[Kind, list[list[int]]]] = []
        for name, rows, across in (
            ("rows", size.vectors, length),
            ("columns", length, size.vectors),
        ):
            fitting = [group for group in groups if len(group) == across]
            # A bias vector may have the length of the matrix's rows, and be on either side.
            for first in range(max(0, len(fitting) - rows - 1), len(fitting) - rows + 1):
                matrix = fitting[first : first + rows]
                vectors = matrix if name == "rows" else [list(c) for c in zip(*matrix, strict=True)]
                found.append((("bracket", length, name, first), vectors))
        if not found and 0 <= (spare := count - size.vectors * length) <= _MOST_OFFSETS:
            for offset in range(spare, -1, -1):
                vectors = [_run(offset + length * v, length) for v in range(size.vectors)]
                found.append((("bare", count, offset, length), vectors))
        for kind, vectors in found:
            if length > size.width:
                yield from _with_bias_inside(kind, vectors)
            else:
                yield from _with_bias_beside(kind, vectors, count)
