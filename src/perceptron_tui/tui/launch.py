"""Starting the app on a terminal."""

import locale
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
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
    **display: Any,
) -> int:
    """Run the app and return its exit status. `program` and `weights` are a Request's."""
    if data is None:
        request = next((resuming(saved, settings) for saved in recent()), None) if resume else None
    elif program:
        request = Request(data, settings, program=program, weights=weights)
    else:
        request = first_request(data, settings, resume)
    return run(request, settings, **display).return_code or 0


def run(
    request: Request | None,
    settings: Settings,
    ascii_only: bool = False,
    no_mouse: bool = False,
    theme: str | None = None,
) -> PerceptronApp:
    with _terminal():  # The app is made inside, since Textual reads the terminal's size at once.
        app = PerceptronApp(request, settings, ascii_only or is_plain_terminal(), theme)
        app.run(mouse=not no_mouse)
        app.autosave.flush()
    return app


def is_plain_terminal() -> bool:
    """Whether only ASCII can be shown."""
    get = os.environ.get
    is_utf8 = locale.getencoding().lower().replace("-", "") == "utf8" or os.name != "posix"
    # Python quietly turns the C locale into UTF-8: it sets LC_CTYPE and enters UTF-8 mode. The
    # mode alone proves nothing, since it is the default from Python 3.15.
    turned = get("LC_CTYPE") == "C.UTF-8" and sys.flags.utf8_mode > 0 and not get("PYTHONUTF8")
    was_c = turned and "utf" not in (get("LC_ALL") or get("LANG") or "").lower()
    return get("TERM") in ("linux", "vt100", "vt220") or not is_utf8 or was_c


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
