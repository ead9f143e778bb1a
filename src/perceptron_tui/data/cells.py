"""Whether a cell is a number, a date or a missing value. pandas converts the plain numbers."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_tui.data.features import Floats, slices
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import plain_number

# Excel's error values in English, German, French and Spanish, then Google's and LibreOffice's.
ERROR_CELLS = (  # noqa: SIM905
    "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! "
    "#NV #WERT! #BEZUG! #ZAHL! #VALEUR! #NOM? #NOMBRE! "
    "#N/D #¡DIV/0! #¡VALOR! #¡REF! #¡NUM! #¿NOMBRE? "
    "#ERROR! Err:502 Err:503 Err:504"
).split()
# pandas matches these letter for letter, so each usual case is spelled out.
MISSING = frozenset(
    spelling
    for word in ("", "?", "NA", "NaN", "N/A", "N/a", "N.A.", "<NA>", "NULL", *ERROR_CELLS)
    for spelling in (word, word.upper(), word.lower(), word.title())
)
WHICH_MARK = "could be a decimal or a thousand. Say which with --decimal point or --decimal comma."
TRUTH = {"true": 1.0, "false": 0.0}

_DECIMAL = {
    mark: re.compile(rf"(?i)[-+]?((\d+[{mark}]?\d*|[{mark}]\d+)(e[-+]?\d+)?|(?a:inf(inity)?))")
    for mark in ".,"
}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}([ ']\d{3})+([.,]\d*)?")
_ACCOUNTING = re.compile(r"\(([\d,]*\.\d+|\d+)\)|([\d.,]+)-")  # (1,1) is more likely a point.
_WITH_UNIT = re.compile(r"([-+(]?)([$€£¥₹]?) ?([-+]?[\d.,][\d.,' ]*?) ?([%$€£¥₹]?)(\)?)")
_DECORATED = re.compile(r"[-+(\[<>$€£¥ ]*[\d.,]*\d[\d.,]* ?[-)\]%$€£¥]*,?")
_BEGINS_A_NUMBER = re.compile(r"\W*(\d|true|false|inf)", re.IGNORECASE)

# Dates are only recognized and never converted, so 1/3/24 may be in either order.
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = r"(?:[0-2]?\d|3[01])"
_NTH = rf"{_DAY}(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_DATES = (
    rf"{_DAY}[-/.] ?{_DAY}[-/.] ?(?:{_YEAR}|\d\d)\.?"
    rf"|{_YEAR}[-/.] ?{_DAY}[-/.] ?{_DAY}\.?"
    rf"|{_YEAR}[-/ ]?[qw]\d\d?|q[1-4][-/ ]{_YEAR}"
    rf"|{_YEAR}[-/](?:0?[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/]{_YEAR}|{_DAY}\.{_DAY}\."
    rf"|(?:{_YEAR}[-/ ])?(?:{_NTH}[-/ ]?{_MONTH}|{_MONTH}[-/ ]{_NTH})(?:,?[-/ ]?\d{{2,4}})?"
    rf"|{_MONTH}[-/ ]\d{{2,4}}|{_YEAR}年\d\d?月(?:\d\d?日)?"
)
_TIME = r"\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?|(?:\.\d\d)? ?[ap]\.?m\.?)"
_ZONE = r"(?: ?(?:z|utc|[a-z]{1,3}t))?(?: ?[-+]\d\d:?(?:\d\d)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MOMENT = re.compile(
    rf"{_WEEKDAY}(?:{_DATES})(?:(?:t|,? +){_TIME}{_ZONE}(?: {_YEAR})?)?|{_TIME}{_ZONE}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class NumberStyle:
    """The decimal mark, and whether it is certain. If not, `1,234` is not taken for a number."""

    mark: str = "."
    certain: bool = False

    @property
    def settled(self) -> str | None:
        """The mark as --decimal names it, if it is certain."""
        return ("comma" if self.mark == "," else "point") if self.certain else None

    def numbers(self, cells: Sequence[str]) -> Floats:
        """Each cell's value, or NaN. A look at how it begins settles most text quickly."""
        values = np.full(len(cells), np.nan)
        for index in compress(count(), map(_BEGINS_A_NUMBER.match, cells)):
            values[index] = self.number(cells[index])
        return values

    def number(self, cell: str) -> float:
        """The cell's value, or NaN."""
        readings = _readings(cell)
        values = set(readings.values())
        if len(values) == 1:
            return values.pop()
        # pandas reads a plain number with our mark, so the same text must mean the same here.
        if readings and (self.certain or self.mark in cell):
            return readings[self.mark]
        return math.nan


