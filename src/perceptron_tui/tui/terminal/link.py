"""Making a slow link feel local: send only the cells that changed, and only when there is room.

Textual repaints whole widgets, and SSH buffers megabytes, so a run would queue up frames that
are long out of date. Here frames are drawn on a canvas, and the terminal is brought up to date
with that canvas whenever it has shown what it was last sent.
"""

import asyncio
import re
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache

from rich.cells import get_character_cell_size
from textual._ansi_sequences import SYNC_END, SYNC_START

from perceptron_tui.tui.terminal.glyphs import to_ascii

FRAME_START = re.compile(r"\x1b\[\d+;\d+H")
_TOKEN = re.compile(r"\x1b\[(\d+);(\d+)H|\x1b\[([\d;]*)m|([^\x00-\x1f\x7f-\x9f]+)")
_NARROW = re.compile(r"[ -~×\u2500-\u259f]*").fullmatch
_QUERY = "\x1b[6n"

# Bytes that may be unanswered before frames are held back: 50 ms at 30 kB/s.
_WINDOW = 1500
# A multiplexer answers for the terminal behind it, so there a fixed pace must do.
_BYTES_PER_SECOND = 20_000
_BURST_SECONDS = 0.1
_REPLY_TIMEOUT = 5.0
_QUERIES_TO_TRY = 3
# Writing this many unchanged cells is no dearer than moving over them.
_SHORT_GAP = 4

Cell = tuple[str, str]
"""A character and its style codes. The right half of a wide character is empty."""
_BLANK: Cell = (" ", "")


@lru_cache(1024)
def _style(codes: str) -> tuple[str, str]:
    """The codes without those for default colours, and the part of them that shows on a space."""
    parts = re.findall(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+", codes)
    kept = [part for part in parts if part not in ("0", "39", "49")]
    shows = any(re.fullmatch(r"[479]|21|53|4\d.*|10\d", part) for part in kept)
    return ";".join(kept), ";".join(kept) if shows else ""


class Canvas:
    """What the screen should show, what it does show, and the text that closes the difference."""

    def __init__(self, width: int, height: int, ascii_only: bool = False) -> None:
        self._ascii_only = ascii_only
        self._wanted: list[list[Cell]] = []
        self.resize(width, height)

    def resize(self, width: int, height: int) -> None:
        """Also forgets what is shown, since terminals move text about when they are resized."""
        old = self._wanted + [[]] * height
        self._wanted = [(line + [_BLANK] * width)[:width] for line in old[:height]]
        self._shown = [[_BLANK] * width for _ in range(height)]
        self._width, self._cleared = width, False
        self.dirty = set(range(height))

    def draw(self, frame: str) -> None:
        """Take a frame from Textual. Only positions, styles and printable text get through."""
        line = column = 0
        style = on_space = ""
        for row, start, codes, text in _TOKEN.findall(frame):
            if row:
                line, column = int(row) - 1, int(start) - 1
            elif not text:
                style, on_space = _style(codes)
            elif line < len(self._wanted):
                text = to_ascii(text) if self._ascii_only else text
                space = " ", on_space
                chars = text if _NARROW(text) else _halves(text)
                cells = [space if char == " " else (char, style) for char in chars]
                self._put(line, column, cells)
                column += len(cells)

    def _put(self, line: int, column: int, cells: list[Cell]) -> None:
        wanted, end = self._wanted[line], min(self._width, column + len(cells))
        if column >= end:
            return
        # Covering half of a wide character removes the other half.
        if column and not wanted[column][0]:
            wanted[column - 1] = " ", wanted[column][1]
        if end < self._width and not wanted[end][0]:
            wanted[end] = " ", wanted[end][1]
        wanted[column:end] = cells[: end - column]
        self.dirty.add(line)

    def changes(self, lines: Iterable[int]) -> str:
        """What to write to bring these lines up to date."""
        out = [] if self._cleared else ["\x1b[m\x1b[2J"]
        self._cleared, pen = True, ""
        for line in sorted(self.dirty.intersection(lines)):
            self.dirty.remove(line)
            wanted, shown, cursor = self._wanted[line], self._shown[line], -1
            if wanted == shown:
                continue
            for column in [c for c, cell in enumerate(wanted) if cell != shown[c]]:
                if column < cursor:
                    continue
                start = column - (not wanted[column][0])
                if cursor < 0:
                    out.append(f"\x1b[{line + 1};{start + 1}H")
                elif start - cursor > _SHORT_GAP or not _one_pen(wanted[cursor:start], pen):
                    out.append(f"\x1b[{start - cursor}C")
                else:
                    start = cursor
                cursor = column + 1 + (column + 1 < self._width and not wanted[column + 1][0])
                for char, style in wanted[start:cursor]:
                    if style != pen and not _one_pen([(char, style)], pen):
                        out.append(_switch(pen, style))
                        pen = style
                    out.append(char)
            self._shown[line] = wanted.copy()
        return "".join(out) + "\x1b[m" * bool(pen)


def _one_pen(cells: list[Cell], pen: str) -> bool:
    return all(cell[1] == pen or (cell == _BLANK and not _style(pen)[1]) for cell in cells)


@lru_cache(1024)
def _switch(pen: str, style: str) -> str:
    # One plain colour replaces another; anything else needs a reset first.
    replaces = not pen or re.fullmatch(r"[39][0-7] (\d;)*[39][0-7]", f"{pen} {style}")
    return f"\x1b[{style}m" if replaces or not style else f"\x1b[0;{style}m"


def _halves(text: str) -> list[str]:
    chars: list[str] = []
    for char in text:
        size = get_character_cell_size(char)
        if size:
            chars += [char, ""][:size]
        elif chars:
            chars[-1 if chars[-1] else -2] += char
    return chars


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
