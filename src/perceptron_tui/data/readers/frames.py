"""What a library has read, as a Table."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from perceptron_tui.data import limits
from perceptron_tui.data.errors import Cancelled, PerceptronError
from perceptron_tui.data.readers.file import InputFile
from perceptron_tui.data.table import Table, no_rows
from perceptron_tui.data.table_builder import table_of_frame
from perceptron_tui.data.text import clipped

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def read_by_library(name: str, kind: str) -> Iterator[None]:
    """The libraries document no set of errors for a damaged file, and raise many kinds."""
    try:
        yield
    except (PerceptronError, Cancelled, MemoryError):
        raise
    except Exception as error:
        raise PerceptronError(f"{name} is a damaged {kind} file. Save or copy it again.") from error


def frame_table(file: InputFile, frame: "pd.DataFrame", *, named: bool) -> Table:
    """`named` says whether the columns' names are the user's."""
    if frame.empty:
        raise no_rows(file.name)
    frame = _with_lists_spread(file.name, frame)
    header = [" ".join(str(name).split()) for name in frame] if named else None
    return table_of_frame(file.name, frame, header, file.decimal)


def _with_lists_spread(name: str, frame: "pd.DataFrame") -> "pd.DataFrame":
    """A column `x` of lists becomes the columns x1, x2 and so on."""
    import pandas as pd

    if not any(dtype == np.object_ for dtype in frame.dtypes):
        return frame
    parts = []
    for heading, cells in frame.items():
        part = cells.to_frame()
        if cells.dtype == np.object_ and any(map(_is_nested, cells)):
            sizes = {len(cell) if isinstance(cell, list | np.ndarray) else 0 for cell in cells}
            if len(sizes) > 1 or 0 in sizes or any(_is_nested(x) for row in cells for x in row):
                raise PerceptronError(
                    f"{name}: '{clipped(str(heading))}' is nested, or holds lists of several "
                    "lengths. Give each row one value there, or a flat list of one length."
                )
            limits.check_shape(name, len(cells), sizes.pop())
            part = pd.DataFrame(cells.tolist(), index=frame.index)
            part.columns = pd.Index([f"{heading}{place + 1}" for place in range(part.shape[1])])
        parts.append(part)
    return pd.concat(parts, axis=1)


def _is_nested(cell: object) -> bool:
    return isinstance(cell, list | dict | np.ndarray)
