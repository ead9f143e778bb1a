"""The process that runs the command line."""

import gc
import os
import signal
import sys
from typing import NoReturn


def run() -> NoReturn:
    # On a busy machine, BLAS's threads wait for each other: small products took 20 times as long.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python looks for garbage every 700 objects, which takes an eighth of a short command's time.
    gc.set_threshold(50_000)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # So that `train | head` ends quietly.
    # Files and pipes get UTF-8 everywhere. Windows would give them a code page that loses letters.
    encoding = None if sys.stdout.isatty() else "utf-8"
    sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        from perceptron_tui.cli.main import main

        status = main(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    sys.stderr.flush()
    # A normal exit would wait for a compiler that is no longer needed, then free every object.
    os._exit(status)


if __name__ == "__main__":
    run()
