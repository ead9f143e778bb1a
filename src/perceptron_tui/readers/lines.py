"""The lines of a text file: what each was taken for, and how edits are written into them."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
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

Cells = Mapping[int, str | float]
"""The edited cells of one row, by their columns."""


class LineKinds:
    """What each line was taken for, so that none is lost without a word."""

    def __init__(self, file: InputFile, total: int, rows: Ints, **known: Iterable[int]) -> None:
        """`known` gives line numbers by their kind. The other lines are judged by their text."""
        self.kinds = np.full(total, KINDS.index("unread"), np.int8)
        for kind, lines in known.items():
            self.kinds[np.fromiter(lines, np.int64) - 1] = KINDS.index(kind)
        self.kinds[rows - 1] = KINDS.index("rows")
        for index in np.flatnonzero(self.kinds == KINDS.index("unread")).tolist():
            text = (file.head if index < len(file.head) else file.lines)[index]
            if re.fullmatch(r"""[\s,;|"']*""", text):
                self.kinds[index] = KINDS.index("blank")
            elif re.match(r"\s*[#%]|```", text):
                self.kinds[index] = KINDS.index("comments")
            elif index < rows[0]:
                self.kinds[index] = KINDS.index("header")

    def last_line(self, line: int) -> int:
        """The last line of the row that begins on this one."""
        while line < len(self.kinds) and KINDS[self.kinds[line]] == "continued":
            line += 1
        return line

    def as_json(self) -> dict[str, int]:
        counts = np.bincount(self.kinds, minlength=len(KINDS)).tolist()
        return {"total": len(self.kinds), **dict(zip(KINDS, counts, strict=True))}

    def __str__(self) -> str:
        parts = [f"rows {self.as_json()['rows']:,}"]
        for code, kind in enumerate(KINDS[1:], 1):
            if count := len(lines := np.flatnonzero(self.kinds == code) + 1):
                noun = "line" if count == 1 else "lines"
                parts.append(f"{kind} {count:,} ({noun} {listed(lines, count, 5)})")
        return f"{len(self.kinds):,}: {', '.join(parts)}"


class Patch(NamedTuple):
    """New text for a part of one of `InputFile.lines`. The part may run on into later lines."""

    line: int
    start: int
    end: int
    text: str


def bare_cell(cell: str | float, table: Table) -> str:
    """An edited cell, for a format that has no quotes."""
    if not isinstance(cell, str):
        return cell_text(cell, ",") if table.decimal == "comma" else str(plain_number(cell))
    if len(cell.split()) != 1 or "#" in cell or is_formula(cell):
        raise PerceptronError(f"{table.name} cannot store '{clipped(cell)}'. Undo that edit.")
    return cell


def write_edits(
    file: InputFile,
    table: Table,
    edit: Callable[[int, Cells], Iterable[Patch]],
    spell: Callable[[Cells], str],
    counts_line: int | None = None,
    remove: Callable[[int], Iterable[Patch]] | None = None,
) -> Iterator[bytes]:
    """The file's bytes with the table's changes.

    `edit` changes cells of the row with a given index, and `spell` writes a new row. A removed row
    takes its whole lines with it, unless `remove` is given. The number of rows on the
    `counts_line` is kept true.
    """

    def remove_lines(index: int) -> Iterator[Patch]:
        line = int(table.lines[index])
        texts = file.lines[line - 1 : table.line_kinds.last_line(line)]
        yield Patch(line, 0, sum(len(text) + 1 for text in texts), "")

    # New rows follow the last row, and so come before any closing comments.
    last = table.line_kinds.last_line(int(table.lines[-1]))
    end, height = len(file.lines[last - 1]) + 1, table.height
    patches: list[Patch] = []
    for index, cells in sorted(table.changes.items()):
        if index < table.height:
            patches += (remove or remove_lines)(index) if cells is None else edit(index, cells)
            height -= cells is None
        elif cells is not None:
            patches.append(Patch(last, end, end, spell(cells) + "\n"))
            height += 1
    if counts_line and (count := re.search(r"\d+", file.lines[counts_line - 1])):
        patches.append(Patch(counts_line, *count.span(), str(height)))
    return _patched(file, patches)


def _patched(file: InputFile, patches: list[Patch]) -> Iterator[bytes]:
    """The file's own bytes, but for the patches, which get its encoding and its line ends."""
    # This codec treats a byte order mark as a character, so it neither drops one nor adds one.
    codec = codecs.lookup(file.encoding).name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if file.start.startswith((b"\xfe\xff", b"\0\0")) else "-le"
    text = file.data.decode(codec)
    line_ends = list(re.finditer(r"\r\n?|\n", text))
    starts = [0, *(end.end() for end in line_ends)]
    line_end = mode(end[0] for end in line_ends) if line_ends else "\n"

    def after(line: int, count: int) -> int:
        """The position in the exact text that follows so many characters of the tidied line."""
        visible = re.compile(rf"(?:(?>(?:{INVISIBLE.pattern})*).){{0,{count}}}", re.DOTALL)
        return next(visible.finditer(text, starts[line - 1])).end()

    def located(patch: Patch) -> tuple[int, int, str]:
        line, start, end, new = patch
        # A colour code before an edited cell stays, and so does a byte order mark.
        if start < end and (new or line == 1):
            return after(line, start + 1) - 1, after(line, end), new
        return after(line, start), after(line, end), new

    done, done_bytes, written = 0, 0, "\n"
    for start, end, new in sorted(map(located, patches), key=lambda span: span[:2]):
        file.progress(start / len(text))
        # Bytes are copied, because some encodings have two spellings of one character.
        yield file.data[done_bytes : done_bytes + len(text[done:start].encode(codec))]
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
        done, done_bytes = end, done_bytes + len(text[done:end].encode(codec))
        written = new or written
    yield file.data[done_bytes:]
