"""A trained perceptron in a JSON file, with all that is needed to use it on another file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import comb
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from perceptron_tui.data.classes import ClassMapping, class_key
from perceptron_tui.data.features import IndexedNames
from perceptron_tui.data.fields import Field, NumberFields, in_a_row
from perceptron_tui.data.limits import MAX_CLASSES, MAX_FEATURES, MAX_SPARSE_FEATURES, MAX_VALUE
from perceptron_tui.data.preprocessor import Preprocessor
from perceptron_tui.data.roles import Kind
from perceptron_tui.errors import PerceptronError
from perceptron_tui.model.base import Classifier
from perceptron_tui.model.parameters import Degree, Parameters, classifier_of, fields_of
from perceptron_tui.model.voted import Voted
from perceptron_tui.readers.source import Source
from perceptron_tui.writing import OutputKind

FORMAT, VERSION = "perceptron-tui model", 3
MODEL_FILE = OutputKind("a model", rb'\{\s*"format":\s*"perceptron-tui model"')
_MOST_BYTES = 1_000_000_000

_Name = Annotated[str, Meta(min_length=1)]


class _Stamp(Struct):
    format: str
    version: int


class _Column(Struct):
    number: int
    """From 1."""
    name: str
    """Empty if the training file gave none."""


class _Encoder(Struct):
    name: str
    kind: Kind = "number"
    values: tuple[str, ...] = ()
    fill: Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)] | None = None


class _File(Parameters, kw_only=True):
    """The fields with defaults are not in version 1."""

    positive: _Name | None
    negative: _Name | None
    columns: tuple[_Column, ...]
    label: _Column
    file_width: int
    degree: Degree
    means: tuple[float, ...] | None
    deviations: tuple[Annotated[float, Meta(gt=0)], ...] | None
    classes: Annotated[tuple[_Name, ...], Meta(max_length=MAX_CLASSES)] = ()
    file_classes: tuple[str, ...] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoders: tuple[_Encoder, ...] = ()
    numbered: IndexedNames | None = None


@dataclass(frozen=True)
class Model:
    preprocessor: Preprocessor
    classifier: Classifier

    def as_text(self) -> str:
        fitted, label = self.preprocessor, self.preprocessor.label
        # Features that are too many to list are known by their numbers.
        numbered = isinstance(fitted.names, IndexedNames) and len(fitted.names) > MAX_FEATURES
        columns = () if numbered else fitted.fields
        encoded = () if fitted.is_plain else columns
        fields = {
            "format": FORMAT,
            "version": _version_for(self.classifier),
            "positive": fitted.classes.positive,
            "negative": fitted.classes.negative,
            "classes": fitted.classes.many,
            "file_classes": fitted.file_classes,
            "columns": [_Column(each.column + 1, each.heading) for each in columns],
            **({"numbered": fitted.names} if numbered else {}),
            "label": _Column(label.column + 1, label.heading),
            "file_width": fitted.file_width,
            "decimal": fitted.decimal,
            "encoders": [_Encoder(e.name, e.kind, e.values, e.fill) for e in encoded],
            "degree": fitted.degree,
            "means": fitted.means,
            "deviations": fitted.deviations,
            **fields_of(self.classifier),
        }
        # A line to a key: a line to a number would treble the size of a kernel's rows.
        lines = (
            f'  "{key}": {msgspec.json.encode(value).decode()}' for key, value in fields.items()
        )
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        if len(text) > _MOST_BYTES:
            raise PerceptronError("The model would be over 1 GB. Train on fewer rows or epochs.")
        return text

    @staticmethod
    def read(source: Source) -> "Model":
        with source.open() as file:
            content = file.read(_MOST_BYTES).removeprefix(b"\xef\xbb\xbf")
        version = _version(content)
        if version is None:
            raise PerceptronError(f"{source.name} is not a model. Make one with train --save.")
        if version > VERSION:
            raise PerceptronError(
                f"{source.name} is a model of version {version}, and this program reads up to "
                f"version {VERSION}. Upgrade perceptron-tui."
            )
        try:
            return _model(msgspec.json.decode(content, type=_File))
        except ValueError as error:
            raise PerceptronError(
                f"{source.name} is a damaged model: {error}. Make it again with train --save."
            ) from error


def _version_for(classifier: Classifier) -> int:
    """Only a vote's cutoff needs version 3. A reader of version 2 would silently ignore it."""
    return 3 if isinstance(classifier, Voted) and classifier.criterion.threshold else 2


def _version(content: bytes) -> int | None:
    with suppress(ValueError, RecursionError):
        stamp = msgspec.json.decode(content, type=_Stamp)
        return stamp.version if stamp.format == FORMAT else None
    return None


def _model(file: _File) -> Model:
    if not all(1 <= column.number <= file.file_width for column in [*file.columns, file.label]):
        raise ValueError("a column is outside its file")
    fitted = Preprocessor(
        fields=_fields(file),
        label=Field(file.label.name, file.label.number - 1, file.label.name),
        file_width=file.file_width,
        classes=_classes(file),
        file_classes=file.file_classes,
        decimal=file.decimal,
        degree=file.degree,
        means=file.means,
        deviations=file.deviations,
    )
    count = comb(len(fitted.names) + file.degree, file.degree) - 1
    scaling = [len(numbers) for numbers in (file.means, file.deviations) if numbers is not None]
    if not 0 < count <= _MOST_BYTES or scaling not in ([], [count, count]):
        raise ValueError("its degree or scaling does not fit its columns")
    return Model(fitted, classifier_of(file, count, len(fitted.classes.classes)))


def _fields(file: _File) -> Sequence[Field]:
    if (names := file.numbered) is not None:
        if file.columns or names.first not in (0, 1) or not 0 < names.length <= MAX_SPARSE_FEATURES:
            raise ValueError("its numbered features are out of range")
        first = int(file.label.number == 1)
        return NumberFields(names, range(first, first + len(names)), headed=True)
    encoders = file.encoders or [_Encoder(c.name or f"x{c.number}") for c in file.columns]
    if len(encoders) != len(file.columns):
        raise ValueError("its encoders do not fit its columns")
    if any(encoder.kind != "number" and not encoder.values for encoder in encoders):
        raise ValueError("a category or a text has no values")
    return in_a_row(
        [
            Field(e.name, column.number - 1, column.name, e.kind, e.values, e.fill)
            for e, column in zip(encoders, file.columns, strict=True)
        ]
    )


def _classes(file: _File) -> ClassMapping:
    if not (file.classes or file.positive or file.negative):
        raise ValueError("it names no class")
    distinct = len(set(map(class_key, file.classes)))
    if file.classes and (file.positive or file.negative or not 2 < distinct == len(file.classes)):
        raise ValueError("it must name two sides, or more than two different classes")
    return ClassMapping(file.positive, file.negative, file.classes)
