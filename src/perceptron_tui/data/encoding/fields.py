"""The user's own columns, seen through the features that were made of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from perceptron_tui.data.classes import class_key
from perceptron_tui.data.encoding.encoders import GAP, Encoding, Kind
from perceptron_tui.data.encoding.words import bags_of
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features
from perceptron_tui.data.limits import MAX_VALUE
from perceptron_tui.data.parsing.cells import NumberStyle, is_missing
from perceptron_tui.data.text import clipped, listed, plain_number


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    places: range
    """Its columns in a Dataset's `columns`."""
    feature_names: tuple[str, ...]
    values: tuple[str, ...] = ()
    """A category's values, both of them if it has two; or the words."""

    def text(self, features: Features, index: int) -> str:
        """A row's cell, from a Dataset's `columns`. A value that training never saw is empty."""
        columns, values = features.cells(index)
        own = (columns >= self.places.start) & (columns < self.places.stop)
        places = (columns[own] - self.places.start).tolist()
        cells = dict(zip(places, values[own].tolist(), strict=True))
        if self.kind == "number":
            return str(plain_number(cells.get(0, 0.0)))
        if len(self.values) > len(self.places):
            return self.values[1] if cells else self.values[0]
        return " ".join(self.values[place] for place in cells)

    def encode(self, text: str) -> dict[str, float]:
        """The value of each of the field's features, for a cell that holds this text."""
        if self.kind == "number":
            return {self.feature_names[0]: self._number(text)}
        present = set(bags_of([text]).vocabulary) if self.kind == "words" else {self._value(text)}
        marked = self.values[len(self.values) - len(self.places) :]
        pairs = zip(self.feature_names, marked, strict=True)
        return {name: float(value in present) for name, value in pairs}

    def _number(self, text: str) -> float:
        number = NumberStyle().number(text)
        if math.isnan(number) or abs(number) > MAX_VALUE:
            raise PerceptronError(
                f"{clipped(self.name)} needs a number no larger than {MAX_VALUE:g}, not "
                f"'{clipped(text)}'."
            )
        return number

    def _value(self, text: str) -> str:
        key = class_key(GAP if is_missing(text) else text)
        for value in self.values:
            if class_key(value) == key:
                return value
        raise PerceptronError(
            f"{clipped(self.name)} has no value '{clipped(text)}'. Give one of: "
            f"{listed(map(clipped, self.values), len(self.values), 10)}."
        )


class _NumberFields(Sequence[Field]):
    """Made on demand, since sparse rows can have millions."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        place = range(len(self))[at]
        name = self._names[place]
        return Field(name, "number", range(place, place + 1), (name,))


def fields_of(encoding: Encoding, names: Sequence[str]) -> Sequence[Field]:
    """`names` are those of the features that the encoding made."""
    if not encoding.encoders:
        return _NumberFields(names)
    return [
        Field(each.name, each.kind, places, tuple(names[places.start : places.stop]), each.values)
        for each, places in zip(encoding.encoders, encoding.places, strict=True)
    ]
