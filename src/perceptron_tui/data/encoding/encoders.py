"""What was learnt from the training rows about each column. A model stores it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Kind = Literal["number", "category", "words"]
GAP = "?"
"""A category's value for an empty cell."""


@dataclass(frozen=True)
class Encoder:
    name: str
    kind: Kind = "number"
    values: tuple[str, ...] = ()
    """A category's values, or the words."""
    fill: float | None = None
    """What a gap among numbers becomes. Without it, the row cannot be used."""

    @property
    def marked(self) -> tuple[str, ...]:
        """The values that have a feature. Of a category's two, the later says it all."""
        return self.values[1:] if self.kind == "category" and len(self.values) == 2 else self.values

    @property
    def width(self) -> int:
        return 1 if self.kind == "number" else len(self.marked)


@dataclass(frozen=True)
class Encoding:
    encoders: tuple[Encoder, ...] = ()
    """One for each column in use; or none, if every column is a number that is used as it is."""

    @property
    def width(self) -> int:
        return sum(encoder.width for encoder in self.encoders)

    @cached_property
    def places(self) -> list[range]:
        """Each encoder's features."""
        places, start = [], 0
        for encoder in self.encoders:
            places.append(range(start, start + encoder.width))
            start += encoder.width
        return places

    @cached_property
    def flags(self) -> frozenset[int]:
        """The features of categories and words, which are 0 or 1."""
        pairs = zip(self.encoders, self.places, strict=True)
        return frozenset(place for each, own in pairs if each.kind != "number" for place in own)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A word is named by itself, unless another feature has that name."""
        groups = [_names(encoder) for encoder in self.encoders]
        uses = Counter(name for group in groups for name in group)
        return tuple(
            f"{encoder.name}:{name}" if encoder.kind == "words" and uses[name] > 1 else name
            for encoder, group in zip(self.encoders, groups, strict=True)
            for name in group
        )


def _names(encoder: Encoder) -> tuple[str, ...]:
    if encoder.kind == "category":
        return tuple(f"{encoder.name}={value}" for value in encoder.marked)
    return encoder.values if encoder.kind == "words" else (encoder.name,)
