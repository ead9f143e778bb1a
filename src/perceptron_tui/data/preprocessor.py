"""How a table becomes features. It is learned from the training rows, and a model stores it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perceptron_tui.data.classes import ClassMapping
from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints
from perceptron_tui.data.fields import Field, NumberFields, feature_names, in_a_row, joined
from perceptron_tui.data.limits import MAX_VALUE, check_shape
from perceptron_tui.data.missing import check_sizes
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
    """Every class of the training file, which tells "the rest" from a class that it never had."""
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
        names, fields = _names(table, roles.features), []
        is_matrix = isinstance(table.columns, MatrixColumns)
        if is_matrix and not (roles.kinds or (fill and table.incomplete(roles.features).any())):
            plain = NumberFields(names, roles.features, table.has_header)
        else:
            if is_matrix:
                check_shape(f"{table.name}, written out with its zeros", table.height, len(names))
            plain = None
            for name, column in zip(names, roles.features, strict=True):
                field = Field(
                    name, column, table.heading(column), roles.kinds.get(column, "number")
                )
                fields.append(field.fit(table.columns[column], training, fill))
        label = Field(table.name_of(roles.label), roles.label, table.heading(roles.label))
        placed = in_a_row(fields)
        in_vectors = {column for vector in table.vectors for column in vector}
        return Preprocessor(
            plain or placed,
            label,
            table.width,
            classes,
            file_classes,
            table.decimal,
            vectors=frozenset(
                each.start for each in placed if each.column in in_vectors and each.kind == "number"
            ),
        )

    @cached_property
    def names(self) -> Sequence[str]:
        """The names of the features that `encode` makes."""
        return feature_names(self.fields)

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
        return frozenset(place for field in texts for place in field.places)

    def encode(self, table: Table, columns: Sequence[int], indices: Ints) -> Features:
        """These rows as numbers. `columns` says where this table has each of the fields."""
        if self.is_plain:
            values = table.numbers(columns)
            values = values if len(indices) == table.height else values[indices]
        else:
            pairs = zip(self.fields, columns, strict=True)
            blocks = [field.transform(table.columns[column], indices) for field, column in pairs]
            values = joined(table.name, blocks, len(indices))
        features = Features.from_values(values, self.names)
        if features.largest[largest := int(features.largest.argmax())] > MAX_VALUE:
            if not self.is_plain:
                largest = next(at for at, f in enumerate(self.fields) if largest in f.places)
            check_sizes(table, [columns[largest]])
        return features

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
        numbers, scaled = features, np.ones(features.count, bool)
        skipped = (unscaled or "").split(",")
        if kept := self.flags | self.vectors if "vectors" in skipped else self.flags:
            terms = monomials(columns.count, degree)
            scaled = np.array([not kept.issuperset(term) for term in terms])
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
        places = np.setdiff1d(np.arange(columns.count), list(self.flags))
        values, sizes = columns.select(places).rows(), columns.largest[places]
        ranges = np.ptp(values, axis=0)
        rounding = _ROUNDING * np.maximum(sizes, min(1, sizes.max(initial=0)))
        return frozenset(places[(ranges > 0) & (ranges <= rounding)].tolist())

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
