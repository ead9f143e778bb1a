"""How a table becomes features. It is learned from the training rows, and a model stores it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_tui.data.classes import ClassMapping
from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints, is_worth_it
from perceptron_tui.data.fields import Field, NumberFields, in_a_row
from perceptron_tui.data.limits import MAX_VALUE, check_shape, check_sparse
from perceptron_tui.data.polynomial import expand, monomials
from perceptron_tui.data.roles import Roles
from perceptron_tui.data.table import MatrixColumns, Table

# A few times the relative error of one float64 operation.
_ROUNDING = 1e-15


@dataclass(frozen=True)
class Preprocessor:
    """`encode` turns the columns into numbers, and `transform` then expands and scales them."""

    fields: Sequence[Field]
    label: Field
    file_width: int
    classes: ClassMapping
    file_classes: tuple[str, ...] | None = None
    """Every class of the training file, so that a new class is not counted among "the rest"."""
    decimal: str | None = None
    degree: int = 1
    means: tuple[float, ...] | None = None
    deviations: tuple[float, ...] | None = None
    unscaled: str | None = None
    """The value of --unscaled with which the scaling was learned."""
    vectors: frozenset[int] = frozenset()
    """The features that come from a column of vectors, such as embeddings."""

    @staticmethod
    def fit(
        table: Table,
        roles: Roles,
        classes: ClassMapping,
        file_classes: tuple[str, ...] | None,
        training: Ints,
        fill: bool = False,
    ) -> "Preprocessor":
        """`training` has the indices of the rows to learn categories, words and medians from."""
        names = _names(table, roles.features)
        label = Field(table.name_of(roles.label), roles.label, table.heading(roles.label))
        as_they_are = NumberFields(names, roles.features, table.has_header)
        plain = Preprocessor(as_they_are, label, table.width, classes, file_classes, table.decimal)
        if isinstance(table.columns, MatrixColumns):
            if not (roles.kinds or (fill and table.incomplete(roles.features).any())):
                return plain
            check_shape(f"{table.name}, written out with its zeros", table.height, len(names))
        unfitted = (
            Field(name, column, table.heading(column), roles.kinds.get(column, "number"))
            for name, column in zip(names, roles.features, strict=True)
        )
        fields = in_a_row([f.fit(table.columns[f.column], training, fill) for f in unfitted])
        in_vectors = set().union(*table.vectors).difference(roles.kinds)
        vectors = frozenset(field.start for field in fields if field.column in in_vectors)
        return replace(plain, fields=fields, vectors=vectors)

    @cached_property
    def names(self) -> Sequence[str]:
        """The names of the features that `encode` makes. A word is named by itself if it can be."""
        if isinstance(self.fields, NumberFields):
            return self.fields.names
        named = [
            (field, f"{field.name}={value}" if field.kind == "category" else value)
            for field in self.fields
            for value in field.marked or [field.name]
        ]
        uses = Counter(name for _, name in named)
        return tuple(
            f"{field.name}:{name}" if field.kind == "words" and uses[name] > 1 else name
            for field, name in named
        )

    @cached_property
    def is_plain(self) -> bool:
        """Whether every column is a number that is used as it is, so nothing was learned."""
        return isinstance(self.fields, NumberFields) or all(
            field.kind == "number" and field.fill is None for field in self.fields
        )

    @cached_property
    def flags(self) -> frozenset[int]:
        """The features of categories and words, which are 0 or 1."""
        texts = () if self.is_plain else [f for f in self.fields if f.kind != "number"]
        return frozenset(index for field in texts for index in field.places)

    def encode(self, table: Table, columns: Sequence[int], indices: Ints) -> Features:
        """These rows as numbers. `columns` says where this table has each of the fields."""
        if self.is_plain:
            values = table.numbers(columns)
            values = values if len(indices) == table.height else values[indices]
        else:
            values = self._joined(table, columns, indices)
        features = Features.from_values(values, self.names)
        if features.largest[largest := int(features.largest.argmax())] > MAX_VALUE:
            if not self.is_plain:
                largest = next(at for at, f in enumerate(self.fields) if largest in f.places)
            table.check_size(columns[largest])
        return features

    def _joined(self, table: Table, columns: Sequence[int], indices: Ints) -> Any:
        """All the fields' features: an array, or a sparse matrix if they are mostly zeros."""
        pairs = zip(self.fields, columns, strict=True)
        parts = [field.cells(table.columns[column], indices) for field, column in pairs]
        shape = len(indices), len(self.names)
        stored = sum(int(np.count_nonzero(values)) for _, _, values in parts)
        if is_worth_it(*shape, stored):
            from scipy.sparse import csr_array

            check_sparse(table.name, shape[1], stored)
            rows, features, values = map(np.concatenate, zip(*parts, strict=True))
            return csr_array((values, (rows, features)), shape)
        check_shape(table.name, *shape)
        dense = np.zeros(shape)
        for rows, features, values in parts:
            dense[rows, features] = values
        return dense

    def fit_transform(
        self, columns: Features, degree: int, standardize: bool, unscaled: str | None
    ) -> tuple["Preprocessor", Features]:
        """Learn the scaling from the encoded training rows, and apply it to them.

        Categories, words and their products stay 0 or 1, since scaling would give the rarest value
        the largest weight. `unscaled` may name "vectors" and "noise" to leave alone as well.
        """
        fitted = replace(self, degree=degree, means=None, deviations=None, unscaled=unscaled)
        features = expand(columns, degree)
        if not standardize:
            return fitted, features
        skipped = (unscaled or "").split(",")
        kept = self.flags | self.vectors if "vectors" in skipped else self.flags
        numbers, scaled = features, np.ones(features.count, bool)
        if kept:
            scaled[:] = [not kept.issuperset(term) for term in monomials(columns.count, degree)]
            numbers = features.select(np.flatnonzero(scaled))
        if numbers.is_sparse:
            check_shape("--standardize fills in the zeros", len(numbers), numbers.count)
        means, deviations = np.zeros(features.count), np.ones(features.count)
        means[scaled], deviations[scaled] = _moments(numbers.rows())
        if "noise" in skipped and (noise := self.noise(columns)):
            noisy = [not noise.isdisjoint(term) for term in monomials(columns.count, degree)]
            deviations[noisy] = np.maximum(deviations[noisy], 1)
        fitted = replace(fitted, means=tuple(means.tolist()), deviations=tuple(deviations.tolist()))
        return fitted, _standardized(features, means, deviations)

    def noise(self, columns: Features) -> frozenset[int]:
        """The features that vary only by rounding, such as 1e-33 beside ordinary values.

        A feature is measured against its own size and that of the largest other number, so a table
        that is all in tiny units has none. Sizes above 1 count as 1, so that a column of timestamps
        does not make ordinary measurements look like noise.
        """
        numbers = np.setdiff1d(np.arange(columns.count), list(self.flags))
        values, sizes = columns.select(numbers).rows(), columns.largest[numbers]
        ranges = np.ptp(values, axis=0)
        rounding = _ROUNDING * np.maximum(sizes, min(1, sizes.max(initial=0)))
        return frozenset(numbers[(ranges > 0) & (ranges <= rounding)].tolist())

    def transform(self, columns: Features) -> Features:
        """Encoded rows as the features that are trained on."""
        features = expand(columns, self.degree)
        if self.means is None:
            return features
        return _standardized(features, np.array(self.means), np.array(self.deviations))


