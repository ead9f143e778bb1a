"""Writing to standard output and error, with users' text kept as text."""

import errno
import json
import os
import stat
import sys
import time
from collections.abc import Iterable
from typing import Any

from perceptron_tui.text import printable

_PROGRESS_AFTER = 0.5
_PROGRESS_EVERY = 0.2


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields))


def inform(*lines: str) -> None:
    """Verdicts, notices and errors go to standard error."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def reader_has_left(error: OSError) -> bool:
    """Whether a write failed because the pipe was closed. Windows reports that as EINVAL."""
    if error.errno == errno.EINVAL:
        return stat.S_ISFIFO(os.fstat(1).st_mode)
    return isinstance(error, BrokenPipeError)


class ProgressLine:
    """One line on a terminal's standard error, for work that takes a while."""

    def __init__(self, wanted: bool = True) -> None:
        self._wanted = wanted and sys.stderr.isatty()
        self._due = time.monotonic() + _PROGRESS_AFTER
        self._shown = 0

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        if self._shown:
            self._write("")
            self._write("")  # Back to the line's start.

    @property
    def due(self) -> bool:
        return self._wanted and time.monotonic() >= self._due

    def show(self, text: str) -> None:
        if self.due:
            self._write(text)
            self._due = time.monotonic() + _PROGRESS_EVERY

    def reading(self, share: float) -> None:
        self.show(f"reading: {share:.0%}")

    def _write(self, text: str) -> None:
        sys.stderr.write(f"\r{text:{self._shown}}")
        sys.stderr.flush()
        self._shown = len(text)
