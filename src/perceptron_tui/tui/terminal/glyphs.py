"""Characters as a terminal shows them: in cells, and in 7-bit ASCII where nothing else will do."""

import unicodedata
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_STAND_INS = dict(
    zip("×●•◆…≈·−–—━╸╺█▉▊▋▌▍▎▏←◀→▶↑▲↓▼ατ\u2800", "***+~~.---===#####|||<<>>^^vvat ", strict=True)
)


class AsciiFilter(LineFilter):
    """Textual passes every line through this, whichever driver then writes it."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


def to_ascii(text: str) -> str:
    """Return the same cells in ASCII. Users' own text has been escaped before it gets here."""
    return text if text.isascii() else "".join(map(_stand_in, text))


@lru_cache(1024)
def _stand_in(char: str) -> str:
    if char.isascii() or char in _STAND_INS:
        return _STAND_INS.get(char, char)
    name = unicodedata.name(char, "")
    if name.startswith("BOX DRAWINGS"):
        return "+" if " AND " in name or "ARC" in name else "|" if "VERTICAL" in name else "-"
    return "." if name.startswith("BRAILLE") else " " if "BLOCK" in name else "?" * cell_len(char)


def split_into_cells(text: str) -> list[str]:
    """Return each cell's character with its accents. A wide character's second cell is empty."""
    if text.isascii():
        return list(text)
    cells: list[str] = []
    for char in text:
        if width := cell_len(char):
            cells += [char, ""][:width]
        elif cells:
            cells[-1 if cells[-1] else -2] += char
    return cells
