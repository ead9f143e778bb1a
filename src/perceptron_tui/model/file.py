"""A trained model in a JSON file, with no number rounded and all that is needed to use it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import comb
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from perceptron_tui.data import limits
from perceptron_tui.data.classes import ClassMapping, class_key
from perceptron_tui.data.features import Features, IndexedNames
from perceptron_tui.data.fields import Field, NumberFields, in_a_row
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.data.roles import Kind
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Classifier, Criterion
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.kernels import GramRows, Kernel
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.model.voted import MOST_VOTE_CELLS, Voted
from perceptron_tui.readers.source import Source
from perceptron_tui.text import plain_number
from perceptron_tui.writing import OutputKind

FORMAT, VERSION = "perceptron-tui model", 3
MODEL_FILE = OutputKind("a model", rb'\{\s*"format":\s*"perceptron-tui model"')
_MOST_BYTES = 1_000_000_000
_LARGEST = 1e250

_Name = Annotated[str, Meta(min_length=1)]
_Number = int | float | Annotated[str, Meta(pattern=r"^-?\d+(/0*[1-9]\d*)?$")]
_Count = Annotated[int, Meta(ge=0, le=2**62)]
_Cell = Annotated[float, Meta(ge=-limits.MAX_VALUE, le=limits.MAX_VALUE)]
_Degree = Annotated[int, Meta(ge=1, le=limits.MAX_DEGREE)]


class _Stamp(Struct):
    format: str
    version: int


class _Column(Struct):
    number: int
    name: str


class _Encoder(Struct):
    name: str
    kind: Kind = "number"
    values: tuple[str, ...] = ()
    fill: _Cell | None = None


class _Kernel(Struct, omit_defaults=True):
    name: Literal["linear", "poly", "rbf"]
    degree: _Degree
    offset: _Number
    gamma: Annotated[float, Meta(ge=0, le=_LARGEST)]
    exact: bool
    rows: list[list[_Cell]]
    places: list[list[_Count]] | None = None
    """For sparse rows, the feature that each value belongs to."""


class _Voter(Struct):
    votes: _Count
    places: list[_Count]
    counts: list[Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]]


class _Vote(Struct, omit_defaults=True):
    bias_unit: _Number
    weight_unit: _Number
    voters: Annotated[list[_Voter], Meta(min_length=1)]
    cutoff: _Number = 0


class _File(Struct):
    """docs/reference/json.md explains the fields. Those with defaults are not in version 1."""

    positive: _Name | None
    negative: _Name | None
    columns: tuple[_Column, ...]
    label: _Column
    file_width: int
    degree: _Degree
    means: tuple[float, ...] | None
    deviations: tuple[Annotated[float, Meta(gt=0)], ...] | None
    bias: _Number | list[_Number] | None
    weights: list[_Number | list[_Number]] | None
    threshold: _Number
    tie: Literal["mistake", "positive", "negative"]
    classes: Annotated[tuple[_Name, ...], Meta(max_length=limits.MAX_CLASSES)] = ()
    file_classes: tuple[str, ...] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoders: tuple[_Encoder, ...] = ()
    numbered: IndexedNames | None = None
    """It stands for the columns when they are too many to list."""
    places: list[_Count] | None = None
    """The features, from 0, that the weights are for. Every other weight is zero."""
    alphas: list[_Number] | None = None
    kernel: _Kernel | None = None
    vote: _Vote | None = None


@dataclass(frozen=True)
class Model:
    preprocessor: Preprocessor
    classifier: Classifier

    def as_text(self) -> str:
        fitted, names, model = self.preprocessor, self.preprocessor.names, self.classifier
        numbered = isinstance(names, IndexedNames) and len(names) > limits.MAX_FEATURES
        columns = () if numbered else fitted.fields
        encoded = () if fitted.is_plain else columns
        fields = {
            "format": FORMAT,
            # Only a vote's cutoff needs version 3, since a reader of version 2 would ignore it.
            "version": 3 if isinstance(model, Voted) and model.criterion.threshold else 2,
            "positive": fitted.classes.positive,
            "negative": fitted.classes.negative,
            "classes": fitted.classes.many,
            "file_classes": fitted.file_classes,
            "columns": [_Column(each.column + 1, each.heading) for each in columns],
            **({"numbered": names} if numbered else {}),
            "label": _Column(fitted.label.column + 1, fitted.label.heading),
            "file_width": fitted.file_width,
            "decimal": fitted.decimal,
            "encoders": [_Encoder(e.name, e.kind, e.values, e.fill) for e in encoded],
            "degree": fitted.degree,
            "means": fitted.means,
            "deviations": fitted.deviations,
            **_write_classifier(model),
        }
        # Each key gets one line, since a line for each number would treble a kernel's size.
        lines = (f'  "{key}": {msgspec.json.encode(fields[key]).decode()}' for key in fields)
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        if len(text) > _MOST_BYTES:
            raise PerceptronError("The model would be over 1 GB. Train on fewer rows or epochs.")
        return text

    @staticmethod
    def read(source: Source) -> "Model":
        with source.open() as opened:
            content = opened.read(_MOST_BYTES).removeprefix(b"\xef\xbb\xbf")
        stamp = _Stamp("", 0)
        with suppress(ValueError, RecursionError):
            stamp = msgspec.json.decode(content, type=_Stamp)
        if stamp.format != FORMAT:
            raise PerceptronError(f"{source.name} is not a model. Make one with train --save.")
        if stamp.version > VERSION:
            raise PerceptronError(
                f"{source.name} is a model of version {stamp.version}, and this program reads up "
                f"to version {VERSION}. Upgrade perceptron-tui."
            )
        try:
            file = msgspec.json.decode(content, type=_File)
            fitted = _read_preprocessor(file)
            count = comb(len(fitted.names) + file.degree, file.degree) - 1
            scaling = [len(each) for each in (file.means, file.deviations) if each is not None]
            fits = 0 < count <= _MOST_BYTES and scaling in ([], [count, count])
            _require(fits, "its degree or scaling does not fit its columns")
            return Model(fitted, _read_classifier(file, count))
        except ValueError as error:
            raise PerceptronError(
                f"{source.name} is a damaged model: {error}. Make it again with train --save."
            ) from error


def _write_classifier(model: Classifier) -> dict[str, Any]:
    last = model.voter(model.last) if isinstance(model, Voted) else model
    threshold, tie = _written(last.criterion.threshold), last.criterion.tie
    fields: dict[str, Any] = {"bias": None, "weights": None, "threshold": threshold, "tie": tie}
    if isinstance(model, Dual):
        fields["bias"], fields["alphas"] = _write_vector(model.signed)
    elif isinstance(model, Linear | MulticlassLinear):
        vectors = [model] if isinstance(model, Linear) else model.vectors
        if len(vectors[0].counts) > limits.MAX_FEATURES + 1:  # Only the weights in use are kept.
            used = np.flatnonzero(np.any([each.counts[1:] != 0 for each in vectors], axis=0))
            fields["places"] = used.tolist()
            vectors = [replace(v, counts=v.counts[np.append(0, used + 1)]) for v in vectors]
        pairs = list(map(_write_vector, vectors))
        fields["bias"], fields["weights"] = zip(*pairs, strict=True) if pairs[1:] else pairs[0]
    if isinstance(last, Dual):
        fields["kernel"] = _write_kernel(last)
    if isinstance(model, Voted):
        fields["vote"] = _write_vote(model, last)
    return fields


def _write_vector(vector: Linear) -> tuple[_Number, list[_Number]]:
    return _written(vector.bias), [_written(weight) for weight in vector.weights]


def _write_kernel(model: Dual) -> _Kernel:
    kernel, rows = model.gram.kernel, model.gram.features.take(model.support)
    name: Any = kernel.name
    head = name, kernel.degree, _written(kernel.offset), kernel.gamma, model.gram.scale is not None
    if not rows.is_sparse:
        return _Kernel(*head, rows.values.tolist())
    lists = rows.values.tolil()
    return _Kernel(*head, lists.data.tolist(), lists.rows.tolist())


def _write_vote(model: Voted, last: Classifier) -> _Vote:
    """An update changes few of the parameters, so each voter lists only those."""

    def flat(voter: Any) -> Any:
        if isinstance(last, Dual):  # No α ever shrinks, so the last support holds all the others.
            return voter.signed_at(last.support)
        return voter.flat if isinstance(voter, MulticlassLinear) else voter

    voters, before = [], 0
    for number, votes in enumerate([*model.votes[: model.last], model.last_votes]):
        counts = flat(model.voter(number)).counts
        changed, before = np.flatnonzero(counts != before), counts
        voters.append(_Voter(int(votes), changed.tolist(), counts[changed].tolist()))
    units = _written(flat(last).bias_unit), _written(flat(last).weight_unit)
    return _Vote(*units, voters, _written(model.criterion.threshold))


def _written(number: Fraction) -> _Number:
    """A JSON number where that loses nothing, and otherwise a fraction such as "1/3"."""
    plain = plain_number(number)
    return plain if Fraction(str(plain)) == number else f"{number.numerator}/{number.denominator}"


def _require(condition: object, damage: str) -> None:
    if not condition:
        raise ValueError(damage)


def _read_preprocessor(file: _File) -> Preprocessor:
    inside = all(1 <= column.number <= file.file_width for column in [*file.columns, file.label])
    _require(inside, "a column is outside its file")
    two, distinct = bool(file.positive or file.negative), len(set(map(class_key, file.classes)))
    named = not two and 2 < distinct == len(file.classes) if file.classes else two
    _require(named, "it must name two sides, or more than two different classes")
    return Preprocessor(
        fields=_read_fields(file),
        label=Field(file.label.name, file.label.number - 1, file.label.name),
        file_width=file.file_width,
        classes=ClassMapping(file.positive, file.negative, file.classes),
        file_classes=file.file_classes,
        decimal=file.decimal,
        degree=file.degree,
        means=file.means,
        deviations=file.deviations,
    )


def _read_fields(file: _File) -> Sequence[Field]:
    if (names := file.numbered) is not None:
        fits = names.first in (0, 1) and 0 < names.length <= limits.MAX_SPARSE_FEATURES
        _require(fits and not file.columns, "its numbered features are out of range")
        first = int(file.label.number == 1)
        return NumberFields(names, range(first, first + len(names)), headed=True)
    encoders = file.encoders or [_Encoder(c.name or f"x{c.number}") for c in file.columns]
    _require(all(e.kind == "number" or e.values for e in encoders), "an encoder has no values")
    pairs = zip(_sized(encoders, len(file.columns)), file.columns, strict=True)
    return in_a_row(
        [Field(e.name, c.number - 1, c.name, e.kind, e.values, e.fill) for e, c in pairs]
    )


def _read_classifier(file: _File, features: int) -> Classifier:
    criterion = Criterion(_exact(file.threshold), tie=file.tie)
    cutoff, vectors = _exact(file.vote.cutoff if file.vote else 0), len(file.classes) or 1
    for_two = file.kernel or criterion.threshold or cutoff
    _require(not (file.classes and for_two), "a kernel or a threshold is for two classes")
    gram = _read_kernel(file.kernel, features) if file.kernel else None
    width = len(gram.features) if gram else features

    def shaped(flat: Linear) -> Classifier:
        if gram:
            return Dual(flat, np.ones(width, np.int8), gram)  # The α are written with their signs.
        return MulticlassLinear(flat, vectors) if file.classes else flat

    if not file.vote:
        return shaped(_read_vectors(file, vectors, width, criterion))
    voters, size = file.vote.voters, vectors * (width + 1)
    _require((len(voters) - 1) * size <= MOST_VOTE_CELLS, "it has more voters than a run can keep")
    counts = np.zeros((len(voters), size))
    for number, each in enumerate(voters):
        counts[number] = counts[number - 1]  # The last row is still zero when the first reads it.
        counts[number, _checked(each.places, size)] = _sized(each.counts, len(each.places))
    units = _exact(file.vote.bias_unit), _exact(file.vote.weight_unit)
    largest = float(np.abs(counts).max()) * float(max(units))
    _require(min(units) > 0 and largest <= _LARGEST, "its vote's units are out of range")
    *votes, last_votes = (each.votes for each in voters)

    def voter(number: int) -> Classifier:
        return shaped(Linear(counts[number], *units, criterion))

    majority = Criterion(cutoff, tie="negative")
    return Voted(voter, votes, len(votes), last_votes, max(2, vectors), criterion=majority)


def _read_vectors(file: _File, vectors: int, width: int, criterion: Criterion) -> Linear:
    """Each vector's bias and then its weights, one vector after another."""
    weights = file.alphas if file.kernel else file.weights
    biases, rows = (file.bias, weights) if vectors > 1 else ([file.bias], [weights])
    used = range(width) if file.places is None else _checked(file.places, width)
    numbers: list[Fraction] = []
    for bias, row in zip(_sized(biases, vectors), _sized(rows, vectors), strict=True):
        numbers += map(_exact, [bias, *_sized(row, len(used))])
    listed = Linear.of(numbers, criterion)
    counts = np.zeros((vectors, width + 1), listed.counts.dtype)
    counts[:, [0, *(index + 1 for index in used)]] = listed.counts.reshape(vectors, -1)
    return replace(listed, counts=counts.ravel())


