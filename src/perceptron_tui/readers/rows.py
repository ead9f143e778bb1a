"""Handing the rows of a text file to pandas, which is quick but knows no line numbers.

pandas also pads a short row in silence. So it is given only lines that are surely one whole row.
The reader splits the other lines itself, and they are written again in a plain form.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle
from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.limits import check_shape
from perceptron_tui.data.table import Column, no_rows
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.lines import LineKinds
from perceptron_tui.readers.source import InputFile

# As numbers these would lose their leading zeros or last digits, which matters in an id.
_CODE = re.compile(r"0\d+|\d{16,}")


class Syntax(NamedTuple):
    separator: str
    quote: str
    special: Sequence[bytes]
    """What pandas must not see, such as the start of a comment."""


@dataclass
class Rows:
    """UTF-8 text with one whole row to a line, below some lines that are skipped."""

    file: InputFile
    separator: str
    width: int
    lines: Ints
    """The line of the original file on which each row begins."""
    skipped: int = 0

    def frame(self, **options: Any) -> Any:
        """The rows as a DataFrame. The options are those of `pandas.read_csv`."""
        import pandas as pd  # It is imported late, so that the app's first frame does not wait.

        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    # pandas uses several cores only if it is given a path.
                    self.file.source.path or io.BytesIO(self.file.data),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    skiprows=self.skipped,
                    skipinitialspace=self.file.has_spaces,  # It slows pandas by a third.
                    header=None,
                    keep_default_na=False,
                    compression=None,
                    **options,
                )
            if frame.shape != (len(self.lines), len(options.get("usecols", range(self.width)))):
                raise ValueError("check its quotes.")
        except (ValueError, OverflowError, OSError) as error:
            raise PerceptronError(f"{self.file.name} cannot be split into rows: {error}") from error
        return frame

    def columns(
        self, names: Sequence[str], style: NumberStyle, sample: Sequence[Sequence[str]] = ()
    ) -> list[Column]:
        """The rows as Columns. The `sample` of first rows shows which of them are text."""
        decimal = style.mark if style.mark != self.separator else "\0"
        options = {"decimal": decimal, "na_values": sorted(MISSING)}
        number = rf" *[-+]?[\d{style.mark}]*(?:[eE][-+]?\d+)? *"
        is_plain = re.compile(rf"(?!(?:{_CODE.pattern})$){number}").fullmatch
        by_column = enumerate(zip(*(row for row in sample if len(row) == self.width), strict=True))
        texts = {c: "str" for c, cells in by_column if not all(map(is_plain, set(cells) - MISSING))}
        frame = self.frame(dtype=texts or None, **options)
        columns = [column_of(names[c], frame[c], style) for c in frame]
        # Words or codes may first appear after the sample. Those columns are read again as text.
        words = [c for c in frame if c not in texts and columns[c].texts is not None]
        if again := words + self._may_hold_codes(columns):
            for c, cells in self.frame(dtype="str", usecols=again, **options).items():
                column = column_of(names[c], cells, style)
                if c in words or any(map(_CODE.fullmatch, column.texts or ())):
                    columns[c] = column
        return columns

    def _may_hold_codes(self, columns: list[Column]) -> list[int]:
        """The columns of whole numbers that may have lost digits or leading zeros."""
        largest = {
            c: np.fmax.reduce(column.values)
            for c, column in enumerate(columns)
            if column.texts is None and not (np.modf(column.values[:200])[0] > 0).any()
        }
        whole = [c for c in largest if largest[c] >= 10]
        lost = 0  # The cells that begin with a zero and a digit, less those that were kept as text.
        for block in self.file.blocks() if whole else ():
            codes = np.frombuffer(b"\n" + block, np.uint8)
            # A cell begins after a separator, a line end, a space or a quote.
            begins = (codes[:-2] == ord(self.separator)) | (codes[:-2] <= ord('"'))
            is_digit = codes[2:] - ord("0") < 10
            lost += int(np.count_nonzero(begins & (codes[1:-1] == ord("0")) & is_digit))
        for column in columns:
            if lost and column.texts is not None:
                kept = [text[:1] == "0" and text[1:2].isdecimal() for text in column.texts]
                lost -= int(np.array([*kept, False])[column.values].sum())
        rounded = [c for c in whole if largest[c] >= 2**53 and columns[c].values.dtype.kind == "f"]
        return whole if lost > 0 else rounded


def find_rows(
    file: InputFile,
    first_line: int,
    width: int,
    cells_at: Callable[[int], list[str]],
    syntax: Syntax,
    **above: Iterable[int],
) -> tuple[Rows, LineKinds]:
    """The rows from `first_line` on, and the kind of every line. `above` gives some at the top.

    `cells_at` is asked about each line that is not plainly one row. It splits the row that begins
    there, and gives no cells for a comment or a blank line.
    """
    separator, quote, _ = syntax
    utf8 = file.as_utf8()
    is_row = np.concatenate([_plain(block, width, syntax) for block in utf8.blocks()])
    is_row[: first_line - 1] = False
    unusual = (np.flatnonzero(~is_row[first_line - 1 :]) + first_line).tolist()
    rewritten: dict[int, str] = {}
    continued = [0]
    for count, line in enumerate(unusual):
        if count % 10_000 == 0:
            file.progress(0.1 + 0.3 * count / len(unusual))
        if line > continued[-1] and (cells := cells_at(line)):
            quoted = (quote + cell.replace(quote, 2 * quote) + quote for cell in cells)
            rewritten[line] = separator.join(quoted)
            last = line + rewritten[line].count("\n")
            is_row[line - 1], is_row[line:last] = True, False
            continued += range(line + 1, last + 1)
            check_shape(file.name, len(rewritten), width - 1)
    lines = np.flatnonzero(is_row) + 1
    if not len(lines):
        raise no_rows(file.name)
    check_shape(file.name, len(lines), width - 1)
    file.progress(0.4)

    rows = Rows(utf8, separator, width, lines, first_line - 1)
    # pandas can skip empty lines by itself, and the top too, unless a quote is open there.
    is_open = any(text.count(quote) % 2 for text in islice(file.each_line(), first_line - 1))
    if is_open or any(file.lines[line - 1] for line in unusual):
        text = "\n".join([rewritten.get(line) or file.lines[line - 1] for line in lines.tolist()])
        rows = Rows(file.holding(text.encode(errors="replace")), separator, width, lines)
    return rows, LineKinds(file, len(is_row), lines, continued=continued[1:], **above)


def _plain(block: bytes, width: int, syntax: Syntax) -> Mask:
    """Which lines have `width` cells, close their quotes, and have nothing special."""
    separator, quote, special = syntax
    codes = np.frombuffer(block, np.uint8)
    starts = np.append(0, np.flatnonzero(codes[:-1] == ord("\n")) + 1)
    ends = np.append(starts[1:], len(codes))
    if separator == " ":  # The first character of each cell is counted.
        counted, wanted = (codes > ord(" ")) & np.append(True, codes[:-1] <= ord(" ")), width
    else:
        counted, wanted = codes == ord(separator), width - 1
    # A short line that begins with no cell may be a blank row.
    firsts = codes[starts]
    starts_blank = (firsts <= ord(" ")) | (firsts == ord(separator)) | (firsts == ord(quote))
    unusual = starts_blank & (ends - starts <= 3 * width + 1)
    if ord(quote) in block:  # Only what is outside quotes counts, and each line starts outside.
        is_quote = codes == ord(quote)
        unusual |= (unclosed := np.logical_xor.reduceat(is_quote, starts))
        is_quote[ends[unclosed] - 1] ^= True
        counted &= np.logical_xor.accumulate(is_quote) == is_quote
    for mark in special:
        if mark[-1] in block and mark in b"\n" + block:
            unusual |= np.logical_or.reduceat(codes == mark[-1], starts)
    # Counting in bytes is quicker. If a count wraps round, pandas refuses the long row.
    counts = np.add.reduceat(counted.view(np.uint8), starts, dtype="u1" if width < 128 else "i4")
    return np.asarray(~unusual & (counts == wanted))
