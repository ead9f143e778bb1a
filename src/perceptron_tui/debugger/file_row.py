"""A row as the user has it: in the file, with the columns that training left out, or in an edit."""

from perceptron_tui.analysis.naming import cells_text, lists_its_cells
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.encoding.columns import feature_names
from perceptron_tui.data.text import clipped, listed
from perceptron_tui.debugger.workspace import Workspace

_MOST_COLUMNS = 30
_SIGNS = {"number": " ", "category": "=", "words": ": "}


def file_row(workspace: Workspace, dataset: Dataset, index: int) -> str:
    """`dataset` is the training rows or the held-out ones. An edited row shows its edits."""
    row, reading = int(dataset.rows[index]), workspace.labelled
    own_file = dataset is workspace.dataset or not workspace.settings.test
    edits = workspace.request.edits if own_file else ()
    edited = any(row in edit.rows and edit.kind != "flip" for edit in edits)
    if dataset.cells_of and not edited:
        return dataset.cells_of(row)
    if lists_its_cells(dataset):
        return cells_text(dataset, index)
    if dataset is workspace.dataset and (edited or reading is None):
        return _fields_text(workspace, index)
    table = reading.table if reading and own_file else workspace.test_table
    if table is None or edited:
        return cells_text(dataset, index)
    # The class and the id stand beside the row already. A name bears repeating in full.
    roles = reading.roles if reading and own_file else None
    told = [roles.label] if roles else []
    if roles and roles.id is not None and not table.is_text(roles.id):
        told.append(roles.id)
    columns = [column for column in range(table.width) if column not in told]
    shown = columns[:_MOST_COLUMNS]
    cells = (
        name + ("=" if table.is_text(c) else " ") + clipped(table.cell(row - 1, c) or "?", 400)
        for name, c in zip(feature_names(table, shown), shown, strict=True)
    )
    return listed(cells, len(columns), _MOST_COLUMNS)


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


def used_cells(workspace: Workspace, index: int) -> str:
    """A training row's id, and only the cells that it is trained on."""
    data = workspace.dataset
    if data.cells_of or lists_its_cells(data):
        return file_row(workspace, data, index)
    name = data.id_of(int(data.rows[index])) if data.id_of else ""
    cells = _fields_text(workspace, index)
    return f"{clipped(name, 20)}: {cells}" if name else cells


def _fields_text(workspace: Workspace, index: int) -> str:
    """As in `Sex=male, Age 80`."""
    fields = workspace.dataset.fields
    parts = (
        field.name + _SIGNS[field.kind] + clipped(cell_text(workspace, index, place), 200)
        for place, field in enumerate(fields[:_MOST_COLUMNS])
    )
    return ", ".join(parts) + (", ..." if len(fields) > _MOST_COLUMNS else "")
