"""A row's cells as the user wrote them, in the file or in an edit."""

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.text import clipped
from perceptron_tui.debugger.workspace import Workspace

_MOST_FIELDS = 30
_SIGNS = {"number": " ", "category": "=", "words": ": "}


def cell_text(workspace: Workspace, index: int, place: int, data: Dataset | None = None) -> str:
    """`place` is among the fields. Features forget the order of words, so those are looked up."""
    data, reading = data or workspace.dataset, workspace.labelled
    field, row = data.fields[place], int(data.rows[index])
    if field.kind == "words":
        for edit in reversed(workspace.request.edits):
            if edit.kind == "write" and edit.feature == field.name and row in edit.rows:
                return edit.text
        if reading and row <= reading.table.height:
            return reading.table.cell(row - 1, reading.roles.features[place])
    return field.text(data.columns, index)


def row_text(workspace: Workspace, index: int) -> str:
    """As in `Sex=male, Age 80`."""
    fields = workspace.dataset.fields
    parts = (
        field.name + _SIGNS[field.kind] + clipped(cell_text(workspace, index, place), 200)
        for place, field in enumerate(fields[:_MOST_FIELDS])
    )
    return ", ".join(parts) + (", ..." if len(fields) > _MOST_FIELDS else "")
