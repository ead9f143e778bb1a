"""Writing files whole or not at all, and CSV that a spreadsheet will not run."""

import csv
import io
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import printable

_NUMBER = re.compile(r"[-+]?[\d.,' ]*\d[.,]?([eE][-+]?\d+)?%?")
_MAY_BE_FORMULA = re.compile(r"(?m)^ *([=+@]|-(?!\d+(\.\d+)?$))")


def escape_formula(text: str) -> str:
    """Users' text for a CSV cell: no control characters, and never a formula.

    >>> escape_formula("=1+1"), escape_formula("-1"), escape_formula("setosa")
    ("'=1+1", '-1', 'setosa')
    """
    text = printable(text)
    return "'" + text if is_formula(text) else text


def escape_column(texts: list[str]) -> list[str]:
    """The same for a column of cells. One search shows that most columns need no change."""
    if "".join(texts).isprintable() and not _MAY_BE_FORMULA.search("\n".join(texts)):
        return texts
    return list(map(escape_formula, texts))


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it. A lone + or - is a class's name, and stays text."""
    text = text.strip()
    return len(text) > 1 and text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. Pass users' text through `escape_formula` first."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def is_among(path: Path, files: Iterable[os.stat_result]) -> bool:
    return any(os.path.samestat(path.stat(), file) for file in files)


class OutputKind(NamedTuple):
    """A kind of file that a command writes, and how such a file begins."""

    noun: str
    opening: bytes


class AlreadyThere(PerceptronError):
    """An output would replace a file that we did not make."""


@dataclass(frozen=True)
class Output:
    """A file to write for the user. Every output goes through this guard.

    It never replaces an input. Unless the user has confirmed it, it replaces only an empty file
    or an earlier output of the same kind.
    """

    path: Path
    inputs: Sequence[os.stat_result]
    kind: OutputKind | None = None
    confirmed: bool = False

    def check(self) -> None:
        """Call this before the work begins, so that a refusal costs the user no waiting."""
        path = self.path
        if not os.path.exists(path):
            if os.path.isdir(path.parent):
                return
            raise PerceptronError(
                f"{path}: there is no folder {path.parent}. Choose another place."
            )
        if is_among(path, self.inputs):
            raise PerceptronError(f"{path} is an input, and is never written. Choose another name.")
        if not path.is_file():
            raise PerceptronError(f"{path} is not an ordinary file. Choose another name.")
        if not (self.confirmed or self._is_ours()):
            what = f"is not {self.kind.noun}" if self.kind else "already exists"
            raise AlreadyThere(
                f"{path} {what}, so it is not replaced. Choose another name, or delete it."
            )

    def _is_ours(self) -> bool:
        with suppress(OSError), self.path.open("rb") as file:
            start = file.read(4096)
            return not start or bool(self.kind and re.match(self.kind.opening, start))
        return False

    def write(self, pieces: Iterable[str | bytes]) -> None:
        self.check()
        write_whole(self.path, pieces)


def write_whole(path: Path, pieces: Iterable[str | bytes]) -> None:
    """Replace the file in one move, once all of it is on disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(p.encode() if isinstance(p, str) else p for p in pieces)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PerceptronError(
            f"{path}: could not be written ({error.strerror}). Choose another place."
        ) from error
