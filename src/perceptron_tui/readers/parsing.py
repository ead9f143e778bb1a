"""Turning rows of text into Columns with pandas, and finding the lines that it must not be given.

pandas knows no line numbers, and pads a short row in silence. So `plain_lines` first finds the
lines that are each one whole row. A reader deals with the few others itself.
"""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle
from perceptron_tui.data.features import Ints, Mask
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import Column
from perceptron_tui.errors import PerceptronError

# As numbers these would lose their leading zeros or last digits, which matters in an id.
_CODE = re.compile(r"0\d+|\d{16,}")
_SLICE = 1 << 18  # NumPy is several times as quick on bytes that stay in the cache.


def plain_lines(
    data: bytes, separator: str, width: int, quote: str, special: Sequence[str]
) -> tuple[Ints, Mask]:
    """Where each line starts and the last one ends, and which lines are plain rows.

    A plain row has `width` cells, closes its quotes, is not blank, and has no `special` character.
    """
    marks = [ord(mark) for mark in special if ord(mark) in data]
    has_quotes, starts, plain, done = ord(quote) in data, [], [], 0
    starts_blank = np.isin(range(256), list(f"{separator}{quote} \t\r\n".encode()))
    while done < len(data):
        end = data.find(b"\n", done + _SLICE) + 1 or len(data)
        codes = np.frombuffer(data, np.uint8, end - done, done)
        lines = np.append(0, np.flatnonzero(codes[:-1] == ord("\n")) + 1)
        sizes = np.diff(lines, append=len(codes))
        if separator == " ":  # Count the cells' first characters.
            counted, wanted = (codes > ord(" ")) & np.append(True, codes[:-1] <= ord(" ")), width
        else:
            counted, wanted = codes == ord(separator), width - 1
        odd = (sizes <= 3 * width + 1) & starts_blank[codes[lines]]
        if has_quotes:
            is_quote = codes == ord(quote)
            odd |= (unclosed := np.logical_xor.reduceat(is_quote, lines))
            is_quote[(lines + sizes - 1)[unclosed]] ^= True
            counted &= np.logical_xor.accumulate(is_quote) == is_quote
        for mark in marks:
            odd[lines.searchsorted(np.flatnonzero(codes == mark), "right") - 1] = True
        kind = np.uint8 if sizes.max() < 256 else np.int32  # Adding bytes is much quicker.
        plain.append(~odd & (np.add.reduceat(counted.view(np.uint8), lines, dtype=kind) == wanted))
        starts.append(lines + done)
        done = end
    return np.concatenate([*starts, [done]]), np.concatenate(plain)


def only_lines(data: bytes, starts: Ints, kept: Mask, others: Mapping[int, str]) -> bytes:
    """The `kept` lines, with the `others` put among them by their indices."""
    edges = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2).tolist()
    pieces = {first: memoryview(data)[starts[first] : starts[end]] for first, end in edges}
    pieces |= {index: memoryview(text.encode(errors="replace")) for index, text in others.items()}
    return b"".join(pieces[index] for index in sorted(pieces))


def read_csv(name: str, rows: bytes | Path, **options: Any) -> Any:
    """`rows` is UTF-8 text, or a file of it. pandas reads only a file with several cores."""
    import pandas as pd  # Late, so that the app's first frame does not wait for it.

    source = rows if isinstance(rows, Path) else io.BytesIO(rows)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                source, header=None, keep_default_na=False, compression=None, **options
            )
    except (ValueError, OverflowError, OSError) as error:
        raise PerceptronError(f"{name} cannot be split into cells: {error}") from error


def parse_columns(
    name: str,
    rows: bytes,
    separator: str,
    style: NumberStyle,
    names: Sequence[str],
    sample: Sequence[Sequence[str]],
    path: Path | None = None,
    **options: Any,
) -> list[Column]:
    """The `sample` of first rows shows which columns are text. `path` holds the `rows` too."""
    options |= {
        "sep": r"\s+" if separator == " " else separator,
        "decimal": style.mark if style.mark != separator else "\0",
        "na_values": sorted(MISSING),
        "skipinitialspace": b" " in rows,  # Looking for spaces slows pandas by a third.
    }
    is_plain = re.compile(rf"(?!(?:{_CODE.pattern})$)[-+\d{style.mark}eE ]*").fullmatch
    by_column = enumerate(zip(*(row for row in sample if len(row) == len(names)), strict=True))
    texts = {c: "str" for c, cells in by_column if not all(map(is_plain, set(cells) - MISSING))}
    frame = read_csv(name, path or rows, dtype=texts or None, **options)
    if frame.shape[1] != len(names):
        raise PerceptronError(f"{name} has rows of several lengths. Check its quotes.")
    columns = [column_of(names[c], frame[c], style) for c in frame]
    # Words or codes may first appear after the sample. Those columns are read again as text.
    words = [c for c in frame if c not in texts and columns[c].texts is not None]
    if again := sorted(words + _may_hold_codes(columns, rows, separator)):
        for c, cells in read_csv(name, path or rows, dtype="str", usecols=again, **options).items():
            column = column_of(names[c], cells, style)
            if c in words or any(map(_CODE.fullmatch, column.texts or ())):
                columns[c] = column
    return columns


def _may_hold_codes(columns: list[Column], rows: bytes, separator: str) -> list[int]:
    """The columns of whole numbers that may have lost digits or leading zeros."""
    largest = {
        c: np.fmax.reduce(column.values)
        for c, column in enumerate(columns)
        if column.texts is None and not (np.modf(column.values[:200])[0] > 0).any()
    }
    whole = [c for c in largest if largest[c] >= 10]
    lost = 0  # The cells that begin with a zero and a digit, less those that were kept as text.
    for start in range(0, len(rows) if whole else 0, _SLICE):
        part = np.frombuffer(rows, np.uint8)[start : start + _SLICE + 2]
        begins = (part[:-2] == ord(separator)) | (part[:-2] <= ord('"'))  # Or a space or LF.
        lost += int(np.count_nonzero(begins & (part[1:-1] == ord("0")) & (part[2:] - 48 < 10)))
    for column in columns if lost else ():
        if column.texts is not None:
            kept = [text[:1] == "0" and text[1:2].isdecimal() for text in column.texts]
            lost -= int(np.array([*kept, False])[column.values].sum())
    rounded = [c for c in whole if largest[c] >= 2**53 and columns[c].values.dtype.kind == "f"]
    return whole if lost > 0 else rounded
