"""Undoing what NumPy, MATLAB, R and locales put around numbers. Lines keep their places."""

import re

NUMBER = re.compile(
    r"((?:[-+]|(?<![\w.]))(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+|/[1-9]\d*)?"
    r"|-?\b(?:nan|NaN|inf|Inf|Infinity)\b)"
)
# Full-width forms are at a fixed distance from ASCII. Word processors put in the other minuses.
_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | dict.fromkeys(
    (0x2212, 0x2013), ord("-")
)
_TRAILING_MINUS = re.compile(r"(?<![^\s,;=:|\[(])(\d+\.?\d*|\.\d+)-(?![^\s,;|\])])")
_ENDS_IN_MINUS = re.compile(r"-(?<=[\d.]-)")
_SCALAR_TYPE = re.compile(r"(?:np|numpy)\.\w+\(([^()\[\]]*)\)")
_ARRAY_TYPE = re.compile(r",\s?dtype=[\w.]+")
_SUBSCRIPT = re.compile(r"[\[(](?<=\w.)(\d+)[\])](?= *[:=])")
# Only between spaces or semicolons: in -1,0,0 or (1,2) the commas separate.
_DECIMAL_COMMA = re.compile(r"(?<![^\s;=])(-?\d+),(\d+)(?![^\s;])")
_R_VECTOR = re.compile(r"^ *\[1\] .*(?:\n *\[\d+\] .*)*", re.M)
_R_MATRIX_INDEX = re.compile(r"\[(?:\d+,|,\d+)\]")
_MATLAB_FACTOR = re.compile(r"^ *1\.0+(e[-+]\d+) \*$((?:\n(?:[-\d. ]*| *Columns? .*)$)+)", re.M)
_MATLAB_COLUMNS = r" *Columns? \d+(?: (?:through|and) \d+)?:?\n+(.*)"
_MATLAB_WRAPPED = re.compile(
    rf"^(?= *Columns 1 )(?:{_MATLAB_COLUMNS}\n+(?= *Column))+{_MATLAB_COLUMNS}", re.M
)


def plain(text: str, width: int) -> str:
    """The text with only the program's own numbers in it, and no #."""
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    if _ENDS_IN_MINUS.search(text):
        text = _TRAILING_MINUS.sub(r"-\1", text)
    text = _ARRAY_TYPE.sub("", _SCALAR_TYPE.sub(r"\1", text.replace("#", "")))
    text = _SUBSCRIPT.sub(r"\1", text)
    if any(len(_DECIMAL_COMMA.findall(line)) > 1 for line in text[:10_000].split("\n")):
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    if " *\n" in text:
        text = _MATLAB_FACTOR.sub(_scaled, text)
    if "Columns 1 " in text:
        text = _MATLAB_WRAPPED.sub(lambda m: _one_line(re.findall(_MATLAB_COLUMNS, m[0]), m), text)
    if "[1] " in text:
        text = _R_VECTOR.sub(lambda match: _r_vectors(match, width), text)
    if "[1,]" in text:
        text = _R_MATRIX_INDEX.sub("", text)
    return text


def _one_line(parts: list[str], match: re.Match[str]) -> str:
    return " ".join(parts) + "\n" * match[0].count("\n")


def _scaled(match: re.Match[str]) -> str:
    """MATLAB prints a common factor above a matrix."""
    return re.sub(r"\d\.\d+", rf"\g<0>{match[1]}", match[2])


def _r_vectors(match: re.Match[str], width: int) -> str:
    """R begins each line with the place of its first number. A counter in brackets stays."""
    lines: list[str] = []
    start = count = 0
    for line in match[0].split("\n"):
        place, _, rest = line.lstrip(" [").partition("]")
        if place == "1":
            start, count = len(lines), 0
        elif place != str(count + 1):
            return match[0]
        lines.append("")
        lines[start] += rest
        count += len(NUMBER.findall(rest))
    # With one feature, "[1] 0" is more likely a weight and a bias.
    return match[0] if width == count == 1 else "\n".join(lines)
