"""Turning rows of text into Columns with pandas, and finding the lines that it must not be given.

pandas knows no line numbers, and pads a short row in silence. So `plain_lines` first finds the
lines that are each one whole row. A reader deals with the few others itself.
"""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle
from perceptron_tui.data.features import Mask
from perceptron_tui.data.frames import column_of
from perceptron_tui.data.table import Column
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.source import InputFile

# As numbers these would lose their leading zeros or last digits, which matters in an id.
_CODE = re.compile(r"0\d+|\d{16,}")


def plain_lines(
    file: InputFile, separator: str, width: int, quote: str, special: Sequence[str]
) -> tuple[Mask, Mask]:
    """Which lines are plain rows, and which are empty.

    A plain row has `width` cells, closes its quotes, is not blank, and has nothing `special`.
    """
    starts_blank = np.isin(range(256), list(f"{separator}{quote} \t\r\n".encode()))
    plain: list[Mask] = []
    empty: list[Mask] = []
    for block in file.utf8.blocks():
        codes = np.frombuffer(block, np.uint8)
        is_end, is_separator = codes[:-1] == ord("\n"), codes == ord(separator)
        marks = [m[-1] for m in special if ord(m[-1]) in block and m.encode() in b"\n" + block]
        # The totals are enough for most blocks. If a long row hides a short one, pandas says so.
        if plain and not marks and ord(quote) not in block and separator != " ":
            count = np.count_nonzero(is_end) + 1
            begins_blank = np.append(True, is_end) & (is_separator | (codes <= ord(" ")))
            if np.count_nonzero(is_separator) == count * (width - 1) and not begins_blank.any():
                plain.append(np.ones(count, bool))
                empty.append(np.zeros(count, bool))
                continue
        starts = np.append(0, np.flatnonzero(is_end) + 1)
        sizes, firsts = np.append(starts[1:], len(codes)) - starts, codes[starts]
        if separator == " ":  # Count the cells' first characters.
            counted, wanted = (codes > ord(" ")) & np.append(True, codes[:-1] <= ord(" ")), width
        else:
            counted, wanted = is_separator, width - 1
        odd = (sizes <= 3 * width + 1) & starts_blank[firsts]
        if ord(quote) in block:  # Only what is outside quotes counts, and each line starts outside.
            is_quote = codes == ord(quote)
            odd |= (unclosed := np.logical_xor.reduceat(is_quote, starts))
            is_quote[(starts + sizes - 1)[unclosed]] ^= True
            counted &= np.logical_xor.accumulate(is_quote) == is_quote
        for mark in marks:
            odd |= np.logical_or.reduceat(codes == ord(mark), starts)
        kind = np.uint8 if width < 128 else np.int32  # Quicker. pandas refuses a far longer row.
        plain.append(~odd & (np.add.reduceat(counted.view(np.uint8), starts, dtype=kind) == wanted))
        empty.append((firsts == ord("\n")) | (firsts == ord("\r")))
    return np.concatenate(plain), np.concatenate(empty)


def only_lines(
    file: InputFile, kept: Mask, empty: Mask, others: Mapping[int, str]
) -> tuple[InputFile, int]:
    """The `kept` lines with the `others` among them, and how many lines pandas must skip."""
    top = list(islice(file.each_line(), int(kept.argmax())))
    # pandas can skip the top by itself, unless a quote is open there.
    is_ready = not others and not any(line.count('"') % 2 or line.count("'") % 2 for line in top)
    if is_ready and (kept | empty)[len(top) :].all():
        return file.utf8, len(top)
    found, first = io.BytesIO(), 0
    for block in file.utf8.blocks():
        end = first + block.count(b"\n", 0, -1) + 1
        if kept[first:end].all():
            found.write(block)
        else:
            for index, line in enumerate(io.BytesIO(block), first):
                found.write(line if kept[index] else others.get(index, "").encode(errors="replace"))
        first = end
    return file.holding(found.getvalue()), 0


def read_csv(rows: InputFile, **options: Any) -> Any:
    """`rows` must be UTF-8. pandas uses several cores only if it is given a path."""
    import pandas as pd  # Late, so that the app's first frame does not wait for it.

    source = rows.path or io.BytesIO(rows.data)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                source, header=None, keep_default_na=False, compression=None, **options
            )
    except (ValueError, OverflowError, OSError) as error:
        raise PerceptronError(f"{rows.name} cannot be split into cells: {error}") from error


def parse_columns(
    rows: InputFile,
    separator: str,
    style: NumberStyle,
    names: Sequence[str],
    sample: Sequence[Sequence[str]],
    **options: Any,
) -> list[Column]:
    """The `sample` of first rows shows which columns are text."""
    options |= {
        "sep": r"\s+" if separator == " " else separator,
        "decimal": style.mark if style.mark != separator else "\0",
        "na_values": sorted(MISSING),
        "skipinitialspace": "space" in rows.survey.marks,  # It slows pandas by a third.
    }
    is_plain = re.compile(rf"(?!(?:{_CODE.pattern})$)[-+\d{style.mark}eE ]*").fullmatch
    by_column = enumerate(zip(*(row for row in sample if len(row) == len(names)), strict=True))
    texts = {c: "str" for c, cells in by_column if not all(map(is_plain, set(cells) - MISSING))}
    frame = read_csv(rows, dtype=texts or None, **options)
    if frame.shape[1] != len(names):
        raise PerceptronError(f"{rows.name} has rows of several lengths. Check its quotes.")
    columns = [column_of(names[c], frame[c], style) for c in frame]
    # Words or codes may first appear after the sample. Those columns are read again as text.
    words = [c for c in frame if c not in texts and columns[c].texts is not None]
    if again := sorted(words + _may_hold_codes(columns, rows, separator)):
        for c, cells in read_csv(rows, dtype="str", usecols=again, **options).items():
            column = column_of(names[c], cells, style)
            if c in words or any(map(_CODE.fullmatch, column.texts or ())):
                columns[c] = column
    return columns


def _may_hold_codes(columns: list[Column], rows: InputFile, separator: str) -> list[int]:
    """The columns of whole numbers that may have lost digits or leading zeros."""
    largest = {
        c: np.fmax.reduce(column.values)
        for c, column in enumerate(columns)
        if column.texts is None and not (np.modf(column.values[:200])[0] > 0).any()
    }
    whole = [c for c in largest if largest[c] >= 10]
    lost = 0  # The cells that begin with a zero and a digit, less those that were kept as text.
    for block in rows.blocks() if whole else ():
        part = np.frombuffer(b"\n" + block, np.uint8)
        begins = (part[:-2] == ord(separator)) | (part[:-2] <= ord('"'))  # Or a space or LF.
        lost += int(np.count_nonzero(begins & (part[1:-1] == ord("0")) & (part[2:] - 48 < 10)))
    for column in columns if lost else ():
        if column.texts is not None:
            kept = [text[:1] == "0" and text[1:2].isdecimal() for text in column.texts]
            lost -= int(np.array([*kept, False])[column.values].sum())
    rounded = [c for c in whole if largest[c] >= 2**53 and columns[c].values.dtype.kind == "f"]
    return whole if lost > 0 else rounded
