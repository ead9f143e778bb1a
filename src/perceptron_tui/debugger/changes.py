"""The edits made in the app, as `debug` returns them."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.debugger.editing import apply_edits
from perceptron_tui.debugger.edits import Edit


class Change(NamedTuple):
    at: Any
    """The row's label in the DataFrame's index, or else its place from 0. None for a new row."""
    kind: Literal["relabel", "leave_out", "set", "add"]
    column: str | None = None
    value: Any = None
    """The new class or cell. For a new row, its features by name and its class."""


def changes_of(dataset: Dataset, edits: Sequence[Edit], index: Any = None) -> list[Change]:
    """What the edits come to, by row: a label that was flipped twice has not changed."""
    edited, values = apply_edits(dataset, edits), dataset.class_values or dataset.classes
    cells: dict[int, dict[str, Any]] = {}
    for edit in edits:
        for row in edit.rows:
            written = {edit.feature: edit.text} if edit.kind == "write" else edit.values
            cells.setdefault(row, {}).update(written)
    changes = []
    for row in sorted(cells):
        before, after = dataset.find(row), edited.find(row)
        if before is None:
            if after is not None:
                changes.append(Change(None, "add", None, (cells[row], values[edited.codes[after]])))
            continue
        at = row - 1 if index is None else index[row - 1 : row].tolist()[0]
        if after is None:
            changes.append(Change(at, "leave_out"))
            continue
        if edited.codes[after] != dataset.codes[before]:
            changes.append(Change(at, "relabel", None, values[edited.codes[after]]))
        changes += [Change(at, "set", name, value) for name, value in cells[row].items()]
    return changes
