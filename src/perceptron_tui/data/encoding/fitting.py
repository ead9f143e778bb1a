"""Learning an encoding from the training rows, and from no others."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from perceptron_tui.data.classes import merge_spellings
from perceptron_tui.data.encoding.applying import features_of
from perceptron_tui.data.encoding.columns import feature_names, texts_in
from perceptron_tui.data.encoding.encoders import GAP, Encoder, Encoding, Kind
from perceptron_tui.data.encoding.words import bags_in
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features, Ints
from perceptron_tui.data.table import Table

Encode = Callable[[Ints, Ints], tuple[Encoding, Features]]
"""Given the numbers of the rows to learn an encoding from, and of the rows to apply it to."""


def encoder_of(
    table: Table, columns: Sequence[int], kinds: Mapping[int, Kind], fill: bool
) -> Encode:
    return partial(_encode, table, columns, kinds, fill)


def _encode(
    table: Table,
    columns: Sequence[int],
    kinds: Mapping[int, Kind],
    fill: bool,
    training: Ints,
    rows: Ints,
) -> tuple[Encoding, Features]:
    encoding = fit_encoding(table, columns, kinds, training - 1, fill)
    return encoding, features_of(table, columns, rows - 1, encoding)


def fit_encoding(
    table: Table, columns: Sequence[int], kinds: Mapping[int, Kind], training: Ints, fill: bool
) -> Encoding:
    """`kinds` has the columns that are not numbers, and `training` the indices of the rows."""
    if not (kinds or fill):
        return Encoding()
    encoders = []
    for column, name in zip(columns, feature_names(table, columns), strict=True):
        if kinds.get(column) == "category":
            encoders.append(Encoder(name, "category", _values(table, column, training)))
        elif kinds.get(column) == "words":
            encoders.append(Encoder(name, "words", _words(table, column, training)))
        else:
            encoders.append(Encoder(name, fill=_median(table, column, training) if fill else None))
    return Encoding(tuple(encoders))


def _values(table: Table, column: int, training: Ints) -> tuple[str, ...]:
    """Merged and sorted as classes are. The gap is first, so that of two it has no feature."""
    _, names = merge_spellings(*texts_in(table, column, training))
    return tuple(sorted(names.values(), key=lambda value: value != GAP))


def _words(table: Table, column: int, training: Ints) -> tuple[str, ...]:
    bags, codes = bags_in(table, column)
    used = bags.take(np.flatnonzero(np.bincount(codes[training]))).words
    if not len(used):
        raise PerceptronError(
            f"{table.name}: {table.title(column)} has no words in the training rows. Leave it out."
        )
    return tuple(bags.vocabulary[word] for word in np.flatnonzero(np.bincount(used)).tolist())


def _median(table: Table, column: int, training: Ints) -> float:
    numbers = table.numbers[training, column]
    numbers = numbers[np.isfinite(numbers)]
    # Halfway between two decimals is a decimal too, which keeps the arithmetic exact.
    return float(f"{np.median(numbers):.15g}") if len(numbers) else 0.0
