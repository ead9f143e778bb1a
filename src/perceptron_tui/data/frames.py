"""A DataFrame of features as a Table, so that its text and gaps are read as a file's are."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.data.cells import MISSING, NumberStyle
from perceptron_tui.data.encoding.encoders import Kind
from perceptron_tui.data.errors import PerceptronError
from perceptron_tui.data.guessing.roles import Roles, holds_dates, named_kinds, roles_beside
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.table import Table, TableBuilder

if TYPE_CHECKING:
    import pandas as pd


def frame_as_table(
    frame: "pd.DataFrame", names: Sequence[str], options: DataOptions
) -> tuple[Table, Roles]:
    """The last column only stands in for the label. No column of numbers is taken for an id."""
    if frame.empty or any(dtype.kind == "c" for dtype in frame.dtypes):
        raise PerceptronError("X must have rows and features, and no complex values.")
    height, width = frame.shape
    dtypes = dict(enumerate(frame.dtypes))
    cells = frame.set_axis(range(width), axis=1)
    cells[width] = 0.0
    builder = TableBuilder("X", width + 1, NumberStyle(), frozenset(), MISSING)
    builder.add(cells, np.arange(1, height + 1))
    table = builder.finish([*names, ""])

    aside = {column: "empty" for column in dtypes if table.is_empty(column)}
    aside |= {c: "date" for c in dtypes if table.is_text(c) and holds_dates(table, c)}
    declared: dict[int, Kind] = {c: "category" for c in dtypes if dtypes[c].name == "category"}
    kinds = declared | named_kinds(table, options)
    if width in kinds:
        raise PerceptronError(f"X has {width} columns, and no column {width + 1}.")
    return table, roles_beside(table, width, [], kinds, aside)
