"""Whether the terminal's background is light, from its own answer or from COLORFGBG."""

import os
import re

QUERY = "\x1b]11;?\x1b\\"
_REPLY = re.compile(r"\x1b\]11;([rgba:/#\dA-Fc-f]*)(?:\x07|\x1b\\)?")
_COLOUR = re.compile(r"rgba?:" + "/".join([r"([\da-fA-F]{1,4})"] * 3))
_CUT_SHORT = re.compile(r"\x1b\](1|11|11;[rgba:/#\dA-Fc-f]*\x1b?)?\Z")
_LUMA = (0.299, 0.587, 0.114)


def can_be_asked() -> bool:
    """These consoles have no answer, and some would print the question."""
    return not os.environ.get("TERM", "").startswith(("linux", "vt", "dumb"))


def is_said_to_be_light() -> bool:
    """COLORFGBG ends with the background's number among the 16 colours."""
    number = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    return number in ("7", "9", "10", "11", "12", "13", "14", "15")


def ends_within_reply(text: str) -> bool:
    return bool(_CUT_SHORT.search(text))


def take_reply(text: str) -> tuple[str, bool | None]:
    """The input without the terminal's reply, and whether that named a light colour."""
    light = None
    for reply in _REPLY.findall(text):
        if colour := _COLOUR.match(reply):
            shares = [int(digits, 16) / (16 ** len(digits) - 1) for digits in colour.groups()]
            light = sum(share * weight for share, weight in zip(shares, _LUMA, strict=True)) > 0.5
    return _REPLY.sub("", text), light
