"""A Request: the data, options, edits, breakpoints and position to open, or to save for later."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple

from perceptron_tui.data.classes import ClassMapping
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.random_points import RandomPoints
from perceptron_tui.data.roles import Roles
from perceptron_tui.data.table import Table
from perceptron_tui.experiment.edits import Edit
from perceptron_tui.experiment.migration import OldRecord
from perceptron_tui.experiment.settings import Settings
from perceptron_tui.readers.examples import example_at
from perceptron_tui.readers.source import Source

Data = Source | Dataset | RandomPoints

Kind = Literal["causes", "turns_wrong", "turns_right", "on_the_line", "at_most"]
WORDING: dict[Kind, str] = {
    "causes": "row {} causes an update",
    "turns_wrong": "row {} becomes wrong",
    "turns_right": "row {} becomes right",
    "on_the_line": "a score exactly on the line causes an update",
    "at_most": "at most {} rows are wrong",
}
ROW_KINDS = ("causes", "turns_wrong", "turns_right")


@dataclass(frozen=True)
class Breakpoint:
    """A condition on an update that stops the run."""

    kind: Kind
    number: int = 0
    """A row, or the count for `at_most`."""
    held_out: bool = False
    """Whether it is a test row. Saved state stores the field under this name."""

    @property
    def words(self) -> str:
        words = WORDING[self.kind].format(self.number).replace(" 1 rows are", " 1 row is")
        return f"test {words}" if self.held_out else words


class Position(NamedTuple):
    """A point in a run: how many updates and visits have been made."""

    update: int = 0
    visit: int = 0


def is_program(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".py", ".ipynb")


def new_key() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Resolved:
    """The columns and classes that some options led to, so that they are never guessed again."""

    options: dict[str, str]
    width: int
    roles: Roles
    classes: ClassMapping


@dataclass(frozen=True)
class Request:
    data: Data
    settings: Settings = field(default_factory=Settings)
    edits: tuple[Edit, ...] = ()
    breakpoints: tuple[Breakpoint, ...] = ()
    position: Position = field(default_factory=Position)
    fingerprint: str | None = None
    """A hash of the data as it was when the edits, breakpoints and position were set."""
    model_settings: Settings | None = field(default=None, compare=False)
    """Under these settings, update 0 is the user's own model, which the data is named after."""
    key: str = field(default_factory=new_key)
    """The name of the file in which it is saved."""
    resolved: Resolved | None = field(default=None, compare=False)
    old: OldRecord | None = None
    saved_at: float = field(default=0, compare=False)
    resumed: tuple[str, float] | None = field(default=None, compare=False)
    """The key and time of the record that it came from, to delete once this one is saved."""
    overshadows: bool = field(default=False, compare=False)
    """Whether the user could resume an earlier opening of the same file."""
    notices: tuple[str, ...] = field(default=(), compare=False)
    tables: dict[object, Table] = field(default_factory=dict, compare=False)
    """A cache of the parsed file, shared with the requests that are made from this one."""
    program: Any = field(default=None, compare=False)
    """What to step through in place of training: a Program, its Recording, or a trace's Source."""
    weights: str = ""
    """Where the program keeps its weights, as --weights names them."""

    @property
    def path(self) -> Path | None:
        return self.data.path if isinstance(self.data, Source) else None

    @property
    def origin(self) -> Path | RandomPoints | None:
        """Where to read the data again. It is None for piped data and arrays."""
        if isinstance(self.data, RandomPoints):
            return self.data
        return self.path and self.path.resolve()

    @property
    def is_a_program(self) -> bool:
        """Whether the file is Python, so that its data can be had only by running it."""
        return self.path is not None and is_program(self.path)

    @property
    def from_debug(self) -> bool:
        """Whether a script gave the data to `debug`, and so can give it again."""
        return isinstance(self.data, Dataset) and self.fingerprint is not None

    def title_at(self, update: int) -> str:
        """A user's model is named only while the weights that are shown are its own."""
        now, own = self.settings, self.model_settings
        if own and (update or (now.rule, now.data) != (own.rule, own.data)):
            return now.given.get("rule", now.default("rule"))
        return PurePath(self.data.name).name

    @property
    def seeds_data(self) -> bool:
        """Whether the seed chooses the training rows."""
        return isinstance(self.data, RandomPoints) or bool(self.settings.split)

    @property
    def holds_work(self) -> bool:
        return bool(self.edit_count or self.breakpoints)

    @property
    def edit_count(self) -> int:
        return len(self.old.edits if self.old else self.edits)

    @property
    def file_arguments(self) -> list[str]:
        """How a command line names the data."""
        name = self.data.name
        if isinstance(self.data, RandomPoints):
            return ["--random", self.data.shape]
        if example := example_at(self.path):
            return ["--example", example]
        if self.path is None:
            return ["-" if isinstance(self.data, Source) else "FILE"]
        return [f"./{name}" if name.startswith("-") else name]

    def noting(self, notice: str) -> "Request":
        return replace(self, notices=(*self.notices, notice))

    def answered(self, options: Mapping[str, str]) -> "Request":
        if "weights" in options:
            return replace(self, weights=options["weights"])
        return replace(self, settings=self.settings.changed(options))
