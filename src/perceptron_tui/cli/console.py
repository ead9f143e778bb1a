"""Writing to standard output and error, with users' text kept as text."""

import errno
import json
import os
import stat
import sys
import time
from collections import deque
from collections.abc import Iterable
from typing import Any

from perceptron_tui.text import printable

_PROGRESS_AFTER = 0.5
_PROGRESS_EVERY = 0.2
_FEW_LINES = 10
_MOST_LINES = 100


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


class Excerpt:
    """Lines for standard output. A terminal gets only the first and last few of a long text."""

    def __init__(self, progress: "ProgressLine") -> None:
        self._progress, self._count = progress, 0
        self._held: deque[str] = deque(maxlen=_MOST_LINES)

    def write(self, text: str) -> None:
        """`text` is made of whole lines."""
        if sys.stdout.isatty():
            lines, room = text.splitlines(keepends=True), max(0, _FEW_LINES - self._count)
            self._count += len(lines)
            self._held.extend(lines[room:])
            text = "".join(lines[:room])
            if text:
                self._progress.clear()
        sys.stdout.write(text)
        sys.stdout.flush()

    def finish(self) -> None:
        lines = list(self._held)
        if self._count > _MOST_LINES:
            left_out = self._count - 2 * _FEW_LINES
            note = f"... {left_out:,} lines are left out. To get them all, add > FILE or | more.\n"
            lines = [note, *lines[-_FEW_LINES:]]
        sys.stdout.writelines(lines)
        sys.stdout.flush()


class ProgressLine:
    """One line on a terminal's standard error, for work that takes a while."""

    def __init__(self) -> None:
        self._wanted = sys.stderr.isatty()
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
