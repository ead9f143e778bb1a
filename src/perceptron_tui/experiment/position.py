"""A place in a run."""

from typing import NamedTuple


class Position(NamedTuple):
    """How many updates and visits have been made."""

    update: int = 0
    visit: int = 0
