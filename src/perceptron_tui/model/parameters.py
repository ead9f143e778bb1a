"""Each kind of classifier as the fields of a model file, and back, with no number rounded."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from perceptron_tui.data.features import Features, Floats, IndexedNames, Ints
from perceptron_tui.data.limits import MAX_DEGREE, MAX_FEATURES, MAX_VALUE
from perceptron_tui.model.base import Classifier, Criterion
from perceptron_tui.model.dual import Dual
from perceptron_tui.model.kernels import GramRows, Kernel
from perceptron_tui.model.linear import Linear
from perceptron_tui.model.multiclass import MulticlassLinear
from perceptron_tui.model.voted import MOST_VOTE_CELLS, Voted
from perceptron_tui.text import plain_number

_LARGEST = 1e250
_Number = int | float | Annotated[str, Meta(pattern=r"^-?\d+(/0*[1-9]\d*)?$")]
_Count = Annotated[int, Meta(ge=0, le=2**62)]
Degree = Annotated[int, Meta(ge=1, le=MAX_DEGREE)]


class _Kernel(Struct, omit_defaults=True):
    name: Literal["linear", "poly", "rbf"]
    degree: Degree
    offset: _Number
    gamma: Annotated[float, Meta(ge=0, le=_LARGEST)]
    exact: bool
    """Whether the rows stand for the decimals that are written, and not for the nearest floats."""
    rows: list[list[Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)]]]
    places: list[list[_Count]] | None = None
    """For sparse rows, the feature that each value belongs to."""


class _Voter(Struct):
    """An update moves few of the parameters, so a voter lists only what it changes."""

    votes: _Count
    places: list[_Count]
    counts: list[Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]]


class _Vote(Struct, omit_defaults=True):
    bias_unit: _Number
    weight_unit: _Number
    voters: Annotated[list[_Voter], Meta(min_length=1)]
    cutoff: _Number = 0
    """The file's `threshold` is that of each voter, so a cutoff on the votes is kept here."""


class Parameters(Struct, kw_only=True):
    """The fields with defaults are not in version 1."""

    bias: _Number | list[_Number] | None
    weights: list[_Number | list[_Number]] | None
    threshold: _Number
    tie: Literal["mistake", "positive", "negative"]
    places: list[_Count] | None = None
    """The features, from 0, that the weights are for. Every other weight is zero."""
    alphas: list[_Number] | None = None
    kernel: _Kernel | None = None
    vote: _Vote | None = None


def fields_of(classifier: Classifier) -> dict[str, Any]:
    first = classifier.voter(0) if isinstance(classifier, Voted) else classifier
    fields: dict[str, Any] = {
        "bias": None,
        "weights": None,
        "threshold": _written(first.criterion.threshold),
        "tie": first.criterion.tie,
    }
    match classifier:
        case Linear():
            (line,) = _without_zeros([classifier], fields)
            fields["bias"], fields["weights"] = _vector(line)
        case MulticlassLinear():
            lines = _without_zeros(classifier.vectors, fields)
            fields["bias"], fields["weights"] = zip(*map(_vector, lines), strict=True)
        case Dual():
            fields["bias"], fields["alphas"] = _vector(classifier.signed)
            fields["kernel"] = _kernel(classifier.gram, classifier.support)
        case Voted():
            fields |= _vote_fields(classifier)
    return fields


def _without_zeros(lines: Sequence[Linear], fields: dict[str, Any]) -> Sequence[Linear]:
    """Past the dense limit, only the weights in use are kept, and `fields` gets their places."""
    if len(lines[0].counts) <= MAX_FEATURES + 1:
        return lines
    places = np.flatnonzero(np.any([line.counts[1:] != 0 for line in lines], axis=0))
    fields["places"] = places.tolist()
    return [replace(line, counts=line.counts[np.append(0, places + 1)]) for line in lines]


def _vector(line: Linear) -> tuple[_Number, list[_Number]]:
    return _written(line.bias), [_written(weight) for weight in line.weights]


def _kernel(gram: GramRows, support: Ints) -> _Kernel:
    kernel, places = gram.kernel, None
    if gram.features.is_sparse:
        cells = [gram.features.cells(index) for index in support.tolist()]
        places = [columns.tolist() for columns, _ in cells]
        rows = [values.tolist() for _, values in cells]
    else:
        rows = gram.features.rows(support).tolist()
    name: Any = kernel.name
    exact = gram.scale is not None
    return _Kernel(name, kernel.degree, _written(kernel.offset), kernel.gamma, exact, rows, places)


def _vote_fields(vote: Voted) -> dict[str, Any]:
    fields, last = {}, vote.voter(vote.last)
    if isinstance(last, Dual):  # No α ever shrinks, so the last support holds all the others.
        fields["kernel"] = _kernel(last.gram, last.support)

    def flat(voter: Classifier) -> Linear:
        if isinstance(voter, Dual) and isinstance(last, Dual):
            counts, support = voter.alphas.counts, last.support
            signed = np.append(counts[0], counts[1:][support] * last.labels[support])
            return replace(voter.alphas, counts=signed)
        assert isinstance(voter, Linear | MulticlassLinear)
        return voter.flat if isinstance(voter, MulticlassLinear) else voter

    line, voters = flat(last), []
    before = np.zeros(len(line.counts))
    for number, votes in enumerate([*vote.votes[: vote.last], vote.last_votes]):
        counts = flat(vote.voter(number)).counts
        places, before = np.flatnonzero(counts != before), counts
        voters.append(_Voter(int(votes), places.tolist(), counts[places].tolist()))
    units = _written(line.bias_unit), _written(line.weight_unit)
    return fields | {"vote": _Vote(*units, voters, _written(vote.criterion.threshold))}


