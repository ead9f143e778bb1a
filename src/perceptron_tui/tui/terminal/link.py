"""Making a slow link feel local: send only the cells that changed, and only when there is room.

Textual repaints whole widgets, and SSH buffers megabytes, so a run would queue up frames that
are long out of date. Here frames are drawn on a canvas, and the terminal is brought up to date
with that canvas whenever it has shown what it was last sent.
"""

import asyncio
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from rich.cells import cell_len
from textual._ansi_sequences import SYNC_END, SYNC_START

from perceptron_tui.tui.terminal.glyphs import split_into_cells

FRAME_START = re.compile(r"\x1b\[\d+;\d+H")
_TOKEN = re.compile(r"\x1b\[(\d+);(\d+)H|\x1b\[([\d;]*)m|([^\x00-\x1f\x7f-\x9f]+)")
# A code is a colour, or else an attribute such as bold.
_CODE = re.compile(r"([34]8;5;\d+|[34]8;2;\d+;\d+;\d+|[349]\d|10\d)|(\d+)")
# The code that ends bold, dim, italic, underline and reverse.
_ENDS = {"1": "22", "2": "22", "3": "23", "4": "24", "7": "27"}
_QUERY = "\x1b[6n"

# Bytes that may be unanswered before frames are held back: 50 ms at 30 kB/s.
_WINDOW = 1500
# A multiplexer answers for the terminal behind it, so there a fixed pace must do.
_BYTES_PER_SECOND = 20_000
_BURST_SECONDS = 0.1
_REPLY_TIMEOUT = 5.0
_QUERIES_TO_TRY = 3


class Pen(NamedTuple):
    """A style, as the terminal's codes for its parts. 39 and 49 are its own two colours."""

    attributes: tuple[str, ...] = ()
    foreground: str = "39"
    background: str = "49"

    @property
    def marks_spaces(self) -> bool:
        """Whether it underlines, reverses or strikes, which can be seen even on a space."""
        return any(code not in ("1", "2", "3") for code in self.attributes)


_PLAIN = Pen()
_BLANK = " ", _PLAIN


@lru_cache(1024)
def _pens(codes: str) -> tuple[Pen, Pen]:
    """Return the pen that these codes choose, and the part of it that shows on a space."""
    pen = _PLAIN
    for colour, attribute in _CODE.findall(codes):
        if colour.startswith(("3", "9")):
            pen = pen._replace(foreground=colour)
        elif colour:
            pen = pen._replace(background=colour)
        elif attribute != "0":
            pen = pen._replace(attributes=(*pen.attributes, attribute))
    return pen, pen if pen.marks_spaces else Pen(background=pen.background)


@lru_cache(4096)
def _switch(held: Pen, wanted: Pen, for_space: bool) -> tuple[str, Pen]:
    """Return what to write before a cell, which may be nothing, and the pen that is then held."""
    if for_space and not (held.marks_spaces or wanted.marks_spaces):
        wanted = held._replace(background=wanted.background)
    ends = {_ENDS.get(code, "0") for code in held.attributes if code not in wanted.attributes}
    if "0" in ends or (wanted == _PLAIN and held != _PLAIN):  # 0 resets the whole pen.
        held, ends = _PLAIN, {"0"}
    kept = [code for code in held.attributes if _ENDS.get(code) not in ends]
    codes = [*sorted(ends), *(code for code in wanted.attributes if code not in kept)]
    codes += [new for old, new in zip(held[1:], wanted[1:], strict=True) if new != old]
    return f"\x1b[{';'.join(codes)}m" if codes else "", wanted


