"""A row in the user's own terms, whatever features it was turned into."""

from perceptron_tui.data.dataset import Dataset
from perceptron_tui.text import plain_number
from perceptron_tui.writing import escape_formula

_MOST_LISTED = 30

IDENTIFYING_HEADER = ("row", "id", "line", "class")


def lists_its_cells(dataset: Dataset) -> bool:
    """Whether a row is better told by its few cells that are not 0 than field by field."""
    return dataset.columns.is_sparse and not has_text(dataset)


def has_text(dataset: Dataset) -> bool:
    """Whether any field is a category or words."""
    return bool(dataset.preprocessor.flags)


def cells_text(dataset: Dataset, index: int) -> str:
    """The first of a row's cells that are not 0."""
    columns, values = (part[:_MOST_LISTED].tolist() for part in dataset.columns.cells(index))
    pairs = zip(columns, values, strict=True)
    return ", ".join(f"{dataset.columns.names[c]} {plain_number(value)}" for c, value in pairs)


def with_own_value(dataset: Dataset, index: int, feature: int) -> str:
    """A feature's name with the user's value, for where standardizing has hidden that."""
    columns, name = dataset.columns, dataset.features.names[feature]
    if feature >= columns.count:  # A product has no value of the user's.
        return name
    value = float(columns.exact(index, feature))
    if not has_text(dataset) or _kind_of(dataset, feature) == "number":
        return f"{name} {value:.7g}"
    return name if value else f"not {name}"


def _kind_of(dataset: Dataset, column: int) -> str:
    return next(field.kind for field in dataset.fields if column in field.places)


def identifying_cells(data: Dataset, index: int) -> list[object]:
    """The CSV cells by which a user finds the row in their own file."""
    row = int(data.rows[index])
    return [
        row,
        escape_formula(data.id_of(row)),
        data.line_of(row) or "",
        escape_formula(data.classes[data.codes[index]]),
    ]
