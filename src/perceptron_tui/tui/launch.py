"""Starting the app on a terminal."""

import locale
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from perceptron_tui.errors import PerceptronError
from perceptron_tui.experiment.request import Data, Request
from perceptron_tui.experiment.saved import first_request, recent, resuming
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.tui.app import PerceptronApp

_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGTSTP", "SIGCONT", "SIGWINCH")


def launch(
    data: Data | None,
    settings: Settings,
    *,
    program: Any = None,
    weights: str = "",
    resume: bool = False,
    ascii_only: bool = False,
    no_mouse: bool = False,
    theme: str | None = None,
) -> int:
    """Run the app and return its exit status. `program` and `weights` are a Request's."""
    request = None if data is None else first_request(data, settings, resume)
    if data is not None and program:
        request = Request(data, settings, program=program, weights=weights)
    if data is None and resume:
        request = next((resuming(saved, settings) for saved in recent()), None)
    plain = ascii_only or is_plain_terminal()
    return (
        run(partial(PerceptronApp, request, settings, plain, theme), not no_mouse).return_code or 0
    )


def run(make_app: Callable[[], PerceptronApp], mouse: bool = True) -> PerceptronApp:
    """The app is made once the terminal is ours, since Textual reads its size at once."""
    with _terminal():
        app = make_app()
        app.run(mouse=mouse)
        app.autosave.flush()
    return app


def is_plain_terminal() -> bool:
    utf8 = locale.getencoding().lower().replace("-", "") == "utf8" or os.name != "posix"
    return os.environ.get("TERM") in ("linux", "vt100", "vt220") or not utf8 or _was_c_locale()


def _was_c_locale() -> bool:
    """Python quietly turns the C locale into UTF-8: it sets LC_CTYPE and enters UTF-8 mode.

    The mode alone proves nothing, since it is the default from Python 3.15.
    """
    named = os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
    return (
        os.environ.get("LC_CTYPE") == "C.UTF-8"
        and bool(sys.flags.utf8_mode)
        and not os.environ.get("PYTHONUTF8")
        and "utf" not in named.lower()
    )


@contextmanager
def _terminal() -> Iterator[None]:
    """Take the keyboard, and leave the process as it was found."""
    numbers = [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]
    handlers = {number: signal.getsignal(number) for number in numbers}
    interval, piped = sys.getswitchinterval(), None
    if not os.isatty(0):
        try:
            keyboard = os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDWR)
        except OSError as error:
            raise PerceptronError("There is no keyboard to read. Use the train command.") from error
        piped = os.dup(0)
        os.dup2(keyboard, 0)  # On Windows this also sets the standard handle that Textual reads.
        os.close(keyboard)
    # Exported sizes go stale, and Textual believes them over the terminal.
    sizes = {name: os.environ.pop(name) for name in ("COLUMNS", "LINES") if name in os.environ}
    # Keys must get their turn while another thread is busy in Python.
    sys.setswitchinterval(0.001)
    try:
        yield
    finally:
        os.environ.update(sizes)
        sys.setswitchinterval(interval)
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if piped is not None:
            os.dup2(piped, 0)
            os.close(piped)
