"""Running a user's script or notebook in a process of its own, under the recorder."""

import ctypes
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from perceptron_tui.check.recording import Recording
from perceptron_tui.errors import PerceptronError, Progress, unwatched

_SECONDS_TO_WRITE = 5
_MAGIC = re.compile(r"^([ \t]*)((?:%{1,2}[a-z]|![^=]).*)", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    path: Path
    python: str | None = None
    seconds: float = 10
    weights: str = ""
    arguments: tuple[str, ...] = ()


def record(program: Program, progress: Progress = unwatched, in_a_copy: bool = False) -> Recording:
    """Run the program here, or in a copy of its folder, with no keyboard and no screen."""
    path, name = program.path.expanduser().absolute(), str(program.path)
    text, python = _text_of(path, name), _interpreter(program.python)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        output, job = Path(scratch, "recording.json"), Path(scratch, "job.json")
        try:
            if in_a_copy:
                hidden = shutil.ignore_patterns(".*", "__pycache__", "venv", Path(scratch).name)
                copy = Path(scratch, "copy")
                shutil.copytree(
                    path.parent,
                    copy,
                    ignore=hidden,
                    copy_function=shutil.copy,
                    ignore_dangling_symlinks=True,
                )
                path = copy / path.name
            task = {"path": str(path), "text": text, "output": str(output)}
            job.write_text(json.dumps(vars(program) | task))
            # Beside the copy of the recorder there is no module of ours to hide one of Python's.
            recorder = shutil.copy(Path(__file__).with_name("recorder.py"), scratch)
            child = subprocess.Popen(
                [python, recorder, job],
                cwd=path.parent if in_a_copy else None,
                env=os.environ | {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise PerceptronError(f"{name} could not be started: {error}.") from error
        with _ending(child):
            started = time.monotonic()
            while not output.exists() and child.poll() is None:
                if (spent := time.monotonic() - started) > program.seconds + _SECONDS_TO_WRITE:
                    raise PerceptronError(
                        f"{name} was stuck in one step, and was ended. Give more --seconds."
                    )
                progress(min(spent / program.seconds, 1))
                time.sleep(0.02)
        try:
            return Recording(program.path, json.loads(output.read_bytes()), program.weights)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise PerceptronError(
                f"{name} ended with status {child.returncode} and left no recording. Check that "
                f"it runs by itself under {python}, which must be Python 3.8 or later."
            ) from error


def _text_of(path: Path, name: str) -> str:
    """A script, or a notebook's code cells without the lines that only Jupyter understands."""
    try:
        if path.suffix.lower() != ".ipynb":
            return decode_source(path.read_bytes())
        cells = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        return _MAGIC.sub(r"\1pass  # \2", "\n".join(cell.removesuffix("\n") for cell in code))
    except OSError as error:
        raise PerceptronError(f"{name} cannot be read: {str(error.strerror).lower()}.") from error
    except (ValueError, SyntaxError, LookupError, TypeError) as error:
        raise PerceptronError(f"{name} is not a Python script or a Jupyter notebook.") from error


def _interpreter(given: str | None) -> str:
    if given is None:
        is_active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
        return (is_active and shutil.which("python")) or sys.executable
    if found := shutil.which(os.path.expanduser(given)):
        return os.path.abspath(found)
    raise PerceptronError(f"--python {given} was not found. Give the path of a Python interpreter.")


@contextmanager
def _ending(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Afterwards, end the program and the processes that it started."""
    if sys.platform == "win32":  # Windows has jobs in place of process groups.
        windows = ctypes.windll.kernel32
        job = windows.CreateJobObjectW(None, None)
        windows.AssignProcessToJobObject(job, int(child._handle))
    try:
        yield
    finally:
        if sys.platform == "win32":
            windows.TerminateJobObject(job, 1)
            windows.CloseHandle(job)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
