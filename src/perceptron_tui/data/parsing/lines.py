"""What each line of a text file was taken for, so that none is lost without a word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from perceptron_tui.data.features import Ints
from perceptron_tui.data.parsing.decoding import Block
from perceptron_tui.data.text import listed

KINDS = ("rows", "continued", "header", "titles", "counts", "comments", "blank", "unread")
"""`rows` are the lines on which a row begins. `unread` stays empty unless a reader is at fault."""

_BLANK = re.compile(r"""[\s,;|"']*""").fullmatch
_COMMENT = re.compile(r"\s*[#%]|```").match
_UNREAD = KINDS.index("unread")


@dataclass(frozen=True, eq=False)
class LineAccount:
    kinds: Ints
    """For each line, its place in KINDS."""

    @staticmethod
    def of(
        total: int, rows: Ints, known: dict[str, list[int]], blocks: Iterable[Block]
    ) -> "LineAccount":
        """Look at the lines that the reader did not name, taking no more blocks than needed."""
        kinds = np.full(total, _UNREAD, np.int8)
        for kind, lines in known.items():
            kinds[np.array(lines, np.int64) - 1] = KINDS.index(kind)
        kinds[rows - 1] = KINDS.index("rows")
        left, first_row = np.flatnonzero(kinds == _UNREAD) + 1, int(rows[0])
        for block in blocks:
            here, left = np.split(left, [np.searchsorted(left, block.first_line + block.lines)])
            if len(here):
                texts = block.text.split("\n", here[-1] - block.first_line + 1)
                kinds[here - 1] = [
                    KINDS.index(_kind(texts[line - block.first_line], line < first_row))
                    for line in here.tolist()
                ]
            if not len(left):
                break
        return LineAccount(kinds)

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