def classifier_of(file: Parameters, features: int, classes: int) -> Classifier:
    """Raises ValueError if the fields do not fit together."""
    criterion = Criterion(_exact(file.threshold), tie=file.tie)
    cutoff = _exact(file.vote.cutoff if file.vote else 0)
    if classes > 2 and (file.kernel or criterion.threshold or cutoff):
        raise ValueError("a kernel or a threshold is for two classes")
    gram = _gram(file.kernel, features) if file.kernel else None
    width, vectors = len(gram.features) if gram else features, classes if classes > 2 else 1

    def shaped(line: Linear) -> Classifier:
        if gram:
            return Dual(line, np.ones(width, np.int8), gram)  # The α are written with their signs.
        return MulticlassLinear(line, classes) if classes > 2 else line

    if not file.vote and file.places is not None:
        _check_places(file.places, width)
        line = Linear.of(_numbers(file, vectors, len(file.places)), criterion)
        every = np.zeros((vectors, width + 1), line.counts.dtype)
        every[:, [0, *(place + 1 for place in file.places)]] = line.counts.reshape(vectors, -1)
        return shaped(replace(line, counts=every.ravel()))
    if not file.vote:
        return shaped(Linear.of(_numbers(file, vectors, width), criterion))
    counts = _voters_counts(file.vote.voters, vectors * (width + 1))
    units = _exact(file.vote.bias_unit), _exact(file.vote.weight_unit)
    if min(units) <= 0 or float(np.abs(counts).max()) * float(max(units)) > _LARGEST:
        raise ValueError("its vote's units are out of range")
    *votes, last_votes = (voter.votes for voter in file.vote.voters)

    def voter(number: int) -> Classifier:
        return shaped(Linear(counts[number], *units, criterion))

    return Voted(voter, votes, len(votes), last_votes, classes, criterion=Criterion(cutoff))


def _numbers(file: Parameters, vectors: int, width: int) -> list[Fraction]:
    """Each vector's bias and then its weights, one vector after another."""
    weights = file.alphas if file.kernel else file.weights
    biases, rows = (file.bias, weights) if vectors > 1 else ([file.bias], [weights])
    numbers: list[Fraction] = []
    for bias, row in zip(_sized(biases, vectors), _sized(rows, vectors), strict=True):
        numbers += map(_exact, [bias, *_sized(row, width)])
    return numbers


def _check_places(places: list[int], width: int) -> None:
    if max(places, default=0) >= width or len(set(places)) < len(places):
        raise ValueError("a place is repeated, or outside its features")


def _sized(field: object, length: int) -> list[Any]:
    if not (isinstance(field, list) and len(field) == length):
        raise ValueError("its weights do not fit its columns and classes")
    return field


def _gram(kernel: _Kernel, features: int) -> GramRows:
    offset = _exact(kernel.offset)
    if offset < 0 or (kernel.name == "rbf") != (kernel.gamma > 0):
        raise ValueError("its kernel's offset or gamma is out of range")
    rows = Features.from_values(_rows(kernel, features), IndexedNames(features), kernel.exact)
    return GramRows(Kernel(kernel.name, kernel.degree, offset, kernel.gamma), rows)


def _rows(kernel: _Kernel, features: int) -> Any:
    lengths = [len(row) for row in kernel.rows]
    wanted = [features] * len(lengths) if kernel.places is None else list(map(len, kernel.places))
    if lengths != wanted:
        raise ValueError("its kernel's rows do not fit its columns")
    if kernel.places is None:
        return np.array(kernel.rows, float).reshape(-1, features)
    from scipy.sparse import csr_array

    for places in kernel.places:
        _check_places(places, features)
    values = np.fromiter(chain.from_iterable(kernel.rows), float)
    columns = np.fromiter(chain.from_iterable(kernel.places), np.int32)
    return csr_array((values, columns, np.cumsum([0, *lengths])), (len(lengths), features))


def _voters_counts(voters: list[_Voter], size: int) -> Floats:
    if len(voters) * size > MOST_VOTE_CELLS + size:
        raise ValueError("it has more voters than a run can keep")
    counts = np.zeros((len(voters), size))
    for number, voter in enumerate(voters):
        if len(voter.places) != len(voter.counts) or max(voter.places, default=0) >= size:
            raise ValueError("a voter does not fit its columns and classes")
        if number:
            counts[number] = counts[number - 1]
        counts[number, voter.places] = voter.counts
    return counts


def _written(number: Fraction) -> _Number:
    """A JSON number where that loses nothing, else a fraction such as "1/3"."""
    plain = plain_number(number)
    return plain if Fraction(str(plain)) == number else f"{number.numerator}/{number.denominator}"


def _exact(written: _Number | list[_Number] | None) -> Fraction:
    if written is None or isinstance(written, list):
        raise ValueError("a number is missing")
    number = Fraction(str(written))
    if abs(number) > _LARGEST:
        raise ValueError("a number is too large")
    return number
