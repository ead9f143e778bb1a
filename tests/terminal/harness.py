"""A program on a real pseudo-terminal, seen through a terminal emulator and a link of any speed."""

import os
import re
import select
import struct
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress

import pyte
import pytest

if sys.platform != "win32":
    import fcntl
    import termios

APP = [sys.executable, "-m", "perceptron_tui"]
# pyte would print part of these private sequences, which real terminals act on or ignore.
_PRIVATE = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")
_CUT_SHORT = re.compile(rb"\x1b(\[[^@-~]*)?\Z")
_PACKET = 300


class Terminal:
    def __init__(self, command, size=(80, 24), env=None, bytes_per_second=None, answers=True):
        """With `bytes_per_second` the link buffers without limit, as sshd nearly does."""
        if sys.platform == "win32":
            pytest.skip("This needs a Unix terminal.")
        self.screen = pyte.Screen(*size)
        self._emulator = pyte.ByteStream(self.screen)
        if answers:
            self.screen.write_process_input = self.send
        self.received = b""
        self.arrived_at = self._free_at = 0.0
        self._speed, self._under_way, self._rest = bytes_per_second, deque(), b""
        self._near, far = os.openpty()
        self.resize(*size)
        self.modes_at_start = self.modes
        kept = {
            name: os.environ[name]
            for name in ("PATH", "HOME", "PYTHONPATH", "XDG_STATE_HOME")
            if name in os.environ
        }
        self.started_at = time.perf_counter()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=far,
            stdout=far,
            stderr=far,
            env=kept | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(far)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, 9)
        self.process.wait()
        self.hang_up()

    @property
    def modes(self):
        return termios.tcgetattr(self._near)

    @property
    def text(self):
        screen = self.screen
        lines = (screen.buffer[y] for y in range(screen.lines))
        return "\n".join("".join([line[x].data for x in range(screen.columns)]) for line in lines)

    @property
    def cpu_seconds(self):
        with open(f"/proc/{self.process.pid}/stat") as file:
            fields = file.read().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def send(self, keys):
        with suppress(OSError):
            os.write(self._near, keys.encode() if isinstance(keys, str) else keys)

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        fcntl.ioctl(self._near, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def hang_up(self):
        if self._near >= 0:
            os.close(self._near)
            self._near = -1

    def _turn(self):
        """Move bytes along for a moment. Returns whether any reached the screen."""
        if select.select([self._near], [], [], 0.001)[0]:
            try:
                data = os.read(self._near, 1 << 16)
            except OSError:
                data = b""
                time.sleep(0.001)
            now = time.perf_counter()
            for start in range(0, len(data), _PACKET):
                packet = data[start : start + _PACKET]
                self._free_at = max(self._free_at, now) + (
                    len(packet) / self._speed if self._speed else 0
                )
                self._under_way.append((self._free_at, packet))
        data = b""
        while self._under_way and self._under_way[0][0] <= time.perf_counter():
            self.arrived_at, packet = self._under_way.popleft()
            data += packet
        self.received += data
        text = self._rest + data
        cut = match.start() if (match := _CUT_SHORT.search(text)) else len(text)
        self._emulator.feed(_PRIVATE.sub(b"", text[:cut]))
        self._rest = text[cut:]
        return bool(data)

    def sees(self, wanted, timeout=30):
        """Wait for text or a pattern, and return when its bytes arrived."""
        search = wanted.search if isinstance(wanted, re.Pattern) else lambda text: wanted in text
        end, changed = time.perf_counter() + timeout, True
        while not (changed and search(self.text)):
            assert time.perf_counter() < end, f"{wanted!r} never showed:\n{self.text}"
            changed = self._turn()
        return self.arrived_at

    def watch(self, seconds):
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self._turn()

    def settle(self, quiet=0.3):
        """Wait until nothing has been written for a while."""
        began = time.perf_counter()
        while self._under_way or time.perf_counter() < max(began, self.arrived_at) + quiet:
            assert time.perf_counter() < began + 60, "the screen never came to rest"
            self._turn()

    def ends(self, timeout=15):
        """The exit status."""
        end = time.perf_counter() + timeout
        while self.process.poll() is None:
            assert time.perf_counter() < end, f"it is still running:\n{self.text}"
            self._turn() if self._near >= 0 else time.sleep(0.01)
        if self._near >= 0:
            self.settle(0.05)
        return self.process.returncode
