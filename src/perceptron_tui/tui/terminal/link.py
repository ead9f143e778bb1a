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

from rich.cells import get_character_cell_size
from textual._ansi_sequences import SYNC_END, SYNC_START

from perceptron_tui.tui.terminal.pen import PLAIN, Pen, pens, switch

FRAME_START = re.compile(r"\x1b\[\d+;\d+H")
_TOKEN = re.compile(r"\x1b\[(\d+);(\d+)H|\x1b\[([\d;]*)m|([^\x00-\x1f\x7f-\x9f]+)")
_NARROW = re.compile(r"[ -~×·…−≈ατ←-↙●◆▲▶▼◀\u2500-\u259f\u2800-\u28ff]*").fullmatch
_QUERY = "\x1b[6n"

# Bytes that may be unanswered before frames are held back: 50 ms at 30 kB/s.
_WINDOW = 1500
# A multiplexer answers for the terminal behind it, so there a fixed pace must do.
_BYTES_PER_SECOND = 20_000
_BURST_SECONDS = 0.1
_REPLY_TIMEOUT = 5.0
_QUERIES_TO_TRY = 3
# Erasing cells and then moving over them costs this many bytes.
_ERASE_COST = 10

Cell = tuple[str, Pen]
"""A character and its style. The right half of a wide character is empty."""
_BLANK: Cell = (" ", PLAIN)


class Canvas:
    """What the screen should show, what it does show, and the text that closes the difference."""

    def __init__(self, width: int, height: int) -> None:
        self._pen = PLAIN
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
        style = on_space = PLAIN
        for row, start, codes, text in _TOKEN.findall(frame):
            if row:
                line, column = int(row) - 1, int(start) - 1
            elif not text:
                style, on_space = pens(codes)
            elif line < len(self._wanted):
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
        self._cleared = True
        for line in sorted(self.dirty.intersection(lines)):
            self.dirty.remove(line)
            if self._wanted[line] != self._shown[line]:
                self._mend(line, out)
                self._shown[line] = self._wanted[line].copy()
        out.append(self._take(PLAIN, for_space=False))
        return "".join(out)

    def _mend(self, line: int, out: list[str]) -> None:
        wanted, shown = self._wanted[line], self._shown[line]
        changed = [column for column, cell in enumerate(wanted) if cell != shown[column]]
        cursor, done = -1, 0
        for column in changed:
            if column < done:
                continue
            start = column if wanted[column][0] else column - 1
            if cursor < 0:
                out.append(f"\x1b[{line + 1};{start + 1}H")
            elif start > cursor:
                out.append(self._cross(wanted[cursor:start]))
            char, pen = wanted[start]
            if pen != self._pen:
                out.append(self._take(pen, for_space=char == " "))
            # Only plain cells are erased: GNU screen, for one, does not erase in colour.
            done = start
            while done < self._width and wanted[done] == _BLANK:
                done += 1
            if done - start > _ERASE_COST and shown[start:done].count(_BLANK) < done - start - 4:
                out.append(f"\x1b[{done - start}X")
                cursor = start
                continue
            out.append(char)
            is_wide = start + 1 < self._width and not wanted[start + 1][0]
            cursor = done = start + (2 if is_wide else 1)

    def _take(self, pen: Pen, for_space: bool) -> str:
        codes, self._pen = switch(self._pen, pen, for_space)
        return codes

    def _cross(self, cells: list[Cell]) -> str:
        """Move over cells that are right already, or write them again if that is shorter."""
        move = f"\x1b[{len(cells)}C" if len(cells) > 1 else "\x1b[C"
        if len(cells) >= len(move) or any(switch(self._pen, p, c == " ")[0] for c, p in cells):
            return move
        again = "".join(char for char, _ in cells)
        return again if len(again.encode()) < len(move) else move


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
