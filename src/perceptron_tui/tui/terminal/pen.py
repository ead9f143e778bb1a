"""The style that a terminal is writing in, and the shortest codes that change it."""

import re
from functools import lru_cache
from typing import NamedTuple

_CODE = re.compile(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+")
_FOREGROUND = re.compile(r"3[0-79]|38;.*|9[0-7]").fullmatch
_BACKGROUND = re.compile(r"4[0-79]|48;.*|10[0-7]").fullmatch
# Each attribute, and the code that ends it. Bold and dim end together.
_ENDS = {1: 22, 2: 22, 3: 23, 4: 24, 5: 25, 6: 25, 7: 27, 8: 28, 9: 29, 21: 24, 53: 55}
_SEEN_ON_SPACES = frozenset({4, 7, 9, 21, 53})


class Pen(NamedTuple):
    """Colours are held as their codes, and are empty for the terminal's own."""

    attributes: frozenset[int] = frozenset()
    foreground: str = ""
    background: str = ""


PLAIN = Pen()


@lru_cache(1024)
def pens(codes: str) -> tuple[Pen, Pen]:
    """The pen that these codes choose after a reset, and the part of it that shows on a space."""
    attributes, foreground, background = set(), "", ""
    for code in _CODE.findall(codes):
        if _FOREGROUND(code):
            foreground = "" if code == "39" else code
        elif _BACKGROUND(code):
            background = "" if code == "49" else code
        elif int(code) in _ENDS:
            attributes.add(int(code))
    pen = Pen(frozenset(attributes), foreground, background)
    return pen, pen if attributes & _SEEN_ON_SPACES else Pen(background=background)


@lru_cache(4096)
def switch(held: Pen, wanted: Pen, for_space: bool) -> tuple[str, Pen]:
    """What to write before a cell, which may be nothing, and the pen that is then held."""
    if for_space and not wanted.attributes:
        if held.background == wanted.background and not held.attributes & _SEEN_ON_SPACES:
            return "", held
        if wanted.background:  # The foreground is likely to be needed again.
            wanted = Pen(held.attributes - _SEEN_ON_SPACES, held.foreground, wanted.background)
    if wanted == held:
        return "", held
    afresh = "" if wanted == PLAIN else "0;" + _difference(PLAIN, wanted)
    return f"\x1b[{min(_difference(held, wanted), afresh, key=len)}m", wanted


def _difference(held: Pen, wanted: Pen) -> str:
    ends = {_ENDS[attribute] for attribute in held.attributes - wanted.attributes}
    kept = {attribute for attribute in held.attributes if _ENDS[attribute] not in ends}
    codes = [str(code) for code in sorted(ends) + sorted(wanted.attributes - kept)]
    if wanted.foreground != held.foreground:
        codes.append(wanted.foreground or "39")
    if wanted.background != held.background:
        codes.append(wanted.background or "49")
    return ";".join(codes)
