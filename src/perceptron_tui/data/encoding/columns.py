"""A table's columns, read as numbers or as text."""

from collections.abc import Sequence

import numpy as np

from perceptron_tui.data.encoding.encoders import GAP
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Floats, Ints
from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.data.table import Table
from perceptron_tui.data.text import plain_number


def feature_names(table: Table, columns: Sequence[int]) -> list[str]:
    """Without a header, a column is named for its number: x3 is column 3."""
    names = [table.heading(column) or f"x{column + 1}" for column in columns]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({column + 1})" for name, column in zip(names, columns, strict=True)]


def numbers_in(table: Table, columns: Sequence[int], indices: Ints) -> Floats:
    """Perhaps a view of the table, so not to be written to."""
    if len(indices) < table.height:
        return table.numbers[indices[:, None], columns]
    if list(columns) == list(range(columns[0], columns[-1] + 1)):
        return table.numbers[:, columns[0] : columns[-1] + 1]
    return table.numbers.take(columns, axis=1)


def texts_in(table: Table, column: int, indices: Ints) -> tuple[list[str], Ints]:
    """The column's spellings, of which the first is the gap, and each row's place among them."""
    words = table.words.get(column)
    texts = [GAP, *words.texts] if words else [GAP]
    codes = words.codes[indices] + 1 if words else np.zeros(len(indices), np.int32)
    if table.unconverted[column] < table.height:
        numbers = table.numbers[indices, column]
        plain = (codes == 0) & ~np.isnan(numbers)
        distinct = np.unique(numbers[plain])
        codes[plain] = len(texts) + np.searchsorted(distinct, numbers[plain])
        texts += [str(plain_number(n)) if np.isfinite(n) else str(n) for n in distinct.tolist()]
    return texts, codes


def check_sizes(table: Table, columns: Sequence[int], indices: Ints, values: Floats) -> None:
    too_large = (values > MAX_VALUE) | (values < -MAX_VALUE)
    if too_large.any():
        index, place = np.argwhere(too_large)[0]
        value = values[index, place]
        raise PerceptronError(
            f"{table.place(indices[index], columns[place])}: "
            f"{'infinity' if np.isinf(value) else f'{value:g}'} is too large to train on; the "
            f"limit is {MAX_VALUE:g}. Scale the column, or write ? to skip the row."
        )
