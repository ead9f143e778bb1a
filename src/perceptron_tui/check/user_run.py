"""The weights that a user's own program went through, whether it printed them or was recorded."""

from dataclasses import dataclass
from typing import Literal

from perceptron_tui.data.features import Floats, Ints


@dataclass(frozen=True, eq=False)
class UserRun:
    weights: Floats
    """A row for each state, bias first. With many classes, one vector comes after another."""
    lines: Ints
    """For each of those numbers, the line that printed it or last changed it, from 1."""
    weights_from: tuple[str, ...]
    """Where the weights were found, as --weights would name them."""
    has_bias: bool = True
    """If no bias was found, its column holds zeros."""
    recorded: bool = False
    """Whether it was seen as it ran. Then row 0 is the start, and nothing is missing or rounded."""
    ending: Literal["finished", "stopped", "crashed"] = "finished"
    """A program is stopped when it reaches the limit on its time or on what is recorded."""
    error: str = ""
    """What it crashed with."""
    source: tuple[str, ...] = ()
    """The lines of a recorded program."""
