"""New rows, from arrays or a DataFrame, as the features that a model was trained on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.data.arrays import read_features
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.encoding.applying import features_of
from perceptron_tui.data.encoding.encoders import Encoding
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.features import Features
from perceptron_tui.data.table_builder import table_of_frame
from perceptron_tui.data.text import clipped, counted
from perceptron_tui.data.transform import Transform


class Recipe(NamedTuple):
    """What must be remembered of the training rows."""

    names: Sequence[str]
    """The user's columns."""
    encoding: Encoding
    transform: Transform

    @staticmethod
    def of(dataset: Dataset) -> "Recipe":
        return Recipe(dataset.column_names, dataset.encoding, dataset.transform)

    def features(self, X: Any) -> Features:
        X = self._by_name(X) if hasattr(X, "iloc") and hasattr(X, "columns") else X
        if self.encoding.encoders:
            columns = self._encoded(X)
        else:
            columns = read_features(X)
            self._check_width(columns.count)
        return self.transform.apply(columns)

    def _by_name(self, frame: Any) -> Any:
        """Where either side has no names of its own, the columns go by their places."""
        places = {str(name): place for place, name in enumerate(frame.columns)}
        absent = [name for name in self.names if name not in places]
        if not absent and len(places) == frame.shape[1]:
            return frame.iloc[:, [places[name] for name in self.names]]
        unnamed = all(name.removeprefix("x").isdigit() for name in self.names)
        if not absent or unnamed or list(frame.columns) == list(range(frame.shape[1])):
            return frame
        raise PerceptronError(f"X has no column '{clipped(absent[0])}', which training used.")

    def _check_width(self, width: int) -> None:
        if width != len(self.names):
            raise PerceptronError(
                f"X has {counted(width, 'column')}, but training used {len(self.names):,}. "
                "Give a table of the same columns; a single row is [[1, 2]]."
            )

    def _encoded(self, X: Any) -> Features:
        import pandas as pd

        if np.ndim(X) not in (1, 2) or not np.shape(X)[0]:
            raise PerceptronError("X must be a table with at least one row.")
        frame = pd.DataFrame(X)
        height, width = frame.shape
        self._check_width(width)
        table = table_of_frame("X", frame, list(self.names))
        for column, encoder in enumerate(self.encoding.encoders):
            if encoder.kind != "number":
                continue
            unusable = np.isnan(table.column(column))
            if encoder.fill is not None:
                unusable &= ~table.missing_cells(column)
            if unusable.any():
                raise PerceptronError(
                    f"X has no number for '{clipped(encoder.name)}' in row {unusable.argmax() + 1}."
                    ' Fill it in; gaps are filled for you if training had missing="fill".'
                )
        return features_of(table, range(width), np.arange(height), self.encoding)
