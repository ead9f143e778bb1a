"""Starting the app on a terminal, from the command line or from Python."""

import locale
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from textual.events import Key

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.debugger.changes import Change, changes_of
from perceptron_tui.debugger.edits import Edit
from perceptron_tui.debugger.request import Data
from perceptron_tui.debugger.saved import first_request, recent, resuming
from perceptron_tui.debugger.settings import Settings
from perceptron_tui.engine.fitted import adopt
from perceptron_tui.engine.options import Rule
from perceptron_tui.engine.problem import Problem
from perceptron_tui.tui.app import PerceptronApp
from perceptron_tui.tui.controller import Controller

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGTSTP", "SIGCONT", "SIGWINCH")


def launch(
    data: Data | None,
    settings: Settings,
    *,
    resume: bool = False,
    ascii_only: bool = False,
    no_mouse: bool = False,
    theme: str | None = None,
) -> int:
    """Run the app and return its exit status."""
    request = None if data is None else first_request(data, settings, resume)
    if data is None and resume:
        request = next((resuming(saved, settings) for saved in recent()), None)
    with _terminal():
        app = PerceptronApp(request, settings, ascii_only or _is_plain_terminal(), theme)
        return _run(app, mouse=not no_mouse)


def _run(app: PerceptronApp, mouse: bool = True) -> int:
    app.run(mouse=mouse)
    app.controller.autosave.flush()
    return app.return_code or 0


class _Returning(Controller):
    """Edits to the caller's data go back to the caller, so quitting does not lose them."""

    def __init__(self, app: PerceptronApp, settings: Settings, dataset: Dataset) -> None:
        super().__init__(app, app.typeahead, settings)
        self._dataset = dataset
        self.edits: tuple[Edit, ...] = ()

    def refresh(self) -> None:
        if self.opened and (request := self.opened.workspace.request).data is self._dataset:
            self.edits = self.exported_edits = request.edits
        super().refresh()


def debug(
    X: "ArrayLike | Dataset",
    y: "ArrayLike | str | None" = None,
    rule: Rule | None = None,
    *,
    classes: str | Sequence[Any] | None = None,
    model: Any = None,
) -> list[Change]:
    """Open the app on arrays, on a Dataset, or on a DataFrame and its label column's name.

    With a fitted linear `model` it opens on that model's mistakes. It returns the edits made.
    """
    if model is not None and (isinstance(X, Dataset) or rule is not None or classes is not None):
        raise PerceptronError(
            "A model has its own weights and classes. Give just debug(X, y, model=model), with X "
            "as model.predict takes it."
        )
    if isinstance(X, Dataset):
        if classes is not None:
            raise PerceptronError("A Dataset has its classes already. Give classes= to load.")
        dataset = X
    elif model is None:
        dataset = Dataset.from_arrays(*_with_labels(X, y), classes=classes)
    else:
        dataset, rule = adopt(model, *_with_labels(X, y))
    Problem(dataset, rule or Rule())  # A rule that does not fit is an exception, not a dialog.
    if not (sys.__stdout__ and sys.__stdout__.isatty()):
        raise PerceptronError("debug needs a terminal. Elsewhere, use train or fit.")
    settings = Settings.of(rule or Rule()).with_transform(dataset.transform)
    with _terminal():
        app = PerceptronApp(first_request(dataset, settings), settings, _is_plain_terminal())
        app.controller = controller = _Returning(app, settings, dataset)
        if model is not None:
            app.typeahead.add(Key("m", "m"))  # It lists the mistakes once the data is open.
        _run(app)
    return changes_of(dataset, controller.edits, X.index if hasattr(X, "iloc") else None)  # type: ignore[union-attr]


def _with_labels(X: Any, y: Any) -> tuple[Any, Any]:
    if hasattr(X, "columns") and (y is None or isinstance(y, str)):
        label = X.columns[-1] if y is None else y
        if label not in X.columns:
            raise PerceptronError(f"X has no column '{label}'.")
        return X.drop(columns=label), X[label]
    if y is None:
        raise PerceptronError("debug needs the labels too: debug(X, y).")
    return X, y


def _is_plain_terminal() -> bool:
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
