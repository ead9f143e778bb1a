"""Rows of text to Columns, with pandas."""

import csv
import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import Column
from perceptron_tui.errors import PerceptronError

# As numbers these would lose their leading zeros or last digits, which matters in an id.
_is_code = re.compile(r"0\d+|\d{16,}").fullmatch
_has_leading_zero = re.compile(r"0\d").match
_SLICE = 1 << 18  # NumPy is several times as quick on bytes that stay in the cache.


@dataclass(frozen=True)
class Parser:
    separator: str
    style: NumberStyle
    names: Sequence[str]
    sample: Sequence[Sequence[str]]
    """The first rows. They show which columns are text."""
    has_quotes: bool = True
    has_spaces: bool = True
    """Looking for spaces before each cell slows pandas by a third."""

    def columns(self, name: str, rows: bytes | Path, skipped: int = 0) -> list[Column]:
        """`rows` is UTF-8 text, or a file of it. pandas reads only a file with several cores."""
        text_columns = self._text_columns()
        frame = self._frame(name, rows, skipped, dtype=dict.fromkeys(text_columns, "str") or None)
        if frame.shape[1] != len(self.names):
            raise PerceptronError(f"{name} has rows of several lengths. Check its quotes.")
        columns = [column_of(self.names[c], frame[c], self.style) for c in frame]
        # Words or codes may first appear after the sample. Those columns are read again as text.
        words = [c for c in frame if c not in text_columns and columns[c].texts is not None]
        again = sorted(words + self._may_hold_codes(columns, rows))
        if again:
            frame = self._frame(name, rows, skipped, dtype="str", usecols=again)
        for c in again:
            column = column_of(self.names[c], frame[c], self.style)
            if c in words or any(map(_is_code, column.texts or ())):
                columns[c] = column
        return columns

    def _text_columns(self) -> list[int]:
        mark = re.escape(self.style.mark)
        is_plain = re.compile(rf"(?!0\d+$|\d{{16,}}$)[-+\d{mark}eE ]*").fullmatch
        rows = [row for row in self.sample if len(row) == len(self.names)]
        return [
            column
            for column, cells in enumerate(zip(*rows, strict=True))
            if not all(is_plain(cell) or cell in MISSING for cell in cells)
        ]

    def _may_hold_codes(self, columns: list[Column], rows: bytes | Path) -> list[int]:
        """The columns of whole numbers that may have lost digits or leading zeros."""
        largest = {
            c: np.fmax.reduce(column.values)
            for c, column in enumerate(columns)
            if column.texts is None and not (np.modf(column.values[:200])[0] > 0).any()
        }
        whole = [c for c in largest if largest[c] >= 10]
        if whole and self._leading_zeros(rows) > sum(map(_leading_zeros_kept, columns)):
            return whole
        return [c for c in whole if largest[c] >= 2**53 and columns[c].values.dtype.kind == "f"]

    def _leading_zeros(self, rows: bytes | Path) -> int:
        """How many cells begin with a zero and another digit."""
        codes = np.fromfile(rows, np.uint8) if isinstance(rows, Path) else np.frombuffer(rows, "u1")
        count = 0
        for start in range(0, len(codes), _SLICE):
            part = codes[start : start + _SLICE + 2]
            before = part[:-2]
            begins = (before == ord(self.separator)) | (before <= ord('"'))  # Or a space or LF.
            count += int(np.count_nonzero(begins & (part[1:-1] == ord("0")) & (part[2:] - 48 < 10)))
        return count

    def _frame(self, name: str, rows: bytes | Path, skipped: int, **options: Any) -> Any:
        import pandas as pd  # Late, so that the app's first frame does not wait for it.

        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    rows if isinstance(rows, Path) else io.BytesIO(rows),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    decimal=self.style.mark if self.style.mark != self.separator else "\0",
                    header=None,
                    skiprows=skipped,
                    na_values=sorted(MISSING),
                    keep_default_na=False,
                    compression=None,
                    quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
                    skipinitialspace=self.has_spaces,
                    **options,
                )
        except (ValueError, OverflowError, OSError) as error:
            raise PerceptronError(f"{name} cannot be split into cells: {error}") from error


def _leading_zeros_kept(column: Column) -> int:
    if column.texts is None:
        return 0
    found = np.array([*(bool(_has_leading_zero(text)) for text in column.texts), False])
    return int(found[column.values].sum())
