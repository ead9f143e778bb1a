"""Telling dates and times from numbers. They are never converted, so 1/3/24 may be either way."""

import re

import numpy as np

from perceptron_tui.data.features import Floats

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = r"(?:[0-2]?\d|3[01])"
_NTH = rf"{_DAY}(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_DATES = "|".join(
    [
        rf"{_DAY}[-/.] ?{_DAY}[-/.] ?(?:{_YEAR}|\d\d)\.?",
        rf"{_YEAR}[-/.] ?{_DAY}[-/.] ?{_DAY}\.?",
        rf"{_YEAR}[-/ ]?[qw]\d\d?|q[1-4][-/ ]{_YEAR}",
        rf"{_YEAR}[-/](?:0?[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/]{_YEAR}|{_DAY}\.{_DAY}\.",
        rf"(?:{_YEAR}[-/ ])?(?:{_NTH}[-/ ]?{_MONTH}|{_MONTH}[-/ ]{_NTH})(?:,?[-/ ]?\d{{2,4}})?",
        rf"{_MONTH}[-/ ]\d{{2,4}}|{_YEAR}年\d\d?月(?:\d\d?日)?",
    ]
)
_TIME = r"\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?|(?:\.\d\d)? ?[ap]\.?m\.?)"
_ZONE = r"(?: ?(?:z|utc|[a-z]{1,3}t))?(?: ?[-+]\d\d:?(?:\d\d)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MOMENT = re.compile(
    rf"{_WEEKDAY}(?:{_DATES})(?:(?:t|,? +){_TIME}{_ZONE}(?: {_YEAR})?)?|{_TIME}{_ZONE}",
    re.IGNORECASE,
).fullmatch
_DATE_NAME = re.compile(r"(?i)(?:.*[_ .-])?(?:date|day|datetime|timestamp|datum)").fullmatch
_ENOUGH_DAYS = 5
"""Fewer values than this can look like 20240301 by chance."""


def is_date(cell: str) -> bool:
    """Whether the cell is a date, a time of day or both.

    >>> [is_date(cell) for cell in ("01.03.2024", "1 Mar 2024", "12:30", "1.234.567", "1/2")]
    [True, True, True, False, False]
    """
    return len(cell) < 60 and bool(_MOMENT(cell.strip()))


def are_dates(heading: str, numbers: Floats) -> bool:
    """Whether numbers are dates: 20240301 or, if named so, spreadsheet days or Unix time."""
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return False
    low, high, named = numbers.min(), numbers.max(), bool(_DATE_NAME(heading))
    if named and (20_000 <= low <= high < 80_000 or low >= 1e8):
        return True
    if low < 1900_01_01 or high > 2100_12_31:
        return False
    months, days = np.divmod(numbers % 10_000, 100)
    valid = np.isin(months, range(1, 13)) & np.isin(days, range(1, 32))
    return bool(valid.all()) and (named or len(np.unique(numbers)) >= _ENOUGH_DAYS)
