"""A trained perceptron in a JSON file, with all that is needed to use it on another file."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import comb
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from perceptron_tui.data.classes import Split
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.limits import MAX_DEGREE
from perceptron_tui.data.schema import Column, Rows, Schema
from perceptron_tui.data.source import Source
from perceptron_tui.data.text import plain_number
from perceptron_tui.data.transform import Transform
from perceptron_tui.engine.classifiers.base import Criterion
from perceptron_tui.engine.classifiers.linear import Linear
from perceptron_tui.engine.prediction import Prediction

FORMAT, VERSION = "perceptron-tui model", 2
_MOST_BYTES = 100_000_000

_Number = int | float | Annotated[str, Meta(pattern=r"^-?\d+(/0*[1-9]\d*)?$")]
_Name = Annotated[str, Meta(min_length=1)]


class _Stamp(Struct):
    format: str
    version: int


class _File(_Stamp):
    """The fields with defaults are not in version 1."""

    bias: _Number
    weights: list[_Number]
    threshold: _Number
    tie: Literal["mistake", "positive", "negative"]
    positive: _Name | None
    negative: _Name | None
    columns: tuple[Column, ...]
    label: Column
    file_width: int
    degree: Annotated[int, Meta(ge=1, le=MAX_DEGREE)]
    means: tuple[float, ...] | None
    deviations: tuple[Annotated[float, Meta(gt=0)], ...] | None
    file_classes: tuple[str, ...] | None = None
    decimal: Literal["point", "comma"] | None = None


@dataclass(frozen=True)
class Model:
    schema: Schema
    line: Linear

    def predict(self, rows: Rows) -> Prediction:
        scores = self.line.scores(rows.features)
        return Prediction(rows, scores, self.schema.split.classes)

    def as_text(self) -> str:
        schema, transform = self.schema, self.schema.transform
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "bias": _written(self.line.bias),
            "weights": [_written(weight) for weight in self.line.weights],
            "threshold": _written(self.line.criterion.threshold),
            "tie": self.line.criterion.tie,
            "positive": schema.split.positive,
            "negative": schema.split.negative,
            "file_classes": schema.classes,
            "columns": schema.columns,
            "label": schema.label,
            "file_width": schema.file_width,
            "decimal": schema.decimal,
            "degree": transform.degree,
            "means": transform.means,
            "deviations": transform.deviations,
        }
        return msgspec.json.format(msgspec.json.encode(fields)).decode() + "\n"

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


def check_replaceable(path: Path) -> None:
    """A new model may take the place of an old one, but of nothing else."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        content = file.read(_MOST_BYTES)
        if content.strip() and _version(content) is None:
            raise PerceptronError(
                f"{path} is not a model, so it is not replaced. Choose another name, or delete it."
            )


def _version(content: bytes) -> int | None:
    with suppress(ValueError, RecursionError):
        stamp = msgspec.json.decode(content, type=_Stamp)
        return stamp.version if stamp.format == FORMAT else None
    return None


def _written(number: Fraction) -> float | str:
    """A JSON number where that loses nothing, else a fraction such as "1/3"."""
    plain = plain_number(number)
    return plain if Fraction(str(plain)) == number else f"{number.numerator}/{number.denominator}"


def _exact(written: _Number) -> Fraction:
    number = Fraction(str(written))
    if abs(number) > 1e250:
        raise ValueError("a number is too large")
    return number


def _model(file: _File) -> Model:
    count = comb(len(file.columns) + file.degree, file.degree) - 1
    scaling = [len(numbers) for numbers in (file.means, file.deviations) if numbers is not None]
    if not 0 < count == len(file.weights) or scaling not in ([], [count, count]):
        raise ValueError("its weights or scaling do not fit its columns")
    if not all(1 <= column.number <= file.file_width for column in [*file.columns, file.label]):
        raise ValueError("a column is outside its file")
    if not (file.positive or file.negative):
        raise ValueError("it names no class")
    schema = Schema(
        columns=file.columns,
        label=file.label,
        file_width=file.file_width,
        split=Split(file.positive, file.negative),
        transform=Transform(file.degree, file.means, file.deviations),
        classes=file.file_classes,
        decimal=file.decimal,
    )
    criterion = Criterion(_exact(file.threshold), tie=file.tie)
    return Model(schema, Linear.of(list(map(_exact, [file.bias, *file.weights])), criterion))
