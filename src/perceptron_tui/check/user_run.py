"""The weights that a user's own program went through, whether it printed them or was recorded."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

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
    places: Floats | float = np.inf
    """For each column, the decimal places that it was rounded to, or inf if it was not."""
    digits: Floats | float = np.inf
    """The same for significant digits."""
    times_last_printed: int = 1
    conversion: str = ""
    """A sentence on how the user's numbers were turned into these, if they were."""

    def rounding(self, states: int | slice) -> Floats:
        """How far printing may have moved each number of these states."""
        exponents = np.floor(np.log10(np.abs(self.weights[states]) + 1e-300)) + 1 - self.digits
        return np.asarray(0.5 * 10 ** np.maximum(-self.places, exponents))

    def tolerance(self, states: int | slice) -> Floats:
        """The rounding, and the error that floating point gathers, even with 32 bits."""
        early = np.where(np.isfinite(self.weights[:20]), self.weights[:20], 0)
        size = np.abs(self.weights[states]).max(-1, keepdims=True, initial=np.abs(early[:3]).max())
        error = self.rounding(states) + size * (2e-6 if (early % 1).any() else 1e-12)
        return np.where(np.isfinite(error), error, 0.0)
