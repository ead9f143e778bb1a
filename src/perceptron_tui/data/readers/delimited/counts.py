"""The counts format in any line layout: rows, features, then each row's features and label."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Ints
from perceptron_tui.data.limits import check_shape
from perceptron_tui.data.parsing.cells import NumberStyle, choose_style, is_missing, is_number
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.parsing.dialect import Dialect
from perceptron_tui.data.readers.delimited.rows import RowParser
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import counted

_COMMENT = re.compile(r"#.*")
_SAMPLE = 100_000
NAME = "counts format"


class _Guess(NamedTuple):
    is_counts: bool
    in_doubt: bool = False
    """Whether the other reading makes sense too."""


def recognises(file: InputFile) -> bool:
    """Whether a file must be read number by number. A row to a line is an ordinary table."""
    return _guess_for(file).is_counts


def doubts(file: InputFile) -> list[str]:
    """A note for a file that could be in this format or a table."""
    is_counts, in_doubt = _guess_for(file)
    if not in_doubt:
        return []
    return [
        "The first two numbers fit the rest, so this was read in the counts format. "
        "If they belong to a row, give --format table."
        if is_counts
        else "This was read as a table, but it fits the counts format too. If the first two "
        "numbers count the rows and features, give --format counts."
    ]


def _guess_for(file: InputFile) -> _Guess:
    if file.options.format:
        return _Guess(file.options.format == "counts")
    if file.options.labels is not None or file.options.separator is not None:
        return _Guess(False)
    text = file.first_block.text
    return _guess(text[:_SAMPLE], whole=len(text) <= _SAMPLE)


@lru_cache(1)
def _guess(sample: str, whole: bool) -> _Guess:
    text = _COMMENT.sub("", sample)
    lines = [line.split() for line in text.split("\n") if line.strip()]
    end = None if whole else -1  # A sample may stop in the middle of a number.
    tokens = [token for line in lines for token in line][:end]
    if len(tokens) < 2 or not all(map(_is_count, tokens[:2])):
        return _Guess(False)
    rows, features = int(tokens[0]), int(tokens[1])
    if len(lines) == 1 or len(tokens) == 2:
        return _Guess(len(tokens) != 3 and all(is_number(t) or is_missing(t) for t in tokens))
    labels = [NumberStyle().number(token) for token in tokens[2 + features :: features + 1]]
    signed = bool(labels) and all(abs(label) == 1 for label in labels)
    adds_up = len(tokens) == 2 + rows * (features + 1)
    widths = [len(line) for line in lines][:end]
    if len(set(widths)) == 1 and widths[0] > 1:
        # As it stands this is a table. Only numbers that fit the counts say otherwise.
        ends = {NumberStyle().number(line[-1]) for line in lines[: len(widths)]}
        fits = signed and (adds_up or (not whole and rows > len(labels)))
        # Lines that each end in a label are rows, unless the counts have a line to themselves.
        labelled = ends == {-1, 1} or (len(ends) == 2 and len(set(labels)) == 1)
        if fits and not (labelled and widths[0] > 2):
            return _Guess(True, in_doubt=len(ends) <= 2)
        return _Guess(False, in_doubt=adds_up and len(set(labels)) == 2)
    for counts_lines in ([2], [1, 1]):
        top, body = widths[: len(counts_lines)], widths[len(counts_lines) :]
        if top == counts_lines and set(body) == {features + 1}:
            return _Guess(False)  # A row to a line, which the table reader takes.
    return _Guess(signed or (adds_up and len(set(labels)) <= 2))


def _is_count(token: str) -> bool:
    return token.isdecimal() and len(token) < 30 and int(token) > 0


def read(file: InputFile) -> Table:
    name = file.name
    opening = _COMMENT.sub("", file.first_block.text[:_SAMPLE]).split()
    if len(opening) < 2 or not all(map(_is_count, opening[:2])):
        raise PerceptronError(
            f"{name} does not begin with the number of rows and the number of features."
        )
    rows, features = int(opening[0]), int(opening[1])
    check_shape(name, rows, features)
    width = features + 1
    lines: list[Ints] = []
    others: dict[str, list[int]] = {"counts": [], "continued": []}

    def disagreement(found: str) -> PerceptronError:
        return PerceptronError(
            f"{name}: the counts declare {counted(rows, 'row')} of {counted(features, 'feature')} "
            f"and a label, which is {rows * width:,} numbers, but there are {found}. Correct the "
            "counts or the rows; if the file has no counts, give --format table."
        )

    def a_row_to_a_line() -> Iterator[Block]:
        held: list[str] = []
        seen = -2
        for block in file.blocks():
            split = [line.split() for line in _COMMENT.sub("", block.text).split("\n")]
            line_of = np.repeat(np.arange(len(split)), [len(line) for line in split])
            places = np.arange(seen, seen + len(line_of))
            lines.append(block.first_line + line_of[(places >= 0) & (places % width == 0)])
            others["counts"] += (block.first_line + line_of[places < 0]).tolist()
            used = block.first_line + line_of[places >= 0]
            others["continued"] += np.setdiff1d(used, lines[-1]).tolist()
            held += list(chain.from_iterable(split))[max(0, -seen) :]
            seen += len(line_of)
            if seen > rows * width:
                raise disagreement("more")
            count = len(held) // width
            text = "".join(" ".join(held[i * width : (i + 1) * width]) + "\n" for i in range(count))
            held = held[count * width :]
            yield Block(1, text, count)
        if seen != rows * width:
            raise disagreement(f"{seen:,}")

    style = choose_style(name, opening[:-1], " ", file.decimal)
    # Nothing is quoted in this format, so the quote is a character that text never holds.
    table = RowParser(name, Dialect(" ", quote="\x01"), width, style).read(a_row_to_a_line(), None)
    table.lines, table.format, table.label = np.concatenate(lines), NAME, features
    table.other_lines, table.notes = others, doubts(file)
    table.features_only = True
    return table
