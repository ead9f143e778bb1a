"""Checking many traces: a line for each, and a count of the verdicts."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from perceptron_tui.check.outcome import VERDICTS, Check
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import counted
from perceptron_tui.writing import is_among


class Graded(NamedTuple):
    name: str
    check: Check | None
    error: str = ""
    """Why there is no check."""

    @property
    def summary(self) -> str:
        if self.check:
            return self.check.summary
        cause = self.error.removeprefix(f"{self.name} ")
        return f"error. {cause}" if cause == self.error else f"error. It {cause}"

    def as_json(self) -> dict[str, Any]:
        found = self.check.as_json() if self.check else {"verdict": None, "error": self.error}
        return {"trace": self.name, **found}


def is_folder(name: str) -> bool:
    return name != "-" and os.path.isdir(os.path.expanduser(name))


def traces_in(folder: str, inputs: Sequence[os.stat_result]) -> list[str]:
    """The folder's files in order, except hidden ones and the run's own inputs."""
    try:
        paths = sorted(filter(Path.is_file, Path(os.path.expanduser(folder)).iterdir()))
    except OSError as error:
        raise PerceptronError(f"{folder} cannot be read: {str(error.strerror).lower()}.") from error
    names = [p.name for p in paths if not p.name.startswith(".") and not is_among(p, inputs)]
    if not names:
        raise PerceptronError(f"{folder} has no traces directly in it. Choose another folder.")
    return [os.path.join(folder, name) for name in names]


def grade(names: Iterable[str], check: Callable[[str], Check]) -> Iterator[Graded]:
    """A trace that cannot be read does not stop the rest."""
    for name in names:
        try:
            yield Graded(name, check(name))
        except PerceptronError as error:
            yield Graded(name, None, str(error))


def overview(graded: Sequence[Graded]) -> list[str]:
    """The count of a folder's verdicts, then the traces that fail, then the rest."""
    ordered = sorted(graded, key=lambda each: bool(each.check and each.check.matches))
    return [tally(graded), *(f"{os.path.basename(each.name)}: {each.summary}" for each in ordered)]


def tally(graded: Sequence[Graded]) -> str:
    counts = Counter(each.check.verdict if each.check else "error" for each in graded)
    kinds = VERDICTS | {"error": "error"}
    parts = [f"{counts[name]:,} {words}" for name, words in kinds.items() if counts[name]]
    return f"{counted(len(graded), 'trace')}: {', '.join(parts)}."
