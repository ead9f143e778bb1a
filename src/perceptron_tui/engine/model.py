"""A trained perceptron in a JSON file, with all that is needed to use it on another file."""

from contextlib import suppress
from dataclasses import dataclass
from math import comb
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from perceptron_tui.data.classes import Split, class_key
from perceptron_tui.data.encoding.encoders import Encoder, Encoding
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.limits import MAX_CLASSES, MAX_SPARSE_FEATURES, MAX_VALUE
from perceptron_tui.data.source import Source
from perceptron_tui.data.sparse.names import IndexedNames
from perceptron_tui.data.transform import Transform
from perceptron_tui.data.unseen.schema import Column, Rows, Schema
from perceptron_tui.data.writing import OutputKind
from perceptron_tui.engine.classifiers.base import Classifier
from perceptron_tui.engine.parameters import Degree, Parameters, classifier_of, fields_of
from perceptron_tui.engine.prediction import Prediction

FORMAT, VERSION = "perceptron-tui model", 2
MODEL_FILE = OutputKind("a model", rb'\{\s*"format":\s*"perceptron-tui model"')
_MOST_BYTES = 1_000_000_000

_Name = Annotated[str, Meta(min_length=1)]


class _Stamp(Struct):
    format: str
    version: int


class _File(Parameters, kw_only=True):
    """The fields with defaults are not in version 1."""

    positive: _Name | None
    negative: _Name | None
    columns: tuple[Column, ...]
    label: Column
    file_width: int
    degree: Degree
    means: tuple[float, ...] | None
    deviations: tuple[Annotated[float, Meta(gt=0)], ...] | None
    classes: Annotated[tuple[_Name, ...], Meta(max_length=MAX_CLASSES)] = ()
    file_classes: tuple[str, ...] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoders: tuple[Encoder, ...] = ()
    numbered: IndexedNames | None = None


@dataclass(frozen=True)
class Model:
    schema: Schema
    classifier: Classifier

    def predict(self, rows: Rows) -> Prediction:
        scores = self.classifier.scores(rows.features)
        return Prediction(rows, scores, self.schema.split.classes)

    def as_text(self) -> str:
        schema, transform = self.schema, self.schema.transform
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "positive": schema.split.positive,
            "negative": schema.split.negative,
            "classes": schema.split.many,
            "file_classes": schema.classes,
            "columns": schema.columns,
            **({"numbered": schema.numbered} if schema.numbered else {}),
            "label": schema.label,
            "file_width": schema.file_width,
            "decimal": schema.decimal,
            "encoders": schema.encoding.encoders,
            "degree": transform.degree,
            "means": transform.means,
            "deviations": transform.deviations,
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


def _version(content: bytes) -> int | None:
    with suppress(ValueError, RecursionError):
        stamp = msgspec.json.decode(content, type=_Stamp)
        return stamp.version if stamp.format == FORMAT else None
    return None


def _model(file: _File) -> Model:
    encoding = _encoding(file)
    numbered = file.numbered
    if numbered is not None and (
        file.columns
        or numbered.first not in (0, 1)
        or not 0 < numbered.length <= MAX_SPARSE_FEATURES
    ):
        raise ValueError("its numbered features are out of range")
    count = comb((encoding.width or len(numbered or file.columns)) + file.degree, file.degree) - 1
    scaling = [len(numbers) for numbers in (file.means, file.deviations) if numbers is not None]
    if not 0 < count <= _MOST_BYTES or scaling not in ([], [count, count]):
        raise ValueError("its degree or scaling does not fit its columns")
    if not all(1 <= column.number <= file.file_width for column in [*file.columns, file.label]):
        raise ValueError("a column is outside its file")
    schema = Schema(
        columns=file.columns,
        label=file.label,
        file_width=file.file_width,
        split=_split(file),
        transform=Transform(file.degree, file.means, file.deviations),
        classes=file.file_classes,
        decimal=file.decimal,
        encoding=encoding,
        numbered=numbered,
    )
    return Model(schema, classifier_of(file, count, len(schema.split.classes)))


def _encoding(file: _File) -> Encoding:
    if len(file.encoders) not in (0, len(file.columns)):
        raise ValueError("its encoders do not fit its columns")
    for encoder in file.encoders:
        if not encoder.width or abs(encoder.fill or 0) > MAX_VALUE:
            raise ValueError("an encoder has no values, or fills gaps with too large a number")
    return Encoding(file.encoders)


def _split(file: _File) -> Split:
    if not (file.classes or file.positive or file.negative):
        raise ValueError("it names no class")
    distinct = len(set(map(class_key, file.classes)))
    if file.classes and (file.positive or file.negative or not 2 < distinct == len(file.classes)):
        raise ValueError("it must name two sides, or more than two different classes")
    return Split(file.positive, file.negative, file.classes)
