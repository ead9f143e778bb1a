"""From the DataFrames that pandas gives to a Table."""

import math
from collections.abc import Set
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.data.features import Ints
from perceptron_tui.data.limits import MAX_CELLS, check_shape
from perceptron_tui.data.parsing.cells import MISSING, TRUTH, NumberStyle, unit_of
from perceptron_tui.data.table import Table, Words, no_rows

if TYPE_CHECKING:
    import pandas as pd


class TableBuilder:
    """Gathers DataFrames into one Table, without ever holding the numbers twice."""

    def __init__(
        self, name: str, width: int, style: NumberStyle, verbatim: Set[int], missing: Set[str]
    ) -> None:
        """`verbatim` columns keep their spelling even where they are numbers."""
        check_shape(name, 0, width - 1)
        self._name, self._style, self._verbatim, self._missing = name, style, verbatim, missing
        self._room = self._numbers = np.empty((0, width))
        self.expected = 0
        """About how many lines the file has."""
        self._lines: list[Ints] = []
        self._codes: dict[int, list[tuple[int, Ints]]] = {}
        self._texts: dict[int, dict[str, int]] = {}

    def add(self, frame: "pd.DataFrame", lines: Ints) -> None:
        start, width = self._numbers.shape
        # Judge by the share of lines that have been rows, to refuse before memory is taken.
        likely = (start + len(frame)) * self.expected // int(lines[-1])
        check_shape(self._name, max(start + len(frame), likely), width - 1)
        if (end := start + len(frame)) > len(self._room):
            # Room that is never written to takes no memory, so the guess can be generous.
            height = min(max(end, likely) * 3 // 2, max(end, 2 * MAX_CELLS // width))
            self._room = np.empty((height, width))
            self._room[:start] = self._numbers
        self._numbers = self._room[:end]
        self._lines.append(lines)
        plain = [column for column, dtype in enumerate(frame.dtypes) if dtype.kind in "fiu"]
        if len(plain) == width:
            self._numbers[start:] = frame.to_numpy(np.float64)
            return
        self._numbers[start:, plain] = frame.iloc[:, plain].to_numpy(np.float64, na_value=np.nan)
        for column in sorted(set(range(width)).difference(plain)):
            self._add_words(start, column, frame.iloc[:, column])

    def _add_words(self, start: int, column: int, cells: "pd.Series[str]") -> None:
        places, distinct = cells.factorize()
        known = self._texts.setdefault(column, {})
        # factorize marks a gap with -1, which picks these last entries.
        numbers, codes = np.full(len(distinct) + 1, np.nan), np.full(len(distinct) + 1, -1, "i4")
        for place, cell in enumerate(distinct.tolist()):
            text = str(cell).strip()
            if text in self._missing:
                continue
            number = numbers[place] = self._style.number(text)
            if (
                math.isnan(number)
                or column in self._verbatim
                or text.casefold() in TRUTH
                or unit_of(text)
            ):
                codes[place] = known.setdefault(text, len(known))
        self._numbers[start:, column] = numbers[places]
        if known:
            self._codes.setdefault(column, []).append((start, codes[places]))

    def finish(self, header: list[str] | None) -> Table:
        if not len(self._numbers):
            raise no_rows(self._name)
        words = {}
        for column, pieces in self._codes.items():
            codes = np.full(len(self._numbers), -1, np.int32)
            for start, piece in pieces:
                codes[start : start + len(piece)] = piece
            words[column] = Words(codes, list(self._texts[column]))
        return Table(self._name, header, self._numbers, words, np.concatenate(self._lines))


def table_of_frame(
    name: str, frame: "pd.DataFrame", header: list[str] | None, style: NumberStyle | None = None
) -> Table:
    """The rows count from 1."""
    builder = TableBuilder(name, frame.shape[1], style or NumberStyle(), frozenset(), MISSING)
    builder.add(frame, np.arange(1, len(frame) + 1))
    return builder.finish(header)
