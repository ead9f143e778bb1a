"""A trained perceptron in a JSON file, with all that is needed to use it on another file."""

import json
from dataclasses import dataclass
from fractions import Fraction
from math import comb, isfinite
from typing import Any

from perceptron_tui.data.classes import Split
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.limits import MAX_DEGREE
from perceptron_tui.data.schema import Column, Rows, Schema
from perceptron_tui.data.source import Source
from perceptron_tui.data.text import plain_number
from perceptron_tui.data.transform import Transform
from perceptron_tui.training.line import Line, Scores
from perceptron_tui.training.prediction import Prediction

FORMAT, VERSION = "perceptron-tui model", 1
_MOST_BYTES = 100_000_000


@dataclass(frozen=True)
class Model:
    schema: Schema
    line: Line
    threshold: Fraction
    tie: str

    def predict(self, rows: Rows) -> Prediction:
        scores = Scores(self.line, rows.features)
        predicted = scores.predicted(self.threshold, self.tie)
        return Prediction(rows, scores, predicted, self.schema.split.names)

    def as_text(self) -> str:
        schema, transform = self.schema, self.schema.transform
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "bias": _written(self.line.bias),
            "weights": [_written(weight) for weight in self.line.weights],
            "threshold": _written(self.threshold),
            "tie": self.tie,
            "positive": schema.split.positive,
            "negative": schema.split.negative,
            "columns": [column._asdict() for column in schema.columns],
            "label": schema.label._asdict(),
            "file_width": schema.file_width,
            "degree": transform.degree,
            "means": transform.means,
            "deviations": transform.deviations,
        }
        return json.dumps(fields, indent=2) + "\n"

    @staticmethod
    def read(source: Source) -> "Model":
        with source.open() as file:
            content = file.read(_MOST_BYTES)
        try:
            fields = json.loads(content)
            if fields["format"] != FORMAT:
                raise ValueError
            if fields["version"] == VERSION:
                return _model(fields)
        except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
            raise PerceptronError(
                f"{source.name} is not a model, or is damaged. Make one with train --save."
            ) from error
        raise PerceptronError(
            f"{source.name} is a model of version {fields['version']}, and this program reads "
            f"version {VERSION}. Upgrade perceptron-tui."
        )


def _written(number: Fraction) -> float | str:
    """A JSON number where that loses nothing, else a fraction such as "1/3"."""
    plain = plain_number(number)
    return plain if Fraction(str(plain)) == number else f"{number.numerator}/{number.denominator}"


def _exact(written: float | str) -> Fraction:
    number = (
        Fraction(*map(int, written.split("/")))
        if isinstance(written, str)
        else Fraction(str(written))
    )
    if abs(number) > 1e250:
        raise ValueError
    return number


def _model(fields: dict[str, Any]) -> Model:
    *columns, label = (
        Column(int(column["number"]), str(column["name"]))
        for column in [*fields["columns"], fields["label"]]
    )
    means, deviations = (
        fields[name] and tuple(map(float, fields[name])) for name in ("means", "deviations")
    )
    split = Split(*(fields[side] and str(fields[side]) for side in ("positive", "negative")))
    line = Line(_exact(fields["bias"]), tuple(map(_exact, fields["weights"])))
    degree, width, count = int(fields["degree"]), int(fields["file_width"]), len(line.weights)
    consistent = (
        1 <= degree <= MAX_DEGREE
        and 0 < count == comb(len(columns) + degree, degree) - 1
        and all(1 <= column.number <= width for column in [*columns, label])
        and (split.positive or split.negative)
        and (
            (means is None and deviations is None)
            or (len(means) == len(deviations) == count and min(deviations) > 0)
        )
        and all(map(isfinite, (means or ()) + (deviations or ())))
    )
    if not consistent:
        raise ValueError
    schema = Schema(tuple(columns), label, width, split, Transform(degree, means, deviations))
    return Model(schema, line, _exact(fields["threshold"]), str(fields["tie"]))