class Canvas:
    """What the screen should show, what it does show, and the text that closes the difference.

    A cell is a character and its pen. The right half of a wide character is empty.
    """

    def __init__(self, width: int, height: int) -> None:
        self._wanted: list[list[tuple[str, Pen]]] = []
        self._pen = _PLAIN
        self.resize(width, height)

    def resize(self, width: int, height: int) -> None:
        """The screen is also cleared, since terminals move text about when they are resized."""
        blank = [_BLANK] * width
        self._wanted = [(line + blank)[:width] for line in (self._wanted + [[]] * height)[:height]]
        self._shown, self._clear = [blank] * height, "\x1b[m\x1b[2J"
        self.dirty = set(range(height))

    def draw(self, frame: str) -> None:
        """Take a frame from Textual. Only positions, styles and printable text get through."""
        line = column = 0
        pen = on_space = _PLAIN
        for row, start, codes, text in _TOKEN.findall(frame):
            if row:
                line, column = int(row) - 1, int(start) - 1
            elif not text:
                pen, on_space = _pens(codes)
            elif line < len(self._wanted) and column < len(wanted := self._wanted[line]):
                chars = split_into_cells(text)[: len(wanted) - column]
                end = column + len(chars)
                # Covering half of a wide character removes the other half.
                for half, other in ((column, column - 1), (end, end)):
                    if 0 < half < len(wanted) and not wanted[half][0]:
                        wanted[other] = " ", wanted[half][1]
                wanted[column:end] = [(char, on_space if char == " " else pen) for char in chars]
                self.dirty.add(line)
                column = end

    def changes(self, lines: Iterable[int]) -> str:
        """Return what to write to bring these lines up to date."""
        out, self._clear = [self._clear], ""
        for line in sorted(self.dirty.intersection(lines)):
            self.dirty.remove(line)
            out += self._mend(line)
            self._shown[line] = self._wanted[line].copy()
        return "".join(out) + self._written("", _PLAIN)

    def _mend(self, line: int) -> Iterator[str]:
        wanted, shown, cursor = self._wanted[line], self._shown[line], -1
        for column in [column for column, cell in enumerate(wanted) if cell != shown[column]]:
            if column < cursor:
                continue
            start = column if wanted[column][0] else column - 1
            if cursor < 0:
                yield f"\x1b[{line + 1};{start + 1}H"
            elif start - cursor < 4 and {*wanted[cursor:start]} <= {_BLANK}:
                yield "".join(self._written(*cell) for cell in wanted[cursor:start])
            else:
                yield f"\x1b[{start - cursor}C"
            # Only plain cells are erased, since GNU screen does not erase in colour.
            blanks = len([*takewhile(_BLANK.__eq__, wanted[start:])])
            if blanks - shown[start : start + blanks].count(_BLANK) > 10:
                yield f"{self._written('', _PLAIN)}\x1b[{blanks}X\x1b[{blanks}C"
                cursor = start + blanks
            else:
                yield self._written(*wanted[start])
                cursor = start + cell_len(wanted[start][0])

    def _written(self, char: str, pen: Pen) -> str:
        codes, self._pen = _switch(self._pen, pen, char == " ")
        return codes + char


class Link:
    """Ends each frame with a cursor-position query. Its answer proves the frame has been shown."""

    def __init__(self, canvas: Canvas, write: Callable[[str], None], multiplexed: bool) -> None:
        self.canvas, self._write, self._multiplexed = canvas, write, multiplexed
        self._loop = asyncio.get_running_loop()
        self._unanswered: deque[tuple[float, int]] = deque()
        self._answers = False
        self._free_at = 0.0
        self._retry: asyncio.TimerHandle | None = None
        self.synchronized = False
        self.open = False

    def draw(self, frame: str) -> None:
        self.canvas.draw(frame)
        self.flush()

    def resize(self, width: int, height: int) -> None:
        self.canvas.resize(width, height)
        self._flush_in(0.1)  # Textual's own repaint usually comes first.

    def ask(self, question: str) -> None:
        """Terminals answer in order, so `close` waits for this answer too, if there is one."""
        self._unanswered.append((time.monotonic(), 0))
        self._write(question + _QUERY)

    def answered(self) -> None:
        """Called from the input thread."""
        self._answers = True
        if self._unanswered:
            self._unanswered.popleft()
        if self.open and self.canvas.dirty:
            self._loop.call_soon_threadsafe(self.flush)

    def flush(self) -> None:
        if not (self.open and self.canvas.dirty):
            return
        now, waiting = time.monotonic(), list(self._unanswered)
        if self._answers and waiting and now - waiting[0][0] > _REPLY_TIMEOUT:
            self._unanswered.clear()
            waiting = []
        in_flight = sum(size for _, size in waiting) * self._answers
        early = self._free_at - now if self._multiplexed or not self._answers else 0
        if early <= 0 and in_flight < _WINDOW:
            text = self.canvas.changes(self.canvas.dirty)
        else:
            # The top line says whether the run has paused, so it does not wait its turn.
            text = self.canvas.changes([0]) if len(waiting) < 12 else ""
            self._flush_in(early if early > 0 else _REPLY_TIMEOUT)
        if not text:
            return
        text = SYNC_START + text + SYNC_END if self.synchronized else text
        size = len(text.encode())
        self._free_at = max(self._free_at, now - _BURST_SECONDS) + size / _BYTES_PER_SECOND
        if self._answers or len(waiting) < _QUERIES_TO_TRY:
            self._unanswered.append((now, size))
            text += _QUERY
        self._write(text)

    def _flush_in(self, seconds: float) -> None:
        if self._retry:
            self._retry.cancel()
        self._retry = self._loop.call_later(seconds, self.flush)

    def close(self) -> None:
        """Wait for the answers still on their way, or they would land on the shell's prompt."""
        self.open = False
        end = time.monotonic() + (2 if self._answers else 0.3)
        while self._unanswered and time.monotonic() < end:
            time.sleep(0.005)
        self._unanswered.clear()
