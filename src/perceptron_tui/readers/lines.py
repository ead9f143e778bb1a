"""The lines of a text file: what each was taken for, and how edits are written into them."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import mode
from typing import NamedTuple

import numpy as np

from perceptron_tui.data.cells import cell_text
from perceptron_tui.data.features import Ints
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.readers.source import INVISIBLE, InputFile
from perceptron_tui.text import clipped, listed, plain_number
from perceptron_tui.writing import is_formula

KINDS = ("rows", "continued", "header", "titles", "counts", "comments", "blank", "unread")
"""`rows` are the lines on which a row begins. `unread` stays empty unless a reader is at fault."""

_BLANK = re.compile(r"""[\s,;|"']*""").fullmatch
_COMMENT = re.compile(r"\s*[#%]|```").match
_LINE_END = re.compile(r"\r\n?|\n")
_UNREAD = KINDS.index("unread")

Cells = Mapping[int, str | float]


@dataclass(frozen=True, eq=False)
class LineKinds:
    """What each line was taken for, so that none is lost without a word."""

    kinds: Ints
    """For each line, its place in KINDS."""

    @staticmethod
    def of(file: InputFile, total: int, rows: Ints, **known: Iterable[int]) -> "LineKinds":
        """Only the lines that the reader did not name are looked at."""
        kinds = np.full(total, _UNREAD, np.int8)
        for kind, numbers in known.items():
            kinds[np.fromiter(numbers, np.int64) - 1] = KINDS.index(kind)
        kinds[rows - 1] = KINDS.index("rows")
        for place in np.flatnonzero(kinds == _UNREAD).tolist():
            text = (file.head if place < len(file.head) else file.lines)[place]
            kinds[place] = KINDS.index(_kind(text, place < rows[0]))
        return LineKinds(kinds)

    def as_json(self) -> dict[str, int]:
        counts = np.bincount(self.kinds, minlength=len(KINDS)).tolist()
        return {"total": len(self.kinds), **dict(zip(KINDS, counts, strict=True))}

    def __str__(self) -> str:
        parts = []
        for place, kind in enumerate(KINDS):
            lines = np.flatnonzero(self.kinds == place) + 1
            if kind == "rows":
                parts.append(f"rows {len(lines):,}")
            elif len(lines):
                where = listed(lines, len(lines), 5)
                noun = "line" if len(lines) == 1 else "lines"
                parts.append(f"{kind} {len(lines):,} ({noun} {where})")
        return f"{len(self.kinds):,}: {', '.join(parts)}"


def _kind(text: str, above_the_rows: bool) -> str:
    if _BLANK(text):
        return "blank"
    if _COMMENT(text):
        return "comments"
    return "header" if above_the_rows else "unread"


class Patch(NamedTuple):
    """New text for a part of one of `InputFile.lines`. The part may run on into later lines."""

    line: int
    start: int
    end: int
    text: str


def row_patches(
    file: InputFile,
    table: Table,
    edit: Callable[[int, Cells], Iterable[Patch]],
    spell: Callable[[Cells], str],
) -> Iterator[Patch]:
    """The table's changes, in a format where each row has whole lines to itself.

    `edit` changes cells of the row on a given line, and `spell` writes a new row.
    """
    kinds = table.line_kinds.kinds
    for index, cells in sorted(table.changes.items()):
        if index >= table.height:
            if cells is not None:
                yield added_line(file, int(table.lines[-1]), kinds, spell(cells))
        elif cells is not None:
            yield from edit(int(table.lines[index]), cells)
        else:
            line = int(table.lines[index])
            size = sum(len(text) + 1 for text in file.lines[line - 1 : _last_line(line, kinds)])
            yield Patch(line, 0, size, "")


def added_line(file: InputFile, last_row: int, kinds: Ints, text: str) -> Patch:
    """A line that follows the last row, and so comes before any closing remarks."""
    line = _last_line(last_row, kinds)
    end = len(file.lines[line - 1]) + 1
    return Patch(line, end, end, text + "\n")


def _last_line(line: int, kinds: Ints) -> int:
    while line < len(kinds) and KINDS[kinds[line]] == "continued":
        line += 1
    return line


def bare_cell(file: InputFile, cell: str | float, table: Table) -> str:
    """An edited cell, for a format that has no quotes."""
    if not isinstance(cell, str):
        return cell_text(cell, ",") if table.decimal == "comma" else str(plain_number(cell))
    if len(cell.split()) != 1 or "#" in cell or is_formula(cell):
        raise PerceptronError(f"{file.name} cannot store '{clipped(cell)}'. Undo that edit.")
    return cell


def count_patch(file: InputFile, table: Table, line: int) -> Iterator[Patch]:
    """Keep the number of rows true, which is the first number on this line."""
    gone = sum(cells is None for index, cells in table.changes.items() if index < table.height)
    new = sum(cells is not None for index, cells in table.changes.items() if index >= table.height)
    if gone != new and (count := re.search(r"\d+", file.lines[line - 1])):
        yield Patch(line, *count.span(), str(table.height - gone + new))


def patched(file: InputFile, patches: Iterable[Patch]) -> Iterator[bytes]:
    """The file's own bytes, but for the patches, which get its encoding and its line ends."""
    text, data = file.text, file.data
    line_ends = list(_LINE_END.finditer(text))
    starts = [0, *(end.end() for end in line_ends)]
    line_end = mode(end[0] for end in line_ends) if line_ends else "\n"

    def after(line: int, count: int) -> int:
        """The place in the exact text that follows so many characters of the tidied line."""
        visible = re.compile(rf"(?:(?>(?:{INVISIBLE.pattern})*).){{0,{count}}}", re.DOTALL)
        return next(visible.finditer(text, starts[line - 1])).end()

    mark, codec = _mark_and_codec(file)
    yield mark
    done, done_bytes, written = 0, len(mark), "\n"
    spans = []
    for line, start, end, new in patches:
        # A colour code before an edited cell stays, and so does a byte order mark.
        keeps_invisible = start < end and (new or line == 1)
        first = after(line, start + 1) - 1 if keeps_invisible else after(line, start)
        spans.append((first, after(line, end), new))
    for start, end, new in sorted(spans, key=lambda span: span[:2]):
        file.progress(start / len(text))
        # Bytes are copied, because some encodings have two spellings of one character.
        size = len(text[done:start].encode(codec))
        yield data[done_bytes : done_bytes + size]
        written = text[done:start] or written
        if new.endswith("\n") and written[-1] not in "\r\n\ufeff":
            new = "\n" + new  # A new row follows a last line that had no line end.
        try:
            yield new.replace("\n", line_end).encode(codec)
        except UnicodeError as error:
            raise PerceptronError(
                f"{file.name} is {file.encoding} text, which cannot hold '{clipped(new.strip())}'. "
                "Undo that edit, or convert the file to UTF-8 first."
            ) from error
        done, done_bytes = end, done_bytes + size + len(text[start:end].encode(codec))
        written = new or written
    yield data[done_bytes:]


def _mark_and_codec(file: InputFile) -> tuple[bytes, str]:
    """The byte order mark that decoding took off, and a codec that writes no such mark."""
    name = codecs.lookup(file.encoding).name
    plain = {"utf-8-sig": ["utf-8"]} | {n: [f"{n}-le", f"{n}-be"] for n in ("utf-16", "utf-32")}
    for codec in plain.get(name, ()):
        if file.start.startswith(mark := "\ufeff".encode(codec)):
            return mark, codec
    return b"", plain.get(name, [name])[0]
