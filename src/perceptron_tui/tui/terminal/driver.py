"""Textual's terminal driver, made to survive what real terminals and connections do."""

import os
import re
import select
import signal
import sys
import threading
import time
from codecs import getincrementaldecoder
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from textual import constants, events
from textual._ansi_sequences import SYNC_END, SYNC_START
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from perceptron_tui import threads
from perceptron_tui.tui.terminal import background
from perceptron_tui.tui.terminal.link import FRAME_START, Canvas, Link

# A terminal sends a key's bytes together, so an Escape that nothing follows at once is the key.
# Textual would wait 100 ms. ESCDELAY still sets the wait, for lines that do split keys.
_ESCAPE_SECONDS = constants.ESCAPE_DELAY if "ESCDELAY" in os.environ else 0.025
# How long the parser must be kept ticking, to give up on a sequence that never ends.
_TICK, _TICKS = 0.03, 6
_GRACE_SECONDS = 3
# A reply that arrives in pieces is waited for, since its letters are all keys here.
_REPLY_SECONDS = 1.0
# SSH can deliver Escape and the next key together, which would read as Alt. No key here uses Alt.
_ESCAPE_KEY = re.compile(r"\x1b(?![\[O])")


class _WakingEvent(threading.Event):
    """An event that `select` can wait for, so that an idle app never has to wake and look."""

    def __init__(self) -> None:
        super().__init__()
        self.readable, self._writable = os.pipe()

    def set(self) -> None:
        super().set()
        os.write(self._writable, b".")

    def __del__(self) -> None:
        os.close(self.readable)
        os.close(self._writable)


class TerminalDriver(LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        # Textual draws on standard error, which is blank if that is redirected.
        self._file = sys.__stdout__
        self._wake = self.exit_event = _WakingEvent()
        self._save: Callable[[], object] = app.autosave.flush  # type: ignore[attr-defined]
        self._set_background: Callable[[bool], None] = app.set_background  # type: ignore[attr-defined]
        app.light_background = background.is_said_to_be_light()  # type: ignore[attr-defined]
        self._reply_due = 0.0
        canvas = Canvas(*self._get_terminal_size())
        multiplexed = any(name in os.environ for name in ("TMUX", "STY", "ZELLIJ"))
        multiplexed |= os.environ.get("TERM", "").startswith(("screen", "tmux"))
        self.link = Link(canvas, super().write, multiplexed)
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
        if self._writer_thread and background.can_be_asked():
            self._reply_due = time.monotonic() + _REPLY_SECONDS
            self.link.ask(background.QUERY)

    def disable_input(self) -> None:
        self.link.close()
        super().disable_input()

    def run_input_thread(self) -> None:
        parser = XTermParser(self._debug)
        decode = getincrementaldecoder("utf-8")(errors="ignore").decode
        ticks = 0
        while not self._wake.is_set():
            sources = [self.fileno, self._wake.readable]
            ready = select.select(sources, [], [], _TICK if ticks else None)[0]
            ticks = max(0, ticks - 1)
            if self._wake.readable in ready:
                os.read(self._wake.readable, 64)
            text = ""
            if self.fileno in ready:
                text, ticks = decode(self._read()), _TICKS
            while wait := self._wait_for_rest(text):
                if not select.select([self.fileno], [], [], wait)[0]:
                    break
                text += decode(self._read())
            text, light = background.take_reply(text)
            if light is not None:
                self._app.call_later(self._set_background, light)
            messages: list[Message] = []
            for place, piece in enumerate(_ESCAPE_KEY.split(text)):
                messages += [events.Key("escape", None)] * bool(place)
                messages += parser.feed(piece) if piece else ()
            for message in [*messages, *parser.tick()]:
                if isinstance(message, events.CursorPosition):
                    self._reply_due = 0.0
                    self.link.answered()
                else:
                    self.process_message(message)

    def _wait_for_rest(self, text: str) -> float:
        """How many seconds to wait for more, if the input stops in the middle of something."""
        if background.ends_within_reply(text):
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
        self._save()
        os._exit(128 + number)
