"""Writing files whole or not at all, and CSV that a spreadsheet will not run."""

import csv
import io
import os
import re
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.text import printable

_NUMBER = re.compile(r"[-+]?[\d.,' ]*\d[.,]?([eE][-+]?\d+)?%?")


def inert(text: str) -> str:
    """Users' text for a CSV cell: no control characters, and never a formula.

    >>> inert("=1+1"), inert("-1"), inert("setosa")
    ("'=1+1", '-1', 'setosa')
    """
    text = printable(text)
    return "'" + text if is_formula(text) else text


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it. A lone + or - is a class's name, and stays text."""
    text = text.strip()
    return len(text) > 1 and text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. Pass users' text through `inert` first."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a place that cannot be written, or must not be."""
    if os.path.exists(path):
        if any(os.path.exists(source) and path.samefile(source) for source in inputs):
            raise PerceptronError(f"{path} is an input, and is never written. Choose another name.")
        if not path.is_file():
            raise PerceptronError(f"{path} is not an ordinary file. Choose another name.")
    elif not os.path.isdir(path.parent):
        raise PerceptronError(f"{path}: there is no folder {path.parent}. Choose another place.")


def write_whole(path: Path, pieces: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Replace the file in one move, once all of it is on disk."""
    check_target(path, inputs)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        try:
            with draft.open("x", encoding="utf-8", newline="") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PerceptronError(
            f"{path}: could not be written ({error.strerror}). Choose another place."
        ) from error
