"""Failures that we expect, each with a message for a person."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


class PerceptronError(ValueError):
    """Bad input. The message names the place, the cause and the way out."""


@dataclass(frozen=True)
class Choice:
    """One answer to a Question: what to show, and the options that it sets."""

    text: str
    options: Mapping[str, str]


class Question(PerceptronError):
    """The input can be read in several ways. The first choice is the best guess."""

    def __init__(
        self, question: str, way_out: str, choices: Sequence[Choice], preview: list[list[str]]
    ) -> None:
        super().__init__(f"{question} {way_out}")
        self.question = question
        self.choices = choices
        self.preview = preview
        self._way_out = way_out

    def __reduce__(self) -> tuple[object, ...]:
        return Question, (self.question, self._way_out, self.choices, self.preview)


def check_flag(name: str, value: object) -> None:
    """Any text counts as true in Python, so "no" would switch an option on."""
    if value not in (True, False):
        raise PerceptronError(f"{name} must be True or False, not {value!r}.")


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work."""


Progress = Callable[[float], None]
"""Called now and then with the share of the work done. It may raise Cancelled."""


def unwatched(_share: float) -> None:
    """The progress callback for work that nobody watches."""
