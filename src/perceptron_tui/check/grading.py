"""Checking many traces: a line for each, and a count of the verdicts."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perceptron_tui.check.outcome import VERDICTS, Check
from perceptron_tui.check.program import is_program
from perceptron_tui.errors import PerceptronError
from perceptron_tui.text import counted


@dataclass(frozen=True)
class Graded:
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


def traces_in(folder: str, inputs: Iterable[Path]) -> list[str]:
    """Its files by name, but for hidden ones and the run's own inputs."""
    own = {path.resolve() for path in inputs}
    try:
        names = [
            os.path.join(folder, path.name)
            for path in sorted(Path(os.path.expanduser(folder)).iterdir())
            if path.is_file() and not path.name.startswith(".") and path.resolve() not in own
        ]
    except OSError as error:
        raise PerceptronError(f"{folder} cannot be read: {str(error.strerror).lower()}.") from error
    if not names:
        raise PerceptronError(f"{folder} has no traces directly in it. Choose another folder.")
    return names


def programs_in(folder: str) -> list[str]:
    if names := [name for name in traces_in(folder, []) if is_program(name)]:
        return names
    raise PerceptronError(f"{folder} has no .py or .ipynb file directly in it.")


def grade(names: Iterable[str], check: Callable[[str], Check]) -> Iterator[Graded]:
    """A trace that cannot be read does not stop the rest."""
    for name in names:
        try:
            yield Graded(name, check(name))
        except PerceptronError as error:
            yield Graded(name, None, str(error))


def overview(graded: Sequence[Graded]) -> list[str]:
    """Of one folder: the count, then the traces that fail, then the rest."""
    ordered = sorted(graded, key=lambda each: bool(each.check and each.check.matches))
    return [tally(graded), *(f"{os.path.basename(each.name)}: {each.summary}" for each in ordered)]


def tally(graded: Sequence[Graded]) -> str:
    counts = Counter(each.check.verdict if each.check else "error" for each in graded)
    parts = [f"{counts[name]:,} {name}" for name in (*VERDICTS, "error") if counts[name]]
    return f"{counted(len(graded), 'trace')}: {', '.join(parts)}."
