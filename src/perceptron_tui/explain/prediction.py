"""A model's answers on the rows of a file."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.features import slices
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.matching import NewRows
from perceptron_tui.data.table import Table
from perceptron_tui.errors import PerceptronError
from perceptron_tui.explain.trace import comma_separated
from perceptron_tui.model.base import Scores
from perceptron_tui.model.file import Model
from perceptron_tui.options import split_names
from perceptron_tui.text import counted
from perceptron_tui.writing import csv_text, escape_column, escape_formula


def columns_named(table: Table, text: str | None) -> Sequence[int]:
    """The columns that --columns asks for."""
    if text is None:
        return ()
    if text.strip() != "all":
        return [table.find_column(name, "--columns") for name in split_names(text) or [""]]
    if table.width > MAX_FEATURES + 1:
        raise PerceptronError(
            f"{table.name} has {table.width:,} columns, which is too many for --columns all. "
            "Name the ones that you need."
        )
    return range(table.width)


class Prediction(NamedTuple):
    rows: NewRows
    scores: Scores
    classes: tuple[str, ...]

    @staticmethod
    def of(model: Model, rows: NewRows) -> "Prediction":
        scores = model.classifier.scores(rows.features)
        return Prediction(rows, scores, model.preprocessor.classes.classes)

    def as_csv(self, columns: Sequence[int] = ()) -> Iterator[str]:
        """The given columns of the file follow the row, the score and the prediction."""
        table = self.rows.match.table
        names = (escape_formula(table.heading(c) or f"column {c + 1}") for c in columns)
        yield csv_text([["row", "score", "predicted", *names]])
        classes, scores = np.array([*map(escape_formula, self.classes)], object), self.scores.tidy()
        for part in slices(len(scores), 1 + len(columns)):
            indices, predicted = self.rows.indices[part], classes[self.scores.predicted[part]]
            texts = comma_separated(scores[part, None], [Fraction(1)], exact=False).split()
            cells = (escape_column(table.cells(indices, column)) for column in columns)
            yield csv_text(zip((indices + 1).tolist(), texts, predicted, *cells, strict=True))

    def _tally(self) -> tuple[int, int]:
        """How many rows are predicted right, and how many have a class to compare with."""
        if (codes := self.rows.codes) is None:
            return 0, 0
        return int((codes == self.scores.predicted).sum()), int((codes >= 0).sum())

    def as_json(self) -> dict[str, Any]:
        right, labelled = self._tally()
        return {
            "rows": (self.rows.indices + 1).tolist(),
            "scores": self.scores.tidy().tolist(),
            "predicted": [self.classes[code] for code in self.scores.predicted.tolist()],
            "accuracy": right / labelled if labelled else None,
            "skipped_rows": self.rows.skipped,
        }

    def report(self) -> Iterator[str]:
        right, labelled = self._tally()
        if self.rows.skipped:
            yield f"Skipped {counted(self.rows.skipped, 'row')} with a missing value."
        if self.rows.mismatch:
            yield f"No accuracy: {self.rows.mismatch}."
        if labelled:
            yield f"Accuracy: {right:,} of {counted(labelled, 'row')} ({right / labelled:.1%})."
        if self.rows.codes is not None and (others := len(self.scores.predicted) - labelled):
            which = "another" if len(self.classes) > 2 else "neither"
            yield f"Not in the accuracy: {counted(others, 'row')} of {which} class."
