"""Drawing with 7-bit characters only."""

import unicodedata
from functools import lru_cache

from rich.cells import get_character_cell_size
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from perceptron_tui.text import printable

_LOOKS_LIKE = {
    "*": "×●•",
    "+": "◆",
    "~": "…≈",
    ".": "·",
    "-": "−–—",
    "=": "━╸╺",
    "#": "█▉▊▋▌",
    "|": "▍▎▏",
    "<": "←◀",
    ">": "→▶",
    "^": "↑▲",
    "v": "↓▼",
    "/": "↗↙",
    "\\": "↖↘",
    "a": "α",
    "t": "τ",
    " ": "\N{BRAILLE PATTERN BLANK}",
}
_PLAIN = {char: plain for plain, chars in _LOOKS_LIKE.items() for char in chars}
_OUR_SIGNS = {ord(sign): _PLAIN[sign] for sign in "×≈ατ→"}


class AsciiFilter(LineFilter):
    """Textual passes every line through this, whichever driver then writes it."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


def to_ascii(text: str) -> str:
    """The same cells in ASCII. This is for what Textual draws; users' text goes through `shown`."""
    return text if text.isascii() else "".join(map(_stand_in, text))


@lru_cache(1024)
def _stand_in(char: str) -> str:
    if char.isascii() or char in _PLAIN:
        return _PLAIN.get(char, char)
    name = unicodedata.name(char, "")
    if name.startswith("BOX DRAWINGS"):
        return "+" if " AND " in name or "ARC" in name else "|" if "VERTICAL" in name else "-"
    if name.startswith("BRAILLE"):
        return "."
    if "BLOCK" in name:
        return " "
    return "?" * get_character_cell_size(char)


def shown(text: str, ascii_only: bool) -> str:
    """Text that may hold a user's own, with whatever cannot be shown visibly escaped."""
    return printable(text.translate(_OUR_SIGNS) if ascii_only else text, ascii_only)
