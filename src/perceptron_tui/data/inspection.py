"""How a file was read, in full: the report of the `inspect` command."""

from typing import Any

from perceptron_tui.data.classes import Classes, ClassMapping, choose_classes
from perceptron_tui.data.dataset import Dataset
from perceptron_tui.data.limits import MAX_FEATURES
from perceptron_tui.data.options import DataOptions
from perceptron_tui.data.roles import Roles
from perceptron_tui.data.table import Table
from perceptron_tui.text import clipped, listed

_MOST_LISTED = 100


def inspection(table: Table, roles: Roles, options: DataOptions) -> dict[str, Any]:
    """The keys of `inspect --json`. It covers every class, so it asks for no choice among them."""
    data = Dataset.of(table, options, roles, ClassMapping(None, None))
    classes = Classes.of(table.columns[roles.label], data.rows - 1)
    if len(classes.names) == 1 or options.positive or options.negative or options.classes:
        choose_classes(table, classes, options)  # It refuses names that fit no class.
    fields, notes, means = data.fields, table.notes, data.columns.values.mean(axis=0)
    if len(fields) > MAX_FEATURES:
        notes = [*notes, f"Of {len(fields):,} features, the first {_MOST_LISTED} are listed."]
        fields = fields[:_MOST_LISTED]
    return {
        "rows": len(data),
        "format": table.format,
        "label_column": roles.label + 1,
        "classes": classes.counts,
        "features": [
            {"name": data.columns.names[at], "column": field.column + 1, "mean": float(means[at])}
            for field in fields
            for at in field.places
        ],
        "left_out": [
            {"column": column + 1, "name": table.heading(column), "why": why}
            for column, why in roles.left_out.items()
        ],
        "skipped_rows": data.skipped,
        "lines": table.line_kinds.as_json() if table.line_kinds else None,
        "notes": notes,
    }


def inspection_report(table: Table, roles: Roles, options: DataOptions) -> list[str]:
    facts = inspection(table, roles, options)
    classes = (f"{clipped(name)} ({count:,})" for name, count in facts["classes"].items())

    def feature(name: str, column: int, mean: float) -> str:
        made_of = f"{clipped(name, 60)}, from " if column - 1 in roles.kinds else ""
        return f"feature   {made_of}{table.title(column - 1)}, mean {mean:.6g}"

    return [
        f"file      {table.name}",
        f"format    {table.format}",
        *([f"lines     {table.line_kinds}"] if table.line_kinds else []),
        f"rows      {facts['rows']:,}, and {facts['skipped_rows']:,} skipped for a missing value",
        f"label     {table.title(roles.label)}",
        f"classes   {listed(classes, len(facts['classes']), 20)}",
        *(f"note      {note}" for note in facts["notes"]),
        *(f"left out  {table.title(column)}: {why}" for column, why in roles.left_out.items()),
        *(feature(**each) for each in facts["features"]),
    ]
