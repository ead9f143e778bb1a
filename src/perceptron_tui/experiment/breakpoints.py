"""Conditions on an update that stop a run."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["causes", "turns_wrong", "turns_right", "on_the_line", "at_most"]
WORDING: dict[Kind, str] = {
    "causes": "row {} causes an update",
    "turns_wrong": "row {} turns wrong",
    "turns_right": "row {} turns right",
    "on_the_line": "a score exactly on the line causes an update",
    "at_most": "at most {} rows are wrong",
}
ROW_KINDS = ("causes", "turns_wrong", "turns_right")


@dataclass(frozen=True)
class Breakpoint:
    kind: Kind
    number: int = 0
    """A row, or the count for `at_most`."""
    held_out: bool = False

    @property
    def words(self) -> str:
        words = WORDING[self.kind].format(self.number).replace(" 1 rows are", " 1 row is")
        return f"held-out {words}" if self.held_out else words
