"""Weka's ARFF: declared attributes, then comma-separated rows, dense or sparse."""

import re
from collections.abc import Iterator
from itertools import chain

from perceptron_tui.data.cells import NumberStyle
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.formats.delimited import RowParser, from_line
from perceptron_tui.data.formats.dialect import Dialect
from perceptron_tui.data.labels import LABEL_NAMES
from perceptron_tui.data.limits import check_shape
from perceptron_tui.data.source import Block
from perceptron_tui.data.table import Table

_FLAGS = re.IGNORECASE | re.MULTILINE
_START = re.compile(r"(?:\s++|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
_VALUE = r"""'[^'\n]*'|"[^"\n]*"|[^\s,{}]+"""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_VALUE})\s*(?:\{{\s*({_VALUE}))?", _FLAGS)
_DATA = re.compile(r"^[ \t]*@data\b", _FLAGS)
_PAIR = re.compile(rf"(\d{{1,18}})\s+({_VALUE})")


def looks_like_arff(first: Block) -> bool:
    return bool(_START.match(first.text))


def read_arff(name: str, blocks: Iterator[Block]) -> Table:
    first = next(blocks)
    data = _DATA.search(first.text)
    attributes = _ATTRIBUTE.findall(first.text, 0, data.start()) if data else []
    if not data or len(attributes) < 2:
        raise PerceptronError(
            f"{name}: an ARFF file needs two or more @attribute lines, then @data and its rows."
        )
    header = [attribute.strip("'\"") for attribute, _ in attributes]
    # What a sparse row leaves out is 0, or a nominal attribute's first value.
    zeros = [first_value or "0" for _, first_value in attributes]
    body = from_line(first, first.text.count("\n", 0, data.start()) + 2)
    quote = '"' if re.search(r'(^|[, ])"', body.text[:100_000], re.MULTILINE) else "'"
    parser = RowParser(name, Dialect(",", quote, "%"), len(header), NumberStyle(certain=True))
    table = parser.read((_dense(name, block, zeros) for block in chain([body], blocks)), header)
    table.format = "ARFF"
    if attributes[-1][1] and not any(heading.casefold() in LABEL_NAMES for heading in header):
        table.label = len(header) - 1
    return table


def _dense(name: str, block: Block, zeros: list[str]) -> Block:
    if "{" not in block.text:
        return block
    check_shape(name, block.lines, len(zeros) - 1)
    lines = block.text.split("\n")
    for place, line in enumerate(lines):
        if line.lstrip().startswith("{"):
            cells, pairs = zeros.copy(), _PAIR.findall(line)
            beyond = any(int(index) >= len(cells) for index, _ in pairs)
            if beyond or re.sub(r"[\s,]", "", _PAIR.sub("", line)) != "{}":
                raise PerceptronError(
                    f"{name}, line {block.first_line + place}: a sparse row is {{index value, "
                    f"...}}, with indices from 0 to {len(cells) - 1}."
                )
            for index, value in pairs:
                cells[int(index)] = value
            lines[place] = ",".join(cells)
    return block._replace(text="\n".join(lines))
