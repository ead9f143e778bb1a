"""Textual's terminal driver, made to survive what real terminals and connections do."""

import os
import re
import select
import signal
import sys
import time
from codecs import getincrementaldecoder
from concurrent.futures import Future
from typing import Any

from textual import constants, events
from textual._ansi_sequences import SYNC_END, SYNC_START
from textual._xterm_parser import XTermParser
from textual.color import Color
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from perceptron_tui import threads
from perceptron_tui.tui.terminal.link import FRAME_START, Canvas, Link

# A terminal sends a key's bytes together, so an Escape that nothing follows at once is the key.
# Textual would wait 100 ms. ESCDELAY still sets the wait, for lines that do split keys.
_ESCAPE_SECONDS = constants.ESCAPE_DELAY if "ESCDELAY" in os.environ else 0.025
# This often, the input thread looks whether the app has ended or a sequence will never end.
_TICK_SECONDS = 0.05
_GRACE_SECONDS = 3
# A reply that arrives in pieces is waited for, since its letters are all keys here.
_REPLY_SECONDS = 1.0
# SSH can deliver Escape and the next key together, which would read as Alt. No key here uses Alt.
_ESCAPE_KEY = re.compile(r"\x1b(?![\[O])")
_BACKGROUND_QUERY = "\x1b]11;?\x1b\\"
_REPLY = re.compile(r"\x1b\]11;([rgba:/#\dA-Fc-f]*)(?:\x07|\x1b\\)?")
_REPLY_CUT_SHORT = re.compile(r"\x1b\](1|11|11;[rgba:/#\dA-Fc-f]*\x1b?)?\Z")
_COLOUR = re.compile(r"rgba?:" + "/".join([r"([\da-fA-F])[\da-fA-F]*"] * 3))
# COLORFGBG ends with the background's number among the 16 colours.
_LIGHT_COLORFGBG = re.compile(r"(.*;)?(7|9|1[0-5])")


class TerminalDriver(LinuxDriver):
    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        # Textual draws on standard error, which is blank if that is redirected.
        self._file = sys.__stdout__
        self._our_app = app
        app.light_background = bool(_LIGHT_COLORFGBG.fullmatch(os.getenv("COLORFGBG", "")))
        self._reply_due, self._term = 0.0, os.getenv("TERM", "")
        multiplexed = any(name in os.environ for name in ("TMUX", "STY", "ZELLIJ"))
        multiplexed |= self._term.startswith(("screen", "tmux"))
        self.link = Link(Canvas(*self._get_terminal_size()), super().write, multiplexed)
        self._watchdog: Future[None] | None = None
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
            signal.signal(number, self._on_signal)

    def write(self, data: str) -> None:
        if data in (SYNC_START, SYNC_END):
            self.link.synchronized = True
        elif FRAME_START.match(data):
            self.link.draw(data)
        else:
            super().write(data)

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.link.open = True
        # Textual does not start, and has no writer, while the app is a background job.
        # The simplest consoles would print the question instead of answering it.
        if self._writer_thread and not self._term.startswith(("linux", "vt", "dumb")):
            self._reply_due = time.monotonic() + _REPLY_SECONDS
            self.link.ask(_BACKGROUND_QUERY)

    def disable_input(self) -> None:
        self.link.close()
        super().disable_input()

    def run_input_thread(self) -> None:
        parser = XTermParser(self._debug)
        decode = getincrementaldecoder("utf-8")(errors="ignore").decode
        while not self.exit_event.is_set():
            text, wait = "", _TICK_SECONDS
            while wait and select.select([self.fileno], [], [], wait)[0]:
                text += decode(self._read())
                wait = self._wait_for_rest(text)
            for colour in filter(None, map(_COLOUR.match, _REPLY.findall(text))):
                is_light = Color.parse("#" + "".join(colour.groups())).brightness > 0.5
                self._app.call_later(self._our_app.set_background, is_light)
            messages: list[Message] = []
            for index, piece in enumerate(_ESCAPE_KEY.split(_REPLY.sub("", text))):
                messages += [events.Key("escape", None)] * bool(index)
                messages += parser.feed(piece) if piece else ()
            for message in [*messages, *parser.tick()]:
                if isinstance(message, events.CursorPosition):
                    self._reply_due = 0.0
                    self.link.answered()
                else:
                    self.process_message(message)

    def _wait_for_rest(self, text: str) -> float:
        """Return how many seconds to wait for the rest, if the input stops within a sequence."""
        if _REPLY_CUT_SHORT.search(text):
            return _REPLY_SECONDS
        if text.endswith("\x1b"):
            return max(_ESCAPE_SECONDS, self._reply_due - time.monotonic())
        return 0

    def _read(self) -> bytes:
        try:
            data = os.read(self.fileno, 4096)
        except OSError:
            data = b""
        if not data:  # The terminal is gone, whether or not a SIGHUP says so.
            self._abandon(signal.SIGHUP)
        return data

    def _on_signal(self, number: int, _frame: object) -> None:
        """Leave in good order, but not at the price of hanging on output that nobody reads."""
        self._loop.call_soon_threadsafe(self._app.exit, None, 128 + number)
        self._watchdog = threads.start(lambda: self._abandon(number), after=_GRACE_SECONDS)

    def close(self) -> None:
        super().close()
        if self._watchdog:
            self._watchdog.cancel()

    def _abandon(self, number: int) -> None:
        self._our_app.autosave.flush()
        os._exit(128 + number)
