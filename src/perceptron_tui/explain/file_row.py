"""A row as the user has it: with its edits, and with the columns that training left out."""

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.table import Table
from perceptron_tui.explain.naming import cells_text, lists_its_cells
from perceptron_tui.text import clipped, listed

_MOST_COLUMNS = 30


def file_row(dataset: Dataset, index: int) -> str:
    """The class and a numeric id are left out, since they stand beside the row already."""
    table, roles, at = dataset.table, dataset.roles, int(dataset.rows[index]) - 1
    if dataset.raw_table and set(table.changes.get(at) or ()) <= {roles.label}:
        return _cells(dataset.raw_table, at, list(range(dataset.raw_table.width - 1)))
    if lists_its_cells(dataset):
        return cells_text(dataset, index)
    told = [
        roles.label,
        roles.id if roles.id is not None and not table.columns[roles.id].is_text else None,
    ]
    return _cells(table, at, [column for column in range(table.width) if column not in told])


def used_cells(dataset: Dataset, index: int) -> str:
    """A row's id, and only the cells that it is trained on."""
    if dataset.raw_table or lists_its_cells(dataset):
        return file_row(dataset, index)
    row = int(dataset.rows[index])
    cells = _cells(dataset.table, row - 1, list(dataset.roles.features))
    return f"{clipped(dataset.id_of(row), 20)}: {cells}" if dataset.id_of(row) else cells


def _cells(table: Table, index: int, columns: list[int]) -> str:
    """As in `Sex=male, Age 80`."""
    if len(columns) == 1 and table.columns[columns[0]].is_text and not table.has_header:
        return clipped(table.cell(index, columns[0]), 400)
    cells = (
        table.name_of(column)
        + ("=" if table.columns[column].is_text else " ")
        + clipped(table.cell(index, column) or "?", 400)
        for column in columns
    )
    return listed(cells, len(columns), _MOST_COLUMNS)
