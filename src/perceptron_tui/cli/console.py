"""Writing to standard output and error, with users' text kept as text."""

import json
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from perceptron_tui.errors import Progress
from perceptron_tui.text import printable

_PROGRESS_AFTER = 0.5
_PROGRESS_EVERY = 0.2
_FEW_LINES = 10
_MOST_LINES = 100


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        ProgressLine.clear()
        print(printable(line), flush=True)


def print_json(fields: dict[str, Any]) -> None:
    print_lines([json.dumps(fields)])


def inform(*lines: str) -> None:
    """Verdicts, notices and errors go to standard error."""
    ProgressLine.clear()
    for line in lines:
        print(printable(line), file=sys.stderr)


class Excerpt:
    """Lines for standard output. A terminal gets only the first and last few of a long text."""

    def __init__(self) -> None:
        self._count = 0
        self._held: deque[str] = deque(maxlen=_MOST_LINES)

    def write(self, text: str) -> None:
        """`text` is made of whole lines."""
        if not sys.stdout.isatty():
            print(text, end="", flush=True)
            return
        lines, first = text.splitlines(), max(0, _FEW_LINES - self._count)
        self._count += len(lines)
        self._held.extend(lines[first:])
        print_lines(lines[:first])

    def finish(self) -> None:
        lines = list(self._held)
        if self._count > _MOST_LINES:
            left_out = self._count - 2 * _FEW_LINES
            note = f"... {left_out:,} lines are left out. To get them all, add > FILE or | more."
            lines = [note, *lines[-_FEW_LINES:]]
        print_lines(lines)


class ProgressLine:
    """One line on a terminal's standard error, for work that takes a while."""

    _width = 0
    """How much of it is on the screen. Whatever is printed next must clear that first."""

    def __enter__(self) -> "ProgressLine":
        self._due = time.monotonic() + _PROGRESS_AFTER
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    @staticmethod
    def clear() -> None:
        if ProgressLine._width:
            print(f"\r{'':{ProgressLine._width}}\r", end="", file=sys.stderr, flush=True)
            ProgressLine._width = 0

    def show(self, text: str) -> None:
        if time.monotonic() >= self._due and sys.stderr.isatty():
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
            ProgressLine._width, self._due = len(text), time.monotonic() + _PROGRESS_EVERY


@contextmanager
def task(name: str) -> Iterator[Progress]:
    """Give a callback that shows how much of some work is done."""
    with ProgressLine() as line:
        yield lambda share: line.show(f"{name}: {share:.0%}")
