"""The rate at each visit, as a multiple of the one that the units hold."""

from typing import NamedTuple

from perceptron_tui.data.features import Floats, Ints


class Steady(NamedTuple):
    steady: bool = True
    """numba takes no tuple without a member."""

    def rate(self, i: int, epochs: int, updates: int, visits: int) -> float:
        return 1.0


class Varied(NamedTuple):
    rates: Floats
    """For each class."""
    codes: Ints
    decay: float
    """K in K / (K + t), or 0 for none."""
    decay_by: int
    """Whether t counts earlier epochs, updates or visits."""

    def rate(self, i: int, epochs: int, updates: int, visits: int) -> float:
        rate: float = self.rates[self.codes[i]]
        if self.decay:
            earlier = epochs if self.decay_by == 0 else updates if self.decay_by == 1 else visits
            return rate * self.decay / (self.decay + earlier)
        return rate