def _names(table: Table, columns: Sequence[int]) -> Sequence[str]:
    if isinstance(table.columns, MatrixColumns) and columns == table.columns.features:
        return table.columns.names or IndexedNames(len(columns))
    names = [table.name_of(column) for column in columns]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({column + 1})" for name, column in zip(names, columns, strict=True)]


def _moments(values: Floats) -> tuple[Floats, Floats]:
    constant = (values == values[0]).all(axis=0)
    # Rounding in the mean of a constant column must not be blown up into a feature.
    means = np.where(constant, values[0], values.mean(axis=0))
    deviations = values.std(axis=0)
    deviations[constant | (deviations == 0)] = 1
    return means, deviations


def _standardized(features: Features, means: Floats, deviations: Floats) -> Features:
    moved = np.flatnonzero((means != 0) | (deviations != 1))
    if not features.is_sparse or 2 * len(moved) >= features.count:
        values = features.rows() - means
        values /= deviations
        return Features.from_values(values, features.names, decimal=False)
    from scipy.sparse import csr_array, hstack

    # The other columns keep their zeros, so the rows stay sparse.
    kept = np.setdiff1d(np.arange(features.count), moved)
    scaled = csr_array((features.select(moved).rows() - means[moved]) / deviations[moved])
    values = hstack([features.values[:, kept], scaled], format="csr")
    return Features.from_values(values[:, np.argsort([*kept, *moved])], features.names, False)
