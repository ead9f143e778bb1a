"""Drawing with 7-bit characters only."""

import unicodedata
from functools import lru_cache

from rich.cells import get_character_cell_size

from perceptron_tui.data.text import printable

_PLAIN = {"×": "*", "…": "~", "·": ".", "●": "*", "▼": "v", "▲": "^", "▶": ">"}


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
    if "BLOCK" in name:
        return "#" if name == "FULL BLOCK" else " "
    return "?" * get_character_cell_size(char)


def shown(text: str, ascii_only: bool) -> str:
    """Text that may hold a user's own, with whatever cannot be shown visibly escaped."""
    return printable(text.replace("×", "*") if ascii_only else text, ascii_only)
