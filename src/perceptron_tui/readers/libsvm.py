"""LIBSVM's sparse format: a label, then index:value for each feature that is not zero."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from perceptron_tui.data.features import IndexedNames
from perceptron_tui.data.frames import table_of_sparse
from perceptron_tui.data.limits import check_sparse
from perceptron_tui.data.table import Column, Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.lines import Cells, LineKinds, Patch, bare_cell, write_edits
from perceptron_tui.readers.source import InputFile
from perceptron_tui.text import clipped

_IGNORED = re.compile(r"#.*|```.*|\bqid:\d+")
_NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
_PAIRS = rf"(?:\s++\d++:{_NUMBER})*+\s*+"
_ROW = re.compile(rf"\s*+{_NUMBER}{_PAIRS}", re.ASCII).fullmatch
_MULTILABEL_ROW = re.compile(rf"\s*+{_NUMBER}(?:, ?{_NUMBER})++{_PAIRS}", re.ASCII).fullmatch


def recognises(file: InputFile) -> bool:
    lines = [line for line in _IGNORED.sub("", "\n".join(file.head)).split("\n") if line.strip()]
    fitting = [line for line in lines if _ROW(line) or (":" in line and _MULTILABEL_ROW(line))]
    return any(":" in line for line in fitting) and 2 * len(fitting) >= len(lines)


def read(file: InputFile) -> Table:
    from scipy.sparse import csr_array

    name, lines, sizes, pieces = file.name, [], [0], []
    line = stored = 0
    for block in file.text_blocks(lambda share: file.progress(0.1 + 0.8 * share)):
        text = block[:-1]
        if "#" in text or "`" in text or "q" in text:  # Far quicker than the pattern.
            text = _IGNORED.sub("", text)
        for row in text.split("\n"):
            line += 1
            if _ROW(row):
                lines.append(line)
                sizes.append(row.count(":"))
            elif row.strip():
                raise _faulty_row(f"{name}, line {line}", row)
        pieces.append(np.fromstring(text.replace(":", " ").strip(), sep=" "))
        check_sparse(name, 1, stored := stored + text.count(":"))
    starts, numbers = np.cumsum(sizes), np.concatenate(pieces)
    del pieces
    label_indices = 2 * starts[:-1] + np.arange(len(lines))
    labels = Column("label", numbers[label_indices])
    indices, values = np.delete(numbers, label_indices).reshape(-1, 2).T
    first = int(indices.min(initial=1))
    count = int(min(indices.max(initial=1), 1e18)) + 1 - first
    check_sparse(name, count, len(values))
    parts = values.copy(), indices.astype(np.int32) - first, starts.astype(np.int32)
    matrix = csr_array(parts, shape=(len(lines), count))
    matrix.sort_indices()
    if not matrix.has_canonical_format:
        twice = np.setdiff1d(np.flatnonzero(np.diff(matrix.indices) == 0) + 1, starts)
        raise PerceptronError(
            f"{name}, line {lines[starts.searchsorted(twice[0]) - 1]}: index "
            f"{matrix.indices[twice[0]] + first} comes twice. Remove one of the two."
        )
    matrix.eliminate_zeros()
    table = table_of_sparse(name, matrix, labels, IndexedNames(count, first))
    table.lines, table.format = np.array(lines), "LIBSVM"
    table.layout = ".txt", partial(_write, first)
    table.features_only = table.omits_zeros = True
    table.line_kinds = LineKinds(file, line, table.lines)
    return table


def _faulty_row(place: str, text: str) -> PerceptronError:
    if _MULTILABEL_ROW(text):
        return PerceptronError(
            f"{place}: the row has several labels, as in multilabel LIBSVM. "
            "Give each row one label."
        )
    wrong = next((cell for cell in text.split()[1:] if not _ROW(f"0 {cell}")), text)
    return PerceptronError(
        f"{place}: '{clipped(wrong.strip())}' does not fit a LIBSVM row, which is a label and "
        "then index:value pairs of numbers."
    )


def _write(first_index: int, file: InputFile, table: Table) -> Iterator[bytes]:
    shift = first_index - 1  # The label is column 0.

    def pair(column: int, value: str | float) -> str:
        return f" {column + shift}:{bare_cell(value, table)}" if value else ""

    def edit(index: int, cells: Cells) -> Iterator[Patch]:
        line = int(table.lines[index])
        text = file.lines[line - 1].partition("#")[0]
        label, *others = re.finditer(r"(?:(\w+):)?(\S+)", text)
        found = {0: label} | {int(cell[1]) - shift: cell for cell in others if cell[1] != "qid"}
        for column, value in sorted(cells.items()):
            if column in found:
                yield Patch(line, *found[column].span(2), bare_cell(value, table))
            else:
                before = [c for c in others if c[1] == "qid" or int(c[1]) - shift < column]
                end = [label, *before][-1].end()
                yield Patch(line, end, end, pair(column, value))

    def spell(cells: Cells) -> str:
        pairs = (pair(column, value) for column, value in sorted(cells.items()) if column)
        return bare_cell(cells[0], table) + "".join(pairs)

    return write_edits(file, table, edit, spell)