@lru_cache(4096)
def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark with which it is a number."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-").strip()
    text = text.removeprefix("'")  # How a spreadsheet marks a number stored as text.
    if text.casefold() in TRUTH:
        return dict.fromkeys(".,", TRUTH[text.casefold()])
    if len(text) > 400:  # The patterns would be slow.
        return {}
    if unit_of(text):
        text = _WITH_UNIT.sub(r"\1\3\5", text)
    if owed := _ACCOUNTING.fullmatch(text):
        text = "-" + (owed.group(1) or owed.group(2))
    if _SPACED.fullmatch(text):
        text = text.replace(" ", "").replace("'", "")
    return {
        mark: float(text.replace(other, "").replace(mark, "."))
        for mark, other in (".,", ",.")
        if _DECIMAL[mark].fullmatch(text) or _GROUPED[mark].fullmatch(text)
    }


def unit_of(cell: str) -> str:
    """The per cent or currency sign on a number, if it has one."""
    found = _WITH_UNIT.fullmatch(cell) if len(cell) < 40 else None
    unit = found[2] + found[4] if found else ""
    return unit if len(unit) == 1 else ""


@lru_cache(8192)
def is_number(cell: str) -> bool:
    """Whether the cell is a number in any style."""
    return bool(_DECIMAL["."].fullmatch(cell) or _readings(cell))


def is_missing(cell: str) -> bool:
    return cell.strip() in MISSING


def is_date(cell: str) -> bool:
    """Whether the cell is a date, a time of day or both.

    >>> [is_date(cell) for cell in ("01.03.2024", "1 Mar 2024", "12:30", "1.234.567", "1/2")]
    [True, True, True, False, False]
    """
    return len(cell) < 60 and bool(_MOMENT.fullmatch(cell.strip()))


def mostly_numbers(cells: Iterable[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def resembles_number(cell: str) -> bool:
    """Whether it looks like `<5` or `[12]`. A column of those is faulty numbers, not text."""
    return len(cell) < 40 and bool(_DECORATED.fullmatch(cell)) and not is_date(cell)


def choose_style(
    name: str, cells: Iterable[str], separator: str, expected: NumberStyle | None
) -> NumberStyle:
    """Find the decimal mark from cells that can be read in only one way, such as `0,5`.

    If `expected` is certain it always wins. Otherwise it is used when no cell shows the mark.
    """
    if expected and expected.certain:
        return expected
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if "," not in "".join(marked) and any(_readings(cell).keys() == {"."} for cell in marked[:20]):
        return NumberStyle(".", certain=True)  # The usual case needs no look at every cell.
    readings = {cell: _readings(cell) for cell in marked}
    proven = {mark for marks in readings.values() if len(marks) == 1 for mark in marks}
    if len(proven) == 1:
        return NumberStyle(proven.pop(), certain=True)
    if expected:
        return NumberStyle(expected.mark, certain=True)
    # Spreadsheets separate with semicolons where the comma is taken by the decimals.
    if separator == ";" and not proven and (unclear := [c for c in readings if readings[c]]):
        if any("," in cell for cell in unclear):
            return NumberStyle(",", certain=True)
        raise PerceptronError(f"{name}: '{unclear[0].strip()}' {WHICH_MARK}")
    return NumberStyle()


def cell_text(number: float, mark: str = ".") -> str:
    """The number as a cell. 1.234 becomes 1.2340, so that it cannot be read as 1234."""
    text = str(plain_number(number))
    return (text + "0" if text[-4:-3] == "." else text).replace(".", mark)


def widened(values: NDArray[Any]) -> Floats:
    """Numbers in float64. A narrower float means the shortest decimal that it is nearest to.

    >>> widened(np.array([0.1, 1 / 3], np.float32)).tolist()
    [0.1, 0.33333334]
    """
    wide = np.asarray(values, np.float64, order="C")
    if values.dtype.kind != "f" or values.dtype.itemsize >= 8:
        return wide
    fewest, cells = np.finfo(values.dtype).precision, wide.reshape(-1)
    powers = 10.0 ** np.arange(64)
    for part in slices(len(cells), 1):
        given = cells[part].copy()
        if np.abs(given).max() < 10**fewest and (given == np.rint(given)).all():
            continue
        with np.errstate(all="ignore"):
            exponents = np.floor(np.log10(np.abs(given)))
            for digits in range(fewest + 3, fewest - 1, -1):
                # Only a positive power of ten is exact, so one of these two is always 1.
                shift = np.nan_to_num(digits - 1 - exponents, posinf=0, neginf=0).astype(np.intp)
                up, down = powers[shift.clip(0)], powers[(-shift).clip(0)]
                short = np.rint(given * up / down) * down / up
                np.copyto(cells[part], short, where=short.astype(values.dtype) == given)
    return wide