def _read_kernel(kernel: _Kernel, features: int) -> GramRows:
    offset, has_gamma = _exact(kernel.offset), kernel.gamma > 0
    _require(offset >= 0 and (kernel.name == "rbf") == has_gamma, "its offset or gamma is wrong")
    if kernel.places is None:
        rows = np.array([_sized(row, features) for row in kernel.rows]).reshape(-1, features)
    else:
        from scipy.sparse import csr_array

        columns, values, starts = list[int](), list[float](), [0]
        for used, row in zip(kernel.places, _sized(kernel.rows, len(kernel.places)), strict=True):
            columns += _checked(used, features)
            values += _sized(row, len(used))
            starts.append(len(values))
        rows = csr_array((values, columns, starts), (len(kernel.rows), features))
    basis = Features.from_values(rows, IndexedNames(features), kernel.exact)
    return GramRows(Kernel(kernel.name, kernel.degree, offset, kernel.gamma), basis)


def _checked(indices: list[int], width: int) -> list[int]:
    fits = max(indices, default=-1) < width and len(set(indices)) == len(indices)
    _require(fits, "a place is repeated, or is outside its features")
    return indices


def _sized(field: Any, length: int) -> Any:
    fits = isinstance(field, list | tuple) and len(field) == length
    _require(fits, "its lists do not fit its columns and classes")
    return field


def _exact(written: object) -> Fraction:
    _require(isinstance(written, int | float | str), "a number is missing")
    number = Fraction(str(written))
    _require(abs(number) <= _LARGEST, "a number is too large")
    return number
