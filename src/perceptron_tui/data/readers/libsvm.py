"""LIBSVM's sparse format: a label, then index:value for each feature that is not zero."""

import re

import numpy as np

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.data.limits import check_sparse
from perceptron_tui.data.readers.delimited.separator import opening
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.sparse.building import sparse_table
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import clipped

_IGNORED = re.compile(r"#.*|```.*|\bqid:\d+")
_NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
_PAIRS = rf"(?:\s++\d++:{_NUMBER})*+\s*+"
_ROW = re.compile(rf"\s*+{_NUMBER}{_PAIRS}", re.ASCII).fullmatch
_MULTILABEL_ROW = re.compile(rf"\s*+{_NUMBER}(?:, ?{_NUMBER})++{_PAIRS}", re.ASCII).fullmatch


def recognises(file: InputFile) -> bool:
    head = opening(file.first_block)
    lines = [line for line in _IGNORED.sub("", head.text).split("\n") if line.strip()]
    fitting = [line for line in lines if _ROW(line) or (":" in line and _MULTILABEL_ROW(line))]
    return any(":" in line for line in fitting) and 2 * len(fitting) >= len(lines)


def read(file: InputFile) -> Table:
    from scipy.sparse import csr_array

    name = file.name
    pieces: list[tuple[Floats, Ints, Ints, Floats]] = []
    lines: list[int] = []
    lowest, highest, stored = 1, 1, 0
    for block in file.blocks():
        text = block.text
        if any(mark in text for mark in "#`q"):  # Far quicker than the pattern, where none is.
            text = _IGNORED.sub("", text)
        pairs = []
        for number, line in enumerate(text.split("\n"), block.first_line):
            if _ROW(line):
                lines.append(number)
                pairs.append(line.count(":"))
            elif _MULTILABEL_ROW(line):
                raise PerceptronError(
                    f"{name}, line {number}: the row has several labels, as in multilabel "
                    "LIBSVM. Give each row one label."
                )
            elif line.strip():
                wrong = next((cell for cell in line.split()[1:] if not _ROW(f"0 {cell}")), line)
                raise PerceptronError(
                    f"{name}, line {number}: '{clipped(wrong.strip())}' does not fit a LIBSVM "
                    "row, which is a label and then index:value pairs of numbers."
                )
        if not pairs:
            continue
        numbers = np.fromstring(text.replace(":", " "), sep=" ")
        sizes = 2 * np.array(pairs) + 1
        is_label = np.zeros(len(numbers), bool)
        is_label[np.cumsum(sizes) - sizes] = True
        columns, values = numbers[~is_label].reshape(-1, 2).T
        highest = max(highest, int(min(columns.max(initial=1), 1e18)))
        lowest = min(lowest, int(columns.min(initial=1)))
        stored += len(values)
        check_sparse(name, highest + 1 - lowest, stored)
        rows = np.repeat(np.arange(len(lines) - len(pairs), len(lines), dtype=np.int32), pairs)
        keys = np.sort(rows * (highest + 1.0) + columns)
        if len(twice := keys[1:][keys[1:] == keys[:-1]]):
            row, column = divmod(int(twice[0]), highest + 1)
            raise PerceptronError(
                f"{name}, line {lines[row]}: index {column} comes twice. Remove one of the two."
            )
        pieces.append((numbers[is_label], np.array(pairs), columns.astype(np.int32), values.copy()))

    labels, counts, indices, values = map(np.concatenate, zip(*pieces, strict=True))
    pieces.clear()
    indices -= lowest
    starts = np.append(0, counts.cumsum()).astype(np.int32)
    matrix = csr_array((values, indices, starts), shape=(len(lines), highest + 1 - lowest))
    table = sparse_table(name, labels, matrix, "LIBSVM", np.array(lines), first_index=lowest)
    table.omits_zeros = True
    return table
